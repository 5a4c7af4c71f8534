"""Notes on the study as a whole."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from sidesxl.evaluation.comparing.differences import shared_attacks
from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.notes.coverage import coverage_notes
from sidesxl.evaluation.notes.fitness import finding
from sidesxl.model import warnings
from sidesxl.model.changes import WhatIf
from sidesxl.model.codes import NoteCode
from sidesxl.model.result import DetectorResult, Note
from sidesxl.model.study import Study
from sidesxl.readers.study.checks import given_in
from sidesxl.stats.formulas import TIE
from sidesxl.text.figures import figure, fixed, listed, money, percent, rounded


def study_notes(
    options: Sequence[Option],
    results: Sequence[DetectorResult],
    what_if: WhatIf,
    study: Study,
) -> Iterator[Note]:
    """Warnings about prices, unlikely figures and whether the comparison is fair."""
    if any(option.yearly_charge for option in options) and not study.is_on_detection_alone:
        if not study.environment.has_money:
            yield Note(
                NoteCode.PRICE_IGNORED,
                "Prices play no part in these figures. To weigh them, give your attacks a year "
                "and your costs in money.",
            )
        elif free := [
            option.name for option in options if option.profile.detector.annual_price is None
        ]:
            yield finding(NoteCode.PRICE_MISSING, name=listed(free))
    yield from _doubts(study)
    yield from coverage_notes(options, results, study)
    if any(_is_swamped_by_repeats(option) for option in options):
        yield Note(
            NoteCode.UNGROUPED,
            "Every alert outside the attacks counts as one false alarm here, even a repeat. If "
            "your analysts get the repeats of a rule as one case, set group_seconds.",
        )
    if not study.kept:
        yield from _disagreement(results, what_if)
    tested = [option for option in options if option.profile.is_measured]
    if any(_sat_separate_tests(a, b) for a, b in combinations(tested, 2)):
        yield Note(
            NoteCode.SEPARATE_TESTS,
            "The detectors are compared as separate tests, which is fair only if those were "
            "equally hard. If they met the same attacks, give the outcome of each.",
        )


def _doubts(study: Study) -> Iterator[Note]:
    """A question about each figure that is allowed but unlikely."""
    environment, exposure = study.environment, study.environment.exposure
    blanks = {
        "attacks": figure(exposure.attacks),
        "losses": money(rounded(exposure.attacks * exposure.miss), environment.currency),
        "attacks_input": "attacks_per_year",
        "base_rate": percent(environment.stakes.base_rate),
    }
    for doubt in warnings.OF_THE_ENVIRONMENT:
        if doubt.holds(given_in(study)):
            yield Note(doubt.code, doubt.message.format(**blanks))
    for (index, detector), doubt in product(enumerate(study.detectors), warnings.OF_A_DETECTOR):
        if doubt.holds(given_in(study, index)):
            yield Note(doubt.code, doubt.message.format(name=detector.name))


def _is_swamped_by_repeats(option: Option) -> bool:
    alerts, exposure = option.profile.detector.alerts, option.environment.exposure
    noise = exposure.parts(0, option.performance.false_alarms).false_alarms
    return bool(alerts and not alerts.group_seconds and noise > exposure.at_stake)


def _sat_separate_tests(a: Option, b: Option) -> bool:
    return not ((a.profile.events and a.profile.events is b.profile.events) or shared_attacks(a, b))


def _disagreement(results: Sequence[DetectorResult], what_if: WhatIf) -> Iterator[Note]:
    """A warning if the detector with the highest C_ID is not the cheapest."""
    if not (cheapest := next((r for r in results if r.name == what_if.cheapest), None)):
        return
    alike = [r for r in results if r.standing.eligible and r.basis == cheapest.basis]
    ablest = max(alike, key=lambda result: result.max_capability.cid)
    if ablest.max_capability.cid > cheapest.max_capability.cid * (1 + TIE):
        flips = [
            f" {ablest.name} becomes the cheapest {b.side} a cost ratio of {figure(b.value)}."
            for b in what_if.break_evens
            if b.parameter == "cost_ratio" and b.cheapest == ablest.name
        ]
        yield Note(
            NoteCode.MEASURES_DISAGREE,
            f"{ablest.name} has the higher capability (C_ID up to "
            f"{fixed(ablest.max_capability.cid)} against {fixed(cheapest.max_capability.cid)}), "
            f"but {cheapest.name} has the lower cost, and cost decides.{''.join(flips[:1])}",
        )
