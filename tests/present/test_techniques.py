"""ATT&CK, from the cells of a file to the matrix, the list of tests and the Navigator layer."""

import csv
import json
import re
from collections import Counter

import numpy as np
import pytest

from sidesxl.model.techniques import TACTICS, techniques_under
from sidesxl.pipeline import report_document
from sidesxl.present.document import Matrix, Shade, plain_text

from logs import DAY, HOUR, at
from studies import BANK, DATA, needs_data, write_study, write_table

NOISE = {"false_alarms": 140, "days": 14}
LAYER = "report.navigator.json"


def red_team(folder, techniques, **outcomes):
    names = [f"Test {n}" for n in range(len(techniques))]
    write_table(folder / "red.csv", Attack=names, Technique=techniques, **outcomes)
    return {name: {"trial": {"file": "red.csv", **NOISE}} for name in outcomes}


def tiles(result):
    (matrix,) = [
        b for b in report_document(result).section("techniques").blocks if type(b) is Matrix
    ]
    return {
        band.label.text: [(plain_text(t.text), t.shade) for row in band.rows for t in row]
        for band in matrix.bands
    }


def test_a_trials_sheet_rolls_up_and_loses_no_id(judge, tmp_path):
    cells = ["T1003.001", "t1003.001", "T1086", "T1999", "T1053.005; T1105", "", "T1490"]
    outcomes = ["yes", "no", "yes", "no", "yes", "yes", "not run"]
    result = judge(red_team(tmp_path, cells, Acme=outcomes), BANK)
    assert {c.name: (c.detected, c.attacks) for c in result.detectors[0].categories} == {
        "Credential Access": (1, 2),
        "Execution": (2, 2),
        "(none)": (1, 2),
    }
    shown = tiles(result)
    assert list(shown) == [*TACTICS, "Tactic not known"]
    assert shown["Credential Access"] == [
        ("T1003.001 · 1 of 2", Shade.MIXED),
        ("16 other techniques", Shade.EMPTY),
    ]
    assert shown["Execution"][1] == ("T1086 · 1 of 1", Shade.GOOD)
    assert shown["Persistence"][0] == ("T1053.005 · 1 of 1", Shade.GOOD)
    assert shown["Tactic not known"] == [("T1999 · 0 of 1", Shade.BAD)]
    assert shown["Impact"] == [("15 techniques", Shade.EMPTY)]
    assert result.detectors[0].techniques.tests_without_technique == 1
    assert len(report_document(result).section("tests").blocks[0]) == len(cells)


def test_a_long_cell_keeps_every_id(judge, tmp_path):
    ids = ["T1003.001", "T1059.001", "T1105", "T1547.001"]
    cell = "; ".join(f"{each} with a long account of what was done" for each in ids)
    result = judge(red_team(tmp_path, [cell], Acme=["yes"]), BANK)
    assert [each.technique.id for each in result.detectors[0].techniques.each] == ids


@pytest.mark.parametrize("has_file", [True, False])
def test_techniques_survive_the_workbook(run, tmp_path, has_file):
    ids, outcomes = ["T1105", "t1490; T1486"], ["yes", "no"]
    write_table(tmp_path / "red.csv", Attack=["a", "b"], Ours=ids, Acme=outcomes)
    trial = {"file": "red.csv", "technique": "Ours"}
    if not has_file:
        trial = {"attacks": ["a", "b"], "techniques": ids, "outcomes": outcomes}
    study = write_study(tmp_path, {"Acme": {"trial": trial | NOISE}}, BANK)
    run("report", study, "-o", "first", "--formats", "xlsx")
    run("report", "first/report.xlsx", "-o", "second", "--formats", "json")
    layer = json.loads((tmp_path / "second" / LAYER).read_text())
    scores = {each["techniqueID"]: each["score"] for each in layer["techniques"]}
    assert scores == {"T1105": 100, "T1486": 0, "T1490": 0}


def test_a_given_category_stands(judge):
    trial = {
        "outcomes": ["yes", "no"],
        "attacks": ["T1105 a", "T1105 b"],
        "categories": ["Ours", ""],
    }
    result = judge({"d": {"trial": trial | NOISE}}, BANK)
    assert {each.name for each in result.detectors[0].categories} == {"Ours", TACTICS[11]}


