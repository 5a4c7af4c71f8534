"""What stands under an audit's verdict: why it failed, what would settle it, and what to watch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import IntEnum, auto
from itertools import chain, groupby

import numpy as np

from sidesxl.audit.judging.criteria import AuditCriterion, Check, Lack
from sidesxl.audit.judging.estimates import OF_TESTS_ALONE, estimate, ruling
from sidesxl.audit.judging.flattery import lucky_catches, newly_caught_by_noise, reruns
from sidesxl.audit.judging.judgement import Judgement, plan_of
from sidesxl.audit.judging.rolling import Pool, Span
from sidesxl.audit.judging.trends import Shift
from sidesxl.audit.pages import tuning, wording
from sidesxl.audit.record import EARLIER_STATE, Grade, Measurement
from sidesxl.model.evidence import RowAccount
from sidesxl.model.kinds import Kind
from sidesxl.model.policy import EVERY_CATEGORY, Limit
from sidesxl.present.document import joined
from sidesxl.rules.costing import breaks
from sidesxl.stats.intervals import Rate
from sidesxl.text.figures import counted, day, figure, listed, percent

_LACKS = {
    Lack.NO_TEST: "There was no attack test in this period, so the share caught is unknown.",
    Lack.NO_DATE: "The test has no date. Give it as tested_on.",
    Lack.LUCK: "The test shows nothing, because false alarms would have hit most of these attacks "
    "by luck. Name each attack's host, or keep the attacks short.",
    Lack.NO_FALSE_ALARMS: "The false alarms were not counted.",
    Lack.NO_DELAYS: "Only an alert log, or a trial's minutes, can show the time to detect.",
    Lack.NO_CATEGORIES: "The tests do not say what kind of attack each was. Add a category column.",
    Lack.UNTESTED_CATEGORY: "No attack of this kind was tested.",
    Lack.STORMS: "This period was within the limit, but storms of false alarms put earlier ones "
    "over it. It passes once the periods taken together do.",
    Lack.UNSTEADY: "The figure is too near the limit, given how much it varies from day to day.",
    Lack.NOT_OF_THE_PLAN: "None of this period's tests is in the plan. Check that the plan spells "
    "their names as the evidence does.",
    Lack.IN_DOUBT: "Some alerts may belong to either of two tests, and that decides it. Run the "
    "tests further apart.",
    Lack.BLIND: "A blind kind fails until one of its tests is caught.",
    Lack.STILL_FAILED: "It failed before, and stays failed until later tests meet the limit.",
}
_TOO_FEW_CATCHES = (Lack.IN_DOUBT, Lack.SLIPPED, Lack.MORE_TESTS)
_OF_DETECTION = (Limit.MIN_DETECTION, Limit.MIN_CATEGORY_DETECTION)
_BUT_FOR_THE_GAP = "It misses the limit only through the tests that ran while the log was silent."
_OR_A_PLAN = "Or approve the tests that you rerun as a test_plan, which is judged as it stands."
_VARIANTS = "Variants of one technique count for less, so test other techniques."
_UNREAD_OUTCOMES = (
    "The table of tests has a column of outcomes that was NOT READ, so only alerts decided what "
    'was caught. If they are this detector\'s, name it under [truth]: columns = { outcome = "…" }.'
)
_FEWEST_DROPPED, _OF_THE_USUAL_KEPT = 10, 0.9
_MOST_TESTS, _NOTABLE_SILENCE_DAYS, _MOST_GAPS = 500, 7, 3
_NOTABLY_UNTRIAGED, _WEEKEND_DAYS = 0.2, 2
_RAGGED_END = timedelta(hours=1)
"""A gap runs from one alert to the next, so it is a little longer than its outage."""


class _Urgency(IntEnum):
    FAILURE = auto()
    UNUSABLE_EVIDENCE = auto()
    CAUSE = auto()
    OPEN_CRITERION = auto()
    WARNING = auto()
    TOO_FEW_TESTS = auto()
    ASIDE = auto()


@dataclass(frozen=True)
class _Remark:
    urgency: _Urgency
    text: str
    subject: str = ""
    """The criteria that it is about."""


def remarks(judgement: Judgement, most_names: int | None = None) -> list[str]:
    """The lines under the verdict, the most pressing first. Detectors may share a line."""
    detectors: dict[_Remark, list[str]] = defaultdict(list)
    for found in judgement.evidence.measurements:
        own = [c for c in judgement.criteria if c.detector == found.name]
        for remark in (*_on_criteria(own, judgement), *_cautions(own, found, judgement)):
            detectors[remark].append(found.name)
    lines = []
    for remark in sorted(detectors, key=lambda remark: remark.urgency):
        names = listed(detectors[remark], most_names or len(detectors[remark]))
        subject = f", {remark.subject}" if remark.subject else ""
        lines.append(f"{names}{subject}: {remark.text}")
    return lines


def _on_criteria(own: list[AuditCriterion], judgement: Judgement) -> Iterator[_Remark]:
    subjects: dict[tuple[_Urgency, str], list[str]] = defaultdict(list)
    for criterion in own:
        text = needed(criterion, judgement)
        if criterion.criterion is Check.EVIDENCE:
            if text:
                yield _Remark(_Urgency.UNUSABLE_EVIDENCE, text)
            continue
        if criterion.status is Grade.FAIL:
            said = _Urgency.FAILURE, f"{_failure(criterion, judgement)} {text or ''}".strip()
        elif text:
            is_routine = criterion.lack is Lack.MORE_TESTS and not misses_by_itself(criterion)
            said = _Urgency.TOO_FEW_TESTS if is_routine else _Urgency.OPEN_CRITERION, text
        elif criterion.status is Grade.PASS and misses_by_itself(criterion):
            said = _Urgency.WARNING, _narrow_pass(criterion, judgement)
        else:
            continue
        subjects[said].append(wording.in_a_sentence(criterion))
    for (urgency, text), names in subjects.items():
        yield _Remark(urgency, text, listed(names, 3))


def misses_by_itself(criterion: AuditCriterion) -> bool:
    """Whether the period's own figure is on the wrong side of the limit."""
    key, limit = criterion.criterion, criterion.limit
    if isinstance(key, Check) or limit is None or np.isnan(criterion.own):
        return False
    return bool(breaks(key, limit, criterion.own))


