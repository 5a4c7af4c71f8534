"""Exports as their makers write them: one catch on WS01 at 10:11, and two false alarms."""

import json
from datetime import datetime

import polars as pl
import pytest

from sidesxl.errors import InputError
from sidesxl.readers.proposal.recognise import recognise

from logs import alerts_in, as_csv, as_lines, nested, tally

ALERTS = [(11, "WS01", "192.0.2.10"), (20, "ws02", "192.0.2.2"), (30, "ws03", "192.0.2.3")]


def iso(minute):
    return f"2026-03-10T10:{minute:02}:00.000Z"


def epoch(minute):
    return round(datetime.fromisoformat(iso(minute)).timestamp() * 1000)


def security_alert(minute, host, _, later=1):
    return {
        "TimeGenerated [UTC]": f"3/10/2026, 10:{minute + later}:00.000 AM",
        "AlertName": "Dump",
        "AlertSeverity": "High",
        "SystemAlertId": f"id{minute}",
        "StartTime [UTC]": f"3/10/2026, 9:{minute}:00.000 AM",
        "EndTime [UTC]": f"3/10/2026, 10:{minute}:00.000 AM",
        "CompromisedEntity": "kim@corp.example",
        "Entities": json.dumps([{"$id": "2", "HostName": host, "Type": "host"}], indent=1),
    }


def notable(minute, host, _):
    searched = (
        (epoch(0) / 1000 - 3600, epoch(minute) / 1000) if minute < 30 else ("0.000", "+Infinity")
    )
    row = {"_time": iso(minute + 9), "search_name": "Dump", "dest": host, "eventtype": "notable"}
    return row | dict(zip(("info_min_time", "info_max_time"), searched, strict=True))


def sentinel_incident(minute, host, _):
    return {
        "TenantId": f"workspace{minute}",
        "IncidentNumber": 1,
        "CreatedTime": iso(minute),
        "FirstActivityTime": "0001-01-01T00:00:00Z" if minute > 11 else "1/1/0001 12:00:00 AM",
        "Title": "Dump",
        "HostName": host,
    }


def graph_alert(minute, host, _=None):
    times = dict.fromkeys(("createdDateTime", "firstActivityDateTime"), iso(minute))
    evidence = [{"deviceDnsName": host}]
    return {
        "id": f"da{minute}",
        "title": "Dump",
        "classification": None,
        "evidence": evidence,
    } | times


def graph_incident(minute, host=None, _=None, **changes):
    return {
        "id": str(minute),
        "displayName": "Dump on one endpoint",
        "createdDateTime": iso(minute),
        "classification": "unknown",
        "status": "active",
        "alerts": [graph_alert(minute, host)] if host else [],
    } | changes


def xdr_incident(minute, host, _):
    alert = {"alertId": f"da{minute}", "title": "Dump", "creationTime": iso(minute)}
    return {
        "incidentId": minute,
        "incidentName": "Dump",
        "createdTime": iso(minute),
        "classification": "Unknown",
        "alerts": [alert | {"devices": [{"deviceDnsName": host}], "entities": []}],
    }


def endpoint_alert(minute, host, _):
    return {
        "id": f"da{minute}",
        "title": "Dump",
        "classification": None,
        "alertCreationTime": iso(minute + 4),
        "firstEventTime": iso(minute),
        "computerDnsName": host,
        "evidence": [],
    }


def hunted(minute, host, _):
    alert = {"Timestamp": iso(minute), "AlertId": minute, "Title": "Dump", "DetectionSource": "EDR"}
    return [alert | {"DeviceName": name} for name in ("", host)]


def kibana(minute, host, _):
    return {
        "@timestamp": f"Mar 10, 2026 @ 10:{minute + 9}:00.000, Mar 10, 2026 @ 10:{minute}:00.000",
        "kibana.alert.original_time": json.dumps([iso(minute)] * 2) if minute > 11 else "-",
        "kibana.alert.rule.name": "Dump",
        "kibana.alert.building_block_type": "-",
        "host.name": json.dumps([host]),
    }


def falcon_alert(minute, host, _):
    times = {"timestamp": iso(minute), "created_timestamp": iso(minute + 4)}
    return {"composite_id": f"c{minute}", "name": "Dump", "device": {"hostname": host}} | times


