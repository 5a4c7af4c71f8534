"""The policy's limits against a detector's measured figures. One that breaks any cannot win."""

from collections.abc import Iterator, Sequence
from math import inf, isnan, nan

import numpy as np

from sidesxl.errors import InputError
from sidesxl.evaluation.comparing.option import Option
from sidesxl.model.codes import NoteCode
from sidesxl.model.cost_results import BrokenLimit
from sidesxl.model.outcomes import Ending
from sidesxl.model.point_results import Point
from sidesxl.model.policy import EVERY_CATEGORY, Limit, Policy
from sidesxl.model.result import Category, Note
from sidesxl.model.study import Study
from sidesxl.rules.costing import breaks
from sidesxl.text.figures import listed
from sidesxl.text.names import folded


def _median_delay(option: Option, allowed: float) -> float:
    """The median seconds to a first alert, where a miss is infinitely late and a block is at once.

    Where some catches have no time, it is the end of its range that settles the limit, or else NaN.
    """
    outcomes = option.outcomes
    if not outcomes or outcomes.delays is None or not outcomes.counted.any():
        return nan
    is_untimed_block = np.isnan(outcomes.delays) & (outcomes.endings == Ending.BLOCKED)
    delays = np.where(is_untimed_block, 0, outcomes.delays)[outcomes.counted]
    least, most = (
        float(np.sort(np.where(np.isnan(delays), end, delays))[len(delays) // 2])
        for end in (0, inf)
    )
    return least if least > allowed else most if most <= allowed else nan


def unchecked_limits(options: Sequence[Option], study: Study) -> list[Note]:
    """Names those whose time to detect cannot be checked. Raises InputError if that is all."""
    if not (allowed := study.policy and study.policy.max_seconds_to_detect):
        return []
    names = [option.name for option in options if isnan(_median_delay(option, allowed))]
    if len(names) == len(options) and not study.period:
        raise InputError(
            f"{study.source.name}: max_seconds_to_detect cannot be checked, because no detector's "
            "evidence shows its time to detect. Give each trial the minutes of its catches, with "
            'minutes = "…" for a column or delays = […] for a list; or give alert logs; or remove '
            "the limit."
        )
    message = (
        f"Your limit on the time to detect was not checked for {listed(names, len(names))}, whose "
        "evidence does not show that time. Give the minutes of each catch, or an alert log."
    )
    return [Note(NoteCode.LIMIT_UNCHECKED, message)] if names else []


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
        Limit.MAX_SECONDS_TO_DETECT: _median_delay(option, policy.max_seconds_to_detect or inf),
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
