"""Days, weeks, months and quarters, against the calendar."""

from datetime import UTC, date, datetime

import pytest

from sidesxl.model.period import Period, periods_named


@pytest.mark.parametrize(
    ("every", "label"),
    [("day", "2027-01-01"), ("week", "2026-W52"), ("month", "2026-12"), ("quarter", "2026-Q4")],
)
def test_the_last_complete_period(every, label):
    period = Period.around(date(2027, 1, 2), every).previous
    assert (period.label, Period.named(label.lower())) == (label, period)


def test_a_period_follows_the_time_zone():
    assert Period.named("2026-03").bounds("Europe/Berlin") == (
        datetime(2026, 2, 28, 23, tzinfo=UTC),
        datetime(2026, 3, 31, 22, tzinfo=UTC),
    )


@pytest.mark.parametrize(
    "labels",
    [
        ["2028-02-28", "2028-02-29", "2028-03-01"],
        ["2026-W52", "2026-W53", "2027-W01"],
        ["2026-12", "2027-01", "2027-02"],
        ["2026-Q4", "2027-Q1", "2027-Q2"],
    ],
)
def test_periods_follow_each_other_across_leap_days_and_new_years(labels):
    assert [period.label for period in periods_named(f"{labels[0]}..{labels[2]}")] == labels
    assert Period.named(labels[2]).back(2).label == labels[0]
