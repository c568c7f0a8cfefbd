"""Hashed features of tweets. Training and scoring both call `extract`."""

from functools import cache
from types import ModuleType

from moodmap_udfs.features.blocks import Features, FeatureSet
from moodmap_udfs.features.preparation import prepare
from moodmap_udfs.plugins import kinds_in, module_of
from moodmap_udfs.text.tokens import Tokens


@cache
def feature_kinds() -> dict[str, ModuleType]:
    package = f"{__name__}.kinds"
    return {kind: module_of(package, kind) for kind in kinds_in(package)}


def extract(tokens: Tokens, wanted: FeatureSet) -> Features:
    tokens = prepare(tokens, wanted)
    kinds = (module for kind, module in feature_kinds().items() if wanted.get(kind))
    return Features(tokens, [block for kind in kinds for block in kind.blocks(tokens, wanted)])
