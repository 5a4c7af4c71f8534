"""What a result says of an option's costs, and of its place among the others."""

from dataclasses import dataclass
from math import nan

from sidesxl.model.codes import Remark
from sidesxl.model.policy import Limit
from sidesxl.stats.intervals import Interval
from sidesxl.stats.optima import Floats


@dataclass(frozen=True)
class Money:
    """A year's cost in parts, which add up to `total`."""

    price: float
    setup: float
    false_alarms: float
    false_blocks: float
    missed: float
    caught: float
    total: float
    contract_value: float = nan
    """What the vendor is paid over the contract. `present_value` is the same, discounted."""
    present_value: float = nan


@dataclass(frozen=True)
class AnnualLoss:
    """What attacks alone may cost in a year, allowing for the test's size and the ranges."""

    mean: float
    """The average year, as the cost table has it."""
    chance_of_a_loss: float
    """The chance that at least one attack gets through in a year."""
    cost_of_a_loss: float
    """What an attack that gets through costs on average."""
    one_in_20: float
    one_in_100: float
    amounts: Floats
    chances: Floats
    """The chance that a year costs more than each of `amounts`."""


@dataclass(frozen=True)
class BrokenLimit:
    """A limit of the policy that keeps a detector from winning."""

    limit: Limit
    allowed: float
    measured: float
    category: str | None = None


@dataclass(frozen=True)
class WeakestKind:
    """The total cost if every attack were of the kind that a detector catches least."""

    category: str
    attacks: int
    detected: int
    detection: float
    expected_cost: float
    total: float


@dataclass(frozen=True)
class ThreatResult:
    """How an option does against one threat."""

    name: str
    tests: int
    """The tests that stand for it. With none, all the tests stand in."""
    caught: int
    stopped: float
    """The share of its loss that is stopped."""
    cost: float
    """What its attacks cost a year."""


@dataclass(frozen=True)
class BusinessCase:
    """An option against today. Amounts are a year's, unless they say otherwise."""

    setup: float
    """What is paid once."""
    extra_price: float
    """What vendors are paid above today, on average over the contract."""
    extra_work: float
    """What false alarms and false blocks cost above today."""
    loss_avoided: float
    """An estimate of the average year, and not cash."""
    present_value: float
    """The loss avoided less all that it costs, over the contract and discounted."""
    payback_years: float
    """Infinite if it never pays back."""


@dataclass(frozen=True)
class Today:
    """What the user runs now, against which each business case is made."""

    detector: str | None
    """The detector in use, or else the one that stays. None is having no detector."""
    attacks_through: float
    """How many attacks a year the inputs imply get through now."""


@dataclass(frozen=True)
class Standing:
    """A detector's place in the verdict, and the cost that gave it.

    The cost is that of the recommended point, corrected for having been tuned on the test, with
    only the alerts that analysts have time to read.
    """

    rank: int
    eligible: bool
    pays: bool
    expected_cost: float
    interval: Interval
    optimism: float
    """How much the test understates the cost, because it also chose the threshold."""
    extra_misses: float
    """`optimism`, as a further share of attacks missed."""
    money: Money
    annual_interval: Interval
    saving_share: float
    annual_saving: float
    annual_saving_on_incumbent: float
    analyst_hours_per_day: float
    capacity_cost: float
    annual_capacity_cost: float
    """What reading every alert, at the best setting for that, would save a year."""
    share_read: float
    stopped: float
    """The share of the loss that it stops."""
    stopped_interval: Interval
    business_case: BusinessCase | None
    remark: Remark
    broken_limits: tuple[BrokenLimit, ...]
    weakest_kind: WeakestKind | None
