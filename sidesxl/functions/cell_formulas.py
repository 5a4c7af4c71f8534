"""The worksheet functions that formulas can express. Each is also a named LAMBDA."""

from collections.abc import Iterable
from functools import partial, reduce
from itertools import pairwise
from operator import and_
from typing import Annotated

import numpy as np

from sidesxl.functions.definition import EveryWord, formula_function
from sidesxl.stats import formulas, intervals
from sidesxl.stats.annual import LATE_SAVES
from sidesxl.stats.curves import FORMS, SATURATING
from sidesxl.stats.formulas import Step, Values
from sidesxl.stats.losses import RETURN_PERIOD, USUAL_PERIOD, loss_once_in
from sidesxl.stats.metrics import METRICS, confusion_metrics
from sidesxl.stats.point import UNLIMITED_ALERTS, cost_of_a_year
from sidesxl.stats.ranges import AMOUNT, BASE_RATE, COUNT, FINITE, POSITIVE, RATE

Attacks = Annotated[Values, "How many attacks come in a year, caught or not.", AMOUNT]
Detection = Annotated[Values, "The share of attacks caught, such as 85%. 0 for no detector.", RATE]
CaughtCost = Annotated[Values, "What an attack costs even when caught. 0 if left out.", AMOUNT]
Late = Annotated[
    Values, "The share of all attacks that is caught late. It is part of detection.", RATE
]
LateSaves = Annotated[Values, "The share of a loss that a late catch saves. 20% if left out.", RATE]
BaseRate = Annotated[
    Values, "The share of events that are attacks, above 0 and below 1.", BASE_RATE
]
Alpha = Annotated[Values, "The share of clean events that raise a false alarm.", RATE]
Gamma = Annotated[Values, "The share of attacks that are missed.", RATE]
CostRatio = Annotated[
    Values, "The cost of a missed attack divided by that of a false alarm.", POSITIVE
]
Caught = Annotated[Values, "Attacks caught (true positives).", COUNT]
Missed = Annotated[Values, "Attacks missed (false negatives).", COUNT]
FalseAlarms = Annotated[Values, "False alarms (false positives).", COUNT]
Quiet = Annotated[Values, "Clean events with no alert (true negatives).", COUNT]


def _chosen(position: Values, options: Iterable[Values]) -> Values:
    *others, chosen = options
    for at, option in reversed(list(enumerate(others))):
        chosen = np.where(position == at, option, chosen)
    return chosen


@formula_function
def IDS_ANNUALCOST(
    attacks_per_year: Attacks,
    detection: Detection,
    false_alarms_per_day: Annotated[Values, "False alarms a day. 0 for no detector.", AMOUNT],
    miss_cost: Annotated[Values, "What a missed attack costs, on average.", AMOUNT],
    false_alarm_cost: Annotated[Values, "What it costs to look into one false alarm.", AMOUNT],
    price: Annotated[Values, "The detector's price a year. 0 if left out.", AMOUNT] = 0.0,
    caught_cost: CaughtCost = 0.0,
    max_alerts_per_day: Annotated[
        Values, "How many alerts the analysts can read a day. No limit if left out.", POSITIVE
    ] = UNLIMITED_ALERTS,
    blocked: Annotated[
        Values, "The share of all attacks that it blocks. It is part of detection.", RATE
    ] = 0.0,
    late: Late = 0.0,
    late_saves: LateSaves = LATE_SAVES,
) -> Values:
    """What a year costs with a detector: its price, its false alarms and the attacks."""
    return cost_of_a_year(
        attacks_per_year,
        detection,
        false_alarms_per_day,
        miss_cost,
        false_alarm_cost,
        price,
        caught_cost,
        max_alerts_per_day,
        blocked,
        late,
        late_saves,
    )


@formula_function
def IDS_LOSS(
    attacks_per_year: Attacks,
    detection: Detection,
    loss_low: Annotated[
        Values, "What a missed attack costs, or the low end of its range.", POSITIVE
    ],
    loss_high: Annotated[
        Values, "The high end, if any: nine in ten missed attacks cost between the two.", AMOUNT
    ] = 0.0,
    one_in_years: Annotated[
        Values,
        "How rare the bad year is, such as 100 for one in 100. 20 if left out.",
        RETURN_PERIOD,
    ] = USUAL_PERIOD,
    caught_cost: CaughtCost = 0.0,
    tests: Annotated[
        Values, "How many attacks the test had, to allow for chance in it. Optional.", AMOUNT
    ] = 0.0,
    late: Late = 0.0,
    late_saves: LateSaves = LATE_SAVES,
) -> Values:
    """What attacks cost in a bad year: the loss that is exceeded in only one year in 20, or in
    as many as you say."""
    return loss_once_in(
        attacks_per_year,
        detection,
        loss_low,
        loss_high,
        one_in_years,
        caught_cost,
        tests,
        late,
        late_saves,
    )


@formula_function
def CID(B: BaseRate, alpha: Alpha, gamma: Gamma, *, step: Step) -> Values:
    """Intrusion detection capability, from 0 (a coin toss) to 1 (never wrong)."""
    return formulas.cid(B, alpha, gamma, step)


