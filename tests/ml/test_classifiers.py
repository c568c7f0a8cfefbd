import numpy as np
import polars as pl
import pytest
from pyspark.ml.linalg import Vectors
from pyspark.sql import functions as F

from moodmap.ml.evaluation.metrics import measure, roc
from moodmap.ml.lessons import Lesson
from moodmap.ml.neighbours import NearestNeighbours
from moodmap.ml.recipe import Recipe
from moodmap.ml.training import Trainer
from moodmap.options import LabelOptions
from moodmap.spark.arrow import collected
from moodmap_udfs.hashing import hash_words, slots_of

RECIPE = Recipe(classifiers={"logistic": [1]}, iterations=8)


@pytest.fixture(scope="module")
def course_of(frame):
    def make(table, recipe=RECIPE):
        trainer = Trainer(recipe, LabelOptions(label_column="feeling"))
        return trainer.course(trainer.examples(frame(table)))

    return make


@pytest.fixture(scope="module")
def noisy(course_of, posts):
    """A third of the labels are wrong and the classes uneven, so that scores are close."""
    wrong = (
        pl.when(pl.int_range(pl.len()) % 3 == 0).then(pl.lit("HappyActive")).otherwise("feeling")
    )
    return Lesson(course_of(posts.select(text="plain", feeling=wrong)), F.lit(True))


@pytest.mark.parametrize(
    ("classifier", "setting"),
    [
        ("svm", 0.1),
        ("logistic", 0.1),
        ("naive_bayes", 1),
        ("knn", 1000),
        ("forest", 5),
        ("dnn", 15),
    ],
)
def test_the_arrow_pass_agrees_with_spark_ml(noisy, classifier, setting):
    fitted = noisy.fitted(classifier, setting)
    table = noisy.table(is_narrow=classifier in ("forest", "dnn"))
    by_spark = collected(fitted.spark_model.transform(table.rows).select("prediction"))
    by_arrow = collected(noisy.course.scored(noisy.texts, fitted.scorer).select("prediction"))
    assert by_arrow.equals(by_spark)
    assert by_arrow.n_unique() == 4


def test_chi_squared_chooses_and_smote_balances(course_of, posts):
    marked = pl.when(pl.col("plain").str.contains("mum")).then(pl.col("plain") + " zebra")
    table = posts.select("feeling", text=marked.otherwise("plain"))
    course = course_of(table, RECIPE.changed({"chi_squared": 20, "smote": True}))
    uneven = (F.col("label") == 0) | (F.col("family") % 3 == 0)
    lesson = Lesson(course, uneven)
    weighted = lesson.sparse_table()
    sizes = collected(weighted.rows.select("label"))["label"].value_counts()["count"]
    assert weighted.size > lesson.texts.count()
    assert (weighted.width, sizes.min()) == (20, lesson.texts.count() // 4)
    napping, zebra = slots_of(hash_words(pl.Series(["napping", "zebra"])))
    assert np.isin([napping, zebra], weighted.space.arrays["slots"]).tolist() == [True, False]


def test_a_fold_learns_no_word_from_the_others(noisy):
    words = slots_of(hash_words(pl.Series(["napping", "mum"])))
    families = [row.family for row in noisy.texts.where("text like '%mum'").collect()]
    others = Lesson(noisy.course, ~F.col("family").isin(families))
    assert np.isin(words, noisy.table().space.arrays["slots"]).all()
    assert np.isin(words, others.table().space.arrays["slots"]).tolist() == [True, False]


def test_roc_of_known_scores():
    scores = np.array([[0, 3], [0, 2], [0, 1], [0, 1], [0, 0]], float)
    auc, curves = roc(scores, np.array([1, 0, 1, 0, 0]), "ab")
    assert auc == curves["b"]["auc"] == 0.75
    assert curves["b"]["true_positive"] == [0, 0.5, 0.5, 1, 1]


def test_nearest_neighbours_vote_and_keep_a_bounded_sample(spark):
    rows = [(Vectors.sparse(3, {n % 2: 5.0, 2: n / 40}), float(n % 2)) for n in range(40)]
    examples = spark.createDataFrame(rows, ["features", "label"])
    model = NearestNeighbours(k=3, maxExamples=10).fit(examples)
    assert model.arrays["votes"].shape == (10, 2)
    assert all(row.prediction == row.label for row in model.transform(examples).collect())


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
