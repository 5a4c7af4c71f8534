"""The section "Which costs least": each cost in its parts, and the detectors head to head."""

from dataclasses import replace
from functools import partial
from math import isnan

import numpy as np

from sidesxl.model.result import Comparison, Result
from sidesxl.present import board, cells, sentences, words
from sidesxl.present.caveats import caveats
from sidesxl.present.cells import cost_heading, estimate, if_none_is_an_option, label, names
from sidesxl.present.document import Blocks, Bullets, Heading, Paragraph, Section, blocks, joined
from sidesxl.present.sections import summary, threats
from sidesxl.present.sentences import cost_text, false_alarm_rate
from sidesxl.present.table import Entry, Layout, Table, column
from sidesxl.present.verdict_words import BUSINESS_CASE, NOT_CASH
from sidesxl.text.figures import counted, exact, percent, rounded

_OPENING = (
    "The cost of a detector is its price, plus the analysts' time on its false alarms, plus the "
    "losses that it does not stop. A test shows what it catches and how many false alarms it "
    "raises. The other figures are your assumptions."
)
_ON_DETECTION_ALONE = (
    "These figures leave out prices and false alarms, and assume that analysts read every alert. "
    "A detector that floods them would stop less than it seems to here."
)
_MOST_PAIRS = 21


def decision(result: Result) -> Section:
    """The section's tables, then any warnings about the study that page 1 left out."""
    has_costs, is_study = not result.study.is_on_detection_alone, not result.tender
    on_page_1 = [
        *caveats(result),
        sentences.disagreement(result) if summary.shows_capability(result) else None,
    ]
    costs = blocks(
        cost_parts(result) if has_costs else None, business_cases(result) if is_study else None
    )
    content = blocks(
        Paragraph(_OPENING if has_costs else _ON_DETECTION_ALONE),
        Paragraph(
            "This section and those after it compare costs alone. They ignore the gates and the "
            "marks, so they include excluded bids, and they do not decide the award."
        )
        if result.tender
        else None,
        Section("costs", "", costs, in_memo=is_study),
        summary.cost_chart(result) if is_study and not summary.shows_chart(result) else None,
        _contract(result) if is_study else None,
        _cost_per_event(result) if has_costs else None,
        _endings(result),
        *(() if is_study and summary.shows_threats(result) else threats.shares_stopped(result)),
        threats.threat_costs(result),
        _workload(result) if has_costs else None,
        head_to_head(result),
        threats.by_kind(result),
        threats.weakest_kinds(result),
        *_best_pair(result),
        Bullets(
            tuple(n.message for n in result.warnings if n.message not in on_page_1), "Bear in mind"
        ),
    )
    return Section("decision", "Which costs least" if has_costs else "Which stops most", content)


def _best_pair(result: Result) -> Blocks:
    """What two detectors would do together, if that beats every single option."""
    if not (pair := result.best_pair):
        return ()
    point = pair.point
    first, second = (
        name if isnan(at) else f"{name} at threshold {exact(at)}"
        for name, at in zip((pair.a, pair.b), pair.thresholds, strict=True)
    )
    return Heading("Two detectors together"), Paragraph(
        f"You could run {first} together with {second}, and respond when "
        f"{'either alerts' if pair.rule == 'either' else 'both alert'}. "
        f"They would catch {percent(point.detection, 2)} of attacks and raise "
        f"{false_alarm_rate(point.alpha, point.false_alarms_per_day)}. After both prices, that "
        f"would save {cost_text(pair.saving, result)} against the cheapest single option. "
        "The pair was picked on this test, so test it afresh before relying on it."
    )


