"""Which of the policy's limits each option breaks, by `evaluation.comparing.limits`' rules."""

from dataclasses import dataclass

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.workbook.texts import folded, replaced
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.frame import RUN_REPORT, TOP
from sidesxl.excel.workbook.workings.kinds import Kinds
from sidesxl.excel.workbook.workings.refusals import GivenInCells
from sidesxl.excel.workbook.workings.stored import Stored
from sidesxl.excel.workbook.workings.weighing import Weighed
from sidesxl.model.policy import EVERY_CATEGORY, Limit
from sidesxl.readers.study import layout
from sidesxl.rules.costing import breaks

_BY_CATEGORY = f"policy.{Limit.MIN_CATEGORY_DETECTION}"


@dataclass(frozen=True)
class LimitsByKind:
    """The least detection of each kind, from the one cell that lists them."""

    kinds: GridColumn
    """Their names as they are matched, after an equals sign."""
    least: GridColumn
    of_the_rest: Cell
    problem: Cell

    def of(self, key: Cell) -> Cell:
        """The limit of the kind with this key."""
        is_it = 1 * (self.kinds.all == key)
        own = xl.SUMPRODUCT(is_it, self.least.all)
        return xl.IF(xl.SUMPRODUCT(is_it) > 0, own, self.of_the_rest)


def limits_by_kind(basis: Basis, kinds: Kinds, room: int) -> LimitsByKind:
    """Split a text such as "scan = 90%; * = 0.6" into a table beside the threats."""
    typed, above = basis.typed[_BY_CATEGORY], basis.threats.table
    table = Grid(above.sheet, TOP + above.rows + 2, room, above.left)
    number = table.values("Limit by kind no.", range(room))
    start = xl.FIND("¦", xl.SUBSTITUTE(joined(";", typed), ";", "¦", number + 1))
    end = xl.FIND(";", joined(typed, ";"), start)
    entry = xl.IF(
        xl.ISNUMBER(typed), "", xl.IFERROR(xl.TRIM(xl.MID(typed, start, end - start)), "")
    )
    entry = table.add("As typed", entry, "left")
    listed, sign = table.where(entry != ""), xl.IFERROR(xl.FIND("=", entry), 0)
    name = xl.IF(sign > 0, folded(xl.MID(entry, 1, sign - 1)), EVERY_CATEGORY)
    names = listed.add("Kind", joined("=", name), "left")
    share = listed.add("Share", replaced(xl.MID(entry, sign + 1, 99), " ", ""), "left")
    # Excel would read the decimal mark by the language of Windows.
    digits = xl.SUBSTITUTE(replaced(share, "%", ""), ",", ".")
    decimals = xl.IFERROR(xl.LEN(digits) - xl.FIND(".", digits), 0)
    value = replaced(digits, ".", "") / 10 ** (decimals + 2 * xl.ISNUMBER(xl.FIND("%", share)))
    least = table.where(entry != "", 0).add("As a number", xl.IFERROR(value, -1))
    rest = xl.N(typed) + xl.SUMPRODUCT(1 * (names.all == f"={EVERY_CATEGORY}"), least.all)
    label = layout.input_of(_BY_CATEGORY).label
    _, problem = basis.figures.first_true(
        "Problem with the limits by kind",
        [
            (
                f"'{label}' must be from 0 to 1, or a percentage with its % sign, or a list such "
                f"as: scan = 90%; malware = 60%. See {layout.sheet_of(_BY_CATEGORY)}.",
                (xl.MIN(least.all, xl.N(typed)) < 0) | (xl.MAX(least.all, xl.N(typed)) > 1),
            ),
            (
                f"There are more kinds of attack than this workbook has room for. {RUN_REPORT}.",
                ((typed != "") & kinds.are_too_many)
                | (xl.LEN(typed) - xl.LEN(replaced(typed, ";", "")) >= room),
            ),
        ],
    )
    return LimitsByKind(names, least, basis.figures.add("Limit of any other kind", rest), problem)


