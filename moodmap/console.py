"""The terminal: results on standard output, and progress on standard error."""

import re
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


def as_plain_text(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda code: f"\\x{ord(code[0]):02x}", text)


def say(*content: object) -> None:
    # Markup is off, so that a name such as "[bold]" stays text.
    console = Console(markup=False, emoji=False, highlight=False)
    shown = (as_plain_text(part) if isinstance(part, str) else part for part in content)
    console.print(*shown, soft_wrap=isinstance(content[0], str))


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*map(as_plain_text, header), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(as_plain_text(format(cell, _FORMATS.get(type(cell), ""))) for cell in row))
        for column, cell in zip(table.columns, row, strict=True):
            column.justify = "left" if isinstance(cell, str) else "right"
    say(table)
