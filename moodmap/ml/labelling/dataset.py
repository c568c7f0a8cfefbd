"""Tweets to labelled examples, each in a fold that none of its copies is outside of."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import BooleanType, IntegerType, StringType

from moodmap.errors import InputError
from moodmap.ml.labelling.hashtag_dictionary import Hashtags
from moodmap.options import LabelOptions
from moodmap.spark.arrow import with_computed
from moodmap.spark.columns import looked_up, quoted, require_columns
from moodmap.spark.internals import persist
from moodmap_udfs.text.label_tags import CONFLICTING, UNTAGGED
from moodmap_udfs.training.dataset_batches import describe, label_by_tags

TRAIN, VALIDATION, TEST = 0, 1, 2  # the folds of a split
MAX_LABELS = 100

_SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["val", "valid", "validation", "dev"], VALIDATION),
    **dict.fromkeys(["test", "testing"], TEST),
}


class NoLabelsError(InputError):
    """No tweet has a label."""


@dataclass(frozen=True)
class LabelledDataset:
    rows: DataFrame  # text, lang, prefix_group, `label` as an index of `labels`, and `fold` from 0
    labels: list[str]
    counts: Counter[tuple[int, int]]  # by label and fold
    dropped: dict[str, int]
    foreign: int
    seeming_foreign: int
    is_split: bool

    @property
    def folds(self) -> list[int]:
        return sorted({fold for _, fold in self.counts})

    def with_rows(self, rows: DataFrame) -> "LabelledDataset":
        tally = rows.groupBy("label", "fold").count().collect()
        counts = Counter({(int(label), fold): count for label, fold, count in tally})
        return replace(self, rows=rows, counts=counts)

    def summary(self) -> dict[str, object]:
        kept = self.counts.total()
        return {"read": kept + sum(self.dropped.values()), "kept": kept, "dropped": self.dropped}


def make_dataset(
    tweets: DataFrame,
    options: LabelOptions,
    hashtags: Hashtags,
    *,
    languages: tuple[str, ...],
    seed: int,
    folds: int = 5,
) -> LabelledDataset:
    """Label tweets by their column or, without one, by `hashtags`."""
    if options.split_column and options.fold_column:
        raise InputError("Give --split-column or --fold-column, not both.")
    if options.label and not options.label_column:
        raise InputError("--label chooses among the values of a column. Give --label-column too.")
    require_columns(tweets, *options.columns, remedy="Check the option that names it.")
    tweets = tweets.where(F.col("text").isNotNull())
    described = _described(_labelled(tweets, options, hashtags), options, languages)
    judged = persist(_with_folds(described, options, group_fold(seed, folds)))
    # Grouping by a column of free text would bring the corpus to the driver.
    tally = judged.groupBy("reason", "name", "part").agg(
        F.count("*"), F.count_if("is_foreign"), F.count_if("seems_foreign")
    )
    rows = tally.limit(10 * MAX_LABELS**2).collect()
    kept = [row for row in rows if row.reason is None]
    dropped = Counter({"unlabelled": tweets.count() - sum(row[3] for row in rows)})
    for reason, _, _, count, *_ in rows:
        dropped += Counter({reason: count} if reason else {})

    # "Joy" and "joy" are one label, under the commoner spelling.
    spellings = {
        row.name.lower(): row.name for row in sorted(kept, key=lambda row: (row[3], row.name))
    }
    labels = sorted(spellings.values())
    parts = sorted({row.part for row in kept})
    _check(labels, parts, dropped, options)
    label_of = {name.lower(): index for index, name in enumerate(labels)}
    fold_of = {part: int(part) if options.split_column else n for n, part in enumerate(parts)}
    counts: Counter[tuple[int, int]] = Counter()
    for _, name, part, count, *_ in kept:
        counts[label_of[name.lower()], fold_of[part]] += count
    numbered = judged.where("reason is null").select(
        "text",
        "lang",
        "prefix_group",
        looked_up(F.lower("name"), label_of).cast("double").alias("label"),
        looked_up(F.col("part"), fold_of).alias("fold"),
    )
    foreign, seeming = (sum(row[column] for row in kept) for column in (4, 5))
    is_split = bool(options.split_column)
    return LabelledDataset(
        numbered, labels, counts, dict(sorted(dropped.items())), foreign, seeming, is_split
    )


def capped(examples: LabelledDataset, most: int, seed: int) -> LabelledDataset:
    """Keep a seeded sample of `most` tweets of each label. A split's held-out tweets all stay."""
    sizes: Counter[int] = Counter()
    for (label, fold), count in examples.counts.items():
        sizes[label] += count * (fold == TRAIN or not examples.is_split)
    if max(sizes.values()) <= most:
        return examples
    is_exempt = F.lit(examples.is_split) & (F.col("fold") != TRAIN)
    draw = F.pmod(F.xxhash64("text", F.lit(seed + 2)), F.lit(2**40)) / 2**40
    # Thinning first leaves each label's one task few rows to sort.
    shares = {float(label): (1.1 * most + 100) / max(size, 1) for label, size in sizes.items()}
    thinned = examples.rows.where(is_exempt | (draw < looked_up(F.col("label"), shares)))
    place = F.row_number().over(Window.partitionBy("label", is_exempt).orderBy(draw, "text"))
    rows = thinned.withColumn("_place", place).where(is_exempt | (F.col("_place") <= most))
    sample = examples.with_rows(persist(rows.drop("_place")))
    over = examples.counts.total() - sample.counts.total()
    return replace(sample, dropped=sample.dropped | {"over_cap": over})


