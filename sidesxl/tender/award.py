"""The award that a tender's rules give, and what a losing bidder could hold against it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from math import isnan, nan

from sidesxl.errors import InputError
from sidesxl.evaluation.details.effects import effects_around
from sidesxl.model.evidence import Evidence
from sidesxl.model.refusals import tender as tender_refusals
from sidesxl.model.result import Result
from sidesxl.model.tender import PRICE, BidKind, Measure, PriceFormula, Tender, entry_for
from sidesxl.tender.bids import Bidder, Contest
from sidesxl.tender.filled_forms import STEEP_RISE, unlinked_forms
from sidesxl.tender.firmness import firmness_of, near_gates
from sidesxl.tender.plan import planned_test
from sidesxl.tender.published import PublishedRules, as_published, checked_against
from sidesxl.tender.records import Award, AwardOutcome, Bid, Gate, Tally, TenderResult
from sidesxl.tender.same_test import unfair_tests
from sidesxl.tender.scoring import Scoring
from sidesxl.text.figures import counted, day, figure, listed, money, percent

_FAR_BELOW = 0.5
"""A price under this share of the next lowest is worth a question."""
_LEAST_COVERAGE = 0.9
"""A log does not cover the time of the attacks, so it may fall a little short of its days."""


def with_award(result: Result, tender: Tender, evidence: Evidence) -> TenderResult:
    """The result with its award.

    Raises InputError if the rules are not those that went out, if the bids' tests differ, if a
    clarification is dated in the future, or if an admitted bid lacks a mark or a figure.
    """
    contest, rules = Contest(result, tender), as_published(result.study)
    proofs = checked_against(rules, result.study)
    if gaps := [*_postdated(contest), *_gaps(contest)] or list(unfair_tests(contest, evidence)):
        raise InputError(*(f"{result.study.source.name}: {gap}" for gap in gaps))
    scoring = contest.scoring(contest.admitted)
    winner, unlinked = contest.winner(scoring), tuple(unlinked_forms(result, tender))
    award = Award(
        award=winner.name if winner else None,
        outcome=AwardOutcome(scoring.outcome),
        rules=rules,
        fingerprint=rules.fingerprint,
        checked_against=proofs,
        bids=tuple(_bid(bidder, contest, scoring, rules) for bidder in contest.bidders),
        firmness=firmness_of(contest, scoring),
        warnings=tuple(_warnings(contest, rules, proofs, unlinked)),
        unlinked_forms=unlinked,
    )
    if winner and winner.test and not isnan(winner.test.recommended.cid):
        result = replace(
            result, effects=effects_around(winner.test, result.study.environment.stakes)
        )
    return replace(TenderResult(**vars(result)), tender=award)


def _postdated(contest: Contest) -> Iterator[str]:
    # It may be tomorrow already in the buyer's time zone.
    latest = date.today() + timedelta(days=1)
    for bidder in contest.bidders:
        for each in bidder.detector.clarification:
            if each.date.date() > latest:
                yield (
                    f"the clarification of '{bidder.name}' about '{each.about}' is dated "
                    f"{day(each.date)}, which is in the future. Give the day on which it was "
                    "settled."
                )


def _gaps(contest: Contest) -> Iterator[str]:
    for bidder in contest.admitted:
        if contest.admission.is_incomplete[bidder.row]:
            yield f"'{bidder.name}' {tender_refusals.INCOMPLETE_TEST}"
            continue
        for criterion in contest.lacking(bidder):
            gap = tender_refusals.NO_FIGURE if criterion.measure else tender_refusals.NO_MARK
            yield f"'{bidder.name}' {gap.format(name=criterion.name)}"


def _bid(bidder: Bidder, contest: Contest, scoring: Scoring, rules: PublishedRules) -> Bid:
    tender, row = contest.tender, bidder.row
    failed = contest.failed_gates(bidder)
    names = [criterion.name for criterion in tender.criterion]
    reasons = {
        name: entry_for(name, bidder.detector.reasons) for name in (*names, *tender.requirements)
    }
    detector, case = bidder.detector, bidder.test and bidder.test.standing.business_case
    scores = dict(zip([*names, PRICE], contest.points_of(bidder, scoring), strict=True))
    return Bid(
        name=bidder.name,
        excluded=tuple(why for gate in failed for why in _reasons(gate, bidder, rules)),
        failed_gates=failed,
        near_gates=near_gates(bidder, contest),
        payments=tuple(float(bidder.contract.payment(n)) for n in range(rules.years)),
        contract_value=float(bidder.contract.present_value()),
        present_value=float(bidder.contract.present_value(rules.discount_rate)),
        measured={
            m: bidder.measured(m).value for m in (Measure.DETECTION, Measure.FALSE_ALARMS_PER_DAY)
        },
        figures={criterion.name: bidder.figure(criterion) for criterion in tender.criterion},
        reasons={name: reason for name, reason in reasons.items() if reason},
        scores={} if failed else scores,
        total=nan if failed else float(scoring.total[row]),
        rank=None if failed else int(scoring.rank[row]),
        payback_years=float(case.payback_years) if case else nan,
        meets={each: entry_for(each, detector.meets) for each in tender.requirements},
        marks={name: marks for name in names if (marks := detector.marks_on(name))},
        moderated=tuple(name for name in names if entry_for(name, detector.moderated) is not None),
        clarifications=detector.clarification,
        attacks=bidder.attacks,
        tally=_tally(bidder, tender),
    )


def _tally(bidder: Bidder, tender: Tender) -> Tally | None:
    test = bidder.test
    if not (tender.needs_a_test and test and test.tested):
        return None
    card, log = test.scorecard, test.attacks
    rows = card.attacks if card else log.tests if log else ()
    return Tally(
        planned=planned_test(tender).attacks,
        counted=test.tested.attacks,
        set_aside=test.unjudged.not_run,
        unrecorded=card.blank if card else 0,
        has_steps=len(rows) > len(bidder.attacks),
    )


def _reasons(gate: Gate, bidder: Bidder, rules: PublishedRules) -> list[str]:
    tender = rules.tender
    match gate:
        case Gate.REJECTED:
            queries = (each for each in bidder.detector.clarification if each.excludes)
            return [f"It was rejected on {day(each.date)}. {each.reason}" for each in queries]
        case Gate.REQUIREMENTS:
            return [f"It does not meet the requirement “{r}”." for r in bidder.unmet(tender)]
        case Gate.TESTED:
            return ["It was not tested, and a claim does not count in place of a test."]
        case Gate.MAX_PRICE:
            price, most = bidder.contract.present_value(rules.discount_rate), tender.max_price or 0
            own, limit = (money(amount, rules.currency) for amount in (float(price), most))
            if own == limit:
                own, limit = (f"{rules.currency}{amount:,.2f}" for amount in (price, most))
            return [f"Its present value is {own}, and the most allowed is {limit}."]
        case Gate.MIN_DETECTION:
            caught = bidder.measured(Measure.DETECTION).value
            own, limit = _apart(caught, tender.min_detection or 0, percent)
            return [f"It caught {own} of the attacks, and the least allowed is {limit}."]
    noise = bidder.measured(Measure.FALSE_ALARMS_PER_DAY).value
    own, limit = _apart(noise, tender.max_false_alarms_per_day or 0, figure)
    return [f"It raised {own} false alarms a day, and the most allowed is {limit}."]


def _apart(value: float, limit: float, show: Callable[[float, int], str]) -> tuple[str, str]:
    """Both figures, with enough digits to tell them apart."""
    digits = next((n for n in range(3, 12) if show(value, n) != show(limit, n)), 12)
    return show(value, digits), show(limit, 12)


def _warnings(
    contest: Contest, rules: PublishedRules, proofs: tuple[str, ...], unlinked: tuple[str, ...]
) -> Iterator[str]:
    """The warnings about a tender's conduct, the most serious first."""
    if not proofs:
        yield (
            "Nothing shows that these are the rules that went out. Name the pack's rules.json "
            "under 'published', or link the bidders' forms."
        )
    if rules.caveat:
        yield rules.caveat
    for file in unlinked:
        yield (
            f"{file} is a filled form that no bid links, so the award does not count it. Add its "
            "bid, or move the file away if a later form replaced it."
        )
    detectors = contest.result.study.listed
    if dropped := [d.name for d in detectors if d.fingerprint and d.bid == BidKind.NONE]:
        yield (
            f"A form came from {listed(dropped)}, but the study counts no such bid, so it gets "
            "no letter. To reject or withdraw a bid, record a clarification that excludes it."
        )
    for bidder in contest.admitted:
        if (rise := bidder.detector.price_escalation) > STEEP_RISE:
            yield f"The price of {bidder.name} rises by {percent(rise)} a year. Is that meant?"
        if changed := [each.about for each in bidder.detector.clarification if each.answer]:
            yield (
                f"A clarification changed the answer of {bidder.name} on "
                f"{listed(f'“{each}”' for each in changed)}. Check that it did not improve the bid "
                "in a way that others were not allowed."
            )
        yield from _moderation_warnings(bidder)
    yield from _price_warnings(contest)
    if contest.tender.needs_a_test:
        yield from _test_warnings(contest)
    marked = [criterion.name for criterion in contest.tender.criterion if criterion.out_of]
    silent = [
        bidder.name
        for bidder in contest.admitted
        if not all(entry_for(name, bidder.detector.reasons) for name in marked)
    ]
    if silent:
        yield f"Some marks of {listed(silent)} have no reason, so the letters cannot give one."


