"""The section "Method": how the figures were worked out."""

from sidesxl.model.log_keys import Truth
from sidesxl.model.result import Result
from sidesxl.present.cells import any_ended
from sidesxl.present.document import Emphasis, Facts, FactsLayout, Section, Span, Text, joined
from sidesxl.present.sections.losses import losses_vary
from sidesxl.present.sections.settings import adjustable
from sidesxl.present.sentences import option_name
from sidesxl.rules.further_testing import NEGLIGIBLE
from sidesxl.stats.bursts import ASSUMED_SPREAD
from sidesxl.text.figures import counted, duration, percent

_YEAR = (
    "It adds up the price, one year's share of the set-up cost, the missed attacks and the false "
    "alarms. Missed attacks cost: attacks a year × the share of the loss that is not stopped × "
    "the cost of one. False alarms cost: 365 × false alarms a day × the cost of one."
)
_ENDINGS = (
    "A block stops all of an attack's loss, and needs no analyst. An alert in time stops it if it "
    "is read, and a late one then saves {saves} of it. An alert is late if the testers say so, if "
    "it came over {minutes} after the attack began and after it had ended, or if it was on a "
    "campaign's Exfiltration or Impact alone. All three count as caught."
)
_THREATS = (
    "Each threat's loss a year is shared equally among the tests that stand for it, so the tests "
    "of a costly threat weigh more. A threat with no test of its own uses them all."
)
_KEPT = (
    "Every other option is {kept} and one more detector. Each attack takes the better of their two "
    "outcomes, and their prices and false alarms add up."
)
_CAPACITY = (
    "On a day with more alerts than the analysts can read, they read only a share of them. They "
    "then act on only that share of the day's attacks and false alarms."
)
_BUSINESS_CASE = (
    "Each is against {today}, as things are today. Set-up and prices are paid as a year "
    "starts. The loss avoided and the false alarms are discounted from its end."
)
_AWARD = (
    "The award follows its rules alone. To see whether chance could change it, the 95% "
    "intervals of the measured criteria are turned into points and combined. Criteria that rest "
    "on the same attacks, or on the same days, are taken to err together."
)
_PAPER: Text = (
    "Capability, C_ID = I(X;Y) / H(X), is the share of the uncertainty about an event that the "
    "detector removes. The expected cost of an event is C_EX = min(CγB, (1 − α)(1 − B)) + "
    "min(C(1 − γ)B, α(1 − B)), where B is the base rate, α the false-positive rate, γ the "
    "false-negative rate, and C the cost of a miss in false alarms. Each minimum is the choice to "
    "respond or not. The verdict assumes that you respond to every alert. Both measures are from "
    "Imoize, Oyedare, Otuokere and Shetty (2018), ",
    Span("Communications and Network", Emphasis.ITALIC),
    " 10, 211–229.",
)
_BEST_SETTINGS = (
    "Every setting that the evidence shows is compared. Among settings of equal cost, the one "
    "with the highest C_ID is taken, and then the one with the fewest alerts."
)
_TUNING = (
    "A threshold chosen on a test looks better there than it will in use. It is therefore chosen "
    "again on nine tenths of the test and scored on the rest, many times over, and the verdict "
    "carries the extra cost."
)
_LOSSES = (
    "Attacks arrive at random through the year. The share that gets through is as uncertain as "
    "the test leaves it, and your ranges add to that, so even a perfect test leaves some chance of "
    "a loss."
)
_VERDICT: Text = (
    Span("Clear winner:"),
    " it costs less than every tested rival and than buying nothing, beyond the 95% interval "
    "of each difference and throughout your ranges. ",
    Span("Likely winner:"),
    " it costs least, though not beyond doubt, and more testing is worth under "
    f"{NEGLIGIBLE:.0%} of its cost. ",
    Span("Too close to call:"),
    " the tests or your ranges leave it open. The safest choice is then the one that would "
    "waste least money if it proved not to be the best. ",
    Span("A tie:"),
    f" the costs are close, and more testing is worth under {NEGLIGIBLE:.0%} of them. ",
    Span("Unverified:"),
    " the answer turns on figures that no test backs. ",
    Span("None pays, or Buy nothing:"),
    " buying nothing is cheaper, even at the best end of each interval.",
)


