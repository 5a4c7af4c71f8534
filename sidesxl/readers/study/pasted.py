"""The sheets with a column for each detector: a row an attack, or a row a day."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from sidesxl.model.kinds import Trial
from sidesxl.model.outcomes import MINUTES_HEADINGS, OutcomeWords, outcome_key
from sidesxl.readers.study import layout
from sidesxl.readers.study.draft import Draft
from sidesxl.readers.study.input_cells import Row, Rows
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
    """Gives each detector that has a column its outcomes, and what else is said of the attacks."""
    headings, body, columns = _table(draft, rows)
    described = {key: _column_of(headings, each) for key, each in layout.ATTACK_HEADINGS.items()}
    minutes = {
        d: _column_of(headings, [f"{draft.names[d]} {words}" for words in MINUTES_HEADINGS])
        for d in columns
    }
    words = OutcomeWords(Trial.model_construct(None, **own_words))
    body = _attacks(headings, body, list(described.values()), list(columns.values()), words)
    read = [*described.values(), *columns.values(), *minutes.values()]
    _keep_own_columns(draft, layout.ATTACKS, headings, body, read)
    _read_outcomes(draft, body, columns, words)
    for detector in columns:
        trial = draft.given["detector"][detector].setdefault("trial", {})
        trial |= _descriptions(body, described) | own_words
        if (at := minutes[detector]) is not None and _values(body, at):
            for cell in (row[at] for row in body):
                draft.append(layout.DELAYS, cell, cell.value, detector)
    for key, at in described.items():
        if at is not None:
            for number, row in enumerate(body):
                draft.mark(key, row[at], None, number)


def _attacks(
    headings: Row, body: Rows, described: list[int | None], outcomes: list[int], words: OutcomeWords
) -> Rows:
    """The rows that are attacks. Subheadings and totals are set aside, as they are in a file."""
    if not outcomes:
        return [row for row in body if any(_values([row], at) for at in described)]
    places = dict(zip(("name", "category", "technique", "incident"), described, strict=True))

    def texts(at: int) -> list[str]:
        return ["" if row[at].value is None else str(row[at].value) for row in body]

    details = {key: texts(at) for key, at in places.items() if at is not None}
    details["first"] = ["" if 0 in outcomes else row[0].text for row in body]
    found = rows_of_attacks(details, {headings[at].text: texts(at) for at in outcomes}, words)
    return [body[row] for row in found]


def rows_of_attacks(
    details: Mapping[str, Sequence[str]], outcomes: Mapping[str, Sequence[str]], words: OutcomeWords
) -> list[int]:
    """The positions of a table's attacks. `outcomes` are by heading, and `details` by use."""
    import polars as pl

    from sidesxl.readers.table import ROW, Wanted
    from sidesxl.readers.trials.table import attacks_among

    judged = [Wanted(f"outcome {heading}", (heading,)) for heading in outcomes]
    columns = {**details, **{each.key: outcomes[each.names[0]] for each in judged}}
    wanted = [*(Wanted(key, (key,)) for key in ("name", "first", "technique")), *judged]
    frame = pl.DataFrame({key: list(cells) for key, cells in columns.items()}).with_row_index(ROW)
    attacks, _ = attacks_among(
        frame, wanted, judged, words, lambda frame, which, _: frame.filter(~which)
    )
    return attacks[ROW].to_list()


def _column_of(headings: Row, choices: Iterable[str]) -> int | None:
    texts = [folded(cell.text) for cell in headings]
    return next((texts.index(text) for text in map(folded, choices) if text in texts), None)


def _values(body: Rows, at: int | None) -> list[Any]:
    """The values of a column, or none if it is absent or empty."""
    values = [] if at is None else [row[at].value for row in body]
    return values if any(value is not None for value in values) else []


def _read_outcomes(draft: Draft, body: Rows, columns: dict[int, int], words: OutcomeWords) -> None:
    """Adds each detector's outcomes, and complains once of each unknown word."""
    unknown = set()
    for detector, at in columns.items():
        for cell in (row[at] for row in body):
            outcome = "" if cell.value is None else str(cell.value)
            draft.append(layout.OUTCOMES, cell, outcome, detector)
            if outcome_key(outcome) not in words.meanings and outcome not in unknown:
                draft.complain(cell, f"'{outcome[:40]}' {layout.UNKNOWN_OUTCOME}")
                unknown.add(outcome)


def _descriptions(body: Rows, described: dict[str, int | None]) -> dict[str, list[Any]]:
    """A trial's keys that describe its attacks. Equal names are what pairs the detectors."""
    lists = {layout.cell_name(key): _values(body, at) for key, at in described.items()}
    named = zip_longest(body, lists["attacks"])
    lists["attacks"] = [name or f"Row {row[0].row}" for row, name in named]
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
