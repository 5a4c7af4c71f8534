"""A synthetic team that runs six Atomic tests every Tuesday, and logs steady false alarms."""

from datetime import timedelta

from audits import ENVIRONMENT, days_of

SUITE = {
    "Dump LSASS": "T1003.001",
    "Spray passwords": "T1110.003",
    "Encoded command": "T1059.001",
    "Run key": "T1547.001",
    "Port sweep": "T1046",
    "Upload to a bucket": "T1567.002",
}
CREDENTIALS = ("Dump LSASS", "Spray passwords")
PLAN = "name,technique\n" + "".join(f"{name},{technique}\n" for name, technique in SUITE.items())
NOISE = {"Anonymous IP address": (1, 7, 13, 19), "Mass download": (4, 16), "Rare domain": (22,)}
"""Each noisy rule, and the hours at which it fires."""
_HEADINGS = (
    "Execution Time (UTC),Execution Time (Local),Technique,Test Number,Test Name,Hostname,"
    "IP Address,Username,GUID,ProcessId,ExitCode"
)


def write_team(folder, policy="min_detection = 0.3", alerts="", plan=PLAN):
    (folder / "plan.csv").write_text(plan)
    (folder / "study.toml").write_text(
        f'{ENVIRONMENT}[truth]\nwindows = "tests-{{period}}*.csv"\n[policy]\n{policy}\n'
        '[[detector]]\nname = "SIEM"\n[detector.alerts]\nfile = "alerts-{period}.csv"\n'
        f'format = "table"\ndisposition = "closed"\n{alerts}\n'
    )


def write_weeks(folder, period, fates=None, noise=NOISE, real=2, silent=(), more=()):
    """`fates` gives a test a letter for each week: caught, missed, deleted or failed.

    `real` false alarms are closed as real, the log has nothing on the `silent` days of the month,
    and `more` holds further alerts as (time, host, rule).
    """
    days, tests, alerts = days_of(period), [_HEADINGS], list(more)
    alerts += [
        (day + timedelta(hours=hour), "desk", rule)
        for day in days
        for rule, hours in noise.items()
        for hour in hours
    ]
    for week, day in enumerate(day for day in days if day.weekday() == 1):
        for number, (name, technique) in enumerate(SUITE.items()):
            fate = (fates or {}).get(name, "c").ljust(5, (fates or {}).get(name, "c")[-1])[week]
            start = day + timedelta(hours=9, minutes=10 + 25 * number)
            if fate != "d":
                at, status = f"{start:%Y-%m-%dT%H:%M:%SZ}", int(fate == "f")
                tests.append(f"{at},{at},{technique},1,{name},lab,192.0.2.9,svc,g,1,{status}")
            if fate == "c":
                alerts.append((start + timedelta(minutes=1), "lab", f"Test of {technique}"))
    rows = ["time,host,rule,closed"]
    for time, host, rule in sorted(alert for alert in alerts if alert[0].day not in silent):
        is_real, real = host == "desk" and real > 0, real - (host == "desk")
        rows.append(f"{time.isoformat()},{host},{rule},{'true' if is_real else 'false'} positive")
    (folder / f"tests-{period}.csv").write_text("\n".join(tests))
    (folder / f"alerts-{period}.csv").write_text("\n".join(rows))
