"""Start: a few questions, a row for each detector, and the answer beside them."""

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.grid import Grid, GridColumn, spanning
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import INPUT_TAB, TINT
from sidesxl.excel.workbook.native_charts import add_cost_bars
from sidesxl.excel.workbook.pages.forms import put_input
from sidesxl.excel.workbook.pages.result import (
    COST_HEADING,
    colour_notice,
    colour_verdict,
    example_notice,
    mark_leader,
)
from sidesxl.excel.workbook.pages.tables import detector_rows
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.frame import READY
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.excel.workbook.workings.refusals import DOUBT, DOUBTED_KEY, PROBLEM_KEY
from sidesxl.excel.workbook.workings.sentences import ADVICE, HEADLINE, SAVING, SENTENCE
from sidesxl.present.sections.summary import COST_PARTS
from sidesxl.readers.study import layout

_EXAMPLES = {
    "environment.attacks_per_year": "2, caught or not",
    "environment.miss_cost": "2,600,000",
    layout.LOSS_RANGE: "200,000 and 5,000,000",
    "environment.minutes_per_alert": "15",
    "environment.analyst_hourly_cost": "70",
    "environment.analyst_hours_per_day": "32, or leave it empty",
    "environment.currency": "€",
}
_COLUMNS = {
    layout.NAME: ("For example: Acme", 25),
    "detector.annual_price": ("250,000", 12),
    "detector.trial.caught": ("34", 8),
    "detector.trial.tried": ("40", 13),
    "detector.trial.false_alarms": ("1,400", 12),
    "detector.trial.days": ("14", 18),
}
"""Each input column's example and width."""
_QUESTION_ROW, _ANSWER_COLUMN, _EXAMPLE_COLUMN = 5, 4, 6
_RANKING_WIDTHS = (5, 21, 12, 14)
_BARS_WIDTH, _HEADING_PIXELS, _ROW_PIXELS = 23, 44, 21
_KEY_TO_POINT_AT = Cell("question_to_see_to")
_WRONG, _DOUBTFUL = "◄ Look here", "◄ Really?"


def start_table(values: StudyValues) -> Grid:
    """The table of detectors, on a new sheet Start, below the questions."""
    note = (
        "Fill in the yellow cells, and the answer follows as you type. Every other sheet is "
        "optional."
    )
    sheet = Sheet(layout.START, "Which intrusion detector should you buy?", note, INPUT_TAB, False)
    table = Grid(sheet, _QUESTION_ROW + len(layout.QUESTIONS) + 4, values.room)
    detector_rows(table, values.detectors, values)
    _put_questions(sheet, table.next_column, values)
    sheet.put(table.top - 3, 1, "What did each detector show in its test?", "lead")
    for key, column in table.columns.items():
        example, width = _COLUMNS.get(key, (None, 12))
        sheet.put(
            table.top - 2, column.number, example, "note" if key == layout.NAME else "note right"
        )
        sheet.widths(width, start=column.number)
    sheet.heights(26, 15, 8, 19, *[21] * len(layout.QUESTIONS), 12, 20, 15)
    sheet.heights(
        _HEADING_PIXELS * 0.75, *[_ROW_PIXELS * 0.75] * (1 + table.rows), start=table.top - 1
    )
    first_answer = _QUESTION_ROW - 1, _ANSWER_COLUMN - 1
    sheet.call("set_selection", *first_answer, *first_answer)
    return table


def _put_questions(sheet: Sheet, check_column: int, values: StudyValues) -> None:
    question, answer = layout.QUESTION_HEADINGS
    sheet.put_band(_QUESTION_ROW - 1, (1, _ANSWER_COLUMN - 1), question, "heading")
    sheet.put_band(
        _QUESTION_ROW - 1, (_ANSWER_COLUMN, _EXAMPLE_COLUMN - 1), answer, "heading right"
    )
    sheet.put(_QUESTION_ROW - 1, _EXAMPLE_COLUMN, "Example", "heading indent")
    for row, (key, text) in enumerate(layout.QUESTIONS.items(), _QUESTION_ROW):
        sheet.put_band(row, (1, _ANSWER_COLUMN - 1), text, "ruled")
        put_input(sheet, row, _ANSWER_COLUMN, key, values)
        for column in range(_ANSWER_COLUMN + len(layout.form_cells(key)), _EXAMPLE_COLUMN):
            sheet.put(row, column, None, "ruled")
        sheet.put(row, _EXAMPLE_COLUMN, _EXAMPLES.get(key), "note indent ruled shrink")
        doubt = xl.IF(DOUBTED_KEY == key, _DOUBTFUL, "")
        sheet.put(row, check_column, xl.IF(_KEY_TO_POINT_AT == key, _WRONG, doubt), "warning")


