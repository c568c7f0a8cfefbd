"""Make a network's logits into honest probabilities, on validation tweets."""

from collections.abc import Callable

import polars as pl
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from corpora import Corpora
from corpora.shape import HAPPY, UNHAPPY, VALIDATION
from emotion_heads.labels import HEADS, MEAN_OF_SIDE, SCORES, allowed_by, as_tensor, surprise_at
from moodmap_udfs.emotions import FEELINGS, QUADRANTS
from moodmap_udfs.scorers import Scorer

# The feelings stay as they were taught, each as likely as another: their mix varies by corpus.
_HAS_BIAS = torch.tensor([*[1] * len(QUADRANTS), *[0] * len(FEELINGS), 1])
_TAGGED = 700  # of each quadrant
_FEWEST = 20  # a label with fewer tweets is weighed as if it had so many


def calibrate(output: torch.nn.Linear, scorer: Scorer, corpora: Corpora) -> None:
    """Rescale the `output` layer, of which `scorer` is the exported network.

    People agree far more on a tweet's side than on its quadrant, so each has its own temperature.
    No validation set has enough calm tweets, so hashtagged ones set the odds within a side.
    """
    polar = corpora.held_out("semeval", VALIDATION)
    named = [corpora.held_out(name, VALIDATION) for name in ("goemotions", "tweeteval", "emoevent")]
    felt = pl.concat(named).filter(lang="en").drop_nulls("feelings")
    tagged = corpora.train("hashtagged").filter(pl.int_range(pl.len()).over("quadrants") < _TAGGED)
    of_polar, of_felt, of_tagged = (
        torch.tensor(scorer.scores(corpora.read(tweets))) for tweets in (polar, felt, tagged)
    )
    log_scales, biases = torch.zeros(4), torch.zeros(SCORES)

    def mapping() -> tuple[torch.Tensor, torch.Tensor]:
        side, within, feeling, neutral = log_scales.exp()
        quadrants = side * MEAN_OF_SIDE + within * (torch.eye(len(QUADRANTS)) - MEAN_OF_SIDE)
        matrix = torch.block_diag(
            quadrants, feeling * torch.eye(len(FEELINGS)), neutral[None, None]
        )
        return matrix, biases * _HAS_BIAS

    sides, feelings = _loss_of(polar, "quadrants", 1), _loss_of(felt, "feelings", 0)
    quadrants, of_sides = (
        _loss_of(tagged, "quadrants", 1),
        _loss_of(_as_sides(tagged), "quadrants", 0),
    )
    neutral = as_tensor(polar["neutral"])
    # Half of the weight is Neutral's, and each side has a quarter.
    weights = (1 + neutral) / 4 / as_tensor(polar.select(pl.len().over("quadrants")).to_series())

    def loss() -> torch.Tensor:
        matrix, bias = mapping()
        by_polar, by_felt, by_tagged = (s @ matrix + bias for s in (of_polar, of_felt, of_tagged))
        total = binary_cross_entropy_with_logits(by_polar[:, -1], neutral, weights, reduction="sum")
        within_sides = quadrants(by_tagged) - of_sides(by_tagged)
        return total + sides(by_polar) + within_sides + feelings(by_felt)

    _minimise(loss, log_scales, biases)
    with torch.no_grad():
        matrix, bias = mapping()
        output.weight.copy_(matrix @ output.weight)
        output.bias.copy_(matrix @ output.bias + bias)


def _as_sides(tweets: pl.DataFrame) -> pl.DataFrame:
    is_happy = pl.col("quadrants").list.head(2).list.sum() > 0
    return tweets.with_columns(quadrants=pl.when(is_happy).then(HAPPY).otherwise(UNHAPPY))


def _loss_of(
    tweets: pl.DataFrame, head: str, balance: float
) -> Callable[[torch.Tensor], torch.Tensor]:
    """With a `balance` of 1 every label weighs alike, and with 0 every tweet does."""
    allowed = allowed_by(tweets, head)
    _, labels, counts = allowed.unique(dim=0, return_inverse=True, return_counts=True)
    weights = counts[labels].clamp(min=_FEWEST) ** -float(balance) * ~allowed.bool().all(1)
    return lambda scores: surprise_at(allowed, scores[:, HEADS[head]]) @ weights / weights.sum()


def _minimise(loss: Callable[[], torch.Tensor], *parameters: torch.Tensor) -> None:
    free = [each.requires_grad_() for each in parameters]
    optimiser = torch.optim.LBFGS(free, max_iter=100, line_search_fn="strong_wolfe")

    def step() -> torch.Tensor:
        optimiser.zero_grad()
        (value := loss()).backward()
        return value

    optimiser.step(step)
