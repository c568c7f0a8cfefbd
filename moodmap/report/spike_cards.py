"""Each spike in words, for the findings, the page's list and its panel."""

from dataclasses import dataclass
from typing import Any

from moodmap.analysis.results import Analysis
from moodmap.report.dates import span_name
from moodmap.report.links import Link, link_to, link_to_spike
from moodmap_udfs.emotions import is_neutral


@dataclass(frozen=True)
class SpikeCard:
    row: dict[str, Any]  # of the table `spikes`
    link: Link  # its text says when it was
    usual_span: str
    owner: Link | None  # the group or entity that it is within
    entities: list[tuple[Link, int]]  # each with its own tweets in the spike
    themes: list[tuple[Link, int]]


def spike_cards(analysis: Analysis) -> list[SpikeCard]:
    """A rise in Neutral is mostly news, and comes last."""
    if analysis.spikes is None or (periods := analysis.periods) is None:
        return []
    names, cards = analysis.names, []
    for row in sorted(analysis.spikes.to_dicts(), key=lambda row: is_neutral(row["emotion"])):
        owner = Link(names[row["key"]], row["key"]) if row["key"] else None
        cards.append(
            SpikeCard(
                row,
                link_to_spike(row, span_name(row["start"], row["end"], periods)),
                span_name(row["usual_start"], row["usual_end"], periods),
                link_to("group", row["group"]) if row["group"] else owner,
                [(Link(each["name"], each["key"]), each["tweets"]) for each in row["entities"]],
                [(link_to("theme", each["name"]), each["tweets"]) for each in row["themes"]],
            )
        )
    return cards
