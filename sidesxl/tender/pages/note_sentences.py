"""Whether the award will stand, in plain words."""

from math import ceil, floor

from sidesxl.model.codes import NoteCode
from sidesxl.model.result import Result
from sidesxl.present import sentences
from sidesxl.present.caveats import tender_caveats
from sidesxl.present.document import joined
from sidesxl.tender.pages.words import points, worth
from sidesxl.tender.records import Award, Gate, Lead, NearGate, Turn
from sidesxl.text.figures import counted, figure, listed, money, percent, rounded, span

_MOST_NAMED = 2
"""How many bids near a gate, or whose removal matters, get sentences of their own."""
_DOUBTS = (NoteCode.UNLIKELY_INPUT, NoteCode.MANY_ATTACKS, NoteCode.HIGH_BASE_RATE)


def will_it_stand(result: Result, award: Award) -> list[tuple[str, str]]:
    """Each question that applies, with its answer."""
    answers = {"Gates": _gates(award)}
    if award.award and len(award.admitted) > 1:
        answers = {
            "Chance": _sampling(award),
            **answers,
            "Weights": _weights(award),
            "Marks": _marks(award),
            "Losing bids": _removals(award),
        }
    if award.award:
        answers["Total cost"] = _total_cost(result, award)
    return [(question, answer) for question, answer in answers.items() if answer]


def _sampling(award: Award) -> str:
    if not any(criterion.measure for criterion in award.rules.tender.criterion):
        return ""
    leads = award.firmness.leads
    if close := [lead.rival for lead in leads if lead.is_in_doubt]:
        nearest = leads[0]
        return (
            f"The test is too small to separate {award.award} from {listed(close)}. Its lead over "
            f"{nearest.rival} is {points(abs(nearest.points))} points, and chance in the test "
            f"could account for {points(nearest.points - nearest.at_least)}."
        )
    return (
        f"Allowing for chance in the test, {award.award} still leads every admitted bid by at "
        f"least {counted(max(least_lead(leads[0]), 0), 'point')}."
    )


def least_lead(lead: Lead) -> float:
    """The least lead, rounded down to a tenth so that "at least" stays true."""
    return floor(10 * lead.at_least + 1e-9) / 10


def near_gate(name: str, near: NearGate) -> str:
    """The sentence that a bid's figure is too near a gate for the test to settle."""
    if near.gate is Gate.MIN_DETECTION:
        limit, shares = percent(near.limit), span(near.figure.interval, lambda s: percent(s, 2))
        truth = f"catch {shares} of attacks"
    else:
        limit = f"{figure(near.limit)} false alarms a day"
        truth = f"raise {span(near.figure.interval)} a day"
    side = "passed" if near.passed else "failed"
    return f"{name} {side} the gate of {limit}, but in the long run it may {truth}."


def _gates(award: Award) -> str:
    firmness = award.firmness
    matters = {bid.name for bid in award.bids if bid.rank == 1}
    matters |= {*firmness.unmarked, *firmness.challengers}
    matters |= {turn.bid for turn in (*firmness.admissions, *firmness.removals)}
    near = [bid for bid in award.ranked if bid.near_gates]
    named = [bid for bid in near if bid.name in matters][:_MOST_NAMED]
    lines = []
    for bid in named:
        lines += [near_gate(bid.name, each) for each in bid.near_gates]
        lines += [f"Had it passed, {_then(t)}." for t in firmness.admissions if t.bid == bid.name]
        if bid.name in firmness.challengers:
            lines.append("With a better result in the test, it could have won.")
        if bid.name in firmness.unmarked:
            lines.append("It has not been marked, so nobody can say whether it would have won.")
    if rest := [bid.name for bid in near if bid not in named]:
        harmless = "" if matters & set(rest) else ", but that does not affect the award"
        verb = "is" if len(rest) == 1 else "are"
        lines.append(f"{listed(rest)} {verb} too near a gate for the test to be sure{harmless}.")
    return joined(*lines)


