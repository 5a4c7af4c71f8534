"""Page 1 of the report, which stands alone: the verdict and what it rests on."""

from collections.abc import Callable
from functools import partial
from math import isnan
from typing import Any

import numpy as np

from sidesxl.model.codes import Remark, Status
from sidesxl.model.result import DetectorResult, Result
from sidesxl.present import board, cells, sentences, words
from sidesxl.present.caveats import caveats
from sidesxl.present.cells import any_ended, if_none_is_an_option, stops_differ
from sidesxl.present.chart_specs import Scale, Series, StackedBars, Unit
from sidesxl.present.document import (
    Bullets,
    Caveat,
    Facts,
    FactsLayout,
    Figure,
    Heading,
    Paragraph,
    Section,
    SideBySide,
    SmallPrint,
    Tone,
    VerdictBox,
    blocks,
    joined,
)
from sidesxl.present.sections.settings import adjustable
from sidesxl.present.sections.threats import MOST_SIDE_BY_SIDE, shares_stopped, weakest
from sidesxl.present.table import Column, Kind, Table, column
from sidesxl.present.verdict_words import REMARKS
from sidesxl.text.figures import MISSING, counted, figure, listed, money, one_in, percent, rounded

COST_PARTS = {"Price and set-up": "#14344f", "False alarms": "#4f8fba", "Attacks": "#c9dceb"}
_BLOCKS_COLOUR = "#d98e4a"
_ROW_OF_WARNINGS = 70
"""So many characters of warnings are as tall as one assumption, in the other column."""
_CHART_ROOM = 9
"""The rows, bars and warnings, in all, that leave room for a chart beside 9-point type."""
_OF_A_TEST = (Remark.NOT_MEASURABLE, Remark.BREAKS_A_LIMIT, Remark.SHOWS_NOTHING)
"""The remarks that hold where no costs are compared."""
_ColumnOf = tuple[str, Kind, Callable[[DetectorResult], Any]]

MOST_ROOMY_ROWS = 6
"""With more detectors, page 1 is set densely."""
HOW_TO_READ_INTERVALS = "Small figures are 95% intervals, which allow for chance in the tests."


def summary(result: Result) -> Section:
    """The verdict, the detectors side by side, and what the verdict rests on."""
    advice = Paragraph(joined(*sentences.advice(result)))
    tone = Tone.DOUBTFUL if result.verdict.status == Status.UNVERIFIED else Tone.PLAIN
    main, *others = caveats(result)
    has_room = len(result.detectors) <= 2 * MOST_ROOMY_ROWS
    break_evens = sentences.changes_if(result) if result.verdict.leader and has_room else ()
    changes = Bullets(tuple(break_evens), "What would change the answer")
    assumed = tuple(assumptions(result))
    is_right_full = sum(map(len, (main, *others))) > _ROW_OF_WARNINGS * (len(assumed) + 3)
    findings, check = tuple(board.findings(result)), board.inputs_imply(result)
    content = blocks(
        VerdictBox(sentences.status(result), sentences.verdict(result), (advice,), tone),
        summary_table(result),
        _how_to_read(result),
        *(shares_stopped(result) if shows_threats(result) else ()),
        cost_chart(result) if shows_chart(result) else None,
        Facts(findings, FactsLayout.TERMS) if findings else None,
        SideBySide(
            blocks(
                Heading("What you assumed"),
                Facts(assumed),
                SmallPrint(check) if check else None,
                changes if is_right_full else None,
            ),
            blocks(
                Caveat("Bear in mind", main),
                *map(Paragraph, others),
                None if is_right_full else changes,
            ),
        ),
    )
    return Section("summary", "", content, is_dense=len(result.detectors) > MOST_ROOMY_ROWS)


def shows_threats(result: Result) -> bool:
    """Whether page 1 has room for each option against each threat."""
    return bool(result.study.threats) and len(result.detectors) <= MOST_SIDE_BY_SIDE


def shows_chart(result: Result) -> bool:
    """Whether page 1 has room for the chart of costs."""
    rows_and_bars = 2 * len(result.detectors) + len(result.study.threats)
    return rows_and_bars + len(caveats(result)) <= _CHART_ROOM


def shows_capability(result: Result) -> bool:
    """Whether the table of page 1 is plain enough to give C_ID, and each test's size, a column."""
    study = result.study
    is_crowded = len(result.detectors) > MOST_ROOMY_ROWS or study.threats or study.kept
    return not (is_crowded or study.is_on_detection_alone or _outcomes(result) or _weakest(result))


