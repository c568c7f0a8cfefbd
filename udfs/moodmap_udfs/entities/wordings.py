"""A number that a text shares with its retweets and copies, by which distinct texts are counted."""

import numpy as np
import pyarrow as pa

from moodmap_udfs.entities.words import Words, words_of
from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.text.tokens import LINK, MENTION, split

_UNSAID = f"^(?:{MENTION}|{LINK}|rt|via|[[:punct:]“”–—]+)$"


def wordings_of(words: Words) -> np.ndarray:
    """Add up the hashes of each tweet's words and emoji, but not its links, mentions or `RT`."""
    forms = words.forms
    said = words.hashes * ~forms.words.str.contains(_UNSAID).to_numpy()
    sums = np.zeros(len(forms.ids) + 1, np.uint64)
    np.cumsum(said.take(forms.ids), out=sums[1:])
    return (np.diff(sums.take(forms.offsets)) >> np.uint64(1)).view(np.int64)


def add_wordings(batch: pa.RecordBatch) -> Columns:
    return {"wording": wordings_of(words_of(split(batch["text"])))}
