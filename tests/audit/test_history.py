"""A Fail stays in sight, whatever is done afterwards."""

from datetime import UTC, datetime
from math import isnan

import pytest
from openpyxl import load_workbook
from pypdf import PdfReader

from sidesxl.audit.judging.trends import TrendPoint
from sidesxl.audit.pages.charts import trend_chart
from sidesxl.model.policy import Limit

from audits import (
    LOG,
    arguments,
    days_of,
    first_page,
    leave_pages_blank,
    page_texts,
    pages,
    steady,
    stored,
    write_log,
    write_plain_study,
)


@pytest.mark.parametrize(
    ("limit", "tried", "kind", "change"),
    [
        (0.2, 30, "limits", "Least detection from 70% to 20%"),
        (0.7, 13, "evidence", "tests caught from 13 of 30 to 13 of 13"),
    ],
)
def test_a_revised_fail_shows_on_page_1_and_in_verify(run, tmp_path, limit, tried, kind, change):
    write_plain_study(tmp_path, "min_detection = 0.7")
    write_log(tmp_path, "2026-01", 13, 30)
    assert run(*arguments("2026-01")).status == 3
    write_plain_study(tmp_path, f"min_detection = {limit}")
    write_log(tmp_path, "2026-01", 13, tried)
    assert run(*arguments("2026-01", "--reason", "Agreed with risk")).status == 0
    page, verified = (
        first_page(tmp_path, "2026-01"),
        run("verify", "archive", "--study", "study.toml"),
    )
    assert (verified.status, "revision 1 found Fail" in page) == (0, True)
    for text in (verified.out, run("verify", "archive/2026-01/report.pdf").out):
        assert "Revision 1, 2027-01-02: Fail" in text
    assert all(change in text and "Agreed with risk" in text for text in (page, verified.out))
    revisions = stored(tmp_path, "2026-01")["audit"]["revisions"]
    assert [(r["revision"], r["status"], r["changed"], r["reason"]) for r in revisions] == [
        (1, "fail", [], None),
        (2, "pass", [kind], "Agreed with risk"),
    ]
    write_log(tmp_path, "2026-02")
    assert "2026-01 (was Fail, now Pass)" in run(*arguments("2026-02")).out


