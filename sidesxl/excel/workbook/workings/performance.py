"""Each option's rates with their limits: the share of the loss that it can stop, and its noise."""

from dataclasses import MISSING, fields, replace
from typing import Any

import numpy as np

from sidesxl.excel.formula.cell import Cell, as_typed, joined, sum_of, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook.measures import Measures
from sidesxl.excel.workbook.workings.daily import Daily
from sidesxl.excel.workbook.workings.false_alarms import busy_days, counted_alarms, counted_blocks
from sidesxl.excel.workbook.workings.frame import KEPT, READY, pick
from sidesxl.excel.workbook.workings.refusals import GivenInCells
from sidesxl.excel.workbook.workings.weighing import Weighed
from sidesxl.model.performance import Blocking, Performance
from sidesxl.stats import formulas
from sidesxl.stats.intervals import Z, rate_high, rate_low

_SOURCES = "1 none, 2 a trial, 3 counts, 4 stated rates, 5 its best setting, 6 Stored"
_TRIAL, _COUNTS, _TUNED = 2, 3, 5
_MOST_TRIALS = 1e6


def _describe_tests(options: Grid, given: GivenInCells, weighed: Weighed) -> None:
    """Add each option's evidence as counts, and where its rates come from."""
    table, number = options.where(READY), given.number
    detectors, basis, stored = given.detectors, given.basis, given.stored
    threshold = detectors["detector.threshold"]
    is_same = joined(threshold, "") == joined(stored.of("in_use", ""), "")
    keeps = stored.of("keeps_its_setting", False)
    stands = (options["count"] == 0) | (is_same & ((threshold != "") | ~basis.has_changed | keeps))
    as_stored = table.add("Stands as stored", (stored.number > 0) & stands)
    kinds = [given.has(f"detector.{kind}") for kind in ("trial", "counts", "rates")]
    kinds += [(options["count"] > 0) & ~as_stored, as_stored]
    source = 1 + sum_of(place * kind for place, kind in enumerate(kinds, 1))
    source = table.add(f"Its rates come from: {_SOURCES}", source, key="source")
    tp, fn, fp, tn = (number(f"detector.counts.{key}") for key in ("tp", "fn", "fp", "tn"))
    caught, tried, alarms, days = (
        number(f"detector.trial.{key}") for key in ("caught", "tried", "false_alarms", "days")
    )
    typed, there = tried + tp + fn, weighed.table
    table.add("Attacks caught", caught + tp + there["caught"], key="caught")
    table.add("Attacks tried", typed + there["tried"], key="tried")
    table.add("Independent attacks", typed + there["trials"] + stored.of("attacks"), key="trials")
    table.add("The same, for detection", typed + weighed.alone["trials"], key="detection_trials")
    table.add("False alarms", alarms + fp + detectors["day_total"], key="alarms")
    days = table.add("Days of its own", xl.MAX(days, detectors["day_count"]), key="own_days")
    options.where(READY, False).add("Counts false alarms by days", days > 0, key="counts_days")
    is_apart = (source == _TRIAL) & (KEPT > 0) & (options["row"] != KEPT)
    is_apart = 1 * (is_apart & (detectors["shares_days"] == 0))
    table.add("The one that stays was counted on other days", is_apart, key="is_apart")
    daily = options["is_apart"] * (detectors["day_count"] == 0) * pick(detectors["day_count"], KEPT)
    table.add("Days", xl.IF(daily > 0, daily, days) + stored.of("days"), key="days")
    table.add("Clean events", fp + tn + stored.of("clean"), key="clean")
    is_counted = table.add(
        "Is counted here", (source == _TRIAL) | (source == _COUNTS), key="is_counted"
    )
    is_tested = is_counted | (options["row"] == 0) | stored.of("is_tested", False)
    table.add("Is tested", is_tested, key="is_tested")
    has_both = (options["tried"] > 0) & ((source == _TRIAL) | (options["clean"] > 0))
    is_measurable = xl.IF(is_counted, has_both, stored.of("is_measurable", True))
    is_measurable = table.add("Is measurable", is_measurable, key="is_measurable")
    has_noise = (options["days"] + options["clean"] > 0) | (is_measurable & (source != _TRIAL))
    table.add("Its false alarms are known", has_noise, key="has_noise")
    table.add("Has a cost", is_measurable & ~given.is_on_detection_alone, key="has_a_cost")
    table.add(
        "Is judged by attacks and days",
        (source == _TRIAL) | stored.of("is_by_attack", False),
        key="is_by_attack",
    )
    table.add(
        "False alarms follow the traffic",
        1 * ((source != _TRIAL) & stored.of("is_by_event", True)),
        key="is_by_event",
    )
    table.add(
        "Was tuned here on a test", (source == _TUNED) & options["is_tested"], key="is_retuned"
    )
    may_move = keeps & (options["count"] > 0) & (threshold == "") & basis.has_changed
    table.add(
        "Its file needs reading again", may_move | stored.of("has_moved", False), key="is_rough"
    )
    numbers = options.where(READY, 0)
    numbers.add("Misses that tuning hid", stored.of("hidden"), key="hidden")
    shortfall = 1 - stored.of("gamma", 1) - stored.of("stoppable")
    numbers.add("What it stops falls short of what it catches by", shortfall, key="shortfall")