def _moderation_warnings(bidder: Bidder) -> Iterator[str]:
    for name, agreed in bidder.detector.moderated.items():
        marks = bidder.detector.marks_on(name) or (agreed,)
        if not min(marks) <= agreed <= max(marks):
            side = "above" if agreed > max(marks) else "below"
            yield f"The moderated mark of {bidder.name} for “{name}” is {side} every evaluator's."


def _price_warnings(contest: Contest) -> Iterator[str]:
    by_price = sorted(contest.admitted, key=lambda bidder: contest.prices[bidder.row])
    prices = [contest.prices[bidder.row] for bidder in by_price]
    if len(prices) < 2 or not contest.tender.price_weight:
        return
    name = by_price[0].name
    if prices[0] == 0 and contest.tender.price_formula == PriceFormula.RATIO:
        yield (
            f"{name} asks no price, so every bid with a price earns no points for it, however "
            "cheap or dear. Ask whether that price is real."
        )
    elif prices[0] < _FAR_BELOW * prices[1]:
        yield f"{name} asks less than half the next price. Ask whether it covers everything."


def _unplanned_kinds(contest: Contest, planned: dict[str, int]) -> list[str]:
    tests = [b.test.categories for b in contest.admitted if b.test and b.test.categories]
    return [
        f"“{kind}”"
        for kind, count in planned.items()
        if kind in contest.tender.categories
        if any(entry_for(kind, {k.name: k.attacks for k in kinds}) != count for kinds in tests)
    ]


def _test_warnings(contest: Contest) -> Iterator[str]:
    plan = planned_test(contest.tender)
    sizes = {b.name: b.test.tested for b in contest.bidders if b.test and b.test.tested}
    if other := sorted({size.attacks for size in sizes.values()} - {plan.attacks}):
        yield (
            f"The test plan has {counted(plan.attacks, 'attack')}, but the bids were judged on "
            f"{listed(map(figure, other))}."
        )
    elif odd := _unplanned_kinds(contest, dict(plan.by_category)):
        yield f"The test did not have the planned number of attacks of {listed(odd)}."
    if late := [b.name for b in contest.admitted if b.test and (b.test.counts or {}).get("late")]:
        yield (
            f"Some catches of {listed(late)} were late. They count, so check that each came within "
            "the time that the pack allows."
        )
    if short := [name for name, size in sizes.items() if size.days < _LEAST_COVERAGE * plan.days]:
        yield (
            f"The test plan counts false alarms for {counted(plan.days, 'day')}, but those of "
            f"{listed(short)} cover fewer."
        )
