import re
import sys

import pytest
from pyopenvba import ExcelFile
from pyopenvba.interpreter import Interpreter, parse_module

from sidesxl.excel.addin import vba
from sidesxl.excel.addin.project import build_addin

from books import example_book, parts


def test_a_path_survives_as_a_vba_string():
    path = 'C:\\Users\\Zoë "α" 名\\python.exe'
    machine = Interpreter()
    machine.add_module(f"Function Path()\nPath = {vba.literal(path)}\nEnd Function", name="Paths")
    assert machine.run("Path") == path


@pytest.fixture(params=["sidesxl.xlam", "book.xlsm"])
def project(request, tmp_path):
    path = tmp_path / request.param
    path.write_bytes(build_addin() if path.suffix == ".xlam" else example_book(with_macros=True))
    with ExcelFile(path) as book:
        assert book.validate() == []
        return path, book.vba_modules()


@pytest.mark.filterwarnings("ignore")
def test_another_reader_finds_the_same_code(project):
    from oletools.olevba import VBA_Parser

    path, modules = project
    parser = VBA_Parser(str(path))
    found = {name.partition(".")[0]: code for _, _, name, code in parser.extract_macros()}
    parser.close()
    assert found["sidesxl_functions"] == modules["sidesxl_functions"]
    assert found["sidesxl_functions"] == vba.wrappers(is_addin=path.suffix == ".xlam")
    assert "DescribeSidesxlFunctions" in found["ThisWorkbook"]
    assert "RibbonMyAddin" not in found
    assert found.get("sidesxl_buttons") == (vba.buttons() if path.suffix == ".xlam" else None)
    for name in ("sidesxl_functions", "ThisWorkbook"):
        assert parse_module(modules[name])


def test_it_has_no_cache_and_one_kind_of_line_end(project):
    from olefile import OleFileIO

    path, modules = project
    streams = OleFileIO(parts(path.read_bytes())["xl/vbaProject.bin"])
    header = streams.openstream("VBA/_VBA_PROJECT").read()
    assert (header[:5].hex(), len(header)) == ("cc61ffff00", 7)
    assert [name for name, code in modules.items() if re.search(r"(?<!\r)\n", code)] == []


def test_no_workbook_can_choose_the_interpreter_or_the_module(project):
    path, modules = project
    runtime = modules["xlwings"]
    pinned = [
        re.findall(rf"(?ms)^(?:Private )?Function {name}\(.*?^End Function", runtime)
        for name in ("GetConfig", "XLPyCommand", "SidesxlPython")
    ]
    assert [len(found) for found in pinned] == [1, 1, 1]
    code = "\n".join(found[0] for found in pinned)
    assert not re.search("Workbook|Sheet|ConfigFromFile", code)
    assert not re.search("Active|Sheet|ConfigFromFile", modules["sidesxl_functions"])
    machine = Interpreter()
    machine.add_module(code.replace('Environ("SIDESXL_PYTHON")', '""'), name="xlwings")
    python = sys.executable if path.suffix == ".xlam" else "pythonw"
    assert machine.run("XLPyCommand").startswith(f'"{python}" -E -P -c "import sidesxl.udfs, ')
    assert machine.run("GetConfig", ["PYTHONPATH"]) == ""
    assert (sys.executable in runtime) == (path.suffix == ".xlam")


@pytest.mark.skipif(sys.platform == "win32", reason="it would install the add-in")
def test_elsewhere_it_points_to_the_plain_workbook(run, tmp_path):
    refusal = run("addin", "install")
    assert (refusal.status, ".xlsx" in refusal.err) == (1, True)
    assert "Excel for Windows" in run("doctor").out
    assert run("addin", "build", "mine.xlam").status == 0
    assert (tmp_path / "mine.xlam").exists()
