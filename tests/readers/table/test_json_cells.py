"""DuckDB's values against those of Python's own parser."""

import json

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from sidesxl.readers.table.json_rows import IS_RECORD, cells_of

KEYS = st.text("ab0 .'\"/~\\$*[]?é;-", min_size=1, max_size=4)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(KEYS, KEYS, st.text(max_size=8) | st.integers(-(10**18), 10**18))
def test_any_key_is_found_and_any_value_kept(outer, inner, value):
    lines = pl.Series([json.dumps({outer: {inner: value}}), json.dumps({outer: None})])
    found = cells_of(lines, {"cell": [(outer, inner)]})
    assert found.rows() == [(str(value), True), (None, True)]


def test_only_one_whole_object_is_a_record():
    lines = pl.Series(['{"a": 1}', '{"a": 1', '{"a": 1}{"a": 2}', "[1]", "12", "null", "", "{}"])
    found = cells_of(lines, {"a": [("a",)]})[IS_RECORD].to_list()
    assert found == [True, False, False, False, False, False, False, True]
