"""The head of `moodmap_udfs.towards`, in torch, and how it learns."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import torch
from torch.nn.functional import cross_entropy, dropout

from corpora import Corpora
from corpora.shape import SEED
from emotion_heads.labels import SCORES, as_tensor
from moodmap.console import track
from moodmap_udfs.emotions import TOWARDS
from moodmap_udfs.hashing import HashIndex, hash_words
from moodmap_udfs.kernels.sequences import STATE
from moodmap_udfs.scorers.network import Network
from moodmap_udfs.text.masks import Masks
from moodmap_udfs.towards import STEPS, TowardsHead
from towards_head.targets import placed

_WORDS, _WIDTH, _HIDDEN = 24_000, 192, 128
_BATCH, _REACH = 512, 40
_RATE, _FREE_RATE = 6e-3, 0.03
_DROPOUT = 0.08  # of the words


@dataclass(frozen=True)
class Lessons:
    """Each target's contexts are `sizes` words long, and run away from it from their `nearest`."""

    hashes: np.ndarray  # of the known words
    rows: np.ndarray  # of each token: 0, or 1 more than its place among the known words
    nearest: np.ndarray
    sizes: np.ndarray
    of_tweets: torch.Tensor
    felt: torch.Tensor
    times: np.ndarray

    @staticmethod
    def of(corpora: Corpora, rows: pl.DataFrame, network: Network, masks: Masks) -> "Lessons":
        seen = corpora.read(rows)
        tokens, targets = seen.masked_norms(masks), placed(rows, seen.whole_words)
        befores, afters = targets.gaps_in(tokens)
        is_handle = targets.is_handle(seen.whole_words)[:, None]
        hashes = hash_words(tokens.uses()["word"].head(_WORDS))
        return Lessons(
            hashes,
            (HashIndex.of(hashes).find(tokens.vocabulary.hashes) + 1)[tokens.ids],
            np.stack([befores - 1, afters]),
            np.minimum([befores - tokens.offsets[:-1], tokens.offsets[1:] - afters], _REACH),
            torch.tensor(np.hstack([network.scores(seen), is_handle])),
            as_tensor(rows["felt"]),
            rows["times"].to_numpy(),
        )

    def epoch(self, random: np.random.Generator) -> list[np.ndarray]:
        """Shuffle the targets into batches that need little padding."""
        times = (self.times + random.random(len(self.times))).astype(int)
        shown = np.repeat(np.arange(len(times)), times)
        lefts, rights = (self.sizes[:, shown] + random.uniform(0, 4, (2, len(shown)))) // 4
        order = shown[np.lexsort((random.random(len(shown)), rights, lefts))]
        batches = np.array_split(order, 1 + len(order) // _BATCH)
        return [batches[each] for each in random.permutation(len(batches))]

    def contexts(self, batch: np.ndarray) -> list[np.ndarray]:
        """Give the rows of the words on each side, nearest first, padded with -1."""
        found = []
        for nearest, sizes, step in zip(
            self.nearest[:, batch], self.sizes[:, batch], (-1, 1), strict=True
        ):
            distances = np.arange(max(sizes.max(), 1))
            rows = self.rows.take(nearest[:, None] + step * distances, mode="clip")
            found.append(np.where(distances < sizes[:, None], rows, -1))
        return found


class Head(torch.nn.Module):
    """A word's rows come from a free vector, and from what is known of the word already."""

    def __init__(self, hashes: np.ndarray, words: pl.Series, word_vectors: np.ndarray) -> None:
        super().__init__()
        torch.manual_seed(SEED)
        places = np.append(-1, HashIndex.of(hash_words(words)).find(hashes))
        self.hashes, self.known = (
            hashes,
            torch.tensor(word_vectors[places] * (places >= 0)[:, None]),
        )
        self.free = torch.nn.Embedding.from_pretrained(
            torch.zeros(len(places), _WIDTH), freeze=False, sparse=True
        )
        self.project = torch.nn.Linear(word_vectors.shape[1], _WIDTH)
        self.to_rows = torch.nn.Linear(_WIDTH, 4 * STATE)
        # At first some numbers of the state remember two words, and some the whole tweet.
        self.to_rows.bias.data.view(2, 2, STATE)[:, 0] = torch.linspace(0.5, 2.5, STATE)
        self.hidden = torch.nn.Linear(2 * STATE + SCORES + 1, _HIDDEN)
        self.output = torch.nn.Linear(_HIDDEN, len(TOWARDS))

    def learn(self, lessons: Lessons, *, epochs: int) -> None:
        random = np.random.default_rng(SEED)
        batches = [batch for _ in range(epochs) for batch in lessons.epoch(random)]
        layers = [each for each in self.parameters() if each is not self.free.weight]
        optimisers = {
            torch.optim.AdamW(layers, fused=True): _RATE,
            torch.optim.Adagrad(self.free.parameters(), initial_accumulator_value=1e-7): _FREE_RATE,
        }
        torch.sparse.check_sparse_tensor_invariants.disable()  # it warns unless this is chosen
        for step, batch in enumerate(track(batches, "Distilling")):
            logits = self._logits(lessons, batch, random)
            cross_entropy(logits, lessons.felt[batch]).backward()
            torch.nn.utils.clip_grad_norm_(layers, 1.0)
            pace = min((step + 1) / 50, 1, 1.5 * (1 - step / len(batches)))
            for optimiser, rate in optimisers.items():
                optimiser.param_groups[0]["lr"] = rate * pace
                optimiser.step()
                optimiser.zero_grad()

    @torch.no_grad()
    def export(self) -> TowardsHead:
        self.eval()
        rows = (self._rows(torch.arange(len(self.known))) * STEPS).round().to(torch.int8)
        arrays = dict(zip(("forwards", "backwards"), rows.chunk(2, 1), strict=True))
        for name, layer in (("hidden", self.hidden), ("output", self.output)):
            arrays |= {f"{name}_weights": layer.weight.T, f"{name}_bias": layer.bias}
        return TowardsHead(
            {"hashes": self.hashes, **{n: a.numpy().copy() for n, a in arrays.items()}}
        )

    def _rows(self, words: torch.Tensor) -> torch.Tensor:
        vectors = (self.free(words) + self.project(self.known[words])).relu()
        return self.to_rows(dropout(vectors, 0.1, self.training)).tanh()

    def _logits(
        self, lessons: Lessons, batch: np.ndarray, random: np.random.Generator
    ) -> torch.Tensor:
        contexts = [
            rows * ((random.random(rows.shape) > _DROPOUT) | (rows < 0))
            for rows in lessons.contexts(batch)
        ]
        words = np.unique(np.concatenate([[0], *(rows[rows > 0] for rows in contexts)]))
        states = []
        for table, rows in zip(
            self._rows(torch.from_numpy(words)).chunk(2, 1), contexts, strict=True
        ):
            chosen = table.index_select(0, torch.from_numpy(np.searchsorted(words, rows.T.ravel())))
            state = torch.zeros(len(batch), STATE)
            is_word = torch.from_numpy(rows.T >= 0)[..., None]
            for row in reversed((chosen.view(*rows.T.shape, -1) * is_word).unbind()):
                factors, terms = row.chunk(2, 1)
                state = torch.addcmul(terms, factors, state)
            states.append(state)
        return self.output(self.hidden(torch.cat([*states, lessons.of_tweets[batch]], 1)).relu())