def performance_of(
    options: Grid, given: GivenInCells, weighed: Weighed, daily: Daily
) -> Performance:
    """Add each option's rates with their limits, and return those columns.

    Having no detector catches nothing, unless checking every event is cheaper.
    """
    _describe_tests(options, given, weighed)
    basis, stored = given.basis, given.stored
    table, exposure, source = options.where(READY), basis.assumed.exposure, options["source"]
    clean = basis.figures.add("Clean events a day", exposure.clean)
    checks_all = basis.figures.add("With no detector, checking all pays", exposure.checks_all)
    none, unit = (options["row"] == 0) * checks_all, xl.IF(options["is_by_event"], clean, 1)
    seen = xl.IF(options["tried"] > 0, options["caught"] / options["tried"], 1)
    gamma, detection = (given.number(f"detector.rates.{key}") for key in ("gamma", "detection"))
    stated = xl.IF(given.has("detector.rates.gamma"), 1 - gamma, detection)
    by_source = (none, seen, seen, stated, 1 - options["chosen_gamma"], 1 - stored.of("gamma"))
    table.add("Share of attacks caught", xl.CHOOSE(source, *by_source), key="detection")
    alpha = table.add("α, of counts", options["alarms"] / xl.MAX(options["clean"], 1))
    by_days = counted_alarms(options, daily)
    by_source = (
        none * clean,
        by_days[0],
        alpha * clean,
        given.number("detector.rates.alpha") * clean,
        options["chosen_alpha"] * clean,
        stored.of("noise") * unit,
    )
    noise = table.add("False alarms a day", xl.CHOOSE(source, *by_source), key="noise")
    limits = []
    for word, of_days, side, margin in (
        ("Fewest", by_days[1], -1, 0 - stored.of("noise_down")),
        ("Most", by_days[2], 1, stored.of("noise_up")),
    ):
        of_events = xl.IF(options["clean"] > 0, _limit(alpha, options["clean"], side) * clean, 0)
        counted = xl.IF(source == _TRIAL, of_days, of_events)
        other = xl.MAX(noise + margin * unit, 0)
        limit = xl.IF(options["is_counted"], counted, other)
        limits.append(table.add(f"{word} false alarms a day", limit, key=f"{word.lower()}_alarms"))
    shares = _shares(options, given, weighed)
    return replace(
        _as_used(table, given, Performance(*shares, noise, limits[0], limits[1])),
        late=options["late"],
        blocking=_blocking(options, given),
        busy=busy_days(options, given, daily, noise),
    )


def _limit(rate: Cell, trials: Cell, side: int) -> Cell:
    """A rate's lower (-1) or upper (1) limit. Excel's BETA.INV may fail on a huge test.

    There, a rare event's limit is scaled from a smaller test, and a common one's is normal.
    """
    exact, size = rate_high if side > 0 else rate_low, xl.MIN(trials, _MOST_TRIALS)
    normal = np.clip(rate + side * Z * xl.SQRT(rate * (1 - rate) / trials), 0, 1)
    scaled = exact(rate * (trials / size), size) * (size / trials)
    return xl.IF((trials > _MOST_TRIALS) & (rate * trials > _MOST_TRIALS / 100), normal, scaled)


def _shares(options: Grid, given: GivenInCells, weighed: Weighed) -> tuple[Cell, Cell, Cell, Cell]:
    """Add the share of the loss that each option can stop, as `Performance` starts."""
    table, stored, there = options.where(READY), given.stored, weighed.table
    tried, detection = xl.MAX(options["tried"], 1), options["detection"]
    is_counted = table.add("Has counted attacks", options["is_counted"] & (options["tried"] > 0))
    for key, heading in {"blocked": "that it blocks", "late": "on which it is late"}.items():
        share = given.number(f"detector.trial.{key}") / tried + there[key] + stored.of(key)
        table.add(f"Share of the loss {heading}", share, key=key)
    of_counts = detection - (1 - given.number("environment.late_saves")) * options["late"]
    stoppable = xl.IF(
        there["tried"] > 0,
        there["stoppable"],
        xl.MIN(xl.MAX(xl.IF(is_counted, of_counts, detection - options["shortfall"]), 0), 1),
    )
    stoppable = table.add("Share of the loss that it can stop", stoppable, key="stoppable")
    corrected = table.add(
        "The same, less what tuning hid", xl.MAX(stoppable - options["hidden"], 0)
    )
    low, high = (
        table.add(heading, xl.IF(is_counted, _limit(stoppable, options["trials"], side), other))
        for heading, side, other in (
            ("It stops at least", -1, xl.MAX(corrected - stored.of("stoppable_down"), 0)),
            ("It stops at most", 1, xl.MIN(stoppable + stored.of("stoppable_up"), 1)),
        )
    )
    alone = xl.IF(there["tried"] > 0, weighed.alone["caught"] / weighed.alone["tried"], detection)
    alone = table.add("Share that it catches alone", alone)
    for key, heading, side in (("low", "least", -1), ("high", "most", 1)):
        counted = _limit(alone, options["detection_trials"], side)
        limit = xl.IF(is_counted, counted, stored.of(f"detection_{key}", detection))
        table.add(f"Alone, it catches at {heading}", limit, key=f"detection_{key}")
    return stoppable, high, corrected, low


