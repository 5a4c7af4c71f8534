"""The Windows folder's programs, and each button from its VBA to the file that opens."""

import ctypes
import subprocess
import sys
import time
import winreg
from contextlib import suppress
from pathlib import Path

import pytest
import win32api
import win32con
import win32gui
import win32process
from conftest import FOLDER
from win32com.client.dynamic import Dispatch

from audits import page_texts, snapshot
from books import defined_names, edited
from ribbon_host import Application, Workbook

NAME = "R&D %OS% ^Łódź.xlsx"
ADDIN = "Roaming/Microsoft/Excel/XLSTART/sidesxl.xlam"
TEXT = 0xFFFF  # The number of the text in a message box.
RECORD = "import sys; open(sys.argv[1], 'w', encoding='utf-8').write(sys.argv[2])"


def awaited(question):
    for _ in range(1800):
        if answer := question():
            return answer
        time.sleep(0.1)
    pytest.fail("It never happened.")


def shown():
    window = win32gui.FindWindow("#32770", "sidesxl")
    return window and win32gui.IsWindowVisible(window) and window


def pythons():
    """How many processes a button has running."""
    names = []
    for number in win32process.EnumProcesses():
        with suppress(win32api.error):
            process = win32api.OpenProcess(win32con.PROCESS_ALL_ACCESS, False, number)
            names.append(Path(win32process.GetModuleFileNameEx(process, 0)).name)
    return names.count("pythonw.exe")


@pytest.fixture(autouse=True)
def _nothing_more_is_said_or_left_running():
    yield
    awaited(lambda: shown() or not pythons())
    assert not shown(), message()


def message():
    """The text of sidesxl's next message, which is then closed."""
    window, text = awaited(shown), ctypes.create_unicode_buffer(9999)
    ctypes.windll.user32.GetWindowTextW(win32gui.GetDlgItem(window, TEXT), text, len(text))
    win32gui.PostMessage(window, win32con.WM_COMMAND, win32con.IDOK, 0)
    awaited(lambda: not win32gui.IsWindow(window))
    return text.value


def double_click(program, *dropped):
    return subprocess.Popen([FOLDER / f"{program}.exe", *dropped])


@pytest.fixture
def opened(tmp_path):
    """The next file or folder that Windows is asked to open."""
    record = tmp_path / "opened"
    command = f'"{sys.executable}" -c "{RECORD}" "{record}" "%1"'
    with suppress(win32api.error):
        win32api.RegDeleteTree(win32con.HKEY_CLASSES_ROOT, r"Folder\shell\open\ddeexec")
    for ending in (".pdf", ".docx", ".xlsx"):
        winreg.SetValue(winreg.HKEY_CLASSES_ROOT, ending, winreg.REG_SZ, "Folder")
    winreg.SetValue(winreg.HKEY_CLASSES_ROOT, r"Folder\shell\open\command", winreg.REG_SZ, command)

    def next_one():
        path = Path(awaited(lambda: record.exists() and record.read_text(encoding="utf-8")))
        record.unlink()
        return path

    return next_one


@pytest.fixture
def study(folder):
    (folder / NAME).write_bytes((FOLDER / "Workbooks/tender.xlsx").read_bytes())
    return folder / NAME


@pytest.fixture
def excel(sidesxl_exe, folder, study, monkeypatch):
    sidesxl_exe("addin", "install")
    monkeypatch.delenv("SIDESXL_DEBUG")  # A button has nowhere to print a traceback.
    excel = Application(folder / ADDIN, Dispatch)
    excel.ActiveWorkbook = Workbook(study)
    return excel


def press(excel, label):
    excel.click(label)
    awaited(lambda: excel.tick() if excel.timers else True)
    assert (excel.messages(), excel.StatusBar) == ([], False)


