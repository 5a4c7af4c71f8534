"""What a formula refers to. Names, tables and runs of sheets all become plain areas here."""

import re
from collections import defaultdict
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from sidesxl.fill.book import Book, SheetTable
from sidesxl.fill.kinds import DoubtError
from sidesxl.fill.operands import LAST_COLUMN, LAST_ROW, Area, Operand, constant, reference
from sidesxl.fill.sheet_xml import Key, StoredFormula, column_of

GAP = "\0"
"""Stands for an operand."""
OUR_FUNCTION = r"(?:CID|EXPCOST|IDS_[A-Z]+)"
_MAX_NESTED_NAMES = 8

_QUOTED = r'"(?:[^"]|"")*+"'
_SHEET = r"(?:'(?:[^']|'')++'|(?:\[\d+\])?[\w.]++(?::[\w.]++)?|\[\d+\])!"
_ERROR = r"#(?:N/A|NAME\?|[A-Z/0]+!)"
_CELL, _COLUMN, _ROW = r"\$?[A-Za-z]{1,3}\$?[0-9]+", r"\$?[A-Za-z]{1,3}", r"\$?[0-9]+"
_AREA = rf"{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}"
_NAME = r"(?!_xlpm\.|(?i:TRUE|FALSE)(?![\w.]))(?:[^\W\d]|\\)[\w.\\?]*+"
_BRACKETS = r"\[(?:'.|[^\[\]']|\[(?:'.|[^\[\]'])*+\])*+\]"
_OPERAND = (
    rf'{_QUOTED}|\{{(?:{_QUOTED}|[^"}}])*+\}}|(?<![\w.])(?:{_SHEET})?'
    rf"(?:(?:{_AREA}|{_NAME})(?![\w.(\[])|{_ERROR}|(?:{_NAME})?{_BRACKETS})"
)
_IS_AREA = re.compile(_AREA).fullmatch
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]+))?(?:(\$?)([0-9]+))?")
_ON_SHEET = re.compile(rf"({_SHEET})?(.*)", re.DOTALL)
# XlsxWriter leaves the brackets off a plain name: [[#This Row],Price].
_ITEM = re.compile(r"\[((?:'.|[^\[\]'])*)\]|([^\[\],:\s][^\[\],:]*)")
# Excel stores a call to an add-in's function with a link to the add-in.
_ADDIN_LINK = re.compile(rf"(?i)({_QUOTED})|(?:\[\d+\]!|_xll\.|_xludf\.)(?={OUR_FUNCTION}\()")


class ParsedFormula(NamedTuple):
    """A formula cut into its outline and operands, with any reason to doubt it."""

    outline: str
    """The formula with a GAP for each operand. Formulas that were copied share one."""
    operands: list[Operand]
    doubt: str = ""
    reads_anything: bool = False


class _UnknownReachError(DoubtError):
    """Which cells the formula reads cannot be told."""


