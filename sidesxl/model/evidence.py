"""Evidence as read from files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidesxl.model.study import Source
from sidesxl.stats.optima import Floats, Indices
from sidesxl.stats.roc import Sample

OUTSIDE_THE_PERIOD = "outside the period"
"""A reason for setting rows aside. Archives store it, so its wording is fixed."""


@dataclass(frozen=True)
class RowAccount:
    """What became of every row of a table: read = used + all set aside."""

    file: str
    read: int
    used: int
    set_aside: Mapping[str, int] = field(hash=False)
    detector: str | None = None
    """For whom it was read, where each detector reads it in its own way."""

    def less(self, rows: int, reason: str) -> "RowAccount":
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
    """Batches, which can be gone through any number of times."""
    unscored: Floats
    incidents: Indices | None = None
    """For each attack, its incident, numbered from 0."""
    categories: Indices | None = None
    category_names: tuple[str, ...] = ()

    def attacks_of(self, detector: str) -> Sample:
        return self.attacks[0][self.detectors.index(detector)], self.attacks[1]

    def is_yes_or_no(self, detector: str, sign: float) -> bool:
        samples = chain([self.attacks_of(detector)], self.clean_of(detector))
        return all(np.isin(scores, (0, sign, -np.inf)).all() for scores, _ in samples)

    def clean_of(self, detector: str) -> Iterator[Sample]:
        row = self.detectors.index(detector)
        return ((scores[row].copy(), weights) for scores, weights in self.clean)


@dataclass(frozen=True, eq=False)
class PointTable:
    alpha: Floats
    detection: Floats
    threshold: Floats

    @classmethod
    def of(cls, alpha: ArrayLike, detection: ArrayLike, threshold: ArrayLike) -> "PointTable":
        """Sorted from the fewest alarms to the most. `threshold` may be empty."""
        columns = np.array(
            [alpha, detection, threshold if np.size(threshold) else np.full(np.size(alpha), np.nan)]
        )
        # scikit-learn writes inf for "never alarm".
        columns[np.isinf(columns)] = np.nan
        return cls(*columns[:, np.lexsort((columns[1], columns[0]))])


@dataclass(frozen=True)
class Attack:
    name: str
    category: str | None
    start: datetime
    end: datetime
    units: float
    """How many slots or flows it spans."""


@dataclass(frozen=True, eq=False)
class Hits:
    """The first alert of each rule and severity in each place: a unit, or an attack."""

    place: Indices
    rule: Indices
    score: Floats
    seconds: Floats


@dataclass(frozen=True, eq=False)
class AlertTrail:
    """What is kept of a log besides its scores. Times are seconds into the period."""

    attacks: tuple[Attack, ...]
    period: tuple[datetime, datetime]
    in_slots: bool
    unit_starts: Floats
    is_attack: NDArray[np.bool_]
    rules: tuple[str, ...]
    in_units: Hits
    in_attacks: Hits
    alerts: int
    in_period: int
    unrelated: int
    logged: tuple[datetime, datetime] | None
    shift_hours: int


@dataclass(frozen=True)
class TicketTally:
    true_positive: int
    false_positive: int
    benign_positive: int
    undetermined: int
    not_closed: int

    @property
    def false_alarms(self) -> int:
        """Whatever was not shown to be an attack cost an analyst's time for nothing."""
        return self.false_positive + self.benign_positive + self.undetermined


@dataclass
class Evidence:
    events: list[Events] = field(default_factory=list)
    points: dict[str, PointTable] = field(default_factory=dict)
    trails: dict[str, AlertTrail] = field(default_factory=dict)
    tickets: dict[str, TicketTally] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    rows: list[RowAccount] = field(default_factory=list)
    hashes_of: dict[str, list[str]] = field(default_factory=dict)
    """The SHA-256 of each scored detector's files."""
