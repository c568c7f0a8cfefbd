"""Time every interface, command, source and recipe on few tweets and on many, beside a peer.

    python benchmarks/everything.py DATA [interfaces small commands training sources recipes]

DATA is laid out as the model card describes. The tweets are spliced from `hashtag_removed.parquet`,
on which no speed was tuned. `recipes` takes its models from --models, the OUT of `papers.py`.
"""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import cyclopts
import polars as pl

import ingest
import stock
from corpus import generate
from moodmap import explain
from moodmap.spark.session import start_session
from timing import moodmap, seconds, show

ROOT = Path(__file__).parents[1]
_FEW = 1000
_SESSION = (
    "import sys; from pyspark.sql import SparkSession as S; spark = S.builder.getOrCreate()\n"
)
_BARE = _SESSION + "spark.read.parquet(sys.argv[1]).count()"
_BARE_CSV = (
    _SESSION + "spark.read.csv(sys.argv[1], header=True, multiLine=True, escape='\"').count()"
)
_API = _SESSION + (
    "import moodmap\n"
    "moodmap.annotate(moodmap.read_tweets(spark, sys.argv[1])).write.parquet(sys.argv[2])\n"
    "moodmap.analyse(spark.read.parquet(sys.argv[2]))"
)
_CHINESE = ("reviews", "reviews-lexicon", "reviews-forest", "reviews-dnn", "weibo-joint")


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    sizes: tuple[int, ...]
    models: Path | None

    def interfaces(self) -> None:
        """Whole processes, start-up included. A short one is timed three times."""
        programs = Path(sys.executable).parent
        command, python = programs / "moodmap", [sys.executable, "-c"]
        for what in (["--help"], ["explain", "stuck in Denver again"]):
            show(f"moodmap {what[0]}", 1, median(_process([command, *what]) for _ in range(3)))
        explain(text := "@united lost my bag in Denver again, and nobody will help 😡 #WorstTrip")
        show("explain, in a loop", 1000, seconds(lambda: [explain(text) for _ in range(1000)]))
        submit = [programs / "spark-submit", "--properties-file", ROOT / "conf/local.conf"]
        for size in self.sizes:
            corpus = self._corpus(size)
            ways: dict[str, list] = {
                "bare": [*python, _BARE, corpus],
                "run, command line": [command, "run", corpus, "--out"],
                "run, spark-submit": [*submit, ROOT / "jobs/run.py", corpus, "--out"],
                "annotate and analyse, Python": [*python, _API, corpus],
            }
            rounds = [
                {way: _process([*words, self._new()]) for way, words in ways.items()}
                for _ in range(3 if size <= _FEW else 1)
            ]
            bare, *ours = (median(each[way] for each in rounds) for way in ways)
            for way, took in zip(list(ways)[1:], ours, strict=True):
                show(way, size, took, "a bare session that counts them", bare)

    def small(self) -> None:
        """Whole processes on the inputs that most users bring. Each is timed three times."""
        command, python = Path(sys.executable).with_name("moodmap"), [sys.executable, "-c"]
        airline, tags = self.data / "exports/airline.csv", self.data / "scoring_hashtags.csv"
        generate(
            self.data / "tweets/hashtagged.parquet", tagged := self._new(), _FEW, hashtags=tags
        )
        for what, size, words, bare in (
            ("run, airline.csv", 14_640, ["run", airline], [_BARE_CSV, airline]),
            ("train", _FEW, ["train", tagged, "--hashtags", tags], [_BARE, tagged]),
        ):
            rounds = [
                (_process([command, *words, "--out", self._new()]), _process([*python, *bare]))
                for _ in range(3)
            ]
            ours, theirs = map(median, zip(*rounds, strict=True))
            show(what, size, ours, "a bare session that counts them", theirs)

    def commands(self) -> None:
        for size in (100_000, *self.sizes):  # the first warms the session
            corpus, out = self._corpus(size), self._new()
            theirs = self._stock(corpus)
            for name, *rest in (["classify", corpus], ["entities", out], ["report", out]):
                show(
                    str(name),
                    size,
                    seconds(partial(moodmap, name, *rest, "--out", out)),
                    "stock",
                    theirs,
                )
            show("run", size, self._time("run", corpus), "stock", theirs)

    def training(self) -> None:
        """Every tweet has a label. `train.py peer` times a stock CrossValidator."""
        tags, tagged = self.data / "scoring_hashtags.csv", self.data / "tweets/hashtagged.parquet"
        for size in self.sizes:
            generate(tagged, corpus := self._new(), size, hashtags=tags)
            labelled, model = [corpus, "--hashtags", tags], self._new()
            show("train", size, seconds(partial(moodmap, "train", *labelled, "--out", model)))
            show("evaluate", size, self._time("evaluate", *labelled))
            promote = partial(moodmap, "promote", model, *labelled, "--to", self._new())
            show("promote", size, seconds(promote))
            show("compare", size, self._time("compare", *labelled, "--recipe", "default"))
        small = ["--translator", "google-t5/t5-small", "--to-language", "de"]
        show("translate", _FEW, self._time("translate", self._corpus(_FEW), *small))

    def sources(self) -> None:
        tweets = self.data / "tweets/hashtag_removed.parquet"
        ingest.benchmark(tweets, self.data / "exports", sizes=self.sizes)

    def recipes(self) -> None:
        """Half as many texts. The Chinese ones are spliced from all three Chinese sets."""
        models, chinese = self.models or sys.exit("Give --models."), self.scratch / "zh.parquet"
        files = sorted((self.data / "chinese").glob("*.parquet"))
        pl.concat(pl.read_parquet(file, columns=["text"]) for file in files).write_parquet(chinese)
        for source, named in (
            (None, [models / "political", "emoji"]),
            (chinese, ["weibo", *(models / name for name in _CHINESE)]),
        ):
            for size in (20_000, _FEW, max(self.sizes) // 2):  # the first warms the session
                corpus = self._corpus(size, source)
                theirs = self._stock(corpus)
                for model in named:
                    took = self._time("classify", corpus, "--model", model)
                    show(f"classify, {Path(str(model)).name}", size, took, "stock", theirs)

    def _corpus(self, size: int, source: Path | None = None) -> Path:
        source = source or self.data / "tweets/hashtag_removed.parquet"
        if not (corpus := self.scratch / f"{source.stem}-{size}").exists():
            generate(source, corpus, size, seed=size)
        return corpus

    def _stock(self, corpus: Path) -> float:
        tweets = start_session({}).read.parquet(str(corpus))
        fitted = stock.classifier(tweets)
        return seconds(lambda: stock.write(fitted.transform(tweets), tweets, str(self._new())))

    def _time(self, *words: object) -> float:
        return seconds(partial(moodmap, *words, "--out", self._new()))

    def _new(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch), "new")


def _process(words: Sequence[object]) -> float:
    return seconds(partial(subprocess.run, list(map(str, words)), check=True, capture_output=True))


def benchmark(
    data: Path, *parts: str, sizes: tuple[int, ...] = (_FEW, 1_000_000), models: Path | None = None
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(data, Path(scratch), sizes, models)
        for part in parts or (
            "interfaces",
            "small",
            "commands",
            "training",
            "sources",
            *["recipes"] * bool(models),
        ):
            if part not in ("interfaces", "small"):
                start_session({})
            getattr(bench, part)()


if __name__ == "__main__":
    cyclopts.run(benchmark)
