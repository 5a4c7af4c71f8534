"""What became of each attack of a test, and the miss rate that follows."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan

import numpy as np

from sidesxl.model.evidence import AlertTrail, Attack, Events, Flags, Scorecard
from sidesxl.stats.intervals import Rate, independent_trials, rate_low
from sidesxl.stats.luck import NO_LUCK, true_miss_rate
from sidesxl.stats.optima import Floats, Indices


def numbered(labels: Iterable[Hashable]) -> Indices:
    """Equal labels get equal numbers, from 0 in the order in which they first occur."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.intp)


@dataclass(frozen=True, eq=False)
class AttackList:
    """The attacks as they are judged. With attacks a year, an incident is one attack."""

    attacks: tuple[Attack, ...]
    judged_as: Indices
    """For each attack as it was read, its position here."""
    clusters: Indices
    """For each attack, its group: the steps of one incident, or the repeats of one test.

    A group may well be caught or missed as one.
    """

    @classmethod
    def of(cls, given: tuple[Attack, ...], merges_incidents: bool) -> "AttackList":
        judged_as, attacks = np.arange(len(given)), given
        if merges_incidents and any(attack.incident for attack in given):
            judged_as = numbered(attack.incident or index for index, attack in enumerate(given))
            firsts = np.unique(judged_as, return_index=True)[1]
            attacks = tuple(
                replace(given[i], name=given[i].incident or given[i].name) for i in firsts
            )
        return cls(
            attacks,
            judged_as,
            numbered((a.incident,) if a.incident else a.name.casefold() for a in attacks),
        )

    def any_of(self, flags: Flags) -> Flags:
        """For each attack as it is judged, whether any of its rows has the flag."""
        return np.bincount(self.judged_as, flags, len(self.attacks)) > 0


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What became of each attack, for one detector at one setting."""

    test: AttackList
    counted: Flags
    """False for an attack that was set aside as not run."""
    caught: Flags
    maybe_caught: Flags
    """Caught, or missed while an alert in its reach went to another attack."""
    luck: Floats
    controls: float = 0
    """The windows, for each attack, from which its luck was measured."""
    delays: Floats | None = None
    """Seconds until the first alert; inf for a missed attack, and NaN for one that its testers
    recorded as caught but that has no alert in the log."""

    @classmethod
    def recorded(cls, card: Scorecard, merges_incidents: bool) -> "Outcomes":
        """The outcomes that testers wrote down."""
        test = AttackList.of(card.attacks, merges_incidents)
        caught = test.any_of(card.caught & card.counted)
        return cls(test, test.any_of(card.counted), caught, caught, np.zeros(len(caught)))

    @classmethod
    def logged(cls, trail: AlertTrail, test: AttackList, threshold: float) -> "Outcomes":
        """The outcomes that a log shows, from its alerts at or above the threshold."""
        seen, controls, size = trail.sightings, trail.controls, len(test.attacks)
        counts = seen.score >= threshold
        starts = np.array(
            [a.start.timestamp() if a.start else 0 for a in trail.attacks]
            if size < len(trail.attacks)
            else []
        )
        delay = seen.delay[counts]
        if len(starts):
            begun = np.array([a.start.timestamp() if a.start else 0 for a in test.attacks])
            delay = np.maximum(delay + (starts - begun[test.judged_as])[seen.attack[counts]], 0)
        delays = np.full(size, np.inf)
        np.minimum.at(delays, test.judged_as[seen.attack[counts]], delay)
        caught = delays < np.inf

        windows = np.bincount(controls.attack, minlength=len(trail.attacks))
        lucky = np.bincount(controls.attack, controls.score >= threshold, len(trail.attacks))
        luck = np.where(
            windows > 0, lucky / np.maximum(windows, 1), lucky.sum() / max(windows.sum(), 1)
        )
        if recorded := trail.recorded:
            luck[recorded.is_known] = 0
            is_unlogged = test.any_of(recorded.is_caught_unlogged) & ~caught
            delays[is_unlogged], caught = nan, caught | is_unlogged
        # An incident is hit by luck if any of its steps is.
        unlucky = np.ones(size)
        np.multiply.at(unlucky, test.judged_as, 1 - luck)
        maybe_caught = caught | test.any_of(trail.in_doubt >= threshold)
        return cls(
            test,
            np.ones(size, bool),
            caught,
            maybe_caught,
            1 - unlucky,
            float(windows.mean()) if size else 0,
            delays,
        )

    def trials(self, which: Flags) -> float:
        """The independent trials that these attacks amount to."""
        return (
            independent_trials(np.bincount(self.test.clusters[which]).astype(float))
            if which.any()
            else 0.0
        )

    def luck_among(self, which: Flags) -> Rate:
        """The chance that a false alarm would have passed for a catch of these attacks."""
        if not (self.controls and which.any()):
            return NO_LUCK
        return Rate.seen(float(self.luck[which].mean()), self.controls * self.trials(which))

    def misses_among(self, which: Flags) -> Rate:
        """The share of these attacks that was missed, before luck is taken out."""
        if not which.any():
            return Rate(nan, nan, nan)
        trials = self.trials(which)
        missed = Rate.seen(float(np.mean(~self.caught[which])), trials)
        return replace(missed, low=float(rate_low(np.mean(~self.maybe_caught[which]), trials)))

    def miss_rate_among(self, which: Flags) -> Rate:
        """The share of these attacks that was missed, with luck taken out."""
        missed = self.misses_among(which)
        if not (self.controls and which.any()):
            return missed
        return true_miss_rate(missed, self.luck_among(which), self.trials(which))

    @cached_property
    def overall_luck(self) -> Rate:
        return self.luck_among(self.counted)

    def is_of_the_same_test(self, other: "Outcomes") -> bool:
        return self.test.attacks is other.test.attacks or self.test.attacks == other.test.attacks


def with_incidents_merged(events: Events) -> Events:
    """The events with each incident as one attack, which has its highest score."""
    if events.incidents is None:
        return events
    scores = np.full((len(events.detectors), events.incidents.max() + 1), -np.inf)
    for merged, row in zip(scores, events.attacks[0], strict=True):
        np.maximum.at(merged, events.incidents, row)
    categories, names = events.categories, events.category_names
    if categories is not None:
        # Rows come in any order, so an incident takes the first of its kinds by name.
        first = np.full(scores.shape[1], len(names))
        np.minimum.at(first, events.incidents, categories)
        kept, categories = np.unique(first, return_inverse=True)
        names = tuple(names[index] for index in kept)
    return replace(
        events, attacks=(scores, None), incidents=None, categories=categories, category_names=names
    )
