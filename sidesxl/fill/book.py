"""What a workbook file says: its sheets, names and tables, and who calculated it last."""

from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple
from zipfile import ZipFile

from sidesxl.files.package import (
    links_of,
    main_part,
    opened_package,
    parse,
    read_as_workbook,
    sheet_parts,
)
from sidesxl.fill.operands import LAST_COLUMN, LAST_ROW, Area
from sidesxl.fill.sheet_xml import (
    Key,
    Position,
    SheetXml,
    StoredFormula,
    position_of,
    text_of,
    unescaped,
)

_YES, _NO = ("1", "true"), ("0", "false")
# XlsxWriter and openpyxl both pose as the Excel of 2007, with this number.
_SCRIPTS_CALC_ID = 124519


class SheetTable(NamedTuple):
    """An Excel table. Its area takes in its headings and totals."""

    area: Area
    columns: tuple[str, ...]
    """In lower case."""
    header_rows: int
    totals_rows: int
    is_filtered: bool


class Pivot(NamedTuple):
    """A pivot table, whose figures only Excel can refresh."""

    area: Area
    room: Area
    """The cells that it could grow into."""
    source: str
    """The cells that it sums up, as a formula names them. Empty if that cannot be told."""
    cache_part: str
    cache: Any
    """That part's root element."""


class Book:
    """A workbook file as it is stored. A sheet is parsed when it is first needed."""

    def __init__(self, content: bytes, file: str) -> None:
        self.content, self.file = content, file
        self._sheets: dict[str, SheetXml] = {}
        self._values: dict[str, dict[Position, Any]] = {}
        with opened_package(content, file) as package:
            self.parts = sheet_parts(package)
            self._links = dict(links_of(package, main_part(package)).values())
            root = parse(package.read(main_part(package)))
            self.names = _defined_names(root)
            """Each name's formula, by its sheet ("" for the whole workbook) and its lower case."""
            version, options, calculation = (
                next((dict(found.attrib) for found in root.iterfind("{*}" + tag)), {})
                for tag in ("fileVersion", "workbookPr", "calcPr")
            )
            self.saved_by_excel = version.get("appName") == "xl" and _is_fresh(calculation)
        self.saved_by_libreoffice = version.get("appName") == "Calc"
        self.rounds_as_shown = calculation.get("fullPrecision") in _NO
        is_1904 = options.get("date1904") in _YES
        self.day_zero = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)

    def sheet(self, name: str) -> SheetXml:
        if name not in self._sheets:
            with opened_package(self.content, self.file) as package:
                self._sheets[name] = SheetXml(package.read(self.parts[name]))
        return self._sheets[name]

    def formulas(self, sheet: str) -> list[StoredFormula]:
        with read_as_workbook(self.file):
            return self.sheet(sheet).formulas

    def values(self, sheet: str) -> dict[Position, Any]:
        """What the sheet's cells store, whether typed or calculated."""
        if sheet not in self._values:
            with read_as_workbook(self.file):
                self._values[sheet] = self.sheet(sheet).values(self._strings, self.day_zero)
        return self._values[sheet]

    def store_input(self, key: Key, value: Any) -> bool:
        """Stores an input, or None to empty the cell. Gives whether it held something else."""
        values, position = self.values(key[0]), key[1:]
        if repr(values.get(position)) == repr(value):
            return False
        self.sheet(key[0]).store_input(position, value)
        values[position] = value
        if value is None:
            del values[position]
        return True

    def is_filtered(self, sheet: str) -> bool:
        return self.sheet(sheet).is_filtered or any(
            table.is_filtered for table in self.tables.values() if table.area.sheet == sheet
        )

    @cached_property
    def tables(self) -> dict[str, SheetTable]:
        """Every table, by its name in lower case."""
        return dict(self._linked("table", _table))

    @cached_property
    def pivots(self) -> list[Pivot]:
        """The pivot tables on every sheet."""
        return self._linked("pivotTable", _pivot)

    def _linked(self, wanted: str, read: Callable[[ZipFile, str, str], Any]) -> list[Any]:
        with opened_package(self.content, self.file) as package:
            return [
                read(package, sheet, target)
                for sheet, part in self.parts.items()
                for kind, target in links_of(package, part).values()
                if kind == wanted
            ]

    @cached_property
    def _strings(self) -> list[str]:
        if "sharedStrings" not in self._links:
            return []
        with opened_package(self.content, self.file) as package:
            root = parse(package.read(self._links["sharedStrings"]))
            return [text_of(item) for item in root.iterfind("{*}si")]


def _is_fresh(calculation: dict[str, str]) -> bool:
    """Whether Excel itself would show the stored values without calculating them again."""
    is_put_off = calculation.get("calcMode") == "manual" and calculation.get("calcOnSave") in _NO
    return (
        int(calculation.get("calcId", 0)) not in (0, _SCRIPTS_CALC_ID)
        and calculation.get("fullCalcOnLoad") not in _YES
        and calculation.get("calcCompleted") not in _NO
        and not is_put_off
    )


def _defined_names(root: Any) -> dict[tuple[str, str], str]:
    sheets = [sheet.get("name") for sheet in root.iterfind("{*}sheets/{*}sheet")]
    names = {}
    for name in root.iterfind("{*}definedNames/{*}definedName"):
        number = name.get("localSheetId")
        names[sheets[int(number)] if number else "", name.get("name").lower()] = name.text or ""
    return names


def _area(sheet: str, element: Any) -> Area:
    first, _, last = element.get("ref").partition(":")
    return Area(sheet, *position_of(first), *position_of(last or first))


def _pivot(package: ZipFile, sheet: str, part: str) -> Pivot:
    cache_part = dict(links_of(package, part).values())["pivotCacheDefinition"]
    root, cache = parse(package.read(part)), parse(package.read(cache_part))
    area = _area(sheet, root.find("{*}location"))
    right = area.right if root.find("{*}colFields") is None else LAST_COLUMN
    source = next((dict(s.attrib) for s in cache.iterfind("{*}cacheSource/{*}worksheetSource")), {})
    prefix = "'{}'!".format(source["sheet"].replace("'", "''")) if "sheet" in source else ""
    cells = prefix + source.get("ref", source.get("name", ""))
    return Pivot(area, area._replace(bottom=LAST_ROW, right=right), cells, cache_part, cache)


def _table(package: ZipFile, sheet: str, part: str) -> tuple[str, SheetTable]:
    root = parse(package.read(part))
    columns = root.iterfind("{*}tableColumns/{*}tableColumn")
    return root.get("displayName").lower(), SheetTable(
        _area(sheet, root),
        tuple(unescaped(column.get("name")).lower() for column in columns),
        int(root.get("headerRowCount", 1)),
        int(root.get("totalsRowCount", 0)),
        root.find("{*}autoFilter/{*}filterColumn") is not None,
    )
