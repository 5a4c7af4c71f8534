"""Where each sensor and SIEM writes an alert's fields, with a link to a description of them.

`time` is that of the activity, and `raised` that of the alert where the product has both.
Where the activity is a span, `time` is its start and `last_activity` its end.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sidesxl.readers.table.fields import Fields, any_of
from sidesxl.readers.tickets.dispositions import Closed
from sidesxl.readers.trials.names import TECHNIQUE_HEADINGS


@dataclass(frozen=True)
class Product:
    """The fields of one product's alerts, and its own words for how they were closed."""

    title: str
    marks: tuple[str, ...]
    """Headings that, all together, tell its files from others."""
    fields: Fields
    dispositions: Mapping[Closed, tuple[str, ...]] = field(default_factory=dict)


ENDS = {
    "source": any_of(
        *("source", "source ip", "src", "src_ip", "src_addr", "id.orig_h", "source address"),
        "source ip address",
    ),
    "source_port": any_of("source_port", "src_port", "sport", "id.orig_p"),
    "destination": any_of(
        *("destination", "destination ip", "dst", "dest", "dst_ip", "dest_ip", "dst_addr"),
        *("id.resp_h", "destination address", "destination ip address", "target ip"),
    ),
    "destination_port": any_of(
        "destination_port", "dst_port", "dest_port", "dport", "dsport", "id.resp_p"
    ),
}
"""The headings under which a table may give the two ends of a connection."""
TIME_HEADINGS = (
    *("time", "timestamp", "ts", "@timestamp", "_time", "date time", "date/time", "event time"),
    *("alert time", "date"),
)
_ECS_ENDS = {
    "source": ("source.ip",),
    "source_port": ("source.port",),
    "destination": ("destination.ip",),
    "destination_port": ("destination.port",),
}
# https://www.elastic.co/docs/reference/ecs/ecs-event
ECS = Product(
    "alerts in the Elastic Common Schema",
    ("@timestamp", "rule.id|rule.name", "event.kind"),
    {
        "time": ("@timestamp",),
        "kind": ("event.kind",),
        "rule": ("rule.id|rule.name",),
        "message": ("rule.name",),
        "severity": ("event.severity",),
        **_ECS_ENDS,
        "technique": ("threat.technique.id",),
    },
)
"""A sensor's alerts after Filebeat or Elastic Agent has renamed their keys."""
# The index schemas in https://github.com/wazuh/wazuh-indexer-plugins
WAZUH_5 = Product(
    "Wazuh 5 alerts",
    ("wazuh.rule.id",),
    {
        "time": ("@timestamp|timestamp",),
        "rule": ("wazuh.rule.id",),
        "message": ("wazuh.rule.title|wazuh.rule.description",),
        "severity": ("wazuh.rule.level",),
        **_ECS_ENDS,
        "host": ("wazuh.agent.name|agent.name",),
        "technique": ("wazuh.rule.mitre.technique.id",),
    },
)

