"""What each verdict and remark is called, in the report and in the workbook alike."""

from dataclasses import dataclass

from sidesxl.model.codes import Outcome, Remark
from sidesxl.rules.further_testing import ENOUGH_ATTACKS, NEGLIGIBLE
from sidesxl.rules.ranges import TOGETHER
from sidesxl.stats.annual import Driver

HAVING_NONE = "having no detector"
"""As a leader or a rival. No sentence starts with either."""


@dataclass(frozen=True)
class Wording:
    """Templates. {leader} and {rival} are options, and {doubted} and {kept} are detectors.

    {assumption} is from ASSUMPTIONS, and {The} and {among} are from WITHIN_LIMITS. {attacks},
    {days} and {clean} size a further test, and {more} is from MORE_TESTS. {regret} and {worth}
    are from REGRETS.
    """

    headline: str
    sentence: str
    advice: str = ""
    advice_by_event: str = ""
    """In place of the advice, where the further test has no days."""


REGRETS = {True: "{amount} a year", False: "{amount} of the cost with no detector"}
"""By whether the study has money. Without it, the amount is a percentage."""

WITHIN_LIMITS = {
    False: {"The": "The", "among": ""},
    True: {
        "The": "Of those that meet your limits, the",
        "among": " of those that meet your limits",
    },
}
"""By whether a detector that is cheaper than the leader breaks a limit."""
MORE_TESTS = {
    (True, True): "{attacks} more attacks and {days} more days of false alarms",
    (True, False): "{attacks} more attacks",
    (False, True): "{days} more days of false alarms",
    (False, False): "more tests",
}
"""By whether the further test adds more than one attack, and more than one day."""
ROUGH_DIGITS = 2
"""The significant digits of a bad year, and of what a test is worth."""

_CHOOSE_NOW = (
    "If you must choose now, the safest choice is {leader}: at worst it costs {regret} more than "
    "the best{among}."
)
_WHOLE_WEEKS = "Count false alarms day by day, for whole weeks."
_WORTH = "{more} are worth about {worth}, because they may lead to a better choice."

WORDINGS = {
    Outcome.NONE_QUALIFIES: Wording(
        "None qualifies",
        "No detector here meets the limits that you set.",
        "Look again at the limits, or at other products.",
    ),
    Outcome.DETECTION_ALONE: Wording(
        "Detection only",
        "No best buy can be named, because not every detector's false alarms were counted.",
        "The detectors are compared on the attacks alone. To weigh their costs, count each one's "
        "false alarms day by day, for whole weeks.",
    ),
    Outcome.NOTHING_ADDS: Wording(
        "Buy nothing",
        "No new detector{among} adds enough to {kept} to pay for itself.",
        "Keep {kept} on its own, and check your assumptions before you close the matter.",
    ),
    Outcome.NONE_PAYS: Wording(
        "None pays",
        "No detector that you could choose pays for itself: having none costs least.",
        "Check your assumptions before you decide to go without.",
    ),
    Outcome.PRICES_IGNORED: Wording(
        "No verdict",
        "No winner can be named until the prices can count.",
        "Give your attacks a year and your costs in money, so that each price can be set against "
        "what it saves.",
    ),
    Outcome.INCOMPLETE: Wording(
        "Unverified",
        "No winner can be named, because the test of {doubted} is incomplete.",
        "A test needs both attacks and normal traffic. Complete it, and run this again.",
    ),
    Outcome.WINNER_BUT_FOR_A_CLAIM: Wording(
        "Unverified",
        "Of the tested detectors, {leader} costs least{among}.",
        "On its own figures {doubted} would cost less, but no test backs them. Test it before "
        "you rely on it.",
    ),
    Outcome.CLAIM_IS_CHEAPER: Wording(
        "Unverified",
        "On its own figures {doubted} would be the best choice, but no test backs them.",
        "Test it before you rely on it. On the tests alone, the safest choice is {leader}.",
    ),
    Outcome.THREAT_UNTESTED: Wording(
        "Unverified",
        "No winner can be named, because most of your loss lies in threats that {doubted} was not "
        "tested on.",
        "Its other tests stand in for them here. Test it on those threats, or name the kinds of "
        "test that stand for each.",
    ),
    Outcome.SHOWS_NOTHING: Wording(
        "Unverified",
        "The test shows nothing about {doubted}, because luck alone would explain its result.",
        "It alerts so often that any attack meets an alert. Name the host of each attack, or "
        "shorten the attacks, and test again.",
    ),
    Outcome.PROBABLY_BEST: Wording(
        "Likely winner",
        "{The} best choice is probably {leader}, and the choice need not wait.",
        "The tests do not quite rule out {rival}, but at worst {leader} costs {regret} more than "
        f"the best{{among}}. More testing would be worth under {NEGLIGIBLE:.0%} of its cost.",
    ),
    Outcome.TOO_FEW_ATTACKS: Wording(
        "Too close to call",
        "Too few attacks were tested to separate {leader} from {rival}.",
        f"The tests count as fewer than {ENOUGH_ATTACKS} independent attacks, so add {{more}}. "
        f"{_CHOOSE_NOW}",
    ),
    Outcome.TIE: Wording(
        "A tie",
        "The tests do not show whether {leader} or {rival} costs less.",
        f"More testing would be worth little, so decide on other grounds. {_CHOOSE_NOW}",
    ),
    Outcome.ASSUMPTIONS: Wording(
        "Too close to call",
        "Whether {leader} or {rival} costs less depends on {assumption}.",
        f"The answer changes within the range that you gave, so narrow that range. {_CHOOSE_NOW}",
    ),
    Outcome.UNSETTLED: Wording(
        "Too close to call",
        "The tests are too small to separate {leader} from {rival}.",
        f"No practical test is likely to settle it, but {_WORTH} {_WHOLE_WEEKS} {_CHOOSE_NOW}",
        f"No practical test is likely to settle it, but {_WORTH} {_CHOOSE_NOW}",
    ),
    Outcome.SAMPLING: Wording(
        "Too close to call",
        "The tests are too small to separate {leader} from {rival}.",
        "On average {more} are worth about {worth}, and they would probably settle it. "
        f"{_WHOLE_WEEKS} {_CHOOSE_NOW}",
        "About {attacks} test attacks and {clean} clean events in all would probably settle it, "
        f"which is worth about {{worth}}. {_CHOOSE_NOW}",
    ),
    Outcome.CLAIMS_ONLY: Wording(
        "Unverified",
        "On the figures given, {leader} costs least{among}, but no test backs those figures.",
        "Test it before you rely on it.",
    ),
    Outcome.CLEAR: Wording(
        "Clear winner",
        "{The} best choice is {leader}: it costs least, and the tests are large enough to show it.",
    ),
}

