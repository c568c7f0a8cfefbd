"""A number that a text shares with its retweets and copies, by which distinct texts are counted."""

import numpy as np
import pyarrow as pa

from moodmap_udfs.entities.words import Words, words_of
from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.text.tokens import LINK, MENTION, split

WORDING_VERSION = 1
_UNSAID = f"^(?:{MENTION}|{LINK}|rt|via|[[:punct:]“”–—]+)$"


def text_fingerprints(words: Words) -> np.ndarray:
    """Add up the hashes of each tweet's words and emoji, but not its links, mentions or `RT`."""
    norms = words.norms
    said = words.hashes * ~norms.words.str.contains(_UNSAID).to_numpy()
    sums = np.zeros(len(norms.ids) + 1, np.uint64)
    np.cumsum(said.take(norms.ids), out=sums[1:])
    return (np.diff(sums.take(norms.offsets)) >> np.uint64(1)).view(np.int64)


def add_wordings(batch: pa.RecordBatch) -> Columns:
    wordings = text_fingerprints(words_of(split(batch["text"])))
    return {"wording": pa.array(wordings, mask=batch["text"].is_null().to_numpy(False))}
