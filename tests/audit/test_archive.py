"""The archive under kills, a full disk, two runs at once and tampering."""

import errno
import io
import itertools
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from pypdf import PdfReader, PdfWriter

import sidesxl
from sidesxl.audit import run as audit_run
from sidesxl.audit.archive.folders import Archive
from sidesxl.audit.archive.stored_report import read_evidence_file
from sidesxl.audit.pages.render import audit_pdf
from sidesxl.audit.verifying import against_study
from sidesxl.errors import MachineError
from sidesxl.model.period import Period

from audits import arguments, leave_pages_blank, snapshot, write_month, write_policy
from studies import ROOT


@pytest.fixture(scope="module")
def three_months(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three")
    write_policy(folder)
    for period, seen in (("2026-01", 90), ("2026-02", 20), ("2026-03", 90)):
        write_month(folder, period, seen)
        study = sidesxl.load_study(folder / "study.toml")
        request = audit_run.AuditRequest(date(2027, 1, 2))
        audit_run.Auditor(study, Archive(folder / "archive"), request).audit(Period.named(period))
    return folder


@pytest.fixture
def archive(three_months, tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    shutil.copytree(three_months, tmp_path, dirs_exist_ok=True)
    return tmp_path / "archive"


def replace_in(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


def save_again(path):
    writer = PdfWriter(clone_from=path)
    writer.remove_page(1)
    writer.write(path)


def append_an_update(path):
    writer = PdfWriter(io.BytesIO(path.read_bytes()), incremental=True)
    writer.add_blank_page()
    writer.write(path)


def forge(path, name, old, new):
    """A whole new PDF with a good seal, and one attachment altered."""
    files = {file: content[0] for file, content in PdfReader(path).attachments.items()}
    assert old in files[name]
    files[name] = files[name].replace(old, new)
    path.write_bytes(
        audit_pdf("<html lang=en>Pass", read_evidence_file(files["evidence.json"]), files)
    )


EDITS = {
    "a byte": flip_a_byte,
    "saved again": save_again,
    "an update": append_an_update,
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-100]),
    "the result": lambda path: forge(path, "report.json", b'"fail"', b'"pass"'),
    "the counts": lambda path: forge(path, "evidence.json", b'"caught": 20', b'"caught": 92'),
    "the limit": lambda path: forge(path, "study.json", b"0.6", b"0.1"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_pdf_is_caught(run, archive, edit):
    pdf = archive / "2026-02/report.pdf"
    assert "An unsigned report cannot prove" in run("verify", pdf).out
    EDITS[edit](pdf)
    assert (run("verify", pdf).status, run("verify", archive).status) == (3, 3)


def remade(archive):
    for path in (archive / "2026-02/report.pdf", archive / "2026-02/revision-1/report.pdf"):
        forge(path, "study.json", b"Monthly", b"Monthly")


TAMPERING = {
    "first removed": lambda a: shutil.rmtree(a / "2026-01"),
    "middle removed": lambda a: shutil.rmtree(a / "2026-02"),
    "last removed": lambda a: shutil.rmtree(a / "2026-03"),
    "renamed": lambda a: (a / "2026-02").rename(a / "2025-02"),
    "revision removed": lambda a: shutil.rmtree(a / "2026-02/revision-1"),
    "head removed": lambda a: (a / "archive.json").unlink(),
    "swapped": lambda a: shutil.copy(a / "2026-01/report.pdf", a / "2026-02/report.pdf"),
    "result": lambda a: replace_in(a / "2026-02/report.json", b'"fail"', b'"pass"'),
    "evidence": lambda a: replace_in(a / "2026-02/revision-1/evidence.json", b": 20,", b": 92,"),
    "pages remade": remade,
    "raw file": lambda a: replace_in(a.parent / "private folder/2026-02.csv", b"1,0.1", b"1,0.2"),
}


@pytest.mark.parametrize("kind", TAMPERING)
def test_tampering_with_the_archive_is_caught(run, archive, kind):
    TAMPERING[kind](archive)
    outcome = run("verify", archive, "--study", "study.toml")
    assert (outcome.status, outcome.out.splitlines()[0]) == (3, "NOT VERIFIED")


def test_a_report_that_hides_the_fail_before_it_is_caught(run, archive, monkeypatch):
    """Its seal and the chain are whole, as they are when the program itself is altered."""
    write_month(archive.parent, "2026-02", seen=95)
    with monkeypatch.context() as patch:
        honest = audit_run.revisions_of
        patch.setattr(
            audit_run, "revisions_of", lambda own: [replace(r, status="pass") for r in honest(own)]
        )
        assert run(*arguments("2026-02")).status == 0
    assert "revision-2: misstates the reports before it" in run("verify", archive).out


def test_a_later_format_is_refused(run, archive):
    replace_in(archive / "archive.json", b'"format": 3', b'"format": 4')
    assert "Upgrade sidesxl" in run("verify", archive).err


def new_revision(run, archive, period):
    write_month(archive.parent, period, seen=95)
    shutil.copytree(archive, archive.parent / "whole")
    run(*arguments(period, archive="whole"))
    (revision,) = sorted((archive.parent / "whole" / period).glob("revision-*"))[-1:]
    return read_evidence_file((revision / "evidence.json").read_bytes()), snapshot(revision)


def break_at(step, stop, patch):
    """Calls `stop` instead of the given change to the disk."""
    calls = itertools.count()
    for name in ("fsync", "rename", "replace", "mkdir", "unlink"):
        real = getattr(os, name)
        patch(
            os, name, lambda *a, _real=real, **k: stop() if next(calls) == step else _real(*a, **k)
        )


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("period", ["2026-03", "2026-04"])
@pytest.mark.parametrize("fault", ["kill", "full disk"])
def test_a_fault_at_every_step_leaves_the_archive_whole(run, archive, period, fault, monkeypatch):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    def add(target):
        with target.opened():
            if not (target.folder / name).exists():
                target.add(evidence, files, to_send=False)

    evidence, files = new_revision(run, archive, period)
    whole, name = snapshot(archive.parent / "whole"), f"{period}/revision-{evidence.revision}"
    for step in itertools.count():
        target = Archive(shutil.copytree(archive, archive.parent / f"step {step}"))
        if fault == "kill":
            if not (child := os.fork()):
                break_at(step, lambda: os.kill(os.getpid(), 9), setattr)
                add(target)
                os._exit(0)
            has_finished = os.waitpid(child, 0)[1] == 0
        else:
            with monkeypatch.context() as patch:
                break_at(step, full, patch.setattr)
                try:
                    add(target)
                    has_finished = step > 15
                except (MachineError, OSError):
                    has_finished = False
        assert run("verify", target.folder).status == 0, step
        add(target)
        assert snapshot(target.folder) == whole, step
        if has_finished:
            break
    assert step > 15


def test_runs_at_once_form_one_chain(run, archive):
    for period in ("2026-04", "2026-05"):
        write_month(archive.parent, period)
    runs = [
        subprocess.Popen(
            [sys.executable, "-m", "sidesxl", *arguments(period)], stdout=subprocess.DEVNULL
        )
        for period in ("2026-04", "2026-04", "2026-05")
    ]
    assert [each.wait() for each in runs] == [0, 0, 0]
    assert run("verify", archive).out.startswith("Verified 5 reports")
    assert json.loads((archive / "archive.json").read_text())["head"]["revision"] == 1


def test_a_stored_report_still_verifies(run):
    """September of the synthetic example, in archive format 1. Never make it again."""
    assert run("verify", ROOT / "tests/stored/format-1.pdf").status == 0


def revise(run, archive, seen, *options):
    write_month(archive.parent, "2026-03", seen)
    outcome = run(*arguments("2026-03", *options))
    assert (outcome.status, "Wrote" in outcome.out) == (0, True), outcome.err
    return outcome


def test_users_files_in_an_archive_are_untouched(run, archive):
    names = [
        "2026-03/report.signed.pdf",
        "2026-03/report.xlsx",
        "2026-03/.something.tmp",
        "2026-03/revision-1/report.signed.pdf",
        ".something.tmp",
        ".staging/notes.txt",
        ".outbox/2026 notes.txt",
    ]
    for name in names:
        (archive / name).parent.mkdir(exist_ok=True)
        (archive / name).write_text(name)
    assert "Kept" not in revise(run, archive, 95).err
    assert Archive(archive).unsent() == []
    assert [(archive / name).read_text() for name in names] == names
    outcome = run("verify", archive, "--study", "study.toml")
    assert outcome.status == 0
    assert "2026-03/report.signed.pdf: is no part of the archive" in outcome.out


def test_an_edited_copy_is_kept_and_an_unchanged_one_is_not(run, archive):
    period = archive / "2026-03"
    revise(run, archive, 95, "--formats", "html")
    for path in archive.rglob("*"):
        os.utime(path, (0, 0))  # As after a restore from a backup.
    (period / "report.pdf").write_bytes(b"with my comments")
    assert revise(run, archive, 96).err.count("Kept") == 1
    assert (period / "report.kept-1.pdf").read_bytes() == b"with my comments"
    found = sorted(path.name for path in period.glob("report.*"))
    assert found == ["report.html", "report.json", "report.kept-1.pdf", "report.pdf"]
    assert run("verify", archive).status == 0


def test_last_digits_are_not_new_evidence(run, archive, monkeypatch):
    def measured_with(factor):
        def measure(*given):
            measured = real(*given)
            (found,) = measured.measurements
            tests = [replace(test, trials=test.trials * factor) for test in found.tests]
            return replace(measured, measurements=[replace(found, tests=tests)])

        for module in (audit_run, against_study):
            monkeypatch.setattr(module, "measure", measure)
        status = run("verify", archive, "--study", "study.toml").status
        return status, "Nothing has changed" in run(*arguments("2026-03")).out

    real = audit_run.measure
    assert measured_with(1 + 1e-11) == (0, True)
    assert measured_with(1.001) == (3, False)


def test_an_archive_from_a_plainer_processor_verifies_and_is_unchanged(run, tmp_path):
    write_policy(tmp_path, "min_cid = 0.01\nmin_ppv = 0.001\nmax_expected_cost = 0.09")
    write_month(tmp_path, "2026-01")
    extensions = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    plainer = {
        "NPY_DISABLE_CPU_FEATURES": " ".join(extensions),
        "OPENBLAS_NUM_THREADS": "1",
        "POLARS_MAX_THREADS": "1",
    }
    command = [sys.executable, "-m", "sidesxl", *arguments("2026-01")]
    subprocess.run(command, env=os.environ | plainer, check=True, capture_output=True)
    before = snapshot(tmp_path / "archive")
    assert run("verify", "archive", "--study", "study.toml").status == 0
    assert "Nothing has changed" in run(*arguments("2026-01")).out
    assert snapshot(tmp_path / "archive") == before


def test_the_attachments_are_read_without_unpacking_the_pages(archive):
    """Every audit reads up to 23 earlier reports, and unpacking a long one takes a second."""
    reader = PdfReader(archive / "2026-02/report.pdf")
    assert reader.attachments["evidence.json"][0].startswith(b"{")
    assert reader.xref_objStm
    assert not {number for _, number in reader.resolved_objects} & reader.xref_objStm.keys()
