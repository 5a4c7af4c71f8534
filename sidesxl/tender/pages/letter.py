"""What a bidder in a tender is told of its own bid."""

from datetime import date, time
from math import isnan

from sidesxl.model.study import ReportOptions
from sidesxl.model.tender import PRICE
from sidesxl.present.document import (
    Bullets,
    Document,
    Facts,
    FactsLayout,
    Paragraph,
    Section,
    Signatures,
    Span,
    VerdictBox,
    blocks,
    joined,
)
from sidesxl.present.table import Column, Layout, Table, column
from sidesxl.tender.letter import DebriefPoints, Letter, Placing
from sidesxl.tender.pages.award_tables import clarifications
from sidesxl.tender.pages.debrief import debrief_sentence, test_blocks
from sidesxl.tender.pages.rules import fingerprint_note
from sidesxl.tender.pages.tally import uncounted, unrecorded
from sidesxl.tender.pages.words import points, rounding_note, shown, when, worth
from sidesxl.text.figures import counted, day, listed, money

OUTCOMES = {
    Placing.EXCLUDED: "Your bid was excluded.",
    Placing.FIRST: "Your bid ranks first.",
    Placing.TIED_FIRST: "Your bid shares first place, so the rules call for lots to be drawn.",
    Placing.DEARER: "Your bid was not successful. It had the same total as a cheaper bid.",
    Placing.OUTSCORED: "Your bid was not successful. Another bid earned more points.",
}
_WITHHELD = "withheld"
_MOST_NAMED = 2
_MOST_ATTACKS = 300
_ROOM = 1200
"""Characters of reasons that fit on page 1."""


def letter_document(letter: Letter, paper: str) -> Document:
    """A bidder's letter. The study's title and markings stay out, since they may name rivals."""
    tender = letter.rules.tender
    reasons = Bullets(tuple(_reasons(letter)), "The panel's reasons")
    # Page 1 shrinks its type to fit, so long reasons follow it.
    is_long = sum(map(len, letter.reasons.values())) > _ROOM
    rules = "the rules that we published" if letter.checked_against else "the tender's rules"
    said = letter.tally and joined(uncounted(letter.tally), unrecorded(letter.tally))
    remarks = Paragraph(said) if said else None
    content = blocks(
        Facts(
            (("To", ", ".join(filter(None, (letter.legal_name, letter.address)))),),
            FactsLayout.TERMS,
        ),
        Paragraph(f"Dear {letter.legal_name},"),
        Paragraph(f"Thank you for your bid. We have judged it by {rules}."),
        VerdictBox("", OUTCOMES[letter.placing], blocks(*map(Paragraph, _why(letter)))),
        _scores(letter),
        remarks,
        Paragraph("The panel's reasons follow this letter.") if is_long else reasons,
        *map(Paragraph, filter(None, (_price(letter), _next_steps(letter)))),
        Paragraph("Yours faithfully,"),
        Signatures((f"For {tender.buyer or 'the buyer'}", "Date")),
        fingerprint_note(letter.rules, letter.checked_against),
    )
    marks = Section("marks", "Your marks", (reasons,)) if is_long else None
    or_empty = ", or that have no outcome" if letter.tally and letter.tally.unrecorded else ""
    test = letter.test and Section(
        "test",
        "Your test",
        blocks(
            Paragraph(debrief_sentence(letter.test)),
            *test_blocks(letter.test),
            remarks,
            _attacks(letter.missed, f"The attacks that it missed{or_empty}"),
            _attacks(letter.set_aside, "The attacks that were set aside"),
        ),
    )
    queries = Section(
        "clarifications",
        "Clarifications",
        blocks(clarifications("Of your bid", letter.clarifications)),
    )
    options = ReportOptions(paper=paper, classification="Confidential")
    return Document(
        tender.title,
        f"Letter to {letter.legal_name} · {day(date.today())}",
        Section("letter", "", content),
        tuple(section for section in (marks, queries, test) if section and section.blocks),
        options.model_copy(update={"organisation": tender.buyer}),
    )


def _next_steps(letter: Letter) -> str:
    tender, standstill = letter.rules.tender, None
    if ends := tender.standstill_ends:
        moment = f"the end of {when(ends)}" if ends.time() == time() else when(ends)
        standstill = f"We will sign no contract during the standstill period, until {moment}."
    return joined(
        "This letter is not a contract." if letter.placing is Placing.FIRST else None,
        standstill,
        tender.contact and f"If you have a question, contact {tender.contact.rstrip('.')}.",
    )


def _attacks(names: tuple[str, ...], title: str) -> Bullets:
    more = len(names) - _MOST_ATTACKS
    rest = (f"{counted(more, 'further attack')}",) * (more > 0)
    return Bullets((*names[:_MOST_ATTACKS], *rest), title)


