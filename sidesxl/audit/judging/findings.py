"""What broke. A test that is run again and again needs no interval to show that."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import chain, takewhile

import numpy as np
from scipy.special import pdtrc

from sidesxl.audit.judging.plan import Plan, unrun
from sidesxl.audit.judging.rolling import SPANS, RollingRecord, Run
from sidesxl.audit.judging.routine import PAUSE_DAYS, Routine
from sidesxl.audit.record import (
    AttackTest,
    Finding,
    Measurement,
    PastPeriod,
    PlannedTest,
    RuleDays,
    Tally,
)
from sidesxl.model.evidence import NO_CATEGORY
from sidesxl.model.period import Period
from sidesxl.model.policy import Exemption, FindingKind, Policy
from sidesxl.text.figures import counted, figure
from sidesxl.text.names import folded

FEWEST_MISSES = 3
LIKELY_LUCK = 0.5
RULE_MEMORY = timedelta(100)
"""For so long before a period, a report embeds the days on which each rule fired."""
_CHANCE_OF_MISSES, _CHANCE_OF_SILENCE = 0.02, 0.001
_FEWEST_AT_ONCE, _CHANCE_AT_ONCE = 3, 0.001
_SILENT_DAYS, _FEWEST_DAYS_FIRED, _DAYS_OF_A_HABIT = 7, 14, 56
_TIMES_THE_USUAL, _SPARE_INCIDENTS = 4, 10


@dataclass(frozen=True)
class Finder:
    """Looks for findings in one detector's record."""

    policy: Policy
    plan: Plan
    record: RollingRecord
    measured: Sequence[tuple[Period, Measurement]]
    """Each period's measurement, ending with this one's."""
    history: Sequence[PastPeriod]

    def findings(self, is_usable: bool) -> list[Finding]:
        """Those of the last report that are not put right, and any that usable evidence opens."""
        last = next((past for past in reversed(self.history) if past.grades), None)
        kept = {
            (each.kind, folded(each.key)): each
            for each in (last.findings if last else ())
            if each.detector == self._now.name and not (is_usable and self._is_put_right(each))
        }
        lost = chain(self._lost_tests(), *map(self._lost_at_once, range(1, FEWEST_MISSES)))
        of_tests = chain(self._blind_kinds(), lost, self._unconfirmed())
        others = chain(self._real_incidents(), self._not_run(), self._silent_rules())
        for new in chain(of_tests, others) if is_usable else ():
            old = kept.get((new.kind, folded(new.key)), new)
            kept[new.kind, folded(new.key)] = replace(new, since=min(old.since, new.since))
        return sorted(
            kept.values(), key=lambda f: (list(FindingKind).index(f.kind), f.since, f.subject)
        )

    def taken_as_missed(self, still_open: Sequence[Finding]) -> list[AttackTest]:
        """A miss for each time that a test was left out whose last run was missed.

        Leaving a test out must not help more than running it.
        """
        missed = []
        for label in (each.key for each in still_open if each.kind is FindingKind.NOT_RUN):
            for when, last in self.record.by_test.get(label, [])[-1:]:
                if not last.caught:
                    times = len(self.left_out.get(label, ())) or int(not self._is_now(when))
                    missed += [replace(last, at=None)] * times
        return missed

    @property
    def _now(self) -> Measurement:
        return self.measured[-1][1]

    @cached_property
    def _start(self) -> datetime:
        return self.record.period.bounds(self.record.zone)[0]

    def _is_now(self, when: datetime) -> bool:
        return when >= self._start

    def _is_put_right(self, finding: Finding) -> bool:
        match finding.kind:
            case FindingKind.SILENT_RULE:
                return any(rule.label == finding.key for rule in self._now.rule_days)
            case FindingKind.REAL_INCIDENTS:
                count = self._now.false_alarms
                is_known = count and count.real_incidents is not None and self._usual_incidents
                return bool(is_known) and not any(self._real_incidents())
            case FindingKind.BLIND_KIND:
                return any(
                    tally.caught and self._is_now(when)
                    for when, tally in self._kinds[folded(finding.key)]
                )
        own = [run for when, run in self.record.by_test.get(finding.key, ()) if self._is_now(when)]
        if self.plan and finding.kind is FindingKind.NOT_RUN:
            if not (row := self._planned.get(finding.key)):
                return True
            own = [run for when, run in self.plan.runs_in(self.record)[row] if self._is_now(when)]
        return any(run.caught and not run.is_unconfirmed and _is_telling(run) for run in own)

    @cached_property
    def _planned(self) -> dict[str, PlannedTest]:
        """The plan's rows, by their own labels and by those of their runs."""
        rows = {label: self.plan.row_of(runs[-1][1]) for label, runs in self.record.by_test.items()}
        return {row.label: row for row in self.plan.tests} | {k: r for k, r in rows.items() if r}

    @cached_property
    def _kinds(self) -> dict[str, list[tuple[datetime, Tally]]]:
        """By kind of attack, the outcomes that tell anything, the earliest first."""
        found = defaultdict(list)
        for when, run in self.record.in_order:
            own = {run.category: Tally(run.attacks, run.caught, 1)} if run.category else {}
            for kind, tally in (own | run.by_category).items() if _is_telling(run) else ():
                found[folded(kind)].append((when, tally))
        return found

    def _of_a_test(self, kind: FindingKind, run: AttackTest, since: date, cause: str) -> Finding:
        subject = f"{run.technique}, test {run.label}" if run.technique else f"Test {run.label}"
        return Finding(kind, subject, since, self._now.name, run.label, cause, run.category)

    def _blind_kinds(self) -> Iterator[Finding]:
        for kind in self.record.since(self.record.period).categories:
            runs = self._kinds[folded(kind)]
            own = [tally for when, tally in runs if self._is_now(when)]
            missed = list(takewhile(lambda entry: not entry[1].caught, reversed(runs)))
            tried = sum(tally.attacks for tally in own)
            if (
                tried >= FEWEST_MISSES
                and len(own) <= len(missed) < len(runs)
                and kind != NO_CATEGORY
            ):
                earlier = [tally for _, tally in runs[: -len(missed)]]
                cause = (
                    f"All {sum(t.attacks for _, t in missed):,} runs since then were missed. "
                    f"Before, {sum(t.caught for t in earlier):,} of "
                    f"{sum(t.attacks for t in earlier):,} were caught."
                )
                since = self.record.day_of(missed[-1][0])
                yield Finding(
                    FindingKind.BLIND_KIND, kind, since, self._now.name, kind, cause, category=kind
                )

    @cached_property
    def _telling_runs(self) -> list[list[Run]]:
        """The runs that tell anything, of each test that has one in this period."""
        tests = ([r for r in runs if _is_telling(r[1])] for runs in self.record.by_test.values())
        return [runs for runs in tests if runs and self._is_now(runs[-1][0])]

    def _lost_tests(self) -> Iterator[Finding]:
        for runs in self._telling_runs:
            misses = len(list(takewhile(lambda entry: not entry[1].caught, reversed(runs))))
            if not FEWEST_MISSES <= misses < len(runs):
                continue
            before = len(runs) - misses
            caught = sum(run.caught for _, run in runs)
            if _chance_of_a_miss(runs[:before]) ** misses < _CHANCE_OF_MISSES:
                cause = (
                    f"It was missed {misses} times running. "
                    f"Before, {caught} of {before} runs were caught."
                )
                since = self.record.day_of(runs[before][0])
                yield self._of_a_test(FindingKind.LOST_TEST, runs[-1][1], since, cause)

    def _lost_at_once(self, misses: int) -> Iterator[Finding]:
        """The tests with just so many misses running, if they are too many for chance."""
        working = [r for r in self._telling_runs if len(r) > misses and r[-misses - 1][1].caught]
        lost = [runs for runs in working if not any(run.caught for _, run in runs[-misses:])]
        expected = sum(_chance_of_a_miss(runs[:-misses]) ** misses for runs in working)
        if len(lost) >= _FEWEST_AT_ONCE and pdtrc(len(lost) - 1, expected) < _CHANCE_AT_ONCE:
            last = "run" if misses == 1 else f"{misses} runs"
            cause = (
                f"Of {len(working)} tests that were being caught, {len(lost)} were missed in their "
                f"last {last}, which is too many at once for chance."
            )
            for runs in lost:
                since = self.record.day_of(runs[-misses][0])
                yield self._of_a_test(FindingKind.LOST_TEST, runs[-1][1], since, cause)

    def _unconfirmed(self) -> Iterator[Finding]:
        cause = "The testers recorded an alert, but the log has none for that time and machine."
        for runs in self.record.by_test.values():
            own = [(when, run) for when, run in runs if run.is_unconfirmed and self._is_now(when)]
            for when, run in own[:1]:
                yield self._of_a_test(FindingKind.UNCONFIRMED, run, self.record.day_of(when), cause)

    @cached_property
    def left_out(self) -> dict[str, list[Period]]:
        """By label, the rounds of this period that a regular test missed."""
        if not self.plan and any(test.attacks > 1 for test in self._now.tests):
            return {}  # Totals and bundles do not say which tests ran.
        usable = [(period, found) for period, found in self.measured if not found.fault]
        ran, failed = defaultdict[str, set[date]](set), defaultdict[str, set[date]](set)
        for label, runs in self.record.by_test.items():
            ran[label] = {self.record.day_of(when) for when, _ in runs}
        for period, test in ((period, test) for period, found in usable for test in found.unrun):
            when = self.record.day_of(test.at) if test.at else period.first_day
            # A test that the log does not cover is not judged, but it was run.
            (ran if test.in_a_gap else failed)[test.label].add(when)
        setting = self._now.kind, self._now.threshold
        recorded = {period for period, found in usable if (found.kind, found.threshold) == setting}
        pause = max(PAUSE_DAYS, self.policy.max_evidence_age_days or 0)
        return Routine(self.record.period, ran, failed, recorded, pause, bool(self.plan)).left_out()

    def _not_run(self) -> Iterator[Finding]:
        period = self.record.period
        failed = {test.label for test in self._now.unrun if not test.in_a_gap}
        known = {test.label: test for _, found in self.measured for test in found.unrun}
        known |= {label: runs[-1][1] for label, runs in self.record.by_test.items()}

        def finding(test: AttackTest, since: date, cause: str) -> Finding:
            cause += " It failed to start." if test.label in failed else ""
            return self._of_a_test(FindingKind.NOT_RUN, test, since, cause)

        for label, rounds in self.left_out.items():
            if self.plan.counts(known[label]):
                every = rounds[0].every
                cause = (
                    f"It usually runs every {every}, but was left out of "
                    f"{counted(len(rounds), every)} in {period.label}."
                )
                yield finding(known[label], rounds[0].first_day, cause)
        every_run = self.plan.runs_in(self.record)
        for row, runs in self.plan.results(self.record, self.policy.max_evidence_age_days).items():
            tried = [test for test in self._now.unrun if self.plan.row_of(test) == row]
            if not runs and not any(test.in_a_gap for test in tried):
                test = (
                    every_run[row][-1][1] if every_run[row] else tried[0] if tried else unrun(row)
                )
                cause = f"It is in the plan, but did not run in {period.label}."
                if test.label not in self.left_out:
                    yield finding(test, period.first_day, cause)

    def _silent_rules(self) -> Iterator[Finding]:
        fired, unknown = defaultdict[str, set[date]](set), defaultdict[str, set[date]](set)
        rules: dict[str, RuleDays] = {}
        for _, found in self.measured:
            count = found.false_alarms
            if found.fault or not (count and count.first_day):
                continue
            dates = [count.first_day + timedelta(n) for n in range(len(count.exposure))]
            for rule in found.rule_days:
                rules[rule.label] = rule
                for when, exposure, mark in zip(dates, count.exposure, rule.days, strict=False):
                    if exposure and mark != "0":
                        (fired if mark == "1" else unknown)[rule.label].add(when)
        alive = sorted(set[date]().union(*fired.values(), *unknown.values()))
        for label, days in fired.items() if self._now.rule_days else ():
            last = max(days | unknown[label])
            silent = len(alive) - bisect(alive, last)
            if len(days) < _FEWEST_DAYS_FIRED or silent < _SILENT_DAYS:
                continue
            habit = [d in days for d in alive if d <= last and d not in unknown[label]]
            habit = habit[-_DAYS_OF_A_HABIT:]
            # The chance of so many quiet days running, given the days before (beta-binomial).
            more = np.arange(silent)
            chance = np.prod((len(habit) - sum(habit) + 0.5 + more) / (len(habit) + 1 + more))
            if sum(habit) > len(habit) / 2 and chance < _CHANCE_OF_SILENCE:
                subject = f"Rule {label}: {rules[label].words}".removesuffix(": ")
                cause = f"It had fired on {sum(habit)} of {len(habit)} days, and the log went on."
                since = last + timedelta(1)
                yield Finding(FindingKind.SILENT_RULE, subject, since, self._now.name, label, cause)

    @cached_property
    def _usual_incidents(self) -> list[float]:
        """Real incidents a day in each earlier period of the record, but for any with a finding."""
        period, name = self.record.period, self._now.name
        first = period.back(SPANS[period.every][-1])
        doubted = {
            past.period
            for past in self.history
            for each in past.findings
            if (each.kind, each.detector) == (FindingKind.REAL_INCIDENTS, name)
            and not acceptance(each, self.policy, Period.named(past.period))
        }
        return [
            count.real_incidents / count.days
            for earlier, found in self.measured[:-1]
            if earlier >= first and earlier.label not in doubted and not found.fault
            if (count := found.false_alarms) and count.real_incidents is not None and count.days > 0
        ]

    def _real_incidents(self) -> Iterator[Finding]:
        count = self._now.false_alarms
        if count and count.real_incidents and self._usual_incidents:
            usual = float(np.mean(self._usual_incidents)) * count.days
            if count.real_incidents > _TIMES_THE_USUAL * usual + _SPARE_INCIDENTS:
                period = self.record.period
                cause = (
                    f"{count.real_incidents:,} alerts were closed as real in {period.label}, where "
                    f"about {figure(round(usual))} is usual. They do not count as false alarms."
                )
                kind, subject = FindingKind.REAL_INCIDENTS, "Alerts closed as real"
                yield Finding(kind, subject, period.first_day, self._now.name, "", cause)


