"""Vendors' separate files of scores, joined on an event id."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from sidesxl.errors import InputError, NoEvidenceError
from sidesxl.model.evidence import OUTSIDE_THE_PERIOD, Events, RowAccount
from sidesxl.model.kinds import Scores
from sidesxl.progress import Progress
from sidesxl.readers.periods.dated_rows import TimeFrame
from sidesxl.readers.scores import gather_events, shared_columns, times_of
from sidesxl.readers.scores.labels import IS_ATTACK, Labeller
from sidesxl.readers.table import ROW, TableReader, Wanted, whole_table
from sidesxl.readers.table.columns import PADDING

MAX_JOINED_ROWS = 20_000_000


def read_joined(
    detectors: Mapping[str, Scores],
    files: Mapping[str, Sequence[Path]],
    label_files: Sequence[Path],
    when: TimeFrame,
    progress: Progress,
) -> tuple[Events, list[RowAccount]]:
    """Joins each detector's `files` to the labels, which any file may hold.

    An event that a detector's files lack has an empty score.
    """
    specs = list(detectors.values())
    source = specs[0].labels or specs[0].file
    labeller = Labeller(max(specs, key=lambda s: len(s.attack + s.normal + s.ignore)), source)
    tables, frames = [], []
    for table in _tables(detectors, files, label_files, progress):
        tables.append(table)
        frames.append(_rows_by_id(table, labeller))
    if not any(IS_ATTACK in frame for frame in frames):
        raise InputError(
            f"{specs[0].file}: has no column '{specs[0].label}'. "
            "Name the file that has, with 'labels'."
        )
    labeller.finish(tables)
    truth = _labelled_events(frames, specs, source)
    events = _in_the_period(truth, when, source)
    accounts = [_account(*each, truth, events) for each in zip(tables, frames, strict=True)]
    for index, name in enumerate(detectors):
        scores = _scores(frames, f"score{index}", name)
        events = events.join(scores, on="id", how="left", maintain_order="left")
    return gather_events([events], detectors), accounts


def _tables(
    detectors: Mapping[str, Scores],
    files: Mapping[str, Sequence[Path]],
    label_files: Sequence[Path],
    progress: Progress,
) -> Iterator[TableReader]:
    """One reader for each file, however many detectors have a column in it."""
    specs = list(detectors.values())
    shared = [replace(column, required=False) for column in shared_columns(specs)]
    wanted: dict[Path, tuple[Scores, list[Wanted]]] = {file: (specs[0], []) for file in label_files}
    for index, (name, spec) in enumerate(detectors.items()):
        score = Wanted(f"score{index}", (spec.column,), "score")
        for file in files[name]:
            wanted.setdefault(file, (spec, []))[1].append(score)
    for file, (spec, scores) in wanted.items():
        labels = shared if file in label_files or not label_files else []
        columns = [Wanted("id", (str(spec.id),)), *scores, *labels]
        yield TableReader(file, columns, spec, progress, times=times_of([spec, *specs]))


def _rows_by_id(table: TableReader, labeller: Labeller) -> pl.DataFrame:
    """The whole of one file, in which every row must have an id of its own."""

    def checked(frame: pl.DataFrame) -> pl.DataFrame:
        table.require(frame, "id")
        return labeller.labelled(frame, table) if "label" in frame else frame

    file = table.request.file
    refusal = (
        f"{file}: has more than {MAX_JOINED_ROWS:,} rows to join. Join them into one file first."
    )
    # Excel and pandas turn 17 into 17.0.
    ids = pl.col("id").str.strip_chars(PADDING).str.replace(r"^(\d+)[.,]0+$", "$1")
    frame = whole_table(map(checked, table), MAX_JOINED_ROWS, refusal).with_columns(ids)
    if frame["id"].n_unique() < frame.height:
        row, text = frame.filter(~pl.col("id").is_first_distinct()).select(ROW, "id").row(0)
        raise InputError(f"{file}, row {row}: the id '{text}' is repeated.")
    return frame


def _labelled_events(
    frames: Sequence[pl.DataFrame], specs: Sequence[Scores], source: str
) -> pl.DataFrame:
    """A row for each id that any file labels. The files must agree on which are attacks."""
    labelled = [
        f.drop(pl.selectors.starts_with("score"), "label") for f in frames if IS_ATTACK in f
    ]
    truth = pl.concat(labelled, how="diagonal").drop(ROW)
    for column in shared_columns(specs)[1:]:
        if column.key not in truth:
            raise InputError(f"{source}: has no column '{column.names[0]}'.")
    if len(labelled) == 1:
        return truth
    grouped = truth.group_by("id", maintain_order=True)
    disputed = grouped.agg(pl.col(IS_ATTACK).n_unique()).filter(pl.col(IS_ATTACK) > 1)
    if disputed.height:
        raise InputError(
            f"The files disagree on whether event '{disputed['id'][0]}' is an attack. "
            "Name one with 'labels'."
        )
    return grouped.agg(pl.all().drop_nulls().first())


def _in_the_period(events: pl.DataFrame, when: TimeFrame, source: str) -> pl.DataFrame:
    if "time" in events and events["time"].null_count():
        undated = events.filter(pl.col("time").is_null())["id"][0]
        raise InputError(f"{source}: event '{undated}' has no time.")
    if when.period and "time" in events:
        events = events.filter(~when.is_outside())
    if events.is_empty():
        raise NoEvidenceError(f"{source}: has no rows in the period.")
    return when.dated(events)


def _account(
    table: TableReader, frame: pl.DataFrame, truth: pl.DataFrame, in_period: pl.DataFrame
) -> RowAccount:
    """A file's account, less its rows that have no label or lie outside the period."""
    strays = frame.join(truth, on="id", how="anti").height
    if strays and strays == frame.height:
        raise InputError(
            f"{table.request.file}: none of its ids has a label. Its first is '{frame['id'][0]}'."
        )
    account = table.account.less(strays, "id has no label")
    if in_period.height == truth.height:
        return account
    outside = frame.join(in_period, on="id", how="anti").height - strays
    return account.less(outside, OUTSIDE_THE_PERIOD)


def _scores(frames: Sequence[pl.DataFrame], key: str, detector: str) -> pl.DataFrame:
    scores = pl.concat(frame.select("id", key) for frame in frames if key in frame)
    if scores["id"].n_unique() < scores.height:
        twice = scores.filter(scores["id"].is_duplicated())["id"][0]
        raise InputError(f"{detector}: two of its files score event '{twice}'.")
    return scores
