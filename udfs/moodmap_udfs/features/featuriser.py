"""A recipe's features, with what a pretrained model makes of each tweet."""

import json
from dataclasses import dataclass, replace

import numpy as np

from moodmap_udfs.features import extract
from moodmap_udfs.features.blocks import Block, Features, FeatureSet, length_scale
from moodmap_udfs.features.preparation import RESPELLINGS, norms_for, respelt
from moodmap_udfs.runtime.model_files import Files, nested, within
from moodmap_udfs.scorers import Scorer, load_scorer
from moodmap_udfs.scorers.network import Network
from moodmap_udfs.text.model_input import ModelInput

_SCORE_WEIGHT, _NETWORK_WEIGHT = 2, 0.6  # a network has more scores, and larger ones


@dataclass(frozen=True)
class Featuriser:
    features: FeatureSet
    pretrained: Scorer | None = None

    def extract(self, model_input: ModelInput) -> Features:
        tokens = respelt(norms_for(model_input, self.features), self.features)
        features = extract(tokens, {**self.features, **dict.fromkeys(RESPELLINGS)})
        if self.pretrained is None:
            return features
        if isinstance(self.pretrained, Network) and not self.pretrained.masks:
            learnt = self.pretrained.hidden(tokens)  # as models of formats 1 and 2 were fitted
        else:
            # In two halves, since naive Bayes takes no negative feature.
            weight = _NETWORK_WEIGHT if isinstance(self.pretrained, Network) else _SCORE_WEIGHT
            scores = weight * self.pretrained.scores(model_input)
            learnt = np.hstack([scores, -scores]).clip(0)
        # The length scale is undone: the pretrained model has applied it already.
        learnt = learnt / length_scale(features.tokens)[:, None]
        block = Block.dense(np.arange(learnt.shape[1]), learnt)
        return replace(features, blocks=[*features.blocks, block])

    def files(self) -> Files:
        if self.pretrained is None:
            return {"features.json": json.dumps(self.features).encode()}
        described = json.dumps({**self.features, "pretrained": self.pretrained.kind}).encode()
        return {"features.json": described, **nested("pretrained", self.pretrained.files())}

    @staticmethod
    def load(files: Files) -> "Featuriser":
        features, pretrained = json.loads(files["features.json"]), within("pretrained", files)
        kind = features.pop("pretrained", Network.kind)
        return Featuriser(features, load_scorer(kind, pretrained) if pretrained else None)
