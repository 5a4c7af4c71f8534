"""Writing and reading alerts for tests."""

import csv
import io
import json
from datetime import UTC, datetime, timedelta
from functools import reduce

from sidesxl.model.log_keys import Alerts
from sidesxl.model.period import Period, for_period
from sidesxl.pipeline import load_study
from sidesxl.progress import silently
from sidesxl.readers.alerts.formats import Detail
from sidesxl.readers.alerts.log import read_log
from sidesxl.readers.evidence import read_evidence

from studies import write_study, write_table

BANK = {"attacks_per_year": 2, "miss_cost": 1e6, "false_alarm_cost": 10, "events_per_day": 1e5}
MARCH = datetime(2026, 3, 1, tzinfo=UTC)
HOUR, DAY = 3600, 86_400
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
    log = read_log([path], Alerts(file=path.name, **keys), ~Detail.NONE, lambda *_: None)
    rows = log.alerts.select(
        "time", "rule", "source", "source_port", "destination", "destination_port"
    ).rows()
    return [(time, log.rules[rule].split()[0], *ends) for time, rule, *ends in rows], log


def at(seconds):
    """So long after 1 March 2026, a Sunday."""
    return (MARCH + timedelta(seconds=float(seconds))).isoformat()


def evidence_of(folder, detectors, period=None, **top):
    study = load_study(write_study(folder, detectors, BANK, **top))
    return read_evidence(for_period(study, Period.named(period)) if period else study, silently)


def trail_of(folder, alerts, windows, days=31, truth=None, **keys):
    """`alerts` and `windows` map columns to their cells, with times in seconds."""
    for name, columns in (("alerts", alerts), ("windows", windows)):
        times = {
            key: [*map(at, columns[key])] for key in ("time", "start", "end") if key in columns
        }
        write_table(folder / f"{name}.csv", **columns | times)
    truth = {"windows": "windows.csv", "start": at(0), "end": at(days * DAY)} | (truth or {})
    log = {"file": "alerts.csv", "format": "table", **keys}
    return evidence_of(folder, {"d": {"alerts": log}}, truth=truth).trails["d"]


def tally(result):
    """The first detector's attacks caught, attacks missed and false alarms."""
    counts = result.detectors[0].counts
    return counts["tp"], counts["fn"], counts["fp"]


def notes(result):
    return {note.code.value: note.message for note in result.detectors[0].warnings}


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_csv(records):
    text = io.StringIO()
    writer = csv.DictWriter(text, dict.fromkeys(key for record in records for key in record))
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def nested(record):
    """Dotted keys become objects."""
    result = {}
    for key, value in record.items():
        *outer, last = key.split(".")
        reduce(lambda inside, part: inside.setdefault(part, {}), outer, result)[last] = value
    return result
