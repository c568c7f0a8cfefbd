"""The user's own names: which spellings are one entity, and which entities to leave out."""

import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from moodmap_udfs.entities.spans import SPAN_TYPES, Spans
from moodmap_udfs.entities.words import Words, words_of
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.text.tokens import split

SCHEMA = {
    "spelling": pl.String,
    "own_key": pl.String,  # the spelling's
    "key": pl.String,  # the entity's
    "type": pl.String,
    "is_type_given": pl.Boolean,  # if not, the tagger's own verdict comes first
    "is_everyday": pl.Boolean,  # an ordinary word too, as "United" and "US" are
    "is_ignored": pl.Boolean,
}


@dataclass(frozen=True)
class Aliases:
    table: pl.DataFrame  # of SCHEMA

    def files(self) -> Files:
        return {"aliases.arrow": self.table.write_ipc(None).getvalue()}

    @staticmethod
    def from_files(files: Files) -> "Aliases":
        return Aliases(pl.read_ipc(io.BytesIO(files["aliases.arrow"])))

    def added_to(self, tagged: Spans, words: Words) -> Spans:
        """Add the names that the tagger missed. One within a longer name is left alone."""
        if self._phrases.is_empty():
            return tagged
        found = self._search(words)
        reach = np.append(0, tagged.ends)[np.searchsorted(tagged.starts, found.starts, "right")]
        found = found[found.ends > reach]
        reach = np.append(0, found.ends)[np.searchsorted(found.starts, tagged.ends)]
        return tagged[tagged.starts >= reach] + found

    def applied_to(self, entities: pl.DataFrame) -> pl.DataFrame:
        """Give each `key` and `type` the file's, and drop the entities to ignore."""
        if self.table.is_empty():
            return entities
        listed = entities.join(self._by_key, on="key", how="left", maintain_order="left")
        kind = pl.col("type")
        return (
            listed.filter(~pl.col("is_ignored").fill_null(False))
            .with_columns(
                key=pl.coalesce("shared_key", "key"),
                type=pl.when(kind != "MENTION").then("given_type").fill_null(kind),
            )
            .select(entities.columns)
        )

    def _search(self, words: Words) -> Spans:
        norms, phrases = words.norms, self._phrases
        starts = norms.where(norms.words.is_in(phrases["first"].implode()))
        read, matches = norms.words.gather(norms.ids[starts]), []
        for size in range(1, phrases["size"].to_numpy().max() + 1):
            runs = pl.DataFrame({"start": starts, "phrase": read})
            matches.append(runs.join(phrases, on="phrase"))
            goes_on = ~words.is_first[starts + size]
            goes_on[goes_on] = words.can_go_on(starts[goes_on] + size)
            starts = starts[goes_on]
            read = read.filter(goes_on) + " " + norms.words.gather(norms.ids[starts + size])
        found = pl.concat(matches).sort("start", "size", descending=[False, True])
        starts = found["start"].to_numpy()
        as_written = words.written.words.gather(words.written.ids[starts])
        is_alike = (as_written == found["spelling"]).to_numpy() & ~words.is_shouted(starts)
        spans = Spans(starts, starts + found["size"].to_numpy(), found["type"].to_numpy())
        spans = spans[~found["is_everyday"].to_numpy() | is_alike]
        return spans[spans.starts >= np.maximum.accumulate(np.append(0, spans.ends))[:-1]]

    @cached_property
    def sought(self) -> pl.DataFrame:
        """The rows to look for in running text: not handles, and not names to ignore."""
        return self.table.filter(~pl.col("is_ignored"), ~pl.col("spelling").str.starts_with("@"))

    @cached_property
    def _phrases(self) -> pl.DataFrame:
        """Each name's words, and all of them run together as in a hashtag."""
        names = self.sought
        norms = words_of(split(names["spelling"].to_arrow())).norms.to_lists()
        spelt = [norms, norms.list.join("").str.split(" ")]
        return (
            pl.concat(names.with_columns(norms=each) for each in spelt)
            .select(
                "spelling",
                "is_everyday",
                phrase=pl.col("norms").list.join(" "),
                first=pl.col("norms").list.first(),
                size=pl.col("norms").list.len().cast(pl.Int64),
                type=pl.col("type").cast(pl.Enum(SPAN_TYPES)).to_physical().cast(pl.Int64),
            )
            .unique(maintain_order=True)
        )

    @cached_property
    def _by_key(self) -> pl.DataFrame:
        return self.table.select(
            "is_ignored",
            key="own_key",
            shared_key="key",
            given_type=pl.when("is_type_given").then("type"),
        ).unique("key", keep="first")
