"""Scored events: a label and each detector's score, a row an event."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from sidesxl.model.evidence import Events, RowAccount
from sidesxl.model.kinds import Scores
from sidesxl.progress import Progress
from sidesxl.readers.periods.dated_rows import DAY, TimeFrame
from sidesxl.readers.scores.labels import IS_ATTACK, Labeller, category_numbers, incident_numbers
from sidesxl.readers.scores.spool import Spool
from sidesxl.readers.table import TableReader, Wanted
from sidesxl.readers.table.columns import named_columns
from sidesxl.readers.table.times import TimeReader
from sidesxl.stats.roc import Sample


def read_scores(
    files: Sequence[Path], detectors: dict[str, Scores], when: TimeFrame, progress: Progress
) -> tuple[Events, list[RowAccount]]:
    """Reads, in one pass, the files in which these detectors scored the same events."""
    specs = list(detectors.values())
    columns = [Wanted(f"score{i}", (spec.column,), "score") for i, spec in enumerate(specs)]
    columns += shared_columns(specs)
    times = times_of(specs)
    tables = [TableReader(file, columns, specs[0], progress, times=times) for file in files]

    def batches() -> Iterator[pl.DataFrame]:
        labeller = Labeller(specs[0], specs[0].file)
        for table in tables:
            for frame in table:
                frame = labeller.labelled(frame, table)
                if times:
                    table.require(frame, "time")
                if not table.problems:
                    yield when.dated(when.cut(frame, table))
        labeller.finish(tables)

    return gather_events(batches(), detectors), [table.account for table in tables]


def shared_columns(specs: Sequence[Scores]) -> list[Wanted]:
    """The columns that describe the events, label first. What one detector names holds for all."""
    return named_columns(specs, ("label", "weight", "category", "incident", "time"), specs[0].file)


def times_of(specs: Sequence[Scores]) -> TimeReader | None:
    """A reader of times, set as the first detector that names a time column says."""
    return next((TimeReader(spec) for spec in specs if spec.time), None)


def gather_events(batches: Iterable[pl.DataFrame], detectors: Mapping[str, Scores]) -> Events:
    """Keeps the attacks in memory, and spools the clean events."""
    keys = [f"score{i}" for i in range(len(detectors))]
    signs = [1.0 if spec.higher_is_attack else -1.0 for spec in detectors.values()]

    def sample(frame: pl.DataFrame) -> Sample:
        scores = np.empty((len(keys), frame.height))
        for row, key, sign in zip(scores, keys, signs, strict=True):
            np.multiply(frame[key].fill_null(-sign * np.inf).to_numpy(), sign, out=row)
        return scores, frame["weight"].to_numpy() if "weight" in frame else None

    attack_frames, clean, unscored = [], Spool(), np.zeros(len(keys))
    clean_days = None
    for frame in batches:
        numbers = [*keys, *(["weight"] if "weight" in frame else [])]
        if any(frame[key].null_count() for key in keys):
            weight = pl.col("weight") if "weight" in frame else 1
            unscored += frame.select((pl.col(keys).is_null() * weight).sum()).row(0)
        texts = [key for key in ("category", "incident") if key in frame]
        attack_frames.append(frame.select(*numbers, *texts).filter(frame[IS_ATTACK]).rechunk())
        scores, weights = sample(frame.select(numbers).filter(~frame[IS_ATTACK]))
        clean.add(scores, weights)
        if DAY in frame:
            clean_days = clean_days or Spool()
            days = frame[DAY].filter(~frame[IS_ATTACK]).cast(pl.Float64)
            clean_days.add(days.to_numpy()[None], weights)
    attacks = pl.concat(attack_frames)
    categories, names = (
        category_numbers(attacks["category"]) if "category" in attacks else (None, ())
    )
    incidents = (
        incident_numbers(attacks["incident"]) if "incident" in attacks and attacks.height else None
    )
    return Events(
        tuple(detectors), sample(attacks), clean, unscored, incidents, categories, names, clean_days
    )
