"""One morning's incidents, as each SIEM exports them."""

import json
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pytest

from sidesxl.errors import InputError
from sidesxl.readers.proposal.recognise import recognise

from logs import as_csv, as_lines, nested, notes, tally


class Incident(NamedTuple):
    id: int
    minute: int
    rule: str
    host: str
    severity: str
    closed: int
    """A position among: true, false, benign, untriaged."""
    updated: int = 0

    def at(self, later=0):
        return datetime(2026, 3, 10, 10, tzinfo=UTC) + timedelta(minutes=self.minute + later)

    def iso(self, later=0):
        return f"{self.at(later):%Y-%m-%dT%H:%M:%S}.0000000Z"


# Each is raised five minutes after its activity. Number 2 has an earlier state, listed last.
INCIDENTS = [
    Incident(1, 11, "Dump", "ws01.corp.example", "High", 2),
    Incident(2, 20, "Noise", "ws02", "Low", 1, updated=30),
    Incident(3, 25, "Theft", "ws03", "High", 0),
    Incident(4, 30, "Noise", "ws04", "Medium", 3),
    Incident(5, 33, "Noise", "ws05", "Low", 2),
    Incident(2, 20, "Noise", "ws02", "High", 0, updated=10),
]


def splunk(i, coded=False):
    labels = (
        *("True Positive - Suspicious Activity", "False Positive - Inaccurate Data"),
        *("Benign Positive - Suspicious But Expected", "Undetermined"),
    )
    closed = {"disposition": f"disposition:{(1, 4, 2, 6)[i.closed]}"}
    return {
        "_time": f"{i.at(5):%Y-%m-%dT%H:%M:%S}.000+0000",
        "orig_time": f"{i.at().timestamp():.3f}",
        "review_time": i.at(i.updated).timestamp(),
        "search_name": i.rule,
        "host": "search-head",
        "src": "unknown",
        "dest": i.host,
        "urgency": i.severity.lower(),
        "event_id": f"A@@notable@@{i.id}",
    } | (closed if coded else closed | {"disposition_label": labels[i.closed]})


def sentinel(i, spelt=Incident.iso, suffix=""):
    return {
        "IncidentNumber": i.id,
        f"CreatedTime{suffix}": spelt(i, 5),
        f"FirstActivityTime{suffix}": spelt(i, 0),
        f"LastModifiedTime{suffix}": spelt(i, i.updated),
        "Title": i.rule,
        "Severity": i.severity,
        "Classification": ("TruePositive", "FalsePositive", "BenignPositive", "")[i.closed],
        "Entities": json.dumps([{"$id": "2", "HostName": i.host, "Type": "host"}]),
    }


def in_the_portal(i, later):
    return f"3/10/2026, {i.at(later):%I:%M:%S}.000 AM"


def of_the_api(i):
    row = sentinel(i)
    del row["Entities"]
    keys = {k: k[0].lower() + k[1:] + ("Utc" if k.endswith("Time") else "") for k in row}
    return {"id": f"/incidents/{i.id}", "properties": {keys[k]: v for k, v in row.items()}}


def elastic(i, tagged=False):
    reason = ("true_positive", "false_positive", "benign_positive", None)[i.closed]
    closed = {"kibana.alert.workflow_reason": reason} if reason else {}
    if tagged:
        closed = {"kibana.alert.workflow_tags": ["prod", (reason or "x").replace("_", " ").title()]}
    return {
        "@timestamp": i.iso(6),
        "kibana.alert.start": i.iso(5),
        "kibana.alert.original_time": i.iso(),
        "kibana.alert.workflow_status_updated_at": i.iso(i.updated),
        "kibana.alert.rule.name": i.rule,
        "kibana.alert.severity": i.severity.lower(),
        "kibana.alert.uuid": f"u{i.id}",
        "host.name": i.host,
    } | closed


def defender(i):
    words = ("truePositive", "falsePositive", "informationalExpectedActivity", "unknown")
    return {
        "id": f"da{i.id}",
        "title": i.rule,
        "severity": i.severity.lower(),
        "classification": words[i.closed],
        "mitreTechniques": ["T1003"],
        "createdDateTime": i.iso(5),
        "firstActivityDateTime": i.iso(),
        "lastUpdateDateTime": i.iso(i.updated),
        "evidence": [{"fileDetails": {}}, {"deviceDnsName": "dc9"}, {"deviceDnsName": i.host}],
    }


def thehive(i):
    return {
        "_id": f"~{i.id}",
        "_createdAt": int(i.at(5).timestamp() * 1000),
        "_updatedAt": int(i.at(i.updated).timestamp() * 1000),
        "date": int(i.at().timestamp() * 1000),
        "source": "edr",
        "title": i.rule,
        "severity": ("Low", "Medium", "High").index(i.severity) + 1,
        "status": ("TruePositive", "FalsePositive", "Ignored", "New")[i.closed],
    }


def each(convert, **keys):
    return [convert(incident, **keys) for incident in INCIDENTS]


def hits(envelope, records):
    return json.dumps({"timed_out": False, "hits": {"hits": [{envelope: r} for r in records]}})


def as_tables(rows):
    table = {"columns": [{"name": key} for key in rows[0]], "rows": [[*r.values()] for r in rows]}
    return json.dumps({"tables": [table]})


