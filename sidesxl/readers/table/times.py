"""Columns of text into instants. A year, a zone or a day-month order is never guessed."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from datetime import date

import polars as pl

from sidesxl.model.table_keys import TimedFile
from sidesxl.readers.table.columns import PADDING, Wanted
from sidesxl.text.zones import fixed_offset, offset_meant

INSTANT = pl.Datetime("us", "UTC")
Complain = Callable[[str, str], None]

_ISO = "%Y-%m-%dT%H:%M:%S%.f%#z"
_LOGGED = re.compile(r"[\d-]{10}T[\d:]{8}\.(\d{3}|\d{6})(Z|[+-]\d\d:?\d\d)")
_TO_THE_MICROSECOND = r"[0-9]:[0-9]{2}:[0-5][0-9]\.[0-9]{6}$"
_SECONDS_WIDTH = len("59.999999")
PARTS = (
    r"(?i)^(?<date>.*?)(?:[T\s,@:-]+(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))?"
    r"\s*(?:(?<half>[AP])\.?M\.?)?\s*"
    r"(?<zone>(?:UTC|GMT)?[+-][\d:]{1,5}|\p{L}[\p{L} .]*)?)?$"
)
_NO_TIME = ("", "-", "0", "0.000", "+Infinity")
_LISTED_OR_DOTTED = r"[\[\n]|@.*@|^[^:]*$|[T ][0-9]{1,2}\.[0-9]{2}\."
_ITEM = r'[^"\[\]\n]+'
"""JSON quotes the items of a list, and Splunk's CSV puts each on a line."""
_AFTER_KIBANAS_TIME = r"(@ [\d:.]+), "
_DOTTED = r"^([^:]*\d[T ,]+\d\d?)\.(\d\d)\.(\d\d)"
_DOTTED_MINUTES = r"^([^:]*\d{4}[^:]*?\d?[T ,]+\d\d?)\.(\d\d)(\s*[A-Za-z+].*)?$"
"""Finnish and Danish Windows write 10.30.00 for 10:30:00."""
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMERIC_DATE = re.compile(r"(\d{1,4})([-/.])(\d{1,2})(?:\2(\d{1,4}))?\.?")
_DAY = 86_400_000_000
_SERIAL_OF_1970 = 25569
_CLOCK = r'^[\s"]*\d{1,2}:\d\d'
_MIDNIGHT = r"[T ]0?0:00(:00)?$"
_DATES = {
    "time": ("date", "day", "event date", "alert date"),
    "start": ("start date", "date", "day"),
    "end": ("end date", "stop date"),
}


def _parts(texts: pl.Series) -> pl.DataFrame:
    """The parts of each time in these cells, beside the cell as `text`. A cell may list several."""
    cells = texts.to_frame("text").with_columns(item=texts.str.strip_chars(PADDING))
    item = pl.col("item")
    if texts.str.contains(_LISTED_OR_DOTTED).any():
        items = item.str.replace_all(_AFTER_KIBANAS_TIME, "$1\n").str.extract_all(_ITEM)
        clock = item.str.replace(_DOTTED, "$1:$2:$3").str.replace(_DOTTED_MINUTES, "$1:$2$3")
        cells = cells.with_columns(items).explode("item")
        cells = cells.with_columns(clock.str.strip_chars(PADDING + ",\r"))
    parts = cells.with_columns(parts=item.str.extract_groups(PARTS)).unnest("parts")
    return parts.filter(~pl.col("date").is_in(_NO_TIME))


def _by_minute(texts: pl.Series) -> tuple[pl.Series, Callable[[pl.Series], pl.Series]]:
    """The texts that must be read, and what gives every text's microseconds from theirs.

    In a busy log with no zone, neighbours differ only in their seconds, so the first will do.
    """
    if texts.is_empty() or not all(
        some.str.contains(_TO_THE_MICROSECOND).all(ignore_nulls=False)
        for some in (texts.head(1), texts)
    ):
        return texts, lambda micros: micros
    minutes = texts.str.head(-_SECONDS_WIDTH)
    is_first = minutes.ne_missing(minutes.shift())
    within = (texts.str.tail(_SECONDS_WIDTH).cast(pl.Float64) * 1e6).round().cast(pl.Int64)
    return (
        texts.filter(is_first),
        lambda micros: (micros - within.filter(is_first)).gather(is_first.cum_sum() - 1) + within,
    )


