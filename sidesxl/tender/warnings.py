"""What a losing bidder could hold against the way that a tender was run."""

from collections.abc import Iterator

from sidesxl.model.tender import PriceFormula, entry_for
from sidesxl.tender.bids import Contest
from sidesxl.tender.pack import planned_test
from sidesxl.tender.published import PublishedRules
from sidesxl.text.figures import counted, listed

_FAR_BELOW = 0.5
"""A price under this share of the next lowest is worth a question."""
_MOST_OF = 0.9
"""A log does not cover the time of the attacks, so it may fall a little short of its days."""


def award_notes(contest: Contest, rules: PublishedRules) -> Iterator[str]:
    """The most serious first."""
    answered = {b.name: b.detector.fingerprint for b in contest.bidders if b.detector.fingerprint}
    if other := [name for name, each in answered.items() if each.lower() != rules.fingerprint]:
        yield (
            f"The rules have changed since {listed(other)} answered them: the fingerprint on the "
            "response form is not the one in this report."
        )
    yield from _of_prices(contest)
    if contest.tender.needs_a_test:
        yield from _of_the_test(contest, rules)
    marked = [criterion.name for criterion in contest.tender.criterion if criterion.out_of]
    silent = [
        bidder.name
        for bidder in contest.admitted
        if not all(entry_for(name, bidder.detector.reasons) for name in marked)
    ]
    if silent:
        yield f"Some marks of {listed(silent)} have no reason, so the letters cannot give one."


def _of_prices(contest: Contest) -> Iterator[str]:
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


def _of_the_test(contest: Contest, rules: PublishedRules) -> Iterator[str]:
    plan = planned_test(rules)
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
