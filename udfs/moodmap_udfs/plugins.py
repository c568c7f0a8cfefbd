"""Packages in which each module is one kind of a thing, so that a new kind is one new file."""

import importlib
import pkgutil
from functools import cache
from types import ModuleType


@cache
def kinds_in(package: str) -> list[str]:
    return [each.name for each in pkgutil.iter_modules(importlib.import_module(package).__path__)]


def module_of(package: str, kind: str) -> ModuleType:
    """A stored model names its kinds, and must not be able to name any other module."""
    if kind not in (known := kinds_in(package)):
        raise ValueError(f"unknown kind {kind!r}; there are {', '.join(known)}")
    return importlib.import_module(f"{package}.{kind}")