def _then(turn: Turn) -> str:
    """Who would then have won, as the end of a sentence."""
    if turn.award == turn.bid:
        return "it would have won"
    return f"{turn.award} would have won" if turn.award else "the leading bids would have tied"


def _weights(award: Award) -> str:
    if not award.firmness.weights:
        return "No change to a single weight would put another bid ahead."
    change = award.firmness.weights[0]
    return (
        f"{change.rival} would draw level if “{change.criterion}” were worth "
        f"{figure(round(change.points, 1))} points in place of {worth(change.now)}. No smaller "
        "change to one weight would do that."
    )


def marks_needed(marks: float) -> float:
    """The marks, rounded up to a tenth so that the figure shown is enough."""
    return ceil(10 * marks - 1e-9) / 10


def _marks(award: Award) -> str:
    if not any(criterion.out_of for criterion in award.rules.tender.criterion):
        return ""
    if not award.firmness.marks:
        return "No change to the marks on a single criterion would put another bid ahead."
    change = award.firmness.marks[0]
    if not (needed := marks_needed(change.marks)):
        return f"Any better mark for {change.rival} would put it ahead."
    return (
        f"{change.rival} would draw level if the marks for “{change.criterion}” moved its way by "
        f"{figure(needed)}, on a scale of 0 to {figure(change.out_of)}."
    )


def _removals(award: Award) -> str:
    turns = award.firmness.removals
    if not turns:
        return "Removing any one losing bid would not change the award."
    return joined(
        *(f"Without {turn.bid}'s bid, {_then(turn)}." for turn in turns[:_MOST_NAMED]),
        "That is because the lowest price sets every bid's points for price.",
    )


def _total_cost(result: Result, award: Award) -> str:
    """Whether the winner also costs least once attacks and analysts' time are counted."""
    if not (cheapest := award.firmness.least_cost):
        return ""
    own = result.detector(award.award).standing.money.total
    lines = []
    if cheapest != award.award:
        gap = own - result.detector(cheapest).standing.money.total
        pair = {cheapest, award.award}
        is_shown = any(c.cheaper for c in result.comparisons if {c.a, c.b} == pair)
        lines.append(
            "The winner is not the bid with the least total cost. With attacks and analysts' time "
            f"counted, {cheapest} would cost {sentences.cost_text(gap, result)} less than "
            f"{award.award}{'' if is_shown else ', though chance in the test could explain that'}."
        )
    elif len(award.admitted) > 1:
        lines.append(
            f"{award.award} also costs least of the admitted bids once attacks and analysts' time "
            "are counted."
        )
    attacks = rounded(result.study.environment.value_of("attacks_per_year"))
    assumed = f"This assumes {counted(attacks, 'attack')} a year."
    return joined(*lines, _against_today(result, award), assumed)


def as_today(result: Result) -> str:
    """What the buyer does if it awards nothing."""
    return f"keeping {name}" if (name := result.today.detector) else "having no detector"


def _against_today(result: Result, award: Award) -> str | None:
    if not (case := result.detector(award.award).standing.business_case):
        return None
    gain = case.present_value
    if result.today.detector == award.award:
        return None
    gap = money(rounded(abs(gain)), result.study.environment.currency)
    side = "better" if gain >= 0 else "worse"
    today, years = as_today(result), counted(award.rules.contract_years, "year")
    return f"Over {years}, {award.award} would leave you about {gap} {side} off than {today} would."


def caveats(result: Result, award: Award) -> list[str]:
    """What else page 1 must say: of the tender's conduct, of unlikely figures, and of the tests."""
    winner = next((d for d in result.detectors if d.name == award.award), None)
    doubts = [note.message for note in result.warnings if note.code in _DOUBTS]
    return list(dict.fromkeys([*award.warnings, *doubts, *tender_caveats(result, winner)]))
