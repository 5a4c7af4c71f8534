"""The worksheet functions that sort or search, and so need Python."""

from typing import Annotated

import numpy as np

from sidesxl.functions.cell_formulas import BaseRate, Caught, CostRatio, FalseAlarms, Missed, Quiet
from sidesxl.functions.cells import (
    NUM,
    VALUE,
    CellError,
    Cells,
    answers,
    cell_by_cell,
    column,
    grid,
    is_error,
    labelled,
    read,
    single,
)
from sidesxl.functions.definition import python_function
from sidesxl.model.labels import LabelRule
from sidesxl.stats import formulas, intervals
from sidesxl.stats.auc import delong_interval, delong_variance, mean_detection
from sidesxl.stats.intervals import Rate
from sidesxl.stats.optima import Settings, Stakes
from sidesxl.stats.ranges import BASE_RATE, COUNT, FINITE, POSITIVE, POWER, RATE
from sidesxl.stats.roc import Roc, roc
from sidesxl.stats.samplesize import USUAL_POWER, trials_to_show

Labels = Annotated[Cells, "What each event was: attack or normal, 1 or 0, TRUE or FALSE."]
Scores = Annotated[Cells, "A column of scores. An empty one raised no alert."]
Direction = Annotated[Cells, "FALSE if a lower score means attack. TRUE if left out."]

_FALSE_TRUE = ("false", "true")


def _roc(labels: Cells, scores: Cells, higher_is_attack: Cells) -> tuple[Roc, float]:
    sign = 2 * single(higher_is_attack, _FALSE_TRUE, 1) - 1
    marks, values = grid(labels).ravel(), column(scores, FINITE, np.nan)
    if len(marks) != len(values):
        raise CellError(VALUE)
    rule, meanings = LabelRule.of((), (), ()), {}
    for mark in dict.fromkeys(marks):
        try:
            meanings[mark] = -1 if mark in (None, "") else rule.meaning(str(mark))
        except ValueError:
            raise CellError(mark if is_error(mark) else VALUE) from None
    truth = np.fromiter(map(meanings.__getitem__, marks), int, len(marks))
    if not np.isnan(values[truth < 0]).all():
        raise CellError(VALUE)
    curve = roc(truth[truth >= 0], sign * values[truth >= 0])
    if not (curve.attacks and curve.clean):
        raise CellError(NUM)
    return curve, sign


@python_function
def IDS_ROC(labels: Labels, scores: Scores, higher_is_attack: Direction = None) -> Cells:
    """The ROC of scored events: a table of each useful threshold with its alpha and detection."""
    curve, sign = _roc(labels, scores, higher_is_attack)
    alpha, gamma, threshold = curve.points()
    points = np.c_[sign * threshold + 0.0, alpha, 1 - gamma]
    return [["threshold", "alpha", "detection"], *points.tolist()]


@python_function
def IDS_AUC(
    labels: Labels,
    scores: Scores,
    higher_is_attack: Direction = None,
    interval: Annotated[Cells, "TRUE for a row of AUC, low and high (DeLong, 95%)."] = None,
    max_alpha: Annotated[Cells, "For the partial AUC: the largest false-positive rate."] = None,
) -> Cells:
    """The area under the ROC of scored events, from 0 to 1. A coin toss gives 0.5."""
    curve, _ = _roc(labels, scores, higher_is_attack)
    limit = single(max_alpha, RATE, 1)
    if single(interval, _FALSE_TRUE, 0):
        if limit < 1:
            raise CellError(VALUE)
        return [
            answers(np.r_[curve.auc, delong_interval(curve.auc, delong_variance(curve))]).tolist()
        ]
    return (
        curve.auc if limit == 1 else limit and float(mean_detection(*curve.runs(), limit)) * limit
    )


