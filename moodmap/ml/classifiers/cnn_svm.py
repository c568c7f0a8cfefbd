"""A linear SVM on the features of a CNN over CBOW embeddings. The setting is C."""

from pydantic import PositiveFloat

from moodmap.ml.classifiers import svm
from moodmap.ml.lessons import Fitted, Lesson

TITLE = "SVM on a CNN"
Setting = PositiveFloat
NEEDS = ("torch", "gensim")


def fit(lesson: Lesson, setting: float) -> Fitted:
    from moodmap.ml.vectorise.cnn import convolved_table

    return svm.fit(lesson, setting, lesson.once(convolved_table))