class References:
    """Reads the formulas of one workbook, resolving its names, tables and sheets."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._sheets = {name.lower(): name for name in book.parts}
        self._known: dict[str, dict[str, Operand]] = defaultdict(dict)
        self._shared, self._moving = cache(self._read), cache(self._moving_operands)

    def reading(self, sheet: str, formula: StoredFormula) -> ParsedFormula:
        if formula.kind == "dataTable":
            return ParsedFormula("", [], "is a data table", reads_anything=True)
        read = self._shared if formula.kind == "shared" else self._read
        found = read(formula.text, at := (sheet, *formula.origin))
        if formula.origin == formula.first:
            return found
        down, across = formula.first[0] - formula.origin[0], formula.first[1] - formula.origin[1]
        operands = list(found.operands)
        for operand, places in self._moving(formula.text, at).items():
            shifted = operand.shifted(down, across)
            for place in places:
                operands[place] = shifted
        return ParsedFormula(found.outline, operands, found.doubt, found.reads_anything)

    def named_area(self, text: str) -> Area | None:
        """The area that a table, a name of the whole workbook, or Sheet!A1 stands for."""
        found = self._read(text, ("", 1, 1))
        is_one = found.outline == GAP and not found.doubt and len(found.operands[0].areas) == 1
        return found.operands[0].area if is_one else None

    def _moving_operands(self, text: str, at: Key) -> dict[Operand, list[int]]:
        """Those of a shared formula that differ in its copies, and the places where each stands."""
        places = defaultdict(list)
        for place, operand in enumerate(self._shared(text, at).operands):
            if any(operand.moves):
                places[operand].append(place)
        return places

    @cached_property
    def _tokens(self) -> re.Pattern[str]:
        own_lambdas = [
            rf"|(?<![\w.])(?i:{re.escape(name)})(?=\()"
            for (_, name), text in self._book.names.items()
            if not (re.fullmatch(OUR_FUNCTION, name.upper()) and "LAMBDA(_xlpm.p_" in text)
            if "LAMBDA(" in text.upper()
        ]
        return re.compile(f"({_OPERAND}{''.join(own_lambdas)})")

    def _read(self, text: str, at: Key, depth: int = 0) -> ParsedFormula:
        if "]!" in text or "_xll." in text or "_xludf." in text:
            text = _ADDIN_LINK.sub(lambda match: match[1] or "", text)
        parts, known = self._tokens.split(text), self._known[at[0]]
        outline, operands, doubt, reads_anything = parts[0], [], "", False
        for token, after in zip(parts[1::2], parts[2::2], strict=True):
            if operand := known.get(token):
                outline += GAP + after
                operands.append(operand)
                continue
            try:
                part = self._token(token, at, depth)
            except DoubtError as reason:
                part = ParsedFormula("", [], str(reason), isinstance(reason, _UnknownReachError))
            # What a part of a table stands for can depend on the cell that asks.
            if part.outline == GAP and not part.doubt and "[" not in token:
                known[token] = part.operands[0]
            outline += part.outline + after
            operands += part.operands
            doubt, reads_anything = doubt or part.doubt, reads_anything or part.reads_anything
        return ParsedFormula(
            outline, operands, doubt, reads_anything or "INDIRECT(" in outline.upper()
        )

    def _token(self, token: str, at: Key, depth: int) -> ParsedFormula:
        if token[0] in '"{':
            return ParsedFormula(GAP, [constant(token)])
        prefix, local = _ON_SHEET.findall(token)[0]
        if local.startswith("#"):
            return ParsedFormula(GAP, [constant(local)])
        sheets = self._sheets_of(prefix) if prefix else [at[0]]
        if _IS_AREA(local) and (operand := _address(sheets, local)):
            return ParsedFormula(GAP, [operand])
        name, bracket, inside = local.partition("[")
        for scope in (sheets[0], ""):
            if not bracket and (text := self._book.names.get((scope, name.lower()))):
                return self._definition(name, text, at, depth)
        if table := self._book.tables.get(name.lower()) if name else self._table_around(at):
            if part := _part_of_table(table, inside[:-1], at[1]):
                return ParsedFormula(GAP, [part])
            raise _UnknownReachError(f"reads {token}, which the table does not have")
        raise _UnknownReachError(f"uses the name {token}, which the workbook does not define")

    def _definition(self, name: str, text: str, at: Key, depth: int) -> ParsedFormula:
        if depth >= _MAX_NESTED_NAMES:
            raise _UnknownReachError(f"uses the name {name}, which is defined by itself")
        found = self._read(text, at, depth + 1)
        if any(any(operand.moves) for operand in found.operands):
            raise _UnknownReachError(f"uses the name {name}, whose address has no $ signs")
        return found if found.outline == GAP else found._replace(outline=f"({found.outline})")

    def _sheets_of(self, prefix: str) -> list[str]:
        text = prefix[1:-2].replace("''", "'") if prefix.startswith("'") else prefix[:-1]
        if "[" in text and "[0]" not in text:
            raise DoubtError("reads another workbook")
        order = list(self._sheets)
        if not all(name in order for name in text.lower().split(":")):
            raise _UnknownReachError(f"reads the sheet {text}, which the workbook does not have")
        ends = [order.index(name) for name in text.lower().split(":")]
        return [self._sheets[name] for name in order[min(ends) : max(ends) + 1]]

    def _table_around(self, at: Key) -> SheetTable | None:
        cell = Area(*at, *at[1:])
        return next((each for each in self._book.tables.values() if each.area.overlaps(cell)), None)


def _address(sheets: list[str], text: str) -> Operand | None:
    """The operand for an address, or None for a name that only looks like one, such as ZZZ1."""
    first, _, last = text.partition(":")
    edges, moves = [], []
    for corner, ends in ((first, (1, 1)), (last or first, (LAST_ROW, LAST_COLUMN))):
        column_sign, letters, row_sign, number = _CORNER.findall(corner)[0]
        edges += [int(number or ends[0]), column_of(letters.upper()) if letters else ends[1]]
        moves += [bool(number) and not row_sign, bool(letters) and not column_sign]
    if min(edges) < 1 or max(edges[::2]) > LAST_ROW or max(edges[1::2]) > LAST_COLUMN:
        return None
    return reference(tuple(sheets), tuple(edges), tuple(moves))


def _part_of_table(table: SheetTable, inside: str, row: int) -> Operand | None:
    """The cells of a reference such as Bids[Price] from this row, or None if there are none."""
    if not (found := _edges(table, inside.lower())):
        return None
    (top, left, bottom, right), is_this_row = found
    if not is_this_row:
        return reference((table.area.sheet,), (top, left, bottom, right))
    if not top <= row <= bottom:
        return None
    return reference((table.area.sheet,), (row, left, row, right), (True, False, True, False))


@lru_cache(maxsize=10_000)
def _edges(table: SheetTable, inside: str) -> tuple[tuple[int, int, int, int], bool] | None:
    """Its top, left, bottom and right, and whether only the asking cell's row of that is meant."""
    top, bottom = table.area.top + table.header_rows, table.area.bottom - table.totals_rows
    bands = {
        "#all": (table.area.top, table.area.bottom),
        "#headers": (table.area.top, top - 1),
        "#data": (top, bottom),
        "#totals": (bottom + 1, table.area.bottom),
        "#this row": (top, bottom),
    }
    items = _items(inside)
    rows = [bands[item] for item in items if item in bands] or [bands["#data"]]
    names = [re.sub("'(.)", r"\1", item) for item in items if item and item not in bands]
    if any(first > last for first, last in rows) or not {*names} <= {*table.columns}:
        return None
    columns = [table.area.left + table.columns.index(name) for name in names]
    columns = columns or [table.area.left, table.area.right]
    edges = (min(rows)[0], min(columns), max(last for _, last in rows), max(columns))
    return edges, "#this row" in items


def _items(inside: str) -> list[str]:
    """The columns and the bands of rows that are named."""
    if inside.startswith("@"):
        return ["#this row", *_items(inside[1:])]
    if not inside.lstrip().startswith("["):
        return [inside]
    return [bracketed or bare.strip() for bracketed, bare in _ITEM.findall(inside)]
