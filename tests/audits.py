"""Small studies for audits: one detector, scored anew each month or read from its alert log."""

import json
from datetime import timedelta

from pypdf import PdfReader

from sidesxl.model.period import Period

STUDY = """
title = "Monthly review"
[environment]
base_rate = 1e-4
cost_ratio = 1000
events_per_day = 10000
[policy]
min_detection = 0.6
max_false_alarms_per_day = 300
{policy}
[[detector]]
name = "Sensor"
threshold = 0.5
scores = {{ file = "private folder/{{period}}.csv", column = "score", label = "label" }}
{more}
"""


def write_policy(folder, policy="", more=""):
    (folder / "study.toml").write_text(STUDY.format(policy=policy, more=more))


def write_month(folder, period, seen=90, attacks=100, false_alarms=10, clean=1000):
    counts = {"1,0.9": seen, "1,0.1": attacks - seen, "0,0.7": false_alarms}
    counts["0,0.2"] = clean + int(period[-2:]) - false_alarms
    path = folder / "private folder" / f"{period}.csv"
    path.parent.mkdir(exist_ok=True)
    path.write_text("label,score\n" + "".join(f"{row}\n" * n for row, n in counts.items()))
    return path


def arguments(period, *more, archive="archive"):
    return [
        "audit",
        "study.toml",
        "--archive",
        archive,
        "--period",
        period,
        "--date",
        "2027-01-02",
        *more,
    ]


def stored(folder, period):
    return json.loads((folder / "archive" / period / "report.json").read_text())


def criteria(folder, period):
    return {c["criterion"]: c for c in stored(folder, period)["policy"]["criteria"]}


def snapshot(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name not in (".lock", ".sidesxl-checksums")
    }


def leave_pages_blank(monkeypatch):
    """Setting the pages takes most of an audit's time, and many tests never read them."""
    monkeypatch.setattr(
        "sidesxl.audit.pages.render.document_html", lambda *_: "<html lang=en>Blank"
    )


def page_texts(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def pages(folder, period):
    return page_texts(folder / "archive" / period / "report.pdf")


def first_page(folder, period):
    return pages(folder, period)[0]


ENVIRONMENT = """
title = "Monthly review"
[environment]
attacks_per_year = 2
miss_cost = 900000
false_alarm_cost = 20
"""
LOG = 'alerts = { file = "alerts-{period}.csv", format = "table" }'


def write_plain_study(folder, policy, evidence=LOG):
    truth = '[truth]\nwindows = "tests-{period}.csv"' if evidence.startswith("alerts") else ""
    (folder / "study.toml").write_text(
        f'{ENVIRONMENT}{truth}\n[policy]\n{policy}\n[[detector]]\nname = "SIEM"\n{evidence}\n'
    )


def days_of(period):
    start, end = Period.named(period).bounds("UTC")
    return [start + timedelta(day) for day in range((end - start).days)]


def steady(days, a_day):
    """Evenly spaced times."""
    return [day + timedelta((n + 0.5) / a_day) for day in days for n in range(a_day)]


def write_log(
    folder, period, caught=20, tried=20, noise=None, days=None, kinds=("scan",), name=None
):
    """Fresh five-minute tests, each on its own host. The first `caught` alert after a minute."""
    days = days or days_of(period)
    noise = steady(days, 12) if noise is None else noise
    tests = ["name,category,host,start,end"]
    alerts = [f"{time.isoformat()},desk,Unusual user agent" for time in noise]
    for n in range(tried):
        start = days[n % len(days)] + timedelta(hours=9, minutes=16 + 25 * (n // len(days)))
        times = f"{start.isoformat()},{(start + timedelta(minutes=5)).isoformat()}"
        tests.append(f"{name or period} no. {n},{kinds[n % len(kinds)]},pc{n},{times}")
        if n < caught:
            alerts.append(f"{(start + timedelta(minutes=1)).isoformat()},pc{n},Port scan")
    if tried:
        (folder / f"tests-{period}.csv").write_text("\n".join(tests))
    (folder / f"alerts-{period}.csv").write_text("\n".join(["time,host,rule", *sorted(alerts)]))
