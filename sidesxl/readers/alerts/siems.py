"""Where each SIEM or console exports an alert's fields, with a link to their description."""

from collections.abc import Iterator
from dataclasses import replace

from sidesxl.readers.alerts.products import BLOCKS, ECS_ENDS, Product
from sidesxl.readers.table.fields import Fields
from sidesxl.readers.table.json_documents import Record, objects_in
from sidesxl.readers.tickets.dispositions import Closed

# https://github.com/demisto/content/tree/HEAD/Packs/SplunkPy/Integrations/SplunkPy
_SPLUNK = Product(
    "Splunk ES notables",
    ("_time", "search_name|rule_name"),
    {
        "raised": ("_time",),
        # A search that sums up events gives only the time that it searched.
        "time": ("orig_time", "info_min_time"),
        "last_activity": ("orig_time", "info_max_time"),
        "rule": ("search_name|rule_name",),
        "severity": ("urgency|severity", "severity"),
        "source": ("src", "src_ip"),
        "source_port": ("src_port",),
        "destination": ("dest", "dest_ip"),
        "destination_port": ("dest_port",),
        # `host` is the search head that raised the notable.
        "host": ("orig_host", "risk_object"),
        "technique": ("annotations.mitre_attack", "annotations.mitre_attack.mitre_technique_id"),
        "disposition": ("disposition_label", "disposition"),
        "id": ("event_id",),
        "updated": ("review_time",),
        "hidden": ("eventtype",),
    },
    {"hidden": r".*\bnotable_suppression-.*"},
    {
        Closed.TRUE_POSITIVE: ("disposition:1",),
        Closed.BENIGN_POSITIVE: ("disposition:2",),
        Closed.FALSE_POSITIVE: ("disposition:3", "disposition:4"),
        Closed.UNDETERMINED: ("disposition:5",),
        # Every notable starts as Undetermined.
        Closed.NOT_CLOSED: ("disposition:0", "disposition:6", "undetermined"),
    },
)

_ENTITIES = {
    # The compromised entity may be an account.
    "host": ("Entities[].HostName", "CompromisedEntity|HostName|Hosts"),
    "destination": ("Entities[].Address",),
}
# https://learn.microsoft.com/en-us/azure/azure-monitor/reference/tables/securityincident
_SENTINEL_INCIDENTS = Product(
    "Microsoft Sentinel incidents",
    ("IncidentNumber", "CreatedTime|createdTimeUtc"),
    {
        "raised": ("CreatedTime|createdTimeUtc",),
        "time": ("FirstActivityTime|firstActivityTimeUtc",),
        "last_activity": ("LastActivityTime|lastActivityTimeUtc",),
        "rule": ("Title",),
        "severity": ("Severity",),
        **_ENTITIES,
        "technique": ("additionalData.techniques|Techniques", "AdditionalData[].techniques"),
        "disposition": ("Classification",),
        # Each workspace, which is its TenantId, numbers its own incidents.
        "id": ("IncidentName|IncidentUrl|IncidentNumber",),
        "workspace": ("TenantId",),
        "updated": ("LastModifiedTime|lastModifiedTimeUtc|TimeGenerated",),
        "merged": ("Labels",),
    },
    {"merged": r'.*"Redirected".*'},
)
# https://learn.microsoft.com/en-us/azure/azure-monitor/reference/tables/securityalert
_SENTINEL_ALERTS = Product(
    "Microsoft Sentinel alerts",
    ("TimeGenerated", "AlertName|DisplayName", "SystemAlertId|AlertSeverity"),
    {
        "raised": ("TimeGenerated",),
        "time": ("StartTime|StartTimeUtc",),
        "last_activity": ("EndTime|EndTimeUtc",),
        "rule": ("AlertName|DisplayName",),
        "severity": ("AlertSeverity|Severity",),
        **_ENTITIES,
        "technique": ("Techniques",),
        "id": ("SystemAlertId",),
        "updated": ("TimeGenerated",),
    },
)

