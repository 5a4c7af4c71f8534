import csv
import json
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from pypdf import PdfReader
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

from sidesxl.lab.data import Reading, load_data
from sidesxl.lab.experiments import enough
from sidesxl.lab.outline import conclusions
from sidesxl.lab.qpso import swarm_search, vertex
from sidesxl.lab.results import (
    DataAccount,
    LabEstimate,
    LabResult,
    Repeats,
    SizeComparison,
    SizeResult,
)
from sidesxl.lab.selection import Selector
from sidesxl.progress import silently

from studies import DATA, flows, needs_data

QUICK = ("--trees", 10, "--formats", "json")


def load(path, test=None, **how):
    return load_data(path, test, Reading(**how), 0, silently)


def saved(frame, path, **options):
    frame.write_csv(path, **options)
    return path


@needs_data
def test_weka_agrees(run, tmp_path):
    weka = json.loads((DATA / "reference/nsl-kdd-weka.json").read_text())
    keys = "information_gain,gain_ratio,cfs"
    run("lab", "features", DATA / weka["file"], "-o", "out", "--methods", keys, *QUICK)
    methods = json.loads((tmp_path / "out/features.json").read_text())["methods"]
    for key, count in (("information_gain", 20), ("gain_ratio", 14)):
        assert methods[key]["scores"] == pytest.approx(weka[key], abs=1e-6)
        assert methods[key]["selected"] == list(weka[key])[:count]
    assert methods["cfs"]["selected"] == weka["cfs"]["selected"]


@needs_data
def test_the_published_files():
    data = load(DATA / "nsl-kdd/KDDTrain+_20Percent.txt.gz", DATA / "nsl-kdd/KDDTest+.txt.gz")
    with (DATA / "nsl-kdd/columns.csv").open() as file:
        assert data.whole.features.columns == [row["name"] for row in csv.DictReader(file)][:41]
    assert (list(data.set_aside), data.quality["test"].attacks) == (["difficulty"], 12833)
    assert set(data.trials["test"].judged.kinds) == {"normal", "DoS", "Probe", "R2L", "U2R"}
    assert load(DATA / "kdd99/kddcup.data_10_percent.gz").quality["holdout"].also_in_training == 0
    flows = load(DATA / "cicids2017/cicids_sample.csv.gz")
    assert flows.whole.kinds.value_counts(sort=True).rows()[:2] == [
        ("normal", 8000),
        ("Web Attack - Brute Force", 1507),
    ]
    assert flows.quality["training_file"].infinite_cells > 0


def test_gini_and_pca_match_scikit_learn(tmp_path):
    frame = flows().drop("service")
    rows = load(saved(frame, tmp_path / "a.csv")).whole
    selector = Selector(rows, 0)
    for name, score in selector.select("gini", 3).scores.items():
        stump = DecisionTreeClassifier(max_depth=1).fit(frame[[name]].to_numpy(), rows.is_attack)
        assert score == pytest.approx(stump.tree_.compute_feature_importances(normalize=False)[0])
    numbers = selector.encode(rows)
    ours = selector.select("pca", 3).apply(numbers)
    assert np.abs(ours) == pytest.approx(np.abs(PCA(3).fit_transform(scale(numbers))))


def test_the_swarm_finds_the_best_subset():
    worth = np.random.default_rng(1).random(14)

    def fitness(subset):
        return worth[list(subset)].sum()

    best = list(max(combinations(range(14), 4), key=fitness))
    assert (
        sum(swarm_search(fitness, 14, 4, np.random.default_rng(s)) == best for s in range(5)) >= 4
    )
    places = np.array([[0.0], [1.0], [4.0]])
    assert vertex(places, 7 - (places[:, 0] - 2.5) ** 2) == pytest.approx([2.5])


def test_columns_that_give_the_label_away_are_named(tmp_path):
    frame = flows().with_columns(
        serial=pl.int_range(900),
        session=pl.format("s{}", pl.int_range(900)),
        ticketed=pl.col("label").ne("normal").cast(pl.Int8),
        family=pl.col("label").str.reverse(),
        loss=pl.col("label").ne("normal") * 100 + pl.col("size"),
    )
    path = saved(frame, tmp_path / "a.csv")
    assert set(load(path).set_aside) == {"serial", "session", "ticketed", "family", "loss"}
    assert {"loss", "size"} & set(load(path, keep=["LOSS"], drop=["size"]).set_aside) == {"size"}


def test_the_holdout_has_no_say_in_its_selection(tmp_path):
    data = load(saved(pl.concat([flows()] * 2), tmp_path / "a.csv"))
    trial = data.trials["holdout"]
    assert not set(trial.training.features.rows()) & set(trial.judged.features.rows())
    assert len(trial.judged) / len(data.whole) == pytest.approx(0.3, abs=0.01)


