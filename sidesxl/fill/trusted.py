"""The functions that may be calculated, and the kinds of argument that each is trusted with.

The tests hold every one of them against LibreOffice, or where that differs from Excel or lacks
the function, against Excel's documented answer. A function that is not here fails its cell.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_UP, ROUND_UP
from functools import partial
from statistics import multimode
from typing import Any

from sidesxl.fill import matching, mends, products
from sidesxl.fill.engine import ask_engine
from sidesxl.fill.kinds import MAX_ARRAY_CELLS, DoubtError, ValueKind, is_number
from sidesxl.fill.mends import changes_sign_once

NUMBER = ValueKind.NUMBER
WHOLE = ValueKind.WHOLE
DATE = ValueKind.DATE
TEXT = ValueKind.TEXT
LOGICAL = ValueKind.LOGICAL
VALUE, ANYTHING = ValueKind.VALUE, ValueKind.VALUE_OR_ERROR
RANGE, NUMBERS, SERIES = ValueKind.RANGE, ValueKind.NUMBERS, ValueKind.SERIES
Kinds = tuple[ValueKind, ...]


@dataclass(frozen=True)
class Trusted:
    """How one function is calculated: its kinds of argument, and by whom."""

    required: Kinds
    optional: Kinds = ()
    repeated: Kinds = ()
    compute: Callable[..., Any] | None = None
    """Where there is none, the engine's function is used."""
    gives: ValueKind = NUMBER
    in_place: bool = False
    """The engine reads its ranges itself, which is quicker."""
    defaults: tuple[str, ...] = ()
    """What the optional arguments are when they are skipped. Otherwise they count as empty."""
    takes_arrays: bool = False
    """Its arguments are worked out cell by cell even outside an array formula."""
    spreads: bool = True
    """It can be applied to each cell of a range. Those that cannot take no TRUE for 1 either."""
    needs_day_zero: bool = False

    def kinds(self, count: int) -> Kinds | None:
        """The kinds of this many arguments, if it takes that many."""
        kinds = self.required + self.optional
        rounds, rest = divmod(max(count - len(kinds), 0), len(self.repeated) or 1)
        kinds += self.repeated * rounds
        return kinds[:count] if len(self.required) <= count <= len(kinds) and not rest else None


def _all(names: str, function: Trusted) -> dict[str, Trusted]:
    return dict.fromkeys(names.split(), function)


def _checked(names: str, function: Trusted, holds: Callable[..., Any]) -> dict[str, Trusted]:
    """The engine's functions, doubted unless `holds` is true of their arguments."""

    def compute(name: str, *arguments: Any) -> Any:
        if not holds(*arguments):
            raise DoubtError(f"gives {name} values that only Excel can calculate")
        answer = ask_engine(name, *arguments)
        # Whether the search for a rate succeeds depends on the program.
        if name in ("IRR", "RATE", "XIRR") and not is_number(answer):
            raise DoubtError(f"asks {name} for a rate that only Excel can find")
        return answer

    return {name: replace(function, compute=partial(compute, name)) for name in names.split()}


def _test(holds: Callable[[Any], bool]) -> Trusted:
    return Trusted((ANYTHING,), compute=holds, gives=LOGICAL)


def _substituted(text: str, old: str, new: str, *instance: float) -> Any:
    if not instance:
        return text.replace(old, new) if old else text
    if instance[0] < 1:
        raise DoubtError("gives SUBSTITUTE values that only Excel can calculate")
    return ask_engine("SUBSTITUTE", text, old, new, *instance)


def _timing_is_plain(*arguments: float) -> bool:
    return arguments[0] > -1 and arguments[1] > 0 and arguments[4:] in ((), (0,), (1,))


