"""What an input cell accepts, and how a formula tells that something else was pasted in."""

from typing import Any

from sidesxl.excel.formula.cell import Cell, as_typed, xl
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.texts import is_one_of
from sidesxl.model.fields import YES_NO, YES_OR_NO
from sidesxl.model.inputs import Input
from sidesxl.stats.ranges import Range

_LONGEST_TITLE, _LONGEST_MESSAGE = 32, 255


def validate(
    sheet: Sheet, area: Cell, field: Input, prompts: bool = True, stops: bool = True
) -> None:
    """Make cells accept only what an input allows. `prompts` shows its hint on selection.

    LibreOffice lets no formula, such as =1/3, past a check. So where the workings refuse a wrong
    number by name, `stops` is off.
    """
    place = sheet.address(area)
    rule: dict[str, Any] = {"validate": "any"}
    if prompts:
        rule["input_title"] = field.label[:_LONGEST_TITLE]
        rule["input_message"] = field.hint[:_LONGEST_MESSAGE]
    if isinstance(field.allowed, Range):
        first = Cell(place.partition(":")[0])
        rule |= {
            "validate": "custom",
            "value": f"={_holds(first, field).text}",
            "show_error": stops,
            "error_message": complaint(field),
        }
    elif field.allowed:
        rule |= {"validate": "list", "source": list(field.allowed)}
    if len(rule) > 1:
        sheet.call("data_validation", place, rule)


def offer(sheet: Sheet, area: Cell, choices: str) -> None:
    """Give cells a drop-down list of a named range. Other text may still be typed."""
    rule = {"validate": "list", "source": f"={choices}", "show_error": False}
    sheet.call("data_validation", sheet.address(area), rule)


def input_style(field: Input) -> str:
    """An input cell's style. Text is formatted as text, so that 3-1 or =1+1 stays as typed."""
    if isinstance(field.allowed, Range) or field.name == "min_category_detection":
        return "input typed"
    return "input indent text"


def as_entered(cell: Cell, field: Input) -> Cell:
    """`as_typed`, with TRUE as text where a number is due. LibreOffice would take it for 1."""
    if not isinstance(field.allowed, Range):
        return as_typed(cell)
    return xl.IF(xl.ISLOGICAL(cell), "yes or no", as_typed(cell))


def _holds(cell: Cell, field: Input) -> Cell:
    if isinstance(field.allowed, Range):
        return xl.IF(xl.ISNUMBER(cell), field.allowed.holds(cell), False)
    return is_one_of(cell, YES_NO if field.allowed == YES_OR_NO else field.allowed or ())


def is_wrong(cell: Cell, field: Input) -> Cell:
    """Whether a cell holds something that its input does not allow. Empty is not wrong."""
    if cell.spreads and isinstance(field.allowed, Range) and not field.allowed.whole:
        # Any text is greater than every number, so it is out of range too.
        return (cell != "") & ~field.allowed.holds(cell)
    cell = cell.single
    return xl.IF(cell == "", False, ~_holds(cell, field))


def complaint(field: Input) -> str:
    """The sentence that says what an input must be."""
    if not isinstance(field.allowed, Range):
        return f"'{field.label}' must be {' or '.join(field.allowed or ())}."
    if field.allowed.high == 1:
        return f"'{field.label}' must be {field.allowed.wanted}, or a percentage with its % sign."
    return f"'{field.label}' must be {field.allowed.noun}."
