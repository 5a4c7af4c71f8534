"""All that a tender makes public. The pack is made from this and nothing else."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sidesxl.errors import InputError
from sidesxl.files import read_input
from sidesxl.model.log_keys import Truth
from sidesxl.model.outcomes import AttackOutcome
from sidesxl.model.study import Study
from sidesxl.model.tender import NOT_RULES, BidKind, Measure, Tender
from sidesxl.tender.form_cells import read_form
from sidesxl.tender.form_questions import ADDRESSEE, FINGERPRINT
from sidesxl.text.figures import listed
from sidesxl.text.names import folded

RULES_FILE, FORM_FILE = "rules.json", "response.xlsx"
SCORING = 1
"""The edition of the scoring method. It changes if a formula or the tie rule does."""
_DIGITS = 12
"""Figures are published to this many digits, on which every computer and spreadsheet agrees."""
_MATCHING = ("match_machines", "tolerance_seconds")
"""The keys of the truth that say when an alert belongs to an attack."""
_COUNTING = {
    **dict.fromkeys(map(str, AttackOutcome), "the testers' own words for outcomes"),
    "group_seconds": "the grouping of alerts",
    "clean_events_per_day": "the number of clean events a day",
    "match_machines": "whether an alert must name the attacked machine",
    "tolerance_seconds": "how far an alert may fall outside its flow",
}
"""The keys of rules.json that a pack of 0.2.0 never held, and what each settles."""
_MOST_BYTES = 1 << 20


@dataclass(frozen=True)
class PublishedRules:
    """The tender's own keys, and the few others on which a score depends."""

    tender: Tender
    currency: str
    contract_years: int
    discount_rate: float
    matching: dict[str, Any] = field(default_factory=dict)
    """Those keys for matching alerts to attacks that differ from their defaults."""
    base_rate: float | None = None
    """This and the next are given only where C_ID is scored, since it depends on them."""
    events_per_day: float | None = None
    unfixed: tuple[str, ...] = ()
    """The keys of counting that apply, but are not in rules.json because 0.2.0 wrote the pack."""

    @classmethod
    def of(cls, study: Study) -> Self:
        """The rules to publish. The environment's costs and the panel's names stay private."""
        assert study.tender
        tender = study.tender.model_copy(update={"published": None, "panel": ()})
        environment, years = study.environment, round(study.environment.contract_years or 1)
        given = {key: getattr(study.truth, key) for key in _MATCHING} if study.truth else {}
        matching = {k: v for k, v in given.items() if v != Truth.model_fields[k].default}
        contract = (tender, environment.currency, years, environment.discount_rate, matching)
        if not tender.measures(Measure.CID):
            return cls(*contract)
        events = float(environment.exposure.events) if environment.has_time else None
        return cls(*contract, float(environment.stakes.base_rate), events)

    @property
    def years(self) -> int:
        """The years that are priced: those of the contract, and every optional one."""
        return self.contract_years + sum(self.tender.extensions)

    @property
    def caveat(self) -> str:
        """What the fingerprint does not vouch for. It gives no figure, since none was published."""
        settings = list(dict.fromkeys(_COUNTING[key] for key in self.unfixed))
        return (
            f"The pack was written by sidesxl 0.2.0, and did not fix {listed(settings, 5)}. The "
            "buyer's own settings were applied to every bid alike."
            if settings
            else ""
        )

    def to_json(self) -> bytes:
        """The content of rules.json. Rules that say the same give the same bytes."""
        tender = self.tender
        keys = tender.model_dump(exclude={"criterion", "price_weight", *NOT_RULES}) | self.matching
        keys |= dict.fromkeys(self.unfixed)
        criteria = [
            {"points": tender.points(each.weight), **each.model_dump(exclude={"weight"})}
            for each in tender.criterion
        ]
        rules = keys | {
            "scoring": SCORING,
            "criteria": criteria,
            "price_points": tender.points(tender.price_weight),
            "currency": self.currency,
            "contract_years": self.contract_years,
            "discount_rate": self.discount_rate,
            "base_rate": self.base_rate,
            "events_per_day": self.events_per_day,
        }
        text = json.dumps(_canonical(rules), ensure_ascii=False, indent=1, sort_keys=True)
        return f"{text}\n".encode()

    @property
    def fingerprint(self) -> str:
        """The SHA-256 of rules.json."""
        return hashlib.sha256(self.to_json()).hexdigest()


