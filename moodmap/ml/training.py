"""From tweets and a recipe to a model, with its metrics and its sentiment dictionary."""

from dataclasses import asdict, fields, replace
from functools import partial
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StringType

from moodmap.errors import InputError
from moodmap.ml.classifiers import classifier
from moodmap.ml.evaluation.evaluate import evaluate, require_whole_hashtags, score_examples
from moodmap.ml.labelling.dataset import (
    TEST,
    TRAIN,
    VALIDATION,
    Examples,
    NoLabelsError,
    capped,
    family_fold,
    make_examples,
)
from moodmap.ml.labelling.hashtag_dictionary import Hashtags, read_hashtags
from moodmap.ml.lexicons.loading import build_featuriser, build_tokeniser, expanded
from moodmap.ml.lexicons.sentiment_dictionary import SAMPLE, sentiment_dictionary
from moodmap.ml.model_folders import bundled_model, bundled_network
from moodmap.ml.recipe import Recipe, read_recipe
from moodmap.ml.training_set import Course
from moodmap.ml.tuning import Tuner
from moodmap.options import LabelOptions, RecipeOptions, tuples_of
from moodmap.resources import require
from moodmap.spark.arrow import collected, with_computed
from moodmap.spark.columns import require_text
from moodmap.spark.session import materialised
from moodmap.storage.transaction import to_json
from moodmap_udfs.model import Model
from moodmap_udfs.text.language_check import is_chinese
from moodmap_udfs.training.dataset_batches import Reader, describe

_MOST_UNLABELLED = 200_000


def train(
    tweets: DataFrame,
    *,
    recipe: str = "default",
    unlabelled: DataFrame | None = None,
    **options: Any,
) -> Model:
    """Train on tweets with a `text`. The options are those of `moodmap train`."""
    options = tuples_of(options, "language", "lexicon", "label")
    names = [field.name for field in fields(RecipeOptions)]
    overrides = RecipeOptions(**{name: options.pop(name) for name in names if name in options})
    trainer = Trainer(read_recipe(recipe, overrides), LabelOptions(**options))
    return trainer.train(tweets, unlabelled)


