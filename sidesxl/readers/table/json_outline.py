"""JSON parsed down to its lists. The objects in them stay text, for a quicker parser to read."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

_GAP = re.compile(r"[\s\0]*")
_STAND_IN = "-0.0E-0000"
"""Takes an item's place for Python's parser. No program writes 0 like this."""


class Outline:
    """Some JSON documents, of which the last may be unfinished.

    An item is an object in a list, unless it is inside another item. It is given as its slice of
    the text.
    """

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._places, self._signs = _brackets(text)
        step = np.where(self._signs & 2, 1, -1)  # That bit is set in [ and {, but not in ] or }.
        self._depth, self._opens = step.cumsum(), step > 0
        lists = (step * (self._signs < ord("{"))).cumsum()
        objects = self._depth - lists
        outside = np.maximum.accumulate(np.arange(len(step)) * (lists == 0))
        in_item = (lists > 0) & (objects > objects[outside] * (lists[outside] == 0))
        edges = self._places[np.diff(in_item, prepend=False)]
        self._starts, self._ends = edges[:-1:2], edges[1::2] + 1
        self._tops = self._places[self._opens & (self._depth == 1)].tolist()
        self.last_start: int = max(self._tops, default=0)
        """Where the last document starts."""

    def documents(self, end: int) -> list[tuple[Any, slice]]:
        """Those before this place, each with its slice. Raises ValueError if they are not JSON."""
        found = list(self._parsed(0, end))
        if {*map(type, found)} - {dict, list}:
            raise ValueError("a value stands outside every object")
        ends = (self._places[self._depth == 0] + 1).tolist()
        return list(zip(found, map(slice, self._tops, ends), strict=False))

    def last_so_far(self) -> tuple[Any, slice | None]:
        """The last document as if it ended after its last whole item, and that item."""
        if not len(self._starts) or self._starts[-1] < self.last_start:
            return None, None
        last = slice(int(self._starts[-1]), int(self._ends[-1]))
        count = np.searchsorted(self._places, last.stop)
        depth = self._depth[:count]
        is_open = self._opens[:count] & (np.minimum.accumulate(depth[::-1])[::-1] == depth)
        closers = bytes(self._signs[:count][is_open][::-1] + 2)
        return next(self._parsed(self.last_start, last.stop, closers)), last

    def _parsed(self, start: int, end: int, closers: bytes = b"") -> Iterator[Any]:
        within = (start <= self._starts) & (self._ends <= end)
        starts, ends = self._starts[within].tolist(), self._ends[within].tolist()
        around = map(self._text.__getitem__, map(slice, [start, *ends], [*starts, end]))
        text = (f" {_STAND_IN} ".encode().join(around) + closers).decode()
        items, at = map(slice, starts, ends), 0
        decoder = json.JSONDecoder(
            parse_float=lambda number: next(items) if number == _STAND_IN else float(number),
            parse_constant=str,
        )
        while (gap := _GAP.match(text, at)) and gap.end() < len(text):
            document, at = decoder.raw_decode(text, gap.end())
            yield document


def _brackets(text: bytes) -> tuple[Any, Any]:
    """The places of the brackets that are not in quotation marks, and the brackets themselves."""
    codes = np.frombuffer(text or b" ", np.uint8)
    is_quote = codes == ord('"')
    if b"\\" in text:
        slashes = np.flatnonzero(codes[:-1] == ord("\\"))
        run_starts = np.maximum.accumulate(slashes * (np.diff(slashes, prepend=-2) > 1))
        is_quote[slashes[(slashes - run_starts) % 2 == 0] + 1] = False
    curled = codes | 32  # This makes [ a {, and ] a }.
    places = np.flatnonzero((curled == ord("{")) | (curled == ord("}")))
    quotes = np.bitwise_xor.reduceat(is_quote.view(np.uint8), np.r_[0, places])
    places = places[np.bitwise_xor.accumulate(quotes)[: len(places)] == 0]
    return places, codes[places]
