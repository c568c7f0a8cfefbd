"""Model folders. They hold only data, so loading one runs no code from it."""

import json
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

from moodmap.errors import ModelError
from moodmap.resources import DATA, require
from moodmap.storage.paths import locate
from moodmap.storage.transaction import MODEL, settle, staged, write_files
from moodmap_udfs.model import NEUTRAL, Model
from moodmap_udfs.scorers import symbols
from moodmap_udfs.scorers.network import Network
from moodmap_udfs.text.emoticons import QUADRANT_OF
from moodmap_udfs.text.language_check import ANY_LANGUAGE

BUNDLED = DATA / "default-model"
_BUNDLED_NAMES = ("default", "weibo", "emoji")

ModelSource = Model | str | Path | None


def load_model(source: ModelSource = None) -> Model:
    """Load a model folder or, where no folder has that name, a bundled model."""
    if isinstance(source, Model):
        return source
    if source is None or (source in _BUNDLED_NAMES and not _is_model(str(source))):
        return bundled_model(source or "default")
    folder = locate(source)
    settle(folder, MODEL)
    if not (folder / MODEL.marker).exists():
        problem = "has no model.json" if folder.exists() else "does not exist"
        raise ModelError(
            f"The model {folder} {problem}. Give a folder from `moodmap train`, weibo or emoji."
        )
    files = folder.read_all((MODEL.marker, *MODEL.entries))
    if "classifier/model.onnx" in files:
        require("onnxruntime", f"The model {folder}")
    try:
        return Model.from_files(files)
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(f"Cannot load {folder}: {cause}. Copy it again, or retrain.") from error


def save_model(model: Model, out: str | Path) -> None:
    with staged(locate(out), MODEL) as staging:
        write_files(staging, {**model.reports, **model.scoring_files})


def measures_of(model: Model) -> dict[str, Any] | None:
    """The headline figures of a model's own `metrics.json`."""
    metrics = json.loads(model.reports.get("metrics.json", "{}"))
    metrics = metrics.get("balanced_sample_out_of_fold", metrics)  # the bundled model's
    if "accuracy" not in metrics:
        return None
    figures = {name: metrics[name] for name in ("accuracy", "macro_f1", "tweets")}
    return figures | {"labels": len(metrics["classes"])}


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


def _is_model(path: str) -> bool:
    settle(locate(path), MODEL)
    return (locate(path) / MODEL.marker).exists()
