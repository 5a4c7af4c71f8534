"""RiskSteps: the bad years of having no detector, of today and of the chosen option."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np

from sidesxl.excel.formula.cell import Cell, as_array, as_cell, between, xl
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.native_charts import PARKED
from sidesxl.excel.workbook.texts import to_digits
from sidesxl.excel.workbook.workings.frame import READY, TOP, pick
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.model.environment import MAX_THREATS
from sidesxl.present.verdict_words import ROUGH_DIGITS
from sidesxl.stats.annual import loss_sigma
from sidesxl.stats.formulas import Values
from sidesxl.stats.ladder import CAPS, FIXED_COST, RUNGS, Year, chance_of_any, climbed
from sidesxl.stats.losses import dispersion, share_through

PERIODS = (20, 100)
_STEPS_ROW, _WIDTH = 50, 7
"""Each ladder's figures start in this row, and it takes so many columns."""
_TOPS = {CAPS: 85, RUNGS + 1: 130}
"""The first row of the columns of each length. The rows below the longer ones must stay empty."""


@dataclass(frozen=True)
class BadYears:
    """One option's losses from attacks. The other cells mean nothing unless it is known."""

    option: Cell
    is_known: Cell
    mean: Cell
    chance_of_a_loss: Cell
    cost_of_a_loss: Cell
    rare: tuple[Cell, ...]
    """The loss of one year in each of PERIODS, as it is printed."""
    amounts: Cell
    chances: Cell
    """Two columns for a chart: the chance that a year costs more than each amount."""


class _InCells:
    """The protocol `ladder.Rungs` on a sheet.

    Places run up the sheet, so that SUMPRODUCT pairs each loss with the rest of the year.
    """

    rungs = RUNGS

    def __init__(self, sheet: Sheet, left: int, heading: str) -> None:
        self._sheet, self._left, self._rows = sheet, left, count(_STEPS_ROW)
        self._free = {last: count(left) for last in _TOPS}
        self._columns: dict[str, tuple[int, int]] = {}
        sheet.put(_STEPS_ROW - 1, left, heading, "heading")

    def step(self, label: str, value: Values) -> Cell:
        row = next(self._rows)
        if (row, 1) not in self._sheet.cells:  # Ladders side by side share their labels.
            self._sheet.put(row, 1, label)
        return self._sheet.put(row, self._left, value, array=as_cell(value).spreads)

    def column(self, label: str, last: int, entry: Callable[[Values], Values]) -> Cell:
        return self.put_column(label, last, entry(self._sheet.ref(*_span(last, 1)).spreading))

    def put_column(self, label: str, last: int, formula: Cell, rows: int = 0) -> Cell:
        """Add one array formula. The row above it stays empty, to stand for a place beyond it."""
        at = next(self._free[last])
        self._sheet.put(_TOPS[last] - 2, at, label, "heading")
        area = self._sheet.put_array(_TOPS[last], at, (rows or last + 1, 1), formula)
        self._columns[area.text] = last, at
        return area.spreading

    def before(self, column: Values, place: Values, by: Values) -> Cell:
        last, at = self._columns[column.text]
        top, _, bottom = _span(last, at)
        if isinstance(by, int):
            return self._sheet.ref(top + by, at, bottom + by).spreading
        padded = self._sheet.ref(top, at, bottom + last + 1)
        moved = between(xl.INDEX(padded, by + 1), xl.INDEX(padded, by + last + 1))
        return as_array(moved).spreading

    def weighted(self, of_threats: Values, weights: Values) -> Cell:
        return xl.MMULT(of_threats, xl.TRANSPOSE(weights))

    def most(self, values: Values) -> Cell:
        return xl.MAX(values)

    def total(self, values: Values) -> Cell:
        return xl.SUM(values)

    def recursion(self, first: Values, q0: Values, q: Values, b: Values) -> Cell:
        sheet, top, at = self._sheet, _TOPS[RUNGS + 1], next(self._free[RUNGS + 1])
        sheet.put(top - 2, at, "G, from no rung down", "heading")
        sheet.put(top, at, first)
        for n in range(1, RUNGS + 1):
            of_q, of_b = (
                sheet.ref(top + RUNGS + 1 - n, self._columns[each.text][1], top + RUNGS)
                for each in (q, b)
            )
            sheet.put(
                top + n, at, xl.SUMPRODUCT(sheet.ref(top, at, top + n - 1), of_b / n - of_q) / q0
            )
        return sheet.ref(top, at, top + RUNGS).spreading

    def at(self, totals: Values, place: Values) -> Cell:
        return xl.INDEX(totals, place + 1).single


def _span(last: int, column: int) -> tuple[int, int, int]:
    return _TOPS[last], column, _TOPS[last] + last


