"""What attacks may cost an option in a bad year, and how it does against each threat."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.model.cost_results import AnnualLoss, ThreatResult
from sidesxl.model.environment import Threat
from sidesxl.model.study import Study
from sidesxl.stats.annual import loss_sigma
from sidesxl.stats.losses import Losses, YearOfLosses, dispersion, share_through
from sidesxl.stats.optima import Floats


@dataclass(frozen=True)
class Stopped:
    """The share of some attacks' loss that an option stops, and the trials that showed it."""

    share: float
    trials: float = 0.0
    """0 where the share is taken as it stands, as for a claim."""
    tests: int = 0
    caught: int = 0


@dataclass(frozen=True)
class Defence:
    """What an option stops of all the loss at stake, and of each threat's."""

    study: Study
    overall: Stopped
    by_threat: Sequence[Stopped]

    @classmethod
    def of(cls, option: Option) -> "Defence":
        """The defence that an option gives, with only the alerts that analysts read."""
        read, hidden = float(option.costing.share_read), option.choice.extra_misses
        by_threat = [
            Stopped(
                max(each.share.value - hidden, 0) * (read + (1 - read) * each.by_blocks),
                np.nan_to_num(each.trials),
                each.tests,
                each.caught,
            )
            for each in option.by_threat
        ]
        trials = np.nan_to_num(option.stoppable.trials)
        return cls(option.study, Stopped(float(option.costing.stopped), trials), by_threat)

    @classmethod
    def of_none(cls, study: Study) -> "Defence":
        """The defence with no detector: none, unless analysts check every event."""
        stopped = Stopped(float(study.environment.exposure.checks_all))
        return cls(study, stopped, [stopped] * len(study.threats))

    def _each(self) -> list[tuple[Threat, Stopped]]:
        """Each threat with what is stopped of it. A study with no threats faces one."""
        environment = self.study.environment
        all_attacks = Threat.model_construct(
            attacks_per_year=float(environment.exposure.attacks),
            miss_cost=float(environment.exposure.miss),
            loss_range=environment.loss_range,
        )
        pairs = list(zip(self.study.threats, self.by_threat, strict=True))
        return pairs or [(all_attacks, self.overall)]

    @property
    def attacks_through(self) -> float:
        """The attacks a year that get through, allowing for the size of the test."""
        return sum(each.a_year for each in self.year().missed)

    def _cost(self, threat: Threat, stopped: Stopped) -> float:
        caught = float(self.study.environment.exposure.caught)
        return threat.attacks_per_year * (threat.miss - stopped.share * (threat.miss - caught))

    def threats(self) -> tuple[ThreatResult, ...]:
        """How it does against each of the study's threats."""
        return tuple(
            ThreatResult(
                threat.name,
                each.tests,
                each.caught,
                each.share,
                self.study.environment.in_money(self._cost(threat, each)),
            )
            for threat, each in zip(self.study.threats, self.by_threat, strict=True)
        )

    def year(self) -> YearOfLosses:
        """Its losses in a year, allowing for the size of its test and for the user's ranges."""
        ranges, exposure = self.study.ranges, self.study.environment.exposure
        of_attacks, of_a_miss = (
            float(loss_sigma(*ends)) if ends else 0.0
            for ends in (ranges.attacks_per_year or ranges.base_rate, ranges.miss_cost)
        )
        missed = tuple(
            Losses(
                threat.attacks_per_year * float(share_through(stopped.share, stopped.trials)),
                threat.miss,
                hypot(threat.sigma, of_a_miss),
            )
            for threat, stopped in self._each()
        )
        caught = max(float(exposure.attacks) - sum(each.a_year for each in missed), 0)
        spread = float(dispersion(self.overall.share, self.overall.trials, of_attacks))
        return YearOfLosses(missed, Losses(caught, float(exposure.caught)), spread)

    def annual_loss(self, amounts: Floats) -> AnnualLoss | None:
        """The average year and the bad ones, with the chance of passing each of the amounts."""
        if not self.study.environment.has_money:
            return None
        year, mean = self.year(), sum(self._cost(*pair) for pair in self._each())
        one_in_20, one_in_100 = (float(f"{year.as_printed(1 / years):.4g}") for years in (20, 100))
        chances = year.exceedance(amounts)
        a_loss = year.chance_of_a_loss, year.cost_of_a_loss
        return AnnualLoss(mean, *a_loss, one_in_20, one_in_100, amounts, chances)


def loss_amounts(study: Study) -> Floats:
    """The amounts at which charts give the chance of a worse year, up to a rare one's loss."""
    if not study.environment.has_money:
        return np.empty(0)
    worst = Defence(study, Stopped(0.0), [Stopped(0.0)] * len(study.threats)).year()
    top = 1.1 * max(worst.as_printed(1 / 100), *(each.high for each in worst.missed))
    return np.linspace(0, top, 81)
