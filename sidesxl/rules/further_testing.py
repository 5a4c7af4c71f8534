"""How much more testing would separate the leader from its rival, and whether that is practical."""

from dataclasses import dataclass

import numpy as np

from sidesxl.rules.workings import Workings
from sidesxl.stats.formulas import Values
from sidesxl.stats.samplesize import margin_to_detect

ENOUGH_ATTACKS = 30
"""With fewer attacks than this, two equal estimates are no sign of a tie."""
ENOUGH_DAYS = 7
"""The shortest count of false alarms to advise, because weekdays and weekends differ."""
MOST_ATTACKS, MOST_DAYS = 500, 180
"""The largest practical test, unless the one at hand was large already."""
MOST_GROWTH, MOST_GROWTH_OF_EVENTS = 5, 1000
NEGLIGIBLE_REGRET = 0.02
"""No test is worth running to save less than this share of the leader's cost."""
_NONE = 1e100


@dataclass(frozen=True)
class Sizes:
    """The size of a test. Each is 0 where it does not apply."""

    attacks: Values
    """Independent attacks."""
    days: Values
    clean: Values
    """Clean events, where false alarms are not counted by the day."""


def further_test(
    work: Workings,
    sizes: Sizes,
    cost: Values,
    pair: tuple[Values, Values],
    margins: tuple[Values, Values],
    regret: Values,
) -> tuple[Sizes, Values, Values]:
    """Size the test that would separate the leader from its rival, if their rates hold.

    Returns the size, whether it is impractical, and whether too few attacks were tested. A margin
    shrinks with the root of the test's size. The attacks and the false alarms each get half of the
    variance allowed, and pass on what they do not need.
    """
    leader, rival = pair

    def smaller(heading: str, column: Values) -> Values:
        given = work.column(f"{heading}, if any", np.where(column > 0, column, _NONE))
        least = work.figure(
            f"{heading}: the smaller test",
            np.minimum(work.pick(given, leader), work.pick(given, rival)),
        )
        return work.figure(f"{heading} tested", np.where(least < _NONE, least, 0))

    def variance(heading: str, matrix: Values) -> Values:
        against = work.column(f"{heading}, leader against it", work.row_of(matrix, leader))
        return work.figure(f"{heading}, squared", work.pick(against, rival) ** 2)

    attacks = smaller("Attacks", sizes.attacks)
    days = smaller("Days", sizes.days)
    clean = smaller("Clean events", sizes.clean)
    own, gap = work.pick(cost, leader), work.pick(cost, leader) - work.pick(cost, rival)
    allowed = work.figure(
        "Variance allowed", margin_to_detect(np.maximum(abs(gap), 1e-9 * own + 1e-100)) ** 2
    )
    of_attacks = variance("Margin from the attacks", margins[0])
    of_noise = variance("Margin from the false alarms", margins[1])
    more_attacks = work.figure(
        "Attacks must grow by",
        np.maximum(of_attacks / np.maximum(allowed / 2, allowed - of_noise), 1),
    )
    more_noise = work.figure(
        "Days or events must grow by",
        np.maximum(of_noise / np.maximum(allowed / 2, allowed - of_attacks), 1),
    )

    too_many = (attacks * more_attacks > MOST_ATTACKS) & (more_attacks > MOST_GROWTH)
    too_long = (days * more_noise > MOST_DAYS) & (more_noise > MOST_GROWTH)
    is_impractical = work.figure(
        "More testing is impractical",
        too_many
        | too_long
        | (more_noise > MOST_GROWTH_OF_EVENTS)
        | (regret <= NEGLIGIBLE_REGRET * own),
    )
    are_few = work.figure(
        "The attacks are few", (attacks > 0) & (attacks < ENOUGH_ATTACKS) & (of_attacks > of_noise)
    )

    def needed(heading: str, size: Values, growth: Values, least: float = 0.5) -> Values:
        exact = work.figure(f"{heading}, unrounded", np.maximum(size * growth, least))
        step = work.figure(
            f"{heading}, in steps of", 10 ** np.maximum(np.floor(np.log(exact) / np.log(10)) - 1, 0)
        )
        return work.figure(heading, -np.floor(1e-6 - exact / step) * step * (size > 0))

    test = Sizes(
        needed("Attacks needed", attacks, more_attacks, ENOUGH_ATTACKS),
        needed("Days needed", days, more_noise, ENOUGH_DAYS),
        needed("Clean events needed", clean, more_noise),
    )
    return test, is_impractical, are_few
