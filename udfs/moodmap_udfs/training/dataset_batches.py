"""Batches of tweets on their way to being learnt from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from moodmap_udfs.annotate import language_codes
from moodmap_udfs.features.featuriser import Featuriser
from moodmap_udfs.features.preparation import prepare
from moodmap_udfs.runtime.batches import Columns, Parcel
from moodmap_udfs.scorers import Scorer
from moodmap_udfs.spaces import Space
from moodmap_udfs.text.label_tags import hashtag_labels
from moodmap_udfs.text.language_check import is_chinese, is_foreign
from moodmap_udfs.text.model_input import Reading
from moodmap_udfs.text.near_duplicates import copy_keys
from moodmap_udfs.text.tokens import normalise, tokenise
from moodmap_udfs.tokenisers import Tokeniser
from moodmap_udfs.training import ml_vectors


def label_by_tags(
    batch: pa.RecordBatch, *, label_tags: Mapping[str, str], labels: Sequence[str]
) -> Columns:
    return {"tagged": hashtag_labels(tokenise(batch["text"]), label_tags, labels)}


def describe(batch: pa.RecordBatch, *, languages: Sequence[str]) -> Columns:
    """Give each tweet its copy keys, and whether it is foreign."""
    tokeniser = Tokeniser("chinese") if is_chinese(languages) else Tokeniser()
    tokens = normalise(tokeniser.split(batch["text"]))
    keys = copy_keys(tokens)
    # A tweet of emoji alone has no words to be known by.
    symbols = tokens.without(tokens.words.str.contains("^[#a-zA-Z]")).to_lists().list.join(" ")
    has_words = keys["wording"] != ""
    return {
        "wording": keys["wording"].zip_with(has_words, symbols),
        "family": keys["family"].zip_with(has_words, symbols),
        "is_foreign": is_foreign(tokens, language_codes(batch), languages),
    }


@dataclass(frozen=True)
class Reader:
    """Reads batches as the model in training will: by its tokeniser, and without its label tags."""

    tokeniser: Tokeniser
    label_tags: Mapping[str, str]

    def read(self, texts: pa.Array) -> Reading:
        return Reading(self.tokeniser.split(texts), self.label_tags)

    def hashed(self, batch: pa.RecordBatch, *, part: Parcel[Featuriser]) -> Columns:
        features = part.opened().extract(self.read(batch["text"]))
        return {"features": ml_vectors.to_arrow(features.matrix())}

    def words(self, batch: pa.RecordBatch, *, part: Parcel[Featuriser]) -> Columns:
        return {"words": prepare(self.read(batch["text"]).forms, part.opened().features).to_lists()}

    def placed(self, batch: pa.RecordBatch, *, part: Parcel[Space]) -> Columns:
        return {"features": ml_vectors.to_arrow(part.opened().vectors(self.read(batch["text"])))}

    def scored(self, batch: pa.RecordBatch, *, part: Parcel[Scorer]) -> Columns:
        return ml_vectors.scored(part.opened().scores(self.read(batch["text"])))
