"""Threats, blocks, late alerts, campaigns and a detector that stays, live in the workbook."""

from dataclasses import astuple
from math import inf, isnan

import numpy as np
import pytest

import sidesxl
from sidesxl.excel.workbook.build import build_workbook
from sidesxl.present import sentences
from sidesxl.rules.business_case import NEVER

from books import (
    Shown,
    calculated_with,
    defined_names,
    edited,
    error_cells,
    example_book,
    needs_libreoffice,
    position,
    recalculated_by_libreoffice,
    typed,
)
from logs import DAY, HOUR, at
from studies import BANK, write_study, write_table

FORTY = [f"Test {n}" for n in range(1, 41)]
STORM = [31, 28, 35, 22, 30, 12, 10, 33, 2000, 36, 27, 31, 11, 13]
TECHNIQUES = ("T1003.001", "t1059", "T1566.002, T1204", "LSASS Memory", "T1486", "T1041", "")
KINDS = ("Ransomware", "Data theft", "Account takeover")


def counted(price, **trial):
    return {"trial": {"tried": 40, "false_alarms": 4900, "days": 14} | trial, "annual_price": price}


def sheet(price, outcomes, a_day=10, **more):
    trial = {"outcomes": outcomes, "false_alarms": 14 * a_day, "days": 14} | more
    return {"trial": trial, "annual_price": price}


def catching(first, last, price):
    outcomes = ["detected" if first <= n <= last else "missed" for n in range(1, 41)]
    return sheet(price, outcomes, attacks=FORTY)


def at_the_hospital(price, *caught):
    outcomes = ["detected" if n < each else "missed" for each in caught for n in range(12)]
    return sheet(price, outcomes, attacks=FORTY[:36], categories=np.repeat(KINDS, 12).tolist())


CAMPAIGNS = {
    "attacks": [f"Step {n}" for n in range(60)],
    "categories": ["Initial Access", "Impact"] * 30,
    "incidents": [f"Campaign {n // 2}" for n in range(60)],
}
THREATS = [
    {"name": name, "attacks_per_year": attacks, "miss_cost": cost}
    for name, attacks, cost in zip(KINDS, (0.1, 0.2, 2), (8e6, 1.5e6, 5e4), strict=True)
]
BY_HAND = {
    "the bank": (
        {
            "Blocks all": counted(400_000, caught=40, blocked=40),
            "Blocks 37": counted(400_000, caught=37, blocked=37),
            "Storm": counted(250_000, caught=36, false_alarms=STORM),
            "Too late": sheet(60_000, ["missed", "detected"] * 30, 5, **CAMPAIGNS),
        },
        BANK,
        {},
        [1_217_600, 1_607_600, 1_286_835, 4_251_938],
    ),
    "the EDR stays": (
        {
            "EDR": catching(1, 28, 100_000) | {"stays": True},
            "Twin": catching(1, 32, 150_000),
            "Other": catching(21, 40, 150_000),
        },
        BANK,
        {},
        [1_723_875, 1_417_750, 377_750],
    ),
    "the hospital": (
        {"Norvik": at_the_hospital(95_000, 2, 12, 12), "Halcyon": at_the_hospital(12e4, 12, 6, 4)},
        {"false_alarm_cost": 16},
        {"threat": THREATS},
        [820_067, 395_067],
    ),
}
"""Studies with the cost of each detector, worked out by hand."""


