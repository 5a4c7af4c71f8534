"""Alerts whose activity is a span, routine rules, floods, and the tests that are not judged."""

import numpy as np
import pytest

from logs import DAY, HOUR, at, trail_of

SPAN = {"columns": {"raised": "raised", "last_activity": "last"}}


@pytest.mark.parametrize("seed", range(6))
def test_a_span_matches_what_it_overlaps_if_it_was_raised_after_the_start(tmp_path, seed):
    random = np.random.default_rng(seed)
    starts = np.arange(1, 9) * 3 * DAY + random.integers(0, 9 * HOUR, 8)
    victims = random.choice(["a", "b"], 8)
    first = random.integers(0, 28 * DAY, 70)
    last = first + random.choice([0, HOUR, DAY], 70)
    raised = np.where(random.random(70) < 0.7, last + 300, first + 60)
    hosts = random.choice(["a", "b", "c"], 70)
    alerts = {"time": first, "last": [*map(at, last)], "raised": [*map(at, raised)], "host": hosts}
    windows = {"start": starts, "end": starts + 300, "victim": victims}
    trail = trail_of(tmp_path, alerts, windows, **SPAN)
    assert {*trail.sightings.attack} == {
        attack
        for attack, (start, victim) in enumerate(zip(starts, victims, strict=True))
        if ((hosts == victim) & (first <= start + 1200) & (last >= start) & (raised >= start)).any()
    }


def test_a_long_span_is_as_lucky_on_other_days(tmp_path):
    days = np.arange(30) * DAY
    ends = [*map(at, days + DAY - 1)]
    alerts = {"time": days, "last": ends, "raised": ends}
    trail = trail_of(tmp_path, alerts, {"start": [9.5 * DAY], "end": [9.51 * DAY]}, 30, **SPAN)
    assert (trail.sightings.attack.tolist(), trail.controls.score.tolist()) == ([0], [1] * 28)


def test_an_incident_that_ran_on_over_a_second_test_leaves_it_in_doubt(tmp_path):
    alerts = {"time": [DAY + 60], "last": [at(DAY + 2000)], "raised": [at(DAY + 180)]}
    windows = {"start": [DAY, DAY + 1800], "end": [DAY + 300, DAY + 2100]}
    trail = trail_of(tmp_path, alerts, windows, **SPAN)
    assert (trail.sightings.attack.tolist(), trail.in_doubt.tolist()) == ([0], [-np.inf, 1])
