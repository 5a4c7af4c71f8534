"""The cells that a structured reference, such as Bids[[#This Row],[Price]], stands for."""

import re
from functools import lru_cache

from sidesxl.fill.book import SheetTable
from sidesxl.fill.operands import Operand, reference

# XlsxWriter leaves the brackets off a plain name: [[#This Row],Price].
_ITEM = re.compile(r"\[((?:'.|[^\[\]'])*)\]|([^\[\],:\s][^\[\],:]*)")


def part_of_table(table: SheetTable, inside: str, row: int) -> Operand | None:
    """`inside` stands between the outer brackets, and `row` is that of the cell that asks.

    None if the table has no such part.
    """
    if not (found := _edges(table, inside.lower())):
        return None
    (top, left, bottom, right), is_this_row = found
    if not is_this_row:
        return reference((table.sheet,), (top, left, bottom, right))
    if not top <= row <= bottom:
        return None
    return reference((table.sheet,), (row, left, row, right), (True, False, True, False))


@lru_cache(maxsize=10_000)
def _edges(table: SheetTable, inside: str) -> tuple[tuple[int, int, int, int], bool] | None:
    """Its top, left, bottom and right, and whether only the asking cell's row of that is meant."""
    top, bottom = table.first[0] + table.header_rows, table.last[0] - table.totals_rows
    bands = {
        "#all": (table.first[0], table.last[0]),
        "#headers": (table.first[0], top - 1),
        "#data": (top, bottom),
        "#totals": (bottom + 1, table.last[0]),
        "#this row": (top, bottom),
    }
    items = _items(inside)
    rows = [bands[item] for item in items if item in bands] or [bands["#data"]]
    names = [re.sub("'(.)", r"\1", item) for item in items if item and item not in bands]
    if any(first > last for first, last in rows) or not {*names} <= {*table.columns}:
        return None
    columns = [table.first[1] + table.columns.index(name) for name in names]
    columns = columns or [table.first[1], table.last[1]]
    edges = (min(rows)[0], min(columns), max(last for _, last in rows), max(columns))
    return edges, "#this row" in items


def _items(inside: str) -> list[str]:
    """The columns and the bands of rows that are named."""
    if inside.startswith("@"):
        return ["#this row", *_items(inside[1:])]
    if not inside.lstrip().startswith("["):
        return [inside]
    return [bracketed or bare.strip() for bracketed, bare in _ITEM.findall(inside)]
