"""The SIEM example's evidence: twelve synthetic weeks, in the files that the real tools write."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice

from numpy.random import RandomState

_MONDAY, _WEEKS, _TESTS_A_WEEK = datetime(2026, 1, 5, tzinfo=UTC), 12, 6
_TEST_HOSTS = {"WS-0117": "192.0.2.117", "WS-0242": "192.0.2.242", "SRV-APP03": "192.0.2.13"}
_TRUE, _BENIGN = "True Positive - Suspicious Activity", "Benign Positive - Suspicious But Expected"
_FALSE, _UNTRIAGED = "False Positive - Incorrect Analytic Logic", "Undetermined"


@dataclass(frozen=True)
class _Technique:
    id: str
    tactic: str
    name: str
    urgency: str
    caught: float
    """The chance that its rule fires on a test."""
    false_alarms: float = 0
    """On a working day."""


_TECHNIQUES = (
    _Technique("T1059.001", "Execution", "Encoded PowerShell", "medium", 0.95, 7.0),
    _Technique("T1003.001", "Credential Access", "LSASS memory read", "critical", 0.95, 0.3),
    _Technique("T1053.005", "Persistence", "New scheduled task", "low", 0.9, 4.5),
    _Technique("T1087.002", "Discovery", "Domain account listing", "low", 0.3, 1.0),
    _Technique("T1070.001", "Defense Evasion", "Event log cleared", "high", 0.95, 0.2),
    _Technique("T1021.002", "Lateral Movement", "Write to an admin share", "medium", 0.75, 1.5),
    _Technique("T1547.001", "Persistence", "New run key", "low", 0.85, 1.2),
    _Technique("T1558.003", "Credential Access", "Many service tickets", "high", 0.8, 0.4),
    _Technique("T1218.011", "Defense Evasion", "Unusual rundll32 call", "medium", 0.7, 0.8),
    _Technique("T1047", "Execution", "Process started by WMI", "medium", 0.8, 0.9),
    _Technique("T1048.003", "Exfiltration", "Data sent over DNS", "high", 0.4, 0.3),
    _Technique("T1490", "Impact", "Shadow copies deleted", "critical", 0.95, 0.1),
    _Technique("T1110.003", "Credential Access", "Password spraying", "medium", 0.85, 2.5),
    _Technique("T1105", "Command and Control", "Download by a system tool", "medium", 0.75, 0.6),
)
_UNTESTED = _Technique("T1078", "Initial Access", "Sign-in from a new country", "low", 0, 6.0)


@dataclass(frozen=True)
class _Notable:
    activity: datetime
    technique: _Technique
    host: str
    disposition: str


def evidence() -> dict[str, bytes]:
    """Weekly Atomic Red Team runs, one purple-team round in VECTR, and Splunk's notables."""
    random, notables = RandomState(2026), list[_Notable]()
    weekly = _csv(_weekly_tests(random, notables))
    purple = _csv(_purple_round(random, notables))
    notables += _daily_alerts(random)
    return {
        "siem/atomic-log.csv": weekly,
        "siem/purple-team.csv": purple,
        "siem/notables.csv": _csv(_export(random, notables)),
    }


def _csv(rows: Iterable[dict[str, object]]) -> bytes:
    listed, text = list(rows), io.StringIO()
    writer = csv.DictWriter(text, listed[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(listed)
    return text.getvalue().encode()


def _stamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def _weekly_tests(random: RandomState, notables: list[_Notable]) -> Iterator[dict[str, object]]:
    for number, technique in enumerate(islice(cycle(_TECHNIQUES), _WEEKS * _TESTS_A_WEEK)):
        week, turn = divmod(number, _TESTS_A_WEEK)
        start = _MONDAY + timedelta(weeks=week, days=1, hours=9, minutes=20 * turn)
        host, variant = list(_TEST_HOSTS)[week % 3], number // len(_TECHNIQUES) + 1
        has_run = random.random_sample() > 0.05
        if has_run and random.random_sample() < technique.caught:
            seen = start + timedelta(seconds=random.randint(1, 30))
            notables.append(_Notable(seen, technique, host, _BENIGN))
        yield {
            "Execution Time (UTC)": _stamp(start),
            "Execution Time (Local)": _stamp(start + timedelta(hours=1)),
            "Technique": technique.id,
            "Test Number": variant,
            "Test Name": f"{technique.name}, method {variant}",
            "Hostname": host,
            "IP Address": _TEST_HOSTS[host],
            "ExitCode": 0 if has_run else 1,
        }


def _purple_round(random: RandomState, notables: list[_Notable]) -> Iterator[dict[str, object]]:
    for number, technique in enumerate(_TECHNIQUES * 2):
        day, turn = divmod(number, len(_TECHNIQUES))
        start = _MONDAY + timedelta(weeks=6, days=2 + day, hours=9, minutes=30 * turn)
        # People evade a rule more often than a script does.
        outcome = str(random.choice(["Logged", "None"]))
        if random.random_sample() < 0.85 * technique.caught:
            outcome = "Blocked" if random.random_sample() < 0.2 else "Alerted"
            notables.append(_Notable(start + timedelta(minutes=3), technique, "WS-0117", _TRUE))
        yield {
            "AssessmentGroup": "Purple team, February 2026",
            "Phase": technique.tactic,
            "Variant": f"{technique.name}, {('by hand', 'with evasion')[day]}",
            "MitreID": technique.id,
            "Status": "Completed",
            "Outcome": outcome,
            "TargetAssets": "WS-0117",
            "Start Time": _stamp(start),
            "Stop Time": _stamp(start + timedelta(minutes=10)),
        }


def _daily_alerts(random: RandomState) -> Iterator[_Notable]:
    for day in range(7 * _WEEKS):
        traffic = (1 if day % 7 < 5 else 0.3) * random.gamma(12, 1 / 12)
        backlog = 0.6 if day > 7 * _WEEKS - 6 else 0.02
        for technique in (*_TECHNIQUES, _UNTESTED):
            for _ in range(random.poisson(traffic * technique.false_alarms)):
                hour = random.normal(13, 4.5) % 24
                closed = str(random.choice([_FALSE, _BENIGN, _TRUE], p=[0.6, 0.396, 0.004]))
                yield _Notable(
                    _MONDAY + timedelta(days=day, seconds=int(hour * 3600)),
                    technique,
                    f"WS-{random.randint(1, 400):04}",
                    _UNTRIAGED if random.random_sample() < backlog else closed,
                )


def _export(random: RandomState, notables: list[_Notable]) -> Iterator[dict[str, object]]:
    for number, notable in enumerate(sorted(notables, key=lambda n: n.activity), 1):
        raised = notable.activity + timedelta(seconds=random.randint(60, 600))
        yield {
            "_time": f"{raised:%Y-%m-%dT%H:%M:%S}.000+0000",
            "orig_time": round(notable.activity.timestamp()),
            "event_id": f"synthetic@@notable@@{number}",
            "search_name": notable.technique.name,
            "urgency": notable.technique.urgency,
            "dest": f"{notable.host.lower()}.corp.example",
            "annotations.mitre_attack": notable.technique.id,
            "disposition_label": notable.disposition,
        }
