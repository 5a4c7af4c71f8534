"""Seeded, synthetic inputs. Run as: python inputs.py FOLDER NAME"""

import json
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


def alerts(folder, name, rows):
    random = np.random.default_rng(3)
    with (folder / f"{name}.json").open("w") as file:
        for second, host, rule in zip(
            (DAYS * 86400 * random.beta(0.3, 3, rows)).tolist(),
            *random.integers(1, 250, (2, rows)).tolist(),
            strict=True,
        ):
            alert = {
                "action": "allowed",
                "gid": 1,
                "signature_id": 9000 + rule,
                "rev": 1,
                "signature": f"Synthetic rule {rule}",
                "category": "Misc activity",
                "severity": 1 + rule % 3,
            }
            record = {
                "timestamp": f"{START + timedelta(seconds=second):%Y-%m-%dT%H:%M:%S.%f%z}",
                "flow_id": int(second * 1e6),
                "in_iface": "eth0",
                "event_type": "alert",
                "src_ip": f"192.0.2.{host}",
                "src_port": 40000 + host,
                "dest_ip": "198.51.100.9",
                "dest_port": 443,
                "proto": "TCP",
                "alert": alert,
                "app_proto": "tls",
            }
            file.write(json.dumps(record, separators=(",", ":")) + "\n")
    starts = [START + timedelta(hours=7 * n) for n in range(100)]
    windows = (
        f"a{n},{t.isoformat()},{(t + timedelta(minutes=5)).isoformat()}\n"
        for n, t in enumerate(starts)
    )
    (folder / "attacks.csv").write_text("name,start,end\n" + "".join(windows))
    (folder / f"{name}.toml").write_text(
        f'{ENVIRONMENT}[truth]\nwindows = "attacks.csv"\nstart = {START.isoformat()}\n'
        f"end = {(START + timedelta(DAYS)).isoformat()}\n"
        '[[detector]]\nname = "Suricata"\nalerts = '
        f'{{ file = "{name}.json", format = "suricata" }}\n'
    )


def days(folder, name, count):
    """A test a day, for an archive."""
    for day in range(count):
        lines = "1,1\n" * 90 + "1,0\n" * 10 + "0,1\n" * 10 + "0,0\n" * (1000 + day)
        (folder / f"day-{START + timedelta(day):%Y-%m-%d}.csv").write_text(f"label,score\n{lines}")
    (folder / f"{name}.toml").write_text(
        f'{ENVIRONMENT}[policy]\nmin_detection = 0.6\n[[detector]]\nname = "Sensor"\n'
        'scores = { file = "day-{period}.csv", column = "score" }\n'
    )


def cells(folder, name, rows):
    """A user's own workbook, with a call of CID in each row."""
    from xlsxwriter import Workbook

    with Workbook(folder / f"{name}.xlsx") as book:
        sheet = book.add_worksheet()
        for row, rates in enumerate(np.random.default_rng(5).uniform(0, 0.4, (rows, 2)), 1):
            sheet.write_row(row - 1, 0, [*rates, f"=CID({BASE_RATE},A{row},B{row})"])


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
    "eve": (alerts, 1_000_000),
    "days": (days, 120),
    "cells2k": (cells, 2000),
    "cells20k": (cells, 20_000),
    "flows20k": (flows, 20_000),
    "flows200k": (flows, 200_000),
}

if __name__ == "__main__":
    write, *sizes = INPUTS[sys.argv[2]]
    write(Path(sys.argv[1]), sys.argv[2], *sizes)
