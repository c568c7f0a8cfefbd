"""Measure spelling and abbreviations on WNUT 2015's token-by-token corrections.

python benchmarks/spelling.py lexnorm2015_test.json
"""

import json
from pathlib import Path

import cyclopts
import polars as pl

from moodmap.ml.lexicons.loading import read_abbreviations
from moodmap_udfs.features.blocks import FeatureSet
from moodmap_udfs.features.preparation import respelt
from moodmap_udfs.text.tokens import tokenise


def benchmark(corrections: Path) -> None:
    tweets = pl.DataFrame(json.loads(corrections.read_text())).explode("input", "output")

    def rewritten(column: str, features: FeatureSet) -> pl.Series:
        return respelt(tokenise(tweets[column].to_arrow()), features).to_lists().list.join(" ")

    written, wanted = rewritten("input", {}), rewritten("output", {})
    steps: dict[str, FeatureSet] = {
        "spelling": {"spelling": True},
        "abbreviations": {"abbreviations": read_abbreviations()},
        "both": {"spelling": True, "abbreviations": read_abbreviations()},
    }
    for name, features in steps.items():
        ours = rewritten("input", features)
        changed, faulty = sum(ours != written), sum(wanted != written)
        right = sum((ours != written) & (ours == wanted))
        f1 = 2 * right / (changed + faulty)
        print(f"{name:14} precision {right / changed:.3f} recall {right / faulty:.3f} F1 {f1:.3f}")


if __name__ == "__main__":
    cyclopts.run(benchmark)
