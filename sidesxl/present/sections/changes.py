"""The section "What would change the answer"."""

import numpy as np

from sidesxl.model.changes import Swing
from sidesxl.model.result import Result
from sidesxl.present import cells, charts, sentences, words
from sidesxl.present.chart_specs import Line, Scale, Series, Tornado, Unit
from sidesxl.present.charts import drawable, line_chart, style_of
from sidesxl.present.document import (
    Bullets,
    Figure,
    GridCell,
    Paragraph,
    Section,
    ShadedGrid,
    Span,
    blocks,
    joined,
)
from sidesxl.present.sections.settings import adjustable
from sidesxl.present.table import Table, column
from sidesxl.present.verdict_words import HAVING_NONE
from sidesxl.text.figures import figure, money, one_in, percent, rounded, short_money

_RANGE_ENDS = {"Low value": "#c9dceb", "High value": "#14507a"}
_PARAMETERS = {
    "detection": "Share it can stop",
    "late_saves": "A late catch saves",
    "attacks_per_year": "Attacks a year",
    "analyst_hourly_cost": "An analyst's hour",
    "base_rate": "Base rate",
    "cost_ratio": "Cost ratio",
    "miss_cost": "A missed attack",
    "false_alarm_cost": "A false alarm",
    "events_per_day": "Events a day",
}

_NO_DETECTOR_SIGN = "–"


def changes(result: Result) -> Section | None:
    """The break-evens, the map of the cheapest option, and the effect of each input's range."""
    study = result.study
    if study.is_on_detection_alone or (study.kept and len(result.detectors) == 1):
        return None
    break_evens = sentences.changes_if(result, everything=True)
    cheapest = _cheapest(result)
    ending = (
        "That changes in these cases:"
        if break_evens
        else f"That holds if attacks are up to {sentences.BELIEVABLE} times as common or as rare, "
        "or as costly or as cheap."
    )
    content = blocks(
        Paragraph(
            joined(
                "This section takes each test's result as exact, and changes your assumptions.",
                "Unless one is named, all threats move together: attacks are their total, and a "
                "miss their average."
                if study.threats
                else None,
                "Any threshold that you have not fixed is chosen afresh for each case."
                if adjustable(result) and not study.threats
                else None,
                f"On your figures, {cheapest} costs least. {ending}",
            )
        ),
        Bullets(tuple(break_evens)),
        _winner_map(result),
    )
    if result.what_if.tornado:
        content += blocks(Figure((_tornado(result),)), _ranges_tried(result), _savings(result))
    heading = "What would change the cheapest" if result.tender else "What would change the answer"
    return Section("changes", heading, content)


def _cheapest(result: Result) -> str:
    name = result.what_if.cheapest
    return cells.label(result, name) if name else HAVING_NONE


def _short(number: float) -> str:
    """A number, written narrowly enough for a cell of the map."""
    return short_money(number) if number >= 1e6 else figure(rounded(number))


