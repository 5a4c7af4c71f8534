"""The paper's SIDES form: one operating point, its measures and its decision tree."""

from sidesxl.evaluation.details.effects import Centre
from sidesxl.excel.formula.cell import Cell, as_typed, joined, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import PAPER_TAB, TINT
from sidesxl.excel.workbook.measures import Measures
from sidesxl.excel.workbook.validation import complaint, is_wrong, validate
from sidesxl.excel.workbook.workings.drawn import FIRST
from sidesxl.excel.workbook.workings.frame import READY, pick
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.model.inputs import Input
from sidesxl.present.words import ACTIONS, BACKWARDS
from sidesxl.stats import formulas, ranges

INPUTS = (
    Input("base_rate", "Base rate B", "The share of events that are attacks.", ranges.BASE_RATE),
    Input(
        "alpha",
        "False-positive rate α",
        "The share of clean events that raise an alert.",
        ranges.RATE,
    ),
    Input("gamma", "False-negative rate γ", "The share of attacks missed.", ranges.RATE),
    Input(
        "cost_ratio",
        "Cost ratio C",
        "How many false alarms cost as much as one missed attack.",
        ranges.POSITIVE,
    ),
)
CENTRE = Centre(*(Cell(f"used_{field.key}") for field in INPUTS))
CALCULATES = Cell("calculator_is_valid")
RATES_IN_WORDS = (
    "The base rate is the share of events that are attacks, and γ the share of attacks missed."
)


def _point(sheet: Sheet, judged: Judged) -> Cell:
    """Write the four inputs and the values used for them, and return whether those are valid."""
    stakes, options = judged.basis.assumed.stakes, judged.options
    own = [pick(options[key], FIRST) for key in ("capped", "gamma")]
    defaults = [stakes.base_rate, *own, stakes.cost_ratio]
    sheet.put_row(4, 1, ["Input"], "heading")
    sheet.put_row(4, 2, ["Your value", "Value used"], "heading right")
    for row, (field, default) in enumerate(zip(INPUTS, defaults, strict=True), 5):
        sheet.put(row, 1, field.label)
        typed = sheet.put(row, 2, None, "input right", f"calculator_{field.key}")
        value = as_typed(xl.IF(typed == "", xl.IF(READY, default, ""), typed))
        style = "amount" if field.key == "cost_ratio" else "precise"
        used = sheet.put(row, 3, value, style, f"used_{field.key}")
        wrong = xl.IF(is_wrong(used, field), complaint(field), "")
        sheet.put(row, 4, xl.IF(used == "", "Give a value.", wrong), "warning indent")
        validate(sheet, sheet.ref(row, 2), field)
    return joined(*(sheet.ref(row, 4) for row in range(5, 9))) == ""


