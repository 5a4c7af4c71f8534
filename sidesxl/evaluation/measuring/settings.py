"""A detector's best settings, each with what the evidence can vouch for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import inf, isnan, nan

import numpy as np

from sidesxl.evaluation.measuring.attacks_and_days import Observed
from sidesxl.evaluation.measuring.profile import Profile
from sidesxl.evaluation.measuring.stopped import (
    observed_performance,
    scored_against_threats,
    scored_weights,
)
from sidesxl.model.environment import Environment
from sidesxl.model.evidence import Events
from sidesxl.model.policy import Limit, Policy
from sidesxl.model.study import Study
from sidesxl.rules.costing import breaks, effect_of
from sidesxl.stats import formulas
from sidesxl.stats.bursts import DailyCounts, bursty_rate
from sidesxl.stats.crossfit import Loss, held_out
from sidesxl.stats.curves import Curve
from sidesxl.stats.formulas import TIE, Values
from sidesxl.stats.intervals import Rate
from sidesxl.stats.optima import Setting, Settings, Stakes, first_best


@dataclass(frozen=True)
class Choice:
    """One setting of one detector. False alarms a day are restated as a share of clean events."""

    alpha: Rate
    gamma: Rate
    threshold: float = nan
    extra_misses: float = 0.0
    """The cost that choosing on the test hid, as a further share of attacks missed."""
    unseen: tuple[Rate, Rate] | None = None
    """Alpha and gamma when the same way of choosing met events that it had not seen."""
    observed: Observed | None = None
    by_day: DailyCounts | None = None

    @property
    def setting(self) -> Setting:
        return Setting(self.alpha.value, self.gamma.value, self.threshold)


@dataclass(frozen=True)
class Choices:
    """The paper's two optima, and the setting to use."""

    max_capability: Choice
    min_cost: Choice
    recommended: Choice
    allowed: Settings | Curve | None = None
    """What the recommended setting was chosen from, where other assumptions choose it afresh."""
    levels: tuple[Observed, ...] = ()
    """The severities that it was chosen from, if it was."""

    @property
    def each(self) -> tuple[Choice, Choice, Choice]:
        return self.max_capability, self.min_cost, self.recommended


@dataclass(frozen=True)
class _Bounds:
    """The policy's limits that a setting can meet."""

    least_detection: float
    most_alpha: float

    @classmethod
    def of(cls, policy: Policy | None, clean_a_day: float) -> "_Bounds":
        most = policy.max_false_alarms_per_day if policy else None
        return cls(
            (policy.min_detection if policy else None) or 0.0,
            inf if most is None else most / clean_a_day,
        )

    def met(self, alpha: Values, gamma: Values) -> Values:
        too_few = breaks(Limit.MIN_DETECTION, self.least_detection, 1 - gamma)
        return ~too_few & ~breaks(Limit.MAX_FALSE_ALARMS_PER_DAY, self.most_alpha, alpha)

    def narrowed(self, offered: Settings | Curve, stakes: Stakes) -> Settings | Curve:
        """The settings that meet the limits; all of them if none does."""
        if (self.least_detection, self.most_alpha) == (0, inf):
            return offered
        if isinstance(offered, Curve):
            offered = offered.sampled(stakes, self.least_detection, self.most_alpha)
        met = self.met(offered.alpha, offered.gamma)
        return offered.take(met) if (met & (offered.gamma < 1)).any() else offered


def choose(profile: Profile, environment: Environment, policy: Policy | None = None) -> Choices:
    """Choose both optima, and the setting in use or else the cheapest that meets the policy."""
    bounds = _Bounds.of(policy, environment.exposure.clean)
    if profile.is_observed:
        return _among_levels(profile, environment, bounds)
    stakes, free = environment.stakes, environment.stakes.unlimited()
    if profile.offered is None:
        assert profile.fixed
        only = _as_tested(profile, profile.fixed)
        return Choices(only, only, only)
    offered = profile.offered.settings(stakes)

    @cache  # Cross-fitting is slow, and the recommended setting is often the cheapest.
    def judged(setting: Setting, limits: Stakes, by_cost: bool, within: _Bounds | None) -> Choice:
        choice = _as_tested(profile, setting)
        if not profile.is_tuned or isnan(setting.threshold):
            return choice
        saves = limits.read_cost(setting.alpha, setting.gamma) < limits.blind_cost * (1 - TIE)
        # Where nothing saves, all costs tie and C_ID has made the choice.
        loss = limits.read_cost if by_cost and saves else _incapability(limits)
        if within:
            loss = _within(loss, within)
        return _cross_fitted(choice, profile, offered, loss, limits if saves else None)

    ablest = judged(offered.max_capability(free), free, False, None)
    cheapest = judged(offered.min_cost(free), free, True, None)
    if profile.fixed:
        return Choices(ablest, cheapest, _as_tested(profile, profile.fixed))
    allowed = bounds.narrowed(profile.offered, stakes)
    # A curve can always be turned down to the capacity, so it never goes beyond it.
    setting = (offered.within(stakes) if isinstance(allowed, Curve) else allowed).min_cost(stakes)
    recommended = judged(setting, stakes, True, None if allowed is profile.offered else bounds)
    return Choices(ablest, cheapest, recommended, allowed)


