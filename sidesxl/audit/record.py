"""What an audit keeps. Its judgement follows from the embedded study and the `AuditRecord`.

Each text in these records has passed through `sidesxl.audit.privacy`. The names of their fields are
the keys of evidence.json, so a change to one is a change of the archive's format. A field that
format 2 lacks has the default under which such a report is judged as it was.
"""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum, auto
from math import isclose
from typing import Any

from sidesxl.model.codes import NoteCode
from sidesxl.model.evidence import RowAccount
from sidesxl.model.kinds import Kind
from sidesxl.model.log_results import Unjudged
from sidesxl.model.policy import FindingKind, Limit

ARCHIVE_FORMAT = 3
FIRST_WITH_FINDINGS = 3
STUDY, EVIDENCE, RESULT, DOCUMENT = "study.json", "evidence.json", "report.json", "report.pdf"
EARLIER_STATE = "an earlier state of the same incident"
# Processors and library versions differ from about the twelfth digit. A report shows four.
_RELATIVE, _ABSOLUTE = 1e-7, 1e-12

Keys = dict[str, Any]
"""A study as it is archived: JSON data with only the keys that may be shown."""


class Grade(StrEnum):
    """The status of a criterion or a period, the worst first."""

    FAIL = auto()
    INSUFFICIENT = auto()
    PASS_WITH_FINDINGS = auto()
    PASS = auto()


@dataclass(frozen=True)
class Tally:
    """Attacks, and how many of them were caught."""

    attacks: int
    caught: int
    trials: float
    """The independent trials that they amount to."""


@dataclass(frozen=True)
class AttackTest:
    """One run of one test attack, or several of which only the totals are kept."""

    label: str
    """A short hash that all runs of one test share, in every period."""
    at: datetime | None
    attacks: int
    caught: int
    trials: float = 1.0
    category: str | None = None
    technique: str | None = None
    seconds: float | None = None
    """The time until the first alert, where a log shows it."""
    in_doubt: bool = False
    """Whether it was missed while an alert in its reach went to another attack."""
    luck: float = 0.0
    controls: float = 0.0
    """The windows on other days from which its luck was measured."""
    by_category: dict[str, Tally] = field(default_factory=dict)
    name: str | None = None
    """A short hash of its name alone, by which a test plan knows it."""
    variant_of: str | None = None
    """The technique with whose other tests it tends to be caught or missed."""
    in_a_gap: bool = False
    """Whether it was missed while the whole log was silent."""
    is_unconfirmed: bool = False
    """Whether its testers recorded an alert that the log should hold, and does not."""
    is_unheard: bool = False
    """Whether its testers recorded an alert on a machine where no test of the period drew one."""
    rules: tuple[str, ...] = ()
    """The labels of the rules that caught it, as in RuleDays."""


@dataclass(frozen=True)
class PlannedTest:
    """One row of the approved test plan. `label` and `name` are hashes, as in an AttackTest."""

    label: str
    name: str
    technique: str | None
    category: str | None
    tactic: str | None


@dataclass(frozen=True)
class AlarmCount:
    """A period's false alarms. Untriaged tickets are among them, and real incidents are not."""

    alarms: float
    days: float
    """The days over which they were counted."""
    clean: float | None = None
    """The clean events that they are a share of, where the rate follows the traffic."""
    by_day: list[float] = field(default_factory=list)
    exposure: list[float] = field(default_factory=list)
    """For each day, its share of 24 hours or its clean events."""
    first_day: date | None = None
    ungrouped: float | None = None
    untriaged: int = 0
    real_incidents: int | None = None
    assumed_spread: float = 0.5
    """How much days are taken to vary, where too few were counted to measure that."""


@dataclass(frozen=True)
class Uptime:
    """How much of the period the evidence covers."""

    days: float
    planned_days: float = 0.0
    gaps: list[tuple[datetime, datetime]] = field(default_factory=list)


@dataclass(frozen=True)
class RuleTally:
    """One of the noisiest rules, with what it is good for."""

    name: str
    alarms: float
    tests: list[str]
    """The labels of the tests that it found."""
    found_alone: int
    real_incidents: int | None = None
    by_day: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class RuleDays:
    """The days on which one rule fired."""

    label: str
    """A short hash of its name, the same in every period."""
    words: str
    """The known words of its name."""
    days: str
    """A mark a day, from the first day of the false alarms: 1 if it raised one, ? if it may have
    fired on a test or a real incident, and 0 if it was silent."""


