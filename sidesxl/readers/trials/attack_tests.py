"""The test attacks: when each ran, against what, and any outcome that was recorded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from sidesxl.errors import InputError, NoEvidenceError, did_you_mean
from sidesxl.model.evidence import OUTSIDE_THE_PERIOD, Attack, RowAccount, Scorecard
from sidesxl.model.log_keys import Truth
from sidesxl.model.outcomes import NOT_RUN, AttackOutcome, Ending, OutcomeWords, outcome_key
from sidesxl.model.table_keys import LATEST
from sidesxl.progress import Progress
from sidesxl.readers.table import ROW, TableReader
from sidesxl.readers.table.columns import PADDING
from sidesxl.readers.table.fields import LIKE_AN_OUTCOME, columns_for, gathered, overlooked
from sidesxl.readers.table.json_rows import read_json
from sidesxl.readers.table.times import TimeReader
from sidesxl.readers.trials.machines import (
    BETWEEN_MACHINES,
    Target,
    is_address,
    network_of,
    plain_machine,
)
from sidesxl.readers.trials.names import spelt_alike, techniques_in
from sidesxl.readers.trials.runs import CLEAN_UPS, LISTED_TWICE, reconcile
from sidesxl.readers.trials.tools import TOOLS, Tool, tool_of
from sidesxl.text.names import folded

MAX_WINDOWS = 100_000
MAX_COMBINATIONS = 1_000_000
_ANY = ("", "*", "any", "all", "-", "n/a")
_RAN, _FAILED = "ran", "failed"
_STATUSES = {"": _RAN, "completed": _RAN, "timeout": _FAILED} | dict.fromkeys(
    ("notperformed", "abandoned", "inprogress", "paused", "skipped"), NOT_RUN
)
_DESCRIPTIONS = ("name", "category", "incident", "technique", "round")


@dataclass(frozen=True)
class Window:
    """One test attack, with what it was aimed at and the position of the file that lists it."""

    attack: Attack
    target: Target
    file: int
    ending: Ending | None
    """The recorded outcome, or None."""
    set_aside: str | None
    """Why it does not count, if so. Its alerts are still no false alarms."""
    has_failed: bool
    """Whether it was started but ended in an error, as a test that was blocked does."""
    place: str
    has_runners_address: bool
    """Whether its only address is the test runner's, which may or may not be the victim."""


@dataclass(frozen=True)
class Tests:
    """The test attacks of the truth, in order of their start. Those with no time come last."""

    windows: list[Window]
    files: list[RowAccount]
    overlooked: tuple[str, ...]
    repeated_times: set[int]
    """The times with no offset that lie in the hour that repeats when clocks go back."""

    @property
    def has_unread_outcomes(self) -> bool:
        """Whether a plain table seems to record outcomes in a column that was not read."""
        return any(map(LIKE_AN_OUTCOME.search, self.overlooked))

    @property
    def has_outcomes(self) -> bool:
        """Whether any test has a recorded outcome."""
        return any(window.ending is not None for window in self.windows)

    def accounts(self, reasons: Sequence[str | None]) -> list[RowAccount]:
        """Each file's account of its rows, given each test's reason, if any, to be set aside."""
        accounts = list(self.files)
        for window, reason in zip(self.windows, reasons, strict=True):
            if reason:
                accounts[window.file] = accounts[window.file].less(1, reason)
        return accounts

    def scorecard(self, reasons: Sequence[str | None]) -> Scorecard:
        """The scorecard of the recorded outcomes alone. An empty outcome is a miss."""
        kept = [w for w, why in zip(self.windows, reasons, strict=True) if why in (None, NOT_RUN)]
        return Scorecard(
            tuple(window.attack for window in kept),
            endings=np.array([window.ending or 0 for window in kept], np.intp),
            counted=np.array([not window.set_aside for window in kept], bool),
            blank=sum(window.ending is None and not window.set_aside for window in kept),
        )


def reason_to_set_aside(
    window: Window, period: tuple[datetime, datetime] | None, is_audit: bool
) -> str | None:
    """Why a test does not count in this period, or None if it counts.

    A recorded outcome needs no log, so only an audit holds it to the period.
    """
    start = window.attack.start
    if period and window.set_aside not in CLEAN_UPS and (is_audit or window.ending is None):
        if not start:
            return window.set_aside or "has no time"
        if not period[0] <= start < period[1]:
            return OUTSIDE_THE_PERIOD
    return window.set_aside


