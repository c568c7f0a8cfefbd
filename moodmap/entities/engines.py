"""The entity engines that work in the Arrow pass, and which one suits a model."""

from collections.abc import Sequence
from dataclasses import replace

from moodmap.entities.tagger_folders import load_tagger
from moodmap.errors import InputError
from moodmap.options import NerOptions
from moodmap_udfs.annotate import Engine
from moodmap_udfs.text.language_check import ANY_LANGUAGE, is_chinese


def for_languages(options: NerOptions, languages: Sequence[str] = ("en",)) -> NerOptions:
    if options.ner or options.ner_model:
        return replace(options, ner=options.ner or "senna")
    if ANY_LANGUAGE in languages:
        return replace(options, ner="tags")
    return replace(options, ner="jieba" if is_chinese(languages) else "senna")


def load_engine(options: NerOptions) -> Engine:
    if options.ner == "senna":
        return load_tagger(options.ner_model)
    if options.ner not in ("jieba", "tags"):
        raise InputError(
            f"There is no engine {options.ner!r}. Use senna, spark-nlp, jieba or tags."
        )
    if options.ner_model:
        raise InputError(f"--ner {options.ner} takes no --ner-model. Leave one of them out.")
    from moodmap_udfs.entities import (
        chinese_names,  # jieba loads its dictionary on import
        handles_and_hashtags,  # jieba loads its dictionary on import
    )

    return chinese_names.find if options.ner == "jieba" else handles_and_hashtags.find
