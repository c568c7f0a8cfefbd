"""The names of a sample of texts, and which of them have been found to be one entity."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from moodmap_udfs.analysis.entity_counts import commonest_names
from moodmap_udfs.entities.keys import key_of, keys_of
from moodmap_udfs.entities.spans import SPAN_TYPES

SHORT_NAME = "short name"  # the reason for merging a firm with the start of its name
_MOST_NAMES = 20_000  # the commonest; the others are too rare to show in a report
_LONGEST_NAME = 80
_UNSAID = frozenset("and for of the de del la".split())  # in initials
# `realAdaLovelace` has three words and `ABAirways` two, but `McCain` has one.
_SEAM = re.compile(r"[\s_.@#$]+|(?<=[a-z]{3})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")


@dataclass(eq=False)
class Entity:
    key: str
    name: str
    type: str
    spelling: str  # one that shows where its words are, if any does
    named: int  # the texts that write it as a name, and not as a handle
    is_listed: bool  # by the user
    texts: set[int]  # wordings, with those of its variants
    variants: list[tuple["Entity", str]] = field(default_factory=list)  # each with its reason
    merged_into: "Entity | None" = None

    @cached_property
    def words(self) -> list[str]:
        """The keys of its words."""
        return [key for word in _SEAM.split(self.spelling) if (key := key_of(word))] or [self.key]

    @cached_property
    def initials(self) -> str | None:
        """`E.U.` has none, since it is no more than that itself."""
        letters = "".join(word[0] for word in self.words if word not in _UNSAID)
        return letters if 1 < len(letters) < len(self.key) else None

    @property
    def size(self) -> int:
        return len(self.texts)

    @property
    def full_name(self) -> str:
        """Hashtags run a name's words together, even where it is seldom written so."""
        is_parted = (
            any(reason == SHORT_NAME for _, reason in self.variants) and " " in self.spelling
        )
        return self.spelling if is_parted else self.name

    @property
    def whole(self) -> "Entity":
        return self.merged_into or self


class Register:
    def __init__(self, uses: pl.DataFrame) -> None:
        uses = uses.filter(pl.col("text").str.len_chars() <= _LONGEST_NAME)
        self._by_key = {each.key: each for each in _entities_of(uses)}
        listed = uses.drop_nulls("name").unique(["text", "key"]).sort("text", "key")
        self._listed_keys = dict(zip(keys_of(listed["text"]), listed["key"], strict=True))

    def entities(self, *types: str) -> list[Entity]:
        """List those that have not been merged into another, of some `types` or of any."""
        whole = (each for each in self._by_key.values() if not each.merged_into)
        return [each for each in whole if not types or each.type in types]

    def find(self, *words: str) -> Entity | None:
        key = "".join(words)
        return self._by_key.get(self._listed_keys.get(key, key))

    def merge(self, variant: Entity, target: Entity, reason: str) -> None:
        """What the user has listed stays what the user said that it is."""
        variant, target = variant.whole, target.whole
        if variant is target or variant.is_listed:
            return
        target.texts |= variant.texts
        target.variants += [(variant, reason), *variant.variants]
        for each, _ in target.variants:
            each.merged_into = target

    def by_word(self, *types: str) -> dict[str, list[Entity]]:
        """List under each word the entities of several words that have it."""
        found = defaultdict(list)
        for entity in self.entities(*types):
            for word in dict.fromkeys(entity.words) if len(entity.words) > 1 else ():
                found[word].append(entity)
        return found


def dominant(rivals: Iterable[Entity], share: float) -> Entity | None:
    """Give the entity that has at least this share of all their texts."""
    sizes = Counter({each.whole: each.whole.size for each in rivals})
    return next(
        (each for each, size in sizes.most_common(1) if size >= share * sizes.total()), None
    )


def are_companions(one: Entity, other: Entity, share: float) -> bool:
    """Whether this share of the rarer one's texts, and three or more, name the other too."""
    return len(one.texts & other.texts) >= max(3, share * min(one.size, other.size))


def _entities_of(uses: pl.DataFrame) -> Iterator[Entity]:
    text = pl.col("text")
    keys = uses.group_by("key").agg(
        pl.col("name").max().alias("listed_as"),
        named=(pl.col("type") != "MENTION").sum(),
        texts=pl.col("wording"),
    )
    keys = keys.sort(pl.col("texts").list.len(), "key", descending=[True, False]).head(_MOST_NAMES)
    uses = uses.join(keys, on="key", how="semi").with_columns(
        pl.col("type").cast(pl.Enum(SPAN_TYPES)).to_physical(), written_key="key", tweets=1
    )
    # A spelling with spaces shows the words best, and one with capitals inside it next.
    spaced, parted = (
        commonest_names(uses.filter(text.str.contains(pattern))).select("key", text.alias(column))
        for column, pattern in (("spaced", " "), ("parted", r"[a-z][A-Z]|[A-Z]{3}[a-z]|\w[_.]+\w"))
    )
    rows = keys
    for more in (commonest_names(uses), spaced, parted):
        rows = rows.join(more, on="key", how="left", maintain_order="left")
    for row in rows.iter_rows(named=True):
        listed = row["listed_as"]
        yield Entity(
            key=row["key"],
            name=listed or row["text"],
            type=SPAN_TYPES[row["type"]],
            spelling=listed or row["spaced"] or row["parted"] or row["text"],
            named=row["named"],
            is_listed=bool(listed),
            texts=set(row["texts"]),
        )
