"""Which of a source's fields hold the text, the id and the rest of a canonical tweet."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.adapters import Adapter, Candidate, Post, adapters
from moodmap.sources.schema.discovered import EACH, DiscoveredSchema, Field, field_at
from moodmap.storage.small_csv import plain_name

CANONICAL = ("id", "text", "created_at", "lang", "author", "is_retweet")

_PARTS = ("text", "id", "time", "lang", "author", "is_retweet", "is_notice")
_ENVELOPES = ("data", "tweet", "tweets", "statuses", "results", "posts", "post", "items")
_ROOTS = [(), *((name, *step) for name in _ENVELOPES for step in ((), (EACH,)))]
_ROOTS.append(("feed", EACH, "post"))
# Tiers of names: a tier is used only if no earlier one is there, and must have one name there.
_TEXTS = (
    ["tweet_text", "tweet_content", "post_text", "raw_content", "tweet", "content", "post"],
    ["tweets", "message", "body", "comment", "review", "sentence"],
)
_TEXT_NAMES = {plain_name(name) for name in ("text", "full_text", *_TEXTS[0], *_TEXTS[1])}
_USUAL = {
    "id": ["tweet_id", "status_id", "post_id", "id", "_id"],
    "time": [
        *("created_at", "tweet_created", "tweet_created_at", "timestamp", "datetime"),
        *("tweet_date", "date", "tweet_at", "posted_at", "published_at", "created", "time"),
    ],
    "lang": ["lang", "language", "tweet_language"],
    "author": [
        *("user.screen_name", "user.username", "author.username", "screen_name", "username"),
        *("handle", "author", "user", "author_id", "user_id"),
    ],
    "is_retweet": ["is_retweet", "referenced_tweets.retweeted.id", "retweeted_status_id"],
}
OTHER_NAMES = {plain_name(name) for part in ("id", "time") for name in _USUAL[part]}
_ALWAYS = ("id", "created_at", "lang")


@dataclass(frozen=True)
class Formula:
    """An adapter's function, and the field of each path that it reads."""

    compute: Callable[[Post], Column]
    inputs: tuple[tuple[str, Field], ...]


Choice = Field | Formula


@dataclass(frozen=True)
class Fields:
    """For each part of a tweet, what may hold it, best first."""

    parts: tuple[tuple[str, Choice], ...]
    kept: tuple[tuple[str, Field], ...]
    page: Field | None  # the list that holds a record's posts, if it has several

    def __getitem__(self, part: str) -> list[Choice]:
        return [choice for name, choice in self.parts if name == part]

    def read(self, *parts: str) -> list[Field]:
        """List the fields that these parts are read from; by default, all that are read."""
        choices = [choice for name, choice in self.parts if name in parts or not parts]
        choices += [field for _, field in self.kept if not parts]
        fields = (
            [field for _, field in each.inputs] if isinstance(each, Formula) else [each]
            for each in choices
        )
        return list(dict.fromkeys(field for some in fields for field in some))


def is_text_name(name: str, options: ReadOptions, *, loosely: bool = False) -> bool:
    if options.text_column:
        return plain_name(name) == plain_name(options.text_column)
    return plain_name(name) in _TEXT_NAMES or (loosely and _ends_like_text(name))


def choose_fields(found: DiscoveredSchema, options: ReadOptions, source: str) -> Fields:
    roots = [root for root in _ROOTS if not root or root in found.objects]
    parts: list[tuple[str, Choice]] = []
    used: list[Field] = []
    # A post in an envelope comes before the envelope's own id and time.
    for root in reversed(roots):
        is_second_page = EACH in root and any(EACH in other for other in used)
        if not is_second_page and (of_root := _Root(found, root, options, source).parts()):
            parts += of_root
            used.append(root)
    if not used:
        problem = f"no column {options.text_column!r}" if options.text_column else "no text column"
        raise InputError(f"{source} has {problem}; found {found}. Name it with --text-column.")

    def named(name: str, flag: str) -> Field:
        for root in (*used, ()):
            for field in found.named((*root, name)):
                is_reachable = field[len(root) :].count(EACH) <= (flag == "keep")
                if is_reachable and field not in found.objects:
                    return field
        remedy = "the option that names it" if flag == "keep" else f"--{flag}-column"
        raise InputError(f"{source} has no column {name!r}; found {found}. Check {remedy}.")

    for part in ("id", "time", "author"):
        if name := getattr(options, f"{part}_column"):
            parts = [each for each in parts if each[0] != part]
            parts += [] if name == "none" else [(part, named(name, part))]
    extra = [name for name in dict.fromkeys(options.keep) if name.lower() not in CANONICAL]
    page = next((root[: root.index(EACH) + 1] for root in used if EACH in root), None)
    kept = tuple((name, named(name, "keep")) for name in extra)
    return Fields(tuple(dict.fromkeys(parts)), kept, page)


