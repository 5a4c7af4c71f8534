"""The tables of how each option does against each threat, and each kind of attack."""

from collections.abc import Sequence

from sidesxl.model.cost_results import ThreatResult
from sidesxl.model.result import DetectorResult, Result
from sidesxl.present import words
from sidesxl.present.cells import cost_heading, if_none_is_an_option, label, names, total_cost
from sidesxl.present.detector_tables import weakest_first
from sidesxl.present.document import joined
from sidesxl.present.table import Column, Layout, Table, column, whole_percent
from sidesxl.text.figures import rounded

MOST_SIDE_BY_SIDE = 5
_MOST_KINDS = 20


def shares_stopped(result: Result) -> list[Table]:
    """Each threat, and the share of its loss that each option stops, a few options to a table."""
    judged = [detector for detector in result.ranked if detector.threats]
    return [
        _shares(result, judged[start : start + MOST_SIDE_BY_SIDE])
        for start in range(0, len(judged), MOST_SIDE_BY_SIDE)
    ]


def _shares(result: Result, detectors: Sequence[DetectorResult]) -> Table:
    threats = result.study.threats
    return Table.of(
        "The share of each threat's loss that is stopped, and its tests that were caught",
        column("Threat", "text", (threat.name for threat in threats)),
        column("Attacks a year", "figure", (threat.attacks_per_year for threat in threats)),
        column("A miss costs", "money", (t.miss_cost or rounded(t.miss) for t in threats)),
        *(column(label(result, d.name), "figure", map(_stopped, d.threats)) for d in detectors),
        currency=result.study.environment.currency,
        layout=Layout.COMPACT,
    )


def _stopped(threat: ThreatResult) -> str:
    tests = f"{threat.caught:,} of {threat.tests:,}" if threat.tests else "untested"
    return f"{whole_percent(threat.stopped)} ({tests})"


def weakest(detector: DetectorResult) -> str:
    """The threat of whose loss an option stops least, or else the kind that it catches least."""
    if detector.threats:
        threat = min(detector.threats, key=lambda each: each.stopped)
        share = whole_percent(threat.stopped)
        return f"{threat.name}: {share}" if threat.stopped < 1 else "none"
    if not (kind := detector.standing.weakest_kind):
        return ""
    is_weak = kind.detected < kind.attacks
    return f"{kind.category}: {kind.detected:,} of {kind.attacks:,}" if is_weak else "none"


def threat_costs(result: Result) -> Table | None:
    """The table of what each threat costs each option a year."""
    study, judged = result.study, [detector for detector in result.ranked if detector.threats]
    if not (study.threats and study.environment.has_money):
        return None
    rows = [*(d.threats for d in judged), *if_none_is_an_option(result, result.no_detector.threats)]
    return Table.of(
        "Losses in an average year, by threat",
        names(result, judged, *if_none_is_an_option(result, words.NO_DETECTOR)),
        *(
            column(threat.name, "money", (rounded(row[index].cost) for row in rows))
            for index, threat in enumerate(study.threats)
        ),
        note="A threat whose tests were all caught shows no loss, but no test can rule one out."
        if any(threat.stopped == 1 for row in rows for threat in row)
        else "",
        currency=study.environment.currency,
    )


def by_kind(result: Result) -> Table | None:
    """The table of attacks caught by kind, weakest first, with a column for each leader."""
    with_kinds = [detector for detector in result.ranked if len(detector.as_option.categories) > 1]
    if len(with_kinds) < 2:
        return None
    shown = with_kinds[: MOST_SIDE_BY_SIDE + 1]
    kinds = dict.fromkeys(
        kind.name for detector in shown for kind in weakest_first(detector.as_option.categories)
    )
    rows = list(kinds)[:_MOST_KINDS]

    def caught(detector: DetectorResult) -> Column:
        own = {
            kind.name: f"{kind.detected:,} of {kind.attacks:,}"
            for kind in detector.as_option.categories
        }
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
            f"These are {len(rows)} of {len(kinds):,} kinds, starting with the weakest of "
            f"{shown[0].name}; report.json has them all."
            if len(kinds) > len(rows)
            else None,
        ),
    )


def weakest_kinds(result: Result) -> Table | None:
    """What each detector would cost if every attack were of the kind that it catches worst."""
    if result.study.is_on_detection_alone or result.study.threats:
        return None
    environment, blind = result.study.environment, result.no_detector.expected_cost
    found = [(d, w) for d in result.ranked if (w := d.standing.weakest_kind) and w.detection < 1]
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
        "here only if at least three of its attacks were tested. A step that was missed after its "
        "campaign had been caught does not count.",
        currency=environment.currency,
    )
