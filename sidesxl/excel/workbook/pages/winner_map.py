"""Map: the cheapest option if attacks are rarer or commoner, cheaper or dearer."""

from dataclasses import replace

from sidesxl.evaluation.comparing.what_if import MAP_FACTORS
from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import PAPER_TAB
from sidesxl.excel.workbook.native_charts import add_chart, line
from sidesxl.excel.workbook.pages.curves import put_key
from sidesxl.excel.workbook.texts import in_currency, three_digits
from sidesxl.excel.workbook.workings.drawn import LINES, Drawn
from sidesxl.excel.workbook.workings.frame import READY, pick
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.present import charts

_SIZE, _TOP = len(MAP_FACTORS), 6
_TINTS = ("#a9c9e2", "#fbe3d3", "#c6e5d8", "#eee4f5", "#ecdca0", "#dde1e6")
_CHEAPEST = "map_cheapest"


def map_sheet(judged: Judged, drawn: Drawn) -> Sheet:
    """The sheet Map: a grid of the cheapest options, above a chart of each one's saving."""
    note = (
        "The boxed cell is your situation. Each cell names the cheapest option on the estimates, "
        "even where the tests are too small to be sure of it."
    )
    sheet = Sheet("Map", "The cheapest option in other circumstances", note, PAPER_TAB)
    cases, assumed = judged.what_if.map, judged.basis.assumed
    exposure, middle = assumed.exposure, _SIZE // 2
    across = xl.IF(assumed.has_time, "Attacks a year", "Base rate")
    sheet.put_row(_TOP - 2, 1, [None, across, *[None] * (_SIZE - 1)], "group")
    down = xl.IF(assumed.has_money, in_currency("A missed attack costs"), "Cost ratio")
    sheet.put(_TOP - 1, 1, down, "heading right")
    for index, factor in enumerate(MAP_FACTORS.tolist()):
        often = factor * xl.IF(assumed.has_time, exposure.attacks, assumed.stakes.base_rate)
        sheet.put(
            _TOP - 1, 2 + index, xl.IF(READY, three_digits(often), ""), "heading typed centre"
        )
        dear = xl.IF(assumed.has_money, cases["miss"].at(index), factor * assumed.stakes.cost_ratio)
        sheet.put(
            _TOP + _SIZE - 1 - index, 1, xl.IF(READY, three_digits(dear), ""), "heading estimate"
        )
        for up in range(_SIZE):
            cheapest, attacks, miss = (
                cases[k].at(index * _SIZE + up) for k in ("cheapest", "attacks", "miss")
            )
            checks_all = (cheapest == 0) & replace(exposure, attacks=attacks, miss=miss).checks_all
            name = xl.IF(checks_all, "Check all events", pick(judged.detectors["label"], cheapest))
            name = xl.IF(cheapest == "", "", name)
            style = "here" if index == up == middle else "boxed"
            sheet.put(_TOP + _SIZE - 1 - up, 2 + index, name, f"centre small wrap {style}")
    cases.sheet.names[_CHEAPEST] = cases["cheapest"].all.text
    place = (xl.COLUMN() - 2) * _SIZE + _TOP + _SIZE - xl.ROW()
    option = xl.N(xl.INDEX(Cell(_CHEAPEST), place))
    for index, tint in enumerate(_TINTS):
        is_this = (option > 0) & (xl.MOD(option - 1, len(_TINTS)) == index)
        sheet.highlight(
            sheet.ref(_TOP, 2, _TOP + _SIZE - 1, 1 + _SIZE), is_this, {"bg_color": tint}
        )
    caveat = (
        "A detector with several settings takes its best one in each cell. Only a sample of a "
        "curve's or a file's settings is tried here; the PDF's map tries them all."
    )
    sheet.put(_TOP + _SIZE, 1, caveat, "note")

    series = []
    for number in range(LINES):
        rows = number * _SIZE, (number + 1) * _SIZE - 1
        columns = {key: drawn.savings[key].rows(*rows) for key in ("cost_ratio", "saving")}
        series.append(line(charts.SAVINGS, drawn.lines["name"].at(number), columns, number))
    add_chart(sheet, (_TOP + _SIZE + 2, 1), (7 * (26 + 16 * 6), 340), charts.SAVINGS, series)
    put_key(sheet, drawn, _TOP + _SIZE + 2, _SIZE - 1)
    sheet.widths(26, *[16] * _SIZE)
    sheet.heights(*[40] * _SIZE, start=_TOP)
    sheet.print_area(_TOP + _SIZE + 19, 1 + _SIZE)
    return sheet
