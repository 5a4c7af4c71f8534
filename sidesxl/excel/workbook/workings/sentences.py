"""The verdict, what would change it and what to bear in mind, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook.texts import counted, figure, filled, money
from sidesxl.excel.workbook.workings.caveats import Line, caveats
from sidesxl.excel.workbook.workings.frame import (
    HAS_TENDER,
    KEPT,
    PROBLEM,
    READY,
    TOP,
    pick,
    position,
)
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.model.study import ADDED, ALONE
from sidesxl.present.sentences import NEAR, RARE_ATTACKS
from sidesxl.present.verdict_words import (
    ASSUMPTIONS,
    BREAK_EVENS,
    HAVING_NONE,
    MORE_TESTS,
    REGRETS,
    ROUGH_DIGITS,
    SIDES,
    WITHIN_LIMITS,
    WORDINGS,
    Wording,
)
from sidesxl.readers.study import layout
from sidesxl.rules.costing import break_even_factor
from sidesxl.rules.outcomes import OUTCOMES
from sidesxl.rules.ranges import CASES

HEADLINE, SENTENCE = Cell("verdict_status"), Cell("verdict")
ADVICE, SAVING = Cell("verdict_advice"), Cell("verdict_saving")
CHANGES, CAVEATS = Cell("what_would_change"), Cell("bear_in_mind")
LEADER = Cell("leader_number")
"""0 for having no detector, or where the verdict names no leader."""
NOT_READY, PROVISIONAL = "No answer yet", "Provisional"
_MOST_LINES = 5
_NO_CHANGE = (
    "The same option is cheapest if attacks are ten times as common or as rare, or a missed one "
    "costs ten times as much or as little."
)
_NO_CAVEAT = (
    "The number of attacks and their cost are your assumptions. Real attacks may be harder to "
    "catch than those in a test."
)


def put_into_words(judged: Judged) -> None:
    """Write the verdict's sentences on Verdict, under the defined names of this module."""
    figures, decision = judged.work.figures, judged.decision
    always = figures.where(None)
    table = Grid(figures.sheet, TOP + len(CASES) + 3, len(WORDINGS), left=4)
    codes = table.values("Outcome", [str(outcome) for outcome in WORDINGS], "left")
    texts = zip(*map(astuple, WORDINGS.values()), strict=True)
    columns = {
        f.name: table.values(f.name.capitalize(), own, "left")
        for f, own in zip(fields(Wording), texts, strict=True)
    }
    statuses = table.values("Status", [str(OUTCOMES[o].status) for o in WORDINGS], "left")
    leads = table.values("Names a leader", [OUTCOMES[o].names_a_leader for o in WORDINGS])
    figures.add("Outcome, for programs", decision.outcome, "verdict_outcome")
    row = figures.add("Row of its words", xl.MATCH(decision.outcome, codes.all, 0))
    figures.add("Status, for programs", statuses.of(row), "verdict_code")
    figures.add("Leader that is named: no.", leads.of(row) * decision.leader, LEADER.text)
    own = {
        key: figures.add(f"Template: {key}", joined(column.of(row), ""))
        for key, column in columns.items()
    }
    by_event = (decision.test.advised.days == 0) & (own["advice_by_event"] != "")
    blanks = {blank: figures.add(f"In place of {blank}", text) for blank, text in _blanks(judged)}

    def substituted(template: Cell) -> Cell:
        for blank, text in blanks.items():
            template = xl.SUBSTITUTE(template, f"{{{blank}}}", text)
        return template

    is_retuned = figures.add(
        "A threshold was tuned here", xl.COUNTIF(judged.options["is_retuned"].all, True) > 0
    )
    is_rough = xl.COUNTIF(judged.options["is_rough"].all, True) > 0
    is_rough = figures.add("A file needs reading again", is_rough)
    headline = xl.IF(
        is_retuned | is_rough,
        joined(f"{PROVISIONAL}: ", xl.LOWER(own["headline"])),
        own["headline"],
    )
    always.add("Headline", xl.IF(READY, headline, NOT_READY), HEADLINE.text)
    always.add("Verdict", xl.IF(READY, substituted(own["sentence"]), PROBLEM), SENTENCE.text)
    advice = xl.IF(by_event, own["advice_by_event"], own["advice"])
    advice = substituted(figures.add("Template of the advice", advice))
    by_cost = (
        f"This compares costs only, and includes any excluded bid. The award is on {layout.TENDER}."
    )
    figures.add("Advice", xl.IF(HAS_TENDER, by_cost, advice), ADVICE.text)
    figures.add("Saving", xl.IF(LEADER > 0, _saving(judged), ""), SAVING.text)
    is_costed = ~judged.given.is_on_detection_alone
    changes = [(is_costed & applies, text) for applies, text in _changes(judged)]
    unchanged = xl.IF(is_costed, _NO_CHANGE, "")
    _listed(judged, "What would change it", changes, unchanged, CHANGES)
    _listed(
        judged, "Bear in mind", list(caveats(judged, is_retuned, is_rough)), _NO_CAVEAT, CAVEATS
    )