def random_trials(seed):
    """One red team's sheet. Each bit of the seed turns one part of the model on."""
    random, size, vendors = np.random.default_rng(seed), 48, 3
    threats, stays, campaigns, ranges = (seed >> bit & 1 for bit in range(4))
    described = {
        "attacks": [f"Test {n}" for n in random.integers(0, 4 * size, size)],
        "categories": random.choice([*KINDS, "", "Exfiltration"], size).tolist(),
        "techniques": random.choice(TECHNIQUES, size).tolist(),
    }
    if campaigns:
        described["incidents"] = [f"C{n}" if n < 14 else "" for n in random.integers(0, 20, size)]
    detectors, words = {}, ["Blocked", "detected", "Late", "missed", "not run"]
    for number in range(vendors):
        odds = random.dirichlet([2, 6, 1, 3, 0.3])
        trial = described | {"outcomes": random.choice(words, size, p=odds).tolist()}
        if number != 1:
            trial["delays"] = [int(n) if n < 110 else "" for n in random.integers(1, 130, size)]
        daily = random.poisson(random.gamma(1, 45, 14)).tolist()
        as_a_total = {"false_alarms": sum(daily), "days": 14}
        trial |= as_a_total if (number + seed // 2) % 4 == 2 else {"false_alarms": daily}
        trial |= {"false_blocks": int(random.integers(0, 4))} if number != seed % 3 else {}
        price = int(random.integers(50, 300)) * 1000
        detectors[f"Vendor {number}"] = {"trial": trial, "annual_price": price, "setup_cost": 4e4}
    detectors["Vendor 0"] |= {"stays": True} if stays else {}
    detectors["Vendor 1"] |= {"incumbent": True} if seed % 3 == 0 else {}
    environment = BANK | {"false_block_cost": 2000, "contract_years": 3, "discount_rate": 0.05}
    top = {"policy": {"min_category_detection": "ransomware = 65%; Exfiltration=0,5; * = 0.1"}}
    if threats:
        del environment["attacks_per_year"], environment["miss_cost"]
        environment |= {"caught_cost": 5000, "late_saves": 0.35, "in_time_minutes": 45}
        top["threat"] = [
            THREATS[0] | {"tests": ["ransomware", "Impact"]},
            {"name": "Data theft", "attacks_per_year": 0.4, "loss_range": [2e5, 5e6]},
            THREATS[2] | {"name": "Fraud"},
        ]
    if ranges:
        top["ranges"] = {"late_saves": [0.1, 0.6], "attacks_per_year": [1, 4]}
        top["policy"] = {"max_seconds_to_detect": 5400}
    return detectors, environment, top


STUDIES = {name: study[:3] for name, study in BY_HAND.items()} | {
    f"random {seed}": random_trials(seed) for seed in (1, 2, 12, 15)
}
STUDIES["nothing adds"] = (
    {"EDR": catching(1, 28, 100_000) | {"stays": True}, "Same": catching(1, 28, 900_000)},
    BANK,
    {},
)
STUDIES["no false alarms"] = (
    {"Tested": counted(1e5, caught=30, late=5), "Public": {"trial": {"caught": 38, "tried": 40}}},
    BANK,
    {},
)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return {
        name: sidesxl.evaluate(sidesxl.load_study(write_study(folder, *study[:2], **study[2])))
        for name, study in STUDIES.items()
    }


def changes_for(name):
    detectors, environment, top = STUDIES[name]
    return typed(detectors, environment, **top)


def costs_in(shown, detectors):
    top, column = position(shown.cells["Ranking"], "Cost a year, as judged")
    return [shown.cells["Ranking"][top + 2 + n, column] for n in range(detectors)]


def assert_is_pythons(shown, result):
    """The verdict, and every figure of the workings that a printed page may show."""

    def under(sheet, heading, rows):
        cells = shown.cells[sheet]
        top, column = max(place for place in cells if cells[place] == heading)
        return [cells.get((top + 1 + row, column)) for row in rows]

    def beside(label):
        return shown.cells["Verdict"].get((position(shown.cells["Verdict"], label)[0], 2))

    def near(wanted):
        return pytest.approx(list(wanted), rel=1e-7, abs=1e-9)

    assert shown["verdict"] == sentences.verdict(result)
    assert shown["verdict_outcome"] == result.verdict.outcome
    options = range(1, len(result.detectors) + 1)
    standings = [detector.standing for detector in result.detectors]
    stopped = under("Ranking", "Share of the loss stopped, as judged", options)
    assert stopped == near(each.stopped for each in standings)
    weakest = [each.weakest_kind and each.weakest_kind.category for each in standings]
    if all(detector.trial for detector in result.study.detectors):
        assert under("Given", "Its weakest kind", options) == weakest
    limits = under("Ranking", "Limit that it breaks", options)
    assert list(map(bool, limits)) == [bool(each.broken_limits) for each in standings]
    assert beside("Attacks a year that get through today") == pytest.approx(
        result.today.attacks_through
    )
    if result.study.is_on_detection_alone:
        return
    assert shown["verdict_advice"] in (*sentences.advice(result), "")
    costs = under("Ranking", "Cost a year, as judged", options)
    assert costs == near(each.money.total for each in standings)
    for end, word in enumerate(("least", "most")):
        found = under("Ranking", f"Cost a year, at the {word}", options)
        assert found == near(each.annual_interval[end] for each in standings)
    for pair in result.comparisons:
        a, b = (1 + [d.name for d in result.detectors].index(name) for name in (pair.a, pair.b))
        cells = shown.cells["Margins"]
        top = position(cells, "The most that the first may cost above the second")[0] + 2
        assert [-cells[top + b, 2 + a], cells[top + a, 2 + b]] == near(pair.interval)
    if not isnan(result.verdict.worst_regret):
        assert beside("Worst regret, ranges included") == pytest.approx(result.verdict.worst_regret)
    headings = ("Set-up against today", "Extra price a year", "Extra work a year")
    headings += ("Loss avoided a year", "Present value against today", "Years to pay back")
    cases = zip(*(under("Ranking", heading, options) for heading in headings), strict=True)
    for case, standing in zip(cases, standings, strict=True):
        found = [inf if figure == NEVER else figure for figure in case if figure is not None]
        assert found == near(astuple(standing.business_case) if standing.business_case else ())
    for option, detector in enumerate((result.no_detector, *result.detectors)):
        rows = range(8 * option, 8 * option + len(detector.threats))
        headings = ("Its own tests", "Of those, caught", "Share stopped", "Cost a year")
        for field, heading in enumerate(headings, 1):
            assert under("Pairs", heading, rows) == near(
                astuple(t)[field] for t in detector.threats
            )


@pytest.mark.parametrize("name", ["the EDR stays", "random 1", "no false alarms"])
def test_the_template_follows_the_model(results, name):
    result, shown = results[name], calculated_with(changes_for(name))
    assert_is_pythons(shown, result)


@needs_libreoffice
def test_libreoffice_follows_the_model(results):
    books = recalculated_by_libreoffice(*(edited(example_book(), changes_for(n)) for n in STUDIES))
    for (name, result), content in zip(results.items(), books, strict=True):
        assert error_cells(content, but="Functions") == [], name
        assert_is_pythons(shown := Shown.of(content), result)
        if name in BY_HAND:
            wanted = BY_HAND[name][3]
            assert costs_in(shown, len(wanted)) == pytest.approx(wanted, rel=1e-3)


@pytest.mark.parametrize(
    ("kinds", "outcomes", "minutes", "weakest"),
    [
        ("Execution Discovery Persistence", "detected missed detected", [5, "", 5], "Execution"),
        ("Execution Discovery Persistence", "detected missed detected", [90, "", 5], "Discovery"),
        ("Persistence Exfiltration Impact", "missed detected missed", ["", 5, ""], "Persistence"),
    ],
)
def test_only_a_catch_in_time_excuses_a_later_miss(judge, kinds, outcomes, minutes, weakest):
    campaigns = {
        "attacks": FORTY[:12],
        "categories": kinds.split() * 4,
        "incidents": [f"Campaign {n // 3}" for n in range(12)],
        "delays": minutes * 4,
    }
    detectors = {"Acme": sheet(1e5, outcomes.split() * 4, **campaigns)}
    result = judge(detectors, BANK)
    assert result.detectors[0].standing.weakest_kind.category == weakest
    assert_is_pythons(calculated_with(typed(detectors, BANK)), result)


PASTED = [
    ["Tester", "Test case", "Threat type", "Acme", "Bolt"],
    ["", "2. Initial Access (TA0001)"],
    ["Sam", "Phishing", "Fraud", "Alert – High", "Blocked"],
    ["Sam", "Macro", "Fraud", "No alert", "Late"],
    ["", "Second week"],
    ["Tester", "Test case", "Threat type", "Acme", "Bolt"],
    ["Sam", "Nobody saw this", "Fraud"],
    ["Sam", "Count", "Ransomware", "Detected", "n/a"],
    ["", "Total caught", "", 2, "2 of 3"],
]


def test_a_paste_counts_as_its_file_does_and_says_what_was_read(judge, tmp_path):
    noise = {"false_alarms": 9, "days": 7}
    detectors = {name: {"trial": noise} for name in ("Acme", "Bolt")}
    changes = typed(detectors, BANK | {"caught_words": "Alert - High"})
    changes["Attacks"] = {
        (r, c): v or None for r, row in enumerate(PASTED, 5) for c, v in enumerate(row, 1)
    }
    lines = (",".join(map(str, [*row, "", "", ""][:5])) for row in PASTED)
    (tmp_path / "red.csv").write_text("\n".join(lines), "utf-8")
    keys = noise | {"file": "red.csv", "category": "Threat type", "caught_words": ["Alert - High"]}
    result = judge({name: {"trial": keys} for name in detectors}, BANK)
    assert [(d.counts["tp"], d.tested.attacks) for d in result.detectors] == [(2, 4), (2, 3)]
    shown = calculated_with(changes)
    assert_is_pythons(shown, result)
    assert shown.cells["Attacks"][4, 1] == (
        "Read: Test case as the attack, Threat type as the category, Acme, Bolt. Not read: Tester."
    )
    assert shown.cells["Detection"][4, 1].endswith("Set aside as no attack: 4 rows.")
    (tmp_path / "study.xlsx").write_bytes(edited(example_book(), changes, strip=False))
    read = sidesxl.evaluate(sidesxl.load_study(tmp_path / "study.xlsx"))
    assert [d.standing for d in read.detectors] == [d.standing for d in result.detectors]


@needs_libreoffice
def test_logs_stay_live_with_threats_and_busy_days(judge, tmp_path):
    starts = np.arange(24) * 13 * HOUR + HOUR
    write_table(
        tmp_path / "windows.csv",
        name=FORTY[:24],
        kind=KINDS * 8,
        host=["target"] * 24,
        start=[*map(at, starts)],
        end=[*map(at, starts + 600)],
    )
    random = np.random.default_rng(5)
    for name, caught, storm in (("a", starts[:17], 300), ("b", starts[5:], 0)):
        noise = [*random.uniform(0, 14 * DAY, 200), *random.uniform(3 * DAY, 4 * DAY, storm)]
        hosts = ["target"] * len(caught) + [f"pc{n}" for n in range(len(noise))]
        times = map(at, [*(caught + 60), *noise])
        rules = [f"rule {n}" for n in range(len(hosts))]
        write_table(tmp_path / f"{name}.csv", time=[*times], host=hosts, rule=rules)
    truth = {"windows": "windows.csv", "category": "kind", "start": at(0), "end": at(14 * DAY)}

    def result(stays, capacity=100, ransomware=0.1, least="Ransomware = 10%"):
        logs = {n: {"alerts": {"file": f"{n}.csv", "format": "table"}} for n in "ab"}
        logs["a"] |= {"stays": stays, "annual_price": 5e4}
        logs["b"] |= {"annual_price": 9e4}
        return judge(
            logs,
            {"false_alarm_cost": 16, "max_alerts_per_day": capacity},
            truth=truth,
            threat=[THREATS[0] | {"attacks_per_year": ransomware}, *THREATS[1:]],
            policy={"min_category_detection": least},
        )

    apart, kept = (build_workbook(result(stays), tmp_path) for stays in (False, True))
    assert_is_pythons(Shown.of(kept), result(True))
    cells, names = Shown.of(apart).cells, defined_names(apart)
    top, column = position(cells["Environment"], "Its attacks a year")
    capacity, least = (names[n] for n in ("max_alerts_per_day", "policy_min_category_detection"))
    edits = [
        {capacity[0]: {capacity[1]: 20}, least[0]: {least[1]: "Ransomware = 76%"}},
        {"Environment": {(top + 1, column): 0.5}},
        {"Environment": {(top + 1, 1): "Fraud"}},
    ]
    busier, oftener, renamed = map(
        Shown.of, recalculated_by_libreoffice(*(edited(apart, edit) for edit in edits))
    )
    assert_is_pythons(busier, result(False, 20, least="Ransomware = 76%"))
    wanted = [d.standing.money.total for d in result(False, ransomware=0.5).detectors]
    assert costs_in(oftener, 2) == pytest.approx(wanted)
    assert oftener["verdict_status"].startswith("Provisional")
    assert renamed["verdict"].startswith("The files were read for other inputs.")


def test_the_reports_workbook_is_the_same_study(results, tmp_path):
    result = results["random 15"]
    (tmp_path / "report.xlsx").write_bytes(content := build_workbook(result, tmp_path))
    assert_is_pythons(Shown.of(content), result)
    again = sidesxl.evaluate(sidesxl.load_study(tmp_path / "report.xlsx"))
    assert again.to_dict() | {"inputs": None} == result.to_dict() | {"inputs": None}
