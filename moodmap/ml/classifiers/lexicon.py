"""Polarity by a lexicon, with nothing to fit. The setting is how much a negative word weighs."""

from pydantic import PositiveFloat

from moodmap.errors import InputError
from moodmap.ml.lessons import Fitted, Lesson, require_polarities
from moodmap_udfs.scorers.lexicon import LexiconScorer

TITLE = "Lexicon"
Setting = PositiveFloat


def fit(lesson: Lesson, setting: float) -> Fitted:
    features = lesson.training_set.featuriser.features
    if not features.get("lexicon"):
        raise InputError("This recipe scores by a lexicon. Give one with --lexicon.")
    return Fitted(LexiconScorer(features, require_polarities(lesson.training_set.labels), setting))