@python_function
def IDS_OPTIMUM(
    B: BaseRate,
    C: CostRatio,
    alphas: Annotated[Cells, "A column of false-positive rates."],
    detections: Annotated[Cells, "A column of the detection rates that go with them."],
    thresholds: Annotated[Cells, "A column of the thresholds that give them."] = None,
    max_alarm_rate: Annotated[Cells, "The most alerts a day, divided by the events a day."] = None,
) -> Cells:
    """The best of a list of ROC points: a table of the highest C_ID, the least cost and the
    least cost within capacity."""
    stakes = Stakes(single(B, BASE_RATE), single(C, POSITIVE), single(max_alarm_rate, POSITIVE, 1))
    alpha, detection = column(alphas, RATE, np.nan), column(detections, RATE, np.nan)
    threshold = alpha * np.nan if thresholds is None else column(thresholds, FINITE, np.nan)
    filled = ~np.isnan(alpha)
    if len(threshold) != len(alpha) or not (
        filled.any() and np.array_equal(filled, detection >= 0)
    ):
        raise CellError(VALUE)
    order = np.lexsort((detection, alpha))[: filled.sum()]
    offered = Settings.on_offer(alpha[order], 1 - detection[order], threshold[order])
    free = stakes.unlimited()
    best = {
        "max_capability": (offered.max_capability(free), free),
        "min_cost": (offered.min_cost(free), free),
        "recommended": (offered.within(stakes).min_cost(stakes), stakes),
    }
    rows = {
        name: [
            s.alpha,
            s.gamma,
            formulas.cid(limits.base_rate, s.alpha, s.gamma),
            limits.cost(s.alpha, s.gamma),
        ]
        for name, (s, limits) in best.items()
    }
    table = labelled(("point", "alpha", "gamma", "cid", "expected_cost"), rows)
    if thresholds is not None:
        chosen = [s.threshold if s.gamma < 1 else "never alarm" for s, _ in best.values()]
        for row, cell in zip(table, ["threshold", *chosen], strict=True):
            row.append(cell if cell == cell else NUM)
    return table


@python_function
def IDS_LIMITS(
    tp: Caught, fn: Missed, fp: FalseAlarms, tn: Quiet, B: BaseRate, C: CostRatio
) -> Cells:
    """A test's alpha, gamma, C_ID and expected cost at your base rate, with 95% intervals."""
    caught, missed, false, quiet = (single(count, COUNT) for count in (tp, fn, fp, tn))
    stakes = Stakes(single(B, BASE_RATE), single(C, POSITIVE))
    if not (caught + missed and false + quiet):
        raise CellError(NUM)
    alpha = Rate.seen(false / (false + quiet), false + quiet)
    gamma = Rate.seen(missed / (caught + missed), caught + missed)
    point = (stakes.base_rate, alpha.value, gamma.value)
    return labelled(
        ("measure", "value", "low", "high"),
        {
            "alpha": (alpha.value, alpha.low, alpha.high),
            "gamma": (gamma.value, gamma.low, gamma.high),
            "cid": (formulas.cid(*point), *intervals.cid_interval(stakes.base_rate, alpha, gamma)),
            "expected_cost": (
                formulas.expected_cost(*point, stakes.cost_ratio),
                *intervals.cost_interval(stakes, alpha, gamma),
            ),
        },
    )


@python_function
def IDS_SAMPLESIZE(
    limit: Annotated[Cells, "The error rate to stay under: alpha, or 1 minus detection."],
    expected: Annotated[Cells, "The error rate you expect. No errors if left out."] = None,
    power: Annotated[Cells, "How likely the test should be to succeed. 0.8 if left out."] = None,
) -> Cells:
    """How many attacks, or clean events, a test needs to show an error rate within a limit."""
    return cell_by_cell(
        np.vectorize(lambda *goal: trials_to_show(*goal)[0], otypes=[float]),
        read(limit, BASE_RATE),
        read(expected, RATE, 0),
        read(power, POWER, USUAL_POWER),
    )


@python_function
def IDS_STATUS() -> Cells:
    """OK if Excel can reach Python. If not, why not, and what to do about it."""
    # The reasons come from the VBA, which is all that runs when there is one.
    return "OK"
