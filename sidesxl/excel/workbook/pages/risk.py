"""Risk: what attacks may cost in a bad year, with and without a detector."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sidesxl.excel.formula.cell import Cell, first_of, joined, xl
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import ACCENT, RULE, SOFT
from sidesxl.excel.workbook.loss_ladder import Costs
from sidesxl.excel.workbook.native_charts import PARKED, line
from sidesxl.excel.workbook.texts import currency_prefix, in_currency, three_digits
from sidesxl.excel.workbook.workings.bad_years import (
    DECLINED,
    BadYear,
    RiskCase,
    bad_years,
    steps_down,
)
from sidesxl.present.charts import Axis, Chart
from sidesxl.stats.annual import mean_loss
from sidesxl.stats.formulas import Step

_PERIODS = (20, 100)
_ROLES = ("No detector", "In use today", "Chosen")
_NONE_IN_USE = "None is marked on Detectors"
_AMOUNTS = '[>=1000000000]#,##0.0,,,"bn";[>=1000000]0.0,,"m";#,##0'
_CHOICE_ROW, _TABLE_ROW, _CHART_ROW, _REGISTER_ROW = 4, 7, 13, 28
_CURVE_ROW, _LEVEL_ROW, _CURVE_COLUMN = 5, 39, 16
_CURVE_CHANCES = (
    *(0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.45, 0.4, 0.35, 0.3, 0.26, 0.23, 0.2, 0.17, 0.14, 0.12),
    *(0.1, 0.085, 0.07, 0.06, 0.05, 0.042, 0.035, 0.03, 0.025, 0.02, 0.017, 0.014, 0.012, 0.01),
)
_CHART = Chart(
    "Chance that a year costs more than each amount",
    "The chance that attacks cost more than each amount in a year, with no detector, with the "
    "one in use today and with the chosen one.",
    Axis("loss", "Loss in a year"),
    Axis("chance", "Chance of a greater loss", log=True, percent=True),
)


@dataclass(frozen=True)
class RiskInputs:
    """What the Risk sheet reads. Each is a single cell or a name, but for the two columns."""

    is_ready: Cell
    """TRUE once the inputs are sound. Until then the other cells may hold anything."""
    has_money: Cell
    attacks: Cell
    """A year."""
    loss_low: Cell
    loss_high: Cell
    """Nine in ten missed attacks cost between these two amounts. Equal for a fixed cost."""
    caught_cost: Cell
    currency: Cell
    names: Cell
    """A column of the detectors' names, with empty text in unused rows."""
    stopped: Cell
    """A column beside it: the share of attacks that each stops, given the analysts' capacity."""
    leader: Cell
    incumbent: Cell
    """Positions in those columns, from 1. 0 for none."""


@dataclass(frozen=True)
class _Option:
    """One row of the page's table. `missed` and `caught` are attacks a year."""

    name: Cell
    is_shown: Cell
    stopped: Cell
    missed: Cell
    caught: Cell
    mean: Cell


