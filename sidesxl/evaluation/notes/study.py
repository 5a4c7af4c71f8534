"""Notes on the study as a whole."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from sidesxl.evaluation.comparing.differences import SharedAttacks
from sidesxl.evaluation.comparing.option import Option
from sidesxl.model.changes import WhatIf
from sidesxl.model.codes import NoteCode
from sidesxl.model.environment import Environment
from sidesxl.model.result import DetectorResult, Note
from sidesxl.stats.formulas import DAYS_A_YEAR, TIE
from sidesxl.text.figures import figure, fixed, listed, money, percent, rounded

UNUSUAL_BASE_RATE = 0.1


def study_notes(
    options: Sequence[Option],
    results: Sequence[DetectorResult],
    what_if: WhatIf,
    environment: Environment,
) -> Iterator[Note]:
    """On prices, unlikely assumptions and whether the comparison is fair."""
    exposure = environment.exposure
    if any(option.yearly_charge for option in options):
        if not environment.has_money:
            yield Note(
                NoteCode.PRICE_IGNORED,
                "Prices play no part in these figures. To weigh them, give your attacks a year "
                "and your costs in money.",
            )
        elif free := [
            option.name for option in options if option.profile.detector.annual_price is None
        ]:
            yield Note(
                NoteCode.PRICE_MISSING,
                f"No price is given for {listed(free)}, so none is counted. Give 0 if that is "
                "right.",
            )
    if environment.base_rate and environment.has_money and exposure.attacks > DAYS_A_YEAR:
        yield Note(
            NoteCode.MANY_ATTACKS,
            f"Your base rate and traffic imply {figure(exposure.attacks)} attacks a year, which "
            f"would cost {money(rounded(exposure.attacks * exposure.miss), environment.currency)} "
            "if none were caught. "
            "If you face fewer, give attacks_per_year in place of the base rate.",
        )
    if (environment.base_rate or 0) >= UNUSUAL_BASE_RATE:
        yield Note(
            NoteCode.HIGH_BASE_RATE,
            f"The study assumes that {percent(environment.stakes.base_rate)} of events are "
            "attacks. That is usual in a test and rare in production; check that it is the "
            "production figure.",
        )
    if any(_is_swamped_by_repeats(option) for option in options):
        yield Note(
            NoteCode.UNGROUPED,
            "Every alert outside the attacks counts as one false alarm here, even a repeat. If "
            "your analysts get the repeats of a rule as one case, set group_seconds.",
        )
    yield from _disagreement(results, what_if)
    tested = [option for option in options if option.profile.is_measured]
    if any(_sat_separate_tests(a, b) for a, b in combinations(tested, 2)):
        yield Note(
            NoteCode.SEPARATE_TESTS,
            "The detectors are compared as separate tests, which is fair only if those were "
            "equally hard. If they met the same attacks, give the outcome of each attack. A "
            "smaller difference between them can then be shown.",
        )


def _is_swamped_by_repeats(option: Option) -> bool:
    alerts, exposure = option.profile.detector.alerts, option.environment.exposure
    noise = exposure.parts(0, option.performance.false_alarms, 1).false_alarms
    return bool(alerts and not alerts.group_seconds and noise > exposure.at_stake)


def _sat_separate_tests(a: Option, b: Option) -> bool:
    return not (
        (a.profile.events and a.profile.events is b.profile.events) or SharedAttacks.of(a, b)
    )


def _disagreement(results: Sequence[DetectorResult], what_if: WhatIf) -> Iterator[Note]:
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
