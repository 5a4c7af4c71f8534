"""Alerts whose activity is a span, routine rules, floods, and the tests that are not judged."""

import numpy as np
import polars as pl
import pytest

from sidesxl.present.caveats import caveats
from sidesxl.readers.alerts import routine
from sidesxl.readers.alerts.matching import Matches

from logs import BANK, DAY, HOUR, at, notes, tally, trail_of
from studies import write_table

SPAN = {"columns": {"raised": "raised", "last_activity": "last"}}


@pytest.mark.parametrize("seed", range(6))
def test_a_span_matches_what_it_overlaps_if_it_was_raised_after_the_start(tmp_path, seed):
    random = np.random.default_rng(seed)
    starts = np.arange(1, 9) * 3 * DAY + random.integers(0, 9 * HOUR, 8)
    victims = random.choice(["a", "b"], 8)
    first = random.integers(0, 28 * DAY, 70)
    last = first + random.choice([0, HOUR, DAY], 70)
    raised = np.where(random.random(70) < 0.7, last + 300, first + 60)
    hosts = random.choice(["a", "b", "c"], 70)
    alerts = {"time": first, "last": [*map(at, last)], "raised": [*map(at, raised)], "host": hosts}
    windows = {"start": starts, "end": starts + 300, "victim": victims}
    trail = trail_of(tmp_path, alerts, windows, **SPAN)
    assert {*trail.sightings.attack} == {
        attack
        for attack, (start, victim) in enumerate(zip(starts, victims, strict=True))
        if ((hosts == victim) & (first <= start + 1200) & (last >= start) & (raised >= start)).any()
    }


def test_a_long_span_is_as_lucky_on_other_days(tmp_path):
    days = np.arange(30) * DAY
    ends = [*map(at, days + DAY - 1)]
    alerts = {"time": days, "last": ends, "raised": ends}
    trail = trail_of(tmp_path, alerts, {"start": [9.5 * DAY], "end": [9.51 * DAY]}, 30, **SPAN)
    assert (trail.sightings.attack.tolist(), trail.controls.score.tolist()) == ([0], [1] * 28)


def test_an_incident_that_ran_on_over_a_second_test_leaves_it_in_doubt(tmp_path):
    alerts = {"time": [DAY + 60], "last": [at(DAY + 2000)], "raised": [at(DAY + 180)]}
    windows = {"start": [DAY, DAY + 1800], "end": [DAY + 300, DAY + 2100]}
    trail = trail_of(tmp_path, alerts, windows, **SPAN)
    assert (trail.sightings.attack.tolist(), trail.in_doubt.tolist()) == ([0], [-np.inf, 1])


STARTS = (np.arange(20) + 2) * DAY + np.arange(20) % 10 * 2 * HOUR + 600
WINDOWS = {"start": STARTS, "end": STARTS + 300, "victim": ["ws1"] * 20}
CRITERION = {"name": "Detection", "weight": 100, "measure": "detection", "worst": 0, "best": 1}
HUM = [(time, "hum", "pc") for time in range(0, 28 * DAY, HOUR)]


@pytest.fixture
def judge_log(judge, tmp_path):
    """The result for four weeks of alerts, each a time, a rule, a host and perhaps more."""

    def result_of(alerts, windows=WINDOWS, more="source", truth=None, **top):
        times, *others = zip(*((*alert, "")[:4] for alert in alerts), strict=True)
        columns = dict(zip(("rule", "host", more), others, strict=True))
        write_table(tmp_path / "log.csv", time=[*map(at, times)], **columns)
        dated = {key: [*map(at, windows[key])] for key in ("start", "end")}
        write_table(tmp_path / "tests.csv", **windows | dated)
        truth = {"windows": "tests.csv", "start": at(0), "end": at(28 * DAY)} | (truth or {})
        detector = {"alerts": {"file": "log.csv", "format": "table"}, "annual_price": 5000}
        return judge({"d": detector}, BANK | {"contract_years": 1}, truth=truth, **top)

    return result_of


