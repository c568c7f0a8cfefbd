"""Show how far a stage has come, and time it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pyspark import SparkContext

from moodmap.console import SECONDS_BETWEEN_LOG_LINES, console


class Stopwatch:
    def __init__(self, context: SparkContext) -> None:
        self._tracker = context.statusTracker()
        self.seconds: dict[str, float] = {}

    @contextmanager
    def stage(self, name: str, activity: str) -> Iterator[None]:
        started, finished = time.monotonic(), threading.Event()
        watcher = threading.Thread(target=self._watch, args=(activity, started, finished))
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join()
        self.seconds[name] = round(time.monotonic() - started, 2)
        console.print(f"{activity}: {self.seconds[name]:.1f} s", style="dim")

    def _watch(self, activity: str, started: float, finished: threading.Event) -> None:
        with console.status(activity) as status:
            while not finished.wait(0.5 if console.is_terminal else SECONDS_BETWEEN_LOG_LINES):
                line = f"{activity}: {time.monotonic() - started:.0f} s so far{self._tasks()}"
                (status.update if console.is_terminal else console.print)(line)

    def _tasks(self) -> str:
        infos = map(self._tracker.getStageInfo, self._tracker.getActiveStageIds())
        stages = [info for info in infos if info]
        done, total = sum(s.numCompletedTasks for s in stages), sum(s.numTasks for s in stages)
        return f", {done} of {total} tasks in this step" if total > 1 else ""
