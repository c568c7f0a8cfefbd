"""The map of entities. It is drawn wide and narrow, so that its text is readable on a phone."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from moodmap.report.fonts import WESTERN, font_for, sized
from moodmap.report.links import Link
from moodmap.report.styles import LabelStyle
from moodmap.report.svg import as_svg

VITAL_POINTS = 8  # the first are on the map however close they are
_QUIET, _RULE = "#707884", "#8c95a166"  # on a light page or a dark one
_REACHES = (2, 14, 28, 44, 62, 82)  # from a dot to its name
_TEXT_SIZE = 10
_LONGEST_LABEL = 22


class Point(NamedTuple):
    link: Link
    valence: float
    arousal: float
    tweets: int
    style: LabelStyle


class Map(NamedTuple):
    svg: Markup
    left_out: list[Point]  # for lack of room


def circumplex(points: Sequence[Point], centre: tuple[float, float], is_wide: bool) -> Map:
    """Draw the points, the most important first, for as long as their names find room."""
    figure = Figure((6.4, 6) if is_wide else (4.2, 5), dpi=72, frameon=False)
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
    axes.plot(*centre, "+", ms=11, color=_QUIET, zorder=3)
    most, left_out = max((each.tweets for each in points), default=1), []
    radii = [3 + 8 * (each.tweets / most) ** 0.5 for each in points]
    for point, radius in zip(points[:VITAL_POINTS], radii, strict=False):
        labels.keep_clear((point.valence, point.arousal), radius)
    for rank, point in enumerate(points):
        radius, place = radii[rank], (point.valence, point.arousal)
        style = {"color": point.style.ink, "url": f"#{point.link.address}"}
        if labels.beside(point.link.text, place, radius, is_vital=rank < VITAL_POINTS, **style):
            axes.plot(*place, "o", ms=2 * radius, color=point.style.fill, mec="white", alpha=0.9)
        else:
            left_out.append(point)
    return Map(_inline(figure, f"map {is_wide}"), left_out)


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

    def keep_clear(self, place: tuple[float, float], radius: float) -> Bbox:
        x, y = self._axes.transData.transform(place)
        self._dots.append(Bbox.from_bounds(x - radius, y - radius, 2 * radius, 2 * radius))
        return self._dots[-1]

    def beside(
        self,
        name: str,
        place: tuple[float, float],
        radius: float,
        *,
        is_vital: bool,
        **style: object,
    ) -> bool:
        """A vital name may stand further off, at the end of a line."""
        text = name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"
        if self.keep_clear(place, radius).count_overlaps(self._taken) and not is_vital:
            self._dots.pop()
            return False
        for reach in _REACHES if is_vital else _REACHES[:1]:
            if box := next(self._free_boxes(place, radius + reach, _width(text)), None):
                self._draw(text, box, **style)
                if reach > _REACHES[0]:
                    nearest = np.clip(self._axes.transData.transform(place), box.min, box.max)
                    end = self._axes.transData.inverted().transform(nearest)
                    self._axes.plot(*zip(place, end, strict=True), color=_QUIET, lw=0.6, zorder=1)
                return True
        self._dots.pop()
        return False

    def _free_boxes(self, place: tuple[float, float], gap: float, width: float) -> Iterator[Bbox]:
        (x, y), height = self._axes.transData.transform(place), _TEXT_SIZE + 3
        corners = [
            (x + gap, y - height / 2),
            (x - gap - width, y - height / 2),
            (x - width / 2, y + gap),
            (x - width / 2, y - gap - height),
            *itertools.product((x, x - width), (y + gap, y - gap - height)),
        ]
        for box in (Bbox.from_bounds(*corner, width, height) for corner in corners):
            is_inside = all(self._axes.bbox.contains(*corner) for corner in box.get_points())
            if is_inside and not box.count_overlaps(self._taken + self._dots):
                yield box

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
