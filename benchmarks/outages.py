"""How often the gap rule finds an outage, and how often it invents one. All logs are synthetic.

Run as: python benchmarks/outages.py [RUNS]
"""

import sys

import numpy as np

from sidesxl.readers.periods.coverage import Pulse
from sidesxl.readers.periods.timeline import DAY, HOUR, Calendar, Spans

FIRST_WEEKDAY = 3
"""1 January 1970 was a Thursday."""


def at_hourly_rates(random, rates):
    hours = np.repeat(np.arange(len(rates)), random.poisson(rates))
    return hours + random.random(len(hours))


def steady(random, days, a_day):
    return at_hourly_rates(random, np.full(days * 24, a_day / 24))


def bursty(random, days, a_day):
    """Bursts of 10 alerts on average, each spread over about 20 minutes."""
    starts = steady(random, days, a_day / 10)
    times = np.repeat(starts, random.geometric(0.1, len(starts)))
    return times + random.exponential(1 / 3, len(times))


def uneven_days(random, days, a_day):
    """Each day has its own rate, with a coefficient of variation of 1.15."""
    daily = random.lognormal(-0.42, 0.92, days)
    return at_hourly_rates(random, np.repeat(daily, 24) * a_day / 24)


def office_hours(random, days, a_day):
    """Nine hours on five days a week. The weekend is Friday and Saturday in one log of four."""
    day, hour = np.divmod(np.arange(days * 24), 24)
    weekend = (4, 5) if days >= 14 and random.random() < 0.25 else (5, 6)
    is_open = ~np.isin((day + FIRST_WEEKDAY) % 7, weekend) & (hour >= 8) & (hour < 17)
    return at_hourly_rates(random, np.where(is_open, a_day / 9, a_day / 1000))


def storms(random, days, a_day):
    """A tenth of the rate as background, and every ten days a storm of 6 hours on average."""
    rates = np.full(days * 24, a_day / 240)
    for start in steady(random, days, 0.1).astype(int):
        rates[start : start + 1 + int(random.exponential(6))] += 20
    return at_hourly_rates(random, rates)


LOGS = (steady, bursty, uneven_days, office_hours, storms)


def gaps_in(hours, days):
    times = (hours[hours < days * 24] * HOUR).astype(np.int64)
    return Pulse(Calendar(0, days * DAY, "UTC", ""), times, times, Spans.of()).outages()


def invents_one(random, log, a_day, days):
    return len(gaps_in(log(random, days, a_day), days).starts) > 0


def finds_one(random, log, a_day, days_out):
    hours, start = log(random, 30, a_day), random.uniform(0, 30 - days_out) * 24
    gaps = gaps_in(hours[(hours < start) | (hours >= start + days_out * 24)], 30)
    ends = (np.array([start, start + days_out * 24]) * HOUR).astype(np.int64)
    return np.diff(gaps.free_clock(ends))[0] < 0.5 * days_out * DAY


def main(runs):
    trials = [(invents_one, days) for days in (7, 30, 92)] + [(finds_one, 7), (finds_one, 1)]
    print("log           a day   invented in 7, 30, 92 days   found in 30 days: a week, a day")
    for log in LOGS:
        for a_day in (0.2, 1, 3, 10, 40, 480):
            random = np.random.default_rng(1)
            shares = [
                np.mean([trial(random, log, a_day, days) for _ in range(runs)])
                for trial, days in trials
            ]
            print(f"{log.__name__:13}{a_day:6}", *(f"{share:10.1%}" for share in shares))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
