"""The kinds of evidence, reduced to one shape: what a detector offers and how well it is known."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import isnan, nan

import numpy as np

from sidesxl.errors import InputError
from sidesxl.evaluation.measuring.attacks_and_days import (
    Observed,
    clean_events,
    observed_log,
    observed_tickets,
    observed_trial,
)
from sidesxl.model.evidence import Events, Evidence, PointTable
from sidesxl.model.kinds import Counts
from sidesxl.model.study import Detector, Study
from sidesxl.stats.curves import Curve
from sidesxl.stats.formulas import share
from sidesxl.stats.intervals import independent_trials
from sidesxl.stats.optima import Setting, Settings
from sidesxl.stats.roc import Roc, Sample, count_roc
from sidesxl.text.figures import exact, listed


@dataclass(frozen=True, eq=False)
class Profile:
    """One detector's evidence, whatever its kind.

    Evidence by event fills `offered` and `fixed`. Evidence in attacks and days fills `levels`, one
    for each severity, and `in_use`.
    """

    detector: Detector
    offered: Settings | Curve | None = None
    """The settings to choose from; None for evidence of a single point."""
    fixed: Setting | None = None
    """That single point, or the threshold in use."""
    attacks: float = nan
    clean: float = nan
    independent_attacks: float = nan
    unclassified: float = 0
    roc: Roc | None = None
    events: Events | None = None
    table: PointTable | None = None
    sign: float = 1
    """Thresholds are kept with higher meaning more suspicious; this turns them back."""
    is_tuned: bool = False
    """Whether the same events both choose a threshold and judge it."""
    levels: tuple[Observed, ...] = ()
    in_use: Observed | None = None
    days: float = nan

    @property
    def name(self) -> str:
        return self.detector.name

    @property
    def is_measured(self) -> bool:
        """Whether a test lies behind it, rather than a claim."""
        return not isnan(self.attacks)

    @property
    def has_one_class(self) -> bool:
        """Whether its test lacked attacks or normal traffic, so that it gives no cost."""
        return self.attacks == 0 or self.clean == 0 or self.days == 0

    @property
    def is_observed(self) -> bool:
        """Whether it was counted in attacks and days, rather than by event."""
        return bool(self.levels or self.in_use)

    @property
    def is_by_event(self) -> bool:
        """Whether its false alarms grow with the traffic."""
        return not (self.is_observed and isnan(self.clean))

    @property
    def has_one_setting(self) -> bool:
        """Whether there is no threshold to choose."""
        return self.offered is None and len(self.levels) < 2


def profile_of(detector: Detector, evidence: Evidence, study: Study) -> Profile:
    """Bring a detector's evidence to a Profile. Raises InputError on a threshold that it lacks."""
    name = detector.name
    if detector.trial:
        return _observed(detector, [], observed_trial(name, detector.trial, evidence, study))
    if detector.alerts:
        trail = evidence.trails[name]
        levels, in_use = observed_log(detector, trail, study)
        sign = trail.severity_sign if levels else nan
        if detector.alerts.severity:
            sign = 1 if detector.higher_is_attack else -1
        return _observed(detector, levels, in_use, sign)
    if (tickets := detector.tickets) and study.environment.has_time:
        return _observed(detector, [], observed_tickets(name, tickets, evidence, study))
    if tickets:
        tally = evidence.tickets[name]
        clean = clean_events(tickets, tally.true_positive, tally.false_alarms)
        attacks = {"tp": tickets.attacks_caught, "fn": tickets.attacks_missed}
        return _counted(
            detector, Counts(**attacks, fp=tally.false_alarms, tn=round(clean) - tally.false_alarms)
        )
    if detector.rates:
        return Profile(detector, fixed=detector.rates.setting)
    if detector.curve:
        return Profile(detector, offered=detector.curve.curve)
    if detector.counts:
        return _counted(detector, detector.counts)
    if detector.points:
        return _tabled(detector, evidence.points[name])
    return _scored(detector, next(events for events in evidence.events if name in events.detectors))


