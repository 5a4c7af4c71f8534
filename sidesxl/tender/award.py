"""The award that a tender's rules give, and what a losing bidder could hold against it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import inf, nan

from sidesxl.errors import InputError
from sidesxl.model import tender_refusals
from sidesxl.model.result import Result
from sidesxl.model.tender import PRICE, Measure, PriceFormula, Tender, entry_for
from sidesxl.tender.bids import Bidder, Contest
from sidesxl.tender.firmness import firmness_of, near_gates
from sidesxl.tender.plan import planned_test
from sidesxl.tender.published import PublishedRules
from sidesxl.tender.records import Award, AwardOutcome, Bid, Gate, TenderResult
from sidesxl.tender.scoring import Scoring
from sidesxl.text.figures import counted, figure, listed, money, percent

_FAR_BELOW = 0.5
"""A price under this share of the next lowest is worth a question."""
_MOST_OF = 0.9
"""A log does not cover the time of the attacks, so it may fall a little short of its days."""


def with_award(result: Result, tender: Tender) -> TenderResult:
    """The result with its award. Raises InputError if an admitted bid lacks a mark or a figure."""
    contest = Contest(result, tender)
    if gaps := list(_gaps(contest)):
        raise InputError(*(f"{result.study.source.name}: {gap}" for gap in gaps))
    scoring = contest.scoring(contest.admitted)
    winner, rules = contest.winner(scoring), PublishedRules.of(tender, result.study.environment)
    award = Award(
        award=winner.name if winner else None,
        outcome=AwardOutcome(scoring.outcome),
        rules=rules,
        fingerprint=rules.fingerprint,
        bids=tuple(_bid(bidder, contest, scoring, rules) for bidder in contest.bidders),
        firmness=firmness_of(contest, scoring),
        warnings=tuple(_warnings(contest, rules)),
    )
    return replace(TenderResult(**vars(result)), tender=award)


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
        name: entry_for(name, bidder.detector.reasons) for name in (*names, *bidder.unmet(tender))
    }
    scores = dict(zip([*names, PRICE], contest.points_of(bidder, scoring), strict=True))
    return Bid(
        name=bidder.name,
        excluded=tuple(why for gate in failed for why in _reasons(gate, bidder, rules)),
        failed_gates=failed,
        near_gates=near_gates(bidder, contest),
        payments=tuple(float(bidder.contract.payment(n)) for n in range(rules.contract_years)),
        contract_value=float(bidder.contract.present_value()),
        present_value=float(contest.prices[row]),
        figures={criterion.name: bidder.figure(criterion) for criterion in tender.criterion},
        reasons={name: reason for name, reason in reasons.items() if reason},
        scores={} if failed else scores,
        total=nan if failed else float(scoring.total[row]),
        rank=None if failed else int(scoring.rank[row]),
        payback_years=_payback_years(bidder, contest.result),
    )


def _reasons(gate: Gate, bidder: Bidder, rules: PublishedRules) -> list[str]:
    tender = rules.tender
    match gate:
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


def _payback_years(bidder: Bidder, result: Result) -> float:
    """Years until it repays its set-up, by savings against the detector in use or against none."""
    if not (bidder.test and result.study.environment.has_money) or bidder.detector.incumbent:
        return nan
    own = bidder.test.standing.money
    in_use = [result.detector(d.name) for d in result.study.detectors if d.incumbent]
    today = in_use[0].standing.money if in_use else result.no_detector.money
    saving = (today.total - today.setup) - (own.total - own.setup)
    return inf if saving <= 0 else float(bidder.contract.setup / saving)


def _warnings(contest: Contest, rules: PublishedRules) -> Iterator[str]:
    """The warnings about a tender's conduct, the most serious first."""
    answered = {b.name: b.detector.fingerprint for b in contest.bidders if b.detector.fingerprint}
    if other := [name for name, each in answered.items() if each.lower() != rules.fingerprint]:
        yield (
            f"The rules have changed since {listed(other)} answered them: the fingerprint on the "
            "response form is not the one in this report."
        )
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


def _test_warnings(contest: Contest) -> Iterator[str]:
    plan = planned_test(contest.tender)
    sizes = {b.name: b.test.tested for b in contest.bidders if b.test and b.test.tested}
    if few := [name for name, size in sizes.items() if size.attacks < plan.attacks]:
        yield (
            f"The test plan has {counted(plan.attacks, 'attack')}, but the results of "
            f"{listed(few)} cover fewer."
        )
    if short := [name for name, size in sizes.items() if size.days < _MOST_OF * plan.days]:
        yield (
            f"The test plan counts false alarms for {counted(plan.days, 'day')}, but those of "
            f"{listed(short)} cover fewer."
        )
    if len({size.attacks for size in sizes.values()}) > 1:
        yield "The bids were not all tested on the same number of attacks."