_ARITHMETIC = {
    **_all("ABS EXP LN LOG10 SIGN SQRT", Trusted((NUMBER,))),
    **_checked("LOG", Trusted((NUMBER,), (NUMBER,)), lambda _, base=10: 0 < base != 1),
    **_checked("FACT", Trusted((WHOLE,)), lambda n: 0 <= n <= 170),
    **_checked("COMBIN", Trusted((WHOLE, WHOLE)), lambda n, k: 0 <= k <= n <= 1000),
    "PI": Trusted(()),
    "POWER": Trusted((NUMBER, NUMBER), compute=mends.power),
    **_checked("MOD", Trusted((NUMBER, NUMBER)), mends.has_sure_remainder),
    "INT": Trusted((NUMBER,), compute=partial(mends.rounding, ROUND_FLOOR)),
    "TRUNC": Trusted((NUMBER,), (WHOLE,), compute=partial(mends.rounding, ROUND_DOWN)),
    "ROUND": Trusted((NUMBER, WHOLE), compute=partial(mends.rounding, ROUND_HALF_UP)),
    "ROUNDUP": Trusted((NUMBER, WHOLE), compute=partial(mends.rounding, ROUND_UP)),
    "ROUNDDOWN": Trusted((NUMBER, WHOLE), compute=partial(mends.rounding, ROUND_DOWN)),
    "CEILING": Trusted((NUMBER, NUMBER), compute=mends.ceiling),
    "FLOOR": Trusted((NUMBER, NUMBER), compute=mends.floor),
    "CEILING.MATH": Trusted((NUMBER,), (NUMBER,), compute=mends.ceiling),
    "FLOOR.MATH": Trusted((NUMBER,), (NUMBER,), compute=mends.floor),
    "MROUND": Trusted(
        (NUMBER, NUMBER), compute=partial(mends.to_multiple, ROUND_HALF_UP), spreads=False
    ),
    **_checked("QUOTIENT", Trusted((NUMBER, NUMBER), spreads=False), lambda _, by: by % 1 == 0),
}

_STATISTICS = "MEDIAN PRODUCT STDEV STDEV.P STDEV.S STDEVP SUMSQ VAR VAR.P VAR.S VARP"
_total = partial(Trusted, (NUMBERS,), repeated=(NUMBERS,))
_TOTALS = {
    **_all("AVERAGE COUNT MAX MIN", _total(in_place=True)),
    "SUM": _total(compute=lambda *grids: mends.total([n for grid in grids for n in grid.numbers])),
    **_all(_STATISTICS, _total()),
    **_checked("GEOMEAN", Trusted((NUMBERS,)), lambda grid: min(grid.numbers, default=0) > 0),
    **_checked(
        "MODE MODE.SNGL",
        Trusted((NUMBERS,)),
        lambda grid: len(multimode(grid.numbers)) == 1 < len(grid.numbers),
    ),
    **_checked(
        "TRIMMEAN", Trusted((NUMBERS, NUMBER)), lambda grid, share: grid.numbers and 0 <= share < 1
    ),
    "COUNTA": Trusted((RANGE,), repeated=(RANGE,), in_place=True),
    "COUNTBLANK": Trusted((RANGE,), compute=lambda g: g.cells.count(None) + g.cells.count("")),
    "SUMPRODUCT": Trusted((RANGE,), (), (RANGE,), mends.sum_of_products, takes_arrays=True),
    "LARGE": Trusted((NUMBERS, NUMBER), compute=partial(mends.nth, is_from_top=True)),
    "SMALL": Trusted((NUMBERS, NUMBER), compute=mends.nth),
    **_all("RANK RANK.EQ", Trusted((NUMBER, RANGE), (LOGICAL,), compute=mends.rank)),
    **_checked(
        "PERCENTILE PERCENTILE.INC PERCENTILE.EXC",
        Trusted((NUMBERS, NUMBER)),
        lambda grid, _: grid.numbers,
    ),
    **_checked(
        "QUARTILE QUARTILE.INC",
        Trusted((NUMBERS, NUMBER)),
        lambda grid, n: grid.numbers and n in range(5),
    ),
    **_checked(
        "CORREL INTERCEPT RSQ SLOPE", Trusted((SERIES, SERIES)), lambda a, b: a.shape == b.shape
    ),
    **_checked(
        "FORECAST FORECAST.LINEAR",
        Trusted((NUMBER, SERIES, SERIES)),
        lambda _, a, b: a.shape == b.shape,
    ),
}

