"""What a user's file is, going by its headings and its first rows."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path
from typing import Any

import polars as pl

from sidesxl.errors import InputError
from sidesxl.model.outcomes import AttackOutcome, OutcomeWords
from sidesxl.model.table_keys import OwnOutcomeWords, TableFile
from sidesxl.progress import silently
from sidesxl.readers.alerts.flows import FLOW_FIELDS, is_bare_unsw
from sidesxl.readers.alerts.lines import line_form_of
from sidesxl.readers.alerts.products import TIME_HEADINGS
from sidesxl.readers.alerts.sensors import ECS, SENSORS, TABLE
from sidesxl.readers.alerts.severities import levels_of
from sidesxl.readers.alerts.siems import EXPORTS
from sidesxl.readers.table import TableReader, Wanted, is_text, possible_headings
from sidesxl.readers.table.fields import LIKE_A_TIME, has_all, shows
from sidesxl.readers.table.json_documents import is_json
from sidesxl.readers.table.stream import opening_text
from sidesxl.readers.tickets import ID_HEADINGS
from sidesxl.readers.trials.minutes import IN_MINUTES, OF_A_DELAY
from sidesxl.readers.trials.names import TECHNIQUE_HEADINGS
from sidesxl.readers.trials.table import NAME_HEADINGS
from sidesxl.readers.trials.tools import TOOLS
from sidesxl.text.figures import listed

_DISPOSITIONS = (
    *("disposition", "resolution", "close code", "closure code", "verdict", "incident grade"),
)
_SEVERITIES = ("severity", "alert severity", "level", "priority", "urgency", "rule.level")
_OF_ALERTS = "rule|rule name|rule title|signature|alert name|alert id|rule.name|rule.description"
_OF_ATTACKS = "attack|attack name|test|test name|test case|scenario|attacker|victim|outcome"
"""Headings that tell alerts from attacks, since either may have times and true or false."""
_NO_DETECTOR = r"(?i)^(id|no\.?|#|number|step|row|index|weight|n|count|time|timestamp)$|[ _]id$"
_OF_EITHER = "technique|technique id|tactic|step"
_OF_A_RED_TEAM = r"(?i)missed|not.?detected|caught"
_WORD = re.compile(r"[^\d\s.,%/()]")
"""A letter or a sign, which an outcome has and a total such as 12/40 (30%) lacks."""
_IDS = ("incident id", "incident number", "case id", "alert id")
_TABLES_SOURCES = [source for sources in TABLE.fields.values() for source in sources]
_MOST_COLUMNS = 40
TO_FILL_IN = ""
"""A study takes an empty value for a missing one, and says so."""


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
    remarks: tuple[str, ...] = ()
    """What is left out of it, and what the user should check."""
    minutes: dict[str, str] = field(default_factory=dict)
    """For such a detector, the heading of the minutes that it took to alert."""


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
        "needs a start and an end, and a table of alerts a time and a rule. For other headings, "
        'write the study by hand and name them there, with format = "table".'
    )


def _of_a_product(path: Path, rows: Sequence[Sequence[str]]) -> Recognised | None:
    for name, tool in TOOLS.items():
        if name != "table" and has_all(rows, tool.marks):
            return Recognised(path, Use.WINDOWS, tool.title, {"format": name})
    ends = [FLOW_FIELDS[key][0] for key in ("start", "source", "destination_port")]
    if has_all(rows, ["label", *ends]) or is_bare_unsw(path):
        return Recognised(path, Use.FLOWS, "labelled flows")
    opening = opening_text(path).lstrip() if is_text(path) else ""
    for name, shapes in (EXPORTS | SENSORS).items():
        for shape in shapes:
            # Many products write ECS, so the sensor must name itself.
            if has_all(rows, shape.marks) and (shape is not ECS or name in opening.lower()):
                return Recognised(path, Use.ALERTS, shape.title, {"format": name})
    if opening.startswith("#separator") and "\tnote\t" in opening:
        return Recognised(path, Use.ALERTS, SENSORS["zeek"][0].title, {"format": "zeek"})
    if line_form_of(opening, "snort"):
        # Only Suricata writes the year in full.
        is_suricata = opening[6:10].isdigit() or "suricata" in opening[:200].lower()
        name = "suricata" if is_suricata else "snort"
        return Recognised(path, Use.ALERTS, SENSORS[name][0].title, {"format": name})
    return None


def _of_a_plain_table(path: Path, rows: Sequence[Sequence[str]]) -> Recognised | None:
    of_attacks, of_alerts = has_all(rows, [_OF_ATTACKS]), has_all(rows, [_OF_ALERTS])
    if has_all(rows, TOOLS["table"].marks) and (of_attacks or not of_alerts):
        return Recognised(path, Use.WINDOWS, TOOLS["table"].title)
    closed = _heading(rows, _DISPOSITIONS)
    time = _heading(rows, (*TIME_HEADINGS, "created", "opened"))
    is_a_log = has_all(rows, TABLE.marks)
    has_rules = any(has_all(rows, [source]) for source in TABLE.fields["rule"])
    if closed and not (is_a_log and has_rules):
        found = {"disposition": closed, "time": time, "id": _heading(rows, ID_HEADINGS)}
        return Recognised(path, Use.TICKETS, "closed tickets", _given(found))
    headings, table = _top_of(path, rows)
    label = _heading(rows, ("label",))
    if label and (scored := [c.name for c in table if c.name != label and _has_scores(c)]):
        remarks = _left_out(path, headings, [label, *scored])
        return Recognised(path, Use.SCORES, "labelled scores", {}, tuple(scored), remarks)
    # People record outcomes in sheets, so JSON must show that it is about attacks.
    may_be_a_trial = of_attacks or not (is_text(path) and is_json(opening_text(path)))
    is_dated = any(map(LIKE_A_TIME.search, headings))
    may_be_a_log = is_dated and not of_attacks and (of_alerts or not has_all(rows, [_OF_EITHER]))
    if may_be_a_trial and (trial := _of_a_trial(path, headings, table, may_be_a_log)):
        return trial
    unread = [text for text in headings if not any(shows([text], s) for s in _TABLES_SOURCES)]
    severity = _heading(rows, _SEVERITIES)
    # Any log has a time. It holds alerts if it has rules or severities, or nothing else at all.
    if is_a_log and (has_rules or has_all(rows, _SEVERITIES[:1]) or not unread):
        found = {"disposition": closed, "severity": severity, "id": _heading(rows, _IDS)}
        keys = {"format": "table"} | _given(found)
        if severity:
            has_words = severity in table and levels_of(table[severity], words_only=True)
            keys["higher_is_attack"] = bool(has_words) or TO_FILL_IN
        remarks = _left_out(path, unread, found.values())
        return Recognised(path, Use.ALERTS, TABLE.title, keys, (), remarks)
    return None


def _of_a_trial(
    path: Path, headings: Sequence[str], table: pl.DataFrame, may_be_a_log: bool
) -> Recognised | None:
    """A red team's sheet. A log may also have columns of yes, none or blocked, but no misses."""
    shares = {c.name: _share_of_outcomes(c) for c in table if not OF_A_DELAY.search(c.name)}
    sure = [table[name] for name, share in shares.items() if share >= 0.7]
    if not any(not may_be_a_log or cells.str.contains(_OF_A_RED_TEAM).any() for cells in sure):
        return None
    # Beside such columns, one with some outcomes is a detector with words of its own.
    tried = tuple(name for name, share in shares.items() if share >= 0.2)
    kind = _heading([headings], ("category", "tactic", "phase"))
    remarks = []
    for name in tried:
        if words := [
            f"'{word[:30]}'" for word in _unknown_words(table[name]) if _WORD.search(word)
        ]:
            remarks.append(
                f"{name} has outcomes that sidesxl does not know: {listed(words, 8)}. "
                f"List each under one of its {', '.join(AttackOutcome)}."
            )
    minutes = {
        max(owners, key=len): text
        for text in headings
        if IN_MINUTES.search(text)
        and (owners := [n for n in tried if n.lower() in text.lower() or len(tried) == 1])
    }
    read = [_heading([headings], names) for names in (NAME_HEADINGS, TECHNIQUE_HEADINGS)]
    remarks += _left_out(path, headings[1:], [kind, *tried, *read, *minutes.values()])
    keys = _given({"category": kind})
    return Recognised(
        path, Use.TRIAL, "a red team's outcomes", keys, tried, tuple(remarks), minutes
    )