def weighed_by_threats(choices: Choices, profile: Profile, study: Study) -> Choices:
    """The choices, with a scored detector's threshold set by the loss that it stops.

    The paper's two optima still count every attack alike.
    """
    events, allowed, offered = profile.events, choices.allowed, profile.offered
    if not (study.threats and events and events.categories is not None and profile.is_tuned):
        return choices
    if not (isinstance(allowed, Settings) and isinstance(offered, Settings)):
        return choices
    scores, stakes = events.attacks_of(profile.name)[0], study.environment.stakes
    weights, order = scored_weights(events, profile.name, study)[0], np.argsort(scores)
    below = np.minimum(np.r_[0, weights[order].cumsum()], 1)

    def by_loss(settings: Settings) -> Settings:
        # Never alarming has a threshold of NaN, which sorts after every score.
        return replace(settings, gamma=below[np.searchsorted(scores[order], settings.threshold)])

    best = by_loss(allowed).min_cost(stakes)
    if isnan(best.threshold):
        return replace(choices, recommended=_as_tested(profile, best), allowed=None)
    overall = scored_against_threats(events, profile.name, best.threshold, study)[0]
    trials = max(round(overall.trials), 1)
    tested, attacks = (trials, profile.clean), (scores, weights * trials)
    unseen = held_out(by_loss(offered), stakes.read_cost, tested, attacks, events.incidents)
    choice = _as_tested(profile, allowed[int(np.argmax(allowed.threshold == best.threshold))])
    choice = replace(choice, extra_misses=hidden_misses(best, unseen, stakes))
    return replace(choices, recommended=choice, allowed=None)


def _as_tested(profile: Profile, setting: Setting) -> Choice:
    alpha, by_day = Rate.seen(setting.alpha, profile.clean), None
    if profile.events and profile.events.clean_days is not None and setting.alpha >= 0:
        by_day = false_alarms_by_day(profile.events, profile.name, setting.threshold)
        alpha = bursty_rate(*by_day.totals())
    return Choice(
        alpha,
        Rate.seen(setting.gamma, profile.independent_attacks),
        setting.threshold,
        by_day=by_day,
    )


def false_alarms_by_day(events: Events, name: str, threshold: float) -> DailyCounts:
    """Each day's false alarms against its clean events, leaving out days with none."""
    assert events.clean_days is not None
    alarms, exposure = np.zeros(0), np.zeros(0)

    def added(total: Values, days: Values, weights: Values) -> Values:
        counts = np.bincount(days, weights, len(total))
        return counts + np.pad(total, (0, len(counts) - len(total)))

    for (scores, weights), (days, _) in zip(events.clean_of(name), events.clean_days, strict=True):
        day, weight = days[0].astype(np.intp), np.ones(len(scores)) if weights is None else weights
        alarms = added(alarms, day, weight * (scores >= threshold))
        exposure = added(exposure, day, weight)
    return DailyCounts(alarms[exposure > 0], exposure[exposure > 0])


def _cross_fitted(
    choice: Choice, profile: Profile, offered: Settings, loss: Loss, stakes: Stakes | None
) -> Choice:
    """The choice with what it did on unseen events, and the misses that choosing hid.

    `stakes` is None where the setting saves nothing, so that nothing is hidden either.
    """
    assert profile.events
    unseen = held_out(
        offered,
        loss,
        (profile.attacks, profile.clean),
        profile.events.attacks_of(profile.name),
        profile.events.incidents,
    )
    rates = (
        Rate.seen(unseen.alpha, profile.clean),
        Rate.seen(unseen.gamma, profile.independent_attacks),
    )
    return replace(
        choice,
        unseen=rates,
        extra_misses=hidden_misses(choice.setting, unseen, stakes) if stakes else 0.0,
    )


def hidden_misses(seen: Setting, unseen: Setting, stakes: Stakes) -> float:
    """What a setting costs more on unseen events, as a further share of attacks missed."""
    in_use, in_the_test = (stakes.follow_cost(each.alpha, each.gamma) for each in (unseen, seen))
    return float(np.clip((in_use - in_the_test) / stakes.follow_cost(0, 1), 0, 1 - seen.gamma))


