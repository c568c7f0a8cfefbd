"""Settle how readily a network takes a word for a name."""

import numpy as np
import torch

from corpora import Corpora
from corpora.shape import VALIDATION
from moodmap.entities.training.scores import Scorer
from moodmap_udfs.entities.bio_labels import OUTSIDE, TAGS
from moodmap_udfs.entities.engines.accurate import spans_of
from moodmap_udfs.scorers.multitask import Multitask

_NUDGES = (1.5, 1, 0.5, 0)  # as logits
_NOISE = 0.005


@torch.no_grad()
def favour_names(tags: torch.nn.Linear, encoder: Multitask, corpora: Corpora) -> None:
    """Nudge the layer `tags` of the exported `encoder` as far as costs no F1 on validation tweets.

    Those share many names with the training tweets, so recall will be lower on any others.
    """
    tweets = corpora.held_out("conll", VALIDATION)
    scorer, logits = Scorer(tweets), encoder.encode(corpora.read(tweets)).tags
    is_outside = np.arange(len(TAGS)) == OUTSIDE
    f1 = {n: scorer(spans_of(scorer.words, logits - n * is_outside))["f1"] for n in _NUDGES}
    tags.bias[OUTSIDE] -= next(nudge for nudge in f1 if f1[nudge] >= max(f1.values()) - _NOISE)