def _blocking(options: Grid, given: GivenInCells) -> Blocking:
    """Add the part of what each option stops that it blocks, and its false blocks."""
    table, stored, stoppable = options.where(READY), given.stored, options["stoppable"]
    costs = options["has_a_cost"]
    share = xl.IF(costs & (stoppable > 0), xl.MIN(options["blocked"] / stoppable, 1), 0)
    share = table.add("Part of that which is blocks", share)
    trials = xl.MAX(options["trials"] * stoppable, 1)
    limits = (
        table.add(
            heading, xl.IF(options["is_counted"] & (share > 0), _limit(share, trials, side), other)
        )
        for heading, side, other in (
            ("Its blocks, at the least", -1, xl.MAX(share - stored.of("share_down"), 0)),
            ("Its blocks, at the most", 1, xl.MIN(share + stored.of("share_up"), 1)),
        )
    )
    keys = {"false_blocks": "", "false_blocks_low": ", at least", "false_blocks_high": ", at most"}
    false_blocks = [
        table.add(f"False blocks a day{words}", costs * (counted + stored.of(key)))
        for (key, words), counted in zip(keys.items(), counted_blocks(options, given), strict=True)
    ]
    return Blocking(share, *limits, *false_blocks)


def _as_used(table: Grid, given: GivenInCells, seen: Performance) -> Performance:
    """An incomplete test gives its best case. On detection alone, false alarms are left out."""
    used: dict[str, Any] = {}
    for name in (field.name for field in fields(Performance) if field.default is MISSING):
        is_noise = "false_alarms" in name
        best = seen.false_alarms_low if is_noise else seen.stoppable_high
        value = xl.IF(table["is_measurable"], getattr(seen, name), best)
        value = value * (1 - given.is_on_detection_alone) if is_noise else value
        used[name] = table.add_at_once(f"As used: {name.replace('_', ' ')}", value)
    return replace(seen, **used)


def restate(options: Grid, given: GivenInCells, measures: Measures) -> None:
    """Add the recommended setting and the highest C_ID in the paper's terms."""
    stakes, clean, stored = given.assumed.stakes, given.assumed.exposure.clean, given.stored
    table, has_settings = options.where(READY), options["count"] > 0
    alpha = table.add("α", options["noise"] / clean, key="alpha")
    gamma = table.add("γ", 1 - options["detection"], key="gamma")
    stored_threshold = xl.IF(
        options["Stands as stored"], as_typed(stored.of("threshold", Cell('""'))), ""
    )
    threshold = xl.IF(options["source"] == _TUNED, options["chosen_threshold"], stored_threshold)
    table.add("Threshold", threshold, key="threshold")
    is_fair = options["is_by_attack"] | (formulas.informedness(alpha, gamma) >= 0)
    table.add(
        "Is worse than chance", options["is_measurable"] & ~is_fair, key="is_worse_than_chance"
    )
    points = {
        "": (alpha, gamma),
        "best_": (
            xl.IF(has_settings, options["ablest_alpha"], alpha),
            xl.IF(has_settings, options["ablest_gamma"], gamma),
        ),
    }
    for key, (own_alpha, own_gamma) in points.items():
        name = "Highest C_ID" if key else "Recommended"
        capped = table.add(f"{name}: α, at most 1", xl.MIN(own_alpha, 1), key=f"{key}capped")
        if key:
            table.add(f"{name}: γ", own_gamma, key=f"{key}gamma")
        fair = formulas.no_worse_than_chance(capped, own_gamma)
        fair = table.add(f"{name}: γ, no worse than chance", fair)
        point = (stakes.base_rate, capped, fair)
        measures.quick_cid(table, f"{name}: C_ID", *point, key=f"{key}cid")
        followed = xl.MIN(stakes.follow_cost(own_alpha, own_gamma), stakes.follow_cost(0, 1))
        by_event = stakes.can_check_all & ~options["is_by_attack"]
        cost = xl.IF(by_event, formulas.expected_cost(*point, stakes.cost_ratio), followed)
        table.add(f"{name}: expected cost of an event", cost, key=f"{key}expected_cost")
    table.add(
        "Share of alarms that are real", formulas.ppv(stakes.base_rate, alpha, gamma), key="ppv"
    )
