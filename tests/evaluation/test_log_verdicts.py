"""Verdicts on alert logs, from the files to page 1."""

import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from sidesxl.present import sentences
from sidesxl.present.caveats import caveats
from sidesxl.present.sections.alert_log import timeline
from sidesxl.present.sections.summary import summary_table

from studies import BANK, DATA, needs_data, write_table

START, DAY, HOUR = datetime(2026, 3, 1, tzinfo=UTC), 86_400, 3600
MARCH = {"windows": "attacks.csv", "start": "2026-03-01T00:00:00Z", "end": "2026-04-01T00:00:00Z"}
UNLIMITED = {key: value for key, value in BANK.items() if key != "analyst_hours_per_day"}
FORTY = np.arange(40) * 18 * HOUR + 2 * HOUR
QUIET = np.arange(31) * DAY + 23.9 * HOUR
"""One false alarm a day, at an hour that no attack reaches."""


def stamps(seconds):
    return [(START + timedelta(seconds=float(second))).isoformat() for second in seconds]


@pytest.fixture
def judge_logs(judge, tmp_path):
    def result_of(starts, length, logs, environment=UNLIMITED, truth=None, **keys):
        write_table(
            tmp_path / "attacks.csv", start=stamps(starts), end=stamps(np.add(starts, length))
        )
        for name, times in logs.items():
            write_table(tmp_path / f"{name}.csv", time=stamps(times), rule=["r"] * len(times))
        detectors = {
            name: {"alerts": {"file": f"{name}.csv", "format": "table", **keys}} for name in logs
        }
        return judge(detectors, environment, truth=MARCH | (truth or {}))

    return result_of


def at_random(seed, a_day, days=31):
    random = np.random.default_rng(seed)
    return random.random(random.poisson(a_day * days)) * days * DAY


def test_one_alert_in_every_attack_beats_many_in_a_few(judge_logs):
    chatty = (FORTY[:16, None] + 60 * np.arange(30)).ravel()
    result = judge_logs(FORTY, 1800, {"P": np.r_[QUIET, FORTY + 5], "C": np.r_[QUIET, chatty]})
    assert [d.recommended.detection for d in result.detectors] == pytest.approx([1, 0.4])
    assert (result.verdict.status, result.verdict.winner) == ("clear", "P")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("environment", [BANK, UNLIMITED])
def test_repeating_alerts_never_helps(judge_logs, seed, environment):
    random = np.random.default_rng(seed)
    log = np.r_[at_random(seed, random.choice([1, 8, 30])), random.choice(FORTY, 25) + 60]
    once, repeated = judge_logs(
        FORTY, 600, {"once": log, "repeated": np.repeat(log, random.choice([2, 20]))}, environment
    ).detectors
    assert repeated.recommended.detection == pytest.approx(once.recommended.detection)
    assert repeated.standing.money.total > once.standing.money.total
    assert repeated.standing.remark not in ("cheapest", "choose_now")


def test_neither_slots_nor_events_a_day_move_money_or_verdict(judge_logs):
    logs = {"a": np.r_[at_random(1, 20), FORTY[:35] + 9], "b": np.r_[at_random(2, 2000), FORTY + 9]}
    results = [
        judge_logs(FORTY, 60, logs, BANK | environment, truth)
        for environment, truth in [
            ({}, {}),
            ({}, {"slot_seconds": 3600}),
            ({"events_per_day": 500}, {}),
            ({"events_per_day": 1e9}, {}),
        ]
    ]
    for other in results[1:]:
        assert [d.standing.annual_interval for d in other.detectors] == [
            pytest.approx(d.standing.annual_interval) for d in results[0].detectors
        ]
        assert sentences.verdict(other) == sentences.verdict(results[0])
    assert results[0].detectors[0].recommended.cid != results[3].detectors[0].recommended.cid


def test_a_late_alert_catches_a_short_test(judge_logs):
    (found,) = judge_logs(FORTY, 2, {"d": FORTY + 300}).detectors
    assert (found.recommended.detection, found.attacks.median_seconds, found.counts["fp"]) == (
        1,
        300,
        0,
    )


def test_one_alert_catches_one_of_four_close_attacks(judge_logs):
    starts = HOUR + 10 * np.arange(4)
    (found,) = judge_logs(starts, 5, {"d": [HOUR + 2]}).detectors
    assert found.recommended.detection == 0.25


