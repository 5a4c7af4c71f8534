"""All that a bidder may be told of its own test. A debrief's files are made from this alone.

No figure in it depends on what the buyer assumed. A bidder knows its own rates, so from any such
figure it could work out the buyer's attacks a year, traffic or costs.
"""

from dataclasses import dataclass, field, fields, replace
from math import nan
from typing import Any

from sidesxl.model.evidence import Evidence
from sidesxl.model.kinds import Kind
from sidesxl.model.log_results import Noise
from sidesxl.model.point_results import Auc, Point
from sidesxl.model.result import FORMAT, Category, Claim, Result, Tested
from sidesxl.model.strict_json import plain
from sidesxl.model.study import Detector, Study
from sidesxl.model.tender import Measure
from sidesxl.stats.intervals import UNKNOWN, Interval
from sidesxl.tender.rivals import names_a_rival

_RATES = ("alpha", "gamma", "cid", "false_alarms_per_day")


@dataclass(frozen=True, kw_only=True)
class OwnPoint:
    """The setting at which it was judged. A figure that is withheld is NaN."""

    threshold: float = nan
    alpha: float = nan
    gamma: float = nan
    cid: float = nan
    false_alarms_per_day: float = nan
    intervals: dict[str, Interval] = field(default_factory=lambda: dict.fromkeys(_RATES, UNKNOWN))


@dataclass(frozen=True)
class OwnAttacks:
    """What its log caught. The attacks are the buyer's, so they are counted and not listed."""

    detected: int
    total: int
    expected_by_chance: float
    median_seconds: float
    shows_nothing: bool


@dataclass(frozen=True)
class OwnRule:
    """One of its noisiest rules."""

    rule: str
    false_alarms: int


@dataclass(frozen=True, kw_only=True)
class Debrief:
    """One detector's own results. Its keys stand where a full result has them."""

    name: str
    evidence: Kind
    basis: str
    tested: Tested | None
    counts: dict[str, int | None] | None = None
    auc: Auc
    recommended: OwnPoint = field(default_factory=OwnPoint)
    false_alarms: Noise | None = None
    categories: tuple[Category, ...] = ()
    claims: tuple[Claim, ...] = ()
    attacks: OwnAttacks | None = None
    noisy_rules: tuple[OwnRule, ...] = ()
    hides_its_setting: bool = field(default=False, metadata={"json": False})
    """Whether the buyer's costs chose its setting, so that no result at that setting is given."""

    @property
    def title(self) -> str:
        return f"Debrief for {self.name}"

    def to_dict(self) -> dict[str, Any]:
        """The content of report.json."""
        return {"format": FORMAT, "title": self.title, "debrief": True, "detectors": [plain(self)]}


def with_flags_followed(study: Study, evidence: Evidence) -> Study:
    """The study with each yes/no detector held to its own answers, which costs could switch off."""

    def held(detector: Detector) -> Detector:
        sign = 1 if detector.higher_is_attack else -1
        tests = (each for each in evidence.events if detector.name in each.detectors)
        if detector.threshold is None and any(e.is_yes_or_no(detector.name, sign) for e in tests):
            return detector.model_copy(update={"threshold": float(sign > 0)})
        return detector

    return replace(study, detectors=tuple(map(held, study.detectors)))


def debrief_of(result: Result, bidder: str) -> Debrief:
    """The bidder's part of the result. A kind of attack or a rule that names a rival is renamed."""
    study, own = result.study, result.detector(bidder)
    debrief = Debrief(
        name=own.name, evidence=own.evidence, basis=own.basis, tested=own.tested, auc=own.auc
    )
    if own.is_set_by_costs:
        return replace(debrief, hides_its_setting=True)

    # False alarms are given only as they were counted: by the event, or by the day.
    withheld = {"cid", "false_alarms_per_day" if own.is_by_event else "alpha"}
    if study.tender and study.tender.measures(Measure.CID):
        withheld = set()  # The pack has published the base rate and the traffic.

    def shown(text: str, stand_in: str) -> str:
        return stand_in if names_a_rival(text, study, bidder) else text

    attacks = own.attacks
    return replace(
        debrief,
        recommended=_without(withheld, own.recommended),
        # Which alerts are late follows from the buyer's own assumption.
        counts={k: n for k, n in own.counts.items() if k != "late"} if own.counts else None,
        false_alarms=own.false_alarms,
        categories=tuple(
            replace(kind, name=shown(kind.name, f"Kind {number}"))
            for number, kind in enumerate(own.categories, 1)
        ),
        claims=tuple(claim for claim in own.claims if claim.rate not in withheld),
        attacks=OwnAttacks(*(getattr(attacks, f.name) for f in fields(OwnAttacks)))
        if attacks
        else None,
        noisy_rules=tuple(
            OwnRule(shown(rule.rule, f"Rule {number}"), rule.false_alarms)
            for number, rule in enumerate(own.noisy_rules, 1)
        ),
    )


def _without(withheld: set[str], point: Point) -> OwnPoint:
    limits = {r: UNKNOWN if r in withheld else getattr(point.intervals, r) for r in _RATES}
    rates = {rate: getattr(point, rate) for rate in _RATES if rate not in withheld}
    return OwnPoint(threshold=point.threshold, intervals=limits, **rates)
