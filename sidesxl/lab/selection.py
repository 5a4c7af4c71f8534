"""Choosing features from training rows: by six methods, or by keeping them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import perf_counter

import numpy as np

from sidesxl.lab.data import Array, Encoder, Rows
from sidesxl.lab.rankings import Feature, cfs

RANKINGS = ("information_gain", "gain_ratio", "gini")
_INDICATORS_A_COLUMN = 100


@dataclass(frozen=True, eq=False)
class Selection:
    """The chosen features. `apply` turns every feature's numbers into theirs."""

    names: list[str]
    apply: Callable[[Array], Array]
    scores: dict[str, float] = field(default_factory=dict)
    seconds: float = 0


class Selector:
    """Chooses features by any method, from these training rows alone."""

    def __init__(self, training: Rows, seed: int) -> None:
        self.training, self.seed, self.encode = training, seed, Encoder(training)

    @cached_property
    def _counted(self) -> tuple[list[Feature], Array]:
        """Each feature's counts, and the rows' weights. Repeated rows are counted together."""
        rows = self.training
        keys = 2 * rows.twins.astype(np.int64) + rows.is_attack
        _, firsts, repeats = np.unique(keys, return_index=True, return_counts=True)
        distinct, weights = rows.take(firsts), repeats.astype(float)
        return [
            Feature.of(values, name in self.encode.levels, distinct.is_attack, weights)
            for name, values in zip(self.encode.names, self.encode(distinct).T, strict=True)
        ], weights

    def select(self, method: str, count: int) -> Selection:
        """Chooses features by one method. Its time includes any counting that methods share."""
        shared = self._counting_seconds if method in (*RANKINGS, "cfs") else 0
        started, selection = perf_counter(), self._select(method, count)
        return replace(selection, seconds=shared + perf_counter() - started)

    @cached_property
    def _counting_seconds(self) -> float:
        started, _ = perf_counter(), self._counted
        return perf_counter() - started

    def _select(self, method: str, count: int) -> Selection:
        width = len(self.encode.names)
        if method in RANKINGS:
            scores = [float(getattr(feature, method)) for feature in self._counted[0]]
            order = sorted(range(width), key=lambda index: -scores[index])
            return self._columns(order[:count], {self.encode.names[i]: scores[i] for i in order})
        if method == "cfs":
            # Where no feature tells anything, a forest still needs one to show it.
            return self._columns(cfs(*self._counted)[0] or [0], {})
        if method == "pca":
            return self._components(min(count, width))
        if method == "olsp_qpso" and count < width:
            from sidesxl.lab.qpso import swarm_search, tree_fitness

            random = np.random.default_rng(self.seed)
            fitness = tree_fitness(self.training, self.encode, random)
            return self._columns(swarm_search(fitness, width, count, random), {})
        return self._columns(range(width), {})

    def _columns(self, chosen: Sequence[int], scores: dict[str, float]) -> Selection:
        # A forest depends on the order of its columns, and one choice must give one forest.
        places, names = sorted(chosen), [self.encode.names[i] for i in chosen]
        return Selection(names, lambda numbers: numbers[:, places], scores)

    def _components(self, count: int) -> Selection:
        """Principal components, as in Jyothsna and Rama Prasad, section II d.

        They are of standardised numbers and one indicator for each name. An empty cell gets the
        mean.
        """
        from sklearn.preprocessing import StandardScaler

        def spread(numbers: Array) -> Array:
            return np.column_stack(
                [
                    values[:, None]
                    == np.arange(min(len(self.encode.levels[name]), _INDICATORS_A_COLUMN))
                    if name in self.encode.levels
                    else values
                    for name, values in zip(self.encode.names, numbers.T, strict=True)
                ]
            )

        def scaled(numbers: Array) -> Array:
            return np.nan_to_num(scaler.transform(spread(numbers)), copy=False)

        training = self.encode(self.training)
        with np.errstate(invalid="ignore"):
            scaler = StandardScaler(copy=False).fit(spread(training))
        standard = scaled(training)
        axes = np.linalg.eigh(standard.T @ standard).eigenvectors[:, ::-1][:, :count]
        axes = axes * np.sign(axes[np.abs(axes).argmax(0), range(count)])
        return Selection(
            [f"PC{n + 1}" for n in range(count)], lambda numbers: scaled(numbers) @ axes
        )