def cost_parts(result: Result) -> Table | None:
    """The table of each option's cost a year in its parts. Prices are exact, estimates rounded."""
    environment, ranked = result.study.environment, result.ranked
    if not environment.has_money:
        return None
    or_none, kept = partial(if_none_is_an_option, result), result.study.kept
    parts = [*(detector.standing.money for detector in ranked), *or_none(result.no_detector.money)]
    amounts = {
        "Price": [part.price for part in parts],
        "Share of set-up": [part.setup for part in parts],
        "False alarms": [rounded(part.false_alarms) for part in parts],
        "False blocks": [rounded(part.false_blocks) for part in parts],
        "Missed attacks": [rounded(part.missed) for part in parts],
        "Caught attacks": [rounded(part.caught) for part in parts],
        "Total": [rounded(part.total) for part in parts],
    }
    savings = ["" if d.name == kept else rounded(sentences.saving_of(d, result)) for d in ranked]
    unbought = label(result, kept) if kept else "no detector"
    rises = any(detector.price_escalation for detector in result.study.detectors)
    return Table.of(
        "Cost a year",
        names(result, ranked, *or_none(words.NO_DETECTOR)),
        *(
            column(title, "money", each)
            for title, each in amounts.items()
            if any(v > 0 for v in each)
        ),
        column(f"Saving against {unbought}", "money", [*savings, *or_none("")]),
        note=joined(
            "Missed attacks include what a late catch does not save."
            if cells.any_ended(result, "late")
            else None,
            "A price that rises is shown as its average over the contract." if rises else None,
            "The set-up cost is shared equally among the contract's years."
            if any(part.setup for part in parts)
            else None,
            "Estimates are rounded to three digits, so the parts may not add up exactly.",
        ),
        currency=environment.currency,
    )


def business_cases(result: Result) -> Table:
    """The table of each option against what runs today."""
    environment, years = result.study.environment, board.contract_length(result)
    ranked = [detector for detector in result.ranked if detector.standing.business_case]
    cases = [case for detector in ranked if (case := detector.standing.business_case)]
    columns = []
    for key, heading in BUSINESS_CASE.items():
        values = [getattr(case, key) for case in cases]
        if key == "payback_years":
            columns.append(column(heading, "text", map(board.payback, cases)))
        elif any(values):
            amounts = values if key in ("setup", "extra_price") else map(rounded, values)
            columns.append(column(heading.format(years=years), "money", amounts))
    rate = environment.discount_rate
    discounted = f", discounted at {percent(rate)} a year" if rate else ""
    return Table.of(
        f"The business case, against {sentences.option_name(result, result.today.detector)}",
        names(result, ranked),
        *columns,
        note=f"{NOT_CASH} The present value is that loss less the extra costs{discounted}.",
        currency=environment.currency,
    )


def _contract(result: Result) -> Table | None:
    """What each vendor is paid over the contract."""
    environment, ranked = result.study.environment, result.ranked
    parts = [detector.standing.money for detector in ranked]
    if not (environment.has_money and any(part.contract_value > 0 for part in parts)):
        return None
    return Table.of(
        f"The contract, over {board.contract_length(result)}",
        cells.own_names(result, ranked),
        column("Paid to the vendor", "money", (part.contract_value for part in parts)),
        column("The same, discounted", "money", (part.present_value for part in parts))
        if environment.discount_rate
        else None,
        currency=environment.currency,
    )


def _endings(result: Result) -> Table | None:
    """The table of how the attacks ended, where some were blocked or late."""
    if not cells.any_ended(result, "blocked", "late"):
        return None
    ranked = [detector for detector in result.ranked if detector.counts]
    blocked, caught, late, missed = (
        np.array([cells.ended(d, key) for d in ranked]) for key in ("blocked", "tp", "late", "fn")
    )
    counts = {
        "Blocked": blocked,
        "Alerted in time": caught - blocked - late,
        "Alerted late": late,
        "Missed": missed,
    }
    return Table.of(
        "How the attacks ended",
        names(result, ranked),
        *(column(heading, "figure", each.tolist()) for heading, each in counts.items()),
        column("Loss stopped", "whole_percent", map(cells.stopped, ranked)),
        note="A block stops all of an attack's loss, and so does an alert in time that is read. A "
        f"late alert saves {percent(result.study.environment.late_saves)} of it.",
        layout=Layout.COMPACT,
    )


def _cost_per_event(result: Result) -> Table | None:
    """The expected cost of one event (C_EX), for a study that gives a base rate."""
    if not result.study.environment.base_rate:
        return None
    ranked = result.ranked
    standings = [detector.standing for detector in ranked]
    is_tuned = any(standing.optimism for standing in standings)
    costs = [
        *(Entry(s.expected_cost, s.interval) for s in standings),
        result.no_detector.expected_cost,
    ]
    tuning = (
        column("As tested", "figure", [*(s.expected_cost - s.optimism for s in standings), ""]),
        column("Added for tuning", "figure", [*(s.optimism for s in standings), ""]),
    )
    return Table.of(
        "Expected cost of one event",
        names(result, ranked, words.NO_DETECTOR),
        *(tuning if is_tuned else ()),
        column("Expected cost", "figure", costs),
        column("Saving against no detector", "share", [*(s.saving_share for s in standings), ""]),
        note=joined(
            "Costs are per event. One unit is the cost of a false alarm.",
            "A threshold that was chosen on the test does worse on new events. “Added for tuning” "
            "corrects for that."
            if is_tuned
            else None,
            "The saving is after prices." if result.study.environment.has_money else None,
        ),
    )


