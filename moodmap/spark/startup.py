"""Start a command's Spark session, and meanwhile load what the command will need."""

import importlib
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pyspark.sql import SparkSession

from moodmap.errors import InputError
from moodmap.options import SparkOptions
from moodmap.spark.session import is_local, start_session

_SMALL_BYTES, _SMALL_FILES = 30_000_000, 200
_USUAL_COMPRESSION = 5


def session_for(
    options: SparkOptions, *modules: str, light_on: str | None = None, passes: int = 1
) -> SparkSession:
    """`light_on` is the input of a command that does little for each tweet in each of `passes`."""
    if unclear := [setting for setting in options.conf if "=" not in setting]:
        raise InputError(f"--conf {unclear[0]} has no value. Write KEY=VALUE.")
    if active := SparkSession.getActiveSession():
        return active
    overrides = dict(setting.split("=", 1) for setting in options.conf)
    with ThreadPoolExecutor() as pool:
        pool.submit(_import, modules)
        is_small = bool(light_on and _is_under(Path(light_on), _SMALL_BYTES // passes))
        spark = start_session(overrides, is_small=is_small)
        if is_local(spark.sparkContext.master):
            threading.Thread(target=_start_workers, args=[spark], daemon=True).start()
        return spark


def _start_workers(spark: SparkSession) -> None:
    """Have their daemon load its libraries now, and not while the first query waits."""
    with suppress(Exception):  # that query will meet the same fault, and report it
        spark.sparkContext.parallelize([], 1).count()


def _is_under(path: Path, most: int) -> bool:
    files = list(islice(path.rglob("*"), _SMALL_FILES)) if path.is_dir() else [path]
    is_listed = len(files) < _SMALL_FILES and all(file.exists() for file in files)
    return is_listed and sum(map(_size_as_text, files)) < most


def _size_as_text(file: Path) -> int:
    is_text = file.suffix.lower() in (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson")
    return file.stat().st_size * (1 if is_text else _USUAL_COMPRESSION)


def _import(modules: Iterable[str]) -> None:
    for module in modules:
        importlib.import_module(module)
