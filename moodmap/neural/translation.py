"""Translate tweets on the executors, with a Hugging Face model. Needs the `neural` extra."""

import re

from pyspark.sql import DataFrame
from pyspark.sql.types import StringType

from moodmap.errors import ModelError
from moodmap.options import TranslationOptions
from moodmap.resources import require
from moodmap.spark.arrow import ArrowMap
from moodmap.spark.one_pass import taken_column, transform_text
from moodmap_udfs.text.translator import T5_LANGUAGES, Translator

_OURS = {"writtenBy": "moodmap"}


def translate(tweets: DataFrame, *, text_column: str = "text", **options: str) -> DataFrame:
    """Add `translation` to tweets. The options are those of `moodmap translate`."""

    def add_translations(texts: DataFrame) -> DataFrame:
        # A text column says nothing of who wrote it, so ours is marked.
        taken = [field for field in tweets.schema if field.name.lower() == "translation"]
        if any(field.metadata != _OURS for field in taken):
            raise taken_column(taken[0].name)
        translated = translating(texts, translator_for(TranslationOptions(**options))).result()
        return translated.withMetadata("translation", _OURS)

    return transform_text(tweets, text_column, add_translations)


def translating(tweets: DataFrame, translator: Translator) -> ArrowMap:
    spread = tweets.repartition(4 * tweets.sparkSession.sparkContext.defaultParallelism)
    return ArrowMap.adding(spread, translator.translate, translation=StringType())


def translator_for(options: TranslationOptions) -> Translator:
    """Fail before any tweet is read, and never let a model answer in another language."""
    require("torch", "Translation")
    from transformers import AutoModelForSeq2SeqLM

    from moodmap.neural.hugging_face import load_pretrained

    name, source, target = options.translator, options.from_language, options.to_language
    tokenizer, model = load_pretrained(name, AutoModelForSeq2SeqLM)
    if hasattr(tokenizer, "lang_code_to_id"):
        sources = targets = list(tokenizer.lang_code_to_id)
    elif model.config.model_type == "t5":
        sources, targets = ["en"], list(T5_LANGUAGES)[1:]
    elif getattr(tokenizer, "target_lang", None):
        # Some Marian models give three-letter codes, which tweets do not use. Their names do.
        named = re.search(r"opus-mt-(\w\w)-(\w\w)/?$", name)
        pair = named.groups() if named else (tokenizer.source_lang, tokenizer.target_lang)
        sources, targets = ([code] for code in pair)
    else:
        raise ModelError(f"{name} does not say its languages. Give an M2M100, Marian or T5 model.")
    for given, known, flag in (
        (source, sources, "--from-language"),
        (target, targets, "--to-language"),
    ):
        if given not in known:
            raise ModelError(
                f"{name} cannot take {flag} {given}. Give it {', '.join(known)}, or name another "
                "--translator."
            )
    return Translator(name, source, target)
