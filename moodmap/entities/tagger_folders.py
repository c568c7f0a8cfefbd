"""Tagger folders. They hold only data, so loading one runs no code from it."""

import zipfile
from pathlib import Path

from moodmap.errors import ModelError
from moodmap.resources import DATA
from moodmap.storage.layouts import TAGGER
from moodmap.storage.paths import Location, locate
from moodmap.storage.transaction import read_snapshot, write_folder
from moodmap_udfs.entities.tagger import Tagger
from moodmap_udfs.runtime.model_files import nested

BUNDLED = DATA / "default-tagger"
TEACHER = "teacher"


def load_tagger(path: str | None = None) -> Tagger:
    """Load a folder from `moodmap train-ner`, or the bundled tagger."""
    folder = locate(path or BUNDLED)
    if not (files := read_snapshot(folder, TAGGER, lambda entry: entry != TEACHER)):
        problem = "has no tagger.json" if folder.exists() else "does not exist"
        raise ModelError(
            f"The tagger {folder} {problem}. Give a folder from `moodmap train-ner`, or add "
            "--ner spark-nlp for a Hugging Face model or a Spark NLP pipeline."
        )
    try:
        return Tagger.from_files(files)
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(f"Cannot load {folder}: {cause}. Copy it again, or retrain.") from error


def save_tagger(tagger: Tagger, teacher: Path, out: Location) -> None:
    of_teacher = nested(TEACHER, locate(teacher).read_all())
    write_folder(out, TAGGER, {**of_teacher, **tagger.reports, **tagger.files})
