"""The lab's conclusions in sentences, and its report as a Document."""

from sidesxl import __version__
from sidesxl.lab import charts, kdd, papers, tables
from sidesxl.lab.results import FeatureComparison, LabResult, SizeComparison
from sidesxl.model.study import ReportOptions
from sidesxl.present.document import (
    Bullets,
    Document,
    Emphasis,
    Figure,
    Paragraph,
    Section,
    SmallPrint,
    Span,
    VerdictBox,
    blocks,
)
from sidesxl.present.table import Layout, laid_out
from sidesxl.text.figures import counted, figure, listed, one_in, percent

_PLACES = {"holdout": "On the holdout", "test": "On the test file"}
_WORTH_SAVING = 0.1


def lab_document(title: str, found: LabResult) -> Document:
    """What one experiment's report says."""
    if isinstance(found.comparison, SizeComparison):
        own = _size_sections(found.comparison, found.no_detector_cost)
    else:
        own = _method_sections(found.comparison, kdd.is_kdd(found.data.features))
    return Document(
        title,
        f"Lab report · {', '.join(found.data.files)}",
        _first_page(found),
        (*own, _data_and_method(found)),
        ReportOptions(),
    )


def _first_page(found: LabResult) -> Section:
    first, *others = conclusions(found)
    layout = Layout.COMPACT if isinstance(found.comparison, SizeComparison) else Layout.PLAIN
    content = blocks(
        VerdictBox("", first, blocks(Bullets(tuple(others)))),
        Paragraph(
            "The holdout is a part of the training file that was kept back to judge the forests. "
            + assumptions(found)
        ),
        laid_out(tables.rates(found.comparison), layout),
        laid_out(tables.worth(found), layout),
    )
    return Section("summary", "", content)


def _method_sections(comparison: FeatureComparison, is_kdd: bool) -> tuple[Section, Section]:
    """The sections on the methods. The paper's figures are shown only beside KDD data."""
    about_paper = Paragraph(
        "Jyothsna and Rama Prasad do not say which classifier or which split of the data they "
        "used, so their figures can be set beside these but cannot be reproduced."
    )
    compared = blocks(
        tables.chosen(comparison),
        about_paper if is_kdd else None,
        laid_out(tables.beside_the_paper(comparison), Layout.COMPACT) if is_kdd else None,
        Figure(charts.method_charts(comparison, is_kdd)),
    )
    kinds = tables.kinds(comparison)
    about_kinds = Paragraph(
        "An attack is caught if it raises any alert. A false alarm counts under the kind of "
        "attack that the forest took it for."
    )
    detail = blocks(
        about_kinds if kinds else None,
        *(laid_out(tables.by_kind(comparison, kind, is_kdd), Layout.COMPACT) for kind in kinds),
        tables.times(comparison),
    )
    return (
        Section("paper", "The methods side by side", compared),
        Section("methods", "Each method in detail", detail),
    )


def _size_sections(comparison: SizeComparison, no_detector_cost: float) -> tuple[Section, Section]:
    curves = blocks(
        Paragraph(
            f"Bands run from the lowest to the highest of {comparison.repeats} repeats. The grey "
            "line is the cost with no detector. The last seven charts follow those of "
            "Mishra et al."
        ),
        Figure(charts.size_charts(comparison, no_detector_cost)),
    )
    counts = blocks(
        Paragraph(
            "TP is the attacks caught, FN the attacks missed, FP the false alarms and TN the "
            "normal rows that raised no alert. Nullity is the rows on which the trees' vote was "
            "tied. They are in none of those four counts, and on page 1 they count as no alert."
        ),
        *(tables.by_size(comparison, trial) for trial in comparison.enough),
    )
    return (
        Section("sizes", "How the results change with the training rows", curves),
        Section("counts", "The counts", counts),
    )


def _data_and_method(found: LabResult) -> Section:
    method = (
        f"Each detector is a random forest of {found.trees} trees, which raises an alert when most "
        f"of them say attack. The random seed was {found.seed}. The holdout takes 30% of each "
        "label's distinct rows, with all their repeats. Features are chosen and scaled on the "
        "training rows only. To find each forest's best setting, or to rank it with vendors, run "
    )
    content = blocks(
        tables.quality(found),
        Paragraph((method, Span("sidesxl report"), " on study.toml.")),
        *(
            SmallPrint((f"{name}: SHA-256 ", Span(digest, Emphasis.HASH)))
            for name, digest in found.data.files.items()
        ),
        SmallPrint(f"Made by sidesxl {__version__}."),
    )
    return Section("data", "Data and method", content)


