import os
import subprocess

import pytest
from pypdf import PdfReader
from scipy.stats import binomtest

from audits import (
    arguments,
    criteria,
    first_page,
    leave_pages_blank,
    snapshot,
    stored,
    write_month,
    write_policy,
)
from studies import ROOT


@pytest.mark.parametrize(
    ("seen", "status", "code"), [(90, "pass", 0), (30, "fail", 3), (66, "insufficient", 4)]
)
def test_the_interval_decides(run, tmp_path, seen, status, code):
    write_policy(tmp_path)
    write_month(tmp_path, "2026-12", seen)
    outcome = run("audit", "study.toml", "--archive", "archive", "--date", "2027-01-02")
    detection = criteria(tmp_path, "2026-12")["min_detection"]
    assert (outcome.status, detection["status"]) == (code, status)
    assert detection["interval"] == pytest.approx(binomtest(seen, 100).proportion_ci())
    assert ("would settle it" in outcome.out) == (status == "insufficient")


def test_the_setting_in_use_is_judged(run, tmp_path):
    write_policy(tmp_path)
    write_month(tmp_path, "2026-01", false_alarms=500)  # At 0.8 there would be none.
    assert run(*arguments("2026-01")).status == 3
    study = tmp_path / "study.toml"
    study.write_text(study.read_text().replace("threshold = 0.5", ""))
    outcome = run(*arguments("2026-01"))
    assert (outcome.status, "threshold is missing" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, "missing or empty"),
        ("", "missing or empty"),
        ("label,score\n", "missing or empty"),
        ("label,score\n" + "0,0.1\n" * 5000, "no attack test"),
    ],
    ids=["missing", "empty", "header", "no attacks"],
)
def test_poor_evidence_never_passes_and_is_reported(run, tmp_path, content, reason):
    write_policy(tmp_path)
    path = write_month(tmp_path, "2026-01")
    path.unlink() if content is None else path.write_text(content)
    assert run(*arguments("2026-01")).status == 4
    page = PdfReader(tmp_path / "archive/2026-01/report.pdf").pages[0].extract_text()
    assert reason in " ".join(page.split())
    assert run("verify", "archive", "--study", "study.toml").status == 0


def test_last_months_file_again_is_stale(run, tmp_path):
    write_policy(tmp_path)
    write_month(tmp_path, "2026-02").write_bytes(write_month(tmp_path, "2026-01").read_bytes())
    outcome = run(*arguments("2026-01..2026-02"))
    assert (outcome.status, "the same as in 2026-01" in outcome.out) == (4, True)
    assert criteria(tmp_path, "2026-02")["max_false_alarms_per_day"]["status"] == "insufficient"


def test_an_old_test_fails_on_its_age(run, tmp_path):
    write_policy(tmp_path, "max_evidence_age_days = 90", "tested_on = 2025-01-01")
    write_month(tmp_path, "2026-01")
    assert run(*arguments("2026-01")).status == 3
    found = criteria(tmp_path, "2026-01")
    assert found["max_evidence_age_days"]["value"] == 396
    assert found["min_detection"]["status"] == "insufficient"


def test_a_repeat_changes_nothing_and_new_evidence_adds_a_revision(run, tmp_path):
    write_policy(tmp_path)
    write_month(tmp_path, "2026-01")
    run(*arguments("2026-01"))
    first = snapshot(tmp_path / "archive")
    assert "Nothing has changed" in run(*arguments("2026-01"), "--date", "2027-02-01").out
    assert snapshot(tmp_path / "archive") == first
    run(*arguments("2026-01", archive="twin"))
    assert snapshot(tmp_path / "twin") == first

    write_month(tmp_path, "2026-01", seen=20)
    assert run(*arguments("2026-01")).status == 3
    second = snapshot(tmp_path / "archive")
    assert all(second[name] == first[name] for name in first if "revision-1" in name)
    assert stored(tmp_path, "2026-01")["audit"]["previous"]["revision"] == 1
    assert run("verify", "archive", "--study", "study.toml").status == 0


def test_changed_assumptions_and_exceptions_are_printed(run, tmp_path):
    write_policy(tmp_path)
    write_month(tmp_path, "2026-01")
    run(*arguments("2026-01"))
    exception = (
        'exception = [{ criterion = "min_detection", owner = "<b>Risk</b> office", '
        'until = 2026-06-30, reason = "New rules are on order" }]'
    )
    write_policy(tmp_path, exception)
    study = tmp_path / "study.toml"
    study.write_text(study.read_text().replace("cost_ratio = 1000", "cost_ratio = 500"))
    write_month(tmp_path, "2026-02", seen=20)
    assert run(*arguments("2026-02", "--formats", "html,xlsx")).status == 3
    pages = PdfReader(tmp_path / "archive/2026-02/report.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert "<b>Risk</b> office" in first_page(tmp_path, "2026-02")
    assert "Cost ratio from 1,000 to 500" in text
    assert "compliant" not in text.lower()
    for control in (
        "SI-4(9)",
        "SI-4(13)",
        "CA-7",
        "CC7.2",
        "A.8.16",
        "13.11",
        "DE.CM-01",
        "11.5.1",
    ):
        assert control in text
    assert criteria(tmp_path, "2026-02")["min_detection"]["previous"] == pytest.approx(0.9)
    assert run("verify", "archive").status == 0


def test_the_twelve_months(run, tmp_path, monkeypatch):
    run("new", "study.toml", "--example", "monthly")
    with monkeypatch.context() as patch:
        leave_pages_blank(patch)
        assert run(*arguments("2026-01..2026-11")).status == 3
    assert run(*arguments("2026-12")).status == 3
    policies = [stored(tmp_path, f"2026-{month:02}")["policy"] for month in range(1, 13)]
    assert [policy["status"] for policy in policies] == ["pass"] * 8 + ["fail"] * 4
    found = {(each["detector"], each["kind"]) for each in policies[8]["findings"]}
    assert found == {("Network", "blind_kind"), ("Network", "lost_test")}
    changes = {
        name: [point["change"] for point in trends["min_detection"]]
        for name, trends in policies[-1]["trends"].items()
    }
    assert changes["Network"][:9] == [None, *["noise"] * 7, "worse"]
    assert set(changes["Endpoint"]) == {None, "noise"}
    assert run("verify", "archive", "--study", "study.toml").status == 0
    assert is_pdf_a(tmp_path / "archive/2026-12/report.pdf")


def is_pdf_a(pdf):
    home = ROOT / ".tools/verapdf"
    if not home.exists():
        pytest.skip("veraPDF comes with 'make test' where micromamba is installed")
    environment = os.environ | {"JAVA_HOME": str(home / "lib/jvm")}
    done = subprocess.run(
        [home / "bin/verapdf", "--format", "text", "--flavour", "3a", pdf],
        capture_output=True,
        text=True,
        env=environment,
        check=False,
    )
    return done.stdout.startswith("PASS")


@pytest.mark.parametrize("period", ["2027-01", "2026-13", "December", "2026-03..2026-01"])
def test_bad_periods(run, tmp_path, period):
    write_policy(tmp_path)
    assert (run(*arguments(period)).status, (tmp_path / "archive").exists()) == (2, False)
