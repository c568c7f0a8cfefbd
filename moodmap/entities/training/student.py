"""The network of `moodmap_udfs.entities.tagger`, in torch, and how it learns."""

import numpy as np
import polars as pl
import torch
from scipy import sparse
from torch import nn
from torch.nn import functional

from moodmap.console import track
from moodmap.entities.training.tagged_tweets import Batch, TaggedTweets
from moodmap.entities.training.word_vectors import WordVectors
from moodmap_udfs.entities.bio_labels import OUTSIDE, TAGS
from moodmap_udfs.entities.tagger import GATE_LOGIT, TOPIC_WIDTH, Tagger
from moodmap_udfs.entities.windows import SUBWORDS, WINDOW, WindowBatch, subwords
from moodmap_udfs.features.blocks import Block, row_table
from moodmap_udfs.hashing import hash_words
from moodmap_udfs.kernels.tagger_layers import FIRST, SECOND, SHAPES
from moodmap_udfs.text.vocabulary import Vocabulary

_WORD, _SHAPE, _PAIR = 48, 8, 12
_MOST_WORDS, _MOST_PAIRS = 160_000, 80_000
_BATCH, _LEAST_STEPS = 192, 300
_RATE, _TABLE_RATE = 6e-3, 0.06
_DROPOUT = 0.1


def distil(tagged: TaggedTweets, pretrained: WordVectors, *, epochs: int, seed: int) -> Tagger:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    student = Student(tagged, pretrained)
    batches: list[np.ndarray] = []
    while epochs > 0 or len(batches) < _LEAST_STEPS:
        batches += tagged.epoch(_BATCH, random)
        epochs -= 1
    # Adagrad moves only the rows that a batch uses, and a rare word's as far as a common one's.
    tables = [student.own.weight, student.pairs.weight]
    layers = [each for each in student.parameters() if all(each is not table for table in tables)]
    optimisers = {
        torch.optim.AdamW(layers, weight_decay=0.02, fused=True): _RATE,
        torch.optim.Adagrad(tables, initial_accumulator_value=1e-6): _TABLE_RATE,
    }
    torch.sparse.check_sparse_tensor_invariants.disable()  # the default, but it warns unless chosen
    for step, tweets in enumerate(track(batches, "Distilling")):
        student.loss(tagged.batch(tweets, random), random).backward()
        pace = min((step + 1) / 50, 1, 1.5 * (1 - step / len(batches)))
        for optimiser, rate in optimisers.items():
            optimiser.param_groups[0]["lr"] = rate * pace
            optimiser.step()
            optimiser.zero_grad()
    return student.export()


