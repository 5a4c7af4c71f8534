"""What attack-test tools write, and outcomes that testers recorded."""

import json
from math import isnan

import pytest

from sidesxl.errors import InputError
from sidesxl.present.sections.alert_log import rounds_table

from logs import BANK, as_csv, evidence_of, notes, tally
from studies import DATA, needs_data

# The name, the minute, the technique and the exit code.
TESTS = [("Dump", 10, "T1003.001", 0), ("Broken", 20, "T1490", 1), ("Task", 40, "T1053", 0)]
LOG = """time,rule,host,severity
2026-03-10T10:10:30Z,dump,ws01.corp.example,1
2026-03-10T10:20:10Z,half-way,ws01,1
2026-03-10T10:40:20Z,elsewhere,ws02,1
"""


def at(minute, second=0):
    return f"2026-03-10T10:{minute}:{second:02}Z"


def atomic():
    return as_csv(
        [
            {
                "Execution Time (UTC)": at(minute),
                "Execution Time (Local)": at(minute).replace("T10", "T12"),
                **{"Technique": technique, "Test Name": name, "Hostname": "WS01"},
                **{"IP Address": "192.0.2.10/24", "ExitCode": code},
            }
            for name, minute, technique, code in TESTS
        ]
    )


def attire():
    procedures = [
        {
            "procedure-name": name,
            "mitre-technique-id": technique,
            "steps": [
                {"time-start": at(minute, s), "time-stop": at(minute, s + 2)} for s in (5, 0)
            ],
        }
        for name, minute, technique, code in TESTS
        if not code
    ]
    target = {"target": {"host": "WS01", "ip": "192.0.2.10"}}
    return json.dumps(
        {"attire-version": "1.1", "execution-data": target, "procedures": procedures}, indent=4
    )


def caldera_events():
    return json.dumps(
        [
            {
                "delegated_timestamp": at(minute - 1),
                "collected_timestamp": at(minute),
                "finished_timestamp": at(minute, 5),
                "status": code,
                "agent_metadata": {"host": "WS01"},
                "ability_metadata": {"ability_name": name},
                "attack_metadata": {"technique_id": technique, "tactic": "impact"},
            }
            for name, minute, technique, code in TESTS
        ]
    )


def caldera_report():
    steps = [
        {"name": name, "command": name, "delegated": at(minute), "run": at(minute, 5)}
        | {"status": code, "attack": {"technique_id": technique}}
        for name, minute, technique, code in [*TESTS, ("Tidy", 50, "T1053", 0)]
    ]
    agent = {"paw": "p", "host": "WS01", "links": [{"command": "Tidy", "cleanup": 1}]}
    skipped = [{"p": [{"reason": "Wrong platform", "ability_name": "Cron"}]}]
    return json.dumps(
        {"host_group": [agent], "steps": {"p": {"steps": steps}}, "skipped_abilities": skipped}
    )


def vectr(*rows):
    """Each is a round, a name, a status, an outcome and a start."""
    return as_csv(
        [
            {"AssessmentGroup": turn, "Variant": name, "MitreID": "T1", "Status": status}
            | {"Outcome": outcome, "TargetAssets": "WS01", "Start Time": start, "Stop Time": start}
            for turn, name, status, outcome, start in rows
        ]
    )


PURPLE = vectr(
    ("Spring", "Dump", "Completed", "Logged", at(10)),
    ("Spring", "Task", "Completed", "Blocked", at(40)),
    ("Spring", "Undated", "Completed", "Alerted", ""),
    ("Spring", "Dropped", "Abandoned", "None", ""),
    ("Winter", "Task", "Completed", "NotDetected", "2026-01-10T10:00:00Z"),
)


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize(
    ("tool", "export", "false_alarms", "not_run"),
    [
        ("atomic", atomic, 0, 1),
        ("attire", attire, 1, 0),
        ("caldera", caldera_events, 0, 1),
        ("caldera", caldera_report, 0, 3),
    ],
)
def test_each_tools_log(judged, tool, export, false_alarms, not_run, is_named):
    result = judged(LOG, export(), {"format": tool} if is_named else {})
    found = result.detectors[0].attacks
    assert tally(result) == (1, 1, false_alarms)
    assert [(a.name, a.technique) for a in found.each] == [("Dump", "T1003.001"), ("Task", "T1053")]
    assert (found.each[0].seconds_to_detect, found.not_run) == (30, not_run)
    assert ("tests_not_run" in notes(result)) == bool(not_run)


def test_a_status_is_never_guessed(judged):
    assert tally(judged(LOG, atomic().replace("/24,0", "/24,0.00E+00"))) == (1, 1, 0)
    with pytest.raises(InputError, match="row 2: 'Status' is 'Done'"):
        judged(LOG, PURPLE.replace("Completed", "Done"))


