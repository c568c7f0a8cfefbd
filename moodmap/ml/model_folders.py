"""Model folders. They hold only data, so loading one runs no code from it."""

import json
import zipfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from moodmap.errors import ModelError
from moodmap.resources import DATA
from moodmap.storage.layouts import MODEL
from moodmap.storage.paths import locate
from moodmap.storage.transaction import read_snapshot, results_in, write_folder
from moodmap_udfs.emotions import NEUTRAL, QUADRANT_OF
from moodmap_udfs.lang import ANY_LANGUAGE, primary_codes
from moodmap_udfs.model import Model
from moodmap_udfs.scorers import symbols
from moodmap_udfs.scorers.network import Network

BUNDLED = DATA / "default-model"
_TRAINED = ("default", "accurate", "weibo")
_BUNDLED_NAMES = (*_TRAINED, "emoji")

ModelSource = Model | str | Path | None


def load_model(source: ModelSource = None) -> Model:
    """Load a model folder or, where no folder has that name, a bundled model."""
    if isinstance(source, Model):
        return source
    files = read_snapshot(locate(source), MODEL) if source else {}
    if not files and (source is None or source in _BUNDLED_NAMES):
        return bundled_model(source or "default")
    folder = locate(str(source))
    if not files:
        problem = "has no model.json" if folder.exists() else "does not exist"
        raise ModelError(
            f"The model {folder} {problem}. Give a folder from `moodmap train`, "
            "accurate, weibo or emoji."
        )
    try:
        return Model.from_files(files)
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(f"Cannot load {folder}: {cause}. Copy it again, or retrain.") from error


def save_model(model: Model, out: str | Path) -> None:
    write_folder(locate(out), MODEL, model.files)


def holds_a_model(folder: str) -> bool:
    """Whether anything has been put in the folder, or is being swapped into it."""
    place = locate(folder)
    return bool(results_in(place) or read_snapshot(place, MODEL, lambda entry: False))


def measures_of(model: Model) -> dict[str, Any] | None:
    """The headline figures of a model's own `metrics.json`."""
    metrics = json.loads(model.reports.get("metrics.json", "{}"))
    metrics = metrics.get("balanced_sample", metrics)  # a bundled model's
    if "accuracy" not in metrics:
        return None
    figures = {name: metrics[name] for name in ("accuracy", "macro_f1", "tweets")}
    return figures | {"labels": len(metrics["classes"])}


def bundled_readers(codes: Sequence[str]) -> dict[str, list[str]]:
    """Name the trained models that come with moodmap and know some of these languages."""
    readers = {}
    for name in _TRAINED:
        described = json.loads((DATA / f"{name}-model/model.json").read_bytes())
        known = primary_codes(described["languages"])
        if read := [code for code in codes if code in known]:
            readers[name] = read
    return readers


def bundled_judge(model_id: str) -> Model | None:
    """Find the bundled model of this id, if it can say what is felt about an entity."""
    return next((m for m in map(bundled_model, ("default", "accurate")) if m.id == model_id), None)


def bundled_network() -> Network:
    scorer = bundled_model("default").scorer
    if not isinstance(scorer, Network):
        raise ModelError(f"{BUNDLED} is not the model that moodmap ships. Install moodmap again.")
    return scorer


@cache
def bundled_model(name: str) -> Model:
    if name != "emoji":
        return load_model(DATA / f"{name}-model")
    labels = [*QUADRANT_OF, NEUTRAL]
    scorer, tokeniser = symbols.Symbols(labels), symbols.TOKENISER
    return Model(scorer, labels, [ANY_LANGUAGE], tokeniser=tokeniser, quadrants=QUADRANT_OF)
