"""Drawn: the options in the order of their rank, and the figures behind the charts."""

from dataclasses import dataclass, replace

from sidesxl.evaluation.comparing.what_if import MAP_FACTORS
from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.measures import Measures
from sidesxl.excel.workbook.native_charts import PARKED
from sidesxl.excel.workbook.texts import three_digits
from sidesxl.excel.workbook.workings.frame import FAR, KEPT, READY, TOP, pick
from sidesxl.excel.workbook.workings.given import number_of
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.model.codes import Remark
from sidesxl.present.verdict_words import REMARKS
from sidesxl.stats.formulas import no_worse_than_chance

LINES, POINTS = 6, 26
MEASURES = ("alpha", "detection", "cid", "expected_cost")
CHOICES = "detectors_to_draw"
_LINE = "line"


FIRST = Cell("first_choice")
"""The number of the leader, or of the detector that ranks first if none leads."""


def lineup_of(sheet: Sheet, judged: Judged) -> Grid:
    """The options by rank, with no detector last. Its column `option` is empty past the end."""
    decision, prices, work = judged.decision, judged.prices, judged.work
    _break_even_prices(judged)
    table = Grid(sheet, TOP, judged.options.rows)
    rank = table.values("Rank", range(1, table.rows + 1))
    is_listed = READY & (rank <= 1 + xl.COUNTIF(judged.detectors["is_present"].all, True))
    option = table.where(is_listed).add(
        "No.", xl.MATCH(rank, decision.rank.all, 0) - 1, key="option"
    )
    first = xl.IF(decision.leader > 0, decision.leader, option.at(0))
    work.figures.add("First choice: no.", first, FIRST.text)

    listed = table.where(option != "")
    listed.add("Name", pick(judged.detectors["label"], option), "left", "name")
    remarks = Grid(sheet, TOP + table.rows + 2, len(REMARKS))
    codes = remarks.values("Remark", [str(code) for code in REMARKS], "left")
    words = remarks.values("In words", list(REMARKS.values()), "left")
    at = xl.MATCH(pick(decision.remark, option), codes.all, 0)
    listed.add("Finding", joined(words.of(at), ""), "left", "finding")
    is_known = table.where(option != "", False).add(
        "Is measurable", pick(judged.options["is_measurable"], option), key="is_known"
    )
    has_a_cost = xl.IF(is_known, pick(judged.options["has_a_cost"], option), False)
    drawn, parts = table.where(table.add("Has a cost", has_a_cost, key="has_a_cost")), prices.parts
    cost = drawn.add("Cost", pick(prices.costing.cost, option))
    drawn.add("Cost, as shown", three_digits(cost), key="shown_cost")
    drawn.add("Price and set-up", pick(prices.charge, option))
    drawn.add(
        "False alarms", pick(parts.false_alarms, option) + pick(prices.costing.false_blocks, option)
    )
    drawn.add("Attacks", pick(parts.missed, option) + pick(parts.caught, option))
    return table


def is_to_be_chosen(finding: Cell) -> Cell:
    """Whether a finding of the lineup marks the option to choose."""
    return xl.OR(*(finding == REMARKS[remark] for remark in (Remark.CHEAPEST, Remark.CHOOSE_NOW)))


def _break_even_prices(judged: Judged) -> None:
    """Add the first year's price below which each detector that runs is the cheapest."""
    table, contract = judged.work.table, judged.prices.contract
    running, row = table["running"], table["row"]
    others = xl.MIN(running.all + FAR * (row.all == row))
    others = table.add("Least cost of the others", others, key="others", array=True)
    price = contract.price + (others - running) / replace(contract, price=1).mean_price
    applies = (
        judged.decision.runs
        & (row > 0)
        & (row != KEPT)
        & judged.basis.assumed.has_money
        & judged.options["has_a_cost"]
    )
    table.add("Break-even price", xl.IF(applies, price, 0), key="break_even")


@dataclass(frozen=True)
class Drawn:
    """The figures that Curves and Map draw, for a few detectors at a time."""

    lines: Grid
    """A row a line: option, name, and each of MEASURES at its two optima."""
    along: Grid
    """POINTS rows a line, with each of MEASURES."""
    savings: Grid
    """A row for each line and cost ratio, with the columns cost_ratio and saving."""


