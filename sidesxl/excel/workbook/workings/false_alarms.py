"""Each option's false alarms and false blocks a day, with their limits, and its busy days."""

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook.workings.daily import Daily, DailySpread
from sidesxl.excel.workbook.workings.frame import KEPT, READY, pick
from sidesxl.excel.workbook.workings.refusals import GivenInCells
from sidesxl.model.performance import BusyDays
from sidesxl.readers.study import layout
from sidesxl.stats.bursts import FEWEST_DAYS, Totals, rate_limits, unseen_share
from sidesxl.stats.formulas import Values

Limited = tuple[Cell, Cell, Cell]
"""A rate, and its lower and upper limit."""


def counted_alarms(options: Grid, daily: Daily) -> Limited:
    """Add the false alarms a day of each trial that counted them, with any detector that stays."""
    detectors = daily.detectors
    count = xl.IF(detectors["day_count"] > 0, detectors["day_sum"], options["alarms"])
    count = options.where(options["counts_days"], 0).add("False alarms on its days", count)
    limits = alarm_limits(options, daily, count, daily.spread)
    return _with_the_kept(options, "False alarms", count, limits)


def alarm_limits(
    options: Grid, daily: Daily, count: Cell, spread: DailySpread
) -> tuple[Values, Values]:
    """Add the limits of the false alarms a day, from their count on each trial's own days."""
    table, days = options.where(options["counts_days"], 0), options["own_days"]
    listed = daily.detectors["day_count"]
    unseen = table.add("Share of a week that may be unseen", unseen_share(days))
    seen = Totals(count, days, days, spread.squares, listed, spread.likeness, unseen)
    stormy = {
        name: table.add_at_once(
            f"Worst day twice: {name.replace('_', ' ')}",
            xl.IF(listed >= FEWEST_DAYS, value, getattr(seen, name)),
        )
        for name, value in vars(seen.plus_a_day(spread.worst_day)).items()
    }
    return rate_limits(seen, Totals(**stormy), table.add)


def counted_blocks(options: Grid, given: GivenInCells) -> Limited:
    """Add the false blocks a day of each trial. They are 0 if nobody counted them."""
    typed, shares = given.detectors["detector.trial.false_blocks"], given.detectors["shares_days"]
    kept = xl.IF(shares > 0, pick(typed, KEPT), "")
    are_counted = options["counts_days"] & ((typed != "") | (kept != ""))
    table = options.where(options.where(READY, False).add("Counts false blocks", are_counted), 0)
    count = table.add("False blocks on its days", xl.N(typed) + shares * xl.N(pick(typed, KEPT)))
    seen = Totals(count, options["own_days"], options["own_days"])
    return _with_the_kept(options, "False blocks", count, rate_limits(seen, seen, table.add))


def _with_the_kept(options: Grid, name: str, count: Cell, limits: tuple[Values, Values]) -> Limited:
    """Add a rate plus that of the detector that stays, if it was counted apart, as `Rate.plus`."""
    table, is_apart = options.where(READY), options["is_apart"]
    rate = table.add(f"{name} a day, on its days", xl.IF(count > 0, count / options["own_days"], 0))
    both = table.add(f"{name} a day, of a trial", rate + is_apart * pick(rate, KEPT))
    low, high = (
        both
        + side * xl.SQRT((end - rate) ** 2 + is_apart * (pick(end, KEPT) - pick(rate, KEPT)) ** 2)
        for side, end in zip((-1, 1), limits, strict=True)
    )
    return both, xl.MAX(low, 0), high


def busy_days(options: Grid, given: GivenInCells, daily: Daily, noise: Cell) -> BusyDays:
    """Add the days on which false alarms passed the capacity, from Days or from Stored."""
    detectors, stored, table = given.detectors, given.stored, options.where(READY)
    whose = xl.IF(detectors[layout.DAYS] > 0, options["row"], KEPT * options["is_apart"])
    whose = table.add("Its daily counts are those of no.", whose)
    column, shares, count, total = (
        pick(detectors[key], whose) for key in (layout.DAYS, "shares_days", "day_count", "day_sum")
    )
    column, count = table.add("Their column", column), table.add("Their days", count)
    # On days that it did not count, the other of two is taken to raise its average.
    extra = table.add(
        "The other's average", options["is_apart"] * (noise - total / xl.MAX(count, 1))
    )
    in_a_file = xl.IF(options["Stands as stored"], stored.of("daily_days"), 0)
    days = table.add("Days with a count", (count + in_a_file) * ~given.is_on_detection_alone)

    def sums(alarms: Cell, exposure: Cell | int) -> list[Cell]:
        is_busy = alarms > given.assumed.exposure.capacity * exposure
        terms = exposure, exposure**2 / (alarms + 1e-100), alarms
        return [xl.SUM(is_busy * term) for term in terms]

    found = sums(daily.series(column, shares, count) + extra, 1)
    if stored.read:
        is_its = stored.days["owner"].all == stored.number
        listed = sums(*(is_its * stored.days[key].all for key in ("alarms", "exposure")))
        found = [xl.IF(count > 0, *either) for either in zip(found, listed, strict=True)]
    busy, inverse, alarms = (
        table.add(heading, xl.IF(days > 0, each, 0), array=True)
        for heading, each in zip(
            ("Busy days", "Sum of 1 over their false alarms", "False alarms on them"),
            found,
            strict=True,
        )
    )
    options.columns |= {"busy_days": busy, "counted_days": days}
    return BusyDays(
        table.add("Share of days that were busy", xl.IF(busy > 0, busy / days, 0)),
        table.add("Their loudness", xl.IF(busy > 0, busy / inverse / noise, 0)),
        table.add(
            "Share of false alarms on calm days", xl.IF(busy > 0, 1 - alarms / days / noise, 1)
        ),
    )
