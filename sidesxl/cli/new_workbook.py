"""sidesxl new STUDY.xlsx --from FILE...: a proposed study, typed into the blank workbook."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

from python_calamine import CalamineWorkbook

from sidesxl.files.package import opened_package, sheet_parts, with_parts
from sidesxl.fill.engine import has_engine
from sidesxl.fill.fill import filled_workbook, without_results
from sidesxl.fill.sheet_xml import SheetXml
from sidesxl.model.fields import YES_OR_NO
from sidesxl.readers.proposal import Proposal
from sidesxl.readers.study import layout


def as_workbook(proposal: Proposal, blank: bytes, file: str) -> bytes:
    """A copy of the blank workbook with the proposal's detectors and files typed in."""
    names = [(detector["name"],) for detector in proposal.detectors]
    tables: dict[str, tuple[str, Sequence[Sequence[Any]]]] = {
        layout.START: (layout.label_of(layout.NAME), names),
        layout.FILES: (layout.FILE_HEADINGS[0], list(_file_rows(proposal))),
    }
    book, changed = CalamineWorkbook.from_filelike(io.BytesIO(blank)), {}
    with opened_package(blank, file) as package:
        for name, (heading, rows) in tables.items():
            cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            top, left = next(
                (row, texts.index(heading) + 1)
                for row, texts in enumerate(cells, 1)
                if heading in texts
            )
            part = sheet_parts(package)[name]
            changed[part] = _typed(package.read(part), top + 1, left, rows)
    typed = with_parts(blank, changed)
    return filled_workbook(typed, file)[0] if has_engine() else without_results(typed, file)


def place_of(key: str) -> str:
    """Where the user fills in a dotted key."""
    sheet = layout.sheet_of(key)
    if key in layout.QUESTIONS:
        return f"the questions on {sheet}"
    name = key.removeprefix("detector.") if sheet == layout.FILES else f"'{layout.label_of(key)}'"
    return f"{name} on {sheet}"


def _typed(xml: bytes, top: int, left: int, rows: Sequence[Sequence[Any]]) -> bytes:
    sheet = SheetXml(xml)
    for row, values in enumerate(rows, top):
        for column, value in enumerate(values, left):
            text = YES_OR_NO[not value] if isinstance(value, bool) else value
            sheet.store((row, column), text or None)
    return sheet.to_bytes()


def _file_rows(proposal: Proposal) -> Iterator[tuple[str | None, str, Any]]:
    """The rows of the Files sheet. Any other key has its own empty cell on Start."""
    yield from ((None, f"truth.{key}", value) for key, value in proposal.truth.items())
    for detector in proposal.detectors:
        for kind, keys in detector.items():
            for key, value in keys.items() if isinstance(keys, dict) else ():
                if f"{kind}.{key}" in layout.FILE_KEYS:
                    yield detector["name"], f"{kind}.{key}", value
