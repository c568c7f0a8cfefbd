"""`report.html`, one file that needs no network, and its clouds as images."""

import base64
import hashlib
import math
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import jinja2
import polars as pl

from moodmap.analysis.groups import MOST_GROUPS
from moodmap.analysis.results import Analysis
from moodmap.analysis.spike_contents import MOST_SPIKES
from moodmap.report import clouds
from moodmap.report.dates import span_name
from moodmap.report.details import Details
from moodmap.report.entity_map import VITAL_POINTS, Map, Point, circumplex
from moodmap.report.findings import Sentence, percent, points
from moodmap.report.fonts import embedded_font
from moodmap.report.links import Link, link_to
from moodmap.report.spike_cards import SpikeCard, spike_cards
from moodmap.report.styles import LabelStyle, styles_of
from moodmap.report.tables import report_tables
from moodmap.report.tables.feelings import leading
from moodmap.storage.manifest import RunManifest
from moodmap_udfs.analysis.small_tables import by_distinctiveness
from moodmap_udfs.emotions import FEELINGS, is_neutral

_SCRIPTS = ("data", "elements", "timeline", "saving", "profile", "panel", "search")  # in order
_FONT_PLACE = "<style>"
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
    styles, cards = styles_of(analysis.baseline.emotions), spike_cards(analysis)
    details = Details(analysis, styles, cards)
    totals = dict(zip(analysis.baseline.emotions, analysis.baseline.tweets, strict=True))
    largest = sorted(totals, key=lambda name: -totals[name])[:_MOST_PANELS]
    shown = sorted(
        (style for style in styles if style.name in largest),
        key=lambda style: is_neutral(style.name),
    )
    panels = [_panel(analysis, style) for style in shown]
    script, templates = "".join(_asset(f"{name}.js") for name in _SCRIPTS), _templates()
    page = templates.get_template("page.html.jinja").render(
        analysis=analysis,
        run=run,
        source=re.split(r"[/\\]", run.settings.input.partition("?")[0].rstrip("/"))[-1],
        styles=styles,
        style_of={style.name: style for style in styles},
        totals=totals,
        addresses=details.addresses,
        findings=findings,
        feelings=_feelings(run, csv_tables, styles),
        sections=_sections(csv_tables, templates),
        maps=_maps(analysis, styles),
        time=_time(analysis, cards),
        most_groups=MOST_GROUPS,
        panels=panels,
        cloud_size=(clouds.WIDTH, clouds.HEIGHT),
        details=details.content,
        css=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    if font := embedded_font(page):
        face = f"@font-face {{ font-family: Embedded; src: url({font}); }}"
        page = page.replace(_FONT_PLACE, _FONT_PLACE + face, 1)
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
        (
            by_name[FEELINGS[name]]._replace(name=name, gloss=""),
            tweets,
            leading(table, name).to_dicts(),
        )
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


def _maps(analysis: Analysis, styles: Sequence[LabelStyle]) -> list[Map]:
    places, entities = analysis.baseline.places, analysis.entities
    if places is None or entities.is_empty():
        return []
    feelings = by_distinctiveness(entities).filter("is_distinctive", pl.col("emotion") != "Neutral")
    feelings = feelings.unique("key", keep="first", maintain_order=True)
    by_name, common = {style.name: style for style in styles}, analysis.subjects.keys
    style_of = {
        key: by_name[emotion] for key, emotion in feelings.select("key", "emotion").iter_rows()
    }
    # The best of each feeling in turn, so that a rare feeling has its place too.
    in_turn = feelings.sort(pl.int_range(pl.len()).over("emotion"), maintain_order=True)["key"]
    keys = list(dict.fromkeys([*common[:VITAL_POINTS], *in_turn[:30], *common]))[:_POINTS]
    rows = entities.with_columns(pl.sum("tweets").over("key")).rows_by_key(
        "key", named=True, unique=True
    )
    [plain] = styles_of(["Neutral"])
    points = [
        Point(
            Link(rows[key]["name"], key),
            rows[key]["valence"],
            rows[key]["arousal"],
            rows[key]["tweets"],
            style_of.get(key, plain),
        )
        for key in keys
    ]
    valence, arousal = analysis.baseline.voice_shares @ places
    return [circumplex(points, (valence, arousal), is_wide) for is_wide in (True, False)]


def _time(analysis: Analysis, cards: Sequence[SpikeCard]) -> dict[str, Any] | None:
    periods, table = analysis.periods, analysis.timeline
    if periods is None or table is None:
        return None
    return {
        "span": span_name(periods.start(0), periods.start(periods.count), periods),
        "spikes": sorted(
            (card for card in cards if not card.owner), key=lambda card: card.row["start"]
        ),
        "inner_spikes": [card for card in cards if card.owner],
        "most_spikes": MOST_SPIKES,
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
    templates.globals |= {"Link": Link, "link_to": link_to, "exp": math.exp}
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return templates
