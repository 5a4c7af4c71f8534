"""What a board asks of a verdict: the decision, its business case, and a bad year."""

from math import ceil, inf, isnan

from sidesxl.model.codes import Outcome, Reason
from sidesxl.model.cost_results import AnnualLoss, BusinessCase
from sidesxl.model.result import Result
from sidesxl.present import verdict_words as words
from sidesxl.present.cells import chance
from sidesxl.present.document import joined
from sidesxl.present.sentences import first_choice, option_name
from sidesxl.text.figures import counted, figure, listed, money, rounded


def decision_sought(result: Result) -> str:
    """What the reader of a memo is asked to approve."""
    found = result.verdict
    step = _step(result)
    if found.outcome == Outcome.NONE_QUALIFIES:
        return "Buy none of these detectors, because none meets your limits."
    if found.outcome == Outcome.DETECTION_ALONE:
        return "Approve a count of each detector's false alarms, and buy nothing until it is done."
    if found.outcome == Outcome.PRICES_IGNORED:
        return "Buy nothing until the attacks and false alarms have been costed in money."
    if found.doubted or found.outcome == Outcome.CLAIMS_ONLY:
        first = f"Approve a test of {found.doubted or found.leader} before choosing."
    elif found.reason == Reason.TIE:
        pair = listed(option_name(result, name) for name in (found.leader, found.rival))
        return f"Choose between {pair} on other grounds than cost. If there are none, {step}."
    elif found.reason == Reason.ASSUMPTIONS:
        first = f"Settle {words.ASSUMPTIONS[found.assumption or '']} before choosing."
    elif found.reason == Reason.SAMPLING and found.outcome != Outcome.PROBABLY_BEST:
        first = "Approve a larger test before choosing."
    else:
        return f"{step[0].upper()}{step[1:]}."
    return f"{first} If the choice cannot wait, {step}."


def _step(result: Result) -> str:
    """What choosing the leader comes to, from what runs today."""
    study, leader, today = result.study, result.verdict.leader, result.today.detector
    dropped = today if today not in (leader, study.kept) else None
    if leader in (None, today, study.kept):
        nothing = f"keep {leader} and buy nothing new" if leader else "buy no detector"
        return f"{nothing}, and give up {dropped}" if dropped else nothing
    environment = study.environment
    bought = next(each for each in study.detectors if each.name == leader)
    prices = [
        f"{money(amount, environment.currency)} {when}"
        for amount, when in (
            (bought.annual_price, "in its first year" if bought.price_escalation else "a year"),
            (bought.setup_cost, "to set up"),
        )
        if amount
    ]
    years = environment.contract_years
    return joined(
        f"approve adding {leader} to {study.kept}" if study.kept else f"approve buying {leader}",
        f"in place of {dropped}" if dropped else None,
        f"for {counted(years, 'year')}" if years else None,
        f"at {listed(prices)}" if prices else None,
    )


def findings(result: Result) -> list[tuple[str, str]]:
    """The business case and the bad year, each under its heading, where the study has money."""
    rows = {"Business case": business_case(result), "A bad year": bad_year(result)}
    return [(heading, text) for heading, text in rows.items() if text]


