"""All the workings that lead to the verdict, in the order in which each needs the last."""

from collections.abc import Mapping
from dataclasses import dataclass

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.measures import Measures
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.workings import performance, ranking
from sidesxl.excel.workbook.workings.basis import Basis, basis_of
from sidesxl.excel.workbook.workings.cases import WhatIfCells, what_if
from sidesxl.excel.workbook.workings.cell_workings import CellWorkings
from sidesxl.excel.workbook.workings.doubts import question_inputs
from sidesxl.excel.workbook.workings.frame import FAR, RUN_REPORT, option_table, working_sheet
from sidesxl.excel.workbook.workings.given import gathered
from sidesxl.excel.workbook.workings.kinds import FEWEST_KINDS, Kinds, kinds_of
from sidesxl.excel.workbook.workings.offers import OfferColumns, offers_of
from sidesxl.excel.workbook.workings.optima import choose_settings
from sidesxl.excel.workbook.workings.pairs import Pairs, pairs_of
from sidesxl.excel.workbook.workings.refusals import BY_CATEGORY, GivenInCells, refuse
from sidesxl.excel.workbook.workings.scored import Scored, scored_of
from sidesxl.excel.workbook.workings.settings import Tunable, settings_of
from sidesxl.excel.workbook.workings.staleness import changes_of
from sidesxl.excel.workbook.workings.stored import Stored, stored_of
from sidesxl.model.performance import Performance
from sidesxl.readers.study import layout
from sidesxl.rules.decision import Decision
from sidesxl.text.names import folded

FEWEST_ATTACK_ROWS = 500
_TOO_MANY_KINDS = (
    f"{layout.ATTACKS} has more kinds of attack than this workbook has room for. {RUN_REPORT}."
)


@dataclass(frozen=True)
class Judged:
    """What the pages may show. Columns have a row for each option."""

    basis: Basis
    given: GivenInCells
    detectors: Grid
    """On Given."""
    options: Grid
    """On Optima."""
    work: CellWorkings
    kinds: Kinds
    pairs: Pairs
    tunable: Tunable
    seen: Performance
    prices: ranking.Priced
    broken: GridColumn
    offers: OfferColumns
    decision: Decision
    what_if: WhatIfCells
    stored: Stored
    sheets: list[Sheet]


def judged(typed: Mapping[str, Grid], values: StudyValues, measures: Measures) -> Judged:
    """`typed` holds each input sheet's table."""
    basis, found = basis_of(values), gathered(typed, values)
    detectors, attacks = found.detectors, values.attacks
    scored = scored_of(detectors, basis, max(FEWEST_ATTACK_ROWS, len(attacks.names)))
    _mark_idle_outcomes(scored, values)
    kinds = kinds_of(
        scored, detectors, max(FEWEST_KINDS, len(set(map(folded, attacks.categories))))
    )
    stored = stored_of(values, detectors)
    changes = changes_of(basis, found, scored, typed, stored.table.sheet, values)
    too_many = kinds.are_too_many & (basis.typed[BY_CATEGORY] != "")
    further = [*scored.problems, xl.IF(too_many, _TOO_MANY_KINDS, "")]
    given = refuse(basis, found, stored, changes, further, values, typed, measures)
    question_inputs(given)

    options = option_table(working_sheet("Optima"))
    tunable = settings_of(options, found, basis, stored, measures)
    search = choose_settings(tunable, detectors, basis)
    performance.describe_tests(options, detectors, given, basis, stored)
    seen = performance.performance_of(options, detectors, given, basis, stored)
    performance.restate(options, basis, stored, measures)
    clean = basis.assumed.exposure.clean
    pairs = pairs_of(detectors, options, scored, stored, clean)

    work, cases = CellWorkings(), working_sheet("Cases")
    prices = ranking.priced(work, given, basis, seen)
    broken = ranking.broken_limit(work, options, basis, stored, kinds.weakest)
    offers = offers_of(cases, tunable, detectors, seen, prices.charge, clean)
    decision = ranking.decided(
        work, (detectors, options), prices, broken, given, stored, pairs.margins, offers
    )
    running = work.table.add(
        "Cost, if it runs", xl.IF(decision.runs, prices.costing.cost, FAR), key="running"
    )
    cheapest: Cell = work.figure("Cheapest on the estimates: no.", work.row_of_least(running))
    changed = what_if(offers, tunable, decision.runs, cheapest, basis.assumed)
    tables = [detectors, found.points, scored.attacks, tunable.table, search, options, stored.table]
    sheets = [basis.figures.sheet, pairs.sheet, cases, *work.sheets, *(t.sheet for t in tables)]
    return Judged(
        basis,
        given,
        detectors,
        options,
        work,
        kinds,
        pairs,
        tunable,
        seen,
        prices,
        broken,
        offers,
        decision,
        changed,
        stored,
        sheets,
    )


def _mark_idle_outcomes(scored: Scored, values: StudyValues) -> None:
    """Most of the room for 20 detectors and 500 attacks is unused, and slow to calculate."""
    has_a_table = values.attacks.names or values.own_columns.get(layout.ATTACKS)
    unused = scored.columns[len(values.study.listed) :]
    described = [scored.attacks[key] for key in ("name", "category", "cluster")]
    for column in unused if has_a_table else (*scored.columns, *described):
        scored.attacks.mark_as_idle(column)