def conclusions(found: LabResult) -> list[str]:
    """The findings as sentences. The test file's comes first, as it is nearer to production."""
    comparison = found.comparison
    trials = tables.rows_of(comparison)[0].trials
    lines = [f"{_PLACES[trial]}, {_on_trial(found, trial)}" for trial in reversed(list(trials))]
    if "test" not in trials:
        lines.append(
            "There is no test file. The holdout has the same kinds of attack as the training "
            "rows, so these figures are likely to be better than in production."
        )
    if isinstance(comparison, FeatureComparison):
        lines += _choosing_nothing(comparison, len(found.data.features))
    elif comparison.too_large:
        lines.append(f"There were too few rows for sizes from {comparison.too_large[0]:,} upwards.")
    set_aside = found.data.set_aside
    for reason in dict.fromkeys(set_aside.values()):
        columns = (name for name, why in set_aside.items() if why == reason)
        lines.append(f"Columns that were left out ({reason}): {', '.join(columns)}.")
    return lines


def assumptions(found: LabResult) -> str:
    """What the costs rest on, and their unit."""
    return (
        f"The costs assume that {one_in(found.base_rate)} events is an attack (the base rate), and "
        f"that a missed attack costs as much as {figure(found.cost_ratio)} false alarms (the cost "
        "ratio). They are per event, and one unit is the cost of a false alarm. With no detector, "
        f"the cost is {figure(found.no_detector_cost)}."
    )


def _choosing_nothing(comparison: FeatureComparison, features: int) -> list[str]:
    names = [
        papers.NAMES[key]
        for key, method in comparison.methods.items()
        if key not in ("all", "cfs") and len(method.selected) == features
    ]
    if not names or features == 1:
        return []
    return [
        f"{listed(names, len(names))} kept as many features as the table has, which is {features}. "
        "Ask for fewer with --count."
    ]


def _on_trial(found: LabResult, trial: str) -> str:
    comparison = found.comparison
    least = min(
        row.trials[trial].estimate("expected_cost").value for row in tables.rows_of(comparison)
    )
    if least >= found.no_detector_cost * (1 - 1e-9):
        return "no forest costs less than having no detector, if it alerts on a majority vote."
    if isinstance(comparison, SizeComparison):
        return _enough_data(comparison, trial)
    return _cheapest_method(comparison, trial)


def _enough_data(comparison: SizeComparison, trial: str) -> str:
    costs = {
        row.size: row.trials[trial].estimate("expected_cost").value for row in comparison.sizes
    }
    enough, most = comparison.enough[trial], max(costs)
    if len(costs) == 1:
        return "one size is not enough to show a trend."
    if enough == most:
        return f"the cost was still falling at {most:,} training rows, the most that were tried."
    # A few repeats can fail to prove a saving that is large.
    if costs[most] < (1 - _WORTH_SAVING) * costs[enough]:
        saving = percent(1 - costs[most] / costs[enough], 2)
        return (
            f"{most:,} training rows cost {saving} less than {enough:,} on average, but the "
            "repeats vary too much to be sure. Run it again with more --repeats."
        )
    return f"the repeats do not show that more than {enough:,} training rows lower the cost."


def _cheapest_method(comparison: FeatureComparison, trial: str) -> str:
    runs = {key: method.trials[trial] for key, method in comparison.methods.items()}
    key = min(runs, key=lambda key: runs[key].expected_cost)
    best = runs.pop(key)
    worst_case = best.intervals.expected_cost[1]
    name = "Keeping all features" if key == "all" else papers.NAMES[key]
    says = f"{name} costs least and catches {percent(best.detection, 2)} of attacks"
    if rivals := sum(run.intervals.expected_cost[0] <= worst_case for run in runs.values()):
        others = counted(rivals, "other method")
        return f"it is too close to call. {says}, but {others} could be as good."
    return f"{says}."
