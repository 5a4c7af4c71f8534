"""A period's evidence, boiled down to what the policy needs and the archive may keep."""

from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta
from itertools import compress
from math import isnan

import numpy as np

from sidesxl.audit.measuring import attack_tests, rules
from sidesxl.audit.measuring.attack_tests import fingerprint
from sidesxl.audit.measuring.plan import read_plan
from sidesxl.audit.measuring.raw_files import labelled_files, labelled_rows
from sidesxl.audit.measuring.uptime import count_of, in_zone, over_real_time
from sidesxl.audit.privacy import category_label, code, detector_labels, known_part
from sidesxl.audit.record import AlarmCount, AttackTest, Measurement, RawFile, Uptime
from sidesxl.errors import InputError, NoEvidenceError
from sidesxl.evaluation.measuring.attacks_and_days import Observed
from sidesxl.evaluation.measuring.profile import profile_of
from sidesxl.evaluation.measuring.settings import false_alarms_by_day
from sidesxl.evaluation.study import evaluate_evidence
from sidesxl.model.codes import NoteCode
from sidesxl.model.evidence import Evidence, RowAccount
from sidesxl.model.log_results import Unjudged, named_rows
from sidesxl.model.period import Period, for_period, zone_of_study
from sidesxl.model.result import DetectorResult
from sidesxl.model.study import Detector, Source, Study
from sidesxl.progress import Progress
from sidesxl.readers.evidence import matching_files, read_evidence
from sidesxl.readers.trials.attack_tests import Tests, read_tests
from sidesxl.stats.bursts import ASSUMED_SPREAD
from sidesxl.text.zones import zone_of

FAULTS = (NoteCode.OUTSIDE_PERIOD, NoteCode.TIME_SHIFT, NoteCode.EMPTY_LOG, NoteCode.NO_SAMPLE_SIZE)
_NO_PRICES = {"annual_price": None, "setup_cost": None, "price_escalation": 0.0}
"""No limit counts a price, and a cost that included one would give it away."""
_DAY = timedelta(1)


@dataclass
class Private:
    """What only the team's own screen shows. None of it is archived or mailed."""

    notes: list[str] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    """What the labels of detectors, kinds of attack and rules stand for."""
    more_labels: dict[str, str] = field(default_factory=dict)
    """What the labels of tests, files and all rules stand for."""


@dataclass(frozen=True)
class Measured:
    """What a period's files show. Only `measurements`, `files` and `rows` are safe to archive."""

    measurements: list[Measurement]
    files: list[RawFile]
    rows: list[RowAccount]
    sources: list[Source]
    results: dict[str, DetectorResult]
    """By label, for the detectors that have evidence."""
    private: Private
    is_incomplete: bool
    """Whether a file that the study names is missing or empty."""


def measure(study: Study, progress: Progress) -> Measured:
    """Read and measure a study that `for_period` has narrowed.

    Missing evidence is recorded as a fault of that detector, and is no error.
    """
    private, labels = Private(), detector_labels(d.name for d in study.detectors)
    present, evidence = _read_what_there_is(study, progress, private)
    is_incomplete = present is not study
    in_use = (_as_in_use(d, evidence).model_copy(update=_NO_PRICES) for d in present.detectors)
    present = replace(present, detectors=tuple(in_use), tender=None)
    evaluated = (
        evaluate_evidence(present, evidence, progress).detectors if present.detectors else ()
    )
    results = {labels[each.name]: each for each in evaluated}
    plan = read_plan(study)
    private.more_labels |= {f"Test {test.label}": name for test, name in plan.items()}
    planned = {test.name for test in plan}
    found = {
        d.name: Measurement("", d.kind, d.threshold, fault=NoteCode.NO_EVIDENCE)
        for d in study.detectors
    }
    table = _table_of_tests(present, progress) if evidence.trails else None
    for d in present.detectors:
        result = results[labels[d.name]]
        reading = _PeriodReading(d, result, evidence, present, private, planned, table)
        found[d.name] = reading.measurement()
    measurements = [replace(each, name=labels[name]) for name, each in found.items()]
    files = labelled_files(evidence.sources)
    private.labels |= {label: name for name, label in labels.items() if label != name}
    private.more_labels |= {f.name: s.name for f, s in zip(files, evidence.sources, strict=True)}
    rows = labelled_rows(evidence.rows, evidence.sources, labels)
    return Measured(measurements, files, rows, evidence.sources, results, private, is_incomplete)


def tests_of(study: Study, period: Period, progress: Progress) -> list[Measurement]:
    """The dated attack tests of a period, read from its raw files."""
    measured = measure(for_period(study, period), progress)
    return [
        replace(m, false_alarms=None, uptime=None, rules=[], rule_days=[])
        for m in measured.measurements
        if m.tests and not (m.identity or m.fault)
    ]


