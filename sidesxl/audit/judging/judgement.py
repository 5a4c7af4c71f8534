"""An audit's judgement, as a pure function of the study and evidence that its PDF embeds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from sidesxl.audit.judging.criteria import AuditCriterion, Check, Judge, with_what_broke
from sidesxl.audit.judging.estimates import estimate
from sidesxl.audit.judging.findings import Finder, acceptance
from sidesxl.audit.judging.flattery import with_luck_in_doubt, with_silenced_machines
from sidesxl.audit.judging.plan import Plan
from sidesxl.audit.judging.policy_changes import PLAN, changes_between, terms_of
from sidesxl.audit.judging.rolling import TREND_PERIODS, RollingRecord, Span
from sidesxl.audit.judging.trends import TRENDS, TrendPoint, own_span, trend, without_intervals
from sidesxl.audit.record import (
    FIRST_WITH_FINDINGS,
    AuditRecord,
    Failure,
    Finding,
    Grade,
    Keys,
    Measurement,
    PlannedTest,
    measurement_of,
)
from sidesxl.model.environment import Environment
from sidesxl.model.period import Period
from sidesxl.model.policy import EVERY_CATEGORY, FindingKind, Limit, Policy

_NOT_OF_A_SPAN = (Limit.MIN_COVERAGE, Limit.MAX_EVIDENCE_AGE_DAYS)


@dataclass(frozen=True)
class Judgement:
    """What one report concludes."""

    status: Grade
    criteria: list[AuditCriterion]
    findings: list[Finding]
    """Those that are open."""
    accepted_findings: list[Finding]
    trends: dict[str, dict[Limit, list[TrendPoint]]]
    """Each detector's own figures, period by period."""
    changed_assumptions: dict[str, list[str]]
    """By period: each change of method, limit or assumption since the one before."""
    keys: Keys = field(metadata={"json": False})
    evidence: AuditRecord = field(metadata={"json": False})
    records: dict[str, RollingRecord] = field(metadata={"json": False})
    counted: dict[str, RollingRecord] = field(metadata={"json": False})
    """Each record as the limits take it: only the planned tests, and any left out as misses."""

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
        return [c for c in self.criteria if c.falls_short]

    @property
    def unusable(self) -> set[str]:
        """The detectors whose evidence could not be used."""
        return {c.detector for c in self.shortfalls if c.criterion is Check.EVIDENCE}

    def has_lost_tests(self, name: str) -> bool:
        """Whether a detector has an open finding of a lost test or a blind kind."""
        lost = FindingKind.BLIND_KIND, FindingKind.LOST_TEST
        return any(each.kind in lost and each.detector == name for each in self.findings)

    def measurement(self, name: str) -> Measurement:
        """What was measured of one detector in this period."""
        return measurement_of(name, self.evidence.measurements)


def worst(grades: set[Grade]) -> Grade:
    """The worst of the grades, or Pass if there are none."""
    return next((grade for grade in Grade if grade in grades), Grade.PASS)


def judgement_of(keys: Keys, evidence: AuditRecord) -> Judgement:
    """Judge a period by the method of its format. `audit` and `verify` both call this."""
    environment = Environment.model_validate(keys["environment"])
    policy, zone = Policy.model_validate(keys["policy"]), evidence.zone
    period, plan = Period.named(evidence.period), plan_of(keys)
    audited = [past for past in evidence.history if past.grades]
    criteria, trends, records, counted = list[AuditCriterion](), {}, {}, {}
    findings, accepted = list[Finding](), list[Finding]()
    for found in evidence.measurements:
        earlier = [
            (Period.named(past.period), measurement_of(found.name, past.measurements))
            for past in evidence.history
        ]
        measured = [*earlier, (period, found)]
        record = with_silenced_machines(RollingRecord.of(measured, zone))
        records[found.name] = record = plan.with_its_kinds(record)
        is_repeat = bool(found.identity) and any(m.identity == found.identity for _, m in earlier)
        judge = Judge(policy, environment, (evidence.start, evidence.end), found, record, is_repeat)
        if evidence.format < FIRST_WITH_FINDINGS:
            own, counted[found.name] = judge.criteria(), record
        else:
            finder = Finder(policy, plan, record, measured, evidence.history)
            failures = audited[-1].failures if audited else []
            own, unmended, counted[found.name] = with_findings(judge, finder, failures)
            for each in unmended:
                (accepted if acceptance(each, policy, period) else findings).append(each)
        before = own_span(*earlier[-1], zone) if earlier else None
        criteria += [_with_previous(each, before, environment) for each in own]
        recent = measured[-TREND_PERIODS:]
        trends[found.name] = drawn = {key: trend(key, recent, zone, environment) for key in TRENDS}
        if plan:
            drawn[Limit.MIN_DETECTION] = without_intervals(drawn[Limit.MIN_DETECTION])
    grades = {criterion.status for criterion in criteria if criterion.is_binding}
    status = worst(grades | {Grade.PASS_WITH_FINDINGS} if findings else grades)
    terms = [*audited, terms_of(keys, evidence.period, evidence.format)][-TREND_PERIODS:]
    changed = {b.period: lines for a, b in pairwise(terms) if (lines := changes_between(a, b))}
    return Judgement(
        status, criteria, findings, accepted, trends, changed, keys, evidence, records, counted
    )


def with_findings(
    judge: Judge, finder: Finder, failures: list[Failure]
) -> tuple[list[AuditCriterion], list[Finding], RollingRecord]:
    """A detector's criteria, its findings whether open or accepted, and the record that counted."""
    policy, record, plan = judge.policy, judge.record, finder.plan
    findings = finder.findings(is_usable=not (judge.found.fault or judge.is_repeat))
    blind = [each.key for each in findings if each.kind is FindingKind.BLIND_KIND]
    if plan:
        left_out = {label: len(rounds) for label, rounds in finder.left_out.items()}
        record = plan.census(record, policy.max_evidence_age_days, left_out, judge.found.unrun)
        blind = []  # Tests outside the plan fail no limit, and its own kinds fail by themselves.
    elif record.since(record.period).runs:
        still_open = [each for each in findings if not acceptance(each, policy, record.period)]
        missed = ((judge.period[0], test) for test in finder.taken_as_missed(still_open))
        record = replace(record, tests=(*missed, *record.tests))
    criteria = replace(judge, record=with_luck_in_doubt(record)).criteria()
    return with_what_broke(criteria, blind, failures), findings, record


def plan_of(keys: Keys) -> Plan:
    """An archived study's test plan."""
    return Plan([PlannedTest(**row) for row in keys.get(PLAN, ())])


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