def read_tests(files: Sequence[Path], truth: Truth, progress: Progress) -> Tests:
    """Reads the files of test attacks, each of which may come from another tool."""
    rows, accounts, unused, repeated = list[dict[str, Any]](), [], [], set[int]()
    for index, path in enumerate(files):
        tool = TOOLS[truth.format or tool_of(path, truth.sheet)]
        columns = columns_for(tool.fields, truth.headings, tool.required)
        reader = partial(read_json, unpack=tool.unpack) if tool.unpack else None
        times = TimeReader(truth)
        table = TableReader(path, columns, truth, progress, reader, times)
        of_file = f" of {path.name}" if len(files) > 1 else ""
        for row in _rows(table, tool, truth):
            places = {
                "unnamed": f"Row {row[ROW]}{of_file}",
                "place": f"{path.name}, row {row[ROW]},",
            }
            rows.append(row | places | {"file": index, "is_a_tools": tool is not TOOLS["table"]})
            if len(rows) > MAX_WINDOWS:
                raise InputError(f"{path.name}: has more than {MAX_WINDOWS:,} attack windows.")
        if tool.unpack and not table.account.read:
            raise NoEvidenceError(f"{path.name}: holds no test. Check that it is {tool.title}.")
        accounts.append(table.account)
        repeated |= times.repeated
        if tool is TOOLS["table"]:
            # A study that names columns of a kind has looked at the others.
            named = truth.headings.keys()
            addresses = truth.match_machines and not named & {"attacker", "victim"}
            # An outcome must be named: it may be another product's, or the attacker's success.
            unused += overlooked(
                table, not named & {"start", "end"}, addresses, "outcome" not in named
            )
    reconcile([row for row in rows if row["is_a_tools"]])
    for row in rows:
        if row.get("no_test") == LISTED_TWICE:
            accounts[row["file"]] = accounts[row["file"]].less(1, LISTED_TWICE)
    rows = [row for row in rows if row.get("no_test") != LISTED_TWICE]
    if sum(row["target"].combinations for row in rows) > MAX_COMBINATIONS:
        raise InputError(
            f"{truth.windows}: names more than {MAX_COMBINATIONS:,} combinations of an attacker, "
            "a victim, a port and a technique. Name networks, such as 192.0.2.0/24."
        )
    windows = _of_one_round(_windows(rows), truth) if truth.round else _windows(rows)
    return Tests(windows, accounts, tuple(dict.fromkeys(unused)), repeated)


def _rows(table: TableReader, tool: Tool, truth: Truth) -> Iterator[dict[str, Any]]:
    words, unknown = OutcomeWords(truth), set[str]()
    for frame in table:
        frame = gathered(frame, tool.fields, truth.headings)
        if "status" in tool.fields:
            is_blank = pl.all_horizontal(pl.exclude(ROW, "name", "round").is_null())
            frame = table.set_aside(frame, is_blank, "note")
        for row in frame.iter_rows(named=True):
            status = _status(row, table)
            outcome = (
                _outcome(row, words, table, unknown) if status == _RAN else AttackOutcome.IGNORED
            )
            start, end = row.get("start"), row.get("end")
            if outcome is None and not table.problems:
                for key in {"start", *tool.required} & {"start", "end"}:
                    if not row.get(key) and "outcome" not in row:
                        table.complain(row[ROW], key, "is empty. Fill it in or delete the row.")
            if start and end and end < start and outcome is None:
                table.complain(row[ROW], "end", "must not be before the start.")
            addresses = _words(row.get("address"))
            if tool is not TOOLS["table"]:
                # A tool may add the length of the prefix, or write ::1 or System.Object[].
                bare = (address.partition("/")[0] for address in addresses)
                addresses = [a for a in bare if (net := network_of(a)) and not net.is_loopback]
            yield row | {
                "start": start,
                "end": start and max(start, end or start),
                "target": _target(row | {"addresses": addresses}, table, truth.match_machines),
                "addresses": tuple(map(plain_machine, addresses)),
                "has_runners_address": tool.logs_the_runner
                and "address" not in truth.headings
                and not any(map(is_address, _words(row.get("victim")))),
                "has_failed": bool(start) and status == _FAILED,
                "outcome": outcome,
            }


