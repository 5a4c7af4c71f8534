"""The VBA of the add-in and the .xlsm on a PC that is a stand-in. on_windows has the real DLL."""

import sys
from dataclasses import dataclass, field

import pytest
from pyopenvba.interpreter import Interpreter

from sidesxl.errors import MachineError
from sidesxl.excel.addin.project import build_addin
from sidesxl.fill.fill import filled_workbook
from sidesxl.functions.catalogue import FUNCTIONS

from books import edited, example_book, stored_values
from vba_host import Excel, RealError, write_xlsm

PYTHON = r"C:\Users\Zoë\env\python.exe"
# The DLL's own words.
NOT_STARTED = "Could not create Python process.\nError message: Access is denied.\r\n\nCommand: x"
STOPPED = "Python process exited before it was possible to create the interface object.\nCommand: x"
NO_ANSWER = "Could not activate Python COM server, hr = -2147221164"


@dataclass
class Pc:
    answer: object = 0.5
    refusal: str = ""
    has_python: bool = True
    has_dll: bool = True
    environment: dict = field(default_factory=dict)
    commands: list = field(default_factory=list)

    def is_file(self, path):
        return self.has_python

    def load_library(self, path):
        return self.has_python and self.has_dll

    def activate(self, command):
        self.commands.append(command)
        if self.refusal or command.startswith('"pythonw"'):
            raise MachineError(self.refusal or NOT_STARTED)
        return self

    def CallUDF(self, *_):
        return self.answer


@pytest.fixture(scope="module")
def addin(tmp_path_factory):
    path = tmp_path_factory.mktemp("built") / "sidesxl.xlam"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "executable", PYTHON)
        path.write_bytes(build_addin())
    return path


@pytest.fixture(scope="module")
def xlsm(addin):
    return write_xlsm(addin.with_name("study.xlsm"))


@pytest.mark.parametrize("answer", [0.5, "invert", "#NUM!", [1, "#DIV/0!"], [[7, 8], [9, "#N/A"]]])
def test_answers_arrive_whole_and_errors_are_real(addin, answer):
    assert Excel(Pc(answer)).open(addin).formula("CID", 1, 2, 3) == answer


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ({"has_python": False}, f"There is no {PYTHON}."),
        ({"has_dll": False}, "The DLL of xlwings 0."),
        ({"refusal": NOT_STARTED}, "A security rule may forbid that."),
        ({"refusal": STOPPED}, f"{PYTHON} stopped as it started."),
        ({"refusal": NO_ANSWER}, f"{NO_ANSWER}. 'sidesxl doctor'"),
    ],
)
@pytest.mark.parametrize("is_through_xlsm", [False, True])
def test_a_failure_is_tried_once_and_explained(addin, xlsm, trouble, cause, is_through_xlsm):
    excel = Excel(pc := Pc(**trouble))
    loaded = excel.open(addin)
    book = excel.open(xlsm) if is_through_xlsm else loaded
    for _ in range(3):
        shown = book.formula("CID", 1, 2, 3)
        assert (shown, type(shown)) == ("#N/A", RealError)
    assert len(pc.commands) == ("refusal" in trouble)
    reason = book.formula("IDS_STATUS")
    assert cause in reason
    assert loaded.messages() == ([] if is_through_xlsm else [reason])


def test_excel_from_the_store_does_not_wait(addin):
    book = Excel(pc := Pc(), r"C:\Program Files\WindowsApps\Microsoft.Office.Desktop").open(addin)
    assert (book.formula("CID", 1, 2, 3), pc.commands) == ("#N/A", [])
    assert "from the Microsoft Store" in book.messages()[0]


def test_an_xlsm_from_elsewhere_uses_the_addins_python_as_soon_as_it_is_loaded(addin, xlsm):
    excel = Excel(pc := Pc())
    book = excel.open(xlsm)
    assert book.formula("CID", 1, 2, 3) == "#N/A"
    assert "No Python with sidesxl was found" in book.formula("IDS_STATUS")
    excel.open(addin)
    assert book.formula("CID", 1, 2, 3) == 0.5
    assert pc.commands[-1].startswith(f'"{PYTHON}" ')


def test_an_addin_of_the_first_release_is_passed_over(addin, xlsm):
    excel = Excel(pc := Pc())
    excel.open(addin).machine = Interpreter()
    excel.open(xlsm).formula("CID", 1, 2, 3)
    assert [command.split()[0] for command in pc.commands] == ['"pythonw"']


@pytest.mark.parametrize("chosen", [r"D:\my py\python.exe", r'"D:\my py\python.exe"'])
def test_the_variable_outranks_the_addin(addin, xlsm, chosen):
    excel = Excel(pc := Pc(environment={"SIDESXL_PYTHON": chosen}))
    excel.open(addin)
    assert excel.open(xlsm).formula("CID", 1, 2, 3) == 0.5
    assert pc.commands[0].startswith(r'"D:\my py\python.exe" -E')


def test_every_function_is_described_to_excel(xlsm):
    excel = Excel(Pc())
    excel.open(xlsm).machine.run("DescribeSidesxlFunctions")
    assert excel.helps == {function.name: function.help for function in FUNCTIONS}


def test_the_xlsm_shows_the_vbas_reason_in_place_of_a_verdict(addin, monkeypatch):
    content = edited(example_book(with_macros=True), {})
    broken = Excel(Pc(has_python=False)).open(addin)
    reason = broken.formula("IDS_STATUS")
    for function in FUNCTIONS:
        answer = reason if function.name == "IDS_STATUS" else "#N/A"
        monkeypatch.setitem(vars(function), "call", lambda *_, answer=answer: answer)
    filled = filled_workbook(content, "study.xlsm")[0]
    assert reason in stored_values(filled)["Result"].values()
