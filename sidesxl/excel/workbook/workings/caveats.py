"""What a reader of the verdict must bear in mind."""

from collections.abc import Iterator

from sidesxl.evaluation.notes.coverage import NOTABLY_FEWER
from sidesxl.excel.formula.cell import Cell, joined, place_of, xl
from sidesxl.excel.workbook.texts import counted, figure, filled, money, percent
from sidesxl.excel.workbook.workings.attack_rows import BLOCKED
from sidesxl.excel.workbook.workings.frame import KEPT, READY, RUN_REPORT, pick
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.excel.workbook.workings.refusals import DOUBT
from sidesxl.model.codes import NoteCode
from sidesxl.model.warnings import CLAIMS, FINDINGS
from sidesxl.readers.study import layout
from sidesxl.rules.business_case import is_undone_by_discounting
from sidesxl.rules.further_testing import ENOUGH_ATTACKS, ENOUGH_DAYS

Line = tuple[Cell, Cell | str]
"""A sentence, after the condition under which it is shown."""


def caveats(judged: Judged, is_retuned: Cell, is_rough: Cell) -> Iterator[Line]:
    """The warnings, most serious first. Each names one detector to which it applies."""
    yield DOUBT != "", DOUBT
    retuned = "This workbook chose a threshold again for the new inputs, and its interval is rough."
    yield is_retuned, f"{retuned} {RUN_REPORT} to confirm it."
    rough = "The settings and intervals of evidence from files are still those of the last report."
    yield is_rough, f"{rough} {RUN_REPORT} to confirm them."
    if judged.stored.read:
        warning = judged.work.column(
            "Warning about its file", joined(judged.stored.of("warning", ""), "")
        )
        at = _first(judged, "Has a warning about its file", warning != "")
        yield at > 0, pick(warning, at)
    today, years = judged.today, judged.prices.contract.years
    is_undone = xl.IF(today.has_a_case, is_undone_by_discounting(today.case, years), False)
    at = _first(judged, "Discounting undoes its gain", is_undone)
    yield _finding(judged, at, NoteCode.DISCOUNTING_DISAGREES)
    broken, weakest = judged.broken, judged.kinds.weakest_kind
    at = _first(judged, "Breaks a limit of the policy", broken != "")
    reasons = joined("it breaks your limit '", pick(broken, at), "'")
    yield _finding(judged, at, NoteCode.BREAKS_LIMIT, reasons=reasons)
    yield from _claims(judged)
    at = _first(judged, "Is blind to a kind", (weakest.name != "") & (weakest.caught == 0))
    overall = percent(pick(judged.options["detection"], at), 2)
    kinds = joined("none in ", pick(weakest.name, at))
    yield _finding(judged, at, NoteCode.WEAK_CATEGORY, overall=overall, kinds=kinds)
    yield from _threats(judged)
    yield _uncounted_blocks(judged)
    yield _capacity(judged)
    yield _busy_days(judged)
    yield from _counts(judged)
    yield (
        xl.COUNT(judged.detectors["detector.trial.tried"].all) > 1,
        f"If the detectors met the same attacks, paste the red team's sheet on {layout.ATTACKS}. "
        "Fewer tests are then needed to tell them apart.",
    )