def test_an_attack_in_doubt_counts_only_at_the_upper_end(judge_logs):
    starts = np.sort(np.r_[FORTY, FORTY + 10])
    (found,) = judge_logs(starts, 5, {"d": FORTY + 60}).detectors
    assert (found.recommended.detection, found.attacks.in_doubt) == (0.5, 40)
    assert found.recommended.intervals.gamma[0] == 0


def test_random_alerts_against_long_tests_show_nothing(judge_logs):
    result = judge_logs(FORTY, HOUR, {"d": at_random(3, 100)}, UNLIMITED)
    (found,) = result.detectors
    assert found.attacks.detected >= 38
    assert (found.recommended.detection, result.verdict.status, result.verdict.winner) == (
        0,
        "unverified",
        None,
    )
    assert (result.verdict.leader, found.standing.remark) == (None, "shows_nothing")
    assert sentences.verdict(result).startswith("The test shows nothing about d")
    caught = next(c for c in summary_table(result).columns if c.heading == "Attacks caught")
    assert caught.cells[0].value == "unknown"


def test_luck_is_taken_out(judge_logs):
    """Forty random alerts a day hit about half of these windows."""
    starts = np.arange(150) * 4.9 * HOUR + HOUR
    (found,) = judge_logs(starts, 600, {"d": np.r_[at_random(5, 40), starts[::2] + 1]}).detectors
    assert found.attacks.detected / 150 > 0.68
    assert found.attacks.luck == pytest.approx(1 - np.exp(-40 * 1500 / DAY), abs=0.03)
    assert found.recommended.detection == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(("keys", "a_day"), [({}, 480), ({"group_seconds": 900}, 24)])
def test_false_alarms_are_the_alerts_that_analysts_get(judge_logs, keys, a_day):
    bursts = (np.arange(31 * 24)[:, None] * HOUR + 1800 + np.arange(20)).ravel()
    (found,) = judge_logs([HOUR], 2, {"d": bursts}, **keys).detectors
    assert found.recommended.false_alarms_per_day == pytest.approx(a_day, rel=1e-3)
    assert (found.false_alarms.alerts, found.false_alarms.alarms) == (480 * 31, a_day * 31)


@pytest.mark.parametrize(
    ("attacks", "note"), [(300, ""), (301, "Only the first 300 attacks are marked.")]
)
def test_a_timeline_says_when_it_leaves_attacks_out(judge_logs, attacks, note):
    starts = np.arange(attacks) * 2 * HOUR
    (found,) = judge_logs(starts, 2, {"d": np.r_[QUIET, starts]}).detectors
    assert timeline(found).note == note


def test_a_short_log_gains_nothing_and_is_named(judge_logs):
    early = FORTY[:6]
    logs = {"short": np.r_[at_random(1, 480, 5), early], "whole": np.r_[at_random(2, 240), early]}
    result = judge_logs(early, 2, logs, truth={"detect_within_seconds": 5})
    assert result.detector("short").recommended.false_alarms_per_day == pytest.approx(480, rel=0.05)
    assert result.ranked[0].name == "whole"
    assert caveats(result)[0].startswith("The log of short is silent from 6 March 2026 to 31 March")


def test_identical_detectors_on_bursty_days_are_seldom_told_apart(judge):
    random, sheet = (
        np.random.default_rng(7),
        {"outcomes": ["caught"] * 900 + ["missed"] * 100, "attacks": list(range(1000))},
    )

    def bursty():
        return {
            "trial": sheet
            | {
                "false_alarms": [
                    int(random.geometric(0.05, random.poisson(2)).sum()) for _ in range(30)
                ]
            }
        }

    statuses = [judge({"a": bursty(), "b": bursty()}, UNLIMITED).verdict.status for _ in range(60)]
    assert statuses.count("clear") <= 3


def test_the_cheapest_severity_is_found_and_a_noisy_rule_is_priced(judge, tmp_path):
    write_table(tmp_path / "attacks.csv", start=stamps(FORTY), end=stamps(FORTY + 60))
    noise = np.repeat(QUIET, 200)
    write_table(
        tmp_path / "log.csv",
        time=stamps(np.r_[noise, FORTY[:1], QUIET, FORTY[1:]]),
        rule=["chatter"] * (len(noise) + 1) + ["good"] * 70,
        severity=[1] * (len(noise) + 1) + [3] * 70,
    )
    alerts = {"file": "log.csv", "format": "table", "severity": True, "higher_is_attack": True}
    tuned, as_set = judge(
        {"tuned": {"alerts": alerts}, "as set": {"alerts": alerts, "threshold": 1}},
        UNLIMITED,
        truth=MARCH,
    ).detectors
    assert (tuned.recommended.threshold, tuned.counts["tp"], as_set.counts["tp"]) == (3, 39, 40)
    rule = as_set.noisy_rules[0]
    assert (rule.rule, rule.false_alarms, rule.attacks_lost) == ("chatter", 6200, 1)
    assert rule.saving == pytest.approx(
        365 * 17.5 * 6200 / as_set.false_alarms.days - 5_200_000 / 40
    )


