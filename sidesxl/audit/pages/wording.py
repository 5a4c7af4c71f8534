"""An audit's terms, figures and verdict, as its pages and the terminal say them."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from math import inf, isnan

from sidesxl.audit.judging.criteria import AuditCriterion, Check
from sidesxl.audit.judging.judgement import Judgement
from sidesxl.audit.judging.policy_changes import PLAN, SHARES, lack_of_approval
from sidesxl.audit.judging.rolling import RollingRecord
from sidesxl.audit.judging.trends import Shift
from sidesxl.audit.record import Cover, Grade, Keys
from sidesxl.model.codes import NoteCode
from sidesxl.model.period import Period
from sidesxl.model.policy import EVERY_CATEGORY, Limit, Policy
from sidesxl.model.techniques import technique
from sidesxl.text.figures import counted, day, duration, figure, listed, percent, short_money
from sidesxl.text.zones import zone_of

HEADLINES = {
    Grade.PASS: "Pass",
    Grade.PASS_WITH_FINDINGS: "Pass with findings",
    Grade.FAIL: "Fail",
    Grade.INSUFFICIENT: "Insufficient evidence",
}
STATUSES = HEADLINES | {Grade.FAIL: "FAIL", Grade.INSUFFICIENT: "Insufficient"}
NO_REASON = "No reason was given."
FAULTS: dict[NoteCode | None, str] = {
    NoteCode.NO_EVIDENCE: "The evidence is missing or empty.",
    NoteCode.OUTSIDE_PERIOD: "The evidence is dated outside the period. Check its dates.",
    NoteCode.TIME_SHIFT: "The alerts seem to be whole hours off the tests. Check the time zones.",
    NoteCode.EMPTY_LOG: "The log holds no alerts. Check that the detector was running.",
    NoteCode.NO_SAMPLE_SIZE: "No test backs the figures that were given.",
}
LABELS: dict[Limit | Check, str] = {
    Limit.MIN_DETECTION: "Attacks caught",
    Limit.MIN_CATEGORY_DETECTION: "Attacks caught, by kind",
    Limit.MAX_FALSE_ALARMS_PER_DAY: "False alarms a day",
    Limit.MIN_PPV: "Share of alerts that are real",
    Limit.MIN_CID: "Capability (C_ID)",
    Limit.MAX_EXPECTED_COST: "Cost per event",
    Limit.MAX_ANNUAL_COST: "Cost a year, before price",
    Limit.MAX_SECONDS_TO_DETECT: "Time to detect",
    Limit.MAX_EVIDENCE_AGE_DAYS: "Age of last test",
    Limit.MIN_COVERAGE: "Period covered",
    Check.EVIDENCE: "Usable evidence",
}
_USUAL_DIGITS, _MOST_DIGITS = 2, 6


def label(criterion: AuditCriterion) -> str:
    """What a criterion is called in a table."""
    return f"Caught: {_kind(criterion)}" if criterion.category else LABELS[criterion.criterion]


def in_a_sentence(criterion: AuditCriterion) -> str:
    """What a criterion is called in the middle of a sentence."""
    if criterion.category:
        return f"attacks caught ({_kind(criterion)})"
    return label(criterion)[0].lower() + label(criterion)[1:]


def _kind(criterion: AuditCriterion) -> str | None:
    return "all kinds" if criterion.category == EVERY_CATEGORY else criterion.category


def shown(criterion: AuditCriterion, value: float, currency: str = "") -> str:
    """One of a criterion's figures, with enough digits to tell it from the limit, or nothing."""
    if isnan(value):
        return ""
    key, limit = criterion.criterion, criterion.limit
    for digits in range(_USUAL_DIGITS, _MOST_DIGITS + 1):
        show = _style(key, digits, currency)
        if limit is None or show(value) != show(limit):
            return show(value)
    return _style(key, _MOST_DIGITS, currency)(value)


def limit_of(criterion: AuditCriterion, currency: str = "") -> str:
    """A criterion's limit in words, such as: at least 70%"""
    if isinstance(key := criterion.criterion, Check) or criterion.limit is None:
        return ""
    side = "at most" if key.is_ceiling else "at least"
    return f"{side} {_style(key, _MOST_DIGITS, currency)(criterion.limit)}"


def _style(key: Limit | Check, digits: int, currency: str) -> Callable[[float], str]:
    if key is Limit.MAX_SECONDS_TO_DETECT:
        return lambda seconds: "never" if seconds == inf else duration(seconds)
    if key is Limit.MAX_EVIDENCE_AGE_DAYS:
        return lambda age: counted(round(age, digits - _USUAL_DIGITS), "day")
    if key is Limit.MAX_ANNUAL_COST:
        return lambda amount: short_money(amount, currency)
    if key in SHARES and key is not Limit.MIN_PPV:
        return lambda share: _share(share, digits)
    return lambda value: percent(value, digits) if key in SHARES else figure(value, digits)


