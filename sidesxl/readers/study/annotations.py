"""The notes, columns and sheets that a user added to a study workbook, and its pages' inputs."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from sidesxl.errors import Problems
from sidesxl.files import read_input
from sidesxl.files.package import links_of, opened_package, parse, sheet_parts
from sidesxl.model.annotations import Anchor, Annotations
from sidesxl.readers.study import MAX_STUDY_BYTES, layout


def annotations_in(path: Path) -> Annotations:
    """The user's notes and own columns in a study that has loaded. A TOML study has none."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return Annotations()
    from sidesxl.readers.study.workbook import drafted

    content = read_input(path, MAX_STUDY_BYTES)
    draft = drafted(content, path.name, Problems())
    notes: dict[Anchor, list[str]] = defaultdict(list)
    left_behind = [f"the remark in {address}" for address in draft.stray_remarks]
    with opened_package(content, path.name) as package:
        for sheet, part in sheet_parts(package).items():
            if sheet not in draft.our_sheets:
                left_behind.append(f"the sheet {sheet}")
                continue
            for cell, text in _notes(package, part):
                if anchor := draft.anchors.get(f"{sheet}!{cell}"):
                    notes[anchor].append(text)
                else:
                    left_behind.append(f"the note on {sheet}!{cell}")
    for anchor, text in draft.remarks:
        notes[anchor].append(text)
    joined = {anchor: "\n".join(texts) for anchor, texts in notes.items()}
    return Annotations(joined, draft.own_columns, tuple(left_behind), _on_pages(content, path.name))


def _on_pages(content: bytes, file: str) -> dict[str, list[Any]]:
    """The values down each of `layout.ON_PAGES` that the workbook has, with None for no value."""
    from sidesxl.fill.book import Book
    from sidesxl.fill.references import References

    book, found = Book(content, file), {}
    for name in layout.ON_PAGES:
        if ("", name) in book.names and (area := References(book).named_area(name)):
            rows = range(area.top, area.bottom + 1)
            values = (book.values(area.sheet).get((row, area.left)) for row in rows)
            found[name] = [each if isinstance(each, str | float) else None for each in values]
    return found


def _notes(package: ZipFile, sheet_part: str) -> Iterator[tuple[str, str]]:
    """Each note's cell and text. Excel also stores a threaded comment as a note.

    See https://ecma-international.org/publications-and-standards/standards/ecma-376/
    """
    for kind, part in links_of(package, sheet_part).values():
        if kind == "comments":
            for note in parse(package.read(part)).iterfind(".//{*}comment"):
                yield note.get("ref"), "".join(t.text or "" for t in note.iterfind(".//{*}t"))
