"""One vendor's own result, picked out of the full one."""

from collections.abc import Callable
from dataclasses import replace

from sidesxl.errors import InputError, did_you_mean
from sidesxl.model.result import Result
from sidesxl.model.study import Study
from sidesxl.tender.bidder_records import Debrief, OwnAttacks, OwnIntervals, OwnPoint, OwnRule
from sidesxl.text.names import folded, letters_of


def bidder_named(study: Study, name: str) -> str:
    """The detector's name as the study spells it."""
    names = {folded(detector.name): detector.name for detector in study.listed}
    if folded(name) not in names:
        raise InputError(
            f"--debrief: the study has no detector '{name}'. {did_you_mean(name, names.values())}"
        )
    return names[folded(name)]


def names_a_rival(study: Study, bidder: str) -> Callable[[str], bool]:
    """Whether a text holds a rival's name, whatever stands beside it or between its letters."""
    rivals = [letters_of(d.name) or d.name for d in study.listed if d.name != bidder]
    # A name of a letter or two is inside most words, so it must stand alone to count.
    short, long = {r for r in rivals if len(r) < 3}, [r for r in rivals if len(r) >= 3]

    def does(text: str) -> bool:
        words = set(map(letters_of, "".join(c if c.isalnum() else " " for c in text).split()))
        return bool(short & words) or any(
            rival in letters_of(text) or rival in text for rival in long
        )

    return does


def debrief_of(result: Result, bidder: str) -> Debrief:
    """The only texts taken over are kinds of attack and its own rules, if they name no rival."""
    own, is_private = result.detector(bidder), names_a_rival(result.study, bidder)
    point, attacks = own.recommended, own.attacks

    def shown(text: str, stand_in: str) -> str:
        return stand_in if is_private(text) else text

    limits = point.intervals
    return Debrief(
        name=own.name,
        evidence=own.evidence,
        basis=own.basis,
        tested=own.tested,
        counts=dict(own.counts) if own.counts else None,
        auc=own.auc,
        recommended=OwnPoint(
            point.threshold,
            point.alpha,
            point.gamma,
            point.cid,
            point.false_alarms_per_day,
            OwnIntervals(limits.alpha, limits.gamma, limits.cid, limits.false_alarms_per_day),
        ),
        false_alarms=own.false_alarms,
        categories=tuple(
            replace(kind, name=shown(kind.name, f"Kind {number}"))
            for number, kind in enumerate(own.categories, 1)
        ),
        claims=own.claims,
        attacks=None
        if attacks is None
        else OwnAttacks(
            attacks.detected,
            attacks.total,
            attacks.expected_by_chance,
            attacks.median_seconds,
            attacks.shows_nothing,
        ),
        noisy_rules=tuple(
            OwnRule(shown(rule.rule, f"Rule {number}"), rule.false_alarms)
            for number, rule in enumerate(own.noisy_rules, 1)
        ),
    )
