"""A workbook read back as a study, as we wrote it or as a user left it."""

import io

import openpyxl
import pytest
from openpyxl.comments import Comment

import sidesxl
from sidesxl.excel.workbook.build import build_workbook
from sidesxl.model.study import EXAMPLE_MARK

from books import (
    ACME,
    PLAIN_BANK,
    Shown,
    calculated_with,
    defined_names,
    edited,
    error_cells,
    example_book,
    position,
    stored_values,
    typed,
)
from studies import (
    AWKWARD_NAMES,
    IDS1,
    MONEY,
    random_study,
    scores,
    synthetic_events,
    write_table,
)


def test_the_example_goes_as_soon_as_anything_is_typed(tmp_path):
    shown = Shown.of(example_book())
    assert shown["shows_the_example"]
    assert [row[:2] for row in shown.table("Start", "Option")[:2]] == [
        ["Bolt", 1_630_000],
        ["Acme", 1_670_000],
    ]
    assert shown["checks_result"] == "All checks pass."
    assert error_cells(example_book()) == []
    for sheet in ("Start", "Result"):
        assert any(str(text).startswith("EXAMPLE") for text in shown.cells[sheet].values())
    (tmp_path / "blank.xlsx").write_bytes(example_book())
    assert sidesxl.load_study(tmp_path / "blank.xlsx").report.classification == EXAMPLE_MARK

    for changes in (typed({}, {"currency": "$"}), typed({"Mine": ACME}, {})):
        shown = calculated_with(changes)
        assert shown["verdict"].startswith("'Attacks a year' is missing.")
        assert shown.cells["Start"][5, 8] == "How many serious attacks reach you in a year?"
        assert "Bolt" not in {
            value for page in ("Start", "Result") for value in shown.cells[page].values()
        }
        (tmp_path / "begun.xlsx").write_bytes(edited(example_book(), changes, strip=False))
        with pytest.raises(sidesxl.InputError):
            sidesxl.load_study(tmp_path / "begun.xlsx")


def reread(result, folder):
    (folder / "out").mkdir()
    (folder / "out/report.xlsx").write_bytes(content := build_workbook(result, folder / "out"))
    return content, sidesxl.evaluate(sidesxl.load_study(folder / "out/report.xlsx"))


def test_the_workbook_is_the_same_study(judge, tmp_path):
    labels, (values,) = synthetic_events(1, 50, 500, [3])
    truth = ["Poor" if label else "Good" for label in labels]
    write_table(tmp_path / "events.csv", truth=truth, score=-values)
    detectors, environment = random_study(1, 6)
    scored = scores(label="truth", attack=["Poor", "Awful"], higher_is_attack=False)
    detectors["scored"] = scored | {"incumbent": True}
    sheet = {
        "outcomes": ["hit", "", "n/a", "yes"],
        "attacks": list("abca"),
        "caught_words": ["hit"],
    }
    detectors["tried"] = {"trial": sheet | {"false_alarms": [3, 0, 8]}}
    result = judge(
        dict(zip(AWKWARD_NAMES, detectors.values(), strict=True)),
        environment,
        title="=SUM(1)",
        ranges={"cost_ratio": [1, 1e6]},
        report={"paper": "Letter", "classification": "R&D"},
    )
    content, again = reread(result, tmp_path)
    assert again.study.report == result.study.report
    assert again.to_dict() | {"inputs": None} == result.to_dict() | {"inputs": None}

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
    names = [row[0] for row in book["Start"].iter_rows(min_row=16, max_row=23)]
    assert [(cell.value, cell.data_type) for cell in names] == [(n, "s") for n in AWKWARD_NAMES]
    shown = Shown.of(content)
    assert set(AWKWARD_NAMES) <= set(shown.cells["Result"].values())
    assert (shown["checks_result"], shown["report_is_current"]) == ("All checks pass.", True)


