"""Every refusal, typed into the blank template, against Python's."""

import re

import pytest

import sidesxl
from sidesxl.excel.workbook.build import workbook_sheets
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.workings.refusals import worded
from sidesxl.model import warnings
from sidesxl.model.annotations import Annotations
from sidesxl.model.refusals.detectors import OF_A_DETECTOR
from sidesxl.model.refusals.environment import (
    OF_THE_ENVIRONMENT,
    OF_WHAT_FOLLOWS,
    RANGED,
)
from sidesxl.present.caveats import caveats

from books import (
    Shown,
    edited,
    error_cells,
    example_book,
    named_value,
    needs_libreoffice,
    recalculated_by_libreoffice,
    typed,
)
from logs import DAY, at
from studies import IDS1, MONEY, PAPER, counts, rates, write_study, write_table

RULES = (*OF_THE_ENVIRONMENT, *OF_WHAT_FOLLOWS, *OF_A_DETECTOR)
BANK = {
    "attacks_per_year": 2,
    "miss_cost": 2.6e6,
    "minutes_per_alert": 15,
    "analyst_hourly_cost": 70,
}
COUNTED = {"caught": 34, "tried": 40, "false_alarms": 1400, "days": 14}
TRIAL, RATES, COUNTS = {"trial": COUNTED}, rates(1e-4, 0.1), counts(45, 5, 30, 1e5)
THREAT = {"name": "Fraud", "attacks_per_year": 1, "miss_cost": 1e6}
ANALYSTS = {"minutes_per_alert": 15, "analyst_hourly_cost": 70}


def without(keys, *names):
    return {key: value for key, value in keys.items() if key not in names}


def of_trial(*left_out, **keys):
    return {"A": {"trial": without(COUNTED, *left_out) | keys}}, BANK, {}


def in_environment(environment, **top):
    return {"A": TRIAL if "attacks_per_year" in environment else RATES}, environment, top


