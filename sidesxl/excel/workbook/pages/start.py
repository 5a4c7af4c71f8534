"""Start: a few questions, a row for each detector, and the answer beside them."""

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import DOUBTFUL, INPUT_TAB, TINT
from sidesxl.excel.workbook.native_charts import add_cost_bars
from sidesxl.excel.workbook.pages.forms import put_input
from sidesxl.excel.workbook.pages.result import (
    COST_HEADING,
    colour_verdict,
    example_notice,
    mark_leader,
)
from sidesxl.excel.workbook.pages.tables import detector_rows
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.doubts import DOUBT, DOUBTED_KEY
from sidesxl.excel.workbook.workings.frame import EXAMPLE, OPTIONS, READY
from sidesxl.excel.workbook.workings.refusals import PROBLEM_KEY
from sidesxl.excel.workbook.workings.sentences import ADVICE, HEADLINE, SAVING, SENTENCE
from sidesxl.model.study import MAX_DETECTORS
from sidesxl.readers.study import layout

_EXAMPLES = (
    *("2, caught or not", "2,600,000", "200,000 and 5,000,000", "15", "70"),
    *("32, or leave it empty", "€"),
)
_EXAMPLE_ROW = ("Acme", "250,000", "34", "40", "1,400", "14")
_QUESTION_ROW, _TABLE_ROW = 5, 16
_ANSWER_COLUMN, _EXAMPLE_COLUMN, _CHECK_COLUMN, _RESULT_COLUMNS = 4, 6, 7, (8, 12)
_BARS_WIDTH, _HEADING_PIXELS, _ROW_PIXELS = 23, 44, 21
_TO_SEE_TO = Cell("question_to_see_to")
_WRONG, _DOUBTFUL = "◄ Look here", "◄ Really?"


def start_table(values: StudyValues) -> Grid:
    note = (
        "Fill in the yellow cells, and the answer follows as you type. Every other sheet is "
        "optional."
    )
    sheet = Sheet(layout.START, "Which intrusion detector should you buy?", note, INPUT_TAB, False)
    question, answer = layout.QUESTION_HEADINGS
    sheet.put_row(_QUESTION_ROW - 1, 1, [question, None, None, answer, None], "heading")
    sheet.put(_QUESTION_ROW - 1, _ANSWER_COLUMN, answer, "heading right")
    sheet.put(_QUESTION_ROW - 1, _EXAMPLE_COLUMN, "Example", "heading indent")
    rows = range(_QUESTION_ROW, _QUESTION_ROW + len(_EXAMPLES))
    for row, (key, text), example in zip(rows, layout.QUESTIONS.items(), _EXAMPLES, strict=True):
        sheet.put_row(row, 1, [text, *[None] * (_EXAMPLE_COLUMN - 1)], "ruled")
        put_input(sheet, row, _ANSWER_COLUMN, key, values)
        sheet.put(row, _EXAMPLE_COLUMN, example, "note indent ruled shrink")
        doubt = xl.IF(DOUBTED_KEY == key, _DOUBTFUL, "")
        sheet.put(row, _CHECK_COLUMN, xl.IF(_TO_SEE_TO == key, _WRONG, doubt), "warning")

    sheet.put(_TABLE_ROW - 3, 1, "What did each detector show in its test?", "lead")
    for column, example in enumerate(_EXAMPLE_ROW, 1):
        text = f"For example: {example}" if column == 1 else example
        sheet.put(_TABLE_ROW - 2, column, text, "note" if column == 1 else "note right")
    table = Grid(sheet, _TABLE_ROW, MAX_DETECTORS)
    detector_rows(table, values.detectors, values)
    sheet.widths(25, 12, 8, 13, 12, 18, 11, 5, 21, 12, 14, _BARS_WIDTH)
    sheet.heights(26, 15, 8, 19, *[21] * len(_EXAMPLES), 12, 20, 15)
    sheet.heights(_HEADING_PIXELS * 0.75, *[_ROW_PIXELS * 0.75] * OPTIONS, start=_TABLE_ROW - 1)
    first_answer = _QUESTION_ROW - 1, _ANSWER_COLUMN - 1
    sheet.call("set_selection", *first_answer, *first_answer)
    sheet.print_area(_TABLE_ROW + OPTIONS - 1, _RESULT_COLUMNS[1])
    return table


