"""Each option's attacks, weighted by the threats, and the trials that they amount to."""

from dataclasses import dataclass
from typing import Any

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid, GridColumn, spanning
from sidesxl.excel.workbook.workings.attack_rows import ALERTED, BLOCKED, LATE, MISSED, NOT_RUN
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.frame import KEPT, TOP, pick, working_sheet
from sidesxl.excel.workbook.workings.scored import Scored
from sidesxl.model.policy import Limit
from sidesxl.readers.study import layout
from sidesxl.stats.formulas import Values
from sidesxl.stats.intervals import clustered_trials


@dataclass(frozen=True)
class Spread:
    """How some weights fall on tests and on techniques."""

    distinct: Values
    """Kish's count of the tests, of which repeats are one."""
    effective_groups: Values
    groups: Values


class Weighing:
    """Adds the steps of weighted means over Attacks to a table, as `AttackList` takes them."""

    def __init__(self, scored: Scored, basis: Basis) -> None:
        self.scored, self._threats = scored, basis.threats
        self._late_saves = basis.numbers["environment.late_saves"]
        self.tests = spanning(scored.of_threats)

    def saved(self, ending: Cell) -> Cell:
        """The share of each attack's loss that would be stopped if every alert were read."""
        return (ending >= ALERTED) + self._late_saves * (ending == LATE)

    def weights(self, table: Grid, counted: Cell, count: Cell) -> Cell:
        """Each attack's part in the loss at stake. A threat's tests share its stake equally."""
        threats = self._threats
        shares = xl.TRANSPOSE(threats.table["share"].all)
        each = xl.IFERROR(shares / xl.MMULT(xl.TRANSPOSE(counted), self.tests), 0)
        first, *_, last = table.add_across(
            [f"Weight of a test of threat no. {n}" for n in range(1, threats.table.rows + 1)],
            xl.IF(threats.count > 0, each, 0),
        )
        untested = xl.IF(threats.count > 0, xl.SUM(shares * (first.through(last) == 0)), 1)
        rest = table.add("Weight of any test", untested / count, array=True)
        own = xl.MMULT(self.tests, xl.TRANSPOSE(first.through(last)))
        return counted * (rest + xl.IF(threats.count > 0, own, 0))

    def mean(self, table: Grid, heading: str, weights: Cell, values: Cell, key: str = "") -> Any:
        """Add a weighted mean. Rounding keeps a share of all the attacks at exactly 1."""
        return table.add(heading, xl.ROUND(xl.SUM(weights * values), 13), key=key, array=True)

    def spread(self, table: Grid, weights: Cell, like: tuple[Cell, Spread] | None = None) -> Spread:
        """Add the spread of the weights. `like` gives one that is the same if a condition holds."""
        repeats, variants = self.scored.repeats, self.scored.variants

        def add(heading: str, key: str, formula: Cell) -> GridColumn:
            formula = xl.IF(like[0], getattr(like[1], key), formula) if like else formula
            return table.add(heading, formula, array=True)

        squares = xl.IF(repeats.applies, xl.SUMSQ(repeats.sums(weights)), xl.SUMSQ(weights))
        effective, groups = 1 / xl.SUMSQ(variants.sums(weights)), 1 * (variants.sums(weights) > 0)
        return Spread(
            add("Tests, with repeats as one", "distinct", xl.ROUND(1 / squares, 11)),
            add("Techniques, by weight", "effective_groups", xl.IF(variants.applies, effective, 0)),
            add("Techniques", "groups", xl.IF(variants.applies, xl.SUM(groups), 0)),
        )

    def trials(self, table: Grid, weights: Cell, off: Cell, spread: Spread, key: str = "") -> Any:
        """Add the independent trials behind a mean, from each attack's distance `off` it."""
        variants = self.scored.variants
        between, within = (
            table.add(heading, xl.IF(variants.applies, squares, 0), array=True)
            for heading, squares in (
                ("Squares between techniques", xl.SUMSQ(variants.sums(weights * off))),
                ("Squares if they were independent", xl.SUM(weights * off**2) / spread.distinct),
            )
        )
        trials = clustered_trials(
            spread.distinct, spread.groups, between, within, spread.effective_groups
        )
        trials = xl.IF(variants.applies, trials, spread.distinct)
        return table.add("Independent attacks", trials, key=key)

    def shares(self, table: Grid, weights: Cell, ending: Cell) -> Spread:
        """Add the columns stoppable and blocked, as shares of the loss, and trials."""
        saved = self.saved(ending)
        mean = self.mean(table, "Share of the loss that it can stop", weights, saved, "stoppable")
        self.mean(table, "Share that it blocks", weights, ending == BLOCKED, "blocked")
        spread = self.spread(table, weights)
        self.trials(table, weights, saved - mean, spread, "trials")
        return spread


@dataclass(frozen=True)
class Weighed:
    """What Attacks shows of each option. Every figure is 0 for one that is not there."""

    alone: Grid
    """With the columns caught, tried and trials, of detection."""
    table: Grid
    """With any detector that stays: caught, tried, the columns of `Weighing.shares`, late, and
    the attacks that were `quick` enough for the policy, and those that `may_be_quick`."""
    spread: Spread
    by_threat: Grid
    """A row for each option and threat: option, threat, tests, caught, and those shares."""
    weighing: Weighing


