"""The ends of each range of allowed numbers, and what is said beyond them."""

from math import inf, nan

import pytest

from sidesxl.errors import InputError
from sidesxl.stats import ranges


@pytest.mark.parametrize(
    ("name", "allowed", "refused"),
    [
        ("RATE", [0, 1], [-1e-9, 1.000001]),
        ("BASE_RATE", [1e-300, 0.999999], [0, 1]),
        ("POSITIVE", [1e-300, 1e15], [0, 1.1e15]),
        ("AMOUNT", [0, 1e15], [-1e-9, 1.1e15]),
        ("COUNT", [0, 7], [-1, 0.5]),
        ("POWER", [0.5, 0.999], [0.49, 1]),
        ("YEAR", [1970, 2200], [1969, 2201, 2026.5]),
        ("FINITE", [-1e300, 1e300], [-inf]),
    ],
)
def test_the_ends_of_a_range(name, allowed, refused):
    within = getattr(ranges, name)
    assert list(within.check("x", allowed)) == allowed
    assert not any(within.holds(value) for value in [*refused, nan, inf])


@pytest.mark.parametrize(
    ("within", "given", "message"),
    [
        (ranges.RATE, [0.5, 100, 7], "x is 100, but must be from 0 to 1. Did you mean 100%?"),
        (ranges.RATE, 1.5, "x is 1.5, but must be from 0 to 1. Did you mean 1.5%?"),
        (ranges.RATE, 101, "x is 101, but must be from 0 to 1."),
        (ranges.BASE_RATE, 1, "x is 1, but must be above 0 and below 1."),
        (ranges.COUNT, 2.5, "x is 2.5, but must be a whole number, 0 or more."),
        (ranges.POWER, 2, "x is 2, but must be from 0.5 to 0.999."),
        (ranges.AMOUNT, 2e15, "x is 2e+15, but must have at most 15 digits."),
        (ranges.RATE, "many", "x must be a number from 0 to 1."),
        (ranges.COUNT, "many", "x must be a whole number, 0 or more."),
    ],
)
def test_a_refusal_says_what_was_expected(within, given, message):
    with pytest.raises(InputError) as error:
        within.check("x", given)
    assert str(error.value) == message
