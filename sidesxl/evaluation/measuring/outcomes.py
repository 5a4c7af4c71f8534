"""What became of each attack of a test, and the rates that follow."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, nan

import numpy as np

from sidesxl.model.environment import Threat
from sidesxl.model.evidence import AlertTrail, Attack, Events, Flags, RareRules, Scorecard
from sidesxl.model.outcomes import Ending
from sidesxl.model.study import Study
from sidesxl.model.techniques import is_an_endgame, techniques_of
from sidesxl.stats.intervals import Rate, clustered_trials, independent_trials, rate_low
from sidesxl.stats.luck import NO_LUCK, true_miss_rate
from sidesxl.stats.optima import Floats, Indices
from sidesxl.text.names import folded


def numbered(labels: Iterable[Hashable]) -> Indices:
    """Equal labels get equal numbers, from 0 in the order in which they first occur."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.intp)


def stands_for(threat: Threat, categories: Iterable[str | None]) -> Flags:
    """Which of these kinds of attack are tests of the threat."""
    kinds = set(map(folded, threat.kinds))
    return np.array([folded(category or "") in kinds for category in categories], bool)


def shares_of_the_stake(study: Study) -> list[float]:
    """Each threat's share of what stopping every attack would save."""
    caught = study.environment.caught_cost
    stakes = [threat.attacks_per_year * (threat.miss - caught) for threat in study.threats]
    return [stake / sum(stakes) for stake in stakes]


