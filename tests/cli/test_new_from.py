"""sidesxl new --from, and the example of a team's own exports."""

import csv
import re
import tomllib
from pathlib import Path

import openpyxl
import pytest

import sidesxl

from logs import tally

FIGURES = {"attacks_per_year": 3, "miss_cost": 900_000, "minutes_per_alert": 20}
FIGURES |= {"analyst_hourly_cost": 65, "events_per_day": 1000, "false_alarms": 9, "days": 3}
WINDOWS = "start,end,victim\n2026-03-10T10:10:00Z,2026-03-10T10:12:00Z,192.0.2.10\n"
VECTR = "Variant,MitreID,Outcome\nDump,T1003,Alerted\nTask,T1053,None\n"
FAST = "03/10-10:10:30.000100  [**] [1:7:1] Probe [**] {TCP} 192.0.2.7:4 -> 192.0.2.10:22\n"


def filled_in(path, **more):
    text = Path(path).read_text(encoding="utf-8")
    for key, value in (FIGURES | more).items():
        text = re.sub(rf'(?m)^{key} = ""', f"{key} = {value!r}", text)
    Path(path).write_text(text, encoding="utf-8")
    return sidesxl.evaluate(sidesxl.load_study(path))


def drafted(run, files):
    for name, text in files.items():
        Path(name).write_text(text)
    return run("new", "s.toml", "--from", *files)


def rows_of(name):
    return list(csv.DictReader(Path("siem", name).read_text().splitlines()))


def test_the_example_gives_the_direct_count_and_so_does_a_study_from_its_files(run):
    assert run("new", "example.toml", "--example", "siem").status == 0
    example = sidesxl.evaluate(sidesxl.load_study("example.toml"))
    tests = [row for row in rows_of("atomic-log.csv") if row["ExitCode"] == "0"]
    purple = [row["Outcome"] in ("Alerted", "Blocked") for row in rows_of("purple-team.csv")]
    caught, missed, false_alarms = tally(example)
    assert caught + missed == len(tests) + len(purple)
    assert example.detectors[0].rounds[0].detected == sum(purple)
    real = example.detectors[0].attacks.dispositions.true_positive
    beside = sum(
        row.set_aside.get("during an attack, but on other machines", 0) for row in example.rows
    )
    assert caught + false_alarms + real + beside == pytest.approx(
        len(rows_of("notables.csv")), abs=3
    )

    outcome = run("new", "mine/s.toml", "--from", *sorted(Path("siem").iterdir()))
    assert "Read notables.csv as Splunk ES notables." in outcome.out
    refusal = run("report", "mine/s.toml", "-o", "out", "--formats", "json")
    assert refusal.status and "attacks_per_year is missing" in refusal.err
    assert tally(filled_in("mine/s.toml")) == tally(example)


@pytest.mark.parametrize(
    ("files", "names", "right"),
    [
        ({"v.csv": VECTR}, ["Current set-up"], (1, 1, 9)),
        ({"v.csv": VECTR, "desk.csv": "Key,Resolution\n1,FP\n2,\n"}, ["desk"], (1, 1, 2)),
        ({"red.csv": "Attack,Acme,Bolt\na,yes,no\nb,missed,no\n"}, ["Acme", "Bolt"], (1, 1, 9)),
        ({"e.csv": "id,label,forest\n1,attack,0.9\n2,normal,0.1\n"}, ["forest"], (1, 0, 0)),
        ({"w.csv": WINDOWS, "ids.csv": "time,rule\n2026-03-10T10:11:00Z,a\n"}, ["ids"], (1, 0, 0)),
    ],
    ids=range(5),
)
def test_each_kind_of_file_needs_only_the_users_figures(run, files, names, right):
    assert drafted(run, files).status == 0
    result = filled_in("s.toml")
    assert ([found.name for found in result.detectors], tally(result)) == (names, right)


def test_a_workbook_has_no_answer_until_it_has_the_costs(run):
    Path("w.csv").write_text(WINDOWS)
    Path("ids.csv").write_text("time,rule\n2026-03-10T10:11:00Z,a\n2026-03-10T10:50:00Z,a\n")
    assert run("new", "s.xlsx", "--from", "w.csv", "ids.csv").status == 0
    book = openpyxl.load_workbook("s.xlsx", data_only=True)
    assert "No answer yet" in [cell for row in book["Result"].values for cell in row]
    assert "attacks a year is missing" in run("report", "s.xlsx", "-o", "out").err
    for name in ("attacks_per_year", "miss_cost", "minutes_per_alert", "analyst_hourly_cost"):
        sheet, cell = next(book.defined_names[name].destinations)
        book[sheet][cell] = FIGURES[name]
    book.save("s.xlsx")
    assert tally(sidesxl.evaluate(sidesxl.load_study("s.xlsx"))) == (1, 0, 1)


def test_a_test_after_the_last_alert_is_a_miss(run):
    late = "2026-03-10T13:10:00Z,2026-03-10T13:12:00Z,192.0.2.10\n"
    drafted(run, {"w.csv": WINDOWS + late, "ids.csv": "time,dst\n2026-03-10T10:11:00Z,192.0.2.10"})
    assert tally(filled_in("s.toml")) == (1, 1, 0)


def test_a_log_for_each_day_becomes_a_pattern(run):
    days = {
        f"perimeter-sensor-alerts-2026-03-{d:02}.csv": f"time\n2026-03-{d:02}T10:11:00Z\n"
        for d in range(1, 32)
    }
    assert drafted(run, days | {"w.csv": WINDOWS}).status == 0
    assert 'file = "perimeter-sensor-alerts-*.csv"' in Path("s.toml").read_text(encoding="utf-8")
    assert tally(filled_in("s.toml")) == (1, 0, 30)


