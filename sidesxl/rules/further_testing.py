"""The test to run next, where the leader does not beat its rival, and what that test is worth."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from sidesxl.rules.workings import Workings
from sidesxl.stats.formulas import Values
from sidesxl.stats.intervals import Z
from sidesxl.stats.samplesize import margin_to_detect

ENOUGH_ATTACKS = 30
"""With fewer attacks than this, two equal estimates are no sign of a tie."""
ENOUGH_DAYS = 7
"""The shortest count of false alarms to advise, because weekdays and weekends differ."""
MOST_ATTACKS, MOST_DAYS = 500, 180
"""The largest practical test, unless the one at hand was large already."""
MOST_GROWTH, MOST_GROWTH_OF_EVENTS = 5, 1000
NEGLIGIBLE = 0.02
"""No test is worth running to save less than this share of the leader's cost."""
WIDEST_TIE = 0.05
"""Estimates that differ by more than this share of the leader's cost are no tie."""
_MINOR = 0.25
"""A test need not grow where its variance is under this share of the other part's."""
_NONE = 1e100


@dataclass(frozen=True)
class Sizes:
    """The size of a test. Each is 0 where it does not apply."""

    attacks: Values
    """Independent attacks."""
    days: Values
    clean: Values
    """Clean events, where false alarms are not counted by the day."""


@dataclass(frozen=True)
class FurtherTest:
    """The test to advise: one that would probably settle the choice, or else a practical one."""

    tested: Sizes
    advised: Sizes
    """The whole test, including what has been run."""
    worth: Values
    """What it would save a year, on average."""
    is_impractical: Values
    """Whether no practical test would probably settle the choice."""
    is_worth_little: Values
    is_a_tie: Values
    need_not_wait: Values
    """Whether the leader is the cheaper by more than a tie, and the test is worth little."""
    attacks_are_few: Values


def worth_of_testing(gap: Values, sigma: Values) -> Values:
    """σ (φ(z) − z Φ(−z)), where z = |gap| / σ: what a better choice would save on average.

    `sigma` is how far further tests are expected to move the estimated gap. This is the expected
    value of sample information (Raiffa and Schlaifer, Applied Statistical Decision Theory, 1961).
    """
    z = np.minimum(abs(gap) / np.maximum(sigma, 1e-100), 30)
    return sigma * (np.exp(-z * z / 2) / np.sqrt(2 * np.pi) - z * ndtr(-z))


