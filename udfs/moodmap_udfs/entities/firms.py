"""Names that their punctuation would cut short, such as `Marks & Spencer` and `McDonald's`.

No rule tells the first from `India & Pakistan`, or the second from `Canada's`, so they are listed.
"""

from functools import cache

import numpy as np

from moodmap_udfs.entities.bio_labels import TYPES
from moodmap_udfs.entities.spans import Spans
from moodmap_udfs.lang import listed_in
from moodmap_udfs.text.phrases import Phrases
from moodmap_udfs.text.tokens import split
from moodmap_udfs.text.words import Words, words_of


@cache
def firm_names() -> list[str]:
    return [name.strip() for line in listed_in("firms-en.txt") for name in line.split("|")]


def with_firms(tagged: Spans, words: Words) -> Spans:
    starts, ends, _ = _phrases().find(words)
    firms = Spans(starts, ends, np.full(len(starts), TYPES.index("ORG")))
    return tagged.overlaid(firms) if len(starts) else tagged


@cache
def _phrases() -> Phrases:
    return Phrases(words_of(split(firm_names())).norms)
