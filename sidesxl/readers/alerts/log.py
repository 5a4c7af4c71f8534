"""One detector's alerts: time, rule, score and, where the truth needs them, addresses."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import nan
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import polars as pl

from sidesxl.errors import InputError, NoEvidenceError
from sidesxl.model.evidence import Flags, Oversights, RowAccount
from sidesxl.model.log_keys import Alerts
from sidesxl.progress import Progress
from sidesxl.readers.alerts.ends import tidy_ends, tidy_host
from sidesxl.readers.alerts.formats import DETAILS, Detail, LogLayout, layout_of
from sidesxl.readers.alerts.products import BLOCKS, ENDS, Product
from sidesxl.readers.alerts.sensors import SENSORS
from sidesxl.readers.alerts.severities import scores_of
from sidesxl.readers.table import NOT_CHOSEN, ROW, TableReader
from sidesxl.readers.table.columns import PADDING
from sidesxl.readers.table.cut_exports import (
    refuse_at_a_row_limit,
    refuse_missing_pages,
    runs_through,
)
from sidesxl.readers.table.fields import gathered, overlooked
from sidesxl.readers.table.request import DAMAGED, NOT_AN_ALERT
from sidesxl.readers.table.times import INSTANT, TimeReader
from sidesxl.readers.tickets.dispositions import CLOSED, Closed, Dispositions

_IF_GIVEN = ("raised", "last_activity", "closed", "id", "updated", "weight", "merged")
_HIDDEN = "hidden from analysts"
_BEFORE_ANY_LOG = datetime(1971, 1, 1, tzinfo=UTC)
_LONGEST_NAME = 150
_GAPS = re.compile(r"(?:\x1b\[[\d;]*m|[\s\x00-\x1f\x7f-\x9f])+")
"""Spaces, control characters and a terminal's colour codes."""


@dataclass
class Log:
    """A detector's alerts from all its files, with an account of every row."""

    alerts: pl.DataFrame
    """Columns time (microseconds), rule, score, file, and the details that were asked for.

    Where the log has them, also `raised` and `last_activity` (microseconds), `closed` (the
    disposition), `weight` (the number of alerts that the row stands for), `blocked`, and `merged`
    (part of another row's incident, so that it can catch an attack but is no false alarm).
    """
    rules: tuple[str, ...]
    """The `rule` column holds positions in this."""
    accounts: list[RowAccount]
    oversights: Oversights
    repeated_times: set[int]
    """The times with no offset that lie in the hour that repeats when clocks go back."""
    severity_sign: float = nan
    """As in AlertTrail, like `severity_words`."""
    severity_words: dict[float, str] = field(default_factory=dict)

    def put_in_order(self) -> None:
        """Sorts by time. A column at a time, so that a long log is never in memory twice."""
        order = np.argsort(self.alerts["time"].to_numpy(), kind="stable").astype(np.uint32)
        columns = self.alerts.to_dict()
        self.alerts = pl.DataFrame()
        self.alerts = pl.DataFrame([columns.pop(key).gather(order) for key in list(columns)])

    def count_as_unused(self, which: pl.Series, reason: str) -> None:
        """Records in the accounts that these alerts were set aside, and why."""
        for file, count in self.alerts["file"].filter(which).value_counts().iter_rows():
            self.accounts[file] = self.accounts[file].less(count, reason)

    def apart_from_merged(self, which: Flags) -> Flags:
        """These alerts, less those that are part of another's incident, which are set aside."""
        if "merged" not in self.alerts:
            return which
        is_merged = which & self.alerts["merged"].to_numpy()
        self.count_as_unused(pl.Series(is_merged), "part of an incident that counts once")
        return which & ~is_merged


