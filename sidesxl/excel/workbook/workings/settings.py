"""Every setting of every detector that has more than one, in one list that they share."""

from dataclasses import dataclass

from sidesxl.excel.formula.cell import Cell, as_typed, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.workbook.measures import Measures, curve_gamma
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.frame import FAR, READY, TOP, pick, working_sheet
from sidesxl.excel.workbook.workings.given import POINTS_APART, Gathered
from sidesxl.excel.workbook.workings.stored import Stored
from sidesxl.model.policy import Limit
from sidesxl.rules.costing import breaks
from sidesxl.stats import formulas
from sidesxl.stats.formulas import TIE

CURVE_ROWS = 100
"""The rows kept for curves. They also get those that no listed point takes."""
_MOST_OF_A_CURVE = 100


@dataclass(frozen=True)
class Tunable:
    """The settings of the detectors that can be tuned, and the policy's limits on them."""

    table: Grid
    """A row a setting, with the columns owner, alpha, gamma, threshold, cid, cost and meets."""
    options: Grid
    in_use: Cell
    """Whether any detector has settings."""
    lowest_alpha: Cell
    stride: Cell
    """Each setting of a curve has this many times the false positives of the last."""
    least_detection: Cell
    most_alpha: Cell

    def of_owner(self, heading: str, column: GridColumn) -> GridColumn:
        """Copy a column of numbers from the options' table to the rows of their settings."""
        is_its = 1 * (self.table["owner"].all == xl.TRANSPOSE(self.options["row"].all))
        return self.table.where(self.in_use, 0).add_at_once(heading, xl.MMULT(is_its, column.all))


def curve_of(table: Grid) -> tuple[GridColumn, ...]:
    """The columns of a curve's three parameters."""
    return tuple(table[name] for name in "abc")


def settings_of(
    options: Grid, gathered: Gathered, basis: Basis, stored: Stored, measures: Measures
) -> Tunable:
    """Write the sheet Settings, and add to `options` where each one's rows begin and end."""
    sheet, detectors = working_sheet("Settings"), gathered.detectors
    size = CURVE_ROWS + gathered.points.rows + (stored.settings.rows if stored.read else 0)
    figures = Figures(sheet, TOP, left=30).where(READY)
    stakes, clean = basis.assumed.stakes, basis.assumed.exposure.clean
    live = options.where(READY, 0)
    for name in "abc":
        live.add(f"Curve {name}", xl.N(detectors[f"detector.curve.{name}"]), key=name)
    is_curve = live.add("Is a curve", 1 * (detectors["form"] > 0), key="is_curve")
    given = live.add("Settings given", detectors["listed"] + stored.of("count"))
    room = xl.INT((size - xl.SUM(given.all)) / xl.MAX(xl.SUM(is_curve.all), 1))
    of_a_curve = figures.add("Settings of each curve", xl.MIN(room, _MOST_OF_A_CURVE))
    count = live.add("Settings", given + is_curve * of_a_curve, key="count")
    earlier = xl.SUMPRODUCT((options["row"].all < options["row"]) * count.all)
    start = options.add("Its first row on Settings", 1 + earlier, key="start")
    total = Figures(sheet, TOP, left=33).add("Settings in all", xl.SUM(count.all))
    lowest = figures.add(
        "Lowest α of a curve", stakes.base_rate * xl.MIN(1, stakes.cost_ratio) / 1000
    )
    stride = figures.add("From one α of a curve to the next", lowest ** (-1 / (of_a_curve - 1)))
    most = basis.typed[f"policy.{Limit.MAX_FALSE_ALARMS_PER_DAY}"]

    table = Grid(sheet, TOP, size)
    number = table.values("Row", range(1, size + 1), key="number")
    owner = table.where(number <= total).add_at_once(
        "Detector no.", xl.MATCH(number, start.all, 1) - 1, key="owner"
    )
    tunable = Tunable(
        table,
        options,
        total > 0,
        lowest,
        stride,
        basis.numbers[f"policy.{Limit.MIN_DETECTION}"],
        figures.add("Largest α that the policy allows", xl.IF(most == "", FAR, most / clean)),
    )
    tunable.of_owner("Is of a curve", is_curve)
    _rates(tunable, gathered, stored, clean)
    alpha, gamma = table["alpha"], table["gamma"]
    capped = table.add_at_once("α, at most 1", xl.IF(alpha < 1, alpha, 1), key="capped")
    fair = formulas.no_worse_than_chance(capped.spreading, gamma)
    fair = table.add_at_once("γ, no worse than chance", fair)
    measures.quick_cid(
        table.where(owner != "", 0), "C_ID", stakes.base_rate, capped, fair, key="cid"
    )
    cost = basis.assumed.exposure.cost(1 - gamma.spreading, alpha.spreading * clean)
    table.where(tunable.in_use, 0).add_at_once("Cost a year, before any price", cost, key="cost")
    _limits(tunable)
    return tunable


