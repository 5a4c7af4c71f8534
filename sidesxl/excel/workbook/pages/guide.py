"""Guide: what each sheet is for, and what the words mean."""

from collections.abc import Mapping, Sequence

from sidesxl.excel.formula.cell import Cell
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import ACCENT
from sidesxl.excel.workbook.workings.frame import WORKINGS
from sidesxl.stats.curves import FORMS

_SHEETS = {
    "In five minutes": {
        "Start": (
            "Answer the questions, and give each detector's price and test. The answer appears "
            "beside them."
        ),
        "Result": (
            "The page to print or send: the verdict, each option's cost, and what would change "
            "the answer."
        ),
        "Risk": "What a bad year may cost, against today and against your risk appetite.",
    },
    "If you know more": {
        "Attacks": (
            "Paste the red team's sheet. If the detectors met the same attacks, fewer tests tell "
            "them apart."
        ),
        "Days": "Paste the false alarms of each day, in place of a total.",
        "Detectors": (
            "Set-up costs, price rises, the detector in use today, and the vendors' claims."
        ),
        "Environment": (
            "The contract, the ranges that you believe, the paper's terms, and the report's title."
        ),
        "Policy": "Limits that a detector must meet, and the settings of an audit.",
        "Evidence": "Stated rates, counts of events or a curve, in place of a test.",
        "Points": "A vendor's table of ROC points, in place of a test.",
        "Files": "Scores, alert logs and tickets, for sidesxl report to read.",
    },
    "For a tender": {
        "Tender": "The gates, the present values, the points and the award.",
        "Rules": "The weight of price, the gates and the test. sidesxl pack publishes them.",
        "Criteria": "What is scored, and the requirements that a bid must meet.",
        "Marks": "Each bid's answers, and the panel's marks and reasons.",
        "Clarifications": "Each query on a bid, and how it was settled.",
    },
    "To see why": {
        "Detection": (
            "What Attacks shows: the counts, each kind of attack, and each pair of detectors."
        ),
        "Trace": "Each step from one detector's inputs to its cost.",
        "Curves": "Where to set each detector, with detection, C_ID and cost along its ROC.",
        "Calculator": "One operating point: PPV, NPV, entropies, C_ID, cost and the decision tree.",
        "Sweeps": "What the base rate, false positives, false negatives and the cost ratio do.",
        "Map": "The cheapest option if attacks are rarer or commoner, cheaper or dearer.",
        "Functions": "The functions that you can use in your own formulas.",
        "Report": (
            "The full report as sidesxl last wrote it. It is the only sheet that does not follow "
            "the inputs."
        ),
        "Checks": "Whether this spreadsheet program calculates rightly.",
    },
}
_TERMS = {
    "Safest choice": (
        "The option that loses least if the tests have misled you. It is not always the cheapest "
        "on the estimates."
    ),
    "95% interval": "The range of costs that the tests leave open. A larger test narrows it.",
    "Event": "One thing that a detector judges, such as a session or a log line.",
    "Base rate B": "The share of events that are attacks in production. It is usually tiny.",
    "α and γ": (
        "The false-positive rate (clean events that raise an alert) and the false-negative "
        "rate (attacks missed)."
    ),
    "C_ID": "Capability: the share of your uncertainty that the alerts remove, from 0 to 1.",
    "Expected cost": "What errors cost for one event. One unit is the cost of a false alarm.",
}
_PLAIN = "Plain formulas and no macros. It needs Excel 2016 or later, or LibreOffice."
_MACROS = (
    "CID, EXPCOST and the IDS_ functions call Python through xlwings. They need Excel for "
    "Windows, macros and sidesxl."
)


def guide_sheet(others: Sequence[Sheet], with_macros: bool) -> Sheet:
    """The sheet Guide, with a link to each other visible sheet."""
    sheet = Sheet(
        "Guide",
        "How to use this workbook",
        "Made by sidesxl. Yellow cells are yours to fill in.",
        ACCENT,
    )
    shown = {each.name for each in others if each.tab}
    hidden = {each.name for each in others} - shown
    uses = {name: text for group in _SHEETS.values() for name, text in group.items()}
    uses |= WORKINGS
    parts: dict[str, Mapping[str, str | Cell]] = {
        **{
            title: {name: text for name, text in group.items() if name in shown}
            for title, group in _SHEETS.items()
            if shown & group.keys()
        },
        "This file": {
            "Formulas": _MACROS if with_macros else _PLAIN,
            "For a PDF": "Save it and run: sidesxl report FILE -o out",
            "Your notes": (
                "Add notes, columns and sheets as you like. They play no part in the answer."
            ),
            "Its checks": Cell("checks_result"),
        },
        "Words": _TERMS,
        "Curve forms": {name: f"detection = {form.equation}" for name, form in FORMS.items()},
        "Hidden, and locked with no password. To see one, right-click any tab and choose Unhide": {
            name: text for name, text in uses.items() if name in hidden
        },
    }
    row = 4
    for title, entries in parts.items():
        sheet.put_row(row, 1, [title, None], "section")
        for label, text in entries.items():
            row += 1
            sheet.put_row(row, 1, [label, text])
            if title in _SHEETS:
                sheet.call("write_url", row - 1, 0, f"internal:{label}!A1", None, label)
        row += 2
    sheet.widths(16, 104)
    sheet.call("set_portrait")
    sheet.print_area(row - 2, 2)
    return sheet
