"""The section "Every test": each attack test, with what became of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import isnan

from sidesxl.model.evidence import Attack
from sidesxl.model.log_results import UNDATED, AttackSeen
from sidesxl.model.outcomes import AFTER_A_CATCH
from sidesxl.model.result import DetectorResult, Result
from sidesxl.model.techniques import Described, techniques_of
from sidesxl.present.cells import any_ended
from sidesxl.present.document import Section, blocks, joined
from sidesxl.present.sections.techniques import MOST_COLUMNS
from sidesxl.present.table import Layout, Table, column
from sidesxl.text.figures import counted, duration

_OUTCOMES = {"alerted": "caught", "late": "caught LATE", "missed": "MISSED"}
_MOST_UNDER_A_DETECTOR = 30
_MOST_ROWS = 1000
"""In the whole section, which is about 25 pages."""


def attack_tests(result: Result) -> Section | None:
    """A table for each log, and one for the detectors that sat each recorded test."""
    listed = [detector for detector in result.ranked if is_listed_apart(detector, result)]
    logs = [detector for detector in listed if detector.attacks]
    groups = list(_by_test(listed))
    if not logs and not groups:
        return None
    most = _MOST_ROWS // (len(logs) + len(groups))
    tables = (
        *(attacks_table(log, most, f"Tests of {log.name}") for log in logs),
        *(_recorded(attacks, cards, most) for attacks, cards in groups),
    )
    return Section("tests", "Every test", blocks(*tables), is_dense=True)


def is_listed_apart(detector: DetectorResult, result: Result) -> bool:
    """Whether a detector's tests go under "Every test", and not in its own subsection."""
    # Labelled flows are no tests, and a few plain tests fit in the detector's own subsection.
    if result.study.truth and result.study.truth.flows and detector.attacks:
        return False
    are_many = detector.attacks and detector.attacks.total > _MOST_UNDER_A_DETECTOR
    study = result.study
    has_more_to_tell = study.threats or study.kept or any_ended(result, "blocked", "late")
    return bool(detector.techniques or are_many or (detector.scorecard and has_more_to_tell))


def _by_test(
    detectors: Sequence[DetectorResult],
) -> Iterator[tuple[tuple[Attack, ...], dict[str, Sequence[str]]]]:
    """Each recorded list of attacks, with the outcomes of the detectors that sat it, by name."""
    tests: dict[tuple[Attack, ...], list[tuple[str, Sequence[str]]]] = defaultdict(list)
    for detector in detectors:
        if card := detector.scorecard:
            tests[card.attacks].append((detector.name, detector.row_outcomes))
    for attacks, cards in tests.items():
        for start in range(0, len(cards), MOST_COLUMNS):
            yield attacks, dict(cards[start : start + MOST_COLUMNS])


def _recorded(attacks: Sequence[Attack], cards: dict[str, Sequence[str]], most: int) -> Table:
    def outcome(card: Sequence[str], row: int) -> str:
        return _OUTCOMES.get(card[row], card[row])

    rows = list(range(len(attacks)))
    note = "The testers recorded these outcomes themselves, so no alert is shown."
    if any(AFTER_A_CATCH in card for card in cards.values()):
        note += " “Already caught” is a step that was missed after its campaign had been caught."
    if len(rows) > most:
        rows.sort(key=lambda row: -sum(outcome(card, row) == "MISSED" for card in cards.values()))
        rows = rows[:most]
        note += f" Only {most:,} of {len(attacks):,} are listed, the most missed first."
    return Table.of(
        "Recorded outcomes",
        column("Attack", "text", (attacks[row].name for row in rows)),
        column("Technique", "text", ids := [_technique_ids(attacks[row]) for row in rows]),
        None if any(ids) else column("Kind", "text", (attacks[row].category or "" for row in rows)),
        column("Round", "text", (attacks[row].round or "" for row in rows)),
        *(
            column(name, "text", (outcome(card, row) for row in rows))
            for name, card in cards.items()
        ),
        note=note,
        layout=Layout.COMPACT,
    )


def attacks_table(
    detector: DetectorResult, most: int = _MOST_UNDER_A_DETECTOR, title: str = "Each attack"
) -> Table | None:
    """The table of each test of a log, with its first alert. If it is cut, misses come first."""
    if not (found := detector.attacks):
        return None
    is_cut = len(found.tests) > most
    shown = sorted(found.tests, key=lambda a: a.detected)[:most] if is_cut else found.tests
    lengths = [(attack.end - attack.start).total_seconds() for attack in shown]
    return Table.of(
        title,
        column("Attack", "text", (attack.name for attack in shown)),
        column("Technique", "text", map(_technique_ids, shown)),
        column("Start, UTC", "text", map(_start, shown)),
        None if detector.techniques else column("Length", "text", map(duration, lengths)),
        column("First alert", "text", map(_outcome, shown)),
        column("Rule that raised it", "text", (attack.first_rule or "" for attack in shown)),
        column("Chance of a lucky hit", "whole_percent", (a.chance for a in shown))
        if found.luck
        else None,
        layout=Layout.COMPACT,
        note=joined(
            f"These are the steps of {counted(found.total, 'incident')}." if found.steps else None,
            f"It caught {found.detected:,} of {'them' if found.steps else f'{found.total:,}'}.",
            None
            if isnan(found.median_seconds)
            else f"Among those caught, the median delay was {duration(found.median_seconds)}.",
            "The chance of a lucky hit is how often a false alarm came at the same time on other "
            "days."
            if found.luck
            else None,
            "“In doubt” means that an alert came in time, but was credited to another attack."
            if found.in_doubt
            else None,
            f"Only {most:,} are listed, missed ones first; report.json has them all."
            if is_cut
            else None,
        ),
    )


def _outcome(attack: AttackSeen) -> str:
    if attack.detected and isnan(attack.seconds_to_detect):
        return f"{_OUTCOMES.get(attack.outcome, attack.outcome)}, as recorded"
    if attack.detected:
        how = {"blocked": "blocked ", "late": "LATE, "}.get(attack.outcome, "")
        return f"{how}after {duration(attack.seconds_to_detect)}"
    return "MISSED, in doubt" if attack.in_doubt else "MISSED"


def _start(attack: AttackSeen) -> str:
    return "not recorded" if attack.start == UNDATED else f"{attack.start:%Y-%m-%d %H:%M}"


def _technique_ids(attack: Described) -> str:
    return ", ".join(each.id for each in techniques_of(attack))