def test_a_routine_rule_takes_nothing_from_what_the_others_show(judge_log):
    logins = [(time, "login", "ws1") for time in range(0, 28 * DAY, 600)]
    result = judge_log([*logins, *((start + 200, "dump", "ws1") for start in STARTS[:12])])
    found = result.detectors[0]
    assert (found.recommended.detection, found.unjudged.routine) == (pytest.approx(0.6), 8)
    assert {a.first_rule for a in found.attacks.each} == {"dump", None}
    assert found.attacks.median_seconds == 200
    assert found.counts["fp"] == len(logins) - 20 * 3
    assert "8 misses on which only routine rules fired" in caveats(result)[-1]


def test_a_routine_rule_still_adds_to_detection(judge_log):
    noise = np.random.default_rng(1).integers(0, 28 * DAY, 300)
    found = judge_log([(time, "scan", "ws1") for time in (*noise, *STARTS + 60)]).detectors[0]
    assert (found.recommended.detection, found.unjudged.routine) == (1, 0)


@pytest.mark.parametrize("rules", [3, 40, 400])
def test_noise_alone_earns_next_to_nothing(judge_log, rules):
    found = []
    for random in map(np.random.default_rng, range(3)):
        names = random.zipf(1.3, 2500) % rules
        alerts = zip(random.integers(0, 28 * DAY, 2500), names, ["ws1"] * 2500, strict=True)
        found.append(judge_log(list(alerts)).detectors[0].recommended)
    assert all(point.intervals.gamma[1] > 0.95 for point in found)
    assert np.mean([point.detection for point in found]) < 0.25


def wide(starts, source=""):
    return [(start + 60, "any", f"ws{n}", source) for start in starts for n in range(1, 9)]


@pytest.mark.parametrize("source", ["", "192.0.2.1"])
def test_a_flood_catches_nothing_and_is_false_alarms(judge_log, source):
    result = judge_log([*HUM, *wide(STARTS, source), (STARTS[0] + 90, "dump", "ws1")])
    assert tally(result) == (1, 19, len(HUM) + 160)
    assert "“any” on many machines" in notes(result)["flood"]
    assert notes(result)["flood"] in caveats(result)


@pytest.mark.parametrize(("attacks", "estate", "caught"), [(2, 100, 2), (2, 3, 0), (8, 100, 0)])
def test_a_rare_burst_on_a_few_of_many_machines_is_no_flood(judge_log, attacks, estate, caught):
    others = [(time, "hum", f"pc{time % estate}") for time in range(0, 28 * DAY, 7001)]
    assert tally(judge_log([*others, *wide(STARTS[:attacks])]))[0] == caught


def test_a_scan_that_went_wide_is_no_flood(judge_log):
    assert tally(judge_log([*HUM, *wide(STARTS[:2], "192.0.2.1")])) == (2, 18, len(HUM))
    named = WINDOWS | {"attacker": ["192.0.2.1"] * 20}
    assert tally(judge_log([*HUM, *wide(STARTS, "192.0.2.1")], named)) == (20, 0, len(HUM))


def test_a_rule_that_is_always_busy_elsewhere_is_no_flood(judge_log):
    busy = [(time, "any", f"pc{time % 7}") for time in range(0, 28 * DAY, 200)]
    result = judge_log([*busy, *((start + 60, "any", "ws1") for start in STARTS)])
    assert (result.detectors[0].recommended.detection, "flood" in notes(result)) == (1, False)


def test_without_hosts_an_alert_on_another_technique_does_not_match(judge_log):
    others = [(time, "spam", "", "T1566") for time in range(0, 28 * DAY, 600)]
    tags = ["T1003", "T1003.002", "", "phishing", *["T1059"] * 16]
    own = [(start + 60, "dump", "", tag) for start, tag in zip(STARTS, tags, strict=True)]
    windows = WINDOWS | {"technique": ["T1003.001"] * 20}
    result = judge_log([*others, *own], windows, "technique", {"match_machines": False})
    assert (tally(result)[:2], result.detectors[0].attacks.luck) == ((4, 16), 0)


SAME_TECHNIQUE = [("T1086", "T1059.001"), ("T1089", "T1562"), ("T1574.002", "T1574.001")]


