"""Distil the teacher, and the labels themselves, into a network that runs on the fast path."""

import numpy as np
import polars as pl
import torch
from scipy import sparse

from corpora import Corpora
from corpora.shape import SEED
from emotion_heads.labels import SCORES, Labels
from moodmap.console import track
from moodmap_udfs.features import extract
from moodmap_udfs.features.kinds.contrast import as_conceded
from moodmap_udfs.hashing import SLOTS, hash_words, slots_of
from moodmap_udfs.kernels.distinct_words import NEGATED
from moodmap_udfs.scorers.network import Network
from moodmap_udfs.text.masks import Masks

FEATURES = {
    "ngrams": (1, 2),
    "emoji": True,
    "punctuation": True,
    "negation": True,
    "contrast": True,
}

_MAX_SLOTS = 200_000
_WIDTH, _HIDDEN = 16, 128
_BATCH = 1024
_RATE, _FREE_RATE = 3e-3, 0.12
_DROPOUT = 0.1


class Lessons:
    """The features and labels of some tweets. `words` are those with a pretrained vector."""

    def __init__(
        self, corpora: Corpora, tweets: pl.DataFrame, masks: Masks, words: pl.Series
    ) -> None:
        chunks = [
            extract(corpora.read(chunk).masked_norms(masks), FEATURES).matrix()
            for chunk in tweets.iter_slices(50_000)
        ]
        features = sparse.vstack(chunks, format="csr")
        self.slots = _choose_slots(features, words)
        self.features, self.labels = features[:, self.slots], Labels(tweets)


def _choose_slots(features: sparse.csr_array, words: pl.Series) -> np.ndarray:
    """Keep the commonest features, and every word that has a pretrained vector."""
    tweets = np.bincount(features.indices, minlength=SLOTS)
    tweets[slots_of(hash_words(words))] += features.shape[0]
    return np.sort(np.argsort(-tweets, kind="stable")[:_MAX_SLOTS]).astype(np.int32)


class Student(torch.nn.Module):
    """A feature's vector is free, plus for a word a projection of what is known of it already.

    The projection lets a word that few tweets use start from its meaning. It is folded into the
    vectors on export, so it costs nothing at run time.
    """

    def __init__(self, slots: np.ndarray, words: pl.Series, word_vectors: np.ndarray) -> None:
        super().__init__()
        torch.manual_seed(SEED)
        self.slots, self.word_vectors = slots, word_vectors
        self.free = torch.zeros(len(slots), _WIDTH)
        forms = hash_words(words), hash_words(NEGATED + words), as_conceded(hash_words(words))
        self.word_of_slot = list(map(self._one_hot, forms))
        self.project = torch.nn.Linear(len(forms) * word_vectors.shape[1], _WIDTH, bias=False)
        self.hidden = torch.nn.Linear(_WIDTH, _HIDDEN)
        self.output = torch.nn.Linear(_HIDDEN, SCORES)

    def learn(self, lessons: Lessons, rows: np.ndarray, *, epochs: int, pace: float) -> None:
        random = np.random.default_rng(SEED)
        batches = [
            batch
            for _ in range(epochs)
            for batch in np.array_split(random.permutation(rows), 1 + len(rows) // _BATCH)
        ]
        optimiser = torch.optim.AdamW(self.parameters(), _RATE)
        squares = torch.full((len(self.slots),), 1e-6)
        for step, batch in enumerate(track(batches, "Distilling")):
            decay = pace * min(1, 2 * (1 - step / len(batches)))
            optimiser.param_groups[0]["lr"] = _RATE * decay
            features = lessons.features[batch]
            # Dropping features at random keeps the network from leaning on any one of them.
            features.data *= (random.random(features.nnz, np.float32) > _DROPOUT) / (1 - _DROPOUT)
            summed = torch.from_numpy(features @ self.free.numpy()).requires_grad_()
            logits = self.output(self.hidden(summed + self.project(self._known(features))).relu())
            (lessons.labels.loss(batch, logits) / len(batch)).backward()
            optimiser.step()
            optimiser.zero_grad()
            # Adagrad on just the rows that the batch used; torch's sparse gradients are far slower.
            used, columns = np.unique(features.indices, return_inverse=True)
            compact = sparse.csr_array(
                (features.data, columns, features.indptr), (len(batch), len(used))
            )
            gradient = torch.from_numpy(compact.T @ summed.grad.numpy())
            squares[used] += gradient.square().mean(1)
            self.free[used] -= _FREE_RATE * decay * gradient / squares[used].sqrt()[:, None]

    @torch.no_grad()
    def export(self, masks: Masks) -> Network:
        parts = np.split(self.project.weight.numpy().T, len(self.word_of_slot))
        vectors = self.free.numpy() + sum(
            one_hot @ (self.word_vectors @ part)
            for one_hot, part in zip(self.word_of_slot, parts, strict=True)
        )
        scales = (np.abs(vectors).max(axis=1) / 126).clip(1e-4).astype(np.float16)
        arrays = {
            "slots": self.slots,
            "vectors": (vectors / scales[:, None]).round().astype(np.int8),
            "scales": scales,
        }
        for name, layer in (("hidden", self.hidden), ("output", self.output)):
            arrays[f"{name}_weights"] = layer.weight.numpy().T.copy()
            arrays[f"{name}_bias"] = layer.bias.numpy().copy()
        return Network(FEATURES, arrays, masks)

    def _known(self, features: sparse.csr_array) -> torch.Tensor:
        sums = [(features @ one_hot) @ self.word_vectors for one_hot in self.word_of_slot]
        return torch.from_numpy(np.hstack(sums))

    def _one_hot(self, hashes: np.ndarray) -> sparse.csr_array:
        slot_rows, words = np.intersect1d(self.slots, slots_of(hashes), return_indices=True)[1:]
        ones = np.ones(len(words), np.float32)
        return sparse.csr_array((ones, (slot_rows, words)), (len(self.slots), len(hashes)))