# https://www.elastic.co/docs/reference/security/fields-and-object-schemas/alert-schema
_ELASTIC = Product(
    "Elastic Security alerts",
    ("kibana.alert.rule.name",),
    {
        "raised": ("kibana.alert.start|@timestamp",),
        "time": ("kibana.alert.original_time",),
        "rule": ("kibana.alert.rule.name",),
        "severity": ("kibana.alert.severity",),
        **ECS_ENDS,
        "destination": ("destination.ip", "host.ip"),
        "host": ("host.name", "host.hostname"),
        "technique": ("kibana.alert.rule.threat.technique.id", "kibana.alert.rule.threat[].id"),
        "disposition": ("kibana.alert.workflow_reason",),
        "tags": ("kibana.alert.workflow_tags",),
        "id": ("kibana.alert.uuid|_id",),
        "updated": ("kibana.alert.workflow_status_updated_at",),
        "hidden": ("kibana.alert.building_block_type",),
        "blocked": ("message",),
    },
    # Only Elastic Defend blocks. A rule may also fire on what another product denied.
    {"hidden": r"\w+", "blocked": r"[\w ]+ Prevention Alert(:.*)?"},
    {Closed.UNDETERMINED: ("automated_closure",)},
)

_CREATED = "createdDateTime|alertCreationTime|creationTime|createdTime|First activity"
_TITLE = "title|displayName|Alert name|incidentName"
# https://learn.microsoft.com/en-us/graph/api/resources/security-alert
# https://learn.microsoft.com/en-us/graph/api/security-list-incidents
_DEFENDER = Product(
    "Microsoft Defender alerts or incidents",
    (_CREATED, "classification", _TITLE),
    {
        "raised": (_CREATED,),
        "time": ("firstActivityDateTime|firstEventTime|First activity",),
        "last_activity": ("lastActivityDateTime|lastEventTime|Last activity",),
        "rule": (_TITLE,),
        "severity": ("severity",),
        "host": (
            "deviceDnsName|computerDnsName|Impacted assets",
            "devices|evidence|alerts[].deviceDnsName",
        ),
        "destination": ("evidence|entities[].ipAddress",),
        "technique": ("mitreTechniques",),
        "disposition": ("classification",),
        "id": ("id|Alert ID",),
        "updated": ("lastUpdateDateTime|lastUpdateTime|lastUpdatedTime",),
        "merged": ("status",),
        "blocked": ("evidence|entities[].detectionStatus",),
    },
    {"merged": "redirected", "blocked": r".*\b(blocked|prevented)\b.*"},
    {Closed.NOT_CLOSED: ("unknown", "unknownFutureValue")},
)


def _alerts_of_incident(incident: Record) -> Iterator[Record]:
    """Each alert with its incident's severity and verdict. All but the first count as merged.

    Defender often puts a day's tests in one incident, and each of them was caught.
    """
    alerts = objects_in(incident.get("alerts"))
    shared = {key: incident.get(key) for key in ("severity", "classification", "status")}
    whole = {key: value for key, value in incident.items() if key != "alerts"}
    # An incident that has lost its alerts to another still needs a name and a time.
    whole["title"] = incident.get("displayName") or incident.get("incidentName")
    whole["creationTime"] = incident.get("createdTime")
    alerts.sort(key=lambda alert: str(alert.get("createdDateTime") or alert.get("creationTime")))
    for number, alert in enumerate(alerts or [{}]):
        yield whole | alert | shared | ({"status": "redirected"} if number else {})


