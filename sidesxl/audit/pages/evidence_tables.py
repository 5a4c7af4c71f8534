"""The tables from which an auditor can sample: kinds of attack, every test, and silences."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from sidesxl.audit.judging.judgement import Judgement
from sidesxl.audit.judging.rolling import Pool
from sidesxl.audit.pages import first_page_tables
from sidesxl.audit.pages.wording import local_minute, titled
from sidesxl.audit.record import AttackTest, Measurement
from sidesxl.model.period import Period
from sidesxl.present.document import Band, Matrix, Shade, Tile
from sidesxl.present.table import Entry, Layout, Table, column
from sidesxl.text.figures import counted, duration, percent
from sidesxl.text.names import folded

_MOST_GAPS, _WEEKS, _LABEL_WIDTH = 10, 13, 0.24
_NOTABLE_LUCK = 0.005


def kinds(judgement: Judgement, name: str) -> Table:
    """Each kind of attack on the record, the weakest first."""
    record = judgement.records[name]
    year, own = record.spans()[-1], record.since(record.period)
    pools = {kind: year.tests.of_category(kind) for kind in year.tests.categories}
    names = sorted(pools, key=lambda kind: -round(pools[kind].miss_rate.value, 9))
    judged = (c for c in judgement.criteria if c.detector == name)
    statuses = {folded(c.category): first_page_tables.status(c) for c in judged if c.category}
    rates = (pools[kind].miss_rate.flipped() for kind in names)
    now = (own.of_category(kind) for kind in names)
    return Table.of(
        "By kind of attack",
        column("Kind", "text", map(titled, names)),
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
        column("Status", "text", (statuses.get(folded(kind), "") for kind in names)),
        layout=Layout.COMPACT,
    )


def weeks(judgement: Judgement, name: str) -> Matrix | None:
    """The repeated tests of the last thirteen weeks, by technique and week, the weakest first."""
    record, repeated = judgement.records[name], _repeated(judgement, name)
    if not repeated:
        return None
    last = Period.around(record.period.next.first_day - timedelta(1), "week")
    first = min(last.back(_WEEKS - 1), Period.around(record.period.first_day, "week"))
    cells: dict[str, dict[Period, list[AttackTest]]] = defaultdict(lambda: defaultdict(list))
    for when, run in record.tests:
        if run.label in repeated and (week := Period.around(record.day_of(when), "week")) >= first:
            cells[titled(run.technique or f"Test {run.label}")][week].append(run)
    shown = min((min(own) for own in cells.values()), default=last).through(last)

    def tile(runs: Sequence[AttackTest]) -> Tile:
        pool = Pool(tuple(runs))
        shade = (
            Shade.GOOD if pool.caught == pool.attacks else Shade.MIXED if pool.caught else Shade.BAD
        )
        return Tile(f"{pool.caught}/{pool.attacks}", shade=shade) if runs else Tile("\N{EN DASH}")

    def share(subject: str) -> float:
        pool = Pool(tuple(run for runs in cells[subject].values() for run in runs))
        return pool.caught / pool.attacks

    return Matrix(
        "Repeated tests by week: runs caught, of those run",
        (_LABEL_WIDTH, *[(1 - _LABEL_WIDTH) / len(shown)] * len(shown)),
        ("Week of", *(f"{week.first_day.day} {week.first_day:%b}" for week in shown)),
        tuple(
            Band(Tile(subject), (tuple(tile(cells[subject].get(week, ())) for week in shown),))
            for subject in sorted(cells, key=lambda subject: (share(subject), subject))
        ),
        (
            Tile("All caught", shade=Shade.GOOD),
            Tile("Some", shade=Shade.MIXED),
            Tile("None", shade=Shade.BAD),
        ),
        "Every run is listed in the workbook of sidesxl summary, and in evidence.json.",
    )


def _repeated(judgement: Judgement, name: str) -> set[str]:
    """The labels of the tests that ran on several days of the period, or of the last with tests."""
    days = defaultdict(set)
    for run in judgement.records[name].latest_tests.runs:
        days[run.label].add(run.at and run.at.date())
    return {label for label, own in days.items() if len(own) > 1}


def tests(judgement: Judgement, name: str, in_full: bool) -> Table:
    """The period's tests, or those that carry over. Repeated ones are listed only `in_full`."""
    record = judgement.records[name]
    runs = sorted(record.latest_tests.runs, key=lambda run: run.at or judgement.evidence.start)
    in_the_grid = set() if in_full else _repeated(judgement, name)
    runs = [run for run in runs if run.label not in in_the_grid]
    start, repeats = record.last_tested_in().bounds(record.zone)[0], []
    seen = {test.label for when, test in record.tests if when < start}
    for run in runs:
        repeats.append("repeat" if run.label in seen else "")
        seen.add(run.label)
    return Table.of(
        "Other tests" if in_the_grid else "Every test",
        column("Test", "text", (run.label for run in runs)),
        column(
            "Began", "text", (local_minute(run.at, record.zone) if run.at else "" for run in runs)
        ),
        column("Technique", "text", (titled(run.technique or "") for run in runs)),
        column(
            "Kind",
            "text",
            ("" if run.category == run.technique else run.category or "" for run in runs),
        ),
        column("Outcome", "text", map(outcome, runs)),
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


def outcome(run: AttackTest) -> str:
    """What became of a run, in words."""
    if run.is_unconfirmed:
        return "Recorded as caught; the log has no alert"
    if run.in_a_gap:
        return "Missed while the log was silent"
    if run.attacks > 1:
        return f"{run.caught:,} of {run.attacks:,} caught"
    if run.caught:
        return "Caught"
    return "Missed; its alert may have gone to another test" if run.in_doubt else "Missed"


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
    return titled(test.technique or test.category or f"Test {test.label}")
