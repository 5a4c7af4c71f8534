"""Reading, editing and recalculating workbooks without Excel."""

import io
import re
import shutil
import subprocess
import zipfile
from collections import defaultdict
from copy import copy
from functools import cache, lru_cache
from itertools import count, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from openpyxl.utils import get_column_letter
from python_calamine import CalamineWorkbook

import sidesxl
from sidesxl.excel.formula.calculate import calculated, loaded, values_of
from sidesxl.excel.formula.sheet import Formula
from sidesxl.excel.workbook.build import build_workbook, workbook_sheets
from sidesxl.excel.workbook.pages import result_lines
from sidesxl.excel.workbook.study_values import Blank, StudyValues
from sidesxl.files.package import sheet_parts, with_parts
from sidesxl.fill.sheet_xml import SheetXml, position_of, positions_from
from sidesxl.model.annotations import Annotations
from sidesxl.readers.study import layout

from studies import EXAMPLES, ROOT

VALIDATOR = ROOT / ".tools" / "node_modules" / ".bin" / "ooxml-validator"
needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is absent")
needs_validator = pytest.mark.skipif(
    not VALIDATOR.exists(), reason="'make test' installs the schema validator"
)
TEMPLATE, BLANK_TENDER = Blank(), Blank(room=20, has_a_tender=True)
PLAIN_BANK = {
    "attacks_per_year": 2,
    "miss_cost": 2.6e6,
    "minutes_per_alert": 15,
    "analyst_hourly_cost": 70,
}
ACME = {
    "trial": {"caught": 34, "tried": 40, "false_alarms": 1400, "days": 14},
    "annual_price": 25e4,
}


@cache
def _example(name):
    return sidesxl.evaluate(sidesxl.load_study(EXAMPLES / f"{name}.toml"))


def example_book(name="starter", with_macros=False, blank=TEMPLATE):
    """The starter's is blank."""
    return _book(name, with_macros, blank if name == "starter" else None)


@cache
def _book(name, with_macros, blank):
    return build_workbook(_example(name), EXAMPLES, with_macros, blank=blank)


def parts(content):
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        return {name: package.read(name) for name in package.namelist()}


def stored_values(content):
    """Each sheet's cells by (row, column), from 1. Empty cells and errors are left out."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {
        name: {
            (r, c): value
            for r, row in enumerate(
                book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                ),
                1,
            )
            for c, value in enumerate(row, 1)
            if value != ""
        }
        for name in book.sheet_names
    }


def error_cells(content, but=None):
    """`but` names a sheet to leave out: Functions has errors wherever there is no LAMBDA."""
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        skipped = sheet_parts(package).get(but)
    return [
        (name, cell)
        for name, xml in parts(content).items()
        if name != skipped
        for cell in re.findall(rb'<c r="(\w+)"[^>]* t="e"', xml)
    ]


def _rewritten(content, names, edit):
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        found = {name: part for name, part in sheet_parts(package).items() if names(name)}
        sheets = {name: SheetXml(package.read(part)) for name, part in found.items()}
    for name, sheet in sheets.items():
        for position, value in edit(name, sheet):
            sheet.store(position, value)
    return with_parts(content, {found[name]: sheet.to_bytes() for name, sheet in sheets.items()})


@lru_cache(4)
def _without_results(content):
    def results(_, sheet):
        return [(at, None) for f in sheet.formulas for at in positions_from(f.first, f.last)]

    return _rewritten(content, bool, results)


def edited(content, changes, strip=True):
    """`changes` maps a sheet to new values by position. `strip` removes every stored result."""
    content = _without_results(content) if strip else content
    return _rewritten(content, changes.__contains__, lambda name, _: changes[name].items())


def libreoffice(ending, folder, *files):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", ending, "--outdir", folder]
    subprocess.run([*command, *files], check=True, capture_output=True, timeout=300)


def recalculated_by_libreoffice(*contents):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = [folder / f"{index}.xlsx" for index in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content)
        libreoffice("xlsx", folder / "out", *files)
        return [(folder / "out" / file.name).read_bytes() for file in files]


def differences(found, wanted, sheets, tolerance=1e-9):
    def same(a, b):
        if isinstance(a, str) or isinstance(b, str) or a is None or b is None:
            return a == b
        return abs(a - b) <= tolerance * max(abs(a), abs(b)) + 1e-14

    return [
        (
            f"{name}!{get_column_letter(place[1])}{place[0]}",
            found[name].get(place),
            wanted[name].get(place),
        )
        for name in sheets
        for place in sorted(found[name].keys() | wanted[name].keys())
        if not same(found[name].get(place), wanted[name].get(place))
    ]


def position(cells, text):
    return next(place for place in sorted(cells) if cells[place] == text)


@lru_cache(4)
def defined_names(content):
    """The sheet and position of each name that stands for one cell."""
    found = re.findall(
        r'name="(\w+)"[^>]*>(\w+)!\$(\w+)\$(\d+)<', parts(content)["xl/workbook.xml"].decode()
    )
    return {name: (sheet, position_of(column + row)) for name, sheet, column, row in found}


class Shown:
    """What a calculated workbook shows."""

    def __init__(self, cells, names):
        self.cells, self._names = cells, names

    @classmethod
    def of(cls, content):
        return cls(stored_values(content), defined_names(content))

    def __getitem__(self, name):
        sheet, place = self._names[name]
        return self.cells[sheet].get(place, "")

    def table(self, sheet, first_heading):
        """The rows under a heading, down to the first empty one, as lists of cells from it on."""
        cells = self.cells[sheet]
        top, left = position(cells, first_heading)
        right = max(column for row, column in cells if row == top)
        rows = takewhile(lambda row: (row, left) in cells, count(top + 1))
        return [[cells.get((row, column)) for column in range(left, right + 1)] for row in rows]

    def printed(self):
        """The tables of Result, as lists of rows that start with the table's headings."""
        cells, tables = self.cells["Result"], [[]]
        top, _ = position(cells, "Option")
        for number in range(top, top + 1 + result_lines.ROWS):
            *row, look = (cells.get((number, at + 1)) for at in range(len(result_lines.CELLS) + 1))
            if look == result_lines.HEADING:
                tables.append([])
            if any(row) and not str(look).startswith(result_lines.SMALL):
                tables[-1].append(row)
        return tables