def as_published(study: Study) -> PublishedRules:
    """The rules with the fingerprint that bidders hold, which in 0.2.0 left the counting out.

    Where the counting is the default, old and new packs have the same rules.json. So only the forms
    can show a pack to be old: those of 0.2.0 asked for no legal name or address.
    """
    rules = PublishedRules.of(study)
    given = json.loads(rules.to_json())
    old = replace(rules, unfixed=tuple(key for key in _COUNTING if key in given))
    if not old.unfixed or rules.fingerprint in (bid.fingerprint for bid in study.listed):
        return rules
    assert study.tender
    named = study.tender.published
    packs = [study.path(named)] if named else study.source.path.parent.glob(f"*/{RULES_FILE}")
    files = [*(each.path for each in study.responses), *(p.with_name(FORM_FILE) for p in packs)]
    # A CSV file may have been typed afresh, so its questions show nothing.
    books = (file for file in files if file.suffix.lower() == ".xlsx" and file.is_file())
    forms = (read_form(file, study.tender, rules.currency) for file in books)
    ours = [f for f in forms if f.answers.get(FINGERPRINT) in (old.fingerprint, rules.fingerprint)]
    return old if ours and not any(form.places.keys() & ADDRESSEE for form in ours) else rules


def changes_since_publication(rules: PublishedRules, study: Study) -> list[str]:
    """The keys of rules.json that differ from the file that the tender names as published."""
    assert study.tender
    assert study.tender.published
    content = read_input(study.path(study.tender.published), _MOST_BYTES)
    try:
        then = dict(json.loads(content))
        then["scoring"]
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise InputError(f"{study.tender.published}: is not the rules.json of a pack.") from error
    now = json.loads(rules.to_json())
    return sorted(key for key in then | now if then.get(key) != now.get(key))


def checked_against(rules: PublishedRules, study: Study) -> tuple[str, ...]:
    """What shows that these are the rules that went out. Raises InputError if they are not."""
    assert study.tender
    file, pack = study.source.name, study.tender.published
    if pack and (changed := changes_since_publication(rules, study)):
        raise InputError(
            f"{file}: the rules differ from those published in {pack}, in {listed(changed, 8)}. "
            "Put them back, or send every bidder a new pack and name its rules.json."
        )
    forms = [bid for bid in study.listed if bid.fingerprint and bid.bid != BidKind.NONE]
    rejected = [bid for bid in forms if any(each.excludes for each in bid.clarification)]
    same = [bid for bid in forms if folded(bid.fingerprint or "") == rules.fingerprint]
    if others := [bid.name for bid in forms if bid not in same + rejected]:
        raise InputError(
            f"{file}: the rules differ from those that {listed(others, 20)} answered. Put them "
            f"back. If a bidder has accepted the change, record a clarification about "
            f"'{FINGERPRINT.text}' with the answer {rules.fingerprint}."
        )
    # A fingerprint that the buyer has put in proves nothing.
    about = folded(FINGERPRINT.text)
    has_forms = any(all(folded(c.about) != about for c in bid.clarification) for bid in same)
    return ("the pack",) * bool(pack) + ("the bidders' forms",) * has_forms


def _canonical(value: Any) -> Any:
    """With figures rounded and empty keys dropped, so that a new key changes no fingerprint."""
    if isinstance(value, dict):
        kept = {key: item for key, item in value.items() if item not in (None, "", (), [])}
        return {key: _canonical(item) for key, item in kept.items()}
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    if isinstance(value, float):
        number = float(f"{value:.{_DIGITS}g}")
        return int(number) if number.is_integer() else number
    return value
