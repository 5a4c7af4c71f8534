"""Numbers as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidesxl.text.numbers import AmbiguousNumberError, parse_number


@given(
    st.integers(-(10**12), 10**12),
    st.sampled_from([1, 2, 4]),
    st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
)
def test_any_grouping_reads_back(whole, places, marks):
    value = whole / 10**places
    text = f"{value:,.{places}f}".translate(str.maketrans(",.", marks))
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["660.000", "1,234", "-12.345"])
def test_ambiguous_numbers(text):
    with pytest.raises(AmbiguousNumberError):
        parse_number(text)


def test_a_comma_after_a_currency_sign_marks_thousands():
    assert [parse_number(text) for text in ("£15,000", "$ 1,250", "€1,25")] == [15_000, 1250, 1.25]
    with pytest.raises(AmbiguousNumberError):
        parse_number("$1.125")


@pytest.mark.parametrize("text", ["1,2,3", "1.2.3", "", "e5", "1 2", "0x10", "1,23.4"])
def test_not_numbers(text):
    with pytest.raises(ValueError, match="must be a number"):
        parse_number(text)


@pytest.mark.parametrize(
    ("text", "number"), [("0,1 %", 0.001), ("(1 250)", -1250), ("−6,52E-05", -6.52e-5)]
)
def test_percentages_brackets_and_powers(text, number):
    assert parse_number(text) == number