HALF_A_MAIL = (
    {"host": "mail.example"},
    {"host": "mail.example", "sender": "a@example.org"},
    {"sender": "a@example.org"},
)
REFUSED = [
    in_environment({"cost_ratio": 5}),
    in_environment(BANK | {"base_rate": 0.01}),
    in_environment(BANK | {"loss_range": [1e5, 1e6]}),
    in_environment(BANK | {"false_alarm_cost": 9}),
    in_environment(BANK | {"max_alerts_per_day": 9, "analyst_hours_per_day": 9}),
    in_environment(without(BANK, "minutes_per_alert")),
    in_environment(MONEY | {"analyst_hours_per_day": 9}),
    in_environment(without(BANK, "miss_cost")),
    in_environment(without(BANK, "analyst_hourly_cost")),
    in_environment(without(BANK, "miss_cost") | {"loss_range": [1e6, 1e5]}),
    in_environment(BANK | {"cost_ratio": 5}),
    in_environment(BANK | {"caught_cost": 3e6}),
    in_environment(BANK | {"attacks_per_year": 1000, "events_per_day": 1}),
    in_environment(PAPER | {"max_alerts_per_day": 9}),
    in_environment(PAPER | {"analyst_hours_per_day": 9, "minutes_per_alert": 5}),
    in_environment(PAPER, policy={"max_false_alarms_per_day": 0}),
    in_environment(PAPER, policy={"max_annual_cost": 9}),
    in_environment(BANK, ranges={"base_rate": [0.1, 0.2]}),
    *(
        in_environment(PAPER, ranges={key: [1, 2]})
        for key in RANGED
        if key not in ("base_rate", "late_saves")
    ),
    in_environment(BANK, ranges={"late_saves": [0.5, 0.6]}),
    *(
        in_environment(without(MONEY, "false_alarm_cost") | ANALYSTS, ranges={key: [0.1, 0.2]})
        for key in RANGED
        if key not in ("cost_ratio", "late_saves")
    ),
    ({"Vendor-A": TRIAL, "vendor a": TRIAL}, BANK, {}),
    ({"A": {"annual_price": 5}}, BANK, {}),
    ({"A": RATES | COUNTS}, PAPER, {}),
    of_trial("caught"),
    of_trial("tried"),
    of_trial(outcomes=["caught", "missed"]),
    of_trial(caught=41),
    of_trial("false_alarms"),
    of_trial(by_day=[1, 2]),
    of_trial("days"),
    of_trial(false_alarms=[1, 2, 3]),
    *(({"A": TRIAL}, BANK, {"delivery": keys}) for keys in HALF_A_MAIL),
    ({"A": TRIAL}, PAPER, {}),
    ({"A": {"rates": {"alpha": 0.1}}}, PAPER, {}),
    ({"A": {"rates": {"alpha": 0.1, "gamma": 0.1, "detection": 0.8}}}, PAPER, {}),
    ({"A": COUNTS | {"claimed": {"gamma": 0.1, "detection": 0.8}}}, PAPER, {}),
    ({"A": TRIAL | {"claimed": {"alpha": 0.1}}}, BANK, {}),
    ({"A": counts(0, 0, 0, 0)}, PAPER, {}),
    ({"A": RATES}, BANK, {}),
    ({"A": TRIAL | {"threshold": 0}}, BANK, {}),
    ({"A": RATES | {"claimed": {"detection": 0.9}}}, PAPER, {}),
    ({"A": TRIAL | {"setup_cost": 9}}, BANK, {}),
    ({"A": TRIAL | {"price_escalation": 0.03}}, BANK, {}),
    ({name: TRIAL | {"incumbent": True} for name in "AB"}, BANK, {}),
    of_trial(blocked=30, late=5),
    of_trial(false_blocks=1401),
    of_trial(false_blocks=1),
    ({"A": TRIAL | {"stays": True}}, BANK, {}),
    ({name: {"trial": {"outcomes": ["yes"]}, "stays": True} for name in "AB"}, BANK, {}),
    *(
        ({"A": TRIAL}, ANALYSTS | {key: value}, {"threat": [THREAT]})
        for key, value in (
            *(("attacks_per_year", 1), ("base_rate", 0.1)),
            *(("miss_cost", 1e6), ("loss_range", [1e5, 1e6])),
        )
    ),
]
NOT_IN_A_WORKBOOK = (
    ("ranges.cost_ratio", "has a range but no value"),  # Every valid study has a cost ratio.
    ("ranges.late_saves", "has a range but no value"),  # It has a default.
    # Only an edit of Files leads to these, and the workbook then asks for sidesxl report.
    ("detector.trial.minutes", "needs {detector.trial.file}"),
    ("detector.trial.outcomes", "and {detector.trial.file}"),
    ("detector.name", "has alerts, so the study needs a truth"),
    ("detector.name", "says where to fetch from"),
)


def pythons_refusal(folder, detectors, environment, top):
    """The first rule that it names, and whose it is."""
    with pytest.raises(sidesxl.InputError) as raised:
        sidesxl.load_study(write_study(folder, detectors, environment, **top))
    problem = raised.value.problems[0]

    def ending(rule):
        message = re.sub(r"\{.*?(\w+)\}", r"\1", rule.message)
        return rf"\b{rule.key.partition('.')[2]} ('.*' )?{re.escape(message)}$"

    rule = next(rule for rule in RULES if re.search(ending(rule), problem))
    number = re.search(r"detector (\d+)", problem)
    return rule, list(detectors)[int(number[1]) - 1] if number else ""


@pytest.mark.parametrize("study", REFUSED)
def test_the_template_refuses_as_python_does(tmp_path, study):
    rule, name = pythons_refusal(tmp_path, *study)
    assert named_value("input_problem", typed(*study[:2], **study[2])) == name + worded(rule)