@pytest.mark.parametrize(
    ("ids", "caught"),
    [
        *((pair, 20) for pair in SAME_TECHNIQUE),
        (("T1064", "T1059"), 20),  # Retired with no successor.
        (("T1999", "T1562.001"), 20),  # Newer than the catalogue.
        (("T1086", "T1003"), 0),
        (("T0836", "T0855"), 0),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_without_hosts_only_a_known_other_technique_is_a_miss(judge_log, ids, caught, order):
    tested, alerted = ids[::order]
    alerts = [(start + 60, "rule", "", alerted) for start in STARTS]
    windows = WINDOWS | {"technique": [tested] * 20}
    result = judge_log(alerts, windows, "technique", {"match_machines": False})
    assert tally(result)[:2] == (caught, 20 - caught)


@pytest.mark.parametrize("ids", SAME_TECHNIQUE)
@pytest.mark.parametrize("order", [1, -1])
def test_a_retired_id_settles_which_test_an_alert_belongs_to(tmp_path, ids, order):
    tested, alerted = ids[::order]
    alerts = {"time": [230], "host": ["ws1"], "technique": [alerted]}
    windows = {"start": [100, 200], "end": [160, 260], "victim": ["ws1"] * 2}
    trail = trail_of(tmp_path, alerts, windows | {"technique": [tested, "T1003"]})
    assert trail.sightings.attack.tolist() == [0]


def test_tests_outside_a_cut_export_are_named_but_those_in_an_outage_are_missed(judge_log):
    alerts = [*HUM, *((start + 60, "dump", "ws1") for start in STARTS)]
    result = judge_log([alert for alert in alerts if alert[0] > 10 * DAY])
    assert (tally(result)[:2], result.detectors[0].unjudged.outside) == ((12, 0), 8)
    assert "not judged: Row 2, Row 3" in notes(result)["tests_outside_period"]
    assert "8 tests outside the time that the log covers" in caveats(result)[-1]
    result = judge_log([alert for alert in alerts if not 5 * DAY < alert[0] < 10 * DAY])
    assert (tally(result)[:2], result.detectors[0].unjudged.outside) == ((15, 5), 0)


def test_a_bidder_gains_nothing_by_cutting_its_log(judge_log):
    alerts = [*HUM, *((start + 60, "dump", "ws1") for start in STARTS)]
    rules = {"price_weight": 0, "criterion": [CRITERION]}
    assert tally(judge_log([a for a in alerts if a[0] > 10 * DAY], tender=rules))[:2] == (12, 8)


def test_a_routine_alert_does_not_show_that_a_failed_test_ran(judge_log):
    logins = [(time, "login", "ws1") for time in range(0, 28 * DAY, 600)]
    windows = WINDOWS | {"Execution Time (UTC)": [*map(at, STARTS)], "Test Name": range(20)}
    windows |= {"Hostname": ["ws1"] * 20, "ExitCode": [1] * 10 + [0] * 10}
    result = judge_log([*logins, *((start + 60, "dump", "ws1") for start in STARTS[7:])], windows)
    found = result.detectors[0].unjudged
    assert (tally(result)[:2], found.failed, found.not_run) == ((13, 0), 3, 7)


@pytest.mark.parametrize("part", [7, 1000])
def test_a_rule_is_routine_by_its_share_of_windows_in_parts_of_any_size(monkeypatch, part):
    monkeypatch.setattr(routine, "_KEYS_AT_A_TIME", part)
    random, length = np.random.default_rng(3), 1 << 22
    times = np.sort(random.integers(0, 40, 300)) * length // 2
    rules, hosts = random.zipf(1.5, 300) % 6, random.integers(0, 3, 300)
    is_false = (random.random(300) < 0.9) & (np.arange(300) > 20)
    matches = Matches(
        pl.DataFrame({"attack": [0, 1, 2], "channel": [0, 1, 2]}),
        [pl.DataFrame({"channel": hosts}).with_row_index("alert")],
        pl.DataFrame({"time": times}),
    )
    found = routine.Routine(matches, pl.Series(rules), is_false, np.full(3, length), 170 * length)
    attack, rule = np.divmod(np.arange(18), 6)
    own = (times[is_false & (hosts == a) & (rules == r)] for a, r in zip(attack, rule, strict=True))
    expected = [len({*each, *each - length // 2}) / 2 > 0.05 * 170 for each in own]
    assert found.holds(attack, rule).tolist() == expected
    assert 0 < sum(expected) < 18
