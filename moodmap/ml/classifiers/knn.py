"""K nearest neighbours. The setting is k."""

from pydantic import PositiveInt

from moodmap.ml.lessons import Fitted, Lesson
from moodmap.ml.neighbours import NearestNeighbours
from moodmap_udfs.scorers.neighbours import Neighbours

TITLE = "Nearest neighbours"
Setting = PositiveInt


def fit(lesson: Lesson, setting: int) -> Fitted:
    table = lesson.table()
    estimator = NearestNeighbours(k=setting, weightCol="weight", seed=lesson.recipe.seed)
    fitted = estimator.fit(table.rows)
    return Fitted(Neighbours(table.space, fitted.arrays), fitted, table.curves)
