import csv
import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score, roc_curve

import sidesxl
from sidesxl.readers.scores import spool
from sidesxl.readers.table import stream
from sidesxl.stats.auc import RunLookup
from sidesxl.stats.optima import Stakes

from studies import DATA, PAPER, counts, needs_data, scores, synthetic_events, write_table

EVEN = {"base_rate": 0.5, "cost_ratio": 1}


def codes(detector):
    return [note.code for note in detector.warnings]


def figures(result):
    return {key: value for key, value in result.to_dict().items() if key not in ("inputs", "rows")}


@needs_data
def test_nsl_kdd_matches_proc_and_scikit_learn(judge):
    known = json.loads((DATA / "reference/nsl-kdd-scores.json").read_text())
    detectors = {name: scores(name, str(DATA / known["file"])) for name in known["detectors"]}
    result = judge(detectors, {"base_rate": known["base_rate"], "cost_ratio": known["cost_ratio"]})
    for found in result.to_dict()["detectors"]:
        wanted = known["detectors"][found["name"]]
        auc = [found["auc"][key] for key in ("value", "low", "high")]
        assert auc == pytest.approx([wanted["auc"], *wanted["auc_95"]], abs=1e-10)
        for optimum in ("max_capability", "min_cost"):
            assert {key: found[optimum][key] for key in wanted[optimum]} == pytest.approx(
                wanted[optimum], rel=1e-11
            )
    for found, wanted in zip(result.comparisons, known["paired_delong"], strict=True):
        assert (found.a, found.b) == (wanted["a"], wanted["b"])
        assert (found.delong_z, found.delong_p) == pytest.approx(
            (wanted["z"], wanted["p"]), rel=1e-8, abs=0
        )
    assert result.verdict.winner == "isolation"


events = st.lists(st.tuples(st.booleans(), st.integers(0, 12)), min_size=2, max_size=60).filter(
    lambda rows: len({label for label, _ in rows}) == 2
)


@given(
    events, st.sampled_from([1e-3, 0.1, 0.5]), st.sampled_from([1, 8, 900]), st.floats(0.01, 1.2)
)
def test_the_optima_are_the_best_of_every_threshold(rows, base_rate, ratio, limit):
    labels, values = zip(*rows, strict=True)
    curve, stakes = sidesxl.roc(labels, values), Stakes(base_rate, ratio, limit)
    alpha, detection, _ = roc_curve(labels, values, drop_intermediate=False)
    alpha, gamma = alpha[detection >= alpha - 1e-12], 1 - detection[detection >= alpha - 1e-12]
    assert curve.auc == pytest.approx(roc_auc_score(labels, values))

    ablest = curve.settings.max_capability(stakes.unlimited())
    assert sidesxl.cid(base_rate, ablest.alpha, ablest.gamma) == pytest.approx(
        sidesxl.cid(base_rate, alpha, gamma).max()
    )
    cheapest = curve.settings.min_cost(stakes.unlimited())
    least = sidesxl.expected_cost(base_rate, alpha, gamma, ratio).min()
    assert sidesxl.expected_cost(base_rate, cheapest.alpha, cheapest.gamma, ratio) == pytest.approx(
        least
    )
    alarms = base_rate * (1 - gamma) + (1 - base_rate) * alpha
    read = limit / np.maximum(alarms, limit)
    costs = ratio * base_rate * (1 - read * (1 - gamma)) + (1 - base_rate) * read * alpha
    least, chosen = min(costs.min(), stakes.blind_cost), curve.settings.min_cost(stakes)
    assert stakes.cost(chosen.alpha, chosen.gamma) == pytest.approx(least)
    assert min(curve.settings.least_cost(stakes)[0], stakes.blind_cost) == pytest.approx(least)


def test_scores_that_point_backwards_are_flagged_and_never_flipped(judge, tmp_path):
    write_table(tmp_path / "events.csv", label=[0, 0, 1, 1], score=[0.9, 0.8, 0.2, 0.1])
    wrong, right = judge({"up": scores(), "down": scores(higher_is_attack=False)}).detectors
    assert (wrong.auc.value, right.auc.value) == (0, 1)
    assert "worse_than_chance" in codes(wrong)
    assert wrong.recommended.cid == 0
    assert (right.recommended.threshold, right.recommended.cid) == (0.2, 1)


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0], [1, 2, 0]])
def test_tied_scores(order):
    curve = sidesxl.roc(np.array([0, 1, 1])[order], np.array([0.5, 0.9, 0.5])[order])
    assert curve.auc == 0.75
    assert np.transpose(curve.points()).tolist() == [[0, 0.5, 0.9], [1, 0, 0.5]]


