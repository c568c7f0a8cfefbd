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
        shown_at, starts = started, dict[int, float]()
        with console.status(activity) as status:
            while not finished.wait(0.5):
                now = time.monotonic()
                line = f"{activity}: {now - started:.0f} s so far{self._tasks(now, starts)}"
                if console.is_terminal:
                    status.update(line)
                elif now - shown_at >= SECONDS_BETWEEN_LOG_LINES:
                    console.print(line)
                    shown_at = now

    def _tasks(self, now: float, starts: dict[int, float]) -> str:
        """`starts` keeps when each of Spark's stages was first seen."""
        infos = map(self._tracker.getStageInfo, self._tracker.getActiveStageIds())
        stages = [info for info in infos if info]
        seconds = now - min((starts.setdefault(s.stageId, now) for s in stages), default=now)
        done, total = sum(s.numCompletedTasks for s in stages), sum(s.numTasks for s in stages)
        running = sum(stage.numActiveTasks for stage in stages)
        if total < 2:
            return ""
        return f", {done} of {total} tasks in this step{time_left(seconds, done, running, total)}"


def time_left(seconds: float, done: int, running: int, total: int) -> str:
    """The running tasks are taken to be half done."""
    if not done:
        return ""
    progress = done + running / 2
    left = seconds * max(total - progress, 0) / progress
    return f", about {left:.0f} s left" if left < 120 else f", about {left / 60:.0f} min left"
