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
    ANSWER,
    BIDDER,
    FINGERPRINT,
    QUESTION,
    Question,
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
        book.set_properties({"title": "Response form", "created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet("Response")

        def look(style: str, **more: Any) -> Any:
            return book.add_format(properties(style) | more)

        amounts = f" Give amounts in {rules.currency}." if rules.currency else ""
        sheet.write_string(0, 0, "Response form", look("title"))
        sheet.write_string(1, 0, rules.tender.name or "", look("bold"))
        sheet.write_string(2, 0, f"Fill in the yellow cells.{amounts}", look("note"))
        sheet.write_row(_TOP, 0, [QUESTION, ANSWER, "How to answer"], look("heading"))
        for row, question in enumerate(questions_of(rules.tender), _TOP + 1):
            sheet.write_string(row, 0, question.text, look("wrap"))
            sheet.write_string(row, 2, question.hint, look("note wrap indent"))
            sheet.set_row(row, 4 + 15 * max(2, len(question.text) // _LINE + 1))
            if question is FINGERPRINT:
                sheet.write_string(row, 1, rules.fingerprint, look("note wrap"))
                continue
            number_format, rule = _answer_cell(question)
            sheet.write_blank(row, 1, None, look("input left", num_format=number_format))
            if rule:
                sheet.data_validation(row, 1, row, 1, rule | {"error_message": question.hint})
        for column, width in enumerate((52, 36, 52)):
            sheet.set_column(column, column, width)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.protect()
    return content.getvalue()


def _answer_cell(question: Question) -> tuple[str, dict[str, Any]]:
    """An answer's number format, and what it accepts. In a percentage's cell, 3 means 3%."""
    if question is BIDDER:
        return "@", {}
    if question.path[0] == "meets":
        return "@", {"validate": "list", "source": list(YES_OR_NO)}
    if inputs()[".".join(("detector", *question.path))].allowed == RATE:
        return "0.0#%", {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": 1}
    return "#,##0.00", {"validate": "decimal", "criteria": ">=", "value": 0}
