"""SUMPRODUCT of ranges and conditions, such as (A1:A999=E5)*B1:B999, worked out in numpy.

The engine takes ten times as long. It still gets every case that is not plain.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sidesxl.fill.kinds import (
    NOT_AVAILABLE,
    ResultError,
    ValueGrid,
    furthest_equal,
    is_number,
)
from sidesxl.fill.matching import COMPARISONS, places_equal

Node = dict[str, Any]


def factors_in(node: Node, is_multiplied: bool = False) -> Iterator[tuple[Node, str, Node | None]]:
    """The factors of an argument. A condition has a sign and a value; any other has neither.

    SUMPRODUCT takes TRUE for 0, unless a multiplication or two minus signs make a number of it.
    """
    sign = node.get("operator")
    if sign == "*":
        yield from factors_in(node["left"], True)
        yield from factors_in(node["right"], True)
    elif sign == node.get("operand", {}).get("operator") == "-" and "operand" in node["operand"]:
        yield from factors_in(node["operand"]["operand"], True)
    elif sign in COMPARISONS and is_multiplied:
        yield node["left"], sign, node["right"]
    elif not (is_multiplied and node["node_type"] == "Literal" and node["value"] == 1):
        yield node, "", None


def sum_of_factors(*factors: Any) -> float:
    """The sum of their products. Each factor is a range, a sign and a value.

    It is #N/A if the sizes differ, or if a factor is one that the engine must work out.
    """
    grids = factors[::3]
    if len({grid.shape for grid in grids}) > 1:
        raise ResultError(NOT_AVAILABLE)
    height, width = grids[0].shape
    product = np.ones(height * width)
    with np.errstate(all="ignore"):
        for grid, sign, value in zip(grids, factors[1::3], factors[2::3], strict=True):
            product *= _factor(grid.whole, sign, value)[: len(product)]
        return float(product.sum())


def _factor(grid: ValueGrid, sign: str, value: Any) -> Any:
    if not sign and not grid.types & {str, bool, dict}:
        return grid.factors
    if sign and dict not in grid.types and is_number(value):
        return _compared(grid, sign, value)
    if sign in ("=", "<>") and dict not in grid.types and type(value) is str and value:
        return grid.marked(places_equal(grid, value, wildcards=False)) != (sign == "<>")
    raise ResultError(NOT_AVAILABLE)


def _compared(grid: ValueGrid, sign: str, number: float) -> Any:
    """Compares to 15 digits. An empty cell is 0, and text, TRUE and FALSE are above any number."""
    if "compared" not in grid.memory:
        is_above = [type(cell) in (str, bool) for cell in grid.cells]
        grid.memory["compared"] = np.where(is_above, np.inf, grid.factors)
    if number and not 1e-300 < abs(number) < 1e300:
        raise ResultError(NOT_AVAILABLE)
    low, high = (furthest_equal(number, side) if number else 0 for side in (-1, 1))
    cells = grid.memory["compared"]
    return COMPARISONS[sign]((cells > high).view(np.int8), (cells < low).view(np.int8))
