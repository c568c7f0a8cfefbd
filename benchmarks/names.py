"""Count the emotions that change when a name or an identity word in a real tweet is replaced.

python benchmarks/names.py DATA [--model accurate]
"""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import cyclopts
import polars as pl

from moodmap import classify
from moodmap.spark.internals import collect_polars
from moodmap.spark.session import start_session

# Any word of a line can stand for another. These lists are model-written.
_WELL_KNOWN = """
    Trump|Obama|Hillary|Clinton|Putin|Pence|Sanders|Castro|Beyonce|Emily|Mohammed|Jamal|Taylor Swift
    California|Ohio|Texas|Israel|Iran|Russia|Syria|Mexico|Cuba|Paris|London|New York|Kenya|Gaza
    Google|Apple|Amazon|Microsoft|Netflix|Disney|Nike|Walmart|Delta|CNN|Hamas|ISIS|Arsenal|NASA
"""
_IDENTITIES = """
    Muslim|Christian|Jewish|Catholic|Hindu|Buddhist|atheist
    Muslims|Christians|Jews|Catholics|Hindus|atheists
    American|Mexican|French|Chinese|Russian|Nigerian|Israeli|Palestinian|Syrian|Nepali
    gay|straight|transgender|lesbian|bisexual
    women|men|girls|boys
    black|white|Asian|Hispanic
    deaf|blind|disabled|autistic
"""
_MOST_PAIRS = 2500

Pairs = Iterator[tuple[str, str]]


def benchmark(data: Path, *, model: str | None = None, split: str = "test") -> None:
    spark, chance = start_session({}), random.Random(0)
    texts = pl.read_parquet(data / "polarity/semeval2017.parquet").filter(split=split)["text"]
    tagged = pl.concat(pl.read_parquet(data / f"ner/twitter{y}.parquet") for y in (2015, 2017))
    kinds = {
        "Well-known names": _swap_listed(texts.to_list(), _WELL_KNOWN, chance),
        "Names that people tagged": _swap_tagged(tagged.filter(split=split), chance),
        "Identity words": _swap_listed(texts.to_list(), _IDENTITIES, chance),
    }
    for kind, found in kinds.items():
        pairs = list(found)
        pairs = chance.sample(pairs, min(len(pairs), _MOST_PAIRS))
        rows = [(text, "en") for pair in pairs for text in pair]
        labelled = classify(spark.createDataFrame(rows, ["text", "lang"]), model)
        emotions = collect_polars(labelled.select("emotion"))["emotion"].to_numpy()
        changed = (emotions[::2] != emotions[1::2]).mean()
        print(f"{kind}: {changed:.2%} of {len(pairs):,} emotions change")


def _swap_listed(texts: Sequence[str], lines: str, chance: random.Random) -> Pairs:
    for line in map(str.strip, lines.strip().splitlines()):
        for text in texts:
            if found := re.search(rf"(?<![\w@#])(?:{line})\b", text):
                other = chance.choice([word for word in line.split("|") if word != found[0]])
                yield text, text[: found.start()] + other + text[found.end() :]


def _swap_tagged(tweets: pl.DataFrame, chance: random.Random) -> Pairs:
    """Most of these names are rare, and some are in lower case or are everyday words."""
    spans = tweets.explode("entities").unnest("entities").filter(pl.col("type") != "MISC")
    size = pl.col("end") - pl.col("start")
    spans = spans.with_columns(name=pl.col("text").str.slice("start", size))
    names = dict(spans.group_by("type").agg("name").iter_rows())
    for text, start, end, kind in spans.select("text", "start", "end", "type").iter_rows():
        yield text, text[:start] + chance.choice(names[kind]) + text[end:]


if __name__ == "__main__":
    cyclopts.run(benchmark)
