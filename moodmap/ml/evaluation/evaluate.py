"""Measure a stored model on labelled tweets."""

from dataclasses import replace
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from moodmap.errors import InputError
from moodmap.ml.evaluation.emoji_agreement import agreement
from moodmap.ml.evaluation.metrics import measure
from moodmap.ml.labelling.dataset import TEST, make_dataset
from moodmap.ml.labelling.hashtag_dictionary import Hashtags, read_hashtags
from moodmap.ml.model_folders import ModelSource, load_model
from moodmap.options import LabelOptions, tuples_of
from moodmap.spark.columns import looked_up, with_text_in
from moodmap.spark.one_pass import one_pass
from moodmap_udfs.emotions import NEUTRAL, POLARITY_NAMES, polarities_of, valence_of
from moodmap_udfs.model import Answer, Model
from moodmap_udfs.scorers.symbols import Symbols
from moodmap_udfs.tokenisers import Tokeniser


def evaluate(
    tweets: DataFrame, model: ModelSource = None, *, text_column: str = "text", **options: Any
) -> dict[str, Any]:
    """Return what `metrics.json` holds. The options are those of `moodmap evaluate`."""
    tweets = with_text_in(tweets, text_column)
    loaded, labelling = load_model(model), LabelOptions(**tuples_of(options, "label"))
    require_whole_hashtags(loaded.tokeniser, labelling)
    scored, hashtags = loaded, Hashtags({}, [])
    if not labelling.label_column:
        uses_own = loaded.label_tags and not labelling.hashtags
        hashtags = (
            Hashtags(dict(loaded.label_tags), []) if uses_own else read_hashtags(labelling.hashtags)
        )
        # The tags are the answers, so the model may neither see them nor let them decide.
        scored = replace(
            loaded, label_tags={**loaded.label_tags, **hashtags.label_of}, deciding_tags=()
        )
    examples = make_dataset(tweets, labelling, hashtags, languages=tuple(loaded.languages), seed=0)
    rows = examples.rows.where(F.col("fold") == TEST) if examples.is_split else examples.rows
    metrics = score_examples(scored, rows, examples.labels)
    return metrics | {
        "measured_on": "the tweets given",
        "model": loaded.id,
        "rows": examples.summary(),
    }


def require_whole_hashtags(tokeniser: Tokeniser, labelling: LabelOptions) -> None:
    if tokeniser.cuts_hashtags and not labelling.label_column:
        raise InputError(
            f"The tokeniser {tokeniser.name} cuts hashtags into words, so they cannot be kept from "
            "the model. Give labels with --label-column."
        )


def score_examples(model: Model, examples: DataFrame, labels: list[str]) -> dict[str, Any]:
    """Compare the model's answers with `label`, an index of `labels`.

    Where those have no Neutral, a model that can say it is held to its likeliest other answer.
    """
    wanted = [label.lower() for label in labels]
    polarities = polarities_of(labels) if model.quadrant_of else None
    are_feelings = bool(model.feelings) and not set(wanted).isdisjoint(model.feelings)
    known = [*model.feelings, NEUTRAL] if are_feelings else model.emotions
    answers = _answers(model, known, wanted, polarities)
    if unknown := [label for label in labels if label.lower() not in answers.values()]:
        raise InputError(
            f"The model never answers {unknown[0]!r}; its labels are {', '.join(known)}. "
            "Choose or rename labels with --label, or train a model on them."
        )
    if answers.get("neutral") not in wanted and NEUTRAL not in model.labels:
        model = replace(model, says_neutral=False)
        answers.pop("neutral", None)
    spelt = {label.lower(): label for label in known}
    others = [answer for answer in dict.fromkeys(answers.values()) if answer not in wanted]
    index_of = {label: [*wanted, *others].index(answer) for label, answer in answers.items()}
    cores = examples.sparkSession.sparkContext.defaultParallelism
    asked: Answer = "feeling" if are_feelings else "side" if polarities else "emotion"
    answer = F.coalesce("feeling", "emotion") if are_feelings else F.col("emotion")
    predictions = (
        one_pass(examples.repartition(cores), model, confidence_in=asked)
        .result()
        .where(F.col("emotion").isNotNull())
        .withColumn("prediction", looked_up(F.lower(answer), index_of))
    )
    metrics = measure(predictions, [*labels, *(spelt.get(other, other) for other in others)])
    if model.scorer.kind == Symbols.kind:
        given = {label: index for label, index in index_of.items() if index < len(labels)}
        metrics["symbols"] = agreement(examples, given)
    return metrics


def _answers(
    model: Model, known: list[str], wanted: list[str], polarities: list[int] | None
) -> dict[str, str]:
    """Put each of the model's labels in the terms of the given ones: itself, quadrant or side."""
    answers = {label: label for label in known}
    if polarities:
        names = POLARITY_NAMES | dict(zip(polarities, wanted, strict=True))
        answers = {label: names[valence_of(model.quadrant_of.get(label))] for label in answers}
    elif set(wanted) & set(map(str.lower, model.quadrant_of.values())):
        answers |= model.quadrant_of
    return {label.lower(): answer.lower() for label, answer in answers.items()}
