"""A Parquet table (https://parquet.apache.org/docs/file-format/). Nested fields are dotted."""

from collections.abc import Iterator

import polars as pl

from sidesxl.errors import InputError
from sidesxl.readers.table.columns import ROW
from sidesxl.readers.table.request import Request

_BATCH_ROWS = 1 << 20


def read_parquet(request: Request) -> Iterator[pl.DataFrame]:
    """Reads the wanted columns in batches. Numbers stay numbers, and all else becomes text."""
    try:
        table = _flattened(pl.scan_parquet(request.path, glob=False))
        kinds = table.collect_schema().dtypes()
        headings = table.collect_schema().names()
        _, positions = request.locate([(None, headings)])
        # As text, a time then shows its zone, or that it has none.
        table = table.with_columns(
            pl.selectors.datetime(time_zone="*").dt.to_string("%Y-%m-%dT%H:%M:%S%.f%z")
        )
        wanted = [
            pl.nth(at)
            .cast(pl.Float64 if c.is_numeric and kinds[at].is_numeric() else pl.String)
            .alias(c.key)
            for c in request.columns
            if (at := positions.get(c.key)) is not None
        ]
        rows = table.select(pl.len()).collect().item()
        for start in range(0, rows, _BATCH_ROWS):
            yield (
                table.slice(start, _BATCH_ROWS)
                .select(wanted)
                .with_row_index(ROW, start + 1)
                .collect()
            )
            request.advance(min(1, (start + _BATCH_ROWS) / rows))
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{request.file}: is not a readable Parquet file ({error}).") from error


def _flattened(table: pl.LazyFrame) -> pl.LazyFrame:
    """Nested columns named by dots, and lists as JSON, just as a file of JSON gives them."""
    while nested := table.select(pl.selectors.struct()).collect_schema().names():
        table = table.unnest(nested, separator=".")
    return table.with_columns(
        pl.struct(_=name).struct.json_encode().str.extract(r'^\{"_":(\[.*)\}$').alias(name)
        for name in table.select(pl.selectors.list()).collect_schema().names()
    )
