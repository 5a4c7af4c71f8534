"""What an archive shows over many periods: the facts behind `sidesxl summary`."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from sidesxl.audit.archive.stored_report import StoredReport, revisions_of
from sidesxl.audit.judging.findings import LIKELY_LUCK
from sidesxl.audit.judging.judgement import worst
from sidesxl.audit.judging.rolling import Pool
from sidesxl.audit.judging.trends import TrendPoint, own_span, trend
from sidesxl.audit.pages.evidence_tables import subject
from sidesxl.audit.record import (
    AttackTest,
    Finding,
    Grade,
    Measurement,
    Revision,
    measurement_of,
)
from sidesxl.audit.summary import ledger
from sidesxl.model.environment import Environment
from sidesxl.model.period import Period
from sidesxl.model.policy import Exemption, FindingKind, Limit, Policy

OPEN = "Open"


@dataclass(frozen=True)
class Lapse:
    """A technique that a detector once caught, and missed every time in its latest tests."""

    detector: str
    subject: str
    last_caught: str
    missed_in: list[str]


@dataclass(frozen=True)
class Year:
    """The periods of `span`, summed up from `archived`, which holds every report."""

    archived: ledger.Periods
    span: list[str]

    @cached_property
    def latest(self) -> dict[str, StoredReport]:
        """The report that stands, for each period of the span that has one."""
        return {label: self.archived[label][-1] for label in self.span if label in self.archived}

    @property
    def last(self) -> StoredReport:
        return self.latest[max(self.latest)]

    @cached_property
    def revisions(self) -> dict[str, list[Revision]]:
        return {label: revisions_of(self.archived[label]) for label in self.latest}

    @cached_property
    def changes(self) -> dict[str, list[str]]:
        """The changes of method, limits and assumptions, by the period in which each began."""
        found = ledger.changes_by_period(self.archived)
        return {label: changes for label, changes in found.items() if label in self.latest}

    @cached_property
    def detectors(self) -> list[str]:
        """The detectors' labels, those with the worst record first."""
        names = dict.fromkeys(m.name for r in self.latest.values() for m in r.measurements)
        grades = {name: self.grades(name) for name in names}
        return sorted(names, key=lambda n: (-grades[n][Grade.FAIL], -grades[n][Grade.INSUFFICIENT]))

    def policy(self, label: str) -> Policy:
        """The policy of a period's latest revision."""
        return Policy.model_validate(self.latest[label].keys["policy"])

    def measurement(self, label: str, name: str) -> Measurement:
        """A detector's measurement in a period. It is empty if there is none by today's method."""
        found = self.archived[label][-1].measurements if label in self.archived else []
        return measurement_of(name, found)

    def grades(self, name: str) -> Counter[Grade]:
        """How often one detector had each status."""
        return Counter(
            worst(
                {c.status for c in report.criteria if c.falls_short and c.detector == name}
                | {Grade.PASS_WITH_FINDINGS for f in report.findings if f.detector == name}
            )
            for report in self.latest.values()
            if any(found.name == name for found in report.measurements)
        )

    def findings(self) -> list[tuple[Finding, str]]:
        """Each finding as it was last listed, with what became of it, the open ones first."""
        found: dict[tuple[FindingKind, str, str, date], tuple[Finding, str]] = {}
        for label, report in self.latest.items():
            states = {OPEN: report.findings, "Accepted": report.accepted_findings}
            now = {(f.kind, f.detector, f.key, f.since): (f, s) for s in states for f in states[s]}
            audited = {each.name for each in report.measurements}
            for key, (finding, state) in found.items():
                if key not in now and state in states:
                    fate = "Closed in" if finding.detector in audited else "Not audited from"
                    found[key] = finding, f"{fate} {label}"
            found |= now
        return sorted(found.values(), key=lambda entry: entry[1] != OPEN)

    def exceptions(self) -> dict[Exemption, list[str]]:
        """Each accepted exception, with the periods whose policy lists it."""
        found = defaultdict(list)
        for label in self.latest:
            for exception in self.policy(label).exception:
                found[exception].append(label)
        return found

    def trends(self, key: Limit) -> dict[str, list[TrendPoint]]:
        """Each detector's figure by period, at the assumptions of the last report."""
        environment = Environment.model_validate(self.last.keys["environment"])
        found = {}
        for name in self.detectors:
            measured = [(Period.named(p), self.measurement(p, name)) for p in self.span]
            found[name] = trend(key, measured, self.zone, environment)
        return found

    @property
    def zone(self) -> str:
        return self.last.record.zone if self.last.record else "UTC"

    @cached_property
    def lapses(self) -> list[Lapse]:
        """The techniques that are no longer caught. Catches from before the span count too."""
        lapses = []
        for name in self.detectors:
            for runs in self._runs_by_technique(name):
                caught_in = [label for label, t in runs if t.caught and t.luck < LIKELY_LUCK]
                last_hit = max((label for label, test in runs if test.caught), default="")
                missed_in = sorted({label for label, _ in runs if label > last_hit})
                if caught_in and missed_in:
                    lapses.append(Lapse(name, subject(runs[-1][1]), caught_in[-1], missed_in))
        return lapses

    def _runs_by_technique(self, name: str) -> list[list[tuple[str, AttackTest]]]:
        """A detector's runs with their periods, grouped by technique, or else by kind or test."""
        runs = defaultdict(list)
        for label in (label for label in sorted(self.archived) if label <= self.span[-1]):
            for test in self.tests(label, name).runs:
                if test.technique or test.category or test.attacks == 1:
                    runs[test.technique or test.category or test.label].append((label, test))
        return list(runs.values())

    def tests(self, label: str, name: str) -> Pool:
        """A detector's tests that were run in the period itself."""
        return own_span(Period.named(label), self.measurement(label, name), self.zone).tests
