"""A workbook's Criteria and Marks, as the keys of a tender and of its bids."""

from collections.abc import Mapping

from sidesxl.model.annotations import Anchor
from sidesxl.model.fields import YES_NO
from sidesxl.readers.study import layout
from sidesxl.readers.study.draft import Draft, Record, is_empty
from sidesxl.readers.study.input_cells import InputCell, Rows
from sidesxl.text.names import folded


def read_tender(draft: Draft, sheets: Mapping[str, Rows]) -> None:
    """Add the Criteria and Marks sheets to a draft whose detectors have been listed."""
    keys = (*layout.CRITERION_COLUMNS, layout.REQUIREMENTS)
    headings = {key: layout.label_of(key) for key in keys}
    if rows := sheets.get(layout.CRITERIA):
        for record in draft.records(rows, headings, layout.CRITERIA):
            _read_requirement(draft, record)
            if not is_empty(record):
                _read_criterion(draft, record)
    if rows := sheets.get(layout.MARKS):
        for record in draft.records(rows, layout.MARK_HEADINGS, layout.MARKS):
            _read_mark(draft, record)
    if "tender" in draft.given:
        draft.places.setdefault(("tender", "price_weight"), f"{layout.RULES}: weight of price")


def _read_requirement(draft: Draft, record: Record) -> None:
    cell = record.pop(layout.REQUIREMENTS, None)
    if cell and cell.value is not None:
        draft.append(layout.REQUIREMENTS, cell, cell.value)


def _read_criterion(draft: Draft, record: Record) -> None:
    criteria = draft.given.setdefault("tender", {}).setdefault("criterion", [])
    place = ("tender", "criterion", len(criteria))
    for key, cell in record.items():
        field = layout.input_of(key)
        draft.places[*place, field.name] = f"{cell.address}: {field.label.lower()}"
        draft.anchors[cell.address] = Anchor(key, item=len(criteria))
    filled = {key: cell.value for key, cell in record.items() if cell.value is not None}
    criteria.append({layout.input_of(key).name: value for key, value in filled.items()})
    draft.keep_remarks(record, next(iter(record.values())))


def _read_mark(draft: Draft, record: Record) -> None:
    name, item, value, reason = (record.get(key) for key in layout.MARK_HEADINGS)
    given = [cell for cell in (value, reason) if cell and cell.value is not None]
    if not (name and given) or (detector := draft.detector_named(name)) is None:
        return
    if not item or item.value is None:
        draft.complain(given[0], "needs the criterion or the requirement that it is for.")
        return
    text, keys = str(item.value), draft.given["detector"][detector]
    for cell in given:
        key = "reasons" if cell is reason else _kind_of(draft, text, cell)
        if text in keys.setdefault(key, {}):
            draft.complain(item, f"'{text}' is given twice.")
        keys[key][text] = cell.value
        draft.places["detector", detector, key, text] = f"{cell.address}: '{text}'"
        draft.anchors[cell.address] = Anchor(
            f"detector.{key}.{folded(text)}", draft.names[detector]
        )
    draft.keep_remarks(record, given[0])


def _kind_of(draft: Draft, item: str, cell: InputCell) -> str:
    """The key for a cell of Marks: "meets" for a requirement or a word such as yes, or "marks"."""
    required = draft.given.get("tender", {}).get("requirements", ())
    word = folded(str(cell.value))
    is_an_answer = folded(item) in map(folded, map(str, required))
    return "meets" if is_an_answer or (word in YES_NO and word.isalpha()) else "marks"
