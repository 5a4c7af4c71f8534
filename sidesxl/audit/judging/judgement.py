"""An audit's judgement, as a pure function of the study and evidence that its PDF embeds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from sidesxl.audit.judging.criteria import AuditCriterion, Check, Judge
from sidesxl.audit.judging.estimates import estimate
from sidesxl.audit.judging.policy_changes import assumptions_of, differences, limits_of
from sidesxl.audit.judging.rolling import TREND_PERIODS, RollingRecord, Span
from sidesxl.audit.judging.trends import TRENDS, TrendPoint, own_span, trend
from sidesxl.audit.record import ARCHIVE_FORMAT, AuditRecord, Grade, Keys, Measurement, PastPeriod
from sidesxl.model.environment import Environment
from sidesxl.model.period import Period
from sidesxl.model.policy import EVERY_CATEGORY, Limit, Policy

NEW_METHOD = "The method changed: attacks and days are now counted, not minutes"
_NOT_OF_A_SPAN = (Limit.MIN_COVERAGE, Limit.MAX_EVIDENCE_AGE_DAYS)


@dataclass(frozen=True)
class Judgement:
    """What one report concludes."""

    status: Grade
    criteria: list[AuditCriterion]
    trends: dict[str, dict[Limit, list[TrendPoint]]]
    """Each detector's own figures, period by period."""
    changed_assumptions: dict[str, list[str]]
    """By period: each change of method, limit or assumption since the one before."""
    keys: Keys = field(metadata={"json": False})
    evidence: AuditRecord = field(metadata={"json": False})
    records: dict[str, RollingRecord] = field(metadata={"json": False})

    @cached_property
    def policy(self) -> Policy:
        return Policy.model_validate(self.keys["policy"])

    @cached_property
    def environment(self) -> Environment:
        return Environment.model_validate(self.keys["environment"])

    @property
    def period(self) -> Period:
        return Period.named(self.evidence.period)

    @property
    def shortfalls(self) -> list[AuditCriterion]:
        """The criteria that keep the period from passing."""
        return [c for c in self.criteria if c.is_binding and c.status is not Grade.PASS]

    @property
    def unusable(self) -> set[str]:
        """The detectors whose evidence could not be used."""
        return {c.detector for c in self.shortfalls if c.criterion is Check.EVIDENCE}

    def measurement(self, name: str) -> Measurement:
        """What was measured of one detector in this period."""
        return next(found for found in self.evidence.measurements if found.name == name)


def worst(grades: set[Grade]) -> Grade:
    """The worst of the grades, or Pass if there are none."""
    return next((grade for grade in Grade if grade in grades), Grade.PASS)


def judgement_of(keys: Keys, evidence: AuditRecord) -> Judgement:
    """Judge a period. `audit` and `verify` both call this, on what is stored."""
    environment = Environment.model_validate(keys["environment"])
    policy, zone = Policy.model_validate(keys["policy"]), evidence.zone
    criteria, trends, records = list[AuditCriterion](), {}, {}
    for found in evidence.measurements:
        earlier = [
            (Period.named(past.period), _measurement_in(past, found.name))
            for past in evidence.history
        ]
        measured = [*earlier, (Period.named(evidence.period), found)]
        records[found.name] = record = RollingRecord.of(measured, zone)
        is_repeat = bool(found.identity) and any(m.identity == found.identity for _, m in earlier)
        judge = Judge(policy, environment, (evidence.start, evidence.end), found, record, is_repeat)
        before = own_span(*earlier[-1], zone) if earlier else None
        criteria += [_with_previous(each, before, environment) for each in judge.criteria()]
        recent = measured[-TREND_PERIODS:]
        trends[found.name] = {key: trend(key, recent, zone, environment) for key in TRENDS}
    status = worst({criterion.status for criterion in criteria if criterion.is_binding})
    now = PastPeriod(
        evidence.period, ARCHIVE_FORMAT, [status], [], limits_of(keys), assumptions_of(keys)
    )
    audited = [*(past for past in evidence.history if past.grades), now][-TREND_PERIODS:]
    changed = {b.period: lines for a, b in pairwise(audited) if (lines := changes_between(a, b))}
    return Judgement(status, criteria, trends, changed, keys, evidence, records)


def changes_between(then: PastPeriod, now: PastPeriod) -> list[str]:
    """A line for each change of method, limit or assumption between two periods."""
    return [
        *([NEW_METHOD] if then.format != now.format else []),
        *differences(then.limits, now.limits),
        *differences(then.assumptions, now.assumptions),
    ]


def _measurement_in(past: PastPeriod, name: str) -> Measurement:
    return next((found for found in past.measurements if found.name == name), Measurement(name))


def _with_previous(
    found: AuditCriterion, before: Span | None, environment: Environment
) -> AuditCriterion:
    """The criterion, with the figure that the period before had by itself."""
    key = found.criterion
    if not (before and isinstance(key, Limit)) or key in _NOT_OF_A_SPAN:
        return found
    if found.category != EVERY_CATEGORY:
        before = before.of_category(found.category)
    return replace(found, previous=estimate(key, before, environment).value)
