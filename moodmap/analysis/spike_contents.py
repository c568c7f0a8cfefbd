"""What each spike is made of: its entities, its themes and some of its tweets."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import polars as pl
from pyspark.sql.types import IntegerType, StructField, StructType

from moodmap.analysis.following import Follower
from moodmap.analysis.keywords_and_examples import examples
from moodmap.analysis.spikes import Spike
from moodmap.analysis.timelines import TIME, SubjectSpike, Timeline
from moodmap_udfs.analysis.entity_counts import WORDINGS
from moodmap_udfs.analysis.followed import WHOLE
from moodmap_udfs.analysis.in_spikes import pick_spikes, texts_of_spikes, tweets_by_spike

MOST_SPIKES = 60  # of the whole corpus, and as many of its groups and entities
_SAMPLED_TEXTS, _NAMED = 2000, 3
_BEHIND = 0.25  # of a spike's extra tweets, for an entity to be behind it
_LEAST_RISE = 1.25  # in its share of the emotion's tweets
_LEAST_OF_THEME = 0.05  # of a spike's tweets
Shares = dict[tuple[str | None, str], float]
SPIKES: Any = {
    "emotion": pl.String,
    "start": TIME,
    "end": TIME,
    "tweets": pl.Int64,
    "texts": pl.Int64,
    "share": pl.Float64,
    "usual_share": pl.Float64,
    "extra_tweets": pl.Int64,
    "entities": pl.List(pl.Struct({"key": pl.String, "name": pl.String, "tweets": pl.Int64})),
    "group": pl.String,
    "key": pl.String,
    "usual_start": TIME,
    "usual_end": TIME,
    "themes": pl.List(pl.Struct({"theme": pl.Int32, "name": pl.String, "tweets": pl.Int64})),
    "examples": pl.List(pl.Struct({"text": pl.String, "created_at": TIME})),
}


def spike_table(
    follower: Follower, timeline: Timeline, names: dict[str, str], usual_in_groups: Shares
) -> pl.DataFrame:
    """The whole corpus's spikes come first, and the largest of those first.

    `usual_in_groups` has, for a group and a key, the share of the group's tweets that name it.
    """
    largest_first = sorted(timeline.spikes, key=lambda each: -each.extra_tweets)
    spikes = [each for each in largest_first if each.subject == WHOLE][:MOST_SPIKES]
    spikes += [each for each in largest_first if each.subject != WHOLE][:MOST_SPIKES]
    if not spikes:
        return pl.DataFrame(schema=SPIKES)
    rows = follower.marked()
    pick = partial(pick_spikes, spikes=[(each.subject, *each.spike[:3]) for each in spikes])
    rows = rows.then(pick, StructType([*rows.schema, StructField("spike", IntegerType())]))
    counts, texts = follower.with_themes(rows).summarise(
        tweets_by_spike(), texts_of_spikes(_SAMPLED_TEXTS)
    )
    describer, kept = _Describer(timeline, names, usual_in_groups), list[dict[str, Any]]()
    for number, spike in enumerate(spikes):
        row = describer.describe(spike, counts.filter(spike=number), texts.filter(subject=number))
        # In a small part of the corpus, the copies of a single text can pass for a spike.
        is_sure = spike.spike.margin**2 * row["texts"] >= row["tweets"]
        if spike.subject == WHOLE or (is_sure and not any(_repeats(row, other) for other in kept)):
            kept.append(row)
    return pl.DataFrame(kept, SPIKES)


def are_alongside(one: dict[str, Any], other: dict[str, Any]) -> bool:
    overlap = one["start"] < other["end"] and other["start"] < one["end"]
    return overlap and one["emotion"] == other["emotion"]


def _repeats(spike: dict[str, Any], larger: dict[str, Any]) -> bool:
    """An entity that is behind a spike needs none of its own, and nor does a sole group."""
    is_behind = any(each["key"] == spike["key"] for each in larger["entities"])
    is_same = all(spike[name] == larger[name] for name in ("tweets", "share"))
    return are_alongside(spike, larger) and (is_behind or is_same)


@dataclass(frozen=True)
class _Describer:
    timeline: Timeline
    names: dict[str, str]
    usual_in_groups: Shares

    def describe(
        self, found: SubjectSpike, counts: pl.DataFrame, texts: pl.DataFrame
    ) -> dict[str, Any]:
        subjects, starts, spike = self.timeline.subjects, self.timeline.starts, found.spike
        group, key = subjects.group_of(found.subject), subjects.key_of(found.subject)
        behind = {} if key else dict(islice(self._behind(found, group, counts), _NAMED))
        themes = self._themes(found, counts)
        # An example should show what is particular to the spike.
        lacks = [~pl.col("followed").list.contains(entity) for entity in list(behind)[:1]]
        lacks += [pl.col("theme").ne_missing(each["theme"]) for each in themes[:1]]
        is_sampled = len(texts) == _SAMPLED_TEXTS
        distinct = len(texts) * (WORDINGS / texts["wording"].to_numpy().max() if is_sampled else 1)
        return {
            "emotion": subjects.emotions[spike.emotion],
            "start": starts[spike.first],
            "end": starts[spike.last + 1],
            "tweets": found.tweets,
            "texts": min(round(distinct), found.tweets),
            "share": round(found.tweets / found.total, 4),
            "usual_share": round(spike.usual_share, 4),
            "extra_tweets": found.extra_tweets,
            "entities": list(behind.values()),
            "group": group,
            "key": key,
            "usual_start": starts[spike.usual_first],
            "usual_end": starts[spike.usual_last + 1],
            "themes": themes,
            "examples": examples(texts, *lacks).select("text", "created_at").to_dicts(),
        }

    def _behind(
        self, found: SubjectSpike, group: str | None, counts: pl.DataFrame
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        """An entity that is in most tweets anyway explains nothing."""
        subjects, usual = self.timeline.subjects, self._usual_shares(found.spike)
        named = counts.filter(
            pl.col("subject") >= subjects.first_entity, emotion=found.spike.emotion
        )
        commonest = named.sort(-pl.col("tweets"), "subject").select("subject", "tweets")
        for entity, tweets in commonest.iter_rows():
            key = subjects.keys[entity - subjects.first_entity]
            share = max(usual[entity], self.usual_in_groups.get((group, key), 0))
            extra = tweets - share * (found.tweets - found.extra_tweets)
            is_raised = tweets >= _LEAST_RISE * share * found.tweets + 2
            if is_raised and extra >= _BEHIND * found.extra_tweets:
                yield entity, {"key": key, "name": self.names[key], "tweets": tweets}

    def _usual_shares(self, spike: Spike) -> Counter[int]:
        """Take the greater of a subject's shares before and after: a newcomer is no cause."""
        rows, usual = self.timeline.trail.by_period.filter(emotion=spike.emotion), Counter[int]()
        for first, last in (spike.usual_first, spike.first - 1), (spike.last + 1, spike.usual_last):
            nearby = rows.filter(pl.col("period").is_between(first, last))
            sizes = nearby.group_by("subject").agg(pl.sum("tweets"))
            usual |= Counter(dict(sizes.with_columns(pl.col("tweets") / pl.max("tweets")).rows()))
        return usual

    def _themes(self, found: SubjectSpike, counts: pl.DataFrame) -> list[dict[str, Any]]:
        names = self.timeline.subjects.themes
        sizes = counts.filter(pl.col("subject").is_between(1, len(names))).group_by("subject")
        common = sizes.agg(pl.sum("tweets")).filter(
            pl.col("tweets") >= max(_LEAST_OF_THEME * found.tweets, 2)
        )
        first = common.sort(-pl.col("tweets"), "subject").head(_NAMED).iter_rows()
        return [
            {"theme": theme, "name": names[theme - 1], "tweets": tweets} for theme, tweets in first
        ]
