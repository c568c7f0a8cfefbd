"""Find the keys that are one entity, from a sample of the corpus and from gazetteers.

A wrong merge is worse than a missed one, so every rule asks for clear evidence.
"""

from dataclasses import dataclass, field

import polars as pl

from moodmap.analysis.merging import organisations, people, places
from moodmap.analysis.merging.register import Register

# Each rule counts on those before it: `President Lincoln` is no rival of `Abraham Lincoln`.
_RULES = (
    people.merge_titles,
    organisations.merge_handles,
    people.merge_longer_names,
    people.merge_short_names,
    people.merge_storms,
    organisations.merge_firms,
    organisations.merge_first_words,
    organisations.merge_initials,
    organisations.merge_cashtags,
    places.merge_short_forms,
    places.merge_articles,
)
_COLUMNS = dict.fromkeys(("key", "name", "variant", "alias", "reason"), pl.String)


@dataclass(frozen=True)
class Merges:
    """A row for each `variant` key, spelt `alias`, that joins the entity of a `key` and `name`."""

    table: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=_COLUMNS))

    @property
    def names(self) -> pl.DataFrame:
        return self.table.select("name", "alias", "reason")

    @property
    def keys(self) -> pl.DataFrame:
        """An entity's own key is a `variant` here too, so that all of its uses get its name."""
        own = self.table.unique("key").with_columns(variant="key")
        return pl.concat([self.table, own]).select("variant", "key", "name")

    @property
    def spellings(self) -> pl.DataFrame:
        return self.table.group_by("key").agg(merged="alias")


def find_merges(uses: pl.DataFrame) -> Merges:
    """Take the rows of `sampled_names`. The commonest entity comes first."""
    register = Register(uses)
    for rule in _RULES:
        rule(register)
    rows = [
        (entity.key, entity.full_name, variant.key, variant.name, reason)
        for entity in sorted(register.entities(), key=lambda each: -each.size)
        for variant, reason in entity.variants
    ]
    return Merges(pl.DataFrame(rows, _COLUMNS, orient="row"))
