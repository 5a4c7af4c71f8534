"""What two detectors' shared attacks, events or days say about their difference."""

from collections.abc import Sequence
from itertools import permutations
from math import hypot, nan

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.comparing.shared_events import Joint, Pair
from sidesxl.evaluation.measuring.outcomes import Outcomes
from sidesxl.model.performance import UNPAIRED, Paired
from sidesxl.model.result import Comparison
from sidesxl.rules.costing import CLOSE, catch_margin
from sidesxl.stats.auc import delong_test, mcnemar_p
from sidesxl.stats.intervals import UNKNOWN, Rate, paired_margin
from sidesxl.stats.optima import Floats

PAIRED = "95%, paired: MOVER on the attacks, events or days that the two shared"
SEPARATE = "95%, unpaired: MOVER on each one's own interval; a claim is taken at face value"
_MOST_LUCK = 0.5
"""With more luck than this, the outcome of an attack says too little to be paired."""


def shared_attacks(first: Option, second: Option) -> tuple[Outcomes, Outcomes] | None:
    """Both options' outcomes, if they met the same attacks."""
    a, b = first.outcomes, second.outcomes
    return (a, b) if a and b and a.shares_attacks_with(b) else None


def paired_margins(options: Sequence[Option], joint: Joint) -> Paired:
    """For each ordered pair, the margins from the attacks and the days that both met."""
    stoppable, false_alarms, detection = np.full((3, len(options) + 1, len(options) + 1), UNPAIRED)
    for (i, first), (j, second) in permutations(enumerate(options, 1), 2):
        if first.profile.has_one_class or second.profile.has_one_class:
            continue
        if pair := joint.pairs.get((first.name, second.name)):
            seen, trials = pair.attacks, first.profile.independent_attacks
            shares = seen.only_second / seen.total, seen.only_first / seen.total
            detection[i, j] = paired_margin(*shares, trials)
            stoppable[i, j] = UNPAIRED if first.weighs_its_events else detection[i, j]
        elif shared := shared_attacks(first, second):
            stoppable[i, j] = _margin(*shared)
            if first.study.tender:
                detection[i, j] = _margin(*(each.all_alike for each in shared))
        if first.has_a_cost and second.has_a_cost:
            false_alarms[i, j] = _false_alarm_margin(first, second, pair)
    return Paired(stoppable, false_alarms, detection)


def _margin(a: Outcomes, b: Outcomes) -> float:
    """How much more of the loss the second may stop, against the first, than it seems to."""
    lucks = a.luck_among(a.weights), b.luck_among(b.weights)
    if max(luck.value for luck in lucks) >= _MOST_LUCK:
        return UNPAIRED
    # The second gets the benefit of any doubt.
    lead, weights = a.saved - b.maybe_saved, a.test.weights(a.counted & b.counted)
    only = [np.average(np.maximum(side * lead, 0), weights=weights) for side in (1, -1)]
    losses = a.loss_among(a.weights, with_luck=True), b.loss_among(b.weights, with_luck=True)
    seen_gap = losses[0].value - losses[1].value
    in_hits = catch_margin(only[0], only[1], a.test.trials(lead, weights), seen_gap)
    return _without_luck(float(in_hits), losses, lucks)


def _without_luck(in_hits: float, losses: tuple[Rate, Rate], lucks: tuple[Rate, Rate]) -> float:
    """A margin in hits as a margin with luck taken out.

    That stretches each detector's hits by its own factor, and adds luck's own error.
    """
    (first, second), stretch = losses, [1 / (1 - luck.value) for luck in lucks]
    both = min(stretch)
    apart = (stretch[0] - both) * (first.high - first.value)
    apart += (stretch[1] - both) * (second.value - second.low)
    luckier = first.value * (1 / max(1 - lucks[0].high, 1e-9) - stretch[0])
    less_lucky = second.value * (stretch[1] - 1 / (1 - lucks[1].low))
    return hypot(both * in_hits + apart, luckier, less_lucky)


def _same_days(first: Option, second: Option, pair: Pair | None) -> bool:
    a, b = first.choice, second.choice
    if a.observed and b.observed:
        return a.observed.noise.shares_days_with(b.observed.noise)
    return bool(pair and a.by_day and b.by_day and a.by_day.shares_days_with(b.by_day))


def _false_alarm_margin(first: Option, second: Option, pair: Pair | None) -> float:
    a_day = first.environment.exposure.clean if first.profile.is_by_event else 1
    a, b = first.choice.by_day, second.choice.by_day
    if a and b and _same_days(first, second, pair):
        return a.margin_over(b) * a_day
    if pair and not (a or b):
        seen = pair.clean
        shares = seen.only_first / seen.total, seen.only_second / seen.total
        return float(paired_margin(*shares, seen.total)) * a_day
    return UNPAIRED


def comparison_of(a: Option, b: Option, joint: Joint, worst: Floats) -> Comparison:
    """Compare two options. `worst` holds the upper limits of a - b and of b - a in cost."""
    pair, shared = joint.pairs.get((a.name, b.name)), shared_attacks(a, b)
    same_days = _same_days(a, b, pair)
    is_known = a.has_a_cost and b.has_a_cost
    interval, method, cheaper = UNKNOWN, None, None
    if is_known and (a.profile.is_measured or b.profile.is_measured):
        interval = (-float(worst[1]), float(worst[0]))
        method = PAIRED if pair or shared or same_days else SEPARATE
        if interval[1] < -CLOSE * b.cost:
            cheaper = a.name
        elif interval[0] > CLOSE * a.cost:
            cheaper = b.name
    tests = _on_events(a, b, pair) if pair else _on_attacks(*shared) if shared else {}
    difference = a.cost - b.cost if is_known else nan
    return Comparison(
        a.name,
        b.name,
        bool(pair or shared),
        difference,
        interval,
        method,
        cheaper,
        same_days,
        **tests,
    )


def _on_attacks(a: Outcomes, b: Outcomes) -> dict[str, float]:
    both_tried = a.counted & b.counted
    only_a = int(np.count_nonzero(a.caught & ~b.caught & both_tried))
    only_b = int(np.count_nonzero(b.caught & ~a.caught & both_tried))
    scale = a.trials(both_tried) / both_tried.sum()
    return {
        "only_a": only_a,
        "only_b": only_b,
        "mcnemar_attacks_p": mcnemar_p(only_a * scale, only_b * scale),
    }


def _on_events(a: Option, b: Option, pair: Pair) -> dict[str, float]:
    assert a.profile.roc and b.profile.roc
    z, p = delong_test(a.profile.roc.auc - b.profile.roc.auc, pair.auc_difference_variance)
    # An incident's events repeat one another, so they count as the trials that they amount to.
    scale = a.profile.independent_attacks / a.profile.attacks
    caught_a, caught_b = pair.attacks.only_first * scale, pair.attacks.only_second * scale
    false_a, false_b = pair.clean.only_first, pair.clean.only_second
    return {
        "only_a": pair.attacks.only_first,
        "only_b": pair.attacks.only_second,
        "delong_z": z,
        "delong_p": p,
        "mcnemar_p": mcnemar_p(caught_a + false_b, caught_b + false_a),
        "mcnemar_attacks_p": mcnemar_p(caught_a, caught_b),
        "mcnemar_clean_p": mcnemar_p(false_a, false_b),
    }
