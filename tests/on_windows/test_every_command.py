"""Every command as the Windows folder's program, in an awkward folder."""

import json
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
import typer
from conftest import BY_PIP, FOLDER, PROGRAM
from pypdf import PdfReader
from test_stored import write_next_key

from sidesxl.cli import app
from sidesxl.cli.options import FORMATS

import exact
import stand_ins
from audits import arguments, page_texts, snapshot, write_month, write_policy
from logs import BANK, at
from studies import MONEY, rates, write_study, write_table
from tenders import BIDS, write_tender

NAMES = ["Müller α", "名 🚀"]
COVERED = {"doctor"}  # In test_real_dll.py.


def covers(*commands):
    COVERED.update(commands)
    return lambda test: test


def commands_of(group, *above):
    if not hasattr(group, "commands"):
        return {" ".join(above)}
    return set().union(*(commands_of(each, *above, name) for name, each in group.commands.items()))


def test_every_command_has_a_case():
    assert commands_of(typer.main.get_command(app)) == COVERED


@pytest.fixture
def does(sidesxl_exe):
    def run(*arguments, status=0, **how):
        outcome = sidesxl_exe(*arguments, **how)
        assert outcome.status == status, outcome.said
        return outcome.said

    return run


@pytest.fixture
def study(folder):
    detectors = dict(zip(NAMES, (rates(0.001, 0.1), rates(0.002, 0.3)), strict=True))
    return write_study(folder, detectors, MONEY | {"currency": "zł"}, name="Übung 名.toml")


def names_in(path):
    return [detector["name"] for detector in json.loads(path.read_bytes())["detectors"]]