ASSUMPTIONS: dict[str, str] = {
    Driver.ATTACKS: "how often you are attacked",
    Driver.MISS: "what a missed attack costs",
    Driver.FALSE_ALARM: "what a false alarm costs",
    Driver.TRAFFIC: "how many events you have a day",
    Driver.LATE_SAVES: "how much a late catch saves",
    TOGETHER: "several of your assumptions together",
}

BREAK_EVENS = {
    "base_rate": "{option} is cheapest if {less} than {odds} events is an attack.",
    "attacks": "{option} is cheapest if you face {fewer} than {attacks} a year.",
    "rare_attacks": "{option} is cheapest if you face {fewer} than one attack in {years} years.",
    "threat": "{option} is cheapest if {threat} strikes {less} than {attacks} times a year.",
    "rare_threat": "{option} is cheapest if {threat} strikes {less} than once in {years} years.",
    "miss": "{option} is cheapest if a missed attack costs {less} than {amount}.",
    "price": "{option} is cheapest if {price} is {less} than {amount} a year.",
}
"""What would change the answer, by the figure that would have to move."""
SIDES = {"below": {"less": "less", "fewer": "fewer"}, "above": {"less": "more", "fewer": "more"}}
"""What fills those two blanks, by the side of the break-even on which the option is cheapest."""

BUSINESS_CASE = {
    "setup": "Set-up, paid once",
    "extra_price": "Extra price a year",
    "extra_work": "Extra cost of false alarms a year",
    "loss_avoided": "Loss avoided a year, on average",
    "present_value": "Present value over {years}",
    "payback_years": "Pays back",
}
"""The label of each figure of a business case. {years} is the contract, as 3 years."""
NOT_CASH = "The loss avoided is an average over good and bad years, and is not cash."
PAYBACKS = {"never": "never", "at_once": "at once", "later": "in {time}"}
"""{time} is in whole months, rounded up, as far as MOST_MONTHS, and after that in years."""
MOST_MONTHS = 24

BAD_YEAR = (
    "With {option}, the chance that an attack gets through in a year is {chance}, and one would "
    "cost about {loss}."
)
RARE_YEAR = "One year in {years} would cost {amount} or more."
NO_LOSS = "no loss"
"""In a table, for a rare year in which no attack gets through. The chance of one stands beside it.
"""

INPUTS_IMPLY = (
    "These inputs imply that an attack gets through {often} today. If that is far from your "
    "experience, change them."
)
HOW_OFTEN = {
    "rarely": "about once in {years} years",
    "yearly": "about once a year",
    "often": "about {times} times a year",
    "never": "very seldom",
}
"""It is yearly within a factor of ABOUT_YEARLY, and never below ONCE_A_CENTURY."""
ABOUT_YEARLY, ONCE_A_CENTURY = 1.5, 0.01

REMARKS = {
    Remark.NOT_MEASURABLE: "Not measurable",
    Remark.BREAKS_A_LIMIT: "Breaks your limit",
    Remark.WORSE_THAN_CHANCE: "Worse than chance",
    Remark.CHEAPEST: "Cheapest",
    Remark.CHOOSE_NOW: "Safest choice",
    Remark.SHOWS_NOTHING: "Test shows nothing",
    Remark.CONTENDER: "Could be best",
    Remark.UNTESTED: "Worth testing",
    Remark.DOES_NOT_PAY: "Does not pay",
    Remark.NONE: "",
}