def _name(judged: Judged, option: Cell, none: Cell | str = HAVING_NONE) -> Cell:
    return xl.IF(option == 0, none, pick(judged.detectors["label"], option))


def option_name(judged: Judged, option: Cell) -> Cell:
    """What choosing an option is called, which includes any detector that stays."""
    name, kept = _name(judged, option), judged.decision.baseline
    alone, added = (filled(each, kept=_name(judged, kept), name=name) for each in (ALONE, ADDED))
    return xl.IF((kept == 0) | (option == 0), name, xl.IF(option == kept, alone, added))


def _label(judged: Judged, option: Cell, none: Cell | str) -> Cell:
    return xl.IF(option == 0, none, option_name(judged, option))


def _amount(judged: Judged, cost: Cell, digits: int = 3) -> Cell:
    """A cost in words: money a year, or else a share of the cost with no detector."""
    share = joined(figure(100 * cost / judged.prices.costing.cost.at(0)), "%")
    with_money, without = (
        xl.SUBSTITUTE(REGRETS[has_money], "{amount}", amount)
        for has_money, amount in ((True, money(cost, digits)), (False, share))
    )
    return xl.IF(judged.basis.assumed.has_money, with_money, without)


def _blanks(judged: Judged) -> Iterator[tuple[str, Cell]]:
    """What fills each blank of a verdict. Names come last, lest they be taken for blanks."""
    decision = judged.decision
    for size in ("attacks", "days", "clean"):
        yield size, xl.FIXED(getattr(decision.test.advised, size), 0)
    attacks, days = (
        xl.ROUND(getattr(decision.test.advised, size) - getattr(decision.test.tested, size), 0)
        for size in ("attacks", "days")
    )
    both, only_attacks, only_days, neither = (
        filled(each, attacks=xl.FIXED(attacks, 0), days=xl.FIXED(days, 0))
        for each in MORE_TESTS.values()
    )
    with_attacks, without = xl.IF(days > 1, both, only_attacks), xl.IF(days > 1, only_days, neither)
    yield "more", xl.IF(attacks > 1, with_attacks, without)
    yield "worth", _amount(judged, decision.test.worth, ROUGH_DIGITS)
    for blank, words in WITHIN_LIMITS[True].items():
        yield blank, xl.IF(decision.cheaper_breaks_a_limit, words, WITHIN_LIMITS[False][blank])
    yield "regret", _amount(judged, decision.worst_regret)
    assumption: Cell | str = ""
    for driver, words in ASSUMPTIONS.items():
        assumption = xl.IF(decision.assumption == str(driver), words, assumption)
    yield "assumption", joined(assumption, "")
    yield "doubted", _name(judged, decision.doubted)
    yield "kept", _name(judged, decision.baseline)
    for role in ("rival", "leader"):
        yield role, option_name(judged, getattr(decision, role))


def _saving(judged: Judged) -> Cell:
    figures, cost, today = judged.work.figures, judged.prices.costing.cost, judged.today.option
    own, unbought = pick(cost, LEADER), pick(cost, KEPT)
    in_use = pick(cost, today) * pick(judged.options["is_measurable"], today) * (today != KEPT)
    on_none = figures.add("Saving on buying nothing", unbought - own)
    on_in_use = figures.add("Saving against the detector in use", in_use - own)
    further = joined(", and ", _amount(judged, on_in_use), " against the detector in use")
    further = figures.add("The same, in words", xl.IF(on_in_use > 0, further, ""))
    # Without money, the amount itself says what it is a share of.
    against = joined(" against ", option_name(judged, KEPT))
    against = figures.add("Against what", xl.IF(judged.basis.assumed.has_money, against, ""))
    saved = figures.add("The first saving, in words", _amount(judged, on_none))
    text = joined(option_name(judged, LEADER), " would save ", saved, against, further, ".")
    return xl.IF(on_none > 0, text, "")


