"""The policy's limits against a detector's measured figures. One that breaks any cannot win."""

from collections.abc import Iterator, Sequence
from math import isnan, nan

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.model.point_results import Point
from sidesxl.model.policy import EVERY_CATEGORY, Limit, Policy
from sidesxl.model.result import BrokenLimit, Category
from sidesxl.rules.costing import breaks
from sidesxl.text.names import folded


def median_delay(option: Option) -> float:
    """The median seconds to a first alert, where a miss is infinitely late. NaN with no log."""
    outcomes = option.choice.observed and option.choice.observed.outcomes
    if not outcomes or outcomes.delays is None:
        return nan
    # A catch that was only recorded has no delay.
    delays = np.sort(outcomes.delays[~np.isnan(outcomes.delays)])
    return float(delays[len(delays) // 2]) if len(delays) else nan


def broken_limits(
    option: Option, point: Point, categories: Sequence[Category], policy: Policy | None
) -> Iterator[BrokenLimit]:
    """The limits that an option breaks. A figure that the evidence does not give breaks none."""
    if not policy:
        return
    figures = {
        Limit.MIN_DETECTION: point.detection,
        Limit.MAX_FALSE_ALARMS_PER_DAY: point.false_alarms_per_day,
        Limit.MIN_PPV: point.ppv,
        Limit.MIN_CID: point.cid,
        Limit.MAX_EXPECTED_COST: point.expected_cost,
        Limit.MAX_ANNUAL_COST: point.annual_cost - option.contract.price,
        Limit.MAX_SECONDS_TO_DETECT: median_delay(option),
    }
    for limit, measured in figures.items():
        allowed = getattr(policy, limit)
        if allowed is not None and not isnan(measured) and breaks(limit, allowed, measured):
            yield BrokenLimit(limit, allowed, float(measured))
    by_kind = {folded(name): least for name, least in policy.min_category_detection.items()}
    for category in categories:
        least = by_kind.get(folded(category.name), by_kind.get(EVERY_CATEGORY, 0))
        if breaks(Limit.MIN_CATEGORY_DETECTION, least, category.detection):
            yield BrokenLimit(
                Limit.MIN_CATEGORY_DETECTION, least, category.detection, category.name
            )
