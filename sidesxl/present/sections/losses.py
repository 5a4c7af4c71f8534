"""The section "What a bad year would cost"."""

from sidesxl.model.result import Result
from sidesxl.model.study import Study
from sidesxl.present import words
from sidesxl.present.cells import chance, if_none_is_an_option, label
from sidesxl.present.chart_specs import Line, LineChart, Scale, Unit
from sidesxl.present.charts import style_of
from sidesxl.present.document import Figure, Paragraph, Section, joined
from sidesxl.present.table import Table, column
from sidesxl.present.verdict_words import NO_LOSS, ROUGH_DIGITS
from sidesxl.text.figures import rounded

_NO_DETECTOR_STYLE = 11
"""Dark grey and dotted, which no detector's line is."""
_ONE_COST = (
    "Every missed attack{of} is taken to cost the same here. Real losses vary, so the rare years "
    "are probably worse: give a range for the cost of a missed attack to see by how much."
)


def losses(result: Result) -> Section | None:
    """The average year, the rare years and the chance of each loss, where costs are in money."""
    study, environment = result.study, result.study.environment
    options = [(label(result, d.name), d.annual_loss, style_of(d)) for d in result.ranked]
    unguarded = words.NO_DETECTOR, result.no_detector.annual_loss, _NO_DETECTOR_STYLE
    options += if_none_is_an_option(result, unguarded)
    if not (known := {name: (loss, style) for name, loss, style in options if loss}):
        return None
    years = [loss for loss, _ in known.values()]
    opening = joined(
        "Attacks come at random, so some years cost far more than the average.",
        None if losses_vary(study) else _ONE_COST.format(of=" of a threat" * bool(study.threats)),
    )
    table = Table.of(
        "Losses from attacks in one year",
        column("Option" if study.kept else "Detector", "text", known),
        column("An average year", "money", (rounded(loss.mean) for loss in years)),
        column("Chance of a loss", "figure", (chance(loss.chance_of_a_loss) for loss in years)),
        column("One loss costs about", "money", (_rough(loss.cost_of_a_loss) for loss in years)),
        column("One year in 20", "money", (_rough(loss.one_in_20) for loss in years)),
        column("One year in 100", "money", (_rough(loss.one_in_100) for loss in years)),
        note="A loss is an attack that gets through. “One year in 20” is what only one year in 20 "
        "would exceed. These figures leave out prices and false alarms. All but the average allow "
        "for the size of the test, and for any ranges that you gave.",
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
        (
            Paragraph(opening),
            Section("years", "", (table,), in_memo=not result.tender),
            Figure((chart,), "Lower is better."),
        ),
        keep_together=len(result.detectors) < 10,
    )


def losses_vary(study: Study) -> bool:
    """Whether the study gives a range for what a missed attack costs."""
    ranges = study.environment.loss_range, study.ranges.miss_cost
    return any((*ranges, *(threat.loss_range for threat in study.threats)))


def _rough(amount: float) -> float | str:
    return rounded(amount, ROUGH_DIGITS) or NO_LOSS
