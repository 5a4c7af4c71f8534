"""The papers' figures, from our own runs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import nan

import numpy as np

from sidesxl.lab import papers, tables
from sidesxl.lab.results import FeatureComparison, SizeComparison
from sidesxl.lab.tables import TRIALS
from sidesxl.present.chart_specs import COLOURS, GroupedBars, Line, LineChart, Scale, Series, Unit

_NEAR_ZERO = ("fpr", "nullity_rate")


def _bars(
    title: str, names: list[str], values: Mapping[str, Sequence[float]], unit: Unit = Unit.PERCENT
) -> GroupedBars:
    series = tuple(
        Series(name, own, COLOURS[2 if name == "Paper" else index])
        for index, (name, own) in enumerate(values.items())
        if not np.isnan(own).all()
    )
    return GroupedBars(title, f"{title}, by method.", Scale(unit=unit), tuple(names), series)


def method_charts(comparison: FeatureComparison, with_paper: bool) -> tuple[GroupedBars, ...]:
    """The features kept, the attacks caught and each kind's false alarms."""
    methods = comparison.methods
    names = [papers.NAMES[key] for key in methods]
    published = [papers.METHODS.get(key) if with_paper else None for key in methods]
    counts = {
        "Here": [float(len(method.selected)) for method in methods.values()],
        "Paper": [paper.features if paper else nan for paper in published],
    }
    detection = {
        name: [m.trials[trial].detection if trial in m.trials else nan for m in methods.values()]
        for trial, name in TRIALS.items()
    } | {"Paper": [paper.detection if paper else nan for paper in published]}
    found = [
        _bars("Features kept", names, counts, Unit.NUMBER),
        _bars("Attacks caught", names, detection),
    ]
    for kind in tables.kinds(comparison):
        alphas = {
            name: [each.alpha for each in tables.of_kind(comparison, trial, kind)]
            for trial, name in TRIALS.items()
        }
        if with_paper:
            alphas["Paper"] = [tables.published_alpha(key, kind) for key in methods]
        found.append(_bars(f"False alarms taken for {kind}", names, alphas))
    return tuple(found)


def size_charts(comparison: SizeComparison, no_detector_cost: float) -> tuple[LineChart, ...]:
    """Capability, cost, time and the paper's figures, against training size."""

    def chart(name: str, title: str, scale: Scale, trials: Mapping[str, str] = TRIALS) -> LineChart:
        lines = tuple(
            _size_line(comparison, trial, name, label, style)
            for style, (trial, label) in enumerate(trials.items())
            if trial in comparison.sizes[0].trials
        )
        alt = f"{title} against the number of training rows."
        return LineChart(title, alt, Scale("Training rows"), scale, lines, height=118)

    from_zero = Scale(low=0)
    cost = chart("expected_cost", "Cost per event, in false alarms", from_zero)
    return (
        chart("cid", "Capability (C_ID)", from_zero),
        replace(cost, baseline=no_detector_cost),
        # The same forests face both trials.
        chart("training_seconds", "Training time in seconds", from_zero, {"holdout": "Forest"}),
        *(
            chart(name, title, Scale(unit=Unit.PERCENT, low=0 if name in _NEAR_ZERO else None))
            for name, title in tables.SIZE_FIGURES.items()
        ),
    )


def _size_line(comparison: SizeComparison, trial: str, name: str, label: str, style: int) -> Line:
    estimates = [row.trials[trial].estimate(name) for row in comparison.sizes]
    return Line(
        label,
        [row.size for row in comparison.sizes],
        [estimate.value for estimate in estimates],
        style,
        shows_points=True,
        band=[estimate.spread for estimate in estimates],
    )
