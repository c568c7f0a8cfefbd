"""Tagged tweets as the student reads them: in batches, and cased afresh each time."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from moodmap_udfs.entities.bio_labels import OUTSIDE, TAGS
from moodmap_udfs.entities.windows import Sheet
from moodmap_udfs.entities.words import LOWER, MIXED, TITLE, UNCASED, UPPER, words_of
from moodmap_udfs.text.tokens import Tokens, places_in_lists, split

# The share of tweets that are lower-cased, that have only their names so, and that are
# written as a shout or as a headline.
_RECASED = np.cumsum([0.16, 0.08, 0.03, 0.04])


def pack_chances(chances: np.ndarray, tokens: Tokens) -> pl.Series:
    """Store each tweet's chances as bytes."""
    octets = np.round(chances * 255).astype(np.uint8)
    return pl.Series([each.tobytes() for each in np.split(octets, tokens.offsets[1:-1])])


def unpack_chances(packed: pl.Series) -> np.ndarray:
    return np.frombuffer(b"".join(packed), np.uint8).reshape(-1, len(TAGS))


@dataclass(frozen=True)
class Batch:
    sheet: Sheet
    form_ids: np.ndarray  # of the sheet's forms, among those of all lessons
    chances: np.ndarray


class Lessons:
    """Tweets with their `text`, packed `chances`, and the `times` that an epoch shows each."""

    def __init__(self, tweets: pl.DataFrame) -> None:
        words = words_of(split(tweets["text"].to_arrow()))
        self.forms = words.forms.renamed(words.forms.words)
        self.cases, self.tag_places, self.kinds = words.cases, words.tag_places, words.kinds
        self.chances, self.times = unpack_chances(tweets["chances"]), tweets["times"].to_numpy()
        self.is_name = self.chances[:, OUTSIDE] < 128

    def epoch(self, size: int, random: np.random.Generator) -> list[np.ndarray]:
        times = (self.times + random.random(len(self.times))).astype(int)
        tweets = random.permutation(np.repeat(np.arange(len(times)), times))
        return np.array_split(tweets, 1 + len(tweets) // size)

    def batch(self, tweets: np.ndarray, random: np.random.Generator) -> Batch:
        positions, lengths = self.forms.positions_in(tweets), self.forms.lengths[tweets]
        form_ids, ids = np.unique(self.forms.ids[positions], return_inverse=True)
        forms = Tokens(self.forms.words.gather(form_ids), ids, np.append(0, lengths.cumsum()))
        casing = np.repeat(np.searchsorted(_RECASED, random.random(len(tweets))), lengths)
        cases, is_later = self.cases[positions], places_in_lists(lengths) > 0
        recased = np.select(
            [
                cases == UNCASED,
                (casing == 0) | ((casing == 1) & self.is_name[positions] & is_later),
                (casing == 2) & np.isin(cases, [LOWER, TITLE, MIXED]),
                (casing == 3) & (cases == LOWER),
            ],
            [UNCASED, LOWER, UPPER, TITLE],
            cases,
        )
        sheet = Sheet.of_parts(forms, recased, self.tag_places[positions], self.kinds[positions])
        chances = self.chances[positions].astype(np.float32)
        return Batch(sheet, form_ids, chances / chances.sum(axis=1, keepdims=True))
