"""The `encoder` recipe: fine-tune on the driver, from a bounded sample of the examples."""

from pyspark.sql import functions as F

from moodmap.ml.evaluation.calibration import temperature_of
from moodmap.ml.labelling.dataset import TRAIN, VALIDATION
from moodmap.ml.lessons import Lesson
from moodmap.ml.training_set import TrainingSet
from moodmap.neural.encoder_options import EncoderOptions
from moodmap.neural.fine_tuning import balanced_loss, fine_tune
from moodmap_udfs.scorers import Scorer
from moodmap_udfs.scorers.encoder import Encoder, readable_texts

_MOST_TO_CALIBRATE_ON = 2000


def fit_encoder(training_set: TrainingSet, options: EncoderOptions) -> tuple[Scorer, float]:
    """Return the scorer, and its temperature on the validation fold."""
    model_input, labels = Lesson(training_set, F.col("fold") == TRAIN).sample(options.max_tweets)
    outputs, seed = len(training_set.labels), training_set.recipe.seed
    texts, loss = readable_texts(model_input), balanced_loss(labels, outputs)
    scorer = Encoder(fine_tune(texts, loss, outputs=outputs, options=options, seed=seed))
    model_input, labels = Lesson(training_set, F.col("fold") == VALIDATION).sample(
        _MOST_TO_CALIBRATE_ON
    )
    return scorer, temperature_of(scorer.scores(model_input), labels)
