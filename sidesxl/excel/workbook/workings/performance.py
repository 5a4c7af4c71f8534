"""Each option's two rates with their limits: attacks caught, and false alarms a day."""

from dataclasses import MISSING, fields, replace
from typing import Any

from sidesxl.excel.formula.cell import Cell, as_typed, joined, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook.measures import Measures
from sidesxl.excel.workbook.workings.frame import READY
from sidesxl.excel.workbook.workings.refusals import GivenInCells
from sidesxl.model.performance import Performance
from sidesxl.stats import formulas
from sidesxl.stats.bursts import FEWEST_DAYS, Totals, rate_limits, unseen_share
from sidesxl.stats.intervals import rate_high, rate_low

_SOURCES = "1 none, 2 a trial, 3 counts, 4 stated rates, 5 its best setting, 6 Stored"
_TRIAL, _COUNTS, _TUNED = 2, 3, 5


def _describe_tests(options: Grid, given: GivenInCells) -> None:
    """Add each option's evidence as counts, and where its rates come from."""
    table, number = options.where(READY), given.number
    detectors, basis, stored = given.detectors, given.basis, given.stored
    threshold = detectors["detector.threshold"]
    is_same = joined(threshold, "") == joined(stored.of("in_use", ""), "")
    stands = (options["count"] == 0) | (is_same & ((threshold != "") | ~basis.has_changed))
    as_stored = table.add("Stands as stored", (stored.number > 0) & stands)
    kinds = [given.has(f"detector.{kind}") for kind in ("trial", "counts", "rates")]
    kinds += [(options["count"] > 0) & ~as_stored, as_stored]
    first, *rest = (place * kind for place, kind in enumerate(kinds, 1))
    source = table.add(f"Its rates come from: {_SOURCES}", 1 + sum(rest, first), key="source")
    tp, fn, fp, tn = (number(f"detector.counts.{key}") for key in ("tp", "fn", "fp", "tn"))
    caught, tried, alarms, days = (
        number(f"detector.trial.{key}") for key in ("caught", "tried", "false_alarms", "days")
    )
    table.add("Attacks caught", caught + tp + detectors["caught"], key="caught")
    table.add("Attacks tried", tried + tp + fn + detectors["tried"], key="tried")
    trials = tried + tp + fn + detectors["trials"] + stored.of("attacks")
    table.add("Independent attacks", trials, key="trials")
    table.add("False alarms", alarms + fp + detectors["day_total"], key="alarms")
    table.add("Days", xl.MAX(days, detectors["day_count"]) + stored.of("days"), key="days")
    table.add("Clean events", fp + tn + stored.of("clean"), key="clean")
    is_counted = table.add(
        "Is counted here", (source == _TRIAL) | (source == _COUNTS), key="is_counted"
    )
    is_tested = is_counted | (options["row"] == 0) | stored.of("is_tested", False)
    table.add("Is tested", is_tested, key="is_tested")
    has_both = (options["tried"] > 0) & (options["days"] + options["clean"] > 0)
    table.add(
        "Is measurable",
        xl.IF(is_counted, has_both, stored.of("is_measurable", True)),
        key="is_measurable",
    )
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
    options.where(READY, 0).add("Misses that tuning hid", stored.of("hidden"), key="hidden")


