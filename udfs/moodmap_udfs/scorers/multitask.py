"""An encoder on ONNX Runtime with a head for each task: emotion, entities and `towards`."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.runtime.onnx_sessions import session_of
from moodmap_udfs.scorers import MULTITASK
from moodmap_udfs.text.masks import MASKS, Masks
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.word_pieces import PieceCutter, Window, as_inputs
from moodmap_udfs.towards import Targets

OUTPUTS = ("scores", "tags", "towards")
_FILES = ("model.onnx", "tokenizer.json", "symbols.json", MASKS)
_PIECES_AT_ONCE = 256
_NEVER = -20  # as a logit


@dataclass(frozen=True)
class Encoded:
    """Logits. A word that was not read, as a label hashtag is not, is outside any name."""

    scores: np.ndarray  # a row a tweet: the quadrants, the feelings, and Neutral
    tags: np.ndarray  # a row a word
    towards: np.ndarray  # a row a word


class Multitask:
    kind = MULTITASK

    def __init__(self, files: Files) -> None:
        self._files = {name: files[name] for name in _FILES}
        self.masks = Masks(files[MASKS])

    def files(self) -> Files:
        return self._files

    def scores(self, model_input: ModelInput) -> np.ndarray:
        return self.encode(model_input).scores

    def encode(self, model_input: ModelInput) -> Encoded:
        return model_input.once(self, lambda: self._encode(model_input))

    def towards(self, model_input: ModelInput, targets: Targets) -> np.ndarray:
        return targets.mean_of(self.encode(model_input).towards)

    def _encode(self, model_input: ModelInput) -> Encoded:
        """A long text's scores are the mean of its windows', each weighed by its length."""
        words, widths = model_input.whole_words, [o.shape[-1] for o in self._session.get_outputs()]
        scores, weights = np.zeros((len(words.norms), widths[0])), np.zeros(len(words.norms))
        tags, towards = (np.zeros((len(words.kinds), width), np.float32) for width in widths[1:])
        tags[:, 1:] = _NEVER
        copies = defaultdict(list)  # a retweet is not encoded again
        for each in self._cutter.windows(words, self.masks.of(words), model_input.is_in_label_tag):
            copies[each.content].append(each)
        distinct = sorted((alike[0] for alike in copies.values()), key=lambda each: len(each.ids))
        for batch in _batches(distinct):
            outputs = self._session.run(OUTPUTS, as_inputs(batch))
            for first, own_scores, own_tags, own_towards in zip(batch, *outputs, strict=True):
                for window in copies[first.content]:
                    scores[window.tweet] += window.visible * own_scores
                    weights[window.tweet] += window.visible
                    tags[window.words] = own_tags[: len(window.words)]
                    towards[window.words] = own_towards[: len(window.words)]
        return Encoded((scores / weights[:, None]).astype(np.float32), tags, towards)

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        return session_of(self._files["model.onnx"])

    @cached_property
    def _cutter(self) -> PieceCutter:
        tokenizer = Tokenizer.from_buffer(self._files["tokenizer.json"])
        return PieceCutter(tokenizer, json.loads(self._files["symbols.json"]))


def _batches(shortest_first: Sequence[Window]) -> Iterator[Sequence[Window]]:
    start = 0
    while start < len(shortest_first):
        count = 1 + _PIECES_AT_ONCE // len(shortest_first[start].ids)
        yield shortest_first[start : start + count]
        start += count


def load(files: Files) -> Multitask:
    return Multitask(files)
