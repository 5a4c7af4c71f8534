"""VBA projects for the add-in and the .xlsm, made from the installed xlwings' own."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from pyopenvba import ExcelFile, VBAModuleKind
from pyopenvba.cfb import CFB

from sidesxl.errors import MachineError
from sidesxl.excel.addin import vba
from sidesxl.excel.addin.server import this_python
from sidesxl.files import TEMPLATES
from sidesxl.files.package import opened_package, with_parts

PROJECT_MODULE, BUTTONS_MODULE = "sidesxl_functions", "sidesxl_buttons"
_SAMPLE_MODULE = "RibbonMyAddin"
# [MS-OVBA] 2.3.4.1: version 0xFFFF and no cache, so that any Excel compiles the source afresh.
_NO_CACHE = bytes.fromhex("cc61ffff000000")


def _xlwings_folder() -> Path:
    """The folder of xlwings, found without importing it, which is slow."""
    if not (spec := find_spec("xlwings")) or not spec.origin:
        raise MachineError("xlwings is not installed. Reinstall sidesxl.")
    return Path(spec.origin).parent


def build_addin() -> bytes:
    """The content of an .xlam that always starts the Python that is running now."""
    with TemporaryDirectory() as scratch:
        target = Path(scratch, vba.ADDIN_NAME)
        with ExcelFile(_xlwings_folder() / "quickstart_addin_ribbon.xlam") as book:
            book.vba_project().delete_module(_SAMPLE_MODULE)
            book.vba_project().add_module(BUTTONS_MODULE, vba.buttons())
            book.set_module("xlwings", vba.pinned(book.get_module("xlwings"), this_python()))
            _add_wrappers(book, is_addin=True)
            book.save(target)
        content = target.read_bytes()
    with opened_package(content, target.name) as package:
        # xlwings' file records its author's folder, and an image setting that breaks the schema.
        settings = re.sub(
            rb"<(mc:AlternateContent|extLst)\b.*?</\1>", b"", package.read("xl/workbook.xml")
        )
    ribbon = (TEMPLATES / "vba" / "ribbon.xml").read_bytes()
    return with_parts(content, {"xl/workbook.xml": settings, "customUI/customUI.xml": ribbon})


def workbook_project(sheets: int) -> bytes:
    """vbaProject.bin for a workbook with the code names Sheet1, Sheet2 and so on."""
    from xlsxwriter import Workbook

    with ExcelFile(_xlwings_folder() / "quickstart_standalone.xlsm") as standalone:
        runtime, dictionary = standalone.get_module("xlwings"), standalone.get_module("Dictionary")
    with TemporaryDirectory() as scratch:
        # A new project on a blank workbook gets a module for each sheet, as Excel would give it.
        target = Path(scratch, "blank.xlsm")
        with Workbook(target) as blank:
            for _ in range(sheets):
                blank.add_worksheet()
        with ExcelFile(target) as book:
            project = book.add_vba_project()
            project.add_module("xlwings", vba.pinned(runtime, None, _likely_python()))
            project.add_module("Dictionary", dictionary, kind=VBAModuleKind.other)
            _add_wrappers(book, is_addin=False)
            book.save()
        with ExcelFile(target) as book:
            streams = CFB.from_bytes(book.vba_project_bytes())
    streams.write_stream_in_storage("VBA", "_VBA_PROJECT", _NO_CACHE)
    return streams.to_bytes()


def _add_wrappers(book: ExcelFile, is_addin: bool) -> None:
    book.vba_project().add_module(PROJECT_MODULE, vba.wrappers(is_addin))
    book.set_module("ThisWorkbook", book.get_module("ThisWorkbook") + vba.opener())


def _likely_python() -> str | None:
    """This interpreter with the home folder left open: it names no user, and suits a colleague."""
    if sys.platform != "win32":
        return None
    python = Path(this_python())
    if not python.is_relative_to(Path.home()):
        return vba.literal(str(python))
    rest = f"\\{python.relative_to(Path.home())}"
    return f'Environ("USERPROFILE") & {vba.literal(rest)}'