class Trainer:
    """Making one reads every file that training needs, so it fails before any tweet is read."""

    def __init__(self, recipe: Recipe, labelling: LabelOptions) -> None:
        if labelling.hashtags and labelling.label_column:
            raise InputError("Give --hashtags or --label-column, not both.")
        if recipe.test_share and (labelling.split_column or labelling.fold_column):
            raise InputError("Give --test-share or a column of folds, not both.")
        if is_chinese(recipe.languages) and recipe.tokeniser == "tweets" and labelling.label_column:
            recipe = recipe.changed({"tokeniser": "chinese"})  # or each clause would be one word
        for package in _packages_for(recipe):
            require(package, "This recipe")
        self.recipe, self.labelling = recipe, labelling
        tokeniser = build_tokeniser(recipe)
        require_whole_hashtags(tokeniser, labelling)
        self.featuriser = build_featuriser(recipe, tokeniser)
        self.hashtags = (
            Hashtags({}, []) if labelling.label_column else read_hashtags(labelling.hashtags)
        )
        self.reader = Reader(tokeniser, self.hashtags.label_of)

    def examples(self, tweets: DataFrame) -> Examples:
        recipe, seed = self.recipe, self.recipe.seed
        ways: dict[str, Any] = {"languages": recipe.languages, "seed": seed, "folds": recipe.folds}
        examples = make_examples(tweets, self.labelling, self.hashtags, **ways)
        if examples.foreign > examples.counts.total() / 2:
            raise InputError(
                f"Most labelled tweets are not in {', '.join(recipe.languages)}, so the model "
                "would refuse their like. Name their language with --language, or for Chinese give "
                "--recipe reviews."
            )
        if examples.is_split and not {TRAIN, TEST} <= set(examples.folds):
            raise InputError(
                f"{self.labelling.split_column} must have rows of both train and test."
            )
        if recipe.test_share:
            is_test = family_fold(seed + 3, 10_000) < 10_000 * recipe.test_share
            examples = _refolded(examples, F.when(is_test, TEST).otherwise(TRAIN))
        if recipe.encoder and not examples.is_split:
            # Five fine-tunings would take hours.
            is_last = F.col("fold") == examples.folds[-1]
            examples = _refolded(examples, F.when(is_last, TEST).otherwise(TRAIN))
        if examples.is_split and VALIDATION not in examples.folds:
            is_carved = (F.col("fold") == TRAIN) & (family_fold(seed + 1, 8) == 0)
            examples = _refolded(examples, F.when(is_carved, VALIDATION).otherwise(F.col("fold")))
        examples = capped(examples, recipe.max_per_label, seed)
        _check_learnable(examples)
        return examples

    def course(self, examples: Examples, unlabelled: DataFrame | None = None) -> Course:
        featuriser = self.featuriser
        if unlabelled:
            unlabelled = self._unseen(unlabelled, examples)
            if self.recipe.features.expand_lexicon and self.recipe.features.lexicon:
                texts = collected(unlabelled)["text"].to_arrow()
                featuriser = expanded(featuriser, self.reader.read(texts))
        return Course(examples, self.recipe, self.reader, featuriser, unlabelled)

    def train(self, tweets: DataFrame, unlabelled: DataFrame | None = None) -> Model:
        if self.recipe.model:
            return self._measured(bundled_model(self.recipe.model), tweets)
        examples, label_tags = self.examples(tweets), self.hashtags.label_of
        course = self.course(examples, unlabelled)
        model, metrics = self._fit(course)
        deciding = [tag for tag in self.hashtags.deciding if label_tags[tag] in examples.labels]
        # Hashtags give no example of a neutral tweet. The bundled model has seen many, in English.
        borrows_neutral = bool(label_tags) and self.recipe.languages == ("en",)
        metrics |= {
            "measured_on": "the test split" if examples.is_split else "held-out folds",
            "rows": examples.summary(),
            "recipe": self.recipe.model_dump(exclude={"compare"}),
        }
        if new_words := course.featuriser.features.get("new_words"):
            metrics["new_words"] = new_words
        sample = examples.rows.select("text").orderBy(F.xxhash64("text")).limit(SAMPLE)
        dictionary = sentiment_dictionary(model, collected(sample)["text"].to_list())
        return replace(
            model,
            deciding_tags=deciding,
            says_neutral=borrows_neutral,
            neutral_scorer=bundled_network() if borrows_neutral else None,
            reports={"metrics.json": to_json(metrics), "dictionary.json": to_json(dictionary)},
        )

    def _fit(self, course: Course) -> tuple[Model, dict[str, Any]]:
        recipe, reader = self.recipe, self.reader
        model_of = partial(
            Model,
            labels=course.labels,
            languages=recipe.languages,
            label_tags=reader.label_tags,
            tokeniser=reader.tokeniser,
        )
        if recipe.encoder:
            from moodmap.ml.vectorise.fine_tuned import fit_encoder

            scorer, temperature = fit_encoder(course, recipe.encoder)
            model = model_of(scorer, temperature=temperature)
            test = course.examples.rows.where(F.col("fold") == TEST)
            return model, score_examples(model, test, course.labels)
        tuned = Tuner(course).tune(*recipe.classifiers)
        return model_of(tuned.fitted.scorer, temperature=tuned.temperature), tuned.metrics

    def _measured(self, model: Model, tweets: DataFrame) -> Model:
        """With nothing to fit, labels serve only to measure by, and need not be there."""
        try:
            metrics = evaluate(tweets, model, **asdict(self.labelling))
        except NoLabelsError:
            if self.labelling.label_column:
                raise
            return model
        return replace(model, reports={"metrics.json": to_json(metrics)})

    def _unseen(self, unlabelled: DataFrame, examples: Examples) -> DataFrame:
        """Sample texts that are no copy of an example, so that no fold's test tweets are learnt."""
        require_text(unlabelled)
        draw = F.xxhash64("text", F.lit(self.recipe.seed))
        sample = unlabelled.select("text").dropna().orderBy(draw).limit(_MOST_UNLABELLED)
        keyed = with_computed(
            sample, partial(describe, languages=self.recipe.languages), family=StringType()
        )
        others = keyed.join(examples.rows.select("family"), "family", how="left_anti")
        return materialised(others.select("text").repartition(1).sortWithinPartitions(draw))


def _packages_for(recipe: Recipe) -> list[str]:
    features = recipe.features
    uses_tags = features.only_tags or features.tag_ngrams or features.expand_lexicon
    return [
        *(each for name in recipe.classifiers for each in getattr(classifier(name), "NEEDS", ())),
        *["torch"] * bool(recipe.encoder),
        *["imblearn"] * recipe.smote,
        *["textblob"] * bool(uses_tags and not is_chinese(recipe.languages)),
    ]


def _refolded(examples: Examples, fold: Column) -> Examples:
    return replace(examples.with_rows(examples.rows.withColumn("fold", fold)), is_split=True)


def _check_learnable(examples: Examples) -> None:
    if len(examples.labels) < 2:
        raise InputError(
            f"Every labelled tweet is {examples.labels[0]}. Give tweets of two labels or more."
        )
    if examples.is_split and not {VALIDATION, TEST} <= set(examples.folds):
        raise InputError("There are too few tweets to hold some out for tuning. Give more.")
    for index, name in enumerate(examples.labels):
        by_fold = {fold: n for (label, fold), n in examples.counts.items() if label == index}
        if TRAIN not in by_fold if examples.is_split else len(by_fold) < 2:
            raise InputError(
                f"The label {name!r} has {sum(by_fold.values())} distinct tweets, too few "
                "to both learn from and hold out. Give more of them, or choose labels with --label."
            )
