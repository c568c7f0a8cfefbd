"""Convert a Hugging Face token classifier to a saved Spark NLP pipeline.

It is a program of its own: Spark NLP adds each import to its session as `model.onnx`, so a second
import would collide with the first, and a later executor would look for a file that is gone.
"""

import json
import sys
from pathlib import Path

import transformers
from pyspark.ml import PipelineModel

from moodmap.errors import ModelError, MoodmapError
from moodmap.neural.hugging_face import export_int8, load_pretrained
from moodmap.spark.jars import SPARK_NLP_FOR_ONNX, require_jars
from moodmap.spark.session import start_session
from moodmap.storage.paths import locate

_ANNOTATORS = {
    "bert": "BertForTokenClassification",
    "distilbert": "DistilBertForTokenClassification",
    "roberta": "RoBertaForTokenClassification",
}


def convert(name: str, folder: Path, settings: dict[str, str]) -> PipelineModel:
    tokenizer, model = load_pretrained(name, transformers.AutoModelForTokenClassification)
    family, labels = model.config.model_type, model.config.id2label
    if family not in _ANNOTATORS or "O" not in labels.values():
        raise ModelError(
            f"{name} is a {family} model with the labels {list(labels.values())[:5]}. "
            "Give --ner-model a BERT, DistilBERT or RoBERTa model that tags entities."
        )
    inputs = ["input_ids", "attention_mask", *["token_type_ids"] * (family == "bert")]
    pieces = tokenizer.get_vocab()
    source = locate(folder)
    (source / "model.onnx").write(export_int8(model, input_names=inputs, per_token=True))
    (source / "assets/vocab.txt").write("\n".join(sorted(pieces, key=pieces.get)).encode())
    (source / "assets/labels.txt").write("\n".join(labels[n] for n in sorted(labels)).encode())
    if family == "roberta":
        tokenizer.backend_tokenizer.model.save(str(folder / "assets"))  # writes merges.txt

    spark = start_session(settings)
    require_jars(spark, SPARK_NLP_FOR_ONNX)
    from sparknlp import annotator, base

    tagger = getattr(annotator, _ANNOTATORS[family]).loadSavedModel(str(folder), spark)
    tagger.setCaseSensitive(tokenizer.tokenize("A") != tokenizer.tokenize("a"))
    # RoBERTa's pieces hold the space before a word, which Spark NLP would not put back.
    words = annotator.RegexTokenizer().setPattern("(?= )" if family == "roberta" else " ")
    return PipelineModel(
        [
            base.DocumentAssembler().setInputCol("text").setOutputCol("document"),
            words.setInputCols("document").setOutputCol("token"),
            tagger.setMaxSentenceLength(512).setInputCols("document", "token").setOutputCol("ner"),
        ]
    )


if __name__ == "__main__":
    model_name, scratch = sys.argv[1:]
    try:
        pipeline = convert(model_name, Path(scratch), json.load(sys.stdin))
    except MoodmapError as error:
        sys.exit(str(error))
    pipeline.save(locate(Path(scratch, "pipeline")).uri)
