"""Sweeps: the paper's figures 7 to 10, around the Calculator's point."""

from collections.abc import Iterator

from sidesxl.evaluation.details import effects
from sidesxl.evaluation.details.effects import CAPABILITY_SWEEPS, cost_ratios, up_to_half
from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import PAPER_TAB
from sidesxl.excel.workbook.measures import Measures
from sidesxl.excel.workbook.native_charts import add_chart, line
from sidesxl.excel.workbook.pages.calculator import CALCULATES, CENTRE, RATES_IN_WORDS
from sidesxl.excel.workbook.pages.curves import PAPERS_TERMS
from sidesxl.excel.workbook.texts import figure, three_digits
from sidesxl.excel.workbook.workings.drawn import FIRST
from sidesxl.excel.workbook.workings.frame import READY, pick
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.present import charts
from sidesxl.stats import formulas

POSITIONS = effects.POSITIONS[::2].tolist()
_TOP = 44
_LINE_STYLES = (1, 0, 2)
_HEADINGS = {"base_rate": "Base rate B", "alpha": "α", "gamma": "γ", "cost_ratio": "Cost ratio C"}
Line = tuple[Cell, tuple[Cell, ...]]
"""Its name, and each of _HEADINGS."""


def sweeps_sheet(judged: Judged, measures: Measures) -> Sheet:
    """The sheet Sweeps: four charts, above the table that they are drawn from."""
    note = f"The solid lines have the Calculator's inputs. {RATES_IN_WORDS}"
    sheet = Sheet("Sweeps", "What each input does to capability and cost", note, PAPER_TAB)
    sheet.put(3, 1, PAPERS_TERMS, "note")
    titles = [chart.title for chart in charts.SWEEPS.values() for _ in _LINE_STYLES]
    table = Grid(sheet, _TOP, len(titles) * len(POSITIONS))
    table.values("Sweep", [title for title in titles for _ in POSITIONS], "left")
    position = table.values("Position", POSITIONS * len(titles))
    lines, live = list(_lines(sheet, judged, position)), table.where(CALCULATES)
    below = [None] * (len(POSITIONS) - 1)
    names = live.values("Line", [cell for name, _ in lines for cell in (name, *below)], "indent")
    for index, (key, heading) in enumerate(_HEADINGS.items()):
        # Excel raises a message if a log axis meets text. Lines of one point draw nothing.
        column, drawn = live.values(heading, [], key=key), table.where(CALCULATES, 1)
        for number, (_, point) in enumerate(lines):
            rows = range(number * len(POSITIONS), (number + 1) * len(POSITIONS))
            # INDEX gives one cell, so a formula that holds it cannot fill a range.
            put = drawn.put if "INDEX" in point[index].text else drawn.put_at_once
            put(column, rows, point[index])
    base_rate, alpha, gamma, ratio = (table[key] for key in _HEADINGS)
    fair = formulas.no_worse_than_chance(alpha.spreading, gamma)
    fair = live.add_at_once("γ, no worse than chance", fair)
    measures.cost(drawn, "Expected cost", base_rate, alpha, fair, ratio, key="expected_cost")
    measures.quick_cid(live, "C_ID", base_rate, alpha, fair, key="cid")
    figures = sheet.ref(_TOP, base_rate.number, _TOP + table.rows - 1, table.next_column - 1)
    sheet.highlight(figures, ~CALCULATES, {"font_color": "white"})

    for index, chart in enumerate(charts.SWEEPS.values()):
        series = []
        for level, style in enumerate(_LINE_STYLES):
            first = (index * len(_LINE_STYLES) + level) * len(POSITIONS)
            ends = first, first + len(POSITIONS) - 1
            block = {key: column.rows(*ends) for key, column in table.columns.items()}
            series.append(line(chart, names.at(first), block, style))
        corner, offset = (4 + 18 * (index // 2), 1), (610 * (index % 2), 0)
        add_chart(sheet, corner, (600, 350), chart, series, True, offset)
    sheet.widths(26, 10, 18, *[14] * 8)
    sheet.heights(32, start=_TOP - 1)
    sheet.print_area(39, 11)
    return sheet


def _lines(sheet: Sheet, judged: Judged, position: Cell) -> Iterator[Line]:
    for key, sweep in CAPABILITY_SWEEPS.items():
        for level in sweep.levels(CENTRE):
            name = joined(f"{charts.SWEEPS[key].level} = ", three_digits(100 * level), "%")
            yield name, (*sweep.rates(CENTRE, sweep.x(CENTRE, position), level), CENTRE.cost_ratio)

    # The cost ratio's sweep runs along the first choice's ROC, as the paper's figure 10 does.
    settings, count = judged.tunable.table, pick(judged.options["count"], FIRST)
    is_own = joined(Cell("calculator_alpha"), Cell("calculator_gamma")) == ""
    sheet.put(_TOP - 3, 1, "The last chart follows an ROC", "note")
    follows = sheet.put(_TOP - 3, 3, xl.IF(READY, count > 1, False) & is_own, "note right")
    row = pick(judged.options["start"], FIRST) + xl.ROUND(position * (count - 1), 0)
    on_the_roc = xl.MAX(settings["capped"].of(row), judged.tunable.lowest_alpha)
    alpha = xl.IF(follows, on_the_roc, up_to_half(CENTRE.alpha, position))
    gamma = xl.IF(follows, settings["gamma"].of(row), CENTRE.gamma)
    for ratio in cost_ratios(CENTRE):
        yield joined("C = ", figure(ratio)), (CENTRE.base_rate, alpha, gamma, ratio)
