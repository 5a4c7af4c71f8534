"""Page 1 of the report, which stands alone: the verdict and what it rests on."""

from functools import partial
from math import isnan

import numpy as np

from sidesxl.model.codes import Remark, Status
from sidesxl.model.result import DetectorResult, Result
from sidesxl.model.study import Study
from sidesxl.present import sentences, words
from sidesxl.present.caveats import caveats
from sidesxl.present.cells import (
    UNKNOWN_FIGURE,
    cost_heading,
    detection,
    false_alarms,
    names,
    shows_nothing,
    total_cost,
)
from sidesxl.present.chart_specs import Scale, Series, StackedBars, Unit
from sidesxl.present.document import (
    Bullets,
    Caveat,
    Facts,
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
from sidesxl.present.table import Table, column
from sidesxl.present.verdict_words import REMARKS
from sidesxl.text.figures import MISSING, counted, figure, money, one_in, rounded

COST_PARTS = {"Price and set-up": "#14344f", "False alarms": "#4f8fba", "Attacks": "#c9dceb"}

MOST_ROOMY_ROWS = 6
"""With more detectors, page 1 is set densely."""
HOW_TO_READ_INTERVALS = "Small figures are 95% intervals, which allow for chance in the tests."


def summary(result: Result) -> Section:
    """The verdict, the detectors side by side, and what the verdict rests on."""
    advice = Paragraph(joined(*sentences.advice(result)))
    tone = Tone.DOUBTFUL if result.verdict.status == Status.UNVERIFIED else Tone.PLAIN
    main, *others = caveats(result)
    changes = sentences.changes_if(result) if result.verdict.leader else ()
    content = blocks(
        VerdictBox(sentences.status(result), sentences.verdict(result), (advice,), tone),
        summary_table(result),
        _how_to_read(result),
        Figure((_cost_bars(result),)),
        SideBySide(
            blocks(Heading("What you assumed"), Facts(tuple(assumptions(result.study)))),
            blocks(
                Caveat("Bear in mind", main),
                *map(Paragraph, others),
                Bullets(tuple(changes), "What would change the answer"),
            ),
        ),
    )
    return Section("summary", "", content, is_dense=len(result.detectors) > MOST_ROOMY_ROWS)


def _how_to_read(result: Result) -> SmallPrint:
    is_tested = [bool(detector.tested) for detector in result.detectors]
    return SmallPrint(
        joined(
            HOW_TO_READ_INTERVALS if any(is_tested) else None,
            "Detectors with no test are listed last."
            if any(is_tested) and not all(is_tested)
            else None,
            "Each detector is at its recommended setting." if adjustable(result) else None,
            "Total cost is the price, the analysts' time and the losses from attacks."
            if result.study.environment.has_money
            else None,
            sentences.capability_note(result.study),
            sentences.disagreement(result),
        )
    )


def summary_table(result: Result) -> Table:
    """The table of page 1: a row for each detector, cheapest first, and one for having none."""
    environment, ranked = result.study.environment, result.ranked
    blind = rounded(result.no_detector.annual_cost) if environment.has_money else 1.0
    if environment.has_time:
        noise = column("False alarms a day", "figure", [*map(false_alarms, ranked), ""])
    else:
        noise = column(
            "Clean events flagged", "percent", [*(d.recommended.alpha for d in ranked), ""]
        )
    remarks = [*(detector.standing.remark for detector in ranked), result.no_detector.remark]
    return Table.of(
        "The detectors, cheapest first",
        column("No.", "figure", [*(detector.standing.rank for detector in ranked), ""]),
        names(result, ranked, words.NO_DETECTOR),
        column("Tested on", "text", [*map(_tested_on, ranked), ""]),
        column("Attacks caught", "whole_percent", [*map(detection, ranked), ""]),
        noise,
        column(
            "Capability (C_ID)",
            "capability",
            [*(UNKNOWN_FIGURE if shows_nothing(d) else d.recommended.cid for d in ranked), ""],
        ),
        column(*cost_heading(result), [*(total_cost(d, result) for d in ranked), blind]),
        column("Finding", "text", (REMARKS[remark] for remark in remarks)),
        currency=environment.currency,
        shows_title=False,
        marked_rows=tuple(
            row
            for row, remark in enumerate(remarks)
            if remark in (Remark.CHEAPEST, Remark.CHOOSE_NOW)
        ),
    )


def _tested_on(detector: DetectorResult) -> str:
    return counted(detector.tested.attacks, "attack") if detector.tested else "no test"


def _cost_bars(result: Result) -> StackedBars:
    """What each option costs: in money and in parts if the study allows."""
    environment, ranked = result.study.environment, result.ranked
    costs = [total_cost(detector, result) for detector in ranked]
    if environment.has_money:
        title, scale = "Total cost a year", Scale("", Unit.MONEY, environment.currency)
        money = [*(detector.standing.money for detector in ranked), result.no_detector.money]
        parts = np.array([(m.price + m.setup, m.false_alarms, m.missed + m.caught) for m in money])
        series = tuple(map(Series, COST_PARTS, parts.T, COST_PARTS.values()))
    else:
        title = "Cost of missed attacks and false alarms, against having no detector"
        scale, shares = Scale(unit=Unit.PERCENT), [*(float(cost.value) for cost in costs), 1]
        series = (Series("", shares, COST_PARTS["False alarms"]),)
    names = (f"{d.name}: not measurable" if isnan(d.recommended.cid) else d.name for d in ranked)
    return StackedBars(
        title,
        f"{title}, a bar for each detector, with 95% intervals where measured.",
        scale,
        (*names, words.NO_DETECTOR),
        series,
        (*(str(detector.standing.rank) for detector in ranked), "None"),
        tuple(cost.interval for cost in costs),
    )


def assumptions(study: Study) -> list[tuple[str, str]]:
    """The figures that the verdict rests on, each with its label."""
    environment = study.environment
    value_of, amount = environment.value_of, partial(money, currency=environment.currency)
    attacks, rows = figure(value_of("attacks_per_year")), {}
    if environment.base_rate:
        rows["Attacks a year, implied"] = attacks if environment.has_time else "needs events a day"
        rows["Attacks among events"] = one_in(environment.base_rate, 5)
    else:
        rows["Attacks a year"] = attacks
    rows["Events a day"] = figure(value_of("events_per_day"))
    if ends := environment.loss_range:
        rows["A missed attack, on average"] = amount(rounded(value_of("miss_cost")))
        rows["One miss in 20 costs under"] = amount(ends[0])
        rows["One miss in 20 costs over"] = amount(ends[1])
    else:
        rows["A missed attack"] = amount(value_of("miss_cost"))
    rows["A caught attack"] = amount(value_of("caught_cost"))
    rows["A false alarm"] = amount(value_of("false_alarm_cost"))
    if not environment.has_money:
        rows["A miss costs as much as"] = counted(value_of("cost_ratio"), "false alarm")
    rows["Alerts that analysts can read a day"] = figure(value_of("max_alerts_per_day"))
    rows["Contract years"] = figure(value_of("contract_years"))
    return [(label, value) for label, value in rows.items() if value != MISSING]
