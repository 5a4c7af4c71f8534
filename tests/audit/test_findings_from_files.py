"""Findings, test plans and approvals, from the files to page 1.

The Tuesdays of 2026 are 6 to 27 January, 3 to 24 February and 3 to 31 March.
"""

import json
import re
import tarfile
from dataclasses import replace
from datetime import timedelta
from unittest.mock import MagicMock

import pytest
from openpyxl import load_workbook
from pypdf import PdfReader
from weekly import CREDENTIALS, PLAN, SUITE, write_team, write_weeks

from sidesxl.audit.archive.folders import Archive
from sidesxl.audit.summary.year import Year
from sidesxl.audit.verifying.reports import Verification
from sidesxl.errors import InputError
from sidesxl.readers import tickets

from audits import arguments, days_of, leave_pages_blank, page_texts, pages, snapshot, stored
from books import edited, example_book, typed
from parts import found_in, parts_in
from studies import ROOT

PLANNED = 'min_detection = 0.7\ntest_plan = "plan.csv"'
BLIND = dict.fromkeys(CREDENTIALS, "m")


@pytest.fixture
def audit(run, tmp_path):
    """Writes and audits a month of 2026, with blank pages unless it is to be `read`."""

    def month(number, *more, read=False, **evidence):
        period = f"2026-{number:02}"
        write_weeks(tmp_path, period, **evidence)
        with pytest.MonkeyPatch.context() as patch:
            if not read:
                leave_pages_blank(patch)
            outcome = run(*arguments(period, *more))
        assert outcome.status in (0, 3, 4, 5), outcome.err
        outcome.policy = stored(tmp_path, period)["policy"]
        outcome.found = [(each["kind"], each["since"]) for each in outcome.policy["findings"]]
        outcome.pages = read and pages(tmp_path, period)
        return outcome

    write_team(tmp_path)
    return month


def test_a_blind_kind_leads_page_1_and_fails_until_it_is_caught_again(audit, run, tmp_path):
    write_team(tmp_path, "min_detection = 0.3\nmin_category_detection = 0.3")
    assert audit(1).status == 0
    february = audit(2, "--formats", "xlsx", fates=BLIND, read=True)
    assert february.status == 3
    assert february.found == [("blind_kind", "2026-02-03"), *[("lost_test", "2026-02-03")] * 2]
    assert february.policy["findings"][0]["subject"] == "Credential Access"
    first, rest = february.pages[0], " ".join(february.pages[1:])
    lead = "are open. • Blind kind of attack: Credential Access, since 3 February 2026. All 8 runs"
    assert lead.replace("• ", "") in first.replace("• ", "").replace(" ,", ",")
    assert "would settle it" not in first
    assert "attacks caught did not change" not in rest
    assert re.search("2026-01 2026-02 Pass FAIL", first)
    assert "T1003.001 LSASS Memory 1/1 1/1 1/1 1/1 0/1 0/1 0/1 0/1" in rest
    assert "2026-02-03 09:10" not in rest
    assert "Open findings: 1 blind kind of attack and 2 lost tests" in rest
    sheet = load_workbook(tmp_path / "archive/2026-02/report.xlsx").active
    began = [c for row in sheet.values for c in row if re.fullmatch(r"2026-02-.. ..:..", str(c))]
    assert len(began) == 24
    assert audit(3, fates=dict.fromkeys(CREDENTIALS, "d")).status == 3
    april = audit(4)
    assert (april.found, april.status != 3) == ([], True)
    verified = run("verify", "archive", "--study", "study.toml")
    assert (verified.status, "Blind kind of attack in SIEM" in verified.out) == (0, True)
    assert re.search("The archive ends at 2026-04. No report covers 2026-05", verified.out)


@pytest.mark.parametrize("fate", ["d", "f"])
def test_misses_that_are_deleted_or_marked_as_failed_are_a_finding(audit, fate):
    hidden = audit(1, fates={"Run key": f"c{fate}cc"})
    assert (hidden.status, hidden.policy["status"]) == (5, "pass_with_findings")
    assert hidden.found == [("not_run", "2026-01-12")]
    assert re.search(r"Test \w{6} +Run key", hidden.out)
    assert ("It failed to start." in hidden.out) == (fate == "f")


def write_vectr(folder, period, hosts):
    """A round whose tests are all recorded as alerted, each on its own day."""
    rows = ["Campaign,Phase,Variant,MitreID,Status,Outcome,TargetAssets,Start Time,Stop Time"]
    for day, host in zip(days_of(period)[20:], hosts, strict=False):
        at = int((day + timedelta(hours=14, minutes=20)).timestamp() * 1000)
        rows.append(
            f"Core,Discovery,On {day.day},T1087.00{day.day - 20},Completed,Alerted,{host},{at},{at}"
        )
    (folder / f"tests-{period}-vectr.csv").write_text("\n".join(rows))


