"""What the analysis found, in plain sentences."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from moodmap.analysis.analyse import Analysis
from moodmap.analysis.counts import net_scores
from moodmap.report.dates import span_name
from moodmap.report.styles import LabelStyle
from moodmap_udfs.emotions import is_neutral

_NAMES_A_SENTENCE = 3
_MOST_EMOTIONS = 6
_LEAST_NET = 0.1  # of the nearer end of its interval, for an entity to be praised or blamed


class Name(NamedTuple):
    text: str
    key: str


Sentence = Sequence[str | Name | LabelStyle]


def findings(analysis: Analysis, styles: Sequence[LabelStyle]) -> list[Sentence]:
    by_name = {style.name: style for style in styles}
    if not sum(analysis.baseline.tweets):
        return [["There is no tweet in a language that the model knows."]]
    kinds = (_mix, _praise_and_blame, _distinctive, _spike, _groups)
    return [sentence for kind in kinds for sentence in kind(analysis, by_name)]


def as_text(sentence: Sentence) -> str:
    return "".join(part if isinstance(part, str) else part[0] for part in sentence)


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def points(net: float) -> str:
    return f"{round(100 * net):+}" if round(100 * net) else "0"


def listed(names: Sequence[str | Name]) -> Sentence:
    joints = [*[", "] * (len(names) - 2), " and ", ""][-len(names) :]
    return [part for pair in zip(names, joints, strict=False) for part in pair]


def _mix(analysis: Analysis, styles: Mapping[str, LabelStyle]) -> Iterator[Sentence]:
    shares = dict(zip(analysis.baseline.emotions, analysis.baseline.shares, strict=True))
    feelings = {name: share for name, share in shares.items() if not is_neutral(name)}
    if not any(feelings.values()):
        yield ["No tweet shows a clear feeling."]
        return
    first = max(feelings, key=feelings.__getitem__)
    gloss = f" ({styles[first].gloss})" if styles[first].gloss else ""
    has_neutral = len(feelings) < len(shares)
    start = f"{percent(sum(feelings.values()))} of tweets show a feeling. " * has_neutral
    yield [f"{start}The commonest is ", styles[first], f"{gloss}, in {percent(shares[first])}."]


def _praise_and_blame(analysis: Analysis, _: Mapping[str, LabelStyle]) -> Iterator[Sentence]:
    scores = net_scores(analysis.entities)
    for verb, sign, least in (("praised", 1, "net_low"), ("blamed", -1, "net_high")):
        lean = sign * pl.col(least)
        found = scores.filter(lean >= _LEAST_NET).sort(-lean * pl.col("voices").sqrt(), "key")
        if rows := found.head(_NAMES_A_SENTENCE).to_dicts():
            names, first = [Name(row["name"], row["key"]) for row in rows], rows[0]
            pro, con = (percent(first[side] / first["tweets"]) for side in ("for", "against"))
            yield [
                *listed(names),
                f" {'is' if len(names) == 1 else 'are'} most clearly {verb}: of the tweets that "
                f"name {first['name']}, {pro} are for and {con} against.",
            ]


def _distinctive(analysis: Analysis, styles: Mapping[str, LabelStyle]) -> Iterator[Sentence]:
    found = _weightiest(analysis.top_entities)
    emotions = [name for name in styles if not is_neutral(name) and name in found["emotion"]]
    for emotion in emotions[:_MOST_EMOTIONS]:
        rows = found.filter(emotion=emotion).head(_NAMES_A_SENTENCE).to_dicts()
        names, first = [Name(row["name"], row["key"]) for row in rows], rows[0]
        yield [
            *listed(names),
            " stands out for " if len(names) == 1 else " stand out for ",
            styles[emotion],
            f": {percent(first['share'])} of the tweets that name {first['name']}, against "
            f"{percent(first['share'] / first['lift'])} of all.",
        ]
    if not emotions:
        yield [
            "No entity was found."
            if analysis.entities.is_empty()
            else "No entity goes with a feeling more than chance would explain."
        ]


def _spike(analysis: Analysis, styles: Mapping[str, LabelStyle]) -> Iterator[Sentence]:
    if analysis.spikes is None or analysis.periods is None:
        return
    feelings = [row for row in analysis.spikes.to_dicts() if not is_neutral(row["emotion"])]
    for spike in feelings[:1]:
        names = [Name(each["name"], each["key"]) for each in spike["entities"]]
        yield [
            "The largest spike of a feeling is ",
            styles[spike["emotion"]],
            f", {span_name(spike['start'], spike['end'], analysis.periods)}: "
            f"{percent(spike['share'])} of tweets, against a usual {percent(spike['usual_share'])}",
            *([", with ", *listed(names), " behind it"] if names else []),
            ".",
        ]


def _groups(analysis: Analysis, styles: Mapping[str, LabelStyle]) -> Iterator[Sentence]:
    if analysis.groups is None:
        return
    found = _weightiest(analysis.groups.rename({"group": "key"}))
    rows = found.unique("emotion", keep="first", maintain_order=True)
    feelings = [row for row in rows.to_dicts() if not is_neutral(row["emotion"])]
    parts: list[str | LabelStyle] = []
    for row in feelings[:_NAMES_A_SENTENCE]:
        usual = percent(row["share"] / row["lift"])
        parts += ["; " if parts else "Among the groups, ", f"{row['key'][:60]} has more "]
        parts += [styles[row["emotion"]], f" ({percent(row['share'])} against {usual})"]
    yield [*parts, "."] if parts else ["No group stands out from the whole for any feeling."]


def _weightiest(counts: pl.DataFrame) -> pl.DataFrame:
    """For a headline, a clear lean of thousands of tweets beats a sharp one of ten."""
    # A flood of copies in another emotion can leave a distinctive row with a low raw share.
    found = counts.filter("is_distinctive", pl.col("lift") > 1)
    return found.sort(-pl.col("low") * pl.col("voices").sqrt(), "key")
