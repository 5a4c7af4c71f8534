"""Published values against this Excel's own, so that a fault shows at once."""

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import ALERT, PAPER_TAB
from sidesxl.excel.workbook.measures import Measures
from sidesxl.excel.workbook.pages.probes import put_probes
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.workings.frame import EXAMPLE, FRESH, OPTION
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.model.result import Result

# B, alpha, gamma and C, then C_ID and expected cost from 50-digit arithmetic.
KNOWN_POINTS = {
    "IDS1 in Imoize et al., Table 2": (
        6.52e-05,
        0.0003,
        0.31930122,
        1000,
        0.4556663656413,
        0.021118419984,
    ),
    "IDS2 in the same table": (6.52e-05, 0.001, 0.5288774, 1000, 0.240299500088, 0.03548274128),
    "Section 5.6 of the paper": (0.0001, 0.01, 0.01, 1000, 0.4405734208774, 0.010999),
    "No false alarms": (6.52e-05, 0, 0.1, 1000, 0.8783554075008, 0.00652),
    "A perfect detector": (6.52e-05, 0, 0, 1000, 1.0, 0),
    "A coin toss": (6.52e-05, 0.25, 0.75, 1000, 0, 0.0652),
    "Barely better than a coin": (6.52e-05, 0.3, 0.699, 1000, 2.23659016301e-07, 0.0652),
    "Very rare attacks": (1e-12, 0.001, 0.1, 1000, 0.2057906633321, 1e-09),
    "A test's own mix": (0.1, 0.0625, 0.2, 1, 0.4234136574711, 0.07625),
}
_TOLERANCE = 1e-9
A_CHECK_FAILS = Cell("a_check_fails")


def checks_sheet(judged: Judged, values: StudyValues, measures: Measures) -> Sheet:
    """The sheet Checks, which holds known values and Python's result against the formulas."""
    sheet = Sheet(
        "Checks",
        "Checks",
        "Known values against those calculated here, for each form of formula in use.",
        PAPER_TAB,
    )
    points = Grid(sheet, 7, len(KNOWN_POINTS))
    points.values("Case", list(KNOWN_POINTS), "left")
    headings = ("Base rate B", "α", "γ", "Cost ratio C", "Known C_ID", "Known cost")
    *given, known_cid, known_cost = (
        points.values(h, v)
        for h, v in zip(headings, zip(*KNOWN_POINTS.values(), strict=True), strict=True)
    )
    steps = Grid(sheet, points.top, points.rows, left=12)
    cid = points.add("C_ID here", measures.cid(steps, "C_ID", *given[:3]))
    cost = points.add("Cost here", measures.cost(steps, "Expected cost", *given))
    _outcome(points, _agrees(cid, known_cid) & _agrees(cost, known_cost))

    functions = put_probes(sheet, points.top + points.rows + 2)
    _outcome(functions, _agrees(functions["Here"], functions["Known"]))

    row = functions.top + functions.rows + 1
    sheet.put(row, 1, "This study's result, against Python's")
    mismatch = xl.IFERROR(
        xl.IF(_is_pythons(sheet, judged, values.result), "right", "WRONG"), "WRONG"
    )
    study = sheet.put(
        row, 2, xl.IF(EXAMPLE if values.is_blank else FRESH, mismatch, "inputs changed"), "right"
    )
    sheet.put(row + 2, 1, "Type any number")
    typed = sheet.put(row + 2, 2, 1, "input right")
    sheet.put(row + 3, 1, "It should appear here at once")
    sheet.put(row + 3, 2, typed, "right")
    sheet.put(
        row + 3,
        3,
        "If not, choose Enable Editing, and set Formulas > Calculation Options to Automatic.",
        "note indent",
    )

    wrong = (
        # Whatever is not right counts, lest a check that fails to run pass.
        points.rows
        + functions.rows
        - xl.COUNTIF(points["Result"].all, "right")
        - xl.COUNTIF(functions["Result"].all, "right")
        + (study == "WRONG")
    )
    sheet.put(5, 1, xl.IFERROR(wrong > 0, True), "#ffffff", A_CHECK_FAILS.text)
    remedy = (
        "Python may be out of reach: run sidesxl doctor."
        if measures.with_macros
        else "Do not rely on this workbook here."
    )
    sheet.put(
        4,
        1,
        xl.IF(~A_CHECK_FAILS, "All checks pass.", f"A CHECK FAILS. {remedy}"),
        "lead",
        "checks_result",
    )
    sheet.highlight(sheet.ref(4, 1, 4, 10), xl.LEFT(Cell("$A$4"), 3) != "All", ALERT)
    sheet.widths(52, *[16] * 8, 10, 3, *[13] * 13)
    sheet.print_area(row + 3, 10, 0)
    return sheet


def _is_pythons(sheet: Sheet, judged: Judged, result: Result) -> Cell:
    """Whether the verdict and the costs are the report's. A curve's α is less exact here."""
    exposure, has_money = result.study.environment.exposure, result.study.environment.has_money
    table = Grid(sheet, 20, 1 + len(result.detectors), left=12, subject=OPTION)
    costs = [
        standing.money.total if has_money else standing.expected_cost
        for standing in (detector.standing for detector in result.detectors)
    ]
    known = table.values("Python's cost", [float(exposure.blind_cost), *costs])
    differs = abs(judged.prices.costing.cost - known) > 1e-4 * known
    is_compared = FRESH & (known != "") & (judged.broken == "")
    differs = table.where(is_compared, False).add("Differs", differs)
    is_the_same = judged.decision.outcome == str(result.verdict.outcome)
    return is_the_same & (xl.COUNTIF(differs.all, True) == 0)


def _agrees(here: GridColumn, known: GridColumn) -> Cell:
    return abs(here - known) <= _TOLERANCE * known


def _outcome(table: Grid, is_right: Cell) -> None:
    column = table.add("Result", xl.IFERROR(xl.IF(is_right, "right", "WRONG"), "WRONG"), "right")
    table.sheet.highlight(column.all, column.first == "WRONG", ALERT)
