"""Whether the inputs are still those that sidesxl report saw, and whether any are typed at all."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import or_

from sidesxl.excel.formula.cell import Cell, between, joined, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.formula.sheet import Frozen, Sheet
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.workings.basis import Basis, differs, form_cells
from sidesxl.excel.workbook.workings.frame import (
    EXAMPLE,
    FRESH,
    KEPT,
    READY,
    TENDER_HAS_CHANGED,
    TOP,
    pick,
)
from sidesxl.excel.workbook.workings.given import SPARE_ROWS, Gathered, input_range
from sidesxl.excel.workbook.workings.pasted_tables import HEADING_ROW, PASTED_ROWS, pasted_area
from sidesxl.excel.workbook.workings.scored import Scored
from sidesxl.excel.workbook.workings.threats import TYPED
from sidesxl.readers.study import layout

_SNAPSHOTS = 80
"""The column of Stored at which the copies of the inputs begin."""


@dataclass(frozen=True)
class Changes:
    """The changes since the report that only Python can follow."""

    of_files: Cell
    """Whether the sheet Files differs."""
    of_the_reading: Cell
    """Whether an input differs that Python used to judge the attacks in files."""


def changes_of(
    basis: Basis,
    gathered: Gathered,
    scored: Scored,
    typed: Mapping[str, Grid],
    stored: Sheet,
    values: StudyValues,
) -> Changes:
    """Compare the inputs with copies of them on Stored, and define FRESH and EXAMPLE."""
    figures, points, files = basis.figures, gathered.points, typed[layout.FILES]
    stored.put(TOP - 1, _SNAPSHOTS, "The inputs as the report saw them", "heading")
    typed_keys = sum(len(keys) - 1 for keys in layout.TABLES.values()) + 1
    left = _SNAPSHOTS

    def frozen(sheet: Sheet, top: int, column: int, rows: int, columns: int) -> tuple[Cell, Cell]:
        """An area, and a copy of it as it is now."""
        nonlocal left
        for down, across in product(range(rows), range(columns)):
            cell = sheet.ref(top + down, column + across)
            content = sheet.cells.get((top + down, column + across), ("",))[0]
            # What is typed needs no engine, so a computer without one still knows the files.
            if not isinstance(content, str):
                content = Frozen(xl.IF(cell == "", "", cell).text)
            stored.put(TOP + down, left + across, content)
        left += columns
        copy = stored.ref(TOP, left - columns, TOP + rows - 1, left - 1)
        return sheet.ref(top, column, top + rows - 1, column + columns - 1), copy

    used = len(values.files()) + 1
    _, seen = frozen(files.sheet, files.top - 1, 1, used, len(layout.FILE_HEADINGS))
    whole = files.sheet.ref(files.top - 1, 1, files.top + SPARE_ROWS, len(layout.FILE_HEADINGS))
    now = between(xl.INDEX(whole, 1, 1), xl.INDEX(whole, used, len(layout.FILE_HEADINGS)))
    files_differ = differs(xl.TRANSPOSE(now), xl.TRANSPOSE(seen))
    of_files = figures.add(
        "Files has changed", files_differ | (xl.COUNTA(whole) > xl.COUNTA(now)), array=True
    )
    detectors = frozen(gathered.detectors.sheet, TOP, 2, gathered.detectors.rows, typed_keys)
    listed = frozen(points.sheet, TOP, points["owner"].number, len(values.points()) + 1, 4)
    changes = [basis.has_changed, of_files, differs(*detectors), differs(*listed)]
    if values.has_a_tender:
        changes.append(TENDER_HAS_CHANGED)
    changes.append(xl.COUNT(points["owner"].all) != len(values.points()))
    for label, checksum in zip((layout.ATTACKS, layout.DAYS), scored.checksums, strict=True):
        now = figures.add(f"Checksum of {label}", xl.IFERROR(checksum, -1), array=True)
        changes.append(now != figures.add("The same, as the report saw it", Frozen(now.text)))
    of_anything = figures.add("Some input has changed since the report", reduce(or_, changes))
    figures.add("The report is current", READY & ~of_anything, FRESH.text)
    is_example = _nothing_is_typed(typed, values, figures) if values.is_blank else False
    figures.add("Nothing is typed, so the example is shown", is_example, EXAMPLE.text)
    reading = joined(
        *map(basis.threats.table["kinds"].at, range(basis.threats.table.rows)),
        pick(gathered.detectors["typed_key"], KEPT),
        basis.numbers["environment.in_time_minutes"]
        * any(d.attacks for d in values.result.detectors),
    )
    now = figures.add(
        "Threats' tests, the detector that stays, and minutes", joined("of ", reading)
    )
    then = figures.add("The same, as the report saw it", Frozen(now.text))
    return Changes(of_files, (then != "") & (now != then))


def _nothing_is_typed(typed: Mapping[str, Grid], values: StudyValues, figures: Figures) -> Cell:
    names = [Cell(name) for *_, name in form_cells(values)]
    entries = sum(
        figures.add("Entries on the forms", xl.COUNTA(*names[at : at + 40]))
        for at in range(0, len(names), 40)
    )
    entries += xl.COUNTA(TYPED) - len(layout.THREAT_COLUMNS)
    for sheet, table in typed.items():
        keys = layout.FILE_HEADINGS if sheet == layout.FILES else list(table.columns)
        entries += xl.COUNTA(input_range(table, keys[0], keys[-1])) - len(keys)
    for area in map(pasted_area, (layout.ATTACKS, layout.DAYS)):
        rows = (xl.INDEX(area, HEADING_ROW + 1, 1), xl.INDEX(area, PASTED_ROWS // 2, 20))
        entries += xl.COUNTA(between(*rows))
    return entries == 0
