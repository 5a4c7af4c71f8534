import gzip
import json
from datetime import datetime, timedelta

import numpy as np
import pytest

from sidesxl import InputError
from sidesxl.present.caveats import caveats

from logs import BANK, DAY, ENDS, HOUR, alerts_in, at, eve, evidence_of, tally, trail_of
from studies import DATA, needs_data, write_table

MORNING = {"windows": "attacks.csv", "start": "2025-03-14T09:00:00Z", "end": "2025-03-14T11:00:00Z"}
SCAN = "name,start,end\nscan,2025-03-14T09:10:30Z,2025-03-14T09:13:00Z\n"
REPLY = {"src_ip": ENDS[2], "src_port": 22, "dest_ip": ENDS[0], "dest_port": 40000}


def caught(trail):
    return sorted({trail.attacks[number].name for number in trail.sightings.attack})


def by_day(trail):
    found = trail.false_alarms
    return np.bincount(found.day, found.alerts, len(trail.coverage.days)).tolist()


def windows(starts, seconds=0, **more):
    return {"start": starts, "end": [start + seconds for start in starts], **more}


@pytest.fixture
def watched(tmp_path):
    def read(log, attacks=SCAN, truth=MORNING, **keys):
        (tmp_path / "attacks.csv").write_text(attacks)
        (tmp_path / "log.json").write_text(log)
        alerts = {"file": "log.json", "format": "suricata", **keys}
        found = evidence_of(tmp_path, {"d": {"alerts": alerts}}, truth=truth)
        return found.trails["d"], found.rows

    return read


@needs_data
@pytest.mark.parametrize("name", ["russellmitchell", "santos"])
def test_the_ait_logs_give_the_direct_count(tmp_path, name):
    known = json.loads((DATA / "reference/ait-attacks.json").read_text())[name]
    end = datetime.fromisoformat(known["start"]) + timedelta(known["days"])
    truth = {
        "windows": str(DATA / f"ait/{name}_attacks.csv"),
        "start": known["start"],
        "end": str(end),
    }
    log = {"file": str(DATA / f"ait/{name}_alerts.csv.gz"), "format": "table"}
    tools = ("Wazuh", "Suricata", "AMiner")
    detectors = {tool: {"alerts": log | {"only": {"name": f"{tool}:*"}}} for tool in tools}
    found = evidence_of(tmp_path, detectors, truth=truth)
    for tool in tools:
        trail = found.trails[tool]
        assert known[tool] == {
            "caught": caught(trail),
            "in_reach_of_an_alert": len(
                {*trail.sightings.attack, *np.flatnonzero(trail.in_doubt > 0)}
            ),
            "false_alarms": trail.false_alarms.alarms.sum(),
            "false_alarms_by_day": by_day(trail),
        }
        assert (len(trail.attacks), trail.shift_hours, trail.coverage.gaps) == (10, 0, ())
    assert all(row.read == row.used + sum(row.set_aside.values()) for row in found.rows)


@needs_data
@pytest.mark.parametrize(
    ("file", "tool", "level", "sign"),
    [
        ("suricata.eve.json.gz", "suricata", ("alert", "severity"), -1),
        ("wazuh.alerts.json.gz", "wazuh", ("rule", "level"), 1),
    ],
)
def test_the_real_suricata_and_wazuh_logs(file, tool, level, sign):
    with gzip.open(DATA / "logs" / file) as lines:
        records = [r for r in map(json.loads, lines) if r.get("event_type", "alert") == "alert"]
    rows, log = alerts_in(DATA / "logs" / file, format=tool, severity=True)
    assert [row[0] for row in rows] == [
        round(datetime.fromisoformat(r["timestamp"]).timestamp() * 1e6) for r in records
    ]
    assert log.alerts["score"].to_list() == [sign * r[level[0]][level[1]] for r in records]


