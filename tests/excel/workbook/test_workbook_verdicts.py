"""Every verdict, typed into the blank template, against Python: in our engine and LibreOffice."""

from math import isnan

import numpy as np
import pytest
from verdict_cases import CASES, GOOD, POOR, TRAFFIC

import sidesxl
from sidesxl.excel.workbook.build import build_workbook
from sidesxl.fill.fill import filled_workbook
from sidesxl.model.codes import Outcome, Remark
from sidesxl.present import sentences
from sidesxl.present.caveats import caveats
from sidesxl.present.verdict_words import REMARKS

from books import (
    Shown,
    calculated_with,
    defined_names,
    differences,
    edited,
    error_cells,
    example_book,
    needs_libreoffice,
    position,
    recalculated_by_libreoffice,
    typed,
)
from logs import DAY, HOUR, at
from studies import (
    IDS1,
    MONEY,
    rates,
    scores,
    synthetic_events,
    write_study,
    write_table,
)


def evaluated(folder, detectors, environment, top):
    return sidesxl.evaluate(sidesxl.load_study(write_study(folder, detectors, environment, **top)))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verdicts")
    return {name: evaluated(folder, *study) for name, (_, *study) in CASES.items()}


def changes_for(name):
    _, detectors, environment, top = CASES[name]
    return typed(detectors, environment, **top)


def assert_agrees(shown, result):
    verdict, has_money = result.verdict, result.study.environment.has_money
    assert shown["verdict"] == sentences.verdict(result)
    assert (shown["verdict_outcome"], shown["verdict_code"]) == (verdict.outcome, verdict.status)
    assert shown["verdict_status"] == sentences.status(result)
    if has_money and shown["verdict_advice"]:
        assert shown["verdict_advice"] in sentences.advice(result)
    _, *rows = shown.printed()[0]
    if not result.study.kept:
        assert rows.pop()[:2] == ["No detector", REMARKS[result.no_detector.remark] or None]
    assert [row[0] for row in rows] == [result.study.option_name(d.name) for d in result.ranked]
    settings = shown.table("Curves", "Detector")
    exact_costs = [row[4] for row in shown.table("Drawn", "Name")]
    for (_, finding, _, _, _, rounded, *_, down, up), setting, cost, found in zip(
        rows, settings, exact_costs[:-1], result.ranked, strict=True
    ):
        standing, point = found.standing, found.recommended
        assert finding == (REMARKS[standing.remark] or None)
        if isnan(standing.expected_cost):
            assert cost is None
            continue
        assert rounded == pytest.approx(cost, rel=0.005)
        exactly = 1e-4 if found.evidence == "curve" else 1e-9
        assert cost == pytest.approx(
            standing.money.total if has_money else standing.expected_cost, exactly
        )
        if standing.remark != Remark.WORSE_THAN_CHANCE:
            assert setting[4:6] == pytest.approx([point.detection, point.cid], rel=1e-4, abs=1e-9)
        if found.tested:
            wanted = standing.annual_interval if has_money else standing.interval
            assert [cost - down, cost + up] == pytest.approx(wanted, rel=1e-4, abs=1e-9)


def assert_has_no_error(shown):
    errors = ("#N/A", "#VALUE!", "#DIV/0!", "#NUM!", "#REF!", "#NAME?")
    cells = (
        (s, at) for s, own in shown.cells.items() for at, value in own.items() if value in errors
    )
    assert list(cells)[:5] == []


@pytest.mark.parametrize("name", CASES)
def test_the_template_gives_pythons_verdict(results, name):
    result, shown = results[name], calculated_with(changes_for(name))
    assert CASES[name][0] in (None, result.verdict.outcome)
    assert_has_no_error(shown)
    assert_agrees(shown, result)
    assert not shown["shows_the_example"]
    if result.verdict.leader:
        regret = shown.cells["Verdict"][
            position(shown.cells["Verdict"], "Worst regret, ranges included")[0], 2
        ]
        assert regret == pytest.approx(result.verdict.worst_regret, rel=1e-3, abs=1e-9)
    if result.study.environment.has_money and not any(d.curve for d in result.study.detectors):
        lines = [line[2:] for line in shown["what_would_change"].splitlines() if line[0] == "•"]
        if not result.study.environment.base_rate:
            assert lines == sentences.changes_if(result)


# Each takes three seconds. The test above has every case, on the very same formulas.
IN_LIBREOFFICE = [
    ("clear", "sampling", "tie", "ranges", "none pays", "claim is cheaper", "untested threat"),
    ("red team", "one threat decides", "contracts", "limits on settings", "awkward", "random 1"),
]


@needs_libreoffice
@pytest.mark.parametrize("names", IN_LIBREOFFICE, ids=["verdicts", "inputs"])
def test_libreoffice_gives_the_same(results, names):
    books = recalculated_by_libreoffice(*(edited(example_book(), changes_for(n)) for n in names))
    for name, content in zip(names, books, strict=True):
        result = results[name]
        assert error_cells(content, but="Functions") == [], name
        shown = Shown.of(content)
        assert_agrees(shown, result)
        if name in ("red team", "random 1", "ranges"):
            pages = (
                "Start",
                "Result",
                "Detection",
                "Trace",
                "Curves",
                "Map",
                "Pairs",
                "Margins",
            )
            wanted = calculated_with(changes_for(name)).cells
            assert differences(shown.cells, wanted, pages, 1e-6)[:5] == []


