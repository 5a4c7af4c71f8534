"""Asks about a figure that is allowed but unlikely, as soon as it is typed."""

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.workbook.texts import figure, filled, money, percent
from sidesxl.excel.workbook.workings.frame import position
from sidesxl.excel.workbook.workings.refusals import GivenInCells
from sidesxl.model import warnings
from sidesxl.model.codes import NoteCode
from sidesxl.model.warnings import FINDINGS

DOUBT, DOUBTED_KEY = Cell("first_doubt"), Cell("input_in_doubt")


def question_inputs(given: GivenInCells) -> None:
    """Define DOUBT and DOUBTED_KEY, and give the detectors' table the column Doubt."""
    figures, detectors, exposure = given.basis.figures, given.detectors, given.assumed.exposure
    blanks: dict[str, Cell | str] = {
        "attacks": figure(exposure.attacks),
        "losses": money(exposure.attacks * exposure.miss),
        "attacks_input": "that number",
        "base_rate": percent(given.assumed.stakes.base_rate),
    }
    cases = [(filled(d.message, **blanks), d.holds(given)) for d in warnings.OF_THE_ENVIRONMENT]
    place, message = figures.first_true("Doubt", cases)
    keys = xl.CHOOSE(place + 1, "", *(doubt.key for doubt in warnings.OF_THE_ENVIRONMENT))
    figures.add("Its input", keys, DOUBTED_KEY.text)

    prices, tried = detectors["detector.annual_price"], given.number("detector.trial.tried")
    lacks_a_price = (prices == "") & (xl.SUM(prices.all) > 0) & (tried + detectors["tried"] > 0)
    questions = [(doubt.message, doubt.holds(given)) for doubt in warnings.OF_A_DETECTOR]
    questions.append((FINDINGS[NoteCode.PRICE_MISSING], lacks_a_price))
    own = detectors.where(detectors["is_present"]).first_true("Doubt", questions)
    at = figures.add("First detector in doubt", position(own.all != ""), array=True)
    of_a_detector = xl.IF(
        at > 0, xl.SUBSTITUTE(own.of(at), "{name}", detectors["label"].of(at)), ""
    )
    figures.add("The first doubt", xl.IF(place > 0, message, of_a_detector), DOUBT.text)
