"""Evidence as read from files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import chain
from math import nan

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidesxl.model.study import Source
from sidesxl.stats.optima import Floats, Indices
from sidesxl.stats.roc import Sample

OUTSIDE_THE_PERIOD = "outside the period"
"""A reason for setting rows aside. Archives store it, so its wording is fixed."""
NO_CATEGORY = "(none)"
Flags = NDArray[np.bool_]
"""An array of truth values."""


@dataclass(frozen=True)
class RowAccount:
    """What became of every row of a table: read = used + all set aside."""

    file: str
    read: int
    used: int
    set_aside: Mapping[str, int] = field(hash=False)
    detector: str | None = None
    """The detector for which it was read, where each reads the file in its own way."""

    def less(self, rows: int, reason: str) -> "RowAccount":
        """The account with so many more rows set aside for this reason."""
        reasons = Counter(self.set_aside) + Counter({reason: rows})
        return replace(self, used=self.used - rows, set_aside=dict(reasons))


@dataclass(frozen=True, eq=False)
class Events:
    """The same events as several detectors scored them, a row of scores a detector.

    Scores are turned so that higher is more suspicious, and are -inf where empty.
    """

    detectors: tuple[str, ...]
    attacks: Sample
    clean: Iterable[Sample]
    """Batches of the clean events, which can be gone through any number of times."""
    unscored: Floats
    incidents: Indices | None = None
    """For each attack, its incident, numbered from 0."""
    categories: Indices | None = None
    category_names: tuple[str, ...] = ()
    clean_days: Iterable[Sample] | None = None
    """With a time column: batches in step with `clean`, of one row: each one's day since 1970."""

    def attacks_of(self, detector: str) -> Sample:
        """One detector's scores of the attacks, and their weights."""
        return self.attacks[0][self.detectors.index(detector)], self.attacks[1]

    def is_yes_or_no(self, detector: str, sign: float) -> bool:
        """Whether the detector's scores are only 0 and 1, so that it has no threshold to choose."""
        samples = chain([self.attacks_of(detector)], self.clean_of(detector))
        return all(np.isin(scores, (0, sign, -np.inf)).all() for scores, _ in samples)

    def clean_of(self, detector: str) -> Iterator[Sample]:
        """One detector's scores of the clean events, and their weights, a batch at a time."""
        row = self.detectors.index(detector)
        return ((scores[row].copy(), weights) for scores, weights in self.clean)


@dataclass(frozen=True, eq=False)
class PointTable:
    """A vendor's ROC points. A threshold is NaN where none was given."""

    alpha: Floats
    detection: Floats
    threshold: Floats

    @classmethod
    def of(cls, alpha: ArrayLike, detection: ArrayLike, threshold: ArrayLike) -> "PointTable":
        """The points, sorted from the fewest alarms to the most. `threshold` may be empty."""
        columns = np.array(
            [alpha, detection, threshold if np.size(threshold) else np.full(np.size(alpha), np.nan)]
        )
        # scikit-learn writes inf for "never alarm".
        columns[np.isinf(columns)] = np.nan
        return cls(*columns[:, np.lexsort((columns[1], columns[0]))])


@dataclass(frozen=True, slots=True)
class Attack:
    """One attack of a test. Those of one incident, or with one name, are not independent."""

    name: str
    category: str | None = None
    incident: str | None = None
    technique: str | None = None
    start: datetime | None = None
    end: datetime | None = None
    only_in: str | None = None
    """For a trial's attack with no name of its own: the first detector of its test. It keeps
    the rows of two tests from passing for the same attacks, and is not for showing."""
    round: str | None = None
    """The purple team's round that it belongs to."""


@dataclass(frozen=True, eq=False)
class Scorecard:
    """One detector's recorded outcomes. Detectors with equal `attacks` sat the same test."""

    attacks: tuple[Attack, ...]
    endings: Indices
    """The `Ending` of each attack, as the testers' words give it."""
    counted: Flags
    """False for an attack that was set aside as not run."""
    blank: int = 0
    """How many of the misses are empty cells."""
    minutes: Floats | None = None
    """The minutes until each attack's first alert; NaN where none are given."""
    headings: tuple[tuple[str, str], ...] = ()
    """The place and the words of each row that was set aside as a subheading or a total."""
    unread_delays: tuple[str, ...] = ()
    """The headings that name the detector and look like times to alert, but were not read."""

    @property
    def caught(self) -> Flags:
        """Which attacks were blocked, alerted or alerted late."""
        return self.endings > 0


@dataclass(frozen=True, eq=False)
class Coverage:
    """The time in which a log was alive, by calendar day of the study's time zone."""

    first_day: date
    days: Floats
    """For each day, the share of 24 hours in which a false alarm would have been counted."""
    gaps: tuple[tuple[datetime, datetime], ...] = ()
    """Outages, and any time before the log starts or after it stops."""


@dataclass(frozen=True, eq=False)
class Sightings:
    """The alerts that belong to attacks: the first of each attack, rule and score."""

    attack: Indices
    rule: Indices
    score: Floats
    delay: Floats
    """Seconds from the start of the attack."""
    blocked: Flags | None = None
    """Which of them say that the product blocked the attack. None if the log never says so."""


@dataclass(frozen=True, eq=False)
class FalseAlarms:
    """The alerts outside the attacks, counted by day, rule and score."""

    day: Indices
    """A position in `Coverage.days`."""
    rule: Indices
    score: Floats
    alarms: Floats
    """The alarms as analysts get them: after any grouping, under the group's highest score."""
    alerts: Floats
    """The alerts before any grouping."""
    blocks: Floats | None = None
    """The alarms that are known to have blocked something harmless. None if nobody knows."""
    unjudged_blocks: int = 0
    """The alarms that blocked something, of which nobody has said whether it was harmless."""
    further_blocks: float = 0.0
    """The false blocks that the study counts beyond `blocks`. They are in no other figure here."""


