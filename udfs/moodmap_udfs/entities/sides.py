"""Give each entity its `towards`, and the emotion under which it is counted."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.emotions import TOWARDS, valence_of
from moodmap_udfs.entities.lists import ENTITY
from moodmap_udfs.model import Model
from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import offsets_of
from moodmap_udfs.towards import Targets

_UNKNOWN = -1
_SIDES = np.array([-1, 0, 1, 0])  # of each of TOWARDS, and of _UNKNOWN
_SAY_OF_HASHTAG = 2  # as a logit: no head sees the tag that decided a tweet's emotion


def with_sides(
    entities: pa.ListArray,
    emotions: pa.Array,
    seen: ModelInput,
    model: Model | None,
    found: Columns,
) -> pa.ListArray:
    """`found` is what the `model` makes of the tweets, whose `emotions` may be null."""
    uses, offsets = entities.flatten(), offsets_of(entities.value_lengths().fill_null(0).to_numpy())
    tweets = np.repeat(np.arange(len(entities), dtype=np.int32), np.diff(offsets))
    fields = dict(zip(uses.type.names, uses.flatten(), strict=True))
    if model and model.says_towards and "start" in fields:
        starts, ends = (fields[name].fill_null(0).to_numpy() for name in ("start", "end"))
        places = Targets(tweets, *seen.whole_words.between(tweets, starts, ends))
        fields |= _judged(places, emotions, seen, model, found)
    else:
        fields |= {"towards": pa.nulls(len(uses)), "emotion": emotions.take(tweets)}
    columns = [fields.get(field.name, pa.nulls(len(uses))).cast(field.type) for field in ENTITY]
    return pa.ListArray.from_arrays(
        offsets, pa.StructArray.from_arrays(columns, fields=list(ENTITY))
    )


def _judged(
    uses: Targets, emotions: pa.Array, seen: ModelInput, model: Model, found: Columns
) -> dict[str, pa.Array]:
    """An entity keeps its tweet's emotion, unless `towards` is on the other side."""
    names = pa.array(model.emotions)
    numbers = pc.index_in(emotions, names).fill_null(_UNKNOWN).to_numpy()
    label_sides = np.array([valence_of(model.quadrant_of.get(name)) for name in model.emotions])
    tweet_sides = np.append(label_sides, 0)[numbers]
    is_by_tag = np.asarray(pc.equal(found["basis"], "hashtag").fill_null(False))
    # Another model's emotions cannot be corrected by this one.
    is_read = np.asarray(pc.is_valid(found["emotion"])) & (
        (numbers >= 0) | np.asarray(emotions.is_null())
    )

    chosen = np.flatnonzero(is_read[uses.tweets] & (uses.firsts < uses.ends))
    tweets = uses.tweets[chosen]
    logits = model.towards(seen, Targets(tweets, uses.firsts[chosen], uses.ends[chosen]))
    tagged = np.flatnonzero(is_by_tag[tweets])
    logits[tagged, 1 + tweet_sides[tweets[tagged]]] += _SAY_OF_HASHTAG
    towards = np.full(len(uses.tweets), _UNKNOWN)
    towards[chosen] = logits.argmax(axis=1)

    turned = np.flatnonzero(_SIDES[towards] * tweet_sides[uses.tweets] < 0)
    by_label = model.probabilities(seen)[0][uses.tweets[turned]]
    is_own_side = label_sides[: by_label.shape[1]] == _SIDES[towards[turned], None]
    rows = uses.tweets.copy()
    rows[turned] = len(emotions) + (by_label + is_own_side).argmax(axis=1)
    return {
        "towards": pa.array(TOWARDS).take(pa.array(towards, mask=towards == _UNKNOWN)),
        "emotion": pa.concat_arrays([emotions.cast(pa.string()), names]).take(rows),
    }