def read_log(
    files: Sequence[Path],
    spec: Alerts,
    needs: Detail,
    progress: Progress,
    period: tuple[datetime, datetime] | None = None,
) -> Log:
    """Reads a detector's files. Raises InputError on one that has rows, but none of its format."""
    is_like_snort = spec.format in ("suricata", "snort")
    times = TimeReader(spec, "month_first" if is_like_snort else None)
    schema = _schema_of(spec, needs, len(files))
    frames, tables, rules = [pl.DataFrame(schema=schema)], [], _Rules(is_like_snort)
    no_severity: set[int] = set()
    exports = []
    for index, path in enumerate(files):
        layout = layout_of(path, spec, needs)
        table = TableReader(
            path, layout.columns, spec, progress, layout.reader, times, is_a_log=True
        )
        no_severity.update(layout.product.no_severity)
        recognised = 0
        for frame in table:
            frame = _with_signs(
                gathered(frame, layout.product.fields, spec.headings), layout.product
            )
            recognised += _recognised(frame, spec)
            if recognised:
                frame = _closed(_alerts_of(frame, table, spec), table, spec, layout)
                file = pl.lit(index, schema["file"])
                frame = frame.with_columns(rule=rules.noted(frame), file=file)
                frames.append(_compact(frame, schema, needs))
            else:
                table.set_aside(frame, pl.repeat(True, pl.len()), NOT_AN_ALERT)
        if not recognised and _has_rows(table.account, layout):
            raise InputError(
                f"{path.name}: has none of the keys that {spec.format} writes. Check the format."
            )
        # A sensor's own log has a reader of its own, and no limit.
        if not (spec.complete or layout.reader):
            exports.append(table)
        tables.append(table)
    refuse_missing_pages(tables, spec.file)
    alerts = pl.concat(frames, how="diagonal")
    if exports and (len(files) > 1 or not runs_through(alerts["time"], period)):
        for table in exports:
            refuse_at_a_row_limit(table)
    if not alerts.height:
        _refuse_if_all_passed_over(tables, spec)
    frames.clear()
    if times.lacks_year and spec.year:
        alerts = _across_new_year(alerts, spec.year)
    names, numbers = rules.numbered(alerts["rule"])
    alerts = alerts.with_columns(pl.col(INSTANT).cast(pl.Int64), rule=numbers)
    accounts = [table.account for table in tables]
    log = Log(alerts, names, accounts, _oversights(tables, spec, needs), times.repeated)
    _keep_latest_states(log)
    scores, log.severity_sign, log.severity_words = scores_of(log.alerts, spec, no_severity)
    # A flag that is never set tells nothing, and need not be carried.
    unset = [key for key in ("blocked", "merged") if key in alerts and not log.alerts[key].any()]
    log.alerts = log.alerts.with_columns(pl.col(pl.Boolean).fill_null(False), score=scores).drop(
        "severity", "id", "updated", *unset, strict=False
    )
    return log


def _schema_of(spec: Alerts, needs: Detail, files: int) -> dict[str, Any]:
    """The columns that the log has even where no file gives them."""
    schema: dict[str, Any] = {"time": INSTANT, "rule": pl.Categorical}
    if spec.severity or Detail.SEVERITY in needs:
        schema["severity"] = pl.Float64 if spec.severity else pl.Categorical
    if Detail.BLOCKS in needs:
        schema["blocked"] = pl.Boolean
    schema["file"] = pl.UInt8 if files < 256 else pl.UInt32
    for key in (*ENDS, "host", "technique"):
        if DETAILS[key] in needs:
            schema[key] = pl.Int32 if key.endswith("port") else pl.Categorical
    return schema


def _with_signs(frame: pl.DataFrame, product: Product) -> pl.DataFrame:
    """The rows with true or false in place of the product's words, in each field that is a flag."""

    def flags(key: str, pattern: str) -> pl.Expr:
        says_yes = re.compile(pattern, re.IGNORECASE | re.DOTALL).fullmatch
        texts = frame[key].drop_nulls().unique()
        yes = [t for t in texts if says_yes(t) or says_yes(t.strip(PADDING + "[]"))]
        return pl.col(key).is_in(yes)

    signs = {"blocked": BLOCKS, **product.signs}
    return frame.with_columns(flags(key, signs[key]) for key in signs if key in frame)


def _refuse_if_all_passed_over(tables: Sequence[TableReader], spec: Alerts) -> None:
    """Refuses a log that has rows but no alerts, since it may be the wrong export."""
    reasons = sum((Counter(table.account.set_aside) for table in tables), Counter[str]())
    if found := [f"{reasons[r]:,} {r}" for r in (NOT_AN_ALERT, _HIDDEN, NOT_CHOSEN) if reasons[r]]:
        raise NoEvidenceError(
            f"{spec.file}: all its rows were passed over ({'; '.join(found)}). Check the export"
            + (" and 'only'" if spec.only else "")
            + (", and that the sensor's rules are loaded" if reasons[NOT_AN_ALERT] else "")
            + ". If the detector truly raised no alert, give a log with no rows."
        )


