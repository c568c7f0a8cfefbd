"""What the analysis found, in plain sentences."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from moodmap.analysis.counts import net_scores
from moodmap.analysis.results import Analysis
from moodmap.analysis.spike_contents import are_alongside
from moodmap.report.links import Link, link_to
from moodmap.report.spike_cards import spike_cards
from moodmap.report.styles import LabelStyle
from moodmap_udfs.emotions import is_neutral

_NAMES_A_SENTENCE = 3
_MOST_EMOTIONS = 6
_MOST_REASONS = 3
_LEAST_NET = 0.1  # of the nearer end of its interval, for an entity to be praised or blamed


Sentence = Sequence[str | Link | LabelStyle]


def findings(analysis: Analysis, styles: Sequence[LabelStyle]) -> list[Sentence]:
    by_name = {style.name: style for style in styles}
    if not sum(analysis.baseline.tweets):
        return [["There is no tweet in a language that the model knows."]]
    kinds = (_mix, _praise_and_blame, _main_themes, _reasons, _distinctive, _spikes, _groups)
    return [sentence for kind in kinds for sentence in kind(analysis, by_name)]


def as_text(sentence: Sentence) -> str:
    return "".join(map(_spelt, sentence))


def _spelt(part: str | Link | LabelStyle) -> str:
    """The terminal's tables have the emotions' names, so its sentences give those too."""
    if isinstance(part, LabelStyle):
        return f"{part.gloss} ({part.name})" if part.gloss else part.name
    if isinstance(part, Link):
        return f"“{part.text}”" if part.kind == "theme" else part.text[:60]
    return part


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def points(net: float) -> str:
    return f"{round(100 * net):+}" if round(100 * net) else "0"


def listed(names: Sequence[str | Link]) -> Sentence:
    joints = [*[", "] * (len(names) - 2), " and ", ""][-len(names) :]
    return [part for pair in zip(names, joints, strict=False) for part in pair]


def _mix(analysis: Analysis, styles: Mapping[str, LabelStyle]) -> Iterator[Sentence]:
    shares = dict(zip(analysis.baseline.emotions, analysis.baseline.shares, strict=True))
    feelings = {name: share for name, share in shares.items() if not is_neutral(name)}
    if not any(feelings.values()):
        yield ["No tweet shows a clear feeling."]
        return
    first = max(feelings, key=feelings.__getitem__)
    has_neutral = len(feelings) < len(shares)
    start = f"{percent(sum(feelings.values()))} of tweets show a feeling. " * has_neutral
    yield [f"{start}The commonest is ", styles[first], f", in {percent(shares[first])}."]


def _praise_and_blame(analysis: Analysis, _: Mapping[str, LabelStyle]) -> Iterator[Sentence]:
    scores = net_scores(analysis.entities)
    for verb, sign, least in (("praised", 1, "net_low"), ("blamed", -1, "net_high")):
        lean = sign * pl.col(least)
        found = scores.filter(lean >= _LEAST_NET).sort(-lean * pl.col("voices").sqrt(), "key")
        if rows := found.head(_NAMES_A_SENTENCE).to_dicts():
            names, first = [Link(row["name"], row["key"]) for row in rows], rows[0]
            pro, con = (percent(first[side] / first["tweets"]) for side in ("for", "against"))
            yield [
                *listed(names),
                f" {'is' if len(names) == 1 else 'are'} most clearly {verb}: of the tweets that "
                f"name {first['name']}, {pro} are for and {con} against.",
            ]


def _main_themes(analysis: Analysis, _: Mapping[str, LabelStyle]) -> Iterator[Sentence]:
    if (themes := analysis.themes) is None or not themes["tweets"].sum():
        return
    largest = themes.filter(pl.col("tweets") > 0).sort(-pl.col("tweets"), "theme")
    first, *others = (link_to("theme", name) for name in largest["name"][:_NAMES_A_SENTENCE])
    share = percent(largest["tweets"][0] / sum(analysis.baseline.tweets))
    rest = [", followed by ", *listed(others)] if others else []
    yield ["The commonest theme is ", first, f", in {share} of tweets", *rest, "."]


def _reasons(analysis: Analysis, styles: Mapping[str, LabelStyle]) -> Iterator[Sentence]:
    """Say which themes are particular to the feelings about some entities."""
    if (crossed := analysis.entity_themes) is None:
        return
    tweets, feelings = pl.col("tweets"), [name for name in styles if not is_neutral(name)]
    excess = tweets * (1 - pl.col("usual_share") / pl.col("share"))
    found = (
        crossed.with_columns(is_main=tweets == tweets.max().over("key", "emotion"))
        .filter("is_distinctive", pl.col("emotion").is_in(feelings), excess > 0)
        .sort(-excess, "key", "emotion", "theme")
        .unique("key", keep="first", maintain_order=True)
    )
    for row in found.head(_MOST_REASONS).to_dicts():
        style, own, usual = (
            styles[row["emotion"]],
            *map(percent, (row["share"], row["usual_share"])),
        )
        yield [
            *([f"{style.aimed} "] if style.aimed else ["The label ", style, " for "]),
            Link(analysis.names[row["key"]], row["key"]),
            " is mostly about " if row["is_main"] else " is unusually often about ",
            link_to("theme", analysis.subjects.themes[row["theme"] - 1]),
            f" ({own} of it, against {usual} for the others).",
        ]


def _distinctive(analysis: Analysis, styles: Mapping[str, LabelStyle]) -> Iterator[Sentence]:
    found = _weightiest(analysis.top_entities)
    emotions = [name for name in styles if not is_neutral(name) and name in found["emotion"]]
    for emotion in emotions[:_MOST_EMOTIONS]:
        rows = found.filter(emotion=emotion).head(_NAMES_A_SENTENCE).to_dicts()
        names, first = [Link(row["name"], row["key"]) for row in rows], rows[0]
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


def _spikes(analysis: Analysis, styles: Mapping[str, LabelStyle]) -> Iterator[Sentence]:
    """Tell of the largest of the whole corpus, and of the largest within a group or an entity."""
    cards = [card for card in spike_cards(analysis) if not is_neutral(card.row["emotion"])]
    of_whole, within = (
        [card for card in cards if bool(card.owner) == is_own] for is_own in (False, True)
    )
    within = [
        card for card in within if not any(are_alongside(card.row, each.row) for each in of_whole)
    ]
    for card in of_whole[:1] + within[:1]:
        row, behind = card.row, [link for link, _ in card.entities]
        parts: list[str | Link | LabelStyle] = ["The largest spike of a feeling is "]
        if card.owner:
            parts = ["For ", card.owner, " alone, there is a spike of "]
        own, usual = map(percent, (row["share"], row["usual_share"]))
        parts += [
            styles[row["emotion"]],
            ", ",
            card.link,
            f": {own} of tweets, against a usual {usual}",
        ]
        parts += [", with ", *listed(behind), " behind it"] if behind else []
        parts += [". Its main theme is ", card.themes[0][0]] if card.themes else []
        yield [*parts, "."]


def _groups(analysis: Analysis, styles: Mapping[str, LabelStyle]) -> Iterator[Sentence]:
    if analysis.groups is None:
        return
    found = _weightiest(analysis.groups.rename({"group": "key"}))
    rows = found.unique("emotion", keep="first", maintain_order=True)
    feelings = [row for row in rows.to_dicts() if not is_neutral(row["emotion"])]
    parts: list[str | Link | LabelStyle] = []
    for row in feelings[:_NAMES_A_SENTENCE]:
        usual = percent(row["share"] / row["lift"])
        parts += [
            "; " if parts else "Among the groups, ",
            link_to("group", row["key"]),
            " has more ",
        ]
        parts += [styles[row["emotion"]], f" ({percent(row['share'])} against {usual})"]
    yield [*parts, "."] if parts else ["No group stands out from the whole for any feeling."]


def _weightiest(counts: pl.DataFrame) -> pl.DataFrame:
    """For a headline, a clear lean of thousands of tweets beats a sharp one of ten."""
    # A flood of copies in another emotion can leave a distinctive row with a low raw share.
    found = counts.filter("is_distinctive", pl.col("lift") > 1)
    return found.sort(-pl.col("low") * pl.col("voices").sqrt(), "key")
