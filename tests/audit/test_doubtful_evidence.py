"""Evidence and approvals that would flatter a period, and what its audit says of them."""

from datetime import timedelta

import pytest

from audits import (
    ENVIRONMENT,
    arguments,
    days_of,
    first_page,
    leave_pages_blank,
    page_texts,
    steady,
    stored,
)

NAMED = 'columns = { outcome = "Outcome" }'


def write_study(folder, truth="", least=0.3, approval=""):
    (folder / "plan.csv").write_text("name\nTest 0\nTest 1\nTest 2\n")
    (folder / "study.toml").write_text(
        f'{ENVIRONMENT}[truth]\nwindows = "tests-{{period}}.csv"\n{truth}\n'
        f'[policy]\nmin_detection = {least}\ntest_plan = "plan.csv"\n{approval}\n'
        '[[detector]]\nname = "SIEM"\n'
        'alerts = { file = "alerts-{period}.csv", format = "table", id = "id" }\n'
    )


@pytest.fixture
def audit(run, tmp_path):
    """Audits a month with three tests on their own hosts, and twelve false alarms a day.

    `rule` catches the first test, and so many false alarms share each id.
    """

    def month(number, rule="Own rule", outcome=None, to_an_id=1, read=False):
        period = f"2026-{number:02}"
        days = days_of(period)
        alerts = [f"{t},desk,Noise,n{n // to_an_id}" for n, t in enumerate(steady(days, 12))]
        tests = ["name,host,start,end" + (",Outcome" if outcome is not None else "")]
        for n, name in enumerate((rule, "Second rule", "Third rule")):
            start = days[9] + timedelta(hours=10, minutes=5 * n)
            recorded = "" if outcome is None else f",{'' if n else outcome}"
            tests.append(f"Test {n},pc{n},{start},{start + timedelta(minutes=3)}{recorded}")
            alerts += [f"{start + timedelta(minutes=1)},pc{n},{name},t{n}"] if name else []
        (tmp_path / f"tests-{period}.csv").write_text("\n".join(tests))
        (tmp_path / f"alerts-{period}.csv").write_text("\n".join(["time,host,rule,id", *alerts]))
        with pytest.MonkeyPatch.context() as patch:
            if not read:
                leave_pages_blank(patch)
            done = run(*arguments(period))
        assert done.status in (0, 3, 4, 5), done.err
        done.found = [each["kind"] for each in stored(tmp_path, period)["policy"]["findings"]]
        done.page = read and first_page(tmp_path, period)
        return done

    write_study(tmp_path)
    return month


def test_page_1_says_that_a_column_of_outcomes_was_not_read(audit, tmp_path):
    assert "column of outcomes that was NOT READ" in audit(1, outcome="missed", read=True).page
    assert "NOT READ" not in audit(2).out
    write_study(tmp_path, NAMED)
    assert "NOT READ" not in audit(3, outcome="missed").out


def test_a_catch_that_newly_rests_on_a_daily_rule_is_named(audit):
    said = "rules that raise false alarms on most days"
    assert said not in audit(1).out
    assert said not in audit(2, rule="A new and quiet rule").out
    assert said in audit(3, rule="Noise").out


def test_a_test_that_a_daily_rule_has_always_caught_is_not_named(audit):
    assert "on most days" not in audit(1, rule="Noise").out + audit(2, rule="Noise").out


def test_a_recorded_catch_on_a_machine_that_went_silent_is_unconfirmed(audit, run, tmp_path):
    write_study(tmp_path, NAMED)
    assert audit(1, rule=None, outcome="alerted").found == []  # The log may not cover it.
    assert audit(2, outcome="alerted").found == []
    assert audit(3, rule=None, outcome="blocked").found == []
    assert audit(4, rule=None, outcome="alerted").found == ["unconfirmed"]
    assert audit(5, rule=None, outcome="alerted").status == 5
    assert audit(6, outcome="alerted").status == 0
    assert run("verify", "archive", "--study", "study.toml").status == 0


def test_an_unusual_share_of_reused_ids_is_named(audit):
    assert "sharing an id" not in audit(1).out
    assert "Of 339 rows, 168 were dropped for sharing an id" in audit(2, to_an_id=2).out


def test_an_export_that_always_lists_updates_is_named_once(audit):
    assert "sharing an id" in audit(1, to_an_id=2).out
    assert "sharing an id" not in audit(2, to_an_id=2).out


def test_unapproved_limits_are_in_the_verdict_and_lead_the_summary(audit, run, tmp_path):
    write_study(tmp_path, least=0.9, approval="approved_on = 2025-12-02")
    audit(1)
    write_study(tmp_path, approval="approved_on = 2025-12-02")
    assert "met every limit of the policy. NOT APPROVED" in audit(2, read=True).page
    run("summary", "archive", "-o", "out")
    summary = page_texts(tmp_path / "out/summary.pdf")[0]
    assert "NOT APPROVED" in summary and "does not cover the limits of 2026-02" in summary


@pytest.mark.parametrize(
    "approval", ["approved_on = 2025-12-01", "approved_on = 2031-01-01", 'approved_by = "Board"']
)
def test_only_a_later_date_that_has_come_approves_new_limits(audit, tmp_path, approval):
    write_study(tmp_path, least=0.9, approval="approved_on = 2025-12-02")
    audit(1)
    write_study(tmp_path, approval=approval)
    assert "NOT APPROVED" in audit(2).out
    write_study(tmp_path, least=0.4, approval="approved_on = 2026-02-20")
    assert "NOT APPROVED" not in audit(3).out
