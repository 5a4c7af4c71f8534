"""A month from fetch to archive, against a real OpenSearch. `make test-siem` runs this."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from real_server import load, opensearch, wazuh_alert
from studies import BANK, write_study

NOVEMBER = datetime(2026, 11, 1, tzinfo=UTC)
TESTS = [NOVEMBER + timedelta(hours=10 + 17 * number) for number in range(40)]
AUDIT = ("audit", "study.toml", "--archive", "archive", "--period", "2026-11")


@pytest.fixture(scope="module")
def server():
    """Each hour from 31 October to 1 December has 32 false alarms, all at the same instant."""
    with opensearch() as client:
        hours = [NOVEMBER + timedelta(hours=hour, minutes=45) for hour in range(-24, 31 * 24)]
        load(
            client, "wazuh-alerts-a", (wazuh_alert(n, t, "mail") for t in hours for n in range(32))
        )
        caught = [moment + timedelta(minutes=2) for moment in TESTS[:36]]
        load(client, "wazuh-alerts-b", (wazuh_alert(0, t, "lab", rule=92052) for t in caught))
        yield client


def study_of(folder, server, **keys):
    rows = [
        f"Test {n},{t.isoformat()},{(t + timedelta(minutes=5)).isoformat()},lab"
        for n, t in enumerate(TESTS)
    ]
    (folder / "tests.csv").write_text("\n".join(["name,start,end,victim", *rows]))
    detector = {
        "alerts": {"file": "siem/alerts-{period}.ndjson", "format": "wazuh"},
        "fetch": {"system": "opensearch", "url": str(server.base_url), "index": "wazuh-alerts-*"}
        | keys,
    }
    policy = {"min_detection": 0.7, "max_false_alarms_per_day": 1000}
    write_study(folder, {"Wazuh": detector}, BANK, truth={"windows": "tests.csv"}, policy=policy)


def test_a_month_from_fetch_to_archive(run, tmp_path, server):
    study_of(tmp_path, server)
    outcome = run(*AUDIT)
    assert (outcome.status, "Fetched 23,076 alerts" in outcome.out) == (0, True), outcome
    lines = (tmp_path / "siem/alerts-2026-11.ndjson").read_bytes().splitlines()
    assert len(set(lines)) == 30 * 24 * 32 + 36
    counts = json.loads((tmp_path / "archive/2026-11/report.json").read_bytes())["detectors"][0][
        "counts"
    ]
    assert (counts["tp"], counts["fn"], counts["fp"]) == (36, 4, 30 * 24 * 32)
    assert run("verify", "archive", "--study", "study.toml").status == 0
    assert "Nothing has changed" in run(*AUDIT).out
    open_searches = server.get("_nodes/stats/indices/search").json()["nodes"].values()
    assert [node["indices"]["search"]["open_contexts"] for node in open_searches] == [0]


def test_a_query_narrows_the_alerts(run, tmp_path, server):
    study_of(tmp_path, server, query="agent.name:lab")
    assert "Fetched 36 alerts" in run("fetch", "study.toml", "--period", "2026-11").out


def test_a_month_with_no_alerts_is_an_empty_file(run, tmp_path, server):
    study_of(tmp_path, server)
    assert "Fetched 0 alerts" in run("fetch", "study.toml", "--period", "2026-03").out


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"index": "wazu-*"}, "Check index and time_field"),
        ({"index": "wazuh"}, "no such index"),
        ({"time_field": "when"}, "Check index and time_field"),
        ({"query": "agent.name:(lab"}, "400 Bad Request"),
    ],
)
def test_a_wrong_question_archives_nothing(run, tmp_path, server, keys, words):
    study_of(tmp_path, server, **keys)
    outcome = run(*AUDIT)
    assert (outcome.status, words in outcome.err) == (1, True), outcome.err
    assert not [*tmp_path.glob("archive/2026*"), *tmp_path.glob("siem/*")]


def test_a_shard_that_is_down_archives_nothing(run, tmp_path, server, monkeypatch):
    monkeypatch.setattr("sidesxl.fetch.connection._TRIES", 2)
    nowhere = {"index.routing.allocation.require._name": "nowhere"}
    server.put("wazuh-alerts-c", params={"wait_for_active_shards": 0}, json={"settings": nowhere})
    study_of(tmp_path, server)
    outcome = run(*AUDIT)
    server.delete("wazuh-alerts-c")
    assert outcome.status == 1, outcome
    assert not [*tmp_path.glob("archive/2026*"), *tmp_path.glob("siem/*")]
