"""Quantum-behaved particle swarm search for a subset of features, and our reading of OLSP-QPSO.

Each particle moves to p ± β |mbest - x| ln(1/u), after Sun, Feng and Xu (2004),
doi:10.1109/CEC.2004.1330875. The steps are those of Jyothsna and Rama Prasad, section II f.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from sidesxl.lab.data import Array, Encoder, Rows

PARTICLES, ROUNDS, SAMPLE_ROWS = 16, 30, 12_000

Fitness = Callable[[tuple[int, ...]], float]


def tree_fitness(training: Rows, encode: Encoder, random: np.random.Generator) -> Fitness:
    """The balanced accuracy of one tree, on training rows that it has not seen."""
    samples = []
    for part in training.split(0.5, random):
        classes = (np.flatnonzero(part.is_attack), np.flatnonzero(~part.is_attack))
        sample = part.take(
            np.concatenate([random.permutation(own)[: SAMPLE_ROWS // 2] for own in classes])
        )
        samples.append((encode(sample).astype(np.float32), sample.is_attack))
    (learnt, answers), (unseen, truth) = samples

    @cache
    def fitness(subset: tuple[int, ...]) -> float:
        tree = DecisionTreeClassifier(random_state=0).fit(learnt[:, subset], answers)
        is_right = tree.predict(unseen[:, subset]) == truth
        return float(np.mean([is_right[truth == kind].mean() for kind in np.unique(truth)]))

    return fitness


def vertex(places: Array, values: Array) -> Array:
    """In each dimension, the turning point of the parabola through three particles."""
    (a, b, c), (at_a, at_b, at_c) = places, values
    top = (b * b - c * c) * at_a + (c * c - a * a) * at_b + (a * a - b * b) * at_c
    bottom = 2 * ((b - c) * at_a + (c - a) * at_b + (a - b) * at_c)
    return np.divide(top, bottom, out=a.copy(), where=np.abs(bottom) > 1e-12)


def swarm_search(
    fitness: Fitness, width: int, count: int, random: np.random.Generator, parabola: bool = True
) -> list[int]:
    """The fittest `count` features found. A particle stands for those in which it is highest."""

    def subset(place: Array) -> tuple[int, ...]:
        return tuple(sorted(np.argsort(place, kind="stable")[-count:].tolist()))

    places = random.random((PARTICLES, width))
    bests, scores = places.copy(), np.array([fitness(subset(place)) for place in places])
    for beta in np.linspace(1, 0.5, ROUNDS):
        pull, draw, side = random.random((3, *places.shape))
        attractors = pull * bests + (1 - pull) * bests[scores.argmax()]
        reach = beta * np.abs(bests.mean(0) - places) * -np.log1p(-draw)
        places = attractors + np.where(side < 0.5, reach, -reach)
        now = np.array([fitness(subset(place)) for place in places])
        bests[now > scores], scores = places[now > scores], np.maximum(scores, now)
        if parabola:
            best, worst = scores.argmax(), scores.argmin()
            three = [best, *random.choice(np.delete(np.arange(PARTICLES), best), 2, replace=False)]
            new = vertex(bests[three], scores[three]).clip(bests.min(), bests.max())
            if (score := fitness(subset(new))) > scores[worst]:
                places[worst], bests[worst], scores[worst] = new, new, score
    return list(subset(bests[scores.argmax()]))
