"""The audit report as a Document. It is built only from what may be shown."""

from collections.abc import Callable, Mapping

from sidesxl import __version__
from sidesxl.audit.judging.criteria import STORMY_PERIODS
from sidesxl.audit.judging.judgement import Judgement
from sidesxl.audit.judging.policy_changes import PLAN, labelled_assumptions
from sidesxl.audit.judging.rolling import SPANS
from sidesxl.audit.judging.trends import BASELINE_PERIODS
from sidesxl.audit.pages import evidence_tables, tuning, wording
from sidesxl.audit.pages.charts import daily_chart, trend_chart
from sidesxl.audit.pages.controls import controls
from sidesxl.audit.pages.first_page import first_page
from sidesxl.audit.record import AuditRecord, Fetched, Measurement
from sidesxl.model.policy import Limit
from sidesxl.model.result import DetectorResult
from sidesxl.model.study import ReportOptions
from sidesxl.model.techniques import CREDIT
from sidesxl.present.document import (
    Blocks,
    Bullets,
    Document,
    Emphasis,
    Facts,
    FactsLayout,
    Figure,
    Paragraph,
    Section,
    SmallPrint,
    Span,
    Text,
    blocks,
    joined,
)
from sidesxl.present.sections.inputs import files_table, rows_table
from sidesxl.text.figures import counted

KICKER = "Intrusion detection compliance report"
_OTHERS = {
    Limit.MIN_PPV: "The share of alerts that are real sets the attacks caught in a year against "
    "all the alerts of that year.",
    Limit.MIN_CID: "Capability (C_ID) says how much the alerts reveal about attacks, from 0 for a "
    "coin toss to 1 for a detector that is never wrong.",
    Limit.MAX_EXPECTED_COST: "In the cost per event, one unit is the cost of a false alarm.",
    Limit.MAX_ANNUAL_COST: "The cost a year is that of attacks and false alarms, without the "
    "detector's price.",
}
_SOURCE = "The formulas are those of Imoize, Oyedare, Otuokere and Shetty (2018)."


def audit_document(
    judgement: Judgement, results: Mapping[str, DetectorResult], in_full: bool = False
) -> Document:
    """The whole report. `results`, by each detector's label, give only the advice on thresholds.

    `in_full` also lists each run of a repeated test, for a workbook.
    """
    page_1, overflow = first_page(judgement)
    sections = (
        overflow,
        _trends(judgement),
        _false_alarms(judgement, results),
        _tests(judgement, in_full),
        controls(judgement),
        _method(judgement),
        _provenance(judgement.evidence),
    )
    return Document(
        judgement.keys["title"],
        KICKER,
        page_1,
        tuple(section for section in sections if section.blocks),
        ReportOptions.model_validate(judgement.keys["report"]),
        issued=judgement.evidence.date,
    )


def _for_each(
    judgement: Judgement,
    key: str,
    content: Callable[[Measurement], Blocks],
    keep_together: bool = True,
) -> Blocks:
    """A subsection for each detector that has something to show."""
    numbered = enumerate(judgement.evidence.measurements, 1)
    sections = (
        Section(f"{key}-{n}", m.name, content(m), keep_together=keep_together) for n, m in numbered
    )
    return tuple(section for section in sections if section.blocks)


def _trends(judgement: Judgement) -> Section:
    changed = judgement.changed_assumptions

    def of_one(found: Measurement) -> Blocks:
        trends = judgement.trends[found.name]
        if not any(point.change for points in trends.values() for point in points):
            return ()
        charts = tuple(
            trend_chart(key, points, getattr(judgement.policy, key), changed)
            for key, points in trends.items()
            if key is Limit.MIN_DETECTION or judgement.environment.has_time
        )
        shifts = joined(*wording.shifts(judgement, found.name))
        return blocks(Paragraph(shifts) if shifts else None, Figure(charts))

    each = _for_each(judgement, "trend", of_one)
    of_a_plan = " Attacks caught counts all tests that ran, and has no bars: a plan is no sample."
    how = Paragraph(
        "Each point is one period's own figure, at this report's assumptions. Bars are 95% "
        "intervals and the dashed line is the limit. A diamond marks a change that is more than "
        "chance. An upright dotted line marks a changed limit, assumption or method."
        + (of_a_plan if PLAN in judgement.keys else "")
    )
    lines = tuple(f"{period}: {'; '.join(changes)}." for period, changes in changed.items())
    content = blocks(
        how if each else None, *each, Bullets(lines, "Changes of limits, assumptions and method")
    )
    return Section("trends", "Trends", content)


def _false_alarms(judgement: Judgement, results: Mapping[str, DetectorResult]) -> Section:
    def of_one(found: Measurement) -> Blocks:
        chart = found.false_alarms and daily_chart(
            found.false_alarms, judgement.policy.max_false_alarms_per_day
        )
        threshold = tuning.threshold(results.get(found.name), judgement.environment)
        words = joined(tuning.first_rule(judgement, found.name), threshold)
        return blocks(
            Paragraph(words) if words else None,
            Figure((chart,)) if chart else None,
            Bullets(tuple(evidence_tables.gaps(found, judgement.evidence.zone))),
            tuning.rules(judgement, found.name),
        )

    return Section(
        "tuning",
        "False alarms and tuning",
        _for_each(judgement, "tuning", of_one, keep_together=False),
    )