def method(result: Result) -> Section:
    """The terms that this study's report uses, each with its explanation."""
    study, environment = result.study, result.study.environment
    lognormal = "The cost of a missed one is lognormal, and nine in ten lie within your range."
    is_tuned = any(detector.tested for detector in adjustable(result))
    has_costs = not study.is_on_detection_alone
    endings = _ENDINGS.format(
        saves=percent(environment.late_saves),
        minutes=counted(environment.in_time_minutes, "minute"),
    )
    terms: dict[str, Text | None] = {
        "Cost a year": joined(
            _YEAR,
            "Each caught attack adds its own cost." if environment.caught_cost else None,
            "Each false block adds its cost." if environment.false_block_cost else None,
        )
        if environment.has_money and has_costs
        else None,
        "Loss stopped": endings if any_ended(result, "blocked", "late") else None,
        "Threats": _THREATS if study.threats else None,
        "What stays": _KEPT.format(kept=study.kept) if study.kept else None,
        "Analysts": _CAPACITY
        if environment.value_of("max_alerts_per_day") > 0 and has_costs
        else None,
        "Business case": _BUSINESS_CASE.format(today=option_name(result, result.today.detector))
        if not result.tender and any(d.standing.business_case for d in result.detectors)
        else None,
        "Alert logs": _logs(study.truth) if study.truth else None,
        "Intervals": _intervals(result),
        "Best settings": joined(_BEST_SETTINGS, _TUNING if is_tuned else None)
        if adjustable(result)
        else None,
        "Bad years": joined(_LOSSES, lognormal if losses_vary(study) else None)
        if environment.has_money
        else None,
        "Award": _AWARD if result.tender else None,
        "Verdict": _VERDICT if has_costs and not result.tender else None,
        "The paper": _PAPER if has_costs else None,
    }
    rows = tuple((term, text) for term, text in terms.items() if text)
    return Section("method", "Method", (Facts(rows, FactsLayout.TERMS),), keep_together=True)


def _logs(truth: Truth) -> str:
    if truth.flows:
        return (
            "An alert belongs to the flow with its addresses and ports, in either direction, "
            "that was running at its time. Each alert on a normal flow is a false alarm."
        )
    return (
        "An attack is caught if a matching alert comes between its start and "
        f"{duration(truth.detect_within_seconds)} after its end. "
        "It counts once, and an alert belongs to one attack at most. A false alarm may fall in "
        "that time by luck. How often is measured at the same times on other days, and taken out. "
        "An outcome that the testers recorded is used as it stands. Every other alert is a false "
        "alarm, unless analysts closed it as a real attack. False alarms are counted over the "
        "time in which the log was recording."
    )


def _intervals(result: Result) -> str | None:
    if not any(detector.tested for detector in result.detectors):
        return None
    spreads = {
        detector.false_alarms.spread for detector in result.detectors if detector.false_alarms
    }
    return joined(
        "All are 95% intervals. Those for a share of attacks are exact (Clopper-Pearson). Repeats "
        "of one test and steps of one incident are not counted as independent, nor are variants of "
        "one technique as far as they end alike.",
        "False alarms come in bursts, so their intervals follow the spread between days, with the "
        "worst day counted twice."
        if "measured" in spreads
        else None,
        "Where false alarms are only a total, days are assumed to vary by "
        f"{percent(ASSUMED_SPREAD)} around their average."
        if "assumed" in spreads
        else None,
        "Where events have no dates they are taken to be independent, and bursts would make "
        "those intervals too narrow."
        if any(d.tested and d.tested.clean and not d.false_alarms for d in result.detectors)
        else None,
        None
        if result.study.is_on_detection_alone
        else "The interval of a cost combines those of the attacks caught and the false alarms "
        "(the MOVER method).",
        "Detectors that met the same attacks or days are compared on those.",
        "No interval covers wrong assumptions, or attacks unlike those tested.",
    )
