"""Attacks and Days: room to paste a table with a column for each detector."""

from collections.abc import Mapping, Sequence
from datetime import date, time
from typing import Any

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import ACCENT, INPUT_TAB, properties
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.validation import offer
from sidesxl.excel.workbook.workings.given import NAMES
from sidesxl.excel.workbook.workings.pasted_tables import COLUMNS_READ, HEADING_ROW
from sidesxl.model.annotations import Anchor
from sidesxl.readers.study import layout

_SHOWN_COLUMNS = 12
"""The yellow columns, which fit a screen. Further ones are read too."""


def attacks_sheet(values: StudyValues) -> Sheet:
    """The sheet Attacks, holding the outcomes of the study's trials."""
    notes = (
        f"Paste it at A{HEADING_ROW}, headings included: a row for each attack, up to 500, "
        f"and a column for each detector, headed by its name on {layout.START}. Leave "
        "'Attacks caught' and 'Attacks tried' empty there.",
        "Outcomes: blocked; detected, yes or 1; late; missed, logged, no, 0 or empty; not run. "
        "You may add Technique ID, Campaign for the steps of one attack, and minutes to the "
        f"alert under a heading such as 'Acme {layout.MINUTES}'.",
    )
    table, (name, category, technique, campaign) = values.attacks, layout.ATTACK_HEADINGS
    columns: dict[str, tuple[Anchor | None, Sequence[Any]]] = {
        layout.ATTACK_HEADINGS[name][0]: (Anchor(name), table.names),
        layout.ATTACK_HEADINGS[category][0]: (Anchor(category), table.categories),
    }
    columns |= {d: (Anchor(layout.OUTCOMES, d), cells) for d, cells in table.outcomes.items()}
    columns |= {
        f"{detector} {layout.MINUTES}": (Anchor(layout.DELAYS, detector), cells)
        for detector, cells in table.minutes.items()
        if any(cell is not None for cell in cells)
    }
    if any(table.techniques):
        columns["Technique ID"] = (Anchor(technique), table.techniques)
    if any(table.incidents):
        columns["Campaign"] = (Anchor(campaign), table.incidents)
    sheet = Sheet(layout.ATTACKS, "The red team's sheet", tab=INPUT_TAB, locked=False)
    _fill(sheet, notes, columns | _own(sheet, values), values, (30, 26), "text")
    sheet.put(HEADING_ROW - 1, 1, COLUMNS_READ, f"small bold {ACCENT}")
    return sheet


def days_sheet(values: StudyValues) -> Sheet:
    """The sheet Days, holding the daily false alarms of the study's trials."""
    notes = (
        f"Paste them at A{HEADING_ROW}, headings included: a row for each day, and a column "
        f"for each detector, headed by its name on {layout.START}. Leave 'False alarms' "
        "and 'Days' empty there.",
        "Daily counts show how much the days differ, which a total cannot. Give 0 for a "
        "quiet day, and leave out any row of totals.",
    )
    sheet = Sheet(layout.DAYS, "False alarms, day by day", tab=INPUT_TAB, locked=False)
    columns = _own(sheet, values) or {"Day": (None, ())}
    columns |= {
        detector.name: (Anchor(layout.BY_DAY, detector.name), detector.trial.by_day)
        for detector in values.detectors
        if detector.trial and detector.trial.by_day
    }
    _fill(sheet, notes, columns, values, (20,), "right")
    return sheet


def _own(sheet: Sheet, values: StudyValues) -> dict[str, tuple[Anchor | None, Sequence[Any]]]:
    """The user's further columns. One that could be taken for an input is renamed."""
    taken = {text.casefold() for texts in layout.ATTACK_HEADINGS.values() for text in texts}
    return {
        f"{heading} (yours)" if heading.casefold() in taken else heading: (None, cells)
        for heading, cells in values.own_columns.get(sheet.name, {}).items()
    }


def _fill(
    sheet: Sheet,
    notes: Sequence[str],
    columns: Mapping[str, tuple[Anchor | None, Sequence[Any]]],
    values: StudyValues,
    first_widths: Sequence[float],
    style: str,
) -> None:
    """Write the notes and columns. Nothing needs them, so a table may be pasted over them."""
    for row, note in enumerate(notes, 2):
        sheet.put(row, 1, note, "note")
    width = max(_SHOWN_COLUMNS, len(columns))
    if width > _SHOWN_COLUMNS:
        style += " shrink"
    spare = [None] * (width - len(columns))
    sheet.put_row(HEADING_ROW, 1, [*columns, *spare], "input typed_heading text")
    for column, (anchor, cells) in enumerate(columns.values(), 1):
        for item, value in enumerate(cells):
            shown = (
                str(value).removesuffix(" 00:00:00") if isinstance(value, date | time) else value
            )
            sheet.put(HEADING_ROW + 1 + item, column, shown, f"input {style}")
            if anchor:
                values.annotate(sheet, HEADING_ROW + 1 + item, column, anchor._replace(item=item))
    each = 11.5 if width <= _SHOWN_COLUMNS else max(110 / width, 6)
    widths = [*first_widths, *[each] * (width - len(first_widths))]

    def colour(worksheet: Any, book: Any) -> None:
        """Whole columns, which is far smaller than a style for each cell."""
        for column, size in enumerate(widths):
            worksheet.set_column(
                column, column, size, book.add_format(properties(f"input {style}"))
            )
        for row in range(HEADING_ROW - 1):
            worksheet.set_row(row, None if row else 24, book.add_format(properties("")))

    sheet.decorations.append(colour)
    headings = sheet.ref(HEADING_ROW, 1, HEADING_ROW, values.room + len(first_widths))
    offer(sheet, headings, NAMES)
    first = Cell(f"A{HEADING_ROW}")
    is_known = (first != "") & (xl.SUMPRODUCT(1 * (Cell(NAMES) == xl.TRIM(first))) > 0)
    sheet.highlight(headings, is_known, {"bg_color": "#d5ecdf"})
    sheet.heights(46, start=HEADING_ROW)
    sheet.call("freeze_panes", HEADING_ROW, 0)
    sheet.call("repeat_rows", HEADING_ROW - 1)
    # With no print area, whatever is pasted is printed.
    sheet.call("fit_to_pages", 1, 0)
