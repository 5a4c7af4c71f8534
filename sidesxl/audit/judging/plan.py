"""An approved test plan, which is judged as it stands: it is no sample of other attacks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

from sidesxl.audit.judging.rolling import RollingRecord, Run
from sidesxl.audit.record import AttackTest, PlannedTest
from sidesxl.model.period import Period

_DAY = timedelta(1)


@dataclass(frozen=True)
class Plan:
    """The approved tests. A policy with no plan has an empty one, which is false."""

    tests: Sequence[PlannedTest] = ()

    def __bool__(self) -> bool:
        return bool(self.tests)

    @cached_property
    def _by_key(self) -> dict[str | None, list[PlannedTest]]:
        found = defaultdict[str | None, list[PlannedTest]](list)
        for test in self.tests:
            found[test.name].append(test)
            found[test.label].append(test)
        return found

    def row_of(self, run: AttackTest) -> PlannedTest | None:
        """The row with the run's name, unless each names another technique."""
        rows = [*self._by_key.get(run.label, ()), *self._by_key.get(run.name, ())]
        for row in sorted(rows, key=lambda row: row.technique != run.technique):
            own, planned = run.technique or "", row.technique or ""
            if own.startswith(planned) or planned.startswith(own):
                return row
        return None

    def counts(self, run: AttackTest) -> bool:
        """Whether a run bears on the limits. With no plan, every run does."""
        return not self or self.row_of(run) is not None

    def with_its_kinds(self, record: RollingRecord) -> RollingRecord:
        """The record, with each planned test under the kind of attack that the plan gives it."""

        def sorted_in(run: AttackTest) -> AttackTest:
            row = self.row_of(run)
            return replace(run, category=row.category or run.category or row.tactic) if row else run

        return replace(record, tests=tuple((t, sorted_in(run)) for t, run in record.tests))

    def runs_in(self, record: RollingRecord) -> dict[PlannedTest, list[Run]]:
        """Each planned test's runs, the earliest first."""
        found: dict[PlannedTest, list[Run]] = {row: [] for row in self.tests}
        for when, run in record.in_order:
            if row := self.row_of(run):
                found[row].append((when, run))
        return found

    def results(self, record: RollingRecord, oldest: float | None) -> dict[PlannedTest, list[Run]]:
        """Each planned test's runs in this period, or those of a period that may carry over."""
        start, end = record.period.bounds(record.zone)

        def standing(runs: list[Run]) -> list[Run]:
            if not runs or (runs[-1][0] < start and (end - runs[-1][0]) / _DAY > (oldest or 0)):
                return []
            last = Period.around(record.day_of(runs[-1][0]), record.period.every)
            began = last.bounds(record.zone)[0]
            return [(when, run) for when, run in runs if when >= began]

        return {row: standing(runs) for row, runs in self.runs_in(record).items()}

    def census(
        self,
        record: RollingRecord,
        oldest: float | None,
        left_out: Mapping[str, int],
        unjudged: Iterable[AttackTest],
    ) -> RollingRecord:
        """The record of the plan alone. `left_out` counts each test's skipped runs, as misses."""
        results, earlier = self.results(record, oldest), self.runs_in(record)
        if not (times := [when for runs in results.values() for when, _ in runs]):
            old = tuple(run for runs in earlier.values() for run in runs)
            return replace(record, tests=old, is_a_plan=True)
        tests, latest = [], max(times)
        unlogged = {self.row_of(test) for test in unjudged if test.in_a_gap}
        for row, runs in results.items():
            tests += [replace(run, label=row.label) for _, run in runs]
            last = earlier[row][-1][1] if earlier[row] else unrun(row)
            missed = AttackTest(row.label, None, 1, 0, 1, last.category, last.technique)
            tests += [missed] * left_out.get(last.label, 0 if runs or row in unlogged else 1)
        return replace(record, tests=tuple((latest, test) for test in tests), is_a_plan=True)


def unrun(row: PlannedTest) -> AttackTest:
    """A planned test that has never run, as one that was not caught."""
    return AttackTest(
        row.label, None, 1, 0, 1, row.category or row.tactic, row.technique, name=row.name
    )