def _recognised(frame: pl.DataFrame, spec: Alerts) -> int:
    """How many rows are the format's own, alerts or not."""
    if spec.format not in SENSORS:
        return frame.height
    return max(frame[key].count() for key in ("rule", "is_alert") if key in frame)


def _has_rows(account: RowAccount, layout: LogLayout) -> bool:
    """Whether a file held any row. JSON whose keys are all foreign reads as empty rows."""
    return bool(account.set_aside.get(NOT_AN_ALERT) or (layout.reader and account.read))


def _alerts_of(frame: pl.DataFrame, table: TableReader, spec: Alerts) -> pl.DataFrame:
    if "is_alert" in frame:
        is_alert = pl.col("is_alert").fill_null(pl.col("rule").is_not_null())
        frame = table.set_aside(frame, ~is_alert, NOT_AN_ALERT)
        if spec.format in SENSORS and frame["rule"].null_count():
            raise InputError(
                f"{table.request.file}, row {frame.filter(pl.col('rule').is_null())[ROW][0]}: is "
                f"an alert, but its rule is not where {spec.format} writes it. Another product may "
                'have renamed the keys. Use format = "table", and name the columns.'
            )
    if "hidden" in frame:
        frame = table.set_aside(frame, pl.col("hidden"), _HIDDEN)
    frame = table.only(frame, spec.only)
    if "raised" in frame:
        # Microsoft writes the year 1 for a time that it does not know.
        known = (pl.col(key) for key in ("time", "raised") if key in frame)
        time = pl.coalesce(pl.when(each > _BEFORE_ANY_LOG).then(each) for each in known)
        frame = frame.with_columns(time=time, raised=pl.coalesce("raised", time))
        if frame["raised"].null_count():
            table.require(frame, "raised")
    table.require(frame, "time")
    if spec.format in SENSORS:
        table.require(frame, "rule")
    return table.weighed(frame)


def _closed(
    frame: pl.DataFrame, table: TableReader, spec: Alerts, layout: LogLayout
) -> pl.DataFrame:
    """The rows with their disposition in the column `closed`, if the format has one."""
    if not any(column.key == "disposition" for column in layout.columns):
        return frame
    words = Dispositions(spec, layout.product.dispositions)
    kinds = [words.of(frame, table)] if "disposition" in frame else []
    kinds += [words.of_tags(frame)] if "tags" in frame else []
    return frame.with_columns(closed=pl.coalesce(*kinds, pl.lit(Closed.NOT_CLOSED.value, CLOSED)))


def _compact(frame: pl.DataFrame, schema: dict[str, Any], needs: Detail) -> pl.DataFrame:
    """Only what is kept of each alert, with no text that is its own."""
    if Detail.MACHINES in needs:
        frame = tidy_host(tidy_ends(frame))
    if "id" in frame:
        # A 64-bit hash takes a tenth of the memory.
        id = pl.col("id").str.strip_chars(PADDING)
        whole = id + pl.col("workspace").fill_null("") if "workspace" in frame else id
        frame = frame.with_columns(id=pl.when((id != "") & (id != "-")).then(whole.hash()))
    frame = frame.select(pl.selectors.by_name(*schema, *_IF_GIVEN, require_all=False))
    return frame.cast({pl.String: pl.Categorical})


def _keep_latest_states(log: Log) -> None:
    """Leaves one row for each incident, where an export has one for each update or alert.

    It gets the incident's first times, and every machine and technique that any row names.
    """
    if (
        "id" not in log.alerts
        or log.alerts["id"].drop_nulls().n_unique() == log.alerts["id"].count()
    ):
        return
    order = [pl.col("updated")] if "updated" in log.alerts else []
    if "closed" in log.alerts:
        # With nothing else to go by, a row that is closed is the later.
        order.append(pl.col("closed") != Closed.NOT_CLOSED.value)
    merged = {key: pl.col(key).min() for key in ("time", "raised")}
    merged |= {key: pl.col(key).max() for key in ("last_activity", "blocked")}
    for key in ("source", "destination", "host", "technique"):
        names = pl.col(key).cast(pl.String).drop_nulls().unique().sort()
        merged[key] = names.str.join(" ").replace("", None)
    log.alerts = log.alerts.sort(*order, "time", maintain_order=True).with_columns(
        pl.when(pl.col("id").is_null())
        .then(key)
        .otherwise(value.over("id").cast(log.alerts[key].dtype))
        .alias(key)
        for key, value in merged.items()
        if key in log.alerts
    )
    is_earlier = log.alerts["id"].is_not_null() & ~log.alerts["id"].is_last_distinct()
    log.count_as_unused(is_earlier, "an earlier state of the same incident")
    log.alerts = log.alerts.filter(~is_earlier)


