"""The ways in that need no terminal: Excel's ribbon, and the programs in the Windows folder.

The add-in runs this module on a temporary folder. `request` there names the button and its files,
a line each. This module writes `progress`, and last `answer`: the sheet and the cell of any bad
input. All three are UTF-16, the only Unicode that VBA reads and writes.
"""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from sidesxl.cli.addin import install, remove
from sidesxl.cli.buttons import BUTTONS, Outcome, outcome_of
from sidesxl.cli.console import explained, progress, watched_by
from sidesxl.cli.doctor import doctor
from sidesxl.cli.tuning import tune_process
from sidesxl.errors import InputError
from sidesxl.files import write_files
from sidesxl.files.write import patiently

_MOST_PROBLEMS = 10
_WARNING, _INFORMATION, _IN_FRONT = 0x30, 0x40, 0x50000


def answer_excel(job: Path) -> None:
    """Does what the request in the folder asks, answers Excel, and shows the outcome."""

    def write(name: str, text: str) -> None:
        (draft := job / "draft").write_bytes(text.encode("utf-16"))
        patiently(partial(draft.replace, job / name))

    def watch(task: str, done: float) -> None:
        with suppress(OSError):
            write("progress", f"{task} ({done:.0%})" if done else task)

    watch("Working", 0)
    button, *names = (job / "request").read_bytes().decode("utf-16").split("\n")
    try:
        with watched_by(watch):
            outcome = _pressed(button, names, job / "copy.xlsx")
    except Exception as error:
        outcome = Outcome(explained(error), has_failed=True)
    write("answer", "\n".join(outcome.place or ()))
    _show(outcome)


def _pressed(button: str, names: Sequence[str], copy: Path) -> Outcome:
    if button == "check":
        return outcome_of(BUTTONS[button], [Path(name) for name in names if Path(name).is_file()])
    if not copy.exists():
        return outcome_of(BUTTONS[button], list(map(_on_this_pc, names)))
    from sidesxl.excel.addin.onedrive import synced_workbook

    if study := synced_workbook(names[0], copy):
        return outcome_of(BUTTONS[button], [study])
    folder = Path.home() / "sidesxl results" / f"{datetime.now():%Y-%m-%d %H.%M.%S}"
    study = folder / Path(unquote(names[0])).name
    write_files({study: copy.read_bytes()})
    outcome = outcome_of(BUTTONS[button], [study])
    outcome.message += (
        f"\nOneDrive has not synced this workbook to this PC, so sidesxl used a copy in {folder}. "
        "Files that lie beside the original cannot be read from there."
    )
    return outcome


def _on_this_pc(name: str) -> Path:
    if "://" in name:
        raise InputError(f"{name} is online. Choose it in a folder on this PC, or download it.")
    return Path(name)


def report_on_dropped_files() -> None:
    """Writes and opens the report of each workbook that was dropped on the program."""
    if not sys.argv[1:]:
        _show(Outcome("Save your sidesxl workbook, then drag its file onto this program."))
    for study in map(Path, sys.argv[1:]):
        outcome = _in_a_window(BUTTONS["report"], [study])
        if (study.parent / f"~${study.name}").exists():
            outcome.message += f"\n{study.name} is open in Excel. sidesxl read what was last saved."
        _show(outcome)


def add_to_excel() -> None:
    """Installs the add-in, and checks the set-up."""

    def work() -> None:
        install()
        doctor()

    _show(_in_a_window(work))


def remove_from_excel() -> None:
    """Removes the add-in."""
    _show(_in_a_window(remove))


def _in_a_window(work: Callable[..., Path | None], files: Sequence[Path] = ()) -> Outcome:
    tune_process()
    print("sidesxl is at work. The first time takes longest.", flush=True)
    with progress() as bar, watched_by(bar):
        return outcome_of(work, files)


def _show(outcome: Outcome) -> None:
    lines = list(filter(None, outcome.message.splitlines()))
    if outcome.has_failed and len(lines) > _MOST_PROBLEMS + 2:
        lines[_MOST_PROBLEMS:-1] = [f"({len(lines) - _MOST_PROBLEMS - 1} more are left out.)"]
    if outcome.result:
        try:
            open_file(outcome.result)
        except OSError:
            lines.append(f"Windows has no program to open {outcome.result}.")
    if lines:
        tell(("\n" if len(lines) > _MOST_PROBLEMS else "\n\n").join(lines), outcome.has_failed)


def open_file(path: Path) -> None:
    """Opens a file or a folder, as a double click would."""
    if sys.platform == "win32":
        os.startfile(path)


def tell(message: str, has_failed: bool) -> None:
    """Shows a message. It stays in front, and Excel stays free for the user to correct a cell."""
    if sys.platform == "win32":
        style = _IN_FRONT | (_WARNING if has_failed else _INFORMATION)
        ctypes.windll.user32.MessageBoxW(None, message, "sidesxl", style)


def _leave_the_pipes() -> None:
    """Excel never reads Python's output, so a library that filled its pipe would wait for ever."""
    if sys.platform == "win32":
        import msvcrt

        import win32api

        for stream, role in ((1, win32api.STD_OUTPUT_HANDLE), (2, win32api.STD_ERROR_HANDLE)):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            # Otherwise a helper process would be given the handle that has just been closed.
            win32api.SetStdHandle(role, msvcrt.get_osfhandle(stream))


if __name__ == "__main__":
    tune_process()
    _leave_the_pipes()
    answer_excel(Path(sys.argv[1]))