@dataclass(frozen=True)
class _Root:
    """The place in a record where a post may be."""

    found: DiscoveredSchema
    root: Field
    options: ReadOptions
    source: str

    def parts(self) -> list[tuple[str, Choice]]:
        marked = [adapter for adapter in adapters() if self._is_marked(adapter)]
        parts = [
            (part, choice)
            for adapter in marked
            for part in _PARTS
            for candidate in getattr(adapter, part)
            if (choice := self._chosen(candidate, is_flag=part.startswith("is_")))
        ]
        if name := self.options.text_column:
            text = self.found.seen((*self.root, name))
            parts = [("text", text), *(p for p in parts if p[0] != "text")] if text else []
        elif not marked:
            parts = [("text", text) for text in self._usual_text()]
        return [*parts, *self._usual_parts()] if parts else []

    def _is_marked(self, adapter: Adapter) -> bool:
        def has(path: str) -> bool:
            field = self._at(path)
            is_text = path in ("text", "full_text", "content")
            return bool(self.found.seen(field) if is_text else self.found.named(field))

        return any(all(map(has, mark.split())) for mark in adapter.marks)

    def _at(self, path: str) -> Field:
        return field_at(path[1:]) if path.startswith("/") else (*self.root, *field_at(path))

    def _chosen(self, candidate: Candidate, *, is_flag: bool) -> Choice | None:
        if isinstance(candidate, str):
            field = self._at(candidate)
            return field if is_flag and field in self.found.objects else self.found.possible(field)
        fields = ((path, self.found.possible(self._at(path))) for path in _paths_of(candidate))
        inputs = tuple((path, field) for path, field in fields if field)
        return Formula(candidate, inputs) if inputs else None

    def _usual_text(self) -> list[Field]:
        own = [field[-1] for field in self.found.fields if field[:-1] == self.root]
        for names in (*_TEXTS, [name for name in own if _ends_like_text(name)]):
            if len(texts := list(self._seen(names))) > 1:
                listed = ", ".join(repr(field[-1]) for field in texts)
                raise InputError(
                    f"{self.source} could have its text in {listed}. Name it with --text-column."
                )
            if texts:
                return texts
        return []

    def _usual_parts(self) -> Iterator[tuple[str, Choice]]:
        for part, names in _USUAL.items():
            for name in names:
                if name == "date" and len(list(self._seen(["date", "time"]))) == 2:
                    inputs = zip(("date", "time"), self._seen(["date", "time"]), strict=True)
                    yield part, Formula(_date_and_time, tuple(inputs))
                find = self.found.possible if name in _ALWAYS else self.found.seen
                if field := find(self._at(name)):
                    yield part, field

    def _seen(self, names: Iterable[str]) -> Iterator[Field]:
        return (field for name in names if (field := self.found.seen((*self.root, name))))


def _date_and_time(row: Post) -> Column:
    are_apart = ~row("date").contains(":") & row("time").rlike(r"^\D*\d\d?:\d\d")
    return F.when(are_apart, F.concat_ws(" ", F.trim(row("date")), F.trim(row("time"))))


def _ends_like_text(name: str) -> bool:
    """Such as `OriginalTweet` and `clean_text`, but not `retweet` or `quoted_text`."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]
    is_other = {"is", "alt", "quoted", "quote", "reply", "parent"} & set(words)
    return 1 < len(words) <= 3 and words[-1] in ("text", "tweet") and not is_other


@cache
def _paths_of(compute: Callable[[Post], Column]) -> list[str]:
    paths: list[str] = []

    def note(path: str) -> Column:
        paths.append(path)
        return F.lit(None)

    compute(note)
    return list(dict.fromkeys(paths))
