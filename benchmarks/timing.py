"""What the benchmarks share: a stopwatch, and the product run as its command line runs it."""

import contextlib
import io
import time
from collections.abc import Callable

from moodmap.cli import main


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def moodmap(*arguments: object) -> None:
    """Run a command on the session that is already there, so that start-up is left out."""
    with contextlib.redirect_stdout(io.StringIO()):
        main([str(argument) for argument in arguments])


def show(what: str, tweets: int, took: float, peer: str = "", theirs: float | None = None) -> None:
    beside = f"; {peer} {theirs:.2f} s: {theirs / took:.2f} x" if theirs else ""
    print(
        f"{what:36}{tweets:10,} in {took:7.2f} s, {tweets / took:9,.0f} a second{beside}",
        flush=True,
    )
