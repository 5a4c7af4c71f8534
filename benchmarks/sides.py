"""Each contestant on each job. Run as: python sides.py NAME [ARGUMENTS], which prints JSON.

A side prepares, then returns the work to be timed. The work returns its answer.
"""

import json
import sys
from pathlib import Path
from time import perf_counter

import numpy as np

from inputs import BASE_RATE, COST_RATIO, events

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))


def _scored(share, digits, rows=10_000_000):
    labels, (scores,) = events(rows, float(share))
    return labels, scores.round(int(digits))


def _optima(alpha, detection):
    """What a user of a peer writes to get the least cost and the highest C_ID."""
    from scipy.special import entr

    def entropy(p):
        return entr(p) + entr(1 - p)

    # Only the corners can win, which spares the peers most of the work.
    corners = np.flatnonzero(np.diff(detection, prepend=0))
    alpha, detection = alpha[corners], detection[corners]
    cost = (1 - BASE_RATE) * alpha + BASE_RATE * COST_RATIO * (1 - detection)
    shared = entropy(BASE_RATE * detection + (1 - BASE_RATE) * alpha)
    shared -= BASE_RATE * entropy(detection) + (1 - BASE_RATE) * entropy(alpha)
    return [cost.min(), shared.max() / entropy(BASE_RATE)]


def roc_ours(*shape):
    from sidesxl import cid, expected_cost, roc
    from sidesxl.stats.optima import Stakes

    labels, scores = _scored(*shape)

    def work():
        curve, stakes = roc(labels, scores), Stakes(BASE_RATE, COST_RATIO)
        cheap, able = curve.settings.min_cost(stakes), curve.settings.max_capability(stakes)
        return [
            curve.auc,
            expected_cost(BASE_RATE, cheap.alpha, cheap.gamma, COST_RATIO),
            cid(BASE_RATE, able.alpha, able.gamma),
        ]

    return work


def _from_curve(curve):
    def work():
        alpha, detection = (np.r_[0, rates] for rates in curve())
        return [np.trapezoid(detection, alpha), *_optima(alpha, detection)]

    return work


def roc_sklearn(*shape):
    from sklearn.metrics import roc_curve

    labels, scores = _scored(*shape)
    return _from_curve(lambda: roc_curve(labels, scores)[:2])


def roc_rapidstats(*shape):
    from rapidstats.metrics import confusion_matrix_at_thresholds, roc_auc

    labels, scores = _scored(*shape)

    def work():
        table = confusion_matrix_at_thresholds(labels, scores, metrics=["fpr", "tpr"])
        rates = (np.sort(table.filter(metric=name)["value"].to_numpy()) for name in ("fpr", "tpr"))
        return [roc_auc(labels, scores), *_optima(*rates)]

    return work


def auc_rapidstats(*shape):
    from rapidstats.metrics import roc_auc

    labels, scores = _scored(*shape)
    return lambda: [roc_auc(labels, scores)]


def roc_polars_ds(*shape):
    import polars as pl
    import polars_ds

    frame = pl.DataFrame(dict(zip(("label", "score"), _scored(*shape), strict=True)))

    def curve():
        table = frame.select(polars_ds.query_tpr_fpr("label", "score").struct.unnest())
        return table["fpr"].to_numpy()[::-1], table["tpr"].to_numpy()[::-1]

    return _from_curve(curve)


def auc_polars_ds(*shape):
    import polars as pl
    import polars_ds

    frame = pl.DataFrame(dict(zip(("label", "score"), _scored(*shape), strict=True)))
    return lambda: [frame.select(polars_ds.query_roc_auc("label", "score")).item()]


def csv_pandas(path):
    import pandas as pd
    from sklearn.metrics import roc_curve

    def work():
        frame = pd.read_csv(path)
        return [
            _optima(*roc_curve(frame["label"], frame[name])[:2])[0] for name in frame.columns[1:]
        ]

    return work


def csv_duckdb(path):
    """The least cost and the highest C_ID of each detector, by window functions."""
    import duckdb

    query = f"""
        with rates as (
            select sum(sum(label)) over falling / sum(sum(label)) over () as d,
                sum(sum(1 - label)) over falling / sum(sum(1 - label)) over () as alpha,
                sum(label) as attacks
            from events group by {{0}} window falling as (order by {{0}} desc)
        )
        select min((1 - {BASE_RATE}) * alpha + {BASE_RATE * COST_RATIO} * (1 - d)),
            max(h({BASE_RATE} * d + (1 - {BASE_RATE}) * alpha)
                - {BASE_RATE} * h(d) - (1 - {BASE_RATE}) * h(alpha))
        from rates where attacks > 0
    """

    def work():
        duckdb.sql("create macro h(p) as if(p > 0 and p < 1, -p * ln(p) - (1 - p) * ln(1 - p), 0)")
        duckdb.read_csv(path).create("events")
        names = duckdb.table("events").columns[1:]
        return [duckdb.sql(query.format(name)).fetchall()[0][0] for name in names]

    return work