def risk_sheets(inputs: RiskInputs) -> tuple[Sheet, Sheet]:
    """The sheet Risk, and the sheet of its workings."""
    page = Sheet(
        "Risk",
        "What attacks may cost in a bad year",
        "These are the losses from attacks alone, if each detector catches the share that it did "
        "in its test. Prices and false alarms are left out.",
        ACCENT,
    )
    work = Sheet(
        "RiskSteps",
        "Workings for Risk",
        "The chance of each year's loss, by Panjer's recursion on a ladder of amounts.",
    )
    page.widths(24, 36, 14, *[19] * 4)
    work.widths(44, *[18] * 18)
    choice = _choice(page, inputs.names)
    step = steps_down(work, 4, 2)
    is_live = step(
        "There are costs in money", xl.IFERROR(inputs.is_ready & inputs.has_money, False)
    )
    # Stand-ins keep the workings free of errors while the inputs are unfinished.
    low = step("Low cost of a miss", xl.IF(is_live, inputs.loss_low, 1))
    high = step("High cost of a miss", xl.IF(is_live, inputs.loss_high, 1))
    caught_cost = step("Cost of a caught attack", xl.IF(is_live, inputs.caught_cost, 0))
    costs = Costs.of(low, high, caught_cost, step)
    attacks = step("Attacks a year", xl.IF(is_live, inputs.attacks, 0))
    mean_miss = step("Mean cost of a miss", mean_loss(low, high))
    options = []
    for role, (name, is_shown, stopped) in zip(
        _ROLES, _candidates(step, inputs, is_live, choice), strict=True
    ):
        missed, caught = attacks * (1 - stopped), attacks * stopped
        mean = step(f"{role}: mean loss", missed * mean_miss + caught * costs.caught)
        options.append(_Option(name, is_shown, stopped, missed, caught, mean))
    cases = [
        RiskCase(f"{role}, one in {period}", option.missed, option.caught, 1 / period)
        for role, option in zip(_ROLES, options, strict=True)
        for period in _PERIODS
    ]
    found = bad_years(work, 26, costs, cases)
    years = [found[at : at + len(_PERIODS)] for at in range(0, len(found), len(_PERIODS))]

    _table(page, options, years, inputs.currency)
    _notes(page, is_live & (low == high))
    message = _message(page, inputs, is_live, choice, options[-1])
    page.put_across(_CHOICE_ROW + 1, (1, 7), message, "lead")
    page.heights(35, 3, start=_CHOICE_ROW + 1)
    _chart(page, work, options, years, inputs.currency)
    _register(page, is_live, options, inputs.currency)
    page.print_area(_REGISTER_ROW + 3, 7)
    return page, work


def _choice(page: Sheet, names: Cell) -> Cell:
    page.put(_CHOICE_ROW, 1, "Detector to show", "bold")
    page.put(
        _CHOICE_ROW, 3, "Pick one from the list, or leave it empty for the best one.", "note indent"
    )
    rule = {"validate": "list", "source": f"={names.text}"}
    page.call("data_validation", _CHOICE_ROW - 1, 1, _CHOICE_ROW - 1, 1, rule)
    return page.put(_CHOICE_ROW, 2, None, "input text")


def _candidates(
    step: Step, inputs: RiskInputs, is_live: Cell, choice: Cell
) -> list[tuple[Cell, Cell, Cell]]:
    """For each role: a name, whether there is such a detector, and the share that it stops."""
    # MATCH would take * and ? in a name for wildcards.
    literal = joined(choice, "")
    for special in "~*?":
        literal = xl.SUBSTITUTE(literal, special, f"~{special}")
    picked = xl.IF(choice == "", inputs.leader, xl.MATCH(literal, inputs.names, 0))
    candidates = [(Cell('"None"'), is_live, Cell("0"))]
    for role, position in zip(_ROLES[1:], (inputs.incumbent, picked), strict=True):
        at = step(f"{role}: position", xl.IF(is_live, xl.IFERROR(position, 0), 0))
        given = step(f"{role}: share given", xl.IF(at > 0, xl.INDEX(inputs.stopped, at), ""))
        is_shown = step(f"{role}: is shown", xl.ISNUMBER(given))
        stopped = step(f"{role}: share stopped", xl.IF(is_shown, given, 0))
        candidates.append((xl.INDEX(inputs.names, at), is_shown, stopped))
    return candidates


def _table(page: Sheet, options: list[_Option], years: list[list[BadYear]], currency: Cell) -> None:
    amounts = ["Average year", *(f"One year in {period}" for period in _PERIODS)]
    headings = ["Attacks stopped", "Chance of a missed attack in a year"]
    page.put_row(_TABLE_ROW, 1, ["Option", "Detector"], "heading")
    page.put_row(
        _TABLE_ROW,
        3,
        [*headings, *(in_currency(text, currency) for text in amounts)],
        "heading right",
    )
    page.call("set_row", _TABLE_ROW - 1, 32)
    for row, (role, option, bad) in enumerate(
        zip(_ROLES, options, years, strict=True), _TABLE_ROW + 1
    ):
        entries = [
            (option.name, "shrink"),
            (option.stopped, "percent"),
            (1 - np.exp(-option.missed), "chance"),
            (three_digits(option.mean), "money"),
            *((year.shown, "money") for year in bad),
        ]
        page.put(row, 1, role, "ruled bold")
        for column, (value, style) in enumerate(entries, 2):
            absent = _NONE_IN_USE if (role, column) == (_ROLES[1], 2) else ""
            page.put(row, column, xl.IF(option.is_shown, value, absent), f"ruled {style}")