def _how_to_read(result: Result) -> SmallPrint:
    study, is_plain = result.study, shows_capability(result)
    is_tested = [bool(detector.tested) for detector in result.detectors]
    return SmallPrint(
        joined(
            None if _shows_sizes(result) else f"The test had {_tested_on(result.detectors[0])}.",
            HOW_TO_READ_INTERVALS if any(is_tested) and _shows_intervals(result) else None,
            "Detectors with no test are listed last."
            if any(is_tested) and not all(is_tested)
            else None,
            "Each detector is at its recommended setting." if adjustable(result) else None,
            f"Every option includes {study.kept}, with its price." if study.kept else None,
            _why_stops_differ(result) if stops_differ(result) else None,
            "Total cost is the price, the analysts' time and the losses from attacks."
            if study.environment.has_money
            and not (study.is_on_detection_alone or shows_chart(result))
            else None,
            sentences.capability_note(study) if is_plain else None,
            sentences.disagreement(result) if is_plain else None,
        )
    )


def _why_stops_differ(result: Result) -> str:
    causes = {
        "what each threat costs": result.study.threats,
        "late alerts": any_ended(result, "late"),
        "alerts that go unread": any(d.standing.share_read < 1 for d in result.detectors),
    }
    allowed_for = listed(cause for cause, applies in causes.items() if applies)
    return f"The loss stopped allows for {allowed_for or 'the tuning of thresholds'}."


def summary_table(result: Result) -> Table:
    """The table of page 1: a row for each option, cheapest first."""
    study, ranked = result.study, result.ranked
    environment, has_costs = study.environment, not study.is_on_detection_alone
    blank = if_none_is_an_option(result, "") if has_costs else []

    def each(heading: str, kind: Kind, cell_of: Callable[[DetectorResult], Any]) -> Column:
        return column(heading, kind, [*map(cell_of, ranked), *blank])

    noise = each("False alarms a day", "figure", cells.false_alarms)
    if not environment.has_time:
        noise = each("Clean events flagged", "percent", lambda d: d.recommended.alpha)
    remarks = [*(d.standing.remark for d in ranked), *(result.no_detector.remark for _ in blank)]
    blind = rounded(result.no_detector.annual_cost) if environment.has_money else 1.0
    costs = [*(cells.total_cost(d, result) for d in ranked), *(blind for _ in blank)]
    table = Table.of(
        "The detectors, cheapest first" if has_costs else "The detectors, by the loss stopped",
        each("No.", "figure", lambda d: d.standing.rank),
        cells.names(result, ranked, *(words.NO_DETECTOR for _ in blank)),
        each("Tested on", "text", _tested_on) if _shows_sizes(result) else None,
        each("Attacks caught", "whole_percent", cells.detection),
        *(each(*spec) for spec in (*_outcomes(result), *_weakest(result))),
        noise if has_costs or any(d.false_alarms for d in ranked) else None,
        each("Capability (C_ID)", "capability", _capability) if shows_capability(result) else None,
        column(*cells.cost_heading(result), costs)
        if has_costs
        else each("Losses a year", "money", _losses),
        column(
            "Finding", "text", (REMARKS[r] if has_costs or r in _OF_A_TEST else "" for r in remarks)
        ),
        currency=environment.currency,
        shows_title=False,
        marked_rows=tuple(
            row
            for row, remark in enumerate(remarks)
            if remark in (Remark.CHEAPEST, Remark.CHOOSE_NOW)
        ),
    )
    return table if _shows_intervals(result) else table.without_intervals()


def _shows_intervals(result: Result) -> bool:
    """A table that is both long and wide leaves its intervals to the sections after page 1."""
    return len(result.detectors) <= MOST_ROOMY_ROWS or not (_outcomes(result) or _weakest(result))


def _outcomes(result: Result) -> list[_ColumnOf]:
    """The columns that say more than the attacks caught, where there is more to say."""

    def share(ending: str, detector: DetectorResult) -> float | str:
        counts = detector.as_option.counts or {}
        tried = (counts.get("tp") or 0) + (counts.get("fn") or 0)
        is_known = tried and not cells.shows_nothing(detector)
        return cells.ended(detector, ending) / tried if is_known else ""

    columns: list[_ColumnOf] = [
        (heading, "whole_percent", partial(share, ending))
        for ending, heading in (("blocked", "Attacks blocked"), ("late", "Caught late"))
        if any_ended(result, ending)
    ]
    if stops_differ(result):
        columns.append(("Loss stopped", "whole_percent", cells.stopped))
    return columns


def _weakest(result: Result) -> list[_ColumnOf]:
    if shows_threats(result) or all(weakest(d) in ("", "none") for d in result.detectors):
        return []
    return [("Weakest threat" if result.study.threats else "Weakest kind", "text", weakest)]


