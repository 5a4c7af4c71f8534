"""Where each sensor, and a plain table, has an alert's fields, with a link to their description."""

from sidesxl.readers.alerts.products import ECS_ENDS, ENDS, TIME_HEADINGS, Product
from sidesxl.readers.table.fields import any_of
from sidesxl.readers.trials.names import TECHNIQUE_HEADINGS

_TIMESTAMP = "timestamp|@timestamp|time"
"""A dashboard may rename a sensor's time."""

# https://www.elastic.co/docs/reference/ecs/ecs-event
ECS = Product(
    "alerts in the Elastic Common Schema",
    ("@timestamp", "rule.id|rule.name", "event.kind"),
    {
        "time": ("@timestamp|time",),
        "is_alert": ("event.kind",),
        "rule": ("rule.id|rule.name",),
        "message": ("rule.name",),
        "severity": ("rule.severity|event.severity",),
        **ECS_ENDS,
        "technique": ("threat.technique.id",),
        "blocked": ("event.type",),
    },
    {"is_alert": "alert|signal", "blocked": r".*\bdenied\b.*"},
)
"""A sensor's alerts after Filebeat or Elastic Agent has renamed their keys."""
# https://docs.suricata.io/en/latest/output/eve/eve-json-format.html
_SURICATA = Product(
    "Suricata alerts",
    (_TIMESTAMP, "event_type|src_ip", "flow_id|stats.uptime|alert.signature_id|alert.signature"),
    {
        "time": (_TIMESTAMP,),
        "is_alert": ("event_type",),
        "rule": ("alert.signature_id|alert.signature",),
        "message": ("alert.signature",),
        "severity": ("alert.severity",),
        "source": ("src_ip",),
        "source_port": ("src_port",),
        "destination": ("dest_ip",),
        "destination_port": ("dest_port",),
        "technique": ("alert.metadata.mitre_technique_id",),
        "blocked": ("alert.action",),
    },
    # The record of a dropped packet repeats its alert.
    {"is_alert": "alert"},
)
# https://github.com/snort3/snort3/blob/HEAD/src/loggers/alert_json.cc
_SNORT = Product(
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
        "blocked": ("action",),
    },
    no_severity=(0,),
)
# https://github.com/zeek/zeek/blob/HEAD/scripts/base/frameworks/notice/main.zeek
_ZEEK = Product(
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
)
# https://github.com/wazuh/wazuh/blob/00454b8e400f0385b1a1980173bdd36fc71dbaaf/src/analysisd/format/to_json.c
_WAZUH = Product(
    "Wazuh alerts",
    (_TIMESTAMP, "rule.id|rule.description", "rule.level"),
    {
        "time": (_TIMESTAMP,),
        "rule": ("rule.id|rule.description",),
        "message": ("rule.description",),
        "severity": ("rule.level",),
        "source": ("data.srcip", "data.src_ip", "data.win.eventdata.ipAddress"),
        "source_port": ("data.srcport", "data.src_port", "data.win.eventdata.ipPort"),
        "destination": ("data.dstip", "data.dest_ip", "agent.ip"),
        "destination_port": ("data.dstport", "data.dest_port"),
        "host": ("agent.name",),
        "technique": ("rule.mitre.id",),
    },
)
# The index schemas in https://github.com/wazuh/wazuh-indexer-plugins
_WAZUH_5 = Product(
    "Wazuh 5 alerts",
    ("wazuh.rule.id",),
    {
        "time": ("@timestamp|timestamp",),
        "rule": ("wazuh.rule.id",),
        "message": ("wazuh.rule.title|wazuh.rule.description",),
        "severity": ("wazuh.rule.level",),
        **ECS_ENDS,
        "host": ("wazuh.agent.name|agent.name",),
        "technique": ("wazuh.rule.mitre.technique.id",),
    },
)
SENSORS = {
    "suricata": (_SURICATA, ECS),
    "snort": (_SNORT, ECS),
    "zeek": (_ZEEK, ECS),
    "wazuh": (_WAZUH, _WAZUH_5, ECS),
}


def _with_sensors_keys(role: str, headings: tuple[str, ...]) -> tuple[str, ...]:
    """A table's own headings, and then the dotted keys that a dashboard's CSV keeps."""
    sources = (s for p in (_WAZUH, _WAZUH_5, _SURICATA, ECS) for s in p.fields.get(role, ()))
    return (*headings, *(source for source in sources if "." in source))


_PLAIN = {
    "rule": any_of("rule", "signature", "rule name", "name", "alert", "alert name", "rule title"),
    **ENDS,
    "host": any_of(
        *("host", "hostname", "computer", "computer name", "device", "device name"),
        *("endpoint", "machine", "asset", "agent", "agent name"),
    ),
    "technique": any_of(*TECHNIQUE_HEADINGS, "mitre tags"),
}
TABLE = Product(
    "a table of alerts",
    any_of(*TIME_HEADINGS),
    {
        "time": any_of(*TIME_HEADINGS),
        "severity": ("severity",),
        **{role: _with_sensors_keys(role, headings) for role, headings in _PLAIN.items()},
        "blocked": any_of("action", "action taken", "device action", "blocked", "alert.action"),
    },
)