def _read_what_there_is(
    study: Study, progress: Progress, private: Private
) -> tuple[Study, Evidence]:
    """The part of the study that has evidence, and that evidence.

    Without a list of attacks, a log still shows its false alarms.
    """
    try:
        return study, read_evidence(study, progress)
    except NoEvidenceError as error:
        private.notes += error.problems
    choices = [study]
    if study.truth and study.truth.windows:
        choices.append(replace(study, truth=study.truth.model_copy(update={"windows": None})))
    narrowed = [
        replace(each, detectors=tuple(d for d in study.detectors if _can_read(each, d, progress)))
        for each in choices
    ]
    fullest = max(narrowed, key=lambda each: len(each.detectors))
    return fullest, read_evidence(fullest, progress)


def _table_of_tests(study: Study, progress: Progress) -> Tests | None:
    """The tests as their files list them, with the machines and columns that Evidence omits."""
    if not (study.truth and study.truth.windows):
        return None
    return read_tests(matching_files(study, study.truth.windows), study.truth, progress)


def _can_read(study: Study, detector: Detector, progress: Progress) -> bool:
    try:
        read_evidence(replace(study, detectors=(detector,)), progress)
    except NoEvidenceError:
        return False
    return True


def _as_in_use(detector: Detector, evidence: Evidence) -> Detector:
    """The detector with its threshold fixed. A tuned one would be a detector that nobody runs."""
    has_a_dial = detector.scores or (detector.alerts and detector.alerts.severity)
    if detector.threshold is not None or not has_a_dial:
        return detector
    sign = 1 if detector.higher_is_attack else -1
    for events in evidence.events:
        if detector.name in events.detectors and events.is_yes_or_no(detector.name, sign):
            return detector.model_copy(update={"threshold": float(detector.higher_is_attack)})
    raise InputError(f"{detector.name}: threshold is missing. An audit judges the setting in use.")