def _winner_map(result: Result) -> ShadedGrid:
    """The cheapest option at each frequency of attacks (across) and cost of a miss (up)."""
    found, environment = result.what_if.map, result.study.environment
    named = {name for row in found.cheapest for name in row}
    tags = cells.tags(result)
    ranks = {d.name: tags[d.name] for d in result.ranked if d.name in named}
    tints = {name: tint for tint, name in enumerate(ranks)}

    across = np.isclose(found.base_rates, environment.stakes.base_rate, atol=0).tolist()
    up = np.isclose(found.cost_ratios, environment.stakes.cost_ratio, atol=0).tolist()

    def cell(name: str | None, is_here: bool) -> GridCell:
        if name is None:
            return GridCell(_NO_DETECTOR_SIGN, None, is_here)
        return GridCell(ranks[name], tints[name], is_here)

    labels = [_short(ratio) for ratio in found.cost_ratios]
    if environment.has_money:
        labels = [short_money(cost, environment.currency) for cost in found.miss_costs]
    rows = [
        (label, tuple(map(cell, names, (is_row and is_column for is_column in across))))
        for label, names, is_row in zip(labels, found.cheapest, up, strict=True)
    ]
    note = ""
    if environment.stakes.can_check_all and found.cheapest[-1][-1] is None:
        note = "Towards the top right, checking every event is cheaper than trusting any detector."
    return ShadedGrid(
        "The cheapest option, if attacks are more or less frequent and costly",
        "Cost of a miss" if environment.has_money else "Cost ratio",
        "Attacks a year" if environment.has_time else "Attacks among events",
        tuple(
            map(_short, found.attacks_per_year)
            if environment.has_time
            else (percent(rate, 2) for rate in found.base_rates)
        ),
        tuple(reversed(rows)),
        (
            *((Span(rank), f" {cells.label(result, name)}") for name, rank in ranks.items()),
            *cells.if_none_is_an_option(result, (Span(_NO_DETECTOR_SIGN), f" {words.NO_DETECTOR}")),
            "The boxed cell is what you assumed.",
        ),
        note,
    )


def _tornado(result: Result) -> Tornado:
    """The cheapest option's lead at each end of each input's range."""
    what_if, environment = result.what_if, result.study.environment
    unit = "a year" if environment.has_money else "per event, in false alarms"
    low, high = (
        Series(name, [swing.lead[end] for swing in what_if.tornado], colour)
        for end, (name, colour) in enumerate(_RANGE_ENDS.items())
    )
    return Tornado(
        f"What {_cheapest(result)} saves against the next cheapest option",
        "For each input, the saving at the low and the high end of its range.",
        Scale(
            f"Saving {unit}. Left of the solid line, another option is cheaper.",
            Unit.MONEY if environment.has_money else Unit.NUMBER,
            environment.currency,
        ),
        tuple(_PARAMETERS[swing.parameter] for swing in what_if.tornado),
        (low, high),
        what_if.lead,
    )


def _savings(result: Result) -> Figure | None:
    """Each detector's saving against the cost ratio."""
    what_if, environment = result.what_if, result.study.environment
    lines = [
        Line(d.name, what_if.cost_ratios, what_if.savings[d.name], style_of(d))
        for d in drawable(result)
    ]
    if not (lines and environment.base_rate):
        return None
    return Figure((line_chart(charts.SAVINGS, lines, 160, environment.stakes.cost_ratio),))


def _ranges_tried(result: Result) -> Table:
    """The cheapest option at each end of each input's range."""
    environment, tornado = result.study.environment, result.what_if.tornado

    def value(parameter: str, number: float) -> str:
        if parameter == "base_rate":
            return one_in(number)
        if parameter in ("detection", "late_saves"):
            return percent(number, 2)
        if parameter.endswith("_cost"):
            return money(rounded(number), environment.currency)
        return figure(number)

    def option(name: str | None) -> str:
        return cells.label(result, name) if name else words.NO_DETECTOR

    def source(swing: Swing) -> str:
        return "yours" if swing.given else "95% interval" if swing.detector else "half to double"

    tested = next((swing.detector for swing in tornado if swing.detector), None)
    ends = []
    for end, name in enumerate(("Low", "High")):
        values = (value(swing.parameter, swing.values[end]) for swing in tornado)
        cheapest = (option(swing.cheapest[end]) for swing in tornado)
        ends.append(column(f"{name} value", "text", values))
        ends.append(column(f"Cheapest at the {name.lower()} value", "text", cheapest))
    return Table.of(
        "The ranges tried",
        column("Input", "text", (_PARAMETERS[swing.parameter] for swing in tornado)),
        column("Range", "text", map(source, tornado)),
        *ends,
        note=f"“{_PARAMETERS['detection']}” is the share of the loss that {option(tested)} would "
        "stop if every alert were read. It is the one test result that is varied here."
        if tested
        else "",
    )
