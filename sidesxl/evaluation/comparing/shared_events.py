"""What detectors on the same events did together, at their recommended thresholds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.model.evidence import Events
from sidesxl.stats.auc import delong_covariance, delong_variance
from sidesxl.stats.optima import Floats
from sidesxl.stats.roc import Sample


@dataclass(frozen=True)
class Overlap:
    """Events of one class, by which of two detectors raised an alarm."""

    only_first: float
    only_second: float
    total: float


@dataclass(frozen=True)
class Pair:
    """Two detectors that scored the same events."""

    attacks: Overlap
    clean: Overlap
    auc_difference_variance: float


@dataclass(frozen=True)
class Joint:
    """What the events show of each detector's AUC, and of each pair."""

    pairs: dict[tuple[str, str], Pair]
    """Each pair, under both orders of its two names."""
    auc_variances: dict[str, float]


def joint_outcomes(options: Sequence[Option], groups: Iterable[Events]) -> Joint:
    """Count what the detectors of each file did together, in one pass over its events."""
    by_name = {option.name: option for option in options}
    joint = Joint({}, {})
    for option in options:
        if option.profile.roc and not option.profile.has_one_class:
            joint.auc_variances[option.name] = delong_variance(option.profile.roc)
    for events in groups:
        members = [by_name[name] for name in events.detectors]
        rocs = [member.profile.roc for member in members if member.profile.roc]
        if members[0].profile.has_one_class or (len(members) == 1 and events.incidents is None):
            continue
        covariance = delong_covariance(rocs, events.attacks, events.clean, events.incidents)
        joint.auc_variances.update(
            zip(events.detectors, covariance.diagonal().tolist(), strict=True)
        )
        # A NaN threshold, "never alarm", compares false with every score.
        thresholds = np.array([[member.choice.threshold] for member in members])
        on_attacks = _alarms_together([events.attacks], thresholds)
        on_clean = _alarms_together(events.clean, thresholds)
        for i, j in permutations(range(len(members)), 2):
            joint.pairs[events.detectors[i], events.detectors[j]] = Pair(
                _overlap(on_attacks, i, j, rocs[0].attacks),
                _overlap(on_clean, i, j, rocs[0].clean),
                float(covariance[i, i] + covariance[j, j] - 2 * covariance[i, j]),
            )
    return joint


def _alarms_together(samples: Iterable[Sample], thresholds: Floats) -> Floats:
    together = np.zeros((len(thresholds), len(thresholds)))
    for scores, weights in samples:
        alarms = scores >= thresholds
        loud = np.flatnonzero(alarms.any(axis=0))
        raised = alarms[:, loud].astype(float)
        together += (raised if weights is None else raised * weights[loud]) @ raised.T
    return together


def _overlap(together: Floats, i: int, j: int, total: float) -> Overlap:
    both = float(together[i, j])
    return Overlap(float(together[i, i]) - both, float(together[j, j]) - both, total)
