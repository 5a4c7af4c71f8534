"""Do the 95% intervals cover the truth, and do identical detectors escape a clear verdict?

Run: python benchmarks/coverage.py [studies a scenario] [part of a trial's name].
Exits 1 if a target is missed.
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scipy.integrate import quad
from scipy.special import ndtr, ndtri

import sidesxl
from sidesxl.evaluation.study import evaluate_evidence
from sidesxl.model.evidence import Events, Evidence
from sidesxl.model.study import Source, Study, StudyKeys

import simulated_logs
import simulated_trials

BASE_RATE, COST_RATIO = 6.52e-5, 1000
LEAST_COVERAGE, MOST_FALSE_WINS, LEAST_POWER = 0.93, 0.05, 0.8
EVENTS_AN_INCIDENT = 10


def judged(detectors, events=()):
    environment = {"base_rate": BASE_RATE, "cost_ratio": COST_RATIO}
    keys = StudyKeys(environment=environment, detector=detectors)
    source = Source("simulated", "", 0, Path())
    study = Study("", keys.environment, keys.detector, keys.ranges, keys.report, source)
    return evaluate_evidence(study, Evidence(list(events)))


def counted(random, detectors, attacks, clean, alpha, gamma):
    errors = zip(
        *(random.binomial(n, p, detectors) for n, p in ((attacks, gamma), (clean, alpha))),
        strict=True,
    )
    counts = [
        {"tp": attacks - int(fn), "fn": int(fn), "fp": int(fp), "tn": clean - int(fp)}
        for fn, fp in errors
    ]
    return judged([{"name": f"d{i}", "counts": c} for i, c in enumerate(counts)])


def scored(random, detectors, attacks, clean, separation, correlation=0.0, clustered=False):
    """Clean scores are N(0, 1) and attack scores N(separation, 1)."""

    def noise(events):
        shared, own = random.normal(size=events), random.normal(size=(detectors, events))
        return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own

    hostile, incidents = noise(attacks), None
    if clustered:
        incidents = np.repeat(np.arange(attacks), EVENTS_AN_INCIDENT)
        hostile = np.sqrt(0.8) * hostile[:, incidents] + np.sqrt(0.2) * noise(len(incidents))
    names = tuple(f"d{i}" for i in range(detectors))
    events = Events(
        names, (hostile + separation, None), [(noise(clean), None)], np.zeros(detectors), incidents
    )
    return judged([{"name": n, "scores": {"file": "-", "column": n}} for n in names], (events,))


def covered(point, alpha, gamma):
    gamma, limits = min(gamma, 1 - alpha), point.intervals
    return {
        "alpha": within(alpha, limits.alpha),
        "gamma": within(gamma, limits.gamma),
        "C_ID": within(sidesxl.cid(BASE_RATE, alpha, gamma), limits.cid),
        "cost": within(
            sidesxl.expected_cost(BASE_RATE, alpha, gamma, COST_RATIO), limits.expected_cost
        ),
    }


def within(truth, interval):
    return interval[0] * (1 - 1e-9) <= truth <= interval[1] * (1 + 1e-9)


def counts_coverage(random, attacks, clean, alpha, gamma):
    (found,) = counted(random, 1, attacks, clean, alpha, gamma).detectors
    return covered(found.recommended, alpha, gamma)


def scores_coverage(random, attacks, clean, separation, clustered):
    (found,) = scored(random, 1, attacks, clean, separation, clustered=clustered).detectors
    hits = {}
    for label, point in (("", found.recommended), (" at highest C_ID", found.max_capability)):
        threshold = np.nan_to_num(point.threshold, nan=np.inf)
        each = covered(point, ndtr(-threshold), ndtr(threshold - separation))
        hits |= {name + label: hit for name, hit in each.items()}
    auc, true_auc = found.auc, ndtr(separation / 2**0.5)
    partial = quad(lambda alpha: ndtr(separation + ndtri(alpha)), 0, 0.01)[0] / 0.01
    return hits | {
        "AUC, cautious": within(true_auc, auc.cautious),
        "partial AUC": within(partial, auc.partial.interval),
        "AUC, DeLong (no target)": within(true_auc, (auc.low, auc.high)),
    }


def counts_false_win(random, *scenario):
    return {"clear": counted(random, *scenario).verdict.status == "clear"}


def scores_false_win(random, *scenario):
    return {"clear": scored(random, *scenario).verdict.status == "clear"}


def flattery(random, attacks, clean, separation):
    (found,) = scored(random, 1, attacks, clean, separation).detectors
    threshold, standing = found.recommended.threshold, found.standing
    true = COST_RATIO * BASE_RATE * ndtr(threshold - separation) + (1 - BASE_RATE) * ndtr(
        -threshold
    )
    costs = {
        "apparent": standing.expected_cost - standing.optimism,
        "corrected": standing.expected_cost,
        "true": true,
    }
    return {f"{name} (no target)": cost for name, cost in costs.items()}


def logs(random, kind):
    """A twin is counted as a false clear winner whenever it is separated from the other."""
    result = simulated_logs.judged_logs(
        random, (simulated_logs.LOGS | simulated_logs.BEYOND_A_MONTH)[kind]
    )
    first, twins, loud = result.detectors[0], *result.comparisons[:2]
    limits = first.recommended.intervals
    return {
        "false alarms": within(simulated_logs.A_DAY, limits.false_alarms_per_day),
        "detection": within(1 - simulated_logs.DETECTION, limits.gamma),
        "cost": within(
            simulated_logs.true_cost(simulated_logs.A_DAY), first.standing.annual_interval
        ),
        "clear": twins.cheaper is not None,
        "told apart": loud.cheaper == first.name,
    }


def logs_beyond_a_month(random, kind):
    return {f"{name} (no target)": value for name, value in logs(random, kind).items()}


def trials(random, techniques, variants, likeness, stakes):
    """Twins at 85%, and a third at 75%, on a sheet of clustered techniques and uneven threats."""
    shape = (techniques, variants, likeness, stakes)
    twins = simulated_trials.judged_sheet(random, (0.85, 0.85), *shape)
    unequal = simulated_trials.judged_sheet(random, (0.85, 0.75), *shape)
    first, gap = (
        twins.detectors[0],
        simulated_trials.true_cost(0.85) - simulated_trials.true_cost(0.75),
    )
    return {
        "detection": within(0.15, first.recommended.intervals.gamma),
        "cost": within(simulated_trials.true_cost(0.85), first.standing.annual_interval),
        "difference": within(gap, unequal.comparisons[0].interval),
        "clear": twins.verdict.status == "clear",
        "tie": unequal.verdict.reason == "tie",
    }


def short_counts(random, *scenario):
    found = simulated_trials.judged_count(random, *scenario).detectors[0]
    limits = found.recommended.intervals.false_alarms_per_day
    return {"false alarms of a short count": within(simulated_trials.A_DAY, limits)}


def busy_days(random, days, storms, blocked):
    found, truth = simulated_trials.judged_busy_days(random, days, storms, blocked)
    return {"cost": within(truth, found.detectors[0].standing.annual_interval)}


SCENARIOS = {
    trials: [
        *product([40], [1], [0], ((1,), (8, 3, 1), (50, 1))),
        *product([10], [8], (0.1, 0.5), ((1,), (8, 3, 1))),
        *product([60], [3], [0.36], ((1,), (50, 1))),
    ],
    short_counts: [(5, 0.3, True), (10, 0.3, True), (14, 1.0, False), (28, 1.0, False)],
    busy_days: list(product([28], (0.1, 0.3, 1.0), (0, 0.5))),
    counts_coverage: list(product((20, 50, 500), (2000, 100_000), (1e-4, 2e-3), (0.02, 0.14, 0.4))),
    scores_coverage: [
        *product((20, 50, 500), (2000, 20_000), (2.5, 4.0), [False]),
        *product((20, 50), [5000], (2.5, 4.0), [True]),
    ],
    counts_false_win: list(product((2, 3, 5), (20, 200, 5000), [100_000], [1e-3], [0.2])),
    scores_false_win: [
        *product((2, 5), (20, 200, 2000), [10_000], [3.0], (0.0, 0.9)),
        (3, 30, 10_000, 3.0, 0.5, True),
    ],
    flattery: [(30, 20_000, 3.5)],
    logs: [(kind,) for kind in simulated_logs.LOGS],
    logs_beyond_a_month: [(kind,) for kind in simulated_logs.BEYOND_A_MONTH],
}


def simulate(trial, scenario, studies):
    random = np.random.default_rng(list(repr(scenario).encode()))
    outcomes = [trial(random, *scenario) for _ in range(studies)]
    return {name: np.mean([outcome[name] for outcome in outcomes]) for name in outcomes[0]}


def misses_its_target(measure, least, most):
    if measure in ("clear", "tie"):
        return most > MOST_FALSE_WINS
    floors = {"told apart": LEAST_POWER, "false alarms of a short count": 0.9}
    return "no target" not in measure and least < floors.get(measure, LEAST_COVERAGE)


def main(studies, only):
    missed = False
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        runs = {
            trial: [pool.submit(simulate, trial, s, studies) for s in scenarios]
            for trial, scenarios in SCENARIOS.items()
            if only in trial.__name__
        }
        for trial, futures in runs.items():
            print(f"{trial.__name__}: {len(futures)} scenarios of {studies} studies")
            by_measure = defaultdict(list)
            for scenario, future in zip(SCENARIOS[trial], futures, strict=True):
                for name, value in future.result().items():
                    by_measure[name].append((value, scenario))
                if trial in (logs, logs_beyond_a_month, trials, short_counts, busy_days):
                    print(
                        f"  {scenario!s:36}",
                        *(f"{value:.3f}" for value in future.result().values()),
                    )
            for name, values in by_measure.items():
                (least, at_least), (most, at_most) = min(values), max(values)
                print(
                    f"  {name:26} {least:.4f} at {at_least} to {most:.4f} at {at_most}", flush=True
                )
                missed |= misses_its_target(name, least, most)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000, "".join(sys.argv[2:])))
