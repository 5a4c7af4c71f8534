"""The ribbon and its VBA, on a PC that is a stand-in. on_windows starts the real Python."""

import json
import shutil
import subprocess
import sys
from datetime import timedelta
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from sidesxl.cli.buttons import BUTTONS
from sidesxl.excel.addin.project import build_addin
from sidesxl.files.package import with_parts

from books import VALIDATOR, needs_validator, parts
from ribbon_host import Application, Workbook

YES, NO = 6, 7
NAME = 'C:\\R&D\\"100%" 名 & calc.xlsx'


class Pc:
    """Scripting.FileSystemObject, WScript.Shell and the process that it starts, in one."""

    def __init__(self, temporary):
        self.temporary, self.numbers, self.commands = temporary, count(), []
        self.Status, self.has_python, self.is_forbidden = 0, True, False

    def BuildPath(self, folder, name):
        return f"{folder}/{name}"

    def GetParentFolderName(self, path):
        return str(Path(path).parent)

    def GetSpecialFolder(self, number):
        return SimpleNamespace(Path=str(self.temporary))

    def GetTempName(self):
        return f"job{next(self.numbers)}"

    def CreateFolder(self, path):
        self.job = Path(path)
        self.job.mkdir()

    def DeleteFolder(self, path, force):
        shutil.rmtree(path)

    def FileExists(self, path):
        return self.has_python if path.endswith("pythonw.exe") else Path(path).exists()

    def CreateTextFile(self, path, overwrite, is_unicode):
        assert is_unicode
        return SimpleNamespace(Write=lambda text: self.write(path, text), Close=lambda: None)

    def OpenTextFile(self, path, mode, create, encoding):
        assert encoding == -1
        return SimpleNamespace(ReadAll=lambda: self.read(path), Close=lambda: None)

    def Exec(self, command):
        if self.is_forbidden:
            raise PermissionError
        self.commands.append(command)
        return self

    def Terminate(self):
        self.Status = 1

    def write(self, name, text):
        (self.job / name).write_bytes(text.encode("utf-16"))

    def read(self, name):
        return (self.job / name).read_bytes().decode("utf-16")


@pytest.fixture(scope="module")
def addin(tmp_path_factory):
    (path := tmp_path_factory.mktemp("built") / "sidesxl.xlam").write_bytes(build_addin())
    return path


@pytest.fixture
def pc(tmp_path):
    return Pc(tmp_path)


@pytest.fixture
def excel(addin, pc):
    excel = Application(addin, lambda name: pc)
    excel.ActiveWorkbook = Workbook(addin, NAME)
    return excel


def is_at_rest(excel, pc):
    return (excel.StatusBar, excel.timers, list(pc.temporary.iterdir())) == (False, [], [])


@needs_validator
def test_the_validator_reads_the_ribbon(addin, tmp_path):
    """test_workbook_file.py has it pass the whole add-in, which this shows to mean something."""
    part, content = "customUI/customUI.xml", addin.read_bytes()
    spoilt = parts(content)[part].replace(b'size="large"', b'size="huge"', 1)
    (tmp_path / "spoilt.xlam").write_bytes(with_parts(content, {part: spoilt}))
    report = subprocess.run([VALIDATOR, tmp_path / "spoilt.xlam"], capture_output=True)
    (error,) = json.loads(report.stdout)["errors"]
    assert "huge" in str(error)


def test_every_button_sends_its_request_by_file_and_never_in_the_command(excel, pc):
    excel.chosen = [NAME, "b.csv"]
    for label, button in excel.buttons.items():
        excel.ActiveWorkbook.saves = 0
        excel.click(label)
        name = button.get("id")
        files = excel.chosen if name == "files" else [NAME]
        assert pc.read("request").split("\n") == [name, *files]
        assert excel.ActiveWorkbook.saves == (name not in ("files", "check"))
        python = Path(sys.executable).with_name("pythonw.exe")
        assert pc.commands.pop() == f'"{python}" -E -P -m sidesxl.cli.desktop "{pc.job}"'
        pc.write("answer", "")
        excel.tick()
        assert is_at_rest(excel, pc)
    assert [button.get("id") for button in excel.buttons.values()] == list(BUTTONS)
    assert (excel.messages(), excel.selected) == ([], None)


def test_progress_is_shown_for_as_long_as_it_takes_and_then_the_cell(excel, pc):
    excel.click("Report")
    pc.write("progress", "Reading 名 (40%)")
    excel.machine.frozen_now += timedelta(hours=1)
    excel.tick()
    assert "Reading 名 (40%)" in excel.StatusBar
    pc.write("answer", "Start\nC7")
    pc.Status = 1
    excel.tick()
    assert (excel.selected, excel.messages(), is_at_rest(excel, pc)) == ("Start!C7", [], True)


def test_a_second_click_offers_to_stop_and_starts_nothing(excel, pc):
    excel.click("Report")
    for answer, status in ((NO, 0), (YES, 1)):
        excel.machine.answers.append(answer)
        excel.click("Word memo")
        excel.tick()
        assert (pc.Status, len(pc.commands), is_at_rest(excel, pc)) == (status, 1, bool(status))
    excel.click("Word memo")
    assert len(pc.commands) == 2


def test_a_python_that_never_starts_is_stopped(excel, pc):
    excel.click("Report")
    for seconds, status in ((119, 0), (1, 1)):
        excel.machine.frozen_now += timedelta(seconds=seconds)
        excel.tick()
        assert pc.Status == status
    assert ("two minutes" in excel.messages()[0], is_at_rest(excel, pc)) == (True, True)


@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        ({"has_python": False}, "If it has moved: Close Excel"),
        ({"is_forbidden": True}, "You can still drop your workbook"),
        ({"Status": 1}, "stopped without an answer"),
    ],
)
def test_a_python_that_cannot_work_is_explained(excel, pc, trouble, said):
    vars(pc).update(trouble)
    excel.click("Report")
    if excel.timers:
        excel.tick()
    (message,) = excel.messages()
    assert (said in message, is_at_rest(excel, pc)) == (True, True)


@pytest.mark.parametrize("state", [{"Path": ""}, {"ReadOnly": True}])
def test_a_workbook_that_cannot_be_saved_gets_save_as(excel, pc, state):
    vars(excel.ActiveWorkbook).update(state)
    excel.click("Report")
    assert (pc.commands, excel.messages(), is_at_rest(excel, pc)) == ([], [], True)
    excel.saved_as = "mine/new.xlsx"
    excel.click("Report")
    assert pc.read("request") == "report\nmine/new.xlsx"


def test_without_a_study_nothing_is_saved_or_started(excel, pc):
    (export := excel.ActiveWorkbook).FileFormat = 6
    excel.click("Report")
    excel.ActiveWorkbook = None
    excel.click("Report")
    excel.click("Study from files")
    first, second = excel.messages()
    assert ("not a study" in first, "Enable Editing" in second) == (True, True)
    assert (export.saves, pc.commands) == (0, [])
    excel.click("Check set-up")
    assert pc.read("request") == "check\n"


def test_a_workbook_with_a_url_goes_with_a_copy(excel, pc, addin):
    excel.ActiveWorkbook.FullName = "https://example.org/Documents/study.xlsx"
    excel.click("Report")
    assert (pc.job / "copy.xlsx").read_bytes() == addin.read_bytes()
