"""Cases: each option at each setting, and the cheapest of them in other circumstances.

Those give the break-evens and the Map.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import log

import numpy as np

from sidesxl.evaluation.comparing.what_if import MAP_FACTORS, moved
from sidesxl.excel.formula.cell import Cell, of_ranges, place_of, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.workings.frame import FAR, KEPT, READY, TOP, working_sheet
from sidesxl.excel.workbook.workings.refusals import GivenInCells
from sidesxl.excel.workbook.workings.settings import Tunable
from sidesxl.rules.costing import Costing
from sidesxl.stats.annual import Assumed, Exposure
from sidesxl.stats.formulas import DAYS_A_YEAR, TIE

_FARTHEST = log(1e6)
_DOUBLINGS, _STEPS = 8, 22
"""A search doubles its distance until the cheapest changes, then halves the gap."""
SEARCHES = [(axis, side) for axis in ("miss", "attacks") for side in (-1, 1)]
BreakEvens = dict[tuple[str, int], tuple[Exposure, Cell]]
"""By the figure that is moved, and whether down (-1) or up (1): the nearest situation in which
another option is the cheapest, and that option's number, or empty text if there is none."""
_OWNER, _BLOCKED, _ALERTED, _LATE, _BY_DAY, _BY_EVENT, _CHARGE, _BARRED = range(1, 9)
"""The list's columns. False alarms are a day's, or a share of the clean events; the other is 0."""


@dataclass(frozen=True)
class OfferColumns:
    """The first `rows` rows of the list on Cases."""

    sheet: Sheet
    options: int
    rows: int
    have_settings: Cell
    only_runners: bool = False
    """Whether the options that cannot win are left out."""

    def _column(self, number: int) -> Cell:
        return self.sheet.ref(TOP, number, TOP + self.rows - 1).spreading

    @property
    def owner(self) -> Cell:
        """The number of the option that each row belongs to."""
        return self._column(_OWNER)

    def costs(self, situation: Exposure, late_gain: Cell | None = None) -> Cell:
        """Each row's cost a year in a situation. A row that is not on offer costs FAR.

        This is `Effect.cost_in`, with no IF. `late_gain` is how much more a late catch saves.
        """
        alerted, charge = self._column(_ALERTED), self._column(_CHARGE)
        if late_gain is not None:
            alerted = alerted + late_gain * self._column(_LATE)
        if self.only_runners:
            charge = charge + self._column(_BARRED)
        false_alarms = self._column(_BY_DAY) + self._column(_BY_EVENT) * situation.clean
        load = situation.alerts(alerted, false_alarms) / situation.capacity
        stake = situation.at_stake
        if_all_read = DAYS_A_YEAR * situation.false_alarm * false_alarms - stake * alerted
        unguarded = situation.attacks * situation.miss - stake * self._column(_BLOCKED)
        return charge + unguarded + if_all_read / (1 + (load > 1) * (load - 1))

    def over(self, formula: Callable[["OfferColumns"], Cell]) -> Cell:
        """A formula over the list, which skips the settings' rows if none is used, for speed."""
        return xl.IF(self.have_settings, formula(self), formula(replace(self, rows=self.options)))

    def least_of(self, option: Cell, situation: Exposure, late_gain: Cell | None = None) -> Cell:
        """An option's cost at its cheapest setting in a situation."""
        return of_ranges(xl.MIN(self.costs(situation, late_gain) + FAR * (self.owner != option)))


def _stack(sheet: Sheet, column: int, heading: str, tunable: Tunable, *parts: Cell) -> None:
    """A column of the list, from a formula over the options and one over their settings."""
    options, rows = tunable.options.rows, tunable.table.rows
    sheet.put(TOP - 1, column, heading, "heading right")
    for top, size, formula in zip((TOP, TOP + options), (options, rows), parts, strict=True):
        sheet.put_array(top, column, (size, 1), xl.IF(READY, formula, ""))


