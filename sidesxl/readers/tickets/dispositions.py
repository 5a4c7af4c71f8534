"""The words with which analysts close an alert or a ticket."""

import re
from collections.abc import Mapping
from enum import StrEnum, auto

import polars as pl

from sidesxl.model.evidence import TicketTally
from sidesxl.model.table_keys import DispositionWords
from sidesxl.readers.table import TableReader


class Closed(StrEnum):
    """How an alert was closed. Each names a count of TicketTally, and all but the last a key."""

    TRUE_POSITIVE = auto()
    FALSE_POSITIVE = auto()
    BENIGN_POSITIVE = auto()
    UNDETERMINED = auto()
    NOT_CLOSED = auto()


CLOSED = pl.Enum([kind.value for kind in Closed])
_USUAL = {
    Closed.TRUE_POSITIVE: ("true positive", "tp", "malicious", "confirmed", "true alert"),
    Closed.FALSE_POSITIVE: ("false positive", "fp", "false alarm", "false alert"),
    Closed.BENIGN_POSITIVE: (
        *("benign positive", "bp", "btp", "benign", "benign true positive"),
        "informational expected activity",
    ),
    Closed.UNDETERMINED: (
        *("undetermined", "inconclusive", "indeterminate", "unknown", "open", "other"),
        *("duplicate", "duplicated"),
    ),
    Closed.NOT_CLOSED: ("", "not set", "new", "in progress", "pending", "unassigned", "null"),
}
_HARMLESS = re.compile(r"(?i)(?<!not )(?<!not a )(?<!non-)\b(benign|expected|authori[sz]ed|test)")
"""The reasons that make no attack of a verdict, as in: True Positive - Benign"""
_TAG_ORDER = (
    Closed.FALSE_POSITIVE,
    Closed.BENIGN_POSITIVE,
    Closed.TRUE_POSITIVE,
    Closed.UNDETERMINED,
)


def _key(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


class Dispositions:
    """Reads dispositions by the user's own words, then a product's, then the usual ones."""

    def __init__(
        self, own: DispositionWords, of_product: Mapping[Closed, tuple[str, ...]] | None = None
    ) -> None:
        listed = {kind: getattr(own, kind, ()) for kind in Closed}
        self._meanings = {
            _key(word): kind
            for lists in (_USUAL, of_product or {}, listed)
            for kind, words in lists.items()
            for word in words
        }

    def meaning(self, text: str) -> Closed | None:
        """What a cell means, or None. A reason may follow, as in: False Positive - Bad Data."""
        if kind := self._meanings.get(_key(text)):
            return kind
        verdict, *reason = re.split(r"\s+[-–]\s+|:", text, maxsplit=1)
        if reason and _HARMLESS.search(reason[0]):
            return Closed.BENIGN_POSITIVE if self.meaning(verdict) else None
        return self._meanings.get(_key(verdict)) if _key(verdict) else None

    def of(self, frame: pl.DataFrame, table: TableReader) -> pl.Expr:
        """What each row's cell means; null if it is not closed. Complains of unknown words."""
        kinds, key = {}, "disposition"
        for text in frame[key].drop_nulls().unique(maintain_order=True):
            if not (kind := self.meaning(text)):
                keys = "true_positive, false_positive, benign_positive or undetermined"
                table.complain_of_text(frame, key, text, f"is '{text[:40]}'. List it under {keys}.")
            elif kind is not Closed.NOT_CLOSED:
                kinds[text] = kind.value
        return pl.col(key).replace_strict(kinds, default=None, return_dtype=CLOSED)

    def of_tags(self, frame: pl.DataFrame) -> pl.Expr:
        """The disposition among each row's free tags. One that says no attack comes first."""
        kinds = {}
        for text in frame["tags"].drop_nulls().unique():
            found = {self.meaning(tag) for tag in re.split(r'[",;\[\]]', text)}
            if kind := next((kind for kind in _TAG_ORDER if kind in found), None):
                kinds[text] = kind.value
        return pl.col("tags").replace_strict(kinds, default=None, return_dtype=CLOSED)


def tally_of(kinds: pl.Series, weights: pl.Series | None = None) -> TicketTally:
    """Counts rows by their disposition."""
    rows = pl.DataFrame({"kind": kinds}).with_columns(weight=1 if weights is None else weights)
    sums = dict(rows.group_by("kind").agg(pl.col("weight").sum()).iter_rows())
    return TicketTally(**{kind.value: round(sums.get(kind, 0)) for kind in Closed})
