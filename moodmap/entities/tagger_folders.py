"""Tagger folders. They hold only data, so loading one runs no code from it."""

import zipfile
from pathlib import Path

from moodmap.errors import ModelError
from moodmap.resources import DATA
from moodmap.storage.paths import Location, locate
from moodmap.storage.transaction import TAGGER, settle, staged, write_files
from moodmap_udfs.entities.tagger import Tagger

BUNDLED = DATA / "default-tagger"
TEACHER = "teacher"


def load_tagger(path: str | None = None) -> Tagger:
    """Load a folder from `moodmap train-ner`, or the bundled tagger."""
    folder = locate(path or BUNDLED)
    settle(folder, TAGGER)
    if not (folder / TAGGER.marker).exists():
        problem = "has no tagger.json" if folder.exists() else "does not exist"
        raise ModelError(
            f"The tagger {folder} {problem}. Give a folder from `moodmap train-ner`, or add "
            "--ner spark-nlp for a Hugging Face model or a Spark NLP pipeline."
        )
    files = folder.read_all(name for name in (TAGGER.marker, *TAGGER.entries) if name != TEACHER)
    try:
        return Tagger.from_files(files)
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(f"Cannot load {folder}: {cause}. Copy it again, or retrain.") from error


def save_tagger(tagger: Tagger, teacher: Path, out: Location) -> None:
    with staged(out, TAGGER) as staging:
        write_files(staging / TEACHER, locate(teacher).read_all(locate(teacher).names()))
        write_files(staging, {**tagger.reports, **tagger.files})
