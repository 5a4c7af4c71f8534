"""The Risk sheet alone, over a sheet of typed inputs, against the FFT."""

import re
from functools import cache

import numpy as np
import pytest

from sidesxl.excel.formula.sheet import Formula, Sheet
from sidesxl.excel.formula.write import written
from sidesxl.excel.workbook.pages.risk import RiskInputs, risk_sheets
from sidesxl.fill.callbacks import load_engine
from sidesxl.fill.fill import filled_workbook
from sidesxl.model.study import ReportOptions
from sidesxl.stats.losses import YearOfLosses

from books import edited, error_cells, needs_libreoffice, recalculated_by_libreoffice, stored_values

BANK = {
    "is_ready": True,
    "has_money": True,
    "attacks": 2,
    "loss_low": 200_000,
    "loss_high": 5_000_000,
    "caught_cost": 0,
    "currency": "€",
    "leader": 2,
    "incumbent": 1,
}
DETECTORS = {"Acme": 0.75, "Bolt": 0.85, "B*": 0.5, "Untested": "n/a"}
ROW = {key: row for row, key in enumerate(BANK, 3)}
CHOICE, MESSAGE, TABLE, REGISTER = (4, 2), (5, 1), (8, 9, 10), 30


def sheets():
    given = Sheet("Given", "Inputs", tab="#000000")
    cells = {key: given.put(ROW[key], 1, value) for key, value in BANK.items()}
    for row, detector in enumerate(DETECTORS.items(), 3):
        given.put_row(row, 2, detector)
    inputs = RiskInputs(**cells, names=given.ref(3, 2, 8), stopped=given.ref(3, 3, 8))
    return [*risk_sheets(inputs), given]


@cache
def book():
    return written(sheets(), "Risk", ReportOptions(), "Risk", {}, None)


def changed(choice=None, **inputs):
    typed = {(ROW[key], 1): value for key, value in inputs.items()}
    return edited(book(), {"Given": typed, "Risk": {CHOICE: choice}})


def by_fft(inputs, stopped):
    attacks, costs = inputs["attacks"], (inputs["loss_low"], inputs["loss_high"])
    year = YearOfLosses(attacks * (1 - stopped), attacks * stopped, costs, inputs["caught_cost"])
    return [year.mean, year.quantile(0.05), year.quantile(0.01)]


def random_inputs(random):
    def between(low, high):
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    low = between(1e3, 1e6)
    high = low * random.choice([1, between(1, 3), between(3, 1000)]).item()
    return {
        "attacks": between(0.05, random.choice([30, 20_000])),
        "loss_low": low,
        "loss_high": high,
        "caught_cost": random.choice([0, between(0.002, 0.9) * (low * high) ** 0.5]).item(),
    }


def trials(count, seed):
    """Pairs of the sheet's figure and the FFT's, with the inputs."""
    engine, random = load_engine(book()), np.random.default_rng(seed)
    for _ in range(count):
        inputs, shares = random_inputs(random), [0, random.uniform(), 1 - random.uniform() ** 4]
        for key, value in inputs.items():
            engine.set_value("Given", ROW[key], 1, value)
        for row, share in enumerate(shares[1:], 3):
            engine.set_value("Given", row, 3, share)
        engine.evaluate_all()
        for row, share in zip(TABLE, shares, strict=True):
            for column, wanted in enumerate(by_fft(inputs, share), 5):
                yield engine.get_value("Risk", row, column), wanted, (inputs, share, column)


def test_the_stored_values_are_the_methods_table():
    cells = stored_values(book())["Risk"]
    found = [cells[row, column] for row in TABLE for column in (6, 7)]
    table = [10_107_000, 16_769_000, 4_002_000, 8_411_000, 2_769_000, 6_525_000]
    assert found == pytest.approx(table, rel=0.02)
    assert re.fullmatch(
        r".* is €2,\d{3},000 with Bolt, and €10,\d00,000 with no detector.", cells[MESSAGE]
    )
    register = [cells[REGISTER, column] for column in range(2, 8)]
    assert register == ["Bolt", pytest.approx(1 - np.exp(-0.3)), 3_230_000, 484_000, *found[4:]]
    assert error_cells(book()) == []


def test_seeded_inputs_are_within_two_percent_or_declined():
    results = list(trials(20, seed=0))
    for found, wanted, inputs in results:
        assert found == "See the note" or found == pytest.approx(wanted, rel=0.02, abs=1), inputs
    assert sum(isinstance(found, str) for found, *_ in results) <= 2


@needs_libreoffice
def test_libreoffice_on_changed_inputs():
    cases = [
        {"loss_low": 2_600_000, "loss_high": 2_600_000},
        {"loss_low": 10_000, "loss_high": 10_000_000, "caught_cost": 5000, "attacks": 12},
        {"attacks": 20_000, "caught_cost": 1000},
        {"attacks": 0.05},
    ]
    others = [
        changed("B*", incumbent=0),
        changed("Gone"),
        changed("Untested"),
        changed(leader=0),
        changed(is_ready=False, attacks="x", loss_low=0, leader="x"),
        changed(has_money=False, loss_low=0, loss_high=0),
    ]
    books = recalculated_by_libreoffice(*(changed(**case) for case in cases), *others)
    assert not any(map(error_cells, books))
    pages = [stored_values(content)["Risk"] for content in books]
    for case, page in zip(cases, pages, strict=False):
        for row, stopped in zip(TABLE, (0, 0.75, 0.85), strict=True):
            found = [page[row, column] for column in (5, 6, 7)]
            assert found == pytest.approx(by_fft(BANK | case, stopped), rel=0.02), case
    assert [pages[0][8, 6], pages[0][10, 7]] == [5 * 2_600_000, 2 * 2_600_000]
    starred, gone, untested, no_leader, unready, no_money = pages[len(cases) :]
    assert (starred[10, 2], starred[10, 3], (9, 5) in starred) == ("B*", 0.5, False)
    assert gone[MESSAGE] == untested[MESSAGE]
    assert "no figures for that name" in gone[MESSAGE]
    assert (no_leader[REGISTER, 2], no_leader[REGISTER, 5]) == ("None", 3_230_000)
    for page, words in ((unready, "Finish the inputs"), (no_money, "in money")):
        assert words in page[MESSAGE]
        assert all(isinstance(value, str) for value in page.values())


def test_fill_calculates_it():
    filled, calculation = filled_workbook(changed(attacks=7), "risk.xlsx")
    assert calculation.failure_lines() == []
    wanted = by_fft(BANK | {"attacks": 7}, 0.85)[1]
    assert stored_values(filled)["Risk"][10, 6] == pytest.approx(wanted, rel=0.02)


def test_it_is_small():
    contents = [content for sheet in sheets() for content, _ in sheet.cells.values()]
    assert sum(isinstance(content, Formula) for content in contents) <= 2470
