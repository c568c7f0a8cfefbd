"""Score what a bundled model says is felt towards a name, on texts that it has not seen.

python benchmarks/towards.py DATA [--model accurate] [--split dev]
"""

import re
from pathlib import Path

import cyclopts
import polars as pl
from pyspark.sql import functions as F
from sklearn.metrics import f1_score

from moodmap import annotate, classify, load_model, read_tweets
from moodmap.spark.internals import collect_polars
from moodmap.spark.session import start_session
from moodmap_udfs.model import Model

_CORPORA = ("twitter2017", "twitter2015", "dong", "newsmtsc", "mams")
_SIDES = {"+": "positive", "-": "negative"}
_SCHEMA = (
    "row long, text string, lang string, wording long, "
    "entities array<struct<text: string, type: string, key: string, start: int, end: int>>"
)
_SIDE_OF_TWEET = (
    pl.col("emotion")
    .str.head(3)
    .replace_strict({"Hap": "positive", "Unh": "negative"}, default="neutral")
)


def benchmark(data: Path, *, model: str | None = None, split: str = "test") -> None:
    loaded = load_model(model)
    for name in _CORPORA:
        targets = pl.read_parquet(data / f"targeted/{name}.parquet")
        if len(targets := targets.filter(pl.col("split").str.starts_with(split))):
            judged = _judged(targets, loaded)
            own, of_tweet = (
                f1_score(judged["label"], judged[column], average="macro")
                for column in ("towards", "side")
            )
            print(f"{name}: macro-F1 {own:.3f}; the tweet's label {of_tweet:.3f}")
    _contrasts(Path(__file__).with_name(f"contrasts-{split}-model-written.txt"), loaded)
    if split == "test":
        _candidates(data / "polarity/obama_romney_2012.xlsx", loaded)


def _judged(targets: pl.DataFrame, model: Model) -> pl.DataFrame:
    """`classify` gives the entities that a frame already has their sides."""
    given = enumerate(targets.select("text", "start", "end").iter_rows())
    rows = [(row, text, "en", 0, [("", "", "", *span)]) for row, (text, *span) in given]
    found = classify(start_session({}).createDataFrame(rows, _SCHEMA), model)
    judged = collect_polars(found.selectExpr("row", "emotion", "entities[0].towards as towards"))
    return targets.hstack(
        judged.sort("row").select(pl.col("towards").fill_null("neutral"), side=_SIDE_OF_TWEET)
    )


def _contrasts(file: Path, model: Model) -> None:
    """A post marks its two names as `[+praised]` and `[-blamed]`."""
    mark, rows = re.compile(r"\[([-+])(.*?)]"), []
    for line in file.read_text("utf-8").splitlines():
        for number, name in enumerate(mark.finditer(line)):
            start = name.start() - len("[+]") * number
            rows.append((mark.sub(r"\2", line), start, start + len(name[2]), _SIDES[name[1]]))
    judged = _judged(pl.DataFrame(rows, ["text", "start", "end", "label"], orient="row"), model)
    posts = judged.group_by("text").agg(is_right=(pl.col("towards") == pl.col("label")).all())
    share = posts["is_right"].sum() / len(posts)
    print(f"Opposite feelings: both right in {share:.1%} of {len(posts)} posts")


def _candidates(workbook: Path, model: Model) -> None:
    """People labelled what each tweet feels towards its sheet's candidate."""
    sheets = read_tweets(
        start_session({}), str(workbook), keep=["sheet", "Class"], time_column="none"
    )
    found = annotate(sheets.where(F.col("Class").isin("-1", "0", "1")), model)
    own = F.expr("filter(entities, each -> contains(each.key, lower(sheet)))[0].towards")
    rows = collect_polars(found.select("Class", "emotion", own.alias("towards"))).select(
        "towards",
        side=_SIDE_OF_TWEET,
        label=pl.col("Class").replace_strict({"-1": "negative", "0": "neutral", "1": "positive"}),
    )
    named = rows.drop_nulls("towards")
    print(f"The candidate is an entity in {len(named):,} of {len(rows):,} labelled tweets.")
    for title, column in (("towards", "towards"), ("The tweet's label", "side")):
        agrees = named[column] == named["label"]
        of_positive = agrees.filter(named["label"] == "positive")
        print(
            f"{title}: agrees in {agrees.sum() / len(agrees):.1%}, and in "
            f"{of_positive.sum() / len(of_positive):.1%} of the positive; "
            f"macro-F1 {f1_score(named['label'], named[column], average='macro'):.3f}"
        )


if __name__ == "__main__":
    cyclopts.run(benchmark)
