"""What the terminal shows."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from textwrap import wrap
from time import monotonic
from typing import TYPE_CHECKING

from sidesxl.errors import InputError, MachineError

if TYPE_CHECKING:
    from sidesxl.present.table import Table
    from sidesxl.progress import Progress

_QUIET_SECONDS = 5
_watchers: "list[Progress]" = []


def explained(error: Exception) -> str:
    """What to tell the user of a failure."""
    if isinstance(error, InputError | MachineError | OSError | MemoryError):
        return str(error) or "This computer ran out of memory."
    if os.environ.get("SIDESXL_DEBUG"):
        raise error
    return (
        f"sidesxl has a fault of its own ({type(error).__name__}: {error}). "
        "Set SIDESXL_DEBUG=1 and run it again to see where."
    )


def print_pairs(pairs: dict[str, str]) -> None:
    """Print labels and their values in two aligned columns."""
    width = max(map(len, pairs))
    for label, value in pairs.items():
        print(f"{label:{width}}  {value}")


def print_table(table: "Table") -> None:
    """Print a report's table, without its intervals."""
    from rich import box
    from rich.console import Console
    from rich.table import Table as RichTable
    from rich.text import Text

    grid = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column in table.columns:
        heading = "\n".join(wrap(column.heading, 13))
        grid.add_column(
            heading, justify="left" if column.kind == "text" else "right", overflow="fold"
        )
    for row in table.shown():
        grid.add_row(*(Text(value) for value, _ in row))
    Console(width=None if sys.stdout.isatty() else 200).print(grid)


@contextmanager
def watched_by(watcher: "Progress") -> Iterator[None]:
    """Inside this block, a command's progress goes to `watcher` and not to the terminal."""
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.pop()


@contextmanager
def progress() -> "Iterator[Progress]":
    """Show progress: as a bar in a terminal, and in a log as a line every few seconds."""
    if _watchers:
        yield _watchers[-1]
        return
    if (screen := sys.stderr).isatty():
        from rich.console import Console
        from rich.progress import BarColumn, TaskProgressColumn, TextColumn
        from rich.progress import Progress as Bar

        columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
        with Bar(*columns, console=Console(file=screen), transient=True) as bar:
            line = bar.add_task("Starting", total=1)
            yield lambda task, done: bar.update(line, description=task, completed=done)
        return

    last = monotonic()

    def log(task: str, done: float) -> None:
        nonlocal last
        if monotonic() - last > _QUIET_SECONDS:
            last = monotonic()
            print(f"{task}: {done:.0%}", file=screen)

    yield log
