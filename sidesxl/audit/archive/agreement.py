"""Whether figures worked out here are those that another computer stored."""

from math import isclose
from typing import Any

# Processors and library versions differ from about the twelfth digit. A report shows four.
_RELATIVE, _ABSOLUTE = 1e-7, 1e-12


def agrees(found: Any, stored: Any) -> bool:
    """For JSON data. Counts and text must be equal; fractions may differ in the last digits."""
    if isinstance(found, dict) and isinstance(stored, dict):
        return found.keys() == stored.keys() and all(
            agrees(found[key], stored[key]) for key in found
        )
    if isinstance(found, list) and isinstance(stored, list):
        return len(found) == len(stored) and all(map(agrees, found, stored))
    if {type(found), type(stored)} in ({float}, {float, int}):
        return isclose(found, stored, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
    return bool(found == stored)
