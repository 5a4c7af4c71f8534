"""The section "Where to set each detector"."""

from dataclasses import replace
from math import isnan, nan

from sidesxl.model.point_results import Point
from sidesxl.model.result import DetectorResult, Result
from sidesxl.present import charts, words
from sidesxl.present.cells import cost_heading, detection, names, own_names, tags, total_cost
from sidesxl.present.chart_specs import COLOURS, Line, LineChart, Mark
from sidesxl.present.charts import drawable, line_chart, traced
from sidesxl.present.document import Figure, Paragraph, Section, Together, blocks, joined
from sidesxl.present.table import Column, Entry, Kind, Layout, Table, column
from sidesxl.text.figures import figure, rounded

_TWO_OPTIMA = (
    "The setting whose alerts tell you most has the highest capability (C_ID). It is seldom the "
    "one that costs least."
)


def settings(result: Result) -> Section | None:
    """Each recommended setting, the two optima and the ROC, if any detector has a choice."""
    if not adjustable(result):
        return None
    content = blocks(
        Paragraph(
            "The recommended setting is the one that costs least, given your analysts' time and "
            "your limits. Where the study fixes a threshold, that threshold is used instead."
        ),
        Section("recommended", "", (recommended_table(result),), in_memo=not result.tender),
        Together((Paragraph(_TWO_OPTIMA), _optima(result))),
    )
    if roc := _roc(result):
        note = (
            "Higher and further left is better. A circle marks the recommended setting. The "
            "false-positive rate is the share of clean events that raise an alert, and a rate of 0 "
            "is drawn at the left edge."
        )
        content += blocks(Figure((roc,), note), _areas(result))
    return Section("settings", "Where to set each detector", content)


def adjustable(result: Result) -> list[DetectorResult]:
    """The detectors whose evidence shows more than one setting."""
    return [detector for detector in result.ranked if not detector.has_one_setting]


def recommended_table(result: Result) -> Table:
    """The table of where to set each detector that has a choice."""
    ranked = adjustable(result)
    points = [detector.as_option.point for detector in ranked]
    thresholds = (
        detector.severity or ("" if isnan(point.threshold) else point.threshold)
        for detector, point in zip(ranked, points, strict=True)
    )
    return Table.of(
        "The recommended settings",
        names(result, ranked),
        column("Threshold", "exact", thresholds),
        column("Attacks caught", "whole_percent", map(detection, ranked)),
        _noise(result, points),
        column(*cost_heading(result), (total_cost(detector, result) for detector in ranked)),
        note="Where the evidence names no threshold, ask the vendor for the setting that gives "
        "these figures."
        if any(isnan(point.threshold) for point in points)
        else "",
        currency=result.study.environment.currency,
        layout=Layout.COMPACT,
    )


def _noise(result: Result, points: list[Point], setting: str = "") -> Column:
    """A column of false alarms at these settings: a day, or by the event if there are no days."""
    kind: Kind
    if result.study.environment.has_time:
        heading, kind = "false alarms a day", "figure"
        values = [rounded(point.false_alarms_per_day) for point in points]
    else:
        heading, kind, values = "clean events flagged", "percent", [p.alpha for p in points]
    return column(f"{setting}: {heading}" if setting else heading.capitalize(), kind, values)


def _optima(result: Result) -> Table:
    """The setting with the highest C_ID beside the one with the least cost."""
    ranked, environment = adjustable(result), result.study.environment
    columns = []
    for key in ("max_capability", "min_cost"):
        setting, points = words.OPTIMA[key], [getattr(detector, key) for detector in ranked]
        columns += [
            column(f"{setting}: attacks caught", "whole_percent", (p.detection for p in points)),
            _noise(result, points, setting),
            column(f"{setting}: capability", "capability", (point.cid for point in points)),
        ]
    if environment.has_money:
        amounts = (rounded(detector.trade_off.extra_annual_cost) for detector in ranked)
        extra = column("Extra cost a year at highest C_ID", "money", amounts)
    else:
        shares = (d.trade_off.extra_cost / (d.min_cost.expected_cost or nan) for d in ranked)
        extra = column("Extra cost at highest C_ID", "share", shares)
    return Table.of(
        "The most informative setting against the cheapest",
        own_names(result, ranked),
        *columns,
        extra,
        note="Both settings assume that your analysts can read every alert"
        + (", and count every attack alike, whatever its threat." if result.study.threats else "."),
        currency=environment.currency,
    )


def _areas(result: Result) -> Table:
    """The area under each ROC, whole and at low false-positive rates."""
    ranked = [detector for detector in adjustable(result) if not isnan(detector.auc.value)]
    aucs = [detector.auc for detector in ranked]
    limit = result.study.environment.partial_auc_alpha
    has_intervals = any(auc.method for auc in aucs)
    wholes = (Entry(a.value, (a.low, a.high)) for a in aucs)
    means = (
        Entry(a.partial.mean_detection, a.partial.interval) if a.partial else nan for a in aucs
    )
    return Table.of(
        "Area under the ROC (AUC)",
        own_names(result, ranked),
        column("AUC, DeLong" if has_intervals else "AUC", "area", wholes),
        column("AUC, cautious", "area", (Entry(a.value, a.cautious) for a in aucs))
        if has_intervals
        else None,
        column(f"Mean detection for α up to {figure(100 * limit)}%", "percent", means),
        note=joined(
            "The AUC is 0.5 for a coin toss and 1 for a perfect detector. It counts settings that "
            "nobody would use, so it plays no part in the verdict. Mean detection is the average "
            "share of attacks caught, over the settings with few false alarms.",
            "DeLong's interval is too narrow in a small test; the cautious one is not."
            if has_intervals
            else None,
        ),
    )


def _roc(result: Result) -> LineChart | None:
    """Every detector's ROC, with its rank at its recommended setting."""
    lines: list[Line] = []
    for detector in drawable(result):
        if detector.has_one_setting and not detector.is_by_event:
            continue
        # The best few of those that are drawn get the colours.
        point = detector.recommended
        style = len(lines) if len(lines) < len(COLOURS) else None
        if len(detector.trace.alpha):
            line = traced(charts.ROC, detector.name, detector.trace, style)
            marks = () if style is None else (Mark(point.alpha, point.detection),)
            lines.append(replace(line, marks=marks, tag=tags(result)[detector.name]))
    return line_chart(charts.ROC, lines, 215) if lines else None
