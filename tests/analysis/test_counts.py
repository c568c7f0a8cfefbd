from collections import Counter
from functools import partial

import polars as pl
import pyarrow as pa
from pyspark.sql import functions as F

from moodmap import annotate, count_entities
from moodmap.analysis.counts import top_entities
from moodmap.spark.table import ScannedTable
from moodmap_udfs.analysis.counted import ENTITY_LISTS
from moodmap_udfs.analysis.entity_counts import MOST_TEXTS, condensed, list_occurrences
from moodmap_udfs.runtime.buckets import scatter


def test_an_entity_counts_once_a_tweet_under_its_commonest_name(spark):
    def canada(text, kind="LOC"):
        return (text, kind, "canada")

    rows = [
        ("HappyActive", [canada("Canada"), canada("canada")]),
        ("HappyActive", [canada("Canada"), ("@a", "MENTION", "a")]),
        ("Neutral", [canada("CANADA", "ORG")]),
        *[("Neutral", [canada("@canada", "MENTION")])] * 3,
        (None, [canada("Canada")]),
    ]
    schema = "emotion string, entities array<struct<text string, type string, key string>>"
    counts = count_entities(spark.createDataFrame(rows, schema)).collect()
    assert sorted(row[:5] for row in counts) == [
        ("HappyActive", "a", "@a", "MENTION", 1),
        ("HappyActive", "canada", "Canada", "LOC", 2),
        ("Neutral", "canada", "Canada", "LOC", 4),
    ]


def test_every_spelling_of_a_country_is_counted_together(frame):
    texts = [
        "back in canada",
        "back in Canada",
        "BACK IN CANADA",
        "back in #Canada",
        "Canada's coast",
    ]
    counts = count_entities(annotate(frame(pl.DataFrame({"text": texts})))).collect()
    assert {(row.key, row.name, row.type) for row in counts} == {("canada", "Canada", "LOC")}
    assert sum(row.tweets for row in counts) == 5


def test_counts_and_their_top_are_exact_however_the_tweets_are_partitioned(spark):
    name = F.floor(F.sqrt(F.col("id") % 2500)).cast("string")
    entity = F.struct(name.alias("text"), F.lit("ORG").alias("type"), name.alias("key"))
    expected = Counter((str(n % 2), str(int((n % 2500) ** 0.5))) for n in range(5000))
    for partitions in (1, 7):
        tweets = spark.range(0, 5000, 1, partitions).select(
            (F.col("id") % 2).cast("string").alias("emotion"), F.array(entity).alias("entities")
        )
        counts = count_entities(tweets).cache()
        assert {(row.emotion, row.key): row.tweets for row in counts.collect()} == expected
    top = top_entities(ScannedTable(counts), 3).select("emotion", "key").rows()
    ranked = sorted(expected, key=lambda pair: (-expected[pair], pair))
    assert top == [pair for emotion in "01" for pair in [p for p in ranked if p[0] == emotion][:3]]


def test_tweets_without_entities_give_no_counts(frame):
    assert count_entities(annotate(frame(pl.DataFrame({"text": ["so tired"]})))).count() == 0


def test_a_name_in_every_tweet_is_shuffled_as_a_bounded_sample():
    size = 5 * MOST_TEXTS
    entity = {"text": "Rome", "type": "LOC", "key": "rome"}
    lists = {name: [[entity.get(field)]] * size for name, field in ENTITY_LISTS.items()}
    columns = {
        "emotion": ["Neutral"] * size,
        **{name: pa.array(each, pa.list_(pa.string())) for name, each in lists.items()},
        "wording": range(size),
        "author": list(map(str, range(size))),
        "is_retweet": [False] * size,
    }
    combine = partial(list_occurrences, emotions=["Neutral"])
    [packed] = scatter(
        iter([pa.record_batch(columns)]), combine=combine, condense=condensed, buckets=256
    )
    uses = pl.read_ipc_stream(packed["rows"][0].as_py())
    assert (len(uses), uses["tweets"].sum()) == (MOST_TEXTS + 1, size)


def test_a_very_common_name_is_estimated_alike_however_the_tweets_are_partitioned(spark):
    rome = F.expr("array(named_struct('text', 'Rome', 'type', 'LOC', 'key', 'rome'))")
    text = F.concat(F.lit("day "), F.col("id") % 60_000)

    def counted(partitions):
        tweets = spark.range(0, 90_000, 1, partitions)
        columns = {"emotion": F.lit("Neutral"), "entities": rome, "text": text}
        return count_entities(tweets.withColumns(columns)).first()

    row = counted(1)
    assert (row.tweets, row.voices) == (90_000, MOST_TEXTS)
    assert 58_500 < row.texts < 61_500
    assert counted(3) == row


def test_a_place_gets_back_the_spaces_that_hashtags_took(spark):
    names = [("NewYork", "LOC", "newyork")] * 5 + [("New York", "LOC", "newyork")]
    names += [("JetBlue", "ORG", "jetblue")] * 2 + [("Jet Blue", "ORG", "jetblue")]
    schema = "emotion string, entities array<struct<text string, type string, key string>>"
    counts = count_entities(spark.createDataFrame([("Neutral", [name]) for name in names], schema))
    assert {row.name for row in counts.collect()} == {"New York", "JetBlue"}
