"""The figures behind the charts of Curves and Map, for a few detectors at a time."""

from dataclasses import dataclass, replace

from sidesxl.evaluation.comparing.what_if import MAP_FACTORS
from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook.measures import Measures
from sidesxl.excel.workbook.native_charts import PARKED
from sidesxl.excel.workbook.workings.frame import READY, TOP, pick
from sidesxl.excel.workbook.workings.given import number_of
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.stats.formulas import no_worse_than_chance

LINES, POINTS = 6, 26
MEASURES = ("alpha", "detection", "cid", "expected_cost")
CHOICES = "detectors_to_draw"
_LINE = "line"


@dataclass(frozen=True)
class Drawn:
    lines: Grid
    """A row a line: option, name, and each of MEASURES at its two optima."""
    along: Grid
    """POINTS rows a line, with each of MEASURES."""
    savings: Grid
    """A row for each line and cost ratio, with the columns cost_ratio and saving."""


def drawn_of(lineup: Grid, judged: Judged, measures: Measures) -> Drawn:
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
    return Drawn(
        lines,
        along,
        _savings(_block(lines, along.next_column + 1, len(MAP_FACTORS)), lines, judged),
    )


def _block(lines: Grid, left: int, rows: int) -> Grid:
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