def _given(keys: dict[str, str | None]) -> dict[str, Any]:
    return {key: heading for key, heading in keys.items() if heading}


def _left_out(path: Path, headings: Sequence[str], used: Collection[str | None]) -> tuple[str, ...]:
    others = ", ".join(text[:40] for text in headings if text not in used)
    return (f"The draft does not name these columns of {path.name}: {others}.",) if others else ()


def _heading(rows: Sequence[Sequence[str]], names: tuple[str, ...]) -> str | None:
    column = Wanted("", names)
    return next((row[at].strip() for row in rows for at in column.positions(row)), None)


def _top_of(path: Path, rows: Sequence[Sequence[str]]) -> tuple[list[str], pl.DataFrame]:
    """The headings, which are the first of the fullest rows, and the first rows as text."""
    fullest = max(rows, key=lambda row: sum(bool(text.strip()) for text in row), default=[])
    headings = [*dict.fromkeys(text.strip() for text in fullest if text.strip())]
    names = headings[:_MOST_COLUMNS]
    columns = [Wanted(f"column {name}", (name,)) for name in names]
    with suppress(InputError):
        for batch in TableReader(path, columns, TableFile(), silently):
            return headings, pl.DataFrame(batch[c.key].head(1000).alias(*c.names) for c in columns)
    return headings, pl.DataFrame()


def _is_of_a_detector(cells: pl.Series) -> bool:
    return bool(cells.count()) and not pl.Series([cells.name]).str.contains(_NO_DETECTOR).item()


def _has_scores(cells: pl.Series) -> bool:
    numbers = cells.drop_nulls().str.contains(r"^\s*-?[\d.,]+([eE][-+]?\d+)?\s*$")
    return _is_of_a_detector(cells) and numbers.sum() >= 0.9 * len(numbers)


def _unknown_words(cells: pl.Series) -> list[str]:
    words = OutcomeWords(OwnOutcomeWords())
    unknown = dict.fromkeys(cells.drop_nulls())
    for cell in list(unknown):
        with suppress(ValueError):
            words.meaning(cell)
            del unknown[cell]
    return list(unknown)


def _share_of_outcomes(cells: pl.Series) -> float:
    """The share of cells that are words such as detected. 0 and 1 alone could be anything."""
    if not _is_of_a_detector(cells):
        return 0
    is_known = ~cells.is_in(_unknown_words(cells)) & ~cells.str.contains(r"^\s*\d+\s*$")
    return int(is_known.sum()) / cells.count()
