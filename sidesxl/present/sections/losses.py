"""The section "What a bad year would cost"."""

from sidesxl.model.result import Result
from sidesxl.present import words
from sidesxl.present.cells import label
from sidesxl.present.chart_specs import Line, LineChart, Scale, Unit
from sidesxl.present.charts import style_of
from sidesxl.present.document import Figure, Paragraph, Section, joined
from sidesxl.present.table import Table, column
from sidesxl.text.figures import rounded

_NO_DETECTOR_STYLE = 11
"""Dark grey and dotted, which no detector's line is."""
_ONE_COST = (
    "Every missed attack is taken to cost the same here. Real losses vary, so the rare years "
    "are probably worse: give a range for the cost of a missed attack to see by how much."
)


def losses(result: Result) -> Section | None:
    """The average year, the rare years and the chance of each loss, where costs are in money."""
    environment = result.study.environment
    options = [(d.name, d.annual_loss, style_of(d)) for d in result.ranked]
    options.append((words.NO_DETECTOR, result.no_detector.annual_loss, _NO_DETECTOR_STYLE))
    if not (known := {name: (loss, style) for name, loss, style in options if loss}):
        return None
    years = [loss for loss, _ in known.values()]
    opening = joined(
        "Attacks come at random, so some years cost far more than the average.",
        None if environment.loss_range else _ONE_COST,
    )
    table = Table.of(
        "Losses from attacks in one year",
        column("Detector", "text", (label(result, name) for name in known)),
        column("An average year", "money", (rounded(loss.mean) for loss in years)),
        column("One year in 20", "money", (rounded(loss.one_in_20) for loss in years)),
        column("One year in 100", "money", (rounded(loss.one_in_100) for loss in years)),
        note="“One year in 20” is a loss that only one year in 20 would exceed. These figures "
        "leave out prices and false alarms, and take the share of attacks caught as it was "
        "measured.",
        currency=environment.currency,
    )
    chart = LineChart(
        "The chance that a year costs more than each amount",
        "For each option, the chance that attacks cost more than each amount in one year.",
        Scale(table.title, Unit.MONEY, environment.currency, low=0),
        Scale("Chance of losing more", Unit.PERCENT, low=0),
        tuple(Line(name, loss.amounts, loss.chances, s) for name, (loss, s) in known.items()),
        170,
    )
    return Section(
        "losses",
        "What a bad year would cost",
        (Paragraph(opening), table, Figure((chart,), "Lower is better.")),
        keep_together=len(result.detectors) < 10,
        in_memo=not result.tender,
    )