PRODUCTS = {
    # https://github.com/demisto/content/tree/HEAD/Packs/SplunkPy/Integrations/SplunkPy
    "splunk": Product(
        "Splunk ES notables",
        ("_time", "search_name|rule_name"),
        {
            "raised": ("_time",),
            "time": ("orig_time",),
            "rule": ("search_name|rule_name",),
            "severity": ("urgency|severity", "severity"),
            "source": ("src", "src_ip"),
            "source_port": ("src_port",),
            "destination": ("dest", "dest_ip"),
            "destination_port": ("dest_port",),
            # `host` is the search head that raised the notable.
            "host": ("orig_host", "risk_object"),
            "technique": (
                "annotations.mitre_attack",
                "annotations.mitre_attack.mitre_technique_id",
            ),
            "disposition": ("disposition_label", "disposition"),
            "id": ("event_id",),
            "updated": ("review_time",),
        },
        {
            Closed.TRUE_POSITIVE: ("disposition:1",),
            Closed.BENIGN_POSITIVE: ("disposition:2",),
            Closed.FALSE_POSITIVE: ("disposition:3", "disposition:4"),
            Closed.UNDETERMINED: ("disposition:5",),
            # Every notable starts as Undetermined.
            Closed.NOT_CLOSED: ("disposition:0", "disposition:6", "undetermined"),
        },
    ),
    # https://learn.microsoft.com/en-us/azure/azure-monitor/reference/tables/securityincident
    "sentinel": Product(
        "Microsoft Sentinel incidents",
        ("IncidentNumber", "CreatedTime|createdTimeUtc"),
        {
            "raised": ("CreatedTime|createdTimeUtc",),
            "time": ("FirstActivityTime|firstActivityTimeUtc",),
            "last_activity": ("LastActivityTime|lastActivityTimeUtc",),
            "rule": ("Title",),
            "severity": ("Severity",),
            "host": ("CompromisedEntity|HostName|Hosts", "Entities[].HostName"),
            "destination": ("Entities[].Address",),
            "technique": ("additionalData.techniques|Techniques", "AdditionalData[].techniques"),
            "disposition": ("Classification",),
            "id": ("IncidentNumber",),
            "updated": ("LastModifiedTime|lastModifiedTimeUtc|TimeGenerated",),
        },
    ),
    # https://www.elastic.co/docs/reference/security/fields-and-object-schemas/alert-schema
    "elastic": Product(
        "Elastic Security alerts",
        ("kibana.alert.rule.name",),
        {
            "raised": ("kibana.alert.start|@timestamp",),
            "time": ("kibana.alert.original_time",),
            "rule": ("kibana.alert.rule.name",),
            "severity": ("kibana.alert.severity",),
            **_ECS_ENDS,
            "destination": ("destination.ip", "host.ip"),
            "host": ("host.name", "host.hostname"),
            "technique": ("kibana.alert.rule.threat.technique.id", "kibana.alert.rule.threat[].id"),
            "disposition": ("kibana.alert.workflow_reason",),
            "tags": ("kibana.alert.workflow_tags",),
            "id": ("kibana.alert.uuid|_id",),
            "updated": ("kibana.alert.workflow_status_updated_at",),
        },
        {Closed.UNDETERMINED: ("automated_closure",)},
    ),
    # https://learn.microsoft.com/en-us/graph/api/resources/security-alert
    "defender": Product(
        "Microsoft Defender XDR alerts",
        ("createdDateTime|First activity", "classification", "title|displayName|Alert name"),
        {
            "raised": ("createdDateTime|First activity",),
            "time": ("firstActivityDateTime",),
            "last_activity": ("lastActivityDateTime|Last activity",),
            "rule": ("title|displayName|Alert name",),
            "severity": ("severity",),
            "host": ("deviceDnsName|Impacted assets", "evidence[].deviceDnsName"),
            "destination": ("evidence[].ipAddress",),
            "technique": ("mitreTechniques",),
            "disposition": ("classification",),
            "id": ("id|Alert ID",),
            "updated": ("lastUpdateDateTime",),
        },
        {Closed.NOT_CLOSED: ("unknown", "unknownFutureValue")},
    ),
    # https://github.com/TheHive-Project/TheHive4py/blob/HEAD/thehive4py/types/alert.py
    "thehive": Product(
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
        {Closed.BENIGN_POSITIVE: ("ignored",), Closed.UNDETERMINED: ("imported",)},
    ),
    # https://docs.suricata.io/en/latest/output/eve/eve-json-format.html
    "suricata": Product(
        "Suricata alerts",
        ("timestamp", "event_type"),
        {
            "time": ("timestamp",),
            "kind": ("event_type",),
            "rule": ("alert.signature_id",),
            "message": ("alert.signature",),
            "severity": ("alert.severity",),
            "source": ("src_ip",),
            "source_port": ("src_port",),
            "destination": ("dest_ip",),
            "destination_port": ("dest_port",),
            "technique": ("alert.metadata.mitre_technique_id",),
        },
    ),
    # https://github.com/snort3/snort3/blob/HEAD/src/loggers/alert_json.cc
    "snort": Product(
        "Snort alerts",
        ("timestamp|seconds", "rule|sid", "src_ap|src_addr|pkt_num"),
        {
            "time": ("timestamp",),
            "rule": ("rule", "sid"),
            "message": ("msg",),
            "severity": ("priority",),
            "source": ("src_addr",),
            "source_port": ("src_port",),
            "destination": ("dst_addr",),
            "destination_port": ("dst_port",),
            "source_and_port": ("src_ap",),
            "destination_and_port": ("dst_ap",),
        },
    ),
    # https://github.com/zeek/zeek/blob/HEAD/scripts/base/frameworks/notice/main.zeek
    "zeek": Product(
        "Zeek notices",
        ("ts", "note"),
        {
            "time": ("ts",),
            "rule": ("note",),
            "source": ("id.orig_h", "src"),
            "source_port": ("id.orig_p",),
            "destination": ("id.resp_h", "dst"),
            "destination_port": ("id.resp_p", "p"),
        },
    ),
    # https://github.com/wazuh/wazuh/blob/00454b8e400f0385b1a1980173bdd36fc71dbaaf/src/analysisd/format/to_json.c
    "wazuh": Product(
        "Wazuh alerts",
        ("timestamp", "rule.id", "rule.level"),
        {
            "time": ("timestamp",),
            "rule": ("rule.id",),
            "message": ("rule.description",),
            "severity": ("rule.level",),
            "source": ("data.srcip", "data.src_ip", "data.win.eventdata.ipAddress"),
            "source_port": ("data.srcport", "data.src_port", "data.win.eventdata.ipPort"),
            "destination": ("data.dstip", "data.dest_ip", "agent.ip"),
            "destination_port": ("data.dstport", "data.dest_port"),
            "host": ("agent.name",),
            "technique": ("rule.mitre.id",),
        },
    ),
    "table": Product(
        "a table of alerts",
        any_of(*TIME_HEADINGS),
        {
            "time": any_of(*TIME_HEADINGS),
            "rule": any_of("rule", "signature", "rule name", "name", "alert"),
            "severity": ("severity",),
            **ENDS,
            "host": any_of(
                *("host", "hostname", "computer", "computer name", "device", "device name"),
                *("endpoint", "machine", "asset", "agent", "agent name"),
            ),
            "technique": any_of(*TECHNIQUE_HEADINGS),
        },
    ),
}