def _prompt(basis: Basis) -> Cell:
    """The verdict or, until there is one, the next question that has no answer."""

    def lacks(*keys: str) -> Cell:
        return joined(*(basis.typed[f"environment.{key}"] for key in keys)) == ""

    is_plain = lacks("base_rate", "cost_ratio", "false_alarm_cost")
    has_no_threat = basis.threats.count == 0
    needed = {
        "attacks_per_year": has_no_threat & lacks("attacks_per_year"),
        "miss_cost": has_no_threat & lacks("miss_cost", "loss_range.0", "loss_range.1"),
        "minutes_per_alert": lacks("minutes_per_alert"),
        "analyst_hourly_cost": lacks("analyst_hourly_cost"),
    }
    keys = [f"environment.{name}" for name in needed]
    cases = [
        (layout.QUESTIONS[k], is_plain & on) for k, on in zip(keys, needed.values(), strict=True)
    ]
    place, question = basis.figures.first_true("Next question", cases)
    basis.figures.add(
        "Input to point at", xl.CHOOSE(place + 1, PROBLEM_KEY, *keys), _KEY_TO_POINT_AT.text
    )
    return xl.IF(place > 0, question, SENTENCE)


def add_answer(typed: Grid, judged: Judged, lineup: Grid) -> None:
    """Put the verdict beside the questions, and the ranking beside the detectors."""
    sheet, top, check_column = typed.sheet, _QUESTION_ROW - 1, typed.next_column
    across = check_column + 1, check_column + 1 + len(_RANKING_WIDTHS)
    notice = example_notice("It goes as soon as you type.", Cell("title"), " ")
    sheet.put_across(1, across, notice, "notice", rows=2)
    colour_notice(sheet, sheet.ref(1, across[0], 2, across[1]))
    sheet.put_across(top, across, HEADLINE, "headline tint indent")
    sheet.put_across(top + 1, across, _prompt(judged.basis), "lead tint indent", rows=2)
    advice = xl.TRIM(joined(ADVICE, " ", SAVING))
    sheet.put_across(top + 3, across, advice, "tint top indent", rows=4)
    sheet.put_across(top + 7, across, DOUBT, "warning top indent", rows=3)
    more = "The sheet Result has the page to print, with what would change this answer."
    sheet.put(typed.top - 2, across[0], xl.IF(READY, more, ""), "note")
    colour_verdict(sheet, sheet.ref(top, across[0], top + 6, across[1]))

    # Once there is an answer, an empty count is one that another sheet gives.
    first = typed["detector.trial.caught"]
    counts = spanning([first, typed["detector.trial.days"]])
    is_empty = Cell(sheet.address(first.at(0))) == ""
    sheet.highlight(counts, READY & (typed[layout.NAME].first != "") & is_empty, {"bg_color": TINT})

    _put_ranking(typed, judged.detectors, lineup)
    bars = typed.top - 1, across[1]
    size = _BARS_WIDTH, _HEADING_PIXELS, _ROW_PIXELS, lineup.rows
    add_cost_bars(sheet, [lineup[part].all for part in COST_PARTS], bars, size)
    sheet.widths(11, *_RANKING_WIDTHS, _BARS_WIDTH, start=check_column)
    sheet.print_area(typed.top + typed.rows, across[1])


def _put_ranking(typed: Grid, detectors: Grid, lineup: Grid) -> None:
    """A mark beside each detector that needs a look, and then the options in rank."""
    sheet = typed.sheet
    # By the row's own number, so that deleting a row leaves no gap.
    place = xl.ROW() - xl.ROW(sheet.ref(typed.top - 1, 1))

    def shown(column: GridColumn, offset: int = 0) -> Cell:
        return xl.IFERROR(column.of(place + offset if offset else place), "")

    checks = Grid(sheet, typed.top, detectors.rows, left=typed.next_column)
    doubt = xl.IF(shown(detectors["Doubt"], 1) != "", _DOUBTFUL, "")
    is_wrong = (shown(detectors["Problem"], 1) != "") & (PROBLEM_KEY == "")
    checks.add("Check", xl.IF(is_wrong, _WRONG, doubt), "warning")
    # White on white: only the reader of the study needs this heading.
    sheet.cells[typed.top - 1, checks.left] = "Check", "#ffffff"

    table = Grid(sheet, typed.top, detectors.rows, left=checks.next_column)
    table.add("Rank", xl.IF(xl.N(shown(lineup["option"])) > 0, place, ""), "centre")
    name = table.add("Option", shown(lineup["name"]), "left shrink")
    table.add(COST_HEADING, shown(lineup["shown_cost"]), "estimate")
    finding = table.add("Finding", shown(lineup["finding"]), "indent shrink")
    mark_leader(sheet, table.area, name, finding)
