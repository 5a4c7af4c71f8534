"""A detector's attack tests, as the archive lists them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace
from datetime import datetime
from math import isfinite

import numpy as np

from sidesxl.audit.privacy import category_label, code
from sidesxl.audit.record import AttackTest, Tally
from sidesxl.evaluation.measuring.outcomes import AttackList, Outcomes
from sidesxl.model.evidence import AlertTrail, Attack, Flags
from sidesxl.model.outcomes import Ending
from sidesxl.model.result import DetectorResult
from sidesxl.model.strict_json import as_json
from sidesxl.model.techniques import tactic_of, techniques_of
from sidesxl.readers.trials.attack_tests import Window
from sidesxl.text.figures import rounded
from sidesxl.text.names import folded

MOST_LISTED = 2000


def fingerprint(*parts: object) -> str:
    """The SHA-256 of JSON data."""
    return hashlib.sha256(as_json(list(parts))).hexdigest()


def listed_tests(outcomes: Outcomes, tested_on: datetime | None, batch: str) -> list[AttackTest]:
    """A test for each attack, counted or not. `batch` tells nameless attacks from later ones."""
    labels = _labels(outcomes, batch)
    dated = sorted((a.start, a.round or "") for a in outcomes.test.attacks if a.start)
    # A test with no time is as old as its round, or else as the oldest test beside it.
    of_its_round = {a.round: dated[0][0] for a in outcomes.test.attacks if dated}
    of_its_round |= {name: start for start, name in reversed(dated) if name}
    delays = [None] * len(labels) if outcomes.delays is None else outcomes.delays.tolist()
    columns = (
        outcomes.caught.tolist(),
        outcomes.maybe_caught.tolist(),
        outcomes.luck.tolist(),
        delays,
    )
    return [
        replace(
            described(attack, batch),
            label=label,
            at=attack.start or tested_on or of_its_round.get(attack.round),
            caught=int(caught),
            seconds=delay if delay is not None and isfinite(delay) else None,
            in_doubt=maybe_caught and not caught,
            luck=luck,
            controls=outcomes.controls,
        )
        for attack, label, caught, maybe_caught, luck, delay in zip(
            outcomes.test.attacks, labels, *columns, strict=True
        )
    ]


def described(attack: Attack, batch: str = "") -> AttackTest:
    """An attack under its labels, as a test that was not caught."""
    technique = next((each.id for each in techniques_of(attack) if each.tactics), None)
    return AttackTest(
        code(_identity(attack, batch)),
        attack.start,
        attacks=1,
        caught=0,
        category=category_label(attack.category) if attack.category else tactic_of(attack),
        technique=technique,
        name=code(folded(attack.incident or attack.name).rstrip(".")),
        variant_of=None if attack.incident else technique,
    )


def as_the_log_shows(
    tests: list[AttackTest], trail: AlertTrail, test: AttackList, windows: Sequence[Window]
) -> list[AttackTest]:
    """The tests, marked where the log was silent or lacks an alert that the testers recorded."""
    doubted = np.zeros(len(trail.attacks), bool) if trail.unconfirmed is None else trail.unconfirmed
    flags = test.any_of(doubted).tolist(), test.any_of(_unheard(trail, windows)).tolist()
    marked = []
    for run, is_doubted, is_unheard in zip(tests, *flags, strict=True):
        if any(start <= run.at < end for start, end in trail.coverage.gaps if run.at):
            run = replace(run, in_a_gap=not run.caught)
        elif is_doubted:
            run = replace(run, is_unconfirmed=True)
        elif is_unheard and run.seconds is None:
            run = replace(run, is_unheard=True)
        marked.append(run)
    return marked


def _unheard(trail: AlertTrail, windows: Sequence[Window]) -> Flags:
    """Which attacks are recorded as alerted, on machines where no test drew an alert."""
    if not (recorded := trail.recorded):
        return np.zeros(len(trail.attacks), bool)
    named = {(w.attack.name, w.attack.start): w.target.victims for w in windows}
    victims = [named.get((attack.name, attack.start), ()) for attack in trail.attacks]
    heard = {name for attack in np.unique(trail.sightings.attack) for name in victims[attack]}
    is_silent = np.array([bool(own) and heard.isdisjoint(own) for own in victims], bool)
    return recorded.is_caught_unlogged & (recorded.endings == Ending.ALERTED) & is_silent


def _identity(attack: Attack, batch: str) -> str:
    name = attack.incident or attack.name
    if attack.only_in and not attack.incident:
        name = attack.technique or f"{attack.name} {attack.start or batch}"
    return folded(f"{name}|{attack.technique or attack.category or ''}")


def _labels(outcomes: Outcomes, batch: str) -> list[str]:
    """Each attack's label. The steps of one incident, and the repeats of one test, share one."""
    clusters, members = outcomes.test.clusters.tolist(), defaultdict(set)
    for cluster, attack in zip(clusters, outcomes.test.attacks, strict=True):
        members[cluster].add(_identity(attack, batch))
    labels = {cluster: code(*sorted(texts)) for cluster, texts in members.items()}
    return [labels[cluster] for cluster in clusters]


def bundled(tests: list[AttackTest], planned: Container[str | None] = ()) -> list[AttackTest]:
    """The tests, in bundles by kind, outcome and delay if there are too many to list.

    Those whose `name` is `planned` are always listed.
    """
    if len(tests) <= MOST_LISTED:
        return tests
    listed = [test for test in tests if test.name in planned]
    tests = [test for test in tests if test.name not in planned]
    runs, bundles = Counter(test.label for test in tests), defaultdict(list)
    for test in tests:
        seconds = test.seconds and rounded(test.seconds, 2)
        bundles[test.category, test.caught, test.in_doubt, seconds].append(test)
    return listed + [
        replace(
            members[-1],
            label=code(str(alike), *sorted({test.label for test in members})),
            attacks=len(members),
            caught=sum(test.caught for test in members),
            trials=sum(1 / runs[test.label] for test in members),
            technique=None,
            name=None,
            variant_of=None,
            rules=(),
            seconds=alike[-1],
            luck=sum(test.luck for test in members) / len(members),
        )
        for alike, members in bundles.items()
    ]


def totals(found: DetectorResult, tested_on: datetime | None, label: str) -> list[AttackTest]:
    """One test that holds the totals, for evidence that gives no outcome for each attack."""
    if not (found.tested and found.tested.attacks and found.counts):
        return []
    kinds: dict[str, Tally] = {}
    for each in found.categories:
        # Two spellings may share a label.
        had = kinds.get(label_of_kind := category_label(each.name), Tally(0, 0, 0))
        kinds[label_of_kind] = Tally(
            had.attacks + each.attacks, had.caught + each.detected, had.trials + each.trials
        )
    caught, tested = found.counts["tp"] or 0, found.tested
    return [
        AttackTest(
            label, tested_on, tested.attacks, caught, tested.independent_attacks, by_category=kinds
        )
    ]
