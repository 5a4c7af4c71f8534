"""The section "Which costs least": each cost in its parts, and the detectors head to head."""

from dataclasses import replace
from math import isnan

from sidesxl.model.result import Comparison, DetectorResult, Result
from sidesxl.present import sentences, words
from sidesxl.present.caveats import caveats
from sidesxl.present.cells import cost_heading, estimate, label, names, total_cost
from sidesxl.present.document import Blocks, Bullets, Heading, Paragraph, Section, blocks, joined
from sidesxl.present.sentences import cost_text, false_alarm_rate
from sidesxl.present.table import Column, Entry, Layout, Table, column
from sidesxl.text.figures import counted, exact, percent, rounded

_MOST_PAIRS = 21
_MOST_KINDS, _MOST_SIDE_BY_SIDE = 20, 6


def decision(result: Result) -> Section:
    """The section's tables, then any warnings about the study that page 1 left out."""
    on_page_1 = [*caveats(result), sentences.disagreement(result)]
    costs = blocks(cost_parts(result), None if result.tender else _contract(result))
    content = blocks(
        Paragraph(
            "The cost of a detector is its price, plus the analysts' time on its false alarms, "
            "plus the losses from the attacks that it misses. A test shows what it catches and "
            "how many false alarms it raises. The other figures are your assumptions."
        ),
        Paragraph(
            "This section and those after it compare costs alone. They ignore the gates and the "
            "marks, so they include excluded bids, and they do not decide the award."
        )
        if result.tender
        else None,
        Section("costs", "", costs, in_memo=not result.tender),
        _cost_per_event(result),
        _workload(result),
        head_to_head(result),
        by_kind(result),
        _weakest_kinds(result),
        *_best_pair(result),
        Bullets(
            tuple(n.message for n in result.warnings if n.message not in on_page_1), "Bear in mind"
        ),
    )
    return Section("decision", "Which costs least", content)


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
    parts = [*(detector.standing.money for detector in ranked), result.no_detector.money]
    amounts = {
        "Price": [part.price for part in parts],
        "Share of set-up": [part.setup for part in parts],
        "False alarms": [rounded(part.false_alarms) for part in parts],
        "Missed attacks": [rounded(part.missed) for part in parts],
        "Caught attacks": [rounded(part.caught) for part in parts],
        "Total": [rounded(part.total) for part in parts],
    }
    savings = [*(rounded(detector.standing.annual_saving) for detector in ranked), ""]
    rises = any(detector.price_escalation for detector in result.study.detectors)
    return Table.of(
        "Cost a year",
        names(result, ranked, words.NO_DETECTOR),
        *(column(heading, "money", values) for heading, values in amounts.items() if any(values)),
        column("Saving against no detector", "money", savings),
        note=joined(
            "A price that rises is shown as its average over the contract." if rises else None,
            "The set-up cost is shared equally among the contract's years."
            if any(part.setup for part in parts)
            else None,
            "Estimates are rounded to three digits, so the parts may not add up exactly.",
        ),
        currency=environment.currency,
    )


