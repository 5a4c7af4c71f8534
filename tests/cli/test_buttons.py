"""Python's side of the ribbon's buttons and of the Windows folder's programs."""

import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from sidesxl.cli import desktop
from sidesxl.errors import InputError
from sidesxl.excel.addin import onedrive
from sidesxl.files import WORKBOOKS

from books import defined_names, edited, example_book, typed
from studies import MONEY, rates

LIBRARY = "https://example.org/sites/Risk/Shared%20Documents/"
URL = "https://example.org/sites/Risk/Shared Documents/General/Bids/R&D 100%.xlsx"


@pytest.fixture(autouse=True)
def seen(monkeypatch, tmp_path):
    seen = SimpleNamespace(opened=[], told=[])
    monkeypatch.setenv("SIDESXL_DEBUG", "1")
    monkeypatch.setattr(desktop, "open_file", seen.opened.append)
    monkeypatch.setattr(desktop, "tell", lambda *message: seen.told.append(message))
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")
    # on_windows writes real pages and workbooks.
    monkeypatch.setattr("sidesxl.report.pdf.render_pdf", lambda html: b"%PDF")
    monkeypatch.setattr("sidesxl.cli.outputs.render_html", lambda result: "")
    monkeypatch.setattr("sidesxl.cli.outputs._WORKBOOKS", ())
    return seen


@pytest.fixture
def press(tmp_path):
    (job := tmp_path / "job").mkdir()

    def answer(button, *files):
        (job / "request").write_bytes("\n".join([button, *map(str, files)]).encode("utf-16"))
        desktop.answer_excel(job)
        return (job / "answer").read_bytes().decode("utf-16")

    return answer


@pytest.fixture(scope="module")
def content():
    return edited(example_book(), typed({"Alder": rates(0.001, 0.1)}, MONEY), strip=False)


@pytest.fixture
def study(tmp_path, content):
    (path := tmp_path / "Bids" / "R&D 100%.xlsx").parent.mkdir()
    path.write_bytes(content)
    return path


def test_report_writes_what_the_command_writes_and_keeps_an_edited_file(press, study, seen, run):
    assert (press("report", study), seen.told) == ("", [])
    assert seen.opened == [study.parent / "R&D 100% report/report.pdf"]
    assert (study.parents[1] / "job/progress").read_text("utf-16") == "Setting the pages (40%)"
    run("report", study, "-o", "out", "--formats", "json")
    assert seen.opened[0].with_suffix(".json").read_bytes() == Path("out/report.json").read_bytes()
    seen.opened[0].write_bytes(b"my notes")
    press("report", study)
    assert seen.opened[0].with_suffix(".kept-1.pdf").read_bytes() == b"my notes"
    ((message, has_failed),) = seen.told
    assert ("report.kept-1.pdf" in message, has_failed) == (True, False)


def test_pack_opens_its_folder_and_gives_the_fingerprint(press, study, seen):
    study.write_bytes((WORKBOOKS / "tender.xlsx").read_bytes())
    press("pack", study)
    assert seen.opened == [study.parent / "R&D 100% pack"]
    assert (seen.opened[0] / "rules.json").exists()
    assert "Fingerprint of the rules" in seen.told[0][0]


def test_a_study_from_files_takes_a_free_name_beside_them(press, tmp_path, seen, monkeypatch):
    monkeypatch.setattr("sidesxl.cli.new_workbook.as_workbook", lambda *_: b"new")
    monkeypatch.setattr("sidesxl.examples.shipped.built", lambda *_, **__: b"")
    (tmp_path / "red team.csv").write_text("attack,Alder\na,caught\nb,missed\nc,caught\n")
    (tmp_path / "red team study.xlsx").write_bytes(b"mine")
    press("files", tmp_path / "red team.csv")
    assert seen.opened == [tmp_path / "red team study 2.xlsx"]
    assert (tmp_path / "red team study.xlsx").read_bytes() == b"mine"
    assert ("Fill in" in seen.told[0][0], "sidesxl report" in seen.told[0][0]) == (True, False)
    press("files", URL)
    assert "is online" in seen.told[1][0]