def test_a_late_alert_catches_an_instant_test(tmp_path):
    starts = [day * DAY + 9 * HOUR for day in range(5)]
    trail = trail_of(tmp_path, {"time": [start + 300 for start in starts]}, windows(starts))
    assert (caught(trail), set(trail.sightings.delay)) == ([f"Row {n}" for n in range(2, 7)], {300})
    assert (sum(by_day(trail)), trail.shift_hours, trail.coverage.gaps) == (0, 0, ())
    assert trail.coverage.days[4:6] == pytest.approx([1 - 900 / DAY, 1])


def test_one_alert_catches_one_of_four_techniques(tmp_path):
    tests = windows(
        [HOUR + 10 * n for n in range(4)], 2, technique=["T1003", "T1059", "T1082", "T1033"]
    )
    trail = trail_of(tmp_path, {"time": [HOUR + 60], "technique": ["T1003.001"]}, tests)
    assert (caught(trail), trail.in_doubt.max()) == (["Row 2"], -np.inf)
    trail = trail_of(tmp_path, {"time": [HOUR + 60]}, tests)
    assert (caught(trail), trail.in_doubt.tolist()) == (["Row 5"], [1, 1, 1, -np.inf])


def test_wazuh_and_suricata_name_hosts_and_techniques(watched):
    attacks = "name,start,end,technique,host,attacker,incident\n" + "".join(
        f"{name},2025-03-14T09:1{n}:00Z,2025-03-14T09:1{n}:00Z,{technique},"
        f"WS01 {ENDS[2]},{ENDS[0]},I1\n"
        for n, (name, technique) in enumerate([("dump", "T1003.001 LSASS"), ("shell", "T1059")])
    )
    rule = {"id": "1", "level": 3, "mitre": {"id": ["T1078", "T1003"]}}
    log = "".join(
        json.dumps({"timestamp": "2025-03-14T09:12:00.000+0000", "rule": rule, "agent": agent})
        + "\n"
        for agent in ({"name": "ws01.corp.example"}, {"name": "ws011"})
    )
    trail, _ = watched(log, attacks, format="wazuh")
    assert (caught(trail), by_day(trail), trail.attacks[0].incident) == (["dump"], [0], "I1")
    alert = {"signature_id": 1, "metadata": {"mitre_technique_id": ["T1003"]}}
    trail, _ = watched(eve("09:12:00", alert=alert, **REPLY) + eve("10:00:00"), attacks)
    assert (caught(trail), by_day(trail)) == (["dump"], [1])


def test_a_log_that_names_no_machine_cannot_meet_a_truth_that_does(tmp_path):
    with pytest.raises(InputError, match="has no column 'source', 'destination' or 'host'"):
        trail_of(tmp_path, {"time": [5]}, windows([0], victim=["ws01"]))
    with pytest.raises(InputError, match=r"only by address, .* only by host name, so no"):
        trail_of(tmp_path, {"time": [5], "dst": ["192.0.2.7"]}, windows([0], victim=["ws01"]))


def test_every_row_is_accounted_for(watched):
    log = eve("09:11:15", 2, 1) * 3 + eve("10:00:00") + eve("11:00:00")
    trail, rows = watched(log + eve("10:30:00", event_type="flow", alert=None), severity=True)
    assert (rows[1].used, rows[1].set_aside) == (4, {"not an alert": 1, "outside the period": 1})
    seen = trail.sightings
    assert (trail.rules[seen.rule.item()], seen.score.item(), seen.delay.item()) == (
        "2 Rule 2",
        -1,
        45,
    )


def test_bursts_are_counted_both_ways(tmp_path):
    times = [hour * HOUR + second for hour in range(48) for second in range(20)]
    found = trail_of(tmp_path, {"time": times}, windows([]), 2, group_seconds=900).false_alarms
    assert (found.alerts.tolist(), found.alarms.tolist()) == ([480, 480], [24, 24])


