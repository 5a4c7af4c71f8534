"""sidesxl fill: calculate a workbook without Excel."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sidesxl.errors import InputError, MachineError
from sidesxl.files import read_input, refuse_overwriting, write_files
from sidesxl.text.figures import counted

MAX_BOOK_BYTES = 200 << 20
MAX_REASONS, MAX_ERRORS = 50, 10


def fill(
    book: Annotated[Path, Argument(help="A .xlsx or .xlsm workbook.")],
    output: Annotated[Path, Option("--output", "-o", metavar="OUT", help="The copy to write.")],
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="NAME=VALUE",
            help="First put a value in a named cell, or in Sheet!A1. Can be repeated.",
        ),
    ] = None,
) -> None:
    """Calculate a workbook without Excel, CID and the other functions included.

    A value that Excel stored is kept unless something behind it has changed. A formula that
    cannot be calculated with certainty is listed and stored as #N/A, and the exit status is 1.

    Example: sidesxl fill mine.xlsx -o filled.xlsx --set attacks_per_year=3
    """
    from sidesxl.fill.engine import NO_ENGINE, has_engine
    from sidesxl.fill.fill import filled_workbook

    if not has_engine():
        raise MachineError(
            f"fill {NO_ENGINE}. Open the workbook in Excel, or install sidesxl in a Python for x64."
        )
    if (
        book.suffix.lower() not in (".xlsx", ".xlsm")
        or output.suffix.lower() != book.suffix.lower()
    ):
        raise InputError(f"{book.name} and {output.name} must both end in .xlsx, or both in .xlsm.")
    refuse_overwriting([output], [book])
    content = read_input(book, MAX_BOOK_BYTES)
    content, calculation = filled_workbook(content, book.name, settings or ())
    write_files({output: content}, "fill")
    done = counted(len(calculation.values) - len(calculation.failures), "cell")
    kept = f", and {calculation.kept:,} kept as Excel stored them" if calculation.kept else ""
    print(f"Wrote {output}: {done} calculated{kept}.")
    if errors := calculation.error_cells():
        named = ", ".join(errors[:MAX_ERRORS]) + (" and more" if errors[MAX_ERRORS:] else "")
        print(f"Among them, {counted(len(errors), 'cell')} came to an error value: {named}.")
    if stale := len(calculation.stale_pivots):
        print(f"{counted(stale, 'pivot table')} will show old figures until Excel opens the copy.")
    if failures := calculation.failure_lines():
        lines = failures[:MAX_REASONS]
        if len(failures) > MAX_REASONS:
            lines.append(f"There are {len(failures) - MAX_REASONS:,} more lines like these.")
        failed = counted(len(calculation.failures), "cell")
        lead = f"{failed} could not be calculated, and will show #N/A until Excel recalculates:"
        raise MachineError("\n".join([lead, *lines]))