def group_fold(seed: int, folds: int) -> Column:
    return F.pmod(F.xxhash64("prefix_group", F.lit(seed)), F.lit(folds))


def _labelled(tweets: DataFrame, options: LabelOptions, hashtags: Hashtags) -> DataFrame:
    """Keep the tweets with a label. Most of a real corpus has none, and is dropped cheaply."""

    def given(name: str | None) -> Column:
        value = F.trim(quoted(name).cast("string")) if name else F.lit(None).cast("string")
        return F.when(value != "", value)

    selected = tweets.select(
        "text",
        given("lang" if "lang" in tweets.columns else None).alias("lang"),
        given(options.label_column).alias("name"),
        given(options.split_column or options.fold_column).alias("part"),
        given(None).alias("reason"),
    )
    if options.label:
        selected = selected.withColumn("name", looked_up(F.lower("name"), _names(options.label)))
    if options.label_column:
        return selected.where(F.col("name").isNotNull())
    text, tagged = F.col("text"), F.col("tagged")
    compute = partial(label_by_tags, label_tags=hashtags.label_of, labels=hashtags.labels)
    with_tags = selected.where(text.contains("#") | text.contains("＃"))
    return (
        with_computed(with_tags, compute, tagged=IntegerType())
        .where(tagged != UNTAGGED)
        .withColumn("name", looked_up(tagged, dict(enumerate(hashtags.labels))))
        .withColumn("reason", F.when(tagged == CONFLICTING, "conflicting"))
        .drop("tagged")
    )


def _names(chosen: tuple[str, ...]) -> dict[str, str]:
    """Map each value of `--label NAME=VALUE,VALUE` or `--label NAME` to its name."""
    parts = (each.partition("=") for each in chosen)
    return {
        value.strip().lower(): name.strip()
        for name, _, values in parts
        for value in (values.split(",") if values else [name])
    }


def _described(labelled: DataFrame, options: LabelOptions, languages: tuple[str, ...]) -> DataFrame:
    keys = {"dedup_key": StringType(), "prefix_group": StringType()}
    compute = partial(describe, languages=languages)
    marks = {"is_foreign": BooleanType(), "seems_foreign": BooleanType()}
    described = with_computed(labelled, compute, **marks, **keys)
    # With a label column, a hashtag or an emoji may be all that tells two tweets apart.
    return described.withColumn("dedup_key", F.lower("text")) if options.label_column else described


def _with_folds(described: DataFrame, options: LabelOptions, usual: Column) -> DataFrame:
    """Set `part`, and give the reason `copy` to rows that would leak across parts."""
    reason, part = F.col("reason"), F.col("part")
    if options.split_column:
        split = looked_up(F.lower(part), _SPLIT_NAMES).cast("string")
        described = described.withColumn("part", F.coalesce(split, F.concat(F.lit("?"), part)))
    if options.split_column or options.fold_column:
        described = described.withColumn(
            "reason", F.coalesce(reason, F.when(part.isNull(), "no_fold"))
        )
        # The last part keeps its rows, so that a published test set stays whole.
        is_copy = (
            F.dense_rank().over(Window.partitionBy("prefix_group", "reason").orderBy(part.desc()))
            > 1
        )
    else:
        described = described.withColumn("part", usual.cast("string"))
        in_any_order = Window.partitionBy("dedup_key", "reason").orderBy(F.xxhash64("text"), "name")
        is_copy = F.row_number().over(in_any_order) > 1
    return described.withColumn("reason", F.coalesce(reason, F.when(is_copy, "copy"))).drop(
        "dedup_key"
    )


def _check(
    labels: list[str], parts: list[str], dropped: Counter[str], options: LabelOptions
) -> None:
    if not labels:
        remedy = (
            "Check the column, and any --label."
            if options.label_column
            else "Give --hashtags or --label-column."
        )
        raise NoLabelsError(f"No tweet has a label: {dict(dropped)}. {remedy}")
    for found, flag in ((labels, "--label-column"), (parts, "the column of folds")):
        if len(found) > MAX_LABELS:
            raise InputError(
                f"There are over {MAX_LABELS} values, such as {found[0]!r}. Check {flag}."
            )
    if options.split_column and (unknown := [part[1:] for part in parts if part[0] == "?"]):
        raise InputError(f"{options.split_column} holds {unknown[0]!r}. Use train, val and test.")
