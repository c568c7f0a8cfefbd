"""Train the recipes of the four other papers, and print their scores.

    python benchmarks/papers.py DATA OUT [NAME ...]

DATA is laid out as the model card describes. The models stay in OUT, for `everything.py` to time.
"""

import json
from functools import partial
from pathlib import Path

import cyclopts

from moodmap import read_tweets
from moodmap.spark.session import start_session
from timing import moodmap, seconds


def benchmark(data: Path, out: Path, *names: str) -> None:
    spark, chinese = start_session({}), data / "chinese"
    sheets = read_tweets(
        spark,
        str(data / "polarity/obama_romney_2012.xlsx"),
        keep=["sheet", "Class"],
        time_column="none",
    )
    sheets.write.partitionBy("sheet").mode("overwrite").parquet(str(out / "candidates"))
    lexicon = ["--lexicon", data / "lexicons/zh.parquet"]
    hotels = [chinese / "hotel_reviews.parquet", "--label-column", "label", "--recipe"]
    weibo = [
        chinese / "sighan8_train.parquet",
        "--label-column",
        "label",
        "--recipe",
        "weibo-joint",
    ]
    weibo += [*lexicon, "--unlabelled", chinese / "weibo_emotion.parquet"]
    political = ["--recipe", "political", "--label-column", "Class"]
    political += ["--label", "against=-1", "--label", "neutral=0", "--label", "for=1"]
    political += ["--lexicon", str(data / "lexicons/en/hu-liu")]
    political += ["--candidates", str(Path(__file__).parents[1] / "conf/candidates.csv")]
    runs: dict[str, list] = {
        "reviews": [*hotels, "reviews"],
        "reviews-lexicon": [*hotels, "reviews-lexicon", *lexicon],
        "reviews-forest": [*hotels, "reviews-forest"],
        "reviews-dnn": [*hotels, "reviews-dnn"],
        "weibo-joint": weibo,
        "weibo-joint-topics": [*weibo, "--fold-column", "topic"],
        "obama": [out / "candidates/sheet=Obama", *political],
        "romney": [out / "candidates/sheet=Romney", *political],
        "political": [out / "candidates", *political, "--test-share", 0.3],
    }
    for name in names or runs:
        took = seconds(partial(moodmap, "train", *runs[name], "--out", out / name))
        metrics = json.loads((out / name / "metrics.json").read_text())
        figures = {key: metrics[key] for key in ("tweets", "accuracy", "macro_f1", "auc", "chosen")}
        print(f"{name}, in {took:.0f} s: {figures}")
        for each in metrics["candidates"]:
            print(
                "   ",
                *(value for key, value in each.items() if key != "true_by_predicted"),
                flush=True,
            )


if __name__ == "__main__":
    cyclopts.run(benchmark)
