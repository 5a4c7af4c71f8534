"""Reads every file that a study points to. polars loads only if there is one."""

import filecmp
import glob
from collections import defaultdict
from collections.abc import Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sidesxl.errors import InputError, NoEvidenceError, Problems
from sidesxl.files import sha256
from sidesxl.model.evidence import Attack, Evidence, PointTable, RowAccount
from sidesxl.model.kinds import Kind, Scores, Trial
from sidesxl.model.labels import LabelRule
from sidesxl.model.period import zone_of_study
from sidesxl.model.study import Source, Study
from sidesxl.model.techniques import tactic_of
from sidesxl.progress import Progress
from sidesxl.readers.trials.scorecards import inline_scorecard, paired
from sidesxl.text.names import folded

if TYPE_CHECKING:
    from sidesxl.readers.periods.dated_rows import TimeFrame
    from sidesxl.readers.trials.attack_tests import Tests

A_COPY = "not read, as the file is a copy of another"


def read_evidence(study: Study, progress: Progress) -> Evidence:
    """Reads the evidence of every detector. Raises InputError with all the files' problems."""
    with ThreadPoolExecutor(1) as hasher:
        reading = _Reading(study, progress, hasher)
        for step in (
            reading.read_trials,
            reading.read_points,
            reading.read_scores,
            reading.read_joined,
            reading.read_alerts,
            reading.read_tickets,
        ):
            with reading.problems.gathering():
                step()
    reading.problems.raise_any()
    evidence = reading.evidence
    _categorise_by_tactic(evidence)
    evidence.sources += [study.source, *study.responses]
    evidence.sources += [
        Source(f.name, digest.result(), f.stat().st_size, f) for f, digest in reading.hashes.items()
    ]
    evidence.hashes_of = {
        name: [reading.hashes[file].result() for file in reading.files(scores.file)]
        for name, scores in study.evidence_of(Kind.SCORES).items()
    }
    evidence.rows[:] = dict.fromkeys(evidence.rows)
    return evidence


class _Reading:
    """Gathers a study's evidence, with a step for each kind. Files are hashed meanwhile."""

    def __init__(self, study: Study, progress: Progress, hasher: ThreadPoolExecutor) -> None:
        self.study, self.progress, self.hasher = study, progress, hasher
        self.evidence, self.problems = Evidence(), Problems()
        self.hashes: dict[Path, Future[str]] = {}

    def files(self, pattern: str) -> tuple[Path, ...]:
        """The files that a pattern matches, less any copies."""
        files = tuple(file.resolve() for file in matching_files(self.study, pattern))
        self.hashes |= {f: self.hasher.submit(sha256, f) for f in files if f not in self.hashes}
        return self._without_copies(files)

    def _without_copies(self, files: tuple[Path, ...]) -> tuple[Path, ...]:
        """Leaves out files such as 'events - Copy.csv', which would double every count."""
        by_size: dict[int, list[Path]] = defaultdict(list)
        for file in sorted(dict.fromkeys(files), key=lambda file: len(file.name)):
            alike = by_size[file.stat().st_size]
            if any(filecmp.cmp(file, other, shallow=False) for other in alike):
                self.evidence.rows.append(RowAccount(file.name, 0, 0, {A_COPY: 0}))
            else:
                alike.append(file)
        kept = {file for alike in by_size.values() for file in alike}
        return tuple(file for file in dict.fromkeys(files) if file in kept)

    @cached_property
    def tests(self) -> "Tests":
        from sidesxl.readers.trials.attack_tests import read_tests

        truth = self.study.truth
        assert truth
        # An audit of a period without attack tests names no file.
        return read_tests(self.files(truth.windows) if truth.windows else (), truth, self.progress)

    def time_frame(self) -> "TimeFrame":
        from sidesxl.readers.periods.dated_rows import TimeFrame

        return TimeFrame(zone_of_study(self.study), self.study.period)

    def read_trials(self) -> None:
        scorecards = {}
        same_table: dict[tuple[tuple[Path, str | None], ...], dict[str, Trial]] = defaultdict(dict)
        for name, trial in self.study.evidence_of(Kind.TRIAL).items():
            with self.problems.gathering():
                if trial.file:
                    from sidesxl.readers.trials.recorded import is_of_vectr, read_vectr_trial
                    from sidesxl.readers.trials.table import sheet_of

                    if is_of_vectr(files := self.files(trial.file), trial):
                        scorecards[name], rows = read_vectr_trial(files, trial, self.progress)
                        self.evidence.rows += [replace(row, detector=name) for row in rows]
                    else:
                        sheets = tuple((file, sheet_of(file, name, trial)) for file in files)
                        same_table[sheets][name] = trial
                elif trial.outcomes:
                    scorecards[name] = inline_scorecard(name, trial)
        for sheets, trials in same_table.items():
            from sidesxl.readers.trials.table import read_trial_table

            with self.problems.gathering():
                cards, rows = read_trial_table(sheets, trials, self.progress)
                scorecards |= cards
                self.evidence.rows += rows
        self.evidence.scorecards = paired(scorecards)

    def read_points(self) -> None:
        for name, points in self.study.evidence_of(Kind.POINTS).items():
            if not points.file:
                self.evidence.points[name] = PointTable.of(
                    points.alpha, points.detection, points.threshold
                )
                continue
            from sidesxl.readers.points import read_points

            with self.problems.gathering():
                self.evidence.points[name], rows = read_points(
                    self.files(points.file), points, self.progress
                )
                self.evidence.rows += rows

    def read_scores(self) -> None:
        same_events: dict[tuple[tuple[Path, ...], Hashable], dict[str, Scores]] = defaultdict(dict)
        for name, scores in self.study.evidence_of(Kind.SCORES).items():
            with self.problems.gathering():
                if not scores.id:
                    same_events[self.files(scores.file), _way_of_reading(scores)][name] = scores
        for (files, _), detectors in same_events.items():
            from sidesxl.readers.scores import read_scores

            with self.problems.gathering():
                events, rows = read_scores(files, detectors, self.time_frame(), self.progress)
                self.evidence.events.append(events)
                self.evidence.rows += rows

    def read_joined(self) -> None:
        if joining := {name: s for name, s in self.study.evidence_of(Kind.SCORES).items() if s.id}:
            from sidesxl.readers.scores.joined import read_joined

            if len(labels := {self.files(s.labels) for s in joining.values() if s.labels}) > 1:
                raise InputError(
                    "Detectors that join on an id must all name the same 'labels' file."
                )
            files = {name: self.files(scores.file) for name, scores in joining.items()}
            events, rows = read_joined(
                joining, files, next(iter(labels), ()), self.time_frame(), self.progress
            )
            self.evidence.events.append(events)
            self.evidence.rows += rows

    def read_alerts(self) -> None:
        if (alerts := self.study.evidence_of(Kind.ALERTS)) and (truth := self.study.truth):
            from sidesxl.readers.alerts.trails import read_alerts

            known = self.files(truth.flows) if truth.flows else self.tests
            logs = {}
            for name, spec in alerts.items():
                with self.problems.gathering():
                    logs[name] = spec, self.files(spec.file)
            self.evidence.trails, rows = read_alerts(self.study, known, logs, self.progress)
            self.evidence.rows += rows

    def read_tickets(self) -> None:
        for name, tickets in self.study.evidence_of(Kind.TICKETS).items():
            from sidesxl.readers.tickets import read_tickets
            from sidesxl.readers.trials.recorded import scorecard_beside_tickets, uses_outcomes

            with self.problems.gathering():
                tally, days, rows = read_tickets(
                    self.files(tickets.file), tickets, self.time_frame(), self.progress
                )
                self.evidence.tickets[name] = tally
                if days:
                    self.evidence.ticket_days[name] = days
                self.evidence.rows += rows
                truth = self.study.truth
                if truth and truth.windows and uses_outcomes(self.study, name, self.tests):
                    card, rows = scorecard_beside_tickets(self.study, self.tests)
                    self.evidence.scorecards[name] = card
                    self.evidence.rows += rows


