"""What both the report and a vendor's debrief say of one detector's test."""

from collections.abc import Sequence

from sidesxl.model.log_results import Noise
from sidesxl.model.result import Category, Claim, Tested
from sidesxl.present.document import joined
from sidesxl.present.table import Entry, Kind, Layout, Table, column
from sidesxl.text.figures import counted, rounded

_FINDINGS = {
    "supported": "Supported",
    "contradicted": "Contradicted",
    "not_shown": "Neither proved nor disproved",
}
_RATES: dict[str, tuple[str, Kind]] = {
    "alpha": ("False-positive rate", "percent"),
    "false_alarms_per_day": ("False alarms a day", "figure"),
    "detection": ("Attacks caught", "share"),
    "detection_at_claimed_alpha": ("Attacks caught at the claimed false-positive rate", "share"),
}


def weakest_first(kinds: Sequence[Category]) -> list[Category]:
    """The kinds by the share caught. Of equals the most tested is first, as it shows the most."""
    return sorted(kinds, key=lambda kind: (kind.detection, -kind.attacks))


def categories(kinds: Sequence[Category], most: int = 15) -> Table:
    """The table of what a detector caught of each kind of attack, for the `most` weakest kinds."""
    shown, note = weakest_first(kinds)[:most], ""
    if len(kinds) > most:
        never = sum(not kind.detected for kind in kinds)
        note = joined(
            f"These are the weakest {most} of {len(kinds):,} kinds; report.json has them all.",
            f"It caught nothing in {counted(never, 'kind')}." if never else None,
        )
    return Table.of(
        "Attacks caught by kind, weakest first",
        column("Kind", "text", (category.name for category in shown)),
        column("Attacks", "figure", (category.attacks for category in shown)),
        column("Caught", "figure", (category.detected for category in shown)),
        column("Share caught", "whole_percent", (Entry(c.detection, c.interval) for c in shown)),
        note=note,
        layout=Layout.COMPACT,
    )


def claims(claimed: Sequence[Claim]) -> Table:
    """The table of what the vendor promised, beside what the test showed."""
    measured = (Entry(c.measured, c.interval, _RATES[c.rate][1]) for c in claimed)
    return Table.of(
        "Claimed against measured",
        column("Measure", "text", (_RATES[claim.rate][0] for claim in claimed)),
        column("Claimed", "percent", (Entry(c.claimed, kind=_RATES[c.rate][1]) for c in claimed)),
        column("Measured", "percent", measured),
        column("The claim is", "text", (_FINDINGS[claim.finding] for claim in claimed)),
        layout=Layout.COMPACT,
    )


def test_size(tested: Tested, caught: int | None, noise: Noise | None) -> str:
    """Sentences on how large a test was, and what was counted in it."""
    attacks = counted(tested.attacks, "attack")
    if noise:
        grouped = ""
        if noise.alerts != noise.alarms:
            grouped = f" ({counted(noise.alerts, 'alert')} before grouping)"
        text = (
            f"It caught {caught or 0:,} of {attacks}, and raised "
            f"{counted(noise.alarms, 'false alarm')}{grouped} in "
            f"{counted(rounded(noise.days), 'day')}."
        )
    elif tested.clean is None:
        text = f"It caught {caught or 0:,} of {attacks}. Its false alarms were not counted."
    else:
        text = f"The test had {attacks} and {counted(tested.clean, 'clean event')}."
    if (independent := round(tested.independent_attacks)) < tested.attacks:
        text += (
            " Some attacks were repeats, variants of one technique or steps of one incident, so "
            f"together they count as {counted(independent, 'independent attack')}."
        )
    return text
