"""Will the award stand? Sampling error, other weights and marks, and other bids admitted."""

from math import hypot, isnan

import numpy as np

from sidesxl.model.tender import PRICE, Criterion, Measure
from sidesxl.tender.bids import Bidder, Contest
from sidesxl.tender.records import Firmness, Gate, Lead, MarkChange, NearGate, Turn, WeightChange
from sidesxl.tender.same_test import BY_THE_DAY
from sidesxl.tender.scoring import Scoring, ScoringScale, near_a_gate

_MEASURED_GATES = {
    Gate.MIN_DETECTION: Measure.DETECTION,
    Gate.MAX_FALSE_ALARMS_PER_DAY: Measure.FALSE_ALARMS_PER_DAY,
}
_EQUAL = 1e-9
"""Points this close are equal."""


def near_gates(bidder: Bidder, contest: Contest) -> tuple[NearGate, ...]:
    """The gates that another test of the same product might put it on the other side of."""
    near = []
    for gate, measure in _MEASURED_GATES.items():
        limit, figure = getattr(contest.tender, gate), bidder.measured(measure)
        if limit is None:
            continue
        if near_a_gate(limit, *figure.interval, is_a_floor=measure.is_a_share):
            passed = not contest.admission.fails[gate][bidder.row]
            near.append(NearGate(gate, limit, figure, passed))
    return tuple(near)


def firmness_of(contest: Contest, scoring: Scoring) -> Firmness:
    """What could change the award. With no winner, only what admitting a bid would do."""
    winner, admitted = contest.winner(scoring), contest.admitted
    narrowly_excluded = [
        bidder for bidder in contest.bidders if _is_narrowly_excluded(bidder, contest)
    ]
    unmarked = tuple(bidder.name for bidder in narrowly_excluded if contest.lacking(bidder))
    if_admitted = {
        b.name: contest.scoring([*admitted, b]) for b in narrowly_excluded if b.name not in unmarked
    }
    admissions = _turns(contest, winner, if_admitted)
    if not winner:
        could_change = bool(admissions or unmarked or (admitted and contest.tender.needs_a_test))
        return Firmness(
            admissions=admissions, unmarked=unmarked, sampling_could_change_it=could_change
        )

    rivals = [bidder for bidder in admitted if bidder is not winner]
    leads = [_lead(contest, scoring, winner, rival) for rival in rivals]
    if_removed = {r.name: contest.scoring([b for b in admitted if b is not r]) for r in rivals}
    removals = _turns(contest, winner, if_removed)
    would_lose = if_admitted.keys() - {admission.bid for admission in admissions}
    challengers = tuple(
        bidder.name
        for bidder in narrowly_excluded
        if bidder.name in would_lose
        and _lead(contest, if_admitted[bidder.name], winner, bidder).at_least < 0
    )
    needed = {winner.name, *(removal.bid for removal in removals)}
    could_be_excluded = any(b.name in needed and near_gates(b, contest) for b in admitted)
    could_be_passed = any(lead.is_in_doubt for lead in leads)
    return Firmness(
        leads=tuple(sorted(leads, key=lambda lead: lead.at_least)),
        weights=_weight_changes(contest, scoring, winner, rivals),
        marks=_mark_changes(contest, scoring, winner, rivals),
        removals=removals,
        admissions=admissions,
        unmarked=unmarked,
        challengers=challengers,
        sampling_could_change_it=any(
            (unmarked, admissions, challengers, could_be_passed, could_be_excluded)
        ),
        least_cost=_least_cost(contest),
    )


def _turns(contest: Contest, winner: Bidder | None, cases: dict[str, Scoring]) -> tuple[Turn, ...]:
    """Of the scorings with one named bid added or removed, those that give another award."""
    winners = {name: contest.winner(scoring) for name, scoring in cases.items()}
    return tuple(
        Turn(name, other.name if other else None)
        for name, other in winners.items()
        if other is not winner
    )


def _is_narrowly_excluded(bidder: Bidder, contest: Contest) -> bool:
    """Whether it is excluded, but only at gates that it is near."""
    failed = set(contest.failed_gates(bidder))
    return bool(failed) and failed <= {near.gate for near in near_gates(bidder, contest)}


