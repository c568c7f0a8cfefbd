import numpy as np
import polars as pl
import pytest
from pyspark.ml import Estimator
from pyspark.sql import functions as F

from moodmap.ml.classifiers import knn, svm
from moodmap.ml.evaluation.metrics import measure, roc
from moodmap.ml.lessons import Lesson
from moodmap.ml.recipe import Recipe
from moodmap.ml.training import Trainer
from moodmap.options import LabelOptions
from moodmap.spark.internals import collect_polars
from moodmap_udfs.hashing import hash_words, slots_of

RECIPE = Recipe(classifiers={"logistic": [1]}, iterations=8)


@pytest.fixture(scope="module")
def training_set_of(frame):
    def make(table, recipe=RECIPE):
        trainer = Trainer(recipe, LabelOptions(label_column="feeling"))
        return trainer.training_set(trainer.examples(frame(table)))

    return make


@pytest.fixture(scope="module")
def noisy(training_set_of, posts):
    """A third of the labels are wrong and the classes uneven, so that scores are close."""
    wrong = (
        pl.when(pl.int_range(pl.len()) % 3 == 0).then(pl.lit("HappyActive")).otherwise("feeling")
    )
    return Lesson(training_set_of(posts.select(text="plain", feeling=wrong)), F.lit(True))


@pytest.mark.parametrize(
    ("classifier", "setting"),
    [
        ("svm", 0.1),
        ("logistic", 0.1),
        ("naive_bayes", 1),
        ("forest", 5),
        ("dnn", 15),
    ],
)
def test_the_arrow_pass_agrees_with_spark_ml(noisy, classifier, setting, monkeypatch):
    models, fit = [], Estimator.fit
    monkeypatch.setattr(Estimator, "fit", lambda *given: models.append(fit(*given)) or models[-1])
    fitted = noisy.fitted(classifier, setting)
    table = noisy.table(is_narrow=classifier in ("forest", "dnn"))
    if classifier == "svm":  # Spark's model scores a copy of the rows for each label
        scored = models[-1].transform(noisy.once(svm._stacked_rows)).collect()
        margins = np.reshape([row.rawPrediction[1] for row in scored], (4, -1))
        by_spark = pl.DataFrame({"prediction": margins.argmax(axis=0).astype(float)})
    else:
        by_spark = collect_polars(models[-1].transform(table.rows).select("prediction"))
    by_arrow = collect_polars(
        noisy.training_set.score(noisy.texts, fitted.scorer).select("prediction")
    )
    assert by_arrow.equals(by_spark)
    assert by_arrow.n_unique() == 4


def test_an_svm_of_stacked_labels_answers_as_one_against_the_rest_does(noisy):
    table = noisy.table()
    apart = svm.estimator(0.1, table.size, RECIPE.iterations).fit(table.rows)
    expected = np.array([model.coefficients.toArray() for model in apart.models]).T
    stacked = noisy.fitted("svm", 0.1).scorer
    by_spark = collect_polars(apart.transform(table.rows).select("prediction"))
    by_arrow = collect_polars(noisy.training_set.score(noisy.texts, stacked).select("prediction"))
    assert (by_arrow == by_spark).to_series().mean() > 0.97
    assert np.corrcoef(expected.ravel(), stacked.arrays["weights"].ravel())[0, 1] > 0.97


def test_chi_squared_chooses_and_smote_balances(training_set_of, posts):
    marked = pl.when(pl.col("plain").str.contains("mum")).then(pl.col("plain") + " zebra")
    table = posts.select("feeling", text=marked.otherwise("plain"))
    training_set = training_set_of(table, RECIPE.changed({"chi_squared": 20, "smote": True}))
    uneven = (F.col("label") == 0) | (F.col("prefix_group") % 3 == 0)
    lesson = Lesson(training_set, uneven)
    weighted = lesson.sparse_table()
    sizes = collect_polars(weighted.rows.select("label"))["label"].value_counts()["count"]
    assert weighted.size > lesson.texts.count()
    assert (weighted.width, sizes.min()) == (20, lesson.texts.count() // 4)
    napping, zebra = slots_of(hash_words(pl.Series(["napping", "zebra"])))
    assert np.isin([napping, zebra], weighted.vectoriser.arrays["slots"]).tolist() == [True, False]


def test_a_fold_learns_no_word_from_the_others(noisy):
    words = slots_of(hash_words(pl.Series(["napping", "mum"])))
    groups = [row.prefix_group for row in noisy.texts.where("text like '%mum'").collect()]
    others = Lesson(noisy.training_set, ~F.col("prefix_group").isin(groups))
    assert np.isin(words, noisy.table().vectoriser.arrays["slots"]).all()
    assert np.isin(words, others.table().vectoriser.arrays["slots"]).tolist() == [True, False]


def test_roc_of_known_scores():
    scores = np.array([[0, 3], [0, 2], [0, 1], [0, 1], [0, 0]], float)
    auc, curves = roc(scores, np.array([1, 0, 1, 0, 0]), "ab")
    assert auc == curves["b"]["auc"] == 0.75
    assert curves["b"]["true_positive"] == [0, 0.5, 0.5, 1, 1]


def test_nearest_neighbours_vote_by_cosine_similarity(noisy):
    rows = noisy.table().rows.collect()
    vectors = np.array([row.features.toArray() for row in rows])
    votes = np.eye(4)[[int(row.label) for row in rows]] * [[row.weight] for row in rows]
    similarity = vectors @ (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).T
    scored = noisy.training_set.score(noisy.texts, noisy.fitted("knn", len(rows)).scorer)
    predicted = collect_polars(scored.select("prediction"))["prediction"]
    assert predicted.to_list() == (similarity @ votes).argmax(axis=1).tolist()
    assert predicted.n_unique() == 4


def test_nearest_neighbours_keep_a_bounded_sample(noisy, monkeypatch):
    monkeypatch.setattr(knn, "_MOST_EXAMPLES", 10)
    assert knn.fit(noisy, 3).scorer.arrays["votes"].shape == (10, 4)


def test_metrics_of_a_known_confusion(spark):
    rows = [(0, 0, 0, 0.9)] * 3 + [(0, 0, 1, 0.9), (1, 1, 1, 0.5), (1, 1, 0, 0.5)]
    metrics = measure(
        spark.createDataFrame(rows, ["fold", "label", "prediction", "confidence"]), "ab"
    )
    assert metrics["confusion_matrix"]["true_by_predicted"] == [[3, 1], [1, 1]]
    assert metrics["classes"]["a"] == {"precision": 0.75, "recall": 0.75, "f1": 0.75, "tweets": 4}
    figures = [metrics[name] for name in ("accuracy", "macro_f1", "calibration_error")]
    np.testing.assert_allclose(figures, [4 / 6, 0.625, 0.6 / 6], atol=1e-4)
    assert metrics["folds"]["accuracy"] == {"values": [0.75, 0.5], "std": 0.125}