@dataclass(frozen=True, eq=False)
class AttackList:
    """The attacks of a test: its rows, or with attacks a year its incidents, each as one."""

    attacks: tuple[Attack, ...]
    study: Study
    judged_as: Indices
    """For each row as it was read, its position among `attacks`."""
    steps: "AttackList | None" = None
    """The rows themselves, where some were merged into incidents."""

    @classmethod
    def of(cls, given: tuple[Attack, ...], study: Study) -> "AttackList":
        """The attacks as the study judges them."""
        rows = cls(given, study, np.arange(len(given)))
        if not (study.environment.attacks_per_year and any(attack.incident for attack in given)):
            return rows
        judged_as = numbered(attack.incident or index for index, attack in enumerate(given))
        firsts = np.unique(judged_as, return_index=True)[1]
        attacks = tuple(replace(given[i], name=given[i].incident or given[i].name) for i in firsts)
        return cls(attacks, study, judged_as, rows)

    @cached_property
    def clusters(self) -> Indices:
        """For each attack, its group: the steps of one incident, or the repeats of one test.

        A group is taken to be caught or missed as one.
        """
        return numbered((a.incident,) if a.incident else a.name.casefold() for a in self.attacks)

    @cached_property
    def techniques(self) -> Indices:
        """For each attack, its group: the variants of one technique, or else its cluster."""
        return numbered(
            named[0].id if not attack.incident and (named := techniques_of(attack)) else cluster
            for attack, cluster in zip(self.attacks, self.clusters.tolist(), strict=True)
        )

    @cached_property
    def times(self) -> tuple[Floats, Floats]:
        """Each attack's start and end in seconds since 1970, or 0 where they are not known."""
        if self.steps:
            starts, ends = np.full(len(self.attacks), inf), np.zeros(len(self.attacks))
            first, last = self.steps.times
            np.minimum.at(starts, self.judged_as, np.where(first > 0, first, inf))
            np.maximum.at(ends, self.judged_as, last)
            return np.where(starts < inf, starts, 0), ends
        starts = np.array([a.start.timestamp() if a.start else 0 for a in self.attacks])
        return starts, np.array([a.end.timestamp() if a.end else 0 for a in self.attacks])

    @cached_property
    def endgames(self) -> Flags:
        """Which rows are the Exfiltration or Impact of an incident that had earlier steps."""
        is_last = np.array(list(map(is_an_endgame, (self.steps or self).attacks)), bool)
        return is_last & self.any_of(~is_last)[self.judged_as]

    @cached_property
    def of_each_threat(self) -> list[Flags]:
        """For each threat, the attacks that stand for it. An incident does if any step does."""
        categories = [attack.category for attack in (self.steps or self).attacks]
        return [self.any_of(stands_for(threat, categories)) for threat in self.study.threats]

    def any_of(self, flags: Flags) -> Flags:
        """For each attack, whether any of its rows has the flag."""
        return np.bincount(self.judged_as, flags, len(self.attacks)) > 0

    def tests_of_threats(self, counted: Flags) -> list[Flags]:
        """Each threat's own tests among those counted, or all of them if it has none."""
        return [own & counted if (own & counted).any() else counted for own in self.of_each_threat]

    def weights(self, counted: Flags) -> Floats:
        """Each attack's part in the loss at stake. A threat's tests share its stake equally."""
        shares = zip(shares_of_the_stake(self.study), self.tests_of_threats(counted), strict=True)
        parts = [share * tests / max(tests.sum(), 1) for share, tests in shares]
        return np.sum(parts, axis=0) if parts else counted.astype(float)

    def trials(self, values: Floats, weights: Floats) -> float:
        """The independent trials behind a weighted mean of a value for each attack."""
        if not weights.any():
            return 0.0
        distinct = independent_trials(np.bincount(self.clusters, weights))
        of_techniques = np.bincount(self.techniques, weights)
        off = values - np.average(values, weights=weights)
        between = (np.bincount(self.techniques, weights * off) ** 2).sum()
        within = np.average(off**2, weights=weights) * weights.sum() ** 2 / distinct
        groups = np.count_nonzero(of_techniques)
        return float(
            clustered_trials(distinct, groups, between, within, independent_trials(of_techniques))
        )


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What became of each attack, for one detector at one setting."""

    test: AttackList
    counted: Flags
    """False for an attack that was set aside as not run."""
    endings: Indices
    """The `Ending` of each attack."""
    maybe_caught: Flags
    """Caught, or missed while an alert in its reach went to another attack."""
    luck: Floats
    controls: float = 0
    """The windows, for each attack, from which its luck was measured."""
    delays: Floats | None = None
    """Seconds until the first alert; inf for a missed attack, and NaN where that is not known."""
    steps: "Outcomes | None" = None
    """The same for each row, where some were merged into incidents."""
    credited: Flags | None = None
    """For a log: which of its sightings count."""
    only_routine: int = 0
    """How many attacks are misses because only routine rules fired on them."""

    @classmethod
    def recorded(cls, card: Scorecard, study: Study) -> "Outcomes":
        """The outcomes that testers wrote down."""
        test, endings = AttackList.of(card.attacks, study), card.endings * card.counted
        delays = None if card.minutes is None else np.where(endings, 60 * card.minutes, inf)
        no_luck = np.zeros(len(endings))
        rows = cls(test.steps or test, card.counted, endings, endings > 0, no_luck, 0, delays)
        return rows._timed()._as_judged(test)

    @classmethod
    def logged(cls, trail: AlertTrail, test: AttackList, threshold: float) -> "Outcomes":
        """The outcomes that a log shows, from its blocks and its alerts at this threshold.

        Routine rules may add to detection, but their luck never takes from what other rules show.
        """
        everything = RareRules(trail.sightings.attack >= 0, trail.controls.score, trail.in_doubt)
        every = cls._of_rules(trail, everything, test, threshold)
        if not (trail.rare and every.luck.any() and every.counted.any()):
            return every
        rare = cls._of_rules(trail, trail.rare, test, threshold)
        with_all, with_rare = (o.miss_rate_among(o.counted) for o in (every, rare))
        # Where neither shows any detection, the other rules at least show how little there is.
        says_more = with_all.value == 1 and with_rare.low > with_all.low and trail.rare.are_any
        if not (with_rare.value < with_all.value or says_more):
            return every
        return replace(rare, only_routine=int((every.caught & ~rare.caught).sum()))

    @classmethod
    def _of_rules(
        cls, trail: AlertTrail, rules: RareRules, test: AttackList, threshold: float
    ) -> "Outcomes":
        seen, controls, size = trail.sightings, trail.controls, len(trail.attacks)
        counted = np.ones(size, bool) if trail.counted is None else trail.counted
        blocks = np.zeros(len(seen.attack), bool) if seen.blocked is None else seen.blocked
        counts = (blocks | (seen.score >= threshold)) & rules.sightings & counted[seen.attack]
        delays = np.full(size, inf)
        np.minimum.at(delays, seen.attack[counts], seen.delay[counts])
        endings = np.where(delays < inf, Ending.ALERTED, Ending.MISSED)
        endings[seen.attack[blocks & counts]] = Ending.BLOCKED

        windows = np.bincount(controls.attack, minlength=size)
        lucky = np.bincount(controls.attack, rules.controls >= threshold, size)
        luck = np.where(
            windows > 0, lucky / np.maximum(windows, 1), lucky.sum() / max(windows.sum(), 1)
        )
        luck *= counted
        if recorded := trail.recorded:
            luck[recorded.is_known] = 0
            # A recorded catch falls only if its alerts are all below the threshold.
            needs_no_alert = recorded.is_caught_unlogged | (recorded.endings == Ending.BLOCKED)
            delays[needs_no_alert & (delays == inf)] = nan
            stands = needs_no_alert | (recorded.is_known & (endings > 0))
            endings = np.where(stands, recorded.endings, endings)
        maybe_caught = (endings > 0) | (counted & (rules.in_doubt >= threshold))
        each = float(windows.mean()) if size else 0
        rows = cls(test.steps or test, counted, endings, maybe_caught, luck, each, delays)
        return replace(rows._as_judged(test), credited=counts)

    def _timed(self) -> "Outcomes":
        """With an alert as late if it came past the time allowed, and after the attack's end."""
        if self.delays is None:
            return self
        starts, ends = self.test.times
        allowed = np.maximum(60 * self.test.study.environment.in_time_minutes, ends - starts)
        is_late = (self.endings == Ending.ALERTED) & (self.delays > allowed)
        return replace(self, endings=np.where(is_late, Ending.LATE, self.endings))

    def _as_judged(self, test: AttackList) -> "Outcomes":
        """From the outcomes of rows to those of attacks. An incident ends as its best step did."""
        if not test.steps:
            return self._timed()
        size, of_row = len(test.attacks), test.judged_as
        too_late = test.endgames & (self.endings == Ending.ALERTED)
        endings = np.zeros(size, np.intp)
        np.maximum.at(endings, of_row, np.where(too_late, Ending.LATE, self.endings))
        # An incident is hit by luck if any of its steps is.
        unlucky = np.ones(size)
        np.multiply.at(unlucky, of_row, 1 - self.luck)
        delays = None
        if self.delays is not None:
            waited = np.maximum(test.steps.times[0] - test.times[0][of_row], 0)
            delays = np.full(size, inf)
            np.fmin.at(delays, of_row, self.delays + waited)
            delays[(endings > 0) & (delays == inf)] = nan
        counted, maybe_caught = test.any_of(self.counted), test.any_of(self.maybe_caught)
        steps = self._timed()
        return Outcomes(
            test, counted, endings, maybe_caught, 1 - unlucky, self.controls, delays, steps
        )._timed()

    def beside(self, other: "Outcomes") -> "Outcomes":
        """Two detectors run together on the same test. Each attack takes the better outcome."""
        counted = self.counted & other.counted
        endings = np.maximum(self.endings, other.endings) * counted
        known = [
            np.where(o.caught, nan, inf) if o.delays is None else o.delays for o in (self, other)
        ]
        first = np.fmin(*known)
        has_delays = self.delays is not None or other.delays is not None
        return Outcomes(
            self.test,
            counted,
            endings,
            self.maybe_caught | other.maybe_caught,
            1 - (1 - self.luck) * (1 - other.luck),
            max(self.controls, other.controls),
            np.where((endings > 0) & (first == inf), nan, first) if has_delays else None,
            self.steps and other.steps and self.steps.beside(other.steps),
        )

    @cached_property
    def caught(self) -> Flags:
        """Which attacks were blocked, alerted or alerted late."""
        return self.endings > 0

    @cached_property
    def all_alike(self) -> "Outcomes":
        """The outcomes with every catch and every attack worth the same, as detection has them."""
        test = replace(self.test, study=replace(self.test.study, threats=()))
        return replace(self, test=test, endings=np.where(self.caught, Ending.ALERTED, 0))

    @cached_property
    def saved(self) -> Floats:
        """The share of each attack's loss that would be stopped if every alert were read."""
        return np.array([0, self.test.study.environment.late_saves, 1, 1])[self.endings]

    @cached_property
    def maybe_saved(self) -> Floats:
        """`saved`, with an attack that is in doubt taken as alerted."""
        return np.maximum(self.saved, self.maybe_caught & ~self.caught)

    @cached_property
    def weights(self) -> Floats:
        """Each attack's part in the loss at stake, and 0 for one that was set aside."""
        return self.test.weights(self.counted)

    def trials(self, which: Flags) -> float:
        """The independent trials behind the share of these attacks that was caught."""
        return self.test.trials(self.caught.astype(float), which.astype(float))

    def luck_among(self, weights: Floats) -> Rate:
        """The chance that a false alarm would have passed for a catch of these attacks."""
        if not (self.controls and weights.any()):
            return NO_LUCK
        distinct = independent_trials(np.bincount(self.test.clusters, weights))
        return Rate.seen(float(np.average(self.luck, weights=weights)), self.controls * distinct)

    def miss_rate_among(self, which: Flags) -> Rate:
        """The share of these attacks that was missed, with luck taken out."""
        caught, maybe_caught, weights = np.array([self.caught, self.maybe_caught, which], float)
        return self._shortfall(caught, maybe_caught, weights)

    def loss_among(self, weights: Floats, with_luck: bool = False) -> Rate:
        """The share of these attacks' loss that gets through, even if every alert is read."""
        return self._shortfall(self.saved, self.maybe_saved, weights, with_luck)

    def _shortfall(
        self, values: Floats, at_best: Floats, weights: Floats, with_luck: bool = False
    ) -> Rate:
        if not weights.any():
            return Rate(nan, nan, nan)
        trials = self.test.trials(values, weights)
        least = float(rate_low(np.average(1 - at_best, weights=weights), trials))
        seen = replace(Rate.seen(float(np.average(1 - values, weights=weights)), trials), low=least)
        if with_luck or not self.controls:
            return seen
        return true_miss_rate(seen, self.luck_among(weights), trials)

    def shares_attacks_with(self, other: "Outcomes") -> bool:
        """Whether both detectors sat the very same test, and some attack counts for both."""
        is_same = self.test.attacks is other.test.attacks or self.test.attacks == other.test.attacks
        return is_same and bool((self.counted & other.counted).any())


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
