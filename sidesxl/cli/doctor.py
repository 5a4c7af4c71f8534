"""sidesxl doctor: check this computer's set-up."""

from pathlib import Path
from typing import Annotated

import typer

_WORKBOOK_HELP = "An .xlsm whose macros do not run. If left out, those in this folder."


def doctor(workbook: Annotated[Path | None, typer.Argument(help=_WORKBOOK_HELP)] = None) -> None:
    """Say what is wrong with this set-up, and the remedy. Exits 1 if anything is."""
    from sidesxl.errors import InputError, MachineError
    from sidesxl.excel.addin.health import Diagnosis, excel_checks
    from sidesxl.report.pdf import load_weasyprint

    if workbook and not workbook.is_file():
        raise InputError(f"{workbook}: is not a file.")
    try:
        pdf = Diagnosis("ok", "PDF", f"WeasyPrint {load_weasyprint().__version__} found Pango.")
    except MachineError as error:
        pdf = Diagnosis("problem", "PDF", str(error))
    checks = [pdf, *excel_checks([workbook] if workbook else sorted(Path().glob("*.xlsm")))]
    for check in checks:
        print(f"{check.state:8}{check.subject}: {check.finding}")
    raise typer.Exit(any(check.state == "problem" for check in checks))