def test_tickets_are_false_alarms_a_day(judge, tmp_path):
    write_table(
        tmp_path / "t.csv",
        id=range(310),
        disposition=["False positive"] * 300 + ["True positive"] * 10,
    )
    tickets = {"file": "t.csv", "days": 30, "attacks_caught": 30, "attacks_missed": 10}
    (found,) = judge({"d": {"tickets": tickets}}, BANK).detectors
    assert found.standing.money.total == pytest.approx(1_300_000 + 365 * 10 * 17.5)
    counted = {"file": "t.csv", "events": 100_010, "attacks_caught": 30, "attacks_missed": 10}
    assert judge({"d": {"tickets": counted}}).detectors[0].recommended.alpha == pytest.approx(0.003)


def test_scores_with_a_time_go_by_days(judge, tmp_path):
    days = np.repeat(np.arange(20), 2)
    alarms = np.where(np.arange(20) == 7, 400, 5)
    weights = np.c_[alarms, 10_000 - alarms].ravel()
    write_table(
        tmp_path / "e.csv",
        when=stamps(np.r_[days, 0, 0] * DAY),
        label=[0] * 40 + [1, 1],
        s=[1, 0] * 21,
        n=[*weights, 40, 10],
    )
    plain = {"file": "e.csv", "column": "s", "weight": "n"}
    undated, dated = (
        judge({"d": {"scores": keys}}).detectors[0].recommended
        for keys in (plain, plain | {"time": "when"})
    )
    assert dated.alpha == pytest.approx(undated.alpha)
    assert dated.intervals.alpha[1] > 3 * undated.intervals.alpha[1]


def ait(judge, scenario, windows, sensors):
    known = json.loads((DATA / "reference" / "ait-attacks.json").read_text())[scenario]
    end = datetime.fromisoformat(known["start"]) + timedelta(known["days"])
    truth = {"windows": str(windows), "start": known["start"], "end": end.isoformat()}
    log = {"file": str(DATA / "ait" / f"{scenario}_alerts.csv.gz"), "format": "table"}
    detectors = {name: {"alerts": log | {"only": {"name": f"{name}*"}}} for name in sensors}
    return judge(detectors, BANK, truth=truth), known


@needs_data
@pytest.mark.parametrize("scenario", ["russellmitchell", "santos"])
def test_the_ait_logs(judge, scenario):
    windows = DATA / "ait" / f"{scenario}_attacks.csv"
    result, known = ait(judge, scenario, windows, ("Wazuh", "Suricata", "AMiner"))
    for found in result.detectors:
        caught, hit = (
            {a.name for a in found.attacks.each if a.detected},
            known[found.name]["caught"],
        )
        assert caught <= set(hit)
        assert len(caught) + found.unjudged.routine == len(hit)
        assert found.false_alarms.by_day.tolist() == known[found.name]["false_alarms_by_day"]
        assert found.recommended.detection or found.standing.remark != "contender"
    assert result.verdict.leader == "AMiner"
    assert 0.3 <= result.detector("Wazuh").recommended.detection <= 0.55


@needs_data
@pytest.mark.parametrize(("scenario", "earliest"), [("russellmitchell", 72), ("santos", 54)])
def test_ait_windows_put_where_no_attack_was(judge, tmp_path, scenario, earliest):
    rows = (DATA / "ait" / f"{scenario}_attacks.csv").read_text().split()[1:]
    times = np.array([list(map(datetime.fromisoformat, row.split(",")[1:])) for row in rows])
    found = []
    for hours in range(earliest, earliest - 24, -5):
        start, end = (times - timedelta(hours=hours)).T
        write_table(tmp_path / "moved.csv", start=start, end=end)
        result, _ = ait(judge, scenario, "moved.csv", ["Wazuh"])
        found.append(result.detectors[0].recommended.detection)
    assert np.mean(found) < 0.15
