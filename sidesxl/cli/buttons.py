"""What each button on Excel's ribbon does: it calls a command, on a folder beside the workbook."""

import io
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from typer import Exit

from sidesxl.cli.console import explained
from sidesxl.cli.doctor import doctor
from sidesxl.cli.letters import letters
from sidesxl.cli.new import new
from sidesxl.cli.pack import pack
from sidesxl.cli.report import report
from sidesxl.errors import InputError

_FOR_A_TERMINAL = re.compile(r"(?m)^(Next: .*|Wrote .*[^.\n])\n")
"""The next command, and a bare list of the files, which open anyway."""


@dataclass
class Outcome:
    """What the user is to see after a button."""

    message: str = ""
    has_failed: bool = False
    result: Path | None = None
    """The file or folder to open."""
    place: tuple[str, str] | None = None
    """The sheet and the cell to correct."""


def _report(study: Path) -> Path:
    with redirect_stdout(io.StringIO()):  # The report itself says all of it.
        report(study, folder := Path(f"{study.stem} report"))
    return folder / "report.pdf"


def _memo(study: Path) -> Path:
    with redirect_stdout(io.StringIO()):
        report(study, folder := Path(f"{study.stem} report"), "docx")
    return folder / "report.docx"


def _pack(study: Path) -> Path:
    pack(study, folder := Path(f"{study.stem} pack"))
    return folder


def _letters(study: Path) -> Path:
    letters(study, folder := Path(f"{study.stem} letters"))
    return folder


def _study_from_files(*files: Path) -> Path:
    names = (Path(f"{files[0].stem} study{f' {n}' * (n > 1)}.xlsx") for n in count(1))
    new(study := next(name for name in names if not name.exists()), list(files), from_files=True)
    return study


def _check(*workbooks: Path) -> None:
    doctor(next((book for book in workbooks if book.suffix.lower() == ".xlsm"), None))


BUTTONS: dict[str, Callable[..., Path | None]] = {
    "report": _report,
    "memo": _memo,
    "files": _study_from_files,
    "pack": _pack,
    "letters": _letters,
    "check": _check,
}


def outcome_of(work: Callable[..., Path | None], files: Sequence[Path] = ()) -> Outcome:
    """Runs `work` in the first file's folder, and gathers what a terminal would have shown."""
    outcome, said = Outcome(), io.StringIO()
    folder = files[0].absolute().parent if files else Path(sys.prefix)
    try:
        files = [file.absolute() for file in files]
        with chdir(folder), redirect_stdout(said), redirect_stderr(said):
            result = work(*files)
        outcome.result = result and folder / result
    except Exit as stop:
        outcome.has_failed = bool(stop.exit_code)
    except Exception as error:
        print(explained(error), file=said)
        outcome.has_failed = True
        if isinstance(error, InputError) and files:
            outcome.place = error.place_in(files[0].name)
    outcome.message = said.getvalue()
    if outcome.result:
        outcome.message = _FOR_A_TERMINAL.sub("", outcome.message)
    return outcome
