"""A theme, and the forms in which its phrases are sought."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import polars as pl

from moodmap.analysis.themes.meanings import forms_of
from moodmap_udfs.analysis.theme_finder import UNSPACED, ThemeFinder
from moodmap_udfs.text.tokens import split
from moodmap_udfs.text.words import words_of

_MOST_INFLECTED = 3  # words at the end of a phrase; each multiplies its forms
_HALVING_RANK = 8  # the phrase at this place in its list counts half as much as the first


class Theme(NamedTuple):
    name: str
    phrases: Sequence[str]  # the most telling first


def finder_of(themes: Sequence[Theme]) -> ThemeFinder:
    """The themes are numbered from 1."""
    listed = pl.DataFrame(
        [
            (phrase.lower(), number, _HALVING_RANK / (_HALVING_RANK + rank))
            for number, theme in enumerate(themes, 1)
            for rank, phrase in enumerate(theme.phrases)
        ],
        {"form": pl.String, "theme": pl.Int32, "weight": pl.Float32},
        orient="row",
    ).with_row_index("phrase")
    is_unspaced = pl.col("form").str.contains(UNSPACED)
    spaced = listed.filter(~is_unspaced)
    others = spaced.with_columns(pl.Series("form", _inflect(spaced["form"]), pl.List(pl.String)))
    # Where two phrases have a form in common, the one that is written so gets it.
    forms = pl.concat([spaced, others.explode("form").drop_nulls()])
    return ThemeFinder(forms, listed.filter(is_unspaced))


def words_in(phrases: pl.Series) -> list[list[str]]:
    return words_of(split(phrases)).norms.to_lists().to_list()


def _inflect(phrases: pl.Series) -> Iterator[list[str]]:
    cut = words_in(phrases)
    forms = forms_of({word for words in cut for word in words}) if cut else {}
    for words in cut:
        start, end = words[:-_MOST_INFLECTED], words[-_MOST_INFLECTED:]
        choices = product(*(forms.get(word, [word]) for word in end))
        yield [" ".join([*start, *choice]) for choice in choices]
