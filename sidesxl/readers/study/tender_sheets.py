"""A workbook's Criteria, Marks and Clarifications, as the keys of a tender and of its bids."""

from collections.abc import Iterator, Mapping
from typing import Any

from sidesxl.model.annotations import Anchor
from sidesxl.model.fields import YES_NO
from sidesxl.readers.study import layout
from sidesxl.readers.study.draft import Draft, Record, is_empty
from sidesxl.readers.study.input_cells import InputCell, Rows
from sidesxl.readers.study.messages import Place
from sidesxl.text.names import folded

_KEYS = {"moderated": "moderated", "unit_price": "unit_prices", "reason": "reasons"}
"""The key that each of these columns of Marks gives."""


def read_tender(draft: Draft, sheets: Mapping[str, Rows], own_words: Mapping[str, Any]) -> None:
    """Add a tender's lists, and the testers' words, to a draft whose detectors have been listed."""
    keys = (*layout.CRITERION_COLUMNS, layout.REQUIREMENTS, *layout.ITEM_COLUMNS)
    for record in _records(draft, sheets, layout.CRITERIA, {k: layout.label_of(k) for k in keys}):
        _read_requirement(draft, record)
        item = Record({key: record.pop(key) for key in layout.ITEM_COLUMNS if key in record})
        item.remarks = {}
        for name, entry in (("criterion", record), ("item", item)):
            if not is_empty(entry):
                _read_entry(draft, entry, draft.given.setdefault("tender", {}), ("tender", name))
    for record in _records(draft, sheets, layout.MARKS, layout.MARK_HEADINGS):
        _read_mark(draft, record)
    headings = {key: layout.label_of(key) for key in (layout.NAME, *layout.CLARIFICATION_COLUMNS)}
    for record in _records(draft, sheets, layout.CLARIFICATIONS, headings):
        bidder = record.pop(layout.NAME)
        if not is_empty(record) and (bid := draft.detector_named(bidder)) is not None:
            place = ("detector", bid, "clarification")
            _read_entry(draft, record, draft.given["detector"][bid], place, draft.names[bid])
    if "tender" in draft.given:
        draft.given["tender"] |= own_words
        draft.places.setdefault(("tender", "price_weight"), f"{layout.RULES}: weight of price")


def _records(
    draft: Draft, sheets: Mapping[str, Rows], sheet: str, headings: Mapping[str, str]
) -> Iterator[Record]:
    rows = sheets.get(sheet, ())
    texts = {cell.text for row in rows for cell in row}
    # A workbook of 0.2.0 lacks these columns, and none of its own is one of them misspelt.
    newer = (*layout.ITEM_COLUMNS, *layout.FURTHER_MARKS, "moderated", "unit_price")
    if not any(headings[key] in texts for key in newer if key in headings):
        headings = {key: text for key, text in headings.items() if key not in newer}
    return draft.records(rows, headings, sheet) if rows else iter(())


def _read_requirement(draft: Draft, record: Record) -> None:
    cell = record.pop(layout.REQUIREMENTS, None)
    if cell and cell.value is not None:
        draft.append(layout.REQUIREMENTS, cell, cell.value)


def _read_entry(
    draft: Draft, record: Record, holder: dict[str, Any], place: Place, bid: str = ""
) -> None:
    """Add a row to the list of tables at `place`, which `holder` has."""
    entries = holder.setdefault(str(place[-1]), [])
    for key, cell in record.items():
        field = layout.input_of(key)
        draft.places[*place, len(entries), field.name] = f"{cell.address}: {field.label.lower()}"
        draft.anchors[cell.address] = Anchor(key, bid, len(entries))
    filled = {key: cell.value for key, cell in record.items() if cell.value is not None}
    entries.append({layout.input_of(key).name: value for key, value in filled.items()})
    draft.keep_remarks(record, next(iter(record.values())))


def _read_mark(draft: Draft, record: Record) -> None:
    name, item = record.pop(layout.NAME), record.pop("item", None)
    given = {column: cell for column, cell in record.items() if cell.value is not None}
    if not given or (detector := draft.detector_named(name)) is None:
        return
    first = next(iter(given.values()))
    if not item or item.value is None:
        draft.complain(first, "needs the criterion, the requirement or the item that it is for.")
        return
    text, cells = str(item.value), dict[str, list[InputCell]]()
    for column, cell in given.items():
        key = _kind_of(draft, text, cell) if column == "value" else _KEYS.get(column, "marks")
        cells.setdefault(key, []).append(cell)
    for key, (cell, *more) in cells.items():
        entries = draft.given["detector"][detector].setdefault(key, {})
        if text in entries:
            draft.complain(item, f"'{text}' is given twice.")
        entries[text] = [each.value for each in (cell, *more)] if more else cell.value
        draft.places["detector", detector, key, text] = f"{cell.address}: '{text}'"
        for at, each in enumerate((cell, *more)):
            anchor = Anchor(f"detector.{key}.{folded(text)}", draft.names[detector], at)
            draft.anchors[each.address] = anchor
    draft.keep_remarks(record, first)


def _kind_of(draft: Draft, item: str, cell: InputCell) -> str:
    """The key for a cell of Marks: "meets" for a requirement or a word such as yes, or "marks"."""
    required = draft.given.get("tender", {}).get("requirements", ())
    word = folded(str(cell.value))
    is_an_answer = folded(item) in map(folded, map(str, required))
    return "meets" if is_an_answer or (word in YES_NO and word.isalpha()) else "marks"