def _way_of_reading(scores: Scores) -> Hashable:
    """The keys in which detectors must agree to have been tested on a file's same events."""
    names = (folded(name or "") for name in (scores.label, scores.weight, scores.sheet))
    return *names, scores.decimal, LabelRule.of(scores.attack, scores.normal, scores.ignore)


def matching_files(study: Study, pattern: str) -> list[Path]:
    """The files that a name or pattern matches. Several may be given, with semicolons between."""
    if (path := study.path(pattern)).is_file():
        return [path]
    if len(parts := [part.strip() for part in pattern.split(";") if part.strip()]) > 1:
        return [file for part in parts for file in matching_files(study, part)]
    if "{period}" in pattern:
        raise InputError(f"{pattern}: needs --period, or 'sidesxl audit'.")
    folder = study.path("")
    matches = glob.glob(pattern.replace("\\", "/"), root_dir=folder, recursive=True)  # noqa: PTH207
    files = [folder / m for m in sorted(matches) if not Path(m).name.startswith("~$")]
    if not (files := [file for file in files if file.is_file()]):
        raise NoEvidenceError(
            f"{pattern}: no such file. Paths are relative to {study.source.name}."
        )
    return files


def _categorise_by_tactic(evidence: Evidence) -> None:
    """Each attack that has a technique and no category gets its tactic as its category."""

    def categorised(attacks: tuple[Attack, ...]) -> tuple[Attack, ...]:
        return tuple(
            replace(attack, category=tactic)
            if not attack.category and (tactic := tactic_of(attack))
            else attack
            for attack in attacks
        )

    # Detectors that sat one test share one tuple, which is then gone through only once.
    lists = [card.attacks for card in evidence.scorecards.values()]
    lists += [trail.attacks for trail in evidence.trails.values()]
    changed = {key: categorised(each) for key, each in {id(each): each for each in lists}.items()}
    for name, card in evidence.scorecards.items():
        evidence.scorecards[name] = replace(card, attacks=changed[id(card.attacks)])
    for name, trail in evidence.trails.items():
        evidence.trails[name] = replace(trail, attacks=changed[id(trail.attacks)])