def _first(judged: Judged, heading: str, condition: Cell) -> Cell:
    """The number of the leader if it meets a condition, or else of the first that does, or 0."""
    work, leader = judged.work, judged.decision.leader
    column = work.column(heading, judged.detectors["is_present"] & condition)
    return work.figure(f"{heading}: no.", xl.IF(pick(column, leader), leader, work.first(column)))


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
    is_alone = (KEPT == 0) | (options["row"] == KEPT)
    is_comparable = options["is_measurable"] & (options["count"] == 0) & is_alone
    fewest, assumed = seen.false_alarms_low, given.assumed
    is_louder = given.has("detector.claimed.false_alarms_per_day") & assumed.has_time
    is_louder &= a_day < fewest
    flags_more = given.has("detector.claimed.alpha") & (alpha * assumed.exposure.clean < fewest)
    for rate, is_wrong, measured in (
        ("detection", detection > options["detection_high"], options["detection"]),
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


def _threats(judged: Judged) -> Iterator[Line]:
    """The threats that no test stands for, and the kinds of test that stand for no threat."""
    threats, kinds, work = judged.threats, judged.kinds, judged.work
    table, tests = threats.table, judged.against.table["tests"].all
    found = xl.SUMPRODUCT(1 * (judged.weighed.by_threat["threat"].all == table["number"]), tests)
    untested = table.where(READY & (table["number"] <= threats.count)).add("Its tests", found)
    at = work.figure("First threat with no test", place_of(0, untested.all))
    others = xl.COUNTIF(untested.all, 0) - 1
    name = joined(table["name"].of(at), xl.IF(others > 0, joined(" or for ", others, " more"), ""))
    yield at > 0, filled(FINDINGS[NoteCode.THREAT_UNTESTED], threat=name)

    lists = joined(*map(table["kinds"].at, range(table.rows)))
    is_named = xl.ISNUMBER(xl.FIND(joined(";", xl.MID(kinds.keys, 2, 200), ";"), lists))
    applies = (kinds.keys != "") & (threats.count > 0) & ~judged.scored.campaigns.applies
    spare = kinds.keys.table.where(applies, False).add("Stands for no threat", ~is_named)
    at = work.figure("First kind of no threat", place_of(True, spare.all))
    blanks = {
        "kinds": joined("“", kinds.names.of(at), "”"),
        "tests": counted(kinds.attacks.of(at), "test"),
    }
    yield at > 0, filled(FINDINGS[NoteCode.TESTS_OF_NO_THREAT], **blanks)


def _uncounted_blocks(judged: Judged) -> Line:
    given, ending = judged.given, judged.scored.ending_of(judged.detectors["row"], alone=True)
    on_attacks = xl.IF(given.has(layout.OUTCOMES), xl.COUNTIF(ending, BLOCKED), 0)
    blocks = on_attacks + given.number("detector.trial.blocked") > 0
    is_uncounted = ~given.has("detector.trial.false_blocks") & ~given.is_on_detection_alone
    at = _first(judged, "Its false blocks were not counted", blocks & is_uncounted)
    return _finding(judged, at, NoteCode.FALSE_BLOCKS_UNCOUNTED)


def _is_busy_at_times(judged: Judged) -> Cell:
    return (judged.seen.busy.share > 0) & (judged.seen.busy.share < 1)


def _busy_days(judged: Judged) -> Line:
    at = _first(judged, "Has some busy days", _is_busy_at_times(judged))
    busy, days = (
        judged.work.figure(
            f"Its {key.replace('_', ' ')}", xl.ROUND(pick(judged.options[key], at), 0)
        )
        for key in ("busy_days", "counted_days")
    )
    capacity = figure(judged.basis.assumed.exposure.capacity)
    blanks = {"capacity": capacity, "busy": busy, "days": counted(days, "day")}
    return _finding(judged, at, NoteCode.BUSY_DAYS, **blanks)


def _counts(judged: Judged) -> Iterator[Line]:
    """The tests that are worth less than their size, and the counts that leave out days."""
    alone, options = judged.weighed.alone, judged.options
    tried = xl.N(options["tried"])
    at = _first(judged, "Met few attacks", (tried > 0) & (tried < ENOUGH_ATTACKS))
    yield (
        at > 0,
        joined(
            pick(judged.detectors["label"], at),
            " was tested on only ",
            counted(pick(options["tried"], at), "attack"),
            ", so its true rate may be far from the test's.",
        ),
    )
    are_alike = alone["trials"] < NOTABLY_FEWER * alone["Tests, with repeats as one"]
    at = _first(judged, "Its variants end alike", are_alike)
    tests = joined(pick(alone["tried"], at), " tests")
    trials = xl.ROUND(pick(alone["trials"], at), 0)
    yield _finding(judged, at, NoteCode.VARIANTS, tests=tests, trials=trials)
    days = options["own_days"]
    is_partial = (xl.MOD(days, ENOUGH_DAYS) > 0) & (days < 4 * ENOUGH_DAYS)
    at = _first(judged, "Counts a part of a week", is_partial)
    yield _finding(judged, at, NoteCode.PART_WEEKS)
    is_a_total = judged.given.number("detector.trial.false_alarms") > 0
    at = _first(judged, "Its false alarms are one total", is_a_total)
    yield _finding(judged, at, NoteCode.ONE_TOTAL)


def _capacity(judged: Judged) -> Line:
    seen, assumed, share_read = judged.seen, judged.basis.assumed, judged.prices.costing.share_read
    at = _first(
        judged, "Raises more alerts than can be read", (share_read < 1) & ~_is_busy_at_times(judged)
    )
    rates, read = (pick(seen.corrected, at), pick(seen.false_alarms, at)), pick(share_read, at)
    alerts = judged.work.figure("Its alerts a day", assumed.exposure.alerts(*rates))
    all_read = pick(judged.prices.charge, at) + assumed.exposure.parts(*rates).total
    all_read += pick(judged.prices.costing.false_blocks, at)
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
