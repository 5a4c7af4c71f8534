import numpy as np
import pytest

from sidesxl import InputError
from sidesxl.errors import NoEvidenceError
from sidesxl.model.evidence import TicketTally

from logs import DAY, HOUR, at, evidence_of
from studies import scores, synthetic_events, write_table

CLOSED = ["False Positive"] * 80 + ["BenignPositive"] * 6 + ["Escalated"] * 10
CLOSED += ["undetermined"] * 4 + [""]
TICKETS = {"file": "tickets.csv", "attacks_caught": 45, "attacks_missed": 5}
MARCH_1 = 20513
"""Counted from 1970."""


def test_tickets_are_counted_by_how_they_were_closed(tmp_path):
    write_table(tmp_path / "tickets.csv", id=range(101), disposition=CLOSED)
    keys = TICKETS | {"days": 10}
    found = evidence_of(tmp_path, {"d": {"tickets": keys | {"true_positive": ["escalated"]}}})
    assert (found.tickets["d"], found.ticket_days) == (TicketTally(10, 80, 6, 4, 1), {})
    with pytest.raises(InputError, match=r"row 88: 'disposition' is 'Escalated'. List it under"):
        evidence_of(tmp_path, {"d": {"tickets": keys}})


@pytest.mark.parametrize(("heading", "keys"), [("IncidentId", {}), ("Ref", {"id": "Ref"})])
def test_a_ticket_with_several_rows_counts_once_as_it_was_last_closed(tmp_path, heading, keys):
    ids, closed = [1, 1, 2, 2, 2, 3, "", ""], ["FP", "FP", "TP", "FP", "", "TP", "FP", "FP"]
    write_table(tmp_path / "tickets.csv", **{heading: ids}, disposition=closed)
    found = evidence_of(tmp_path, {"d": {"tickets": TICKETS | {"days": 10} | keys}})
    assert found.tickets["d"] == TicketTally(1, 4, 0, 0, 0)
    assert found.rows[0].set_aside == {"another row of the same ticket": 3}


def ticket_days(folder, times, period=None, **keys):
    write_table(folder / "tickets.csv", time=[*map(at, times)], disposition=["FP"] * len(times))
    tickets = TICKETS | {"time": "time"} | keys
    return evidence_of(folder, {"d": {"tickets": tickets}}, period).ticket_days["d"]


def half_hourly(first_hour, last_hour):
    return np.arange(first_hour * HOUR, last_hour * HOUR, 1800) + 60


@pytest.mark.parametrize(
    ("times", "keys", "days", "rate"),
    [
        (half_hourly(14, 14 + 7 * 24), {}, 7, 48),
        (half_hourly(14, 14 + 7 * 24), {"days": 7}, 7, 48),
        (half_hourly(0, 7 * 24), {"days": 3}, 7, 48),
        ([t for day in range(1, 6) for t in half_hourly(24 * day + 9, 24 * day + 17)], {}, 5, 16),
        ([day * DAY for day in range(10)] * 3, {}, 10, 3),
        ([DAY, 9 * DAY, 12 * DAY], {"days": 30}, 30, 0.1),
        ([5 * HOUR], {}, 1, 1),
        (half_hourly(-31 * 24, 61 * 24), {"days": 92, "period": "2026-03"}, 31, 48),
    ],
)
def test_the_days_that_tickets_cover(tmp_path, times, keys, days, rate):
    found = ticket_days(tmp_path, times, **keys)
    covered = found.coverage.days.sum()
    assert (covered, found.false_alarms.sum() / covered) == pytest.approx((days, rate))


@pytest.mark.parametrize("first_hour", [0, 9, 14 * 24 + 9, 30 * 24 + 9])
def test_tickets_of_15_hours_do_not_cover_a_month(tmp_path, first_hour):
    found = ticket_days(tmp_path, half_hourly(first_hour, first_hour + 15), "2026-03")
    assert found.coverage.days.sum() <= 1


def test_each_day_has_its_false_alarms_and_its_open_tickets(tmp_path):
    write_table(
        tmp_path / "tickets.csv",
        time=[*map(at, (-DAY, 0, HOUR, DAY, DAY))],
        disposition=["", "FP", "TP", "benign", ""],
        n=[1, 7, 1, 2, 4],
    )
    tickets = TICKETS | {"time": "time", "weight": "n"}
    found = evidence_of(tmp_path, {"d": {"tickets": tickets}}, "2026-03")
    days = found.ticket_days["d"]
    assert (days.false_alarms[:3].tolist(), days.not_closed[:3].tolist()) == ([7, 2, 0], [0, 4, 0])
    assert found.tickets["d"] == TicketTally(1, 7, 2, 0, 4)


