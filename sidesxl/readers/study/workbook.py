"""A study written as a workbook. Inputs are found by their labels, wherever they have moved."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from sidesxl.errors import InputError, Problems, did_you_mean
from sidesxl.files import STARTER
from sidesxl.model.annotations import Anchor
from sidesxl.model.study import EXAMPLE_MARK
from sidesxl.readers.study import layout, released
from sidesxl.readers.study.draft import Draft, Record, is_empty, words_in
from sidesxl.readers.study.input_cells import InputCell, Rows, read_input_sheets
from sidesxl.readers.study.messages import Locate
from sidesxl.readers.study.pasted import read_attacks, read_days
from sidesxl.readers.study.tender_sheets import read_tender
from sidesxl.readers.study.toml import parse_toml
from sidesxl.text.names import folded

_THREAT_HEADINGS = set(layout.THREAT_COLUMNS.values())


def parse_workbook(content: bytes, file: str, problems: Problems) -> tuple[dict[str, Any], Locate]:
    """A study's keys, and a function that finds the cell of each.

    A workbook with nothing typed in it shows the example, so it reads as the example too.
    """
    draft = drafted(content, file, problems)
    if draft.given == {"environment": {}, "detector": []} and not problems:
        given, locate = parse_toml(STARTER.read_bytes(), file)
        return given | {"report": {"classification": EXAMPLE_MARK}}, locate
    return draft.given, draft.locate


def drafted(content: bytes, file: str, problems: Problems) -> Draft:
    """Everything that is typed on the input sheets, of today's layout or a released one."""
    sheets, draft = read_input_sheets(content, file, problems), Draft(file, problems)
    if _is_of_todays_layout(sheets):
        _read(draft, sheets)
    elif layout.ENVIRONMENT in sheets and layout.DETECTORS in sheets:
        draft.our_sheets = released.SHEETS
        _read_settings(draft, sheets, layout.ENVIRONMENT, released.SETTINGS)
        _list_detectors(draft, sheets, layout.DETECTORS, released.DETECTOR_COLUMNS)
        _read_points(draft, sheets, released.POINT_COLUMNS)
    else:
        raise InputError(f"{file}: has no {layout.START} sheet of ours. Begin with 'sidesxl new'.")
    return draft


def _is_of_todays_layout(sheets: Mapping[str, Rows]) -> bool:
    """Whether Start is our sheet, and not one that a user added to a workbook of 0.1.0."""
    texts = (cell.text for row in sheets.get(layout.START, ()) for cell in row)
    has_ours = {layout.START, layout.EVIDENCE, layout.FILES, layout.POLICY} <= sheets.keys()
    return has_ours or any(text in layout.QUESTIONS.values() for text in texts)


def _labels(keys: Iterable[str]) -> dict[str, str]:
    return {key: layout.label_of(key) for key in keys}


def _read(draft: Draft, sheets: Mapping[str, Rows]) -> None:
    _read_questions(draft, sheets[layout.START])
    _read_threats(draft, sheets.get(layout.ENVIRONMENT, ()))
    own_words: dict[str, list[str]] = {}
    for sheet, form in layout.FORMS.items():
        labels = _labels(key for keys in form.values() for key in keys)
        own_words |= _read_settings(draft, sheets, sheet, labels)
    _list_detectors(draft, sheets, layout.START, _labels(layout.TABLES[layout.START]))
    for sheet in (layout.DETECTORS, layout.EVIDENCE):
        _describe_detectors(draft, sheets, sheet)
    _read_points(draft, sheets, _labels(layout.POINT_COLUMNS))
    _read_files(draft, sheets)
    read_tender(draft, sheets, own_words)
    read_attacks(draft, sheets.get(layout.ATTACKS, ()), own_words)
    read_days(draft, sheets.get(layout.DAYS, ()))


def _records(
    draft: Draft, sheets: Mapping[str, Rows], sheet: str, headings: Mapping[str, str]
) -> list[Record]:
    """The filled rows of a sheet's table. A sheet that was deleted or emptied has none."""
    records = draft.records(sheets[sheet], headings, sheet) if sheets.get(sheet) else ()
    return [record for record in records if not is_empty(record)]


def _read_questions(draft: Draft, rows: Rows) -> None:
    question, answer = layout.QUESTION_HEADINGS
    headings = next((row for row in rows if answer in (cell.text for cell in row)), ())
    at = {cell.text: cell.column - 1 for cell in headings}
    for key, text in layout.QUESTIONS.items():
        asked = (row for row in rows if question in at and row[at[question]].text == text)
        if not (row := next(asked, None)):
            raise InputError(f"{draft.file}, {layout.START}: has lost the question '{text}'.")
        if key == layout.LOSS_RANGE:
            _read_ends(draft, key, row[at[answer] : at[answer] + 2])
        else:
            draft.put(key, row[at[answer]])


def _read_threats(draft: Draft, rows: Rows) -> None:
    """Reads the table above the settings. A workbook of 0.2.0 has none."""
    first, setting = layout.THREAT_COLUMNS["threat.name"], layout.SETTING_HEADINGS[0]
    rows = list(takewhile(lambda row: setting not in (cell.text for cell in row), rows))
    if not any(cell.text == first for row in rows for cell in row):
        return
    # The sheet's own hint stands beside the table, under no heading.
    width = max(cell.column for row in rows for cell in row if cell.text in _THREAT_HEADINGS)
    records = draft.records(
        [row[:width] for row in rows], layout.THREAT_COLUMNS, layout.ENVIRONMENT
    )
    for item, record in enumerate(record for record in records if not is_empty(record)):
        threat: dict[str, Any] = {}
        draft.given.setdefault("threat", []).append(threat)
        for key, cell in record.items():
            field = layout.input_of(key.rstrip(".01"))
            place = f"{cell.address}: {field.label.lower()}"
            draft.places.setdefault(("threat", item, field.name), place)
            draft.anchors[cell.address] = Anchor(key, item=item)
            if cell.value is None:
                continue
            if field.name == "loss_range":
                threat.setdefault(field.name, []).append(cell.value)
            else:
                threat[field.name] = words_in(cell) if field.is_list else cell.value