@dataclass(frozen=True, eq=False)
class Controls:
    """The windows that measure luck: each attack's, moved to the same hour of attack-free days."""

    attack: Indices
    score: Floats
    """The highest score of a matching false alarm in it; -inf if it held none."""


@dataclass(frozen=True, eq=False)
class RareRules:
    """What a log shows without the rules that are routine for each attack."""

    sightings: Flags
    """Which of the `Sightings` are left."""
    controls: Floats
    """In place of the scores of the `Controls`."""
    in_doubt: Floats
    are_any: bool = True
    """Whether the log has any such rule."""


@dataclass(frozen=True, eq=False)
class Recorded:
    """The attacks whose outcome the testers wrote down. Luck plays no part in those."""

    is_known: Flags
    endings: Indices
    is_caught_unlogged: Flags
    """Caught, with no alert in the log to give a delay or a severity."""


@dataclass(frozen=True)
class Oversights:
    """What the reading of a log and its truth passed over."""

    damaged_lines: int = 0
    log_headings: tuple[str, ...] = ()
    """The log's unused columns that look like an address or a time."""
    truth_headings: tuple[str, ...] = ()
    """The truth's unused columns that look like an address, a time or an outcome."""
    idle_keys: tuple[tuple[str, str | None], ...] = ()
    """Keys with no effect, each with the key that may have been meant."""
    tests_outside: int = 0
    """Outside an audit, the tests that lie outside the period of the logs."""
    tests_unlogged: tuple[str, ...] = ()
    """The tests that ran before the log starts or after it stops, and so are not judged."""
    tests_unseen: tuple[str, ...] = ()
    """The tests that name their victim in a way that the log never does, and so are not judged."""
    tests_untimed: tuple[str, ...] = ()
    """The tests that are not judged because their hour repeats, and a time in it has no offset."""
    possible_clean_ups: tuple[str, ...] = ()
    """The steps that are not judged because each may be a clean-up or a further test."""
    flood_rules: tuple[str, ...] = ()
    flood_alerts: int = 0


@dataclass(frozen=True, eq=False)
class AlertTrail:
    """What is kept of a log. Scores are turned so that higher is worse; 1 without a severity."""

    attacks: tuple[Attack, ...]
    period: tuple[datetime, datetime]
    coverage: Coverage
    rules: tuple[str, ...]
    sightings: Sightings
    in_doubt: Floats
    """For each attack, the highest score of an alert in its reach that went to another attack
    with no technique to settle it; -inf if there was none."""
    controls: Controls
    """Empty for flows, where an alert names its flow and luck plays no part."""
    false_alarms: FalseAlarms
    clean_flows: Floats | None
    """With flows as the truth, the normal ones that began on each day, outside the gaps."""
    alerts: int
    """How many the log has. `in_period` is how many of them were raised in the period."""
    in_period: int
    unrelated: int
    """Alerts that match no labelled flow, and so count neither way."""
    logged: tuple[datetime, datetime] | None
    """The times of the log's first and last alert."""
    shift_hours: int
    """The whole hours that, added to the log's times, would make it fit the tests. Usually 0."""
    recorded: Recorded | None = None
    not_run: int = 0
    """The tests that never started, which count neither way."""
    failed: Flags | None = None
    """Which attacks ended in an error. Such a one counts only if an alert shows that it ran."""
    counted: Flags | None = None
    """False for an attack that is not judged. None if all are."""
    rare: RareRules | None = None
    """None where luck plays no part."""
    dispositions: "TicketTally | None" = None
    """How the alerts outside the tests were closed, if the log says so."""
    real_incidents: Indices | None = None
    """With dispositions: for each rule, its alerts outside the tests that were real attacks."""
    oversights: Oversights = Oversights()
    severity_sign: float = nan
    """Where the scores are the log's own severities, though the study named none: 1 if higher is
    worse in the log, and -1 if lower is."""
    severity_words: Mapping[float, str] = field(default_factory=dict)
    """How the log writes each of those severities, such as High."""
    unrun: tuple[Attack, ...] = ()
    """The period's tests that are listed, but did not run."""
    unconfirmed: Flags | None = None
    """Which attacks are recorded as alerted, though a log that names their machine has no alert."""


@dataclass(frozen=True)
class TicketTally:
    """How many tickets were closed in each way."""

    true_positive: int
    false_positive: int
    benign_positive: int
    undetermined: int
    not_closed: int

    @property
    def false_alarms(self) -> int:
        """The tickets that were not shown to be an attack, closed or not."""
        return self.false_positive + self.benign_positive + self.undetermined + self.not_closed


@dataclass(frozen=True, eq=False)
class TicketDays:
    """With a time column: the tickets that were false alarms, on each day of `coverage`."""

    coverage: Coverage
    false_alarms: Floats
    not_closed: Floats
    """The tickets of each day that have no disposition. They count as false alarms too."""


@dataclass
class Evidence:
    """All that a study's files hold. Each dictionary is by detector."""

    events: list[Events] = field(default_factory=list)
    points: dict[str, PointTable] = field(default_factory=dict)
    trails: dict[str, AlertTrail] = field(default_factory=dict)
    tickets: dict[str, TicketTally] = field(default_factory=dict)
    ticket_days: dict[str, TicketDays] = field(default_factory=dict)
    scorecards: dict[str, Scorecard] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    rows: list[RowAccount] = field(default_factory=list)
    hashes_of: dict[str, list[str]] = field(default_factory=dict)
    """The SHA-256 of each scored detector's files."""
