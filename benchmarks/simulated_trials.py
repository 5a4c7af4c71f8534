"""Red teams' sheets and counts of false alarms whose true rates are known, for coverage.py."""

from pathlib import Path

import numpy as np

import sidesxl
from sidesxl.model.study import Source, Study, StudyKeys

AT_STAKE, A_DAY, ALARM, CAPACITY = 5_200_000, 30, 17.5, 128
TECHNIQUES = [f"T{number}" for number in range(1001, 1100)]


def judged(trials, stakes=(1,), **environment):
    threats = [
        {"name": f"Threat {number}", "attacks_per_year": 1, "miss_cost": AT_STAKE * share}
        for number, share in enumerate(np.divide(stakes, sum(stakes)).tolist())
    ]
    keys = StudyKeys(
        environment={"false_alarm_cost": ALARM} | environment,
        threat=threats,
        detector=[
            {"name": f"d{number}", "annual_price": 250_000, "trial": trial}
            for number, trial in enumerate(trials)
        ],
    )
    environment, source = keys.environment.facing(keys.threat), Source("simulated", "", 0, Path())
    parts = environment, keys.detector, keys.ranges, keys.report, source
    return sidesxl.evaluate(Study("", *parts, threats=keys.threat))


def true_cost(detection):
    return 250_000 + AT_STAKE * (1 - detection) + 365 * A_DAY * ALARM


def judged_sheet(random, detections, techniques, variants, likeness, stakes):
    """Outcomes within a technique correlate at `likeness`. Threats share the techniques evenly."""
    of_row = np.repeat(np.arange(techniques), variants)
    sheet = {
        "attacks": [f"Test {row}" for row in range(len(of_row))],
        "techniques": [TECHNIQUES[each] for each in of_row],
        "categories": [f"Threat {each % len(stakes)}" for each in of_row],
    }

    def trial(detection):
        size = 1 / max(likeness, 1e-9) - 1
        chances = random.beta(detection * size, (1 - detection) * size, techniques)[of_row]
        outcomes = np.where(random.random(len(of_row)) < chances, "caught", "missed").tolist()
        return sheet | {"outcomes": outcomes, "false_alarms": days_of(random, 14, 0.3).tolist()}

    return judged(map(trial, detections), stakes)


def days_of(random, days, spread, mean=A_DAY):
    return random.poisson(random.gamma(spread**-2, mean * spread**2, days))


def judged_count(random, days, spread, on_weekdays):
    """Daily counts from Monday to Friday, where weekends are a fifth as loud; or one total."""
    counts = days_of(random, days, spread, A_DAY * 7 / 5.4 if on_weekdays else A_DAY)
    alarms = counts.tolist() if on_weekdays else int(counts.sum())
    return judged([{"caught": 30, "tried": 40, "false_alarms": alarms, "days": days}])


def judged_busy_days(random, days, storms, blocked):
    """A detector that passes the capacity on a share of its days, and its true cost."""
    counts = np.where(random.random(100_000) < storms, 12, 1) * days_of(random, 100_000, 0.3)
    read = np.minimum(1, CAPACITY / np.maximum(counts, 1)).mean()
    stopped = 0.85 * (blocked + (1 - blocked) * read)
    truth = 250_000 + AT_STAKE * (1 - stopped) + 365 * ALARM * np.minimum(counts, CAPACITY).mean()
    caught = int(random.binomial(40, 0.85))
    trial = {"caught": caught, "blocked": int(random.binomial(caught, blocked)), "tried": 40}
    trial["false_alarms"] = counts[:days].tolist()
    return judged([trial], max_alerts_per_day=CAPACITY), truth
