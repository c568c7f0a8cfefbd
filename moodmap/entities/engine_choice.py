"""Which entity engine the options or the emotion model ask for, and the files that it needs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from moodmap.entities.tagger_folders import load_tagger
from moodmap.errors import InputError
from moodmap.options import NerOptions
from moodmap.resources import DATA
from moodmap.storage.paths import locate
from moodmap_udfs.entities import engines
from moodmap_udfs.lang import language_of
from moodmap_udfs.model import Model
from moodmap_udfs.plugins import kinds_in, module_of
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.scorers import MULTITASK

ACCURATE = "accurate"


def suited_to(
    options: NerOptions, classifier: str = "", languages: Sequence[str] = ("en",)
) -> NerOptions:
    """Unless the options name an engine, take the one that suits an emotion model."""
    usual = ACCURATE if classifier == MULTITASK else language_of(languages[0]).entity_engine
    usual = "senna" if options.ner_model else usual
    return replace(options, ner=options.ner or usual)  # type: ignore[arg-type]


def engine_files(options: NerOptions) -> tuple[Callable[[Files], engines.Engine], Files, Files]:
    """Give the function that loads an engine of the Arrow pass, its files, and its reports."""
    if options.ner not in (known := kinds_in(engines.__name__)):
        raise InputError(
            f"There is no engine {options.ner!r}. Use {', '.join(known)} or spark-nlp."
        )
    load = module_of(engines.__name__, options.ner).load
    if options.ner == "senna":
        tagger = load_tagger(options.ner_model)
        return load, tagger.files, tagger.reports
    if options.ner_model:
        raise InputError(f"--ner {options.ner} takes no --ner-model. Leave one of them out.")
    if options.ner == ACCURATE:
        model = Model.from_files(locate(DATA / f"{ACCURATE}-model").read_all())
        return load, model.scoring_files, model.reports
    return load, {}, {}
