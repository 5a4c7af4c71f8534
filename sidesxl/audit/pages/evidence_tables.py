"""The tables from which an auditor can sample: kinds of attack, every test, and silences."""

from sidesxl.audit.judging.judgement import Judgement
from sidesxl.audit.pages import first_page_tables
from sidesxl.audit.pages.wording import local_minute
from sidesxl.audit.record import AttackTest, Measurement
from sidesxl.model.techniques import technique
from sidesxl.present.table import Entry, Layout, Table, column
from sidesxl.text.figures import counted, duration, percent
from sidesxl.text.names import folded

_MOST_GAPS = 10
_NOTABLE_LUCK = 0.005


def kinds(judgement: Judgement, name: str) -> Table:
    """Each kind of attack on the record, the weakest first."""
    record = judgement.records[name]
    year, own = record.spans()[-1], record.since(record.period)
    pools = {kind: year.tests.of_category(kind) for kind in year.tests.categories}
    names = sorted(pools, key=lambda kind: -round(pools[kind].miss_rate.value, 9))
    judged = {
        folded(c.category): c for c in judgement.criteria if c.detector == name and c.category
    }
    rates = (pools[kind].miss_rate.flipped() for kind in names)
    now = (own.of_category(kind) for kind in names)
    return Table.of(
        "By kind of attack",
        column("Kind", "text", map(_titled, names)),
        column(
            f"Caught this {record.period.every}",
            "figure",
            (f"{p.caught:,} of {p.attacks:,}" if p.runs else "" for p in now),
        ),
        column(
            f"Different tests in {counted(year.periods, record.period.every)}",
            "figure",
            (round(pools[kind].trials) for kind in names),
        ),
        column(
            "Caught over that time",
            "whole_percent",
            (Entry(rate.value, (rate.low, rate.high)) for rate in rates),
        ),
        column(
            "Status",
            "text",
            (
                first_page_tables.status(c) if (c := judged.get(folded(kind))) else ""
                for kind in names
            ),
        ),
        layout=Layout.COMPACT,
    )


def tests(judgement: Judgement, name: str) -> Table:
    """Every test of the period, or those that carry over."""
    record = judgement.records[name]
    runs = sorted(record.spans()[0].tests.runs, key=lambda run: run.at or judgement.evidence.start)
    start, repeats = record.last_tested_in().bounds(record.zone)[0], []
    seen = {test.label for when, test in record.tests if when < start}
    for run in runs:
        repeats.append("repeat" if run.label in seen else "")
        seen.add(run.label)
    return Table.of(
        "Every test",
        column("Test", "text", (run.label for run in runs)),
        column(
            "Began", "text", (local_minute(run.at, record.zone) if run.at else "" for run in runs)
        ),
        column("Technique", "text", (_titled(run.technique or "") for run in runs)),
        column(
            "Kind",
            "text",
            ("" if run.category == run.technique else run.category or "" for run in runs),
        ),
        column("Outcome", "text", map(_outcome, runs)),
        column(
            "Delay",
            "figure",
            ("" if run.seconds is None else duration(run.seconds) for run in runs),
        ),
        column(
            "Chance of a lucky alert",
            "figure",
            (percent(round(run.luck, 2)) if run.luck >= _NOTABLE_LUCK else "" for run in runs),
        ),
        column("Run before", "text", repeats),
        marked_rows=tuple(i for i, run in enumerate(runs) if not run.caught),
        layout=Layout.COMPACT,
    )


def _outcome(run: AttackTest) -> str:
    if run.attacks > 1:
        return f"{run.caught:,} of {run.attacks:,} caught"
    return (
        "Caught"
        if run.caught
        else "Missed; its alert may have gone to another test"
        if run.in_doubt
        else "Missed"
    )


def gaps(found: Measurement, zone: str) -> list[str]:
    """A line for each silence of a log that was not counted as quiet time."""
    silences = found.uptime.gaps if found.uptime else []
    lines = [
        f"{found.name} has no evidence from {local_minute(start, zone)} to "
        f"{local_minute(end, zone)}."
        for start, end in silences[:_MOST_GAPS]
    ]
    if more := silences[_MOST_GAPS:]:
        lines.append(f"{found.name} has {counted(len(more), 'more gap')}.")
    return lines


def subject(test: AttackTest) -> str:
    """What a summary calls a test: its technique, or else its kind or its label."""
    return _titled(test.technique or test.category or f"Test {test.label}")


def _titled(label: str) -> str:
    """An ATT&CK id with its name."""
    return f"{label} {technique(label.upper()).name}".strip()
