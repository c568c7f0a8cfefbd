"""Classifiers, one a module, which a recipe's `[classifiers]` names.

Each has a `TITLE`, the type of its `Setting`, and `fit(lesson, setting) -> Fitted`.
"""

from types import ModuleType

from moodmap_udfs.plugins import module_of


def classifier(name: str) -> ModuleType:
    return module_of(__name__, name)