def test_check_runs_with_no_workbook(press, seen):
    press("check", "")
    assert ("found Pango" in seen.told[0][0], seen.told[0][1]) == (True, False)


@pytest.mark.parametrize(("name", "value"), [("miss_cost", "lots"), ("attacks_per_year", -1)])
def test_bad_input_names_its_cell(press, study, seen, name, value):
    sheet, (row, column) = defined_names(study.read_bytes())[name][:2]
    study.write_bytes(edited(study.read_bytes(), {sheet: {(row, column): value}}, strip=False))
    assert press("report", study) == f"{sheet}\n{chr(64 + column)}{row}"
    assert (seen.opened, seen.told[0][1], list(study.parent.iterdir())) == ([], True, [study])


@pytest.mark.parametrize(
    ("problems", "place"),
    [
        (["log.csv, row 3: no.", "a (1).xlsx, Red team!AB12: no."], ("Red team", "AB12")),
        (["a (1).xlsx, Files: has no headings."], ("Files", "A1")),
        (["b.xlsx, Start!C3: 'a (1).xlsx, Start!C4:' is no number.", "a (1).xlsx: no."], None),
    ],
)
def test_the_place_is_the_first_in_this_workbook(problems, place):
    assert InputError(*problems).place_in("a (1).xlsx") == place


def test_a_long_list_of_problems_fits_the_screen(press, study, seen, monkeypatch):
    def refuse(study):
        raise InputError(*(f"Problem {number}." for number in range(1, 501)))

    monkeypatch.setitem(desktop.BUTTONS, "report", refuse)
    press("report", study)
    ending = ["Problem 10.", "(489 more are left out.)", "Problem 500."]
    assert seen.told[0][0].splitlines()[9:] == ending


@pytest.fixture
def synced(monkeypatch, tmp_path, content, press):
    """The library's folder General is synced to tmp_path, and Excel has sent its copy."""
    (tmp_path / "job/copy.xlsx").write_bytes(content)
    library = {"urlnamespace": LIBRARY, "mountpoint": str(tmp_path)}
    monkeypatch.setattr(onedrive, "registry_keys", lambda *_: ["one"])
    monkeypatch.setattr(onedrive, "registry_values", lambda *_: library)
    monkeypatch.setattr(onedrive, "_SECONDS_TO_SYNC", 2)
    monkeypatch.setattr(onedrive, "time", SimpleNamespace(sleep=lambda _: None))


def test_a_url_leads_to_the_synced_file_once_it_is_current(synced, press, study, seen, content):
    study.write_bytes(example_book())
    onedrive.time.sleep = lambda _: study.write_bytes(content)
    press("report", URL)
    assert (seen.opened, seen.told) == ([study.parent / "R&D 100% report/report.pdf"], [])


@pytest.mark.parametrize("is_stale", [False, True])
def test_a_stale_file_or_another_librarys_is_never_taken(synced, press, study, seen, is_stale):
    if is_stale:
        study.write_bytes(example_book())
    press("report", URL if is_stale else URL.replace("Risk", "Sales"))
    assert seen.opened[0].is_relative_to(Path.home() / "sidesxl results")
    assert "Alder" in seen.opened[0].with_suffix(".json").read_text()
    assert ("used a copy" in seen.told[0][0], list(study.parent.iterdir())) == (True, [study])


def test_a_dropped_workbook_that_is_open_in_excel_says_so(study, seen, monkeypatch):
    study.with_name(f"~${study.name}").touch()
    monkeypatch.setattr(desktop, "tune_process", lambda: None)
    monkeypatch.setattr(sys, "argv", ["drop", str(study)])
    desktop.report_on_dropped_files()
    assert (seen.opened[0].exists(), "last saved" in seen.told[0][0]) == (True, True)
