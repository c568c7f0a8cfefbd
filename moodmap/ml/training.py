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
    LabelledDataset,
    NoLabelsError,
    capped,
    group_fold,
    make_dataset,
)
from moodmap.ml.labelling.hashtag_dictionary import Hashtags, read_hashtags
from moodmap.ml.lexicons.loading import build_featuriser, build_tokeniser, expanded
from moodmap.ml.lexicons.sentiment_dictionary import SAMPLE, sentiment_dictionary
from moodmap.ml.model_folders import bundled_model, bundled_network
from moodmap.ml.recipe import Recipe, read_recipe
from moodmap.ml.training_set import TrainingSet
from moodmap.ml.tuning import Tuner
from moodmap.options import LabelOptions, RecipeOptions, tuples_of
from moodmap.resources import require
from moodmap.spark.arrow import with_computed
from moodmap.spark.columns import with_text_in
from moodmap.spark.internals import collect_polars, persist
from moodmap.storage.paths import to_json
from moodmap_udfs.lang import language_of
from moodmap_udfs.model import Model
from moodmap_udfs.training.dataset_batches import TrainingTokeniser, describe

_MOST_UNLABELLED = 200_000
# If the detector would withhold more of a model's own examples, it is not heeded for that model.
_MOST_SEEMING_FOREIGN = 0.05


