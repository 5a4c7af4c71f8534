"""What attack-test tools write, and outcomes that testers recorded."""

import json
from math import isnan

import pytest

from sidesxl.errors import InputError
from sidesxl.present.caveats import caveats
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
QUIET_LOG = LOG.replace("2026-03-10T10:20:10Z,half-way,ws01,1\n", "")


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
                {"time-start": at(minute, s), "time-stop": at(minute, s + 2)}
                | {"exit-code": code if s else 0, "is-timeout": False}
                for s in (5, 0)
            ],
        }
        for name, minute, technique, code in TESTS
    ]
    target = {"target": {"host": "WS01", "ip": "192.0.2.10"}}
    return json.dumps(
        {"attire-version": "1.1", "execution-data": target, "procedures": procedures}, indent=4
    )


def caldera_events():
    return json.dumps(
        [
            {
                "command": f"run {minute}",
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
        {"name": name, "ability_id": name, "command": f"run {minute}"}
        | {"delegated": at(minute), "run": at(minute, 5)}
        | {"status": code, "attack": {"technique_id": technique}}
        for name, minute, technique, code in [*TESTS, ("Task", 50, "T1053", 0)]
    ]
    agent = {"paw": "p", "host": "WS01", "links": []}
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
    ("tool", "export", "not_run"),
    [
        ("atomic", atomic, 1),
        ("attire", attire, 1),
        ("caldera", caldera_events, 1),
        ("caldera", caldera_report, 2),
    ],
)
def test_each_tools_log(judged, tool, export, not_run, is_named):
    result = judged(QUIET_LOG, export(), {"format": tool} if is_named else {})
    found = result.detectors[0].attacks
    assert tally(result) == (1, 1, 0)
    assert [(a.name, a.technique) for a in found.each] == [("Dump", "T1003.001"), ("Task", "T1053")]
    assert (found.each[0].seconds_to_detect, found.not_run) == (30, not_run)
    assert ("tests_not_run" in notes(result)) == bool(not_run)


@pytest.mark.parametrize("export", [atomic, attire, caldera_events, caldera_report])
def test_a_test_that_ended_in_an_error_is_caught_if_it_drew_an_alert(judged, export):
    result = judged(LOG, export())
    assert (tally(result), result.detectors[0].unjudged.failed) == ((2, 1, 0), 1)
    assert "1 test that ended in an error" in caveats(result)[-1]


def events(*steps):
    """Caldera's event log. A step is an ability, a command, and its first and last second."""
    return json.dumps(
        [
            {"command": command, "status": 0, "agent_metadata": {"paw": "p", "host": "WS01"}}
            | {"delegated_timestamp": at(*divmod(600 + first, 60))}
            | {"finished_timestamp": at(*divmod(600 + last, 60))}
            | {"ability_metadata": {"ability_id": ability, "ability_name": ability}}
            | {"attack_metadata": {"technique_id": "T1003"}}
            for ability, command, first, last in steps
        ]
    )


@pytest.mark.parametrize(
    ("later", "tests"),
    [
        ([("a", "undo a", 20, 22), ("b", "undo b", 20, 24)], "ab"),
        ([("a", "do a", 20, 22)], "aba"),
        ([("a", "do a again", 20, 22), ("c", "do c", 30, 32)], "abac"),
        ([("b", "do b elsewhere", 20, 22), ("a", "undo a", 30, 32)], "abb"),
        ([("b", "do b elsewhere", 10, 14)], "abb"),
    ],
)
def test_calderas_clean_ups_are_no_tests(judged, later, tests):
    found = judged(LOG, events(("a", "do a", 0, 2), ("b", "do b", 10, 12), *later)).detectors[0]
    assert ("".join(a.name for a in found.attacks.each), found.attacks.not_run) == (tests, 0)


def test_a_step_that_may_be_a_clean_up_or_a_test_is_named_on_page_1(judged):
    steps = ("a", "do a", 0, 2), ("b", "do b", 10, 12), ("b", "do b elsewhere", 20, 22)
    assert "the last run of b was a clean-up or" in " ".join(caveats(judged(LOG, events(*steps))))
    assert "tests_unseen" not in notes(judged(LOG, events(*steps, ("a", "undo a", 20, 24))))


@pytest.mark.parametrize(("export", "heading"), [(atomic, "IP Address"), (attire, "target.ip")])
def test_the_runners_address_alone_must_be_confirmed(judged, export, heading):
    log = "time,destination\n2026-03-10T10:40:20Z,192.0.2.10\n"
    with pytest.raises(InputError, match="the machine that started the test"):
        judged(log, export())
    assert tally(judged(log, export(), {"columns": {"address": heading}})) == (1, 1, 0)


@pytest.mark.parametrize(
    ("test", "alert", "caught"),
    [("02:30", "01:30:20Z", 1), ("01:30Z", "02:30:20", 1), ("02:30+01:00", "01:30:20Z", 2)],
)
def test_a_test_in_the_hour_that_repeats_needs_offsets(judged, test, alert, caught):
    day, zone = "2026-10-25T", {"timezone": "Europe/Berlin"}
    tests = f"name,start,end\nnight,{day}{test},{day}{test}\nnoon,{day}12:00,{day}12:00\n"
    period = {"start": f"{day}00:00", "end": f"{day}23:00"}
    result = judged(f"time\n{day}{alert}\n{day}12:00:20\n", tests, period | zone, **zone)
    assert tally(result)[:2] == (caught, 0)
    assert ("clocks go back: night" in " ".join(caveats(result))) == (caught == 1)


def test_a_clean_up_takes_no_alert_from_its_test(judged):
    log = "time,host,technique\n2026-03-10T10:10:30Z,ws01,T1003\n"
    assert tally(judged(log, events(("a", "do", 0, 2), ("a", "undo", 5, 7)))) == (1, 0, 0)


def test_a_run_that_two_files_list_counts_once(judged, tmp_path):
    (tmp_path / "more").write_text(attire())
    assert tally(judged(QUIET_LOG, atomic(), {"windows": "tests; more"})) == (1, 1, 0)
    (tmp_path / "more").write_text(caldera_events())
    assert tally(judged(QUIET_LOG, caldera_report(), {"windows": "tests; more"})) == (1, 1, 0)


def test_an_ability_that_was_skipped_and_run_later_did_run(judged, tmp_path):
    (tmp_path / "more").write_text(events(("Cron", "do", 1200, 1205)))
    result = judged(QUIET_LOG, caldera_report(), {"windows": "tests; more"})
    assert (tally(result), result.detectors[0].attacks.not_run) == ((1, 2, 0), 1)


def test_an_address_that_several_hosts_list_names_none(judged):
    log = "time,host,destination\n2026-03-10T10:40:20Z,runner,192.0.2.10\n"
    assert tally(judged(log, atomic()))[0] == 1
    assert tally(judged(log, atomic().replace("Task,WS01", "Task,WS02")))[0] == 0
    renamed = atomic().replace("Task,WS01", "Task,WS01-0123abcd-0000-4000-8000-0123456789ab")
    assert tally(judged(log, renamed))[0] == 1


def test_a_test_that_no_alert_could_match_is_refused(judged):
    tests = atomic().replace("Task,WS01,192.0.2.10/24", "Task,WS02,System.Object[]")
    with pytest.raises(InputError, match="tests, row 4, names its victim only by host name"):
        judged("time,destination\n2026-03-10T10:40:20Z,192.0.2.10\n", tests)


def test_a_loopback_address_names_no_machine(judged):
    log = "time,host,source\n2026-03-10T10:40:20Z,ws02,127.0.0.1\n"
    assert tally(judged(log, atomic().replace("192.0.2.10/24", "127.0.0.1")))[0] == 0


def test_a_note_below_vectrs_rows_is_no_test(judged, tmp_path):
    assert tally(judged(LOG, PURPLE + "Exported in March\n", use_outcomes=True)) == (2, 2, 1)
    trial = {"file": "tests", "false_alarms": 1, "days": 1}
    assert len(evidence_of(tmp_path, {"d": {"trial": trial}}).scorecards["d"].attacks) == 5


def test_times_with_dots(judged):
    assert tally(judged(QUIET_LOG, atomic().replace(":", "."))) == (1, 1, 0)


def test_blocked_is_kept_and_every_unknown_word_is_named(judged):
    assert judged(LOG, PURPLE).detectors[0].counts["blocked"] == 1
    words = ["Partly"] * 25 + ["Sort of"]
    with pytest.raises(InputError) as refusal:
        judged(LOG, vectr(*(("Spring", "Dump", "Completed", word, at(10)) for word in words)))
    assert [problem.split("'")[3] for problem in refusal.value.problems] == ["Partly", "Sort of"]


def test_a_status_is_never_guessed(judged):
    assert tally(judged(QUIET_LOG, atomic().replace("/24,0", "/24,0.00E+00"))) == (1, 1, 0)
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


def test_a_column_of_outcomes_that_the_study_does_not_name_is_pointed_out(judged):
    tests = f"name,start,end,host,Outcome\na,{at(10)},{at(11)},ws01,missed\n"
    assert "was not used: “Outcome”" in notes(judged(LOG, tests))["unused_column"]
    assert "unused_column" not in notes(judged(LOG, tests, {"columns": {"outcome": "Outcome"}}))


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
