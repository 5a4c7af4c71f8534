"""Every worksheet function, through xlwings' own call path."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import norm

from sidesxl.excel.addin import vba

import exact
from studies import B0, ROOT

DIV0, NOT_AVAILABLE, SPILL = -2146826281, -2146826246, -2146826243
LABELS, SCORES = (
    [["normal"], [0.0], [" Attack "], [True], [None]],
    [[0.1], [0.4], [0.35], [0.8], [None]],
)
C = exact.cid(B0, 0.001, 0.1)
ROC = [[0.0001], [0.001], [0.01], [None]], [[0.6], [0.8], [0.99], [None]]

CALLS = [
    (("IDS_STATUS",), "OK"),
    (
        (
            "IDS_ANNUALCOST",
            2,
            [[0.85], [0.75], [0]],
            [[100], [30], [0]],
            2.6e6,
            17.5,
            [[25e4], [14e4], [None]],
        ),
        [[1_668_750], [1_631_625], [5_200_000]],
    ),
    (
        ("IDS_ANNUALCOST", 2, 37 / 40, 350, 2.6e6, 17.5, 4e5, None, [[None, 128, 0]]),
        [3_025_625, 5.6e6 + (2_235_625 - 4_810_000) * 128 / (350 + 1.85 / 365), "#NUM!"],
    ),
    (
        ("IDS_ANNUALCOST", 2, [[0.5, 85]], 0, 1000, 0, 0, [[100], [2000]]),
        [[1100, "#NUM!"], ["#NUM!", "#NUM!"]],
    ),
    (("IDS_LOSS", 2, [[0, 0.85, 1, "x"]], 2.6e6), [13e6, 2.6e6, 0, "#VALUE!"]),
    (
        ("IDS_LOSS", 2, 0.85, 2.6e6, [[None, 2.6e6, 1]], [[100], [1]]),
        [[5.2e6, 5.2e6, "#NUM!"], ["#NUM!"] * 3],
    ),
    (("CID", B0, 0.001, 0.1), C),
    (("CID", B0, 0, 0), 1),
    (
        ("CID", B0, [[0.001, 0.01]], [[0.1], [0.2]]),
        [[exact.cid(B0, a, g) for a in (0.001, 0.01)] for g in (0.1, 0.2)],
    ),
    (("CID", B0, [[0.001], [0.001]], 0.1), [[C], [C]]),
    (("CID", B0, [[0.001, 0.001, 0.001]], [[0.1, 0.1]]), [C, C, "#N/A"]),
    (
        ("CID", B0, [[0.001, None, "", "0.001", True, 1.5, -0.1, DIV0, NOT_AVAILABLE, SPILL]], 0.1),
        [C, *["#VALUE!"] * 4, "#NUM!", "#NUM!", "#DIV/0!", "#N/A", "#VALUE!"],
    ),
    (("CID", [[0, 1]], 0.001, 0.1), ["#NUM!", "#NUM!"]),
    (("CID", None, 0.001, 0.1), "#VALUE!"),
    (("CID", DIV0, NOT_AVAILABLE, 0.1), "#DIV/0!"),
    (
        ("EXPCOST", B0, 0.001, 0.1, [[1000, 0]]),
        [exact.expected_cost(B0, 0.001, 0.1, 1000), "#NUM!"],
    ),
    (("IDS_PPV", 0.1, [[5 / 90, 0]], [[0.2, 1]]), [8 / 13, "#NUM!"]),
    (("IDS_NPV", 0.1, 5 / 90, 0.2), 85 / 87),
    (
        ("IDS_ACTION", B0, [[0.001, 0.5, 0.999, "x"]], [[0.1, 0.1, 0.9, 0.1]], 1000),
        ["follow_alarms", "ignore_all", "invert", "#VALUE!"],
    ),
    (
        ("IDS_METRICS", [[8], [0]], 2, [[5], [0]], 85, None, [["Precision", "TPR"]]),
        [[8 / 13, 0.8], ["#NUM!", 0]],
    ),
    (
        ("IDS_METRICS", 3, 1, 1, 3, 2),
        [
            ["accuracy", 0.75],
            ["precision", 0.75],
            ["tpr", 0.75],
            ["fpr", 0.25],
            ["f1", 0.75],
            ["f2", 0.75],
            ["mcc", 0.5],
            ["nullity_rate", 0.2],
        ],
    ),
    (("IDS_METRICS", 8.5, 2, 5, 85), "#NUM!"),
    (("IDS_CURVE", "Weibull", 0.0003, 0.6909, 65625.64, 1.19), 0.68069878),
    (
        ("IDS_CURVE", [["binormal", "weibull", "cubic"]], 0.001, 2, 0.8),
        [norm.cdf(2 + 0.8 * norm.ppf(0.001)), "#NUM!", "#VALUE!"],
    ),
    (
        ("IDS_ROC", LABELS, SCORES),
        [["threshold", "alpha", "detection"], [0.8, 0, 0.5], [0.35, 0.5, 1]],
    ),
    (("IDS_AUC", LABELS, SCORES), 0.75),
    (("IDS_AUC", LABELS, SCORES, False), 0.25),
    (("IDS_AUC", LABELS, SCORES, None, True), [0.75, 0.75 - norm.ppf(0.975) * 0.125**0.5, 1]),
    (("IDS_AUC", LABELS, SCORES, None, None, 0.5), 0.25),
    (("IDS_AUC", [["atack"], [0]], [[1], [2]]), "#VALUE!"),
    (("IDS_AUC", [[1], [0]], [[1], [DIV0]]), "#DIV/0!"),
    (("IDS_AUC", [[1], [1]], [[1], [2]]), "#NUM!"),
    (
        ("IDS_OPTIMUM", B0, 1000, *ROC, [[3], [2], [1], [None]], 0.002),
        [
            ["point", "alpha", "gamma", "cid", "expected_cost", "threshold"],
            *(
                [name, a, g, exact.cid(B0, a, g), exact.expected_cost(B0, a, g, 1000), threshold]
                for name, a, g, threshold in [
                    ("max_capability", 0.001, 0.2, 2),
                    ("min_cost", 0.01, 0.01, 1),
                    ("recommended", 0.001, 0.2, 2),
                ]
            ),
        ],
    ),
    (("IDS_INTERVAL", [[18], [21]], 20), [[0.68301729, 0.98765147], ["#NUM!", "#NUM!"]]),
    (("IDS_INTERVAL", 0, 2000, "high"), 0.00149674490),
    (("IDS_LIMITS", 0, 0, 5, 85, B0, 1000), "#NUM!"),
    (
        ("IDS_BREAKEVEN", B0, 1e-5, 0.4, 0.002, [[0.05, 0.5]]),
        [0.00199 * (1 - B0) / 0.35 / B0, "#NUM!"],
    ),
    (("IDS_SAMPLESIZE", [[0.1, 100 / 660_000, 0.1]], [[None, 0, 0.2]]), [29, 19_771, "#NUM!"]),
    (("IDS_LIMITS", 18, 2, 0, 2000, B0, 1000), None),
]


@pytest.fixture(scope="module")
def through_xlwings():
    script = ROOT / "tests" / "windows.py"
    calls = json.dumps([call for call, _ in CALLS])
    return json.loads(
        subprocess.run(
            [sys.executable, script], input=calls, stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    )


def nearly(value):
    if isinstance(value, list):
        return [nearly(item) for item in value]
    return value if isinstance(value, str) else pytest.approx(value, rel=1e-8)


@pytest.mark.parametrize("index", range(len(CALLS) - 1), ids=[call[0] for call, _ in CALLS[:-1]])
def test_call(through_xlwings, index):
    assert through_xlwings["results"][index] == nearly(CALLS[index][1])


def test_limits_of_a_test(through_xlwings):
    _, alpha, gamma, cid, cost = through_xlwings["results"][-1]
    assert alpha == nearly(["alpha", 0, 0, 0.0014967449])
    assert gamma == nearly(["gamma", 0.1, 0.0123485272, 0.316982714])
    assert cid[2] < cid[1] == pytest.approx(0.878355407501)
    assert cost[3] == pytest.approx(
        0.00652 + np.hypot((1 - B0) * alpha[3], 1000 * B0 * (gamma[3] - 0.1))
    )


def test_every_function_is_called_and_has_help(through_xlwings):
    assert set(through_xlwings["helps"]) == {call[0] for call, _ in CALLS}
    for texts in through_xlwings["helps"].values():
        assert all(8 < len(text) <= 255 and "Positional" not in text for text in texts)


def test_our_wrappers_call_python_as_xlwings_own_do(through_xlwings):
    def calls(source):
        heads = re.findall(r"(?m)^Function (\w+\(.*\))", source)
        return sorted(heads), sorted(re.findall(r"XLPy\.CallUDF\(.*Application\.Caller\)", source))

    assert calls(vba.wrappers()) == calls(through_xlwings["wrappers"])
    assert len(calls(vba.wrappers())[1]) == len(through_xlwings["helps"])


def test_the_module_imports_without_the_reports_libraries():
    heavy = ["weasyprint", "polars", "pydantic", "jinja2", "openpyxl", "xlsxwriter", "scipy.stats"]
    code = (
        "import sys, xlwings; before = set(sys.modules); import sidesxl.udfs; "
        f"print((set(sys.modules) - before) & set({heavy}))"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, check=True
        ).stdout
        == "set()\n"
    )
