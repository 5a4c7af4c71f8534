"""A file of ROC points."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from sidesxl.errors import InputError
from sidesxl.model.evidence import PointTable, RowAccount
from sidesxl.model.kinds import Points
from sidesxl.progress import Progress
from sidesxl.readers.table import TableReader, Wanted
from sidesxl.stats.ranges import RATE

_COLUMNS = (
    Wanted("alpha", ("alpha", "false-positive rate", "fpr", "false alarm rate", "α"), "number"),
    Wanted("detection", ("detection", "detection rate", "tpr", "true-positive rate"), "number"),
    Wanted("threshold", ("threshold", "thresholds", "setting"), "number", required=False),
)


def read_points(
    files: Sequence[Path], points: Points, progress: Progress
) -> tuple[PointTable, list[RowAccount]]:
    """The ROC points of all the files together, and an account of each file's rows."""
    tables = [TableReader(file, _COLUMNS, points, progress) for file in files]
    frames = []
    for table in tables:
        for frame in table:
            table.require(frame, "alpha", RATE)
            table.require(frame, "detection", RATE)
            frames.append(frame)
    if not sum(frame.height for frame in frames):
        raise InputError(f"{points.file}: has no points below its headings.")
    columns = pl.DataFrame(schema=dict.fromkeys((c.key for c in _COLUMNS), pl.Float64))
    values = pl.concat([columns, *frames], how="diagonal").select(columns.columns).to_numpy()
    return PointTable.of(*values.T), [table.account for table in tables]
