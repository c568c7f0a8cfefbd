"""Polarity by a lexicon alone."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from moodmap_udfs.features.blocks import FeatureSet
from moodmap_udfs.features.lexicon_scores import polarities
from moodmap_udfs.features.preparation import norms_for, prepare
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.text.model_input import ModelInput

_NEUTRAL_BELOW = 0.5


@dataclass(frozen=True)
class LexiconScorer:
    features: FeatureSet
    sides: Sequence[int]  # of each label: 1, 0 or -1
    negative_weight: float
    kind = "lexicon"

    def scores(self, model_input: ModelInput) -> np.ndarray:
        tokens = prepare(norms_for(model_input, self.features), self.features)
        positive, negative = polarities(tokens, self.features["lexicon"])
        total = positive - self.negative_weight * negative
        # The tenth kind word says less than the first.
        logits = (np.sign(total) * np.log1p(abs(total)))[:, None] * self.sides
        return np.where(self.sides, logits, np.log1p(_NEUTRAL_BELOW)).astype(np.float32)

    def files(self) -> Files:
        return {"lexicon.json": json.dumps(asdict(self), ensure_ascii=False).encode()}


def load(files: Files) -> LexiconScorer:
    return LexiconScorer(**json.loads(files["lexicon.json"]))
