"""Detection with luck taken out: a noisy detector alerts during many attacks by chance."""

from math import hypot

from sidesxl.stats.intervals import Rate, rate_high

NO_LUCK = Rate(0.0, 0.0, 0.0)
_MASKED = 0.9


def shows_nothing(luck: Rate, trials: float) -> bool:
    """Whether luck is so high that even a flawless result would prove next to nothing."""
    return luck.value >= 0.5 and bool(rate_high(0.0, trials) >= _MASKED * (1 - luck.value))


def true_miss_rate(missed: Rate, luck: Rate, trials: float) -> Rate:
    """The miss rate 1 - d, where d = (hit - luck) / (1 - luck) and is never below 0.

    This is Abbott's correction (1925, https://doi.org/10.1093/jee/18.2.265a), with MOVER's limits.
    """

    def without_luck(miss_rate: float, luck_rate: float) -> float:
        return miss_rate / max(1 - luck_rate, 1e-9)

    value = without_luck(missed.value, luck.value)
    if value >= 1 or shows_nothing(luck, trials):
        return Rate(1.0, min(without_luck(missed.low, luck.low), 1.0), 1.0)
    down = hypot(
        value - without_luck(missed.low, luck.value), value - without_luck(missed.value, luck.low)
    )
    up = hypot(
        without_luck(missed.high, luck.value) - value, without_luck(missed.value, luck.high) - value
    )
    return Rate(value, max(value - down, 0.0), min(value + up, 1.0))