def test_an_attack_over_the_edge_belongs_to_the_period_of_its_start(tmp_path):
    write_table(tmp_path / "w.csv", start=[at(31 * DAY - 60)], end=[at(31 * DAY + 60)])
    write_table(tmp_path / "a.csv", time=[at(31 * DAY + 120)])
    march, april = (
        evidence_of(
            tmp_path,
            {"d": {"alerts": {"file": "a.csv", "format": "table"}}},
            month,
            truth={"windows": "w.csv"},
        ).trails["d"]
        for month in ("2026-03", "2026-04")
    )
    assert (caught(march), sum(by_day(march)), march.shift_hours) == (["Row 2"], 0, 0)
    assert (april.attacks, sum(by_day(april))) == ((), 0)


def test_days_and_controls_keep_to_the_local_clock(tmp_path):
    nine_in_berlin = [day * DAY + (8 if day < 28 else 7) * HOUR for day in range(31)]
    truth = {"timezone": "Europe/Berlin", "start": "2026-03-01", "end": "2026-04-01"}
    trail = trail_of(tmp_path, {"time": nine_in_berlin}, windows([nine_in_berlin[29]]), truth=truth)
    assert (by_day(trail), trail.coverage.days[28]) == ([1] * 29 + [0, 1], pytest.approx(23 / 24))
    assert trail.controls.score.tolist() == [1] * 28


@pytest.mark.parametrize(("days", "every"), [(31, 17 * HOUR), (31, DAY), (1, 2 * HOUR)])
@pytest.mark.parametrize("victim", ["", "ws01"])
def test_luck_is_measured_even_with_no_free_day(tmp_path, days, every, victim):
    starts = [*range(600, days * DAY - HOUR, every)]
    tests = windows(starts, 900, victim=[victim] * len(starts))
    random, luck = np.random.default_rng(0), []
    for _ in range(3 if days > 1 else 15):
        times = random.uniform(0, days * DAY, random.poisson(48 * days))
        controls = trail_of(
            tmp_path, {"time": times, "host": ["ws01"] * len(times)}, tests, days
        ).controls
        assert len(set(controls.attack)) == len(starts)
        luck.append(np.mean(controls.score > 0))
    assert np.mean(luck) == pytest.approx(1 - np.exp(-1), abs=0.06)


def test_a_wrong_clock_is_called_out(watched, tmp_path):
    assert watched(eve("12:00:10") + eve("12:11:00") + eve("13:50:00"))[0].shift_hours == -3
    starts = [4020, 19860, 35040]
    late = {"time": [start + 2 * HOUR + 400 for start in starts]}
    assert trail_of(tmp_path, late, windows(starts, 2)).shift_hours == -2
    chain = windows([HOUR + 10 * n for n in range(8)])
    assert trail_of(tmp_path, {"time": [6 * HOUR + 200]}, chain).shift_hours == 0


def test_an_empty_log_is_valid_and_a_wrong_one_is_not(watched):
    for attacks in (
        SCAN,
        "start,end,victim,port,technique\n2025-03-14T09:10Z,2025-03-14T09:10Z,a,1,T1003\n",
    ):
        trail, _ = watched("", attacks, group_seconds=60)
        assert (caught(trail), by_day(trail), trail.logged, trail.coverage.gaps) == (
            [],
            [0],
            None,
            (),
        )
    with pytest.raises(InputError, match="none of the keys or lines"):
        watched("Hello\nworld\n")
    with pytest.raises(InputError, match="none of the keys that zeek writes"):
        watched(eve("09:00:00"), format="zeek")
    with pytest.raises(InputError, match="row 2: 'end' must not be before the start"):
        watched("", "start,end\n2025-03-14T09:10:00Z,2025-03-14T09:00:00Z\n")
    with pytest.raises(InputError, match="needs the start and end of the period"):
        watched("", truth={"windows": "attacks.csv"})
    with pytest.raises(InputError, match="longer than 30 years"):
        watched("", truth=MORNING | {"start": "1925-03-14T09:00:00Z"})