def _oversights(tables: Sequence[TableReader], spec: Alerts, needs: Detail) -> Oversights:
    """The damaged lines, and in a plain table the headings that should perhaps have been read."""
    # A study that names columns of a kind has looked at the others.
    named, plain = spec.headings.keys(), tables if spec.format == "table" else ()
    addresses = Detail.MACHINES in needs and not named & {"source", "destination", "host"}
    headings = (text for t in plain for text in overlooked(t, "time" not in named, addresses))
    return Oversights(
        damaged_lines=sum(table.account.set_aside.get(DAMAGED, 0) for table in tables),
        log_headings=tuple(dict.fromkeys(headings)),
    )


def _across_new_year(alerts: pl.DataFrame, year: int) -> pl.DataFrame:
    """Moves January to the next year in a log with no year that runs on from December."""
    time = pl.col("time")
    day = (time - datetime(year, 1, 1, tzinfo=UTC)).dt.total_days()
    seasons = [(day < 60).any(), day.is_between(150, 210).any(), (day > 300).any()]
    if alerts.select(pl.concat_list(seasons)).item().to_list() != [True, False, True]:
        return alerts
    return alerts.with_columns(
        time=pl.when(day < 150).then(time.dt.offset_by("1y")).otherwise(time)
    )


class _Rules:
    """Notes each rule's message while a log is read, so that an alert need keep only a number."""

    def __init__(self, has_sids: bool) -> None:
        self._has_sids = has_sids
        self._messages = [pl.DataFrame(schema={"rule": pl.String, "message": pl.String})]

    def noted(self, frame: pl.DataFrame) -> pl.Series:
        """Notes this batch's messages, and returns each alert's rule as it is written."""
        texts = frame.select(
            rule=pl.col("rule").fill_null("") if "rule" in frame else pl.repeat("", pl.len()),
            message="message" if "message" in frame else pl.lit(None, pl.String),
        )
        distinct = texts[texts.hash_rows().arg_unique()] if texts.height else texts
        # Built anew, or the few texts would keep the whole batch in memory.
        least = distinct.group_by("rule").min().to_dict(as_series=False)
        self._messages.append(pl.DataFrame(least, schema=texts.schema))
        return texts["rule"].cast(pl.Categorical)

    def numbered(self, written: pl.Series) -> tuple[tuple[str, ...], pl.Series]:
        """The rules' names, sorted, and each alert's position among them."""
        spellings = pl.concat(self._messages).group_by("rule").min()
        plain = pl.Series(map(self._plain, spellings["rule"]), dtype=pl.String)
        rules = spellings.with_columns(rule=plain).group_by("rule").min().sort("rule")
        # A dashboard's export may have only the message, which is then the rule too.
        names = (
            _GAPS.sub(" ", f"{rule} {text}" if text and self._plain(text) != rule else rule).strip()
            for rule, text in rules.rows()
        )
        codes = spellings["rule"].cast(pl.Categorical).to_physical().to_numpy()
        number_of = np.zeros(codes.max(initial=0) + 1, np.min_scalar_type(rules.height))
        number_of[codes] = plain.rank("dense").to_numpy() - 1
        numbers = pl.Series(number_of).gather(written.to_physical())
        return tuple(name[:_LONGEST_NAME] for name in names), numbers

    def _plain(self, written: str) -> str:
        # gid:sid:rev becomes the sid, as in eve.json; a generator other than 1 stays in front.
        sid = self._has_sids and re.fullmatch(r"(?:1:)?(\d+(?::\d+)?):\d+", written)
        # A spreadsheet or pandas turns 2001 into 2001.0.
        sid = sid or re.fullmatch(r"(\d+)\.0", written)
        return sid[1] if sid else " ".join(normalize("NFKC", written).split()).strip('"')