def _failure(criterion: AuditCriterion, judgement: Judgement) -> str:
    currency, every = judgement.environment.currency, judgement.period.every
    judged, own = (wording.shown(criterion, v, currency) for v in (criterion.value, criterion.own))
    if criterion.lack is Lack.BLIND:
        return ""
    if criterion.lack is Lack.STILL_FAILED:
        return f"This {every} gave {own}." if own else ""
    asked = f"and the policy asks for {wording.limit_of(criterion, currency)}."
    if criterion.periods == 1:
        return f"The result is {judged}, {asked}"
    alone = f" This {every} alone gave {own}." if own else ""
    return f"The result over {counted(criterion.periods, every)} is {judged}, {asked}{alone}"


def _narrow_pass(criterion: AuditCriterion, judgement: Judgement) -> str:
    own = wording.shown(criterion, criterion.own, judgement.environment.currency)
    text = (
        f"This {judgement.period.every} alone gave {own}, which misses the limit. It passes only "
        "on the longer record."
    )
    if _is_due_to_a_gap(criterion, judgement):
        return f"{text} {_BUT_FOR_THE_GAP}"
    return f"{text} Run more tests soon, in case a decline has begun."


def _is_due_to_a_gap(criterion: AuditCriterion, judgement: Judgement) -> bool:
    """Whether the period misses a limit only because of tests that ran while the log was silent."""
    key = criterion.criterion
    runs = judgement.records[criterion.detector].since(judgement.period).runs
    if not (key in OF_TESTS_ALONE and misses_by_itself(criterion)):
        return False
    heard = Span(1, Pool(tuple(run for run in runs if not run.in_a_gap)), None)
    without = estimate(Limit(key), heard.of_category(criterion.category), judgement.environment)
    return any(run.in_a_gap for run in runs) and without.meets(Limit(key), criterion.limit or 0)


def _is_due_to_luck(criterion: AuditCriterion, judgement: Judgement) -> bool:
    """Whether an unsettled criterion would pass if the catches that may be luck were counted."""
    record = judgement.counted[criterion.detector]
    if not (criterion.lack in _TOO_FEW_CATCHES and lucky_catches(record)):
        return False
    spans = record.spans(None if criterion.category == EVERY_CATEGORY else criterion.category)
    key, limit = Limit(criterion.criterion), criterion.limit or 0
    return ruling(key, limit, spans, judgement.environment, is_stormy=False).grade is Grade.PASS


