"""The shipped examples, as `sidesxl new` writes them."""

import pytest

from sidesxl.examples.shipped import EXAMPLES


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_runs(run, name):
    assert run("new", "study.toml", "--example", name).status == 0
    assert (
        run("report", "study.toml", "-o", "out", "--formats", "JSON", "--period", "2026-03").status
        == 0
    )
    assert "exists already" in run("new", "study.toml").err