def offers_of(
    tunable: Tunable, given: GivenInCells, costing: Costing, charge: Cell
) -> OfferColumns:
    """Start the sheet Cases with the list of every option at each of its settings."""
    sheet, options, settings = working_sheet("Cases"), tunable.options, tunable.table
    detectors, effect, clean = given.detectors, costing.effect, given.assumed.exposure.clean
    keeps = given.stored.of("keeps_its_setting", False)
    is_free = (detectors["detector.threshold"] == "") * (1 - keeps)
    live = options.where(READY, 0)
    fixed = live.add("Price, set-up and false blocks", charge + costing.false_blocks)
    blocked, late = live.add("Share blocked", effect.blocked), live.add("Share late", effect.late)
    short = live.add("Share caught that stops nothing", options["hidden"] + options["shortfall"])
    is_free = tunable.of_owner("Its threshold is free", options.add("Threshold is free", is_free))
    hidden, can_meet, by_event, price = (
        tunable.of_owner(heading, column).spread
        for heading, column in {
            "Share caught that stops nothing": short,
            "Some setting meets the limits": options["can_meet"],
            "False alarms follow the traffic": options["is_by_event"],
            "Price and set-up": fixed,
        }.items()
    )
    allowed = is_free.all * (
        can_meet * settings["meets"].all + (1 - can_meet) * settings["usable"].all
    )
    alpha, noise = settings["alpha"].all, effect.false_alarms.all
    follows = options["is_by_event"].all
    columns = {
        "Detector no.": (options["row"].all, settings["owner"].all),
        "Share blocked": (blocked.all, 0 * alpha),
        "Share alerted": (effect.alerted.all, np.maximum(1 - settings["gamma"].all - hidden, 0)),
        "Share late": (late.all, 0 * alpha),
        "False alarms a day": (noise * (1 - follows), alpha * clean * (1 - by_event)),
        "Or as a share of the clean events": (noise * follows / clean, alpha * by_event),
        "Price and set-up, if on offer": (
            fixed.all + FAR * (1 - detectors["is_present"].all),
            price + FAR * (1 - allowed),
        ),
    }
    for column, (heading, parts) in enumerate(columns.items(), _OWNER):
        _stack(sheet, column, heading, tunable, *parts)
    return OfferColumns(sheet, options.rows, options.rows + settings.rows, tunable.in_use)


@dataclass(frozen=True)
class WhatIfCells:
    """The cheapest option's number, and where another option would take its place."""

    cheapest: Cell
    break_evens: BreakEvens
    map: Grid
    """A row for each cell of the Map, with the columns attacks, miss and cheapest."""


def what_if(
    offers: OfferColumns, tunable: Tunable, runs: GridColumn, cheapest: Cell, assumed: Assumed
) -> WhatIfCells:
    """Add the Map's cells and the break-evens to Cases, among the options that can win."""
    runs = tunable.options.where(READY, 0).add("Runs in the verdict", 1 * runs)
    barred = (FAR * (1 - column.all) for column in (runs, tunable.of_owner("Runs", runs)))
    _stack(offers.sheet, _BARRED, "Barred", tunable, *barred)
    among = replace(offers, only_runners=True)
    grid = _map(among, assumed)
    steps = _searches(among, grid.next_column + 1, cheapest, assumed)
    return WhatIfCells(cheapest, _break_evens(steps, assumed.exposure), grid)


def _map(among: OfferColumns, assumed: Assumed) -> Grid:
    size, base_rate = len(MAP_FACTORS), assumed.stakes.base_rate
    grid = Grid(among.sheet, TOP, size**2, left=_BARRED + 2)
    across = grid.values("Attacks, as a factor", MAP_FACTORS.repeat(size).tolist())
    up = grid.values("Cost of a miss, as a factor", MAP_FACTORS.tolist() * size)
    is_possible = grid.where(READY, False).add_at_once("Is possible", across * base_rate < 1)
    _cheapest(grid, is_possible, moved(assumed.exposure, across, up), among, at_once=True)
    return grid


