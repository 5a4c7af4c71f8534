"""Notes on how a detector's setting was chosen."""

from collections.abc import Iterator
from math import isnan

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.model.codes import NoteCode
from sidesxl.model.result import DetectorResult, Note
from sidesxl.stats.formulas import TIE
from sidesxl.stats.optima import Settings
from sidesxl.text.figures import exact, listed, percent

NOTABLE_OPTIMISM = 0.05


def setting_notes(option: Option, result: DetectorResult) -> Iterator[Note]:
    """On tuning, ties and tables of points that look wrong."""
    name, standing, profile = option.name, result.standing, option.profile
    if standing.optimism > NOTABLE_OPTIMISM * standing.expected_cost:
        yield Note(
            NoteCode.OPTIMISM,
            f"The threshold of {name} was tuned on the test, which hides "
            f"{percent(standing.optimism / standing.expected_cost, 2)} of its cost. The verdict "
            "adds that back.",
        )
    stakes, best = option.environment.stakes.unlimited(), option.choices.min_cost.setting
    least = stakes.follow_cost(best.alpha, best.gamma)
    if isinstance(offered := profile.offered, Settings) and least < stakes.blind_cost * (1 - TIE):
        tied = np.flatnonzero(stakes.follow_cost(offered.alpha, offered.gamma) <= least * (1 + TIE))
        if len(tied) > 1:
            which = listed(
                f"false-positive rate {percent(s.alpha)}"
                if isnan(s.threshold)
                else f"threshold {exact(s.threshold * profile.sign + 0.0)}"
                for s in (offered[int(index)] for index in tied[:5])
            )
            yield Note(
                NoteCode.TIE,
                f"{name} has the same least cost at {which}. The one with the highest C_ID is "
                "recommended, and after that the one with the fewest alerts.",
            )
    if profile.table and (np.diff(profile.table.detection) < 0).any():
        yield Note(
            NoteCode.FALLING_POINTS,
            f"Some points of {name} detect less while raising more false alarms. Check that the "
            "table gives detection rates, not miss rates.",
        )
    if result.fit and result.fit.outside_measured_range:
        yield Note(
            NoteCode.OUTSIDE_MEASURED_RANGE,
            f"A curve fitted to the points of {name} has an optimum outside their range. Ask for "
            "points there before relying on it.",
        )
