"""What a result says of other assumptions than the study's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from sidesxl.stats.intervals import Interval
from sidesxl.stats.optima import Floats

Parameter = Literal["cost_ratio", "base_rate", "annual_price", "attacks_per_year", "miss_cost"]


@dataclass(frozen=True)
class BreakEven:
    """The `value` of an input past which `cheapest` takes over. None is having no detector."""

    parameter: Parameter
    side: Literal["below", "above"]
    value: float
    cheapest: str | None
    priced: str | None = None
    """For a price, the detector whose price is meant."""
    threat: str | None = None
    """For attacks a year, the one threat that is meant, if the others stay as they are."""


@dataclass(frozen=True)
class WinnerMap:
    """The cheapest option as attacks get more common, and as a miss gets dearer."""

    base_rates: Floats
    cost_ratios: Floats
    cheapest: list[list[str | None]]
    """The cheapest option, in a row for each cost ratio and a column for each base rate."""
    attacks_per_year: Floats
    """The base rates as attacks a year. `miss_costs` is the cost ratios in money."""
    miss_costs: Floats


@dataclass(frozen=True)
class Swing:
    """The cheapest option's lead over the best other one, at each end of an input's range."""

    parameter: str
    given: bool
    values: Interval
    lead: Interval
    cheapest: tuple[str | None, str | None]
    detector: str | None = None
    """For `detection`, the detector whose share stopped swings between its 95% limits."""


@dataclass(frozen=True)
class WhatIf:
    """What would have to differ for another option to be the cheapest."""

    cheapest: str | None
    """The cheapest option on the estimates, whether or not the evidence separates it."""
    lead: float
    break_evens: tuple[BreakEven, ...]
    map: WinnerMap
    tornado: tuple[Swing, ...]
    cost_ratios: Floats
    savings: Mapping[str, Floats]
    """Each detector's saving on having none, as a share, reset for each of `cost_ratios`."""


@dataclass(frozen=True)
class Sweep:
    """The lines of one chart."""

    x: Floats
    levels: Floats
    lines: Floats
    """The values along `x`, in a row for each level."""


@dataclass(frozen=True)
class Effects:
    """The paper's figures 7 to 10, drawn around one detector's recommended point."""

    detector: str
    sweeps: Mapping[str, Sweep]