def test_a_recorded_catch_needs_an_alert_if_the_log_covers_its_machine(audit, tmp_path):
    write_vectr(tmp_path, "2026-01", ["lab", "lab", "elsewhere"])
    alert = days_of("2026-01")[20] + timedelta(hours=14, minutes=21), "lab", "Account discovery"
    january = audit(1, more=[alert])
    assert (january.status, january.found) == (5, [("unconfirmed", "2026-01-22")])
    assert "counts 1 run as caught on the testers' word alone" in january.out
    assert audit(2).found == january.found


def test_false_alarms_that_are_closed_as_real_are_a_finding(audit, run, tmp_path):
    audit(1)
    february = audit(2, "--log", "audit.log", real=150)
    assert (february.status, february.found) == (5, [("real_incidents", "2026-02-01")])
    notice = (tmp_path / "audit-PASS_WITH_FINDINGS.txt").read_text()
    assert "2026-02: Pass with findings" in notice
    assert "150 alerts were closed as real in 2026-02, where about 2 is usual" in notice
    assert audit(3, real=150).found == february.found
    assert audit(4).status == 0
    assert (
        "Of 4 months, 2 passed and 2 passed with findings"
        in run("summary", "archive", "-o", "out").out
    )
    assert (
        "Alerts closed as real 2026-02-01 Closed in 2026-04"
        in page_texts(tmp_path / "out/summary.pdf")[1]
    )
    sheet = load_workbook(tmp_path / "out/summary.xlsx").active
    assert sum(row.count("Caught") for row in sheet.values) >= 17 * len(SUITE)


def test_a_new_filter_is_listed_and_the_rule_that_it_hides_is_silent(audit, run, tmp_path):
    noise = {"Test of zq7secret": (1, 7, 13, 19), "Login by zq7secret": (3,)}
    audit(1, noise=noise)
    write_team(tmp_path, alerts='only = { rule = "Test of*" }')
    february = audit(2, noise=noise, read=True)
    assert "Since 2026-01: The filter 'only' was added for SIEM." in february.pages[0]
    assert (february.status, february.found) == (5, [("silent_rule", "2026-02-01")])
    assert "“Login by …”" in february.pages[0]
    label = february.policy["findings"][0]["key"]
    accepted = f'exception = "silent_rule | | CISO | 2026-12-31 | Retired | Rule {label}"'
    write_team(tmp_path, f"min_detection = 0.3\n{accepted}")
    march = audit(3, noise={"Test of zq7secret": (1, 7, 13, 19)}, read=True)
    assert (march.status, len(march.policy["accepted_findings"])) == (0, 1)
    assert "Accepted until 31 December 2026: Retired" in march.pages[0]
    assert found_in(parts_in(tmp_path / "archive"), ["zq7secret", "Test of*"]) == []


def test_page_1_names_a_noisy_rule_with_its_days_and_an_outage(audit, tmp_path):
    write_team(tmp_path, "min_detection = 0.3\nmax_false_alarms_per_day = 40")
    surge = [
        (day + timedelta(minutes=20 * n), "desk", "TI map IP entity to CommonSecurityLog")
        for day in days_of("2026-01")[7:12]
        for n in range(70)
    ]
    outcome = audit(1, noise={"Rare domain": range(24)}, more=surge, silent=(19, 20, 21), read=True)
    assert (
        "Rule 2: TI map IP entity to Common Security Log raised 350 false alarms more than usual "
        "from 8 to 12 January 2026."
    ) in outcome.pages[0]
    assert "The log was silent from 19 to 21 January 2026" in outcome.pages[0]
    assert "6 tests ran in that time" in outcome.pages[0]
    assert not re.search("too near the limit|a decline", outcome.pages[0])