def needed(criterion: AuditCriterion, judgement: Judgement) -> str | None:
    """Advice on what would settle a criterion. Its wording may change between versions."""
    found, record = judgement.measurement(criterion.detector), judgement.records[criterion.detector]
    if criterion.deciding_day and (count := found.false_alarms):
        storm, other_days = max(count.by_day), np.count_nonzero(count.exposure) - 1
        return (
            f"One day decides this. On {day(criterion.deciding_day)} it raised "
            f"{counted(storm, 'false alarm')}, "
            f"against {figure((count.alarms - storm) / other_days, 2)} a day on the others."
        )
    if criterion.lack is Lack.UNSTEADY and tuning.surge(found):
        return "One rule's surge leaves this unsettled."
    if criterion.lack in (Lack.SLIPPED, Lack.MORE_TESTS) and _is_due_to_a_gap(criterion, judgement):
        return _BUT_FOR_THE_GAP
    if _is_due_to_luck(criterion, judgement):
        return "The catches that may be luck leave this unsettled."
    if criterion.lack is Lack.MORE_TESTS and judgement.has_lost_tests(found.name):
        return "The misses of the open findings count against this. Put those right first."
    match criterion.lack:
        case None:
            return None
        case Lack.FAULT:
            return wording.FAULTS[found.fault]
        case Lack.OLD_TEST:
            tested = wording.last_test_day(record)
            carries_over = judgement.policy.max_evidence_age_days is not None
            other_remedy = "" if carries_over else ", or set max_evidence_age_days"
            return f"The last attack test was on {tested}. Run another{other_remedy}."
        case Lack.SAME_TEST:
            return _same_test(found, judgement)
        case Lack.SHORT_LOG if found.uptime:
            return (
                f"The evidence covers only {counted(round(found.uptime.days, 1), 'day')}. Supply "
                "the rest, or declare the outage if it was planned."
            )
        case Lack.SLIPPED:
            return _slipped(criterion, judgement.period.every)
        case Lack.MORE_TESTS:
            year = record.spans()[-1].tests
            return joined(
                _more_tests(criterion),
                _VARIANTS if year.independent < year.trials else None,
                _OR_A_PLAN if year.attacks >= 2 * year.trials else None,
            )
        case lack:
            return _LACKS[lack]


def _same_test(found: Measurement, judgement: Judgement) -> str:
    first = next(
        past.period
        for past in judgement.evidence.history
        if found.identity in (each.identity for each in past.measurements)
    )
    return f"The test is the same as in {first}, and has no date. Run another, or give tested_on."


def _slipped(criterion: AuditCriterion, every: str) -> str:
    recent = f"this {every}"
    if criterion.periods > 1:
        recent = f"the last {counted(criterion.periods, every)} taken together"
    return (
        f"The longer record meets the limit, but the results of {recent} do not. Look into the "
        "misses, and run further tests."
    )


def _more_tests(criterion: AuditCriterion) -> str:
    so_far = round(criterion.trials)
    holds = f"The record holds {counted(so_far, 'different test')}."
    if criterion.criterion not in _OF_DETECTION:
        return f"{holds} More would help to settle it."
    for tests in range(so_far + 1, _MOST_TESTS):
        then = Rate.seen(criterion.value, tests)
        if not then.low < (criterion.limit or 0) <= then.high:
            return f"{holds} At the same rate, about {tests} in all would settle it."
    return (
        f"After {counted(so_far, 'different test')}, the share caught is very near the limit. "
        "If it stays there, even hundreds of tests will not settle it."
    )


def _cautions(
    own: list[AuditCriterion], found: Measurement, judgement: Judgement
) -> Iterator[_Remark]:
    """What a reader of page 1 should know, whatever the status."""
    record = judgement.records[found.name]
    yield from _silences(found, judgement)
    yield from _reused_ids(found.name, judgement)
    if is_usable := found.name not in judgement.unusable:
        yield from (_Remark(_Urgency.CAUSE, text) for text in _doubtful_catches(found, judgement))
    if surge := tuning.surge(found):
        is_short = any(
            c.status is not Grade.PASS for c in own if c.criterion is Limit.MAX_FALSE_ALARMS_PER_DAY
        )
        yield _Remark(_Urgency.CAUSE if is_short else _Urgency.ASIDE, surge)
    for line in wording.shifts(judgement, found.name, (Shift.WORSE,)):
        yield _Remark(_Urgency.WARNING, line)
    if is_usable and record.last_tested and record.last_tested < judgement.evidence.start:
        tested = wording.last_test_day(record)
        text = f"There was no attack test in this period. That of {tested} carries over."
        yield _Remark(_Urgency.WARNING, text)
    count = found.false_alarms
    if count and count.untriaged > _NOTABLY_UNTRIAGED * count.alarms:
        alerts = counted(count.untriaged, "alert")
        yield _Remark(
            _Urgency.WARNING, f"The false alarms include {alerts} that nobody has triaged."
        )
    year = record.spans()[-1].tests
    unjudged = [c.category for c in own if c.category and not c.is_binding]
    if blind := [kind for kind in unjudged if not year.of_category(kind).caught]:
        text = f"Every test of {listed(blind, 3)} was missed, but there were too few to judge by."
        yield _Remark(_Urgency.ASIDE, text)