def test_labelled_flows(watched, tmp_path):
    (tmp_path / "flows.csv").write_text(
        "start,duration,src_ip,src_port,dst_ip,dst_port,proto,label,case\n"
        "2025-03-14T09:00:00Z,10,192.0.2.7,40000,198.51.100.9,22,tcp,attack,SSH\n"
        "2025-03-14T09:30:00Z,10,192.0.2.7,40000,198.51.100.9,22,tcp,benign,\n"
        "2025-03-14T09:40:00Z,10,192.0.2.7,40001,198.51.100.9,22,tcp,attack,ssh\n"
        "2025-03-14T09:50:00Z,10,192.0.2.7,8,198.51.100.9,0,icmp,benign,\n"
        "2025-03-15T09:55:00Z,10,192.0.2.8,1,198.51.100.9,2,udp,benign,\n"
    )
    log = eve("09:00:05", **REPLY) * 2 + eve("09:15:00") + eve("09:29:59")
    log += eve("09:50:01", src_port=None, dest_port=None)
    truth = {"flows": "flows.csv", "incident": "case"}
    trail, rows = watched(log, truth=truth, group_seconds=HOUR)
    assert [(a.name, a.incident) for a in trail.attacks] == [("Flow 1", "SSH"), ("Flow 2", "SSH")]
    assert (caught(trail), trail.sightings.delay.tolist()) == (["Flow 1"], [5])
    assert (by_day(trail), trail.false_alarms.alarms.sum()) == ([2, 0], 1)
    assert (trail.clean_flows.tolist(), trail.unrelated, trail.controls.score.size) == (
        [2, 1],
        1,
        0,
    )
    assert rows[1].set_aside == {"unrelated to any labelled flow": 1}
    assert caught(watched("", truth=truth)[0]) == []


@needs_data
def test_zeeks_labelled_flows(watched):
    ends = {
        "src_ip": "66.63.168.35",
        "src_port": 5888,
        "dest_ip": "192.168.1.107",
        "dest_port": 65164,
    }
    log = eve("", timestamp="2023-02-22T00:00:03.73+0000", **ends)
    truth = {"flows": str(DATA / "logs/zeek.conn.log.labeled"), "ignore": ["Unknown"]}
    trail, _ = watched(log, truth=truth)
    assert (len(caught(trail)), len(trail.attacks), trail.clean_flows.sum()) == (1, 719, 44)


def test_one_victim_that_the_log_cannot_show_is_named_and_left_out(judge, tmp_path):
    starts = [at(n * 7200) for n in range(10)]
    victims = ["dc01"] + ["192.0.2.7"] * 9
    write_table(tmp_path / "t.csv", name=[*"abcdefghij"], start=starts, end=starts, victim=victims)
    write_table(tmp_path / "a.csv", time=starts[:7], dst=["192.0.2.1"] + ["192.0.2.7"] * 6)
    detectors = {"d": {"alerts": {"file": "a.csv", "format": "table"}}}
    truth = {"windows": "t.csv", "start": at(0), "end": at(86_400)}
    result = judge(detectors, BANK, truth=truth)
    assert tally(result) == (6, 3, 0)
    assert "1 test whose victim its log cannot show: a." in " ".join(caveats(result))
    assert {"on a machine that the log cannot show": 1} in [r.set_aside for r in result.rows]
    with pytest.raises(InputError, match="row 2, names its victim only by host name"):
        evidence_of(tmp_path, detectors, "2026-03", truth=truth)


@pytest.mark.parametrize(("last", "found"), [(9000, [0]), (9001, [])])
def test_a_log_that_lost_its_seconds_catches_a_test_of_the_same_minute(tmp_path, last, found):
    trail = trail_of(tmp_path, {"time": [600, 3540, last]}, windows([640, 3610]))
    assert trail.sightings.attack.tolist() == found
    assert trail.false_alarms.alarms.sum() == 3 - len(found)
