"""The engine with no guards, for the workbooks that sidesxl builds.

Their formulas are our own, and the tests hold each of them against LibreOffice.
"""

from functools import partial
from typing import Any

from sidesxl.fill.callbacks import Callbacks, call_ours, our_functions
from sidesxl.fill.kinds import DAY_ZERO
from sidesxl.fill.library import new_engine


def load_engine(content: bytes) -> Any:
    """It holds this workbook, and knows our worksheet functions."""
    engine = new_engine(content)
    for name in our_functions():
        engine.register_function(name, partial(call_ours, name))
    mended = Callbacks(DAY_ZERO).call
    for name in ("BETA.INV", "GAMMA.INV", "MMULT"):
        engine.register_function(name, partial(mended, name), allow_override_builtin=True)
    return engine