def typed(detectors, environment, **top):
    """The changes that type a study into the blank template. Arguments are as for write_study."""
    book = example_book(blank=BLANK_TENDER) if "tender" in top else example_book()
    names, blank, changes = defined_names(book), _blank(book), defaultdict(dict)
    settings = {f"environment.{key}": value for key, value in environment.items()}
    for row, threat in enumerate(top.pop("threat", ()), 1):
        low, high = threat.get("loss_range", (None, None))
        cells = _flat(threat | {"loss_range": {"0": low, "1": high}}, "threat")
        for key, heading in layout.THREAT_COLUMNS.items():
            if (value := cells.get(key)) is not None:
                first, column = position(blank[layout.ENVIRONMENT], heading)
                shown = "; ".join(value) if isinstance(value, list) else value
                changes[layout.ENVIRONMENT][first + row, column] = shown
    for group, value in top.items():
        settings |= _flat(value, group)
    for key, value in settings.items():
        name = layout.cell_name(key)
        ends = (
            {f"{name}_low": value[0], f"{name}_high": value[1]}
            if isinstance(value, list)
            else {name: value}
        )
        for end, each in ends.items():
            changes[names[end][0]][names[end][1]] = each

    def put(sheet, row, key, value):
        heading = layout.label_of(key)
        top, column = position(blank[sheet], heading)
        changes[sheet][top + row, column] = _as_typed(value)

    points = count(1)
    for number, (name, keys) in enumerate(detectors.items(), 1):
        keys = _flat(keys, "detector")
        if isinstance(keys.get("detector.trial.false_alarms"), list):
            keys[layout.BY_DAY] = keys.pop("detector.trial.false_alarms")
        put("Start", number, layout.NAME, name)
        for key, value in keys.items():
            sheet = layout.sheet_of(key)
            if sheet in layout.TABLES:
                put(sheet, number, layout.NAME, name)
                put(sheet, number, key, value)
            elif key in (layout.OUTCOMES, layout.BY_DAY):
                changes[sheet] |= {(row, 2 + number): v for row, v in enumerate([name, *value], 5)}
            elif key in layout.ATTACK_HEADINGS:
                column = (1, 2, 24, 25)[list(layout.ATTACK_HEADINGS).index(key)]
                cells = [layout.ATTACK_HEADINGS[key][0], *value]
                changes[sheet] |= {(row, column): v for row, v in enumerate(cells, 5)}
            elif key == layout.DELAYS:
                cells = [f"{name} {layout.MINUTES}", *value]
                changes[sheet] |= {(row, 25 + number): v for row, v in enumerate(cells, 5)}
        for index in range(len(keys.get("detector.points.alpha", ()))):
            put("Points", row := next(points), layout.NAME, name)
            for key in set(keys) & set(layout.POINT_COLUMNS):
                put("Points", row, key, keys[key][index])
    return changes


def _as_typed(value):
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else value


def _flat(value, key):
    if not isinstance(value, dict):
        return {key: value}
    return {
        at: leaf
        for name, item in value.items()
        for at, leaf in _flat(item, f"{key}.{name}").items()
    }


@cache
def _blank(book):
    return stored_values(book)


@cache
def template_sheets(blank):
    return workbook_sheets(StudyValues(_example("starter"), EXAMPLES, Annotations(), blank))


@cache
def _template_engine(blank, skips_idle):
    return loaded(template_sheets(blank), skips_idle)


def _typed_into_a_template(changes, blank, skips_idle, sheets):
    """One engine serves every case, since it calculates only what a change reaches."""
    engine = _template_engine(blank, skips_idle)
    edits = [
        ((sheet.name, *at), value, sheet.cells.get(at, (None,))[0])
        for sheet in template_sheets(blank)
        for at, value in changes.get(sheet.name, {}).items()
    ]
    try:
        for cell, value, _ in edits:
            engine.set_value(*cell, None if value == "" else value)
        return values_of(engine, sheets)
    finally:
        for cell, _, was in edits:
            if isinstance(was, Formula):
                _template_engine.cache_clear()
            else:
                engine.set_value(*cell, None if was == "" else was)


def calculated_with(changes, book=TEMPLATE):
    """A blank workbook, or a list of sheets, with these cells changed, in the build's engine."""
    is_blank = isinstance(book, Blank)
    sheets = [copy(sheet) for sheet in (template_sheets(book) if is_blank else book)]
    for sheet in sheets:
        sheet.cells = sheet.cells | {
            at: (value, "") for at, value in changes.get(sheet.name, {}).items()
        }
    # The formulas that a build skips are those of Attacks, which are slow to calculate.
    skips_idle = layout.ATTACKS not in changes
    values = (
        _typed_into_a_template(changes, book, skips_idle, sheets)
        if is_blank
        else calculated(sheets, skips_idle)
    )
    names = {
        name: (sheet.name, position_of(place.partition("!")[2].replace("$", "")))
        for sheet in sheets
        for name, place in sheet.names.items()
        if ":" not in place
    }
    cells = {name: {at: v for at, v in own.items() if v != ""} for name, own in values.items()}
    return Shown(cells, names)


def named_value(name, changes, book=TEMPLATE):
    return calculated_with(changes, book)[name]