def test_a_later_export_of_a_series_is_read_too(run):
    logs = {f"ids-{hour}.csv": f"time\n2026-03-10T{hour}:30:00Z\n" for hour in (11, 13)}
    assert drafted(run, logs | {"w.csv": WINDOWS}).status == 0
    Path("ids-12.csv").write_text("time\n2026-03-10T12:30:00Z\n")
    assert tally(filled_in("s.toml")) == (0, 1, 3)


def test_no_pattern_takes_in_a_file_that_was_not_given(run):
    Path("ids-12.csv").write_text("time\n2026-03-10T12:30:00Z\n")
    logs = {f"ids-{hour}.csv": f"time\n2026-03-10T{hour}:30:00Z\n" for hour in (11, 13)}
    assert drafted(run, logs | {"w.csv": WINDOWS}).status == 0
    assert tally(filled_in("s.toml")) == (0, 1, 2)


def test_no_year_zone_or_period_is_guessed(run):
    outcome = drafted(
        run, {"w.csv": WINDOWS, "alert.1": FAST, "alert.2": FAST.replace(":10:", ":50:")}
    )
    assert "parts of one log" in outcome.out
    study = tomllib.loads(Path("s.toml").read_text(encoding="utf-8"))
    alerts = study["detector"][0]["alerts"]
    assert (alerts["year"], alerts["timezone"], study["truth"]["start"]) == ("", "", "")
    period = {"start": "2026-03-10T10:00Z", "end": "2026-03-10T11:00Z"}
    assert tally(filled_in("s.toml", year=2026, timezone="UTC", **period)) == (1, 0, 1)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": "colour,size\nred,big\n"}, "It starts with: colour, size"),
        ({"a.csv": "StartTime,EndTime,AlertName\n1,2,a\n"}, "is no export, log or table"),
        ({"a.json": '{"createdAt": 1, "title": "a", "seen": true}'}, "is no export, log or table"),
        ({"a.json": '{"timestamp": 1, "event_type": "login"}'}, "is no export, log or table"),
        ({"a.csv": "TimeGenerated [UTC],Level,Risk,IsNew\n1,4,none,true\n"}, "is no export, log"),
        ({"a.json": '{"at": 1, "flags": {"kill": true, "detect": false}}'}, "is no export, log"),
        ({"alert": FAST}, "alerts alone cannot show what was missed"),
        ({"w.csv": WINDOWS}, "not which were caught"),
    ],
    ids=range(8),
)
def test_files_that_make_no_study(run, files, message):
    outcome = drafted(run, files)
    assert outcome.status and message in " ".join(outcome.err.split())
    assert not Path("s.toml").exists()


def test_a_vendor_with_words_of_its_own_is_drafted_and_other_columns_are_named(run):
    sheet = "Test,Acme,Crux,Tester\na,yes,yes,Kim\nb,no,Via logs,Kim\nc,yes,Via logs,Lee\n"
    said = " ".join(drafted(run, {"red.csv": sheet}).out.split())
    study = tomllib.loads(Path("s.toml").read_text(encoding="utf-8"))
    assert [detector["name"] for detector in study["detector"]] == ["Acme", "Crux"]
    assert "Crux has outcomes that sidesxl does not know: 'Via logs'" in said
    assert "columns of red.csv: Tester." in said


@pytest.mark.parametrize(("levels", "direction"), [(("crit", "low"), True), ((1, 3), "")])
def test_the_severity_and_the_id_of_a_table_are_drafted(run, levels, direction):
    log = "Time,Rule name,Level,Incident ID,Analyst\n" + "".join(
        f"2026-03-10T10:{minute}:00Z,a,{levels[minute > 11]},{minute // 10},Kim\n"
        for minute in (11, 50, 51)
    )
    said = drafted(run, {"w.csv": WINDOWS, "ids.csv": log}).out
    alerts = tomllib.loads(Path("s.toml").read_text(encoding="utf-8"))["detector"][0]["alerts"]
    assert alerts == {"file": "ids.csv", "format": "table"} | {
        **{"severity": "Level", "id": "Incident ID", "higher_is_attack": direction}
    }
    assert "Left out 1 row of ids.csv: an earlier state" in said and "ids.csv: Analyst" in said
    assert tally(filled_in("s.toml", higher_is_attack="no")) == (1, 0, 0)


def test_the_other_sheets_of_a_workbook_are_named(run):
    book = openpyxl.Workbook()
    for row in (("Test", "Acme"), ("a", "missed")):
        book.active.append(row)
    book.create_sheet("Retest").append(["Notes"])
    book.save("red.xlsx")
    assert "which has: Sheet, Retest." in run("new", "s.toml", "--from", "red.xlsx").out


def test_minutes_and_totals_are_no_detector_and_no_outcome(run):
    sheet = (
        "#,Test case,ATT&CK ID,Acme,Acme time to detect (min),Bolt\n"
        "1,a,T1003,Detected & Blocked,<1,no\n2,b,T1059,missed,n/a,yes\n"
        "3,c,T1082,alerted,~ 2 h,yes\n,Total,,2,,2\n"
    )
    said = drafted(run, {"red.csv": sheet}).out
    assert "does not" not in " ".join(said.split())
    study = Path("s.toml").read_text(encoding="utf-8").replace('= ""', "= 7")
    Path("s.toml").write_text(study, encoding="utf-8")
    found = {d.name: d.counts for d in sidesxl.evaluate(sidesxl.load_study("s.toml")).detectors}
    assert found.keys() == {"Acme", "Bolt"}
    assert [found["Acme"][key] for key in ("tp", "fn", "blocked", "late")] == [2, 1, 1, 1]
