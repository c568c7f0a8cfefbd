"""The `encoder` recipe: fine-tune on the driver, from a bounded sample of the examples."""

from pyspark.sql import functions as F

from moodmap.ml.evaluation.calibration import temperature_of
from moodmap.ml.labelling.dataset import TRAIN, VALIDATION
from moodmap.ml.lessons import Lesson
from moodmap.ml.recipe import EncoderOptions
from moodmap.ml.training_set import Course
from moodmap.neural.fine_tuning import balanced_loss, fine_tune
from moodmap_udfs.scorers import Scorer
from moodmap_udfs.scorers.encoder import Encoder, readable_texts

_MOST_TO_CALIBRATE_ON = 2000


def fit_encoder(course: Course, options: EncoderOptions) -> tuple[Scorer, float]:
    """Return the scorer, and its temperature on the validation fold."""
    reading, labels = Lesson(course, F.col("fold") == TRAIN).sample(options.max_tweets)
    outputs, seed = len(course.labels), course.recipe.seed
    texts, loss = readable_texts(reading), balanced_loss(labels, outputs)
    scorer = Encoder(fine_tune(texts, loss, outputs=outputs, options=options, seed=seed))
    reading, labels = Lesson(course, F.col("fold") == VALIDATION).sample(_MOST_TO_CALIBRATE_ON)
    return scorer, temperature_of(scorer.scores(reading), labels)
