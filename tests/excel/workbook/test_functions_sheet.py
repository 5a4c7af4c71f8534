"""The Functions sheet alone, in both flavours and in programs with and without LAMBDA."""

import re
from functools import cache

import ironcalc
import pytest
from scipy.stats import beta, norm

from sidesxl.excel.formula.write import written
from sidesxl.excel.workbook.lambdas import named_lambdas
from sidesxl.excel.workbook.pages.functions import CALLS_COLUMN, functions_sheet
from sidesxl.fill.fill import filled_workbook
from sidesxl.functions.catalogue import FUNCTIONS
from sidesxl.model.study import ReportOptions

import exact
from books import edited, error_cells, needs_libreoffice, recalculated_by_libreoffice, stored_values

ROWS = {function.name: row for row, function in enumerate(FUNCTIONS, 6)}
ANSWERS = {
    "IDS_ANNUALCOST": 1_668_750,
    "IDS_LOSS": 2_769_000,
    "IDS_INTERVAL": beta.ppf(0.025, 34, 7),
    "IDS_SAMPLESIZE": 29,
    "CID": exact.cid(0.001, 0.01, 0.1),
    "EXPCOST": 0.05 + 0.00999,
    "IDS_PPV": 0.0009 / (0.0009 + 0.00999),
    "IDS_NPV": 0.98901 / 0.98911,
    "IDS_ACTION": "follow_alarms",
    "IDS_BREAKEVEN": 0.999 * 0.02 / (0.001 * 0.05),
    "IDS_METRICS": 90 / 125,
    "IDS_CURVE": norm.cdf(2 + 0.8 * norm.ppf(0.01)),
    "IDS_AUC": 0.75,
    "IDS_ROC": 0.3,
    "IDS_OPTIMUM": 0.01,
}


@cache
def book(with_macros):
    lambdas = {} if with_macros else named_lambdas()
    return written(
        [functions_sheet(with_macros)], "Functions", ReportOptions(), "Functions", lambdas, None
    )


def assert_right(cells):
    for name, answer in ANSWERS.items():
        near = answer if isinstance(answer, str) else pytest.approx(answer, rel=1e-3)
        assert cells[ROWS[name], 3] == near, name
    assert 0.4 < cells[ROWS["IDS_LIMITS"], 3] < exact.cid(0.001, 30 / 9950, 0.1)


@pytest.mark.parametrize("with_macros", [False, True])
def test_every_function_is_shown_with_its_answer(with_macros):
    filled, calculation = filled_workbook(edited(book(with_macros), {}), "book.xlsx")
    assert calculation.failure_lines() == []
    for content in (book(with_macros), filled):
        cells = stored_values(content)["Functions"]
        assert_right(cells)
        assert error_cells(content) == []
        assert "beforehand" not in cells[3, 1]
        assert all(f"{name}(" in cells[row, 2] for name, row in ROWS.items())
        called = {name for name, row in ROWS.items() if (row, CALLS_COLUMN) in cells}
        assert called == set(ROWS if with_macros else named_lambdas())


def test_the_lambdas_give_the_answers(tmp_path):
    (tmp_path / "book.xlsx").write_bytes(edited(book(False), {}))
    model = ironcalc.load_from_xlsx(str(tmp_path / "book.xlsx"), "en", "UTC", "en")
    model.evaluate()
    for name in named_lambdas():
        found = model.get_cell_value(0, ROWS[name], CALLS_COLUMN)
        assert found == ANSWERS[name] or found == pytest.approx(ANSWERS[name], rel=2e-3)


@needs_libreoffice
def test_a_program_that_cannot_run_them_says_so_and_shows_the_answers():
    books = recalculated_by_libreoffice(edited(book(False), {}), edited(book(True), {}))
    for content, needs in zip(books, ("Excel 365 or 2024", "macros on"), strict=True):
        cells = stored_values(content)["Functions"]
        assert_right(cells)
        assert re.search(f"{needs}.*beforehand", cells[3, 1])
        assert all(address.startswith(b"F") for _, address in error_cells(content))
