"""The tables of Result: the options, the threats, the bad years and the business case."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sidesxl.excel.formula.cell import Cell, first_of, joined, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook.pages.flow import Flow
from sidesxl.excel.workbook.pages.risk import Risk
from sidesxl.excel.workbook.texts import (
    chance,
    counted,
    figure,
    filled,
    money,
    percent,
    three_digits,
    to_digits,
    whole_money,
)
from sidesxl.excel.workbook.workings.bad_years import PERIODS
from sidesxl.excel.workbook.workings.drawn import is_to_be_chosen
from sidesxl.excel.workbook.workings.frame import KEPT, READY, TOP, pick, position
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.excel.workbook.workings.sentences import option_name
from sidesxl.model.environment import MAX_THREATS
from sidesxl.present.sections.summary import COST_PARTS
from sidesxl.present.verdict_words import (
    BUSINESS_CASE,
    MOST_MONTHS,
    NO_LOSS,
    PAYBACKS,
    ROUGH_DIGITS,
)
from sidesxl.rules.business_case import NEVER
from sidesxl.stats.annual import NO_LIMIT

ROWS, BAR_ROWS = 29, 15
"""The rows that the tables share, and the most that the options take of them."""
BARS = dict(zip(("prices", "alarms", "attacks"), COST_PARTS, strict=True))
CELLS = ("a", "b", "c", "d", "e", "f", "g", *BARS, "down", "up")
"""A line's seven cells on the page, and then the parts of its bar and of its interval."""
HEADING, RULED, LEADS, SMALL, SMALL_RULED = "heading", "ruled", "leads", "small", "small, ruled"
GUTTER = "\N{NO-BREAK SPACE}"
"""In a line's third cell, it leaves a gap between two tables that stand side by side."""
_SLOTS, _WEAKEST, _CASE_ROWS, _YEAR_ROWS = 11, 3, 7, 4
_BESIDE = 22
"""The first column of the working sheet that the lines leave free."""


def result_lines(figures: Figures, judged: Judged, lineup: Grid, risk: Risk) -> Flow:
    """List the lines. Spare rows go to the bad years, then to the options, then between tables."""
    flow, add = Flow(figures.sheet, 4, CELLS), figures.where(READY).add
    chosen, threats = risk.years["Chosen"], judged.threats.count
    listed = add("Options", xl.COUNT(lineup["option"].all) - (KEPT > 0))
    slots = add("Options that are shown", xl.MIN(listed, _SLOTS))
    weakest = [
        add(
            f"Weakest kind of rank {at + 1}",
            xl.IF(
                (threats == 0) & (xl.N(option) > 0),
                pick(judged.kinds.weakest_kind.name, option),
                "",
            ),
        )
        for at, option in enumerate(map(lineup["option"].at, range(_WEAKEST)))
    ]
    kinds = threats * chosen.is_known + sum(1 * (each != "") for each in weakest)
    kinds = add("Rows of threats or kinds", xl.IF(kinds > 0, kinds + 1, 0))
    left = add("Rows left", ROWS - _CASE_ROWS - kinds - 1 - (kinds > 0))
    has_years = add("The bad years fit", chosen.is_known & (left - slots > _YEAR_ROWS))
    left = add("Rows left after them", left - has_years * (_YEAR_ROWS + 1))
    stride = add("Rows for an option", xl.MIN(3, np.floor(xl.MIN(left, BAR_ROWS) / slots)))
    gaps = 1 + (kinds > 0) + has_years
    gap = add("Rows between tables", xl.MIN(1 + np.floor((left - stride * slots) / (gaps + 1)), 3))

    _options(flow, figures, judged, lineup, listed, stride)
    flow.add(gap * (kinds > 0))
    _threats(flow, add, judged, lineup, risk)
    flow.add(
        (kinds > 0) & (threats == 0), HEADING, a="The weakest kind of attack", f="Caught", g="Kind"
    )
    for at, kind in enumerate(weakest):
        option, of = lineup["option"].at(at), judged.kinds.weakest_kind
        caught = joined(pick(of.caught, option), " of ", pick(of.tried, option))
        flow.add(kind != "", RULED, a=lineup["name"].at(at), f=caught, g=kind)
    flow.add(gap * has_years)
    _bad_years(flow, judged, risk, has_years)
    flow.add(gap)
    _case_and_assumptions(flow, figures, judged, lineup, chosen.option)
    return flow


