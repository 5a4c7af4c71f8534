"""From each option's two rates to the decision. The rules themselves are in `sidesxl.rules`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.workbook.workings.cases import OfferColumns
from sidesxl.excel.workbook.workings.cell_workings import CellWorkings
from sidesxl.excel.workbook.workings.frame import HAS_TENDER, KEPT, READY, pick
from sidesxl.excel.workbook.workings.refusals import GivenInCells
from sidesxl.model.performance import Paired, Performance
from sidesxl.model.refusals.environment import RANGED
from sidesxl.rules.costing import Costing, costed
from sidesxl.rules.decision import Decision, Options, decide
from sidesxl.rules.further_testing import Sizes
from sidesxl.rules.ranges import CASES, CaseCosts, range_factors
from sidesxl.stats.annual import Driver, Parts
from sidesxl.stats.prices import Contract


@dataclass(frozen=True)
class Priced:
    """Each option's price and its cost a year, as columns of Ranking."""

    contract: Contract
    yearly: GridColumn
    """Price and set-up a year, with those of any detector that stays."""
    charge: GridColumn
    """Price and set-up a year, or 0 where prices cannot count."""
    costing: Costing
    parts: Parts
    low: GridColumn
    high: GridColumn


def with_the_kept(column: GridColumn) -> Cell:
    """A detector's own figure, plus that of another that stays."""
    row = column.table["row"]
    return column + (row > 0) * (row != KEPT) * pick(column, KEPT)


def priced(work: CellWorkings, given: GivenInCells, seen: Performance) -> Priced:
    """Add each option's price, its cost a year in parts, and the ends of that cost's interval."""
    exposure, years = given.assumed.exposure, given.number("environment.contract_years")
    is_spent = given.detectors["is_incumbent"] & ~HAS_TENDER
    contract = Contract(
        work.column("Price in the first year", given.number("detector.annual_price")),
        work.column("Set-up cost", xl.IF(is_spent, 0, given.number("detector.setup_cost"))),
        work.figure("Contract years", xl.IF(years > 0, years, 1)),
        work.column("Yearly price rise", given.number("detector.price_escalation")),
    )
    own = work.column("Its own price and set-up", contract.mean_price + contract.yearly_setup)
    yearly = work.column("Price and set-up a year", with_the_kept(own))
    counts = given.assumed.has_money & ~given.is_on_detection_alone
    charge = work.column("The same, if prices can count", yearly * counts)
    costing = costed(exposure, charge, seen, work.column)
    parts = costing.parts
    return Priced(
        contract,
        yearly,
        charge,
        costing,
        Parts(
            work.column("Cost of false alarms", parts.false_alarms),
            work.column("Cost of missed attacks", parts.missed),
            work.column("Cost of caught attacks", parts.caught),
        ),
        work.column("Cost a year, at the least", costing.low),
        work.column("Cost a year, at the most", costing.high),
    )


def decided(
    work: CellWorkings,
    options: Grid,
    given: GivenInCells,
    prices: Priced,
    broken: Cell,
    tested_stake: Cell,
    paired: Paired,
    offers: OfferColumns,
) -> Decision:
    """Add the ranks, the leader and the outcome, by the rules of `rules.decision`."""
    detectors, stored, row = given.detectors, given.stored, work.table["row"]
    is_present = work.column("Is an option", detectors["is_present"] | (row == 0))
    table = Options(
        row=row,
        is_present=is_present,
        is_measurable=options["is_measurable"],
        is_tested=options["is_tested"],
        breaks_a_limit=work.column("Breaks a limit", is_present & (broken != "")),
        is_worse_than_chance=options["is_worse_than_chance"],
        shows_nothing=work.column("Luck explains its result", stored.of("shows_nothing", False)),
        tested_stake=tested_stake,
        has_a_price=work.column("Has a price", prices.yearly > 0),
        stays=work.column("Stays", detectors["stays"] > 0),
        costing=prices.costing,
        sizes=Sizes(options["trials"], options["days"], options["clean"]),
    )
    cases = list(_cases(work, given, offers, prices.costing.cost))
    assumed = given.assumed
    return decide(
        work, table, assumed.exposure, assumed.has_money, given.is_on_detection_alone, paired, cases
    )


def _cases(
    work: CellWorkings, given: GivenInCells, offers: OfferColumns, cost: Cell
) -> Iterator[CaseCosts]:
    """Each option's cost at each end of each range, and at each corner of them all."""
    ends = range_factors(
        lambda key, end: given.number(f"ranges.{key}.{end}"), lambda key: RANGED[key](given)
    )
    factors = {
        driver: (
            work.figure(f"Lowest factor: {driver}", low),
            work.figure(f"Highest factor: {driver}", high),
        )
        for driver, (low, high) in ends.items()
    }
    sheet, row = work.figures.sheet, work.table["row"]
    table = Grid(sheet, work.figures.top, len(CASES), left=4).where(READY)
    table.values("Case", [case.name for case in CASES], "left")
    moved = {
        driver: table.values(
            f"Factor: {driver}", [case.factors(factors).get(driver, 1) for case in CASES]
        )
        for driver in factors
    }
    first, *_, last = moved.values()
    is_moved = table.add("Moves anything", xl.COUNTIF(first.through(last), 1) < len(moved))
    scaled = given.assumed.exposure.scaled(moved)
    names = ("attacks", "miss", "caught", "false_alarm", "events", "late_saves")
    columns = {
        name: table.add(name.capitalize().replace("_", " "), getattr(scaled, name))
        for name in names
    }
    blind = table.add("Cost with no detector", replace(scaled, **columns).blind_cost)
    stake = table.add(
        "Loss at stake, as a factor",
        replace(scaled, **columns).at_stake / given.assumed.exposure.at_stake,
    )
    noise = table.add(
        "False alarms, as a factor", moved[Driver.FALSE_ALARM] * moved[Driver.TRAFFIC]
    )
    late = table.add(
        "A late catch saves more by", columns["late_saves"] - given.assumed.exposure.late_saves
    )
    for index, case in enumerate(CASES):
        situation = replace(scaled, **{name: column.at(index) for name, column in columns.items()})
        there = xl.IF(row == 0, blind.at(index), offers.least_of(row, situation, late.at(index)))
        yield CaseCosts(
            case.name, xl.IF(is_moved.at(index), there, cost), stake.at(index), noise.at(index)
        )
