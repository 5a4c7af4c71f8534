"""Cases: the cheapest option in other circumstances, for the break-evens and the Map."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import log

from sidesxl.evaluation.comparing.what_if import MAP_FACTORS, moved
from sidesxl.excel.formula.cell import Cell, of_ranges, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.workbook.workings.frame import OPTIONS, READY, TOP
from sidesxl.excel.workbook.workings.offers import OfferColumns, runners_of
from sidesxl.excel.workbook.workings.settings import Tunable
from sidesxl.stats.annual import Assumed, Exposure
from sidesxl.stats.formulas import TIE

_FARTHEST = log(1e6)
_DOUBLINGS, _STEPS = 8, 22
"""A search doubles its distance until the cheapest changes, then halves the gap."""
SEARCHES = [(axis, side) for axis in ("miss", "attacks") for side in (-1, 1)]
BreakEvens = dict[tuple[str, int], tuple[Exposure, Cell]]
"""By the figure that is moved, and whether down (-1) or up (1): the nearest situation in which
another option is the cheapest, and that option's number, or empty text if there is none."""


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
    among = _Runners(runners_of(offers, tunable, runs), tunable.in_use)
    grid = _map(among, assumed)
    steps = _searches(among, grid.next_column + 1, cheapest, assumed)
    return WhatIfCells(cheapest, _break_evens(steps, assumed.exposure), grid)


@dataclass(frozen=True)
class _Runners:
    """The offers of the options that can win, and whether any of those has several settings."""

    offers: OfferColumns
    have_settings: Cell

    def over(self, formula: Callable[[OfferColumns], Cell]) -> Cell:
        """A formula over the offers. It skips the settings' rows if none is used, for speed."""
        as_set = replace(self.offers, rows=OPTIONS)
        return xl.IF(self.have_settings, formula(self.offers), formula(as_set))


def _map(among: _Runners, assumed: Assumed) -> Grid:
    size, base_rate = len(MAP_FACTORS), assumed.stakes.base_rate
    grid = Grid(among.offers.sheet, TOP, size**2, left=8)
    across = grid.values("Attacks, as a factor", MAP_FACTORS.repeat(size).tolist())
    up = grid.values("Cost of a miss, as a factor", MAP_FACTORS.tolist() * size)
    is_possible = grid.where(READY, False).add_at_once("Is possible", across * base_rate < 1)
    _cheapest(grid, is_possible, moved(assumed.exposure, across, up), among, at_once=True)
    return grid


def _searches(among: _Runners, left: int, cheapest: Cell, assumed: Assumed) -> Grid:
    """A block of steps for each of SEARCHES."""
    exposure, base_rate = assumed.exposure, assumed.stakes.base_rate
    steps = Grid(among.offers.sheet, TOP, len(SEARCHES) * _STEPS, left)
    steps.values("Search", [axis for axis, _ in SEARCHES for _ in range(_STEPS)], "left", "axis")
    side = steps.values("Side", [side for _, side in SEARCHES for _ in range(_STEPS)])
    step = steps.values("Step", list(range(_STEPS)) * len(SEARCHES))
    live = steps.where(READY)
    distance, same, changed = (live.upcoming.after(n) for n in (0, 6, 7))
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
        at = xl.IFERROR(xl.MATCH(changed.at(last), distance.rows(first, last), 0), 0)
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
    table: Grid,
    applies: Cell,
    situation: Exposure,
    among: _Runners,
    at_once: bool = False,
) -> GridColumn:
    """Add four columns, the last with the cheapest option's number. The first of equals wins."""
    add = table.where(READY).add_at_once if at_once else table.where(READY).add
    situation = replace(
        situation,
        attacks=add("Attacks a year", situation.attacks, key="attacks"),
        miss=add("Cost of a miss", situation.miss, key="miss"),
    )
    live = table.where(applies)
    least = among.over(lambda offers: of_ranges(xl.MIN(offers.costs(situation))))
    least = live.add("Least cost of a detector", least)
    row = among.over(lambda offers: of_ranges(xl.MATCH(least, offers.costs(situation), 0)))
    owner = xl.INDEX(among.offers.owner, row)
    winner = xl.IF(situation.blind_cost <= least * (1 + TIE), 0, owner)
    return live.add("Cheapest no.", winner, key="cheapest")
