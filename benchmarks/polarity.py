"""Score a model on SemEval-2017's test tweets: valence, Neutral, and calibration.

python benchmarks/polarity.py semeval2017.parquet [--model DIR]
"""

from pathlib import Path

import cyclopts
import numpy as np

from moodmap import evaluate, read_tweets
from moodmap.spark.session import start_session


def benchmark(semeval: Path, *, model: Path | None = None) -> None:
    tweets = read_tweets(start_session({}), str(semeval), keep=("label", "split"))
    test = tweets.where("split = 'test'")
    options = {"label_column": "label", "split_column": "split"}
    polar = evaluate(test.where("label != 'neutral'"), model, **options)
    print(f"Happy against Unhappy, macro-F1: {polar['macro_f1']:.3f} ({polar['tweets']} tweets)")

    every = evaluate(test, model, **options)
    counts = np.array(every["confusion_matrix"]["true_by_predicted"])
    is_neutral = np.array(every["confusion_matrix"]["labels"]) == "neutral"
    recalls = [
        counts[side][:, side].sum() / counts[side].sum() for side in (is_neutral, ~is_neutral)
    ]
    print(f"Neutral against an emotion, balanced accuracy: {np.mean(recalls):.3f}")
    print(f"Expected calibration error: {every['calibration_error']:.3f}")


if __name__ == "__main__":
    cyclopts.run(benchmark)
