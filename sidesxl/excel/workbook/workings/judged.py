"""All the workings that lead to the verdict, in the order in which each needs the last."""

from collections.abc import Mapping

from sidesxl.excel.formula.cell import xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.workbook.measures import Measures
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.workings.basis import basis_of
from sidesxl.excel.workbook.workings.cases import offers_of, what_if
from sidesxl.excel.workbook.workings.cell_workings import CellWorkings
from sidesxl.excel.workbook.workings.frame import FAR, RUN_REPORT, option_table, working_sheet
from sidesxl.excel.workbook.workings.given import gather_inputs
from sidesxl.excel.workbook.workings.kinds import FEWEST_KINDS, kinds_of
from sidesxl.excel.workbook.workings.optima import choose_settings
from sidesxl.excel.workbook.workings.pairs import pairs_of
from sidesxl.excel.workbook.workings.performance import performance_of, restate
from sidesxl.excel.workbook.workings.ranking import broken_limit, decided, priced
from sidesxl.excel.workbook.workings.refusals import (
    BY_CATEGORY,
    GivenInCells,
    question_inputs,
    refuse,
)
from sidesxl.excel.workbook.workings.scored import Scored, scored_of
from sidesxl.excel.workbook.workings.settings import settings_of
from sidesxl.excel.workbook.workings.staleness import changes_of
from sidesxl.excel.workbook.workings.standing import against_threats, today_of
from sidesxl.excel.workbook.workings.stored import stored_of
from sidesxl.readers.study import layout
from sidesxl.text.names import folded

FEWEST_ATTACK_ROWS = 500
_TOO_MANY_KINDS = (
    f"{layout.ATTACKS} has more kinds of attack than this workbook has room for. {RUN_REPORT}."
)


class Judged:
    """The workings from the inputs to the verdict. Their columns have a row for each option."""

    def __init__(self, typed: Mapping[str, Grid], values: StudyValues, measures: Measures) -> None:
        """`typed` holds each input sheet's table."""
        self.basis = basis = basis_of(values)
        found = gather_inputs(typed, values)
        self.detectors = detectors = found.detectors
        scored = scored_of(detectors, basis, max(FEWEST_ATTACK_ROWS, len(values.attacks.names)))
        _mark_idle_outcomes(scored, values)
        kinds = len(set(map(folded, values.attacks.categories)))
        self.kinds = kinds_of(scored, detectors, max(FEWEST_KINDS, kinds))
        self.stored = stored = stored_of(values, detectors)
        changes = changes_of(basis, found, scored, typed, stored.table.sheet, values)
        too_many = self.kinds.are_too_many & (basis.typed[BY_CATEGORY] != "")
        further = [*scored.problems, xl.IF(too_many, _TOO_MANY_KINDS, "")]
        self.given = given = GivenInCells(basis, detectors, stored, values.study)
        refuse(given, found, changes, further, typed[layout.START], measures)
        question_inputs(given)

        self.options = options = option_table(working_sheet("Optima"), detectors.rows)
        self.tunable = tunable = settings_of(options, found, basis, stored, measures)
        search = choose_settings(tunable, detectors, basis)
        self.seen = performance_of(options, given)
        restate(options, given, measures)
        clean = basis.assumed.exposure.clean
        self.pairs = pairs_of(detectors, options, scored, stored, clean)

        self.work = work = CellWorkings(options.rows)
        self.prices = prices = priced(work, given, self.seen)
        self.broken = broken_limit(work, options, given, self.kinds.weakest)
        self.offers = offers = offers_of(tunable, detectors, self.seen, prices.charge, clean)
        self.decision = decided(
            work, options, given, prices, self.broken, self.pairs.margins, offers
        )
        self.stopped: GridColumn = prices.costing.stopped
        """The share of the loss that each option stops."""
        self.trials = options["trials"]
        """The effective trials behind that share, or 0 where it is taken as it stands."""
        self.threats = basis.threats
        self.against = against_threats(given, options, prices)
        self.today = today_of(work, given, options, prices, self.against)
        running = xl.IF(self.decision.runs, prices.costing.cost, FAR)
        running = work.table.add("Cost, if it runs", running, key="running")
        cheapest = work.figure("Cheapest on the estimates: no.", work.row_of_least(running))
        self.what_if = what_if(offers, tunable, self.decision.runs, cheapest, basis.assumed)
        tables = (
            detectors,
            found.points,
            scored.attacks,
            tunable.table,
            search,
            options,
            stored.table,
        )
        self.sheets = [basis.figures.sheet, self.pairs.sheet, offers.sheet, *work.sheets]
        self.sheets += [table.sheet for table in tables]


def _mark_idle_outcomes(scored: Scored, values: StudyValues) -> None:
    """Let the build skip the unused room for detectors and attacks, which is slow to calculate."""
    has_a_table = values.attacks.names or values.own_columns.get(layout.ATTACKS)
    unused = scored.columns[len(values.study.listed) :]
    described = [scored.attacks[key] for key in ("name", "category", "cluster")]
    for column in unused if has_a_table else (*scored.columns, *described):
        scored.attacks.mark_as_idle(column)
