"""Writing and reading alerts for tests."""

import json
from datetime import UTC, datetime

from sidesxl.model.kinds import Alerts
from sidesxl.readers.alerts.log import read_log

MOMENT = round(datetime(2025, 3, 14, 9, 26, 53, tzinfo=UTC).timestamp() * 1e6)
ENDS = ("192.0.2.7", 40000, "198.51.100.9", 22)
EVE = {
    "event_type": "alert",
    "src_ip": ENDS[0],
    "src_port": 40000,
    "dest_ip": ENDS[2],
    "dest_port": 22,
}


def eve(time, sid=1, severity=2, **changes):
    alert = {"signature_id": sid, "signature": f"Rule {sid}", "severity": severity}
    return (
        json.dumps(EVE | {"timestamp": f"2025-03-14T{time}.000000+0000", "alert": alert} | changes)
        + "\n"
    )


def alerts_in(path, **keys):
    log = read_log([path], Alerts(file=path.name, **keys), True, lambda *_: None)
    rows = log.alerts.select(
        "time", "rule", "source", "source_port", "destination", "destination_port"
    ).rows()
    return [(time, log.rules[rule].split()[0], *ends) for time, rule, *ends in rows], log
