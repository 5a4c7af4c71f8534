"""Seeded, synthetic inputs. Run as: python inputs.py FOLDER NAME"""

import json
import re
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

BASE_RATE, COST_RATIO = 6.52e-5, 1000
ENVIRONMENT = f"[environment]\nbase_rate = {BASE_RATE}\ncost_ratio = {COST_RATIO}\n"
START, DAYS = datetime(2026, 3, 1, tzinfo=UTC), 30


def events(rows, share=0.01, detectors=1, seed=7):
    random = np.random.default_rng(seed)
    labels = random.random(rows) < share
    shifts = np.linspace(3.4, 2.6, detectors)[:, None] * labels
    return labels, 0.6 * random.normal(size=rows) + 0.8 * random.normal(size=shifts.shape) + shifts


def scores(folder, name, rows, detectors=3, ending="csv"):
    import polars as pl

    names = [f"d{n}" for n in range(detectors)]
    with (folder / f"{name}.{ending}").open("wb") as file:
        for start in range(0, rows, 1_000_000):
            labels, values = events(min(rows - start, 1_000_000), 0.01, detectors, start)
            frame = pl.DataFrame(
                {"label": labels.astype(int), **dict(zip(names, values, strict=True))}
            )
            if ending == "xlsx":
                frame.write_excel(file)
            else:
                frame.write_csv(file, include_header=not start, float_precision=7)
    listed = (
        f'[[detector]]\nname = "{n}"\nscores = {{ file = "{name}.{ending}", column = "{n}" }}\n'
        for n in names
    )
    (folder / f"{name}.toml").write_text(ENVIRONMENT + "".join(listed))


_EVE = (
    '{"timestamp":"<iso>+0000","flow_id":<id>,"in_iface":"eth0","event_type":"alert",'
    '"src_ip":"192.0.2.<source>","src_port":<port>,"dest_ip":"198.51.100.<host>","dest_port":443,'
    '"proto":"TCP","alert":{"action":"allowed","gid":1,"signature_id":<rule>,"rev":1,'
    '"signature":"Synthetic rule <rule>","category":"Misc activity","severity":2<more>},'
    '"app_proto":"tls"}'
)
_NOTABLE = {
    "_time": "<iso>+00:00",
    "event_id": "5F0C1D2E-7A41-4B6C-9D3E-2B8A6C4E1F07@@notable@@<id>",
    "search_name": "Threat - Synthetic rule <rule> - Rule",
    "urgency": "medium",
    "src": "192.0.2.<source>",
    "dest": "198.51.100.<host>",
    "annotations.mitre_attack": "T<technique>",
    "disposition_label": "False Positive - Inaccurate Data",
    "owner": "unassigned",
    "security_domain": "network",
}
LOGS = {
    "eve": ("suricata", "", _EVE.replace("<more>", "")),
    "tagged": (
        "suricata",
        "",
        _EVE.replace("<more>", ',"metadata":{"mitre_technique_id":["T<technique>"]}'),
    ),
    "fast": (
        "suricata",
        "",
        "<us>  [**] [1:<rule>:1] Synthetic rule <rule> [**] [Classification: Misc activity] "
        "[Priority: 2] {TCP} 192.0.2.<source>:<port> -> 198.51.100.<host>:443",
    ),
    "wazuh": (
        "wazuh",
        "",
        '{"timestamp":"<iso>+0000","rule":{"level":5,"description":"Synthetic rule <rule>",'
        '"id":"<rule>","mitre":{"id":["T<technique>"]},"groups":["syslog","sshd"]},'
        '"agent":{"id":"<host>","name":"ws<host>","ip":"198.51.100.<host>"},'
        '"manager":{"name":"wazuh"},"id":"<id>","full_log":"Failed password for root from '
        '192.0.2.<source> port <port> ssh2","decoder":{"name":"sshd"},'
        '"data":{"srcip":"192.0.2.<source>","srcport":"<port>"},"location":"/var/log/auth.log"}',
    ),
    "siem_csv": ("splunk", ",".join(_NOTABLE) + "\n", '"' + '","'.join(_NOTABLE.values()) + '"'),
    "siem_json": ("splunk", "", json.dumps({"preview": False, "result": _NOTABLE})),
}
"""Each log's format, its headings, and a line with <blanks>."""


