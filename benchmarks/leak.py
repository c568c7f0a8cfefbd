"""Show what label hashtags are worth when they are left in the text.

    python benchmarks/leak.py TWEETS.parquet HASHTAGS.csv

`moodmap train` cannot leave them in, so this copies each label to a column and trains on that.
"""

import json
from pathlib import Path

import cyclopts
from pyspark.sql import functions as F

from moodmap import read_tweets, train
from moodmap.ml.recipe import read_recipe
from moodmap.ml.training import Trainer
from moodmap.options import LabelOptions, RecipeOptions
from moodmap.spark.columns import looked_up
from moodmap.spark.session import start_session


def benchmark(tweets: Path, hashtags: Path) -> None:
    trainer = Trainer(read_recipe("hserm", RecipeOptions()), LabelOptions(hashtags=str(hashtags)))
    examples = trainer.examples(read_tweets(start_session({}), str(tweets)))
    name = looked_up(F.col("label").cast("int"), dict(enumerate(examples.labels)))
    model = train(examples.rows.withColumn("name", name), recipe="hserm", label_column="name")
    metrics = json.loads(model.reports["metrics.json"])
    print(*metrics["candidates"], sep="\n")
    print({key: value for key, value in metrics.items() if key.startswith(("accuracy", "macro"))})


if __name__ == "__main__":
    cyclopts.run(benchmark)
