"""Build the table of words that themes are learnt with. It needs the group `models`.

python scripts/build_word_meanings.py
"""

from pathlib import Path

import numpy as np
import polars as pl
import rjieba
import Stemmer
import wordfreq
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from moodmap.analysis.themes.meanings import DIMENSIONS, TABLE, unit_rows
from moodmap.ml.model_folders import bundled_network
from moodmap.spark.session import start_session
from moodmap.spark.stop_words import stop_words
from moodmap_udfs.text.masks import MASKS, Masks

_ENGLISH, _MULTILINGUAL = "minishlab/potion-base-8M", "minishlab/potion-multilingual-128M"
_LANGUAGES = {  # with the number of their commonest words
    "en": ("english", 36_000),
    "zh": ("chinese", 24_000),
    "es": ("spanish", 7_000),
    "pt": ("portuguese", 7_000),
    "fr": ("french", 7_000),
    "de": ("german", 7_000),
    "it": ("italian", 7_000),
    "ar": ("arabic", 7_000),
}
_LIKE_A_LISTED_WORD = {_ENGLISH: 0.7, _MULTILINGUAL: 0.62}  # as cosines
_GRAMMAR = 5.7  # outside English, a word of a greater Zipf frequency is taken for a stop word
_NOUNS_AND_VERBS = ["n", "nz", "s", "v", "vn"]  # by jieba's tags
_STEPS = 40  # in a vector's length; more would only make the file larger


class WordVectors:
    def __init__(self, name: str) -> None:
        self.name = name
        self._pieces = load_file(hf_hub_download(name, "model.safetensors"))["embeddings"]
        self._tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))

    def of(self, words: list[str]) -> np.ndarray:
        cuts = (self._tokenizer.encode(word, add_special_tokens=False).ids for word in words)
        return unit_rows(np.array([self._pieces[ids].sum(axis=0) for ids in cuts]))


def build() -> None:
    start_session({})  # Spark ML has the stop words
    english, multilingual = WordVectors(_ENGLISH), WordVectors(_MULTILINGUAL)
    tables = [_table(code, english if code == "en" else multilingual) for code in _LANGUAGES]
    pl.concat(tables).write_parquet(TABLE, compression_level=19)


def _table(code: str, vectors: WordVectors) -> pl.DataFrame:
    name, count = _LANGUAGES[code]
    common, shares = pl.Series(wordfreq.top_n_list(code, count)), wordfreq.get_frequency_dict(code)
    words = common.filter(common.str.contains(r"^\p{L}+$")).to_list()
    frequencies = np.log10([shares[word] * 1e9 for word in words], dtype=np.float32)
    meanings, listed = vectors.of(words), _not_subjects()
    is_subject = (meanings @ vectors.of(list(filter(str.isascii, listed))).T).max(
        axis=1
    ) < _LIKE_A_LISTED_WORD[vectors.name]
    names = Masks(bundled_network().files()[MASKS]).lists["names"].to_list() if code == "en" else []
    is_subject &= ~np.isin(words, [*listed, *names, *(stop_words(name) if code != "ar" else [])])
    is_subject &= (frequencies < _GRAMMAR) | (code == "en")
    if code == "zh":
        is_subject &= np.isin([rjieba.tag(word)[-1][1] for word in words], _NOUNS_AND_VERBS)
    if code != "en":  # much of such a vector only says which language its word is in
        meanings -= meanings.mean(axis=0)
    steps = unit_rows(meanings[:, :DIMENSIONS]) * _STEPS * is_subject[:, None]
    return pl.DataFrame(
        {
            "word": words,
            "language": code,
            "stem": words if code == "zh" else Stemmer.Stemmer(name).stemWords(words),
            "zipf": frequencies,
            "is_subject": is_subject,
            "meaning": steps.round().astype(np.int8),
        }
    )


def _not_subjects() -> list[str]:
    lines = Path(__file__).with_name("not_subjects.txt").read_text("utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


if __name__ == "__main__":
    build()
