"""Risk: what attacks may cost in a bad year, with no detector, today and with the chosen one."""

from dataclasses import dataclass
from typing import Any

from sidesxl.excel.formula.cell import Cell, first_of, joined, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import ACCENT, ALERT, FONT, RULE, SOFT
from sidesxl.excel.workbook.native_charts import PARKED, axis_options, gridlines, line
from sidesxl.excel.workbook.texts import (
    chance,
    filled,
    in_currency,
    money,
    three_digits,
    to_digits,
    whole_money,
)
from sidesxl.excel.workbook.validation import offer
from sidesxl.excel.workbook.workings.bad_years import PERIODS, BadYears, Losses
from sidesxl.excel.workbook.workings.drawn import FIRST
from sidesxl.excel.workbook.workings.frame import READY
from sidesxl.excel.workbook.workings.given import NAMES, number_of
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.excel.workbook.workings.sentences import LEADER, option_name
from sidesxl.present.charts import Axis, Chart
from sidesxl.present.verdict_words import BAD_YEAR, NO_LOSS, RARE_YEAR, ROUGH_DIGITS

_AMOUNTS = '[>=1000000000]#,##0.0,,,"bn";[>=1000000]0.0,,"m";#,##0'
_WIDTHS = (11.5, 17, 9.5, 12.5, 13, 13.7, 14)
_LAST = len(_WIDTHS)
_ACROSS = (1, _LAST)
_CHOICE_ROW, _TABLE_ROW, _APPETITE_ROW, _CHART_ROW, _REGISTER_ROW = 4, 7, 13, 17, 19
_CHART_POINTS = 250
_CHART = Chart(
    "The chance that a year costs more than each amount",
    "The chance that attacks cost more than each amount in a year, with no detector, today and "
    "with the chosen option. A line marks the risk appetite.",
    Axis("loss", "Loss in a year"),
    Axis("chance", "Chance of a greater loss", log=True, percent=True),
)


@dataclass(frozen=True)
class Risk:
    """The sheet Risk, and what Result repeats of it."""

    page: Sheet
    years: dict[str, BadYears]
    """For "No detector", "Today" and "Chosen"."""
    sentence: Cell
    """The chosen option's bad year in words, or empty text."""


def risk_sheet(judged: Judged, losses: Losses, figures: Figures) -> Risk:
    """The sheet Risk. Its sentences are worked out in `figures`."""
    note = "These are the losses from attacks alone. Prices and false alarms are left out."
    page = Sheet("Risk", "What attacks may cost in a bad year", note, ACCENT)
    # Beside the page, so that it is not printed.
    page.put(_CHOICE_ROW - 2, _LAST + 2, "Detector to show", "bold")
    choice = page.put(_CHOICE_ROW, _LAST + 2, None, "input text")
    page.names["detector_to_show"] = choice.text
    offer(page, choice, NAMES)
    hint = "Pick one for this page and for Result, or leave it empty for the first choice."
    page.put(_CHOICE_ROW + 2, _LAST + 2, hint, "note top wrap")
    picked = figures.add("Picked on Risk: no.", number_of(choice, judged.detectors["key"]))
    chosen = xl.IF(choice == "", FIRST, xl.IF(picked > 0, picked, ""))
    options = {
        "No detector": figures.add("No detector: no.", 0),
        "Today": judged.today.option,
        "Chosen": figures.add("Chosen: no.", xl.IF(READY, chosen, "")),
    }
    years = {role: losses.of(role, option) for role, option in options.items()}
    mine = years["Chosen"]
    name = figures.add("Its name", xl.IF(mine.is_known, option_name(judged, mine.option), ""))
    sentence = figures.add("Its bad year", xl.IF(mine.is_known, _bad_year(figures, mine, name), ""))
    cases = (
        (~READY, "Finish the inputs on Start to see the losses."),
        (~losses.is_live, "Give attacks a year and costs in money to see the losses."),
        (~mine.is_known, "There are no figures for that detector. Pick another from the list."),
    )
    page.put_across(_CHOICE_ROW + 2, _ACROSS, first_of(*cases, otherwise=sentence), "headline top")
    is_chosen = (choice != "") | (xl.N(LEADER) > 0)
    roles = ["No detector", "Today", xl.IF(is_chosen | ~READY, "Chosen", "Ranks first")]
    _table(page, judged, dict(zip(years, roles, strict=True)), years)
    page.put_across(_TABLE_ROW + 5, _ACROSS, _notes(losses), "note top")
    appetite = _appetite(page, figures, years, name)
    page.put_band(_CHART_ROW, _ACROSS, in_currency(_CHART.title), "section")
    _chart(page, figures, years, appetite)
    _register(page, losses.is_live)
    page.widths(*_WIDTHS, 3, 30)
    page.heights(24, 14, 1, 16, 1, 50, 30, *[18] * 4, 46, 18, 19, 4, 38, 18, _CHART_POINTS)
    page.heights(18, 42, 28, 14, start=_REGISTER_ROW)
    page.print_in_full(_REGISTER_ROW + 3, _LAST)
    return Risk(page, years, sentence)


