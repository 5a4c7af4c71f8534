"""The two experiments. Each gives a comparison, and scores for a study."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
from scipy.special import stdtrit

from sidesxl.errors import InputError
from sidesxl.lab import papers
from sidesxl.lab.data import Array, Data, Encoder
from sidesxl.lab.forest import Forest, Setup, judged
from sidesxl.lab.results import (
    Comparison,
    FeatureComparison,
    Judgement,
    LabEstimate,
    MethodResult,
    Repeats,
    SelectionJudgement,
    SizeComparison,
    SizeResult,
)
from sidesxl.lab.selection import Selection, Selector
from sidesxl.progress import Progress


@dataclass(frozen=True)
class Experiment:
    """What was found, and each forest's score for every row."""

    comparison: Comparison
    scores: dict[str, dict[str, Array]]
    """By trial, then by detector."""


def compare_features(
    data: Data, setup: Setup, progress: Progress, methods: Sequence[str], count: int | None
) -> Experiment:
    """Trains and judges a forest for each method. The holdout's rows play no part in a choice."""
    selectors = {
        "holdout": Selector(data.trials["holdout"].training, setup.seed),
        "test": Selector(data.whole, setup.seed),
    }
    runs: dict[str, dict[str, SelectionJudgement]] = defaultdict(dict)
    latest: dict[str, Selection] = {}
    scores: dict[str, dict[str, Array]] = defaultdict(dict)
    for name, selector in selectors.items():
        trial = data.trials.get(name)
        numbers = (
            [selector.encode(rows) for rows in (trial.training, trial.judged)] if trial else []
        )
        for done, method in enumerate(methods):
            progress(f"{papers.NAMES[method]}, {name}", done / len(methods))
            chosen = latest[method] = selector.select(
                method, count or (papers.METHODS[method].features if method != "all" else 0)
            )
            if trial:
                forest = Forest(
                    chosen.apply(numbers[0]), trial.training.kinds, setup.trees, setup.seed
                )
                votes = forest.votes(chosen.apply(numbers[1]))
                run = judged(forest, votes, trial.judged, setup.stakes)
                runs[method][name] = SelectionJudgement(
                    **vars(run), selected=chosen.names, selection_seconds=chosen.seconds
                )
                scores[name][papers.NAMES[method]] = votes.scores
    # The latest selections are those on the whole training file.
    found = {
        method: MethodResult(runs[method], chosen.names, chosen.scores or None)
        for method, chosen in latest.items()
    }
    return Experiment(FeatureComparison(found), scores)


def compare_sizes(
    data: Data, setup: Setup, progress: Progress, sizes: Sequence[int], repeats: int
) -> Experiment:
    """Trains and judges forests on a growing random sample, once for each repeat."""
    pool = data.trials["holdout"].training
    if not (possible := sorted({size for size in sizes if size <= len(pool)})):
        raise InputError(
            f"Only {len(pool):,} rows are left to train on, fewer than any size. Give --sizes."
        )
    runs: dict[tuple[int, str], list[Judgement]] = defaultdict(list)
    scores: dict[str, dict[str, Array]] = defaultdict(dict)
    for repeat in range(repeats):
        order = np.random.default_rng([setup.seed, repeat]).permutation(len(pool))
        for size in possible:
            progress(f"{size:,} rows, repeat {repeat + 1}", repeat / repeats)
            encode = Encoder(sample := pool.take(order[:size]))
            forest = Forest(encode(sample), sample.kinds, setup.trees, setup.seed + repeat)
            for name, trial in data.trials.items():
                votes = forest.votes(encode(trial.judged))
                runs[size, name].append(judged(forest, votes, trial.judged, setup.stakes))
                scores[name].setdefault(f"{size:,} rows", votes.scores)
    rows = [
        SizeResult(size, {name: _summary(runs[size, name]) for name in data.trials})
        for size in possible
    ]
    costs = {
        name: np.array([[run.expected_cost for run in runs[size, name]] for size in possible])
        for name in data.trials
    }
    comparison = SizeComparison(
        repeats,
        rows,
        too_large=sorted(set(sizes) - set(possible)),
        enough={name: possible[enough(each)] for name, each in costs.items()},
    )
    return Experiment(comparison, scores)


def _summary(runs: Sequence[Judgement]) -> Repeats:
    figures = [_figures(run) for run in runs]
    columns = {name: np.array([each[name] for each in figures], float) for name in figures[0]}
    return Repeats(
        {
            name: LabEstimate(float(values.mean()), (float(values.min()), float(values.max())))
            for name, values in columns.items()
        }
    )


def _figures(run: Judgement) -> dict[str, float]:
    own = {name: value for name, value in vars(run).items() if isinstance(value, float)}
    return asdict(run.counts) | dict(run.metrics) | own


def enough(costs: Array) -> int:
    """The first size (a row) that no larger one beats, by a t-test over the repeats (columns)."""
    repeats = costs.shape[1]
    for index, own in enumerate(costs[:-1]):
        savings = own - costs[index + 1 :]
        margins = stdtrit(repeats - 1, 0.95) * savings.std(1, ddof=1) / np.sqrt(repeats)
        if (savings.mean(1) <= margins).all():
            return index
    return len(costs) - 1
