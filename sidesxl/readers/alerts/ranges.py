"""Questions about many ranges of one array, in a time that does not grow with their overlap.

Any range is two blocks of one length, a power of 2, which may overlap. A range holds its `low`
but not its `high`.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from sidesxl.model.evidence import Flags
from sidesxl.stats.optima import Floats, Indices

Narrow = NDArray[np.int32]
"""Indices in half the memory, where there is one for each alert."""


def _by_block(low: Indices, high: Indices) -> Iterator[tuple[int, Indices]]:
    """Each length of block, from 1 up, with the ranges that are made of it."""
    levels = np.frexp(high - low)[1]
    for level in range(levels.max(initial=0)):
        yield 1 << level, np.flatnonzero(levels == level + 1)


def _reduced(
    blocks: Floats, low: Indices, high: Indices, merge: Callable[[Floats, Floats], Floats]
) -> Floats:
    found = np.full((*blocks.shape[:-1], len(low)), -np.inf)
    for length, which in _by_block(low, high):
        if half := length // 2:
            blocks = merge(blocks[..., :-half], blocks[..., half:])
        found[..., which] = merge(blocks[..., low[which]], blocks[..., high[which] - length])
    return found


def _runs(changes: Flags, low: Indices, high: Indices) -> tuple[Indices, Indices, Indices]:
    """Where each run of like neighbours starts, and the ranges counted in runs.

    Neighbours that are alike say nothing new, and most neighbours are.
    """
    firsts = np.flatnonzero(np.r_[True, changes])
    after = np.searchsorted(firsts, high)
    return firsts, np.where(high > low, np.searchsorted(firsts, low, "right") - 1, after), after


def highest(scores: Floats, low: Indices, high: Indices) -> Floats:
    """The highest score in each range; -inf in an empty one."""
    firsts, low, high = _runs(scores[1:] != scores[:-1], low, high)
    return _reduced(scores[firsts[: len(scores)]], low, high, np.maximum)


def highest_of_others(
    scores: Floats, owners: Narrow, low: Indices, high: Indices, asker: Indices
) -> Floats:
    """The highest score in each range that the range's `asker` does not own."""

    def merge(left: Floats, right: Floats) -> Floats:
        # The rows are the best score, its owner, and the best score of any other owner.
        left_wins = left[0] >= right[0]
        winner, loser = np.where(left_wins, left, right), np.where(left_wins, right, left)
        winner[2] = np.maximum(winner[2], np.where(loser[1] == winner[1], loser[2], loser[0]))
        return winner

    firsts, low, high = _runs((scores[1:] != scores[:-1]) | (owners[1:] != owners[:-1]), low, high)
    firsts = firsts[: len(scores)]
    alone = np.array([scores[firsts], owners[firsts], np.full(len(firsts), -np.inf)])
    best, owner, second = _reduced(alone, low, high, merge)
    return np.where(owner == asker, second, best)


def highest_cover(size: int, low: Indices, high: Indices, values: Indices) -> Narrow:
    """For each position, the highest value among the ranges that hold it; -1 if none does."""
    edges = np.unique(np.r_[0, low, high, size])  # Between two of these nothing changes.
    low, high = np.searchsorted(edges, low), np.searchsorted(edges, high)
    blocks = np.full(len(edges) - 1, -1, np.int32)
    for length, which in reversed(list(_by_block(low, high))):
        for starts in (low[which], high[which] - length):
            np.maximum.at(blocks, starts, values[which].astype(np.int32))
        if half := length // 2:
            blocks[half:] = np.maximum(blocks[half:], blocks[:-half])
    return np.repeat(blocks, np.diff(edges))