@pytest.fixture
def separate(tmp_path):
    """An event each hour from 28 February, of which the first 60 are attacks."""
    labels, (a, b) = synthetic_events(1, 60, 900, [3, 2])
    ids = list(range(len(labels)))
    times = [at(n * HOUR - DAY) for n in ids]
    write_table(tmp_path / "events.csv", label=labels, a=a, b=["", *b[1:]], seen=times)
    write_table(tmp_path / "truth.csv", ID=ids, label=labels, seen=times)
    backwards = {"id": [f"{n}.0" for n in ids], "score": a, "label": labels, "seen": times}
    write_table(tmp_path / "a.csv", **{key: cells[::-1] for key, cells in backwards.items()})
    write_table(tmp_path / "b.csv", id=[*ids[1:], 5000], score=[*b[1:], 9])


def rows_of(*samples):
    return sorted(
        map(tuple, np.vstack([np.hstack([s for s, _ in batches]) for batches in samples]).T)
    )


@pytest.mark.parametrize("more", [{"labels": "truth.csv"}, {}])
@pytest.mark.parametrize("period", [None, "2026-03"])
def test_vendors_files_join_on_an_id(tmp_path, separate, more, period):
    apart = {name: scores(file=f"{name}.csv", id="id", time="seen", **more) for name in "ab"}
    found = evidence_of(tmp_path, apart, period)
    (joined,) = found.events
    (whole,) = evidence_of(
        tmp_path, {"a": scores("a"), "b": scores("b", time="seen")}, period
    ).events
    assert rows_of([joined.attacks]) == rows_of([whole.attacks])
    assert rows_of(joined.clean, joined.clean_days) == rows_of(whole.clean, whole.clean_days)
    hours = range(60, 24 + 31 * 24 if period else 960)
    assert rows_of(whole.clean_days) == [(MARCH_1 - 1 + hour // 24,) for hour in hours]
    outside = {"outside the period": 959 - 31 * 24} if period else {}
    assert found.rows[-1].set_aside == {"id has no label": 1} | outside


@pytest.mark.parametrize("zone", ["+09:00", "Asia/Tokyo"])
def test_scores_go_by_the_days_of_the_studys_zone(tmp_path, separate, zone):
    policy = {"min_detection": 0.5, "timezone": zone}
    (events,) = evidence_of(tmp_path, {"a": scores("a", time="seen")}, policy=policy).events
    assert rows_of(events.clean_days) == [(MARCH_1 - 1 + (h + 9) // 24,) for h in range(60, 960)]


def test_only_scores_with_a_time_are_cut_to_the_period(tmp_path, separate):
    (events,) = evidence_of(tmp_path, {"a": scores("a")}, "2025-01").events
    assert (events.clean_days, len(rows_of(events.clean))) == (None, 900)
    with pytest.raises(NoEvidenceError, match="has no rows to use in the period"):
        evidence_of(tmp_path, {"a": scores("a", time="seen")}, "2025-01")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,score\n1,0.5\n1,0.6\n", "b.csv, row 3: the id '1' is repeated"),
        ("id,score\nE1,0.5\n", "none of its ids has a label"),
        ("id,score,label\n1,0.5,normal\n", "disagree on whether event '1' is an attack"),
    ],
)
def test_a_join_is_never_guessed(separate, tmp_path, content, message):
    (tmp_path / "b.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        evidence_of(tmp_path, {name: scores(file=f"{name}.csv", id="id") for name in "ab"})


@pytest.mark.parametrize(
    ("reason", "false_alarms"),
    [("Authorized", 1), ("Pen test", 1), ("Not authorized", 0), ("not a test", 0)],
)
def test_a_true_positive_is_harmless_only_if_its_reason_says_so(tmp_path, reason, false_alarms):
    write_table(tmp_path / "t.csv", disposition=[f"True Positive - {reason}"])
    keys = {"file": "t.csv", "days": 30, "attacks_caught": 9, "attacks_missed": 1}
    tally = evidence_of(tmp_path, {"d": {"tickets": keys}}).tickets["d"]
    assert (tally.false_alarms, tally.true_positive) == (false_alarms, 1 - false_alarms)