def further_test(
    work: Workings,
    sizes: Sizes,
    cost: Values,
    pair: tuple[Values, Values],
    margins: tuple[Values, Values],
    regret: Values,
    at_stake: Values,
) -> FurtherTest:
    """Size and value the next test of a `pair` of leader and rival.

    `margins` are columns of the leader's margins from attacks and from false alarms. `at_stake` is
    what the leader would lose by catching nothing.
    """
    leader, rival = pair
    tested = Sizes(
        _smaller(work, "Attacks", sizes.attacks, pair),
        _smaller(work, "Days", sizes.days, pair),
        _smaller(work, "Clean events", sizes.clean, pair),
    )
    own = work.pick(cost, leader)
    gap = work.figure("Gap between the two", abs(own - work.pick(cost, rival)))
    of_attacks = work.figure("Margin from the attacks, squared", work.pick(margins[0], rival) ** 2)
    of_noise = work.figure("Margin from false alarms, squared", work.pick(margins[1], rival) ** 2)

    # A margin shrinks with the root of the test's size. The attacks and the false alarms each get
    # half of the variance allowed, and pass on what they do not need.
    allowed = work.figure(
        "Variance allowed", margin_to_detect(np.maximum(gap, 1e-9 * own + 1e-100)) ** 2
    )

    def to_settle(heading: str, variance: Values, other: Values) -> Values:
        return work.figure(
            heading, np.maximum(variance / np.maximum(allowed / 2, allowed - other), 1)
        )

    more_attacks = to_settle("Attacks must grow by", of_attacks, of_noise)
    more_noise = to_settle("Days or events must grow by", of_noise, of_attacks)
    too_many = (tested.attacks * more_attacks > MOST_ATTACKS) & (more_attacks > MOST_GROWTH)
    too_long = (tested.days * more_noise > MOST_DAYS) & (more_noise > MOST_GROWTH)
    is_impractical = work.figure(
        "No practical test would settle it",
        too_many | too_long | (more_noise > MOST_GROWTH_OF_EVENTS) | (regret <= NEGLIGIBLE * own),
    )

    def growth(heading: str, settling: Values, most: Values, matters: Values) -> Values:
        practical = np.minimum(settling, np.where(matters, np.clip(most, 2, MOST_GROWTH), 1))
        return work.figure(heading, np.where(is_impractical, practical, settling))

    most_attacks = MOST_ATTACKS / np.maximum(tested.attacks, 1)
    most_days = MOST_DAYS / np.maximum(tested.days, 1)
    of_test = growth("Attacks grow by", more_attacks, most_attacks, of_attacks > _MINOR * of_noise)
    of_count = growth(
        "Days or events grow by", more_noise, most_days, of_noise > _MINOR * of_attacks
    )
    days = _rounded_up(work, "Days needed", tested.days, of_count, ENOUGH_DAYS)
    advised = Sizes(
        _rounded_up(work, "Attacks needed", tested.attacks, of_test, ENOUGH_ATTACKS),
        work.figure("Days needed, in whole weeks", -np.floor(-days / ENOUGH_DAYS) * ENOUGH_DAYS),
        _rounded_up(work, "Clean events needed", tested.clean, of_count, 0.5),
    )

    # Exact limits are wider than 1.96 standard errors by about one attack's worth.
    margin = np.sqrt(of_attacks)
    error = np.maximum(margin - at_stake / np.maximum(tested.attacks, 1), margin / 2)
    new_attacks = 1 - tested.attacks / np.maximum(advised.attacks, 1)
    sigma = work.figure(
        "How far that test may move the gap",
        np.sqrt(error**2 * np.maximum(new_attacks, 0) + of_noise * (1 - 1 / of_count)) / Z,
    )
    # A leader that is the dearer but safer of the two would probably be dropped after the test.
    premium = work.figure("What the leader costs above it", gap * (own > work.pick(cost, rival)))
    worth = work.figure("What that test is worth a year", worth_of_testing(gap, sigma) + premium)
    is_worth_little = work.figure("That is little", worth < NEGLIGIBLE * own)
    is_a_tie = is_impractical & is_worth_little & (gap <= WIDEST_TIE * own)
    are_few = (tested.attacks > 0) & (tested.attacks < ENOUGH_ATTACKS) & (of_attacks > of_noise)
    return FurtherTest(
        tested,
        advised,
        worth,
        is_impractical,
        is_worth_little,
        work.figure("It is a tie", is_a_tie),
        work.figure("The choice need not wait", is_worth_little & ~is_a_tie & (premium == 0)),
        work.figure("The attacks are few", are_few),
    )


def _smaller(work: Workings, heading: str, column: Values, pair: tuple[Values, Values]) -> Values:
    """The smaller of the pair's two tests, or 0 if neither has a size."""
    given = work.column(f"{heading}, if any", np.where(column > 0, column, _NONE))
    least = work.figure(
        f"{heading}: the smaller test", np.minimum(*(work.pick(given, row) for row in pair))
    )
    return work.figure(f"{heading} tested", np.where(least < _NONE, least, 0))


def _rounded_up(work: Workings, heading: str, size: Values, growth: Values, least: float) -> Values:
    """A test's size after it has grown, rounded up to two digits."""
    exact = work.figure(f"{heading}, unrounded", np.maximum(size * growth, least))
    step = work.figure(
        f"{heading}, in steps of", 10 ** np.maximum(np.floor(np.log(exact) / np.log(10)) - 1, 0)
    )
    return work.figure(heading, -np.floor(1e-6 - exact / step) * step * (size > 0))