EXPORTS = {
    "splunk csv": as_csv(each(splunk)),
    "splunk codes": as_csv(each(splunk, coded=True)),
    "splunk export": as_lines({"preview": False, "result": row} for row in each(splunk)),
    "splunk results": json.dumps({"fields": [{"name": "_time"}], "results": each(splunk)}),
    "sentinel portal": as_csv(each(sentinel, spelt=in_the_portal, suffix=" [UTC]")),
    "sentinel array": json.dumps(each(sentinel), indent=2),
    "sentinel query": as_tables(each(sentinel)),
    "sentinel api hostless": json.dumps({"value": each(of_the_api)}, indent=1),
    "elastic csv": as_csv(each(elastic)),
    "elastic dotted": as_lines(each(elastic)),
    "elastic tags": as_lines(each(elastic, tagged=True)),
    "elastic mixed": as_lines(nested(r) if n % 2 else r for n, r in enumerate(each(elastic))),
    "elastic source": hits("_source", map(nested, each(elastic))),
    "elastic fields": hits("fields", ({k: [v] for k, v in r.items()} for r in each(elastic))),
    "defender graph": json.dumps({"@odata.context": "x", "value": each(defender)}, indent=2),
    "defender pages": as_lines({"value": each(defender)[at : at + 3]} for at in (0, 3)),
    "thehive json hostless": json.dumps(each(thehive)),
    "thehive csv hostless": as_csv(each(thehive)),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_one_export_gives_alerts_and_dispositions(judged, tmp_path, name):
    product, truth = name.split()[0], {"match_machines": "hostless" not in name}
    keys = {"format": product, "date_order": "month_first"}
    result = judged(EXPORTS[name], truth=truth, **keys)
    found = result.detectors[0]
    assert tally(result) == (1, 1, 3)
    assert found.attacks.each[0].seconds_to_detect == 6 * 60
    closed = found.attacks.dispositions
    assert (closed.true_positive, closed.false_positive, closed.benign_positive) == (1, 1, 1)
    assert closed.not_closed == 1
    assert result.rows[-1].set_aside == {"an earlier state of the same incident": 1}
    assert {"open_tickets", "real_incidents"} <= notes(result).keys()
    assert recognise(tmp_path / "log").keys == {"format": product}

    tuned = judged(EXPORTS[name], truth=truth, severity=True, **keys)
    assert (tuned.detectors[0].recommended.threshold, tally(tuned)) == (3, (1, 1, 0))


@pytest.mark.parametrize("link", ["@odata.nextLink", "nextLink"])
def test_an_export_that_lacks_its_last_page_is_refused(judged, link):
    first = {"value": each(defender)[:3], link: "https://siem.example/alerts?skip=3"}
    with pytest.raises(InputError, match="further page"):
        judged(json.dumps(first), format="defender")
    last = {"value": each(defender)[3:], link: None}
    assert tally(judged(as_lines([first, last]), format="defender")) == (1, 1, 3)


@pytest.mark.parametrize(
    ("total", "is_whole"),
    [({"value": 6, "relation": "eq"}, True), ({"value": 6, "relation": "gte"}, False), (7, False)],
)
def test_elastic_must_hold_as_many_hits_as_it_found(judged, total, is_whole):
    found = [{"_source": nested(record)} for record in each(elastic)]
    pages = as_lines({"hits": {"total": total, "hits": found[at : at + 3]}} for at in (0, 3))
    if is_whole:
        assert tally(judged(pages, format="elastic")) == (1, 1, 3)
    else:
        with pytest.raises(InputError, match="holds 6 alerts, but its search found at least 7"):
            judged(pages, format="elastic")


def test_an_export_with_no_hosts_is_not_a_detector_that_caught_nothing(judged):
    with pytest.raises(InputError, match="match_machines = false"):
        judged(EXPORTS["sentinel api hostless"], format="sentinel")


def test_a_key_that_only_late_rows_have_is_read(judged):
    rows = [elastic(Incident(n, 30, "Noise", "ws04", "Low", 3)) for n in range(2100)]
    result = judged(
        as_lines([*rows, elastic(Incident(-1, 31, "Noise", "x", "Low", 0))]), format="elastic"
    )
    assert tally(result) == (0, 2, 2100)
    assert result.detectors[0].noisy_rules[0].real_incidents == 1


def test_a_false_alarm_belongs_to_the_period_in_which_it_was_raised(judged):
    rows = [
        splunk(Incident(n, minute, "Noise", "x", "Low", 1)) for n, minute in enumerate((-2, -9))
    ]
    assert tally(judged(as_csv(rows), format="splunk")) == (0, 2, 1)


def test_an_incident_with_a_row_for_each_alert_has_all_their_hosts(judged):
    rows = [sentinel(Incident(1, 11, "Dump", host, "High", 3)) for host in ("ws01", "ws09")]
    assert tally(judged(as_csv(rows), format="sentinel")) == (1, 1, 0)


def test_any_table_can_name_its_columns_and_words(judged):
    log = "When,What,Where,Ref,Closed as\n" + "".join(
        f"2026-03-10T10:{row}\n"
        for row in ("11:00Z,a,WS01,1,", "20:00Z,a,x,2,Junk", "20:00Z,a,x,2,", "25:00Z,b,x,3,TP")
    )
    with pytest.raises(InputError, match='Name its heading with time = "…"'):
        judged(log)
    keys = {
        "time": "When",
        "rule": "What",
        "host": "Where",
        "id": "Ref",
        "disposition": "Closed as",
    }
    with pytest.raises(InputError, match=r"row 3: 'Closed as' is 'Junk'\. List it under"):
        judged(log, **keys)
    assert tally(judged(log, false_positive=["junk"], **keys)) == (1, 1, 1)


def test_the_wrong_product_is_an_error(judged):
    with pytest.raises(InputError, match="has no column '_time'"):
        judged(EXPORTS["defender graph"], format="splunk")