def _notes(page: Sheet, has_one_cost: Cell) -> None:
    losses = page.ref(_TABLE_ROW + 1, 6, _TABLE_ROW + len(_ROLES), 7)
    note = xl.IF(
        xl.COUNTIF(losses, DECLINED) > 0,
        "Note: for these inputs the sheet cannot work out that figure to within 2%. "
        "The report from sidesxl has it.",
        "Only one year in 20, or in 100, costs more than the amount shown, to within 2%.",
    )
    one_cost = (
        " Every missed attack costs the same here. To allow for a large one, give a range on Start."
    )
    page.put(
        _TABLE_ROW + len(_ROLES) + 1, 1, joined(note, xl.IF(has_one_cost, one_cost, "")), "note"
    )


def _message(page: Sheet, inputs: RiskInputs, is_live: Cell, choice: Cell, chosen: _Option) -> Cell:
    """The page's headline: the loss of one year in 20, or why there is none to show."""
    without, with_it = page.ref(_TABLE_ROW + 1, 6), page.ref(_TABLE_ROW + len(_ROLES), 6)

    def money(amount: Cell) -> Cell:
        return joined(currency_prefix(inputs.currency), xl.FIXED(amount, 0))

    name = page.ref(_TABLE_ROW + len(_ROLES), 2)
    finding = joined(
        *("The loss of one year in 20 is ", money(with_it), " with ", name),
        *(", and ", money(without), " with no detector."),
    )
    cases = [
        (~xl.IFERROR(inputs.is_ready, False), "Finish the inputs on Start to see the losses."),
        (~is_live, "Give attacks a year and costs in money to see the losses."),
        (
            ~chosen.is_shown & (choice == ""),
            "No detector is recommended. Pick one to see what it changes.",
        ),
        (~chosen.is_shown, "There are no figures for that name. Pick a detector from the list."),
    ]
    return first_of(*cases, otherwise=xl.IFERROR(finding, ""))


def _chart(
    page: Sheet, work: Sheet, options: list[_Option], years: list[list[BadYear]], currency: Cell
) -> None:
    first, last = _CURVE_ROW + 1, _CURVE_ROW + len(_CURVE_CHANCES)
    work.put(_CURVE_ROW - 1, _CURVE_COLUMN, "Is drawn")
    work.put(_CURVE_ROW, _CURVE_COLUMN, "Chance", "heading")
    for row, chance in enumerate(_CURVE_CHANCES, first):
        work.put(row, _CURVE_COLUMN, chance)
    series = []
    for number, (option, (common, rare)) in enumerate(zip(options, years, strict=True)):
        column, role = _CURVE_COLUMN + 1 + number, _ROLES[number]
        is_drawn = work.put(
            _CURVE_ROW - 1, column, xl.AND(option.is_shown, common.is_accurate, rare.is_accurate)
        )
        label = joined(f"{role}: ", xl.IF(option.is_shown, option.name, "none")) if number else role
        name = work.put(_CURVE_ROW, column, label, "heading")
        for row, chance in enumerate(_CURVE_CHANCES, first):
            year = common if chance >= 1 / _PERIODS[0] else rare
            work.put(
                row,
                column,
                xl.IF(is_drawn, year.loss_at(work.ref(row, _CURVE_COLUMN)), PARKED),
                "money",
            )
        columns = {
            "loss": work.ref(first, column, last),
            "chance": work.ref(first, _CURVE_COLUMN, last),
        }
        series.append(line(_CHART, name, columns, number))
    series.append(
        _one_in_20(work, work.ref(first, _CURVE_COLUMN + 1, last, _CURVE_COLUMN + len(_ROLES)))
    )
    # The currency stands in a cell, since LibreOffice does not keep a chart's titles up to date.
    page.put_band(_CHART_ROW - 1, (1, 7), in_currency(_CHART.title, currency), "section")
    page.call("set_row", _CHART_ROW - 2, 24)
    page.decorations.append(lambda sheet, book: _insert_chart(sheet, book, series))


