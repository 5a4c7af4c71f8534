"""A vendor's claimed rates against what the test measured."""

from bisect import bisect_right
from collections.abc import Callable

from sidesxl.evaluation.option import Option
from sidesxl.evaluation.profile import Profile
from sidesxl.model.result import Claim, ClaimedRate, Finding
from sidesxl.stats.intervals import Rate, rate_high, rate_low
from sidesxl.stats.optima import Settings


def claims_of(option: Option) -> tuple[Claim, ...]:
    profile = option.profile
    if not (claimed := profile.detector.claimed):
        return ()
    said, seen = claimed.setting, option.choice.setting
    if profile.is_tuned and profile.roc and not profile.fixed:
        # Our threshold is not the vendor's, so the claim is tried at its own false-positive rate.
        gamma = _gamma_at(said.alpha, profile.roc.settings, profile)
        return (_detection_claim("detection_at_claimed_alpha", said.gamma, gamma),)
    alpha, gamma = option.choice.rates(seen)
    return (
        _detection_claim("detection", said.gamma, gamma),
        Claim(
            "alpha", said.alpha, alpha.value, (alpha.low, alpha.high), _finding(said.alpha, alpha)
        ),
    )


def _gamma_at(alpha: float, offered: Settings, profile: Profile) -> Rate:
    """The limits allow for every threshold whose true false-positive rate could be `alpha`."""

    def last_within(limit: Callable[[float, float], float]) -> Rate:
        count = bisect_right(offered.alpha, alpha, key=lambda seen: limit(seen, profile.clean))
        return Rate.seen(float(offered.gamma[max(count - 1, 0)]), profile.independent_attacks)

    value = last_within(lambda seen, _: seen).value
    return Rate(value, last_within(rate_low).low, last_within(rate_high).high)


def _detection_claim(rate: ClaimedRate, claimed_gamma: float, gamma: Rate) -> Claim:
    seen = gamma.flipped()
    return Claim(
        rate, 1 - claimed_gamma, seen.value, (seen.low, seen.high), _finding(claimed_gamma, gamma)
    )


def _finding(claimed_error: float, error: Rate) -> Finding:
    """A claim is supported only when the unfavourable end of the interval meets it."""
    if error.high <= claimed_error:
        return "supported"
    return "contradicted" if error.low > claimed_error else "not_shown"
