"""How a table writes its figures."""

from sidesxl.present.table import Entry, Table, column


def test_nearly_all_is_not_shown_as_all():
    shown = Table.of("", column("Caught", "share", [0.9996, 0.0001, 0.81349, 1.0])).shown()
    assert [row[0][0] for row in shown] == ["> 99.9%", "< 0.1%", "81.3%", "100%"]


def test_vast_estimates_are_short_and_exact_amounts_keep_their_digits():
    table = Table.of(
        "",
        column("Estimate", "money", [Entry(27.8e9, (17.1e9, 38.7e9))]),
        column("Price", "money", [4_241_740_833.0]),
        currency="¥",
    )
    assert table.shown() == [[("¥27.8bn", "¥17.1bn to ¥38.7bn"), ("¥4,241,740,833", "")]]