def test_a_failed_test_takes_no_alert_from_one_that_ran(judged):
    tests = atomic().replace("T10:20:00", "T10:10:10")
    assert tally(judged(LOG, tests))[0] == 1


def test_a_recorded_outcome_stands_whatever_the_log_shows(judged):
    result = judged(LOG, PURPLE)
    found = result.detectors[0]
    assert tally(result) == (2, 2, 1)
    assert [(a.name, a.detected) for a in found.attacks.each] == [
        *(("Task", False), ("Dump", False), ("Task", True), ("Undated", True))
    ]
    assert isnan(found.attacks.median_seconds)
    assert found.recommended.detection == 0.5
    assert result.to_dict()["detectors"][0]["rounds"] == [
        {"name": "Winter", "attacks": 1, "detected": 0},
        {"name": "Spring", "attacks": 3, "detected": 2},
    ]
    assert tally(judged(LOG, PURPLE, {"round": "latest"})) == (2, 1, 1)
    assert tally(judged(LOG, PURPLE, use_outcomes=False)) == (1, 1, 1)
    with pytest.raises(InputError, match="Did you mean 'Spring'"):
        judged(LOG, PURPLE, {"round": "Sprung"})


def test_a_catch_with_an_alert_is_lost_above_that_alerts_severity(judge, tmp_path):
    (tmp_path / "log").write_text(LOG)
    (tmp_path / "tests").write_text(PURPLE.replace("Logged", "Alerted"))
    alerts = {"file": "log", "format": "table", "severity": True, "higher_is_attack": True}
    truth = {"windows": "tests", "start": at(10), "end": at(59)}
    result = judge(
        {
            n: {"alerts": alerts | {"use_outcomes": True}, "threshold": t}
            for n, t in (("a", 1), ("b", 2))
        },
        BANK,
        truth=truth,
    )
    assert [found.counts["tp"] for found in result.detectors] == [3, 2]
    with pytest.raises(InputError, match="use_outcomes = true"):
        judge({name: {"alerts": alerts} for name in "ab"}, BANK, truth=truth)


def test_beside_tickets_no_log_is_needed_and_an_audit_keeps_to_its_period(judge, tmp_path):
    (tmp_path / "tests.csv").write_text(PURPLE)
    (tmp_path / "t.csv").write_text("id,disposition\n1,FP\n2,\n3,TP\nTotal,\n")
    detectors, truth = {"d": {"tickets": {"file": "t.csv", "days": 2}}}, {"windows": "tests.csv"}
    result = judge(detectors, BANK, truth=truth)
    assert tally(result) == (2, 2, 2)
    assert "1 ticket that nobody has triaged" in notes(result)["open_tickets"]
    card = evidence_of(tmp_path, detectors, "2026-03", truth=truth).scorecards["d"]
    assert card.caught[card.counted].tolist() == [False, True]


def test_a_plain_table_can_name_every_column(judged):
    tests = f"Job,Began,Over,Box,Seen\na,{at(10)},{at(11)},ws01,\nb,{at(40)},{at(41)},ws01,got it\n"
    with pytest.raises(InputError, match=r'columns = \{ start = "…" \}'):
        judged(LOG, tests)
    columns = {"name": "Job", "start": "Began", "end": "Over", "victim": "Box", "outcome": "Seen"}
    assert tally(judged(LOG, tests, {"columns": columns, "caught_words": ["got it"]})) == (2, 0, 1)
    with pytest.raises(InputError, match=r"cannot name 'victem'\. Did you mean 'victim'"):
        judged(LOG, tests, {"columns": {"victem": "Box"}})


@needs_data
@pytest.mark.parametrize("kind", ["trial", "tickets", "alerts"])
def test_vectrs_demonstration(judge, tmp_path, kind):
    export = str(DATA / "vectr" / "DEMO_PURPLE_CE.csv")
    (tmp_path / "log.csv").write_text(f"time,disposition\n{at(30)},FP\n")
    keys = {
        "trial": {"file": export, "false_alarms": 1, "days": 1},
        "tickets": {"file": "log.csv", "days": 1},
        "alerts": {"file": "log.csv", "format": "table"},
    }[kind]
    truth = {"truth": {"windows": export, "format": "vectr", "start": at(10), "end": at(59)}}
    result = judge({"d": {kind: keys}}, BANK, **({} if kind == "trial" else truth))
    found = result.detectors[0]
    assert tally(result) == (361, 404, 1)
    assert [(r.detected, r.attacks) for r in found.rounds] == [
        (n, 153) for n in (35, 46, 62, 101, 117)
    ]
    assert "76% in the latest round" in notes(result)["rounds_differ"]
    assert "2019 Q1" in str(rounds_table(found))