def falcon_event(minute, host, _):
    is_new = minute > 11
    kind = "Epp" * is_new + "DetectionSummaryEvent"
    event = (
        {"Name": "Dump", "Hostname": host} if is_new else {"DetectName": "A", "ComputerName": host}
    )
    return {"metadata": {"eventType": kind, "eventCreationTime": epoch(minute)}, "event": event}


def guardduty(minute, _, address):
    return {
        **{"schemaVersion": "2.0", "accountId": "0", "id": f"f{minute}", "title": f"i-{minute}"},
        **{"type": "Recon:EC2/Portscan", "severity": 5, "createdAt": iso(minute + 6)},
        "service": {"eventFirstSeen": iso(minute), "eventLastSeen": iso(minute)},
        "resource": {"instanceDetails": {"networkInterfaces": [{"privateIpAddress": address}]}},
    }


def ocsf(minute, _, address, **changes):
    ends = {"src_endpoint": {"ip": "203.0.113.9"}, "dst_endpoint": {"os": {"a": 1}, "ip": address}}
    return {
        **{"class_uid": 2004, "time": epoch(minute + 6), "severity_id": 3, "status": "New"},
        "finding_info": {"uid": f"f{minute}", "title": "Dump", "first_seen_time": epoch(minute)},
        "evidences": [ends],
    } | changes


def wazuh(minute, _, address):
    time = f"Mar 10, 2026 @ 10:{minute}:00.000"
    return {"timestamp": time, "rule.description": "Dump", "rule.level": 7, "agent.ip": address}


def flat_eve(minute, _, address, key="alert.signature_id"):
    return {"timestamp": iso(minute), "event_type": "alert", "dest_ip": address, key: 7}


def each(convert, **keys):
    return [convert(*alert, **keys) for alert in ALERTS]


def capitalised(value):
    if isinstance(value, dict):
        return {key[0].upper() + key[1:]: capitalised(inner) for key, inner in value.items()}
    return [*map(capitalised, value)] if isinstance(value, list) else value


HIDDEN = falcon_alert(41, "WS01", "") | {"show_in_ui": False}
BLOCK = kibana(41, "WS01", "") | {"kibana.alert.building_block_type": "default"}
AUDIT = {"metadata": {"eventType": "AuthActivityAuditEvent", "eventCreationTime": epoch(5)}}
NO_ALERTS = [ocsf(41, *ALERTS[0][1:], class_uid=2002), ocsf(42, "", "x", status="Suppressed")]
SUPPRESSED = notable(32, "WS01", "") | {"eventtype": "notable\nnotable_suppression-scanner"}
EXPORTS = {
    "splunk scheduled": as_csv([*each(notable), SUPPRESSED]),
    "sentinel alerts": as_csv(each(security_alert, later=19) + each(security_alert)),
    "sentinel workspaces": as_csv(each(sentinel_incident)),
    "defender incidents": json.dumps({"value": each(graph_incident)}),
    "defender xdr": json.dumps({"value": each(xdr_incident)}),
    "defender endpoint": json.dumps({"value": each(endpoint_alert)}),
    "defender hunting": as_csv([row for rows in each(hunted) for row in rows]),
    "elastic kibana": as_csv([*each(kibana), BLOCK]),
    "crowdstrike api": json.dumps({"meta": {}, "resources": [*each(falcon_alert), HIDDEN]}),
    "crowdstrike stream": as_lines([AUDIT, *each(falcon_event)]),
    "guardduty export": as_lines(each(guardduty)),
    "guardduty api": json.dumps({"Findings": capitalised(each(guardduty))}, indent=1),
    "guardduty events": as_lines({"id": "e", "detail": finding} for finding in each(guardduty)),
    "ocsf findings": as_lines(each(ocsf) + NO_ALERTS),
    "wazuh dashboard": as_csv(each(wazuh)),
    "suricata dotted": as_lines(each(flat_eve)),
    "suricata underscored": as_lines(each(flat_eve, key="alert_signature_id")),
    "suricata dashboard": as_csv(each(flat_eve, key="alert.signature")),
}
WHEN = {"date_order": "month_first", "timezone": "UTC"}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_shape_is_known_and_read(judged, tmp_path, name):
    product = name.split()[0]
    assert tally(judged(EXPORTS[name], format=product, **WHEN)) == (1, 1, 2)
    assert recognise(tmp_path / "log").keys == {"format": product}