def _options(
    flow: Flow, figures: Figures, judged: Judged, lineup: Grid, listed: Cell, stride: Cell
) -> None:
    options, prices, assumed = judged.options, judged.prices, judged.basis.assumed
    slots = Grid(figures.sheet, TOP, _SLOTS, _BESIDE)
    slot = slots.values("Place on Result", range(1, _SLOTS + 1))
    # With too many options, the last place goes to having no detector.
    rank = xl.IF(slot > listed, 0, xl.IF(slot == _SLOTS, listed, slot))
    rank = slots.where(READY, 0).add("Its rank", rank)
    option = slots.where(rank > 0, 0).add("Its no.", lineup["option"].of(rank))
    is_known = slots.where(option > 0, False).add("Is measurable", lineup["is_known"].of(rank))
    is_tested = slots.where(is_known, False).add("Is tested", pick(options["is_tested"], option))
    has_a_cost = slots.where(is_known, False).add("Has a cost", lineup["has_a_cost"].of(rank))
    shown, known, costed = map(slots.where, (rank > 0, is_known, is_tested & has_a_cost))
    noise = pick(judged.seen.false_alarms, option)
    noise = xl.IF(assumed.has_time, noise, pick(options["alpha"], option))
    cost, low, high = (
        costed.add(heading, pick(each, option))
        for heading, each in (
            ("Cost", prices.costing.cost),
            ("Low", prices.low),
            ("High", prices.high),
        )
    )
    tried = known.add("Attacks tried", xl.N(pick(options["tried"], option)))
    caught = known.add("Caught", percent(pick(options["detection"], option), 2))
    size = joined("Caught ", caught, " of ", xl.IF(tried > 0, counted(tried, "attack"), "attacks"))
    line = {
        "a": shown.add(
            "Name", xl.IF(option > 0, option_name(judged, option), lineup["name"].of(rank))
        ),
        "b": shown.add("Finding", lineup["finding"].of(rank)),
        "c": known.add("Stopped", percent(pick(judged.stopped, option), 2)),
        "d": known.add(
            "False alarms", xl.IF(pick(options["has_noise"], option), three_digits(noise), "")
        ),
        "e": slots.where(option > 0).add("Price", pick(prices.yearly, option)),
        "f": shown.add("Cost, as shown", lineup["shown_cost"].of(rank)),
        **{key: shown.add(part, lineup[part].of(rank)) for key, part in BARS.items()},
        "down": costed.add("Down", cost - low),
        "up": costed.add("Up", high - cost),
    }
    small = {
        "a": slots.where(option > 0).add("Its test", xl.IF(is_tested, size, "Not tested")),
        "g": costed.add("Its interval", joined(figure(low), " to ", figure(high))),
    }
    leads = is_to_be_chosen(line["b"])
    look = shown.add("Look", xl.IF(leads, LEADS, xl.IF(stride == 1, RULED, "")))
    for at in range(_SLOTS):
        is_shown = rank.at(at) > 0
        if at == _SLOTS - 2:
            flow.add(listed > _SLOTS, RULED, a=joined(listed - at - 1, " more are on Start"))
            is_shown = is_shown & (listed <= _SLOTS)
        flow.add(is_shown, look.at(at), **{key: cell.at(at) for key, cell in line.items()})
        below = {key: cell.at(at) for key, cell in small.items()}
        flow.add(is_shown & (stride > 1), xl.IF(stride == 2, SMALL_RULED, SMALL), **below)
        flow.add(is_shown & (stride > 2), RULED)


