"""The lab's tables. Holdout and test stand side by side."""

from collections.abc import Sequence
from dataclasses import fields
from math import nan

from sidesxl.lab import papers
from sidesxl.lab.data import TrialQuality
from sidesxl.lab.results import (
    Comparison,
    FeatureComparison,
    KindResult,
    LabResult,
    MethodResult,
    SizeComparison,
    SizeResult,
)
from sidesxl.present.table import Column, Entry, Kind, Table, column

TRIALS = {"holdout": "Holdout", "test": "Test"}
SIZE_FIGURES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "tpr": "True-positive rate",
    "fpr": "False-positive rate",
    "f1": "F-score",
    "nullity_rate": "Nullity rate",
}
_MOST_KINDS = 20

Results = Sequence[MethodResult | SizeResult]


def rows_of(comparison: Comparison) -> Results:
    """The result of each method, or of each size."""
    if isinstance(comparison, SizeComparison):
        return comparison.sizes
    return list(comparison.methods.values())


def _names(comparison: Comparison) -> Column:
    if isinstance(comparison, SizeComparison):
        return column("Training rows", "figure", (row.size for row in comparison.sizes))
    return column("Method", "text", (papers.NAMES[key] for key in comparison.methods))


def _pair(heading: str, kind: Kind, rows: Results, name: str) -> list[Column]:
    """One figure, in a column for each trial that was run."""
    columns = []
    for trial in TRIALS:
        found = [row.trials[trial].estimate(name) for row in rows if trial in row.trials]
        entries = (Entry(each.value, each.spread) for each in found)
        columns.append(column(f"{heading}, {trial}", kind, entries))
    return columns


def rates(comparison: Comparison) -> Table:
    """The table of attacks caught and false alarms."""
    rows, features = rows_of(comparison), None
    if isinstance(comparison, FeatureComparison):
        counts = (len(method.selected) for method in comparison.methods.values())
        features = column("Features", "figure", counts)
    return Table.of(
        "Attacks caught and false alarms",
        _names(comparison),
        features,
        *_pair("Caught", "share", rows, "detection"),
        *_pair("False alarms", "percent", rows, "alpha"),
        note="False alarms are given as a share of the normal rows.",
    )


def worth(found: LabResult) -> Table:
    """The table of capability and cost."""
    rows, is_repeated = rows_of(found.comparison), isinstance(found.comparison, SizeComparison)
    spread = "the range over the repeats" if is_repeated else "95% intervals"
    return Table.of(
        "Capability and cost",
        _names(found.comparison),
        *_pair("C_ID", "capability", rows, "cid"),
        *_pair("Cost", "figure", rows, "expected_cost"),
        note="C_ID, the detector's capability, runs from 0 for a coin toss to 1 for never wrong. "
        f"In both tables, the figures in small type are {spread}.",
    )


def times(comparison: FeatureComparison) -> Table:
    """How long each step took."""
    rows, steps = rows_of(comparison), ("selection", "training", "scoring")
    columns = [c for step in steps for c in _pair(step.title(), "figure", rows, f"{step}_seconds")]
    in_hundredths = (
        column(each.heading, "figure", (round(float(cell.value), 2) for cell in each.cells))
        for each in columns
    )
    return Table.of("Seconds taken", _names(comparison), *in_hundredths)


def beside_the_paper(comparison: FeatureComparison) -> Table:
    """Our features and detection, with the published ones."""
    methods = {papers.METHODS[key]: row for key, row in comparison.methods.items() if key != "all"}
    return Table.of(
        "Features kept and attacks caught (the paper's Tables 1 and 2)",
        column("Method", "text", (paper.name for paper in methods)),
        column("Features, paper", "figure", (paper.features for paper in methods)),
        column("Features, here", "figure", (len(row.selected) for row in methods.values())),
        column("Caught, paper", "share", (paper.detection for paper in methods)),
        *_pair("Caught", "share", list(methods.values()), "detection"),
    )


def kinds(comparison: FeatureComparison) -> list[str]:
    """The kinds of attack that get a table and a chart."""
    runs = (run for method in comparison.methods.values() for run in method.trials.values())
    return sorted({kind for run in runs for kind in run.categories})[:_MOST_KINDS]


def of_kind(comparison: FeatureComparison, trial: str, kind: str) -> list[KindResult]:
    """Each method's result for a kind of attack, with NaN where the trial holds none."""
    absent = KindResult(0, nan, nan)
    return [
        method.trials[trial].categories.get(kind, absent) if trial in method.trials else absent
        for method in comparison.methods.values()
    ]


def published_alpha(method: str, kind: str) -> float:
    """The paper's false-positive rate, or NaN."""
    is_known = method in papers.METHODS and kind in papers.KINDS
    return papers.METHODS[method].false_positives[papers.KINDS.index(kind)] if is_known else nan


def by_kind(comparison: FeatureComparison, kind: str, with_paper: bool) -> Table:
    """Each method against one kind of attack."""
    found = {trial: of_kind(comparison, trial, kind) for trial in TRIALS}
    attacks = (f"{own[0].attacks:,} in the {t}" for t, own in found.items() if own[0].attacks)
    published = [published_alpha(key, kind) for key in comparison.methods if with_paper]
    return Table.of(
        f"{kind} (attacks: {', '.join(attacks)})",
        _names(comparison),
        *(
            column(f"Caught, {trial}", "share", (each.detection for each in own))
            for trial, own in found.items()
        ),
        *(
            column(f"False alarms, {trial}", "percent", (each.alpha for each in own))
            for trial, own in found.items()
        ),
        column("False alarms, paper", "percent", published),
    )


def chosen(comparison: FeatureComparison) -> Table:
    """The features that each method selected."""
    return Table.of(
        "The features that each method chose from the whole training file",
        _names(comparison),
        column("Features", "text", (", ".join(m.selected) for m in comparison.methods.values())),
    )


def by_size(comparison: SizeComparison, trial: str) -> Table:
    """The counts and rates at each size, laid out like Table 1 of Mishra et al."""

    def means(name: str) -> list[float]:
        return [row.trials[trial].estimate(name).value for row in comparison.sizes]

    counts = {"tp": "TP", "tn": "TN", "fp": "FP", "fn": "FN", "unclassified": "Nullity"}
    shares = SIZE_FIGURES | {"tpr": "TPR", "fpr": "FPR"}
    return Table.of(
        f"{TRIALS[trial]}: the mean of {comparison.repeats} repeats",
        _names(comparison),
        *(column(heading, "figure", map(round, means(name))) for name, heading in counts.items()),
        *(column(heading, "percent", means(name)) for name, heading in shares.items()),
        column("Training seconds", "figure", means("training_seconds")),
    )


def quality(found: LabResult) -> Table:
    """Rows, repeats and odd cells in each part of the data."""
    parts = found.data.parts

    def words(key: str) -> str:
        return key.replace("_", " ").capitalize()

    return Table.of(
        "What the files hold",
        column("Part", "text", map(words, parts)),
        *(
            column(words(f.name), "figure", (getattr(part, f.name, nan) for part in parts.values()))
            for f in fields(TrialQuality)
        ),
        note="An infinite value is replaced by the nearest one in the training rows. A category "
        "that those rows lack is treated like their rarest.",
    )
