"""The public corpora, each as one frame: `text`, its copy keys, and what its label says.

`quadrants` marks the quadrants that a label allows, and `neutral` is 1, 0 or unknown.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from moodmap.ml.labelling.hashtag_dictionary import read_hashtags
from moodmap_udfs.emotions import QUADRANTS
from moodmap_udfs.text.label_tags import hashtag_labels
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.near_duplicates import copy_keys
from moodmap_udfs.text.tokens import split, tokenise

SEED = 7
EXCITED, CALM, ANGRY, SAD = ([float(n == m) for m in range(4)] for n in range(4))
HAPPY, UNHAPPY = [1.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0]
BALANCED_SOURCE = "oneweek-2016"

_COLUMNS: dict[str, Any] = {
    "quadrants": pl.List(pl.Float64),
    "neutral": pl.Float64,
    "source": pl.String,
}
_QUERY_TAGS = {
    **dict.fromkeys(["excited", "proud", "elated", "happy", "amused"], EXCITED),
    **dict.fromkeys(["angry", "furious", "fuming", "annoyed", "irritated", "frustrated"], ANGRY),
    **dict.fromkeys(["sad", "sadness", "lonely", "depressing", "sorrow"], SAD),
    "bliss": HAPPY,
}
_CROWDFLOWER = {
    **dict.fromkeys(["happiness", "love", "fun"], HAPPY),
    **dict.fromkeys(["sadness", "boredom"], SAD),
    **dict.fromkeys(["hate", "anger"], ANGRY),
}
# Hashtags for calm and boredom are scarce, so their emoji and plain words stand in.
_CUES = {
    r"😌|🧘|💆|(?i)\b(?:relax(?:ing|ed|ation)|peaceful|cozy|comfy|chill(?:in|ing)|serene|tranquil"
    r"|relieved|soothing|unwind(?:ing)?|lounging|at peace|meditat(?:ion|ing)|lazy sunday)\b": CALM,
    r"🥱|😔|😞|(?i)\b(?:so bored|exhausted|so tired|lonely)\b": SAD,
}


@dataclass(frozen=True)
class Corpora:
    folder: Path

    @cached_property
    def label_tags(self) -> dict[str, str]:
        """Every tag that gives a label, to be removed from every text."""
        return read_hashtags().label_of | self.scoring_tags

    @cached_property
    def scoring_tags(self) -> dict[str, str]:
        return read_hashtags(str(self.folder / "scoring_hashtags.csv")).label_of

    def read(self, tweets: pl.DataFrame) -> ModelInput:
        return ModelInput(split(tweets["text"].to_arrow()), self.label_tags)

    @cached_property
    def _hashtagged(self) -> pl.DataFrame:
        tweets = self._read("tweets/hashtagged")
        labels = hashtag_labels(tokenise(tweets["text"].to_arrow()), self.scoring_tags, QUADRANTS)
        labelled = tweets.filter(labels >= 0).with_columns(
            quadrants=pl.Series(np.eye(4)[labels[labels >= 0]].tolist())
        )
        # Copies across sources go to the balanced one, which is kept from the teacher.
        return _shaped(labelled.sort(pl.col("source") != BALANCED_SOURCE, maintain_order=True))

    @cached_property
    def balanced(self) -> pl.DataFrame:
        return self._hashtagged.filter(source=BALANCED_SOURCE)

    @cached_property
    def hashtagged(self) -> pl.DataFrame:
        return self.unseen(self._hashtagged)

    @cached_property
    def query_tagged(self) -> pl.DataFrame:
        tweets = self._read("tweets/hashtag_removed")
        return self.unseen(_shaped(tweets.with_columns(quadrants=_map("hashtag", _QUERY_TAGS))))

    @cached_property
    def _semeval(self) -> pl.DataFrame:
        escapes = {r"\u002c": ",", r"\u2019": "'", '\\"': '"', '""': '"'}
        return self._read("polarity/semeval2017").with_columns(
            pl.col("text").str.replace_many(escapes).str.strip_chars('"'),
            quadrants=_map("label", {"positive": HAPPY, "negative": UNHAPPY}),
            neutral=pl.col("label") == "neutral",
        )

    @cached_property
    def semeval_test(self) -> pl.DataFrame:
        return _shaped(self._semeval.filter(split="test"), distinct=False)

    @cached_property
    def semeval_validation(self) -> pl.DataFrame:
        return _shaped(self._semeval.filter(split="train")).head(4000)

    @cached_property
    def semeval(self) -> pl.DataFrame:
        return self.unseen(_shaped(self._semeval.filter(split="train")))

    @cached_property
    def _tweeteval(self) -> pl.DataFrame:
        labels = {"anger": ANGRY, "sadness": SAD, "joy": HAPPY, "optimism": HAPPY}
        return self._read("emotion/tweeteval").with_columns(
            pl.col("text").str.replace_all(r"\n", " ", literal=True),
            quadrants=_map("label", labels),
            neutral=False,
        )

    @cached_property
    def tweeteval(self) -> pl.DataFrame:
        return self.unseen(_shaped(self._tweeteval.filter(split="train")))

    @cached_property
    def crowdflower(self) -> pl.DataFrame:
        tweets = self._read("emotion/crowdflower").with_columns(
            quadrants=_map("label", _CROWDFLOWER)
        )
        neutral = pl.when(label="neutral").then(1).when(pl.col("quadrants").is_not_null()).then(0)
        return self.unseen(_shaped(tweets.with_columns(neutral=neutral)))

    @cached_property
    def unlabelled(self) -> pl.DataFrame:
        elections = self._read("polarity/india_2019").select("text", source=pl.lit("india-2019"))
        tweets = pl.concat([self._read("tweets/unlabelled").select("text", "source"), elections])
        return self.unseen(_shaped(tweets))

    @cached_property
    def untagged(self) -> pl.DataFrame:
        """The source that is rich in hashtags, few of which name an emotion."""
        return self.unseen(_shaped(self._read("tweets/hashtagged").filter(source="av-2016")))

    @cached_property
    def cued(self) -> pl.DataFrame:
        """Tweets labelled by a cue, which half of them lose so that its context is learnt too."""
        tweets = pl.concat([self.unlabelled, self.crowdflower])
        text = pl.col("text")
        doubtful = r"(?i)\b(?:not|no|need|wish|want|but|protests?)\b|n'?t\b"
        return pl.concat(
            tweets.filter(text.str.contains(cue), ~text.str.contains(doubtful)).with_columns(
                pl.when(pl.int_range(pl.len()) % 2 == 0)
                .then(text)
                .otherwise(text.str.replace_all(cue, "")),
                quadrants=pl.lit(quadrants),
                neutral=pl.lit(None, pl.Float64),
            )
            for cue, quadrants in _CUES.items()
        )

    @cached_property
    def _held_out_groups(self) -> pl.Series:
        tweeteval = _shaped(self._tweeteval.filter(pl.col("split") != "train"))
        held_out = [self.balanced, self.semeval_test, self.semeval_validation, tweeteval]
        return pl.concat(held_out)["prefix_group"]

    def unseen(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """Leave out every tweet that is measured on, and its copies."""
        return tweets.filter(~pl.col("prefix_group").is_in(self._held_out_groups.implode()))

    def _read(self, name: str) -> pl.DataFrame:
        return pl.read_parquet(self.folder / f"{name}.parquet")


def _map(column: str, quadrants: dict[str, list[float]]) -> pl.Expr:
    return pl.col(column).replace_strict(
        quadrants, default=None, return_dtype=_COLUMNS["quadrants"]
    )


def _shaped(tweets: pl.DataFrame, *, distinct: bool = True) -> pl.DataFrame:
    columns = [
        (pl.col(name) if name in tweets else pl.lit(None)).cast(kind).alias(name)
        for name, kind in _COLUMNS.items()
    ]
    shaped = tweets.select("text", *columns).hstack(copy_keys(tokenise(tweets["text"].to_arrow())))
    if distinct:
        shaped = shaped.unique("dedup_key", keep="first", maintain_order=True)
    return shaped[np.random.default_rng(SEED).permutation(len(shaped))]