class TimeReader:
    """Reads times. Unless the order of day and month is stated, the dates must prove it."""

    def __init__(self, options: TimedFile, order: str | None = None) -> None:
        """`order` is what the format itself fixes, for dates that do not have a 2-digit year."""
        self._options, self._native_order = options, order
        self._shown: set[str] = set()
        self.lacks_year = False
        self.repeated: set[int] = set()
        """The times that occur twice as clocks go back, in microseconds of the first occurrence."""

    def read(
        self,
        columns: list[pl.Series],
        complain: Callable[[str], Complain],
        in_utc: Container[str] = (),
        is_zeek: bool = False,
    ) -> list[pl.Series]:
        """These columns as instants.

        `in_utc` names those whose headings say UTC. Zeek's numbers are always seconds.
        """
        thinned = [_by_minute(texts) for texts in columns]
        columns = [texts for texts, _ in thinned]
        plain = [self._plain(texts, is_zeek) for texts in columns]
        spelt_out = {
            index: _parts(texts.filter(known.is_null()).drop_nulls().unique(maintain_order=True))
            for index, (texts, known) in enumerate(zip(columns, plain, strict=True))
            if known.null_count() > texts.null_count()
        }
        self._learn(day for parts in spelt_out.values() for day in parts["date"].unique())
        for index, parts in spelt_out.items():
            if parts.height:
                unstated = "UTC" if columns[index].name in in_utc else ""
                parts = parts.with_columns(pl.col("zone").fill_null(unstated))
                spelt = self._of_cells(parts, columns[index].name, complain(columns[index].name))
                others = columns[index].replace_strict(*spelt, default=None, return_dtype=pl.Int64)
                plain[index] = plain[index].fill_null(others)
        return [
            for_all(micros).cast(INSTANT).alias(texts.name)
            for micros, (texts, for_all) in zip(plain, thinned, strict=True)
        ]

    def _of_cells(self, parts: pl.DataFrame, key: str, complain: Complain) -> list[pl.Series]:
        """The cells and their microseconds. A list gives its first, unless it ends a span."""
        if parts["item"].equals(parts["text"]):
            return [parts["text"], self._spelt(parts, complain)]
        found = parts.with_columns(micros=self._plain(parts["item"], is_zeek=False))
        rest = found.filter(pl.col("micros").is_null())
        if rest.height:
            rest = rest.with_columns(micros=self._spelt(rest, complain))
        micros = pl.col("micros")
        cells = pl.concat([found.drop_nulls("micros"), rest]).group_by("text")
        return cells.agg(micros.max() if key == "last_activity" else micros.min()).get_columns()

    def _plain(self, texts: pl.Series, is_zeek: bool) -> pl.Series:
        """ISO times with a zone, and epoch times in any unit, as microseconds."""
        # A sensor spells every time alike, and a fixed layout is parsed six times as fast.
        if first := _LOGGED.fullmatch(texts.head(1).str.join().item()):
            layout = f"%Y-%m-%dT%H:%M:%S.%{len(first[1])}f{first[2]}"
            local = texts.str.to_datetime(layout, time_unit="us", strict=False, cache=False)
            if not local.null_count() and fixed_offset(first[2]) is not None:
                return local.cast(pl.Int64) - self._offset(first[2])
        micros = texts.str.to_datetime(_ISO, time_unit="us", strict=False, cache=False).cast(
            pl.Int64
        )
        if micros.null_count() == texts.null_count():
            return micros
        number = (
            pl.lit(texts)
            .str.strip_chars(PADDING)
            .str.replace(",", ".", literal=True)
            .cast(pl.Float64, strict=False)
        )
        scale = pl.coalesce(
            pl.when(number.is_between(low, low * 100)).then(1e14 / low)
            for low in (1e8, 1e11, 1e14, 1e17)
        )
        if is_zeek:
            scale = scale.fill_null(pl.when(number.is_between(0, 1e8)).then(1e6))
        return micros.fill_null(pl.select((number * scale).round().cast(pl.Int64)).to_series())

    def _learn(self, days: Iterable[str]) -> None:
        for found in filter(None, map(_NUMERIC_DATE.fullmatch, days)):
            first, second = int(found[1]), int(found[3])
            if len(found[1]) <= 2 and (first > 12) != (second > 12):
                self._shown.add("day_first" if first > 12 else "month_first")

    def _spelt(self, parts: pl.DataFrame, complain: Complain) -> pl.Series:
        def each(column: str, convert: Callable[[str], int]) -> pl.Expr:
            known, faults = {}, set()
            for value, text in (
                parts.unique(column, keep="first", maintain_order=True)
                .select(column, "text")
                .rows()
            ):
                try:
                    known[value] = convert(value)
                except ValueError as error:
                    if str(error) not in faults:
                        complain(text, f"is '{text.strip()[:40]}', {error}")
                    faults.add(str(error))
            return pl.col(column).replace_strict(known, default=None, return_dtype=pl.Int64)

        hour, minute = (pl.col(name).cast(pl.Int64).fill_null(0) for name in ("hour", "minute"))
        hour = (
            pl.when(pl.col("half").is_null())
            .then(hour)
            .otherwise(hour % 12 + 12 * pl.col("half").is_in(["P", "p"]))
        )
        second = pl.col("second").str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)
        clock = pl.when((hour < 25) & (minute < 60) & (second < 61)).then(
            (hour * 3600 + minute * 60 + second) * 1e6
        )
        local = each("date", self._midnight) + clock.round().cast(pl.Int64)
        offset = each("zone", self._offset)
        instant = local - offset
        zone, repeated = self._options.timezone, pl.lit(None)
        if zone and fixed_offset(zone) is None:
            in_zone = local.cast(pl.Datetime("us")).dt.replace_time_zone
            zoned = in_zone(zone, ambiguous="earliest", non_existent="null")
            is_twice = zoned != in_zone(zone, ambiguous="latest", non_existent="null")
            local_names = [name for name in parts["zone"].unique() if self._is_local(name)]
            has_offset = ~pl.col("zone").is_in(local_names)
            instant = pl.when(has_offset).then(instant).otherwise(zoned.cast(pl.Int64))
            repeated = pl.when(is_twice & ~has_offset).then(instant)
        is_sound = offset.is_not_null() & (local.is_not_null() | clock.is_null())
        found = parts.select("text", instant=instant, day=is_sound, repeated=repeated)
        self.repeated.update(found["repeated"].drop_nulls())
        if zone or parts["zone"].str.len_bytes().min():
            for text in found.filter(pl.col("instant").is_null() & pl.col("day"))["text"][:3]:
                complain(text, f"is '{text.strip()}', which is no time in {zone or 'its zone'}.")
        return found["instant"]

    def _is_local(self, zone: str) -> bool:
        """Whether a time with this after it is to be read in the stated zone."""
        try:
            return offset_meant(zone, self._options.timezone) is None
        except ValueError:
            return False

    def _offset(self, zone: str) -> int:
        if (offset := offset_meant(zone, self._options.timezone)) is None:
            offset = fixed_offset(self._options.timezone or "")
        return round(offset.total_seconds() * 1e6) if offset else 0

    def _midnight(self, text: str) -> int:
        """Microseconds from 1970 to the start of this day, or to an Excel serial time."""
        if re.fullmatch(r"[2-7]\d{4}([.,]\d+)?", text):
            return round((float(text.replace(",", ".")) - _SERIAL_OF_1970) * 86_400_000) * 1000
        year, month, day = self._year_month_day(text.casefold())
        if year is None:
            if not isinstance(year := self._options.year, int):
                raise ValueError("which has no year. State the log's first, as year = 2026.")
            self.lacks_year = True
        if year < 100 and "0001" not in text:  # .NET writes the year 1 for no time.
            year += 2000
        try:
            return (date(year, month, day) - date(1970, 1, 1)).days * _DAY
        except ValueError:
            raise ValueError("which is no date.") from None

    def _year_month_day(self, text: str) -> tuple[int | None, int, int]:
        if found := _NUMERIC_DATE.fullmatch(re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)):
            first, second, third = int(found[1]), int(found[3]), int(found[4]) if found[4] else None
            order = self._order(found)
            if order == "year_first" and third is not None:
                return first, second, third
            return (third, second, first) if order == "day_first" else (third, first, second)
        if re.fullmatch(r"\d{1,2}", text):
            raise ValueError("which has no date. Put the date before it, or in a column 'date'.")
        months = [n for n, name in enumerate(_MONTHS, 1) if re.search(rf"(?<![a-z]){name}", text)]
        numbers = re.findall(r"\d+", text)
        if len(months) != 1 or len(numbers) not in (1, 2):
            raise ValueError("but must be a time, such as 2026-12-31 23:59.")
        day, *year = map(int, numbers[::-1] if len(numbers[0]) == 4 else numbers)
        return year[0] if year else None, months[0], day

    def _order(self, found: re.Match[str]) -> str:
        first, mark, second, third = found.groups()
        if len(first) == 4:
            return "year_first"
        if self._options.date_order:
            return self._options.date_order
        if self._native_order and len(third or "") == 2:
            # With -y, Snort 2 writes mm/dd/yy and Snort 3 yy/mm/dd.
            year = self._options.year % 100 if isinstance(self._options.year, int) else None
            is_year = int(first) == year, int(third) == year
            if int(first) > 12 or is_year == (True, False):
                return "year_first"
            if int(second) > 12 or is_year == (False, True):
                return "month_first"
            raise ValueError(
                "which could start or end with its year. "
                'Settle it with date_order = "year_first" or "month_first".'
            )
        if self._native_order or mark == "." or int(first) == int(second):
            return self._native_order or "day_first"
        if len(self._shown) != 1:
            raise ValueError(
                "which could be day or month first. "
                'Settle it with date_order = "day_first" or "month_first".'
            )
        return next(iter(self._shown))