def unchecked_time(detectors: Grid, basis: Basis, weighed: Weighed, stored: Stored) -> Cell:
    """A sentence if no detector's evidence can settle the limit on the time to detect."""
    table, label = weighed.table, layout.input_of(f"policy.{Limit.MAX_SECONDS_TO_DETECT}").label
    half = xl.INT(table["tried"] / 2)
    is_settled = (table["quick"] > half) | (table["may_be_quick"] <= half)
    is_settled = table.add("Its time is settled", 1 * ((table["tried"] > 0) & is_settled))
    has_minutes = xl.SUMPRODUCT(is_settled.all * (detectors[layout.MINUTES].all > 0)) > 0
    has_a_log = any(found.attacks for _, found in stored.read)
    is_asked = basis.numbers[f"policy.{Limit.MAX_SECONDS_TO_DETECT}"] > 0
    message = (
        f"'{label}' cannot be checked, because no evidence shows the time to detect. On "
        f"{layout.ATTACKS}, give each catch's minutes under a heading such as 'Acme "
        f"{layout.MINUTES}', or remove the limit."
    )
    return xl.IF(is_asked & ~has_minutes & (not has_a_log), message, "")


def broken_limit(
    table: Grid,
    options: Grid,
    given: GivenInCells,
    weighed: Weighed,
    kinds: Kinds,
    by_kind: LimitsByKind,
) -> GridColumn:
    """Add the label of the first limit that each option breaks. An unknown figure breaks none."""
    exposure, stored, is_known = given.assumed.exposure, given.stored, options["is_measurable"]
    is_costed, row, detectors = is_known & options["has_noise"], options["row"], given.detectors
    figures = {
        Limit.MIN_DETECTION: (options["detection"], options["trials"] + is_known > 0),
        Limit.MAX_FALSE_ALARMS_PER_DAY: (options["noise"], options["has_noise"]),
        Limit.MIN_PPV: (options["ppv"], is_costed & xl.ISNUMBER(options["ppv"])),
        Limit.MIN_CID: (options["cid"], is_costed),
        Limit.MAX_EXPECTED_COST: (options["expected_cost"], is_costed),
        Limit.MAX_ANNUAL_COST: (exposure.of_a_year(options["expected_cost"]), is_costed),
        Limit.MAX_SECONDS_TO_DETECT: (stored.of("delay"), True),
    }
    broken = {}
    for limit, (measured, applies) in figures.items():
        allowed = given.basis.typed[f"policy.{limit}"]
        broken[limit] = xl.IF(
            xl.ISNUMBER(allowed) & applies, breaks(limit, allowed, measured), False
        )
    own = weighed.table
    is_timed = (given.number(f"policy.{Limit.MAX_SECONDS_TO_DETECT}") > 0) & (
        detectors[layout.MINUTES] > 0
    )
    broken[Limit.MAX_SECONDS_TO_DETECT] |= is_timed & (own["may_be_quick"] <= own["tried"] / 2)

    def too_low(keys: GridColumn, rates: Cell) -> Cell:
        least = keys.table.where(keys != "", 0).add("Least detection allowed", by_kind.of(keys))
        return 1 * (rates < least.all * (1 - 1e-9))

    # Empty text is above every number.
    count = xl.SUM(too_low(kinds.keys, xl.INDEX(kinds.rates_together, 0, row)))
    count = xl.IF(detectors[layout.ATTACKS] > 0, count, 0)
    if stored.read:
        listed = stored.kinds
        is_its = (listed["owner"].all == stored.number) * (stored.number > 0)
        count += xl.SUM(is_its * too_low(listed["key"], listed["rate"].all))
    broken[Limit.MIN_CATEGORY_DETECTION] = (
        table.add("Kinds below their limit", count, array=True) > 0
    )
    cases = [
        (layout.input_of(f"policy.{limit}").label, (row > 0) & holds)
        for limit, holds in broken.items()
    ]
    return table.first_true("Limit that it breaks", cases)
