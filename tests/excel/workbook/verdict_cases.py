"""A study for each verdict and each kind of input, to hold the workbook against Python."""

import numpy as np

from sidesxl.model.codes import Outcome

from studies import (
    AWKWARD_NAMES,
    BANK,
    IDS1,
    MONEY,
    PAPER,
    counts,
    random_study,
    rates,
)

TRAFFIC = BANK | {"events_per_day": 1e6}


def trial(caught, tried, false_alarms, days, price, **more):
    counted = {"caught": caught, "tried": tried, "false_alarms": false_alarms, "days": days}
    return {"trial": counted, "annual_price": price, **more}


def red_team(seed, vendors, attacks, days=12):
    """One sheet with repeats, kinds, every sort of outcome, and daily counts."""
    random = np.random.default_rng(seed)
    names = [f"T{n}" for n in random.integers(0, attacks * 2, attacks)]
    kinds = random.choice(["Execution", "Persistence", "Discovery", ""], attacks).tolist()
    hardness, storms, detectors = random.random(attacks), random.gamma(4, 0.25, days), {}
    for number in range(vendors):
        is_caught = hardness + random.normal(0, 0.1, attacks) < random.uniform(0.5, 0.95)
        hits = random.choice(["Detected", "yes", "1", "BLOCKED "], attacks)
        misses = random.choice(["missed", "Not-detected", "", "Logged only", "n/a"], attacks)
        sheet = {"outcomes": np.where(is_caught, hits, misses).tolist(), "attacks": names}
        daily = random.poisson(random.uniform(10, 60) * storms[: days - (number == 2)]).tolist()
        detectors[f"Vendor {number}"] = {
            "trial": sheet | {"categories": kinds, "false_alarms": daily},
            "annual_price": int(random.integers(50, 300)) * 1000,
        }
    return detectors


def by_threat(ransomware, fraud, price):
    """It caught so many of ten tests of each threat. None is for tests that did not run."""
    outcomes = [
        "not run" if caught is None else "caught" if test < caught else "missed"
        for caught in (ransomware, fraud)
        for test in range(10)
    ]
    sheet = {"outcomes": outcomes, "categories": ["Ransomware"] * 10 + ["Fraud"] * 10}
    sheet["attacks"] = [f"Test {number}" for number in range(20)]
    return {"trial": sheet | {"false_alarms": [2] * 14}, "annual_price": price}


