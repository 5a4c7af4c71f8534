"""Everything that an output may show. A figure that does not exist is NaN here and null in JSON."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan
from typing import Any, Literal, Protocol

from sidesxl.model.changes import Effects, WhatIf
from sidesxl.model.codes import NoteCode, Outcome, Reason, Remark, Status
from sidesxl.model.cost_results import (
    AnnualLoss,
    Money,
    Standing,
    ThreatResult,
    Today,
)
from sidesxl.model.evidence import RowAccount, Scorecard, TicketTally
from sidesxl.model.kinds import Kind
from sidesxl.model.log_results import Attacks, Noise, NoisyRule, Round, Timeline, Unjudged
from sidesxl.model.performance import Paired, Performance, Stoppable
from sidesxl.model.point_results import Auc, FittedCurve, Point, Trace, TradeOff
from sidesxl.model.strict_json import plain
from sidesxl.model.study import ANY_EVENT, Source, Study
from sidesxl.model.technique_results import TechniqueResults
from sidesxl.stats.bursts import DailyCounts
from sidesxl.stats.intervals import UNKNOWN, Interval
from sidesxl.stats.optima import Settings

FORMAT = 3
_NOT_IN_JSON = {"json": False}

ClaimedRate = Literal["alpha", "false_alarms_per_day", "detection", "detection_at_claimed_alpha"]
ClaimFinding = Literal["supported", "contradicted", "not_shown"]


@dataclass(frozen=True)
class Note:
    """A warning. Programs may rely on its code, but not on its words."""

    code: NoteCode
    message: str


@dataclass(frozen=True)
class Tested:
    """The size of a test."""

    attacks: int
    clean: int | None
    """Clean events. None where false alarms are counted by the day."""
    independent_attacks: float
    days: float = nan


@dataclass(frozen=True)
class Category:
    """Detection on one kind of attack."""

    name: str
    attacks: int
    detected: int
    trials: float
    detection: float
    interval: Interval


@dataclass(frozen=True)
class Claim:
    """A figure that the vendor claims, against the test's."""

    rate: ClaimedRate
    claimed: float
    measured: float
    interval: Interval
    finding: ClaimFinding


@dataclass(frozen=True)
class Shown:
    """What an option showed in the test, at its recommended setting."""

    point: Point
    counts: Mapping[str, int | None] | None
    categories: tuple[Category, ...]


@dataclass(frozen=True)
class DetectorResult:
    """All that is known of one detector."""

    name: str
    evidence: Kind
    basis: Literal["measured", "claimed"]
    warnings: tuple[Note, ...]
    tested: Tested | None
    counts: Mapping[str, int | None] | None
    metrics: Mapping[str, float] | None
    auc: Auc
    max_capability: Point
    min_cost: Point
    recommended: Point
    trade_off: TradeOff
    standing: Standing
    categories: tuple[Category, ...]
    claims: tuple[Claim, ...]
    fit: FittedCurve | None
    trace: Trace
    digest: Settings | None = field(metadata=_NOT_IN_JSON)
    """The settings from a file that a workbook needs in order to stay live."""
    has_one_setting: bool = field(metadata=_NOT_IN_JSON)
    is_set_by_costs: bool = field(metadata=_NOT_IN_JSON)
    """Whether the study's costs chose its recommended setting from several."""
    attacks: Attacks | None = None
    noisy_rules: tuple[NoisyRule, ...] = ()
    timeline: Timeline | None = None
    tickets: TicketTally | None = None
    false_alarms: Noise | None = None
    annual_loss: AnnualLoss | None = None
    techniques: TechniqueResults | None = None
    threats: tuple[ThreatResult, ...] = ()
    unjudged: Unjudged = field(default_factory=Unjudged)
    severity: str | None = None
    """The least severity that it is judged on, as its log writes it, if the study named none."""
    together: Shown | None = None
    """What it and the detector that stays showed together."""
    row_outcomes: tuple[str, ...] = field(default=(), metadata=_NOT_IN_JSON)
    """What became of each row of its test, in a word or a few."""
    is_by_event: bool = field(default=True, metadata=_NOT_IN_JSON)
    """Whether its false alarms are a share of the traffic, rather than a number a day."""
    scorecard: Scorecard | None = field(default=None, metadata=_NOT_IN_JSON)
    performance: Performance | None = field(default=None, metadata=_NOT_IN_JSON)
    stoppable: tuple[Stoppable, ...] = field(default=(), metadata=_NOT_IN_JSON)
    """What its option would stop of the loss at stake, and then of each threat's."""
    daily: DailyCounts | None = field(default=None, metadata=_NOT_IN_JSON)
    """Its option's false alarms by the day, where those days can be busy."""
    rounds: tuple[Round, ...] = field(init=False)
    """The purple team's rounds, the earliest first. They follow from `attacks` or `scorecard`."""

    @property
    def as_option(self) -> Shown:
        """What the option of choosing it showed, which includes any detector that stays."""
        return self.together or Shown(self.recommended, self.counts, self.categories)

    def __post_init__(self) -> None:
        outcomes = [(a.round, a.detected) for a in self.attacks.each] if self.attacks else []
        if card := self.scorecard:
            rows = zip(card.attacks, card.caught.tolist(), card.counted, strict=True)
            outcomes = [(attack.round, caught) for attack, caught, counts in rows if counts]
        tried = Counter(name for name, _ in outcomes)
        caught = Counter(name for name, detected in outcomes if detected)
        rounds = tuple(Round(name, tried[name], caught[name]) for name in tried if name)
        object.__setattr__(self, "rounds", rounds)


