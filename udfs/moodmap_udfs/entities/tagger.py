"""A window network in the manner of SENNA (Collobert et al. 2011), on numpy.

A linear gate over three words passes the few that could be in a name. For those alone, one layer
reads the window's words and shapes, and a second reads the first's output for three words.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from moodmap_udfs.entities.spans import Spans, decode
from moodmap_udfs.entities.windows import WINDOW, WindowBatch, subwords
from moodmap_udfs.entities.words import Words
from moodmap_udfs.features.blocks import row_table, weight_rows
from moodmap_udfs.model import softmax
from moodmap_udfs.runtime.model_files import Files, pack_arrays, unpack_arrays

FORMAT_VERSION = 1
GATE_LOGIT = -2.6  # a word passes the gate if its probability of being in a name is 7% or more
TOPIC_WIDTH = 16  # of the word vectors' first numbers, which are averaged over the tweet

_WORDS_AT_ONCE = 384  # so that a layer's input and output stay in the processor's cache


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
        window_batch, hashes = WindowBatch.of(words), words.hashes
        vectors = self._vectors(words.norms.words, hashes)
        positions = np.flatnonzero(
            (self._gate_logits(window_batch, vectors) > gate) & window_batch.may_be_name
        )
        cells, tweets = window_batch.cells[positions], words.norms.tweet_at(positions)
        windows = cells[:, None] + WINDOW
        looked_up = [
            (vectors, window_batch.ids.take(windows)),
            (self.arrays["shapes"], window_batch.shapes.take(windows)),
            (self._tables["pairs"], self._pair_rows.take(window_batch.pair_slots(hashes, cells))),
            (
                window_batch.means() @ np.ascontiguousarray(vectors[:-1, :TOPIC_WIDTH]),
                tweets[:, None],
            ),
        ]
        is_next = (np.diff(cells) == 1).astype(np.float32)[:, None]
        logits = np.empty((len(cells), len(self.arrays["output_bias"])), np.float32)
        for start in range(0, len(cells), _WORDS_AT_ONCE):
            # The second layer needs one more word on each side.
            first, end = max(start - 1, 0), min(start + _WORDS_AT_ONCE + 1, len(cells))
            inputs = [table.take(rows[first:end], axis=0) for table, rows in looked_up]
            flat = np.concatenate([part.reshape(end - first, -1) for part in inputs], axis=1)
            scored = self._layers(flat, is_next[first : end - 1])
            logits[start : start + _WORDS_AT_ONCE] = scored[start - first :][:_WORDS_AT_ONCE]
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

    def _vectors(self, norms: pl.Series, hashes: np.ndarray) -> np.ndarray:
        """A known word's vector has its sub-words added in already. The last row is padding."""
        known = self.arrays["word_hashes"]
        order = np.argsort(hashes)  # a search for sorted values is several times faster
        rows = np.empty(len(hashes), np.int64)
        rows[order] = np.minimum(np.searchsorted(known, hashes[order]), len(known) - 1)
        unknown = np.flatnonzero(known.take(rows) != hashes)
        vectors = self._tables["words"].take(np.append(rows + 1, 0), axis=0)
        vectors[unknown] = subwords(norms.gather(unknown)) @ self._tables["subwords"][1:]
        return vectors

    def _gate_logits(self, window_batch: WindowBatch, vectors: np.ndarray) -> np.ndarray:
        by_word, by_shape = self.arrays["word_gate"] @ vectors.T, self.arrays["shape_gate"]
        before, own, after = (
            of_words.take(window_batch.ids) + of_shapes.take(window_batch.shapes)
            for of_words, of_shapes in zip(by_word, by_shape, strict=True)
        )
        own[1:-1] += before[:-2] + after[2:]
        return own.take(window_batch.cells)

    def _layers(self, inputs: np.ndarray, is_next: np.ndarray) -> np.ndarray:
        hidden = inputs @ self.arrays["first_weights"]
        hidden += self.arrays["first_bias"]
        np.maximum(hidden, 0, out=hidden)
        before, own, after = hidden @ self.arrays["second_weights"]
        own += self.arrays["second_bias"]
        own[1:] += before[:-1] * is_next
        own[:-1] += after[1:] * is_next
        return np.maximum(own, 0, out=own) @ self.arrays["output_weights"]

    @cached_property
    def _tables(self) -> dict[str, np.ndarray]:
        return {
            name: weight_rows(self.arrays[name] * self.arrays[f"{name}_scales"].astype(np.float32))
            for name in ("words", "subwords", "pairs")
        }

    @cached_property
    def _pair_rows(self) -> np.ndarray:
        return row_table(self.arrays["pair_slots"])