def _contract(result: Result) -> Table | None:
    """What each vendor is paid over the contract, and what a change of detector would save."""
    environment, ranked = result.study.environment, result.ranked
    has_incumbent = len(ranked) > 1 and any(each.incumbent for each in result.study.detectors)
    if not (environment.has_money and (has_incumbent or environment.contract_years)):
        return None
    standings = [detector.standing for detector in ranked]
    return Table.of(
        "The contract" if environment.contract_years else "Changing the detector in use",
        names(result, ranked),
        column(
            "Saving a year against the detector in use",
            "money",
            (rounded(s.annual_saving_on_incumbent) for s in standings),
        )
        if has_incumbent
        else None,
        column("Paid to the vendor", "money", (s.money.contract_value for s in standings)),
        column("Present value", "money", (s.money.present_value for s in standings))
        if environment.discount_rate
        else None,
        currency=environment.currency,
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
    return Table.of(
        "Expected cost of one event",
        names(result, ranked, words.NO_DETECTOR),
        column("As tested", "figure", [*(s.expected_cost - s.optimism for s in standings), ""])
        if is_tuned
        else None,
        column("Added for tuning", "figure", [*(s.optimism for s in standings), ""])
        if is_tuned
        else None,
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
        column("Alerts a day", "figure", (rounded(d.recommended.alerts_per_day) for d in ranked)),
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
        "unread counts as missed."
        if has_limit
        else "",
        currency=environment.currency,
    )


def head_to_head(result: Result) -> Table:
    """The table of pairs of tested detectors, best first. A claim has no test, and so no row."""
    environment = result.study.environment
    rank = {d.name: d.standing.rank for d in result.detectors if d.tested}
    pairs = [
        _better_first(pair, rank)
        for pair in result.comparisons
        if (pair.method or pair.same_events) and pair.a in rank and pair.b in rank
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
        column("Separated", "text", ("Yes" if pair.cheaper else "No" for pair in shown)),
        column("Attacks only the first caught", "figure", (_or_blank(p.only_a) for p in shown)),
        column("Attacks only the second caught", "figure", (_or_blank(p.only_b) for p in shown)),
        column("AUC: p (DeLong)", "p", (_or_blank(pair.delong_p) for pair in shown)),
        column("Errors: p (McNemar)", "p", (_or_blank(pair.mcnemar_p) for pair in shown)),
        note=joined(
            "The tests separate two detectors when the 95% interval of the saving does not "
            "include zero.",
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


def by_kind(result: Result) -> Table | None:
    """The table of attacks caught by kind, weakest first, with a column for each leader."""
    with_kinds = [detector for detector in result.ranked if len(detector.categories) > 1]
    if len(with_kinds) < 2:
        return None
    shown = with_kinds[:_MOST_SIDE_BY_SIDE]
    kinds = list(dict.fromkeys(kind.name for detector in shown for kind in detector.categories))
    rows, left_out = kinds[:_MOST_KINDS], len(kinds[_MOST_KINDS:])

    def caught(detector: DetectorResult) -> Column:
        own = {kind.name: f"{kind.detected:,} of {kind.attacks:,}" for kind in detector.categories}
        return column(label(result, detector.name), "figure", (own.get(row, "") for row in rows))

    return Table.of(
        "Attacks caught, by kind",
        column("Kind", "text", rows),
        *map(caught, shown),
        layout=Layout.COMPACT,
        note=joined(
            f"These are the first {len(shown)} detectors. The others are under “Each detector”."
            if len(with_kinds) > len(shown)
            else None,
            f"The table leaves out {counted(left_out, 'kind')} that {shown[0].name} catches "
            "better; report.json has them all."
            if left_out
            else None,
        ),
    )


def _weakest_kinds(result: Result) -> Table:
    """What each detector would cost if every attack were of the kind that it catches worst."""
    environment, blind = result.study.environment, result.no_detector.expected_cost
    found = [(d, d.standing.weakest_kind) for d in result.ranked if d.standing.weakest_kind]
    heading, kind = cost_heading(result)
    costs = (
        rounded(w.total) if environment.has_money else w.expected_cost / blind for _, w in found
    )
    return Table.of(
        "If every attack were of the detector's weakest kind",
        names(result, [detector for detector, _ in found]),
        column("Weakest kind", "text", (weakest.category for _, weakest in found)),
        column("Caught", "whole_percent", (weakest.detection for _, weakest in found)),
        column(heading, kind, costs),
        column(
            "The same with the test's mix of attacks",
            kind,
            (total_cost(detector, result).value for detector, _ in found),
        ),
        note="Attackers choose what works, so they may favour the weakest kind. A kind counts "
        "here only if at least three of its attacks were tested.",
        currency=environment.currency,
    )