def date_columns(columns: Sequence[Wanted]) -> Iterator[Wanted]:
    """The columns that may hold the dates of these, unless they are asked for already."""
    keys = {column.key for column in columns}
    for column in columns:
        if column.kind == "time" and column.key in _DATES and _date_key(column.key) not in keys:
            yield Wanted(_date_key(column.key), _DATES[column.key], required=False)


def _date_key(key: str) -> str:
    """The key of the column that holds the dates of this one."""
    return "end_date" if key == "end" else "date"


def with_dates(frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series | None]:
    """Puts a date before each bare time of day. Also tells which ends took their start's date."""
    borrowed = None
    for key in (key for key in _DATES if key in frame):
        has_dates = _date_key(key) in frame
        if not (has_dates or (key == "end" and "start" in frame)):
            continue
        is_clock = frame[key].str.contains(_CLOCK).fill_null(False)
        if not is_clock.any():
            continue
        clock = pl.col(key).str.strip_chars(PADDING)
        if has_dates:
            day = pl.col(_date_key(key)).str.strip_chars(PADDING).str.replace(_MIDNIGHT, "")
        else:
            start = pl.col("start").str.strip_chars(PADDING).str.extract_groups(PARTS).struct
            day, borrowed = start["date"], is_clock
            has_zone = clock.str.contains(r"(?i)[+-]\d|[b-ln-oq-z]")
            clock += pl.when(has_zone).then(pl.lit("")).otherwise(start["zone"].fill_null(""))
        whole = pl.when(is_clock & day.is_not_null()).then(day + " " + clock)
        frame = frame.with_columns(whole.otherwise(key).alias(key))
    return frame, borrowed


def past_midnight(frame: pl.DataFrame, borrowed: pl.Series) -> pl.DataFrame:
    """Moves to the next day an end, such as 00:10 after 23:50, that borrowed its start's date."""
    start, end = pl.col("start"), pl.col("end")
    is_next_day = pl.lit(borrowed) & (end < start - pl.duration(hours=12))
    return frame.with_columns(end=pl.when(is_next_day).then(end.dt.offset_by("1d")).otherwise(end))
