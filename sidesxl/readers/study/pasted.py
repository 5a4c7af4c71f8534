"""The sheets with a column for each detector: a row an attack, or a row a day."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from sidesxl.model.kinds import Trial
from sidesxl.model.outcomes import OutcomeWords, outcome_key
from sidesxl.readers.study import layout
from sidesxl.readers.study.draft import Draft
from sidesxl.readers.study.input_cells import Row, Rows
from sidesxl.readers.trials.names import TECHNIQUE_HEADINGS
from sidesxl.text.names import folded


def _table(draft: Draft, rows: Rows) -> tuple[Row, Rows, dict[int, int]]:
    """The headings, the rows below them, and the column of each detector that has an entry."""
    names = [folded(name) for name in draft.names]
    for top, headings in enumerate(rows):
        if any(cell.text and folded(cell.text) in names for cell in headings):
            body = rows[top + 1 :]
            break
    else:
        return [], [], {}
    columns: dict[int, int] = {}
    for at, heading in enumerate(headings):
        if heading.text and folded(heading.text) in names:
            if (detector := names.index(folded(heading.text))) in columns:
                draft.complain(heading, f"the heading '{heading.text}' appears twice.")
            columns[detector] = at
    used = {d: at for d, at in columns.items() if _values(body, at)}
    return headings, body, used


def _keep_own_columns(
    draft: Draft, sheet: str, headings: Row, body: Rows, read: list[int | None]
) -> None:
    draft.own_columns[sheet] = {
        heading.text or f"Column {heading.column}": [row[at].stored for row in body]
        for at, heading in enumerate(headings)
        if at not in read and any(row[at].text for row in body)
    }


def read_attacks(draft: Draft, rows: Rows, own_words: dict[str, list[str]]) -> None:
    """Gives each detector that has a column its outcomes, and the attacks' names and kinds."""
    headings, body, columns = _table(draft, rows)
    names, categories, techniques = (
        _column_of(headings, choices)
        for choices in (*layout.ATTACK_HEADINGS.values(), TECHNIQUE_HEADINGS)
    )
    body = [
        row
        for row in body
        if any(_values([row], at) for at in (names, categories, *columns.values()))
    ]
    _keep_own_columns(
        draft, layout.ATTACKS, headings, body, [names, categories, techniques, *columns.values()]
    )
    _read_outcomes(draft, body, columns, own_words)
    for detector in columns:
        trial = draft.given["detector"][detector]["trial"]
        trial |= _descriptions(body, names, categories, techniques) | own_words
    for key, at in zip(layout.ATTACK_HEADINGS, (names, categories), strict=True):
        if at is not None:
            for number, row in enumerate(body):
                draft.mark(key, row[at], None, number)


def _column_of(headings: Row, choices: Iterable[str]) -> int | None:
    texts = [folded(cell.text) for cell in headings]
    return next((texts.index(text) for text in map(folded, choices) if text in texts), None)


def _values(body: Rows, at: int | None) -> list[Any]:
    """The values of a column, or none if it is absent or empty."""
    values = [] if at is None else [row[at].value for row in body]
    return values if any(value is not None for value in values) else []


def _read_outcomes(
    draft: Draft, body: Rows, columns: dict[int, int], own_words: dict[str, list[str]]
) -> None:
    """Adds each detector's outcomes, and complains once of each unknown word."""
    known = set(OutcomeWords(Trial.model_construct(None, **own_words)).meanings)
    unknown = set()
    for detector, at in columns.items():
        for cell in (row[at] for row in body):
            outcome = "" if cell.value is None else str(cell.value)
            draft.append(layout.OUTCOMES, cell, outcome, detector)
            if outcome_key(outcome) not in known and outcome not in unknown:
                draft.complain(cell, f"'{outcome[:40]}' {layout.UNKNOWN_OUTCOME}")
                unknown.add(outcome)


def _descriptions(
    body: Rows, names: int | None, categories: int | None, techniques: int | None
) -> dict[str, list[Any]]:
    """A trial's keys that describe its attacks. Equal names are what pairs the detectors."""
    named = zip_longest(body, _values(body, names))
    lists = {
        "attacks": [name or f"Row {row[0].row}" for row, name in named],
        "categories": _values(body, categories),
        "techniques": _values(body, techniques),
    }
    return {key: values for key, values in lists.items() if values}


def read_days(draft: Draft, rows: Rows) -> None:
    """Gives each detector that has a column its false alarms on each day."""
    headings, body, columns = _table(draft, rows)
    totals = {folded(text) for text in layout.TOTAL_ROWS}
    for row in body:
        if folded(row[0].text) in totals:
            draft.complain(row[0], layout.TOTAL_ROW)
    days = 0
    for detector, at in columns.items():
        last = max(number for number, row in enumerate(body, 1) if row[at].value is not None)
        days = max(days, last)
        for cell in (row[at] for row in body[:last]):
            if cell.value is None:
                draft.complain(cell, layout.MISSING_DAY)
                break
            draft.append(layout.BY_DAY, cell, cell.value, detector)
    _keep_own_columns(draft, layout.DAYS, headings, body[:days], list(columns.values()))
