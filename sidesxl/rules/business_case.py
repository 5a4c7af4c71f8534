"""An option against today: the extra cash, the loss avoided, the present value and the payback.

Set-up is paid at the start, and each year's price as that year starts. Losses avoided and work
come evenly through a year, and are discounted from its end.
"""

from dataclasses import dataclass

import numpy as np

from sidesxl.model.cost_results import BusinessCase
from sidesxl.stats.formulas import Step, Values, inline
from sidesxl.stats.prices import Contract

NEVER = 1e100
"""The years that it takes never to pay back. A workbook has no infinity."""


@dataclass(frozen=True)
class Running:
    """What it costs to run one option."""

    price: Values
    """What its vendors are paid in an average year."""
    present_price: Values
    """The present value of those prices over the contract, without any set-up."""
    work: Values
    """What its false alarms and false blocks cost a year."""
    losses: Values
    """What attacks cost a year."""


def business_case(
    option: Running,
    today: Running,
    setup: Values,
    years: Values,
    discount: Values,
    step: Step = inline,
) -> BusinessCase:
    """Set an option against today, whose own set-up is already spent."""
    price = step("Extra price a year", option.price - today.price)
    work = step("Extra work a year", option.work - today.work)
    avoided = step("Loss avoided a year", today.losses - option.losses)
    gain = step("Loss avoided, less the work", avoided - work)
    gains = Contract(gain / (1 + discount), 0, years, 0).present_value(discount)
    paid = setup + option.present_price - today.present_price
    # The year in which it is first ahead, and the time by which its gains cover all paid by then.
    year = step(
        "Year of payback", np.maximum(-np.floor(-setup / np.maximum(gain - price, 1e-9)), 1)
    )
    covered = np.where(gain > 0, (setup + year * price) / np.maximum(gain, 1e-9), 0)
    return BusinessCase(
        setup,
        price,
        work,
        avoided,
        step("Present value against today", gains - paid),
        step("Years to pay back", np.where(gain > price, np.maximum(covered, year - 1), NEVER)),
    )


def is_undone_by_discounting(case: BusinessCase, years: Values) -> Values:
    """Whether the option gains over its contract, but has a negative present value."""
    gain = years * (case.loss_avoided - case.extra_work - case.extra_price) - case.setup
    return (gain > 0) & (case.present_value < 0)