@formula_function
def EXPCOST(B: BaseRate, alpha: Alpha, gamma: Gamma, C: CostRatio) -> Values:
    """The expected cost per event, if you respond in the best way. One unit is the cost of a
    false alarm."""
    return formulas.expected_cost(B, alpha, gamma, C)


@formula_function
def IDS_PPV(B: BaseRate, alpha: Alpha, gamma: Gamma) -> Values:
    """Positive predictive value: the share of alerts that are real attacks."""
    return formulas.ppv(B, alpha, gamma)


@formula_function
def IDS_NPV(B: BaseRate, alpha: Alpha, gamma: Gamma) -> Values:
    """Negative predictive value: the share of events with no alert that are clean."""
    return formulas.npv(B, alpha, gamma)


@partial(formula_function, words=formulas.ACTIONS)
def IDS_ACTION(B: BaseRate, alpha: Alpha, gamma: Gamma, C: CostRatio) -> Values:
    """The cheapest response: follow_alarms, ignore_all, respond_to_all or invert."""
    return formulas.action_index(B, alpha, gamma, C)


@formula_function
def IDS_BREAKEVEN(
    B: BaseRate, alpha_a: Alpha, gamma_a: Gamma, alpha_b: Alpha, gamma_b: Gamma
) -> Values:
    """The cost ratio at which two detectors cost the same. Below it, the one with fewer false
    alarms is cheaper. #NUM! if one is always cheaper."""
    ratio = formulas.break_even_cost_ratio(B, alpha_a, gamma_a, alpha_b, gamma_b)
    return np.where(ratio > 0, ratio, np.nan)


@formula_function
def IDS_METRICS(
    tp: Caught,
    fn: Missed,
    fp: FalseAlarms,
    tn: Quiet,
    unclassified: Annotated[Values, "Further events given no verdict. 0 if left out.", COUNT] = 0.0,
    metric: Annotated[
        Values, f"One of {', '.join(METRICS)}. All if left out.", METRICS
    ] = EveryWord.LABELLED,
) -> Values:
    """Accuracy, precision, TPR, FPR, F1, F2, MCC and nullity rate: a table, or the one named."""
    return _chosen(metric, confusion_metrics(tp, fn, fp, tn, unclassified).values())


@formula_function
def IDS_INTERVAL(
    count: Annotated[Values, "How many were flagged, or caught.", COUNT],
    trials: Annotated[Values, "Out of how many.", COUNT],
    side: Annotated[
        Values, "low or high. Both, side by side, if left out.", ("low", "high")
    ] = EveryWord.ACROSS,
) -> Values:
    """The exact 95% interval of a rate (Clopper-Pearson; one-sided at none or all)."""
    rate = count / trials
    ends = intervals.rate_low(rate, trials), intervals.rate_high(rate, trials)
    return np.where(rate <= 1, _chosen(side, ends), np.nan)


@formula_function
def IDS_CURVE(
    form: Annotated[Values, f"One of {', '.join(FORMS)}.", tuple(FORMS)],
    alpha: Alpha,
    a: Annotated[Values, "The first parameter.", FINITE],
    b: Annotated[Values, "The second parameter.", FINITE],
    c: Annotated[Values, "The third parameter, for weibull and polynomial.", FINITE] = 0.0,
    *,
    step: Step,
) -> Values:
    """The detection rate that a parametric ROC curve gives at a false-positive rate."""
    is_roc = is_an_roc(form, a, b, c, step)
    detection = _chosen(form, (each.detection(alpha, a, b, c) for each in FORMS.values()))
    return np.where(is_roc, np.where(alpha > 0, np.clip(detection, 0, 1), 0.0), np.nan)


def is_an_roc(form: Values, a: Values, b: Values, c: Values, step: Step) -> Values:
    """Whether the parameters give an ROC curve. `form` is a position in FORMS, from 0."""
    return _chosen(form, (_suit_the_form(name, a, b, c, step) for name in FORMS))


def _suit_the_form(name: str, a: Values, b: Values, c: Values, step: Step) -> Values:
    if name == "polynomial":
        return _cubic_rises(a, b, c, step)
    conditions = [{"a": a, "b": b, "c": c}[key] > 0 for key in FORMS[name].positive]
    if name in SATURATING:
        conditions.append(a <= 1)
    if "c" not in FORMS[name].parameters:
        conditions.append(c == 0)
    return reduce(and_, conditions)


def _cubic_rises(a: Values, b: Values, c: Values, step: Step) -> Values:
    """It can only fall next to a turning point, so its heights there and at 1 settle it."""
    root = np.sqrt(np.maximum(b * b - 3 * a * c, 0))
    pivot = step("Pivot", np.where(b < 0, root - b, -root - b))
    one = step("A turning point", np.where(c == 0, 0, np.clip(pivot / (3 * c), 0, 1)))
    other = step("The other", np.where(pivot == 0, 0, np.clip(a / pivot, 0, 1)))
    heights = [
        step("Height", np.clip(FORMS["polynomial"].detection(alpha, a, b, c), 0, 1))
        for alpha in (np.minimum(one, other), np.maximum(one, other), 1)
    ]
    rises = [earlier <= later + formulas.TIE for earlier, later in pairwise(heights)]
    return reduce(and_, rises, heights[-1] > 0)
