"""What the verdict needs to know of the evidence. A workbook stores these to stay live."""

from dataclasses import dataclass

from sidesxl.stats.formulas import Values
from sidesxl.stats.intervals import Rate

UNPAIRED = -1.0
"""In a matrix of paired margins, for two options that share no test."""


@dataclass(frozen=True)
class Stoppable:
    """What a detector would stop of some attacks' loss, if analysts read every alert."""

    share: Rate
    trials: float
    """The independent trials behind the share, or NaN for a claim."""
    by_blocks: float = 0.0
    """The part of that share which comes from blocks."""
    late: float = 0.0
    """The share of the loss on which it alerts late."""
    tests: int = 0
    """For one threat: the tests that stand for it, and in `caught` those that were caught."""
    caught: int = 0


@dataclass(frozen=True)
class Blocking:
    """What a detector blocks, with 95% limits. The defaults are those of one that never does."""

    share: Values = 0.0
    """The part of the loss that it can stop which it stops by blocking, with no analyst."""
    share_low: Values = 0.0
    share_high: Values = 0.0
    false_blocks: Values = 0.0
    """False blocks a day."""
    false_blocks_low: Values = 0.0
    false_blocks_high: Values = 0.0


@dataclass(frozen=True)
class BusyDays:
    """The days on which false alarms passed the analysts' capacity. By default there are none."""

    share: Values = 0.0
    """Their share of all days."""
    loudness: Values = 0.0
    """The harmonic mean of their false alarms, as a multiple of the average day's."""
    calm_alarms: Values = 1.0
    """The share of all false alarms that fell on the other days."""


@dataclass(frozen=True)
class Performance:
    """A detector's two rates with their 95% limits. A claim's limits are the figure itself."""

    stoppable: Values
    """The share of the loss that it would stop if analysts read every alert."""
    stoppable_high: Values
    corrected: Values
    """`stoppable`, less what was hidden by choosing the threshold on the test."""
    corrected_low: Values
    false_alarms: Values
    """False alarms a day."""
    false_alarms_low: Values
    false_alarms_high: Values
    late: Values = 0.0
    """The share of the loss at stake on which it alerts late. Part of that is in `stoppable`."""
    blocking: Blocking = Blocking()
    busy: BusyDays = BusyDays()

    @classmethod
    def certain(cls, stoppable: Values, false_alarms: Values) -> "Performance":
        """Two rates that are taken as they stand, with no margins."""
        return cls(stoppable, stoppable, stoppable, stoppable, *[false_alarms] * 3)


@dataclass(frozen=True)
class Paired:
    """Matrices of margins from tests that two options shared; UNPAIRED elsewhere.

    Row and column 0 are having no detector, and the detectors follow in the study's order.
    """

    stoppable: Values
    """How much more of the loss the second may stop, against the first, than it seems to."""
    false_alarms: Values
    """How many more a day the first may raise, against the second, than it seems to."""
    detection: Values = None
    """In a tender: how much more of the attacks the second may catch than it seems to."""