def intervals_ours():
    from sidesxl import roc
    from sidesxl.stats.auc import cautious_interval

    labels, scores = _scored(0.01, 15, 1_000_000)
    return lambda: cautious_interval(roc(labels, scores), 1.0, labels.sum())


def intervals_rapidstats():
    from rapidstats import Bootstrap

    labels, scores = _scored(0.01, 15, 1_000_000)
    # A tenth of our 2,000 resamples: with all of them it ran out of 24 GB of memory.
    return lambda: Bootstrap(iterations=200, seed=1).roc_auc(labels, scores)[::2]


def delong_ours(path):
    import polars as pl

    from sidesxl import roc
    from sidesxl.stats.auc import delong_covariance, delong_test

    frame = pl.read_csv(path)
    labels, scores = frame["label"].to_numpy() == 1, np.array([frame["d0"], frame["d1"]])

    def work():
        a, b = (roc(labels, row) for row in scores)
        attacks, clean = ((scores.compress(rows, axis=1), None) for rows in (labels, ~labels))
        (aa, ab), (_, bb) = delong_covariance([a, b], attacks, [clean])
        return delong_test(a.auc - b.auc, aa + bb - 2 * ab)[:1]

    return work


DELONG_R = """
suppressMessages(library(pROC)); d <- read.csv(commandArgs(TRUE)[1])
curve <- function(s) roc(d$label, s, levels = c(0, 1), direction = "<")
took <- system.time(z <- roc.test(curve(d$d0), curve(d$d1), method = "delong")$statistic)
cat(sprintf('{"seconds": %f, "answer": [%.12f]}', took[["elapsed"]], z))
"""


def eve_duckdb(log):
    """Counts by rule, host and quarter-hour: no hash, no attacks, no check for outages."""
    import duckdb

    query = """
        select sum(alerts) from (
            select count(*) as alerts
            from read_json(?, format = 'newline_delimited', columns = {
                timestamp: 'varchar', event_type: 'varchar', dest_ip: 'varchar',
                alert: 'struct(signature_id integer)'
            })
            where event_type = 'alert'
            group by alert.signature_id, dest_ip,
                epoch_us(strptime(timestamp, '%Y-%m-%dT%H:%M:%S.%f%z')) // 900000000
        )
    """
    return lambda: duckdb.execute(query, [log]).fetchone()


def grid(how):
    from windows import call_path

    call, rates = call_path()[0].CallUDF, np.linspace(0.001, 0.4, 100).tolist()

    def cid(*arguments):
        return call("sidesxl.udfs", "CID", (BASE_RATE, *arguments))

    if how == "whole":
        return lambda: [np.sum(cid(tuple((rate,) for rate in rates), (tuple(rates),)))]
    return lambda: [np.sum([cid(alpha, gamma) for alpha in rates for gamma in rates])]


def without_values(target):
    """LibreOffice would trust stored values and calculate nothing."""
    from books import edited

    Path(target).write_bytes(edited((ROOT / "workbooks/template.xlsx").read_bytes(), {}))
    return list


def numbers_on(path, sheet):
    from books import stored_values

    cells = stored_values(Path(path).read_bytes())[sheet]
    return lambda: [value for value in cells.values() if isinstance(value, float)]


def pages(*papers):
    """matplotlib draws as many small line charts as the papers have; WeasyPrint sets their HTML."""
    import io

    import weasyprint
    from matplotlib.figure import Figure

    from sidesxl.report.pdf import with_drawings_as_images

    def work():
        for paper in papers:
            text = Path(paper).read_text()
            for _ in range(text.count('<svg role="img"')):
                figure = Figure(figsize=(3.4, 2))
                figure.add_subplot().plot(np.sqrt(np.arange(600).reshape(-1, 3)))
                figure.savefig(io.StringIO(), format="svg")
            weasyprint.HTML(string=with_drawings_as_images(text)).write_pdf()
        return []

    return work


if __name__ == "__main__":
    timed, seconds = globals()[sys.argv[1]](*sys.argv[2:]), []
    while len(seconds) < 5 and sum(seconds) < 3:
        started, answer = perf_counter(), timed()
        seconds.append(perf_counter() - started)
        if sys.argv[1] in ("csv_pandas", "csv_duckdb", "eve_duckdb", "pages"):
            break
    print(json.dumps({"seconds": min(seconds), "answer": [float(value) for value in answer]}))
