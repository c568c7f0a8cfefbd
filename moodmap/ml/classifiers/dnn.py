"""A fully connected network with two hidden layers. The setting is the optimiser's iterations."""

from itertools import pairwise

import numpy as np
from pydantic import PositiveInt
from pyspark.ml.classification import MultilayerPerceptronClassifier

from moodmap.ml.lessons import Fitted, Lesson, loss_curve
from moodmap_udfs.scorers.perceptron import Perceptron

TITLE = "Neural network"
Setting = PositiveInt

_HIDDEN = (64, 32)


def fit(lesson: Lesson, setting: int) -> Fitted:
    table = lesson.table(is_narrow=True)
    layers = [table.width, *_HIDDEN, len(lesson.training_set.labels)]
    estimator = MultilayerPerceptronClassifier(layers=layers, maxIter=setting)
    fitted = estimator.setSeed(lesson.recipe.seed).fit(table.rows)
    rest, arrays = fitted.weights.toArray().astype(np.float32), {}
    for number, (inputs, outputs) in enumerate(pairwise(layers)):
        weights, arrays[f"bias_{number}"], rest = np.split(
            rest, [inputs * outputs, (inputs + 1) * outputs]
        )
        arrays[f"weights_{number}"] = weights.reshape(inputs, outputs)
    return Fitted(Perceptron(table.vectoriser, arrays), table.curves | loss_curve(fitted))
