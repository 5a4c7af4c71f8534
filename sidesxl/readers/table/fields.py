"""A product's fields as data, and the columns to ask a table for.

A field is a tuple of sources, of which each row uses the first that it has filled in. A source
lists its spellings with | between them. `list[].key` gathers that key from every item of a list,
at any depth, and `list[].outer.key` only from inside `outer`.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

import polars as pl

from sidesxl.readers.table import TableReader, Wanted
from sidesxl.readers.table.columns import PADDING, Kind, unwrapped

Fields = Mapping[str, tuple[str, ...]]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("time", "raised", "last_activity", "updated", "start", "end"), "time"),
    **dict.fromkeys(("duration", "microseconds", "weight"), "number"),
    "severity": "severity",
}
LIKE_A_TIME = re.compile(r"(?i)time(?!out|.?zone|s\b|.?label)|date\b|created|(^|[\W_])(ts|when)$")
LIKE_AN_OUTCOME = re.compile(r"(?i)(^|[\W_])(outcome|result|detected|caught)s?\W*$")
_LIKE_AN_ADDRESS = re.compile(
    r"(^|[\W_])(?i:ips?|src|dst|dest)($|[\W_])|[a-z]I[Pp]s?$"
    r"|(?i:addr|host|computer|machine|victim|attacker|target|client|server)"
)


def any_of(*spellings: str) -> tuple[str]:
    """A field with one source."""
    return ("|".join(spellings),)


def columns_for(
    fields: Fields,
    named: Mapping[str, str],
    required: Collection[str],
    own_keys: Collection[str] = (),
    may_be_rare: bool = False,
) -> list[Wanted]:
    """The columns to ask a table for. A heading in `named` replaces the product's, and must exist.

    `own_keys` are the fields that a study names with a key of their own, and not in `columns`.
    """

    def named_by(role: str) -> str:
        return f'{role} = "…"' if role in own_keys else f'columns = {{ {role} = "…" }}'

    columns = [
        Wanted(role, (heading,), _KINDS.get(role, "text"), True, named_by(role), may_be_rare=True)
        for role, heading in named.items()
    ]
    return columns + [
        Wanted(
            _source_key(role, number),
            _spellings(source),
            _KINDS.get(role, "text"),
            # Of several times, the last is the one that every record has.
            role in required and number == (len(sources) if role == "raised" else 1),
            named_by(role),
            may_be_rare,
        )
        for role, sources in fields.items()
        if role not in named
        for number, source in enumerate(sources, 1)
    ]


def gathered(frame: pl.DataFrame, fields: Fields, named: Collection[str]) -> pl.DataFrame:
    """The rows with one column for each field, in place of one for each of its sources."""
    for role, sources in fields.items():
        keys = [_source_key(role, number) for number in range(1, len(sources) + 1)]
        present = {key: source for key, source in zip(keys, sources, strict=True) if key in frame}
        if role in named or not present or (len(sources) == 1 and "[]." not in sources[0]):
            continue
        values = [_value(frame, key, source) for key, source in present.items()]
        frame = frame.with_columns(pl.coalesce(values).alias(role)).drop(keys[1:], strict=False)
    return frame


def _source_key(role: str, number: int) -> str:
    """The column that holds a field's first, second or further source."""
    return f"{role} {number}" if number > 1 else role


def _value(frame: pl.DataFrame, key: str, source: str) -> pl.Expr:
    if frame[key].dtype != pl.String:
        return pl.col(key)
    cell = pl.col(key)
    if inner := source.partition("[].")[2]:
        *outer, last = inner.split(".")
        before = "".join(rf'"{key}":\s*\{{(?:[^{{}}]|\{{[^{{}}]*\}})*?' for key in outer)
        before = rf'(?i){before}"{last}":\s*'
        entries = cell.str.extract_all(rf'{before}("[^"]*"|\[[^\]]*\])').list.join(" ")
        cell = entries.str.replace_all(rf'{before}|["\[\]]', "")
    return pl.when(cell.str.strip_chars(PADDING + "-[]") != "").then(cell)


def has_all(rows: Iterable[Sequence[str]], marks: Sequence[str]) -> bool:
    """Whether one of these rows of headings has a spelling of every mark."""
    return any(all(shows(row, mark) for mark in marks) for row in rows)


def shows(headings: Sequence[str], source: str) -> bool:
    """Whether the headings have a spelling of it. The _ that starts _time is part of the name."""
    found = Wanted("", _spellings(source)).positions(headings)
    return any(source[0] != "_" or unwrapped(headings[at].strip())[0] == "_" for at in found)


def _spellings(source: str) -> tuple[str, ...]:
    return tuple(source.partition("[].")[0].split("|"))


def overlooked(
    table: TableReader, times: bool, addresses: bool, outcomes: bool = False
) -> list[str]:
    """The headings that went unread although they look like times, addresses or outcomes."""
    used = set(table.request.found.values())
    wanted = {LIKE_A_TIME: times, _LIKE_AN_ADDRESS: addresses, LIKE_AN_OUTCOME: outcomes}
    looks = [pattern for pattern, is_wanted in wanted.items() if is_wanted]
    return [
        text[:40]
        for text in map(str.strip, table.request.headings)
        if text not in used and any(look.search(text) for look in looks)
    ]
