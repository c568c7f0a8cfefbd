"""What is known of some tweets, and what a mistake about each costs."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from moodmap_udfs.emotions import FEELINGS, QUADRANTS, valence_of

# The columns of a model's scores. The last is Neutral's.
HEADS = {
    "quadrants": slice(0, len(QUADRANTS)),
    "feelings": slice(len(QUADRANTS), len(QUADRANTS) + len(FEELINGS)),
}
SCORES = len(QUADRANTS) + len(FEELINGS) + 1

_SIDES = torch.tensor([valence_of(quadrant) for quadrant in QUADRANTS])
MEAN_OF_SIDE = (_SIDES[:, None] == _SIDES) / 2  # it gives each quadrant the mean of its side
_RAREST_SIDE = 0.4  # of an equal share


class Labels:
    """`tweets` has the columns of a corpus, a `weight` for them, and any `teacher_scores`."""

    def __init__(self, tweets: pl.DataFrame) -> None:
        self.weights, self._neutral = as_tensor(tweets["weight"]), as_tensor(tweets["neutral"])
        self._allowed = {head: allowed_by(tweets, head) for head in HEADS}
        self._priors = {head: _priors(self._allowed[head], tweets["source"]) for head in HEADS}
        self._taught = torch.zeros(len(tweets), SCORES + 1)
        if "teacher_scores" in tweets:
            logits = as_tensor(tweets["teacher_scores"].drop_nulls())
            self._taught[tweets["teacher_scores"].is_not_null().to_numpy()] = _logs(logits).exp()

    def loss(self, rows: Sequence[int] | np.ndarray, scores: torch.Tensor) -> torch.Tensor:
        """Sum the losses of some tweets. A label that is not known costs nothing."""
        neutral = self._neutral[rows]
        losses = ~neutral.isnan() * binary_cross_entropy_with_logits(
            scores[:, -1] - self._log_share_of_side(rows, scores),
            neutral.nan_to_num(),
            reduction="none",
        )
        for head, columns in HEADS.items():
            logits = scores[:, columns] + self._priors[head][rows]
            losses = losses + surprise_at(self._allowed[head][rows], logits)
        return (losses * self.weights[rows]).sum() - (self._taught[rows] * _logs(scores)).sum()

    def _log_share_of_side(
        self, rows: Sequence[int] | np.ndarray, scores: torch.Tensor
    ) -> torch.Tensor:
        """Where few tweets are unhappy, one that sounds so is likelier Neutral than elsewhere.

        That is the source's doing, and the network must not learn it.
        """
        shares = (self._priors["quadrants"][rows].exp() @ MEAN_OF_SIDE).clamp(min=_RAREST_SIDE)
        return (scores[:, HEADS["quadrants"]].detach().softmax(1) * shares).sum(1).log()


def weighed(parts: Sequence[tuple[pl.DataFrame, float]]) -> pl.DataFrame:
    """A weight says how far a corpus's own labels can be trusted."""
    return pl.concat((tweets.with_columns(weight=w) for tweets, w in parts), how="diagonal")


def surprise_at(allowed: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
    return -(logits.log_softmax(1) + allowed.log()).logsumexp(1)


def allowed_by(tweets: pl.DataFrame, head: str) -> torch.Tensor:
    width = HEADS[head].stop - HEADS[head].start
    return as_tensor(tweets[head].fill_null([1.0] * width).list.to_array(width))


def as_tensor(column: pl.Series) -> torch.Tensor:
    return torch.tensor(column.to_numpy(), dtype=torch.float32)


def _logs(scores: torch.Tensor) -> torch.Tensor:
    """Give the log probabilities of each head's labels, of Neutral, and of its opposite."""
    by_head = [scores[:, columns].log_softmax(1) for columns in HEADS.values()]
    return torch.cat([*by_head, logsigmoid(scores[:, -1:]), logsigmoid(-scores[:, -1:])], 1)


def _priors(allowed: torch.Tensor, sources: pl.Series) -> torch.Tensor:
    """Give the log odds of each label in each tweet's source.

    The network then has only to explain how a tweet differs from its source, and gains nothing by
    telling sources apart from their links or letter case.
    """
    owners, counts = (
        torch.tensor(sources.rank("dense").to_numpy().astype(int)),
        allowed.sum(1, keepdim=True),
    )
    known = allowed * (counts < allowed.shape[1]) / counts
    totals = torch.zeros(int(owners.max()) + 1, allowed.shape[1]).index_add(0, owners, known)
    shares = (totals + 1) / (totals + 1).mean(1, keepdim=True)
    return shares.clamp(min=0.02).log()[owners]
