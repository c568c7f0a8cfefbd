"""Why one text gets its emotion. Needs no Spark."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap.entities.alias_files import read_aliases
from moodmap.entities.engine_choice import engine_files, suited_to
from moodmap.errors import InputError
from moodmap.ml.model_folders import ModelSource, load_model
from moodmap.options import NerOptions
from moodmap_udfs.annotate import entities_of
from moodmap_udfs.emotions import NEUTRAL
from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.engines import Engine
from moodmap_udfs.entities.engines.accurate import Accurate
from moodmap_udfs.entities.sides import with_sides
from moodmap_udfs.model import Model
from moodmap_udfs.scorers import MULTITASK
from moodmap_udfs.text.label_tags import is_label_tag
from moodmap_udfs.text.masks import UNMASKED
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import Tokens, split
from moodmap_udfs.tokenisers import Tokeniser

_MAX_CHARACTERS = 30_000
_MOST_WEIGHED = 200  # each word costs one more scoring of the text
_SLOW_TOKENS = 40_000  # a slow model reads about so many in ten seconds
_MOST_SHOWN = 8
_LEAST_EFFECT = 0.01


@dataclass(frozen=True)
class Explanation:
    """`emotion` is None for a text in a language that the model does not know."""

    emotion: str | None
    quadrant: str | None
    confidence: float | None
    basis: str | None
    words: list[tuple[str, float]]  # how much of the confidence is lost without each
    entities: list[dict[str, Any]]
    language: str | None = None
    feeling: str | None = None


def explain(text: str, model: ModelSource = None) -> Explanation:
    """Classify one text, and find its entities and the words that decided it."""
    if not text.strip() or len(text) > _MAX_CHARACTERS:
        raise InputError(f"Give a text of 1 to {_MAX_CHARACTERS:,} characters.")
    text = text.encode(errors="replace").decode()
    loaded, texts = load_model(model), pa.array([text])
    seen = loaded.read(written := loaded.tokeniser.split(texts))
    columns = loaded.classify(texts, seen, pl.Series([None], dtype=pl.String))
    [verdict] = pa.table(dict(columns)).to_pylist()
    if verdict["emotion"] is None:
        return Explanation(**verdict, words=[], entities=[])
    if verdict["basis"] == "hashtag":
        naming = {t: "" for t in loaded.deciding_tags if loaded.label_tags[t] == verdict["emotion"]}
        norms, ids = written.vocabulary.norms
        words = [(tag, 1.0) for tag in written.words.filter(is_label_tag(norms, naming)[ids])]
    else:
        words = _effects(loaded, seen, verdict["emotion"])
    is_own = loaded.scorer.kind == MULTITASK
    engine = Accurate(loaded) if is_own else _usual_engine(loaded.languages[0])
    seen = seen if loaded.tokeniser == Tokeniser() else ModelInput(split(texts), {})
    found = entities_of(texts, seen, engine, _usual_aliases())
    [entities] = with_sides(found, columns["emotion"], seen, loaded, columns)
    return Explanation(**verdict, words=words, entities=entities.as_py())


@cache
def _usual_engine(language: str) -> Engine:
    load, files, _ = engine_files(suited_to(NerOptions(), languages=[language]))
    return load(files)


@cache
def _usual_aliases() -> Aliases:
    return read_aliases(None, None)


def _effects(model: Model, seen: ModelInput, emotion: str) -> list[tuple[str, float]]:
    """Score the text without each of its words in turn, which suits any kind of classifier."""
    written = seen.whole.renamed(seen.whole.vocabulary.to_arrow())
    affordable = _SLOW_TOKENS // max(len(written.ids), 1) if model.is_slow else _MOST_WEIGHED
    left_out = list(dict.fromkeys(written.ids[~_is_masked(model, seen)].tolist()))
    left_out = left_out[: min(affordable, _MOST_WEIGHED)]
    variants = [written.ids, *(written.ids[written.ids != word] for word in left_out)]
    offsets = np.cumsum([0, *map(len, variants)], dtype=np.int32)
    by_label, neutral = model.probabilities(
        model.read(Tokens(written.vocabulary, np.concatenate(variants), offsets))
    )
    is_gated = emotion == NEUTRAL and NEUTRAL not in model.labels
    probability = (
        neutral if is_gated else by_label[:, list(model.labels).index(emotion)] * (1 - neutral)
    )
    effects = zip(
        written.vocabulary[np.array(left_out, int)].to_list(),
        (probability[0] - probability[1:]).tolist(),
        strict=True,
    )
    strongest = sorted(effects, key=lambda pair: -pair[1])[:_MOST_SHOWN]
    return [(word, round(effect, 3)) for word, effect in strongest if effect >= _LEAST_EFFECT]


def _is_masked(model: Model, seen: ModelInput) -> np.ndarray:
    """Mark the tokens that the model cannot tell from other names, and so that decide nothing."""
    tokens = np.arange(len(seen.whole.ids))
    if (masks := getattr(model.scorer, "masks", None)) is None:
        return np.zeros(len(tokens), bool)
    words = seen.whole_words
    is_read = (masks.of(words) == UNMASKED) & ~words.is_possessive
    return ~np.isin(tokens, seen.for_each_word(tokens)[is_read])
