"""Figures as a reader sees them."""

from math import nan

import pytest

from sidesxl.text import figures


@pytest.mark.parametrize(
    ("name", "arguments", "text"),
    [
        ("figure", [1_668_750], "1,668,750"),
        ("figure", [-0.012345], "−0.0123"),
        ("figure", [nan], "n/a"),
        ("percent", [37 / 40, 2], "93%"),
        ("percent", [0.99996], "99.996%"),
        ("money", [17.5, "USD"], "USD\N{NO-BREAK SPACE}17.50"),
        ("money", [-1234.56, "€"], "−€1,235"),
        ("short_money", [2_600_000, "€"], "€2.6m"),
        ("short_money", [999_900, "€"], "€1m"),
        ("one_in", [0.0004], "1 in 2,500"),
        ("one_in", [0.25], "25%"),
        ("duration", [119], "119 s"),
        ("duration", [12_600], "3.5 h"),
        ("counted", [1, "attack"], "1 attack"),
        ("listed", ["ABC"], "A, B and C"),
        ("listed", ["ABCDE"], "A, B, C and 2 others"),
    ],
)
def test_how_a_figure_is_written(name, arguments, text):
    assert getattr(figures, name)(*arguments) == text