def test_one_double_click_adds_the_addin_and_another_removes_it(folder):
    run = double_click("Add to Excel")
    said = message()
    assert (run.wait(), (folder / ADDIN).exists(), "problem" in said) == (0, True, False), said
    for words in ("look for the sidesxl tab", "found Pango", "CID gave"):
        assert words in said
    run = double_click("Remove from Excel")
    assert ("Removed" in message(), run.wait(), snapshot(folder)) == (True, 0, {})


def test_a_workbook_that_is_dropped_opens_its_report(study, opened):
    before = set(FOLDER.rglob("*"))
    run = double_click("Drop a workbook here", study)
    awaited(lambda: shown() or run.poll() is not None)
    assert run.poll() == 0
    assert (pdf := opened()) == study.with_name(f"{study.stem} report") / "report.pdf"
    assert "Page 1 of" in page_texts(pdf)[0]
    assert set(FOLDER.rglob("*")) == before


def test_report_shows_progress_and_waits_for_a_viewer_to_close(excel, study, opened):
    press(excel, "Report")
    awaited(lambda: shown() or not pythons())
    assert not shown(), message()
    pdf = opened()
    assert "R&D %OS%" in "".join(page_texts(pdf))
    assert any("Setting the pages (40%)" in status for status in excel.statuses)
    before = snapshot(pdf.parent)
    type_in(study, "analyst_hourly_cost", 71)
    with pdf.open("rb"):
        press(excel, "Report")
    said = message()
    assert "close it and run again" in said, said
    assert snapshot(pdf.parent) == before


def type_in(study, name, value):
    sheet, (row, column) = defined_names(study.read_bytes())[name][:2]
    study.write_bytes(edited(study.read_bytes(), {sheet: {(row, column): value}}, strip=False))
    return f"{sheet}!{chr(64 + column)}{row}"


def test_bad_input_goes_to_its_cell(excel, study):
    cell = type_in(study, "miss_cost", "dużo")
    press(excel, "Report")
    said = message()
    assert (excel.selected, f"{NAME}, {cell}" in said, "dużo" in said) == (cell, True, True), said


def test_word_memo_of_a_workbook_that_onedrive_names(excel, study, opened):
    library = r"Software\SyncEngines\Providers\OneDrive\Business1"
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, library) as key:
        winreg.SetValueEx(key, "UrlNamespace", 0, winreg.REG_SZ, "https://example.org/Documents/")
        winreg.SetValueEx(key, "MountPoint", 0, winreg.REG_SZ, str(study.parents[1]))
    excel.ActiveWorkbook.FullName = f"https://example.org/Documents/{study.parent.name}/{NAME}"
    press(excel, "Word memo")
    assert (memo := opened()) == study.with_name(f"{study.stem} report") / "report.docx"
    assert memo.read_bytes().startswith(b"PK")


def test_study_from_files(excel, folder, opened):
    (folder / "red 名.csv").write_text("attack,Alder\na,caught\nb,missed\nc,caught\n")
    excel.chosen = [str(folder / "red 名.csv")]
    press(excel, "Study from files")
    assert ("Fill in" in message(), opened()) == (True, folder / "red 名 study.xlsx")


def test_tender_pack(excel, opened):
    press(excel, "Tender pack")
    assert "Fingerprint" in message()
    assert "Page 1 of" in page_texts(opened() / "pack.pdf")[0]


def test_letters(excel, opened):
    press(excel, "Letters")
    assert "its own folder" in message()
    letters = list(opened().glob("*/*.pdf"))
    assert len(letters) > 1
    for letter in letters:
        assert letter.parent.name.split("-")[0] in page_texts(letter)[0]


def test_check_set_up(excel):
    press(excel, "Check set-up")
    said = message()
    assert ("matches this Python" in said, "problem" in said) == (True, False), said


def test_a_second_click_stops_python_and_its_helper(excel, folder):
    before = snapshot(folder)
    excel.click("Report")
    awaited(lambda: pythons() == 2)
    excel.machine.answers.append(6)
    excel.click("Report")
    awaited(lambda: pythons() == 0)
    assert (excel.StatusBar, snapshot(folder)) == (False, before)
