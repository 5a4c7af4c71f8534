"""The built VBA starts the installed sidesxl through xlwings' real DLL and COM server."""

import ctypes
import os
import shutil
import subprocess
import sys
import winreg
from itertools import count
from pathlib import Path

import pytest
from conftest import BY_PIP
from test_functions import CALLS, nearly

from sidesxl.excel.addin import project, server
from sidesxl.functions.catalogue import FUNCTIONS

import exact
from vba_host import Excel, write_xlsm

POINT = (6.52e-5, 0.001, 0.1)
DLL = server.find_dll(Path(sys.executable))
_SESSIONS = count()


class Pc:
    """The DLL keeps a server for each command, so further spaces stand for a restart of Excel."""

    def __init__(self, **environment):
        self.environment = {"USERPROFILE": os.environ["USERPROFILE"], **environment}
        self.padding, self.commands = " " * next(_SESSIONS), []

    def is_file(self, path):
        return Path(path).is_file()

    def load_library(self, path):
        return ctypes.windll.kernel32.LoadLibraryA(path.encode("mbcs", "replace")) != 0

    def activate(self, command):
        self.commands.append(command)
        return server.activate(DLL, command + self.padding, 1)


def built_for(python, folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "executable", str(python))
        (folder / "sidesxl.xlam").write_bytes(project.build_addin())
    return folder / "sidesxl.xlam"


def environment(folder, *options):
    """A virtual environment, with the DLL where pip would put it."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", *options, folder], check=True)
    shutil.copy(DLL, folder)
    return folder / "Scripts" / "python.exe"


@pytest.fixture(scope="module")
def addin(tmp_path_factory):
    return Excel(Pc()).open(built_for(sys.executable, tmp_path_factory.mktemp("addin")))


@pytest.mark.parametrize(("call", "wanted"), CALLS, ids=[call[0] for call, _ in CALLS])
def test_a_function_gives_the_known_answer(addin, call, wanted):
    found = addin.formula(*call)
    if wanted is None:
        # The ordinary tests check this table in parts.
        (function,) = (each for each in FUNCTIONS if each.name == call[0])
        wanted = function.call(*call[1:])
    assert found == nearly(wanted)


def test_every_function_is_called():
    assert {call[0] for call, _ in CALLS} == {function.name for function in FUNCTIONS}


def test_an_xlsm_from_elsewhere_finds_the_addins_python(tmp_path, monkeypatch):
    monkeypatch.setattr(project, "_likely_python", lambda: None)
    excel = Excel(pc := Pc())
    book = excel.open(write_xlsm(tmp_path / "study.xlsm"))
    excel.open(built_for(sys.executable, tmp_path))
    assert book.formula("CID", *POINT) == pytest.approx(exact.cid(*POINT))
    assert [command.split('"')[1] for command in pc.commands] == [sys.executable]


def test_an_xlsm_from_this_pc_needs_no_addin_and_imports_nothing_beside_it(folder):
    for name in ("sidesxl", "xlwings", "numpy"):
        (folder / f"{name}.py").write_text("raise SystemExit")
    book = Excel(Pc()).open(write_xlsm(folder / "study.xlsm"))
    assert book.formula("CID", *POINT) == pytest.approx(exact.cid(*POINT))


def test_a_virtual_environment_serves(tmp_path):
    python = environment(tmp_path / "50% ^ %OS% & more", "--system-site-packages")
    book = Excel(Pc()).open(built_for(python, tmp_path))
    assert book.formula("CID", *POINT) == pytest.approx(exact.cid(*POINT))


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda python: None, "stopped as it started"),
        (lambda python: python.unlink(), "There is no"),
        (lambda python: python.write_text("forbidden"), "Windows did not let it start"),
        (lambda python: (python.parents[1] / DLL.name).unlink(), "The DLL of xlwings"),
    ],
)
def test_a_python_that_cannot_start_is_tried_once(tmp_path, harm, cause):
    harm(python := environment(tmp_path / "without sidesxl"))
    book = Excel(pc := Pc()).open(built_for(python, tmp_path))
    assert [book.formula("CID", *POINT) for _ in range(50)] == ["#N/A"] * 50
    # Had the DLL waited out its limit, the cause would be another.
    (message,) = book.messages()
    assert (cause in message, len(pc.commands) <= 1) == (True, True), message


def test_doctor_calls_cid(sidesxl_exe):
    sidesxl_exe("addin", "install", program=BY_PIP)
    said = sidesxl_exe("doctor", program=BY_PIP).said
    assert f"CID gave {exact.cid(*POINT):.4f}" in said
    (fault,) = (line for line in said.splitlines() if not line.startswith("ok"))
    assert "conda install -c conda-forge pango" in fault


@pytest.mark.parametrize(
    ("name", "said"),
    [("broken", "DLL load failed"), ("名", "a letter that Excel's macros cannot")],
)
def test_doctor_says_why_python_does_not_answer(tmp_path, name, said):
    python = environment(tmp_path / name, "--system-site-packages")
    module = tmp_path / name / "Lib" / "site-packages" / "win32event.py"
    module.write_text("raise ImportError('DLL load failed')")
    done = subprocess.run([python, "-P", "-m", "sidesxl", "doctor"], capture_output=True, text=True)
    assert said in done.stdout, done.stdout + done.stderr
    assert "LAMBDA" in done.stdout


def test_doctor_reads_the_registry_and_the_mark_of_the_web(sidesxl_exe, folder):
    write_xlsm(folder / "bids.xlsm")
    Path(f"{folder / 'bids.xlsm'}:Zone.Identifier").write_text("[ZoneTransfer]\nZoneId=3\n")
    rules = r"SOFTWARE\Policies\Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules"
    rule = "D4F940AB-401B-4EFC-AADC-AD5F3C50688A"
    with winreg.CreateKey(winreg.HKEY_LOCAL_MACHINE, rules) as key:
        winreg.SetValueEx(key, rule, 0, winreg.REG_SZ, "1")
        try:
            said = sidesxl_exe("doctor").said
        finally:
            winreg.DeleteValue(key, rule)
    for words in ("child processes' is on", "bids.xlsm came by mail", "LAMBDA"):
        assert words in said
