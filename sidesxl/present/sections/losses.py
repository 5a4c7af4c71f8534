"""What a bad year would cost."""

from sidesxl.model.result import Result
from sidesxl.present import words
from sidesxl.present.cells import (
    label,
)
from sidesxl.present.chart_specs import (
    Line,
    LineChart,
    Scale,
    Unit,
)
from sidesxl.present.charts import style_of
from sidesxl.present.document import Figure, Paragraph, Section, blocks, joined
from sidesxl.present.table import Table, column
from sidesxl.text.figures import rounded

_NO_DETECTOR_STYLE = 11
"""Dark grey and dotted, which no detector's line is."""


def losses(result: Result) -> Section | None:
    """The average year, the rare years and the chance of each loss, where costs are in money."""
    if not (table := _table(result)):
        return None
    spread = (
        "Every missed attack is taken to cost the same here. Real losses vary, so the rare years "
        "are probably worse: give a range for the cost of a missed attack to see by how much."
    )
    content = blocks(
        Paragraph(
            joined(
                "Attacks come at random, so some years cost far more than the average.",
                None if result.study.environment.loss_range else spread,
            )
        ),
        table,
        Figure((_exceedance(result),), "Lower is better."),
    )
    return Section(
        "losses",
        "What a bad year would cost",
        content,
        keep_together=len(result.detectors) < 10,
        in_memo=not result.tender,
    )


def _table(result: Result) -> Table | None:
    """What attacks alone may cost in a year."""
    rows = {label(result, d.name): d.annual_loss for d in result.ranked} | {
        words.NO_DETECTOR: result.no_detector.annual_loss
    }
    if not (known := {name: loss for name, loss in rows.items() if loss}):
        return None
    return Table.of(
        "Losses from attacks in one year",
        column("Detector", "text", known),
        column("An average year", "money", (rounded(loss.mean) for loss in known.values())),
        column("One year in 20", "money", (rounded(loss.one_in_20) for loss in known.values())),
        column("One year in 100", "money", (rounded(loss.one_in_100) for loss in known.values())),
        note=(
            "“One year in 20” is a loss that only one year in 20 would exceed. These figures leave "
            "out prices and false alarms, and take the share of attacks caught as it was measured."
        ),
        currency=result.study.environment.currency,
    )


def _exceedance(result: Result) -> LineChart:
    """The chance that attacks cost more than each amount in a year, with each option."""
    options = [(d.name, d.annual_loss, style_of(d)) for d in result.ranked]
    options.append((words.NO_DETECTOR, result.no_detector.annual_loss, _NO_DETECTOR_STYLE))
    return LineChart(
        "The chance that a year costs more than each amount",
        "For each option, the chance that attacks cost more than each amount in one year.",
        Scale(
            "Losses from attacks in one year", Unit.MONEY, result.study.environment.currency, low=0
        ),
        Scale("Chance of losing more", Unit.PERCENT, low=0),
        tuple(
            Line(name, loss.amounts, loss.chances, style) for name, loss, style in options if loss
        ),
        170,
    )
