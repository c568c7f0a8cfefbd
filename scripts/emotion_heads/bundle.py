"""Make a calibrated network into a model's folder."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from corpora import Corpora
from moodmap.ml.labelling.hashtag_dictionary import read_hashtags
from moodmap.ml.lexicons.sentiment_dictionary import SAMPLE, sentiment_dictionary
from moodmap.storage.paths import locate, to_json, write_files
from moodmap_udfs.emotions import FEELINGS, QUADRANTS
from moodmap_udfs.model import Model
from moodmap_udfs.scorers import Scorer

# Any other deciding tag names its quadrant's first feeling. This list is model-written.
_TAGS = {
    "fear": "afraid anxious distressed fearful nervous scared stressed stressedout "
    "terrified worried",
    "gratitude": "blessed feelblessed",
}


def bundle(
    scorer: Scorer, corpora: Corpora, languages: list[str], metrics: Mapping[str, Any], out: Path
) -> None:
    hashtags = read_hashtags()
    firsts = {quadrant: feeling for feeling, quadrant in reversed(FEELINGS.items())}
    named = {tag: feeling for feeling, tags in _TAGS.items() for tag in tags.split()}
    model = Model(
        scorer,
        QUADRANTS,
        languages,
        label_tags=hashtags.label_of,
        deciding_tags=hashtags.deciding,
        says_neutral=True,
        heeds_detector=True,
        feelings=list(FEELINGS),
        tag_feelings={t: named.get(t, firsts[hashtags.label_of[t]]) for t in hashtags.deciding},
    )
    texts = corpora.train("unlabelled")["text"].head(SAMPLE).to_list()
    reports = {
        "metrics.json": to_json(metrics),
        "dictionary.json": to_json(sentiment_dictionary(model, texts)),
    }
    write_files(locate(out), replace(model, reports=reports).files)