def _threats(flow: Flow, add: Any, judged: Judged, lineup: Grid, risk: Risk) -> None:
    """Each threat against the chosen option, beside today and the best of the other detectors."""
    chosen, today, table = risk.years["Chosen"], risk.years["Today"], judged.threats.table
    first, second = (xl.N(lineup["option"].at(at)) for at in (0, 1))
    rival = add("The next best: no.", xl.IF(first == chosen.option, second, first))
    label, against = judged.detectors["label"], judged.against

    def caught(option: Cell, threat: int) -> Cell:
        tests = xl.N(against.of("tests", option, threat))
        return xl.IF(
            tests > 0, joined(against.of("caught", option, threat), " of ", tests), "no test"
        )

    flow.add(
        chosen.is_known & (judged.threats.count > 0),
        HEADING,
        a=joined("Threats, with ", pick(label, chosen.option)),
        b="Attacks a year",
        c="Caught",
        d="Stopped",
        e="Loss today",
        f="Loss with it",
        g=xl.IF(rival > 0, joined(pick(label, rival), " caught"), ""),
    )
    for at in range(MAX_THREATS):
        flow.add(
            chosen.is_known & (judged.threats.count > at),
            RULED,
            a=table["name"].at(at),
            b=joined(figure(table["attacks"].at(at)), " at ", money(table["miss"].at(at))),
            c=caught(chosen.option, at + 1),
            d=percent(against.of("stopped", chosen.option, at + 1), 2),
            e=xl.IF(today.is_known, three_digits(against.of("cost", today.option, at + 1)), ""),
            f=three_digits(against.of("cost", chosen.option, at + 1)),
            g=xl.IF(rival > 0, caught(rival, at + 1), ""),
        )


def _bad_years(flow: Flow, judged: Judged, risk: Risk, fits: Cell) -> None:
    common, rare = (f"1 year in {period}" for period in PERIODS)
    flow.add(
        fits,
        HEADING,
        a="What attacks may cost",
        b="Chance of a loss",
        d="Average",
        e=common,
        f=rare,
        g="One loss costs about",
    )
    none, today, chosen = risk.years.values()
    for prefix, year, applies in (
        ("", none, today.option != 0),
        ("Today: ", today, True),
        ("", chosen, chosen.option != today.option),
    ):
        common_loss, rare_loss = (xl.IF(loss > 0, loss, NO_LOSS) for loss in year.rare)
        flow.add(
            fits & year.is_known & applies,
            RULED,
            a=joined(prefix, pick(judged.detectors["label"], year.option)),
            b=chance(year.chance_of_a_loss),
            d=three_digits(year.mean),
            e=common_loss,
            f=rare_loss,
            g=money(year.cost_of_a_loss, ROUGH_DIGITS),
        )


