"""What a result says of a log: each attack, each day, and the noisiest rules."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Literal

from sidesxl.model.evidence import TicketTally
from sidesxl.stats.intervals import UNKNOWN, Interval
from sidesxl.stats.optima import Floats, Indices

UNDATED = datetime.min.replace(tzinfo=UTC)
"""The start and end of a test whose outcome was recorded with no time."""


@dataclass(frozen=True)
class AttackSeen:
    """One attack, as a log saw it."""

    name: str
    start: datetime
    end: datetime
    detected: bool
    seconds_to_detect: float
    chance: float
    """The share of its windows on other days that held a matching false alarm."""
    category: str | None = None
    technique: str | None = None
    in_doubt: bool = False
    """Missed, although an alert in its reach went to another attack."""
    round: str | None = None
    first_rule: str | None = None
    """The rule of its first alert."""
    outcome: str = "missed"
    """One of blocked, alerted, late and missed."""


@dataclass(frozen=True)
class Round:
    """One round of a purple team's tests."""

    name: str
    attacks: int
    detected: int


@dataclass(frozen=True)
class Attacks:
    """What a log caught, and how much of that luck explains."""

    detected: int
    total: int
    expected_by_chance: float
    median_seconds: float
    median_seconds_by_chance: float
    """The median wait for a false alarm on any machine."""
    unrelated_alerts: int
    each: tuple[AttackSeen, ...]
    luck: float = 0.0
    luck_interval: Interval = UNKNOWN
    in_doubt: int = 0
    shows_nothing: bool = False
    recorded: int = 0
    """How many outcomes are the testers' own record, rather than matched alerts."""
    not_run: int = 0
    dispositions: TicketTally | None = None
    """How the alerts outside the tests were closed, if the log says so."""
    steps: tuple[AttackSeen, ...] = ()
    """Where `each` joins steps into incidents: each step apart."""

    @property
    def tests(self) -> tuple[AttackSeen, ...]:
        """The attacks as the testers listed them."""
        return self.steps or self.each


@dataclass(frozen=True)
class Unjudged:
    """Whatever moved a detector's detection without being a plain catch or a plain miss."""

    not_run: int = 0
    outside: int = 0
    """The tests outside the time that the log covers."""
    rows: tuple[str, ...] = ()
    """The rows of its sheet that were set aside as subheadings or totals."""
    ambiguous: int = 0
    """The misses that had an alert in reach which went to another test."""
    routine: int = 0
    """The misses on which only routine rules fired."""
    failed: int = 0
    """The tests that ended in an error, and count because they drew an alert."""
    flood: int = 0
    """The alerts of floods during the tests. They are false alarms, and catch nothing."""


def named_rows(rows: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Rows of a sheet, given by their place and their words, as `Unjudged` names them."""
    return tuple(f"“{words}” in {place}" if words else place for place, words in rows)


@dataclass(frozen=True)
class Noise:
    """False alarms as they were counted over days."""

    alarms: int
    alerts: int
    """The alerts that made up the alarms, before repeats were grouped."""
    days: float
    spread: Literal["measured", "assumed"]
    """Whether the variation between days was measured, or assumed for want of daily counts."""
    by_day: Floats | None = None
    first_day: date | None = None
    covered: Floats | None = None
    """The share of each day in which a false alarm would have been counted."""
    gaps: tuple[tuple[datetime, datetime], ...] = ()


@dataclass(frozen=True)
class NoisyRule:
    """What switching one rule off would save and lose."""

    rule: str
    false_alarms: int
    false_alarms_saved: int
    detections_lost: int
    attacks_lost: int
    saving: float
    """What switching it off would save, in the unit of comparisons."""
    real_incidents: int = 0
    """Its alerts outside the tests that analysts closed as real attacks."""


@dataclass(frozen=True)
class Timeline:
    """Alarms on each day of the period."""

    start: datetime
    end: datetime
    false_alarms: Indices
    true_alarms: Indices
