"""The monthly example's evidence: a synthetic year of attack tests and alerts."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import numpy as np
from numpy.random import RandomState

from sidesxl.model.period import Period

_TECHNIQUES = {
    "T1059.001": ("execution", "Encoded PowerShell command"),
    "T1003.001": ("credential access", "LSASS memory access"),
    "T1053.005": ("persistence", "Scheduled task created"),
    "T1021.002": ("lateral movement", "Remote service started over SMB"),
    "T1048.003": ("exfiltration", "Large upload"),
    "T1110.003": ("credential access", "Password spraying"),
    "T1046": ("discovery", "Port sweep"),
    "T1071.004": ("command and control", "DNS tunnel"),
    "T1547.001": ("persistence", "Registry run key added"),
    "T1567.002": ("exfiltration", "Upload to cloud storage"),
    "T1047": ("execution", "Process started by WMI"),
}
_WEEKLY = {
    "T1558.003": ("credential access", "Kerberoasting"),
    "T1218.011": ("defense evasion", "Rundll32 started a script"),
    "T1136.001": ("persistence", "Local account created"),
    "T1490": ("impact", "Shadow copies deleted"),
}
_NOISY_RULES = {
    "Unusual user agent": 0.45,
    "Large upload": 0.25,
    "Login outside office hours for CORP\\svc-backup": 0.15,
    "Port sweep": 0.1,
    "Rare domain": 0.05,
}
_TESTS_A_MONTH, _HOSTS = 8, 400
_FALSE_ALARMS_A_DAY = {"network": 24, "endpoint": 12}
_WEEKEND_SHARE, _ALERTS_A_BURST = 0.35, 3
_Alert = tuple[datetime, str, str, str]


def evidence() -> dict[str, bytes]:
    """Eight fresh tests a month, and four every week. One sensor goes nearly blind in September."""
    random, of_the_suite, files = RandomState(2026), RandomState(1), {}
    for month in range(1, 13):
        period = Period.named(f"2026-{month}")
        start, end = period.bounds("UTC")
        days = [start + timedelta(day) for day in range((end - start).days)]
        detection = {"network": 0.92 if month < 9 else 0.1, "endpoint": 0.92}
        attacks, alerts = _tests(month, days, detection, random)
        for attack, caught in _weekly_tests(days, detection, of_the_suite):
            attacks.append(attack)
            alerts += caught
        alerts += _false_alarms(days, random)
        rows = [f"{time:%Y-%m-%dT%H:%M:%SZ},{','.join(rest)}" for time, *rest in sorted(alerts)]
        tables = {
            "attacks": ["name,technique,category,host,start,end", *attacks],
            "alerts": ["time,sensor,host,rule", *rows],
        }
        for name, lines in tables.items():
            files[f"monthly/{name}-{period.label}.csv"] = "\n".join([*lines, ""]).encode()
    return files


def _host(random: RandomState) -> str:
    return f"ws{random.randint(_HOSTS):03}"


def _tests(
    month: int, days: list[datetime], detection: dict[str, float], random: RandomState
) -> tuple[list[str], list[_Alert]]:
    workdays = [day for day in days if day.weekday() < 5]
    chosen = np.sort(random.choice(len(workdays), _TESTS_A_MONTH, replace=False)).tolist()
    attacks, alerts = [], []
    for number, day in enumerate(chosen, (month - 1) * _TESTS_A_MONTH):
        technique = list(_TECHNIQUES)[number % len(_TECHNIQUES)]
        (tactic, rule), host = _TECHNIQUES[technique], _host(random)
        begins = workdays[day] + timedelta(minutes=random.randint(9 * 60, 16 * 60))
        ends = begins + timedelta(minutes=random.randint(2, 15))
        name = f"{rule} (procedure {number // len(_TECHNIQUES) + 1})"
        attacks.append(
            f"{name},{technique},{tactic},{host},{begins.isoformat()},{ends.isoformat()}"
        )
        for sensor, chance in detection.items():
            if random.random_sample() < chance:
                alerts.append(
                    (begins + timedelta(seconds=random.randint(20, 400)), sensor, host, rule)
                )
    return attacks, alerts


def _weekly_tests(
    days: list[datetime], detection: dict[str, float], random: RandomState
) -> Iterator[tuple[str, list[_Alert]]]:
    for tuesday in (day for day in days if day.weekday() == 1):
        for number, (technique, (tactic, rule)) in enumerate(_WEEKLY.items()):
            begins = tuesday + timedelta(hours=5, minutes=20 * number)
            sensors = (name for name, chance in detection.items() if random.rand() < chance)
            at = begins.isoformat()
            yield (
                f"{rule} (weekly),{technique},{tactic},lab01,{at},{at}",
                [(begins + timedelta(minutes=2), sensor, "lab01", rule) for sensor in sensors],
            )


def _false_alarms(days: list[datetime], random: RandomState) -> Iterator[_Alert]:
    """In bursts, mostly in office hours, and with good and bad days."""
    for sensor, a_day in _FALSE_ALARMS_A_DAY.items():
        for day in days:
            usual = a_day * (1 if day.weekday() < 5 else _WEEKEND_SHARE) * random.gamma(8, 1 / 8)
            for _ in range(random.poisson(usual / _ALERTS_A_BURST)):
                time = day + timedelta(hours=random.normal(13, 4) % 23)
                rule = str(random.choice(list(_NOISY_RULES), p=list(_NOISY_RULES.values())))
                host = _host(random)
                for _ in range(random.geometric(1 / _ALERTS_A_BURST)):
                    time += timedelta(seconds=random.randint(5, 120))
                    yield time, sensor, host, rule
