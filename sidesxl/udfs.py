"""The worksheet functions as an xlwings module: CID, EXPCOST and those that start with IDS_."""

from collections.abc import Callable
from typing import Any

import xlwings as xw

from sidesxl.functions.catalogue import FUNCTIONS
from sidesxl.functions.definition import Function

__all__ = [function.name for function in FUNCTIONS]


def _exposed(function: Function) -> Callable[..., Any]:
    call = xw.func(category="sidesxl")(function.call)
    for name, text in function.arguments.items():
        # Otherwise an error would arrive as a blank, and a column could not be told from a row.
        call = xw.arg(name, ndim=2, err_to_str=True, doc=text)(call)
    return call


globals().update({function.name: _exposed(function) for function in FUNCTIONS})