def _doubtful_catches(found: Measurement, judgement: Judgement) -> Iterator[str]:
    """The catches that an auditor would want to ask about."""
    record, plan = judgement.counted[found.name], plan_of(judgement.keys)
    if found.has_unread_outcomes:
        yield _UNREAD_OUTCOMES
    if noisy := [*filter(plan.counts, newly_caught_by_noise(judgement.records[found.name], found))]:
        tests = dict.fromkeys(run.technique or f"test {run.label}" for run in noisy)
        yield (
            f"Detection counts {counted(len(noisy), 'run')} of {listed(tests, 3)} as caught only "
            "by rules that raise false alarms on most days, and never caught that test before. "
            "Check the tests' times and hosts."
        )
    if lucky := lucky_catches(record):
        yield (
            f"Detection does not count {counted(lucky, 'run')} that a false alarm would probably "
            "have hit by luck. Name each attack's host, or keep the attacks short."
        )
    if repeated := reruns(judgement.records[found.name], plan):
        usual, extra = (Pool(tuple(chain(*runs))) for runs in zip(*repeated, strict=True))
        yield (
            f"Reruns raised the result. {counted(len(repeated), 'test')} ran more often than usual "
            f"after a miss, with {usual.caught} of {usual.attacks} usual runs caught and "
            f"{extra.caught} of {extra.attacks} extra ones."
        )
    untimed = (t for t in record.latest_tests.runs if t.seconds is None and not t.is_unconfirmed)
    if found.kind is Kind.ALERTS and (unlogged := sum(test.caught for test in untimed)):
        yield (
            f"Detection counts {counted(unlogged, 'run')} as caught on the testers' word alone, "
            "with no alert in the log."
        )


def _reused_ids(name: str, judgement: Judgement) -> Iterator[_Remark]:
    """A remark if an unusual share of a log's rows was dropped for having another row's id."""

    def dropped_of(accounts: Sequence[RowAccount]) -> tuple[int, int]:
        own = [each for each in accounts if each.detector == name]
        return sum(a.set_aside.get(EARLIER_STATE, 0) for a in own), sum(a.read for a in own)

    dropped, read = dropped_of(judgement.evidence.rows)
    earlier = (dropped_of(past.rows) for past in judgement.evidence.history)
    shares = [rows / total for rows, total in earlier if total]
    usual = float(np.median(shares or [0]))
    if dropped >= _FEWEST_DROPPED and 1 - dropped / read < _OF_THE_USUAL_KEPT * (1 - usual):
        against = f", where {percent(round(usual, 2))} is usual" if shares else ""
        text = (
            f"Of {read:,} rows, {dropped:,} were dropped for sharing an id with a later row"
            f"{against}. If they are separate alerts, false alarms are understated."
        )
        yield _Remark(_Urgency.CAUSE, text)


def _silences(found: Measurement, judgement: Judgement) -> Iterator[_Remark]:
    """When the log was silent: in its gaps, or for days that cannot be told from quiet time."""
    count, record = found.false_alarms, judgement.records[found.name]
    if found.fault or not (found.uptime and count and count.first_day):
        return
    stretches = [
        wording.days(record.day_of(start), record.day_of(end - _RAGGED_END))
        for start, end in found.uptime.gaps
        if not any(
            o.start <= start + _RAGGED_END and end - _RAGGED_END <= o.end
            for o in judgement.policy.outage
        )
    ]
    if stretches:
        tests = sum(test.in_a_gap for test in (*found.tests, *found.unrun))
        during = f" {counted(tests, 'test')} ran in that time." if tests else ""
        text = (
            f"The log was silent {listed(stretches, _MOST_GAPS)}, which is not counted as covered."
        )
        yield _Remark(_Urgency.CAUSE, text + during)
    quiet = [
        exposure > 0 and not alarms and all(rule.days[number] == "0" for rule in found.rule_days)
        for number, (alarms, exposure) in enumerate(zip(count.by_day, count.exposure, strict=True))
    ]
    for is_quiet, run in groupby(range(len(quiet)), quiet.__getitem__):
        days = [count.first_day + timedelta(number) for number in run]
        is_rare = len(days) > _WEEKEND_DAYS and sum(quiet) == len(days)
        if is_quiet and (is_rare or len(days) >= _NOTABLE_SILENCE_DAYS):
            text = (
                f"There was no false alarm {wording.days(days[0], days[-1])}. The log is too quiet "
                "to show whether it was running."
            )
            yield _Remark(_Urgency.WARNING, text)