def _workload(result: Result) -> Table | None:
    """What each detector asks of the analysts."""
    environment, ranked = result.study.environment, result.ranked
    has_limit = (limit := environment.value_of("max_alerts_per_day")) > 0
    if not (has_limit or (environment.minutes_per_alert and environment.has_time)):
        return None
    standings = [detector.standing for detector in ranked]
    is_binding = any(standing.capacity_cost > 0 for standing in standings)
    return Table.of(
        "The analysts' work",
        names(result, ranked),
        column(
            "Alerts a day", "figure", (rounded(d.as_option.point.alerts_per_day) for d in ranked)
        ),
        column(
            "Hours a day to read them all",
            "figure",
            (rounded(s.analyst_hours_per_day, 2) for s in standings),
        ),
        column("Share that is read", "whole_percent", (s.share_read for s in standings))
        if has_limit
        else None,
        column(
            "Saving a year with enough analysts",
            "money",
            (rounded(s.annual_capacity_cost) for s in standings),
        )
        if is_binding
        else None,
        note=f"Your analysts can read {counted(limit, 'alert')} a day. An attack whose alert goes "
        f"unread counts as missed{', unless it was blocked' * cells.any_ended(result, 'blocked')}."
        if has_limit
        else "",
        currency=environment.currency,
    )


def head_to_head(result: Result) -> Table:
    """The table of pairs of tested detectors, best first. A claim has no test, and so no row."""
    environment, has_costs = result.study.environment, not result.study.is_on_detection_alone
    rank = {d.name: d.standing.rank for d in result.detectors if d.tested}
    pairs = [
        _better_first(pair, rank)
        for pair in result.comparisons
        if (pair.method or pair.same_events)
        and pair.a in rank
        and pair.b in rank
        and (has_costs or pair.same_events)
    ]
    pairs.sort(key=lambda pair: (rank[pair.a], rank[pair.b]))
    shown, left_out = pairs[:_MOST_PAIRS], len(pairs[_MOST_PAIRS:])
    heading, unit = "The first saves a year", 1.0
    if not environment.has_money:
        heading = "The first saves, as a share of the cost with no detector"
        unit = result.no_detector.expected_cost

    def saving(pair: Comparison) -> Entry:
        low, high = pair.interval
        return estimate(-pair.cost_difference / unit, (-high / unit, -low / unit))

    return Table.of(
        "Head to head",
        column("First", "text", (label(result, pair.a) for pair in shown)),
        column("Second", "text", (label(result, pair.b) for pair in shown)),
        column(heading, cost_heading(result)[1], map(saving, shown)),
        column("Separated", "text", ("Yes" if pair.cheaper else "No" for pair in shown))
        if has_costs
        else None,
        column("Attacks only the first caught", "figure", (_or_blank(p.only_a) for p in shown)),
        column("Attacks only the second caught", "figure", (_or_blank(p.only_b) for p in shown)),
        column("AUC: p (DeLong)", "p", (_or_blank(pair.delong_p) for pair in shown)),
        column("Errors: p (McNemar)", "p", (_or_blank(pair.mcnemar_p) for pair in shown)),
        note=joined(
            "The tests separate two detectors when the 95% interval of the saving does not "
            "include zero."
            if has_costs
            else None,
            "A p below 0.05 means that chance is unlikely to explain the difference in the area "
            "under their ROC curves (AUC), or in their errors."
            if any(pair.delong_p >= 0 or pair.mcnemar_p >= 0 for pair in shown)
            else None,
            f"The table leaves out {counted(left_out, 'pair')} of lower rank; report.json has "
            "them all."
            if left_out
            else None,
        ),
        currency=environment.currency,
    )


def _or_blank(value: float) -> float | str:
    return "" if isnan(value) else value


def _better_first(pair: Comparison, rank: dict[str, int]) -> Comparison:
    if rank[pair.a] < rank[pair.b]:
        return pair
    low, high = pair.interval
    return replace(
        pair,
        a=pair.b,
        b=pair.a,
        cost_difference=-pair.cost_difference,
        interval=(-high, -low),
        only_a=pair.only_b,
        only_b=pair.only_a,
    )