def test_a_file_saved_another_way_reads_the_same(tmp_path):
    clean = load(saved(flows(), tmp_path / "a.csv")).whole
    text = flows().write_csv(separator=";", decimal_comma=True).replace("normal", "NORMAL")
    (tmp_path / "b.csv").write_text(f"Export of flows\n\n{text}\n;;\n", encoding="utf-16")
    other = load(tmp_path / "b.csv").whole
    assert (other.features.equals(clean.features), other.kinds.equals(clean.kinds)) == (True, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace("label", "verdict"), "has no column 'label'"),
        (lambda text: text.replace("normal", "fine"), "Name it with --normal"),
        (lambda text: text.replace("normal", "nromal", 1), "would count as attack"),
        (lambda text: text + "big,1,http,1,1,1,1,1,1,1,scan\n", "row 902: 'size'"),
        (lambda text: text.partition("\n")[0], "a.csv"),
        (lambda text: "", "is empty"),
        (lambda text: "0,tcp,http,SF" + ",0" * 30 + "\n", "row 1: has 34 cells"),
    ],
)
def test_bad_tables(run, tmp_path, change, message):
    (tmp_path / "a.csv").write_text(change(flows().write_csv()))
    outcome = run("lab", "features", "a.csv", "-o", "out")
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_features_end_in_a_study(run, tmp_path):
    def holes(frame, service):
        return frame.write_csv() + f"Infinity,,{service},1,1,1,1,1,1,1,scan\n"

    (tmp_path / "a.csv").write_text(holes(flows(), "http"))
    (tmp_path / "b.csv").write_text(holes(flows(seed=1), "gopher"))
    command = "lab", "features", "a.csv", "--test", "b.csv", "--count", 3, "--trees", 11, "-o"
    assert run(*command, "out").status == 0
    found = json.loads((tmp_path / "out/features.json").read_text(), parse_constant=pytest.fail)
    for key in ("cfs", "gini", "information_gain", "gain_ratio"):
        assert set(found["methods"][key]["selected"]) == {"size", "rate", "service"}
    assert {"size", "rate"} <= set(found["methods"]["olsp_qpso"]["selected"])
    test = found["data"]["parts"]["test"]
    assert (test["unseen_categories"], test["infinite_cells"], test["empty_cells"]) == (1, 1, 1)
    assert "On the test" in PdfReader(tmp_path / "out/report.pdf").pages[0].extract_text()

    scores, ours = pl.read_csv(tmp_path / "out/scores-test.csv"), found["methods"]["pca"]["test"]
    assert ours["detection"] == pytest.approx((scores.filter(label=1)["pca"] > 0.5).mean())
    assert ours["alpha"] == pytest.approx(sum(c["alpha"] for c in ours["categories"].values()))
    assert "'=flood" in scores["category"]
    run(*command, "again", "--formats", "json")
    assert pl.read_csv(tmp_path / "again/scores-test.csv").equals(scores)
    assert run("report", "out/study.toml", "-o", "ranking", "--formats", "json").status == 0

    with (tmp_path / "out/study.toml").open("a") as study:
        study.write('[[detector]]\nname = "Vendor"\n')
    edited = (tmp_path / "out/study.toml").read_text()
    outcome = run(*command, "out", "--formats", "json")
    assert (outcome.status, "study.kept-1.toml" in outcome.err) == (0, True)
    assert {p.name: p.read_text() for p in tmp_path.glob("out/*.kept-*")} == {
        "study.kept-1.toml": edited
    }
    assert "Vendor" not in (tmp_path / "out/study.toml").read_text()


def test_methods_that_keep_every_column_give_one_forest_and_say_so(run, tmp_path):
    saved(flows(), tmp_path / "a.csv")
    methods = ("--methods", "gini,gain_ratio,all", "--trees", 5, "--formats", "html")
    outcome = run("lab", "features", "a.csv", "-o", "out", *methods)
    scores = pl.read_csv(tmp_path / "out/scores-holdout.csv")
    assert scores["gini_index"].to_list() == scores["all_features"].to_list()
    assert "Gini index and Gain ratio kept as many features as the table has" in outcome.out
    assert "Jyothsna" not in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_sizes(run, tmp_path):
    saved(flows(3000), tmp_path / "a.csv")
    outcome = run(
        "lab",
        "sizes",
        "a.csv",
        "-o",
        "out",
        "--sizes",
        "20,2000,9000",
        "--trees",
        4,
        "--repeats",
        3,
    )
    small, large = (
        row["holdout"] for row in json.loads((tmp_path / "out/sizes.json").read_text())["sizes"]
    )
    assert "too few rows for sizes from 9,000" in outcome.out
    assert large["accuracy"] > small["accuracy"]
    assert sum(large[key] for key in ("tp", "tn", "fp", "fn", "unclassified")) == pytest.approx(
        900, abs=1
    )
    assert large["nullity_rate"] == pytest.approx(large["unclassified"] / 900, rel=0.01)
    assert run("report", "out/study.toml", "-o", "ranking", "--formats", "json").status == 0


@pytest.mark.parametrize(
    ("larger_cost", "said"),
    [(0.03, "2,000 training rows cost 25% less than 200"), (0.039, "more than 200 training rows")],
)
def test_a_large_saving_that_is_not_proved_is_still_told(larger_cost, said):
    sizes = [
        SizeResult(size, {"test": Repeats({"expected_cost": LabEstimate(cost)})})
        for size, cost in ((200, 0.04), (2000, larger_cost))
    ]
    comparison = SizeComparison(3, sizes, too_large=[], enough={"test": 200})
    found = LabResult(1e-4, 1000, 0.1, 0, 5, DataAccount({}, [], {}, {}, ["size"]), comparison)
    assert said in conclusions(found)[0]


def test_more_data_stops_paying_where_the_cost_levels_off():
    assert enough(np.array([[9, 8, 9.5], [5, 5.2, 4.9], [5.1, 4.9, 5.0]])) == 1
    assert enough(np.array([[9, 8, 9.5], [5, 5.2, 4.9], [3.1, 2.9, 3.0]])) == 2