def drawn_of(lineup: Grid, judged: Judged, measures: Measures) -> Drawn:
    """Write the figures of the charts beside the lineup."""
    sheet, options, stakes = lineup.sheet, judged.options, judged.basis.assumed.stakes
    lines = Grid(sheet, TOP, LINES, lineup.next_column + 1, _LINE)
    number = lines.values("Line", range(1, LINES + 1))
    chosen = xl.INDEX(Cell(CHOICES), number)
    named = number_of(chosen, judged.detectors["key"])
    option = xl.IF(chosen == "", xl.N(lineup["option"].of(number)), named)
    option = lines.where(READY, 0).add("Detector no.", option, key="option", array=True)
    is_drawn = lines.where(option > 0, False).add(
        "Is drawn", pick(options["is_measurable"], option)
    )
    lines.where(is_drawn).add("Name", pick(judged.detectors["label"], option), "left", "name")
    clean = pick(options["clean"], option)
    edge = xl.IF(clean > 0, 1 / clean / 3, judged.tunable.lowest_alpha * 10)
    edge = lines.where(is_drawn).add("Where an α of 0 is drawn", edge)
    for key, heading in {"": "Recommended", "best_": "Highest C_ID"}.items():
        alpha, gamma, cid, cost = (
            pick(options[key + name], option)
            for name in ("capped", "gamma", "cid", "expected_cost")
        )
        for name, value in zip(MEASURES, (xl.MAX(alpha, edge), 1 - gamma, cid, cost), strict=True):
            shown = lines.where(is_drawn, 1 if name == "alpha" else PARKED)
            shown.add(f"{heading}: {name}", value, key=key + name)
    count = lines.where(is_drawn, 0).add("Settings", pick(options["count"], option))

    settings = judged.tunable.table
    along = _block(lines, lines.next_column + 1, POINTS)
    place = along.values("Position", [n / (POINTS - 1) for n in range(POINTS)] * LINES)
    start = pick(options["start"], option)
    row = start + xl.ROUND(place * (count - 1), 0)
    # Of the settings with one false-positive rate, only the last and best is worth drawing.
    is_no_louder = settings["alpha"].all <= settings["alpha"].of(row)
    row = xl.SUMPRODUCT((settings["owner"].all == option) * is_no_louder) + start - 1
    row = along.where(count > 0, 0).add("Row on Settings", row)
    alpha = along.where(row > 0, 1).add("α", xl.MAX(settings["capped"].of(row), edge), key="alpha")
    live = along.where(row > 0, PARKED)
    gamma = along.where(row > 0, 0).add("γ", settings["gamma"].of(row))
    fair = along.add_at_once("No worse than chance", no_worse_than_chance(alpha.spreading, gamma))
    live.add_at_once("Detection", 1 - gamma, key="detection")
    live.add("C_ID", settings["cid"].of(row), key="cid")
    measures.cost(
        live, "Cost", stakes.base_rate, alpha, fair, stakes.cost_ratio, key="expected_cost"
    )
    savings = _block(lines, along.next_column + 1, len(MAP_FACTORS))
    return Drawn(lines, along, _savings(savings, lines, judged))


def _block(lines: Grid, left: int, rows: int) -> Grid:
    """A table with so many rows for each line of a chart."""
    owners = [line for line in range(LINES) for _ in range(rows)]
    table = Grid(lines.sheet, TOP, len(owners), left, f"of_{rows}", {_LINE: owners})
    table.values("Line", [line + 1 for line in owners])
    return table


def _savings(table: Grid, lines: Grid, judged: Judged) -> Grid:
    exposure = judged.basis.assumed.exposure
    factor = table.values("Cost of a miss, as a factor", MAP_FACTORS.tolist() * LINES)
    ratio = judged.basis.assumed.stakes.cost_ratio * factor
    ratio = table.where(READY, 1).add_at_once("Cost ratio", ratio, key="cost_ratio")
    miss = table.where(READY).add_at_once(
        "Cost of a miss", exposure.caught + ratio * exposure.false_alarm
    )
    there, unavoidable = replace(exposure, miss=miss), exposure.attacks * exposure.caught
    least = judged.offers.least_of(lines["option"], there)
    saving = 1 - (least - unavoidable) / (there.blind_cost - unavoidable)
    table.where(lines["name"] != "", PARKED).add("Saving", saving, key="saving")
    return table