def noisy_log(folder):
    """A hundred random alerts a day meet every hour-long attack."""
    starts = np.arange(40) * 17 * HOUR + HOUR
    times = np.sort(np.random.default_rng(3).uniform(0, 31 * DAY, 3100))
    write_table(folder / "alerts.csv", time=[*map(at, times)], level=np.arange(3100) % 3)
    write_table(
        folder / "windows.csv",
        name=range(40),
        start=[*map(at, starts)],
        end=[*map(at, starts + HOUR)],
    )
    truth = {"windows": "windows.csv", "start": at(0), "end": at(31 * DAY)}
    return {"alerts": {"file": "alerts.csv", "format": "table"}}, truth


def test_a_log_that_shows_nothing_stays_live(judge, tmp_path):
    log, truth = noisy_log(tmp_path)
    environment = {"attacks_per_year": 2, "miss_cost": 2_600_000, "false_alarm_cost": 1}
    detectors = {"Loud": log, "Tried": GOOD}
    book = build_workbook(judge(detectors, environment, truth=truth), tmp_path)
    sheet, place = defined_names(book)["attacks_per_year"]
    content, calculation = filled_workbook(edited(book, {sheet: {place: 3}}), "book.xlsx")
    assert calculation.error_cells() == []
    result = judge(detectors, environment | {"attacks_per_year": 3}, truth=truth)
    assert (result.verdict.outcome, result.detectors[0].standing.remark) == (
        Outcome.SHOWS_NOTHING,
        Remark.SHOWS_NOTHING,
    )
    shown = Shown.of(content)
    assert_agrees(shown, result)
    assert caveats(result)[0] in shown["bear_in_mind"]


def test_every_outcome_and_remark_has_a_case(results):
    """Luck needs a log, so the test above has those two. The model's tests have two more."""
    outcomes = {result.verdict.outcome for result in results.values()}
    remarks = {d.standing.remark for result in results.values() for d in result.detectors}
    assert set(Outcome) - outcomes == {
        Outcome.SHOWS_NOTHING,
        Outcome.DETECTION_ALONE,
        Outcome.NOTHING_ADDS,
    }
    assert remarks | {Remark.SHOWS_NOTHING} == set(Remark)


@needs_libreoffice
def test_scored_events_stay_live_and_say_what_needs_python(judge, tmp_path):
    labels, (a, b) = synthetic_events(1, 400, 20_000, [4, 3.8], digits=4)
    write_table(tmp_path / "events.csv", label=labels, a=a, b=-b)

    def detectors(price):
        return {
            "a": scores("a") | {"annual_price": price},
            "b": scores("b", higher_is_attack=False) | {"annual_price": 1000},
            "c": scores("a") | {"threshold": 3.14159, "annual_price": 1000},
        }

    result = judge(detectors(1000), MONEY)
    book = build_workbook(result, tmp_path)
    shown = Shown.of(book)
    assert_agrees(shown, result)
    assert shown["checks_result"] == "All checks pass."
    start, price = position(shown.cells["Start"], "Price a year")
    top, threshold = position(shown.cells["Detectors"], "Threshold in use")
    edits = [
        {"Start": {(start + 1, price): 9e7}},
        {"Start": {defined_names(book)["miss_cost"][1]: 200_000}},
        {"Files": {(position(shown.cells["Files"], "scores.column")[0], 3): "other"}},
        {"Detectors": {(top + 1, threshold): 2.71828}},
    ]
    repriced, dearer, moved, retuned = map(
        Shown.of, recalculated_by_libreoffice(*(edited(book, edit) for edit in edits))
    )
    assert_agrees(repriced, judge(detectors(9e7), MONEY))
    settings = {row[0]: row for row in dearer.table("Curves", "Detector")}
    for found in judge(detectors(1000), MONEY | {"miss_cost": 200_000}).detectors:
        assert settings[found.name][2] == found.recommended.threshold
        assert settings[found.name][6] == pytest.approx(found.recommended.expected_cost)
    assert dearer.cells["Report"][3, 1].startswith("STALE")
    assert dearer["verdict_status"].startswith("Provisional")
    assert moved["verdict"].startswith(
        "Files has changed. Save this workbook and run sidesxl report"
    )
    assert retuned["verdict"].startswith("c has a threshold that is not stored here.")