def _read_ends(draft: Draft, key: str, ends: Sequence[InputCell]) -> None:
    filled = [end for end in ends if end.value is not None]
    for item, end in enumerate(ends):
        draft.mark(key, end, None, item)
    if len(filled) == 1:
        draft.complain(filled[0], "a range needs both its ends.")
    else:
        for end in filled:
            draft.append(key, end, end.value)


def _read_settings(
    draft: Draft, sheets: Mapping[str, Rows], sheet: str, labels: Mapping[str, str]
) -> dict[str, list[str]]:
    """Reads a sheet of labels and values. Returns any words of the red team's own for outcomes."""
    own_words = {}
    for key, record, value, ends in _settings(draft, sheets.get(sheet), sheet, labels):
        if key in layout.WORD_LISTS:
            draft.mark(key, value, None)
            own_words[layout.cell_name(key)] = words_in(value)
        elif key not in layout.RANGES:
            draft.put(key, value)
        _read_range(draft, key, [end for end in ends if end])
        draft.keep_remarks(record, ends[0] if key in layout.RANGES and ends[0] else value)
    return {name: words for name, words in own_words.items() if words}


def _settings(
    draft: Draft, rows: Rows | None, sheet: str, labels: Mapping[str, str]
) -> Iterator[tuple[str, Record, InputCell, list[InputCell | None]]]:
    """Each known setting's key, row, value and ends of a range. Complains of any other."""
    known = {folded(layout.cell_name(key)): key for key in labels if key not in layout.RANGES}
    known |= {folded(label): key for key, label in labels.items()}
    headings, seen = layout.SETTING_HEADINGS[: 4 if sheet == layout.ENVIRONMENT else 2], set()
    for record in draft.records(rows, {h: h for h in headings}, sheet) if rows else ():
        label, value, *ends = (record.get(heading) for heading in headings)
        if not (label and value and label.text):
            continue
        if not (key := known.get(folded(label.text))):
            if value.value is not None:
                hint = did_you_mean(label.text, labels.values())
                draft.complain(label, f"'{label.text}' is not a known setting. {hint}")
            continue
        if key in seen:
            draft.complain(label, f"'{label.text}' appears twice.")
        seen.add(key)
        yield key, record, value, ends


def _read_range(draft: Draft, key: str, ends: Sequence[InputCell]) -> None:
    filled = [end for end in ends if end.value is not None]
    if (ranged := key.replace("environment", "ranges")) not in layout.RANGES:
        if filled:
            draft.complain(filled[0], f"{layout.input_of(key).label.lower()} takes no range.")
    elif filled or key == ranged:
        _read_ends(draft, ranged, ends)


def _list_detectors(
    draft: Draft, sheets: Mapping[str, Rows], sheet: str, headings: Mapping[str, str]
) -> None:
    for detector, record in enumerate(_records(draft, sheets, sheet, headings)):
        draft.given["detector"].append({})
        draft.places["detector", detector] = record[layout.NAME].address
        draft.put(layout.NAME, record[layout.NAME], detector)
        for key, cell in record.items():
            draft.put(key, cell, detector)
        draft.keep_remarks(record, record[layout.NAME])


def _describe_detectors(draft: Draft, sheets: Mapping[str, Rows], sheet: str) -> None:
    seen = set()
    for record in _records(draft, sheets, sheet, _labels(layout.TABLES[sheet])):
        name = record.pop(layout.NAME)
        if (detector := draft.detector_named(name)) is None:
            continue
        if detector in seen:
            draft.complain(name, f"'{name.text}' has two rows. Keep one.")
        seen.add(detector)
        draft.anchors[name.address] = Anchor(layout.NAME, draft.names[detector])
        draft.keep_remarks(record, name)
        for key, cell in record.items():
            draft.put(key, cell, detector)


def _read_points(draft: Draft, sheets: Mapping[str, Rows], headings: Mapping[str, str]) -> None:
    for record in _records(draft, sheets, layout.POINTS, headings):
        if (detector := draft.detector_named(record.pop(layout.NAME))) is None:
            continue
        for key, cell in record.items():
            if cell.value is not None:
                draft.append(key, cell, cell.value, detector)
            elif key != "detector.points.threshold":
                draft.complain(cell, f"{headings[key].lower()} is missing.")
        draft.keep_remarks(record, next(iter(record.values())))


def _read_files(draft: Draft, sheets: Mapping[str, Rows]) -> None:
    known, seen = {folded(name): key for name, key in layout.FILE_KEYS.items()}, set()
    headings = layout.FILE_HEADINGS
    for record in _records(draft, sheets, layout.FILES, {h: h for h in headings}):
        if len(record) < len(headings):
            raise InputError(f"{draft.file}, {layout.FILES}: needs {', '.join(headings)}.")
        owner, name, value = (record[heading] for heading in headings)
        if not (key := known.get(folded(name.text))):
            hint = did_you_mean(name.text, layout.FILE_KEYS)
            draft.complain(name, f"'{name.text}' is not a known key. {hint}")
            continue
        detector = None
        if key.startswith("detector.") and (detector := draft.detector_named(owner)) is None:
            continue
        if (key, detector) in seen:
            draft.complain(name, f"'{name.text}' is given twice.")
        seen.add((key, detector))
        draft.put(key, value, detector)
        draft.keep_remarks(record, value)