def performance_of(options: Grid, given: GivenInCells) -> Performance:
    """Add each option's two rates with their limits, and return those columns.

    Having no detector catches nothing, unless checking every event is cheaper.
    """
    _describe_tests(options, given)
    detectors, basis, stored = given.detectors, given.basis, given.stored
    table, exposure, source = options.where(READY), basis.assumed.exposure, options["source"]
    clean = basis.figures.add("Clean events a day", exposure.clean)
    checks_all = basis.figures.add("With no detector, checking all pays", exposure.checks_all)
    none, unit = (options["row"] == 0) * checks_all, xl.IF(options["is_by_event"], clean, 1)
    seen = xl.IF(options["tried"] > 0, options["caught"] / options["tried"], 1)
    gamma, detection = (given.number(f"detector.rates.{key}") for key in ("gamma", "detection"))
    stated = xl.IF(given.has("detector.rates.gamma"), 1 - gamma, detection)
    by_source = (none, seen, seen, stated, 1 - options["chosen_gamma"], 1 - stored.of("gamma"))
    detection = table.add("Share of attacks caught", xl.CHOOSE(source, *by_source), key="detection")
    alpha = table.add("α, of counts", options["alarms"] / xl.MAX(options["clean"], 1))
    by_source = (
        none * clean,
        options["alarms"] / options["days"],
        alpha * clean,
        given.number("detector.rates.alpha") * clean,
        options["chosen_alpha"] * clean,
        stored.of("noise") * unit,
    )
    noise = table.add("False alarms a day", xl.CHOOSE(source, *by_source), key="noise")

    by_days = _limits_over_days(options.where(source == _TRIAL), detectors)
    limits = []
    for word, of_days, limit, margin in (
        ("Fewest", by_days[0], rate_low, 0 - stored.of("noise_down")),
        ("Most", by_days[1], rate_high, stored.of("noise_up")),
    ):
        of_events = xl.IF(options["clean"] > 0, limit(alpha, options["clean"]) * clean, 0)
        counted = xl.IF(source == _TRIAL, of_days, of_events)
        other = xl.MAX(noise + margin * unit, 0)
        limits.append(
            table.add(f"{word} false alarms a day", xl.IF(options["is_counted"], counted, other))
        )
    trials, is_counted = options["trials"], options["is_counted"] & (options["tried"] > 0)
    corrected = table.add("Caught, less what tuning hid", xl.MAX(detection - options["hidden"], 0))
    low = xl.IF(
        is_counted, rate_low(detection, trials), xl.MAX(corrected - stored.of("detection_down"), 0)
    )
    high = xl.IF(
        is_counted, rate_high(detection, trials), xl.MIN(detection + stored.of("detection_up"), 1)
    )
    low, high = table.add("Fewest caught", low), table.add("Most caught", high)
    return _best_case(
        table, Performance(detection, high, corrected, low, noise, limits[0], limits[1])
    )


def _limits_over_days(table: Grid, detectors: Grid) -> tuple[Cell, Cell]:
    daily = detectors["day_count"]
    seen = Totals(
        table["alarms"],
        table["days"],
        table["days"],
        detectors["day_squares"],
        daily,
        detectors["day_likeness"],
        table.add("Share of a week that may be unseen", unseen_share(table["days"])),
    )
    stormy = seen.plus_a_day(detectors["worst_day"])
    with_worst_day = Totals(
        *(
            table.add_at_once(
                f"Worst day twice: {field.name.replace('_', ' ')}",
                xl.IF(daily >= FEWEST_DAYS, getattr(stormy, field.name), getattr(seen, field.name)),
            )
            for field in fields(Totals)
        )
    )
    return rate_limits(seen, with_worst_day, table.add)


def _best_case(table: Grid, seen: Performance) -> Performance:
    """A test that lacks attacks or normal traffic gives its best case, with no margins."""
    is_measurable = table["is_measurable"]
    used: dict[str, Any] = {
        field.name: table.add_at_once(
            f"As used: {field.name.replace('_', ' ')}",
            xl.IF(
                is_measurable,
                getattr(seen, field.name),
                seen.false_alarms_low if "false_alarms" in field.name else seen.stoppable_high,
            ),
        )
        for field in fields(Performance)
        if field.default is MISSING
    }
    return replace(seen, **used)


def restate(options: Grid, given: GivenInCells, measures: Measures) -> None:
    """Adds the recommended setting and the highest C_ID in the paper's terms."""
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
        fair = table.add(f"{name}: γ, no worse than chance", fair, key=f"{key}fair")
        point = (stakes.base_rate, capped, fair)
        measures.quick_cid(table, f"{name}: C_ID", *point, key=f"{key}cid")
        followed = xl.MIN(stakes.follow_cost(own_alpha, own_gamma), stakes.follow_cost(0, 1))
        by_event = stakes.can_check_all & ~options["is_by_attack"]
        cost = xl.IF(by_event, formulas.expected_cost(*point, stakes.cost_ratio), followed)
        table.add(f"{name}: expected cost of an event", cost, key=f"{key}expected_cost")
    table.add(
        "Share of alarms that are real", formulas.ppv(stakes.base_rate, alpha, gamma), key="ppv"
    )