def test_two_best_thresholds(judge, tmp_path):
    write_table(tmp_path / "events.csv", label=[0, 0, 1, 1], score=[0.1, 0.4, 0.35, 0.8])
    result = judge({"d": scores()}, EVEN)
    (found,) = result.detectors
    assert (found.min_cost.threshold, found.min_cost.expected_cost) == (0.8, 0.25)
    (tie,) = (note.message for note in found.warnings if note.code == "tie")
    assert all(part in tie for part in ("0.8", "0.35", "highest C_ID", "fewest alerts"))
    assert "Infinity" not in json.dumps(result.to_dict())


def test_a_month_with_no_attacks(judge, tmp_path):
    write_table(tmp_path / "events.csv", label=[0, 0, 0], score=[0, 0, 1])
    result = judge({"d": scores(), "c": counts(0, 0, 1, 2)}).to_dict()
    for found in result["detectors"]:
        point = found["recommended"]
        assert (point["alpha"], point["gamma"], point["cid"]) == (1 / 3, None, None)
        assert "one_class" in [note["code"] for note in found["warnings"]]
    assert result["verdict"]["winner"] is None


def test_large_counts(judge, tmp_path):
    write_table(
        tmp_path / "events.csv",
        label=[0, 0, 1, 1],
        score=[1, 0, 1, 0],
        n=[20_000, 80_000, 80_000, 20_000],
    )
    grouped, counted, huge = judge(
        {
            "g": scores(weight="n"),
            "c": counts(80_000, 20_000, 20_000, 80_000),
            "h": counts(45, 5, 30, 5_000_000_000),
        }
    ).detectors
    for auc in (grouped.auc, counted.auc):
        assert (auc.value, auc.low, auc.high) == pytest.approx(
            (0.8, 0.79824695, 0.80175305), abs=1e-8
        )
    assert huge.counts["tn"] == 5_000_000_000
    assert 0 < huge.metrics["mcc"] < 1


def test_an_empty_score_is_silence_and_unclassified(judge, tmp_path):
    write_table(tmp_path / "events.csv", label=[1, 1, 1, 0, 0], score=[0.9, "", "NaN", 0.1, ""])
    for sign in (True, False):
        (found,) = judge({"d": scores(higher_is_attack=sign) | {"threshold": 0.9}}, EVEN).detectors
        assert (found.counts["tp"], found.counts["fn"], found.counts["unclassified"]) == (1, 2, 3)
        assert found.metrics["nullity_rate"] == 0.6


def test_row_order_weights_and_batches_change_nothing(judge, tmp_path, monkeypatch):
    labels, (a, b) = synthetic_events(3, 150, 4000, [2.5, 2], digits=1)
    write_table(tmp_path / "events.csv", label=labels, a=a, b=b)
    plain = figures(judge({"a": scores("a"), "b": scores("b")}))

    rows, n = np.unique(np.c_[labels, a, b], axis=0, return_counts=True)
    write_table(tmp_path / "events.csv", label=rows[:, 0], a=rows[:, 1], b=rows[:, 2], n=n)
    monkeypatch.setattr(stream, "BLOCK_BYTES", 3000)
    monkeypatch.setattr(spool, "MEMORY_BYTES", 5000)
    grouped = figures(judge({"a": scores("a", weight="n"), "b": scores("b", weight="n")}))

    def rounded(data):
        return json.loads(json.dumps(data), parse_float=lambda text: float(f"{float(text):.9g}"))

    assert rounded(grouped) == rounded(plain)


def test_the_threshold_in_use_is_the_recommended_one(judge, tmp_path):
    labels, (values,) = synthetic_events(4, 100, 2000, [3])
    write_table(tmp_path / "events.csv", label=labels, score=values)
    (found,) = judge({"d": scores() | {"threshold": 1.2345}}).detectors
    assert found.recommended.threshold == 1.2345
    assert found.counts["fp"] == (values[labels == 0] >= 1.2345).sum()
    assert found.counts["tp"] == (values[labels == 1] >= 1.2345).sum()
    assert found.standing.optimism == 0


