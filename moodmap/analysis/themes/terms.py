"""The terms of a sample of texts: the stems of the words that could be a subject."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from moodmap.analysis.sampled_words import incidence, membership, tokeniser_for
from moodmap.analysis.themes.meanings import DIMENSIONS, look_up, unit_rows
from moodmap_udfs.analysis.small_tables import NAME_SEPARATOR
from moodmap_udfs.entities.keys import keys_of
from moodmap_udfs.hashing import hash_words
from moodmap_udfs.kernels.tagger_layers import LOWER
from moodmap_udfs.text.alphabet import HAN
from moodmap_udfs.text.tokens import Tokens
from moodmap_udfs.text.words import words_of

NO_TERM = -1
_LEAST_TEXTS, _MOST_TERMS = 4, 4000
_UNKNOWN_ZIPF = 3.5
_IN_NAMES = 0.4  # of a word's uses, for it to be taken for a name
_IS_WORD = pl.col("word").str.contains(rf"^(?:[{HAN}]{{2,}}|[\p{{Ll}}\p{{Lo}}\p{{M}}]{{3,30}})$")


@dataclass(frozen=True)
class Terms:
    """Each list and array has an entry for each term, and the commonest term comes first."""

    spellings: list[str]  # its commonest form
    meanings: np.ndarray
    is_known: np.ndarray  # to the table of meanings
    keyness: np.ndarray  # the log of how much commoner it is here than in its language
    uses: sparse.csr_array  # a row a text, and a column a term
    tokens: Tokens
    vocabulary: pl.DataFrame  # each `word` of the tokens, with its `term` and what is known of it

    @staticmethod
    def of(sample: pl.DataFrame) -> "Terms":
        """The sample has a `text`, and the `names` of its entities."""
        tokens, in_names = _tokens_of(sample)
        has_word = incidence(tokens)
        vocabulary = look_up(pl.DataFrame({"word": tokens.words, "uses": has_word.sum(axis=0)}))
        keys = keys_of(sample["names"].str.split(NAME_SEPARATOR).explode().drop_nulls().unique())
        is_subject = pl.col("is_subject").fill_null(~pl.col("word").is_in(keys.implode()))
        is_candidate = _IS_WORD & is_subject & (pl.Series(in_names) < _IN_NAMES * pl.col("uses"))
        stem = pl.when(is_candidate).then(pl.coalesce("stem", "word"))
        terms = _group_by_stem(vocabulary.with_columns(stem=stem).drop_nulls("stem"))
        term = stem.replace_strict(terms["stem"], range(len(terms)), default=NO_TERM)
        vocabulary = vocabulary.with_columns(term=term)

        words = np.flatnonzero(vocabulary["term"] != NO_TERM)
        uses = has_word[:, words] @ membership(vocabulary["term"].to_numpy()[words]).T
        usual = 10 ** (terms["zipf"].fill_null(_UNKNOWN_ZIPF).to_numpy() - 9)
        return Terms(
            spellings=terms["word"].to_list(),
            meanings=_meanings(terms),
            is_known=terms["zipf"].is_not_null().to_numpy(),
            keyness=np.log(terms["uses"].to_numpy() / max(len(tokens.ids), 1) / usual).clip(0),
            uses=sparse.csr_array(uses.minimum(1)),
            tokens=tokens,
            vocabulary=vocabulary,
        )

    @property
    def sizes(self) -> np.ndarray:
        """The number of texts that have each."""
        return self.uses.sum(axis=0)


def _tokens_of(sample: pl.DataFrame) -> tuple[Tokens, np.ndarray]:
    """Give the texts' words, and for each the number of its uses that may be in a name."""
    tokeniser = tokeniser_for(sample["text"])
    # As a hashtag, `@BlueAir` is opened into its words.
    parts = sample["text"], sample["names"].str.replace_all("@", "#", literal=True)
    texts, names = (words_of(tokeniser.split(each.to_arrow())) for each in parts)
    norms, listed = texts.norms, names.norms
    in_names = norms.words.replace_strict(listed.words, incidence(listed).sum(axis=0), default=0)
    not_in_lower_case = np.bincount(norms.ids, texts.cases != LOWER, len(norms.words))
    return norms, np.minimum(in_names.to_numpy(), not_in_lower_case)


def _group_by_stem(words: pl.DataFrame) -> pl.DataFrame:
    by_stem = words.sort(-pl.col("uses"), "word").group_by("stem", maintain_order=True)
    terms = by_stem.agg(pl.sum("uses"), pl.first("word", "zipf", "meaning"))
    common = terms.filter(pl.col("uses") >= _LEAST_TEXTS)
    return common.sort(-pl.col("uses"), "stem").head(_MOST_TERMS)


def _meanings(terms: pl.DataFrame) -> np.ndarray:
    """An unknown word starts as unlike every other. The words around it will say what it means."""
    meanings = np.zeros((len(terms), DIMENSIONS))
    is_known = terms["meaning"].is_not_null().to_numpy()
    meanings[is_known] = terms["meaning"].drop_nulls().to_numpy()
    for row, seed in zip(
        np.flatnonzero(~is_known), hash_words(terms["word"])[~is_known], strict=True
    ):
        meanings[row] = np.random.default_rng(seed).normal(size=DIMENSIONS)
    return unit_rows(meanings)