def alerts(folder, name, rows, kind="eve"):
    """A log, and three studies of it: NAME by time alone, NAME-100 and NAME-10000 by host too."""
    import polars as pl

    product, headings, line = LOGS[kind]
    random = np.random.default_rng(3)
    micros = np.sort(random.integers(0, DAYS * 86_400_000_000, rows))
    # A sensor's threads write a little out of order.
    micros = np.abs(micros - random.integers(0, 1_000_000, rows))
    time = pl.lit(START) + pl.duration(microseconds="id")
    blanks = {
        "iso": time.dt.strftime("%Y-%m-%dT%H:%M:%S%.6f"),
        "us": time.dt.strftime("%m/%d/%Y-%H:%M:%S%.6f"),
        "port": pl.col("source") + 40000,
        "technique": pl.col("rule") % 50 + 1001,
    }
    parts = [
        blanks.get(part, pl.col(part)) if index % 2 else pl.lit(part)
        for index, part in enumerate(re.split("<([a-z]+)>", line))
    ]
    with (folder / f"{name}.log").open("wb") as file:
        file.write(headings.encode())
        for ids in np.array_split(micros, rows // 500_000 + 1):
            source, host, rule = random.integers(1, 250, (3, len(ids)))
            frame = pl.DataFrame({"id": ids, "source": source, "host": host, "rule": 9000 + rule})
            lines = frame.select(pl.concat_str(parts))
            lines.write_csv(file, include_header=False, quote_style="never")
    for ending, count, is_named in (("", 100, False), ("-100", 100, True), ("-10000", 10000, True)):
        _attacks(folder / f"attacks{ending}.csv", count, is_named)
        (folder / f"{name}{ending}.toml").write_text(
            f'{ENVIRONMENT}[truth]\nwindows = "attacks{ending}.csv"\nstart = {START.isoformat()}\n'
            f"end = {(START + timedelta(DAYS)).isoformat()}\n"
            '[[detector]]\nname = "Sensor"\nalerts = '
            f'{{ file = "{name}.log", format = "{product}", timezone = "UTC" }}\n'
        )


def answer(folder, name):
    """The records of siem_json, as the one list in an API's answer."""
    alerts(folder, name, 1_000_000, "siem_json")
    log = folder / f"{name}.log"
    records = log.read_bytes().replace(b'{"preview": false, "result": ', b"").replace(b"}\n", b",")
    log.write_bytes(b'{"preview": false, "results": [' + records[:-1] + b"]}")


def _attacks(path, count, is_named):
    lines = ["name,start,end" + (",victim,technique" if is_named else "")]
    for n in range(count):
        start = START + timedelta(hours=700 * n / count)
        named = f",198.51.100.{1 + n % 249},T{1001 + n % 50}" if is_named else ""
        lines.append(
            f"a{n},{start.isoformat()},{(start + timedelta(minutes=5)).isoformat()}{named}"
        )
    path.write_text("\n".join(lines) + "\n")


def days(folder, name, count):
    """A test a day, for an archive."""
    for day in range(count):
        lines = "1,1\n" * 90 + "1,0\n" * 10 + "0,1\n" * 10 + "0,0\n" * (1000 + day)
        (folder / f"day-{START + timedelta(day):%Y-%m-%d}.csv").write_text(f"label,score\n{lines}")
    (folder / f"{name}.toml").write_text(
        f'{ENVIRONMENT}[policy]\nmin_detection = 0.6\n[[detector]]\nname = "Sensor"\n'
        'scores = { file = "day-{period}.csv", column = "score" }\n'
    )


def kinds(folder, name, count):
    """Three vendors' trial in a red team's sheet, with two attacks of each kind."""
    random, vendors = np.random.default_rng(11), ("Acme", "Bolt", "Crux")
    is_caught = random.random((2 * count, len(vendors))) < (0.85, 0.8, 0.7)
    lines = [
        f"Attack {row},Kind {row % count},{','.join(outcomes)}\n"
        for row, outcomes in enumerate(np.where(is_caught, "detected", "missed"))
    ]
    (folder / f"{name}.csv").write_text(f"attack,kind,{','.join(vendors)}\n{''.join(lines)}")
    listed = (
        f'[[detector]]\nname = "{vendor}"\nannual_price = 100000\ntrial = {{ file = "{name}.csv", '
        'category = "kind", false_alarms = [12, 11, 14, 9, 13, 6, 5] }\n'
        for vendor in vendors
    )
    (folder / f"{name}.toml").write_text(
        "[environment]\nattacks_per_year = 2\nmiss_cost = 2600000\nfalse_alarm_cost = 20\n"
        + "".join(listed)
    )


def cells(folder, name, rows):
    """A user's own workbook, with a call of CID in each row."""
    from xlsxwriter import Workbook

    with Workbook(folder / f"{name}.xlsx") as book:
        sheet = book.add_worksheet()
        for row, rates in enumerate(np.random.default_rng(5).uniform(0, 0.4, (rows, 2)), 1):
            sheet.write_row(row - 1, 0, [*rates, f"=CID({BASE_RATE},A{row},B{row})"])


def ledger(folder, name, formula, rows=10_000):
    """A user's own table of vendors and amounts, with a formula copied down it."""
    from xlsxwriter import Workbook

    random = np.random.default_rng(6)
    with Workbook(folder / f"{name}.xlsx") as book:
        sheet = book.add_worksheet()
        for row in range(rows):
            sheet.write_row(row, 0, [f"Vendor {random.integers(200)}", random.integers(1e5) / 100])
            sheet.write_formula(row, 2, formula.replace("#", str(row + 1)), None, "")


def flows(folder, name, rows):
    """Forty features, of which every fourth tells something."""
    import polars as pl

    random = np.random.default_rng(9)
    labels = random.random(rows) < 0.4
    shifts = np.where(np.arange(40) % 4, 0, 1.5)
    values = np.exp(random.normal(size=(rows, 40)) + np.outer(labels, shifts)).round()
    pl.DataFrame(values).with_columns(label=labels).write_csv(folder / f"{name}.csv")


INPUTS = {
    "1m": (scores, 1_000_000, 2),
    "10m": (scores, 10_000_000),
    "100m": (scores, 100_000_000),
    "two": (scores, 50_000, 2),
    "twenty": (scores, 50_000, 20),
    "sheet50k": (scores, 50_000, 3, "xlsx"),
    "sheet500k": (scores, 500_000, 3, "xlsx"),
    **{kind: (alerts, 1_000_000, kind) for kind in LOGS},
    **{f"{kind}10m": (alerts, 10_000_000, kind) for kind in ("eve", "tagged")},
    "siem_array": (answer,),
    "days": (days, 120),
    "kinds100": (kinds, 100),
    "kinds1000": (kinds, 1000),
    "cells2k": (cells, 2000),
    "cells20k": (cells, 20_000),
    "countif": (ledger, "=COUNTIF($A$1:A#,A#)"),
    "sumproduct": (ledger, "=SUMPRODUCT(($A$1:$A$10000=A#)*$B$1:$B$10000)"),
    "flows20k": (flows, 20_000),
    "flows200k": (flows, 200_000),
}

if __name__ == "__main__":
    write, *sizes = INPUTS[sys.argv[2]]
    write(Path(sys.argv[1]), sys.argv[2], *sizes)
