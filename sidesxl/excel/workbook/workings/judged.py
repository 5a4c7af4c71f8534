"""All the workings that lead to the verdict, in the order in which each needs the last."""

from collections.abc import Mapping

from sidesxl.excel.formula.cell import xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.workbook.measures import Measures
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.workings.basis import basis_of
from sidesxl.excel.workbook.workings.cases import offers_of, what_if
from sidesxl.excel.workbook.workings.cell_workings import CellWorkings
from sidesxl.excel.workbook.workings.frame import FAR, option_table, working_sheet
from sidesxl.excel.workbook.workings.given import gather_inputs
from sidesxl.excel.workbook.workings.kinds import FEWEST_KINDS, kinds_of
from sidesxl.excel.workbook.workings.limits import broken_limit, limits_by_kind, unchecked_time
from sidesxl.excel.workbook.workings.optima import choose_settings
from sidesxl.excel.workbook.workings.pairs import pairs_of
from sidesxl.excel.workbook.workings.performance import performance_of, restate
from sidesxl.excel.workbook.workings.ranking import decided, priced
from sidesxl.excel.workbook.workings.refusals import GivenInCells, question_inputs, refuse
from sidesxl.excel.workbook.workings.scored import Scored
from sidesxl.excel.workbook.workings.settings import settings_of
from sidesxl.excel.workbook.workings.staleness import changes_of
from sidesxl.excel.workbook.workings.standing import against_threats, today_of
from sidesxl.excel.workbook.workings.stored import stored_of
from sidesxl.excel.workbook.workings.weighing import weighed_of
from sidesxl.readers.study import layout
from sidesxl.text.names import folded

FEWEST_ATTACK_ROWS = 500


class Judged:
    """The workings from the inputs to the verdict. Their columns have a row for each option."""

    def __init__(self, typed: Mapping[str, Grid], values: StudyValues, measures: Measures) -> None:
        """`typed` holds each input sheet's table."""
        self.basis = basis = basis_of(values)
        found = gather_inputs(typed, values)
        self.detectors = detectors = found.detectors
        rows = max(FEWEST_ATTACK_ROWS, len(values.attacks.names))
        self.scored = scored = Scored(detectors, basis, rows)
        _mark_idle_outcomes(scored, values)
        self.weighed = weighed = weighed_of(scored, detectors, basis)
        kinds = max(FEWEST_KINDS, len(set(map(folded, values.attacks.categories))))
        self.kinds = kinds_of(scored, detectors, kinds)
        self.stored = stored = stored_of(values, detectors, basis)
        changes = changes_of(basis, found, scored, typed, stored.table.sheet, values)
        limits = str(values.given("policy.min_category_detection")).count("=")
        by_kind = limits_by_kind(basis, self.kinds, FEWEST_KINDS + limits + 1)
        further = [*scored.problems, by_kind.problem]
        further.append(unchecked_time(detectors, basis, weighed, stored))
        self.given = given = GivenInCells(basis, detectors, stored, values.study)
        refuse(given, found, changes, weighed, further, typed[layout.START], measures)
        question_inputs(given)

        self.options = options = option_table(working_sheet("Optima"), detectors.rows)
        self.tunable = tunable = settings_of(options, found, basis, stored, measures)
        search = choose_settings(tunable, detectors, basis)
        self.seen = performance_of(options, given, weighed, scored.daily)
        restate(options, given, measures)
        clean = basis.assumed.exposure.clean
        self.pairs = pairs_of(detectors, options, weighed, stored, clean)

        self.work = work = CellWorkings(options.rows)
        self.prices = prices = priced(work, given, self.seen)
        self.broken = broken_limit(work.table, options, given, weighed, self.kinds, by_kind)
        self.offers = offers = offers_of(tunable, given, prices.costing, prices.charge)
        self.threats = basis.threats
        self.against = against = against_threats(given, options, prices, weighed)
        stake = against.tested_stake(work.table["row"], basis.threats.table["share"])
        tested_stake = work.column("Share of the stake that it was tested on", stake)
        self.decision = decided(
            work, options, given, prices, self.broken, tested_stake, self.pairs.margins, offers
        )
        self.stopped: GridColumn = prices.costing.stopped
        """The share of the loss that each option stops."""
        self.trials = options["trials"]
        """The effective trials behind that share, or 0 where it is taken as it stands."""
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
        self.sheets = [basis.figures.sheet, weighed.table.sheet, offers.sheet, *work.sheets]
        self.sheets += [table.sheet for table in tables]


def _mark_idle_outcomes(scored: Scored, values: StudyValues) -> None:
    """Let the build skip the unused room for detectors and attacks, which is slow to calculate."""
    table, used, study = scored.attacks, len(values.study.listed), values.study
    idle = [
        *scored.rows.codes[used:],
        *scored.steps[used:],
        *scored.alone[used:],
        *scored.together[used * bool(study.kept) :],
    ]
    idle += [] if study.threats else scored.of_threats
    idle += [] if any(values.attacks.incidents) else scored.excused
    if not values.attacks.names:
        idle = [column for column in table.columns.values() if column is not table["number"]]
    for column in idle:
        table.mark_as_idle(column)
