"""The sheets with a column for each detector: a row an attack, or a row a day."""

from sidesxl.model.kinds import Trial
from sidesxl.model.outcomes import OutcomeWords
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
    used = {d: at for d, at in columns.items() if any(row[at].value is not None for row in body)}
    return headings, body, used


def _keep_own_columns(draft: Draft, sheet: str, headings: Row, body: Rows, read: list[int]) -> None:
    draft.own_columns[sheet] = {
        heading.text or f"Column {heading.column}": [row[at].stored for row in body]
        for at, heading in enumerate(headings)
        if at not in read and any(row[at].text for row in body)
    }


def read_attacks(draft: Draft, rows: Rows, own_words: dict[str, list[str]]) -> None:
    """Gives each detector that has a column its outcomes, and the attacks' names and kinds."""
    headings, body, columns = _table(draft, rows)
    texts = [folded(cell.text) for cell in headings]
    names, categories, techniques = (
        next((texts.index(folded(text)) for text in choices if folded(text) in texts), None)
        for choices in (*layout.ATTACK_HEADINGS.values(), TECHNIQUE_HEADINGS)
    )
    read = [at for at in (names, categories, *columns.values()) if at is not None]
    body = [row for row in body if any(row[at].value is not None for at in read)]
    read += [] if techniques is None else [techniques]
    _keep_own_columns(draft, layout.ATTACKS, headings, body, read)
    words, unknown = OutcomeWords(Trial.model_construct(None, **own_words)), set()
    for detector, at in columns.items():
        for row in body:
            outcome = "" if row[at].value is None else str(row[at].value)
            draft.append(layout.OUTCOMES, row[at], outcome, detector)
            try:
                words.meaning(outcome)
            except ValueError:
                if outcome not in unknown:
                    draft.complain(row[at], f"'{outcome[:40]}' {layout.UNKNOWN_OUTCOME}")
                unknown.add(outcome)
        trial = draft.given["detector"][detector]["trial"]
        # Equal names are what pairs the detectors.
        trial["attacks"] = [
            (None if names is None else row[names].value) or f"Row {row[0].row}" for row in body
        ]
        if categories is not None and any(row[categories].value is not None for row in body):
            trial["categories"] = [row[categories].value for row in body]
        if techniques is not None and any(row[techniques].value is not None for row in body):
            trial["techniques"] = [row[techniques].value for row in body]
        trial |= own_words
    for key, at_ in zip(layout.ATTACK_HEADINGS, (names, categories), strict=True):
        for number, row in enumerate(body if at_ is not None else ()):
            draft.mark(key, row[at_ or 0], None, number)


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