def test_the_map_the_sweeps_and_the_optima_are_pythons(judge):
    detectors = {
        "P": rates(1e-5, 0.4),
        "Q": rates(0.002, 0.05, annual_price=5e6),
        "R": {"points": {"alpha": [1e-6, 0.02], "detection": [0.3, 0.999]}},
        "S": {"curve": IDS1, "annual_price": 1e12},
    }
    environment = MONEY | {"max_alerts_per_day": 20_000}
    result, shown = judge(detectors, environment), calculated_with(typed(detectors, environment))
    drawn = [[shown.cells["Map"][14 - row, 2 + column] for column in range(9)] for row in range(9)]
    assert drawn == [[name or "No detector" for name in row] for row in result.what_if.map.cheapest]
    top, column = position(shown.cells["Sweeps"], "C_ID")
    lines = [result.effects.sweeps[key].lines[:, ::2] for key in ("base_rate", "alpha", "gamma")]
    wanted = np.ravel(lines)
    found = [shown.cells["Sweeps"][top + 1 + row, column] for row in range(len(wanted))]
    assert found == pytest.approx(wanted, abs=1e-7)
    rows = {row[0]: row for row in shown.table("Curves", "Detector")}
    for name in "RS":
        best = result.detector(name).max_capability
        assert rows[name][9:12] == pytest.approx([best.alpha, best.detection, best.cid], rel=1e-4)


def test_detection_counts_the_red_teams_sheet(results):
    result, shown = results["red team"], calculated_with(changes_for("red team"))
    by_kind = {
        row[0]: row[2:] for row in shown.table("Detection", "Share caught, by kind of attack")
    }
    for number, found in enumerate(result.detectors):
        assert {c.name: c.detection for c in found.categories} == pytest.approx(
            {kind: row[number] for kind, row in by_kind.items()}
        )
        assert shown.cells["Detection"][8, 3 + number] == pytest.approx(
            found.tested.independent_attacks
        )
    pairs = shown.table(
        "Detection", "Attacks caught by the detector on the left and missed by the one above"
    )
    first = result.comparisons[0]
    assert (pairs[0][3], pairs[1][2]) == (first.only_a, first.only_b)


def test_fill_sets_the_templates_inputs_by_name(judge):
    _, detectors, environment, top = CASES["red team"]
    book = edited(example_book(), changes_for("red team"))
    settings = ["attacks_per_year=5", "analyst_hourly_cost=95"]
    content, calculation = filled_workbook(book, "book.xlsx", settings)
    assert calculation.failure_lines()[:3] == []
    changed = environment | {"attacks_per_year": 5, "analyst_hourly_cost": 95}
    assert_agrees(Shown.of(content), judge(detectors, changed, **top))


def test_fill_calculates_the_xlsm_through_our_functions(results):
    changed = edited(example_book(with_macros=True), changes_for("red team"))
    content, calculation = filled_workbook(changed, "book.xlsm")
    assert (calculation.failure_lines()[:3], calculation.error_cells()[:3]) == ([], [])
    assert_agrees(Shown.of(content), results["red team"])


@needs_libreoffice
def test_an_xlsm_that_cannot_reach_python_gives_no_verdict():
    (content,) = recalculated_by_libreoffice(edited(example_book(with_macros=True), {}))
    shown = Shown.of(content)
    assert shown["verdict_status"] == "No answer yet"
    assert "run sidesxl doctor" in shown["verdict"]
    assert shown.table("Result", "Option") == []


def test_the_inputs_that_bear_on_no_rank_change_something_too(judge):
    sheet = {"outcomes": ["hit"] * 27 + ["lost"] * 3 + ["later"], "attacks": list(range(31))}
    sheet |= {"categories": ["Execution"] * 27 + ["Impact"] * 4, "false_alarms": 300, "days": 30}
    words = {"caught_words": "found; hit", "missed_words": "lost", "ignored_words": "later"}
    bid = {"annual_price": 100_000, "setup_cost": 50_000, "price_escalation": 0.03}
    others = {
        "Old": POOR | {"incumbent": True, "claimed": {"detection": 0.99}},
        "Loud": POOR | {"claimed": {"false_alarms_per_day": 1}},
    }
    environment = {key: value for key, value in TRAFFIC.items() if key != "miss_cost"}
    environment |= {"loss_range": [2e5, 5e6], "contract_years": 5, "discount_rate": 0.05}
    changes = typed(
        {"New": {"trial": sheet} | bid, **others},
        environment | words | {"unit": "session"},
        title="Our choice",
        report={"organisation": "Our bank", "classification": "Internal"},
    )
    shown = calculated_with(changes)
    own_words = {key: text.split("; ") for key, text in words.items()}
    result = judge({"New": {"trial": sheet | own_words} | bid, **others}, environment)
    assert_agrees(shown, result)
    assert {"Our choice", "Our bank", "Internal"} <= set(shown.cells["Result"].values())
    assert shown.cells["Curves"][3, 1].endswith("an event is one session.")
    assert "against the detector in use" in shown["verdict_saving"]
    for name in ("Old", "Loud"):
        (note,) = (n for n in result.detector(name).warnings if n.code == "claim_contradicted")
        assert note.message in shown["bear_in_mind"]
    assert "of all attacks, but none in Impact." in shown["bear_in_mind"]
    trace = shown.cells["Trace"]
    paid = [
        trace[position(trace, label)[0], 3] for label in ("Over the contract", "Its present value")
    ]
    assert paid == pytest.approx([580_913.58, 531_311.75])