_DEFENDER_INCIDENTS = replace(
    _DEFENDER,
    title="Microsoft Defender incidents with their alerts",
    marks=(*_DEFENDER.marks, "alerts"),
    unpack=_alerts_of_incident,
)
# The tables AlertInfo and AlertEvidence of advanced hunting.
_DEFENDER_HUNTING = Product(
    "Microsoft Defender alerts from advanced hunting",
    ("Timestamp|TimeGenerated", "AlertId", "Title", "ServiceSource|DetectionSource"),
    {
        "time": ("Timestamp|TimeGenerated",),
        "rule": ("Title",),
        "severity": ("Severity",),
        "host": ("DeviceName",),
        "destination": ("LocalIP",),
        "technique": ("AttackTechniques",),
        "id": ("AlertId",),
        "is_alert": ("AlertId",),
    },
    {"is_alert": ".+"},
)

# https://github.com/TheHive-Project/TheHive4py/blob/HEAD/thehive4py/types/alert.py
_THEHIVE = Product(
    "TheHive alerts or cases",
    ("_createdAt", "title"),
    {
        "raised": ("_createdAt",),
        "time": ("date|startDate",),
        "rule": ("title",),
        "severity": ("severity",),
        "technique": ("tags",),
        "disposition": ("resolutionStatus|status",),
        "id": ("_id",),
        "updated": ("_updatedAt",),
    },
    dispositions={Closed.BENIGN_POSITIVE: ("ignored",), Closed.UNDETERMINED: ("imported",)},
)

# A flag such as KillProcess is also set where the policy only would have killed it.
_PREVENTION = r"prevention\b(?!.*(would|fail)).*"
# https://github.com/elastic/integrations/tree/HEAD/packages/crowdstrike/data_stream/alert
_FALCON_ALERTS = Product(
    "CrowdStrike Falcon alerts",
    ("composite_id", "created_timestamp"),
    {
        "raised": ("created_timestamp",),
        "time": ("timestamp",),
        "rule": ("name|display_name",),
        "severity": ("severity|severity_name",),
        "source": ("source_endpoint_ip_address",),
        "destination": ("device.local_ip",),
        "host": ("device.hostname", "target_endpoint_host_name", "source_endpoint_host_name"),
        "technique": ("mitre_attack[].technique_id", "technique_id"),
        "disposition": ("resolution",),
        "tags": ("tags",),
        "id": ("composite_id",),
        "updated": ("updated_timestamp",),
        "hidden": ("show_in_ui",),
        "blocked": ("pattern_disposition_description",),
    },
    {"hidden": "false", "blocked": _PREVENTION},
    {Closed.BENIGN_POSITIVE: ("ignored",)},
)
# https://github.com/SEKOIA-IO/intake-formats/tree/HEAD/CrowdStrike/crowdstrike_falcon
_FALCON_STREAM = Product(
    "CrowdStrike Falcon's event stream",
    ("metadata.eventType", "metadata.eventCreationTime"),
    {
        # The process may have started days before it did any harm.
        "time": ("metadata.eventCreationTime",),
        "is_alert": ("metadata.eventType",),
        "rule": ("event.Name|event.DetectName", "event.DetectName"),
        "severity": ("event.SeverityName",),
        "destination": ("event.LocalIP",),
        "host": ("event.Hostname", "event.ComputerName"),
        "technique": ("event.MitreAttack[].TechniqueID", "event.TechniqueId"),
        "id": ("event.CompositeId",),
        "blocked": ("event.PatternDispositionDescription",),
    },
    {"is_alert": r"\w*DetectionSummaryEvent", "blocked": _PREVENTION},
)


def _inside(key: str, fields: Fields) -> Fields:
    """The same fields, in a record that lies under this key."""
    return {role: tuple(f"{key}.{s}" for s in sources) for role, sources in fields.items()}