def _incapability(stakes: Stakes) -> Loss:
    def loss(alpha: Values, gamma: Values) -> Values:
        return -capability(stakes.base_rate, alpha, gamma)

    return loss


def capability(base_rate: Values, alpha: Values, gamma: Values) -> Values:
    """C_ID, where being worse than chance earns nothing and alarms may outnumber the events."""
    alpha = np.minimum(alpha, 1)
    return formulas.cid(base_rate, alpha, formulas.no_worse_than_chance(alpha, gamma))


def _within(loss: Loss, bounds: _Bounds) -> Loss:
    def penalised(alpha: Values, gamma: Values) -> Values:
        values, met = loss(alpha, gamma), bounds.met(alpha, gamma)
        return np.where(met | ~met.any(axis=-1, keepdims=True), values, inf)

    return penalised


def of_observed(seen: Observed, environment: Environment) -> Choice:
    """A setting that was counted in attacks and days, restated as the paper's two rates."""
    rate, events = seen.noise.rate, 1 if seen.noise.is_by_event else environment.exposure.clean
    alpha = Rate(rate.value / events, rate.low / events, rate.high / events)
    return Choice(alpha, seen.miss_rate, seen.threshold, observed=seen, by_day=seen.noise.by_day)


def _among_levels(profile: Profile, environment: Environment, bounds: _Bounds) -> Choices:
    """The choices for evidence in attacks and days, whose settings are severities."""
    in_use = profile.in_use and of_observed(profile.in_use, environment)
    if profile.has_one_class or not profile.levels:
        only = in_use or of_observed(profile.levels[-1], environment)
        return Choices(only, only, only)
    levels = [of_observed(level, environment) for level in profile.levels]
    offered = Settings.of(*(level.setting for level in levels))
    able = capability(environment.stakes.base_rate, offered.alpha, offered.gamma)
    free, limited = np.transpose([_costs(level, environment) for level in profile.levels])
    ablest, cheapest = levels[first_best(-able, free)], levels[first_best(free, -able)]
    if in_use:
        return Choices(ablest, cheapest, in_use)
    met = bounds.met(offered.alpha, offered.gamma)
    allowed = np.flatnonzero(met) if met.any() else np.arange(len(levels))
    kept = [levels[index] for index in allowed]
    best = kept[first_best(limited[allowed], -able[allowed])]
    hidden = _hidden_by_choosing(best, kept, environment) if len(kept) > 1 else 0.0
    chosen_from = tuple(profile.levels[index] for index in allowed)
    return Choices(ablest, cheapest, replace(best, extra_misses=hidden), levels=chosen_from)


def _costs(level: Observed, environment: Environment) -> tuple[float, float]:
    """What a severity's misses and false alarms cost with enough analysts, and with the user's."""
    exposure, seen = environment.exposure, observed_performance(level, environment)
    # Where nobody counted false alarms, they play no part in the choice.
    rates = seen.stoppable, np.nan_to_num(seen.false_alarms)
    effect = effect_of(exposure, seen, *rates)
    return exposure.unlimited().cost(*rates), effect.cost_in(exposure, exposure.late_saves)


def _hidden_by_choosing(best: Choice, levels: Sequence[Choice], environment: Environment) -> float:
    """The further share of attacks missed that choosing a severity on the test hid.

    Counts are cross-fitted as they were seen, luck included.
    """
    exposure, seen = environment.exposure, [level.observed for level in levels if level.observed]
    loudest, alarms = levels[-1].alpha.value or 1.0, max(seen[-1].noise.alarms, 1.0)
    missed = np.array([1 - each.caught / each.tried for each in seen])
    luck = np.array([min(each.luck.value, 1 - 1e-9) for each in seen])
    offered = Settings(
        np.array([level.alpha.value / loudest for level in levels]), missed, np.full(len(seen), nan)
    )

    def loss(share_of_loudest: Values, miss_rate: Values) -> Values:
        detection = np.maximum(1 - miss_rate / (1 - luck), 0)
        return exposure.cost(detection, share_of_loudest * loudest * exposure.clean)

    unseen = held_out(
        offered, loss, (max(round(seen[0].trials), 1), alarms), (np.empty(0), None), None
    )
    own = levels.index(best)
    gamma = min(best.gamma.value + (unseen.gamma - missed[own]) / (1 - luck[own]), 1)
    return hidden_misses(best.setting, Setting(unseen.alpha * loudest, gamma), environment.stakes)
