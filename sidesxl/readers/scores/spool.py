"""Batches of clean events, kept for several passes without holding them all in memory."""

import tempfile
import weakref
from collections.abc import Iterator
from threading import Lock

import numpy as np

from sidesxl.stats.optima import Floats
from sidesxl.stats.roc import Sample

MEMORY_BYTES = 256 << 20


class Spool:
    """Batches of scores, kept in memory while they fit and then in an unnamed temporary file."""

    def __init__(self) -> None:
        self._held: list[Sample] = []
        self._spilled: list[tuple[int, bool]] = []
        self._bytes = 0
        self._reading = Lock()

    def add(self, scores: Floats, weights: Floats | None) -> None:
        self._bytes += scores.nbytes + (0 if weights is None else weights.nbytes)
        self._held.append((scores, weights))
        while self._bytes > MEMORY_BYTES and self._held:
            self._spill(*self._held.pop(0))

    def _spill(self, scores: Floats, weights: Floats | None) -> None:
        if not self._spilled:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._spilled.append((self._file.seek(0, 2), weights is not None))
        for array in (scores, weights):
            if array is not None:
                np.save(self._file, array)

    def __iter__(self) -> Iterator[Sample]:
        yield from self._held
        for position, weighted in self._spilled:
            with self._reading:
                self._file.seek(position)
                sample = np.load(self._file), np.load(self._file) if weighted else None
            yield sample
