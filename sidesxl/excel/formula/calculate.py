"""The values of sheets held in memory, from the engine that `fill` uses."""

import io
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtr
from xlsxwriter import Workbook

from sidesxl.excel.formula.sheet import FILLED, Formula, Frozen, Sheet
from sidesxl.fill.callbacks import Arrays, Callbacks, load_engine
from sidesxl.fill.engine import has_engine
from sidesxl.fill.kinds import DAY_ZERO, ERROR_TEXTS

Values = dict[str, dict[tuple[int, int], Any]]
"""By sheet, then by row and column. An error is its text, such as #N/A."""
_CELL_BY_CELL = (
    "COUNTIFS",
    "FIND",
    "INT",
    "LEN",
    "LOG10",
    "LOWER",
    "MATCH",
    "MID",
    "SUBSTITUTE",
    "TRIM",
    "VLOOKUP",
)
"""The functions that our array formulas apply to each cell of a range. The engine cannot."""
_IN_NUMPY = {"LN": np.log, "EXP": np.exp, "SQRT": np.sqrt, "NORM.S.DIST": ndtr}
"""More of those, which the ladders of losses call too often to go a cell at a time."""
_THEIR_CALLS = re.compile(
    rf"(?:_xlfn\.|(?<![\w.]))(?=(?:{'|'.join((*_CELL_BY_CELL, *_IN_NUMPY))})\()"
)


def _of_each(function: Callable[[Any], Any], values: Any, *_: bool) -> Any:
    with np.errstate(divide="raise", invalid="raise"):
        return function(np.array(values, dtype=float)).tolist()


def defined_names(sheets: Sequence[Sheet]) -> dict[str, str]:
    """The reference that each defined name of these sheets stands for."""
    return {name: place for sheet in sheets for name, place in sheet.names.items()}


def loaded(sheets: Sequence[Sheet], skips_idle: bool) -> Any:
    """An engine that holds the sheets, not yet calculated."""
    skeleton = io.BytesIO()
    with Workbook(skeleton, {"in_memory": True}) as book:
        for sheet in sheets:
            book.add_worksheet(sheet.name)
        for name, place in defined_names(sheets).items():
            book.define_name(name, f"={place}")
    engine, arrays = load_engine(skeleton.getvalue()), Arrays()
    arrays.plug_into(engine)
    call = Callbacks(DAY_ZERO).call
    for name in _CELL_BY_CELL:
        engine.register_function(f"EACH.{name}", partial(call, name))
    for name, function in _IN_NUMPY.items():
        engine.register_function(f"EACH.{name}", partial(_of_each, function))
    for sheet in sheets:
        for (row, column), (content, _) in sheet.cells.items():
            if skips_idle and (row, column) in sheet.idle:
                engine.set_value(sheet.name, row, column, "")
            elif isinstance(content, Formula) and content.size != (1, 1):
                last = row + content.size[0] - 1, column + content.size[1] - 1
                whole = _THEIR_CALLS.sub("EACH.", content.text)
                parts = arrays.spread((sheet.name, row, column), whole, last)
                for (down, across), text in parts.items():
                    engine.set_formula(sheet.name, down, across, f"={text}")
            elif isinstance(content, Formula | Frozen):
                is_array = isinstance(content, Formula) and content.is_array
                text = _THEIR_CALLS.sub("EACH.", content.text) if is_array else content.text
                engine.set_formula(sheet.name, row, column, f"={text}")
            elif content not in (None, "", FILLED) and content == content:
                engine.set_value(sheet.name, row, column, content)
    return engine


def calculated(sheets: Sequence[Sheet], skips_idle: bool = False) -> Values:
    """The value of every cell that the sheets define. With no engine, none is known.

    `skips_idle` is quicker, but only right for the inputs that the sheets were made with.
    """
    if not has_engine():
        return {sheet.name: dict.fromkeys(sheet.cells) for sheet in sheets}
    return values_of(loaded(sheets, skips_idle), sheets)


def values_of(engine: Any, sheets: Sequence[Sheet]) -> Values:
    """Let an engine calculate what has changed, and give the value of each cell of the sheets."""
    import formualizer

    engine.evaluate_all()
    values: Values = {}
    for sheet in sheets:
        ends = map(max, zip(*sheet.cells, strict=True))
        rows = engine.sheet(sheet.name).get_values(
            formualizer.RangeAddress(sheet.name, 1, 1, *ends)
        )
        values[sheet.name] = {(r, c): _plain(rows[r - 1][c - 1]) for r, c in sheet.cells}
    return values


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return ERROR_TEXTS.get(value["kind"], "#VALUE!")
    return "" if value is None else value