def _tests(judgement: Judgement, in_full: bool) -> Section:
    def of_one(found: Measurement) -> Blocks:
        return blocks(
            evidence_tables.weeks(judgement, found.name),
            evidence_tables.tests(judgement, found.name, in_full),
            evidence_tables.kinds(judgement, found.name),
        )

    each = _for_each(judgement, "tests", of_one, keep_together=False)
    how = Paragraph(
        "Names of tests, hosts and people are withheld. A test keeps its label from one period to "
        "the next. To sample one, ask the team for its record by label and time "
        f"({judgement.evidence.zone})."
    )
    return Section("tests", "Attack tests", (how, *each) if each else ())


def _method(judgement: Judgement) -> Section:
    every = judgement.period.every
    _, recent, long = SPANS[every]
    assumed = (f"{name}: {value}" for name, value in labelled_assumptions(judgement.keys))
    terms = {
        "Assumed": f"{'; '.join(assumed)}.",
        "Attacks caught": "This is the share of test attacks that were caught, less those that a "
        "false alarm would have hit by luck. A test that is run again counts once, with the "
        "average of its runs, and so do the steps of one incident. Variants of one technique "
        "count for less. The time to detect is the time within which "
        "half of the attacks were caught.",
        "False alarms": "These are the alerts outside the tests, over the time that the evidence "
        "covers. A silence that is unusual for the log counts as a gap, not as quiet time. Alerts "
        "that nobody has triaged count as false alarms. Those closed as real incidents do not.",
        "The record": f"A limit is judged on this {every}, then on {recent} {every}s, then on "
        f"{long}, and the first of these that settles it decides. A longer record passes only if "
        f"the shorter ones meet the limit too, though this {every} may fall short by half a test. "
        f"Once storms of false alarms have put {STORMY_PERIODS} earlier {every}s over the limit, "
        f"one calm {every} is not enough to pass. A new threshold starts a new record.",
        "Findings": "A finding opens when a test or a kind of attack that used to be caught is "
        "missed about three times running, many tests are missed at once, a regular or planned "
        "test does not run, a steady rule is silent for a week, a recorded catch has no alert, or "
        "far more alerts than usual are closed as real. It stays open until it is put right or an "
        "exception accepts it. A limit on attacks that failed stays failed until later tests meet "
        "it.",
        "Kinds of attack": "Where the policy sets one limit for every kind, the kinds must pass "
        "when they are taken together. A single kind holds the period back only if it fails, or "
        "if it has had enough tests to pass and is well below the limit.",
        "Intervals": "A 95% interval is the range in which the true figure very probably lies. "
        "For attacks caught it is the exact (Clopper-Pearson) interval. For false alarms it rests "
        "on how much the days differ; without daily counts, days are assumed to vary by as much as "
        "their mean. A "
        f"change is more than chance when its interval lies clear of that of the "
        f"{BASELINE_PERIODS} periods before, even without the noisiest fifth of the days.",
    }
    if plan := judgement.keys.get(PLAN):
        terms["The test plan"] = (
            f"The limits on attacks are about the plan's {counted(len(plan), 'test')} and no "
            f"others, so each {every} is judged on its own runs, with no interval. A test that did "
            "not run counts as missed. The result says nothing of attacks outside the plan."
        )
    if others := [
        text for key, text in _OTHERS.items() if getattr(judgement.policy, key) is not None
    ]:
        terms["Other figures"] = joined(*others, _SOURCE)
    content = (Facts(tuple(terms.items()), FactsLayout.TERMS),)
    return Section("audit-method", "Method", content, keep_together=True)


def _provenance(evidence: AuditRecord) -> Section:
    signed = "This report is digitally signed."
    if not evidence.is_signed:
        signed = (
            "This report is not signed, so it cannot prove who made it. Keep its fingerprint "
            "(SHA-256) somewhere that its author cannot change."
        )
    place: Text = "It is the first in its archive."
    if evidence.previous:
        place = (
            f"It is number {evidence.sequence} in its archive. The report before it is "
            f"{evidence.previous.folder}, with SHA-256 ",
            Span(evidence.previous.sha256, Emphasis.HASH),
        )
    names_techniques = any(test.technique for m in evidence.measurements for test in m.tests)
    credit = f" Techniques are named after MITRE ATT&CK. {CREDIT}" if names_techniques else ""
    embeds = (
        "The PDF embeds the policy, the tests, the daily counts and the result. The command ",
        Span("sidesxl verify"),
        f" checks that it is unaltered, and works out every criterion again. {signed}",
    )
    content = blocks(
        Paragraph(embeds),
        Paragraph(place),
        files_table(evidence.files),
        *(Paragraph(_how_fetched(each)) for each in evidence.fetched),
        rows_table(evidence.rows),
        SmallPrint(f"Made by sidesxl {__version__}.{credit}"),
    )
    return Section("provenance", "Provenance", content)


def _how_fetched(file: Fetched) -> str:
    count = "gave no count" if file.counted is None else f"counted {file.counted:,}"
    return (
        f"{file.file} was fetched from {file.system.capitalize()} at {file.asked:%Y-%m-%d %H:%M} "
        f"UTC. It holds {file.alerts:,} alerts, and the server {count}. The query is in the "
        f"file's receipt, and its SHA-256 begins {file.query_sha256[:16]}."
    )