def calculator_sheet(judged: Judged, measures: Measures) -> Sheet:
    """The sheet Calculator, which starts at the first choice's operating point."""
    note = (
        "The paper's measures for one detector at one setting. "
        "A yellow cell that you leave empty takes the figure of the best detector on Start."
    )
    sheet = Sheet("Calculator", "Calculator", note, PAPER_TAB)
    sheet.put(3, 1, f"{RATES_IN_WORDS} Select a yellow cell to see what it means.", "note")
    sheet.put_band(31, (1, 6), "Workings", "section")
    sheet.put(32, 1, "The point is valid", "note")
    sheet.put(32, 2, _point(sheet, judged), "note right", CALCULATES.text)
    point = (CENTRE.base_rate, CENTRE.alpha, CENTRE.gamma)
    steps = Grid(sheet, 35, 1).where(CALCULATES)
    steps.add("Point", "as typed", "left")
    cid = measures.cid(steps, "C_ID", *point).at(0)
    cost = measures.cost(steps, "Expected cost", *point, CENTRE.cost_ratio).at(0)
    weighted_rate = steps.add(
        "Effective base rate", formulas.effective_base_rate(CENTRE.base_rate, CENTRE.cost_ratio)
    )
    weighted = measures.cid(steps, "Cost-weighted capability", weighted_rate, *point[1:]).at(0)
    action = steps.add("Response no.", formulas.action_index(*point, CENTRE.cost_ratio)).at(0)
    entropy = steps.add("H(X), bits", formulas.entropy(CENTRE.base_rate) / xl.LN(2)).at(0)

    response = xl.CHOOSE(action + 1, *(ACTIONS[each] for each in formulas.ACTIONS))
    results = (
        ("Capability C_ID", cid, "From 0 (a coin toss) to 1 (never wrong)."),
        (
            "Positive predictive value",
            formulas.ppv(*point),
            "The share of alerts that are real attacks.",
        ),
        (
            "Negative predictive value",
            formulas.npv(*point),
            "The share of events with no alert that are clean.",
        ),
        ("Entropy H(X)", entropy, "Uncertainty about an event, in bits."),
        (
            "Conditional entropy H(X|Y)",
            entropy * (1 - cid),
            "The uncertainty left after the detector's report, in bits.",
        ),
        (
            "Mutual information I(X;Y)",
            entropy * cid,
            "The uncertainty that the report removes, in bits.",
        ),
        (
            "Expected cost C_EX",
            cost,
            "Per event, with the best response. One unit is the cost of a false alarm.",
        ),
        (
            "Cost with no detector",
            formulas.unlimited_blind_cost(CENTRE.base_rate, CENTRE.cost_ratio),
            "The most that any detector can save.",
        ),
        ("Cost-weighted capability", weighted, "C_ID with each event weighed by its cost."),
        ("Best response", response, "From the decision tree below."),
    )
    sheet.put_band(10, (1, 6), "Results", "section")
    for row, (label, formula, meaning) in enumerate(results, 11):
        sheet.put(row, 1, label)
        sheet.put(row, 2, xl.IF(CALCULATES, formula, ""), "precise bold")
        sheet.put(row, 3, meaning, "note indent")

    sheet.put(
        21,
        1,
        xl.IF(CALCULATES, xl.IF(CENTRE.alpha + CENTRE.gamma > 1, BACKWARDS, ""), ""),
        "warning",
    )
    _tree(sheet, action)
    sheet.widths(28, 22, 20, 18, 18, 14)
    sheet.call("set_column", 6, 40, 14)
    sheet.call("set_row", 33, 31)
    sheet.print_area(29, 6)
    return sheet


def _tree(sheet: Sheet, action: Cell) -> None:
    point = (CENTRE.base_rate, CENTRE.alpha, CENTRE.gamma)
    sheet.put_band(23, (1, 6), "Decision tree", "section")
    tree = Grid(sheet, 25, 4)
    tree.values("The detector reports", ["Alarm", None, "Silence", None], "left bold")
    tree = tree.where(CALCULATES)
    alarm, silence = formulas.alarm_rate(*point), formulas.silence_rate(*point)
    chance = tree.values("with probability", [alarm, None, silence, None], "precise")
    ignore_alarm, respond_alarm, ignore_silence, respond_silence = formulas.branch_costs(
        *point, CENTRE.cost_ratio
    )
    attacks = [
        formulas.ppv(*point),
        None,
        formulas.share(CENTRE.base_rate * CENTRE.gamma, chance.at(2)),
        None,
    ]
    tree.values("An attack, given that", attacks, "precise")
    tree.values("You can", ["Respond", "Ignore"] * 2, "indent")
    costs = (respond_alarm, ignore_alarm, respond_silence, ignore_silence)
    tree.values(
        "at expected cost",
        [formulas.share(cost, chance.at(index // 2 * 2)) for index, cost in enumerate(costs)],
        "precise",
    )
    responds = (xl.MOD(action, 2) == 1, action >= 2)
    best = tree.values(
        "Best", [xl.IF(is_best, "◄ best", "") for on in responds for is_best in (on, ~on)], "indent"
    )
    sheet.highlight(sheet.ref(25, 4, 28, 6), best.first != "", {"bold": True, "bg_color": TINT})
