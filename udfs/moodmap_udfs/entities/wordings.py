"""A number that a text shares with its retweets and copies, by which distinct texts are counted."""

import numpy as np
import pyarrow as pa

from moodmap_udfs.kernels.distinct_words import MENTION, PUNCTUATION
from moodmap_udfs.kernels.hashes import hash_tweets
from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.text.tokens import split
from moodmap_udfs.text.vocabulary import LINK
from moodmap_udfs.text.words import Words, words_of

WORDING_VERSION = 2  # 1 did not heed the order of the words
_UNSAID = (MENTION, LINK, "rt", "via")


def text_fingerprints(words: Words) -> np.ndarray:
    """Hash each tweet's words and emoji in order, but not its links, mentions or `RT`."""
    tokens, norms = words.norms, words.norms.vocabulary
    is_said = ~(norms.is_in(_UNSAID) | norms.has_shape(PUNCTUATION))
    hashes = hash_tweets(norms.hashes * is_said, tokens.ids, tokens.offsets)
    return (hashes >> np.uint64(1)).view(np.int64)


def add_wordings(batch: pa.RecordBatch) -> Columns:
    return {"wording": text_fingerprints(words_of(split(batch["text"])))}
