"""The page's charts. Each is drawn wide and narrow, so that its text is readable on a phone."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter
from matplotlib.transforms import Bbox

from moodmap.analysis.periods import Periods
from moodmap.report.dates import period_name
from moodmap.report.fonts import WESTERN, font_for, sized
from moodmap.report.styles import LabelStyle
from moodmap.report.svg import as_svg

_QUIET, _RULE, _INK = "#565e69", "#d9dde2", "#1d2329"
_TEXT_SIZE = 10
_FEW_TWEETS = 10  # the shares of a period with fewer are faded
_LONGEST_LABEL = 22


class Point(NamedTuple):
    name: str
    link: str | None
    valence: float
    arousal: float
    tweets: int
    style: LabelStyle


def circumplex(points: Sequence[Point], centre: tuple[float, float], is_wide: bool) -> Markup:
    """Draw the points, the most important first, for as long as their names find room."""
    figure = Figure((6.4, 6) if is_wide else (4.2, 5), dpi=72)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    places = np.array([centre, (0, 0), *((each.valence, each.arousal) for each in points)])
    low, high = np.minimum(places.min(axis=0), -0.08), np.maximum(places.max(axis=0), 0.08)
    margin = 0.12 * (high - low)
    axes.set(xlim=(low[0] - margin[0], high[0] + margin[0]))
    axes.set(ylim=(low[1] - margin[1], high[1] + margin[1]))
    axes.axhline(0, color=_RULE, zorder=0)
    axes.axvline(0, color=_RULE, zorder=0)
    labels = _Labels(axes)
    for text, x, y in (("active", 0, 1), ("inactive", 0, -1), ("unhappy", -1, 0), ("happy", 1, 0)):
        labels.at_edge(text.upper(), x, y)
    axes.plot(*centre, "+", ms=11, color=_INK, zorder=3)
    most = max((each.tweets for each in points), default=1)
    for point in points:
        radius, place = 3 + 8 * (point.tweets / most) ** 0.5, (point.valence, point.arousal)
        if labels.beside(point.name, place, radius, color=point.style.ink, url=point.link):
            axes.plot(*place, "o", ms=2 * radius, color=point.style.fill, mec="white", alpha=0.9)
    return _inline(figure, f"map {is_wide}")


def timeline(
    table: pl.DataFrame,
    marks: Mapping[tuple[int, str], int],
    periods: Periods,
    styles: Sequence[LabelStyle],
    is_wide: bool,
) -> Markup:
    """Draw tweets and shares by period. `marks` numbers the spikes, by period and emotion."""
    figure = Figure((13.5, 4.2) if is_wide else (4.4, 4), dpi=72)
    left = 0.04 if is_wide else 0.11
    volume = figure.add_axes((left, 0.62, 0.99 - left, 0.3))
    mix = figure.add_axes((left, 0.08, 0.99 - left, 0.46))
    counts = np.array([table.filter(emotion=style.name)["tweets"] for style in styles])
    totals, edges = counts.sum(axis=0), np.arange(periods.count + 1)
    volume.stairs(totals, edges, fill=True, color="#8c95a1")
    tops = np.cumsum(counts, axis=0) / np.maximum(totals, 1)
    for style, top, shares in zip(styles, tops, counts / np.maximum(totals, 1), strict=True):
        mix.stairs(top, edges, baseline=top - shares, fill=True, color=style.fill, linewidth=0)
    is_thin = np.where(totals < _FEW_TWEETS, 1, 0)
    mix.stairs(is_thin, edges, fill=True, color="white", alpha=0.6, linewidth=0)
    last_period, level = -np.inf, 0
    for (period, emotion), number in marks.items():
        # Spikes that are close together stand side by side.
        is_close = period - last_period < periods.count / (70 if is_wide else 22)
        last_period, level = (last_period, level + 1) if is_close else (period, 0)
        ink = next(style.ink for style in styles if style.name == emotion)
        badge = {"boxstyle": "circle,pad=0.2", "facecolor": ink, "edgecolor": "white"}
        place = (last_period + 0.5, totals[int(last_period)])
        volume.annotate(
            str(number),
            place,
            (15 * level, 7),
            textcoords="offset points",
            ha="center",
            color="white",
            size=9,
            bbox=badge,
        )
    volume.set(xticks=[], ylim=(0, 1.15 * max(totals.max(), 1)))
    volume.yaxis.set(
        major_locator=MaxNLocator(3, integer=True), major_formatter=EngFormatter(sep="")
    )
    mix.set(ylim=(0, 1), yticks=[0, 0.5, 1])
    mix.yaxis.set_major_formatter(PercentFormatter(1))
    ticks = edges[:-1][:: -(-periods.count // (8 if is_wide else 3))]
    names = [period_name(periods.start(int(tick)), periods, is_short=True) for tick in ticks]
    mix.set_xticks(
        ticks[ticks < 0.9 * periods.count], names[: (ticks < 0.9 * periods.count).sum()], ha="left"
    )
    for axes, title in (
        (volume, f"Tweets per {periods.unit.name}"),
        (mix, "Share of each emotion"),
    ):
        axes.set_xlim(0, periods.count)
        axes.set_title(title, size=_TEXT_SIZE, color=_QUIET, loc="left", pad=4, y=1)
        axes.tick_params(labelsize=_TEXT_SIZE, colors=_QUIET)
        axes.spines[:].set_visible(False)
    return _inline(figure, f"timeline {is_wide}")


class _Labels:
    """Places labels so that none covers another, or a point. Sizes are in points."""

    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self._taken: list[Bbox] = []
        self._dots: list[Bbox] = []

    def at_edge(self, text: str, x: int, y: int) -> None:
        frame, width = self._axes.bbox, _width(text)
        left, bottom = self._axes.transData.transform((0, 0)) + 4
        left = {-1: 2, 0: left, 1: frame.x1 - width - 2}[x]
        bottom = {-1: 2, 0: bottom, 1: frame.y1 - _TEXT_SIZE - 4}[y]
        self._draw(text, Bbox.from_bounds(left, bottom, width, _TEXT_SIZE + 2), color=_QUIET)

    def beside(self, name: str, place: tuple[float, float], radius: float, **style: object) -> bool:
        text = name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"
        (x, y), width, height = self._axes.transData.transform(place), _width(text), _TEXT_SIZE + 3
        dot, gap = Bbox.from_bounds(x - radius, y - radius, 2 * radius, 2 * radius), radius + 2
        corners = [
            (x + gap, y - height / 2),
            (x - gap - width, y - height / 2),
            (x - width / 2, y + gap),
            (x - width / 2, y - gap - height),
            *itertools.product((x, x - width), (y + gap, y - gap - height)),
        ]
        for box in (Bbox.from_bounds(*corner, width, height) for corner in corners):
            is_inside = all(self._axes.bbox.contains(*corner) for corner in box.get_points())
            covered = box.count_overlaps(self._taken + self._dots) + dot.count_overlaps(self._taken)
            if is_inside and not covered:
                self._dots.append(dot)
                self._draw(text, box, **style)
                return True
        return False

    def _draw(self, text: str, box: Bbox, **style: object) -> None:
        self._taken.append(box)
        x, y = self._axes.transData.inverted().transform((box.x0 + box.width / 2, box.y0 + 3))
        self._axes.text(x, y, text, size=_TEXT_SIZE, ha="center", parse_math=False, **style)  # type: ignore[arg-type]


def _width(text: str) -> float:
    return sized(font_for(text) or WESTERN, 100).getlength(text) * _TEXT_SIZE / 100


def _inline(figure: Figure, salt: str) -> Markup:
    """Matplotlib has escaped every text."""
    svg = as_svg(figure, salt).decode()
    return Markup(svg[svg.index("<svg") :].replace(' target="_blank"', ""))
