"""Functions: each worksheet function at work on a plain example."""

from dataclasses import dataclass
from textwrap import wrap
from typing import Any

from sidesxl.excel.formula.cell import Cell, as_cell, xl
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import PAPER_TAB
from sidesxl.functions.catalogue import FUNCTIONS
from sidesxl.functions.definition import Function

_FIRST_ROW = 6
_QUESTION_WIDTH, _ARGUMENTS_WIDTH = 50, 36
CALLS_COLUMN = 6
"""The hidden column of calls. LibreOffice cannot parse one, so IFERROR must stand elsewhere."""


@dataclass(frozen=True)
class _Example:
    question: str
    arguments: tuple[Any, ...]
    """A list stands for a row of cells."""
    style: str
    pick: tuple[int, int] | None = None
    """The row and column to show, where the function gives a table."""

    def formula(self, function: Function) -> Cell:
        call = Cell(f"{function.name}({','.join(map(_typed, self.arguments))})")
        return xl.INDEX(call, *self.pick) if self.pick else call

    def answer(self, function: Function) -> Any:
        result = function.call(*self.arguments)
        return result[self.pick[0] - 1][self.pick[1] - 1] if self.pick else result


def _typed(argument: Any) -> str:
    if isinstance(argument, list):
        return f"{{{','.join(map(_typed, argument))}}}"
    return as_cell(argument).text


_POINT = (0.001, 0.01, 0.1)
_SCORED = ([1, 0, 1, 0], [0.9, 0.4, 0.3, 0.1])
_EXAMPLES = {
    "IDS_ANNUALCOST": _Example(
        "What does a year cost, with 2 attacks, 85% caught, 100 false alarms a day, 2,600,000 a "
        "miss, 17.50 a false alarm and a price of 250,000?",
        (2, 0.85, 100, 2_600_000, 17.5, 250_000),
        "money",
    ),
    "IDS_LOSS": _Example(
        "What do attacks cost one year in 20, with 2 a year, 85% caught, and nine in ten misses "
        "costing 200,000 to 5,000,000?",
        (2, 0.85, 200_000, 5_000_000, 20),
        "money",
    ),
    "IDS_INTERVAL": _Example(
        "It caught 34 of 40 test attacks. How low may its true detection rate be?",
        (34, 40, "low"),
        "share",
    ),
    "IDS_SAMPLESIZE": _Example(
        "How many attacks in a row must it catch, to show that it misses at most 10%?",
        (0.1,),
        "money",
    ),
    "CID": _Example(
        "One event in 1,000 is an attack. A detector flags 1% of clean events and misses 10% of "
        "attacks. How capable is it, from 0 to 1?",
        _POINT,
        "capability",
    ),
    "EXPCOST": _Example(
        "What does an event cost with it, in false alarms, if a miss costs as much as 500 of them?",
        (*_POINT, 500),
        "capability",
    ),
    "IDS_PPV": _Example("What share of its alerts are real attacks?", _POINT, "share"),
    "IDS_NPV": _Example("What share of the events that it passes are clean?", _POINT, "share"),
    "IDS_ACTION": _Example("Is it worth following its alerts?", (*_POINT, 500), "right"),
    "IDS_BREAKEVEN": _Example(
        "A rival flags 3% of clean events and misses 5% of attacks. How many false alarms must a "
        "miss be worth, for the rival to be cheaper?",
        (*_POINT, 0.03, 0.05),
        "money",
    ),
    "IDS_METRICS": _Example(
        "A test had 45 attacks caught, 5 missed, 30 false alarms and 9,920 quiet clean events. "
        "What is the F1 score?",
        (45, 5, 30, 9920, 0, "f1"),
        "capability",
    ),
    "IDS_CURVE": _Example(
        "What does a detector with this ROC curve catch, when it flags 1% of clean events?",
        ("binormal", 0.01, 2, 0.8),
        "share",
    ),
    "IDS_LIMITS": _Example(
        "How low may the true capability be, after the test above? INDEX picks one cell from the "
        "function's table.",
        (45, 5, 30, 9920, 0.001, 500),
        "capability",
        (4, 3),
    ),
    "IDS_AUC": _Example(
        "Four events have these labels (1 is an attack) and scores. What is the AUC?",
        _SCORED,
        "capability",
    ),
    "IDS_ROC": _Example("Which threshold catches both of those attacks?", _SCORED, "right", (3, 1)),
    "IDS_OPTIMUM": _Example(
        "Of two settings, which false-positive rate costs least?",
        (0.001, 500, [0.01, 0.1], [0.9, 0.99]),
        "share",
        (3, 2),
    ),
    "IDS_STATUS": _Example(
        "What does it say if Excel can reach Python? Otherwise it gives the reason.", (), "right"
    ),
}


def functions_sheet(with_macros: bool) -> Sheet:
    """The sheet Functions. Where a function cannot run, it shows the answer that Python gave."""
    note = "Type them in any cell, with your figures, cells or ranges. The examples are synthetic."
    sheet = Sheet("Functions", "Functions for your own formulas", note, PAPER_TAB)
    sheet.widths(_QUESTION_WIDTH, 55, 14, _ARGUMENTS_WIDTH, 18)
    sheet.hide_columns(CALLS_COLUMN, CALLS_COLUMN)
    sheet.put(_FIRST_ROW - 1, 1, "Question", "heading")
    sheet.put(_FIRST_ROW - 1, 2, "Formula", "heading indent")
    sheet.put(_FIRST_ROW - 1, 3, "Answer", "heading right")
    sheet.put_row(_FIRST_ROW - 1, 4, ["Arguments, [optional]", "Needs"], "heading indent")
    calls = []
    for row, function in enumerate(FUNCTIONS, _FIRST_ROW):
        example = _EXAMPLES[function.name]
        answer, formula = example.answer(function), example.formula(function)
        if with_macros or function.arithmetic:
            calls.append(sheet.put(row, CALLS_COLUMN, formula))
            answer = xl.IFERROR(calls[-1], answer)
        sheet.put(row, 1, example.question, "ruled wrap")
        sheet.put(row, 2, f"={formula.text}", "ruled indent")
        sheet.put(row, 3, answer, f"ruled bold {example.style}")
        names = ", ".join(
            f"[{name}]" if name in function.optional else name for name in function.arguments
        )
        sheet.put_row(row, 4, [names, _needs(function, with_macros)], "ruled note indent wrap")
        lines = max(
            len(wrap(example.question, _QUESTION_WIDTH)), len(wrap(names, _ARGUMENTS_WIDTH))
        )
        sheet.call("set_row", row - 1, 15 * lines + 3)
    sheet.put(3, 1, _state(calls[0], with_macros), "bold")
    last = _FIRST_ROW + len(FUNCTIONS)
    advice = "If your Excel writes 0,85 for 0.85, put a semicolon between the arguments."
    sheet.put(last, 1, advice, "note")
    sheet.print_area(last, CALLS_COLUMN - 1)
    return sheet


def _needs(function: Function, with_macros: bool) -> str:
    if with_macros:
        return "Macros and sidesxl"
    return "Excel 365 or 2024" if function.arithmetic else "The sidesxl add-in"


def _state(call: Cell, with_macros: bool) -> Cell:
    if with_macros:
        working = "The answers below come from sidesxl, through this workbook's macros."
        lacking = "The functions need Excel for Windows, with macros on and sidesxl installed."
    else:
        working = "In Excel 365 or 2024, most of them need no macros and nothing installed."
        lacking = "This program cannot run the functions: they need Excel 365 or 2024."
    return xl.IF(
        xl.ISERROR(call), f"{lacking} The answers below were worked out beforehand.", working
    )
