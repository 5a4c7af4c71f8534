"""What running two detectors together would add, where they met the same attacks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import nan
from typing import Literal

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.measuring.operating_point import point_of
from sidesxl.evaluation.measuring.settings import Choice, Choices, hidden_misses, of_observed
from sidesxl.model.environment import Environment
from sidesxl.model.evidence import Events
from sidesxl.model.result import Pairing
from sidesxl.stats.crossfit import best_together
from sidesxl.stats.intervals import Rate
from sidesxl.stats.optima import Floats, Settings
from sidesxl.stats.roc import Sample

WORTH_SHOWING = 0.02
"""The share of the cheapest single option's cost that a pair must save."""
MOST_MEMBERS, MOST_THRESHOLDS = 6, 16
LOUDEST = 30
"""Where both must alarm, each may be this many times as loud as it would be alone."""


@dataclass(frozen=True)
class _Together:
    a: Option
    b: Option
    rule: Literal["either", "both"]
    choice: Choice
    thresholds: tuple[float, float]

    @cached_property
    def option(self) -> Option:
        """The two as one option, with both prices."""
        choices = Choices(self.choice, self.choice, self.choice)
        return Option(replace(self.a.profile, events=None), choices, self.a.study, self.b)


def best_pair(options: Sequence[Option], environment: Environment) -> Pairing | None:
    """The cheapest two detectors to run together, if at both prices they beat any single one."""
    members = sorted((o for o in options if o.has_a_cost), key=lambda o: o.cost)[:MOST_MEMBERS]
    members.sort(key=options.index)
    found = [*_on_events(members, environment), *_on_attacks(members, environment)]
    if not found:
        return None
    best = min(found, key=lambda pair: pair.option.cost)
    cost, as_tested = best.option.cost, best.option.costing.as_tested
    exposure = environment.exposure
    alone = min(float(exposure.blind_cost), *(option.cost for option in members))
    alone_as_tested = min(float(option.costing.as_tested) for option in members)
    if cost > (1 - WORTH_SHOWING) * alone or as_tested > (1 - WORTH_SHOWING) * alone_as_tested:
        return None
    point = point_of(best.choice, environment, price=best.a.contract.price + best.b.contract.price)
    fits = not point.alerts_per_day > exposure.capacity
    return Pairing(
        best.a.name, best.b.name, best.rule, point, cost, alone - cost, fits, best.thresholds
    )


def _on_attacks(members: Sequence[Option], environment: Environment) -> Iterator[_Together]:
    """Each pair that met the same attacks, where an alarm from either counts."""
    for a, b in combinations(members, 2):
        first, second = a.choice.observed, b.choice.observed
        if first and second and (both := first.beside(second)):
            choice = of_observed(both, environment)
            hidden = min(a.choice.extra_misses + b.choice.extra_misses, 1 - choice.gamma.value)
            thresholds = a.choice.threshold * a.profile.sign, b.choice.threshold * b.profile.sign
            yield _Together(a, b, "either", replace(choice, extra_misses=hidden), thresholds)


def _thresholds(option: Option) -> Floats:
    """The corners of its ROC that a pair might use, from the lowest."""
    own, allowed = option.choice, option.choices.allowed
    if not isinstance(allowed, Settings):
        return np.array([own.threshold])
    corners = allowed.take(allowed.hull)
    near = corners.threshold[
        corners.alpha <= LOUDEST * max(own.alpha.value, 1 / option.profile.clean)
    ]
    near = near[np.linspace(0, len(near) - 1, min(len(near), MOST_THRESHOLDS)).round().astype(int)]
    found = np.unique(np.r_[near, own.threshold])
    return found[~np.isnan(found)]


def _tables(
    samples: Iterable[Sample], rows: Sequence[int], thresholds: Sequence[Floats]
) -> dict[tuple[int, int], Floats]:
    """For each pair of members, the events by how many thresholds of each they reach."""
    sizes = [len(each) + 1 for each in thresholds]
    tables = {(i, j): np.zeros((sizes[i], sizes[j])) for i, j in combinations(range(len(rows)), 2)}
    for scores, weights in samples:
        is_loud = np.logical_or.reduce(
            [scores[row] >= each[0] for row, each in zip(rows, thresholds, strict=True)]
        )
        loud = np.flatnonzero(is_loud)
        weight = None if weights is None else weights[loud]
        quiet = len(is_loud) - len(loud) if weights is None else weights[~is_loud].sum()
        # Among so few thresholds, comparing with each is quicker than searching.
        levels = [
            (scores[row].take(loud) >= each[:, None]).sum(axis=0, dtype=np.uint16)
            for row, each in zip(rows, thresholds, strict=True)
        ]
        for (i, j), table in tables.items():
            table += np.bincount(levels[i] * sizes[j] + levels[j], weight, table.size).reshape(
                table.shape
            )
            table[0, 0] += quiet
    return tables


def _on_events(members: Sequence[Option], environment: Environment) -> Iterator[_Together]:
    groups: dict[Events, list[Option]] = {}
    for option in members:
        if (
            option.profile.events
            and not option.weighs_its_events
            and np.isfinite(_thresholds(option)).any()
        ):
            groups.setdefault(option.profile.events, []).append(option)
    for events, group in groups.items():
        if len(group) < 2:
            continue
        rows = [events.detectors.index(o.name) for o in group]
        thresholds = [_thresholds(o) for o in group]
        attacks, clean = (
            _tables(samples, rows, thresholds) for samples in ([events.attacks], events.clean)
        )
        for i, j in attacks:
            a, b = group[i], group[j]
            found = best_together(attacks[i, j], clean[i, j], environment.stakes.read_cost)
            choice = Choice(
                Rate.seen(found.seen.alpha, a.profile.clean),
                Rate.seen(found.seen.gamma, a.profile.independent_attacks),
                nan,
                hidden_misses(found.seen, found.unseen, environment.stakes),
            )
            first, second = thresholds[i][found.levels[0]], thresholds[j][found.levels[1]]
            signed = float(first * a.profile.sign), float(second * b.profile.sign)
            yield _Together(a, b, found.rule, choice, signed)
