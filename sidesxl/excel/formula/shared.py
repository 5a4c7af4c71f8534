"""Formulas that are copied down a column, stored once, as Excel itself stores them.

That halves the file and the time to open it. XlsxWriter has no call for it, so such a cell is
written with a mark, which is then replaced in the finished file. So is an array formula, whose
empty cells XlsxWriter would fill with zeros.
"""

import io
import re
from itertools import groupby
from zipfile import ZipFile

from xlsxwriter.utility import xl_range

from sidesxl.excel.formula.sheet import Formula, Sheet
from sidesxl.files.package import with_parts

_FIRST = re.compile(rb"<f>SHARED (\d+) (\w+:\w+) ")
_ARRAY = re.compile(rb"<f>ARRAY ([\w:]+) ")
_FURTHER = re.compile(rb"<f>SHARED (\d+)</f>")


def marked_texts(sheet: Sheet) -> dict[tuple[int, int], str]:
    """What to write in each cell that shares its formula, or starts an array."""
    places = sorted(
        (column, row, content)
        for (row, column), (content, _) in sheet.cells.items()
        if isinstance(content, Formula) and content.pattern and not content.is_array
    )
    texts = {
        (row, column): f"ARRAY {_area(row, column, *content.size)} {content.text}"
        for (row, column), (content, _) in sheet.cells.items()
        if isinstance(content, Formula) and content.is_array
    }
    # In a run of neighbours, the row less the position in this list stays the same.
    runs = groupby(enumerate(places), lambda at: (at[1][0], at[1][1] - at[0], at[1][2].pattern))
    for number, (_, run) in enumerate(runs):
        (column, top, first), *rest = (place for _, place in run)
        if rest:
            area = _area(top, column, 1 + len(rest), 1)
            texts[top, column] = f"SHARED {number} {area} {first.text}"
            texts |= {(row, column): f"SHARED {number}" for _, row, _ in rest}
    return texts


def _area(top: int, left: int, rows: int, columns: int) -> str:
    return xl_range(top - 1, left - 1, top + rows - 2, left + columns - 2)


def with_marks_replaced(content: bytes) -> bytes:
    with ZipFile(io.BytesIO(content)) as package:
        names = [name for name in package.namelist() if name.startswith("xl/worksheets/sheet")]
        parts = {name: package.read(name) for name in names}
    for name, xml in parts.items():
        xml = _FIRST.sub(rb'<f t="shared" ref="\2" si="\1">', xml)
        xml = _ARRAY.sub(rb'<f t="array" ref="\1">', xml)
        parts[name] = _FURTHER.sub(rb'<f t="shared" si="\1"/>', xml)
    return with_parts(content, parts)
