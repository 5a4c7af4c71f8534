"""Any mix of evidence and assumptions gives a result whose figures and words hold together."""

import json
import re
from itertools import pairwise

import numpy as np
import pytest

from sidesxl.model.strict_json import as_json
from sidesxl.pipeline import report_document

from studies import IDS1, counts, rates, scores, synthetic_events, trial, write_table


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def odd_study(random):
    environment = pick(
        random,
        {"attacks_per_year": pick(random, 0.05, 2, 300)},
        {"base_rate": pick(random, 1e-7, 1e-3)},
    )
    environment |= {"events_per_day": pick(random, 2000, 1e6)}
    environment |= pick(
        random,
        {"cost_ratio": pick(random, 3, 1e5)},
        {"miss_cost": pick(random, 500, 2.6e6), "false_alarm_cost": 17.5, "caught_cost": 100},
        {"loss_range": [1e4, 1e7], "minutes_per_alert": 15, "analyst_hourly_cost": 70},
    )
    environment |= pick(random, {}, {"max_alerts_per_day": pick(random, 1, 128)})
    evidence = [
        trial(34, 40, 1400, 14),
        trial(0, 0, 10, 3),
        trial(0, 40, 0, 30),
        trial(40, 40, 0, 0.5),
        trial(1, 1, 10**7, 1),
        {
            "trial": {
                "caught": 9,
                "tried": 12,
                "false_alarms": pick(random, [0, 0, 0, 0], [7], [1, 900, 2, 3]),
            }
        },
        {"trial": {"outcomes": ["n/a", "not run"], "false_alarms": 3, "days": 7}},
        {
            "trial": {
                "outcomes": ["yes", "", "no"] * 4,
                "attacks": list("abcdefghijkl"),
                "categories": ["x", "y", ""] * 4,
                "false_alarms": [3, 4, 5],
            }
        },
        counts(45, 5, 30, 99_970),
        counts(5, 1, 0, 0),
        counts(1, 9, 900, 100),
        rates(0, 1),
        rates(0.001, 0.1),
        {"curve": IDS1},
        scores(),
        scores("other"),
    ]
    price = pick(random, {}, {"annual_price": 0}, {"annual_price": 50_000})
    detectors = {f"d{n}": pick(random, *evidence) | price for n in range(random.integers(1, 5))}
    top = pick(
        random,
        {},
        {"policy": {"min_detection": 0.7, "max_false_alarms_per_day": 50}},
        {"ranges": {"events_per_day": [1000, 1e7]}},
    )
    return detectors, environment, top


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif hasattr(value, "shown"):
        yield from texts_in((value.title, value.note, value.shown()))
    elif isinstance(value, tuple | list):
        for item in value:
            yield from texts_in(item)
    elif hasattr(value, "__dataclass_fields__"):
        yield from texts_in(list(vars(value).values()))


@pytest.mark.parametrize("seed", range(40))
def test_figures_and_words_hold_together(judge, tmp_path, seed):
    labels, (score, other) = synthetic_events(seed, 40, 1500, [3, 0])
    write_table(tmp_path / "events.csv", label=labels, score=score, other=other)
    detectors, environment, top = odd_study(np.random.default_rng(seed))
    result = judge(detectors, environment, **top)
    verdict = json.loads(as_json(result.to_dict()))["verdict"]
    odd_words = [
        text
        for text in texts_in(report_document(result))
        if re.search(r"\b(nan|inf|None(?! pays| qualifies|$))\b|[{}]|n/a [a-z]", text)
    ]
    assert [text for text in odd_words if "outcomes [" not in text] == []

    known = [d for d in result.ranked if d.standing.expected_cost >= 0]
    for first, second in pairwise(known):
        if first.basis == second.basis:
            assert first.standing.saving_share >= second.standing.saving_share - 1e-6
        else:
            assert first.basis == "measured"
    for found in known:
        low, high = found.standing.interval
        assert not (
            low > found.standing.expected_cost * (1 + 1e-9)
            or high < found.standing.expected_cost * (1 - 1e-9)
        )
    if verdict["status"] == "clear":
        winner = result.detector(verdict["winner"])
        assert (winner.basis, winner.standing.pays, winner.standing.eligible) == (
            "measured",
            True,
            True,
        )
        assert winner is next(d for d in result.ranked if d.standing.eligible)
    if verdict["status"] == "none_pays":
        assert not any(d.standing.pays and d.standing.eligible for d in result.detectors)