def _case_and_assumptions(
    flow: Flow, figures: Figures, judged: Judged, lineup: Grid, chosen: Cell
) -> None:
    """Add the business case, with the assumptions beside it.

    If the chosen option is today's, the case is made for the best other one.
    """
    add, today, years = figures.where(READY).add, judged.today, judged.prices.contract.years
    ranks = judged.work.column(
        "Rank, if it can make a case",
        xl.IF(today.has_a_case & judged.decision.runs, judged.decision.rank, NEVER),
    )
    other = xl.IF(xl.MIN(ranks.all) < NEVER, judged.work.row_of_least(ranks), 0)
    option = add("The case is for: no.", xl.IF(pick(today.has_a_case, xl.N(chosen)), chosen, other))
    has_a_case = add("There is a case", option > 0)
    case = {}
    for key, label in BUSINESS_CASE.items():
        value = add(
            label.format(years="the contract"), xl.N(pick(getattr(today.case, key), option))
        )
        # Prices are known exactly, and the rest are estimates.
        size = abs(value) if key in ("setup", "extra_price") else three_digits(abs(value))
        text = joined(xl.IF(value < 0, "\N{MINUS SIGN}", ""), whole_money(size))
        case[key] = (
            filled(label, years=counted(years, "year")),
            _payback(value) if key == "payback_years" else text,
        )
    dated = judged.basis.typed["report.assumed_on"]
    flow.add(
        1,
        HEADING,
        a=xl.IF(has_a_case, "The case against today, for", ""),
        b=xl.IF(has_a_case, pick(judged.detectors["label"], option), ""),
        c=GUTTER,
        f="Assumed",
        g=xl.IF(dated == "", "", joined("on ", dated)),
    )
    assumptions = list(_assumptions(judged))
    table = Grid(figures.sheet, TOP + _SLOTS + 2, len(assumptions), _BESIDE)
    conditions, values, labels = zip(*assumptions, strict=True)
    applies = table.values("Is assumed", [xl.IF(READY, each, False) for each in conditions])
    value = table.values("Figure", [xl.IF(applies, each, "") for each in values])
    words = table.values("What it is", [xl.IF(applies, each, "") for each in labels])
    so_far = table.values(
        "Assumptions so far", [xl.COUNTIF(applies.rows(0, at), True) for at in range(table.rows)]
    )
    for number, (left, amount) in enumerate(case.values(), 1):
        at = add(f"Assumption {number}", position(so_far.all == number))
        flow.add(
            1,
            RULED,
            a=xl.IF(has_a_case, left, ""),
            b=xl.IF(has_a_case, amount, ""),
            c=GUTTER,
            f=xl.IF(at > 0, value.of(at), ""),
            g=xl.IF(at > 0, words.of(at), ""),
        )


def _payback(years: Cell) -> Cell:
    months = -np.floor(1e-9 - 12 * years)
    time = xl.IF(
        months > MOST_MONTHS,
        joined(to_digits(years, 2), " years"),
        joined(months, xl.IF(months == 1, " month", " months")),
    )
    return first_of(
        (years >= NEVER, PAYBACKS["never"]),
        (years == 0, PAYBACKS["at_once"]),
        otherwise=filled(PAYBACKS["later"], time=time),
    )


def _assumptions(judged: Judged) -> Iterator[tuple[Any, Any, Any]]:
    """Whether each applies, its figure, and the words after it. The page shows the first six."""
    basis, assumed = judged.basis, judged.basis.assumed
    exposure, numbers, has_money = assumed.exposure, basis.numbers, assumed.has_money
    yield assumed.has_time, figure(exposure.attacks), "attacks a year"
    yield (
        ~assumed.has_time,
        joined("1 in ", figure(1 / assumed.stakes.base_rate)),
        "events is an attack",
    )
    varies = (judged.threats.count > 0) | (numbers["environment.loss_range.0"] > 0)
    yield (
        has_money,
        money(assumed.miss_cost),
        xl.IF(varies, "a miss, on average", "a missed attack"),
    )
    yield has_money, whole_money(assumed.false_alarm_cost), "a false alarm"
    yield ~has_money, figure(assumed.gross_cost_ratio), "false alarms to a miss"
    yield exposure.capacity < NO_LIMIT, figure(exposure.capacity), "alerts can be read a day"
    late = judged.work.column("Share alerted late", judged.seen.late)
    is_late = xl.MAX(late.all) > 0
    yield is_late, percent(numbers["environment.late_saves"]), "saved by a late alert"
    years, discount = numbers["environment.contract_years"], numbers["environment.discount_rate"]
    yield discount > 0, percent(discount), "discount rate"
    yield has_money & (exposure.caught > 0), whole_money(exposure.caught), "a caught attack"
    yield years > 0, figure(years), xl.IF(years == 1, "contract year", "contract years")
