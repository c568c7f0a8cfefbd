"""The corpora whose labels are of whole texts. What each label is taken for is model-written."""

from pathlib import Path

import numpy as np
import polars as pl

from corpora.files import read
from corpora.shape import (
    HAPPY,
    TEST,
    TRAIN,
    UNHAPPY,
    VALIDATION,
    by_words,
    carved,
    feelings,
    flags_for,
)
from corpora.spans import with_targets
from moodmap.ml.labelling.hashtag_dictionary import read_hashtags
from moodmap_udfs.emotions import FEELINGS, QUADRANTS
from moodmap_udfs.text.label_tags import hashtag_labels
from moodmap_udfs.text.tokens import tokenise

_BALANCED_SOURCE = "oneweek-2016"
_LABEL = pl.col("label")
_SIDES = {
    "quadrants": flags_for(_LABEL, {"positive": HAPPY, "negative": UNHAPPY}),
    "neutral": _LABEL == "neutral",
}
_FEELINGS_OF_TAGS = by_words(
    {
        "joy": "amused cheerful delighted ecstatic elated excited excitement exciting happiness "
        "happy joy joyful overjoyed proud pumped soexcited sohappy stoked thrilled",
        "joy gratitude": "blessed glad",
        "joy love calm": "bliss",
        "anger": "anger angry annoyed annoying frustrated frustrating fuming furious irritated mad "
        "outraged pissed pissedoff rage",
        "disgust": "disgust disgusted",
        "fear": "afraid anxiety anxious fear fearful nervous scared worried",
        "sadness": "sad sadness lonely depressing sorrow",
    }
)
# GoEmotions' other labels say less than those that are feelings of ours.
_GOEMOTIONS = by_words({**{name: name for name in FEELINGS}, "calm": "relief"})
_NEAR_FEELINGS = by_words(
    {
        "joy": "amusement excitement pride",
        "joy love": "admiration",
        "joy calm": "optimism",
        "anger": "annoyance",
        "fear": "nervousness",
        "sadness": "grief disappointment remorse",
        "anger disgust sadness": "disapproval",
    }
)


def scoring_tags(folder: Path) -> dict[str, str]:
    return read_hashtags(str(folder / "scoring_hashtags.csv")).label_of


def hashtagged(folder: Path) -> pl.DataFrame:
    """Its test split is the one sample that is balanced, and from one place and time."""
    tweets = read(folder, "tweets/hashtagged")
    labels = hashtag_labels(tokenise(tweets["text"].to_arrow()), scoring_tags(folder), QUADRANTS)
    tag = pl.col("text").str.to_lowercase().str.extract(rf"#({'|'.join(_FEELINGS_OF_TAGS)})\b")
    is_balanced = pl.col("source") == _BALANCED_SOURCE
    labelled = tweets.filter(labels >= 0).with_columns(
        quadrants=pl.Series(np.eye(len(QUADRANTS))[labels[labels >= 0]].tolist()),
        split=pl.when(is_balanced).then(pl.lit(TEST)).otherwise(pl.lit(TRAIN)),
    )
    named = tag.is_in([tag for tag in _FEELINGS_OF_TAGS if tag in scoring_tags(folder)])
    return labelled.with_columns(feelings=pl.when(named).then(flags_for(tag, _FEELINGS_OF_TAGS)))


def query_tagged(folder: Path) -> pl.DataFrame:
    tweets = read(folder, "tweets/hashtag_removed")
    return tweets.with_columns(feelings=flags_for(pl.col("hashtag"), _FEELINGS_OF_TAGS))


def sarcastic(folder: Path) -> pl.DataFrame:
    """Tweets that end by saying that they do not mean it, without that tag."""
    names = ("hashtagged", "hashtag_removed", "unlabelled")
    text, tag = pl.col("text"), r"(?i)#(?:sarcasm|sarcastic|not)\s*(#|$)"
    tweets = pl.concat(read(folder, f"tweets/{name}").select("text") for name in names)
    return tweets.filter(text.str.contains(tag)).select(
        text.str.replace(tag, "$1"), quadrants=pl.lit(UNHAPPY), neutral=False
    )


def semeval(folder: Path) -> pl.DataFrame:
    tweets = read(folder, "polarity/semeval2017", is_damaged=True).with_columns(**_SIDES)
    targets = with_targets(read(folder, "targeted/semeval", is_damaged=True))
    both = tweets.join(targets.select("text", "towards"), "text", "left", maintain_order="left")
    return carved(both, VALIDATION, 16)


def umsab(folder: Path) -> pl.DataFrame:
    tweets = read(folder, "languages/umsab", is_damaged=True).with_columns(**_SIDES)
    return tweets.with_columns(source="umsab-" + pl.col("lang"))


