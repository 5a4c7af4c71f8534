"""What the attacks and days that two detectors shared say about their difference."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid, GridColumn, spanning
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.workings.attack_rows import MISSED, NOT_RUN
from sidesxl.excel.workbook.workings.daily import Daily
from sidesxl.excel.workbook.workings.frame import KEPT, READY, TOP, pick
from sidesxl.excel.workbook.workings.stored import Stored
from sidesxl.excel.workbook.workings.weighing import Spread, Weighed
from sidesxl.model.performance import UNPAIRED, Paired
from sidesxl.readers.study import layout
from sidesxl.rules.costing import catch_margin
from sidesxl.stats.bursts import (
    FEWEST_DAYS,
    Totals,
    difference_margin,
    likeness_of_a_difference,
    unseen_share,
)


class Matrices:
    """Writes matrices one under another. The first of a pair has a row, and the second a column."""

    def __init__(self, sheet: Sheet, options: int, top: int = TOP) -> None:
        self.sheet, self._top, self._options = sheet, top, options

    def _new(self, heading: str) -> int:
        top, numbers = self._top, range(self._options)
        self.sheet.put(top - 2, 1, heading, "bold")
        self.sheet.put_row(top - 1, 1, ["No.", *(f"No. {n}" for n in numbers)], "heading right")
        for number in numbers:
            self.sheet.put(top + number, 1, number)
        self._top += self._options + 3
        return top

    def at_once(self, heading: str, formula: Cell, first: int = 0) -> Cell:
        """Add a matrix from one array formula, over the options from `first` on."""
        size = (self._options - first,) * 2
        return self.sheet.put_array(self._new(heading) + first, 2 + first, size, formula)

    def of_pairs(self, heading: str, entries: dict[tuple[int, int], Cell]) -> Cell:
        """Add a matrix of these entries, with UNPAIRED for every other pair."""
        top, numbers = self._new(heading), range(self._options)
        for first in numbers:
            row = [entries.get((first, second), UNPAIRED) for second in numbers]
            self.sheet.put_row(top + first, 2, row)
        return self.sheet.ref(top, 2, top + self._options - 1, 1 + self._options)


@dataclass(frozen=True)
class Pairs:
    """The margins of each pair of options, and matrices of the attacks that two detectors met."""

    margins: Paired
    only_first: Cell
    """The attacks that the first caught and the second missed."""
    shared: Cell


def pairs_of(
    detectors: Grid, options: Grid, weighed: Weighed, stored: Stored, clean: Cell
) -> Pairs:
    """Write a row for each pair below `weighed`. `clean` is the clean events of a day."""
    above, scored = weighed.by_threat, weighed.weighing.scored
    pairs = list(combinations(range(1, detectors.rows), 2))
    table = Grid(above.sheet, above.top + above.rows + 3, len(pairs))
    above.sheet.put(table.top - 2, 1, "Each pair of options", "bold")
    above.sheet.heights(62, start=table.top - 1)
    first, second = (
        table.values(heading, numbers)
        for heading, numbers in zip(("First", "Second"), zip(*pairs, strict=True), strict=True)
    )
    matrices = Matrices(table.sheet, detectors.rows, table.top + table.rows + 3)

    def matrix(heading: str, which: int, margins: list[GridColumn], unit: Any) -> Cell:
        entries = {}
        for row, (a, b) in enumerate(pairs):
            for (i, j), margin in zip(((a, b), (b, a)), margins, strict=True):
                entries[i, j] = margin.at(row)
                if stored.margins:
                    own, other = stored.number.at(i), stored.number.at(j)
                    kept = xl.INDEX(stored.margins[which], own, other) * unit(i)
                    entries[i, j] = xl.IF(READY & (own * other > 0), kept, margin.at(row))
        return matrices.of_pairs(heading, entries)

    margins = Paired(
        matrix(
            "How much more of the loss the second may stop",
            0,
            _on_attacks(table, first, second, weighed),
            lambda _: 1,
        ),
        matrix(
            "How many more false alarms a day the first may raise",
            1,
            _on_days(table, first, second, scored.daily),
            lambda option: xl.IF(options["is_by_event"].at(option) == 1, clean, 1),
        ),
    )
    endings = spanning(scored.alone)
    met, caught = ((endings != "") * (endings > least) for least in (NOT_RUN, MISSED))

    def overlap(heading: str, own: Cell, other: Cell) -> Cell:
        both = xl.IF(scored.rows.any_there, xl.MMULT(xl.TRANSPOSE(own), other), 0)
        return matrices.at_once(heading, both, 1)

    only = overlap("Caught by the first only", caught, 1 * (endings == MISSED))
    return Pairs(margins, only, overlap("Attacks that both met", met, met))


def _on_attacks(table: Grid, first: Cell, second: Cell, weighed: Weighed) -> list[GridColumn]:
    """Add how much more of the loss each of the two may stop, as `differences._margin`."""
    weighing, own = weighed.weighing, weighed.table
    a, b = (weighing.scored.ending_of(option) for option in (first, second))
    both, tried = 1 * (a * b > NOT_RUN), pick(own["tried"], first)
    are_there = tried * pick(own["tried"], second) > 0
    count = table.where(are_there, 0).add("Attacks that both met", xl.SUM(both), array=True)
    live = table.where(count > 0, 0)
    weights, lead = weighing.weights(live, both, count), weighing.saved(a) - weighing.saved(b)
    only_a = weighing.mean(live, "Stopped by the first only", weights, lead * (a > b))
    only_b = weighing.mean(live, "Stopped by the second only", weights, -lead * (b > a))
    same = Spread(*(pick(column, first) for column in vars(weighed.spread).values()))
    spread = weighing.spread(live, weights, (count == tried, same))
    trials = weighing.trials(live, weights, lead - (only_a - only_b), spread)
    gap = live.add(
        "The second's lead", pick(own["stoppable"], second) - pick(own["stoppable"], first)
    )
    paired = table.where(count > 0, UNPAIRED)
    return [
        paired.add(
            f"How much more the {word} may stop", catch_margin(*only, trials, seen, live.add)
        )
        for word, only, seen in (
            ("second", (only_a, only_b), gap),
            ("first", (only_b, only_a), -gap),
        )
    ]


def _on_days(table: Grid, first: Cell, second: Cell, daily: Daily) -> list[GridColumn]:
    """Add how many more false alarms each may raise, if both have as many daily counts."""
    detectors = daily.detectors

    def of_both(key: str) -> tuple[Cell, Cell]:
        return pick(detectors[key], first), pick(detectors[key], second)

    (count, other), shares = of_both("sound_days"), of_both("shares_days")
    is_paired = (count >= FEWEST_DAYS) & (count == other)
    is_paired &= (KEPT == 0) | (shares[0] + shares[1] > 0)
    count = table.add("Days that both counted", xl.IF(is_paired, count, 0))
    live, (a, b) = table.where(count > 0, 0), of_both("day_sum")
    total, counted = live.add("Their difference", a - b), live.add("Their sum", a + b)
    series = (daily.series(*each, count) for each in zip(of_both(layout.DAYS), shares, strict=True))
    differences = next(series) - next(series)
    squares = xl.SUMSQ(differences - total / count)
    likeness = likeness_of_a_difference(*(pick(daily.spread.likeness, n) for n in (first, second)))
    seen = Totals(
        total,
        count,
        count,
        live.add("Squared distances from the mean difference", squares, array=True),
        count,
        live.add("Likeness of days", likeness),
        live.add("Share of a week that may be unseen", unseen_share(count)),
    )
    margins = []
    for word, totals, worst in (
        ("first", seen, xl.MAX(differences)),
        ("second", replace(seen, count=-total), -xl.MIN(differences)),
    ):
        stormy = totals.plus_a_day(live.add(f"Worst day of the {word}", worst, array=True))
        stormy = replace(stormy, squares=live.add("Squares, with it twice", stormy.squares))
        margin = difference_margin(totals, stormy, counted, live.add)
        margins.append(table.where(count > 0, UNPAIRED).add(f"The {word} may raise more", margin))
    return margins
