"""The tables of how each option does against each threat."""

from collections.abc import Sequence

from sidesxl.model.result import DetectorResult, Result, ThreatResult
from sidesxl.present import words
from sidesxl.present.cells import if_none_is_an_option, label, names
from sidesxl.present.table import Layout, Table, column, whole_percent
from sidesxl.text.figures import rounded

MOST_SIDE_BY_SIDE = 5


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