@dataclass(frozen=True)
class Measurement:
    """One detector in one period, at its setting in use."""

    name: str
    kind: Kind | None = None
    threshold: float | None = None
    tests: list[AttackTest] = field(default_factory=list)
    false_alarms: AlarmCount | None = None
    uptime: Uptime | None = None
    rules: list[RuleTally] = field(default_factory=list)
    fault: NoteCode | None = None
    """Why this evidence cannot be relied on."""
    identity: str | None = None
    """For undated tests, a hash by which a later period can tell that they are the same."""
    unjudged: Unjudged = field(default_factory=Unjudged)
    unrun: list[AttackTest] = field(default_factory=list)
    """The tests that are listed but not judged: they did not run, or ran `in_a_gap`."""
    rule_days: list[RuleDays] = field(default_factory=list)
    has_unread_outcomes: bool = False
    """Whether the table of tests has a column of outcomes that the study does not name."""


def measurement_of(name: str, measurements: list[Measurement]) -> Measurement:
    """That detector's measurement, or an empty one."""
    return next((found for found in measurements if found.name == name), Measurement(name))


@dataclass(frozen=True)
class Finding:
    """Something that broke. Its field names are stored in report.json."""

    kind: FindingKind
    subject: str
    since: date
    detector: str
    key: str
    """The label of its test, kind of attack or rule, by which a later period knows it."""
    cause: str
    """A sentence, whose wording may change between versions."""
    category: str | None = None
    """For a test, its kind of attack."""


@dataclass(frozen=True)
class Failure:
    """A criterion that a period failed."""

    detector: str
    criterion: Limit
    category: str | None
    limit: float


@dataclass(frozen=True)
class PastPeriod:
    """An earlier period, as its latest revision had it."""

    period: str
    format: int
    grades: list[Grade]
    """The status of each revision. Empty for a period that was never audited."""
    measurements: list[Measurement]
    limits: dict[str, Any]
    assumptions: dict[str, Any]
    is_read_anew: bool = False
    """Its measurements are tests from its raw files, which no report of this format lists."""
    reading: dict[str, str] | None = None
    """A hash of each key on how its evidence was read. None before format 3."""
    findings: list[Finding] = field(default_factory=list)
    """Those that were not put right, whether open or accepted."""
    failures: list[Failure] = field(default_factory=list)
    rows: list[RowAccount] = field(default_factory=list)


class Changed(StrEnum):
    """What can differ between two reports."""

    METHOD = auto()
    LIMITS = auto()
    ASSUMPTIONS = auto()
    READING = auto()
    EVIDENCE = auto()
    DETAILS = auto()
    """Nothing that bears on a figure: the wording, an exception or the signature."""


@dataclass(frozen=True)
class Revision:
    """One report on a period, and how it differs from the one before."""

    revision: int
    date: date
    status: Grade
    changed: list[Changed]
    changes: list[str]
    reason: str | None


@dataclass(frozen=True)
class Link:
    """A report's place in the archive, and its hash."""

    period: str
    revision: int
    sha256: str

    @property
    def folder(self) -> str:
        return f"{self.period}/revision-{self.revision}"


@dataclass(frozen=True)
class RawFile:
    """A file that was read. Its name is a neutral label."""

    name: str
    bytes: int
    sha256: str


@dataclass(frozen=True)
class Fetched:
    """How a raw file was fetched. The query may name machines, so only its hash is kept."""

    file: str
    system: str
    asked: datetime
    query_sha256: str
    counted: int | None
    """The server's own count of the alerts, if it gave one."""
    alerts: int


@dataclass(frozen=True)
class Cover:
    """What a report says about itself, in every format of the archive."""

    format: int
    id: str
    period: str
    revision: int
    sequence: int
    """Its place in the archive's chain, from 1."""
    date: date
    start: datetime
    end: datetime
    previous: Link | None
    is_signed: bool
    files: list[RawFile]
    """The files that were read, the study first."""
    rows: list[RowAccount]
    companions: dict[str, str]
    """The SHA-256 of each further format that was written."""


@dataclass(frozen=True)
class AuditRecord(Cover):
    """The content of one report's evidence.json."""

    zone: str
    is_dated_by_hand: bool
    measurements: list[Measurement]
    history: list[PastPeriod]
    revisions: list[Revision]
    """Every report on this period. The last is this one."""
    approved_limits: dict[str, Any] | None = None
    """The limits of the first report with this policy's date of approval or a later one, if any."""
    fetched: tuple[Fetched, ...] = ()


def agrees(found: Any, stored: Any) -> bool:
    """Whether JSON data worked out here is what another computer stored, to its last few digits."""
    if isinstance(found, dict) and isinstance(stored, dict):
        return found.keys() == stored.keys() and all(
            agrees(found[key], stored[key]) for key in found
        )
    if isinstance(found, list) and isinstance(stored, list):
        return len(found) == len(stored) and all(map(agrees, found, stored))
    if {type(found), type(stored)} in ({float}, {float, int}):
        return isclose(found, stored, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
    return bool(found == stored)