def _changes(judged: Judged) -> Iterator[Line]:
    """The break-evens that lie near the study's own figures, and the cheapest's own price."""
    assumed, what_if, table = judged.basis.assumed, judged.what_if, judged.work.table
    for (axis, side), (there, option) in what_if.break_evens.items():
        none = xl.IF(there.checks_all, "Checking every event", "Having no detector")
        blanks: dict[str, Cell | str] = {
            **SIDES["below" if side < 0 else "above"],
            "option": _label(judged, option, none),
            "amount": xl.IF(
                assumed.has_money,
                money(there.miss),
                joined(figure(there.miss / there.false_alarm), " false alarms"),
            ),
            "attacks": counted(there.attacks, "attack"),
            "years": figure(1 / there.attacks),
            "odds": joined("1 in ", figure(1 / there.stakes.base_rate)),
        }
        shown = judged.work.figures.where(xl.IF(READY, option != "", False))
        used = ("amount",) if axis == "miss" else ("attacks", "years", "odds")
        for blank in ("option", *used):
            blanks[blank] = shown.add(f"Break-even of {axis}, {side:+}: {blank}", blanks[blank])
        miss, often, rarely, by_event = (
            filled(BREAK_EVENS[key], **blanks)
            for key in ("miss", "attacks", "rare_attacks", "base_rate")
        )
        attacks = xl.IF(
            assumed.has_time, xl.IF(there.attacks < RARE_ATTACKS, rarely, often), by_event
        )
        factor = getattr(there, axis) / getattr(assumed.exposure, axis)
        is_near = xl.IF(option == "", False, (factor > 1 / NEAR) & (factor < NEAR))
        yield is_near, miss if axis == "miss" else attacks
    yield _threat_change(judged)
    best = what_if.cheapest
    is_next = (table["running"].all == pick(table["others"], best)) * (table["row"].all != best)
    option = judged.work.figures.add("Next cheapest: no.", position(is_next) - 1, array=True)
    blanks = {
        **SIDES["above"],
        "option": judged.work.figure("Its name", _label(judged, option, "Having no detector")),
        "price": joined("the price of ", _name(judged, best)),
        "amount": money(pick(table["break_even"], best)),
    }
    yield assumed.has_money & (best > 0) & (best != KEPT), filled(BREAK_EVENS["price"], **blanks)


def _threat_change(judged: Judged) -> Line:
    """The least change in how often one threat strikes that changes the cheapest option."""
    against, best, cost = judged.against, judged.what_if.cheapest, judged.prices.costing.cost
    option, threat = (judged.weighed.by_threat[key] for key in ("option", "threat"))
    threats, figures = judged.threats, judged.work.figures
    is_a_rival = READY & (threats.count > 1) & (threat <= threats.count)
    rivals = against.table.where(xl.IF(is_a_rival, pick(judged.decision.runs, option), False), 0)
    lead, own = pick(cost, option) - pick(cost, best), against.of("cost", best, threat)
    factor = break_even_factor(lead, own, against.table["cost"])
    factor = rivals.add("Factor at which it breaks even", factor)
    nearness = against.table.add_at_once("How near that is", xl.IF(factor > 1, 1 / factor, factor))
    is_near = figures.add("One threat is near a break-even", xl.MAX(nearness.all) > 1 / NEAR)
    near = figures.where(xl.IF(READY, is_near, False))
    at = near.add("Its row", xl.MATCH(xl.MAX(nearness.all), nearness.all, 0))
    attacks = near.add("Its attacks", factor.of(at) * threats.table["attacks"].of(threat.of(at)))
    blanks = {
        "option": _label(judged, option.of(at), "Having no detector"),
        "threat": threats.table["name"].of(threat.of(at)),
        "less": xl.IF(factor.of(at) < 1, SIDES["below"]["less"], SIDES["above"]["less"]),
        "attacks": figure(attacks),
        "years": figure(1 / attacks),
    }
    words = {key: near.add(f"That threat's break-even: {key}", blanks[key]) for key in blanks}
    often, rarely = (filled(BREAK_EVENS[key], **words) for key in ("threat", "rare_threat"))
    return is_near, xl.IF(attacks < RARE_ATTACKS, rarely, often)


def _listed(
    judged: Judged, heading: str, lines: Sequence[Line], otherwise: Cell | str, name: Cell
) -> None:
    """Define `name` as the first few sentences that apply, joined in one text."""
    figures = judged.work.figures
    count: Cell | int = 0
    cells = []
    for number, (applies, text) in enumerate(lines, 1):
        line = xl.IF(applies & (count < _MOST_LINES), joined("• ", text, xl.CHAR(10)), "")
        cells.append(figures.add(f"{heading}: sentence {number}", line))
        count = figures.add(f"{heading}: so far, after {number}", count + (cells[-1] != ""))
    figures.add(heading, xl.IF(count > 0, joined(*cells), otherwise), name.text)
