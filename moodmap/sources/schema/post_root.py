"""One place in a record where a post may be, and the fields there that hold its parts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.adapters import Adapter, Candidate, Post, adapters
from moodmap.sources.schema.column_names import (
    TEXT_TIERS,
    USUAL_NAMES,
    ends_like_text,
    holds_text,
    rate_times,
    sounds_like_time,
)
from moodmap.sources.schema.discovered import EACH, DiscoveredSchema, Field, dotted, field_at
from moodmap.sources.schema.fields import Choice, Formula, inputs_of

Parts = list[tuple[str, Choice]]

_PARTS = ("text", "id", "identity", "time", "lang", "author", "is_retweet", "is_notice")
_ALWAYS = ("id", "created_at", "lang")  # asked of a sampled source, whatever else it has
_AS_JSON = "{}"


@dataclass(frozen=True)
class PostRoot:
    found: DiscoveredSchema
    place: Field
    options: ReadOptions
    source: str

    @cached_property
    def parts(self) -> Parts:
        """Empty if no post is here."""
        parts = [
            (part, choice)
            for adapter in self._adapters
            for part in _PARTS
            for candidate in getattr(adapter, part)
            if (choice := self._choose(candidate, is_flag=part.startswith("is_")))
        ]
        if name := self.options.text_column:
            text = self._named_text(name)
            parts = [("text", text), *(p for p in parts if p[0] != "text")] if text else []
        elif "text" not in dict(parts):
            parts += [("text", text) for text in self._usual_text()]
        if "text" not in dict(parts):
            return []
        unread = [self._at(path) for adapter in self._adapters for path in adapter.unread]
        return [*parts, *(part for part in self._usual_parts(parts) if part[1] not in unread)]

    @property
    def text(self) -> Choice:
        return dict(self.parts)["text"]

    @property
    def is_html(self) -> bool:
        return not self.options.text_column and any(each.is_html for each in self._adapters)

    @property
    def may_be_status(self) -> bool:
        """Whether the text may be a response's own, which is the same in every record."""
        is_guessed = not (self.place or self._adapters or self.options.text_column)
        return is_guessed and len(set(self.found.examples(inputs_of([self.text])[0]))) == 1

    @property
    def has_more_than_text(self) -> bool:
        others = inputs_of(choice for part, choice in self.parts if part != "text")
        return any(map(self.found.has, others))

    @cached_property
    def _adapters(self) -> list[Adapter]:
        def has(path: str) -> bool:
            if path not in ("text", "full_text", "content"):
                return bool(self.found.named(self._at(path)))
            field = self.found.seen(self._at(path))
            return bool(field) and holds_text(self.found.examples(field))  # type: ignore[arg-type]

        return [a for a in adapters() if any(all(map(has, mark.split())) for mark in a.marks)]

    def _at(self, path: str) -> Field:
        if path.startswith("/"):
            return field_at(path[1:])
        if path.startswith("../") and self.place[-1:] not in ((), (EACH,)):
            return (*self.place[:-1], *field_at(path[3:]))
        return (*self.place, *field_at(path))

    def _choose(self, candidate: Candidate, *, is_flag: bool) -> Choice | None:
        if isinstance(candidate, str):
            field = self._at(candidate)
            return field if is_flag and field in self.found.objects else self.found.possible(field)
        fields = ((path, self._input_at(path)) for path in _paths_of(candidate))
        inputs = tuple((path, field) for path, field in fields if field)
        return Formula(candidate, inputs) if inputs else None

    def _input_at(self, path: str) -> Field | None:
        field = self._at(path.removesuffix(_AS_JSON))
        is_object = path.endswith(_AS_JSON) and field in self.found.objects
        return field if is_object else self.found.possible(field)

    def _named_text(self, name: str) -> Field | None:
        """The name may be a whole path, such as `records.text`."""
        inside = name.removeprefix(f"{dotted(self.place)}.") if self.place else name
        return self.found.seen((*self.place, inside))

    def _usual_text(self) -> list[Field]:
        for names in (*TEXT_TIERS, filter(ends_like_text, self._own_names())):
            texts = [f for f in self._seen(names) if holds_text(self.found.examples(f))]
            if texts:
                return [self._only(texts, "text")]
        return []

    def _usual_parts(self, of_adapters: Parts) -> Iterator[tuple[str, Choice]]:
        for part, names in USUAL_NAMES.items():
            seen = list(dict.fromkeys(self._seen(names)))
            known = inputs_of(choice for name, choice in of_adapters if name == part)
            is_found = any(map(self.found.has, known))
            choices: Sequence[Choice] = seen
            if part == "time" and not is_found:
                choices = self._best_times(seen)
            elif part == "author":
                choices = [self._name_in(field) for field in seen]
            # A field can first come after the sample.
            later = names if not (choices or is_found) else [n for n in names if n in _ALWAYS]
            possible = (
                self.found.possible(self._at(name))
                for name in later
                if name.isidentifier() and name.isascii()
            )
            unseen = (field for field in possible if field and not self.found.has(field))
            yield from ((part, choice) for choice in (*choices, *unseen))
        for kind in self._seen(["tweet_type", "post_type", "type"]):
            yield "is_retweet", Formula(_is_of_retweet_type, (("type", kind),))

    def _best_times(self, seen: list[Field]) -> list[Choice]:
        """Of several, take first those that hold times, and those with a clock before a date."""
        if not seen:
            likely = self._seen(filter(sounds_like_time, self._own_names()))
            seen = [field for field in likely if rate_times(self.found.examples(field))]
            return [self._only(seen, "time")] if seen else []
        if len(seen) == 1 or self.options.time_column:
            return list(seen)
        rates = {field: rate_times(self.found.examples(field)) for field in seen}
        choices: dict[Choice, int] = {}
        if len(apart := list(self._seen(["date", "time"]))) == 2 and rates[apart[1]] == 0:
            choices[Formula(_date_and_time, tuple(zip(("date", "time"), apart, strict=True)))] = 2
        choices = {field: rate for field, rate in rates.items() if rate == 2} | choices | rates
        # A column with no value in the sample may yet have times.
        usable = [c for c in choices if choices[c] or not self.found.examples(inputs_of([c])[0])]
        return sorted(usable, key=lambda choice: -choices[choice]) or list(seen)

    def _name_in(self, author: Field) -> Choice:
        """pandas writes a whole user into one cell, with counts that change from post to post."""
        is_whole_user = any(each.startswith("{'") for each in self.found.examples(author))
        return Formula(_user_name, (("user", author),)) if is_whole_user else author

    def _only(self, fields: list[Field], part: str) -> Field:
        if len(fields) > 1 and not getattr(self.options, f"{part}_column"):
            listed = ", ".join(repr(field[-1]) for field in fields)
            raise InputError(
                f"{self.source} could have its {part} in {listed}. Name it with --{part}-column."
            )
        return fields[0]

    def _own_names(self) -> list[str]:
        return [field[-1] for field in self.found.fields if field[:-1] == self.place]

    def _seen(self, names: Iterable[str]) -> Iterator[Field]:
        return (field for name in names if (field := self.found.seen((*self.place, name))))


def _date_and_time(row: Post) -> Column:
    # A spreadsheet shows a date at midnight.
    day = F.regexp_replace(F.trim(row("date")), " 00:00:00$", "")
    are_apart = ~day.contains(":") & row("time").rlike(r"^\D*\d\d?:\d\d")
    return F.when(are_apart, F.concat_ws(" ", day, F.trim(row("time"))))


def _user_name(row: Post) -> Column:
    name = F.regexp_extract(row("user"), r"'(?:screen_name|username|acct|handle)': '([^']+)'", 1)
    return F.nullif(name, F.lit(""))


def _is_of_retweet_type(row: Post) -> Column:
    return F.lower(F.trim(row("type"))).isin("retweet", "retweeted", "repost", "reposted")


@cache
def _paths_of(compute: Callable[[Post], Column]) -> list[str]:
    paths: list[str] = []

    def note(path: str) -> Column:
        paths.append(path)
        return F.lit(None)

    compute(note)
    return list(dict.fromkeys(paths))