def _bad_year(figures: Figures, year: BadYears, name: Cell) -> Cell:
    """The chance of a loss and its cost, and then the first rare year that has one."""
    common, rare = year.rare
    amount = figures.add("Its first rare year with a loss", xl.IF(common > 0, common, rare))
    period = xl.IF(common > 0, *PERIODS)
    in_words = figures.add("Its chance of a loss", chance(year.chance_of_a_loss))
    loss = money(year.cost_of_a_loss, ROUGH_DIGITS)
    worse = filled(f" {RARE_YEAR}", years=period, amount=whole_money(amount))
    return joined(
        filled(BAD_YEAR, option=name, chance=in_words, loss=loss), xl.IF(amount > 0, worse, "")
    )


def _table(page: Sheet, judged: Judged, roles: dict[str, Any], years: dict[str, BadYears]) -> None:
    amounts = ["One loss, about", "Average year", *(f"One year in {period}" for period in PERIODS)]
    headings = ["Chance of a loss", *map(in_currency, amounts)]
    page.put_row(_TABLE_ROW, 1, ["Option", "Detector"], "heading")
    page.put_row(_TABLE_ROW, 3, headings, "heading right")
    for row, (key, year) in enumerate(years.items(), _TABLE_ROW + 1):
        name = xl.IF(year.option == 0, "None", option_name(judged, year.option))
        entries = [
            (name, "shrink"),
            (chance(year.chance_of_a_loss), "right"),
            (to_digits(year.cost_of_a_loss, ROUGH_DIGITS), "money"),
            (three_digits(year.mean), "money"),
            *((xl.IF(loss > 0, loss, NO_LOSS), "money") for loss in year.rare),
        ]
        style = "ruled bold" if key == "Chosen" else "ruled"
        page.put(row, 1, roles[key], style)
        for column, (value, own) in enumerate(entries, 2):
            page.put(row, column, xl.IF(year.is_known, value, ""), f"{style} {own}")
    today, chosen, row = years["Today"], years["Chosen"], _TABLE_ROW + 4
    differ = today.is_known & chosen.is_known & (today.option != chosen.option)
    page.put_band(row, (1, 4), xl.IF(differ, "Change from today", ""), "tint")
    for column in range(5, _LAST + 1):
        after, before = (xl.N(page.ref(row - up, column)) for up in (1, 2))
        page.put(row, column, xl.IF(differ, after - before, ""), "tint change")


def _notes(losses: Losses) -> Cell:
    note = (
        "A loss is an attack that gets through. “One year in 20” is what only one year in 20 would "
        "exceed. All but the average allow for the size of the test, and for any ranges that you "
        "gave."
    )
    one_cost = (
        " Real losses vary, so the rare years are probably worse: give a range for the cost of a "
        "missed attack to see by how much."
    )
    return joined(note, xl.IF(losses.is_live & losses.have_one_cost, one_cost, ""))


def _appetite(page: Sheet, figures: Figures, years: dict[str, BadYears], name: Cell) -> Cell:
    """Ask for the risk appetite and say who keeps within it. Returns the amount, or 0."""
    row = _APPETITE_ROW + 1
    page.put_band(_APPETITE_ROW, _ACROSS, "Risk appetite", "section")
    page.put(row, 1, "The most that we can bear to lose in a year")
    typed = page.put(row, 4, None, "input typed")
    rule = {"validate": "decimal", "criteria": ">", "value": 0, "error_message": "Give an amount."}
    page.call("data_validation", page.address(typed), rule)
    page.put(row, 6, "to be passed only one year in ", "right")
    period = page.put(row, _LAST, PERIODS[0], "input typed")
    page.names |= {"risk_appetite": typed.text, "risk_appetite_years": period.text}
    page.call(
        "data_validation", page.address(period), {"validate": "list", "source": list(PERIODS)}
    )
    amount = figures.add("Risk appetite", xl.MAX(xl.N(typed), 0))
    is_rare = figures.add("It is for the rarer year", period == PERIODS[1])
    clauses = []
    for role, subject in (("Today", "Today"), ("Chosen", joined("With ", name))):
        year = years[role]
        loss = figures.add(f"{role}: loss of that year", xl.IF(is_rare, *reversed(year.rare)))
        side = xl.IF(loss > amount, "outside", "within")
        cost = xl.IF(loss > 0, joined("costs ", whole_money(loss)), f"has {NO_LOSS}")
        clause = joined(subject, " we are ", side, " it: such a year ", cost, ". ")
        clauses.append(figures.add(f"{role}: in words", xl.IF(year.is_known, clause, "")))
    both = joined(
        clauses[0], xl.IF(years["Today"].option == years["Chosen"].option, "", clauses[1])
    )
    finding = xl.IF(amount > 0, xl.TRIM(both), "No risk appetite has been stated.")
    cell = page.put_across(row + 2, _ACROSS, finding, "bold top")
    page.names["risk_appetite_finding"] = cell.text
    figures.add(
        "The chosen option is outside it", (amount > 0) & (loss > amount), "exceeds_appetite"
    )
    page.highlight(cell, Cell("exceeds_appetite"), {"font_color": ALERT["font_color"]})
    return amount


