"""An encoder on ONNX Runtime with a head for each task: emotion, entities and `towards`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.text.masks import Masks
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.word_pieces import PieceCutter, Window, as_inputs

OUTPUTS = ("scores", "tags", "towards")
_FILES = ("model.onnx", "tokenizer.json", "symbols.json", "masks.json.gz")
_PIECES_AT_ONCE = 256


@dataclass(frozen=True)
class Encoded:
    """Logits. Those of a word that was not read, as a label hashtag's is not, are all zero."""

    scores: np.ndarray  # a row a tweet: the quadrants, the feelings, and Neutral
    tags: np.ndarray  # a row a word
    towards: np.ndarray  # a row a word


class Multitask:
    kind = "multitask"

    def __init__(self, files: Files) -> None:
        self._files = {name: files[name] for name in _FILES}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Spark already runs one task a core
        self._session = onnxruntime.InferenceSession(files["model.onnx"], options)
        self._masks = Masks.unpack(files["masks.json.gz"])
        self._cutter = PieceCutter(
            Tokenizer.from_buffer(files["tokenizer.json"]), json.loads(files["symbols.json"])
        )

    def files(self) -> Files:
        return self._files

    def scores(self, model_input: ModelInput) -> np.ndarray:
        return self.encode(model_input).scores

    def encode(self, model_input: ModelInput) -> Encoded:
        """A long text's scores are the mean of its windows', each weighed by its length."""
        words, widths = model_input.whole_words, [o.shape[-1] for o in self._session.get_outputs()]
        scores, weights = np.zeros((len(words.norms), widths[0])), np.zeros(len(words.norms))
        tags, towards = (np.zeros((len(words.kinds), width), np.float32) for width in widths[1:])
        windows = self._cutter.windows(words, self._masks.of(words), model_input.is_in_label_tag)
        for batch in _batches(sorted(windows, key=lambda window: len(window.ids))):
            outputs = self._session.run(OUTPUTS, as_inputs(batch))
            for window, own_scores, own_tags, own_towards in zip(batch, *outputs, strict=True):
                scores[window.tweet] += window.visible * own_scores
                weights[window.tweet] += window.visible
                tags[window.words] = own_tags[: len(window.words)]
                towards[window.words] = own_towards[: len(window.words)]
        return Encoded((scores / weights[:, None]).astype(np.float32), tags, towards)


def _batches(shortest_first: Sequence[Window]) -> Iterator[Sequence[Window]]:
    start = 0
    while start < len(shortest_first):
        count = 1 + _PIECES_AT_ONCE // len(shortest_first[start].ids)
        yield shortest_first[start : start + count]
        start += count


def load(files: Files) -> Multitask:
    return Multitask(files)