ANALYSTS = {"false_alarm_cost": 20}
THREATS = [
    {"name": "Ransomware", "attacks_per_year": 0.2, "miss_cost": 4e6},
    {"name": "Fraud", "attacks_per_year": 1.5, "miss_cost": 85e3},
]
GOOD, POOR = trial(190, 200, 900, 30, 100_000), trial(100, 200, 900, 30, 100_000)
LARGE = trial(16_000, 20_000, 900, 300, 100_000)
SAME_SHEET = {"outcomes": ["caught"] * 34 + ["missed"] * 6, "attacks": [f"A{n}" for n in range(40)]}
CASES = {
    "clear": (Outcome.CLEAR, {"A": GOOD, "B": POOR | {"incumbent": True}}, BANK, {}),
    "unsettled": (
        Outcome.UNSETTLED,
        {
            "A": trial(34, 40, 1400, 14, 250e3),
            "B": trial(30, 40, 420, 14, 140e3),
            "C": trial(37, 40, 4900, 14, 400e3),
        },
        BANK,
        {},
    ),
    "sampling": (
        Outcome.SAMPLING,
        {"A": trial(36, 40, 400, 14, 1e5), "B": trial(33, 40, 400, 14, 13e4)},
        BANK,
        {},
    ),
    "probably best": (
        Outcome.PROBABLY_BEST,
        {"A": trial(36, 40, 400, 14, 1e5), "B": trial(29, 40, 400, 14, 1e5, incumbent=True)},
        BANK,
        {},
    ),
    "untested threat": (
        Outcome.THREAT_UNTESTED,
        {"A": by_threat(8, 8, 9e4), "B": by_threat(None, 10, 8e4)},
        ANALYSTS,
        {"threat": THREATS},
    ),
    "one threat decides": (
        None,
        {"A": by_threat(10, 2, 9e4), "B": by_threat(7, 10, 8e4)},
        ANALYSTS,
        {"threat": THREATS},
    ),
    "tie": (Outcome.TIE, {"A": LARGE, "B": LARGE}, BANK, {}),
    "sampling by event": (
        Outcome.SAMPLING,
        {"A": counts(36, 4, 5, 1e5), "B": counts(32, 8, 5, 1e5)},
        PAPER,
        {},
    ),
    "few attacks": (
        Outcome.TOO_FEW_ATTACKS,
        {"A": trial(8, 10, 400, 14, 1e5), "B": trial(8, 10, 420, 14, 1e5)},
        BANK,
        {},
    ),
    "ranges": (
        Outcome.ASSUMPTIONS,
        {"A": trial(1900, 2000, 3000, 60, 900e3), "B": trial(1200, 2000, 300, 60, 50e3)},
        BANK,
        {"ranges": {"attacks_per_year": [0.5, 4], "analyst_hourly_cost": [50, 90]}},
    ),
    "days that drift far": (
        None,
        {
            "A": trial(190, 200, [10 + 4 * day for day in range(21)], 21, 1e5),
            "B": trial(188, 200, [70 - 3 * day for day in range(21)], 21, 1e5),
        },
        BANK,
        {},
    ),
    "none pays": (Outcome.NONE_PAYS, {"A": GOOD | {"annual_price": 9e6}}, BANK, {}),
    "none qualifies": (
        Outcome.NONE_QUALIFIES,
        {"A": POOR},
        BANK,
        {"policy": {"min_detection": 0.8}},
    ),
    "prices ignored": (
        Outcome.PRICES_IGNORED,
        {"A": rates(1e-4, 0.1, annual_price=5e7), "B": rates(1e-4, 0.2, annual_price=1000)},
        PAPER,
        {},
    ),
    "incomplete": (
        Outcome.INCOMPLETE,
        {"A": counts(450, 50, 30, 1e5), "B": counts(0, 0, 1, 1e5), "C": counts(50, 0, 0, 0)},
        PAPER,
        {},
    ),
    "winner but for a claim": (
        Outcome.WINNER_BUT_FOR_A_CLAIM,
        {"A": GOOD, "B": rates(1e-6, 0.01, annual_price=1e4)},
        TRAFFIC,
        {},
    ),
    "claim is cheaper": (
        Outcome.CLAIM_IS_CHEAPER,
        {"A": GOOD, "B": trial(189, 200, 900, 30, 1e5), "C": rates(1e-6, 0.01, annual_price=1e4)},
        TRAFFIC,
        {},
    ),
    "claims only": (
        Outcome.CLAIMS_ONLY,
        {"A": {"curve": IDS1}, "B": rates(0.999, 0.9), "C": rates(0.002, 0.3)},
        MONEY,
        {"ranges": {"miss_cost": [19_000, 21_000]}},
    ),
    "same attacks": (
        Outcome.CLEAR,
        {
            name: {
                "trial": SAME_SHEET | {"false_alarms": [30, 41, 28, 35, 33]},
                "annual_price": price,
            }
            for name, price in (("Dear", 600e3), ("Cheap", 100e3))
        },
        BANK,
        {},
    ),
    "a full sheet of attacks": (
        None,
        {
            name: {
                "trial": {
                    "outcomes": ["missed" if n % step == 0 else "detected" for n in range(500)],
                    "attacks": [f"Test {n}" for n in range(500)],
                    "categories": [f"Kind {n % 14}" for n in range(500)],
                    "false_alarms": 300,
                    "days": 14,
                }
            }
            for name, step in (("Fifth", 5), ("Ninth", 9))
        },
        BANK,
        {},
    ),
    "drifting days": (
        None,
        {
            "Rising": {
                "trial": SAME_SHEET | {"false_alarms": [9, 14, 12, 25, 31, 28, 44, 52, 47, 66]}
            },
            "Level": {
                "trial": SAME_SHEET | {"false_alarms": [30, 41, 28, 35, 33, 29, 45, 22, 38, 31]}
            },
        },
        BANK | {"miss_cost": 200_000},
        {},
    ),
    "red team": (None, red_team(1, 4, 120), BANK, {"policy": {"min_category_detection": 0.6}}),
    "contracts": (
        None,
        {"A": GOOD | {"setup_cost": 5e4, "price_escalation": 0.03}, "B": trial(20, 20, 0, 3, 3e5)},
        {
            "attacks_per_year": 3,
            "loss_range": [2e5, 5e6],
            "false_alarm_cost": 20,
            "caught_cost": 9000,
            "contract_years": 5,
        },
        {},
    ),
    "limits on settings": (
        None,
        {
            "A": {"curve": IDS1},
            "B": {"points": {"alpha": [1e-5, 1e-4, 1e-3], "detection": [0.4, 0.62, 0.9]}},
            "C": rates(1e-5, 0.5),
        },
        MONEY,
        {"policy": {"min_detection": 0.6, "max_false_alarms_per_day": 150}},
    ),
    "the paper's limits": (
        None,
        {
            "A": rates(1e-5, 0.4),
            "B": rates(1e-3, 0.02),
            "C": rates(1e-6, 0.8),
            "D": rates(1e-5, 0.6),
        },
        MONEY,
        {"policy": {"min_ppv": 0.2, "min_cid": 0.2, "max_annual_cost": 1.5e8}},
    ),
    "awkward": (
        None,
        dict(
            zip(
                AWKWARD_NAMES,
                [
                    *(rates(0.999, 0.9), counts(20, 0, 0, 200), rates(0, 1), {"curve": IDS1}),
                    {"curve": {"form": "power", "a": 1, "b": 2}},
                    {"points": {"alpha": [0, 0, 1], "detection": [0.2, 0.3, 1]}},
                    *(counts(45, 5, 30, 5e9), rates(0.3, 0.7)),
                ],
                strict=True,
            )
        ),
        PAPER,
        {},
    ),
    **{
        f"random {seed}": (None, *random_study(seed, size), {})
        for seed, size in ((1, 10), (2, 8), (3, 5), (7, 8))
    },
}
