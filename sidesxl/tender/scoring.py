"""A tender's gates, points and tie rule. Row 0 of the workings is no bid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add, or_

import numpy as np

from sidesxl.model.policy import Limit
from sidesxl.rules.costing import breaks
from sidesxl.rules.workings import Columns
from sidesxl.stats.formulas import Values
from sidesxl.tender.records import AwardOutcome, Gate

NO_GATE = 1e100
"""A ceiling that no bid reaches. A workbook has no infinity."""
_ROUNDING_SLACK = 1e-6


@dataclass(frozen=True)
class Terms:
    """The rules' single figures. A floor that is not set is 0, and a ceiling NO_GATE."""

    min_detection: Values
    max_false_alarms_per_day: Values
    max_price: Values
    needs_a_test: Values
    price_points: Values
    is_linear: Values


@dataclass(frozen=True)
class ScoringScale:
    """How a criterion turns a figure into points. A marked one runs from 0 to its top mark."""

    points: Values
    worst: Values
    best: Values

    def earned(self, figure: Values) -> Values:
        """The figure's points, which rise evenly from the worst to the best, and no further."""
        return self.points * np.clip((figure - self.worst) / (self.best - self.worst), 0, 1)


@dataclass(frozen=True)
class Offers:
    """What the gates ask of the bids. Each column has a value in every row, an empty row too."""

    is_a_bid: Values
    present_value: Values
    unmet: Values
    """How many requirements it does not meet."""
    is_rejected: Values
    is_tested: Values
    has_detection: Values
    """Whether its test had attacks. Otherwise the next does not count."""
    detection: Values
    has_false_alarms: Values
    """Whether its false alarms were counted. Otherwise the next does not count."""
    false_alarms: Values


@dataclass(frozen=True)
class Admission:
    """Which bids fail which gates, in columns with a row for each bid."""

    fails: Mapping[Gate, Values]
    is_admitted: Values
    is_incomplete: Values
    """It is admitted so far, but its test cannot say whether it should be."""


@dataclass(frozen=True)
class Scoring:
    """The bids' points and ranks, in columns that mean nothing for an excluded bid."""

    points: Sequence[Values]
    price_points: Values
    total: Values
    rank: Values
    leader: Values
    """A single figure: the first row of those that rank first."""
    outcome: Values
    """A single figure: the `AwardOutcome`."""


def in_hundredths(value: Values) -> Values:
    """The nearest whole number of hundredths, halves upwards, whatever a float's last digits."""
    return np.floor(100 * value + 0.5 + _ROUNDING_SLACK)


def admitted(work: Columns, terms: Terms, offers: Offers) -> Admission:
    """Apply the gates. A figure that lies exactly on a gate passes it."""
    too_few = breaks(Limit.MIN_DETECTION, terms.min_detection, offers.detection)
    too_loud = breaks(
        Limit.MAX_FALSE_ALARMS_PER_DAY, terms.max_false_alarms_per_day, offers.false_alarms
    )
    is_dear = in_hundredths(offers.present_value) > in_hundredths(terms.max_price)
    is_dear = work.column("Is over the highest price", is_dear)
    # The buyer need not test a bid that is out already, and that is not the bidder's fault.
    is_out = offers.is_rejected | (offers.unmet > 0) | is_dear
    conditions = {
        Gate.REJECTED: offers.is_rejected,
        Gate.REQUIREMENTS: offers.unmet > 0,
        Gate.MAX_PRICE: is_dear,
        Gate.TESTED: terms.needs_a_test & ~offers.is_tested & ~is_out,
        Gate.MIN_DETECTION: offers.is_tested & offers.has_detection & too_few,
        Gate.MAX_FALSE_ALARMS_PER_DAY: offers.is_tested & offers.has_false_alarms & too_loud,
    }
    fails = {
        gate: work.column(f"Fails the gate: {gate}", offers.is_a_bid & condition)
        for gate, condition in conditions.items()
    }
    is_admitted = work.column("Is admitted", offers.is_a_bid & ~reduce(or_, fails.values()))
    is_uncounted = (terms.max_false_alarms_per_day < NO_GATE) & ~offers.has_false_alarms
    is_incomplete = is_admitted & ((terms.needs_a_test & ~offers.has_detection) | is_uncounted)
    return Admission(fails, is_admitted, work.column("Its test is incomplete", is_incomplete))


def scored(
    work: Columns,
    terms: Terms,
    criteria: Sequence[tuple[ScoringScale, Values]],
    present_value: Values,
    is_admitted: Values,
) -> Scoring:
    """Score and rank the bids. Each criterion comes with a column of their figures or marks.

    Totals are compared to two decimals. Among equals the lower present value wins, to the cent.
    """
    price = work.column("Price, if admitted", np.where(is_admitted, present_value, NO_GATE))
    lowest = work.figure("Lowest admitted price", work.least(price))
    # Adding 1 to both makes a free bid's ratio 1.
    ratio = (lowest + 1 * (price == 0)) / (price + 1 * (price == 0))
    share = np.where(terms.is_linear, np.maximum(1 - price / terms.max_price, 0), ratio)
    price_points = work.column("Points for price", terms.price_points * share)
    points = [
        work.column(f"Points for criterion {number}", scale.earned(figures))
        for number, (scale, figures) in enumerate(criteria, 1)
    ]
    total = work.column("Total", reduce(add, points, price_points))
    behind = work.column("Total, for sorting", np.where(is_admitted, -in_hundredths(total), 1))
    rank = work.column("Rank", work.rank(behind, work.column("Cents", in_hundredths(price))))
    is_first = work.column("Ranks first", is_admitted & (rank == 1))
    most = work.figure("The highest total, for sorting", work.least(behind))
    count = work.figure("Bids admitted", work.count(is_admitted))
    outcomes: dict[str, Values] = {
        AwardOutcome.NONE_ADMITTED: count == 0,
        AwardOutcome.TIE: work.count(is_first) > 1,
        AwardOutcome.ONLY_BID: count == 1,
        AwardOutcome.LOWER_PRICE: work.count(work.column("Has the most", behind == most)) > 1,
        AwardOutcome.MOST_POINTS: True,
    }
    leader = work.figure("First bid: no.", work.first(is_first))
    return Scoring(
        points, price_points, total, rank, leader, work.figure_of_cases("Outcome", outcomes)
    )


def near_a_gate(limit: Values, low: Values, high: Values, is_a_floor: bool) -> Values:
    """Whether an interval holds both passing and failing figures. The limit itself passes."""
    return (low < limit) & (limit <= high) if is_a_floor else (low <= limit) & (limit < high)