def test_partial_auc_is_scikit_learns(judge, tmp_path):
    labels, (values,) = synthetic_events(5, 200, 3000, [2], digits=1)
    write_table(tmp_path / "events.csv", label=labels, score=values)
    partial = judge({"d": scores()}, PAPER | {"partial_auc_alpha": 0.05}).detectors[0].auc.partial
    standardised = 0.5 * (1 + (partial.value - 0.05**2 / 2) / (0.05 - 0.05**2 / 2))
    assert standardised == pytest.approx(roc_auc_score(labels, values, max_fpr=0.05))
    assert partial.interval[0] < partial.mean_detection < partial.interval[1]


def test_many_thresholds_give_bounded_tables(judge, tmp_path):
    labels, (values,) = synthetic_events(6, 50_000, 50_000, [2], digits=12)
    write_table(tmp_path / "events.csv", label=labels, score=values)
    result = judge({"d": scores()})
    (found,) = result.detectors
    assert found.trace.settings == 50_000
    assert len(found.trace.alpha) < 200
    assert len(found.digest) < 300
    assert len(json.dumps(result.to_dict())) < 100_000


@pytest.mark.parametrize("given", [([0, 2], [1, 2]), ([0, 1], [1]), ([0, 1], [1, np.inf])])
def test_roc_refuses_bad_arrays(given):
    with pytest.raises(ValueError, match="must be"):
        sidesxl.roc(*given)


@given(
    st.lists(st.floats(allow_nan=False, max_value=1e308), min_size=1, max_size=40),
    st.lists(st.floats(allow_nan=False, max_value=1e308), max_size=40),
)
def test_the_bucket_table_agrees_with_plain_counting(levels, others):
    levels, values = np.unique(levels), np.array([*others, *levels, *np.nextafter(levels, np.inf)])
    lookup = RunLookup(levels, np.arange(2.0 * len(levels) + 1))
    assert lookup(values).tolist() == [2 * (levels < v).sum() + (levels == v).sum() for v in values]


def test_a_large_roc_counted_in_two_halves():
    random = np.random.default_rng(5)
    labels = random.random(600_001) < 0.1
    scores = (random.normal(size=len(labels)) + labels).round(2)
    assert sidesxl.roc(labels, scores).auc == pytest.approx(roc_auc_score(labels, scores), 1e-12)


@needs_data
def test_the_other_real_score_files(judge):
    from sklearn.metrics import roc_auc_score

    for path in (DATA / "nab").glob("*.gz"):
        with gzip.open(path, "rt") as lines:
            labels, values = zip(
                *((int(r["label"]), float(r["anomaly_score"])) for r in csv.DictReader(lines)),
                strict=True,
            )
        auc = judge({"d": scores("anomaly_score", str(path))}).to_dict()["detectors"][0]["auc"][
            "value"
        ]
        assert auc == (pytest.approx(roc_auc_score(labels, values)) if any(labels) else None)
    with gzip.open(path := DATA / "ipal/train-combiner.ipal.gz") as lines:
        records = list(map(json.loads, lines))
    keys = {"label": "malicious", "normal": ["false"], "incident": "malicious"}
    for found in judge(
        {
            name: scores(f"scores.{name}", str(path), **keys)
            for name in ("MinMax", "Gradient", "Exists")
        }
    ).detectors:
        assert found.auc.value == pytest.approx(
            roc_auc_score(
                [r["malicious"] is not False for r in records],
                [r["scores"][found.name] for r in records],
            )
        )
    flows = scores("duration", str(DATA / "logs/zeek.conn.log.labeled"), ignore=["Unknown"])
    assert judge({"d": flows}).detectors[0].tested.attacks == 719


@pytest.mark.parametrize(("share", "digits"), [(0.002, 15), (0.1, 15), (0.6, 15), (0.03, 2)])
def test_many_batches_and_a_long_hull(share, digits):
    from scipy.spatial import ConvexHull
    from sklearn.metrics import roc_auc_score

    random = np.random.default_rng(5)
    labels = random.random(700_000) < share
    values = (random.normal(size=len(labels)) + 2 * labels).round(digits)
    values[::50] = np.nan
    curve = sidesxl.roc(labels, values)
    assert curve.auc == pytest.approx(roc_auc_score(labels, np.nan_to_num(values, nan=-99)), 1e-12)
    offered = curve.settings
    below = [offered.alpha[-1], 1]
    qhull = ConvexHull([*np.c_[offered.alpha, offered.gamma], below])
    alpha, gamma = offered.alpha[offered.hull], offered.gamma[offered.hull]
    assert np.trapezoid(1 - gamma, alpha) == pytest.approx(qhull.volume, 1e-12)