def _most_points(letter: Letter) -> dict[str, float]:
    tender = letter.rules.tender
    most = {criterion.name: tender.points(criterion.weight) for criterion in tender.criterion}
    return most | ({PRICE: tender.points(tender.price_weight)} if tender.price_weight else {})


def _why(letter: Letter) -> list[str]:
    winner = f"The successful bid is that of {letter.winner.name}." if letter.winner else None
    if letter.placing in (Placing.EXCLUDED, Placing.FIRST, Placing.TIED_FIRST):
        return [*letter.excluded, *([winner] if winner else [])]
    own, most = letter.own.scores, _most_points(letter)
    lost = {name: most[name] - own[name] for name in most if name in own}
    named = [
        f"“{name}” ({points(lost[name])} of {worth(most[name])} points lost)"
        for name in _largest(lost)[:_MOST_NAMED]
    ]
    lead_in = "Your bid" if PRICE in own else "Apart from price, your bid"
    lines = [
        joined(
            None if PRICE in own else "Your price was not the lowest of the admitted bids.",
            f"{lead_in} lost the most points on {listed(named)}." if named else None,
        )
    ]
    if letter.winner:
        lines.append(joined(winner, _where_it_was_ahead(letter, letter.winner)))
    return [line for line in lines if line]


def _where_it_was_ahead(letter: Letter, winner: DebriefPoints) -> str | None:
    own, theirs = letter.own.scores, winner.scores
    gaps = {name: theirs[name] - own[name] for name in own if name in theirs}
    ahead, lead_in = _largest(gaps), "It"
    if PRICE not in gaps and sum(gaps.values()) < 0:
        # It won although it is behind on the points shown, so this tells the bidder nothing new.
        ahead = [PRICE, *ahead]
    elif PRICE not in gaps:
        lead_in = "Apart from price, it"
    criteria = listed((f"“{name}”" for name in ahead), len(ahead))
    return f"{lead_in} earned more than yours on {criteria}." if ahead else None


def _largest(gaps: dict[str, float]) -> list[str]:
    """The names whose gap shows at two decimals, the widest first."""
    return sorted((name for name in gaps if gaps[name] >= 0.005), key=lambda name: -gaps[name])


def _scores(letter: Letter) -> Table | None:
    if letter.excluded and not letter.winner:
        return None
    most, tender = _most_points(letter), letter.rules.tender

    def earned(heading: str, bid: DebriefPoints) -> Column:
        values = [*(bid.scores.get(name) for name in most), bid.total]
        return column(heading, "figure", (_WITHHELD if v is None else points(v) for v in values))

    results = {c.name: shown(c, letter.figures[c.name]) for c in tender.criterion if letter.figures}
    results[PRICE] = money(round(letter.present_value, 0), letter.rules.currency)
    whole = (each for each in (letter.own, letter.winner) if each and each.total is not None)
    rounding = max((rounding_note(b.scores.values(), b.total or 0) for b in whole), default="")
    own = (
        column("Your result", "figure", [*(results.get(name, "") for name in most), ""]),
        earned("Your points", letter.own),
    )
    return Table.of(
        "The points",
        column("Criterion", "text", [*most, "Total"]),
        column("Out of", "figure", [*map(worth, most.values()), "100"]),
        *(() if letter.excluded else own),
        earned(f"Points of {letter.winner.name}", letter.winner) if letter.winner else None,
        note=joined(
            "Points are withheld where another bid's price could be worked out from them."
            if withholds_points(letter)
            else None,
            rounding,
        ),
        marked_rows=(len(most),),
        layout=Layout.COMPACT,
    )


def withholds_points(letter: Letter) -> bool:
    """Whether it keeps back any points, from which another bid's price could be worked out."""
    shown_bids = (None if letter.excluded else letter.own, letter.winner)
    return any(bid.total is None for bid in shown_bids if bid)


def _reasons(letter: Letter) -> list[tuple[Span, str]]:
    marked = [each.name for each in letter.rules.tender.criterion if each.out_of]
    reasons = dict.fromkeys([] if letter.excluded else marked, "The panel recorded no reason.")
    return [(Span(f"{name}: "), reason) for name, reason in (reasons | letter.reasons).items()]


def _price(letter: Letter) -> str:
    value, present = (
        money(round(amount, 0), letter.rules.currency)
        for amount in (letter.contract_value, letter.present_value)
    )
    return joined(
        None
        if isnan(letter.present_value)
        else f"Your bid came to {value} over {counted(letter.rules.years, 'year')}. "
        f"Its present value is {present}.",
        "The clarifications of your bid are enclosed." if letter.clarifications else None,
        "The results of your test follow this letter." if letter.test else None,
    )
