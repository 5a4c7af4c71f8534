"""Each detector on its own."""

from sidesxl.model.environment import Environment
from sidesxl.model.result import DetectorResult, Result
from sidesxl.present import alert_tables, detector_tables, result_charts, sentences
from sidesxl.present.document import (
    Bullets,
    Figure,
    Paragraph,
    Section,
    Together,
    blocks,
    joined,
)
from sidesxl.present.sections.attack_tests import is_listed_apart
from sidesxl.present.table import Layout, laid_out
from sidesxl.text.figures import figure


def detectors(result: Result) -> Section:
    """A subsection for each detector, best first."""
    each = tuple(_detector(detector, result) for detector in result.ranked)
    return Section("detectors", "Each detector", each)


def _detector(detector: DetectorResult, result: Result) -> Section:
    study = result.study
    environment, rank = study.environment, detector.standing.rank
    given = next(each for each in study.detectors if each.name == detector.name)
    opening = blocks(
        Paragraph(detector_tables.evidence(detector, given)),
        Bullets(tuple(note.message for note in detector.warnings), is_warning=True),
    )
    timeline, fit = result_charts.timeline(detector), result_charts.fit(detector)
    details = blocks(
        None
        if detector.has_one_setting
        else laid_out(detector_tables.settings(detector, environment), Layout.COMPACT),
        _along_roc(detector, environment),
        detector_tables.test_counts(detector),
        laid_out(alert_tables.rounds(detector), Layout.COMPACT),
        laid_out(detector_tables.categories(detector.categories), Layout.COMPACT),
        laid_out(detector_tables.claims(detector.claims), Layout.COMPACT),
        Figure((timeline,)) if timeline else None,
        None
        if is_listed_apart(detector, result)
        else laid_out(alert_tables.attacks(detector), Layout.COMPACT),
        laid_out(alert_tables.rules(detector, environment), Layout.COMPACT),
        Figure((fit,)) if fit else None,
        detector_tables.fit(detector),
    )
    # The heading and its one sentence must not be left alone at the foot of a page.
    content = (Together(opening + details[:1]), *details[1:])
    return Section(f"detector-{rank}", detector.name, content)


def _along_roc(detector: DetectorResult, environment: Environment) -> Figure | None:
    if not (charts := result_charts.along_roc(detector)):
        return None
    drawn, settings = len(detector.trace.alpha), detector.trace.settings or 0
    thinned = f"The charts draw {drawn} of its {figure(settings)} settings, but all were compared."
    trade_off = sentences.trade_off(detector, environment)
    return Figure(charts, joined(trade_off, thinned if settings > drawn else None))


def tree(detector: DetectorResult, environment: Environment) -> Section | None:
    """The decision tree."""
    if not (chart := result_charts.decision_tree(detector, environment)):
        return None
    note = (
        "A circle is chance, and a square is your decision. Costs are per event, and one unit is "
        "the cost of a false alarm."
    )
    return Section("tree", "", (Figure((chart,), note),), needs_charts=True)