def train(
    tweets: DataFrame,
    *,
    recipe: str = "default",
    unlabelled: DataFrame | None = None,
    text_column: str = "text",
    **options: Any,
) -> Model:
    """Train a model. The options are those of `moodmap train`."""
    tweets = with_text_in(tweets, text_column)
    if unlabelled is not None:
        has_same = text_column in getattr(unlabelled, "columns", ())
        unlabelled = with_text_in(unlabelled, text_column if has_same else "text")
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
        if recipe.tokeniser == "tweets" and labelling.label_column:
            # In Chinese, each clause would otherwise be one word.
            recipe = recipe.changed({"tokeniser": language_of(recipe.languages[0]).tokeniser})
        for package in _packages_for(recipe):
            require(package, "This recipe")
        self.recipe, self.labelling = recipe, labelling
        tokeniser = build_tokeniser(recipe)
        require_whole_hashtags(tokeniser, labelling)
        self.featuriser = build_featuriser(recipe, tokeniser)
        self.hashtags = (
            Hashtags({}, []) if labelling.label_column else read_hashtags(labelling.hashtags)
        )
        self.reader = TrainingTokeniser(tokeniser, self.hashtags.label_of)

    def examples(self, tweets: DataFrame) -> LabelledDataset:
        recipe, seed = self.recipe, self.recipe.seed
        ways: dict[str, Any] = {"languages": recipe.languages, "seed": seed, "folds": recipe.folds}
        examples = make_dataset(tweets, self.labelling, self.hashtags, **ways)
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
            is_test = group_fold(seed + 3, 10_000) < 10_000 * recipe.test_share
            examples = _refolded(examples, F.when(is_test, TEST).otherwise(TRAIN))
        if recipe.encoder and not examples.is_split:
            # Five fine-tunings would take hours.
            is_last = F.col("fold") == examples.folds[-1]
            examples = _refolded(examples, F.when(is_last, TEST).otherwise(TRAIN))
        if examples.is_split and VALIDATION not in examples.folds:
            is_carved = (F.col("fold") == TRAIN) & (group_fold(seed + 1, 8) == 0)
            examples = _refolded(examples, F.when(is_carved, VALIDATION).otherwise(F.col("fold")))
        examples = capped(examples, recipe.max_per_label, seed)
        _check_learnable(examples)
        return examples

    def training_set(
        self, examples: LabelledDataset, unlabelled: DataFrame | None = None
    ) -> TrainingSet:
        featuriser = self.featuriser
        if unlabelled:
            unlabelled = self._unseen(unlabelled, examples)
            if self.recipe.features.expand_lexicon and self.recipe.features.lexicon:
                texts = collect_polars(unlabelled)["text"].to_arrow()
                featuriser = expanded(featuriser, self.reader.read(texts))
        return TrainingSet(examples, self.recipe, self.reader, featuriser, unlabelled)

    def train(self, tweets: DataFrame, unlabelled: DataFrame | None = None) -> Model:
        if self.recipe.model:
            return self._measured(bundled_model(self.recipe.model), tweets)
        examples, label_tags = self.examples(tweets), self.hashtags.label_of
        training_set = self.training_set(examples, unlabelled)
        model, metrics = self._fit(training_set)
        deciding = [tag for tag in self.hashtags.deciding if label_tags[tag] in examples.labels]
        # Hashtags give no example of a neutral tweet, and the bundled model has seen many.
        languages = map(language_of, self.recipe.languages)
        borrows_neutral = bool(label_tags) and all(each.has_neutral_model for each in languages)
        metrics |= {
            "measured_on": "the test split" if examples.is_split else "held-out folds",
            "rows": examples.summary(),
            "recipe": self.recipe.model_dump(exclude={"compare"}),
        }
        if new_words := training_set.featuriser.features.get("new_words"):
            metrics["new_words"] = new_words
        sample = examples.rows.select("text").orderBy(F.xxhash64("text")).limit(SAMPLE)
        dictionary = sentiment_dictionary(model, collect_polars(sample)["text"].to_list())
        labelled = examples.counts.total() + examples.dropped.get("over_cap", 0)
        return replace(
            model,
            heeds_detector=examples.seeming_foreign <= _MOST_SEEMING_FOREIGN * labelled,
            deciding_tags=deciding,
            says_neutral=borrows_neutral,
            neutral_scorer=bundled_network() if borrows_neutral else None,
            reports={"metrics.json": to_json(metrics), "dictionary.json": to_json(dictionary)},
        )

    def _fit(self, training_set: TrainingSet) -> tuple[Model, dict[str, Any]]:
        recipe, reader = self.recipe, self.reader
        model_of = partial(
            Model,
            labels=training_set.labels,
            languages=recipe.languages,
            label_tags=reader.label_tags,
            tokeniser=reader.tokeniser,
        )
        if recipe.encoder:
            from moodmap.ml.vectorise.fine_tuned import fit_encoder

            scorer, temperature = fit_encoder(training_set, recipe.encoder)
            model = model_of(scorer, temperature=temperature)
            test = training_set.examples.rows.where(F.col("fold") == TEST)
            return model, score_examples(model, test, training_set.labels)
        tuned = Tuner(training_set).tune(*recipe.classifiers)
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

    def _unseen(self, unlabelled: DataFrame, examples: LabelledDataset) -> DataFrame:
        """Sample texts that are no copy of an example, so that no fold's test tweets are learnt."""
        draw = F.xxhash64("text", F.lit(self.recipe.seed))
        sample = unlabelled.select("text").dropna().orderBy(draw).limit(_MOST_UNLABELLED)
        keyed = with_computed(
            sample, partial(describe, languages=self.recipe.languages), prefix_group=StringType()
        )
        others = keyed.join(examples.rows.select("prefix_group"), "prefix_group", how="left_anti")
        return persist(others.select("text").repartition(1).sortWithinPartitions(draw))


def _packages_for(recipe: Recipe) -> list[str]:
    features = recipe.features
    uses_tags = features.only_tags or features.tag_ngrams or features.expand_lexicon
    tagger = language_of(recipe.languages[0]).part_of_speech_tagger
    return [
        *(each for name in recipe.classifiers for each in getattr(classifier(name), "NEEDS", ())),
        *["torch"] * bool(recipe.encoder),
        *["imblearn"] * recipe.smote,
        *["textblob"] * bool(uses_tags and tagger == "textblob"),
    ]


def _refolded(examples: LabelledDataset, fold: Column) -> LabelledDataset:
    return replace(examples.with_rows(examples.rows.withColumn("fold", fold)), is_split=True)


def _check_learnable(examples: LabelledDataset) -> None:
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