@dataclass(frozen=True)
class NoDetector:
    """The option of buying nothing."""

    expected_cost: float
    annual_cost: float
    action: str
    money: Money
    remark: Remark
    annual_loss: AnnualLoss | None
    threats: tuple[ThreatResult, ...] = ()


@dataclass(frozen=True)
class Comparison:
    """Two detectors compared. Differences are a - b, in money a year or else in expected cost."""

    a: str
    b: str
    same_events: bool
    cost_difference: float
    interval: Interval
    method: str | None
    cheaper: str | None
    """The cheaper one, named only where the evidence separates the two."""
    same_days: bool = False
    only_a: float = nan
    """How many of the shared attacks only `a` caught. `only_b` is the same for `b`."""
    only_b: float = nan
    delong_z: float = nan
    delong_p: float = nan
    mcnemar_p: float = nan
    mcnemar_attacks_p: float = nan
    mcnemar_clean_p: float = nan


@dataclass(frozen=True)
class MoreTesting:
    """The test to run next, in all, to separate the leader from `rival`. NaN in a tie."""

    rival: str | None
    attacks: float
    clean: float
    days: float
    worth: float
    """What it would save a year on average, by leading to a better choice."""
    is_worth_little: bool
    """Whether that is under 2% of the leader's cost, so that the choice need not wait."""
    more_attacks: float = nan
    """How many of the attacks have yet to be run. `more_days` is the same for the days."""
    more_days: float = nan


@dataclass(frozen=True)
class Verdict:
    """Which option to choose, and how sure that is."""

    status: Status
    winner: str | None
    contenders: tuple[str, ...]
    leader: str | None
    """The option to choose now. None for having no detector, or where nothing can be advised."""
    outcome: Outcome
    reason: Reason | None
    worst_regret: float
    """What choosing the leader may cost above the best option, in the unit of comparisons."""
    rival: str | None = None
    """What the leader cannot be separated from. None for having no detector, or for no rival."""
    doubted: str | None = None
    """The claim or the test that leaves the verdict unverified."""
    assumption: str | None = None
    """What changes the cheapest option within its range."""
    no_detector_contends: bool = False
    cheaper_breaks_a_limit: bool = False
    more_testing: MoreTesting | None = None


@dataclass(frozen=True)
class Pairing:
    """Two detectors run together, where an alarm takes either or both."""

    a: str
    b: str
    rule: Literal["either", "both"]
    point: Point
    cost: float
    saving: float
    """What the pair saves on the cheapest single option, in the unit of comparisons."""
    within_capacity: bool
    thresholds: tuple[float, float] = UNKNOWN


class Ranking(Protocol):
    """An order that outside rules give the detectors, in place of the order of their costs."""

    @property
    def ranks(self) -> Mapping[str, int | None]:
        """Each name's rank, best first. Those that the rules exclude come last, with None."""


@dataclass(frozen=True)
class Result:
    """What `evaluate` returns. `to_dict` gives it as report.json holds it."""

    study: Study = field(metadata=_NOT_IN_JSON)
    verdict: Verdict
    no_detector: NoDetector
    today: Today
    detectors: tuple[DetectorResult, ...]
    comparisons: tuple[Comparison, ...]
    warnings: tuple[Note, ...]
    what_if: WhatIf
    best_pair: Pairing | None
    effects: Effects | None
    inputs: tuple[Source, ...]
    rows: tuple[RowAccount, ...]
    paired: Paired = field(metadata=_NOT_IN_JSON)
    tender: Ranking | None = None

    def detector(self, name: str | None) -> DetectorResult:
        """The detector with this name."""
        return next(detector for detector in self.detectors if detector.name == name)

    @property
    def ranked(self) -> list[DetectorResult]:
        """The detectors in the order of their rank."""
        return sorted(self.detectors, key=lambda detector: detector.standing.rank)

    def to_dict(self) -> dict[str, Any]:
        """The content of report.json."""
        environment = self.study.environment
        return {
            "format": FORMAT,
            "title": self.study.title,
            "environment": plain(environment)
            | environment.derived()
            | {
                "cost_ratio": float(environment.stakes.cost_ratio),
                "unit": None if self.study.unit == ANY_EVENT else self.study.unit,
                "basis": "assumed",
            },
            "threats": plain(self.study.threats),
            **plain(self),
        }