_PAIR = (RANGE, ANYTHING)
_criteria = partial(Trusted, needs_day_zero=True)
_MATCHING = {
    "COUNTIF": _criteria(_PAIR, compute=matching.countifs),
    "COUNTIFS": _criteria(_PAIR, repeated=_PAIR, compute=matching.countifs),
    "SUMIF": _criteria(_PAIR, (RANGE,), compute=partial(matching.over_one_match, mends.total)),
    "AVERAGEIF": _criteria(
        _PAIR, (RANGE,), compute=partial(matching.over_one_match, matching.mean)
    ),
    **{
        name: _criteria(
            (RANGE, *_PAIR), repeated=_PAIR, compute=partial(matching.over_matches, reduce)
        )
        for name, reduce in (
            ("SUMIFS", mends.total),
            ("AVERAGEIFS", matching.mean),
            ("MAXIFS", partial(max, default=0.0)),
            ("MINIFS", partial(min, default=0.0)),
        )
    },
    "MATCH": Trusted((VALUE, RANGE), (NUMBER,), compute=matching.match),
    "VLOOKUP": Trusted((VALUE, RANGE, WHOLE), (LOGICAL,), compute=matching.vlookup, gives=VALUE),
    "HLOOKUP": Trusted((VALUE, RANGE, WHOLE), (LOGICAL,), compute=matching.hlookup, gives=VALUE),
    "LOOKUP": Trusted(
        (VALUE, RANGE), (RANGE,), compute=matching.lookup, gives=VALUE, takes_arrays=True
    ),
    "XMATCH": Trusted(
        (VALUE, RANGE),
        (WHOLE, WHOLE),
        compute=matching.xmatch,
        defaults=("0", "1"),
        takes_arrays=True,
    ),
    "XLOOKUP": Trusted(
        (VALUE, RANGE, RANGE),
        (ANYTHING, WHOLE, WHOLE),
        compute=matching.xlookup,
        gives=RANGE,
        defaults=("#N/A", "0", "1"),
        takes_arrays=True,
    ),
}

_LOGIC = {
    **_all(
        "AND OR XOR",
        Trusted(
            (ValueKind.LOGICALS,), repeated=(ValueKind.LOGICALS,), gives=LOGICAL, in_place=True
        ),
    ),
    **_all("TRUE FALSE", Trusted((), gives=LOGICAL, in_place=True)),
    "NA": Trusted((), in_place=True),
    "NOT": Trusted((LOGICAL,), gives=LOGICAL),
    # The engine's own do not test each cell of an array.
    "ISNUMBER": _test(is_number),
    "ISBLANK": _test(lambda value: value is None),
    "ISTEXT": _test(lambda value: type(value) is str),
    "ISNONTEXT": _test(lambda value: type(value) is not str),
    "ISLOGICAL": _test(lambda value: type(value) is bool),
    "ISERROR": _test(lambda value: type(value) is dict),
    "ISNA": _test(lambda value: type(value) is dict and value["kind"] == "Na"),
    "ISERR": _test(lambda value: type(value) is dict and value["kind"] != "Na"),
    **_all("ISEVEN ISODD", Trusted((WHOLE,), gives=LOGICAL, spreads=False)),
    "N": Trusted(
        (VALUE,), compute=lambda v: 0.0 if type(v) is str else float(v or 0), spreads=False
    ),
}

_text = partial(Trusted, gives=TEXT)
_TEXT = {
    "LEN": Trusted((TEXT,)),
    **_all("LEFT RIGHT", _text((TEXT,), (WHOLE,))),
    "MID": _text((TEXT, WHOLE, WHOLE)),
    "TRIM": _text((TEXT,), compute=mends.trim),
    "CLEAN": _text((TEXT,)),
    "LOWER": _text((TEXT,), compute=partial(mends.recased, str.lower)),
    "UPPER": _text((TEXT,), compute=partial(mends.recased, str.upper)),
    "PROPER": _text((TEXT,), compute=partial(mends.recased, str.title)),
    "SUBSTITUTE": _text((TEXT,) * 3, (WHOLE,), compute=_substituted),
    **_checked(
        "REPLACE", _text((TEXT, WHOLE, WHOLE, TEXT)), lambda text, start, *_: start <= len(text)
    ),
    **_checked("REPT", _text((TEXT, WHOLE)), lambda text, n: len(text) * n <= mends.MAX_TEXT),
    **_checked("CHAR", _text((WHOLE,)), lambda code: 0 < code < 128),
    **_checked("UNICHAR", _text((WHOLE,)), lambda code: 0 < code < 0xD800),
    **_checked("CODE", Trusted((TEXT,)), lambda text: text and text.isascii()),
    "EXACT": Trusted((TEXT, TEXT), gives=LOGICAL),
    **_checked("FIND", Trusted((TEXT, TEXT), (WHOLE,)), lambda wanted, *_: wanted),
    "SEARCH": Trusted((TEXT, TEXT), (WHOLE,), compute=mends.search),
    "CONCATENATE": _text((TEXT,), repeated=(TEXT,)),
    "CONCAT": _text((RANGE,), repeated=(RANGE,), compute=partial(mends.joined, "", False)),
    "TEXTJOIN": _text((TEXT, LOGICAL, RANGE), (), (RANGE,), mends.joined, spreads=False),
    "TEXT": _text((VALUE, TEXT), compute=mends.formatted, needs_day_zero=True),
    "FIXED": _text((NUMBER,), (WHOLE, LOGICAL), compute=mends.fixed, defaults=("2", "FALSE")),
    "VALUE": Trusted((VALUE,), compute=mends.value_of, needs_day_zero=True),
}