def _chance_of_a_miss(runs: Sequence[Run]) -> float:
    """Jeffreys' estimate, so that a short and flawless record still allows for a miss."""
    return (sum(not run.caught for _, run in runs) + 0.5) / (len(runs) + 1)


def _is_telling(run: AttackTest) -> bool:
    """Whether a run says anything of its rule: a lucky catch does not, nor a miss in an outage."""
    return run.luck < LIKELY_LUCK if run.caught else not run.in_a_gap


def acceptance(finding: Finding, policy: Policy, period: Period) -> Exemption | None:
    """The exception that accepts a finding to the end of a period, if one does.

    One for a blind kind also accepts the lost tests of that kind.
    """
    parts = (finding.subject, finding.key, *finding.subject.replace(": ", ", ", 1).split(", ", 1))
    names = {finding.kind: {folded(name) for name in (*parts, finding.category or "")}}
    if finding.kind is FindingKind.LOST_TEST and finding.category:
        names[FindingKind.BLIND_KIND] = {folded(finding.category)}
    last_day = period.next.first_day - timedelta(1)
    for each in reversed(policy.exception):
        known_as = next((names[kind] for kind in names if kind == each.criterion), None)
        if (
            known_as
            and each.detector in (None, finding.detector)
            and (not each.subject or folded(each.subject) in known_as)
            and each.until.date() >= last_day
        ):
            return each
    return None
