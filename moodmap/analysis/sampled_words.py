"""Count the words of a sample of texts, on the driver."""

import numpy as np
import polars as pl
from scipy import sparse

from moodmap_udfs.lang import language_of
from moodmap_udfs.text.alphabet import HAN
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.tokenisers import Tokeniser


def tokeniser_for(texts: pl.Series) -> Tokeniser:
    is_chinese = texts.str.contains(f"[{HAN}]").sum() > len(texts) / 2
    return Tokeniser(language_of("zh" if is_chinese else "en").tokeniser)


def incidence(tokens: Tokens) -> sparse.csr_array:
    """Mark the words that each text has."""
    parts = np.ones(len(tokens.ids), np.float32), tokens.ids, tokens.offsets
    uses = sparse.csr_array(parts, (len(tokens), len(tokens.words)), copy=True)
    uses.sum_duplicates()
    return uses.minimum(1)


def membership(owners: np.ndarray, weights: np.ndarray | float = 1.0) -> sparse.csr_array:
    """Its product with a row for each text adds up the rows of each owner."""
    shape = (len(np.bincount(owners)), len(owners))
    values = np.broadcast_to(weights, len(owners)).astype(np.float32)
    return sparse.csr_array((values, (owners, np.arange(len(owners)))), shape)
