"""The warnings that the report and the workbook both give, each written once.

A message is a template. Python fills its blanks with text, and the workbook with formulas. As in
`refusals`, the conditions are branch-free, so both apply the very same ones.
"""

from collections.abc import Callable
from dataclasses import dataclass

from sidesxl.model.codes import NoteCode
from sidesxl.model.refusals import Given
from sidesxl.stats.formulas import DAYS_A_YEAR, Values

_IN_FULL = "Type the amount in full, not in thousands or millions."
_SMALL_AMOUNT = 1000


@dataclass(frozen=True)
class Doubt:
    """A figure that is allowed but unlikely: its key, what to ask, and when to ask it."""

    key: str
    message: str
    applies: Callable[[Given, Values], Values]
    """Takes the study, and the number under the key, which is 0 if it was left out."""
    code: NoteCode = NoteCode.UNLIKELY_INPUT

    def holds(self, given: Given) -> Values:
        """Whether the study's figure is to be questioned."""
        return self.applies(given, given.number(self.key))


def _is_small(amount: Values) -> Values:
    return (amount > 0) & (amount < _SMALL_AMOUNT)


def _loss_is_small(given: Given) -> Values:
    """A base rate is left alone, because an attack may then be a single packet."""
    return (given.number("environment.attacks_per_year") > 0) & _is_small(given.assumed.miss_cost)


def _price_dwarfs_the_losses(given: Given, price: Values) -> Values:
    exposure = given.assumed.exposure
    is_known = given.assumed.has_money & (exposure.miss > 0) & ~_loss_is_small(given)
    return is_known & (price > 10 * exposure.attacks * exposure.miss)


OF_THE_ENVIRONMENT = (
    Doubt(
        "environment.attacks_per_year",
        "More than one serious attack a day? Count only those that would cost you the amount "
        "that you gave for a missed attack.",
        lambda _, attacks: attacks > DAYS_A_YEAR,
    ),
    Doubt(
        "environment.attacks_per_year",
        "Less than one attack in a century? One in ten years is 0.1.",
        lambda _, attacks: (attacks > 0) & (attacks < 0.01),
    ),
    Doubt(
        "environment.base_rate",
        "Your base rate and traffic imply {attacks} attacks a year, which would cost {losses} if "
        "none were caught. If you face fewer, give {attacks_input} in place of the base rate.",
        lambda g, rate: (
            (rate > 0) & g.assumed.has_money & (g.assumed.exposure.attacks > DAYS_A_YEAR)
        ),
        NoteCode.MANY_ATTACKS,
    ),
    Doubt(
        "environment.base_rate",
        "The study assumes that {base_rate} of events are attacks. That is usual in a test and "
        "rare in production; check that it is the production figure.",
        lambda _, rate: rate >= 0.1,
        NoteCode.HIGH_BASE_RATE,
    ),
    Doubt(
        "environment.miss_cost",
        f"Does a missed attack cost so little? {_IN_FULL}",
        lambda g, _: _loss_is_small(g),
    ),
    Doubt(
        "environment.analyst_hourly_cost",
        "Does a missed attack cost less than 100 hours of an analyst? Give the cost of one hour, "
        "not of a day or a year.",
        lambda g, hourly: (
            (g.assumed.miss_cost > 0) & (g.assumed.miss_cost < 100 * hourly) & ~_loss_is_small(g)
        ),
    ),
    Doubt(
        "environment.minutes_per_alert",
        "Under a minute an alert, or over four hours? Give the time in minutes.",
        lambda _, minutes: (minutes > 0) & ((minutes < 1) | (minutes > 240)),
    ),
    Doubt(
        "environment.analyst_hours_per_day",
        "Over 1,000 hours a day is a team of 125. Give the hours of one day, not of a year.",
        lambda _, hours: hours > 1000,
    ),
)

