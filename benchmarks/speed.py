"""sidesxl and its peers side by side, on seeded data. Answers must agree.

Run: python benchmarks/speed.py [JOB ...]. Needs the [bench] extra, R with pROC, LibreOffice with
python3-uno, and 15 GB of disk.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from math import isclose
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

HERE, WORK = Path(__file__).absolute().parent, Path(tempfile.gettempdir()) / "sidesxl-benchmarks"
OFFICE_PYTHON = "/usr/bin/python3"
RELEASE = "61b44a3"
SIDESXL = [sys.executable, "-m", "sidesxl"]


class Run(NamedTuple):
    seconds: float
    megabytes: int
    answer: list


def cold(*command, repeats=3):
    """The whole process, at its best of a few runs."""
    runs = []
    while len(runs) < repeats and sum(run.seconds for run in runs) < 12:
        started = perf_counter()
        with subprocess.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=WORK
        ) as process:
            printed = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"Failed: {command}")
        runs.append(Run(perf_counter() - started, usage.ru_maxrss >> 10, printed))
    return min(runs)


def warm(*command):
    """The work alone, as the process itself timed it."""
    run = cold(*command, repeats=1)
    return run._replace(**json.loads(run.answer))


def side(*arguments, whole=False):
    command = sys.executable, HERE / "sides.py", *arguments
    if not whole:
        return warm(*command)
    run = cold(*command)
    return run._replace(answer=json.loads(run.answer)["answer"])


def study(name, ending="toml"):
    if not (path := WORK / f"{name}.{ending}").exists():
        subprocess.run([sys.executable, HERE / "inputs.py", WORK, name], check=True)
    return path


def report(name, answer=lambda detector: [], formats="json"):
    run = cold(*SIDESXL, "report", study(name), "-o", "out", "--formats", formats)
    detectors = json.loads((WORK / "out/report.json").read_text())["detectors"]
    return run._replace(answer=[value for each in detectors for value in answer(each)])


def show(job, ours, peers, tolerance=1e-6):
    print(f"{job}: {ours.seconds:.3g} s, {ours.megabytes} MB")
    for name, peer in peers.items():
        if not all(
            isclose(a, b, rel_tol=tolerance) for a, b in zip(ours.answer, peer.answer, strict=False)
        ):
            sys.exit(f"{name} answers {peer.answer}, and sidesxl {ours.answer}")
        print(
            f"    {peer.seconds / ours.seconds:6.2f}x  {name}: "
            f"{peer.seconds:.3g} s, {peer.megabytes} MB",
            flush=True,
        )


def roc():
    for name, shape in {
        "1% attacks": (0.01, 15),
        "50% attacks": (0.5, 15),
        "tied": (0.01, 1),
    }.items():
        peers = (
            "roc_sklearn",
            "roc_rapidstats",
            "roc_polars_ds",
            "auc_rapidstats",
            "auc_polars_ds",
        )
        show(
            f"ROC, AUC and optima, 10M, {name}",
            side("roc_ours", *shape),
            {p: side(p, *shape) for p in peers},
        )


def csv():
    ours = report("10m", lambda detector: [detector["min_cost"]["expected_cost"]])
    show(
        "Report, 10M rows by 3",
        ours,
        {
            "DuckDB": side("csv_duckdb", "10m.csv", whole=True),
            "pandas and scikit-learn": side("csv_pandas", "10m.csv", whole=True),
        },
    )


def huge():
    show("Report, 100M rows by 3", report("100m"), {"sidesxl on 10M": report("10m")})


def intervals():
    show(
        "Resampled AUC interval, 1M",
        side("intervals_ours"),
        {"rapidstats": side("intervals_rapidstats")},
        1e-3,
    )


def delong():
    from sides import DELONG_R

    table = study("1m").with_suffix(".csv")
    show(
        "Paired DeLong, 1M",
        side("delong_ours", table),
        {"pROC": warm("Rscript", "-e", DELONG_R, table)},
    )


def eve():
    ours = report("eve10m")
    rows = json.loads((WORK / "out/report.json").read_text())["rows"]
    ours = ours._replace(answer=[row["read"] for row in rows if row["file"] == "eve10m.log"])
    show("10M eve.json alerts", ours, {"DuckDB": side("eve_duckdb", "eve10m.log", whole=True)})


def logs():
    """Bytes a second in each form of log, as a share of those in eve.json."""
    rates, runs = {}, {}
    for name in ("eve", "fast", "wazuh", "siem_csv", "siem_json", "siem_array"):
        run = runs[name] = report(name)
        rates[name] = (WORK / f"{name}.log").stat().st_size / 1e6 / run.seconds
        share = rates[name] / rates["eve"]
        print(f"1M alerts, {name}: {rates[name]:.0f} MB/s, {share:.2f}x, {run.megabytes} MB")
    show("1M alerts as one JSON array", runs["siem_array"], {"on lines": runs["siem_json"]})


def attacks():
    study("tagged10m")
    many, few = report("tagged10m-10000"), report("tagged10m-100")
    show("10M alerts, 10,000 attacks with hosts and techniques", many, {"100 attacks": few})


def grid():
    show("A 10,000-cell grid", side("grid", "whole"), {"cell by cell": side("grid", "cells")})


def start():
    def best(*arguments):
        return cold(sys.executable, *arguments, repeats=7)._replace(answer=[])

    floor = {"xlwings, numpy and scipy.special": best("-c", "import xlwings, numpy, scipy.special")}
    show("Importing sidesxl.udfs", best("-c", "import sidesxl.udfs"), floor)
    show(
        "sidesxl calc",
        best(*SIDESXL[1:], "calc", "--base-rate", 1e-4, "--alpha", 0.01, "--gamma", 0.1),
        floor,
    )


def example():
    if not (WORK / "tender.toml").exists():
        cold(*SIDESXL, "new", "tender.toml", "--example", "tender", repeats=1)
    report("tender", formats="html,json")
    papers = "out/report.html", "out/buyers-note.html"
    peers = {"matplotlib and WeasyPrint": side("pages", *papers, whole=True)}
    show("The tender's PDFs, workbook and JSON", report("tender", formats="pdf,xlsx,json"), peers)


def growth():
    """Each job at ten times its usual size, against the usual size."""
    everything = "pdf,xlsx,json"
    show(
        "20 detectors",
        report("twenty", formats=everything),
        {"2": report("two", formats=everything)},
    )
    show("A sheet of 500,000 rows", report("sheet500k"), {"50,000": report("sheet50k")})


def kinds():
    many, few = (report(name, formats="pdf,xlsx,json") for name in ("kinds1000", "kinds100"))
    show("A trial with 1,000 kinds of attack", many, {"100 kinds": few})


def fill():
    def filled(path):
        return cold(*SIDESXL, "fill", path, "-o", f"filled{path.suffix}")._replace(answer=[])

    side("without_values", bare := WORK / "bare.xlsx")
    books = {"the template": (bare, "Curves")}
    books |= {name: (study(name, "xlsx"), "Sheet1") for name in ("countif", "sumproduct")}
    for name, (book, sheet) in books.items():
        office = cold("soffice", "--headless", "--convert-to", "xlsx", "--outdir", "office", book)
        ours, office = (
            run._replace(answer=side("numbers_on", path, sheet).answer)
            for run, path in ((filled(book), "filled.xlsx"), (office, f"office/{book.name}"))
        )
        show(f"fill, {name}", ours, {"LibreOffice": office}, 1e-9)
    large, small = (filled(study(name, "xlsx")) for name in ("cells20k", "cells2k"))
    show("fill, 20,000 calls of CID", large, {"2,000": small})


def recalculate():
    """After a new number of attacks, with the workbook open in LibreOffice."""

    def seconds(name):
        report(name, formats="xlsx,json")
        return warm(OFFICE_PYTHON, HERE / "office.py", "edit", WORK / "out/report.xlsx")

    show("Recalculating 20 detectors", seconds("twenty"), {"2": seconds("two")})


def release():
    """Against version 0.1.0, each with its own template and its own starter study."""
    old = WORK / "0.1.0"
    if not old.exists():
        subprocess.run(["git", "clone", "-q", HERE.parent, old], check=True)
        subprocess.run(["git", "-C", old, "checkout", "-q", RELEASE], check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", old / "sidesxl"], check=True)

    def starter(root):
        study = root / "templates/examples/starter.toml"
        command = "env", f"PYTHONPATH={root}", *SIDESXL, "report", study, "-o", f"of-{root.name}"
        return cold(*command)._replace(answer=[])

    def template(root):
        return warm(OFFICE_PYTHON, HERE / "office.py", "load", root / "workbooks/template.xlsx")

    for job, run in {"The starter's report": starter, "Loading the template": template}.items():
        show(job, run(HERE.parent), {"0.1.0": run(old)})


def lab():
    large, small = (
        cold(*SIDESXL, "lab", "features", study(name, "csv"), "-o", name, "--formats", "json")
        for name in ("flows200k", "flows20k")
    )
    show("lab features, 200,000 rows", large._replace(answer=[]), {"20,000": small})


def archive():
    runs = {}
    shutil.rmtree(WORK / "archive", ignore_errors=True)
    audit = *SIDESXL, "audit", study("days"), "--archive", "archive", "--period"
    for size, before, last in (
        (12, "03-01..2026-03-11", "03-12"),
        (120, "03-13..2026-06-27", "06-28"),
    ):
        cold(*audit, f"2026-{before}", repeats=1)
        runs[size] = [cold(*audit, f"2026-{last}", repeats=1), cold(*SIDESXL, "verify", "archive")]
    for job, large, small in zip(("audit", "verify"), runs[120], runs[12], strict=True):
        show(f"{job}, 120 periods", large._replace(answer=[]), {"12 periods": small})


AGAINST_PEERS = roc, csv, intervals, delong, eve, grid, fill, start, example
AGAINST_ITSELF = logs, attacks, huge, growth, kinds, recalculate, release, archive, lab
JOBS = {job.__name__: job for job in (*AGAINST_PEERS, *AGAINST_ITSELF)}

if __name__ == "__main__":
    WORK.mkdir(exist_ok=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", HERE.parent / "sidesxl"], check=True)
    for name in sys.argv[1:] or JOBS:
        JOBS[name]()
