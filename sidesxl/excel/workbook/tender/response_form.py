"""The form on which a bidder answers. It holds the published rules' questions, and no formula."""

import io
from datetime import datetime
from typing import Any

import xlsxwriter

from sidesxl.excel.formula.styles import properties
from sidesxl.model.fields import YES_OR_NO
from sidesxl.model.inputs import inputs
from sidesxl.stats.ranges import RATE
from sidesxl.tender.form_questions import (
    ADDRESSEE,
    ANSWER,
    BIDDER,
    FINGERPRINT,
    HINT,
    NO_ADDITIONS,
    QUESTION,
    TITLE,
    WRITTEN,
    Question,
    instruction,
    questions_of,
)
from sidesxl.tender.published import PublishedRules

_TOP = 4
_LINE = 48
"""The characters of a question that fit on one line."""


def response_form(rules: PublishedRules) -> bytes:
    """The bytes of a bidder's form. The same rules always give the same file."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": TITLE, "created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet("Response")

        def look(style: str, **more: Any) -> Any:
            return book.add_format(properties(style) | more)

        sheet.write_string(0, 0, TITLE, look("title"))
        sheet.write_string(1, 0, rules.tender.name or "", look("bold"))
        sheet.write_string(2, 0, instruction(rules.currency), look("note"))
        sheet.write_string(3, 0, NO_ADDITIONS, look("note"))
        sheet.write_row(_TOP, 0, [QUESTION, ANSWER, HINT], look("heading"))
        for row, question in enumerate(questions_of(rules.tender), _TOP + 1):
            sheet.write_string(row, 0, question.text, look("wrap"))
            sheet.write_string(row, 2, question.hint, look("note wrap indent"))
            lines = max(len(question.text), len(question.hint)) // _LINE + 1
            least = 8 if question.path[0] == WRITTEN else 2
            sheet.set_row(row, min(4 + 15 * max(least, lines), 400))
            if question is FINGERPRINT:
                sheet.write_string(row, 1, rules.fingerprint, look("note wrap"))
                continue
            number_format, rule = _answer_cell(question)
            sheet.write_blank(row, 1, None, look("input left wrap", num_format=number_format))
            if rule:
                sheet.data_validation(row, 1, row, 1, rule | {"error_message": question.hint})
        for column, width in enumerate((46, 52, 50)):
            sheet.set_column(column, column, width)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.protect("", {"format_rows": True})
    return content.getvalue()


def _answer_cell(question: Question) -> tuple[str, dict[str, Any]]:
    """An answer's number format, and what it accepts. In a percentage's cell, 3 means 3%."""
    if question in (BIDDER, *ADDRESSEE) or question.path[0] == WRITTEN:
        return "@", {}
    if question.path[0] == "meets":
        return "@", {"validate": "list", "source": list(YES_OR_NO)}
    key = ".".join(("detector", *question.path))
    if not question.is_a_price and inputs()[key].allowed == RATE:
        return "0.0#%", {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": 1}
    return "#,##0.00", {"validate": "decimal", "criteria": ">=", "value": 0}
