"""All that a bidder may be told. A debrief's files are made from these records and nothing else."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

from sidesxl.model.kinds import Kind
from sidesxl.model.log_results import Noise
from sidesxl.model.point_results import Auc
from sidesxl.model.result import FORMAT, Category, Claim, Tested
from sidesxl.model.strict_json import plain
from sidesxl.stats.intervals import Interval
from sidesxl.tender.published import PublishedRules


@dataclass(frozen=True)
class OwnIntervals:
    alpha: Interval
    gamma: Interval
    cid: Interval
    false_alarms_per_day: Interval


@dataclass(frozen=True)
class OwnPoint:
    """The setting at which it was judged, without any cost."""

    threshold: float
    alpha: float
    gamma: float
    cid: float
    false_alarms_per_day: float
    intervals: OwnIntervals


@dataclass(frozen=True)
class OwnAttacks:
    """The attacks are the buyer's, so they are counted and not listed."""

    detected: int
    total: int
    expected_by_chance: float
    median_seconds: float
    shows_nothing: bool


@dataclass(frozen=True)
class OwnRule:
    rule: str
    false_alarms: int


@dataclass(frozen=True)
class Debrief:
    """One detector's own results. Its keys stand where a full result has them."""

    name: str
    evidence: Kind
    basis: str
    tested: Tested | None
    counts: dict[str, int | None] | None
    auc: Auc
    recommended: OwnPoint
    false_alarms: Noise | None
    categories: tuple[Category, ...]
    claims: tuple[Claim, ...]
    attacks: OwnAttacks | None
    noisy_rules: tuple[OwnRule, ...]

    @property
    def title(self) -> str:
        return f"Debrief for {self.name}"

    def to_dict(self) -> dict[str, Any]:
        """The content of report.json."""
        return {"format": FORMAT, "title": self.title, "debrief": True, "detectors": [plain(self)]}


class Placing(StrEnum):
    """How a bid fared."""

    EXCLUDED = auto()
    FIRST = auto()
    TIED_FIRST = auto()
    DEARER = auto()
    """It had the highest total, but so did a cheaper bid."""
    OUTSCORED = auto()


@dataclass(frozen=True)
class Disclosure:
    """What the buyer has asked to tell a bidder about other bids."""

    winner: bool = False
    """Its name and its points."""
    price_points: bool = False
    """Even those from which another bid's price can be worked out."""


@dataclass(frozen=True)
class DebriefPoints:
    """A bid's points by criterion. Those for price, and so the total, may be withheld."""

    name: str
    scores: dict[str, float]
    total: float | None


@dataclass(frozen=True)
class Letter:
    """A bidder's own bid under the published rules."""

    rules: PublishedRules = field(metadata={"json": False})
    test: Debrief | None = field(metadata={"json": False})
    fingerprint: str
    placing: Placing
    excluded: tuple[str, ...]
    contract_value: float
    present_value: float
    figures: dict[str, float]
    reasons: dict[str, str]
    own: DebriefPoints
    winner: DebriefPoints | None

    @property
    def name(self) -> str:
        return self.own.name

    def to_dict(self) -> dict[str, Any]:
        """The content of report.json."""
        return {
            "format": FORMAT,
            "title": f"Letter to {self.name}",
            "debrief": True,
            "detectors": [plain(self.test)] if self.test else [],
            "tender": plain(self),
        }
