import builtins
import json
import sys
from pathlib import Path

import pytest
from scipy.stats import beta, binom

from studies import B0, rates, scores, write_study

POINT = ("--base-rate", B0, "--alpha", "0.1%", "--gamma", "0,1")


def written(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def test_the_main_job(run, tmp_path):
    assert run("new", "my study.xlsx", "--example", "paper").status == 0
    outcome = run("report", "my study.xlsx", "-o", "out")
    assert (outcome.status, written(tmp_path / "out")) == (
        0,
        ["report.json", "report.pdf", "report.xlsx"],
    )
    assert outcome.out.startswith("On the figures given, IDS1 costs least")
    assert "No detector" in outcome.out
    result = json.loads((tmp_path / "out/report.json").read_text(), parse_constant=pytest.fail)
    assert (result["format"], result["verdict"]["winner"]) == (3, "IDS1")
    assert str(tmp_path) not in json.dumps(result)
    refusal = run("report", "out/report.xlsx", "-o", "out")
    assert (refusal.status, "would be overwritten" in refusal.err) == (2, True)


@pytest.mark.parametrize(
    "command",
    ["new", "report", "calc", "plan", "fill", "doctor", "addin", "audit", "verify", "schedule"],
)
def test_help(run, command):
    outcome = run(command, "--help")
    assert (outcome.status, f"Usage: sidesxl {command}" in outcome.out) == (0, True)


def test_calc(run):
    found = json.loads(run("calc", *POINT, "--cost-ratio", 1000, "--json").out)
    assert (found["cid"], found["action"]) == (pytest.approx(0.551430072499), "follow_alarms")
    assert found["expected_cost"] == pytest.approx(0.0075199348)
    assert "0.55143" in run("calc", *POINT).out
    assert (
        json.loads(run("calc", "--base-rate", B0, "--alpha", 0, "--gamma", 1, "--json").out)["ppv"]
        is None
    )
    assert (
        "worse than chance" in run("calc", "--base-rate", B0, "--alpha", 0.999, "--gamma", 0.9).out
    )
    refusal = run("calc", "--base-rate", 1, "--alpha", 97.78, "--gamma", 0)
    assert (refusal.status, len(refusal.err.splitlines()), "97.78%" in refusal.err) == (2, 2, True)


def test_plan(run):
    goals = ("--min-detection", "90%", "--max-false-alarms-per-day", 20)
    found = json.loads(run("plan", *goals, "--json").out)
    attacks, misses = found["attacks"], found["goals"][0]["errors_allowed"]
    # The test shows the limit, and a product that catches 95% passes it four times in five.
    assert beta.ppf(0.025, attacks - misses, misses + 1) >= 0.9
    assert binom.cdf(misses, attacks, 0.05) >= 0.8
    assert (found["days"] % 7, found["clean"]) == (0, None)
    flawless = run("plan", *goals, "--detection", 1, "--events-per-day", 1000, "--json")
    assert [json.loads(flawless.out)[key] for key in ("attacks", "clean")] == [
        29,
        1000 * found["days"],
    ]
    assert "each vendor needs" in run("plan", "--detection", 0.9, "--rival-detection", 0.8).out
    assert run("plan").status == run("plan", "--min-detection", 0.9, "--detection", 0.8).status == 2


def test_bad_input_exits_2_lists_every_file_and_writes_nothing(run, tmp_path):
    (tmp_path / "events.csv").write_text("label,score\natack,1\n")
    write_study(
        tmp_path,
        {"a": scores(), "b": scores(file="gone.csv"), "c": {"points": {"file": "events.csv"}}},
    )
    outcome = run("report", "study.toml", "-o", "out")
    assert (outcome.status, len(outcome.err.splitlines())) == (2, 4)
    for name, content in {
        "junk.xlsx": b"PK\3\4junk",
        "junk.toml": b"\0\xff[[",
        "junk.txt": b"",
    }.items():
        (tmp_path / name).write_bytes(content)
        outcome = run("report", name, "-o", "out")
        assert (outcome.status, outcome.err.startswith(name)) == (2, True)
    assert run("report", "absent.toml", "-o", "out").status == 2
    assert "Did you mean 'pdf'" in run("report", "study.toml", "-o", "out", "--formats", "pfd").err
    assert not (tmp_path / "out").exists()


def test_no_pango(run, tmp_path, monkeypatch):
    real_import = builtins.__import__

    def failing(name, *arguments, **keywords):
        if name == "weasyprint":
            print("WeasyPrint could not import some external libraries.")
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real_import(name, *arguments, **keywords)

    monkeypatch.setattr(builtins, "__import__", failing)
    outcome = run("report", write_study(tmp_path, {"d": rates(0.001, 0.1)}), "-o", "out")
    assert (outcome.status, written(tmp_path / "out")) == (
        1,
        ["report.html", "report.json", "report.xlsx"],
    )
    (line,) = (line for line in outcome.err.splitlines() if not line.endswith("%"))
    assert "Pango" in line
    assert "install" in line
    assert "external libraries" not in outcome.out
    assert "problem PDF" in run("doctor").out


def test_an_output_that_is_open_in_excel(run, tmp_path, monkeypatch):
    study = write_study(tmp_path, {"d": rates(0.001, 0.1)})
    (tmp_path / "out").mkdir()
    for name in ("report.json", "report.html"):
        (tmp_path / "out" / name).write_text("old")
    real_open = Path.open

    def locked(path, mode="r", *arguments, **keywords):
        if path.name == "report.html" and mode != "r":
            raise PermissionError(13, "Permission denied")
        return real_open(path, mode, *arguments, **keywords)

    monkeypatch.setattr(Path, "open", locked)
    outcome = run("report", study, "-o", "out", "--formats", "json,html")
    assert (outcome.status, "report.html" in outcome.err) == (1, True)
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["old", "old"]


def test_long_work_shows_progress(run, tmp_path, monkeypatch):
    (tmp_path / "events.csv").write_text("label,score\n1,1\n0,0\n")
    monkeypatch.setattr(sys.modules["sidesxl.cli.console"], "_QUIET_SECONDS", -1)
    outcome = run(
        "report", write_study(tmp_path, {"[red]d": scores()}), "-o", "out", "--formats", "json"
    )
    assert "Reading events.csv: 100%" in outcome.err
    assert "[red]d " in outcome.out