def tweeteval(folder: Path) -> pl.DataFrame:
    # Its anger takes in disgust, and its joy love.
    labels = {"anger disgust": "anger", "joy love gratitude": "joy", "sadness": "sadness"}
    labels["joy gratitude calm"] = "optimism"
    return read(folder, "emotion/tweeteval").with_columns(
        pl.col("text").str.replace_all(r"\n", " ", literal=True),
        feelings=flags_for(_LABEL, by_words(labels)),
        neutral=False,
    )


def crowdflower(folder: Path) -> pl.DataFrame:
    labels = {"joy": "happiness fun", "joy love": "love", "sadness": "sadness boredom"}
    labels |= {"anger disgust": "hate anger", "joy gratitude calm": "relief"}
    return _with_feelings(read(folder, "emotion/crowdflower"), by_words(labels), "neutral")


def emoevent(folder: Path) -> pl.DataFrame:
    labels = {"joy love gratitude": "joy", "anger disgust": "anger disgust"}
    labels |= {"sadness": "sadness", "fear": "fear"}
    tweets = _with_feelings(read(folder, "emotion/emoevent"), by_words(labels), None)
    return tweets.drop_nulls("feelings").with_columns(source="emoevent-" + pl.col("lang"))


def goemotions(folder: Path) -> pl.DataFrame:
    """`source` is `goemotions` for the texts that have one of our feelings by its own name."""

    def marked(labels: list[str], table: dict[str, list[float]]) -> list[float] | None:
        found = [table[label] for label in labels if label in table]
        return np.max(found, axis=0).tolist() if found else None

    texts = read(folder, "emotion/goemotions")
    own, near = (
        pl.Series([marked(labels, table) for labels in texts["labels"].to_list()])
        for table in (_GOEMOTIONS, _NEAR_FEELINGS)
    )
    is_neutral = pl.col("labels").list.join(" ") == "neutral"
    return texts.with_columns(
        # The corpus masks names, and some words of religion.
        pl.col("text").str.replace_many({"[NAME]": "Emily", "[RELIGION]": "Christian"}),
        feelings=pl.coalesce(own, near),
        neutral=pl.when(is_neutral).then(1).when(own.is_not_null() | near.is_not_null()).then(0),
        source=pl.when(own.is_null())
        .then(pl.lit("goemotions-near"))
        .otherwise(pl.lit("goemotions")),
    ).drop_nulls("neutral")


def unlabelled(folder: Path) -> pl.DataFrame:
    elections = read(folder, "polarity/india_2019").select("text", source=pl.lit("india-2019"))
    # Of this source's many hashtags, few name an emotion.
    untagged = read(folder, "tweets/hashtagged").filter(source="av-2016")
    sources = (read(folder, "tweets/unlabelled"), elections, untagged)
    return pl.concat(each.select("text", "source") for each in sources)


def foreign(folder: Path) -> pl.DataFrame:
    return read(folder, "languages/unlabelled")


def cued(folder: Path) -> pl.DataFrame:
    """Hashtags for calm and boredom are scarce, so their emoji and plain words stand in.

    Half of the tweets lose their cue, so that its context is learnt too.
    """
    calm = (
        r"relax(?:ing|ed|ation)|peaceful|cozy|comfy|chill(?:in|ing)|serene|tranquil|relieved"
        r"|soothing|unwind(?:ing)?|lounging|at peace|meditat(?:ion|ing)|lazy sunday"
    )
    cues = {
        rf"😌|🧘|💆|(?i)\b(?:{calm})\b": "calm",
        r"🥱|😔|😞|(?i)\b(?:so bored|exhausted|so tired|lonely)\b": "sadness",
    }
    names = ("tweets/unlabelled", "emotion/crowdflower")
    tweets, text = pl.concat(read(folder, name).select("text") for name in names), pl.col("text")
    doubtful = r"(?i)\b(?:not|no|need|wish|want|but|protests?)\b|n'?t\b"
    is_kept = pl.int_range(pl.len()) % 2 == 0
    return pl.concat(
        tweets.filter(text.str.contains(cue), ~text.str.contains(doubtful)).select(
            pl.when(is_kept).then(text).otherwise(text.str.replace_all(cue, "")),
            feelings=pl.lit(feelings(feeling)),
        )
        for cue, feeling in cues.items()
    )


def _with_feelings(
    tweets: pl.DataFrame, labels: dict[str, list[float]], neutral: str | None
) -> pl.DataFrame:
    return tweets.with_columns(
        feelings=flags_for(_LABEL, labels),
        neutral=pl.when(_LABEL.is_in(list(labels)))
        .then(0)
        .when(_LABEL.eq_missing(neutral))
        .then(1),
    )