_DATES = {
    "TODAY": Trusted((), compute=lambda: mends.now() // 1, gives=DATE),
    "NOW": Trusted((), compute=mends.now, gives=DATE),
    **_checked(
        "DATE",
        Trusted((WHOLE,) * 3, gives=DATE),
        lambda year, month, day: 1904 <= year <= 9999 and max(abs(month), abs(day)) < 32767,
    ),
    "DATEVALUE": Trusted((TEXT,), compute=mends.date_value, needs_day_zero=True),
    **_all("YEAR MONTH DAY", Trusted((ValueKind.DATE_OR_EMPTY,))),
    **_checked("WEEKDAY", Trusted((DATE,), (WHOLE,)), lambda _, start=1: start in (1, 2, 3)),
    **_checked(
        "WEEKNUM", Trusted((DATE,), (WHOLE,), spreads=False), lambda _, start=1: start in (1, 2, 21)
    ),
    "ISOWEEKNUM": Trusted((DATE,)),
    "DAYS": Trusted((DATE, DATE)),
    **_all("EDATE EOMONTH", Trusted((DATE, WHOLE), gives=DATE, spreads=False)),
    **_checked(
        "DATEDIF",
        Trusted((DATE, DATE, TEXT)),
        lambda *given: given[2].lower() in ("d", "m", "y", "ym"),
    ),
    **_checked("DAYS360", Trusted((DATE, DATE), (LOGICAL,)), lambda first, last, *_: first <= last),
    "YEARFRAC": Trusted((DATE, DATE), (WHOLE,), spreads=False),
    "NETWORKDAYS": Trusted((DATE, DATE), (ValueKind.DATES,), spreads=False),
    "WORKDAY": Trusted((DATE, WHOLE), (ValueKind.DATES,), gives=DATE, spreads=False),
    **_checked("TIME", Trusted((WHOLE,) * 3), lambda *parts: 0 <= min(parts) <= max(parts) < 32768),
    **_all("HOUR MINUTE SECOND", Trusted((NUMBER,))),
}

_ANNUITY = Trusted((NUMBER,) * 3, (NUMBER,) * 2)
_MONEY = {
    **_checked("FV PMT PV", _ANNUITY, _timing_is_plain),
    **_checked(
        "NPER", _ANNUITY, lambda rate, pay, *rest: pay and _timing_is_plain(rate, 1, 0, *rest[1:])
    ),
    **_checked(
        "IPMT PPMT",
        Trusted((NUMBER,) * 4, (NUMBER,)),
        lambda rate, period, periods, *_: rate > 0 and 1 <= period <= periods,
    ),
    **_checked(
        "RATE",
        Trusted((NUMBER,) * 3, (NUMBER,)),
        lambda periods, pay, start, end=0: (
            periods >= 1 and changes_sign_once([start, pay, pay + end])
        ),
    ),
    **_checked(
        "NPV",
        Trusted((NUMBER, NUMBERS), repeated=(NUMBERS,)),
        lambda rate, *flows: rate > -1 and all(each.numbers for each in flows),
    ),
    **_checked(
        "IRR", Trusted((NUMBERS,), (NUMBER,)), lambda flows, *_: changes_sign_once(flows.numbers)
    ),
    **_checked(
        "XNPV",
        Trusted((NUMBER, SERIES, SERIES), spreads=False),
        lambda rate, flows, days: rate > 0 and mends.is_schedule(flows, days),
    ),
    **_checked(
        "XIRR",
        Trusted((SERIES, SERIES)),
        lambda flows, days: mends.is_schedule(flows, days) and changes_sign_once(flows.numbers),
    ),
    "SLN": Trusted((NUMBER,) * 3),
    **_checked("EFFECT", Trusted((NUMBER, WHOLE), spreads=False), lambda rate, _: rate > 0),
}

_CHANCES = {
    "NORM.S.DIST": Trusted((NUMBER, LOGICAL)),
    **_all("NORM.S.INV NORMSINV NORMSDIST", Trusted((NUMBER,))),
    **_all("NORM.DIST NORMDIST", Trusted((NUMBER, NUMBER, NUMBER, LOGICAL))),
    **_all("NORM.INV NORMINV", Trusted((NUMBER,) * 3)),
    "LOGNORM.DIST": Trusted((NUMBER, NUMBER, NUMBER, LOGICAL)),
    "LOGNORM.INV": Trusted((NUMBER,) * 3),
    **_checked(
        "BINOM.DIST",
        Trusted((WHOLE, WHOLE, NUMBER, LOGICAL)),
        lambda _, trials, chance, __: trials <= 10_000 and 0 < chance < 1,
    ),
    **_checked(
        "POISSON.DIST", Trusted((WHOLE, NUMBER, LOGICAL)), lambda _, mean, __: 0 < mean < 700
    ),
    "BETA.INV": Trusted(
        (NUMBER,) * 3, (NUMBER,) * 2, compute=mends.beta_inverse, defaults=("0", "1")
    ),
    "T.INV": Trusted((NUMBER, WHOLE)),
    "GAMMA.INV": Trusted((NUMBER,) * 3, compute=mends.gamma_inverse),
}

_array = partial(Trusted, gives=RANGE, spreads=False, takes_arrays=True)
_ARRAYS = {
    "TRANSPOSE": _array((RANGE,), in_place=True, takes_arrays=False),
    "ROWS": Trusted((RANGE,), compute=lambda grid: grid.shape[0]),
    "COLUMNS": Trusted((RANGE,), compute=lambda grid: grid.shape[1]),
    "FILTER": _array((RANGE, RANGE), (ANYTHING,), compute=mends.filtered),
    "UNIQUE": _array((RANGE,), compute=mends.unique),
    "SORT": _array((RANGE,), (WHOLE, WHOLE), compute=mends.sort, defaults=("1", "1")),
    "SORTBY": _array((RANGE, RANGE), (WHOLE,), compute=mends.sort_by, defaults=("1",)),
    **_checked(
        "SEQUENCE",
        _array((WHOLE,), (WHOLE, NUMBER, NUMBER), defaults=("1",) * 3),
        lambda rows, columns=1, *_: rows > 0 and 0 < rows * columns <= MAX_ARRAY_CELLS,
    ),
    **_checked(
        "FREQUENCY",
        _array((RANGE, RANGE)),
        lambda _, limits: limits.sound_cells == sorted({*limits.numbers}),
    ),
    "MMULT": _array((RANGE, RANGE), compute=mends.matrix_product),
}

TRUSTED = _ARITHMETIC | _TOTALS | _MATCHING | _LOGIC | _TEXT | _DATES | _MONEY | _CHANCES | _ARRAYS

_FACTOR = (RANGE, TEXT, VALUE)
OPERATORS = {
    "FACTORS": Trusted(_FACTOR, repeated=_FACTOR, compute=products.sum_of_factors),
    "^": TRUSTED["POWER"],
    "+": Trusted((NUMBER, NUMBER), compute=mends.last_addition),
    "-": Trusted((NUMBER, NUMBER), compute=lambda left, right: mends.last_addition(left, -right)),
    **{
        sign: Trusted((VALUE, VALUE), compute=partial(matching.compare, sign), gives=LOGICAL)
        for sign in matching.COMPARISONS
    },
}
"""For the uses of an operator in which the engine departs from Excel, or is slow."""
