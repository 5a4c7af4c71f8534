"""What is wrong with the Excel side of a set-up."""

import math
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile

from pyopenvba import ExcelFile, PyOpenVBAError

from sidesxl.errors import MachineError
from sidesxl.excel.addin import obstacles, vba
from sidesxl.excel.addin.install import WINDOWS_ONLY, installed_path, is_windows
from sidesxl.excel.addin.project import BUTTONS_MODULE, PROJECT_MODULE
from sidesxl.excel.addin.server import call_once, find_dll, survives_vba, this_python
from sidesxl.stats import formulas

_WAY_ROUND = (
    "An .xlsx from sidesxl needs no macros. It has CID and the other arithmetic functions as named "
    "LAMBDAs, for Excel 365 or 2024. For its report, drag it onto 'Drop a workbook here' in the "
    "sidesxl folder, or run 'sidesxl report'."
)
_NOTHING_SEEN = (
    "No Defender rule, macro setting, Store app or Mark of the Web was seen in the way. Not every "
    "rule can be seen from here, so also try =IDS_STATUS() in Excel."
)
_TRIAL = (6.52e-5, 0.001, 0.1)


@dataclass(frozen=True)
class Diagnosis:
    """One line of `sidesxl doctor`."""

    state: Literal["ok", "note", "problem"]
    subject: str
    finding: str


def excel_checks(workbooks: Sequence[Path] = ()) -> Iterator[Diagnosis]:
    """Checks xlwings, the add-in, and the files with macros that the user means to open."""
    try:
        installed = version("xlwings")
    except PackageNotFoundError:
        yield Diagnosis("problem", "xlwings", "It is not installed. Reinstall sidesxl.")
        return
    yield Diagnosis("ok", "xlwings", f"Version {installed}.")
    if not is_windows():
        yield Diagnosis("note", "Platform", f"This is {sys.platform}. {WINDOWS_ONLY}")
        return
    addin = installed_path()
    yield (server := _server_check(Path(this_python())))
    yield _addin_check(addin, installed)
    in_the_way = list(_obstacle_checks([path for path in (addin, *workbooks) if path.exists()]))
    yield from in_the_way
    if in_the_way or server.state == "problem":
        yield Diagnosis("note", "Without macros", _WAY_ROUND)
    else:
        yield Diagnosis("ok", "Security", _NOTHING_SEEN)


def _server_check(python: Path) -> Diagnosis:
    subject = "Functions"
    if not (dll := find_dll(python)):
        remedy = "Install sidesxl in a virtual or conda environment, not with pip's --user."
        return Diagnosis("problem", subject, f"xlwings' DLL is not beside this Python. {remedy}")
    if not survives_vba(str(python)):
        fault = f"{python} has a letter that Excel's macros cannot pass on."
        return Diagnosis(
            "problem", subject, f"{fault} Install sidesxl in a folder with a plain name."
        )
    try:
        answer = call_once(dll, python, "CID", *_TRIAL)
    except MachineError as error:
        fault = f"Python did not answer the add-in's command ({error})."
        return Diagnosis(
            "problem", subject, f"{fault} Install sidesxl again, in a new environment."
        )
    if not (isinstance(answer, float) and math.isclose(answer, formulas.cid(*_TRIAL))):
        return Diagnosis(
            "problem", subject, f"CID gave {answer}, which is wrong. Reinstall sidesxl."
        )
    return Diagnosis(
        "ok", subject, f"The add-in's command started Python, and CID gave {answer:.4f}."
    )


def _obstacle_checks(macro_files: Sequence[Path]) -> Iterator[Diagnosis]:
    found = {
        "Defender": obstacles.defender_rules(),
        "Macros": obstacles.macro_settings(),
        "Microsoft Store": obstacles.store_apps(),
        "Mark of the Web": obstacles.marks_of_the_web(macro_files),
    }
    for subject, findings in found.items():
        for finding in findings:
            # Someone with no add-in and no .xlsm loses nothing by it.
            yield Diagnosis("problem" if macro_files else "note", subject, finding)


def _addin_check(path: Path, installed: str) -> Diagnosis:
    if not path.exists():
        return Diagnosis(
            "note",
            "Add-in",
            f"It is not installed. For the sidesxl tab and the functions: {vba.REINSTALL}",
        )
    try:
        with ExcelFile(path) as book:
            modules = book.vba_modules()
        runtime, ours = modules["xlwings"], modules[PROJECT_MODULE]
        ours += modules.get(BUTTONS_MODULE, "")
    except (PyOpenVBAError, BadZipFile, KeyError, OSError):
        return Diagnosis("problem", "Add-in", f"{path} is damaged. {vba.REINSTALL}")
    built_for = "".join(re.findall(r'XLWINGS_VERSION As String = "(.*?)"', runtime))
    if built_for != installed:
        fault = f"It was built for xlwings {built_for}, but {installed} is installed."
    elif vba.literal(this_python()) not in runtime:
        fault = "It starts another Python than this one."
    elif ours.split() != (vba.wrappers() + vba.buttons()).split():
        fault = "It is from another version of sidesxl."
    else:
        return Diagnosis("ok", "Add-in", f"{path} matches this Python and xlwings {installed}.")
    return Diagnosis("problem", "Add-in", f"{fault} {vba.REINSTALL}")