def _chart(page: Sheet, figures: Figures, years: dict[str, BadYears], appetite: Cell) -> None:
    series = [
        line(_CHART, page.ref(row, 1), {"loss": year.amounts, "chance": year.chances}, style)
        for row, (style, year) in enumerate(
            zip((11, 1, 0), years.values(), strict=True), _TABLE_ROW + 1
        )
    ]
    longest = xl.MAX(*(year.rare[-1] for year in years.values()))
    level = xl.IF(appetite > 0, appetite, PARKED)
    for label, losses, chances, colour in (
        (f"One year in {PERIODS[0]}", (0, longest), (1 / PERIODS[0],) * 2, SOFT),
        ("Risk appetite", (level, level), (1 / PERIODS[-1], 1), ALERT["font_color"]),
    ):
        columns = {}
        for key, ends in (("loss", losses), ("chance", chances)):
            top = figures.next_row
            for end in ends:
                figures.add(f"{label}: {key} to draw", end)
            columns[key] = figures.sheet.ref(top, figures.left + 1, top + 1)
        look = {"line": {"color": colour, "width": 0.75 if colour == SOFT else 1.5}}
        series.append(line(_CHART, label, columns, 0) | look)
    page.decorations.append(lambda sheet, book: _insert_chart(sheet, book, series))


def _insert_chart(sheet: Any, book: Any, series: list[dict[str, Any]]) -> None:
    chart = book.add_chart({"type": "scatter", "subtype": "straight"})
    for each in series:
        chart.add_series(each)
    ruled = {"major_gridlines": gridlines(RULE)}
    chart.set_x_axis(axis_options(_CHART.x) | ruled | {"num_format": _AMOUNTS})
    scale = {"min": 1 / PERIODS[-1], "minor_gridlines": gridlines(), "num_format": "0%"}
    chart.set_y_axis(axis_options(_CHART.y) | ruled | scale)
    chart.set_title({"none": True})
    chart.set_legend({"position": "top", "font": {"name": FONT["font_name"], "size": 9}})
    chart.set_chartarea({"border": {"none": True}})
    chart.set_size({"width": 7 * sum(_WIDTHS) + 25, "height": _CHART_POINTS / 0.75 - 8})
    sheet.insert_chart(_CHART_ROW, 0, chart, {"description": _CHART.alt, "y_offset": 4})


def _register(page: Sheet, is_live: Cell) -> None:
    page.put_band(_REGISTER_ROW, _ACROSS, "For your risk register", "section")
    amounts = [
        "Inherent loss, average year",
        "Residual loss, average year",
        *(f"Residual loss, one year in {period}" for period in PERIODS),
    ]
    headings = ["Chance in a year", *map(in_currency, amounts)]
    page.put_row(_REGISTER_ROW + 1, 1, ["Risk", "Control"], "heading")
    page.put_row(_REGISTER_ROW + 1, 3, headings, "heading right")
    chosen = [page.ref(_TABLE_ROW + 3, column) for column in range(1, _LAST + 1)]
    entries = [
        (xl.IF(is_live, "An attack gets through", ""), "wrap"),
        (chosen[1], "shrink"),
        (chosen[2], "right"),
        (page.ref(_TABLE_ROW + 1, 5), "money"),
        *((cell, "money") for cell in chosen[4:]),
    ]
    for column, (value, style) in enumerate(entries, 1):
        page.put(_REGISTER_ROW + 2, column, value, f"boxed {style}")
    advice = (
        "Copy the row and paste it as values. "
        "Inherent means with no detector, and residual with the chosen one."
    )
    page.put_across(_REGISTER_ROW + 3, _ACROSS, advice, "note top")