def test_trials_from_files_go_onto_the_attacks_sheet(judge, tmp_path):
    outcomes = {"A": ["Detected", "Logged", "Blocked"] * 200, "B": ["yes", "no", "n/a"] * 200}
    write_table(
        tmp_path / "red.csv",
        Test=range(600),
        Chain=[n // 2 for n in range(600)],
        Tactic=["x", "y"] * 300,
        **outcomes,
    )
    keys = {
        "file": "red.csv",
        "incident": "Chain",
        "category": "Tactic",
        "false_alarms": 90,
        "days": 9,
    }
    alone = {"outcomes": ["yes", "no", "yes"], "false_alarms": 5, "days": 9}
    result = judge({"A": {"trial": keys}, "B": {"trial": keys}, "C": {"trial": alone}}, PLAIN_BANK)
    content, again = reread(result, tmp_path)
    assert Shown.of(content)["checks_result"] == "All checks pass."
    assert again.verdict == result.verdict
    assert [c.interval for c in again.comparisons] == [c.interval for c in result.comparisons]


def test_a_table_may_be_pasted_over_the_top_of_attacks(tmp_path):
    rows = [
        ["Tester", "Test case", "acme", "Tactic"],
        *(["Sam", f"T{n}", n % 4 > 0, "x"] for n in range(8)),
    ]
    changes = typed({"Acme": {"trial": {"false_alarms": 9, "days": 3}}}, PLAIN_BANK)
    changes["Attacks"] = {(r, c): v for r, row in enumerate(rows, 1) for c, v in enumerate(row, 1)}
    assert calculated_with(changes).table("Result", "Option")[0][2] == "75%"
    (tmp_path / "study.xlsx").write_bytes(edited(example_book(), changes, strip=False))
    (found,) = sidesxl.evaluate(sidesxl.load_study(tmp_path / "study.xlsx")).detectors
    assert (found.recommended.detection, found.categories[0].name) == (0.75, "x")


def opened(detectors, environment):
    return openpyxl.load_workbook(
        io.BytesIO(edited(example_book(), typed(detectors, environment), strip=False))
    )


def test_notes_columns_and_sheets_are_welcome(run, tmp_path):
    outcomes = {"outcomes": ["yes", "no"], "attacks": ["a", "b"], "false_alarms": 9, "days": 3}
    book = opened({"Acme": ACME, "Bolt": {"trial": outcomes}}, PLAIN_BANK)
    book["Start"]["D5"].comment = Comment("From the insurer", "Kim")
    book["Result"]["B2"].comment = Comment("Show the board", "Kim")
    book["Start"]["M15"], book["Start"]["M16"] = "Remarks", "Quote of 3 May"
    book["Attacks"]["F5"], book["Attacks"]["F7"] = "Tester", "Sam"
    on_pages = {"risk_appetite": 2e6, "risk_appetite_years": 100, "detector_to_show": "Bolt"}
    on_pages |= {"detector_to_trace": "Acme", "calculator_alpha": 0.01}
    for name, value in on_pages.items():
        sheet, place = defined_names(example_book())[name]
        book[sheet].cell(*place, value)
    row, column = position(stored_values(example_book())["Curves"], "Draw another instead")
    book["Curves"].cell(row + 2, column, "Bolt")
    book.create_sheet("Minutes")["A1"] = "Agreed"
    book.save(tmp_path / "study.xlsx")
    outcome = run("report", "study.xlsx", "-o", "out", "--formats", "xlsx")
    assert outcome.status == 0, outcome.err
    assert "the note on Result!B2 and the sheet Minutes" in outcome.out
    filled = openpyxl.load_workbook(tmp_path / "out/report.xlsx")
    assert filled["Start"]["D5"].comment.text == "From the insurer"
    assert filled["Start"]["A16"].comment.text == "Remarks: Quote of 3 May"
    assert [cell.value for cell in filled["Attacks"]["D"][4:7]] == ["Tester", None, "Sam"]
    shown = Shown.of((tmp_path / "out/report.xlsx").read_bytes())
    assert {name: shown[name] for name in on_pages} == on_pages
    assert "With Bolt we are outside it" in shown["risk_appetite_finding"]
    assert shown.cells["Curves"][row + 2, column] == "Bolt"


def test_a_formula_with_no_stored_value_is_calculated(tmp_path):
    book = opened({"Acme": ACME}, PLAIN_BANK)
    book["Start"]["D5"], book["Start"]["A16"] = "=6/4", '="Data"&"sheet"'
    book["Start"].insert_rows(13, 2)
    book.save(tmp_path / "study.xlsx")
    study = sidesxl.load_study(tmp_path / "study.xlsx")
    assert (study.environment.attacks_per_year, study.detectors[0].name) == (1.5, "Datasheet")
    book["Start"]["D5"] = "=IFERROR(WEBSERVICE(1),0.5)"
    book.save(tmp_path / "study.xlsx")
    with pytest.raises(
        sidesxl.InputError, match="Start!D5: has no value that Excel stored, and uses WEBSERVICE"
    ):
        sidesxl.load_study(tmp_path / "study.xlsx")


def test_problems_are_listed_by_cell(tmp_path):
    detectors = {
        "Datasheet": {"rates": {"alpha": 0.1, "detection": 97.78}},
        "Tested": {"counts": {"tp": 5, "fp": 1, "tn": 90}},
        "Curve": {"curve": IDS1 | {"form": "weibul"}},
        "ROC table": {"points": {"alpha": [0.1, "0,2%", 0.3], "detection": [0.5, "many", 0.7]}},
    }
    changes = typed(detectors, MONEY | {"events_per_day": "660.000"})
    changes["Environment"] |= {(90, 1): "Cost ration", (90, 2): 5}
    changes["Points"][8, 1] = "ROC tabel"
    price = position(stored_values(example_book())["Start"], "Price a year")
    changes["Start"] |= {price: "Price a yaer", (price[0] + 1, price[1]): 5}
    (tmp_path / "study.xlsx").write_bytes(edited(example_book(), changes, strip=False))
    with pytest.raises(sidesxl.InputError) as raised:
        sidesxl.load_study(tmp_path / "study.xlsx")
    _, (events_row, _) = defined_names(example_book())["events_per_day"]
    expected = [
        "Environment!A90: 'Cost ration' is not a known setting. Did you mean 'Cost ratio'?",
        "Start!B15: 'Price a yaer' is not a known heading. Did you mean 'Price a year'?",
        "Points!A8: 'ROC tabel' is not a detector. Did you mean 'ROC table'?",
        f"Environment!B{events_row}: events a day is '660.000', which could be",
        "Evidence!C6: detection rate is 97.78, but must be from 0 to 1. Did you mean 97.78%?",
        "Evidence!F7: attacks missed is missing.",
        "Evidence!J8: curve form 'weibul' is not known. Did you mean 'weibull'?",
        "Points!C7: detection rate is 'many', but must be a number",
    ]
    for problem, wanted in zip(raised.value.problems, expected, strict=True):
        assert problem.startswith(f"study.xlsx, {wanted}")
