"""Every classifier of a recipe against each of its feature sets."""

from collections.abc import Iterator
from typing import Any

from moodmap.errors import InputError
from moodmap.ml.recipe import Recipe
from moodmap.ml.training_set import TrainingSet
from moodmap.ml.tuning import Tuner


def feature_sets(recipe: Recipe) -> dict[str, Recipe]:
    """The recipe's own sets, without WordNet or the Inquirer, and then one more for each given."""
    if not recipe.classifiers:
        raise InputError("This recipe has no classifiers to compare. Use `moodmap train` for it.")
    wordnet, inquirer = recipe.features.wordnet, recipe.features.inquirer
    plain = recipe.varied({"wordnet": None, "inquirer": None})
    sets = {name: plain.varied(changes) for name, changes in recipe.compare.items()}
    sets = sets or {"The recipe's features": plain}
    if wordnet:
        sets["and WordNet"] = plain.varied({"wordnet": wordnet})
    if inquirer:
        sets["and General Inquirer"] = recipe
    return sets


def compare_classifiers(training_set: TrainingSet) -> Iterator[dict[str, Any]]:
    """Give the metrics of each classifier at its best setting."""
    tuner = Tuner(training_set)
    return (tuner.tune(name).metrics for name in training_set.recipe.classifiers)