def _prompt(basis: Basis) -> Cell:
    """The verdict. Until there is one, the next question, for those who use the plain terms."""

    def lacks(*keys: str) -> Cell:
        return joined(*(basis.typed[f"environment.{key}"] for key in keys)) == ""

    is_plain = lacks("base_rate", "cost_ratio", "false_alarm_cost")
    needed = {
        "attacks_per_year": lacks("attacks_per_year"),
        "miss_cost": lacks("miss_cost", "loss_range.0", "loss_range.1"),
        "minutes_per_alert": lacks("minutes_per_alert"),
        "analyst_hourly_cost": lacks("analyst_hourly_cost"),
    }
    keys = [f"environment.{name}" for name in needed]
    cases = [
        (layout.QUESTIONS[k], is_plain & on) for k, on in zip(keys, needed.values(), strict=True)
    ]
    place, question = basis.figures.first_true("Next question", cases)
    basis.figures.add(
        "Input to point at", xl.CHOOSE(place + 1, PROBLEM_KEY, *keys), _TO_SEE_TO.text
    )
    return xl.IF(place > 0, question, SENTENCE)


def add_answer(typed: Grid, basis: Basis, detectors: Grid, lineup: Grid) -> None:
    """The verdict beside the questions, and the ranking beside the detectors."""
    sheet, across, top = typed.sheet, _RESULT_COLUMNS, _QUESTION_ROW - 1
    sheet.put_across(
        1,
        across,
        example_notice("It goes as soon as you type.", Cell("title"), " "),
        "notice",
        rows=2,
    )
    sheet.highlight(sheet.ref(1, across[0], 2, across[1]), EXAMPLE, DOUBTFUL)
    sheet.put_across(top, across, HEADLINE, "headline tint indent")
    sheet.put_across(top + 1, across, _prompt(basis), "lead tint indent", rows=2)
    sheet.put_across(
        top + 3, across, xl.TRIM(joined(ADVICE, " ", SAVING)), "tint top indent", rows=4
    )
    sheet.put_across(top + 7, across, DOUBT, "warning top indent", rows=3)
    more = "The sheet Result has the page to print, with what would change this answer."
    sheet.put(typed.top - 2, across[0], xl.IF(READY, more, ""), "note")
    colour_verdict(sheet, sheet.ref(top, across[0], top + 6, across[1]))

    # Once there is an answer, an empty count is one that another sheet gives.
    counts = sheet.ref(typed.top, 3, typed.top + typed.rows - 1, typed.next_column - 1)
    is_elsewhere = READY & (typed[layout.NAME].first != "") & (Cell(f"C{typed.top}") == "")
    sheet.highlight(counts, is_elsewhere, {"bg_color": TINT})

    table = Grid(sheet, typed.top, OPTIONS, left=_CHECK_COLUMN)
    # By the row's own number, so that deleting a row leaves no gap.
    place = xl.ROW() - xl.ROW(sheet.ref(typed.top - 1, 1))

    def shown(column: GridColumn, offset: int = 0) -> Cell:
        return xl.IFERROR(column.of(place + offset if offset else place), "")

    doubt = xl.IF(shown(detectors["Doubt"], 1) != "", _DOUBTFUL, "")
    table.add(
        "Check",
        xl.IF((shown(detectors["Problem"], 1) != "") & (PROBLEM_KEY == ""), _WRONG, doubt),
        "warning",
    )
    sheet.put(typed.top - 1, _CHECK_COLUMN, "Check", "#ffffff")
    table.add("Rank", xl.IF(xl.N(shown(lineup["option"])) > 0, place, ""), "centre")
    name = table.add("Option", shown(lineup["name"]), "left shrink")
    table.add(COST_HEADING, shown(lineup["shown_cost"]), "estimate")
    finding = table.add("Finding", shown(lineup["finding"]), "indent shrink")
    mark_leader(
        sheet,
        sheet.ref(typed.top, across[0], typed.top + OPTIONS - 1, finding.number),
        name,
        finding,
    )
    add_cost_bars(
        sheet, lineup, (typed.top - 1, across[1]), _BARS_WIDTH, _HEADING_PIXELS, _ROW_PIXELS
    )
