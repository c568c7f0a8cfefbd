"""Give each tweet the theme of which it has the most phrases."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.text.alphabet import HAN
from moodmap_udfs.text.phrases import Phrases
from moodmap_udfs.text.tokens import split
from moodmap_udfs.text.words import words_of

NO_THEME = 0
UNSPACED = rf"[{HAN}\p{{Hiragana}}\p{{Katakana}}\p{{Thai}}]"  # no space marks these words' ends


@dataclass(frozen=True)
class ThemeFinder:
    """Both tables have a row for each `form` of a `phrase`, with its `theme` and its `weight`."""

    spaced: pl.DataFrame  # found as whole words
    unspaced: pl.DataFrame  # found anywhere in a text

    def __call__(self, batch: pa.RecordBatch) -> Columns:
        """A tweet that the model could not read, and so has no emotion, has no theme either."""
        themes = self.find(batch["text"]) * np.asarray(batch["emotion"].is_valid())
        return {"theme": pa.array(themes, mask=themes == NO_THEME)}

    def find(self, texts: pa.Array) -> np.ndarray:
        """A phrase counts once in a text. Between equals, the earlier theme wins."""
        found = pl.concat([self._whole_words(texts), self._runs_of_letters(texts)])
        once = found.filter(pl.struct("tweet", "phrase").is_first_distinct())
        tweets, themes, weights = (once[name].to_numpy() for name in ("tweet", "theme", "weight"))
        width = themes.max(initial=0) + 1
        scores = np.bincount(tweets * width + themes, weights, len(texts) * width)
        return scores.reshape(len(texts), width).argmax(axis=1).astype(np.int32)

    def _whole_words(self, texts: pa.Array) -> pl.DataFrame:
        if self.spaced.is_empty():
            return _uses(self.spaced, [], [])
        starts, _, rows = self._phrases.find(words := words_of(split(texts)))
        return _uses(self.spaced, rows, words.written.tweet_at(starts))

    def _runs_of_letters(self, texts: pa.Array) -> pl.DataFrame:
        if self.unspaced.is_empty():
            return _uses(self.unspaced, [], [])
        forms = self.unspaced["form"]
        runs = (
            pl.Series(texts).str.to_lowercase().str.extract_many(forms.to_list(), overlapping=True)
        )
        found = runs.to_frame("form").with_row_index("tweet").explode("form").drop_nulls()
        rows = found["form"].replace_strict(forms, range(len(forms)), return_dtype=pl.UInt32)
        return _uses(self.unspaced, rows.to_numpy(), found["tweet"].to_numpy())

    @cached_property
    def _phrases(self) -> Phrases:
        return Phrases(words_of(split(self.spaced["form"])).norms)


def _uses(forms: pl.DataFrame, rows: np.ndarray | list, tweets: np.ndarray | list) -> pl.DataFrame:
    chosen = forms.drop("form")[np.asarray(rows, np.int64)]
    return chosen.with_columns(tweet=np.asarray(tweets, np.int64))