class Student(nn.Module):
    """A word's vector is its sub-words', plus, for a known word, its own and a pretrained one.

    The sum is stored, so a name that no tweet used still starts from its pretrained meaning.
    """

    def __init__(self, tagged: TaggedTweets, pretrained: WordVectors) -> None:
        super().__init__()
        norms = tagged.norms
        self.subwords_of = _subword_matrix(norms.words)
        self.known = _known_words(tagged, pretrained)
        self.meanings = torch.tensor(pretrained.of(self.known))
        numbered = dict(zip(self.known, range(len(self.known)), strict=True))
        self.row_of_form = norms.words.replace_strict(numbered, default=-1).to_numpy()
        # Hiding a word, the more often the rarer it is, teaches what to make of unknown ones.
        uses = np.bincount(norms.ids, minlength=len(norms.words))
        self.hidden_share = 0.4 / np.sqrt(np.maximum(uses, 1)) + 0.01
        self.pair_slots = _known_pairs(tagged)
        self.pair_rows = row_table(self.pair_slots)

        self.own = nn.Embedding(len(self.known), _WORD, sparse=True)
        self.pairs = nn.Embedding(len(self.pair_slots) + 1, _PAIR, padding_idx=0, sparse=True)
        self.subwords = nn.EmbeddingBag(SUBWORDS, _WORD, mode="sum", include_last_offset=True)
        for table in (self.own, self.pairs, self.subwords):
            nn.init.zeros_(table.weight)
        self.project = nn.Linear(self.meanings.shape[1], _WORD)
        self.shapes = nn.Embedding(SHAPES, _SHAPE)
        self.word_gate = nn.Parameter(torch.zeros(3, _WORD))
        self.shape_gate = nn.Parameter(torch.full((3, SHAPES), -0.2))
        self.first = nn.Linear(len(WINDOW) * (_WORD + _SHAPE) + 2 * _PAIR + TOPIC_WIDTH, FIRST)
        self.second = nn.Linear(FIRST, 3 * SECOND, bias=False)
        self.second_bias = nn.Parameter(torch.zeros(SECOND))
        self.output = nn.Linear(SECOND, len(TAGS))

    def loss(self, batch: Batch, random: np.random.Generator) -> torch.Tensor:
        window_batch, probabilities = batch.window_batch, torch.tensor(batch.probabilities)
        is_hidden = random.random(len(batch.norm_ids)) < self.hidden_share[batch.norm_ids]
        rows = np.where(is_hidden, -1, self.row_of_form[batch.norm_ids])
        vectors = functional.pad(
            self._vectors(rows, self.subwords_of[batch.norm_ids]), (0, 0, 0, 1)
        )

        by_cell = _rows(vectors @ self.word_gate.T, window_batch.ids) + _rows(
            3 * self.shape_gate.T, window_batch.shapes
        )
        gate = _rows(by_cell[:-2, 0] + by_cell[1:-1, 1] + by_cell[2:, 2], window_batch.cells - 1)
        missed = functional.binary_cross_entropy_with_logits(
            gate,
            1 - probabilities[:, OUTSIDE],
            torch.tensor(window_batch.may_be_name).float(),
            reduction="sum",
        )
        positions = np.flatnonzero((gate.detach().numpy() > GATE_LOGIT) & window_batch.may_be_name)
        logits = self._logits(batch, vectors, positions, random)
        wrong = functional.cross_entropy(logits, probabilities[positions], reduction="sum")
        return (wrong + 0.5 * missed) / _BATCH

    @torch.no_grad()
    def export(self) -> Tagger:
        hashes = hash_words(self.known)
        order = np.argsort(hashes)
        tables = {
            "words": self._vectors(order, _subword_matrix(self.known.gather(order))),
            "subwords": self.subwords.weight,
            "pairs": self.pairs.weight[1:],
        }
        layers = {
            "shapes": self.shapes.weight,
            "word_gate": self.word_gate,
            "shape_gate": 3 * self.shape_gate,
            "first_weights": self.first.weight.T,
            "first_bias": self.first.bias,
            "second_weights": self.second.weight.reshape(3, SECOND, FIRST).transpose(1, 2),
            "second_bias": self.second_bias,
            "output_weights": self.output.weight.T,
            "output_bias": self.output.bias,
        }
        arrays = {"word_hashes": hashes[order], "pair_slots": self.pair_slots}
        for name, table in tables.items():
            scales = (table.abs().amax(1, keepdim=True) / 127).clamp(min=1e-4).half()
            arrays[name] = (table / scales).round().clamp(-127, 127).to(torch.int8).numpy()
            arrays[f"{name}_scales"] = scales.numpy()
        return Tagger(
            arrays | {name: each.detach().numpy().copy() for name, each in layers.items()}
        )

    def _vectors(self, rows: np.ndarray, parts: sparse.csr_array) -> torch.Tensor:
        """`rows` gives each word's place among the known, or -1."""
        bags = (torch.tensor(each).long() for each in (parts.indices, parts.indptr))
        spelt = self.subwords(*bags, torch.tensor(parts.data))
        places = torch.tensor(np.flatnonzero(rows >= 0))
        known = torch.tensor(rows)[places]
        meant = self.project(self.meanings.index_select(0, known)) / 2
        return spelt.index_add(0, places, self.own(known) + meant)

    def _logits(
        self,
        batch: Batch,
        vectors: torch.Tensor,
        positions: np.ndarray,
        random: np.random.Generator,
    ) -> torch.Tensor:
        window_batch = batch.window_batch
        cells, norms = window_batch.cells[positions], window_batch.norms
        windows = cells[:, None] + WINDOW
        pairs = self.pair_rows[window_batch.pair_slots(cells)]
        # A pair is listed for having been in a name, so the network must not rest on that alone.
        pairs *= random.random(pairs.shape) > 0.3
        shares = np.repeat(1 / np.maximum(norms.lengths, 1).astype(np.float32), norms.lengths)
        means = Block(norms.ids, norms.offsets, shares).matrix(None, len(norms.vocabulary))
        topics = torch.tensor(means.toarray()) @ vectors[:-1, :TOPIC_WIDTH]
        inputs = [
            _rows(vectors, window_batch.ids[windows]),
            _rows(self.shapes.weight, window_batch.shapes[windows]),
            self.pairs(torch.tensor(pairs)),
            _rows(topics, window_batch.tweet_at(positions)),
        ]
        flat = torch.cat([each.flatten(1) for each in inputs], dim=1)
        kept = (random.random(flat.shape, np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
        before, own, after = self.second(self.first(flat * torch.tensor(kept)).relu()).chunk(3, 1)
        is_next = torch.tensor(np.diff(cells, prepend=-1) == 1)[:, None]
        second = own + before.roll(1, 0) * is_next + (after * is_next).roll(-1, 0)
        return self.output((second + self.second_bias).relu())


def _rows(table: torch.Tensor, rows: np.ndarray) -> torch.Tensor:
    """Equal `table[rows]`, whose gradient is much slower."""
    chosen = table.index_select(0, torch.tensor(rows.ravel()).long())
    return chosen.reshape(*rows.shape, *table.shape[1:])


def _subword_matrix(norms: pl.Series) -> sparse.csr_array:
    return sum(block.matrix(None, SUBWORDS) for block in subwords(Vocabulary.of(norms)))


def _known_words(tagged: TaggedTweets, pretrained: WordVectors) -> pl.Series:
    norms = tagged.norms
    uses = np.bincount(norms.ids, weights=1 + tagged.is_name, minlength=len(norms.words))
    used = norms.words.gather(np.argsort(-uses, kind="stable")[: np.count_nonzero(uses > 1)])
    return pl.concat([pretrained.whole_words(), used]).unique(maintain_order=True).head(_MOST_WORDS)


def _known_pairs(tagged: TaggedTweets) -> np.ndarray:
    """The commonest pairs of words with one that is sometimes in a name."""
    norms = tagged.norms
    window_batch = WindowBatch.of_parts(norms, tagged.cases, tagged.tag_places, tagged.kinds)
    uses, named = (np.bincount(norms.ids, weights) for weights in (None, tagged.is_name))
    is_telling = tagged.is_name | (named > 0.02 * uses)[norms.ids]
    slots, uses = np.unique(
        window_batch.pair_slots(window_batch.cells[is_telling]), return_counts=True
    )
    commonest = np.argsort(-uses, kind="stable")[: min(np.count_nonzero(uses > 2), _MOST_PAIRS)]
    return np.sort(slots[commonest]).astype(np.int32)
