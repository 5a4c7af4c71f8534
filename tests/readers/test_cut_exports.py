"""Exports that stopped at a row limit, or before their last page."""

import json

import numpy as np
import pytest

from sidesxl.errors import NoEvidenceError
from sidesxl.readers.proposal import propose_study

from logs import DAY, at, eve, evidence_of, trail_of
from studies import write_table

TIMES = np.linspace(0, 30 * DAY, 14_000, endpoint=False)
WINDOWS = {"start": [DAY], "end": [DAY + 60]}
TICKETS = {"days": 30, "attacks_caught": 9, "attacks_missed": 1}


@pytest.mark.parametrize(
    "times",
    [TIMES, TIMES[::-1], np.random.default_rng(0).permutation(TIMES)],
    ids=["oldest first", "newest first", "by severity"],
)
def test_an_export_at_a_row_limit_is_refused(tmp_path, times):
    with pytest.raises(NoEvidenceError, match=r"alerts\.csv: has exactly 10,000 rows"):
        trail_of(tmp_path, {"time": times[:10_000]}, WINDOWS, days=30)


@pytest.mark.parametrize(("rows", "keys"), [(999, {}), (1001, {}), (1000, {"complete": True})])
def test_a_whole_export_is_read(tmp_path, rows, keys):
    assert trail_of(tmp_path, {"time": TIMES[::13][:rows]}, WINDOWS, **keys).alerts == rows


@pytest.mark.parametrize("step", [14, -14])
def test_a_log_that_runs_through_its_period_was_not_cut(tmp_path, step):
    assert trail_of(tmp_path, {"time": TIMES[::step]}, WINDOWS, days=30).alerts == 1000


def test_a_sensors_own_log_has_no_row_limit(judged):
    log = eve("10:00:00", timestamp="2026-03-10T10:30:00.000000+0000") * 1000
    assert judged(log, format="suricata").detectors[0].counts["fp"] == 1000


def test_a_draft_asks_whether_the_export_is_complete(tmp_path):
    write_table(tmp_path / "log.csv", time=[*map(at, TIMES[:1000])], rule=["scan"] * 1000)
    write_table(tmp_path / "tests.csv", start=[at(DAY)], end=[at(DAY + 60)])
    proposal = propose_study([tmp_path / "log.csv", tmp_path / "tests.csv"], tmp_path)
    assert proposal.detectors[0]["alerts"]["complete"] == ""


def test_tickets_at_a_row_limit_are_refused(tmp_path):
    write_table(tmp_path / "t.csv", disposition=["false positive"] * 1000)
    keys = TICKETS | {"file": "t.csv"}
    with pytest.raises(NoEvidenceError, match="has exactly 1,000 rows"):
        evidence_of(tmp_path, {"d": {"tickets": keys}})
    evidence = evidence_of(tmp_path, {"d": {"tickets": keys | {"complete": True}}})
    assert evidence.tickets["d"].false_alarms == 1000


def test_tickets_that_lack_a_page_are_refused(tmp_path):
    page = {"value": [{"disposition": "false positive"}], "nextLink": "https://example.org/2"}
    (tmp_path / "t.json").write_text(json.dumps(page))
    with pytest.raises(NoEvidenceError, match="links to a further page"):
        evidence_of(tmp_path, {"d": {"tickets": TICKETS | {"file": "t.json"}}})
