"""Polarity by a lexicon, with nothing to fit. The setting is how much a negative word weighs."""

from pydantic import PositiveFloat

from moodmap.errors import InputError
from moodmap.ml.lessons import Fitted, Lesson
from moodmap.sides import require_sides
from moodmap_udfs.scorers.lexicon import LexiconScorer

TITLE = "Lexicon"
Setting = PositiveFloat


def fit(lesson: Lesson, setting: float) -> Fitted:
    features = lesson.course.featuriser.features
    if not features.get("lexicon"):
        raise InputError("This recipe scores by a lexicon. Give one with --lexicon.")
    return Fitted(LexiconScorer(features, require_sides(lesson.course.labels), setting))
