"""`report.html`, one file that needs no network, and its clouds as images."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import jinja2
import polars as pl

from moodmap.analysis.analyse import MOST_GROUPS, Analysis
from moodmap.analysis.counts import by_distinctiveness
from moodmap.report import charts, clouds
from moodmap.report.details import details, entity_numbers
from moodmap.report.findings import Sentence, percent
from moodmap.report.fonts import embedded_font
from moodmap.report.styles import Look, is_neutral, looks_of, span_name

_MOST_SPIKES = 9
_MOST_PANELS = 12
_POINTS = 45


def render_report(
    analysis: Analysis,
    findings: Sequence[Sentence],
    sheets: Mapping[str, pl.DataFrame],
    run: dict[str, Any],
) -> dict[str, bytes]:
    """Return the page and the images, by their paths in an output folder."""
    looks, numbers = looks_of(analysis.baseline.emotions), entity_numbers(analysis)
    totals = dict(zip(analysis.baseline.emotions, analysis.baseline.tweets, strict=True))
    largest = sorted(totals, key=lambda name: -totals[name])[:_MOST_PANELS]
    shown = sorted(
        (look for look in looks if look.name in largest), key=lambda look: is_neutral(look.name)
    )
    panels = [_panel(analysis, look) for look in shown]
    groups = () if analysis.groups is None else analysis.groups["group"]
    script = _asset("page.js")
    page = (
        _templates()
        .get_template("page.html.jinja")
        .render(
            analysis=analysis,
            run=run,
            source=re.split(r"[/\\]", run["settings"]["input"].partition("?")[0].rstrip("/"))[-1],
            looks=looks,
            look_of={look.name: look for look in looks},
            totals=totals,
            numbers=numbers,
            names=dict(analysis.entities.select("key", "name").iter_rows()),
            findings=findings,
            sheets=sheets,
            maps=_maps(analysis, looks, numbers),
            time=_time(analysis, looks),
            most_groups=MOST_GROUPS,
            panels=panels,
            cloud_size=(clouds.WIDTH, clouds.HEIGHT),
            details=details(analysis, looks),
            font=embedded_font(
                "".join([*totals, *analysis.entities["name"], *analysis.words["word"], *groups])
            ),
            style=_asset("page.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
    images = {
        f"clouds/{_file_name(panel['look'], looks)}-by-{order}.png": clouds.as_png(
            cloud, panel["look"].ink
        )
        for panel in panels
        for order, (_, cloud) in panel["orders"].items()
        if cloud
    }
    return {"report.html": page.encode(), **images}


def _panel(analysis: Analysis, look: Look) -> dict[str, Any]:
    common = analysis.top_entities.filter(emotion=look.name)
    orders = {"count": (common, "tweets"), "distinctiveness": (by_distinctiveness(common), "low")}
    return {
        "look": look,
        "orders": {
            order: (
                rows.to_dicts(),
                clouds.lay_out(dict(rows.select("name", pl.col(weight) + 0.05).iter_rows())),
            )
            for order, (rows, weight) in orders.items()
        },
    }


def _maps(analysis: Analysis, looks: Sequence[Look], numbers: dict[str, int]) -> list[str]:
    places, entities = analysis.baseline.places, analysis.entities
    if places is None or entities.is_empty():
        return []
    feelings = by_distinctiveness(entities).filter("is_distinctive", pl.col("emotion") != "Neutral")
    feelings = feelings.unique("key", keep="first", maintain_order=True)
    by_name, common = {look.name: look for look in looks}, list(numbers)
    look_of = {
        key: by_name[emotion] for key, emotion in feelings.select("key", "emotion").iter_rows()
    }
    # The best of each feeling in turn, so that a rare feeling has its place too.
    in_turn = feelings.sort(pl.int_range(pl.len()).over("emotion"), maintain_order=True)["key"]
    keys = list(dict.fromkeys([*common[:5], *in_turn[:30], *common]))[:_POINTS]
    rows = entities.with_columns(pl.sum("tweets").over("key")).rows_by_key(
        "key", named=True, unique=True
    )
    [plain] = looks_of(["Neutral"])
    points = [
        charts.Point(
            rows[key]["name"],
            f"#entity-{numbers[key]}",
            rows[key]["valence"],
            rows[key]["arousal"],
            rows[key]["tweets"],
            look_of.get(key, plain),
        )
        for key in keys
    ]
    valence, arousal = analysis.baseline.voice_shares @ places
    return [charts.circumplex(points, (valence, arousal), is_wide) for is_wide in (True, False)]


def _time(analysis: Analysis, looks: Sequence[Look]) -> dict[str, Any] | None:
    periods, table = analysis.periods, analysis.timeline
    if periods is None or table is None or analysis.spikes is None:
        return None
    # A rise in Neutral is mostly news, and comes last.
    ranked = sorted(analysis.spikes.to_dicts(), key=lambda spike: is_neutral(spike["emotion"]))
    spikes = sorted(ranked[:_MOST_SPIKES], key=lambda spike: spike["start"])
    starts = [periods.start(period) for period in range(periods.count + 1)]
    marks = {(starts.index(s["start"]), s["emotion"]): n for n, s in enumerate(spikes, 1)}
    return {
        "span": span_name(starts[0], starts[-1], periods),
        "charts": [charts.timeline(table, marks, periods, looks, wide) for wide in (True, False)],
        "spikes": [
            each | {"when": span_name(each["start"], each["end"], periods)} for each in spikes
        ],
        "more_spikes": len(ranked) - len(spikes),
        "left_out": sum(analysis.baseline.tweets) - table["tweets"].sum(),
    }


def _file_name(look: Look, looks: Sequence[Look]) -> str:
    """A label is the user's text, and may be no name for a file."""
    is_safe = re.fullmatch(r"[^\W_][\w-]{0,60}", look.name)
    return look.name if is_safe else f"label {looks.index(look) + 1}"


def _asset(name: str) -> str:
    return (files("moodmap.report") / "templates" / name).read_text("utf-8")


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("moodmap.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"number": "{:,}".format, "percent": percent}
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return templates