def test_the_folder_has_all_that_the_product_imports():
    script = (
        "import pkgutil, importlib, sidesxl, scipy.optimize\n"
        "for module in pkgutil.walk_packages(sidesxl.__path__, 'sidesxl.'):\n"
        "    module.name.startswith('sidesxl.lab') or importlib.import_module(module.name)"
    )
    done = subprocess.run([FOLDER / "python/python.exe", "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_help_and_version(does):
    assert "Commands:" in does("--help")
    assert does("--version").startswith("sidesxl ")


@covers("new")
@pytest.mark.parametrize("name", ["étude 名.toml", "étude 名.xlsx", "ÉTUDE 名.XLSM"])
def test_a_new_study_gives_a_report(does, folder, name):
    does("new", folder / name, "--example", "paper")
    does("report", name, "-o", "out", "--formats", "json")
    assert len(names_in(folder / "out/report.json")) > 1


def test_a_study_is_drafted_from_files_with_a_wildcard(does, folder):
    does("new", "example.toml", "--example", "siem")
    assert "Splunk" in does("new", "mine 名/study.toml", "--from", r"siem\*.csv")
    draft = tomllib.loads((folder / "mine 名/study.toml").read_text(encoding="utf-8"))
    assert "../siem/notables.csv" in str(draft)


def test_a_log_in_json_is_read_with_windows_line_ends(does, folder):
    alerts = [{"time": at(hour * 3600), "rule": "Règle 名"} for hour in range(24)]
    lines = "".join(json.dumps(alert, ensure_ascii=False) + "\r\n" for alert in alerts)
    (folder / "log 名.json").write_bytes(lines.encode())
    (folder / "attacks.csv").write_text(f"start,end\n{at(3590)},{at(3610)}\n")
    log = {"alerts": {"file": "log 名.json", "format": "table"}}
    truth = {"windows": "attacks.csv", "start": at(0), "end": at(86400)}
    does(
        "report", write_study(folder, {"d": log}, BANK, truth=truth), "-o", ".", "--formats", "json"
    )
    (found,) = json.loads((folder / "report.json").read_bytes())["detectors"]
    assert (found["counts"]["tp"], found["counts"]["fp"]) == (1, 23)
    assert found["noisy_rules"][0]["rule"] == "Règle 名"


@covers("report")
def test_report_writes_every_format_and_a_rerun_keeps_nothing(does, study, folder):
    formats = sorted(FORMATS)
    command = ("report", study, "-o", folder / "résumé 名", "--formats", ",".join(formats))
    assert "Müller" in does(*command)
    study.write_bytes(study.read_bytes().replace(b"0.3", b"0.4"))
    does(*command)
    found = snapshot(folder / "résumé 名")
    assert sorted(found) == [f"report.{ending}" for ending in formats]
    assert NAMES[1] in found["report.html"].decode()
    # pypdf cannot read the text of a font that lacks a letter, and wine has no Chinese font.
    bookmarks = str(PdfReader(folder / "résumé 名/report.pdf").outline)
    assert [name for name in NAMES if name in bookmarks] == NAMES
    assert sorted(names_in(folder / "résumé 名/report.json")) == NAMES


def test_without_pango_the_page_stands_in_for_the_pdf(does, study, folder):
    said = does("report", study, "-o", "out", status=1, program=BY_PIP)
    assert "print report.html from a browser" in said
    assert sorted(snapshot(folder / "out")) == ["report.html", "report.json", "report.xlsx"]


def test_a_debrief_moves_the_full_report_away(does, study, folder):
    does("report", study, "-o", "out", "--formats", "json")
    does("report", study, "-o", "out", "--formats", "json", "--debrief", NAMES[1])
    assert names_in(folder / "out/report.json") == [NAMES[1]]
    assert len(names_in(folder / "out.not-for-vendors/report.kept-1.json")) == 2


def test_a_console_shows_every_letter(study, folder):
    script = Path(__file__).with_name("in_console.py")
    command = [PROGRAM, "report", study, "-o", "out", "--formats", "json"]
    done = subprocess.run(
        [sys.executable, script, "screen", *command], creationflags=subprocess.CREATE_NO_WINDOW
    )
    shown = (folder / "screen").read_text(encoding="utf-8")
    assert (done.returncode, NAMES[0] in shown, "zł" in shown) == (0, True, True), shown


def test_bad_input_is_named_in_a_code_page_that_lacks_its_letters(does, folder):
    assert "absent ?.toml" in does("report", "absent 名.toml", "-o", "out", status=2)


@covers("calc")
def test_calc(does):
    point = ("--base-rate", "6.52e-5", "--alpha", "0.1%", "--gamma", "10%", "--cost-ratio", "1000")
    assert f"{exact.cid(6.52e-5, 0.001, 0.1):.3f}" in does("calc", *point)
    assert json.loads(does("calc", *point, "--json"))["cid"] == pytest.approx(
        exact.cid(6.52e-5, 0.001, 0.1)
    )


@covers("plan")
def test_plan(does):
    assert "at least 90% of attacks" in does("plan", "--min-detection", "90%")


@covers("pack")
def test_pack(does, folder):
    does("new", "tender.toml", "--example", "tender")
    does("pack", "tender.toml", "-o", "pack 名")
    assert {"pack.docx", "rules.json"} < set(snapshot(folder / "pack 名"))
    assert "Page 1 of" in page_texts(folder / "pack 名/pack.pdf")[0]


@covers("letters")
def test_letters(does, folder):
    write_tender(folder)
    does("letters", "tender.toml", "-o", "letters 名", "--formats", "pdf")
    for bidder in BIDS:
        (letter,) = (folder / "letters 名" / bidder).glob("*.pdf")
        assert bidder in page_texts(letter)[0]


@covers("fill")
def test_fill(does, folder):
    book = openpyxl.Workbook()
    book.active.title = "Größe"
    book.active.append(["=CID(0.0000652, 0.001, B1)", 0.5])
    book.save(folder / "mé 名.xlsx")
    does("fill", "mé 名.xlsx", "-o", "füll 名.xlsx", "--set", "Größe!B1=10%")
    filled = openpyxl.load_workbook(folder / "füll 名.xlsx", data_only=True)
    assert filled.active["A1"].value == pytest.approx(exact.cid(6.52e-5, 0.001, 0.1))
    assert "is an input" in does("fill", "mé 名.xlsx", "-o", "MÉ 名.XLSX", status=2)


@covers("fetch")
def test_fetch(does, folder, monkeypatch):
    monkeypatch.setenv("SIDESXL_SECRET_127_0_0_1", stand_ins.SECRET)
    (folder / "tests.csv").write_text("start,end\n2026-11-05T10:00Z,2026-11-05T10:05Z\n")
    with stand_ins.serving(stand_ins.splunk) as server:
        alerts = {"file": "名/{period}.ndjson", "format": "splunk"}
        detector = {"alerts": alerts, "fetch": {"system": "splunk", "url": server.url}}
        study = write_study(folder, {"SIEM": detector}, BANK, truth={"windows": "tests.csv"})
        does("fetch", study, "--period", "2026-11")
    assert len((folder / "名/2026-11.ndjson").read_bytes().splitlines()) == 93


@covers("audit")
def test_without_pango_an_audit_is_judged_and_waits(does, folder):
    write_policy(folder)
    write_month(folder, "2026-01")
    said = does(*arguments("2026-01"), status=1, program=BY_PIP)
    assert "Pango" in said
    assert not (folder / "archive/2026-01").exists()
    assert (folder / "archive/waiting/2026-01.html").exists()


@covers("summary")
def test_a_signed_archive_is_written_revised_and_summed_up(does, folder):
    def audit(period, status=0):
        options = ("--log", "logs 名/audit.log", "--sign", "next.p12")
        does(*arguments(period, *options, archive="archive 名"), status=status)

    write_next_key(folder)
    write_policy(folder)
    for period in ("2026-01", "2026-02"):
        write_month(folder, period)
        audit(period)
    write_month(folder, "2026-02", seen=95)
    # Python opens a file as a viewer does: others may write to it, but not replace it.
    with (folder / "archive 名/2026-02/report.pdf").open("rb"):
        audit("2026-02", status=1)
    audit("2026-02")
    revisions = [path.name for path in sorted(folder.glob("archive 名/*/revision-*"))]
    assert revisions == ["revision-1", "revision-1", "revision-2"]
    assert sorted(snapshot(folder / "logs 名")) == ["audit-PASS.txt", "audit.log"]
    assert list(folder.rglob("*kept*")) == []
    does("verify", "archive 名", "--study", "study.toml", "--trust", "next.pem")
    assert "Monthly review" in page_texts(folder / "archive 名/2026-02/report.pdf")[0]
    does("summary", "archive 名", "-o", "year 名")
    assert sorted(snapshot(folder / "year 名")) == ["summary.pdf", "summary.xlsx"]


@covers("verify")
def test_an_archive_from_linux_verifies_until_it_is_altered(does, folder):
    with tarfile.open(Path(__file__).parents[1] / "stored/0.1.0.tar.xz") as packed:
        packed.extractall(folder, filter="data")
    archive = next(folder.rglob("archive.json")).parent
    does("verify", archive)
    next(archive.rglob("revision-1/report.json")).write_text("{}")
    does("verify", archive, status=3)


@covers("schedule")
def test_the_task_holds_the_command(does, folder):
    # The Task Scheduler would take what lies between two % signs for a variable.
    write_policy(folder.parent)
    archive = folder.parent / "archive 名"
    does("schedule", folder.parent / "study.toml", "--archive", archive)
    task = ElementTree.parse(folder / "sidesxl-audit.xml")
    assert task.find(".//{*}Command").text.strip('"') == str(FOLDER / "python/python.exe")
    assert f'--archive "{archive}"' in task.find(".//{*}Arguments").text


@covers("addin build", "addin install", "addin remove")
def test_the_addin_is_alone_in_xlstart_and_leaves_nothing(does, folder):
    does("addin", "build", "mine 名.xlam")
    does("addin", "install")
    start = folder / "Roaming/Microsoft/Excel/XLSTART"
    assert [path.name for path in start.iterdir()] == ["sidesxl.xlam"]
    does("addin", "remove")
    assert list(snapshot(folder)) == ["mine 名.xlam"]


@covers("lab features", "lab sizes")
@pytest.mark.parametrize("experiment", [("features",), ("sizes", "--sizes", "100,200")])
def test_the_labs_study_gives_a_report(does, folder, experiment):
    random = np.random.default_rng(0)
    attack = random.random(600) < 0.4
    columns = {f"größe {n}": (random.normal(size=600) + n * attack).round(2) for n in range(4)}
    write_table(folder / "flows 名.csv", **columns, label=np.where(attack, "scan", "normal"))
    options = ("-o", "lab 名", "--trees", "5", "--formats", "html,json")
    does("lab", experiment[0], "flows 名.csv", *experiment[1:], *options, program=BY_PIP)
    does("report", "lab 名/study.toml", "-o", "out", "--formats", "json")
    assert len(names_in(folder / "out/report.json")) > 1
