"""What a reader of the verdict must bear in mind."""

from collections.abc import Iterator

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.workbook.texts import counted, figure, filled, money, percent
from sidesxl.excel.workbook.workings.frame import RUN_REPORT, pick
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.excel.workbook.workings.refusals import DOUBT
from sidesxl.model.codes import NoteCode
from sidesxl.model.warnings import CLAIMS, FINDINGS
from sidesxl.readers.study import layout

Line = tuple[Cell, Cell | str]
"""A sentence, after the condition under which it is shown."""


def caveats(judged: Judged, is_retuned: Cell) -> Iterator[Line]:
    """The warnings, most serious first. Each names the first detector to which it applies."""
    yield DOUBT != "", DOUBT
    retuned = "This workbook chose a threshold again for the new inputs, and its interval is rough."
    yield is_retuned, f"{retuned} {RUN_REPORT} to confirm it."
    if judged.stored.read:
        warning = judged.work.column(
            "Warning about its file", joined(judged.stored.of("warning", ""), "")
        )
        at = _first(judged, "Has a warning about its file", warning != "")
        yield at > 0, pick(warning, at)
    broken, blind_to = judged.broken, judged.kinds.blind_to
    at = _first(judged, "Breaks a limit of the policy", broken != "")
    reasons = joined("it breaks your limit '", pick(broken, at), "'")
    yield _finding(judged, at, NoteCode.BREAKS_LIMIT, reasons=reasons)
    yield from _claims(judged)
    at = _first(judged, "Is blind to a kind", blind_to != "")
    overall, kinds = (
        percent(pick(judged.seen.stoppable, at), 2),
        joined("none in ", pick(blind_to, at)),
    )
    yield _finding(judged, at, NoteCode.WEAK_CATEGORY, overall=overall, kinds=kinds)
    yield _capacity(judged)
    yield (
        xl.COUNT(judged.detectors["detector.trial.tried"].all) > 1,
        f"If the detectors met the same attacks, paste the red team's sheet on {layout.ATTACKS}. "
        "Fewer tests are then needed to tell them apart.",
    )


def _first(judged: Judged, heading: str, condition: Cell) -> Cell:
    """The number of the first detector that meets a condition, or 0 if none does."""
    column = judged.work.column(heading, judged.detectors["is_present"] & condition)
    return judged.work.figure(f"{heading}: no.", judged.work.first(column))


def _finding(judged: Judged, option: Cell, code: NoteCode, **blanks: Cell | str) -> Line:
    """A warning about one detector, in the words that the report uses too."""
    name = pick(judged.detectors["label"], option)
    return option > 0, filled(FINDINGS[code], name=name, **blanks)


def _claims(judged: Judged) -> Iterator[Line]:
    """The claims that a test contradicts. Only a detector with one setting is held to them."""
    given, seen, options = judged.given, judged.seen, judged.options
    detection, gamma, a_day, alpha = (
        given.number(f"detector.claimed.{key}")
        for key in ("detection", "gamma", "false_alarms_per_day", "alpha")
    )
    detection = xl.IF(given.has("detector.claimed.gamma"), 1 - gamma, detection)
    is_comparable, fewest = (
        options["is_measurable"] & (options["count"] == 0),
        seen.false_alarms_low,
    )
    is_louder = (
        given.has("detector.claimed.false_alarms_per_day")
        & given.assumed.has_time
        & (a_day < fewest)
    )
    flags_more = given.has("detector.claimed.alpha") & (
        alpha * given.assumed.exposure.clean < fewest
    )
    for rate, is_wrong, measured in (
        ("detection", detection > seen.stoppable_high, seen.stoppable),
        ("false_alarms_per_day", is_louder, seen.false_alarms),
        ("alpha", flags_more, options["alpha"]),
    ):
        at = _first(judged, f"The test contradicts its {rate}", is_comparable & is_wrong)
        show = figure if rate == "false_alarms_per_day" else percent
        claimed = pick(judged.detectors[f"detector.claimed.{rate}"], at)
        if rate == "detection":
            missed = pick(judged.detectors["detector.claimed.gamma"], at)
            claimed = xl.IF(missed == "", claimed, 1 - missed)
        claim = filled(CLAIMS[rate], rate=show(judged.work.figure(f"Its claimed {rate}", claimed)))
        yield _finding(
            judged, at, NoteCode.CLAIM_CONTRADICTED, claim=claim, measured=show(pick(measured, at))
        )


def _capacity(judged: Judged) -> Line:
    seen, assumed, share_read = judged.seen, judged.basis.assumed, judged.prices.costing.share_read
    at = _first(judged, "Raises more alerts than can be read", share_read < 1)
    rates, read = (pick(seen.corrected, at), pick(seen.false_alarms, at)), pick(share_read, at)
    alerts = judged.work.figure("Its alerts a day", assumed.exposure.alerts(*rates))
    all_read = pick(judged.prices.charge, at) + assumed.exposure.parts(*rates).total
    all_read = judged.work.figure("Its cost if all were read", all_read)
    staffed = joined("With the staff to read them all, it would cost ", money(all_read), " a year.")
    return _finding(
        judged,
        at,
        NoteCode.OVER_CAPACITY,
        alerts=counted(alerts, "alert"),
        capacity=figure(assumed.exposure.capacity),
        unread=xl.IF(read > 0.01, percent(1 - read, 2), "nearly all"),
        remedy=xl.IF(assumed.has_money, staffed, ""),
    )
