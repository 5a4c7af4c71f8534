"""The size of a test that has yet to be run, in attacks and days."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from math import isnan

from sidesxl.stats.samplesize import (
    PLANNED_SPREAD,
    USUAL_POWER,
    days_to_separate,
    days_to_show,
    trials_to_separate,
    trials_to_show,
)
from sidesxl.text.figures import counted, figure, percent

GOOD_SHARE = 0.5
"""Unless told otherwise, a good product makes this share of the errors that the limit allows."""


class Counted(StrEnum):
    """What a test needs more of."""

    ATTACKS = auto()
    DAYS = auto()
    CLEAN = auto()


@dataclass(frozen=True)
class Goal:
    """What a test is to show: a limit, or a difference from a rival.

    The figures are detection rates, false alarms a day or false-positive rates, as `events` says.
    """

    events: Counted
    limit: float | None
    expected: float | None = None
    rival: float | None = None
    power: float = USUAL_POWER


@dataclass(frozen=True)
class Step:
    """One test to run, and the sentence that describes it."""

    events: Counted
    size: float
    """Attacks, days or clean events. NaN if no practical test would do."""
    errors_allowed: float | None
    sentence: str


def planned(goal: Goal) -> Iterator[Step]:
    """The test that shows the goal's limit, and the one that separates it from its rival."""
    if goal.limit is not None:
        to_show = _days_to_show if goal.events is Counted.DAYS else _trials_to_show
        yield to_show(goal, goal.limit)
    if goal.rival is not None and goal.expected is not None:
        yield _to_separate(goal, goal.expected, goal.rival)


def _trials_to_show(goal: Goal, limit: float) -> Step:
    on_attacks = goal.events is Counted.ATTACKS
    allowed = 1 - limit if on_attacks else limit
    errors = GOOD_SHARE * allowed
    if goal.expected is not None:
        errors = 1 - goal.expected if on_attacks else goal.expected
    size, most = trials_to_show(allowed, errors, goal.power)
    if on_attacks:
        aim = f"that a product catches at least {percent(limit)} of attacks"
        product = f"catches {percent(1 - errors)}"
        test = (
            f"run {counted(size, 'different attack')}. It may miss "
            f"{figure(most) if most else 'none'}"
        )
    else:
        aim = f"that a product flags at most {percent(limit)} of clean events"
        product = f"flags {percent(errors)}"
        test = (
            f"give it {counted(size, 'clean event')}. It may flag "
            f"{figure(most) if most else 'none'}"
        )
    if isnan(size):
        return Step(
            goal.events, size, most, f"No practical test can show {aim}, if it truly {product}."
        )
    passes = (
        f" One that truly {product} passes at least {percent(goal.power)} of the time."
        if errors
        else ""
    )
    return Step(goal.events, size, most, f"To show {aim}, {test}.{passes}")


def _days_to_show(goal: Goal, limit: float) -> Step:
    expected = GOOD_SHARE * limit if goal.expected is None else goal.expected
    days = days_to_show(limit, expected, goal.power)
    aim = f"that a product raises at most {counted(limit, 'false alarm')} a day"
    sentence = (
        f"To show {aim}, count them each day for {counted(days, 'day')}. One that truly raises "
        f"{figure(expected)} passes at least {percent(goal.power)} of the time, if its days vary "
        f"by {percent(PLANNED_SPREAD)}."
    )
    if isnan(days):
        sentence = f"No practical test can show {aim}, if it truly raises {figure(expected)}."
    return Step(goal.events, days, None, sentence)


def _to_separate(goal: Goal, expected: float, rival: float) -> Step:
    if goal.events is Counted.DAYS:
        size, noun, same = days_to_separate(expected, rival, goal.power), "day", "days"
        aim = f"{counted(expected, 'false alarm')} a day from {figure(rival)}"
    else:
        size = trials_to_separate(expected, rival, goal.power)
        on_attacks = goal.events is Counted.ATTACKS
        noun, same = ("different attack", "attacks") if on_attacks else ("clean event", "events")
        aim = (
            f"a {'detection' if on_attacks else 'false-positive'} rate of {percent(expected)} "
            f"from {percent(rival)}"
        )
    if isnan(size):
        return Step(goal.events, size, None, f"No practical test can separate {aim}.")
    return Step(
        goal.events,
        size,
        None,
        f"To separate {aim}, each vendor needs {counted(size, noun)}. That succeeds about "
        f"{percent(goal.power)} of the time, and on the same {same} fewer usually do.",
    )
