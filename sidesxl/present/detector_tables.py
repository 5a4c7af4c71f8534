"""The tables about one detector."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import isnan, nan

from sidesxl.model.environment import Environment
from sidesxl.model.log_results import Noise
from sidesxl.model.point_results import Point
from sidesxl.model.result import Category, Claim, DetectorResult, Tested
from sidesxl.model.study import Detector
from sidesxl.present import words
from sidesxl.present.cells import estimate, flipped, real_alerts
from sidesxl.present.document import joined
from sidesxl.present.table import Column, Entry, Kind, Table, column
from sidesxl.stats.bursts import ASSUMED_SPREAD
from sidesxl.stats.curves import FORMS, Curve
from sidesxl.text.figures import counted, exact, figure, percent, rounded

MAX_CATEGORIES = 15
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


def settings(detector: DetectorResult, environment: Environment) -> Table:
    """A column for each setting of note, and a row for each figure that is known."""
    points = {label: getattr(detector, key) for key, label in words.OPTIMA.items()}
    if detector.has_one_setting:
        points = {"Its one setting": detector.recommended}
    elif _same(detector.min_cost, detector.recommended):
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
    )


def _same(first: Point, second: Point) -> bool:
    return (first.alpha, first.gamma, first.action) == (second.alpha, second.gamma, second.action)


def test_counts(detector: DetectorResult) -> Table | None:
    """The confusion matrix and the usual measures of it, for a test that counted events."""
    if not (detector.counts and detector.metrics):
        return None
    counts = [
        column(heading, "figure", [detector.counts[key] or 0]) for key, heading in _COUNTS.items()
    ]
    return Table.of(
        "In the test, at the recommended setting",
        *counts,
        *(column(label, "figure", [detector.metrics[key]]) for key, label in words.METRICS.items()),
        note="These are for comparing with other studies. Accuracy, precision, F1, F2 and MCC hold "
        "only for the test's own share of attacks. The nullity rate is the share of events that "
        "got no score.",
    )


def categories(kinds: Sequence[Category], most: int = MAX_CATEGORIES) -> Table:
    """What it caught of each kind of attack."""
    shown = kinds[:most]
    left_out = len(kinds) - len(shown)
    return Table.of(
        "Attacks caught by kind, weakest first",
        column("Kind", "text", (category.name for category in shown)),
        column("Attacks", "figure", (category.attacks for category in shown)),
        column("Caught", "figure", (category.detected for category in shown)),
        column("Share caught", "whole_percent", (Entry(c.detection, c.interval) for c in shown)),
        note=f"The table leaves out {counted(left_out, 'kind')} that it catches better; "
        "report.json has them all."
        if left_out
        else "",
    )


def _claim_kind(claim: Claim) -> Kind:
    if claim.rate == "false_alarms_per_day":
        return "figure"
    return "percent" if claim.rate == "alpha" else "share"


def claims(claimed: Sequence[Claim]) -> Table:
    """What the vendor promised, beside what the test showed."""
    labels = {
        "alpha": "False-positive rate",
        "false_alarms_per_day": "False alarms a day",
        "detection": "Attacks caught",
        "detection_at_claimed_alpha": "Attacks caught at the claimed false-positive rate",
    }
    return Table.of(
        "Claimed against measured",
        column("Measure", "text", (labels[claim.rate] for claim in claimed)),
        column("Claimed", "percent", (Entry(c.claimed, kind=_claim_kind(c)) for c in claimed)),
        column(
            "Measured",
            "percent",
            (Entry(c.measured, c.interval, _claim_kind(c)) for c in claimed),
        ),
        column("The claim is", "text", (words.FINDINGS[claim.finding] for claim in claimed)),
    )


def fit(detector: DetectorResult) -> Table | None:
    """The two best settings of the curve that was fitted to its points."""
    if not (fitted := detector.fit):
        return None
    keys = ("max_capability", "min_cost")
    points = [getattr(fitted, key) for key in keys]
    errors = ", ".join(
        f"{form} {percent(error, 2)}" for form, error in fitted.errors_by_form.items()
    )
    return Table.of(
        "The best settings on the fitted curve",
        column("", "text", (words.OPTIMA[key] for key in keys)),
        column("False-positive rate (α)", "percent", (point.alpha for point in points)),
        column("Attacks caught", "percent", (point.detection for point in points)),
        column("C_ID", "capability", (point.cid for point in points)),
        column(
            "Cost per event, in false alarms", "figure", (point.expected_cost for point in points)
        ),
        column(
            "Within the points given",
            "text",
            ("NO" if key in fitted.outside_measured_range else "yes" for key in keys),
        ),
        note=f"The fit is {_formula(fitted.curve, lambda v: figure(v, 4))}. "
        f"Each form of curve typically misses the points by: {errors}. "
        "The verdict uses only the points themselves.",
    )


def _formula(curve: Curve, show: Callable[[float], str]) -> str:
    form = FORMS[curve.form]
    values = ", ".join(f"{key} = {show(getattr(curve, key))}" for key in form.parameters)
    return f"{curve.form}, detection = {form.equation} with {values}"


def test_size(tested: Tested, caught: int | None, noise: Noise | None) -> str:
    """How large a test was, and what was counted in it."""
    if noise is None:
        text = (
            f"The test had {counted(tested.attacks, 'attack')} and "
            f"{counted(tested.clean or 0, 'clean event')}."
        )
    else:
        grouped = (
            f" ({counted(noise.alerts, 'alert')} before grouping)"
            if noise.alerts != noise.alarms
            else ""
        )
        text = (
            f"It caught {caught or 0:,} of {counted(tested.attacks, 'attack')}, and raised "
            f"{counted(noise.alarms, 'false alarm')}{grouped} in "
            f"{counted(rounded(noise.days), 'day')}."
        )
    if round(tested.independent_attacks) < tested.attacks:
        text += (
            " Some attacks were repeats or steps of one incident, so together they count as "
            f"{counted(round(tested.independent_attacks), 'independent attack')}."
        )
    return text


def evidence(detector: DetectorResult, given: Detector) -> str:
    """Where the figures come from."""
    source = words.EVIDENCE[detector.evidence]
    if given.curve:
        source += f": {_formula(given.curve.curve, exact)}"
    has_scores = given.scores or (given.alerts and given.alerts.severity)
    noise = detector.false_alarms
    return joined(
        f"Its figures come from {source}.",
        None
        if not detector.tested
        else test_size(detector.tested, (detector.counts or {}).get("tp"), noise),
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
    )
