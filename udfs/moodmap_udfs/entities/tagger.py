"""A window network in the manner of SENNA (Collobert et al. 2011), on numpy.

A linear gate over three words passes the few that could be in a name. For those alone, one layer
reads the window's words and shapes, and a second reads the first's output for three words.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from moodmap_udfs.entities.spans import Spans, decode
from moodmap_udfs.entities.windows import WINDOW, WindowBatch, subwords
from moodmap_udfs.entities.words import Words
from moodmap_udfs.features.blocks import Block, aligned_rows, row_table, weight_rows
from moodmap_udfs.hashing import HashIndex
from moodmap_udfs.kernels.sequences import number_ids
from moodmap_udfs.kernels.windows import apply_layers, pass_gate
from moodmap_udfs.model import softmax
from moodmap_udfs.runtime.model_files import Files, pack_arrays, unpack_arrays
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.text.vocabulary import Vocabulary

FORMAT_VERSION = 1
GATE_LOGIT = -2.6  # a word passes the gate if its probability of being in a name is 7% or more
TOPIC_WIDTH = 16  # of the word vectors' first numbers, which are averaged over the tweet

_WORDS_AT_ONCE = 8192  # more would share more inputs, but outgrow the processor's cache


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
        topics, cells = _topics(norms, vectors), batch.cells[positions]
        logits = np.empty((len(cells), len(self.arrays["output_bias"])), np.float32)
        for start in range(0, len(cells), _WORDS_AT_ONCE):
            # The second layer needs one more word on each side.
            some = slice(max(start - 1, 0), start + _WORDS_AT_ONCE + 1)
            table, rows = self._fold(batch, positions[some], vectors, topics)
            seconds = np.tile(self.arrays["second_bias"], (len(rows), 1))
            apply_layers(table, rows, cells[some], self._second_weights, seconds)
            scored = np.maximum(seconds, 0, out=seconds) @ self.arrays["output_weights"]
            logits[start : start + _WORDS_AT_ONCE] = scored[start - some.start :][:_WORDS_AT_ONCE]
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
        return Tagger(unpack_arrays(files["weights.npz"]), reports=reports, **description)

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

    def _fold(
        self, batch: WindowBatch, positions: np.ndarray, vectors: np.ndarray, topics: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Apply the first layer once to each distinct input at each place of the window.

        Give the table of results, and the rows of it that add up to each word's first layer.
        """
        cells = batch.cells[positions]
        inputs = [
            *((vectors, batch.ids.take(cells + step)) for step in WINDOW),
            *((self.arrays["shapes"], batch.shapes.take(cells + step)) for step in WINDOW),
            *(
                (self._tables["pairs"], each)
                for each in self._pair_rows.take(batch.pair_slots(cells)).T
            ),
            (topics, batch.tweet_at(positions)),
        ]
        weights = self.arrays["first_weights"]
        table = aligned_rows(len(inputs) * len(cells), weights.shape[1])
        rows, filled = np.empty((len(inputs), len(cells)), np.int32), 0
        for place, (source, ids) in enumerate(inputs):
            rows[place], used = number_ids(ids, len(source), filled)
            own, weights = weights[: source.shape[1]], weights[source.shape[1] :]
            folded = np.matmul(
                source.take(used, axis=0), own, out=table[filled : filled + len(used)]
            )
            filled += len(used)
        folded += self.arrays["first_bias"]  # each word has one row of the last input
        return table, rows.T

    @cached_property
    def _second_weights(self) -> np.ndarray:
        return weight_rows(np.hstack(list(self.arrays["second_weights"])))[1:]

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


def _topics(norms: Tokens, vectors: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(norms), TOPIC_WIDTH), np.float32)
    Block(norms.ids, norms.offsets).add_to(sums, vectors)
    return sums / np.maximum(norms.lengths, 1, dtype=np.float32)[:, None]
