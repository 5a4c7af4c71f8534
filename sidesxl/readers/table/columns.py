"""Finding the wanted columns among a table's headings."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeVar

from sidesxl.errors import InputError, NoEvidenceError, did_you_mean
from sidesxl.text.names import folded

HEADER_SEARCH_ROWS = 100
PADDING = ' \t"'
"""What exports leave around a cell's value."""
ROW = "row"
"""The column that holds each row's number in its file."""

Kind = Literal["text", "number", "score", "severity", "time"]
Where = TypeVar("Where")
_KINDS: dict[str, Kind] = {"weight": "number", "time": "time"}
_ENVELOPE = re.compile(r"^(_source|fields|properties|result)\.")
IN_UTC = re.compile(r"(?i)[\s_]*[\[(]UTC[\])]\s*$")
"""How a heading says that its times are in UTC."""
_IN_ANOTHER_ZONE = re.compile(r"(?i)(time|stamp|generated) \[.*\]$")
"""Log Analytics puts the zone that its user chose after the heading of each time."""


def unwrapped(heading: str) -> str:
    """A heading without the envelope in which Elastic, Azure or Splunk puts each record."""
    return _ENVELOPE.sub("", heading)


@lru_cache(maxsize=1 << 14)
def _squeezed(heading: str) -> str:
    """A heading in a form in which SourceIP, source.ip and Source IP are alike."""
    bare = _IN_ANOTHER_ZONE.sub(r"\1", IN_UTC.sub("", unwrapped(heading.strip())))
    return re.sub(r"_|(?<!\d)\.", "", folded(bare))


@dataclass(frozen=True)
class Wanted:
    """A column to read. Its `key` names it in the frames that come back."""

    key: str
    names: tuple[str, ...]
    """The headings it may have, the usual one first."""
    kind: Kind = "text"
    """A score is a finite number, or yes or no. A severity is a number, or a word such as high."""
    required: bool = True
    named_by: str = ""
    """How a study names this column, with … for its heading."""
    may_be_rare: bool = False
    """In JSON, the first thousands of records may all lack it."""

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "score", "severity")

    def positions(self, headings: Sequence[str]) -> list[int]:
        """Where the first of its names that occurs stands among the headings."""
        loose = {*map(_squeezed, headings)}
        for name in self.names:
            if _squeezed(name) in loose:
                for same in (str.strip, folded, _squeezed):
                    if found := [i for i, text in enumerate(headings) if same(text) == same(name)]:
                        return found
        return []


@dataclass(frozen=True)
class FirstColumn(Wanted):
    """The first column whose heading is not in `names`. It shows that a row is not empty."""

    def positions(self, headings: Sequence[str]) -> list[int]:
        taken = {"", *map(folded, self.names)}
        return [at for at, text in enumerate(headings) if folded(text) not in taken][:1]


@dataclass(frozen=True)
class Incidental(Wanted):
    """A column that the study did not ask for, so that it is never a reason to refuse a file."""

    def positions(self, headings: Sequence[str]) -> list[int]:
        found = super().positions(headings)
        return found if len(found) == 1 else []


def only_columns(conditions: Iterable[str]) -> list[Wanted]:
    """The columns that a study's `only` names."""
    return [Wanted(f"only {index}", (name,)) for index, name in enumerate(conditions)]


def named_columns(specs: Sequence[object], keys: Sequence[str], file: str) -> list[Wanted]:
    """Columns that describe a file's rows, so that what one detector names holds for all."""
    columns = []
    for key in keys:
        names = {folded(name): name for spec in specs if (name := getattr(spec, key))}
        if len(names) > 1:
            both = "' and '".join(names.values())
            raise InputError(f"{file}: detectors name '{both}' as its {key}. Use one.")
        columns += [Wanted(key, (name,), _KINDS.get(key, "text")) for name in names.values()]
    return columns


def find_header(
    candidates: Iterable[tuple[Where, Sequence[str]]], columns: Sequence[Wanted], file: str
) -> tuple[Where, dict[str, int]]:
    """The first candidate row that holds every required column, and where each column is."""
    nearest: tuple[tuple[int, int], Sequence[str]] = ((0, 0), [])
    for where, headings in candidates:
        found = {column: column.positions(headings) for column in columns}
        if any(found.values()) and all(found[column] for column in columns if column.required):
            if twice := [column.names[0] for column in columns if len(found[column]) > 1]:
                raise InputError(f"{file}: has two columns named '{twice[0]}'. Rename one.")
            return where, {column.key: at[0] for column, at in found.items() if at}
        likeness = sum(map(bool, found.values())), sum(map(bool, headings))
        if likeness > nearest[0]:
            nearest = likeness, headings
    raise _no_header(nearest[1], columns, file)


def _no_header(nearest: Sequence[str], columns: Sequence[Wanted], file: str) -> InputError:
    """The error that says what the row most like the wanted headings lacks."""
    headings = [text.strip()[:40] for text in nearest if text.strip()]
    if not headings:
        return NoEvidenceError(f"{file}: is empty, but must have a row of headings.")
    if not all(text.isprintable() for text in headings):
        return InputError(f"{file}: has no readable headings. Save it as CSV (UTF-8) or .xlsx.")
    return InputError(
        *(
            f"{file}: has no column '{column.names[0]}'. {did_you_mean(column.names[0], headings)}"
            + (f" Name its heading with {column.named_by}." if column.named_by else "")
            for column in columns
            if column.required and not column.positions(nearest)
        )
    )
