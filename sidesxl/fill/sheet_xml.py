"""The formulas and stored values in one worksheet's XML.

The format is SpreadsheetML:
https://ecma-international.org/publications-and-standards/standards/ecma-376/
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, cached_property, lru_cache
from string import digits
from typing import Any, NamedTuple

from lxml import etree
from xlsxwriter.utility import quote_sheetname, xl_cell_to_rowcol, xl_range, xl_rowcol_to_cell

from sidesxl.files.package import parse

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"

Position = tuple[int, int]
"""Row and column, from 1."""
Key = tuple[str, int, int]
"""Sheet, row and column."""


@dataclass(frozen=True)
class ErrorValue:
    """An error that a cell stores, such as #N/A."""

    text: str


@cache
def column_of(letters: str) -> int:
    """The number of a column, from 1 for A."""
    return xl_cell_to_rowcol(f"{letters}1")[1] + 1


@lru_cache(maxsize=100_000)
def position_of(address: str) -> Position:
    """The row and column of an address such as B2."""
    letters = address.rstrip(digits)
    return int(address[len(letters) :]), column_of(letters)


def address_of(position: Position) -> str:
    return xl_rowcol_to_cell(position[0] - 1, position[1] - 1)


def label_of(key: Key) -> str:
    """The cell as a formula would name it, such as 'My sheet'!B2."""
    return f"{quote_sheetname(key[0])}!{address_of(key[1:])}"


def unescaped(text: str) -> str:
    """The text with each escape such as _x000D_ turned into its character."""
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def text_of(element: Any) -> str:
    """The text of a string's element, whose runs may differ in font."""
    runs = element.findall("{*}t") or element.findall("{*}r/{*}t")
    return unescaped("".join(run.text or "" for run in runs))


def xml_of(root: Any) -> bytes:
    """The content of a part that has this root element."""
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def positions_from(first: Position, last: Position) -> Iterator[Position]:
    """Every cell between two corners, row by row."""
    for row in range(first[0], last[0] + 1):
        for column in range(first[1], last[1] + 1):
            yield row, column


def _as_stored(value: Any) -> tuple[str, str]:
    """A cell's type, and its value as text."""
    if isinstance(value, str):
        return "str", value and _UNWRITABLE.sub(lambda m: f"_x{ord(m[0]):04X}_", value)
    if isinstance(value, ErrorValue):
        return "e", value.text
    if isinstance(value, bool):
        return "b", str(int(value))
    return "", repr(value).removesuffix(".0")


class StoredFormula(NamedTuple):
    """A formula as the file holds it, with the first and last cells that it fills."""

    text: str
    kind: str
    """normal, shared, array or dataTable."""
    first: Position
    last: Position
    spills: bool
    origin: Position
    """The cell for which the text is written. Cells that share a formula shift it from there."""
    element: Any


