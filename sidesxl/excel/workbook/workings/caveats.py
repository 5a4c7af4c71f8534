"""What a reader of the verdict must bear in mind."""

from collections.abc import Iterator

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.workbook.texts import money, percent
from sidesxl.excel.workbook.workings.frame import RUN_REPORT, pick
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.excel.workbook.workings.warnings import DOUBT
from sidesxl.readers.study import layout

Line = tuple[Cell, Cell | str]
"""A sentence, after the condition under which it is shown."""


def caveats(judged: Judged, is_retuned: Cell) -> Iterator[Line]:
    """The most serious first. Each names the first detector to which it applies."""
    yield DOUBT != "", DOUBT
    retuned = "This workbook chose a threshold again for the new inputs, and its interval is rough."
    yield is_retuned, f"{retuned} {RUN_REPORT} to confirm it."
    if judged.stored.read:
        warning = judged.work.column(
            "Warning about its file", joined(judged.stored.of("warning", ""), "")
        )
        at, _ = _first(judged, "Has a warning about its file", warning != "")
        yield at > 0, pick(warning, at)
    at, name = _first(judged, "Breaks a limit of the policy", judged.broken != "")
    limit = pick(judged.broken, at)
    yield at > 0, joined(name, " breaks the limit '", limit, "', so it cannot win.")
    yield from _claims(judged)
    at, name = _first(judged, "Is blind to a kind", judged.kinds.blind_to != "")
    kind = pick(judged.kinds.blind_to, at)
    yield at > 0, joined(name, " caught none of the attacks of the kind '", kind, "'.")
    yield _capacity(judged)
    yield (
        xl.COUNT(judged.detectors["detector.trial.tried"].all) > 1,
        f"If the detectors met the same attacks, paste the red team's sheet on {layout.ATTACKS}. "
        "Fewer tests are then needed to tell them apart.",
    )


def _first(judged: Judged, heading: str, condition: Cell) -> tuple[Cell, Cell]:
    """The number and the name of the first detector that meets it. The number is 0 if none does."""
    work, detectors = judged.work, judged.detectors
    column = work.column(heading, detectors["is_present"] & condition)
    option = work.figure(f"{heading}: no.", work.first(column))
    return option, pick(detectors["label"], option)


def _claims(judged: Judged) -> Iterator[Line]:
    """A vendor's claim is for its own setting, so only a detector with just one is held to it."""
    given, seen, assumed = judged.given, judged.seen, judged.basis.assumed
    is_comparable = judged.options["is_measurable"] & (judged.options["count"] == 0)

    def claim(name: str) -> tuple[Cell, Cell]:
        return given.has(f"detector.claimed.{name}"), given.number(f"detector.claimed.{name}")

    has_gamma, gamma = claim("gamma")
    claimed = xl.IF(has_gamma, 1 - gamma, claim("detection")[1])
    at, name = _first(
        judged, "Catches fewer than it claims", is_comparable & (claimed > seen.detection_high)
    )
    caught = percent(pick(seen.detection, at))
    yield (
        at > 0,
        joined(
            "The test contradicts the detection that ", name, " claims. It caught ", caught, "."
        ),
    )

    (has_a_day, a_day), (has_alpha, alpha) = claim("false_alarms_per_day"), claim("alpha")
    is_louder = has_a_day & assumed.has_time & (a_day < seen.false_alarms_low)
    is_louder |= has_alpha & (alpha * assumed.exposure.clean < seen.false_alarms_low)
    at, name = _first(judged, "Is louder than it claims", is_comparable & is_louder)
    yield (
        at > 0,
        joined("The test contradicts the false alarms that ", name, " claims. It raised more."),
    )


def _capacity(judged: Judged) -> Line:
    seen, assumed, share_read = judged.seen, judged.basis.assumed, judged.prices.costing.share_read
    at, name = _first(judged, "Raises more alerts than can be read", share_read < 0.995)
    parts = assumed.exposure.parts(pick(seen.corrected, at), pick(seen.false_alarms, at), 1)
    all_read = judged.work.figure(
        "Its cost if all were read", pick(judged.prices.charge, at) + parts.total
    )
    staffed = joined(
        " With the staff to read them all, it would cost ", money(all_read), " a year."
    )
    read = joined(
        "Your analysts can read only ",
        percent(pick(share_read, at)),
        " of the alerts of ",
        name,
        ".",
    )
    return at > 0, joined(read, xl.IF(assumed.has_money, staffed, ""))