def _rates(tunable: Tunable, gathered: Gathered, stored: Stored, clean: Cell) -> None:
    """Add each setting's α, γ and threshold, from a curve, from Points or from Stored."""
    table, options, points = tunable.table, tunable.options, gathered.points
    owner, is_curve = table["owner"], table["Is of a curve"] > 0
    is_used = owner != ""
    place = table["number"] - pick(options["start"], owner) + 1
    listed = xl.MATCH(owner * POINTS_APART + place, points["key"].all, 0)
    if stored.read:
        number = pick(stored.number, owner)
        listed = xl.IF(number > 0, -(stored.table["before"].of(number) + place), listed)
    source = table.where(is_used).add(
        "Its place on the curve, or row on Listed (or minus that on Stored)",
        xl.IF(is_curve, place, listed),
    )

    def given(typed: Cell, from_a_file: Cell) -> Cell:
        return xl.IF(source > 0, typed, from_a_file) if stored.read else typed

    noise = stored.settings["noise"].of(-source)
    by_event = stored.table["is_by_event"].of(pick(stored.number, owner))
    on_curve = xl.MIN(tunable.lowest_alpha * tunable.stride ** (source - 1), 1)
    in_list = given(points["alpha"].of(source), noise / xl.IF(by_event, 1, clean))
    alpha = table.where(is_used, 0).add("α", xl.IF(is_curve, on_curve, in_list), key="alpha")
    parameters = (pick(column, owner) for column in curve_of(options))
    on_curve = curve_gamma(pick(gathered.detectors["form"], owner), alpha, *parameters)
    in_list = given(1 - points["detection"].of(source), stored.settings["gamma"].of(-source))
    table.where(is_used, 1).add("γ", xl.IF(is_curve, on_curve, in_list), key="gamma")
    in_list = given(
        points["threshold"].of(source), as_typed(stored.settings["threshold"].of(-source))
    )
    table.where(is_used).add("Threshold", xl.IF(is_curve, "", in_list), key="threshold")


def _limits(tunable: Tunable) -> None:
    """Add whether each setting beats chance, and whether it meets the policy's limits."""
    table = tunable.table
    alpha, gamma, owner = (table[key].spreading for key in ("alpha", "gamma", "owner"))
    live = table.where(tunable.in_use, 0)
    # A coin toss never helps, unless the policy demands what it catches.
    is_fair = (alpha + gamma < 1 - TIE) + (alpha + gamma == 1) * (tunable.least_detection > 0)
    usable = live.add_at_once("Beats chance", is_fair * (gamma < 1), key="usable")
    is_quiet = ~breaks(Limit.MAX_FALSE_ALARMS_PER_DAY, tunable.most_alpha, alpha)

    def catches_enough(missed: Cell) -> Cell:
        return ~breaks(Limit.MIN_DETECTION, tunable.least_detection, 1 - missed)

    meets = live.add_at_once(
        "Meets the limits", usable * is_quiet * catches_enough(gamma), key="meets"
    )
    goes_on = table["Is of a curve"] * (owner == table["owner"].below)
    nearly = usable * is_quiet * goes_on * catches_enough(table["gamma"].below.spreading)
    live.add_at_once("Or a curve may, before its next row", 1 * (meets + nearly > 0), key="nearly")
