"""Vendors' separate files of scores, joined on an event id."""

from collections.abc import Mapping, Sequence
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
from sidesxl.readers.table import ROW, TableReader, Wanted
from sidesxl.readers.table.columns import PADDING

MAX_JOINED_ROWS = 20_000_000


def read_joined(
    detectors: Mapping[str, tuple[Scores, Sequence[Path]]],
    label_files: Sequence[Path],
    when: TimeFrame,
    progress: Progress,
) -> tuple[Events, list[RowAccount]]:
    """Any file may hold the labels. An event that a vendor's file lacks is an empty score."""
    specs = [spec for spec, _ in detectors.values()]
    shared = [replace(column, required=False) for column in shared_columns(specs)]
    wanted: dict[Path, tuple[Scores, list[Wanted]]] = {file: (specs[0], []) for file in label_files}
    for index, (spec, files) in enumerate(detectors.values()):
        for file in files:
            wanted.setdefault(file, (spec, []))[1].append(
                Wanted(f"score{index}", (spec.column,), "score")
            )

    most_explicit = max(specs, key=lambda s: len(s.attack + s.normal + s.ignore))
    labeller, frames, tables = Labeller(most_explicit, specs[0].labels or specs[0].file), [], []
    for file, (spec, columns) in wanted.items():
        own_truth = shared if file in label_files or not label_files else []
        asked = [Wanted("id", (str(spec.id),)), *columns, *own_truth]
        times = times_of([spec, *specs])
        tables.append(TableReader(file, asked, spec, progress, times=times))
        frames.append(_whole(tables[-1], labeller, file.name))
    labelled = [
        frame.drop(pl.selectors.starts_with("score"), "label")
        for frame in frames
        if IS_ATTACK in frame
    ]
    if not labelled:
        raise InputError(
            f"{specs[0].file}: has no column '{specs[0].label}'. "
            "Name the file that has, with 'labels'."
        )
    labeller.finish(tables)
    truth = pl.concat(labelled, how="diagonal").drop(ROW)
    for column in shared[1:]:
        if column.key not in truth:
            raise InputError(
                f"{specs[0].labels or specs[0].file}: has no column '{column.names[0]}'."
            )
    if len(labelled) > 1:
        grouped = truth.group_by("id", maintain_order=True)
        if (
            split := grouped.agg(pl.col(IS_ATTACK).n_unique()).filter(pl.col(IS_ATTACK) > 1)
        ).height:
            raise InputError(
                f"The files disagree on whether event '{split['id'][0]}' is an attack. "
                "Name one with 'labels'."
            )
        truth = grouped.agg(pl.all().drop_nulls().first())

    if "time" in truth and truth["time"].null_count():
        undated = truth.filter(pl.col("time").is_null())["id"][0]
        raise InputError(f"{specs[0].labels or specs[0].file}: event '{undated}' has no time.")
    events, accounts = when.dated(truth), []
    if when.period and "time" in events:
        events = events.filter(~when.is_outside())
    if events.is_empty():
        raise NoEvidenceError(f"{specs[0].labels or specs[0].file}: has no rows in the period.")
    for frame, table in zip(frames, tables, strict=True):
        account, strays = table.account, frame.join(truth, on="id", how="anti").height
        if strays and strays == frame.height:
            raise InputError(
                f"{account.file}: none of its ids has a label. Its first is '{frame['id'][0]}'."
            )
        account = account.less(strays, "id has no label")
        if events.height < truth.height:
            outside = frame.join(events, on="id", how="anti").height - strays
            account = account.less(outside, OUTSIDE_THE_PERIOD)
        accounts.append(account)
    for index, name in enumerate(detectors):
        key = f"score{index}"
        own = pl.concat(frame.select("id", key) for frame in frames if key in frame)
        if own["id"].n_unique() < own.height:
            raise InputError(
                f"{name}: two of its files score event "
                f"'{own.filter(own['id'].is_duplicated())['id'][0]}'."
            )
        events = events.join(own, on="id", how="left", maintain_order="left")
    return gather_events([events], {name: spec for name, (spec, _) in detectors.items()}), accounts


def _whole(table: TableReader, labeller: Labeller, file: str) -> pl.DataFrame:
    batches = []
    for frame in table:
        table.require(frame, "id")
        batches.append(labeller.labelled(frame, table) if "label" in frame else frame)
        if sum(map(len, batches)) > MAX_JOINED_ROWS:
            raise InputError(
                f"{file}: has more than {MAX_JOINED_ROWS:,} rows to join. "
                "Join them into one file first."
            )
    # Excel and pandas turn 17 into 17.0.
    ids = pl.col("id").str.strip_chars(PADDING).str.replace(r"^(\d+)[.,]0+$", "$1")
    frame = pl.concat(batches).with_columns(ids)
    if frame["id"].n_unique() < frame.height:
        row, text = frame.filter(~pl.col("id").is_first_distinct()).select(ROW, "id").row(0)
        raise InputError(f"{file}, row {row}: the id '{text}' is repeated.")
    return frame