def _status(row: dict[str, Any], table: TableReader) -> str:
    """Whether a test ran, failed or was not run, going by its status in words or its exit code."""
    status = (row.get("status") or "").strip(PADDING)
    if outcome_key(status) in _STATUSES:
        return _STATUSES[outcome_key(status)]
    if re.fullmatch(r"[-+−]?[\d.,]+([eE][-+]?\d+)?", status):
        return _FAILED if re.match(r"\D?[0.,]*[1-9]", status) else _RAN
    table.complain(
        row[ROW], "status", f"is '{status[:40]}', but must be Completed, Abandoned or an exit code."
    )
    return NOT_RUN


def _outcome(
    row: dict[str, Any], words: OutcomeWords, table: TableReader, unknown: set[str]
) -> AttackOutcome | None:
    """The recorded outcome. Each unknown word draws one complaint, so that all are named."""
    if (key := outcome_key(cell := row.get("outcome") or "")) and key not in unknown:
        try:
            return words.meaning(cell)
        except ValueError as error:
            unknown.add(key)
            table.complain(row[ROW], "outcome", str(error))
    return None


def _windows(rows: list[dict[str, Any]]) -> list[Window]:
    described = (spelt_alike(row.get(key) for row in rows) for key in _DESCRIPTIONS)
    windows = [
        Window(
            Attack(
                name or row["unnamed"],
                kind,
                incident,
                technique,
                row["start"],
                row["end"],
                only_in=None if name else "truth",
                round=round_name,
            ),
            row["target"],
            row["file"],
            None if row["outcome"] in (None, AttackOutcome.IGNORED) else row["outcome"].ending,
            row.get("no_test") or (NOT_RUN if row["outcome"] is AttackOutcome.IGNORED else None),
            row["has_failed"] and "no_test" not in row,
            row["place"],
            row["has_runners_address"],
        )
        for row, name, kind, incident, technique, round_name in zip(rows, *described, strict=True)
    ]
    dated = [window for window in windows if window.attack.start]
    dated.sort(key=lambda w: (w.attack.start, w.attack.end, w.attack.name))
    return dated + [window for window in windows if not window.attack.start]


def _of_one_round(windows: list[Window], truth: Truth) -> list[Window]:
    """Sets aside the tests of other rounds than the truth's. Those of no round stay."""
    rounds = list(
        dict.fromkeys(w.attack.round for w in windows if w.attack.round and not w.set_aside)
    )
    wanted = folded(truth.round or "")
    chosen = [name for name in rounds if folded(name) == wanted]
    if not (chosen := chosen or (rounds[-1:] if wanted == LATEST else [])):
        hint = did_you_mean(truth.round or "", rounds) if rounds else "It names no rounds."
        raise InputError(f"{truth.windows}: has no round '{truth.round}'. {hint}")
    return [
        w if w.attack.round in (None, *chosen) else replace(w, set_aside="of another round")
        for w in windows
    ]


def _target(row: dict[str, Any], table: TableReader, with_machines: bool) -> Target:
    techniques = techniques_in(row.get("technique"))
    if not with_machines:
        return Target((), (), (), techniques)
    machines = {key: _words(row.get(key)) for key in ("attacker", "victim")}
    machines["address"] = row["addresses"]
    for key, words in machines.items():
        for word in words:
            if re.fullmatch(r"[\d./*-]+", word) and not network_of(word) and "outcome" not in row:
                wanted = "a host's name, an address or a network such as 192.0.2.0/24"
                table.complain(row[ROW], key, f"is '{word}', but must be {wanted}.")
    ports = [re.sub(r"\.0+$", "", word) for word in _words(row.get("port"))]
    if not all(re.fullmatch(r"\d{1,5}", port) for port in ports):
        table.complain(row[ROW], "port", f"is '{row['port']}', but must be port numbers.")
        ports = []
    attackers, victims, addresses = (tuple(map(plain_machine, w)) for w in machines.values())
    return Target(attackers, victims + addresses, tuple(map(int, ports)), techniques)


def _words(cell: str | None) -> list[str]:
    return [word for word in BETWEEN_MACHINES.split((cell or "").lower()) if word not in _ANY]