_ACTIONS = ("networkConnectionAction", "awsApiCallAction", "kubernetesApiCallAction")
# https://github.com/SEKOIA-IO/intake-formats/tree/HEAD/AWS/aws-guardduty
_GUARDDUTY = Product(
    "Amazon GuardDuty findings",
    ("schemaVersion", "accountId", "type", "createdAt"),
    {
        "raised": ("createdAt",),
        "time": ("service.eventFirstSeen",),
        "last_activity": ("service.eventLastSeen",),
        # The title holds the instance's own id.
        "rule": ("type",),
        "severity": ("severity",),
        "source": (
            *(f"service.action.{action}.remoteIpDetails.ipAddressV4" for action in _ACTIONS),
            "service.action.portProbeAction.portProbeDetails[].remoteIpDetails.ipAddressV4",
        ),
        "destination": ("resource.instanceDetails.networkInterfaces[].privateIpAddress",),
        "destination_port": ("service.action.networkConnectionAction.localPortDetails.port",),
        "host": ("resource.instanceDetails.instanceId",),
        "id": ("id",),
        "updated": ("updatedAt",),
    },
)
_GUARDDUTY_EVENTS = Product(
    "Amazon GuardDuty findings from EventBridge",
    tuple(f"detail.{mark}" for mark in _GUARDDUTY.marks),
    _inside("detail", _GUARDDUTY.fields),
)


def _of_finding(*keys: str) -> tuple[str, ...]:
    """OCSF 1.0 has `finding` where later versions have `finding_info`."""
    return tuple(f"{part}.{key}" for key in keys for part in ("finding_info", "finding"))


# https://github.com/ocsf/ocsf-schema/blob/HEAD/events/findings/detection_finding.json
_OCSF = Product(
    "OCSF findings",
    ("class_uid", "time|time_dt"),
    {
        # A finding that is updated is sent again with a later `time`.
        "raised": (*_of_finding("created_time", "created_time_dt"), "time|time_dt"),
        "time": (*_of_finding("first_seen_time", "first_seen_time_dt"), "start_time"),
        "last_activity": (*_of_finding("last_seen_time", "last_seen_time_dt"), "end_time"),
        "is_alert": ("class_uid",),
        "rule": ("finding_info.title|finding.title", "finding.title"),
        "severity": ("severity_id",),
        "source": ("evidences[].src_endpoint.ip", "src_endpoint.ip"),
        "destination": ("evidences[].dst_endpoint.ip", "dst_endpoint.ip", "device.ip"),
        "host": ("device.hostname", "evidences[].device.hostname", "resources[].hostname"),
        "technique": ("finding_info.attacks[].technique.uid", "attacks[].technique.uid"),
        "disposition": ("verdict_id|verdict",),
        "id": _of_finding("uid"),
        "updated": ("time",),
        "hidden": ("status",),
        "blocked": ("disposition_id|disposition", "action"),
    },
    # Findings of vulnerabilities or of compliance are no alerts.
    {"is_alert": r"200[14](\.0)?", "hidden": "suppressed", "blocked": f"2|3|6|21|25|{BLOCKS}"},
    {
        Closed.TRUE_POSITIVE: ("2",),
        Closed.FALSE_POSITIVE: ("1",),
        Closed.BENIGN_POSITIVE: ("3", "5", "6", "disregard", "test"),
        Closed.UNDETERMINED: (
            *("4", "7", "8", "9", "10", "99"),
            *("suspicious", "insufficient data", "security risk", "managed externally"),
        ),
        Closed.NOT_CLOSED: ("0", "unknown"),
    },
    no_severity=(0, 99),
)

EXPORTS = {
    "splunk": (_SPLUNK,),
    "sentinel": (_SENTINEL_INCIDENTS, _SENTINEL_ALERTS),
    "elastic": (_ELASTIC,),
    "defender": (_DEFENDER_INCIDENTS, _DEFENDER, _DEFENDER_HUNTING),
    "thehive": (_THEHIVE,),
    "crowdstrike": (_FALCON_ALERTS, _FALCON_STREAM),
    "guardduty": (_GUARDDUTY, _GUARDDUTY_EVENTS),
    "ocsf": (_OCSF,),
}
"""Each format's shapes. A file has the first whose marks it shows."""