def beside(profile: Profile, kept: Observed | None, kept_name: str) -> Profile:
    """A detector's profile when it runs together with the one that stays.

    Raises InputError unless the two met the same attacks.
    """

    def both(own: Observed) -> Observed:
        if together := kept and own.beside(kept):
            return together
        raise InputError(
            f"{profile.name}: was not tested on the same attacks as {kept_name}, which stays. Give "
            "both their outcomes in one sheet, or their logs of one test, to show what it adds."
        )

    levels, in_use = list(map(both, profile.levels)), profile.in_use and both(profile.in_use)
    return _observed(profile.detector, levels, in_use, profile.sign)


def _observed(
    detector: Detector, levels: list[Observed], in_use: Observed | None, sign: float = nan
) -> Profile:
    any_level = in_use or levels[0]
    return Profile(
        detector,
        attacks=any_level.tried,
        clean=any_level.noise.clean,
        independent_attacks=any_level.trials,
        sign=sign,
        is_tuned=len(levels) > 1,
        levels=tuple(levels),
        in_use=in_use,
        days=any_level.noise.days,
    )


def _counted(detector: Detector, counts: Counts) -> Profile:
    attacks, clean = counts.tp + counts.fn, counts.fp + counts.tn
    point = Setting(float(share(counts.fp, clean)), float(share(counts.fn, attacks)))
    yes_no = np.array([1.0, 0.0])
    roc = count_roc(
        (yes_no, np.array([counts.tp, counts.fn])), [(yes_no, np.array([counts.fp, counts.tn]))]
    )
    return Profile(detector, None, point, attacks, clean, attacks, counts.unclassified, roc)


def _tabled(detector: Detector, table: PointTable) -> Profile:
    everything = Settings(table.alpha, 1 - table.detection, table.threshold)
    fixed = None
    if detector.threshold is not None:
        if not (rows := np.flatnonzero(table.threshold == detector.threshold)).size:
            known = listed(map(exact, table.threshold[~np.isnan(table.threshold)].tolist()), 8)
            raise InputError(
                f"{detector.name}: threshold is {exact(detector.threshold)}, but must be one that "
                f"its points list ({known or 'they list none'})."
            )
        fixed = everything[rows[0]]
    offered = Settings.on_offer(everything.alpha, everything.gamma, everything.threshold)
    return Profile(detector, offered, fixed, table=table)


def _scored(detector: Detector, events: Events) -> Profile:
    name, sign = detector.name, 1 if detector.higher_is_attack else -1
    attacks = events.attacks_of(name)
    roc = count_roc(attacks, events.clean_of(name))
    profile = Profile(
        detector,
        attacks=roc.attacks,
        clean=roc.clean,
        independent_attacks=_independent_attacks(events, roc.attacks),
        unclassified=events.unscored[events.detectors.index(name)],
        roc=roc,
        events=events,
        sign=sign,
    )
    is_yes_no = events.is_yes_or_no(name, sign)
    threshold = None if detector.threshold is None else sign * detector.threshold
    if profile.has_one_class and threshold is None:
        # No best threshold exists, but a yes/no detector has only one.
        if not is_yes_no:
            return replace(profile, fixed=Setting(nan, nan))
        threshold = max(sign, 0)
    if threshold is not None:
        alpha = share(_alarms(events.clean_of(name), threshold), roc.clean)
        gamma = share(roc.attacks - _alarms([attacks], threshold), roc.attacks)
        profile = replace(profile, fixed=Setting(float(alpha), float(gamma), threshold))
    if profile.has_one_class:
        return profile
    return replace(profile, offered=roc.settings, is_tuned=not is_yes_no)


def _independent_attacks(events: Events, attacks: float) -> float:
    """The trials that the attacks amount to, if each incident is caught or missed as one."""
    if events.incidents is None:
        return attacks
    return independent_trials(np.bincount(events.incidents, events.attacks[1]).astype(float))


def _alarms(samples: Iterable[Sample], threshold: float) -> float:
    return float(
        sum(
            np.count_nonzero(scores >= threshold)
            if weights is None
            else weights @ (scores >= threshold)
            for scores, weights in samples
        )
    )