def test_a_plain_table_with_a_sensors_keys_has_its_addresses(judged):
    result = judged(EXPORTS["wazuh dashboard"], **WHEN)
    assert tally(result) == (1, 1, 2)
    assert result.detectors[0].noisy_rules[0].rule == "Dump"


def test_hidden_alerts_are_counted_and_cannot_be_all(judged):
    result = judged(EXPORTS["elastic kibana"], format="elastic", **WHEN)
    assert result.rows[-1].set_aside == {"hidden from analysts": 1}
    with pytest.raises(InputError, match=r"passed over \(1 hidden from analysts\)"):
        judged(as_csv([BLOCK]), format="elastic", **WHEN)


def test_a_filter_that_keeps_nothing_is_refused(judged):
    with pytest.raises(InputError, match="Check the export and 'only'"):
        judged(EXPORTS["guardduty export"], format="guardduty", only={"type": "Reconn*"})


def test_an_alert_whose_rule_is_elsewhere_is_not_passed_over(judged):
    log = as_lines([nested(flat_eve(*ALERTS[0])), *each(flat_eve, key="sig")])
    with pytest.raises(InputError, match="row 2: is an alert, but its rule is not where"):
        judged(log, format="suricata")


def test_an_incident_catches_each_of_its_tests_and_is_one_false_alarm(judged):
    incidents = [
        graph_incident(11, alerts=[graph_alert(41, "ws01"), graph_alert(11, "ws01")]),
        graph_incident(20, alerts=[graph_alert(minute, "ws02") for minute in (20, 21, 22)]),
        graph_incident(21, status="redirected", redirectIncidentId="20"),
    ]
    result = judged(json.dumps({"value": incidents}), format="defender")
    assert tally(result) == (2, 0, 1)
    assert result.rows[-1].set_aside == {"part of an incident that counts once": 3}


def test_an_incident_that_was_merged_keeps_its_catch(judged):
    merged = [graph_incident(minute, status="redirected") for minute in (11, 25)]
    rows = [{k: v for k, v in row.items() if k != "alerts"} for row in (graph_incident(2), *merged)]
    assert tally(judged(as_lines(rows), truth={"match_machines": False}, format="defender")) == (
        1,
        1,
        1,
    )


def test_crowdstrike_must_hold_as_many_alerts_as_it_found(judged):
    page = {"meta": {"pagination": {"total": 5}}, "resources": each(falcon_alert)}
    with pytest.raises(InputError, match="holds 3 alerts, but its search found at least 5"):
        judged(json.dumps(page), format="crowdstrike")


def test_a_local_zone_in_a_heading_must_be_stated(judged):
    log = EXPORTS["sentinel alerts"].replace("[UTC]", "[Local Time]")
    with pytest.raises(InputError, match="timezone"):
        judged(log, format="sentinel", date_order="month_first")
    assert tally(judged(log, format="sentinel", **WHEN)) == (1, 1, 2)


def test_nested_parquet_reads_as_its_json_does(tmp_path):
    (tmp_path / "a.json").write_text(as_lines(each(ocsf)))
    pl.DataFrame(each(ocsf)).write_parquet(tmp_path / "a.parquet")
    first, second = (alerts_in(tmp_path / f, format="ocsf")[0] for f in ("a.json", "a.parquet"))
    assert first == second
    assert first[0] == (epoch(11) * 1000, "Dump", "203.0.113.9", None, "192.0.2.10", None)


@pytest.mark.parametrize(
    "time",
    ["2026-03-10T10.11.00Z", "10.3.2026 10.11.00", "10.03.2026 10.11", "Mar 10, 2026 10.11 AM"],
)
def test_a_time_may_have_dots(tmp_path, time):
    (tmp_path / "a.csv").write_text(as_csv([{"time": time, "rule": "a"}]))
    assert (
        alerts_in(tmp_path / "a.csv", format="table", timezone="UTC")[0][0][0] == epoch(11) * 1000
    )


@pytest.mark.parametrize("heading", ["host", "dest"])
def test_a_name_in_wide_letters_is_the_same_machine(judged, heading):
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in "WS01")
    assert tally(judged(as_csv([{"time": iso(11), heading: wide}]))) == (1, 1, 0)
