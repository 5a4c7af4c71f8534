"""The section "Inputs": the figures and files that went into the result."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import PureWindowsPath
from typing import Any

from pydantic import BaseModel

from sidesxl import __version__
from sidesxl.model.environment import Environment, Ranges
from sidesxl.model.evidence import RowAccount
from sidesxl.model.result import Result
from sidesxl.model.study import FILE_KEYS
from sidesxl.present.document import Section, SmallPrint, blocks
from sidesxl.present.table import Layout, Table, column
from sidesxl.text.figures import counted, exact, figure, listed

_MOST_LISTED = 8
_SHOWN_ELSEWHERE = {
    *("name", "fetch", "clarification"),
    *("outcomes", "attacks", "categories", "techniques", "incidents", "delays"),
}


def inputs(result: Result) -> Section:
    """The study's figures, its files and their rows."""
    content = blocks(
        SmallPrint(f"Made by sidesxl {__version__}. The same inputs always give the same figures."),
        _given(result),
        files_table(result.inputs),
        rows_table(result.rows),
    )
    return Section("inputs", "Inputs", content)


def files_table(sources: Sequence[Any]) -> Table:
    """The table of each file's name, size and hash, by which a reader can tell it is the same."""
    return Table.of(
        "Files",
        column("File", "text", (source.name for source in sources)),
        column("Bytes", "figure", (source.bytes for source in sources)),
        column("SHA-256", "text", (source.sha256 for source in sources)),
        layout=Layout.HASHES,
    )


def rows_table(accounts: Sequence[RowAccount]) -> Table:
    """The table of how many rows of each file were read, used and set aside."""
    reasons = (
        ", ".join(f"{n:,} {why}" if n else why for why, n in a.set_aside.items()) or "none"
        for a in accounts
    )
    return Table.of(
        "Rows",
        column("File", "text", (account.file for account in accounts)),
        column("Detector", "text", (account.detector or "" for account in accounts)),
        column("Rows read", "figure", (account.read for account in accounts)),
        column("Rows used", "figure", (account.used for account in accounts)),
        column("Set aside", "text", reasons),
    )


def _given(result: Result) -> Table:
    """The study's own figures, each after its label."""
    study = result.study
    parts = [
        ("Environment (assumed)", study.environment),
        ("Attack tests", study.truth),
        ("Ranges (assumed)", study.ranges),
        *((f"{threat.name} (assumed)", threat) for threat in study.threats),
        *((detector.name, detector) for detector in study.listed),
    ]
    # With threats, the environment holds their totals, which nobody typed.
    derived = ("attacks_per_year", "miss_cost") if study.threats else ()
    texts = (
        (name, " ".join(in_words(part, derived if part is study.environment else ())))
        for name, part in parts
        if part
    )
    rows = [(name, text) for name, text in texts if text]
    return Table.of(
        "As given",
        column("Part", "text", (name for name, _ in rows)),
        column("What the study says", "text", (text for _, text in rows)),
    )


def in_words(section: BaseModel, without: Collection[str] = ()) -> Iterator[str]:
    """A short sentence for each key that a part of the study gives, without files' folders."""
    for key, field in type(section).model_fields.items():
        if key not in section.model_fields_set - _SHOWN_ELSEWHERE - {*without}:
            continue
        if isinstance(value := getattr(section, key), BaseModel):
            yield from in_words(value, without)
        else:
            # A range has the label of the figure within it.
            label = field.title or Environment.model_fields[key].title
            yield f"{label}: {_written(value, key)}."


def _written(value: Any, key: str = "") -> str:
    if key in FILE_KEYS:
        value = tuple(PureWindowsPath(part.strip()).name for part in value.split(";"))
    if isinstance(value, dict):
        return "; ".join(f"{name} is “{item}”" for name, item in value.items())
    if key == "by_day":
        return f"{figure(sum(value))} in {counted(len(value), 'day')}"
    if isinstance(value, tuple) and (key == "loss_range" or key in Ranges.model_fields):
        return " to ".join(map(_written, value))
    if isinstance(value, tuple):
        return listed(map(_written, value), _MOST_LISTED)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return figure(value) if value.is_integer() else exact(value)
    return str(value)