def _shows_sizes(result: Result) -> bool:
    sizes = set(map(_tested_on, result.detectors))
    return shows_capability(result) or len(sizes) > 1 or not result.detectors[0].tested


def _tested_on(detector: DetectorResult) -> str:
    return counted(detector.tested.attacks, "attack") if detector.tested else "no test"


def _capability(detector: DetectorResult) -> float | str:
    return cells.UNKNOWN_FIGURE if cells.shows_nothing(detector) else detector.recommended.cid


def _losses(detector: DetectorResult) -> float:
    return rounded(detector.standing.money.missed + detector.standing.money.caught)


def cost_chart(result: Result) -> Figure | None:
    """What each option costs: in money and in parts if the study allows."""
    environment, ranked = result.study.environment, result.ranked
    if result.study.is_on_detection_alone:
        return None
    or_none = partial(if_none_is_an_option, result)
    costs = [cells.total_cost(detector, result) for detector in ranked]
    if environment.has_money:
        title, scale = "Total cost a year", Scale("", Unit.MONEY, environment.currency)
        money = [*(d.standing.money for d in ranked), *or_none(result.no_detector.money)]
        parts = np.array([(m.price + m.setup, m.false_alarms, m.missed + m.caught) for m in money])
        series = list(map(Series, COST_PARTS, parts.T, COST_PARTS.values()))
        if any(each.false_blocks > 0 for each in money):
            series.insert(
                2, Series("False blocks", [m.false_blocks for m in money], _BLOCKS_COLOUR)
            )
    else:
        title = "Cost of missed attacks and false alarms, against having no detector"
        scale, shares = Scale(unit=Unit.PERCENT), [float(cost.value) for cost in costs]
        series = [Series("", shares + or_none(1.0), COST_PARTS["False alarms"])]
    names = (
        cells.label(result, d.name) + (": not measurable" if isnan(d.recommended.cid) else "")
        for d in ranked
    )
    bars = StackedBars(
        title,
        f"{title}, a bar for each detector, with 95% intervals where measured.",
        scale,
        (*names, *or_none(words.NO_DETECTOR)),
        tuple(series),
        (*(str(detector.standing.rank) for detector in ranked), *or_none("None")),
        tuple(cost.interval for cost in costs),
    )
    return Figure((bars,))


def assumptions(result: Result) -> list[tuple[str, str]]:
    """The figures that the verdict rests on, each with its label."""
    study, environment = result.study, result.study.environment
    value_of, amount = environment.value_of, partial(money, currency=environment.currency)
    attacks, rows = figure(value_of("attacks_per_year")), {}
    if environment.base_rate:
        rows["Attacks a year, implied"] = attacks if environment.has_time else "needs events a day"
        rows["Attacks among events"] = one_in(environment.base_rate, 5)
    else:
        rows["Attacks a year, of all threats" if study.threats else "Attacks a year"] = attacks
    rows["Events a day"] = figure(value_of("events_per_day"))
    if ends := environment.loss_range:
        rows["A missed attack, on average"] = amount(rounded(value_of("miss_cost")))
        rows["One miss in 20 costs under"] = amount(ends[0])
        rows["One miss in 20 costs over"] = amount(ends[1])
    elif study.threats:
        rows["A missed attack, on average"] = amount(rounded(value_of("miss_cost")))
    else:
        rows["A missed attack"] = amount(value_of("miss_cost"))
    rows["A caught attack"] = amount(value_of("caught_cost"))
    if any(_has_times(detector) for detector in result.detectors):
        rows["An alert is late after"] = counted(environment.in_time_minutes, "minute")
    if any_ended(result, "late"):
        rows["A late catch saves"] = f"{percent(environment.late_saves)} of the loss"
    if not study.is_on_detection_alone:
        rows["A false alarm"] = amount(value_of("false_alarm_cost"))
        rows["A false block"] = amount(value_of("false_block_cost"))
        if not environment.has_money:
            rows["A miss costs as much as"] = counted(value_of("cost_ratio"), "false alarm")
        rows["Alerts that analysts can read a day"] = figure(value_of("max_alerts_per_day"))
        rows["Contract years"] = figure(value_of("contract_years"))
        rows["Discount rate"] = percent(value_of("discount_rate"))
    rows["Date of these assumptions"] = study.report.assumed_on or MISSING
    return [(label, value) for label, value in rows.items() if value != MISSING]


def _has_times(detector: DetectorResult) -> bool:
    """Whether the time allowed for an alert may have decided which of its catches were late."""
    if detector.scorecard:
        return detector.scorecard.minutes is not None
    return bool(detector.attacks and (detector.counts or {}).get("late"))
