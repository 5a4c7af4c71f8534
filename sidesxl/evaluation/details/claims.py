"""A vendor's claimed rates against what the test measured."""

from bisect import bisect_right
from collections.abc import Callable, Iterator

from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.measuring.profile import Profile
from sidesxl.model.result import Claim, ClaimedRate, ClaimFinding
from sidesxl.stats.intervals import Rate, rate_high, rate_low
from sidesxl.stats.optima import Settings


def claims_of(option: Option) -> Iterator[Claim]:
    """A finding for each figure that the vendor claims."""
    profile, choice, environment = option.profile, option.choice, option.environment
    if not (claimed := profile.detector.claimed):
        return
    missed, clean = claimed.miss_rate, environment.a_day(environment.exposure.clean)
    alpha = claimed.alpha
    if alpha is None and claimed.false_alarms_per_day is not None and clean > 0:
        alpha = claimed.false_alarms_per_day / clean
    is_set_by_us = profile.is_tuned and not profile.fixed
    if is_set_by_us and profile.roc and missed is not None and alpha is not None:
        # Our threshold is not the vendor's, so the claim is tried at its own false-positive rate.
        yield _detection_claim(
            "detection_at_claimed_alpha", missed, _gamma_at(alpha, profile.roc.settings, profile)
        )
        return
    if missed is not None:
        yield _detection_claim("detection", missed, choice.gamma)
    seen = choice.alpha
    if claimed.alpha is not None:
        yield _error_claim("alpha", claimed.alpha, seen)
    if claimed.false_alarms_per_day is not None:
        a_day = Rate(seen.value * clean, seen.low * clean, seen.high * clean)
        yield _error_claim("false_alarms_per_day", claimed.false_alarms_per_day, a_day)


def _gamma_at(alpha: float, offered: Settings, profile: Profile) -> Rate:
    """The miss rate at a false-positive rate, allowing for any threshold that could have it."""

    def last_within(limit: Callable[[float, float], float]) -> Rate:
        count = bisect_right(offered.alpha, alpha, key=lambda seen: limit(seen, profile.clean))
        return Rate.seen(float(offered.gamma[max(count - 1, 0)]), profile.independent_attacks)

    value = last_within(lambda seen, _: seen).value
    return Rate(value, last_within(rate_low).low, last_within(rate_high).high)


def _error_claim(rate: ClaimedRate, claimed: float, seen: Rate) -> Claim:
    return Claim(rate, claimed, seen.value, (seen.low, seen.high), _finding(claimed, seen))


def _detection_claim(rate: ClaimedRate, claimed_gamma: float, gamma: Rate) -> Claim:
    seen = gamma.flipped()
    return Claim(
        rate, 1 - claimed_gamma, seen.value, (seen.low, seen.high), _finding(claimed_gamma, gamma)
    )


def _finding(claimed_error: float, error: Rate) -> ClaimFinding:
    """A claim is supported only when the unfavourable end of the interval meets it."""
    if error.high <= claimed_error:
        return "supported"
    return "contradicted" if error.low > claimed_error else "not_shown"
