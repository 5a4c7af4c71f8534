"""What the verdict needs to know of the evidence. A workbook stores these to stay live."""

from dataclasses import dataclass

from sidesxl.stats.formulas import Values

UNPAIRED = -1.0
"""In a matrix of paired margins, for two options that share no test."""


@dataclass(frozen=True)
class Performance:
    """A detector's two rates with their 95% limits. A claim's limits are the figure itself."""

    detection: Values
    detection_high: Values
    corrected: Values
    """Detection, less what was hidden by choosing the threshold on the test."""
    corrected_low: Values
    false_alarms: Values
    """False alarms a day."""
    false_alarms_low: Values
    false_alarms_high: Values


@dataclass(frozen=True)
class Paired:
    """Matrices of margins from tests that two options shared; UNPAIRED elsewhere.

    Row and column 0 are having no detector, and the detectors follow in the study's order.
    """

    detection: Values
    """How much more the second may catch, against the first, than it seems to."""
    false_alarms: Values
    """How many more a day the first may raise, against the second, than it seems to."""