def _searches(among: OfferColumns, left: int, cheapest: Cell, assumed: Assumed) -> Grid:
    """A block of steps for each of SEARCHES."""
    exposure, base_rate = assumed.exposure, assumed.stakes.base_rate
    steps = Grid(among.sheet, TOP, len(SEARCHES) * _STEPS, left)
    steps.values("Search", [axis for axis, _ in SEARCHES for _ in range(_STEPS)], "left", "axis")
    side = steps.values("Side", [side for _, side in SEARCHES for _ in range(_STEPS)])
    step = steps.values("Step", list(range(_STEPS)) * len(SEARCHES))
    live = steps.where(READY)
    distance, same, changed = (live.upcoming.after(n) for n in (0, 7, 8))
    onward = xl.IF(
        changed.above == "", xl.MIN(2 * same.above, _FARTHEST), (same.above + changed.above) / 2
    )
    first = _FARTHEST / 2**_DOUBLINGS
    live.add("Distance, on a log scale", xl.IF(step == 0, first, onward), key="distance")
    factor = live.add("Factor", xl.EXP(side * distance))
    of_attacks = steps["axis"] == "attacks"
    # Multiplying the odds keeps a base rate below 1.
    attacks = xl.IF(of_attacks, factor / (1 - base_rate + base_rate * factor), 1)
    winner = _cheapest(steps, READY, moved(exposure, attacks, xl.IF(of_attacks, 1, factor)), among)
    holds = winner == cheapest
    live.add("Farthest with no change", xl.IF(holds, distance, xl.IF(step == 0, 0, same.above)))
    nearest = xl.IF(holds, xl.IF(step == 0, "", changed.above), distance)
    live.add("Nearest with a change", nearest, key="changed")
    return steps


def _break_evens(steps: Grid, exposure: Exposure) -> BreakEvens:
    """From each search, the nearest step at which another option was the cheapest."""
    distance, changed = steps["distance"], steps["changed"]
    figures, found = Figures(steps.sheet, TOP, left=steps.next_column + 1).where(READY), {}
    for number, search in enumerate(SEARCHES):
        first, last = number * _STEPS, (number + 1) * _STEPS - 1
        at = place_of(changed.at(last), distance.rows(first, last))
        at = figures.add(f"{search[0].capitalize()}, {search[1]:+}: step", at)
        there = {
            key: figures.add(
                key.capitalize(), xl.IF(at > 0, xl.INDEX(steps[key].rows(first, last), at), "")
            )
            for key in ("attacks", "miss", "cheapest")
        }
        situation = replace(exposure, attacks=there["attacks"], miss=there["miss"])
        found[search] = situation, there["cheapest"]
    return found


def _cheapest(
    table: Grid, applies: Cell, situation: Exposure, among: OfferColumns, at_once: bool = False
) -> GridColumn:
    """Add five columns, the last with the cheapest option's number. The first of equals wins."""
    add = table.where(READY).add_at_once if at_once else table.where(READY).add
    situation = replace(
        situation,
        attacks=add("Attacks a year", situation.attacks, key="attacks"),
        miss=add("Cost of a miss", situation.miss, key="miss"),
    )
    live, blind = table.where(applies), add("Cost with no detector", situation.blind_cost)
    least = among.over(lambda offers: of_ranges(xl.MIN(offers.costs(situation))))
    least = live.add("Least cost of a detector", least)
    row = among.over(lambda offers: of_ranges(xl.MATCH(least, offers.costs(situation), 0)))
    owner = xl.INDEX(among.owner, row)
    winner = xl.IF((KEPT == 0) & (blind <= least * (1 + TIE)), 0, owner)
    return live.add("Cheapest no.", winner, key="cheapest")