OF_A_DETECTOR = (
    Doubt(
        "detector.annual_price",
        f"{{name}}: is its price so low? {_IN_FULL}",
        lambda _, price: _is_small(price),
    ),
    Doubt(
        "detector.annual_price",
        "{name}: its price is over ten times what attacks cost you a year. Is it the price of "
        "one year?",
        _price_dwarfs_the_losses,
    ),
    Doubt(
        "detector.trial.days",
        "{name}: did it raise over 50,000 false alarms a day? Check its days.",
        lambda g, days: (days > 0) & (g.number("detector.trial.false_alarms") > 50_000 * days),
    ),
    Doubt(
        "detector.trial.days",
        "{name}: was it watched for over two years? Give the days of the trial.",
        lambda _, days: days > 2 * DAYS_A_YEAR,
    ),
    Doubt(
        "detector.trial.caught",
        "{name}: did it catch none of the attacks? Give those that it caught, not those that it "
        "missed.",
        lambda g, caught: (
            g.has("detector.trial.caught")
            & (caught == 0)
            & (g.number("detector.trial.tried") >= 10)
        ),
    ),
)

FINDINGS = {
    NoteCode.PRICE_MISSING: (
        "No price is given for {name}, so none is counted. Give 0 if that is right."
    ),
    NoteCode.DISCOUNTING_DISAGREES: (
        "{name} costs less than today in an average year, but is paid for so early that at your "
        "discount rate its present value is negative. If you decide by that, do not buy it."
    ),
    NoteCode.BREAKS_LIMIT: "{name} cannot win, because {reasons}.",
    NoteCode.CLAIM_CONTRADICTED: "{name} claims {claim}, but the test measured {measured}.",
    NoteCode.WEAK_CATEGORY: "{name} catches {overall} of all attacks, but {kinds}.",
    NoteCode.OVER_CAPACITY: (
        "{name} raises {alerts} a day and your analysts can read {capacity}, so {unread} go "
        "unread. {remedy}"
    ),
    NoteCode.BUSY_DAYS: (
        "{name} raised more than the {capacity} alerts that your analysts can read on {busy} of "
        "{days}, so an attack on such a day may go unread. Its cost allows for that."
    ),
    NoteCode.BLOCKS_UNJUDGED: (
        "Outside the tests, {name} blocked something {times}, and nobody has said whether it was "
        "harmless. Each is costed like any other alert, and not as a false block. Say how many "
        "were harmless (false_blocks), and the rest will cost nothing."
    ),
    NoteCode.FALSE_BLOCKS_UNCOUNTED: (
        "Nobody counted how often {name} blocked something harmless, so no such cost is included. "
        "Count those false blocks before you allow blocking."
    ),
    NoteCode.FALSE_BLOCKS_UNCOSTED: (
        "{name} blocked something harmless {times}, and each is costed only as a false alarm. "
        "Give the cost of a false block ({key})."
    ),
    NoteCode.THREAT_UNTESTED: (
        "No test stands for {threat}, so the results of all the tests are used instead."
    ),
    NoteCode.UNKNOWN_KIND: (
        "The tests for {threat} are said to include {kinds}, but no test is of such a kind. Check "
        "the spelling."
    ),
    NoteCode.TESTS_OF_NO_THREAT: (
        "None of your threats names {kinds} ({tests}). Such tests count only for a threat that "
        "has none of its own."
    ),
    NoteCode.UNEVEN_THREATS: (
        "Much of the loss rests on the tests of {threat}, so the {tests} count as only {trials}. "
        "More tests of that threat would help most."
    ),
    NoteCode.VARIANTS: (
        "Variants of one technique tend to end alike, so the {tests} of {name} count as {trials} "
        "independent ones. New techniques would tell you more than new variants."
    ),
    NoteCode.ONE_TOTAL: (
        "The false alarms of {name} are one total, so days are assumed to vary widely. Daily "
        "counts, for whole weeks, would show more."
    ),
    NoteCode.PART_WEEKS: (
        "The false alarms of {name} were not counted for whole weeks, and weekends may differ. "
        "Count them for 7, 14 or 21 days."
    ),
}
"""The words of the warnings that follow from the results, and not from one typed figure."""

CLAIMS = {
    "detection": "to catch {rate} of attacks",
    "detection_at_claimed_alpha": (
        "to catch {rate} of attacks at the false-positive rate that it gives"
    ),
    "alpha": "to flag {rate} of clean events",
    "false_alarms_per_day": "to raise {rate} false alarms a day",
}
"""What fills the blank {claim}, by the rate that is claimed."""
