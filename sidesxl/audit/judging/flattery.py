"""Runs that make detection look better than it is: lucky catches, and reruns of a miss."""

from collections import Counter, defaultdict
from dataclasses import replace
from statistics import median

from sidesxl.audit.judging.findings import LIKELY_LUCK
from sidesxl.audit.judging.rolling import RollingRecord
from sidesxl.audit.record import AttackTest

_MOST_GROWTH = 1.25
"""A month of five weeks may follow one of four."""


def with_luck_in_doubt(record: RollingRecord) -> RollingRecord:
    """The record, in which a catch that luck would probably have given is a miss in doubt.

    The correction for luck uses its mean, which is too little for a few tests with long windows.
    Where luck is likely throughout, the mean serves.
    """
    if record.since(record.period).luck.value >= LIKELY_LUCK:
        return record

    def doubted(run: AttackTest) -> AttackTest:
        if run.luck < LIKELY_LUCK:
            return run
        return replace(run, caught=0, luck=0, in_doubt=run.in_doubt or bool(run.caught))

    return replace(record, tests=tuple((when, doubted(run)) for when, run in record.tests))


def lucky_catches(record: RollingRecord) -> int:
    """How many of this period's catches are in doubt for that reason."""
    then, now = (each.since(record.period) for each in (record, with_luck_in_doubt(record)))
    return then.caught - now.caught


def reruns(record: RollingRecord) -> list[tuple[list[AttackTest], list[AttackTest]]]:
    """The usual and the extra runs of each test whose extra runs in this period raised its result.

    A test usually runs as often as in the period before, or if it is new, as the others do.
    """
    start, runs = record.period.bounds(record.zone)[0], defaultdict(list)
    for when, run in sorted(record.tests, key=lambda entry: (entry[0], entry[1].caught)):
        if when >= start and run.attacks == 1:
            runs[run.label].append(run)
    before = Counter(run.label for run in record.since(record.period.previous).runs)
    before -= Counter(run.label for run in record.since(record.period).runs)
    growth = median([len(own) / before[k] for k, own in runs.items() if before[k]] or [1])
    typical, found = median([len(own) for own in runs.values()] or [1]), []
    for label, own in runs.items():
        due = max(round(before[label] * min(growth, _MOST_GROWTH) or typical), 1)
        usual, extra = own[:due], own[due:]
        if sum(run.caught for run in extra) * due > sum(run.caught for run in usual) * len(extra):
            found.append((usual, extra))
    return found
