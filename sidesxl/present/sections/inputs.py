"""The section "Inputs": the figures and files that went into the result."""

from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Any

from sidesxl import __version__
from sidesxl.model.evidence import RowAccount
from sidesxl.model.result import Result
from sidesxl.model.study import FILE_KEYS
from sidesxl.present.document import Section, SmallPrint, blocks
from sidesxl.present.table import Layout, Table, column
from sidesxl.text.figures import exact

_MOST_LISTED = 30
_TYPED_AS = {"by_day": "false_alarms"}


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
    """The study's own figures, under their keys."""
    study = result.study
    derived = {"attacks_per_year", "miss_cost"} if study.threats else None
    parts = {
        "Environment (assumed)": study.environment.model_dump(exclude_unset=True, exclude=derived),
        "Attack tests": study.truth and study.truth.model_dump(exclude_unset=True),
        "Ranges (assumed)": study.ranges.model_dump(exclude_unset=True),
    }
    keys = [(name, values) for name, values in parts.items() if values]
    keys += [
        (f"{threat.name} (assumed)", threat.model_dump(exclude_unset=True, exclude={"name"}))
        for threat in study.threats
    ]
    shown_elsewhere = {"name", "reasons", "fingerprint", "meets"}
    keys += [
        (d.name, d.model_dump(exclude_unset=True, exclude=shown_elsewhere)) for d in study.listed
    ]
    return Table.of(
        "As given",
        column("Part", "text", (name for name, _ in keys)),
        column("What the study says", "text", (_written(values) for _, values in keys)),
    )


def _written(value: Any, key: str = "") -> str:
    """A value of the study as text, with long lists cut and without the folders of files."""
    if isinstance(value, dict):
        pairs = ", ".join(
            f"{_TYPED_AS.get(name, name)} = {_written(item, name)}" for name, item in value.items()
        )
        return f"({pairs})" if key else pairs
    if isinstance(value, tuple):
        more = f" and {len(value) - _MOST_LISTED} more" if len(value) > _MOST_LISTED else ""
        return f"[{', '.join(map(_written, value[:_MOST_LISTED]))}{more}]"
    if key in FILE_KEYS:
        return "; ".join(PureWindowsPath(part.strip()).name for part in value.split(";"))
    if isinstance(value, bool):
        return str(value).lower()
    return exact(value) if isinstance(value, float) else str(value)
