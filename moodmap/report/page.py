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
from moodmap.report import charts, clouds
from moodmap.report.dates import span_name
from moodmap.report.details import details, entity_numbers
from moodmap.report.findings import Sentence, percent, points
from moodmap.report.fonts import embedded_font
from moodmap.report.styles import LabelStyle, styles_of
from moodmap.report.tables import report_tables
from moodmap.report.tables.feelings import leading
from moodmap.storage.manifest import RunManifest
from moodmap_udfs.analysis.small_tables import by_distinctiveness
from moodmap_udfs.emotions import FEELINGS, is_neutral

_MOST_SPIKES = 9
_MOST_PANELS = 12
_POINTS = 45
_PLAIN_LAYOUT = '{% include "table.html.jinja" %}'


def render_report(
    analysis: Analysis,
    findings: Sequence[Sentence],
    csv_tables: Mapping[str, pl.DataFrame],
    run: RunManifest,
) -> dict[str, bytes]:
    """Return the page and the images, by their paths in an output folder."""
    styles, numbers = styles_of(analysis.baseline.emotions), entity_numbers(analysis)
    totals = dict(zip(analysis.baseline.emotions, analysis.baseline.tweets, strict=True))
    largest = sorted(totals, key=lambda name: -totals[name])[:_MOST_PANELS]
    shown = sorted(
        (style for style in styles if style.name in largest),
        key=lambda style: is_neutral(style.name),
    )
    panels = [_panel(analysis, style) for style in shown]
    groups = () if analysis.groups is None else analysis.groups["group"]
    script, templates = _asset("page.js"), _templates()
    page = templates.get_template("page.html.jinja").render(
        analysis=analysis,
        run=run,
        source=re.split(r"[/\\]", run.settings.input.partition("?")[0].rstrip("/"))[-1],
        styles=styles,
        style_of={style.name: style for style in styles},
        totals=totals,
        numbers=numbers,
        names=dict(analysis.entities.select("key", "name").iter_rows()),
        findings=findings,
        feelings=_feelings(run, csv_tables, styles),
        sections=_sections(csv_tables, templates),
        maps=_maps(analysis, styles, numbers),
        time=_time(analysis, styles),
        most_groups=MOST_GROUPS,
        panels=panels,
        cloud_size=(clouds.WIDTH, clouds.HEIGHT),
        details=details(analysis, styles, csv_tables.get("feelings")),
        font=embedded_font(
            "".join([*totals, *analysis.entities["name"], *analysis.words["word"], *groups])
        ),
        css=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    images = {
        f"clouds/{_file_name(panel['style'], styles)}-by-{order}.png": clouds.as_png(
            cloud, panel["style"].ink
        )
        for panel in panels
        for order, (_, cloud) in panel["orders"].items()
        if cloud
    }
    return {"report.html": page.encode(), **images}


def _feelings(
    run: RunManifest, csv_tables: Mapping[str, pl.DataFrame], styles: Sequence[LabelStyle]
) -> list[tuple[LabelStyle, int, list[dict[str, Any]]]]:
    """Give each feeling in its quadrant's colour, with its tweets and its leading entities."""
    by_name, table = {style.name: style for style in styles}, csv_tables.get("feelings")
    return [
        (by_name[FEELINGS[name]]._replace(name=name), tweets, leading(table, name).to_dicts())
        for name, tweets in run.feelings.items()
        if table is not None
    ]


def _sections(csv_tables: Mapping[str, pl.DataFrame], templates: jinja2.Environment) -> list[tuple]:
    """Give the name, title, template and rows of each table that has a section of its own."""
    shown = ((name, report_tables()[name], rows) for name, rows in csv_tables.items() if len(rows))
    return [
        (name, table.title, templates.from_string(table.layout or _PLAIN_LAYOUT), rows)
        for name, table, rows in shown
        if table.title
    ]


def _panel(analysis: Analysis, style: LabelStyle) -> dict[str, Any]:
    common = analysis.top_entities.filter(emotion=style.name)
    orders = {"count": (common, "tweets"), "distinctiveness": (by_distinctiveness(common), "low")}
    return {
        "style": style,
        "orders": {
            order: (
                rows.to_dicts(),
                clouds.lay_out(dict(rows.select("name", pl.col(weight) + 0.05).iter_rows())),
            )
            for order, (rows, weight) in orders.items()
        },
    }


def _maps(analysis: Analysis, styles: Sequence[LabelStyle], numbers: dict[str, int]) -> list[str]:
    places, entities = analysis.baseline.places, analysis.entities
    if places is None or entities.is_empty():
        return []
    feelings = by_distinctiveness(entities).filter("is_distinctive", pl.col("emotion") != "Neutral")
    feelings = feelings.unique("key", keep="first", maintain_order=True)
    by_name, common = {style.name: style for style in styles}, list(numbers)
    style_of = {
        key: by_name[emotion] for key, emotion in feelings.select("key", "emotion").iter_rows()
    }
    # The best of each feeling in turn, so that a rare feeling has its place too.
    in_turn = feelings.sort(pl.int_range(pl.len()).over("emotion"), maintain_order=True)["key"]
    keys = list(dict.fromkeys([*common[:5], *in_turn[:30], *common]))[:_POINTS]
    rows = entities.with_columns(pl.sum("tweets").over("key")).rows_by_key(
        "key", named=True, unique=True
    )
    [plain] = styles_of(["Neutral"])
    points = [
        charts.Point(
            rows[key]["name"],
            f"#entity-{numbers[key]}",
            rows[key]["valence"],
            rows[key]["arousal"],
            rows[key]["tweets"],
            style_of.get(key, plain),
        )
        for key in keys
    ]
    valence, arousal = analysis.baseline.voice_shares @ places
    return [charts.circumplex(points, (valence, arousal), is_wide) for is_wide in (True, False)]


def _time(analysis: Analysis, styles: Sequence[LabelStyle]) -> dict[str, Any] | None:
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
        "charts": [charts.timeline(table, marks, periods, styles, wide) for wide in (True, False)],
        "spikes": [
            each | {"when": span_name(each["start"], each["end"], periods)} for each in spikes
        ],
        "more_spikes": len(ranked) - len(spikes),
        "left_out": sum(analysis.baseline.tweets) - table["tweets"].sum(),
    }


def _file_name(style: LabelStyle, styles: Sequence[LabelStyle]) -> str:
    """A label is the user's text, and may be no name for a file."""
    is_safe = re.fullmatch(r"[^\W_][\w-]{0,60}", style.name)
    return style.name if is_safe else f"label {styles.index(style) + 1}"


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
    templates.filters |= {"number": "{:,}".format, "percent": percent, "points": points}
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return templates
