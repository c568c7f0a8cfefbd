"""Cut a multilingual encoder's word pieces down to those of our languages."""

import json
from collections.abc import Sequence

import numpy as np
import polars as pl
import torch
import wordfreq
from tokenizers import Tokenizer

from accurate_model.network import Network
from moodmap_udfs.text.word_pieces import PieceCutter

_PIECES = 52_000  # each takes 400 bytes
_WORDS_A_LANGUAGE = 100_000
_ALPHABET = r"^▁?[\p{Latin}\p{Arabic}[:ascii:]\p{P}\p{Sc}]?$"


def cut_vocabulary(network: Network, languages: Sequence[str]) -> None:
    """Keep the commonest pieces of each language, and every letter, which can spell the rest."""
    tokenizer = network.cutter.tokenizer
    described = json.loads(tokenizer.to_str())
    pieces, unknown = described["model"]["vocab"], described["model"]["unk_id"]
    shares = sum(_shares(tokenizer, language, len(pieces)) for language in languages)
    is_needed = pl.Series([piece for piece, _ in pieces]).str.contains(_ALPHABET).to_numpy()
    is_needed = is_needed | (np.arange(len(pieces)) == unknown)
    kept = np.sort(np.argsort(-np.where(is_needed, np.inf, shares), kind="stable")[:_PIECES])

    described["model"] |= {
        "vocab": [pieces[at] for at in kept],
        "unk_id": kept.tolist().index(unknown),
    }
    rows = torch.tensor([*kept, *network.cutter.symbols.values()])
    network.set_vectors(network.vectors[rows] * network.scales[rows])
    symbols = {symbol: at for at, symbol in enumerate(network.cutter.symbols, len(kept))}
    network.cutter = PieceCutter(Tokenizer.from_str(json.dumps(described)), symbols)


def _shares(tokenizer: Tokenizer, language: str, size: int) -> np.ndarray:
    """The lists are in lower case, and do not say which words are names or nouns."""
    words = wordfreq.top_n_list(language, _WORDS_A_LANGUAGE)
    listed, shares = wordfreq.get_frequency_dict(language), np.zeros(size)
    for spell, part in ((str.lower, 1), (str.capitalize, 1 if language in ("de", "en") else 0.2)):
        cuts = tokenizer.encode_batch_fast(
            [f" {spell(word)}" for word in words], add_special_tokens=False
        )
        weights = np.repeat([listed[word] for word in words], [len(cut.ids) for cut in cuts])
        shares += part * np.bincount([at for cut in cuts for at in cut.ids], weights, size)
    return shares
