"""All that a tender makes public. The pack is made from this and nothing else."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, Self

from sidesxl.model.environment import Environment
from sidesxl.model.tender import Measure, Tender

SCORING = 1
"""The edition of the scoring method. It changes if a formula or the tie rule does."""
_DIGITS = 12
"""Figures are published to this many digits, on which every computer and spreadsheet agrees."""


@dataclass(frozen=True)
class PublishedRules:
    """The tender's own keys, and the few of the environment on which a score depends."""

    tender: Tender
    currency: str
    contract_years: int
    discount_rate: float
    base_rate: float | None = None
    """This and the next are given only where C_ID is scored, since it depends on them."""
    events_per_day: float | None = None

    @classmethod
    def of(cls, tender: Tender, environment: Environment) -> Self:
        """The rules to publish. The environment's costs stay private."""
        years = round(environment.contract_years or 1)
        contract = (tender, environment.currency, years, environment.discount_rate)
        if not tender.measures(Measure.CID):
            return cls(*contract)
        events = float(environment.exposure.events) if environment.has_time else None
        return cls(*contract, float(environment.stakes.base_rate), events)

    def to_json(self) -> bytes:
        """The content of rules.json. Rules that say the same give the same bytes."""
        tender = self.tender
        keys = tender.model_dump(exclude={"criterion", "price_weight"})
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
