"""What commands load once they run: a Spark session, and a model."""

import os
import signal
import threading
from typing import TYPE_CHECKING, NoReturn

from moodmap.console import console
from moodmap.options import SparkOptions

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from moodmap.commands.tweet_steps import NamedModel

STOPPED = "moodmap: Stopped. Earlier results are untouched; run the command again to go on."
INTERRUPTED = 128 + signal.SIGINT


def open_session(
    options: SparkOptions, *modules: str, light_on: str | None = None, passes: int = 1
) -> "SparkSession":
    from moodmap.spark.startup import session_for

    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, _stop_at_once)
    return session_for(options, *modules, light_on=light_on, passes=passes)


def open_model(path: str | None) -> "NamedModel":
    from moodmap.commands.tweet_steps import NamedModel
    from moodmap.ml.model_folders import load_model

    note_compiling()
    return NamedModel(path or "bundled", load_model(path))


def note_compiling() -> None:
    from moodmap_udfs.kernels.compiler import has_compiled

    if not has_compiled():
        console.print("Compiling for this processor. It takes half a minute, the first time only.")


def _stop_at_once(*_: object) -> NoReturn:
    """Unwinding would wait for Spark's jobs. A folder survives a kill, and the JVM ends with us."""
    cursor = "\x1b[?25h\n" if console.is_terminal else ""  # a progress line hides it
    os.write(2, f"{cursor}{STOPPED}\n".encode())
    os._exit(INTERRUPTED)