@pytest.mark.parametrize("seed", range(3))
def test_the_layers_agree_with_a_direct_count(run, tmp_path, seed):
    random = np.random.default_rng(seed)
    cells = random.choice([*sorted(techniques_under())[:8], "T1086", "T1999"], 60).tolist()
    outcomes = {name: random.choice(["yes", "no", "n/a"], 60).tolist() for name in ("A1", "B2")}
    study = write_study(tmp_path, red_team(tmp_path, cells, **outcomes), BANK)
    assert LAYER in run("report", study, "-o", "out", "--formats", "json").out
    layers = json.loads((tmp_path / "out" / LAYER).read_text())
    assert {layer["name"] for layer in layers} == set(outcomes)
    for layer in layers:
        seen = Counter(zip(cells, outcomes[layer["name"]], strict=True))
        tried = {id: seen[id, "yes"] + seen[id, "no"] for id in cells}
        assert {each["techniqueID"]: each["score"] for each in layer["techniques"]} == {
            id: round(100 * seen[id, "yes"] / n, 1) for id, n in tried.items() if n
        }
        assert (layer["domain"], layer["versions"]["layer"]) == ("enterprise-attack", "4.5")
        assert all(re.fullmatch("#[0-9a-f]{6}", each["color"]) for each in layer["legendItems"])
        assert "T1086, caught" in layer["description"]


def test_no_layer_stays_beside_a_debrief_or_a_report_without_techniques(run, tmp_path):
    detectors = red_team(tmp_path, ["T1105", "T1490"], Acme=["yes", "no"], Bolt=["no", "yes"])
    command = ("report", write_study(tmp_path, detectors, BANK), "--formats", "json", "-o")
    for folder in ("sent", "again"):
        run(*command, folder)
        assert (tmp_path / folder / LAYER).exists()
    run(*command, "sent", "--debrief", "Acme")
    red_team(tmp_path, ["", ""], Acme=["yes", "no"], Bolt=["no", "yes"])
    run(*command, "again")
    for folder in ("sent", "again"):
        assert [path.name for path in (tmp_path / folder).glob("report*")] == ["report.json"]


def logged(judge, folder, alerts, **keys):
    starts = [2 * DAY, 2 * DAY + 2 * HOUR, 5 * DAY]
    write_table(
        folder / "windows.csv",
        name=["T1003.001 dump", "T1105 fetch", "T1490 wipe"],
        start=map(at, starts),
        end=[at(start + 600) for start in starts],
        incident=["one", "one", "two"],
    )
    times, rules, severities = zip(*alerts, strict=True)
    write_table(folder / "log.csv", time=map(at, times), rule=rules, severity=severities)
    log = {"file": "log.csv", "format": "table", "severity": "severity", "higher_is_attack": True}
    truth = {"windows": "windows.csv", "start": at(0), "end": at(10 * DAY)}
    return judge({"d": {"alerts": log, **keys}}, BANK, truth=truth)


def test_each_step_has_its_own_first_alert_at_the_threshold(judge, tmp_path):
    noise = [(day * DAY + 20 * HOUR, "noise", 5) for day in range(10)]
    hits = [
        (2 * DAY + delay, *rest)
        for delay, *rest in [(5, "faint", 1), (90, "late", 9), (30, "first", 5)]
    ]
    result = logged(judge, tmp_path, [(1, "noise", 5), *hits, *noise], threshold=5)
    assert [(a.name, a.first_rule) for a in result.detectors[0].attacks.each] == [
        ("one", "first"),
        ("two", None),
    ]
    assert tiles(result)["Command and Control"][0] == ("T1105 · 0 of 1", Shade.BAD)
    (table,) = report_document(result).section("tests").blocks
    assert [[cell for cell, _ in row[:5]] for row in table.shown()][:2] == [
        ["T1003.001 dump", "T1003.001", "2026-03-03 00:00", "after 30 s", "first"],
        ["T1105 fetch", "T1105", "2026-03-03 02:00", "MISSED", ""],
    ]


def test_a_log_that_alerts_all_the_time_gets_no_matrix(judge, tmp_path):
    result = logged(judge, tmp_path, [(time, "noise", 5) for time in range(0, 10 * DAY, 300)])
    opening, *rest = report_document(result).section("techniques").blocks
    assert "No matrix is given for d" in opening.text
    assert not any(isinstance(block, Matrix) for block in rest)


@needs_data
def test_vectrs_demonstration(judge):
    (export,) = (DATA / "vectr").glob("*.csv")
    found = judge({"d": {"trial": {"file": str(export), **NOISE}}}, BANK).detectors[0].techniques
    rows = csv.DictReader(export.read_text("utf-8-sig").splitlines(keepends=True))
    seen = Counter((row["MitreID"], row["Outcome"] != "NotDetected") for row in rows)
    assert found.tests_without_technique == seen["", True] + seen["", False]
    assert {each.technique.id: (each.caught, each.tests) for each in found.each} == {
        id: (seen[id, True], seen[id, True] + seen[id, False]) for id, _ in seen if id
    }
