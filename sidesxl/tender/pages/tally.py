"""What the award and the letters say of attacks that did not count, or have no outcome."""

from collections.abc import Callable, Iterable

from sidesxl.present.document import joined
from sidesxl.tender.records import Bid, Tally
from sidesxl.text.figures import counted, listed


def uncounted(tally: Tally) -> str:
    """How many attacks counted, if that is fewer than planned or any were set aside."""
    is_short = tally.counted < tally.planned
    if not (is_short or tally.set_aside):
        return ""
    were = "was" if tally.set_aside == 1 else "were"
    return joined(
        f"Only {tally.counted:,} of the {tally.planned:,} attacks in the test plan counted."
        if is_short
        else f"The test counted {counted(tally.counted, 'attack')}.",
        f"{_rows(tally.set_aside, tally)} {were} set aside, as neither caught nor missed."
        if tally.set_aside
        else None,
    )


def unrecorded(tally: Tally) -> str:
    """How many of the misses have no recorded outcome, if any."""
    if not tally.unrecorded:
        return ""
    return (
        f"No outcome was recorded for {_rows(tally.unrecorded, tally)}, which the rules count as "
        "missed."
    )


def of_each_bid(remark: Callable[[Tally], str], bids: Iterable[Bid]) -> str:
    """The remark on each bid's test. Bids with the same remark share it."""
    alike: dict[str, list[str]] = {}
    for bid in bids:
        if bid.tally:
            alike.setdefault(remark(bid.tally), []).append(bid.name)
    return joined(
        *(
            f"{listed(names, len(names)) if len(alike) > 1 else 'Every tested bid'}: {text}"
            for text, names in alike.items()
            if text
        )
    )


def _rows(count: int, tally: Tally) -> str:
    return counted(count, "attack step" if tally.has_steps else "attack")
