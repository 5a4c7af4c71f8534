"""The questions of the response form. Its writer and its reader both follow this."""

from dataclasses import dataclass

from sidesxl.model.tender import Tender

QUESTION, ANSWER = "Question", "Your answer"


@dataclass(frozen=True)
class Question:
    """One row of the form."""

    text: str
    path: tuple[str, ...]
    """The key of a detector that the answer gives."""
    hint: str
    is_required: bool = True


BIDDER = Question("Name of the bidder", ("name",), "Your company or product.")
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


def questions_of(tender: Tender) -> tuple[Question, ...]:
    """Everything that a bidder is asked."""
    return BIDDER, *PRICES, *requirements_of(tender), *CLAIMS, FINGERPRINT
