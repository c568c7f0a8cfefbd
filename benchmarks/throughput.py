"""Time `moodmap classify` and `moodmap run`, Parquet to Parquet, beside other ways to do the job.

    python benchmarks/throughput.py TWEETS.parquet [--rows 5000000] [--spacy-model NAME]

Every way is warmed up on other tweets, then timed in the same session.
"""

import json
import multiprocessing
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import cyclopts
import fasttext
import polars as pl
import spacy
from pyspark.ml import PipelineModel
from pyspark.sql import DataFrame

import stock
from corpus import generate
from moodmap.spark.session import start_session
from timing import moodmap, seconds

_CORES = os.cpu_count() or 1
_FASTTEXT = "fastText (in memory)"


def benchmark(tweets: Path, *, rows: int = 5_000_000, spacy_model: str = "en_core_web_sm") -> None:
    spark = start_session({})
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        generate(tweets, scratch / "warm-up", 1_000_000, seed=1)
        generate(tweets, scratch / "corpus", rows)
        whole = stock.classifier(spark.read.parquet(f"{scratch}/warm-up"))
        bayes = PipelineModel(whole.stages[1:])

        def peer(
            transform: Callable[[DataFrame], DataFrame], warm_rows: int, files: str = "*"
        ) -> float:
            def write(corpus: DataFrame) -> None:
                stock.write(transform(corpus), corpus, f"{scratch}/peer")

            write(spark.read.parquet(f"{scratch}/warm-up").sample(warm_rows / 1_000_000, 0))
            corpus = spark.read.parquet(f"{scratch}/corpus/{files}")
            return corpus.count() / seconds(lambda: write(corpus))

        def ours(command: str) -> float:
            moodmap(command, scratch / "warm-up/part-0000[01]*", "--out", scratch / "out")
            return rows / seconds(
                lambda: moodmap(command, scratch / "corpus", "--out", scratch / "out")
            )

        rates = {
            "Stock Spark": peer(whole.transform, 200_000),
            "moodmap classify": ours("classify"),
            "moodmap run": ours("run"),
            "spaCy (entities alone)": _spacy_rate(scratch, spacy_model),
            "Spark NLP (entities alone)": _spark_nlp_rate(scratch),
            "moodmap run --model accurate": _accurate_rate(scratch),
            "Arrow pass that does nothing": peer(
                lambda t: t.mapInArrow(lambda b: b, t.schema), 1_000_000
            ),
            "Row UDF (500,000 tweets)": peer(
                lambda t: bayes.transform(stock.with_row_udf_tokens(t)), 20_000, "part-0000[01]*"
            ),
            _FASTTEXT: _fasttext_rate(scratch),
        }
    for way, rate in rates.items():
        by_stock, by_peer = rate / rates["Stock Spark"], rate / rates[_FASTTEXT]
        print(f"{way:32}{rate:10,.0f} tweets/s {by_stock:7.3f} x stock {by_peer:7.3f} x fastText")


def _spacy_rate(scratch: Path, model: str) -> float:
    texts = pl.read_parquet(scratch / "corpus/part-00000.parquet")["text"]
    shares = [(model, texts.slice(core * 12_000, 12_000).to_list()) for core in range(_CORES)]
    return _on_every_core(_spacy_rate_of_one_core, shares)


def _spacy_rate_of_one_core(model: str, texts: list[str]) -> float:
    tagger = spacy.load(model, enable=["ner"])
    list(tagger.pipe(texts[:2000]))
    return len(texts[2000:]) / seconds(lambda: [doc.ents for doc in tagger.pipe(texts[2000:])])


def _spark_nlp_rate(scratch: Path) -> float:
    few = pl.read_parquet(scratch / "corpus/part-00000.parquet").head(1000)
    few.write_parquet(scratch / "few.parquet")
    moodmap("run", scratch / "few.parquet", "--ner", "spark-nlp", "--out", scratch / "few")
    return len(few) / json.loads((scratch / "few/run.json").read_text())["seconds"]["annotate"]


def _accurate_rate(scratch: Path) -> float:
    some = pl.read_parquet(scratch / "corpus/part-00000.parquet").head(20_000)
    some.write_parquet(path := scratch / "some.parquet")
    options = ("--model", "accurate", "--out", scratch / "some")
    return len(some) / seconds(lambda: moodmap("run", path, *options))


def _fasttext_rate(scratch: Path) -> float:
    texts = pl.read_parquet(scratch / "corpus/part-00000.parquet")["text"]
    lines = texts.str.replace_all(r"\s", " ").to_list()
    training = scratch / "fasttext.txt"
    training.write_text("".join(f"__label__{len(text) % 4} {text}\n" for text in lines[:50_000]))
    return _on_every_core(_fasttext_rate_of_one_core, [(training, lines)] * _CORES)


def _fasttext_rate_of_one_core(training: Path, texts: list[str]) -> float:
    model = fasttext.train_supervised(str(training), wordNgrams=2, epoch=1, thread=1, verbose=0)
    return len(texts) / seconds(lambda: model.predict(texts))


def _on_every_core(rate_of: Callable[..., float], shares: Sequence[tuple]) -> float:
    """Add up the rates of one process a core, all running at once."""
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    with multiprocessing.get_context("spawn").Pool(_CORES) as pool:
        return sum(pool.starmap(rate_of, shares))


if __name__ == "__main__":
    cyclopts.run(benchmark)