class _PeriodReading:
    """One detector's evidence on its way into a Measurement."""

    def __init__(
        self,
        given: Detector,
        found: DetectorResult,
        evidence: Evidence,
        study: Study,
        private: Private,
        planned: set[str],
        table: Tests | None,
    ) -> None:
        assert study.period
        self.given, self.found, self.evidence, self.study = given, found, evidence, study
        self.private, self.period, self.planned = private, study.period, planned
        self.days = (study.period[1] - study.period[0]) / _DAY
        self.trail, self.table = evidence.trails.get(given.name), table
        self.tested_on = given.tested_on and in_zone(given.tested_on, study)
        is_observed = found.false_alarms is not None
        self.seen = profile_of(given, evidence, study).in_use if is_observed else None

    def measurement(self) -> Measurement:
        notes = [note for note in self.found.warnings if note.code in FAULTS]
        self.private.notes += [note.message for note in notes]
        fault, threshold = notes[0].code if notes else None, self.found.recommended.threshold
        bare = Measurement(
            "", self.given.kind, None if isnan(threshold) else threshold, fault=fault
        )
        if not self.found.counts:
            return bare
        if self.tested_on and self.tested_on >= self.period[1] and not self.trail:
            bare = replace(bare, fault=NoteCode.OUTSIDE_PERIOD)
        identity = self._identity()
        if self.seen and (outcomes := self.seen.outcomes):
            batch = f"{self.tested_on or identity}"
            tests = attack_tests.listed_tests(outcomes, self.tested_on, batch)
            self._remember(tests, self.seen)
            if self.trail:
                windows = self.table.windows if self.table else []
                tests = attack_tests.as_the_log_shows(tests, self.trail, outcomes.test, windows)
                tests = rules.with_their_rules(tests, self.trail, self.seen)
                bare = self._with_rules(bare, self.seen, tests)
            unrun = self._unrun(list(compress(tests, ~outcomes.counted)), batch)
            bare = replace(bare, unrun=self._in_time(unrun)[: attack_tests.MOST_LISTED])
            tests = self._in_time(list(compress(tests, outcomes.counted)))
            tests = attack_tests.bundled(tests, self.planned)
        else:
            is_typed = self.tested_on and not self.given.scores
            tests = attack_tests.totals(
                self.found, self.tested_on, code(f"{self.tested_on if is_typed else identity}")
            )
            self._remember_kinds(*(category.name for category in self.found.categories))
        false_alarms, uptime = self._false_alarms()
        is_undated = any(test.at is None for test in tests)
        return replace(
            bare,
            tests=tests,
            false_alarms=false_alarms,
            uptime=uptime,
            unjudged=self._unjudged(),
            identity=identity if is_undated else None,
            has_unread_outcomes=bool(self.trail and self.table and self.table.has_unread_outcomes),
        )

    def _unjudged(self) -> Unjudged:
        """The counts as they are, and the rows' names less any word that may be private."""
        card = self.evidence.scorecards.get(self.given.name)
        rows = [(place.partition(" of ")[0], text) for place, text in card.headings] if card else []
        shown = named_rows((place, known_part(text)) for place, text in rows)
        return replace(self.found.unjudged, rows=shown)

    def _unrun(self, uncounted: list[AttackTest], batch: str) -> list[AttackTest]:
        """The tests that did not run, and those that ran at a time which the log does not cover."""
        if not self.trail:
            return uncounted
        failed = [attack_tests.described(attack, batch) for attack in self.trail.unrun]
        for test, attack in zip(failed, self.trail.unrun, strict=True):
            self.private.more_labels[f"Test {test.label}"] = attack.name
        known = {(test.name, test.at) for test in failed}
        return failed + [t for t in uncounted if t.in_a_gap and (t.name, t.at) not in known]

    def _in_time(self, tests: list[AttackTest]) -> list[AttackTest]:
        """The tests less any after the period, which a file of all rounds may hold."""
        return [test for test in tests if not test.at or test.at < self.period[1]]

    def _identity(self) -> str:
        """A hash of the attack test alone, which fresh false alarms beside it do not change."""
        counts = self.found.counts
        assert counts
        if card := self.evidence.scorecards.get(self.given.name):
            return fingerprint([attack.name for attack in card.attacks], card.caught)
        if self.given.scores or self.given.counts:
            return fingerprint(self.evidence.hashes_of.get(self.given.name), counts)
        return fingerprint(counts["tp"], counts["fn"])

    def _remember(self, tests: list[AttackTest], seen: Observed) -> None:
        """Note what the tests' labels stand for, for the team's screen."""
        assert seen.outcomes
        attacks = seen.outcomes.test.attacks
        for test, attack in zip(tests[: attack_tests.MOST_LISTED], attacks, strict=False):
            self.private.more_labels[f"Test {test.label}"] = attack.incident or attack.name
        self._remember_kinds(*dict.fromkeys(a.category for a in attacks if a.category))

    def _remember_kinds(self, *names: str) -> None:
        for name in names:
            if (label := category_label(name)) != known_part(name):
                self.private.labels[label] = name

    def _with_rules(
        self, found: Measurement, seen: Observed, tests: list[AttackTest]
    ) -> Measurement:
        """The measurement with the log's rules, whose names are noted for the team's screen."""
        assert self.trail
        noisy = rules.noisiest(self.trail, seen, tests)
        fired = rules.days_fired(self.trail, zone_of(zone_of_study(self.study)))
        for number, (tally, name) in enumerate(noisy, 1):
            if ":" not in tally.name or "…" in tally.name:
                self.private.labels[f"{self.given.name}, rule {number}"] = name
        self.private.more_labels |= {f"Rule {each.label}": name for each, name in fired.items()}
        return replace(found, rules=[tally for tally, _ in noisy], rule_days=list(fired))

    def _false_alarms(self) -> tuple[AlarmCount | None, Uptime | None]:
        name, counts, tested = self.given.name, self.found.counts, self.found.tested
        assert counts and tested
        whole = AlarmCount(
            counts["fp"] or 0, self.days, tested.clean, assumed_spread=ASSUMED_SPREAD
        )
        count = count_of(self.seen.noise) if self.seen else whole
        if tally := self.trail.dispositions if self.trail else self.evidence.tickets.get(name):
            count = replace(count, untriaged=tally.not_closed, real_incidents=tally.true_positive)
        if self.trail:
            return over_real_time(count, self.trail.coverage, self.trail.logged, name, self.study)
        if self.given.tickets:
            return self._of_tickets(count)
        if self.given.trial:
            return (count, Uptime(min(count.days, self.days))) if count.days > 0 else (None, None)
        for events in self.evidence.events:
            if name in events.detectors and events.clean_days is not None and tested.clean:
                sign = 1 if self.given.higher_is_attack else -1
                daily = false_alarms_by_day(events, name, sign * self.found.recommended.threshold)
                count = replace(
                    count, by_day=daily.counts.tolist(), exposure=daily.exposure.tolist()
                )
                return count, Uptime(min(len(count.by_day), self.days))
        return count, None

    def _of_tickets(self, count: AlarmCount) -> tuple[AlarmCount, Uptime | None]:
        assert self.given.tickets
        stated = self.given.tickets.days
        if not (dated := self.evidence.ticket_days.get(self.given.name)):
            return count, Uptime(min(stated, self.days)) if stated else None
        by_day, covered = dated.false_alarms + dated.not_closed, dated.coverage.days
        # Those with no time fall on no day, and still count.
        by_day = by_day + (count.alarms - by_day.sum()) * covered / covered.sum()
        exposure = covered if count.clean is None else covered * count.clean / covered.sum()
        count = replace(
            count,
            by_day=by_day.tolist(),
            exposure=exposure.tolist(),
            first_day=dated.coverage.first_day,
        )
        midnight = in_zone(datetime.combine(dated.coverage.first_day, time()), self.study)
        busy = np.flatnonzero(by_day).tolist()
        heard = (midnight + busy[0] * _DAY, midnight + (busy[-1] + 1) * _DAY) if busy else None
        return over_real_time(count, dated.coverage, heard, self.given.name, self.study)
