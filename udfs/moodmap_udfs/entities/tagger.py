"""A window network in the manner of SENNA (Collobert et al. 2011).

A linear gate over three words passes the few that could be in a name. For those alone, one layer
reads the window's words and shapes, and a second reads the first's output for three words.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from moodmap_udfs.entities.spans import Spans, decode
from moodmap_udfs.entities.windows import SUBWORDS, WINDOW, WindowBatch, subwords
from moodmap_udfs.features.blocks import Block, aligned_rows, row_table, weight_rows
from moodmap_udfs.hashing import HashIndex
from moodmap_udfs.kernels.tagger_layers import (
    FIRST,
    SECOND,
    SHAPES,
    Layers,
    apply_layers,
    pass_gate,
)
from moodmap_udfs.model import softmax
from moodmap_udfs.runtime.model_files import Files, pack_arrays, unpack_arrays
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.text.vocabulary import Vocabulary
from moodmap_udfs.text.words import Words

FORMAT_VERSION = 1
GATE_LOGIT = -2.6  # a word passes the gate if its probability of being in a name is 7% or more
TOPIC_WIDTH = 16  # of the word vectors' first numbers, which are averaged over the tweet

_MOST_FOLDED = 1024  # more would outgrow the processor's cache, and be no quicker to look up


@dataclass(frozen=True)
class Tagger:
    """`arrays` holds the layers, and int8 vectors with scales for words, sub-words and pairs."""

    arrays: Mapping[str, np.ndarray]
    least_chance: float = 0
    reports: Files = field(default_factory=dict)  # kept in the folder, but not used to tag

    def spans(self, words: Words) -> Spans:
        return decode(words, *self.probabilities(words), self.least_chance)

    def probabilities(
        self, words: Words, gate: float = GATE_LOGIT
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the positions that pass the gate, and the probability of each tag at them."""
        batch, norms = WindowBatch.of(words), words.norms
        vectors = self._vectors(norms.vocabulary)
        gates = vectors @ self.arrays["word_gate"].T, self.arrays["shape_gate"].T
        positions = pass_gate(batch.cells, batch.may_be_name, batch.ids, batch.shapes, *gates, gate)
        cells = batch.cells[positions]
        pairs = self._tables["pairs"].take(self._pair_rows.take(batch.pair_slots(cells)), axis=0)
        seconds = apply_layers(
            self._layers,
            cells,
            batch.ids,
            batch.shapes,
            vectors,
            *self._fold(vectors, batch.ids.take(cells[:, None] + WINDOW)),
            pairs.reshape(len(cells), len(self._layers.of_pairs)),
            _topics(norms, vectors),
            batch.tweet_at(positions),
        )
        logits = np.maximum(seconds, 0, out=seconds) @ self.arrays["output_weights"]
        return positions, softmax(logits + self.arrays["output_bias"])

    @cached_property
    def files(self) -> Files:
        description = {"format_version": FORMAT_VERSION, "least_chance": self.least_chance}
        return {
            "tagger.json": json.dumps(description, indent=1).encode(),
            "weights.npz": pack_arrays(self.arrays),
        }

    @staticmethod
    def from_files(files: Files) -> "Tagger":
        description = json.loads(files["tagger.json"])
        version = description.pop("format_version")
        if version != FORMAT_VERSION:
            raise ValueError(f"it has format version {version}, which needs a newer moodmap")
        reports = {name: files[name] for name in ["metrics.json"] if name in files}
        arrays = unpack_arrays(files["weights.npz"])
        _check_sizes(arrays)
        return Tagger(arrays, reports=reports, **description)

    def _vectors(self, norms: Vocabulary) -> np.ndarray:
        """A known word's vector has its sub-words added in already. The last row is padding."""
        rows = self._known.find(norms.hashes)
        vectors = self._tables["words"].take(np.append(rows + 1, 0), axis=0)
        unknown = np.flatnonzero(rows < 0)
        spelt = np.zeros((len(unknown), vectors.shape[1]), np.float32)
        for block in subwords(norms[unknown]):
            block.add_to(spelt, self._tables["subwords"][1:])
        vectors[unknown] = spelt
        return vectors

    def _fold(self, vectors: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Apply the first layer ahead to the commonest words, at each place of the window."""
        uses = np.bincount(used.ravel(), minlength=len(vectors))
        common = np.flatnonzero(uses > 2 * len(WINDOW))
        common = common[np.argsort(-uses[common])[:_MOST_FOLDED]]
        folded = aligned_rows(len(common) * len(WINDOW), FIRST)
        for place, weights in enumerate(np.split(self._layers.of_words, len(WINDOW))):
            folded[place :: len(WINDOW)] = vectors[common] @ weights
        firsts = np.full(len(vectors), -1, np.int32)
        firsts[common] = np.arange(len(common)) * len(WINDOW)
        return folded, firsts

    @cached_property
    def _layers(self) -> Layers:
        arrays, places = self.arrays, len(WINDOW)
        widths = [places * arrays["words"].shape[1], places * arrays["shapes"].shape[1]]
        ends = np.cumsum([*widths, 2 * arrays["pairs"].shape[1]])
        of_words, of_shapes, of_pairs, of_topic = np.split(arrays["first_weights"], ends)
        tables = (
            of_words,
            np.vstack([arrays["shapes"] @ weights for weights in np.split(of_shapes, places)]),
            of_pairs,
            np.vstack([of_topic, arrays["first_bias"]]),
            np.vstack(list(arrays["second_weights"])),
            arrays["second_bias"][None],
        )
        return Layers(*(weight_rows(table)[1:] for table in tables))

    @cached_property
    def _tables(self) -> dict[str, np.ndarray]:
        return {
            name: weight_rows(self.arrays[name], self.arrays[f"{name}_scales"])
            for name in ("words", "subwords", "pairs")
        }

    @cached_property
    def _known(self) -> HashIndex:
        return HashIndex.of(self.arrays["word_hashes"])

    @cached_property
    def _pair_rows(self) -> np.ndarray:
        return row_table(self.arrays["pair_slots"])


def _check_sizes(arrays: Mapping[str, np.ndarray]) -> None:
    """The kernels trust these."""
    word, shape, pair = (arrays[name].shape[-1] for name in ("words", "shapes", "pairs"))
    expected = {
        "subwords": (SUBWORDS, word),
        "shapes": (SHAPES, shape),
        "word_gate": (3, word),
        "shape_gate": (3, SHAPES),
        "first_weights": (len(WINDOW) * (word + shape) + 2 * pair + TOPIC_WIDTH, FIRST),
        "second_weights": (3, FIRST, SECOND),
        "second_bias": (SECOND,),
    }
    for name, size in expected.items():
        if arrays[name].shape != size:
            raise ValueError(f"its {name} have the size {arrays[name].shape}, not {size}")


def _topics(norms: Tokens, vectors: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(norms), TOPIC_WIDTH), np.float32)
    Block(norms.ids, norms.offsets).add_to(sums, vectors)
    return sums / np.maximum(norms.lengths, 1, dtype=np.float32)[:, None]