class SheetXml:
    """One worksheet's XML. Storing a value changes nothing else in it."""

    def __init__(self, xml: bytes) -> None:
        self._root = parse(xml)
        self._data = self._root.find("{*}sheetData")
        self._prefix = self._data.tag.removesuffix("sheetData")
        self._rows: dict[int, Any] = {}
        self._cells: dict[Position, Any] = {}

    @cached_property
    def formulas(self) -> list[StoredFormula]:
        found, shared = [], dict[str, tuple[str, Position]]()
        for element in self._data.iter(self._prefix + "f"):
            cell = element.getparent()
            if not cell.get("r"):
                self._index()
            first = last = origin = position_of(cell.get("r"))
            kind, text = element.get("t", "normal"), element.text or ""
            if kind == "shared":
                text, origin = shared.setdefault(element.get("si"), (text, first))
            elif kind == "normal" and not text:
                continue  # Excel marks the further cells of a spill so.
            elif kind != "normal":
                last = position_of(element.get("ref").rpartition(":")[2])
            spills = kind == "array" and "cm" in cell.attrib
            found.append(StoredFormula(text, kind, first, last, spills, origin, element))
        return found

    def values(self, strings: Sequence[str], day_zero: datetime) -> dict[Position, Any]:
        """What each cell stores. `strings` are those that the workbook's sheets share."""
        found: dict[Position, Any] = {}
        for element in self._data.iter(self._prefix + "v", self._prefix + "is"):
            cell, text = element.getparent(), element.text
            if not cell.get("r"):
                self._index()
            position, kind = position_of(cell.get("r")), cell.get("t", "n")
            if kind == "str":
                found[position] = unescaped(text or "")
            elif kind == "inlineStr":
                found[position] = text_of(element)
            elif not text:
                continue
            elif kind == "n":
                found[position] = float(text)
            elif kind == "s":
                found[position] = strings[int(text)]
            elif kind == "b":
                found[position] = text in ("1", "true")
            elif kind == "d":
                moment = datetime.fromisoformat(text).replace(tzinfo=None)
                found[position] = (moment - day_zero) / timedelta(days=1)
            else:
                found[position] = ErrorValue(text)
        return found

    @cached_property
    def hidden_rows(self) -> set[int]:
        self._index()
        return {number for number, row in self._rows.items() if row.get("hidden") in ("1", "true")}

    @property
    def is_filtered(self) -> bool:
        return self._root.find("{*}autoFilter/{*}filterColumn") is not None

    def _index(self) -> None:
        """Finds every cell, which most sheets never need. A file may leave addresses implied."""
        number = 0
        for row in () if self._rows else self._data:
            number, column = int(row.get("r") or number + 1), 0
            self._rows[number] = row
            for cell in row.iterchildren(self._prefix + "c"):
                if not cell.get("r"):
                    cell.set("r", address_of((number, column + 1)))
                column = position_of(cell.get("r"))[1]
                self._cells[number, column] = cell

    def to_bytes(self) -> bytes:
        """The sheet's XML as it now stands."""
        return xml_of(self._root)

    def resize(self, formula: StoredFormula, last: Position) -> None:
        formula.element.set("ref", xl_range(*(n - 1 for n in (*formula.first, *last))))

    def store(self, position: Position, value: Any) -> None:
        """Stores a value in a cell. None clears it."""
        self._index()
        if value is not None or position in self._cells:
            self.store_in(self._cell(position), value)

    def store_input(self, position: Position, value: Any) -> None:
        """Stores a value as if it were typed. Such text has an element of its own."""
        self.store(position, value)
        if isinstance(value, str):
            cell = self._cells[position]
            cell.set("t", "inlineStr")
            stored = cell.find(self._prefix + "v")
            run = etree.SubElement(stored, self._prefix + "t", {_XML_SPACE: "preserve"})
            stored.tag, stored.text, run.text = self._prefix + "is", None, stored.text

    def store_in(self, cell: Any, value: Any) -> None:
        """As `store`, but quicker where the cell's element is at hand."""
        stored, place, attributes = None, 0, cell.attrib
        for child in cell.iterchildren(etree.Element):
            match child.tag.removeprefix(self._prefix):
                case "f":
                    place = 1
                case "v" if value is not None:
                    stored = child
                case "v" | "is":
                    cell.remove(child)
        attributes.pop("t", None)
        attributes.pop("vm", None)
        if value is None:
            return
        if stored is None:
            cell.insert(place, stored := cell.makeelement(self._prefix + "v"))
        kind, stored.text = _as_stored(value)
        if kind:
            attributes["t"] = kind

    def _cell(self, position: Position) -> Any:
        """A spill can reach cells that the file does not have yet."""
        if position not in self._cells:
            number, column = position
            if number not in self._rows:
                self._rows[number] = self._data.makeelement(self._prefix + "row", r=str(number))
                if (above := self._rows.get(number - 1)) is not None:
                    above.addnext(self._rows[number])
                else:
                    self._data.insert(sum(n < number for n in self._rows), self._rows[number])
            row = self._rows[number]
            row.attrib.pop("spans", None)
            cell = row.makeelement(self._prefix + "c", r=address_of(position))
            for left in range(column - 1, 0, -1):
                if (number, left) in self._cells:
                    self._cells[number, left].addnext(cell)
                    break
            else:
                row.insert(0, cell)
            self._cells[position] = cell
        return self._cells[position]
