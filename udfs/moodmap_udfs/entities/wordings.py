"""A number that a text shares with its retweets and copies, by which distinct texts are counted."""

import numpy as np
import pyarrow as pa

from moodmap_udfs.entities.words import Words, words_of
from moodmap_udfs.hashing import hash_sequences
from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.text.tokens import LINK, MENTION, split

WORDING_VERSION = 2  # 1 did not heed the order of the words
_UNSAID = f"^(?:{MENTION}|{LINK}|rt|via|[[:punct:]“”–—]+)$"


def text_fingerprints(words: Words) -> np.ndarray:
    """Hash each tweet's words and emoji in order, but not its links, mentions or `RT`."""
    said = words.norms.without(words.norms.words.str.contains(_UNSAID))
    hashes = hash_sequences(words.hashes.take(said.ids), said.offsets)
    return (hashes >> np.uint64(1)).view(np.int64)


def add_wordings(batch: pa.RecordBatch) -> Columns:
    return {"wording": text_fingerprints(words_of(split(batch["text"])))}