def business_case(result: Result) -> str:
    """The leader against today. If it is no change, the best other option stands in."""
    cases = [
        (detector.name, case)
        for detector in (first_choice(result), *result.ranked)
        if detector.standing.eligible and (case := detector.standing.business_case)
    ]
    # A change of detector is beside the point where the advice is to give up the one in use.
    if not cases or (result.today.detector and not result.verdict.leader):
        return ""
    name, case = cases[0]
    currency = result.study.environment.currency

    def amount(value: float) -> str:
        return money(rounded(abs(value)), currency)

    def side(value: float) -> str:
        return "more" if value > 0 else "less"

    price, work = case.extra_price, case.extra_work
    outlays = (
        case.setup and f"{money(case.setup, currency)} to set up",
        price and f"{money(abs(price), currency)} a year {side(price)} in price",
        work and f"{amount(work)} a year {side(work)} in false alarms",
    )
    against = "Against" if name == result.verdict.leader else "For comparison, against"
    today = option_name(result, in_use := result.today.detector)
    if in_use and result.detector(in_use).standing.broken_limits:
        today += ", which breaks your limits"
    loss = "It avoids no loss."
    if avoided := case.loss_avoided:
        verb = "avoids" if avoided > 0 else "adds"
        loss = f"It {verb} {amount(avoided)} of loss a year, which is an average and not cash."
    pays = "it never pays back"
    if case.payback_years != inf:
        pays = f"on average it pays back {payback(case)}"
    return (
        f"{against} {today}, {option_name(result, name)} "
        f"costs {listed(each for each in outlays if each) or 'no more to run'}. {loss} Over "
        f"{contract_length(result)} its present value is "
        f"{money(rounded(case.present_value), currency)}, and {pays}."
    )


def contract_length(result: Result) -> str:
    """The years that a present value covers."""
    return counted(result.study.environment.contract_years or 1, "year")


def payback(case: BusinessCase) -> str:
    """When an option pays back, as in 3 months."""
    if case.payback_years in (0, inf):
        return words.PAYBACKS["never" if case.payback_years else "at_once"]
    months = ceil(12 * case.payback_years - 1e-9)
    time = counted(months, "month")
    if months > words.MOST_MONTHS:
        time = counted(rounded(case.payback_years, 2), "year")
    return words.PAYBACKS["later"].format(time=time)


def bad_year(result: Result) -> str:
    """The chance of a loss and the rare years, with the first choice and as things are today."""
    today, chosen = result.today.detector, result.verdict.leader
    if result.study.is_on_detection_alone:
        chosen = result.ranked[0].name
    elif isnan(result.verdict.worst_regret):
        chosen = today
    loss, now = (
        (result.detector(name) if name else result.no_detector).annual_loss
        for name in (chosen, today)
    )
    if not loss:
        return ""
    currency = result.study.environment.currency
    text = words.BAD_YEAR.format(
        option=option_name(result, chosen) if chosen else "no detector",
        chance=chance(loss.chance_of_a_loss),
        loss=_roughly(loss.cost_of_a_loss, currency),
    )
    if rare := _rare_years(loss, currency):
        text += f" {', and '.join(rare).replace('one', 'One', 1)}."
    if now and chosen != today:
        clauses = f"the chance is {chance(now.chance_of_a_loss)}", *_rare_years(now, currency)[:1]
        text += f" Today {', and '.join(clauses)}."
    return text


def _rare_years(loss: AnnualLoss, currency: str) -> list[str]:
    """Clauses on one year in 20 and one in 100, unless it has no loss or the same as the other."""
    years = {
        _roughly(amount, currency): years
        for years, amount in ((100, loss.one_in_100), (20, loss.one_in_20))
        if amount
    }
    clause = words.RARE_YEAR.lower().removesuffix(".")
    return [clause.format(years=n, amount=text) for text, n in reversed(years.items())]


def _roughly(amount: float, currency: str) -> str:
    return money(rounded(amount, words.ROUGH_DIGITS), currency)


def inputs_imply(result: Result) -> str:
    """How often the inputs imply that an attack gets through now, as a check on them."""
    if isnan(a_year := result.today.attacks_through):
        return ""
    if a_year < words.ONCE_A_CENTURY:
        often = words.HOW_OFTEN["never"]
    elif a_year < 1 / words.ABOUT_YEARLY:
        often = words.HOW_OFTEN["rarely"].format(years=figure(round(rounded(1 / a_year, 2))))
    elif a_year <= words.ABOUT_YEARLY:
        often = words.HOW_OFTEN["yearly"]
    else:
        often = words.HOW_OFTEN["often"].format(times=figure(rounded(a_year, 2)))
    return words.INPUTS_IMPLY.format(often=often)
