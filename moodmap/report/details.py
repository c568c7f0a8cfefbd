"""What the page's script shows of each entity, within a fixed size."""

import json
from collections.abc import Sequence
from typing import Any

import polars as pl

from moodmap.analysis.analyse import Analysis
from moodmap.analysis.counts import net_scores
from moodmap.report.dates import period_name
from moodmap.report.styles import LabelStyle

_BYTES = 3_000_000
_LONGEST_NAME = 100
_MOST_MERGED = 20
_SIDES = ("for", "against", "net", "net_low", "net_high")
_MEASURES = ("tweets", "texts", "share", "lift", "distinctiveness", "low", "high", "is_distinctive")


def entity_numbers(analysis: Analysis) -> dict[str, int]:
    """Number the profiled entities, the commonest first."""
    sizes = analysis.entities.group_by("key").agg(pl.sum("tweets")).sort(-pl.col("tweets"), "key")
    return {key: number for number, key in enumerate(sizes["key"])}


def details(
    analysis: Analysis, styles: Sequence[LabelStyle], feelings: pl.DataFrame | None
) -> dict[str, Any]:
    numbers, place = entity_numbers(analysis), {style.name: n for n, style in enumerate(styles)}
    entities: list[dict[str, Any]] = [{"emotions": [None] * len(styles)} for _ in numbers]
    for row in analysis.entities.iter_rows(named=True):
        entity = entities[numbers[row["key"]]]
        entity |= {"name": row["name"][:_LONGEST_NAME], "type": row["type"]}
        entity |= {"merged": row["merged"][:_MOST_MERGED]} if row["merged"] else {}
        entity["emotions"][place[row["emotion"]]] = [row[measure] for measure in _MEASURES]
    for row in net_scores(analysis.entities).iter_rows(named=True):
        entities[numbers[row["key"]]]["sides"] = [row[column] for column in _SIDES]
    if feelings is not None:
        for row in feelings.sort(-pl.col("tweets"), "feeling").iter_rows(named=True):
            entities[numbers[row["key"]]].setdefault("feelings", []).append(
                [row["feeling"], row["share"]]
            )

    periods = analysis.periods
    starts = [periods.start(period) for period in range(periods.count)] if periods else []
    additions = [_by_entity(analysis.words, "words", pl.col("word").str.head(40), place)]
    if analysis.entity_timeline is not None:
        period = pl.col("start").replace_strict({start: n for n, start in enumerate(starts)})
        cells = pl.concat_list(period, "tweets")
        additions.append(_by_entity(analysis.entity_timeline, "timeline", cells, place))
    if analysis.examples is not None:
        additions.append(_by_entity(analysis.examples, "examples", pl.col("text"), place))
    room = _BYTES - _size(entities)
    for key, number in numbers.items():
        added = {name: of_key[key] for name, of_key in additions if key in of_key}
        if (room := room - _size(added)) > 0:
            entities[number] |= added
    return {
        "emotions": [style._asdict() for style in styles],
        "measures": _MEASURES,
        "periods": [period_name(start, periods) for start in starts if periods],
        "entities": entities,
    }


def _by_entity(
    table: pl.DataFrame, name: str, value: pl.Expr, place: dict[str, int]
) -> tuple[str, dict[str, dict[int, list]]]:
    of_key: dict[str, dict[int, list]] = {}
    if len(table):
        lists = table.select("key", "emotion", value=value).group_by(
            "key", "emotion", maintain_order=True
        )
        for key, emotion, values in lists.agg("value").iter_rows():
            of_key.setdefault(key, {})[place[emotion]] = values
    return name, of_key


def _size(content: object) -> int:
    written = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    # The page writes each of these as an escape of six characters.
    return len(written.encode()) + 5 * sum(map(written.count, "<>&'"))
