"""The section "Each detector": what its test showed, and what to bear in mind."""

from collections.abc import Callable
from dataclasses import replace
from math import isnan, nan

from sidesxl.model.environment import Environment
from sidesxl.model.point_results import Point
from sidesxl.model.result import DetectorResult, Result
from sidesxl.model.study import Detector
from sidesxl.present import charts, detector_tables, words
from sidesxl.present.cells import estimate, flipped, real_alerts
from sidesxl.present.charts import line_chart, traced
from sidesxl.present.document import (
    Blocks,
    Bullets,
    Figure,
    Paragraph,
    Section,
    Together,
    blocks,
    joined,
)
from sidesxl.present.sections.alert_log import rounds_table, rules_table, timeline
from sidesxl.present.sections.attack_tests import attacks_table, is_listed_apart
from sidesxl.present.table import Column, Entry, Layout, Table, column
from sidesxl.stats.bursts import ASSUMED_SPREAD
from sidesxl.stats.curves import FORMS, Curve
from sidesxl.text.figures import exact, figure, fixed, listed, money, percent, rounded

_COUNTS = {
    "tp": "Caught (TP)",
    "fn": "Missed (FN)",
    "fp": "False alarms (FP)",
    "tn": "Clean, no alert (TN)",
}


def _threshold(point: Point) -> Entry:
    never = (point.alpha, point.gamma) == (0, 1) and isnan(point.threshold)
    return Entry("never alert" if never else point.threshold, kind="exact")


_POINT_ROWS: dict[str, Callable[[Point], Entry]] = {
    "Threshold": _threshold,
    "Attacks caught": lambda p: Entry(p.detection, flipped(p.intervals.gamma), "whole_percent"),
    "False alarms a day": lambda p: estimate(
        p.false_alarms_per_day, p.intervals.false_alarms_per_day
    ),
    "False-positive rate (α)": lambda p: Entry(p.alpha, p.intervals.alpha, "percent"),
    "Capability (C_ID)": lambda p: Entry(p.cid, p.intervals.cid, "capability"),
    "Cost-weighted capability": lambda p: Entry(p.cost_weighted_capability, kind="capability"),
    "Alerts that are real (PPV)": real_alerts,
    "Events with no alert that are clean (NPV)": lambda p: Entry(p.npv, kind="share"),
    "Cost per event, in false alarms": lambda p: Entry(p.expected_cost, p.intervals.expected_cost),
    "Cost a year, before set-up": lambda p: replace(
        estimate(p.annual_cost, p.intervals.annual_cost), kind="money"
    ),
    "Best response": lambda p: Entry(words.ACTIONS[p.action] if p.action else nan),
}
_METRICS = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "tpr": "TPR",
    "fpr": "FPR",
    "f1": "F1",
    "f2": "F2",
    "mcc": "MCC",
    "nullity_rate": "Nullity rate",
}


def detectors(result: Result) -> Section:
    """A subsection for each detector, best first."""
    each = tuple(_detector(detector, result) for detector in result.ranked)
    return Section("detectors", "Each detector", each)


def _detector(detector: DetectorResult, result: Result) -> Section:
    study = result.study
    environment, rank = study.environment, detector.standing.rank
    given = next(each for each in study.detectors if each.name == detector.name)
    opening = blocks(
        Paragraph(_evidence(detector, given)),
        Bullets(tuple(note.message for note in detector.warnings), is_warning=True),
    )
    details = blocks(
        None if detector.has_one_setting else settings_table(detector, environment),
        _along_roc(detector, environment),
        _test_counts(detector),
        rounds_table(detector),
        detector_tables.categories(detector.categories),
        detector_tables.claims(detector.claims),
        timeline(detector),
        None if is_listed_apart(detector, result) else attacks_table(detector),
        rules_table(detector, environment),
        *_fitted_curve(detector),
    )
    # The heading and its one sentence must not be left alone at the foot of a page.
    content = (Together(opening + details[:1]), *details[1:])
    return Section(f"detector-{rank}", detector.name, content)


def _along_roc(detector: DetectorResult, environment: Environment) -> Figure | None:
    """Charts of capability and cost over a detector's settings, if it has more than one."""
    drawn, settings = len(detector.trace.alpha), detector.trace.settings or 0
    if drawn < 2:
        return None
    optima = {"max_capability": detector.max_capability, "min_cost": detector.min_cost}
    if detector.recommended.alpha != detector.min_cost.alpha:
        optima["recommended"] = detector.recommended
    pair = (
        line_chart(chart, [traced(chart, detector.name, detector.trace, 0, **optima)], 132)
        for chart in (charts.CAPABILITY, charts.COST)
    )
    thinned = f"The charts draw {drawn} of its {figure(settings)} settings, but all were compared."
    note = joined(_trade_off(detector, environment), thinned if settings > drawn else None)
    return Figure(tuple(replace(chart, keyed=False) for chart in pair), note)


