"""What a user's file is, going by its headings and its first rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path
from typing import Any

import polars as pl

from sidesxl.errors import InputError
from sidesxl.model.outcomes import OutcomeWords
from sidesxl.model.table_keys import OwnOutcomeWords, TableFile
from sidesxl.progress import silently
from sidesxl.readers.alerts.flows import FLOW_FIELDS, is_bare_unsw
from sidesxl.readers.alerts.lines import line_form_of
from sidesxl.readers.alerts.products import ECS, PRODUCTS, TIME_HEADINGS, WAZUH_5
from sidesxl.readers.table import TableReader, Wanted, is_text, possible_headings
from sidesxl.readers.table.fields import has_all
from sidesxl.readers.table.stream import opening_text
from sidesxl.readers.trials.tools import TOOLS

_DISPOSITIONS = ("disposition", "resolution", "close code", "closure code", "verdict")
_NO_DETECTOR = r"(?i)^(id|no\.?|#|number|step|row|index|weight|n|count|time|timestamp)$|[ _]id$"
_MOST_COLUMNS = 40


class Use(StrEnum):
    """The key of a study that a file belongs under."""

    WINDOWS = auto()
    FLOWS = auto()
    ALERTS = auto()
    TICKETS = auto()
    TRIAL = auto()
    SCORES = auto()


@dataclass(frozen=True)
class Recognised:
    """A file, what it is, and the keys that a study needs to read it."""

    path: Path
    use: Use
    title: str
    keys: dict[str, Any] = field(default_factory=dict)
    detectors: tuple[str, ...] = ()
    """In a table with a column for each detector, their headings."""


def recognise(path: Path) -> Recognised:
    """Tells what a file is. Raises InputError if it is nothing that a study can use."""
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    rows = possible_headings(path)
    if found := _of_a_product(path, rows) or _of_a_plain_table(path, rows):
        return found
    headings = [text.strip()[:30] for text in max(rows, key=len, default=[]) if text.strip()]
    seen = f" It starts with: {', '.join(headings[:8])}." if headings else ""
    raise InputError(
        f"{path.name}: is no export, log or table that sidesxl knows.{seen} A table of attacks "
        "needs a start and an end, and a table of alerts a time. For other headings, write the "
        "study by hand and name them there."
    )


def _of_a_product(path: Path, rows: Sequence[Sequence[str]]) -> Recognised | None:
    for name, tool in TOOLS.items():
        if name != "table" and has_all(rows, tool.marks):
            return Recognised(path, Use.WINDOWS, tool.title, {"format": name})
    ends = [FLOW_FIELDS[key][0] for key in ("start", "source", "destination_port")]
    if has_all(rows, ["label", *ends]) or is_bare_unsw(path):
        return Recognised(path, Use.FLOWS, "labelled flows")
    for name, product in (*PRODUCTS.items(), ("wazuh", WAZUH_5), ("suricata", ECS)):
        if name != "table" and has_all(rows, product.marks):
            return Recognised(path, Use.ALERTS, product.title, {"format": name})
    opening = opening_text(path).lstrip() if is_text(path) else ""
    if opening.startswith("#separator") and "\tnote\t" in opening:
        return Recognised(path, Use.ALERTS, PRODUCTS["zeek"].title, {"format": "zeek"})
    if line_form_of(opening, "snort"):
        # Only Suricata writes the year in full.
        is_suricata = opening[6:10].isdigit() or "suricata" in opening[:200].lower()
        name = "suricata" if is_suricata else "snort"
        return Recognised(path, Use.ALERTS, PRODUCTS[name].title, {"format": name})
    return None


def _of_a_plain_table(path: Path, rows: Sequence[Sequence[str]]) -> Recognised | None:
    if has_all(rows, TOOLS["table"].marks):
        return Recognised(path, Use.WINDOWS, TOOLS["table"].title)
    closed = _heading(rows, _DISPOSITIONS)
    time = _heading(rows, (*TIME_HEADINGS, "created", "opened"))
    is_a_log = has_all(rows, PRODUCTS["table"].marks)
    if closed and not (is_a_log and has_all(rows, PRODUCTS["table"].fields["rule"])):
        keys = {"disposition": closed} | ({"time": time} if time else {})
        return Recognised(path, Use.TICKETS, "closed tickets", keys)
    table = _top_of(path, rows)
    label = _heading(rows, ("label",))
    if label and (scored := [c.name for c in table if c.name != label and _has_scores(c)]):
        return Recognised(path, Use.SCORES, "labelled scores", detectors=tuple(scored))
    if tried := [column.name for column in table if _has_outcomes(column)]:
        kind = _heading(rows, ("category", "tactic", "phase"))
        keys = {"category": kind} if kind else {}
        return Recognised(path, Use.TRIAL, "a red team's outcomes", keys, tuple(tried))
    if is_a_log:
        keys = {"format": "table"} | ({"disposition": closed} if closed else {})
        return Recognised(path, Use.ALERTS, PRODUCTS["table"].title, keys)
    return None


def _heading(rows: Sequence[Sequence[str]], names: tuple[str, ...]) -> str | None:
    column = Wanted("", names)
    return next((row[at].strip() for row in rows for at in column.positions(row)), None)


def _top_of(path: Path, rows: Sequence[Sequence[str]]) -> pl.DataFrame:
    """The first rows as text, under the first of the fullest rows."""
    fullest = max(rows, key=lambda row: sum(bool(text.strip()) for text in row), default=[])
    names = [*dict.fromkeys(text.strip() for text in fullest if text.strip())][:_MOST_COLUMNS]
    columns = [Wanted(f"column {name}", (name,)) for name in names]
    with suppress(InputError):
        for batch in TableReader(path, columns, TableFile(), silently):
            return batch.head(1000).select(batch[f"column {n}"].head(1000).alias(n) for n in names)
    return pl.DataFrame()


def _is_of_a_detector(cells: pl.Series) -> bool:
    return bool(cells.count()) and not pl.Series([cells.name]).str.contains(_NO_DETECTOR).item()


def _has_scores(cells: pl.Series) -> bool:
    numbers = cells.drop_nulls().str.contains(r"^\s*-?[\d.,]+([eE][-+]?\d+)?\s*$")
    return _is_of_a_detector(cells) and numbers.sum() >= 0.9 * len(numbers)


def _has_outcomes(cells: pl.Series) -> bool:
    """Whether most cells are words such as detected. 0 and 1 alone could be anything."""
    words, known = OutcomeWords(OwnOutcomeWords()), 0
    for cell in cells.drop_nulls():
        with suppress(ValueError):
            words.meaning(cell)
            known += not cell.strip().isdigit()
    return _is_of_a_detector(cells) and known >= 0.7 * cells.count()