class Losses:
    """Writes each option's bad years on a sheet. Stand-ins keep unfinished inputs from errors."""

    def __init__(self, sheet: Sheet, judged: Judged) -> None:
        self._sheet, self._judged, self._rows = sheet, judged, count(TOP)
        self._ladders = count(2, _WIDTH)
        sheet.widths(44)
        sheet.put_row(
            TOP - 1, 1, ["Figure", *(f"Threat {k + 1}" for k in range(MAX_THREATS))], "heading"
        )
        for last, top in _TOPS.items():
            sheet.put(top - 2, 1, "Place", "heading")
            for place in range(last + 1):
                sheet.put(top + last - place, 1, place)
        basis, threats = judged.basis, judged.threats
        exposure, numbers = basis.assumed.exposure, basis.numbers
        self.is_live = self._add(
            "There are costs in money", xl.IF(READY, basis.assumed.has_money, False)
        )

        def sigma(key: str) -> Cell:
            low, high = numbers[f"{key}.0"], numbers[f"{key}.1"]
            return xl.IF(self.is_live & (low > 0), loss_sigma(low, high), 0)

        of_attacks = sigma("ranges.attacks_per_year") + sigma("ranges.base_rate")
        self._of_attacks = self._add("Spread of the attacks a year", of_attacks)
        unsure = self._add("Spread of a miss's mean cost", sigma("ranges.miss_cost"))
        self._caught_cost = self._add(
            "Cost of a caught attack", xl.IF(self.is_live, exposure.caught, 0)
        )

        def of_threats(
            label: str, own: Callable[[int], Cell], alone: Cell, spare: int | None
        ) -> Cell:
            """With no threats the first column has all attacks. Spare ones may copy the first."""
            first = self._sheet.ref(row := next(self._rows), 2)
            cells = [
                xl.IF(
                    self.is_live & (k < threats.count),
                    own(k),
                    (first if spare is None else spare) if k else alone,
                )
                for k in range(MAX_THREATS)
            ]
            return self._across(label, cells, row)

        table = threats.table
        self._attacks = of_threats(
            "Attacks a year", table["attacks"].at, xl.IF(self.is_live, exposure.attacks, 0), 0
        )
        self._miss = of_threats(
            "Mean cost of a miss", table["miss"].at, xl.IF(self.is_live, exposure.miss, 1), None
        )
        own = of_threats(
            "Spread of its cost",
            lambda k: loss_sigma(table["low"].at(k), table["high"].at(k)),
            sigma("environment.loss_range"),
            None,
        )
        in_all = np.maximum((own**2 + unsure**2) ** 0.5, FIXED_COST)
        self._sigma = self._at_once("Spread of a miss", in_all)
        self._log_median = self._at_once(
            "Logarithm of its median", np.log(self._miss) - self._sigma**2 / 2
        )
        self.have_one_cost = self._add(
            "Every miss costs the same", xl.MAX(self._sigma) <= FIXED_COST
        )

    def _add(self, label: str, value: Values, array: bool = False) -> Cell:
        self._sheet.put(row := next(self._rows), 1, label)
        return self._sheet.put(row, 2, value, array=array)

    def _across(self, label: str, cells: list[Cell], row: int) -> Cell:
        self._sheet.put_row(row, 1, [label, *cells])
        return self._sheet.ref(row, 2, row, 1 + MAX_THREATS).spreading

    def _at_once(self, label: str, formula: Cell) -> Cell:
        self._sheet.put(row := next(self._rows), 1, label)
        return self._sheet.put_array(row, 2, (1, MAX_THREATS), formula).spreading

    def of(self, role: str, option: Cell) -> BadYears:
        """Work out the losses of the option that has this number, or of none for empty text."""
        judged, add = self._judged, self._add
        is_known = xl.IF(
            self.is_live & xl.ISNUMBER(option), pick(judged.options["is_measurable"], option), False
        )
        is_known = add(f"{role}: is known", is_known)
        stopped = add("Share stopped", xl.IF(is_known, pick(judged.stopped, option), 0))
        trials = add("Effective trials", xl.IF(is_known, pick(judged.trials, option), 0))
        shares = [
            xl.IF(
                is_known & (k <= judged.threats.count),
                share_through(
                    *(judged.against.of(key, option, k) for key in ("stopped", "trials"))
                ),
                share_through(stopped, trials),
            )
            for k in range(1, MAX_THREATS + 1)
        ]
        through = self._across("Share that gets through", shares, next(self._rows))
        missed = self._at_once("Missed attacks a year", self._attacks * through)
        d = add("Dispersion", dispersion(stopped, trials, self._of_attacks))
        all_missed = xl.SUM(missed).single
        caught = add("Caught attacks a year", xl.MAX(xl.SUM(self._attacks) - all_missed, 0))
        year = Year(missed, self._log_median, self._sigma, d, caught, self._caught_cost)
        rare = []
        for period in PERIODS:
            work = _InCells(self._sheet, next(self._ladders), f"{role}, one year in {period}")
            ladder = climbed(year, 1 / period, work)
            # The result keeps four digits, and its pages round those.
            loss = work.step("To four digits", to_digits(ladder.loss, 4))
            rare.append(work.step("As printed", to_digits(loss, ROUGH_DIGITS)))
        rungs = RUNGS + 1 - self._sheet.ref(_TOPS[RUNGS + 1], 1, _TOPS[RUNGS + 1] + RUNGS).spreading
        amount = ladder.foot + rungs * ladder.stride
        amounts = xl.IF(is_known, xl.IF(amount < loss, amount, loss), PARKED)
        chances = np.maximum(1 - ladder.totals, 1 / PERIODS[-1])
        parts, weights = judged.prices.parts, missed + 1e-100
        return BadYears(
            option,
            is_known,
            add(
                "Average year",
                xl.IF(is_known, pick(parts.missed, option) + pick(parts.caught, option), 0),
            ),
            add("Chance of a loss", chance_of_any(all_missed, d)),
            add("Cost of one", xl.SUMPRODUCT(weights * self._miss) / xl.SUMPRODUCT(weights)),
            tuple(rare),
            work.put_column("Amount to draw", RUNGS + 1, amounts, RUNGS + 1),
            work.put_column("Chance to draw", RUNGS + 1, chances, RUNGS + 1),
        )
