"""Zeek's tab-separated logs, whose headings are in a #fields line.

See https://github.com/zeek/zeek/blob/HEAD/src/logging/writers/ascii/Ascii.cc
"""

from collections.abc import Iterator

import polars as pl

from sidesxl.errors import InputError
from sidesxl.readers.table.columns import ROW
from sidesxl.readers.table.request import Request
from sidesxl.readers.table.stream import HALF_WRITTEN, numbered_lines

_UNSET = ("-", "(empty)")


def read_zeek(request: Request) -> Iterator[pl.DataFrame]:
    """Reads the wanted fields in batches. Joined rotations must all have the same fields."""
    request.numbers.presumed = "."
    line, fields = pl.col("line"), ""
    for frame in numbered_lines(request.path, request.advance):
        is_note = line.str.starts_with("#") | (line.str.strip_chars() == "")
        for number, text in (
            frame.filter(line.str.starts_with("#fields")).select(ROW, "line").rows()
        ):
            if fields and text != fields:
                raise InputError(
                    f"{request.file}, row {number}: its #fields change. Split the file there."
                )
            fields = text
        is_cut = (
            pl.col("unended") & ~is_note & (line.str.count_matches("\t") < fields.count("\t") - 1)
        )
        request.unreadable[HALF_WRITTEN] += frame.filter(is_cut).height
        request.unreadable["Zeek's own header or empty"] += frame.filter(is_note).height
        frame = frame.filter(~is_note & ~is_cut)
        if request.is_a_log and fields:
            is_torn = line.str.count_matches("\t") != fields.count("\t") - 1
            request.account_for(frame.filter(is_torn), {}, "must have a cell for each field.")
            frame = frame.filter(~is_torn)
        if frame.height:
            # Labelling tools append their columns with spaces, as in IoT-23.
            headings = fields.split()[1:]
            _, positions = request.locate([(None, headings)])
            cells = (line.str.replace_all(" {3}", "\t") if "   " in fields else line).str.split(
                "\t"
            )
            yield frame.select(ROW, cells).select(
                ROW,
                *(
                    line.list.get(at, null_on_oob=True).replace(_UNSET, None).alias(key)
                    for key, at in positions.items()
                ),
            )
