"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Told what is being done, and what share of it is finished."""


def silently(task: str, done: float) -> None:
    """For a caller that shows nothing."""
