"""Gather texts by what their terms mean: in general, and in this corpus."""

import numpy as np
from scipy import sparse

from moodmap.analysis.sampled_words import membership
from moodmap.analysis.themes.meanings import unit_rows
from moodmap.analysis.themes.terms import Terms

NO_CLUSTER = -1
_MOST_CLUSTERS, _TEXTS_A_CLUSTER = 25, 15
_STARTS, _ROUNDS = 3, 12
_ALIKE, _NEAR = 0.35, 0.45  # as cosines: of two clusters that are one, and of a text to its own
_SHARED = 0.27  # the cosine of their terms, too: floods are like explosions, but in other words
_FROM_CONTEXT = 3  # the weight of the terms around a term, beside its own meaning
_BACKGROUND = (
    0.25  # a term in this share of the texts counts half: all airline tweets are of flights
)


def cluster_texts(terms: Terms) -> np.ndarray:
    """Give each text its cluster, or NO_CLUSTER."""
    summed = terms.uses @ _weighted_meanings(terms)
    lengths, clusters = np.linalg.norm(summed, axis=1), np.full(len(summed), NO_CLUSTER)
    rows = np.flatnonzero(lengths)
    if count := min(_MOST_CLUSTERS, len(rows) // _TEXTS_A_CLUSTER):
        points, weights = unit_rows(summed[rows]), np.sqrt(lengths[rows])
        points = unit_rows(points - points.mean(axis=0))
        attempts = (_k_means(points, weights, count, seed) for seed in range(_STARTS))
        best = max(attempts, key=lambda sums: np.linalg.norm(sums, axis=1).sum())
        nearest = membership((points @ unit_rows(best).T).argmax(axis=1), weights)
        sums = _merge_alike(
            nearest @ points, (nearest @ terms.uses[rows]).toarray() / np.sqrt(terms.sizes)
        )
        cosines = points @ unit_rows(sums).T
        clusters[rows] = np.where(cosines.max(axis=1) > _NEAR, cosines.argmax(axis=1), NO_CLUSTER)
    return clusters


def _weighted_meanings(terms: Terms) -> np.ndarray:
    """Move `hold` towards `phone` if they come together here, and weigh each term."""
    sizes = terms.sizes[:, None]
    weights = np.sqrt(terms.keyness[:, None] + 0.05)
    weights /= 1 + (sizes / terms.uses.shape[0] / _BACKGROUND) ** 3
    together = terms.uses.T @ terms.uses - sparse.diags_array(terms.sizes)
    totals = together.sum(axis=1)
    shares = totals / max(totals.sum(), 1)

    pairs = together.tocoo()
    expected = totals[pairs.row] * shares[pairs.col]
    sureness = np.log((pairs.data + 2) / (expected + 2)).clip(0, 1)
    links = sparse.csr_array(((pairs.data - expected) * sureness, pairs.coords), pairs.shape)
    context = links @ (terms.meanings * weights) / (sizes + 20)
    weighted = unit_rows(terms.meanings + _FROM_CONTEXT * context) * weights

    # A term that keeps no particular company says little of a text's subject.
    company = together @ weighted - np.outer(totals, shares @ weighted)
    focus = np.linalg.norm(company, axis=1, keepdims=True) / (sizes + 10)
    return (weighted * (focus + 0.01) ** 1.2).astype(np.float32)


def _k_means(points: np.ndarray, weights: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Give the weighted sum of each cluster's points. Distance is by cosine."""
    random, gaps = np.random.default_rng(seed), np.ones(len(points))
    sums = np.zeros((count, points.shape[1]), np.float32)
    for cluster in range(count):  # each starts far from the earlier ones
        odds = weights * gaps**2 + 1e-12
        sums[cluster] = points[random.choice(len(points), p=odds / odds.sum())]
        gaps = np.minimum(gaps, 1 - points @ sums[cluster])
    for _ in range(_ROUNDS):
        sums = membership((points @ unit_rows(sums).T).argmax(axis=1), weights) @ points
    return sums


def _merge_alike(sums: np.ndarray, term_counts: np.ndarray) -> np.ndarray:
    while True:
        cosines, shared = (unit_rows(each) @ unit_rows(each).T for each in (sums, term_counts))
        cosines = np.triu(cosines * (shared > _SHARED), 1)
        if cosines.max() < _ALIKE:
            return sums
        kept, merged = np.unravel_index(cosines.argmax(), cosines.shape)
        for each in (sums, term_counts):
            each[kept] += each[merged]
        sums, term_counts = (np.delete(each, merged, axis=0) for each in (sums, term_counts))
