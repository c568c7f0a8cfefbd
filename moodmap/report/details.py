"""What the page's script shows of each subject, within a fixed size."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from moodmap.analysis.counts import net_scores
from moodmap.analysis.results import Analysis
from moodmap.report.dates import period_name, time_name
from moodmap.report.links import Link, link_to
from moodmap.report.spike_cards import SpikeCard
from moodmap.report.styles import LabelStyle
from moodmap_udfs.analysis.followed import WHOLE

_BYTES, _BYTES_FOR_SEARCH = 2_700_000, 700_000  # in all, and what profiles must leave of that
_LONGEST_NAME, _MOST_MERGED = 100, 40
_REASONS, _NAMES_A_THEME = 4, 10
_LONGEST_GAP = 6  # of empty periods; a longer one is drawn as a break
_SIDES = ("for", "against", "net", "net_low", "net_high")
_MEASURES = ("tweets", "texts", "share", "lift", "distinctiveness", "low", "high", "is_distinctive")

Record = dict[str, Any]


@dataclass(frozen=True)
class Details:
    """A subject refers to another by its place in the list, and to an emotion by its style's."""

    analysis: Analysis
    styles: Sequence[LabelStyle]
    cards: Sequence[SpikeCard]

    @cached_property
    def content(self) -> Record:
        subjects, profiles = list(self._subjects()), self._profiles()
        fixed = {
            "emotions": [style._asdict() | {"title": style.title} for style in self.styles],
            "measures": _MEASURES,
            "unit": self.analysis.periods and self.analysis.periods.unit.name,
            "periods": self._period_names(),
            "spikes": list(map(self._spike, self.cards)),
        }
        room = _BYTES - _size([fixed, subjects])
        for number, subject in enumerate(subjects):
            added = {name: values[number] for name, values in profiles.items() if number in values}
            is_cut = number != WHOLE and room - _size(added) < _BYTES_FOR_SEARCH
            subject |= {"isCut": True} if is_cut else added
            room -= 0 if is_cut else _size(added)
        others = list(self._others(room))
        is_whole = (
            self.analysis.has_every_entity
            and len(others) == self.analysis.other_entities["key"].n_unique()
        )
        return fixed | {"subjects": subjects, "others": others, "hasEveryEntity": is_whole}

    @cached_property
    def addresses(self) -> set[str]:
        """Those of all that can be opened."""
        listed = (each["address"] for name in ("subjects", "spikes") for each in self.content[name])
        return {*listed, *(Link("", key).address for key, *_ in self.content["others"])}

    def _subjects(self) -> Iterator[Record]:
        analysis, subjects = self.analysis, self.analysis.subjects
        yield {"address": "", "rows": []}
        counts = _rows_by(analysis.theme_counts, "theme")
        for number, theme in enumerate(analysis.theme_list or (), 1):
            yield self._subject(link_to("theme", theme.name), counts.get(number, [])) | {
                "phrases": theme.phrases
            }
        counts = _rows_by(analysis.groups, "group")
        for group in subjects.groups:
            yield self._subject(link_to("group", group), counts[group])
        counts, sides = (
            _rows_by(analysis.entities, "key"),
            _rows_by(net_scores(analysis.entities), "key"),
        )
        for key in subjects.keys:
            first = counts[key][0]
            yield self._subject(Link(first["name"], key), counts[key]) | {
                "type": first["type"],
                "merged": _spellings(first["merged"]),
                "sides": [row[column] for row in sides.get(key, ()) for column in _SIDES],
            }

    def _subject(self, link: Link, rows: list[Record]) -> Record:
        measures = [[self._places[row["emotion"]], *map(row.get, _MEASURES)] for row in rows]
        return {
            "address": link.address,
            "name": link.text[:_LONGEST_NAME],
            "rows": sorted(measures),
        }

    def _others(self, room: int) -> Iterator[list[Any]]:
        """Give the key, name, type, spellings and tweets by emotion of as many entities as fit."""
        counts = pl.concat_list(self._emotion, "tweets").alias("counts")
        rows = self.analysis.other_entities.group_by("key", maintain_order=True)
        for key, name, kind, merged, own in rows.agg(
            pl.first("name", "type", "merged"), counts
        ).iter_rows():
            entity = [key, name[:_LONGEST_NAME], kind, _spellings(merged), sorted(own)]
            if (room := room - _size(entity) - 1) < 0:
                return
            yield entity

    def _profiles(self) -> dict[str, dict[int, list[Any]]]:
        """Give, under each field's name, the list that each subject has there."""
        analysis, profiles, emotion = self.analysis, self.analysis.profiles, self._emotion
        feelings = profiles.feelings.sort("subject", -pl.col("tweets"), "feeling")
        tables = {
            "feelings": feelings.select("subject", "feeling", "tweets"),
            "words": profiles.words.select("subject", emotion, pl.col("word").str.head(40)),
        }
        if (examples := profiles.examples) is not None:
            dates = [time_name(time, analysis.periods) for time in examples["created_at"]]
            tables["examples"] = examples.select(
                "subject", emotion, "text", pl.Series("date", dates, pl.String)
            )
        if (timelines := profiles.timelines) is not None:
            column = pl.col("start").replace_strict(self._columns, return_dtype=pl.Int64)
            tables["timeline"] = timelines.select("subject", emotion, column, "tweets")
        if (themes := profiles.themes) is not None:
            tables |= {"reasons": self._reasons(themes), "named": self._named(themes)}
        return {name: table.rows_by_key("subject") for name, table in tables.items()}

    def _reasons(self, themes: pl.DataFrame) -> pl.DataFrame:
        is_early = pl.int_range(pl.len()).over("subject", "emotion") < _REASONS
        rows = themes.filter(
            is_early | pl.col("is_distinctive"),
            pl.col("subject") >= self.analysis.subjects.first_group,
        )
        return rows.select(
            "subject", self._emotion, "theme", "tweets", "share", "usual_share", "is_distinctive"
        )

    def _named(self, themes: pl.DataFrame) -> pl.DataFrame:
        """Give each theme the groups and entities that have the most tweets on it."""
        rows = themes.filter(pl.col("subject") >= self.analysis.subjects.first_group)
        sizes = (
            rows.group_by("theme", "subject")
            .agg(pl.sum("tweets"))
            .sort(-pl.col("tweets"), "subject")
        )
        firsts = sizes.group_by("theme", maintain_order=True).head(_NAMES_A_THEME)
        return firsts.rename({"theme": "subject", "subject": "other"})

    def _spike(self, card: SpikeCard) -> Record:
        row, periods = card.row, self.analysis.periods
        return {
            "address": card.link.address,
            "when": card.link.text,
            "usualSpan": card.usual_span,
            "owner": card.owner.address if card.owner else "",
            "emotion": self._places[row["emotion"]],
            "column": self._columns[row["start"]],
            "counts": [row[name] for name in ("tweets", "texts", "share", "usual_share")],
            "entities": [(link.address, tweets) for link, tweets in card.entities],
            "themes": [(link.address, tweets) for link, tweets in card.themes],
            "examples": [
                (each["text"], time_name(each["created_at"], periods))
                for each in row.get("examples", ())
            ],
        }

    def _period_names(self) -> list[str | None]:
        """Name each column of a timeline. A break has no name."""
        names: list[str | None] = [None] * (max(self._columns.values(), default=-1) + 1)
        if periods := self.analysis.periods:
            for start, column in self._columns.items():
                names[column] = period_name(start, periods)
        return names

    @cached_property
    def _columns(self) -> dict[Any, int]:
        """Place the start of each period that is drawn."""
        if (timeline := self.analysis.timeline) is None:
            return {}
        totals = timeline.group_by("start", maintain_order=True).agg(pl.sum("tweets"))
        is_empty = pl.col("tweets") == 0
        drawn = totals.with_row_index().filter(
            ~is_empty | (pl.len().over(is_empty.rle_id()) <= _LONGEST_GAP)
        )
        steps = np.diff(drawn["index"].to_numpy(), prepend=0).clip(max=2)
        return dict(zip(drawn["start"], steps.cumsum().tolist(), strict=True))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {style.name: place for place, style in enumerate(self.styles)}

    @property
    def _emotion(self) -> pl.Expr:
        return pl.col("emotion").replace_strict(self._places, return_dtype=pl.Int64)


def _rows_by(table: pl.DataFrame | None, column: str) -> dict[Any, list[Record]]:
    return {} if table is None else table.rows_by_key(column, named=True)


def _spellings(merged: list[str] | None) -> list[str]:
    return [name[:_LONGEST_NAME] for name in (merged or [])[:_MOST_MERGED]]


def _size(content: object) -> int:
    written = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    # The page writes each of these as an escape of six characters.
    return len(written.encode()) + 5 * sum(map(written.count, "<>&'"))
