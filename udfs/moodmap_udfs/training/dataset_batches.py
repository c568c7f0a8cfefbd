"""Batches of tweets on their way to being learnt from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from moodmap_udfs.features.featuriser import Featuriser
from moodmap_udfs.features.preparation import norms_for, prepare
from moodmap_udfs.lang import language_of
from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.runtime.broadcast import BroadcastModel
from moodmap_udfs.scorers import Scorer
from moodmap_udfs.spaces import Vectoriser
from moodmap_udfs.text.label_tags import hashtag_labels
from moodmap_udfs.text.language_check import judge_languages, language_codes
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.near_duplicates import copy_keys
from moodmap_udfs.text.tokens import tokenise
from moodmap_udfs.tokenisers import Tokeniser
from moodmap_udfs.training import ml_vectors


def label_by_tags(
    batch: pa.RecordBatch, *, label_tags: Mapping[str, str], labels: Sequence[str]
) -> Columns:
    return {"tagged": hashtag_labels(tokenise(batch["text"]), label_tags, labels)}


def describe(batch: pa.RecordBatch, *, languages: Sequence[str]) -> Columns:
    """Give each tweet its copy keys, and whether it is foreign."""
    tokeniser = Tokeniser(language_of(languages[0]).tokeniser)
    seen = ModelInput(tokeniser.split(batch["text"]), {})
    tokens, judged = seen.whole_norms, judge_languages(seen, language_codes(batch), languages)
    keys = copy_keys(tokens)
    # A tweet of emoji alone has no words to be known by.
    symbols = tokens.without(tokens.words.str.contains("^[#a-zA-Z]")).to_lists().list.join(" ")
    has_words = keys["dedup_key"] != ""
    return {
        "dedup_key": keys["dedup_key"].zip_with(has_words, symbols),
        "prefix_group": keys["prefix_group"].zip_with(has_words, symbols),
        "is_foreign": judged.is_foreign,
        "seems_foreign": judged.seems_foreign,
    }


@dataclass(frozen=True)
class TrainingTokeniser:
    """Reads batches as the model in training will: by its tokeniser, and without its label tags."""

    tokeniser: Tokeniser
    label_tags: Mapping[str, str]

    def read(self, texts: pa.Array) -> ModelInput:
        return ModelInput(self.tokeniser.split(texts), self.label_tags)

    def hashed(self, batch: pa.RecordBatch, *, part: BroadcastModel[Featuriser]) -> Columns:
        features = part.get().extract(self.read(batch["text"]))
        return {"features": ml_vectors.to_arrow(features.matrix())}

    def words(self, batch: pa.RecordBatch, *, part: BroadcastModel[Featuriser]) -> Columns:
        features = part.get().features
        norms = norms_for(self.read(batch["text"]), features)
        return {"words": prepare(norms, features).to_lists()}

    def vectorise(self, batch: pa.RecordBatch, *, part: BroadcastModel[Vectoriser]) -> Columns:
        return {"features": ml_vectors.to_arrow(part.get().vectors(self.read(batch["text"])))}

    def score(self, batch: pa.RecordBatch, *, part: BroadcastModel[Scorer]) -> Columns:
        return ml_vectors.score_columns(part.get().scores(self.read(batch["text"])))