def test_a_weakened_study_is_caught_by_the_real_one(run, tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    write_plain_study(tmp_path, "min_detection = 0.2")
    write_log(tmp_path, "2026-01", 13, 30)
    assert run(*arguments("2026-01")).status == 0
    for approval in ("", "approved_on = 2025-12-01"):
        write_plain_study(tmp_path, f"min_detection = 0.7\n{approval}")
        outcome = run("verify", "archive", "--study", "study.toml")
        assert (outcome.status, "the limits differ" in outcome.out) == (3, True)


def test_a_new_policy_is_shown_with_its_approval_and_spares_older_periods(run, tmp_path):
    write_plain_study(tmp_path, "min_detection = 0.8")
    write_log(tmp_path, "2026-01")
    run(*arguments("2026-01"))
    approval = 'approved_by = "Risk committee"\napproved_on = 2026-01-28'
    write_plain_study(tmp_path, f"min_detection = 0.6\n{approval}")
    write_log(tmp_path, "2026-02")
    run(*arguments("2026-02"))
    change = "Least detection from 80% to 60%."
    assert f"{change} Approved by Risk committee on 28 January 2026" in first_page(
        tmp_path, "2026-02"
    )
    outcome = run("verify", "archive", "--study", "study.toml")
    assert (outcome.status, change in outcome.out, "older than the policy" in outcome.out) == (
        0,
        True,
        True,
    )


def test_every_missing_period_is_listed(run, tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    write_plain_study(tmp_path, "min_detection = 0.6")
    for period in ("2026-07", "2026-09", "2026-12"):
        write_log(tmp_path, period)
        said = run(*arguments(period)).out
    assert "No report covers 2026-08, 2026-10 and 2026-11." in said
    out = run("verify", "archive").out
    assert [line[:7] for line in out.splitlines() if "No report" in line] == [
        "2026-08",
        "2026-10",
        "2026-11",
    ]
    assert "Not checked:\n  - the raw files" in out


def test_a_date_that_is_not_today_is_marked(run, tmp_path, monkeypatch):
    class Clock(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(2027, 1, 2, 12, tzinfo=UTC)

    monkeypatch.setattr("sidesxl.cli.audit.datetime", Clock)
    write_plain_study(tmp_path, "min_detection = 0.6")
    run(*arguments("2026-01"))
    run(*arguments("2026-02"), "--date", "2026-03-01")
    assert ["set by hand" in first_page(tmp_path, p) for p in ("2026-01", "2026-02")] == [
        False,
        True,
    ]
    assert "dated 2026-03-01 by hand" in run("verify", "archive").out


def test_a_log_that_grows_is_no_new_evidence(run, tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    write_plain_study(tmp_path, "min_detection = 0.6")
    write_log(tmp_path, "2026-01")
    run(*arguments("2026-01"))
    with (tmp_path / "alerts-2026-01.csv").open("a") as log:
        log.write("\n2026-02-03T10:00:00+00:00,desk,A new rule")
    assert "Nothing has changed" in run(*arguments("2026-01")).out
    outcome = run("verify", "archive", "--study", "study.toml")
    assert (outcome.status, "has grown since" in outcome.out) == (0, True)


def test_control_lines_follow_the_findings(run, tmp_path):
    def controls(period):
        run(*arguments(period))
        return " ".join(pages(tmp_path, period)).partition(". Controls")[2].partition(". Method")[0]

    write_plain_study(tmp_path, "min_detection = 0.6")
    empty = controls("2026-01")
    assert "There is no usable attack test of SIEM" in empty
    assert not any(claim in empty for claim in ("Supported", "were run", "was measured"))
    assert "SI-4(13) (in support only)" in empty
    write_log(tmp_path, "2026-02", 4)
    failed = controls("2026-02")
    assert ("SIEM caught 4 of 20" in failed, "SHORTFALL" in failed) == (True, True)


def test_the_summary_of_a_troubled_year(run, tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    techniques = [f"T1{n:03}" for n in range(1, 21)]
    exception = 'exception = "min_detection | | CISO | 2026-06-30 | On order"'
    for month in (1, 2, 3, 4, 5, 6, 7, 9, 11, 12):
        period = f"2026-{month:02}"
        write_log(tmp_path, period, {3: 5, 11: 19, 12: 19}.get(month, 20), kinds=techniques)
        write_plain_study(tmp_path, f"min_detection = 0.{6 if month > 5 else 7}\n{exception}")
        run(*arguments(period))
        if month == 3:
            write_log(tmp_path, period, kinds=techniques)
            run(*arguments(period, "--reason", "=Late export"))
    outcome = run("summary", "archive", "-o", "out")
    assert (outcome.status, outcome.out.splitlines()[0]) == (
        0,
        "Of 12 months, 10 passed and 2 had no report.",
    )
    first, second = page_texts(tmp_path / "out/summary.pdf")
    assert "A Fail was later revised away in 2026-03" in first
    book = load_workbook(tmp_path / "out/summary.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    for text in (second, " ".join(str(cell.value) for cell in cells)):
        for fact in (
            "2026-03 FAIL to Pass",
            "=Late export",
            "2026-06 Least detection from 70% to 60%",
            "CISO LAPSED 2026-06-30",
            "2026-10 No report",
            "SIEM 2026-09 2026-11 and 2026-12 T1020 Automated Exfiltration",
        ):
            assert fact in text
        assert "T1019" not in text.partition("Every run")[0]
    assert (
        "Of 2 months" in run("summary", "archive", "-o", "out", "--period", "2026-01..2026-02").out
    )
    assert run("summary", "archive", "-o", "out", "--period", "2024-01").status == 2
    (tmp_path / "archive/2026-03/revision-1/report.pdf").unlink()
    assert (run("summary", "archive", "-o", "other").status, (tmp_path / "other").exists()) == (
        3,
        False,
    )


def test_the_summary_keeps_to_two_pages_however_much_happened(run, tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    techniques, words = [f"T1{n:03}" for n in range(1, 41)], "A long story told again. " * 7
    for month in range(1, 8):
        period, days = f"2026-{month:02}", days_of(f"2026-{month:02}")
        write_log(
            tmp_path, period, 41 - 3 * month, 40, steady(days[:20], 48), days[:20], techniques
        )
        exception = f'exception = "min_detection | | CISO | 2026-{month:02}-28 | {words}"'
        for limit in (50 + month, 30 + month):
            limits = f"min_detection = 0.{limit}\nmin_category_detection = 0.{limit}"
            write_plain_study(tmp_path, f"{limits}\n{exception}")
            run(*arguments(period, "--reason", words))
    assert run("summary", "archive", "-o", "out").status == 0
    _, second = page_texts(tmp_path / "out/summary.pdf")
    assert second.count("The workbook lists") == 5


def test_deleting_an_old_export_disturbs_no_other_period(run, tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    write_plain_study(tmp_path, "min_detection = 0.6", LOG.replace("{period}", "*"))
    for period in ("2026-01", "2026-02"):
        write_log(tmp_path, period)
    run(*arguments("2026-01..2026-02"))
    (tmp_path / "alerts-2026-01.csv").unlink()
    write_log(tmp_path, "2026-03")
    assert "Raw files are gone" in run(*arguments("2026-01")).out
    assert "Nothing has changed" in run(*arguments("2026-02")).out
    verified = [
        run("verify", f"archive/{period}/report.pdf", "--study", "study.toml").status
        for period in ("2026-01", "2026-02")
    ]
    assert verified == [3, 0]


@pytest.mark.parametrize(
    ("old", "new", "remedy"),
    [
        (
            "[truth]",
            "[truth]\nstart = 2025-01-01\nend = 2026-01-01\ntimezone = 'UTC'",
            "Delete",
        ),
        ("[policy]", '[policy]\nexception = "min_detection|SEIM|CISO|2027-06-30|Soon"', "SIEM"),
    ],
)
def test_a_slip_in_the_study_does_not_go_on_the_record(run, tmp_path, old, new, remedy):
    write_plain_study(tmp_path, "min_detection = 0.6")
    study = tmp_path / "study.toml"
    study.write_text(study.read_text().replace(old, new))
    write_log(tmp_path, "2026-01")
    outcome = run(*arguments("2026-01"))
    assert (outcome.status, remedy in outcome.err) == (2, True)
    assert not (tmp_path / "archive").exists()


def type_size(pdf, words):
    """In points, of the text on page 1 that holds these words."""
    sizes = []

    def note(text, matrix, text_matrix, _, size):
        if words in text:
            sizes.append(size * abs(matrix[0] * text_matrix[0]))

    PdfReader(pdf).pages[0].extract_text(visitor_text=note)
    return min(sizes)


@pytest.mark.parametrize("count", [3, 20])
def test_page_1_keeps_its_type_size_with_many_detectors_and_revisions(run, tmp_path, count):
    others = "".join(f'\n[[detector]]\nname = "Sensor of site {n}"\n{LOG}' for n in range(1, count))
    rest = "min_category_detection = 0.7\nmax_seconds_to_detect = 600\nmax_evidence_age_days = 45"
    write_log(tmp_path, "2026-01", 4, 10)
    for least, alarms in ((0.9, 5), (0.85, 6), (0.8, 7)):
        policy = f"min_detection = {least}\nmax_false_alarms_per_day = {alarms}\n{rest}"
        write_plain_study(tmp_path, policy, LOG + others)
        with pytest.MonkeyPatch.context() as patch:
            if least > 0.8:
                leave_pages_blank(patch)
            run(*arguments("2026-01", "--reason", "The committee met again and agreed. " * 5))
    first, *rest_of_it = pages(tmp_path, "2026-01")
    assert type_size(tmp_path / "archive/2026-01/report.pdf", "Attacks caught") >= 8.5
    for fact in ("revisions 1 and 2 found Fail", "from 85% to 80%", "Reviewed by"):
        assert fact in first
    assert f"Sensor of site {count - 1} Attacks caught" in " ".join([first, *rest_of_it])


def test_a_missed_month_is_a_break_in_the_trend():
    points = [TrendPoint(period, 0.9, (0.8, 1.0), None) for period in ("2026-07", "2026-09")]
    chart = trend_chart(Limit.MIN_DETECTION, points, 0.7, ())
    assert chart.x.names == ("2026-07", "2026-08", "2026-09")
    assert [isnan(value) for value in chart.lines[0].y] == [False, True, False]
