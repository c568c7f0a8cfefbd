"""Distil the teacher, and the labels themselves, into a network that runs on the fast path."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import torch
from scipy import sparse

from corpora import Corpora
from corpora.shape import SEED
from default_model.teacher import label_loss, targets
from moodmap_udfs.features import extract
from moodmap_udfs.hashing import SLOTS, hash_words, slots_of
from moodmap_udfs.kernels.distinct_words import NEGATED
from moodmap_udfs.scorers.network import Network

FEATURES = {"ngrams": (1, 2), "emoji": True, "punctuation": True, "negation": True}

_MAX_SLOTS = 200_000
_WIDTH, _HIDDEN = 16, 128
_BATCH = 1024
_DROPOUT = 0.2


@dataclass(frozen=True)
class TaggedTweets:
    """Feature rows, with the teacher's probabilities, their own labels, and a weight for each."""

    features: sparse.csr_array
    taught: torch.Tensor
    allowed: torch.Tensor
    neutral: torch.Tensor
    teacher_weight: torch.Tensor
    label_weight: torch.Tensor
    prior: torch.Tensor

    @staticmethod
    def of(features: sparse.csr_array, tweets: pl.DataFrame) -> "TaggedTweets":
        def numbers(column: str) -> torch.Tensor:
            return torch.tensor(tweets[column].to_numpy()).float().nan_to_num()

        logits = numbers("teacher")
        taught = torch.cat([logits[:, :4].softmax(1), logits[:, 4:].sigmoid()], dim=1)
        rest = map(numbers, ["teacher_weight", "label_weight", "prior"])
        return TaggedTweets(features, taught, *targets(tweets), *rest)

    def loss(self, logits: torch.Tensor, rows: np.ndarray) -> torch.Tensor:
        taught = self.taught[rows]
        copying = -(taught[:, :4] * logits[:, :4].log_softmax(1)).sum(1)
        copying += torch.nn.functional.binary_cross_entropy_with_logits(
            logits[:, 4], taught[:, 4], reduction="none"
        )
        labelled = label_loss(logits + self.prior[rows], self.allowed[rows], self.neutral[rows])
        return (copying * self.teacher_weight[rows] + labelled * self.label_weight[rows]).mean()


def with_prior(tweets: pl.DataFrame) -> pl.DataFrame:
    """Add the log odds of each label in the tweet's source.

    The network then has only to explain how a tweet differs from its source, and gains nothing by
    telling sources apart from their links or letter case.
    """
    parts = []
    for source in tweets.partition_by("source"):
        allowed, neutral = (each.numpy() for each in targets(source))
        known = allowed[allowed.sum(axis=1) < 4]
        counts = (known / known.sum(axis=1, keepdims=True)).sum(axis=0) + 1
        odds = ((neutral == 1).sum() + 1) / ((neutral == 0).sum() + 1)
        prior = np.log([*counts / counts.mean(), odds], dtype=np.float32)
        parts.append(source.with_columns(prior=np.tile(prior, (len(source), 1))))
    return pl.concat(parts)


def feature_rows(corpora: Corpora, tweets: pl.DataFrame) -> sparse.csr_array:
    chunks = [
        extract(corpora.read(chunk).opened_norms, FEATURES).matrix()
        for chunk in tweets.iter_slices(50_000)
    ]
    return sparse.vstack(chunks, format="csr")


def choose_slots(features: sparse.csr_array, words: pl.Series) -> np.ndarray:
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
        self.word_of_slot = [self._one_hot(norm) for norm in (words, NEGATED + words)]
        self.project = torch.nn.Linear(2 * word_vectors.shape[1], _WIDTH, bias=False)
        self.hidden = torch.nn.Linear(_WIDTH, _HIDDEN)
        self.output = torch.nn.Linear(_HIDDEN, 5)

    def learn(
        self, lessons: TaggedTweets, rows: np.ndarray, *, epochs: int, rate: float, free_rate: float
    ) -> None:
        random = np.random.default_rng(SEED)
        batches = [
            batch
            for _ in range(epochs)
            for batch in np.array_split(random.permutation(rows), 1 + len(rows) // _BATCH)
        ]
        optimiser = torch.optim.AdamW(self.parameters(), rate)
        squares = torch.full((len(self.slots),), 1e-6)
        for step, batch in enumerate(batches):
            decay = min(1, 2 * (1 - step / len(batches)))
            optimiser.param_groups[0]["lr"] = rate * decay
            features = lessons.features[batch]
            # Dropping features at random keeps the network from leaning on any one of them.
            features.data *= (random.random(features.nnz, np.float32) > _DROPOUT) / (1 - _DROPOUT)
            summed = torch.from_numpy(features @ self.free.numpy()).requires_grad_()
            logits = self.output(self.hidden(summed + self.project(self._known(features))).relu())
            lessons.loss(logits, batch).backward()
            optimiser.step()
            optimiser.zero_grad()
            # Adagrad on just the rows that the batch used; torch's sparse gradients are far slower.
            used, columns = np.unique(features.indices, return_inverse=True)
            compact = sparse.csr_array(
                (features.data, columns, features.indptr), (len(batch), len(used))
            )
            gradient = torch.from_numpy(compact.T @ summed.grad.numpy())
            squares[used] += gradient.square().mean(1)
            self.free[used] -= free_rate * decay * gradient / squares[used].sqrt()[:, None]

    @torch.no_grad()
    def export(self) -> Network:
        halves = np.split(self.project.weight.numpy().T, 2)
        vectors = self.free.numpy() + sum(
            one_hot @ (self.word_vectors @ half)
            for one_hot, half in zip(self.word_of_slot, halves, strict=True)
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
        return Network(FEATURES, arrays)

    def _known(self, features: sparse.csr_array) -> torch.Tensor:
        sums = [(features @ one_hot) @ self.word_vectors for one_hot in self.word_of_slot]
        return torch.from_numpy(np.hstack(sums))

    def _one_hot(self, norms: pl.Series) -> sparse.csr_array:
        wanted = slots_of(hash_words(norms))
        slot_rows, words = np.intersect1d(self.slots, wanted, return_indices=True)[1:]
        ones = np.ones(len(words), np.float32)
        return sparse.csr_array((ones, (slot_rows, words)), (len(self.slots), len(norms)))
