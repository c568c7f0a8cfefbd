"""The terminal: results on standard output, and progress on standard error."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.table import Table

SECONDS_BETWEEN_LOG_LINES = 30

console = Console(stderr=True, highlight=False, markup=False, emoji=False)

_Step = TypeVar("_Step")


def track(steps: Sequence[_Step], activity: str) -> Iterator[_Step]:
    """Show a bar in a terminal, and a line now and then in a log."""
    from rich import progress

    shown_at = time.monotonic()
    for done, step in enumerate(progress.track(steps, activity, console=console, transient=True)):
        if not console.is_terminal and time.monotonic() - shown_at > SECONDS_BETWEEN_LOG_LINES:
            console.print(f"{activity}: {done:,} of {len(steps):,} steps")
            shown_at = time.monotonic()
        yield step


_FORMATS: dict[type, str] = {float: ".3f", int: ","}


def say(*content: object) -> None:
    # Markup is off, so that a name such as "[bold]" stays text.
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(*content, soft_wrap=isinstance(content[0], str))


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*header, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(format(cell, _FORMATS.get(type(cell), "")) for cell in row))
        for column, cell in zip(table.columns, row, strict=True):
            column.justify = "left" if isinstance(cell, str) else "right"
    say(table)