def _evidence(detector: DetectorResult, given: Detector) -> str:
    """Sentences on where a detector's figures come from."""
    source = words.EVIDENCE[detector.evidence]
    if given.curve:
        source += f": {_formula(given.curve.curve, exact)}"
    has_scores = given.scores or (given.alerts and given.alerts.severity)
    noise = detector.false_alarms
    return joined(
        f"Its figures come from {source}.",
        None
        if not detector.tested
        else detector_tables.test_size(detector.tested, (detector.counts or {}).get("tp"), noise),
        _blocked_and_late(detector),
        f"Its false alarms are assumed to vary by {percent(ASSUMED_SPREAD)} from day to day, "
        "because no daily counts were given."
        if noise and noise.spread == "assumed"
        else None,
        None if given.threshold is None else f"Its threshold is fixed at {exact(given.threshold)}.",
        f"It alerts when a score is at or {'above' if given.higher_is_attack else 'below'} the "
        "threshold."
        if has_scores
        else None,
        "It is the detector in use." if given.incumbent else None,
        "It stays, whatever else is bought." if given.stays else None,
        "These figures are its own, without the detector that stays."
        if detector.together
        else None,
    )


def _blocked_and_late(detector: DetectorResult) -> str:
    counts = detector.counts or {}
    phrases = {
        "blocked": "blocked {} of the attacks",
        "late": "alerted late on {} of the attacks",
        "false_blocks": "blocked something harmless in {} of its alerts",
    }
    said = [phrase.format(figure(n)) for key, phrase in phrases.items() if (n := counts.get(key))]
    return f"It {listed(said)}." if said else ""


def settings_table(detector: DetectorResult, environment: Environment) -> Table:
    """The table of a detector's best and recommended settings, with a row for each known figure."""
    points = {label: getattr(detector, key) for key, label in words.OPTIMA.items()}
    if _same(detector.min_cost, detector.recommended):
        points = {
            "Highest C_ID": detector.max_capability,
            "Least cost (recommended)": detector.recommended,
        }
    rows = {
        label: cells
        for label, cell_of in _POINT_ROWS.items()
        if not Column("", "text", cells := tuple(map(cell_of, points.values()))).is_empty
    }
    return Table.of(
        "Its settings, at your attacks and costs",
        column("", "text", rows),
        *(
            column(label, "figure", (row[i] for row in rows.values()))
            for i, label in enumerate(points)
        ),
        note="Small figures are 95% intervals." if detector.tested else "",
        currency=environment.currency,
        layout=Layout.COMPACT,
    )


def _same(first: Point, second: Point) -> bool:
    return (first.alpha, first.gamma, first.action) == (second.alpha, second.gamma, second.action)


def _test_counts(detector: DetectorResult) -> Table | None:
    """The confusion matrix and the usual measures of it, for a test that counted events."""
    if not (detector.counts and detector.metrics):
        return None
    counts = [
        column(heading, "figure", [detector.counts[key] or 0]) for key, heading in _COUNTS.items()
    ]
    return Table.of(
        "In the test, at the recommended setting",
        *counts,
        *(column(label, "figure", [detector.metrics[key]]) for key, label in _METRICS.items()),
        note="These are for comparing with other studies. Accuracy, precision, F1, F2 and MCC hold "
        "only for the test's own share of attacks. The nullity rate is the share of events that "
        "got no score.",
    )


def _fitted_curve(detector: DetectorResult) -> Blocks:
    """A chart of the points given and the curve fitted to them, and that curve's best settings."""
    if not (fitted := detector.fit):
        return ()
    optima = {"max_capability": fitted.max_capability, "min_cost": fitted.min_cost}
    chart, points = replace(charts.ROC, title="A curve fitted to the points"), optima.values()
    lines = [
        replace(traced(chart, "The points given", detector.trace, 0), joined=False),
        traced(chart, f"Fitted {fitted.curve.form} curve", fitted.trace, 1, **optima),
    ]
    within = ("NO" if key in fitted.outside_measured_range else "yes" for key in optima)
    errors = ", ".join(
        f"{form} {percent(error, 2)}" for form, error in fitted.errors_by_form.items()
    )
    return Figure((line_chart(chart, lines, 140),)), Table.of(
        "The best settings on the fitted curve",
        column("", "text", (words.OPTIMA[key] for key in optima)),
        column("False-positive rate (α)", "percent", (point.alpha for point in points)),
        column("Attacks caught", "percent", (point.detection for point in points)),
        column("C_ID", "capability", (point.cid for point in points)),
        column("Cost per event, in false alarms", "figure", (p.expected_cost for p in points)),
        column("Within the points given", "text", within),
        note=f"The fit is {_formula(fitted.curve, lambda v: figure(v, 4))}. "
        f"Each form of curve typically misses the points by: {errors}. "
        "The verdict uses only the points themselves.",
    )


def _formula(curve: Curve, show: Callable[[float], str]) -> str:
    form = FORMS[curve.form]
    values = ", ".join(f"{key} = {show(getattr(curve, key))}" for key in form.parameters)
    return f"{curve.form}, detection = {form.equation} with {values}"


def _trade_off(detector: DetectorResult, environment: Environment) -> str:
    """What choosing one optimum over the other costs."""
    ablest, cheapest, gap = detector.max_capability, detector.min_cost, detector.trade_off
    if (ablest.alpha, ablest.gamma) == (cheapest.alpha, cheapest.gamma):
        return "One setting gives both the highest C_ID and the least cost."
    price = f"{percent(gap.extra_cost / (cheapest.expected_cost or nan), 2)} more"
    if environment.has_money:
        price = f"{money(rounded(gap.extra_annual_cost), environment.currency)} more a year"
    return (
        f"The setting with the highest C_ID costs {price} than the cheapest setting, whose C_ID "
        f"is lower by {fixed(gap.lost_capability)}."
    )
