"""Figures that are allowed, but so unlikely that they are questioned as soon as they are typed."""

from sidesxl.evaluation.notes.study import UNUSUAL_BASE_RATE
from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook import texts
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.frame import position
from sidesxl.excel.workbook.workings.refusals import GivenInCells
from sidesxl.stats.formulas import DAYS_A_YEAR

DOUBT, DOUBTED_KEY = Cell("first_doubt"), Cell("input_in_doubt")
_IN_FULL = "Type the amount in full, not in thousands or millions."


def _of_the_environment(given: GivenInCells) -> list[tuple[str, Cell | str, Cell]]:
    """Each with its key. Amounts are held against each other, so that any currency will do."""

    def number(key: str) -> Cell:
        return given.number(f"environment.{key}")

    assumed, attacks = given.assumed, number("attacks_per_year")
    minutes, hourly = number("minutes_per_alert"), number("analyst_hourly_cost")
    miss, implied = assumed.miss_cost, assumed.exposure.attacks
    return [
        (
            "attacks_per_year",
            "More than one serious attack a day? Count only those that would cost you the "
            "amount below.",
            attacks > DAYS_A_YEAR,
        ),
        (
            "attacks_per_year",
            "Less than one attack in a century? One in ten years is 0.1.",
            (attacks > 0) & (attacks < 0.01),
        ),
        (
            "base_rate",
            joined(
                "Your base rate implies ",
                texts.figure(implied),
                " attacks a year. If you face fewer, give that number instead.",
            ),
            (number("base_rate") > 0) & assumed.has_money & (implied > DAYS_A_YEAR),
        ),
        (
            "base_rate",
            "So high a base rate is usual in a test and rare in production. Is it the "
            "production figure?",
            number("base_rate") >= UNUSUAL_BASE_RATE,
        ),
        (
            "miss_cost",
            f"Does a missed attack cost so little? {_IN_FULL}",
            (attacks > 0) & (miss > 0) & (miss < 1000),
        ),
        (
            "analyst_hourly_cost",
            "Does a missed attack cost less than 100 hours of an analyst? Give the cost of "
            "one hour, not of a day or a year.",
            (miss > 0) & (miss < 100 * hourly),
        ),
        (
            "minutes_per_alert",
            "Under a minute an alert, or over four hours? Give the time in minutes.",
            (minutes > 0) & ((minutes < 1) | (minutes > 240)),
        ),
        (
            "analyst_hours_per_day",
            "Over 1,000 hours a day is a team of 125. Give the hours of one day, not of a year.",
            number("analyst_hours_per_day") > 1000,
        ),
    ]


def _of_a_detector(given: GivenInCells, table: Grid) -> list[tuple[str, Cell]]:
    exposure, price = given.assumed.exposure, given.number("detector.annual_price")
    alarms, days, tried, caught = (
        given.number(f"detector.trial.{key}") for key in ("false_alarms", "days", "tried", "caught")
    )
    has_money, prices = given.assumed.has_money, table["detector.annual_price"]
    return [
        (f": is its price so low? {_IN_FULL}", (price > 0) & (price < 1000)),
        (
            ": its price is over ten times what attacks cost you a year. Is it the price of "
            "one year?",
            has_money & (exposure.miss > 0) & (price > 10 * exposure.attacks * exposure.miss),
        ),
        (
            " has no price, so none is counted. Give 0 if that is right.",
            (prices == "") & (xl.SUM(prices.all) > 0) & (tried + table["tried"] > 0),
        ),
        (
            ": did it raise over 50,000 false alarms a day? Check its days.",
            (days > 0) & (alarms > 50_000 * days),
        ),
        (
            ": was it watched for over two years? Give the days of the trial.",
            days > 2 * DAYS_A_YEAR,
        ),
        (
            ": did it catch none of the attacks? Give those that it caught, not those that "
            "it missed.",
            (tried >= 10) & (caught == 0) & given.has("detector.trial.caught"),
        ),
    ]


def question(basis: Basis, detectors: Grid, given: GivenInCells) -> None:
    """Defines DOUBT and DOUBTED_KEY, and adds the column Doubt."""
    figures, doubts = basis.figures, _of_the_environment(given)
    place, message = figures.first_true("Doubt", [(text, on) for _, text, on in doubts])
    keys = xl.CHOOSE(place + 1, "", *(f"environment.{key}" for key, *_ in doubts))
    figures.add("Its input", keys, DOUBTED_KEY.text)
    own = detectors.where(detectors["is_present"]).first_true(
        "Doubt", _of_a_detector(given, detectors)
    )
    at = figures.add("First detector in doubt", position(own.all != ""), array=True)
    of_a_detector = xl.IF(at > 0, joined(detectors["label"].of(at), own.of(at)), "")
    figures.add("The first doubt", xl.IF(place > 0, message, of_a_detector), DOUBT.text)