def with_files(folder):
    """Valid studies of files, each with the figure whose removal is refused."""
    write_table(folder / "tickets.csv", disposition=["false positive"] * 9)
    tickets = {"file": "tickets.csv", "days": 3, "attacks_caught": 9, "attacks_missed": 1}
    write_table(
        folder / "alerts.csv",
        time=[at(day * DAY + 9) for day in range(9)],
        src_ip=["192.0.2.1"] * 9,
        src_port=range(9),
        dest_ip=["192.0.2.2"] * 9,
        dest_port=[80] * 9,
    )
    write_table(
        folder / "flows.csv",
        start=[at(day * DAY) for day in range(9)],
        end=[at(day * DAY + 20) for day in range(9)],
        src_ip=["192.0.2.1"] * 9,
        src_port=range(9),
        dest_ip=["192.0.2.2"] * 9,
        dest_port=[80] * 9,
        label=["attack", "normal", "normal"] * 3,
    )
    mixed = {"A": RATES, "Log": {"alerts": {"file": "alerts.csv", "format": "table"}}}
    return [
        ({"A": {"tickets": tickets}}, MONEY, {}, "events_per_day"),
        (mixed, PAPER | {"unit": "flow"}, {"truth": {"flows": "flows.csv"}}, "unit"),
    ]


@pytest.mark.parametrize("index", [0, 1])
def test_a_workbook_of_files_refuses_as_python_does(judge, tmp_path, index):
    detectors, environment, top, key = with_files(tmp_path)[index]
    sheets = workbook_sheets(
        StudyValues(judge(detectors, environment, **top), tmp_path, Annotations())
    )
    assert named_value("input_problem", {}, sheets) == ""
    rule, name = pythons_refusal(tmp_path, detectors, without(environment, key), top)
    assert named_value("input_problem", typed({}, {key: None}), sheets) == name + worded(rule)


def test_every_refusal_has_a_case(tmp_path):
    of_files = [(d, without(e, key), top) for d, e, top, key in with_files(tmp_path)]
    covered = {pythons_refusal(tmp_path, *study)[0] for study in (*REFUSED, *of_files)}
    left = [(rule.key, rule.message) for rule in RULES if rule not in covered]
    assert len(left) == len(NOT_IN_A_WORKBOOK), left
    for (key, message), (known_key, start) in zip(left, NOT_IN_A_WORKBOOK, strict=True):
        assert (key, message[: len(start)]) == (known_key, start)


def changed(sheet, cells, detectors=None, environment=BANK, **top):
    changes = typed(detectors or {"A": TRIAL}, environment, **top)
    changes[sheet] |= cells
    return changes