def _share(share: float, digits: int) -> str:
    """A share with no decimals, unless it would then read as all or none."""
    if 0.01 < share < 0.1:
        share = round(share, digits)
    elif 0.99 < share < 0.999:
        share = round(share, digits + 1)
    return percent(share, digits)


def last_test_day(record: RollingRecord) -> str:
    """The day of a detector's last test, or nothing if it has had none."""
    return day(record.day_of(record.last_tested)) if record.last_tested else ""


def local_minute(moment: datetime, zone: str) -> str:
    """A moment in a time zone, written as 2026-03-05 14:30."""
    return f"{moment.astimezone(zone_of(zone)):%Y-%m-%d %H:%M}"


def titled(label: str) -> str:
    """An ATT&CK id with its name. Any other label stays as it is."""
    return f"{label} {technique(label.upper()).name}".strip()


def days(first: date, last: date) -> str:
    """A stretch of days, as: from 10 to 19 August 2026"""
    if first >= last:
        return f"on {day(first)}"
    is_one_month = (first.year, first.month) == (last.year, last.month)
    return f"from {first.day if is_one_month else day(first)} to {day(last)}"


def first_few(lines: Sequence[str], most: int | None) -> str:
    """The first `most` lines joined by semicolons, and a count of the others."""
    kept = list(lines[:most])
    if more := len(lines) - len(kept):
        kept.append(f"and {more} more")
    return "; ".join(kept)


def _during(period: Period) -> str:
    if period.every == "day":
        return f"On {day(period.first_day)}"
    if period.every == "month":
        return f"In {period.first_day:%B %Y}"
    year, _, number = period.label.partition("-")
    return f"In {period.every} {int(number[1:])} of {year}"


def sentence(judgement: Judgement) -> str:
    """The verdict in words, and a warning if the limits that it rests on are not approved."""
    warning = lack_of_approval(judgement.keys, judgement.evidence)
    return _verdict(judgement) + (f" {warning}." if warning else "")


def _verdict(judgement: Judgement) -> str:
    """How the period went. With several detectors, it also says how many passed."""
    when, detectors = _during(judgement.period), [m.name for m in judgement.evidence.measurements]
    count = len(judgement.findings)
    still_open = f"{counted(count, 'finding')} {'is' if count == 1 else 'are'} open"
    if not judgement.shortfalls:
        names = listed(detectors) if len(detectors) <= 3 else f"all {len(detectors)} detectors"
        but = f", but {still_open}" if count else ""
        return f"{when}, {names} met every limit of the policy{but}."
    deciding = [c for c in judgement.shortfalls if c.status is judgement.status]
    names = listed(dict.fromkeys(c.detector for c in deciding), 3)
    if judgement.status is Grade.FAIL:
        subjects = listed(dict.fromkeys(map(in_a_sentence, deciding)), 3)
        verdict = f"{when}, {names} failed the policy on {subjects}."
    else:
        verdict = f"{when}, the evidence did not show that {names} met the policy's limits."
    if passed := len(detectors) - len({c.detector for c in judgement.shortfalls}):
        verdict += f" {passed} of the {len(detectors)} detectors passed."
    return f"{verdict} {still_open}." if count else verdict


def shifts(judgement: Judgement, name: str, kinds: tuple[Shift, ...] = tuple(Shift)) -> list[str]:
    """A sentence for each of a detector's trends whose latest change is one of `kinds`."""
    lines = []
    for key, points in judgement.trends[name].items():
        if (change := points[-1].change) not in kinds:
            continue
        subject = "False alarms" if key.is_ceiling else "The share of attacks caught"
        if change is Shift.NOISE:
            # A plan is no sample. Nor are lost tests chance, though too few to move the share.
            if key.is_ceiling or not (judgement.keys.get(PLAN) or judgement.has_lost_tests(name)):
                lines.append(f"{subject} did not change by more than chance would explain.")
        else:
            moved = "rose" if (change is Shift.WORSE) == key.is_ceiling else "fell"
            lines.append(f"{subject} {moved} by more than chance would explain.")
    return lines


def approval(keys: Keys, cover: Cover) -> str:
    """Who approved a report's policy and when, unless that does not cover its limits."""
    policy = Policy.model_validate(keys["policy"])
    by = f" by {policy.approved_by}" if policy.approved_by else ""
    on = f" on {day(policy.approved_on)}" if policy.approved_on else ""
    if warning := lack_of_approval(keys, cover):
        return warning
    return f"Approved{by}{on}" if by or on else "No approval is recorded"


def outages(policy: Policy, zone: str) -> list[str]:
    """A line for each planned outage in an archived policy."""
    return [
        f"Planned outage of {outage.detector or 'every detector'}, "
        f"{local_minute(outage.start, zone)} to {local_minute(outage.end, zone)}: {outage.reason}"
        for outage in policy.outage
    ]