def test_a_silent_stretch_in_a_log_with_one_burst_a_day_is_not_covered(run, tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    write_team(tmp_path)
    bursts = [
        (day + timedelta(hours=day.day * 7 % 23, minutes=n), "desk", "Noise")
        for day in days_of("2026-01")
        for n in range(8 * (day.day % 7 != 0))
    ]
    write_weeks(tmp_path, "2026-01", noise={}, more=bursts, silent=range(10, 19))
    outcome = run(*arguments("2026-01"))
    covered = stored(tmp_path, "2026-01")["policy"]["criteria"][-2]
    assert (outcome.status, covered["value"]) == (4, pytest.approx(22 / 31, abs=0.03))
    assert "The log was silent from 10 to 18 January 2026" in outcome.out


def test_a_plan_is_judged_as_it_stands_and_an_old_approval_does_not_cover_it(audit, run, tmp_path):
    approval = '\napproved_by = "the Risk committee"\napproved_on = '
    write_team(tmp_path, f"min_detection = 0.7{approval}2025-12-01")
    assert audit(1).status == 4
    write_team(tmp_path, f"{PLANNED}{approval}2025-12-01")
    february = audit(2, fates={"Run key": "cmcc"}, read=True)
    caught = february.policy["criteria"][0]
    assert (february.status, caught["interval"]) == (0, pytest.approx([23 / 24] * 2))
    assert "A test plan of 6 tests was adopted" in february.pages[0]
    assert (
        "NOT APPROVED: the limits changed after the approval on 1 December 2025"
        in february.pages[0]
    )
    assert "Approved by" not in february.pages[0]
    plan = PLAN.replace("Run key", "zq7secret").upper().replace(",", ";")
    write_team(tmp_path, f"{PLANNED}{approval}2026-02-20", plan=plan)
    march = audit(3, read=True)
    assert (march.found, march.policy["criteria"][0]["value"]) == (
        [("not_run", "2026-03-01")],
        pytest.approx(5 / 6),
    )
    assert "plan gained 1 test and lost 1 test (T1547.001). Approved by the Risk" in march.pages[0]
    assert found_in(parts_in(tmp_path / "archive"), ["zq7secret", "ZQ7SECRET", "plan.csv"]) == []
    verified = run("verify", "archive")
    assert (verified.status, verified.out.count("NOT APPROVED")) == (0, 1)


def test_a_workbook_names_its_plan(run, tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    write_weeks(tmp_path, "2026-01", fates={"Run key": "m"})
    (tmp_path / "plan.csv").write_text(PLAN)
    cells = typed(
        {"SIEM": {}},
        {"attacks_per_year": 2, "miss_cost": 900_000, "false_alarm_cost": 20},
        policy={"min_detection": 0.8, "test_plan": "plan.csv"},
    )
    files = [
        ("SIEM", "alerts.file", "alerts-{period}.csv"),
        ("SIEM", "alerts.format", "table"),
        (None, "truth.windows", "tests-{period}.csv"),
    ]
    cells["Files"] = {(r, c): v for r, row in enumerate(files, 6) for c, v in enumerate(row, 1)}
    (tmp_path / "study.xlsx").write_bytes(edited(example_book(), cells, strip=False))
    outcome = run("audit", "study.xlsx", *arguments("2026-01")[2:])
    assert outcome.status == 0, outcome.err
    caught = stored(tmp_path, "2026-01")["policy"]["criteria"][0]
    assert caught["interval"] == pytest.approx([5 / 6] * 2)


def test_a_new_archive_or_a_new_name_does_not_hide_what_it_leaves_behind(audit, tmp_path):
    write_team(tmp_path, PLANNED)
    assert "The record begins with this period" in audit(1).out
    assert "The record begins" not in audit(2, fates=BLIND).out
    study = tmp_path / "study.toml"
    study.write_text(study.read_text().replace('"SIEM"', '"New"'))
    renamed = audit(3).out
    assert "Since 2026-02: SIEM was removed; New was added." in renamed
    assert "SIEM is no longer audited. It left 1 failed limit and 3 findings" in renamed
    (check := Verification()).check_archive(Archive(tmp_path / "archive"))
    states = [state for _, state in Year(check.periods, list(check.periods)).findings()]
    assert states == ["Not audited from 2026-03"] * 3


def test_tests_after_the_end_of_a_cut_export_are_neither_missed_nor_left_out(audit, tmp_path):
    write_team(tmp_path, PLANNED)
    cut = audit(1, noise={"Rare domain": range(24)}, silent=range(16, 32))
    assert (cut.status, cut.found, cut.policy["criteria"][0]["value"]) == (4, [], 1)


def test_the_mail_gives_the_findings_and_nothing_private(audit, tmp_path, monkeypatch):
    sent = []
    server = MagicMock()
    server.return_value.__enter__.return_value.send_message = lambda mail, *_: sent.append(mail)
    monkeypatch.setattr("smtplib.SMTP", server)
    delivery = '[delivery]\nhost = "localhost"\nsender = "a@example.org"\nto = "b@example.org"'
    write_team(tmp_path, alerts=delivery)
    audit(1, fates={"Run key": "cdcc"})
    body = sent[0].get_body().get_content()
    assert sent[0]["Subject"] == "Pass with findings: Monthly review, 2026-01"
    assert re.search(r"Test not run in SIEM: T1547.001 .*, since 12 January 2026", body)
    assert not re.search("Run key|lab|svc", body)


def test_limits_that_are_lowered_in_a_revision_stay_unapproved(audit, run, tmp_path):
    write_team(tmp_path, "min_detection = 0.7\napproved_on = 2025-12-01")
    audit(1)
    write_team(tmp_path, "min_detection = 0.3\napproved_on = 2025-12-01")
    audit(1)
    audit(2)
    assert run("verify", "archive").out.count("NOT APPROVED") == 2


@pytest.mark.parametrize(
    ("plan", "complaint"),
    [
        ("name\n", "has no tests"),
        ("technique\nT1046", "name"),
        ("name,technique\n,T1046", "is empty"),
    ],
)
def test_a_faulty_plan_is_refused(run, tmp_path, plan, complaint):
    write_team(tmp_path, PLANNED, plan=plan)
    write_weeks(tmp_path, "2026-01")
    outcome = run(*arguments("2026-01"))
    assert (outcome.status, complaint in outcome.err, "plan.csv" in outcome.err) == (2, True, True)


def test_a_crowded_page_1_is_one_page_of_readable_type(audit, tmp_path):
    detectors = "".join(
        f'[[detector]]\nname = "Endpoint sensors of regional site {n}"\n'
        'alerts = { file = "alerts-{period}.csv", format = "table", disposition = "closed" }\n'
        for n in range(3)
    )
    limits = (
        "min_category_detection = 0.6\nmax_false_alarms_per_day = 5\nmax_seconds_to_detect = 600"
    )
    outage = 'outage = " | 2026-02-11 | 2026-02-12 | The indexers moved to the new data centre"'
    fates = BLIND | {"Run key": "m", "Port sweep": "cfdc"}
    for month, least in ((1, 0.9), (2, 0.85), (2, 0.8)):
        write_team(tmp_path, f"min_detection = {least}\n{limits}\n{outage}", alerts=detectors)
        evidence = (
            {"fates": fates, "real": 99, "noise": {"Other": (2, 8, 14, 20)}} if month > 1 else {}
        )
        reason = "--reason", "The committee met again and agreed. " * 5
        outcome = audit(month, *reason, read=least == 0.8, **evidence)
    assert len({kind for kind, _ in outcome.found}) == 5
    for fact in (
        "Blind kind of attack",
        "revision 1 found Fail",
        "The last 2 months",
        "Reviewed by",
    ):
        assert fact in outcome.pages[0]
    sizes = {}

    def note(text, matrix, text_matrix, _, size):
        if text.strip() and not re.search("Monthly review|Page 1 of", text):
            sizes[text] = size * abs(matrix[0] * text_matrix[0])

    PdfReader(tmp_path / "archive/2026-02/report.pdf").pages[0].extract_text(visitor_text=note)
    assert {text: size for text, size in sizes.items() if size < 8.5} == {}


@pytest.fixture
def of_format_2(tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    with tarfile.open(ROOT / "tests/stored/format-2.tar.xz") as packed:
        packed.extractall(tmp_path, filter="data")


@pytest.mark.usefixtures("of_format_2")
def test_an_archive_of_format_2_verifies_by_its_own_method_and_carries_on(run, tmp_path):
    before = snapshot(tmp_path / "archive")
    assert run(*arguments("2026-02")).out.count("judged by the earlier method") == 1
    assert snapshot(tmp_path / "archive") == before
    march = run(*arguments("2026-03"))
    assert "Since 2026-02: The method changed: what breaks now opens a finding." in march.out
    assert "Credential Access, since 3 February 2026" in march.out
    evidence = json.loads((tmp_path / "archive/2026-03/revision-1/evidence.json").read_text())
    assert [evidence["format"], *(past["format"] for past in evidence["history"])] == [3, 2, 2]
    assert run("verify", "archive", "--study", "study.toml").out.startswith("Verified 3 reports")


@pytest.mark.usefixtures("of_format_2")
@pytest.mark.parametrize("refuses", [False, True])
def test_unchanged_files_that_now_read_differently_are_no_fault(
    run, tmp_path, monkeypatch, refuses
):
    def mended(*given, read=tickets.read_tickets):
        tally, *rest = read(*given)
        if refuses:
            raise InputError("A column is ambiguous.")
        return replace(tally, false_positive=tally.false_positive - 7), *rest

    monkeypatch.setattr(tickets, "read_tickets", mended)
    outcome = run("verify", "archive", "--study", "study.toml")
    said = "refuses them: A column" if refuses else "false alarms from 281 to 274 for Tickets"
    assert (outcome.status, said in outcome.out) == (0, True)
    assert "its study and raw files are as they were" in outcome.out
    if not refuses:
        assert "Nothing has changed" in run(*arguments("2026-02")).out
    with (tmp_path / "alerts-2026-01.csv").open("r+") as log:
        log.write("TIME")
    assert run("verify", "archive", "--study", "study.toml").status == 3