def _lead(contest: Contest, scoring: Scoring, winner: Bidder, rival: Bidder) -> Lead:
    """The winner's lead over a rival. Criteria on the same attacks, or days, err together."""
    of_attacks = of_days = 0.0
    for criterion, scale in zip(contest.tender.criterion, contest.scales, strict=True):
        if not criterion.measure:
            continue
        margin = _margin(contest, criterion, scale, winner, rival)
        # C_ID rests on both.
        if criterion.measure not in BY_THE_DAY or criterion.measure == Measure.CID:
            of_attacks += margin
        if criterion.measure in BY_THE_DAY:
            of_days += margin
    points = float(scoring.total[winner.row] - scoring.total[rival.row])
    return Lead(rival.name, points, points - hypot(of_attacks, of_days))


def _margin(
    contest: Contest, criterion: Criterion, scale: ScoringScale, winner: Bidder, rival: Bidder
) -> float:
    """How many points the rival might gain on the winner on one criterion."""
    own, other = winner.figure(criterion), rival.figure(criterion)
    fall = scale.earned(own.value) - scale.earned(np.array(own.interval)).min()
    rise = scale.earned(np.array(other.interval)).max() - scale.earned(other.value)
    apart, paired = hypot(fall, rise), contest.result.paired
    matrices = {
        Measure.DETECTION: paired.detection,
        Measure.FALSE_ALARMS_PER_DAY: paired.false_alarms,
    }
    low, high = sorted(criterion.ends)
    # Past an end of the scale, points no longer follow the difference between two figures.
    is_on_the_scale = all(low <= end <= high for end in (*own.interval, *other.interval))
    # Beside a detector that stays, the matrices are those of the two together.
    is_alone = not any(each.stays for each in contest.result.study.detectors)
    if (
        criterion.category
        or criterion.measure not in matrices
        or not (is_on_the_scale and is_alone)
    ):
        return apart
    margin = float(matrices[Measure(criterion.measure)][winner.row, rival.row])
    return apart if margin < 0 else float(scale.points * margin / (high - low))


def _weight_changes(
    contest: Contest, scoring: Scoring, winner: Bidder, rivals: list[Bidder]
) -> tuple[WeightChange, ...]:
    """For each criterion, the nearest weight at which a rival draws level.

    A lead is a straight line in one weight, so it crosses zero once at most.
    """
    names = [*(criterion.name for criterion in contest.tender.criterion), PRICE]
    worth = [*(scale.points for scale in contest.scales), contest.terms.price_points]
    own = np.array(contest.points_of(winner, scoring))
    gaps = {rival.name: own - contest.points_of(rival, scoring) for rival in rivals}
    changes = []
    for index, (name, now) in enumerate(zip(names, worth, strict=True)):
        if not _EQUAL < now < 100 - _EQUAL:
            continue
        found = []
        for rival, gap in gaps.items():
            alone, without = gap[index] / now, (gap.sum() - gap[index]) / (100 - now)
            if min(alone, without) < -_EQUAL and max(alone, without) > _EQUAL:
                found.append(WeightChange(name, now, 100 * without / (without - alone), rival))
        if found:
            changes.append(min(found, key=_move))
    return tuple(sorted(changes, key=_move))


def _move(change: WeightChange) -> float:
    return abs(change.points - change.now)


def _mark_changes(
    contest: Contest, scoring: Scoring, winner: Bidder, rivals: list[Bidder]
) -> tuple[MarkChange, ...]:
    changes = []
    for criterion, scale in zip(contest.tender.criterion, contest.scales, strict=True):
        if not (top := criterion.out_of):
            continue
        found = []
        for rival in rivals:
            lead = max(float(scoring.total[winner.row] - scoring.total[rival.row]), 0)
            room = winner.figure(criterion).value + top - rival.figure(criterion).value
            if (marks := lead * top / scale.points) <= room:
                found.append(MarkChange(criterion.name, top, marks, rival.name))
        if found:
            changes.append(min(found, key=lambda change: change.marks))
    return tuple(sorted(changes, key=lambda change: change.marks / change.out_of))


def _least_cost(contest: Contest) -> str | None:
    tests = [bidder.test for bidder in contest.admitted]
    costs = {test.name: test.standing.money.total for test in tests if test}
    if len(costs) < len(tests) or any(map(isnan, costs.values())):
        return None
    return min(costs, key=costs.__getitem__)
