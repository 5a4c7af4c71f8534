"""The tables of an audit's first page. Each can be cut to so many rows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta
from math import isnan

from sidesxl.audit.judging.criteria import AuditCriterion, Check
from sidesxl.audit.judging.findings import acceptance
from sidesxl.audit.judging.judgement import Judgement
from sidesxl.audit.pages import findings, wording
from sidesxl.audit.pages.history import what_changed
from sidesxl.audit.pages.wording import STATUSES
from sidesxl.audit.privacy import category_label
from sidesxl.audit.record import Grade, Measurement, Revision
from sidesxl.model.policy import EVERY_CATEGORY
from sidesxl.present.document import joined
from sidesxl.present.table import Layout, Table, column
from sidesxl.text.figures import day, exact, figure, listed, span
from sidesxl.text.names import folded

_NOT_SETTLED = "Not settled"
_OUTCOMES = {
    STATUSES[Grade.FAIL]: "failed",
    STATUSES[Grade.INSUFFICIENT]: "had insufficient evidence",
    _NOT_SETTLED: "had too few tests to settle",
    STATUSES[Grade.PASS]: "passed",
}


def criteria(judgement: Judgement, most: int | None = None) -> Table:
    """Each limit, this period's own figure, and the figure that it was judged on."""
    rows, left_out = _worst(_main_criteria(judgement), most)
    currency, every = judgement.environment.currency, judgement.period.every

    def judged(c: AuditCriterion) -> str:
        return "" if isnan(c.interval[0]) else wording.shown(c, c.value, currency)

    def interval(c: AuditCriterion) -> str:
        if c.interval[0] == c.interval[1]:
            return ""
        return span(c.interval, lambda end: wording.shown(c, end, currency))

    names = [c.detector for c in rows]
    above = zip(names, ["", *names], strict=False)
    return Table.of(
        "Criteria",
        column("Detector", "text", ("" if name == before else name for name, before in above)),
        column("Criterion", "text", map(wording.label, rows)),
        column("Limit", "figure", (wording.limit_of(c, currency) for c in rows)),
        column(f"This {every}", "figure", (wording.shown(c, c.own, currency) for c in rows)),
        column("Judged on", "figure", map(judged, rows)),
        column("95% interval", "figure", map(interval, rows)),
        column(f"{every.capitalize()}s", "figure", (c.periods if judged(c) else "" for c in rows)),
        column("Tests", "figure", (round(c.trials) if c.trials > 0 else "" for c in rows)),
        column("Status", "text", map(status, rows)),
        marked_rows=tuple(i for i, c in enumerate(rows) if c.status is not Grade.PASS),
        note=_not_listed(judgement, left_out),
        layout=Layout.COMPACT,
        shows_title=False,
    )


def status(criterion: AuditCriterion) -> str:
    """A criterion's status, as a table says it."""
    return STATUSES[criterion.status] if criterion.is_binding else _NOT_SETTLED


def _main_criteria(judgement: Judgement) -> list[AuditCriterion]:
    """The criteria for page 1. A kind under the limit for all is there only if it falls short."""
    named = set(map(folded, judgement.policy.min_category_detection))

    def is_listed(c: AuditCriterion) -> bool:
        if judgement.measurement(c.detector).fault:
            return c.criterion is Check.EVIDENCE or c.status is Grade.FAIL
        is_minor = c.criterion is Check.EVIDENCE or (c.category and folded(c.category) not in named)
        return not is_minor or c.falls_short

    return list(filter(is_listed, judgement.criteria))


def _worst(
    rows: list[AuditCriterion], most: int | None
) -> tuple[list[AuditCriterion], list[AuditCriterion]]:
    """The `most` worst rows in their order, and the others. Passes give way to any shortfall."""

    def urgency(place: int) -> tuple[int, bool]:
        is_minor = bool(rows[place].category) or isnan(rows[place].interval[0])
        return list(Grade).index(rows[place].status), is_minor

    if most is not None and len(rows) > most:
        most = min(most, sum(c.status is not Grade.PASS for c in rows)) or most
    kept = set(sorted(range(len(rows)), key=urgency)[:most])
    return [rows[i] for i in sorted(kept)], [c for i, c in enumerate(rows) if i not in kept]


def _not_listed(judgement: Judgement, left_out: list[AuditCriterion]) -> str:
    others = left_out and f"Section 1 has the other criteria, of which {tallied(left_out)}."
    kinds = [c for c in judgement.criteria if c.category not in (None, EVERY_CATEGORY)]
    if not kinds or EVERY_CATEGORY not in judgement.policy.min_category_detection:
        return others or ""
    return joined(others or "", f"Of the checks on single kinds of attack, {tallied(kinds)}.")


def tallied(rows: list[AuditCriterion]) -> str:
    """The criteria counted by status, such as: 1 failed and 4 passed"""
    counts = Counter(map(status, rows))
    return listed(f"{counts[name]} {said}" for name, said in _OUTCOMES.items() if counts[name])


