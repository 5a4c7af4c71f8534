"""How each option does against each threat, and its business case against today."""

from dataclasses import dataclass, fields
from typing import Any

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.workbook.workings.cell_workings import CellWorkings
from sidesxl.excel.workbook.workings.frame import KEPT, READY, pick
from sidesxl.excel.workbook.workings.ranking import Priced, with_the_kept
from sidesxl.excel.workbook.workings.refusals import GivenInCells
from sidesxl.excel.workbook.workings.weighing import Weighed
from sidesxl.model.cost_results import BusinessCase
from sidesxl.model.environment import MAX_THREATS
from sidesxl.rules.business_case import Running, business_case
from sidesxl.stats.losses import share_through


@dataclass(frozen=True)
class AgainstThreats:
    """A row for each option and threat, which is empty past the last threat."""

    table: Grid
    """With the columns tests and caught, of the threat's own tests; stopped, the share of its
    loss; trials, the effective trials behind that share or 0; and cost, a year's."""

    def of(self, key: str, option: Any, threat: Any) -> Cell:
        """One figure of an option, which counts from 0, against a threat, which counts from 1."""
        return self.table[key].of(option * MAX_THREATS + threat)

    def tested_stake(self, option: Any, shares: GridColumn) -> Any:
        """The share of the stake that lies in the threats of which an option met a test."""
        is_tested = (xl.N(self.of("tests", option, k + 1)) > 0 for k in range(MAX_THREATS))
        return sum(shares.at(k) * each for k, each in enumerate(is_tested))


def against_threats(
    given: GivenInCells, options: Grid, prices: Priced, weighed: Weighed
) -> AgainstThreats:
    """Add each option's share stopped and cost against each threat, as `Defence` has them."""
    threats, stored, own = given.basis.threats, given.stored, weighed.by_threat
    table = Grid(own.sheet, own.top, own.rows, own.next_column, own.subject)
    option, threat = own["option"], own["threat"]
    live = table.where(READY & (threat <= threats.count))
    number = pick(stored.number, option)
    in_a_file = xl.IF(number > 0, (number - 1) * MAX_THREATS + threat, 0)
    in_a_file = live.add("Its row on Stored", in_a_file) if stored.read else in_a_file

    def figure(key: str, otherwise: Cell | int) -> Cell:
        """From Attacks, or from a file. Any other evidence takes all its attacks as alike."""
        if stored.read:
            otherwise = xl.IF(in_a_file > 0, stored.by_threat[key].of(in_a_file), otherwise)
        return xl.IF(own["Is on Attacks"], own[key], otherwise)

    live.add("Its own tests", figure("tests", 0), key="tests")
    live.add("Of those, caught", figure("caught", 0), key="caught")
    live.add("Effective trials", figure("trials", pick(options["trials"], option)), key="trials")
    share, blocked = (figure(key, pick(options[key], option)) for key in ("stoppable", "blocked"))
    share, read = live.add("It can stop", share), pick(prices.costing.share_read, option)
    acted_on = read + (1 - read) * xl.IF(share > 0, xl.MIN(blocked / share, 1), 0)
    stopped = xl.MAX(share - pick(options["hidden"], option), 0) * acted_on
    stopped = live.add("Share stopped", stopped, key="stopped")
    attacks, miss = (threats.table[key].of(threat) for key in ("attacks", "miss"))
    cost = attacks * (miss - stopped * (miss - given.assumed.exposure.caught))
    live.add("Cost a year", cost, key="cost")
    return AgainstThreats(table)


@dataclass(frozen=True)
class Today:
    """What the user runs now, and each option's business case against it."""

    option: Cell
    """The number of the detector in use, or else of the one that stays, or else 0."""
    attacks_through: Cell
    """How many attacks a year the inputs imply get through now. Empty text if that is unknown."""
    has_a_case: GridColumn
    case: BusinessCase
    """A column for each field, of empty text unless `has_a_case`. A payback may be NEVER."""


def today_of(
    work: CellWorkings, given: GivenInCells, options: Grid, prices: Priced, against: AgainstThreats
) -> Today:
    """Add what the user runs now, and each option's business case against it."""
    detectors, assumed, threats = given.detectors, given.assumed, given.basis.threats
    row, costing, contract = work.table["row"], prices.costing, prices.contract
    in_use = xl.SUMPRODUCT(detectors["is_incumbent"].all, row.all)
    today = work.figure("Today: no.", xl.IF(in_use > 0, in_use, KEPT))
    through = xl.IF(
        threats.count > 0,
        sum(
            threats.table["attacks"].at(k)
            * share_through(*(xl.N(against.of(key, today, k + 1)) for key in ("stopped", "trials")))
            for k in range(MAX_THREATS)
        ),
        assumed.exposure.attacks
        * share_through(pick(costing.stopped, today), pick(options["trials"], today)),
    )
    through = xl.IF(assumed.has_time & pick(options["is_measurable"], today), through, "")
    discount = given.number("environment.discount_rate")
    price = work.column("Its own price in an average year", contract.mean_price)
    present = work.column("Its present value", contract.present_value(discount) - contract.setup)
    is_known = options["has_a_cost"]
    running = Running(
        work.column("Prices in an average year", with_the_kept(price)),
        work.column("Their present value", with_the_kept(present)),
        work.column("Cost of the work", prices.parts.false_alarms + costing.false_blocks),
        work.column("Cost of attacks", prices.parts.missed + prices.parts.caught),
    )
    now = Running(*(pick(getattr(running, field.name), today) for field in fields(Running)))
    has_a_case = work.column(
        "Has a business case",
        detectors["is_present"]
        & (row != today)
        & assumed.has_money
        & is_known
        & pick(is_known, today),
    )
    table = work.table.where(xl.IF(READY, has_a_case, False))
    setup = table.add("Set-up against today", contract.setup * (row != KEPT))
    return Today(
        today,
        work.figure("Attacks a year that get through today", through),
        has_a_case,
        business_case(running, now, setup, contract.years, discount, table.add),
    )
