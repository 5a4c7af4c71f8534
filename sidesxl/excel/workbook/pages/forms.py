"""Environment, Policy and Rules: a row for each setting."""

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import ALERT, FURTHER_TAB, INPUT_TAB
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.validation import input_style, validate
from sidesxl.excel.workbook.workings.frame import PROBLEM, READY, TENDER_PROBLEM
from sidesxl.excel.workbook.workings.refusals import DOUBT, PROBLEM_KEY
from sidesxl.excel.workbook.workings.threats import THREAT_INPUTS, TYPED
from sidesxl.model.annotations import Anchor
from sidesxl.model.environment import MAX_THREATS
from sidesxl.readers.study import layout

_TITLES = {
    layout.ENVIRONMENT: ("More about your situation", "Nothing here is required.", INPUT_TAB),
    layout.POLICY: ("Your limits, and your audits", "Nothing here is required.", FURTHER_TAB),
    layout.RULES: (
        "A tender's rules",
        "The pack publishes Criteria, and this sheet but for its last group. Give the contract's "
        "years on Environment.",
        INPUT_TAB,
    ),
}
_LINE = 80
"""The characters of a hint that fit on one line."""


def input_sheet(name: str, title: str, note: str, tab: str) -> Sheet:
    """A new sheet for inputs, whose third row says what is wrong with them, if anything is."""
    sheet = Sheet(name, title, note, tab, locked=False)
    is_of_a_tender = name in (layout.RULES, layout.CRITERIA, layout.MARKS, layout.CLARIFICATIONS)
    sheet.put(3, 1, TENDER_PROBLEM if is_of_a_tender else xl.IF(READY, DOUBT, PROBLEM), "warning")
    return sheet


def put_input(sheet: Sheet, row: int, column: int, key: str, values: StudyValues) -> Cell:
    """Write the named cell of a form's input, or a range's two ends, and return their area."""
    field, cells = layout.input_of(key), layout.form_cells(key)
    for item, (own_key, own_name) in enumerate(cells.items()):
        style = input_style(field) + (" wrap" if field.allowed is None else "")
        sheet.put(row, column + item, values.typed(own_key), style, own_name)
        values.annotate(sheet, row, column + item, Anchor(key, item=item))
    area = sheet.ref(row, column, row, column + len(cells) - 1)
    validate(sheet, area, field, prompts=False, stops=False)
    return area


def form_sheet(name: str, values: StudyValues) -> Sheet:
    """The sheet Environment, Policy or Rules, with a row for each of its keys."""
    sheet = input_sheet(name, *_TITLES[name])
    headings = layout.SETTING_HEADINGS[: 4 if name == layout.ENVIRONMENT else 2]
    last = len(headings) + 1
    top, edge = (_put_threats(sheet, values), last + 2) if name == layout.ENVIRONMENT else (4, last)
    sheet.put_row(top, 1, headings, "heading")
    sheet.put_band(top, (last, edge), "What it means", "heading")
    row = top + 1
    for title, keys in layout.FORMS[name].items():
        sheet.put_band(row, (1, edge), title, "group")
        for key in keys:
            row += 1
            field = layout.input_of(key)
            sheet.put(row, 1, field.label)
            area = put_input(sheet, row, 3 if key in layout.RANGES else 2, key, values)
            sheet.highlight(area, PROBLEM_KEY == key, ALERT)
            if edge > last:
                sheet.merges[row, last] = row, edge
            sheet.put(row, last, field.hint, "note wrap indent")
            typed = str(sheet.cells.get((row, 2), ("",))[0])
            lines = max(len(field.hint) // _LINE, len(typed) // 34, typed.count("\n")) + 1
            sheet.heights(4 + 14 * lines, start=row)
        row += 1
    sheet.widths(32, 34, *[17] * (edge - 3), 68 - 17 * (edge - last))
    sheet.call("freeze_panes", 3, 0)
    sheet.print_area(row - 1, edge)
    return sheet


def _put_threats(sheet: Sheet, values: StudyValues) -> int:
    """Write the table of threats at the top of a sheet, and return the first row left free."""
    title = "Threats, if attacks differ. Leave the first three answers on Start empty"
    sheet.put_band(4, (1, 7), title, "group")
    table, threats = Grid(sheet, 6, MAX_THREATS), values.threats()
    for own_key, heading in layout.THREAT_COLUMNS.items():
        field = THREAT_INPUTS[own_key]
        cells = [threat[own_key] for threat in threats]
        column = table.inputs(heading, cells, input_style(field))
        validate(sheet, column.all, field, stops=False)
        for item in range(len(threats)):
            values.annotate(sheet, table.top + item, column.number, Anchor(own_key, item=item))
    last = table.top + table.rows - 1
    sheet.names[TYPED.text] = sheet.ref(table.top - 1, 1, last, table.next_column - 1).text
    hint = (
        "For example: Ransomware, 0.1 a year, at 8,000,000. Its tests are the rows of Attacks "
        "whose category is its name, or one of the kinds that you list with semicolons between "
        "them. A threat with no tests of its own is judged on all of them."
    )
    sheet.put_across(table.top, (7, 7), hint, "note top indent", rows=table.rows)
    sheet.heights(32, start=table.top - 1)
    return last + 2