def completeness(judgement: Judgement) -> Table:
    """What each detector's evidence holds."""
    evidence = judgement.evidence
    found, days = evidence.measurements, (evidence.end - evidence.start) / timedelta(1)

    def threshold(m: Measurement) -> str:
        return "" if m.threshold is None else exact(m.threshold)

    def tests(m: Measurement) -> str:
        own = judgement.records[m.name].since(judgement.period)
        return f"{own.caught:,} of {own.attacks:,}" if own.runs else "no test"

    def last_test(m: Measurement) -> str:
        if m.identity:
            return "not dated"
        return wording.last_test_day(judgement.records[m.name])

    def covered(m: Measurement) -> str:
        if not m.uptime:
            return "not dated" if m.false_alarms else "none"
        return f"{figure(round(m.uptime.days, 1))} of {figure(round(days))}"

    counts = [m.false_alarms for m in found]
    ungrouped = (c.ungrouped if c and c.ungrouped not in (None, c.alarms) else "" for c in counts)
    real = (c.real_incidents if c and c.real_incidents is not None else "" for c in counts)
    return Table.of(
        "Evidence of this period",
        column("Detector", "text", (m.name for m in found)),
        column("Threshold", "figure", map(threshold, found)),
        column("Tests caught", "figure", map(tests, found)),
        column("Last attack test", "figure", map(last_test, found)),
        column("Days covered", "figure", map(covered, found)),
        column("False alarms", "figure", (c.alarms if c else "" for c in counts)),
        column("Before grouping", "figure", ungrouped),
        column("Untriaged", "figure", (c.untriaged if c and c.untriaged else "" for c in counts)),
        column("Real incidents", "figure", real),
        layout=Layout.COMPACT,
    )


def revisions(rows: Sequence[Revision], most_changes: int | None = None) -> Table:
    """Each report on a period, with what changed and why."""
    changes = (what_changed(r, most_changes) if r.revision > 1 else "First report" for r in rows)
    reasons = (r.reason or (wording.NO_REASON if r.revision > 1 else "") for r in rows)
    return Table.of(
        "Revisions of this period",
        column("No.", "text", (str(r.revision) for r in rows)),
        column("Issued", "text", (str(r.date) for r in rows)),
        column("Status", "text", (STATUSES[r.status] for r in rows)),
        column("What changed", "text", changes),
        column("Reason", "text", reasons),
        marked_rows=tuple(i for i, r in enumerate(rows) if r.status is Grade.FAIL),
        layout=Layout.COMPACT,
    )


def exceptions(
    judgement: Judgement, most: int | None = None, most_names: int | None = None
) -> Table:
    """Each shortfall and finding, with whoever has accepted it."""
    unusable = judgement.unusable
    alike: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for c in judgement.shortfalls:
        if c.status is Grade.FAIL or c.criterion is Check.EVIDENCE or c.detector not in unusable:
            alike[_owner_and_state(c, judgement)].append((c.detector, wording.label(c)))
    for each in (*judgement.findings, *judgement.accepted_findings):
        name = findings.NAMES[each.kind][0]
        if accepted := acceptance(each, judgement.policy, judgement.period):
            state = accepted.owner, f"Accepted until {day(accepted.until)}: {accepted.reason}"
            alike[state].append((each.detector, f"{name} ({each.subject})"))
        else:
            alike[judgement.policy.owner or "Not assigned", "Open"].append((each.detector, name))
    rows = dict(list(alike.items())[:most])
    more = len(alike) - len(rows)

    def named(names: list[str]) -> str:
        return listed(dict.fromkeys(names), most_names or len(names))

    return Table.of(
        "Exceptions",
        column("Detector", "text", (named([name for name, _ in row]) for row in rows.values())),
        column("For", "text", (named([what for _, what in row]) for row in rows.values())),
        column("Owner", "text", (owner for owner, _ in rows)),
        column("State", "text", (state for _, state in rows)),
        note=f"Section 1 lists {more} more." if more else "",
        layout=Layout.COMPACT,
    )


def _owner_and_state(shortfall: AuditCriterion, judgement: Judgement) -> tuple[str, str]:
    for accepted in reversed(judgement.policy.exception):
        is_for_it = accepted.detector in (None, shortfall.detector)
        if accepted.subject and shortfall.category:
            names = map(folded, (accepted.subject, category_label(accepted.subject)))
            is_for_it &= folded(shortfall.category) in names
        if is_for_it and accepted.criterion == shortfall.criterion:
            has_lapsed = accepted.until.date() < judgement.evidence.date
            state = "LAPSED on" if has_lapsed else "Accepted until"
            return accepted.owner, f"{state} {day(accepted.until)}: {accepted.reason}"
    return judgement.policy.owner or "Not assigned", "Open"
