"""The questions of the response form. Its writer and its reader both follow this."""

from dataclasses import dataclass

from sidesxl.model.tender import Paid, Tender
from sidesxl.text.figures import figure

TITLE = "Response form"
QUESTION, ANSWER, HINT = "Question", "Your answer", "How to answer"
NO_ADDITIONS = (
    "Add nothing outside the yellow cells. Your prices must cover everything that you would charge."
)
WRITTEN = "written"
"""Stands for a key, in the path of an answer that only the panel reads."""


@dataclass(frozen=True)
class Question:
    """One row of the form."""

    text: str
    path: tuple[str, ...]
    """The key of a detector that the answer gives."""
    hint: str
    is_required: bool = True

    @property
    def subject(self) -> str:
        """Its short name: the requirement, the item or the criterion, or else its text."""
        return self.path[1] if self.path[0] in ("meets", "unit_prices", WRITTEN) else self.text

    @property
    def is_a_price(self) -> bool:
        return self.path[0] in ("setup_cost", "annual_price", "unit_prices")


BIDDER = Question("Name of the bidder", ("name",), "Your company or product.")
ADDRESSEE = (
    Question("Legal name", ("legal_name",), "Who would sign the contract.", is_required=False),
    Question("Address", ("address",), "Where we should write to you.", is_required=False),
)
FINGERPRINT = Question(
    "Fingerprint of the rules",
    ("fingerprint",),
    "It says which rules you answered. Do not change it.",
)
PRICES = (
    Question("Set-up cost", ("setup_cost",), "What is paid once, at the start. Give 0 if nothing."),
    Question(
        "Price for the first year", ("annual_price",), "Everything else that is paid for that year."
    ),
    Question(
        "Yearly price rise",
        ("price_escalation",),
        "How much each year costs more than the last, such as 3%. Give 0% for a fixed price.",
    ),
)
CLAIMS = (
    Question(
        "Share of attacks that you expect to catch",
        ("claimed", "detection"),
        "Such as 90%. You may leave it empty. It earns no points.",
        is_required=False,
    ),
    Question(
        "False alarms a day that you expect",
        ("claimed", "false_alarms_per_day"),
        "You may leave it empty. It earns no points.",
        is_required=False,
    ),
)


def requirements_of(tender: Tender) -> tuple[Question, ...]:
    """A question for each requirement."""
    hint = "Answer yes or no. A bid that answers no is excluded."
    return tuple(Question(f"Requirement: {r}", ("meets", r), hint) for r in tender.requirements)


def prices_of(tender: Tender) -> tuple[Question, ...]:
    """A question for each item of the schedule, or for the two prices; then the yearly rise."""
    hints = {
        Paid.ONCE: "The price of one. We pay for {} once, at the start. Give 0 if it is free.",
        Paid.YEARLY: "The price of one for the first year. We pay for {} each year.",
    }
    items = tuple(
        Question(
            f"Unit price: {item.name}",
            ("unit_prices", item.name),
            hints[Paid(item.paid)].format(figure(item.quantity, 12)),
        )
        for item in tender.item
    )
    return (*items, PRICES[-1]) if items else PRICES


def written_answers_of(tender: Tender) -> tuple[Question, ...]:
    """A question for each criterion that the panel marks."""
    how = "Write here, or name a document that you enclose. Give no prices."
    return tuple(
        Question(
            f"Your offer on: {c.name}",
            (WRITTEN, c.name),
            f"{how} The panel looks for: {c.description}" if c.description else how,
            False,
        )
        for c in tender.criterion
        if c.out_of
    )


def questions_of(tender: Tender) -> tuple[Question, ...]:
    """Everything that a bidder is asked."""
    return (
        *(BIDDER, *ADDRESSEE, *prices_of(tender), *requirements_of(tender)),
        *(*written_answers_of(tender), *CLAIMS, FINGERPRINT),
    )


def instruction(currency: str) -> str:
    """The line under the form's title."""
    return "Fill in the yellow cells." + (f" Give amounts in {currency}." if currency else "")
