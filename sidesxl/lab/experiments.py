"""The two experiments. Each gives its findings, and scores for a study."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit

from sidesxl.errors import InputError
from sidesxl.lab import papers
from sidesxl.lab.data import Array, Data, Encoder
from sidesxl.lab.forest import Forest, Setup, judged
from sidesxl.lab.selection import Selector
from sidesxl.progress import Progress


@dataclass(frozen=True)
class Experiment:
    findings: dict[str, Any]
    scores: dict[str, dict[str, Array]]
    """By trial, then by detector."""


def compare_features(
    data: Data, methods: Sequence[str], count: int | None, setup: Setup, progress: Progress
) -> Experiment:
    """The holdout has a selection of its own, made without its rows."""
    selectors = {
        "holdout": Selector(data.trials["holdout"].training, setup.seed),
        "test": Selector(data.whole, setup.seed),
    }
    found: dict[str, Any] = {method: {"holdout": None, "test": None} for method in methods}
    scores: dict[str, dict[str, Array]] = defaultdict(dict)
    for name, selector in selectors.items():
        trial = data.trials.get(name)
        numbers = (
            [selector.encode(rows) for rows in (trial.training, trial.judged)] if trial else []
        )
        for done, method in enumerate(methods):
            progress(f"{papers.NAMES[method]}, {name}", done / len(methods))
            chosen = selector.select(
                method, count or (papers.METHODS[method].features if method != "all" else 0)
            )
            found[method] |= {"selected": chosen.names, "scores": chosen.scores or None}
            if trial:
                forest = Forest(
                    chosen.apply(numbers[0]), trial.training.kinds, setup.trees, setup.seed
                )
                votes = forest.votes(chosen.apply(numbers[1]))
                found[method][name] = judged(forest, votes, trial.judged, setup.stakes)
                found[method][name] |= {
                    "selected": chosen.names,
                    "selection_seconds": chosen.seconds,
                }
                scores[name][papers.NAMES[method]] = votes.scores
    return Experiment({"methods": found}, scores)


def compare_sizes(
    data: Data, sizes: Sequence[int], repeats: int, setup: Setup, progress: Progress
) -> Experiment:
    """Each repeat grows one random sample. Its forests face both the holdout and the test."""
    pool = data.trials["holdout"].training
    if not (possible := sorted({size for size in sizes if size <= len(pool)})):
        raise InputError(
            f"Only {len(pool):,} rows are left to train on, fewer than any size. Give --sizes."
        )
    runs: dict[tuple[int, str], list[dict[str, Any]]] = defaultdict(list)
    scores: dict[str, dict[str, Array]] = defaultdict(dict)
    for repeat in range(repeats):
        order = np.random.default_rng([setup.seed, repeat]).permutation(len(pool))
        for size in possible:
            progress(f"{size:,} rows, repeat {repeat + 1}", repeat / repeats)
            encode = Encoder(sample := pool.take(order[:size]))
            forest = Forest(encode(sample), sample.kinds, setup.trees, setup.seed + repeat)
            for name, trial in data.trials.items():
                votes = forest.votes(encode(trial.judged))
                run = judged(forest, votes, trial.judged, setup.stakes)
                figures = {key: value for key, value in run.items() if isinstance(value, float)}
                runs[size, name].append(run["counts"] | run["metrics"] | figures)
                scores[name].setdefault(f"{size:,} rows", votes.scores)
    rows = [
        {"size": size, "test": None} | {name: _summary(runs[size, name]) for name in data.trials}
        for size in possible
    ]
    costs = {
        name: np.array([[run["expected_cost"] for run in runs[size, name]] for size in possible])
        for name in data.trials
    }
    return Experiment(
        {
            "repeats": repeats,
            "sizes": rows,
            "too_large": sorted(set(sizes) - set(possible)),
            "enough": {name: possible[enough(each)] for name, each in costs.items()},
        },
        scores,
    )


def _summary(runs: list[dict[str, Any]]) -> dict[str, Any]:
    columns = {key: np.array([run[key] for run in runs], float) for key in runs[0]}
    return {key: float(values.mean()) for key, values in columns.items()} | {
        "ranges": {
            key: (float(values.min()), float(values.max())) for key, values in columns.items()
        }
    }


def enough(costs: Array) -> int:
    """The first size (a row) that no larger one beats by more than the repeats (columns) vary."""
    repeats = costs.shape[1]
    for index, own in enumerate(costs[:-1]):
        savings = own - costs[index + 1 :]
        margins = stdtrit(repeats - 1, 0.95) * savings.std(1, ddof=1) / np.sqrt(repeats)
        if (savings.mean(1) <= margins).all():
            return index
    return len(costs) - 1