ON_A_SHEET = {"A": {"trial": {"outcomes": ["yes", "no"], "false_alarms": [3, 4, 5]}}}
POINTS = {"A": {"points": {"alpha": [0.01, 0.1], "detection": [0.5, 0.9], "threshold": [2, 1]}}}
FAULTS = {
    "'Attacks a year' must be a number above 0.": lambda: typed(
        {"A": TRIAL}, BANK | {"attacks_per_year": "lots"}
    ),
    "A: 'Attacks caught' must be a whole number": lambda: typed(*of_trial(caught=3.5)[:2]),
    "A: 'Price a year' must be a number": lambda: typed(
        {"A": TRIAL | {"annual_price": "250k"}}, BANK
    ),
    "A: 'Detection rate' must be from 0 to 1": lambda: typed(
        {"A": {"rates": {"alpha": 0.1, "detection": 97.78}}}, PAPER
    ),
    "A: 'Attacks missed' is missing. See Evidence.": lambda: typed(
        {"A": {"counts": {"tp": 1, "fp": 1, "tn": 9}}}, PAPER
    ),
    "give no ROC curve": lambda: typed({"A": {"curve": IDS1 | {"a": 2}}}, PAPER),
    "and its parameters give no ROC": lambda: typed(
        {"A": {"curve": {"form": "polynomial", "a": 2, "b": -3}}}, PAPER
    ),
    "must be one that its rows on Points list": lambda: typed(
        {"A": POINTS["A"] | {"threshold": 3}}, PAPER
    ),
    "needs both its ends": lambda: typed({"A": TRIAL}, BANK, ranges={"miss_cost": [1e6, None]}),
    "or another limit is needed": lambda: typed({"A": TRIAL}, BANK, policy={"owner": "SOC"}),
    "Now add a detector": lambda: typed({}, BANK),
    "Detector no. 1 needs a name": lambda: changed("Start", {(16, 1): None}),
    "detectors count": lambda: changed("Start", {(row, 1): f"D{row}" for row in range(17, 40)}),
    "Row 6 of Detectors names no detector": lambda: changed(
        "Detectors", {(6, 1): "B", (6, 4): "yes"}
    ),
    "names a detector that has two rows": lambda: changed(
        "Detectors", {(6, 1): "A", (6, 4): "no", (7, 1): "a", (7, 4): "yes"}
    ),
    "Row 7 of Points needs both": lambda: changed("Points", {(7, 3): None}, POINTS, PAPER),
    "In row 7 of Attacks, 'partly' is not a known outcome": lambda: changed(
        "Attacks", {(7, 3): "partly"}, ON_A_SHEET
    ),
    "two columns on Attacks": lambda: changed("Attacks", {(5, 4): "a", (6, 4): "no"}, ON_A_SHEET),
    "On Days, A needs a whole number for each day": lambda: changed(
        "Days", {(7, 3): None}, ON_A_SHEET
    ),
    "A needs a whole number": lambda: changed("Days", {(7, 3): 4.5, (8, 3): 4.5}, ON_A_SHEET),
    "a total would count as one more day": lambda: changed(
        "Days", {(9, 1): "Total", (9, 3): 12}, ON_A_SHEET
    ),
    "A: 'Days' must be a number": lambda: changed("Start", {(16, 6): True}),
    "Fraud: 'Its cost if missed' is missing": lambda: typed(
        {"A": TRIAL}, ANALYSTS, threat=[without(THREAT, "miss_cost")]
    ),
    "Threat no. 2: 'Threat' is missing": lambda: typed(
        {"A": TRIAL}, ANALYSTS, threat=[THREAT, {}, without(THREAT, "name")]
    ),
    "or a list such as": lambda: typed(
        {"A": TRIAL}, BANK, policy={"min_category_detection": "scan = 90"}
    ),
    "no evidence shows the time to detect": lambda: typed(
        {"A": TRIAL}, BANK, policy={"max_seconds_to_detect": 60}
    ),
    "the minutes of A must be plain numbers": lambda: changed(
        "Attacks", {(5, 4): "A minutes", (6, 4): "soon"}, ON_A_SHEET
    ),
    "A has a response form": lambda: typed({"A": TRIAL | {"response": "a.xlsx"}}, BANK),
    "Files has changed": lambda: changed(
        "Files", {(6, 1): "A", (6, 2): "scores.file", (6, 3): "a.csv"}
    ),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_faulty_cell_is_refused_live_and_by_the_reader(tmp_path, message):
    changes = FAULTS[message]()
    assert message in named_value("input_problem", changes)
    (tmp_path / "study.xlsx").write_bytes(edited(example_book(), changes, strip=False))
    with pytest.raises(sidesxl.InputError):
        sidesxl.evaluate(sidesxl.load_study(tmp_path / "study.xlsx"))


@needs_libreoffice
def test_libreoffice_withholds_the_verdict_and_shows_no_error():
    cases = [
        typed(*study[:2], **study[2])
        for study in (REFUSED[0], REFUSED[-23], REFUSED[-4], REFUSED[-1])
    ]
    # LibreOffice both shows and counts a TRUE that was saved in a cell for numbers as 1.
    cases += [make() for message, make in list(FAULTS.items())[::3] if "'Days'" not in message]
    books = recalculated_by_libreoffice(*(edited(example_book(), changes) for changes in cases))
    for changes, content in zip(cases, books, strict=True):
        shown = Shown.of(content)
        assert shown["verdict"] == named_value("input_problem", changes) != ""
        assert (shown["verdict_status"], shown.table("Result", "Option")) == ("No answer yet", [])
        assert error_cells(content, but="Functions") == []


@needs_libreoffice
def test_true_or_false_is_no_daily_count():
    """LibreOffice would count them as 1 and 0."""
    cases = [changed("Days", {(7, 3): value}, ON_A_SHEET) for value in (True, False, 1)]
    books = recalculated_by_libreoffice(*(edited(example_book(), changes) for changes in cases))
    for problems in (
        [named_value("input_problem", changes) for changes in cases],
        [Shown.of(content)["input_problem"] for content in books],
    ):
        assert [each[:31] for each in problems] == ["On Days, A needs a whole number"] * 2 + [""]


@pytest.mark.parametrize(
    ("message", "detector", "environment"),
    [
        ("", TRIAL, BANK),
        ("More than one serious attack a day", TRIAL, BANK | {"attacks_per_year": 5000}),
        ("Less than one attack in a century", TRIAL, BANK | {"attacks_per_year": 1e-4}),
        ("attacks a year, which would cost", RATES, MONEY),
        ("assumes that 40% of events are attacks", RATES, PAPER | {"base_rate": 0.4}),
        ("Does a missed attack cost so little", TRIAL, BANK | {"miss_cost": 2.6}),
        ("the cost of one hour", TRIAL, BANK | {"analyst_hourly_cost": 70_000}),
        ("Give the time in minutes", TRIAL, BANK | {"minutes_per_alert": 0.25}),
        ("the hours of one day", TRIAL, BANK | {"analyst_hours_per_day": 7000}),
        ("A: is its price so low", TRIAL | {"annual_price": 250}, BANK),
        ("A: its price is over ten times", TRIAL | {"annual_price": 25e7}, BANK),
        ("A: did it raise over 50,000", {"trial": COUNTED | {"false_alarms": 1e7}}, BANK),
        ("A: was it watched", {"trial": COUNTED | {"days": 1400}}, BANK),
        ("A: did it catch none", {"trial": COUNTED | {"caught": 0}}, BANK),
    ],
)
def test_an_absurd_figure_is_questioned_at_once_and_on_page_1(
    message, detector, environment, judge
):
    doubt = named_value("first_doubt", typed({"A": detector}, environment))
    assert message in doubt
    assert bool(doubt) == bool(message)
    result = judge({"A": detector}, environment)
    codes = {each.code for each in (*warnings.OF_THE_ENVIRONMENT, *warnings.OF_A_DETECTOR)}
    asked = [note.message for note in result.warnings if note.code in codes]
    assert bool(asked) == bool(message)
    if message:
        assert message in asked[0]
        assert asked[0] in caveats(result)


def test_a_figure_is_questioned_before_the_rest_is_typed():
    doubt = named_value("first_doubt", typed({"A": TRIAL}, {"attacks_per_year": 5000}))
    assert doubt.startswith("More than one serious attack a day")


def test_a_loss_typed_in_millions_is_questioned_once_and_in_the_workbooks_words(judge):
    study = {"A": TRIAL | {"annual_price": 25e4}}, BANK | {"miss_cost": 2.6}
    (note,) = (note for note in judge(*study).warnings if note.code == "unlikely_input")
    assert note.message == named_value("first_doubt", typed(*study))


def test_a_missing_price_is_questioned_in_the_same_words(judge):
    study = {"A": TRIAL | {"annual_price": 25e4}, "B": TRIAL}, BANK
    doubt = named_value("first_doubt", typed(*study))
    assert doubt.startswith("No price is given for B")
    assert doubt in caveats(judge(*study))