def weighed_of(scored: Scored, detectors: Grid, basis: Basis) -> Weighed:
    """Start the sheet Pairs with the tables of each option's own attacks."""
    weighing, row, sheet = Weighing(scored, basis), detectors["row"], working_sheet("Pairs")
    sheet.call("freeze_panes", 0, 1)

    def counted(title: str, at: int, ending: Cell) -> Grid:
        sheet.put(at - 2, 1, title, "bold")
        table = Grid(sheet, at, detectors.rows, subject=detectors.subject)
        table.values("No.", range(table.rows))
        sheet.heights(62, start=at - 1)
        there = table.where(detectors[layout.ATTACKS] > 0, 0)
        caught = xl.SUM(1 * (ending > MISSED))
        there.add("Caught", caught, key="caught", array=True)
        tried = there.add("Tried", xl.SUM(1 * (ending > NOT_RUN)), key="tried", array=True)
        return table.where(tried > 0, 0)

    ending = scored.ending_of(row, alone=True)
    alone = counted("Each detector on its own, with all attacks alike", TOP, ending)
    weights = (ending > NOT_RUN) / alone["tried"]
    off = (ending > MISSED) - alone["caught"] / alone["tried"]
    weighing.trials(alone, weights, off, weighing.spread(alone, weights), "trials")

    ending, top = scored.ending_of(row), TOP + detectors.rows + 3
    table = counted("Each option, with any detector that stays", top, ending)
    weights = weighing.weights(table, 1 * (ending > NOT_RUN), table["tried"])
    spread = weighing.shares(table, weights, ending)
    weighing.mean(table, "Share on which it is late", weights, ending == LATE, "late")
    _add_quick(table, scored, detectors, basis)
    by_threat = _by_threat(weighing, table, basis, top + detectors.rows + 3)
    return Weighed(alone, table, spread, by_threat, weighing)


def _add_quick(table: Grid, scored: Scored, detectors: Grid, basis: Basis) -> None:
    """Add how many attacks were caught within the policy's time, and how many may have been."""
    allowed = basis.numbers[f"policy.{Limit.MAX_SECONDS_TO_DETECT}"] / 60
    row, timed, rows = detectors["row"], detectors[layout.MINUTES], scored.rows
    live = table.where((allowed > 0) & (table["tried"] > 0), 0)
    other = live.add("The one that stays, or itself", xl.IF(KEPT > 0, KEPT, row))
    its_minutes = live.add("That one's column of minutes", pick(timed, other))

    def count(heading: str, most: Cell | float, among: Cell) -> GridColumn:
        """Add the attacks, among some, with a catch that took at most so many minutes."""
        own, kept = (
            (xl.INDEX(rows.outcomes, 0, option) > MISSED)
            * ((rows.minutes(at) - most / 2) ** 2 <= (most / 2) ** 2)
            for option, at in ((row, timed), (other, its_minutes))
        )
        flags, campaigns = own + kept, scored.campaigns
        steps = live.add(f"{heading}: rows", xl.SUM(among * (flags > 0)), array=True)
        merged = xl.SUM(among * (campaigns.shared(flags) > 0))
        return live.add(heading, xl.IF(campaigns.applies, merged, steps), array=True)

    ending = scored.ending_of(row)
    quick = count("Caught in the time allowed", allowed, ending > NOT_RUN)
    timed_catches = count("Catches with minutes", 1e6, ending > NOT_RUN)
    timed_blocks = count("Blocks with minutes", 1e6, ending == BLOCKED)
    blocks = xl.SUM(1 * (ending == BLOCKED))
    live.add("Surely quick enough", quick + blocks - timed_blocks, key="quick", array=True)
    live.add("May be quick enough", quick + table["caught"] - timed_catches, key="may_be_quick")


def _by_threat(weighing: Weighing, options: Grid, basis: Basis, top: int) -> Grid:
    threats, scored = basis.threats, weighing.scored
    size = threats.table.rows
    options.sheet.put(top - 2, 1, "Each option against each threat", "bold")
    table = Grid(options.sheet, top, options.rows * size)
    table.sheet.heights(62, start=top - 1)
    option = table.values("Option no.", [n // size for n in range(table.rows)], key="option")
    threat = table.values("Threat no.", [n % size + 1 for n in range(table.rows)], key="threat")
    tried = pick(options["tried"], option)
    live = table.where(table.add("Is on Attacks", (threat <= threats.count) & (tried > 0)), 0)
    ending, own = scored.ending_of(option), xl.INDEX(weighing.tests, 0, threat)
    tests = live.add("Its own tests", xl.SUM(own * (ending > NOT_RUN)), key="tests", array=True)
    live.add("Of those, caught", xl.SUM(own * (ending > MISSED)), key="caught", array=True)
    weights = (ending > NOT_RUN) * xl.IF(tests > 0, own / tests, 1 / tried)
    weighing.shares(live, weights, ending)
    return table