def _one_in_20(work: Sheet, losses: Cell) -> dict[str, Any]:
    """A level line across the curves."""
    name = work.put(_LEVEL_ROW, _CURVE_COLUMN, f"One year in {_PERIODS[0]}", "heading")
    for row, loss in enumerate((0, xl.MAX(losses)), _LEVEL_ROW + 1):
        work.put_row(row, _CURVE_COLUMN, [1 / _PERIODS[0], loss])
    columns = {
        key: work.ref(_LEVEL_ROW + 1, column, _LEVEL_ROW + 2)
        for column, key in enumerate(("chance", "loss"), _CURVE_COLUMN)
    }
    return line(_CHART, name, columns, 0) | {"line": {"color": SOFT, "width": 0.75}}


def _insert_chart(sheet: Any, book: Any, series: list[dict[str, Any]]) -> None:
    chart = book.add_chart({"type": "scatter", "subtype": "straight"})
    for each in series:
        chart.add_series(each)
    font = {"size": 10, "color": SOFT, "bold": False}
    faint = {"visible": True, "line": {"color": "#e9ecef", "width": 0.5}}
    look = {
        "name_font": font,
        "num_font": font,
        "line": {"color": RULE},
        "major_gridlines": {"visible": True, "line": {"color": RULE, "width": 0.5}},
        "crossing": "min",
    }
    chart.set_x_axis(look | {"name": _CHART.x.label, "num_format": _AMOUNTS, "min": 0})
    scale = {"log_base": 10, "min": 1 / _PERIODS[-1], "max": 1, "minor_gridlines": faint}
    chart.set_y_axis(look | scale | {"name": _CHART.y.label, "num_format": "0%"})
    chart.set_title({"none": True})
    chart.set_legend({"position": "right"})
    chart.set_chartarea({"border": {"none": True}})
    chart.set_size({"width": 1080, "height": 20 * (_REGISTER_ROW - _CHART_ROW) - 8})
    sheet.insert_chart(_CHART_ROW - 1, 0, chart, {"description": _CHART.alt, "y_offset": 4})


def _register(page: Sheet, is_live: Cell, options: list[_Option], currency: Cell) -> None:
    page.put_band(_REGISTER_ROW, (1, 7), "For your risk register", "section")
    amounts = [
        "Inherent loss, average year",
        "Residual loss, average year",
        *(f"Residual loss, one year in {period}" for period in _PERIODS),
    ]
    headings = ["Likelihood in a year", *(in_currency(text, currency) for text in amounts)]
    page.put_row(_REGISTER_ROW + 1, 1, ["Risk", "Control"], "heading")
    page.put_row(_REGISTER_ROW + 1, 3, headings, "heading right")
    page.call("set_row", _REGISTER_ROW, 32)

    def of_control(column: int) -> Cell:
        chosen, none = (page.ref(_TABLE_ROW + row, column) for row in (len(_ROLES), 1))
        return xl.IF(options[-1].is_shown, chosen, none)

    entries = [
        (xl.IF(is_live, "An attack is missed", ""), ""),
        (of_control(2), "shrink"),
        (of_control(4), "chance"),
        (page.ref(_TABLE_ROW + 1, 5), "money"),
        *((of_control(column), "money") for column in (5, 6, 7)),
    ]
    for column, (value, style) in enumerate(entries, 1):
        page.put(_REGISTER_ROW + 2, column, value, f"boxed {style}")
    advice = (
        "Copy the row and paste it as values. "
        "Inherent means with no detector, and residual with the chosen one."
    )
    page.put(_REGISTER_ROW + 3, 1, advice, "note")
