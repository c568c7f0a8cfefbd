"""The recipe's first two classifiers as one, each at its first setting."""

from itertools import product
from typing import Literal

import numpy as np

from moodmap.errors import InputError
from moodmap.ml.evaluation.metrics import macro_f1_of
from moodmap.ml.lessons import Fitted, Lesson, require_polarities
from moodmap_udfs.scorers import Scorer
from moodmap_udfs.scorers.merge import Merge

TITLE = "Merge"
Setting = Literal["paper", "fitted"]

_HELD_BACK = 4  # one prefix group in so many, to fit a table on


def fit(lesson: Lesson, setting: Setting) -> Fitted:
    first, second = _members(lesson)
    table = _paper_table(lesson) if setting == "paper" else _fitted_table(lesson)
    return Fitted(Merge(first.scorer, second.scorer, table), curves=first.curves | second.curves)


def _members(lesson: Lesson) -> list[Fitted]:
    others = [
        (name, tried[0]) for name, tried in lesson.recipe.classifiers.items() if name != "merge"
    ]
    if len(others) < 2:
        raise InputError("`merge` needs two other classifiers. Add them to the recipe.")
    return [lesson.fitted(*member) for member in others[:2]]


def _paper_table(lesson: Lesson) -> list[list[int]]:
    """Cao et al.: neutral if either says so, and otherwise what the second says."""
    sides = require_polarities(lesson.training_set.labels)
    labels = range(len(sides))
    return [[second if sides[first] else first for second in labels] for first in labels]


def _fitted_table(lesson: Lesson) -> list[list[int]]:
    """Settle each disagreement in the way that gives the best macro-F1 on held-back tweets."""
    rest, held_back = lesson.divided(_HELD_BACK)
    scorers: list[Scorer] = [member.scorer for member in _members(rest)]
    model_input, truth = held_back.sample()
    size = len(lesson.training_set.labels)
    counts = np.zeros((size, size, size), int)
    np.add.at(counts, (*(each.scores(model_input).argmax(axis=1) for each in scorers), truth), 1)
    table = np.repeat(np.arange(size)[:, None], size, axis=1)

    def worth(cell: tuple[int, int], answer: int) -> float:
        table[cell] = answer
        return macro_f1_of(np.einsum("fst,fsp->tp", counts, np.eye(size, dtype=int)[table]))

    disputes = [(first, second) for first, second in np.argwhere(counts.any(2)) if first != second]
    for _, cell in product(range(2), disputes):
        table[cell] = max(cell, key=lambda answer, cell=cell: worth(cell, answer))  # type: ignore[misc]
    return table.tolist()
