"""A red team's table: a row for each attack and a column for each detector."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from sidesxl.errors import NoEvidenceError
from sidesxl.model.evidence import RowAccount, Scorecard
from sidesxl.model.kinds import Trial
from sidesxl.model.outcomes import (
    MINUTES_HEADINGS,
    NOT_RUN,
    AttackOutcome,
    OutcomeWords,
    outcome_key,
)
from sidesxl.model.techniques import TACTICS
from sidesxl.progress import Progress, silently
from sidesxl.readers.table import ROW, SHEET_ENDINGS, TableReader, Wanted, whole_table
from sidesxl.readers.table.columns import PADDING, FirstColumn, Incidental, named_columns
from sidesxl.readers.trials.minutes import OF_A_DELAY, minutes_in
from sidesxl.readers.trials.names import TECHNIQUE_HEADINGS, spelt_alike
from sidesxl.readers.trials.scorecards import attacks_described, scorecard_of
from sidesxl.text.names import folded
from sidesxl.text.numbers import decimal_mark_shown

MAX_ATTACKS = 100_000
NAME_HEADINGS = (
    *("attack", "attack name", "test", "test name", "test case", "name", "scenario", "variant"),
    *("procedure", "title", "attack id", "test id", "id", "technique", "description"),
)
_SUMMARY = (
    r"(?i)^\W*((grand |sub-? ?)?totals?|sum|count|average|score|overall|coverage|percent(age)?|%"
    r"|(detection |catch )?rate|(caught|detected|missed|blocked))"
    r"( ?(caught|detected|missed|blocked|attacks|tests|coverage|score|rate))?"
    r"(\W+(out )?of \d+)?\W*$"
)
_NOTE = r"(?i)^((notes?|source|legend|key):|(exported|generated|prepared) (by|on|at|from) )"
_SUBHEADING = (
    rf"(?i)^((phase|stage|tactic|ta)\W*)?[\d\W]*({'|'.join(TACTICS)})\W*(ta\d+\W*)?$"
    r"|^\W*(day|week|phase|stage|round|part|section) ?\d+\W*$"
)
"""A tactic's name, perhaps numbered, as in: 2. Initial Access (TA0001). Or: Day 2"""
_FIGURE = r"^([\d\s.,%/()]|of)*$"


def sheet_of(path: Path, detector: str, trial: Trial) -> str | None:
    """The sheet that has this detector's column, if the file is a workbook."""
    if path.suffix.lower() not in SHEET_ENDINGS:
        return None
    table = TableReader(path, [Wanted("outcome", (trial.column or detector,))], trial, silently)
    list(table)
    return table.request.sheet


def read_trial_table(
    sheets: Sequence[tuple[Path, str | None]], trials: Mapping[str, Trial], progress: Progress
) -> tuple[dict[str, Scorecard], list[RowAccount]]:
    """Reads, in one pass, the sheets or files that hold a column for each of these detectors."""
    first_detector, first = next(iter(trials.items()))
    outcomes = [
        Wanted(f"outcome {name}", (trial.column or name,)) for name, trial in trials.items()
    ]
    minutes = [_minutes_column(name, trial) for name, trial in trials.items()]
    columns = [*outcomes, *minutes, *_descriptions(list(trials.values()), outcomes)]
    frames, accounts, headings, unread = [], [], [], set[str]()
    for path, sheet in sheets:
        table = TableReader(path, columns, first.model_copy(update={"sheet": sheet}), progress)
        frame = whole_table(
            table, MAX_ATTACKS, f"{path.name}: has more than {MAX_ATTACKS:,} attacks."
        )
        frame, others = attacks_among(
            frame, columns, outcomes, OutcomeWords(first), table.set_aside
        )
        unknown = set[str]()
        not_run = {name: _not_run(frame, table, name, t, unknown) for name, t in trials.items()}
        frame = frame.with_columns(
            _minutes(frame, table, f"minutes {n}", t) for n, t in trials.items()
        )
        read = (text for key, text in table.request.found.items() if key != "first")
        unread |= {*map(str.strip, table.request.headings)} - {*read}
        table.problems.raise_any()
        accounts += [
            replace(table.account.less(count, NOT_RUN), detector=name)
            for name, count in not_run.items()
        ]
        place = f" of {path.name}" if len(sheets) > 1 else ""
        headings += [(f"row {row}{place}", words) for row, words in others.iter_rows()]
        frames.append(frame.with_columns(place=pl.format("Row {}{}", ROW, pl.lit(place))))
    rows = pl.concat(frames)
    if rows.is_empty():
        raise NoEvidenceError(f"{first.file}: has no attacks below its headings.")
    described = rows.select("name", "category", "incident", "technique")
    attacks = attacks_described(rows["place"], described, first_detector)
    cards = {}
    for name, trial in trials.items():
        card = scorecard_of(attacks, rows[f"outcome {name}"].to_list(), trial)
        taken = rows[f"minutes {name}"].to_numpy()
        if trial.minutes or not np.isnan(taken).all():
            card = replace(card, minutes=taken)
        else:
            own = (text for text in unread if folded(trial.column or name) in folded(text))
            card = replace(card, unread_delays=tuple(sorted(filter(OF_A_DELAY.search, own))))
        cards[name] = replace(card, headings=tuple(headings))
    return cards, accounts


def _minutes_column(detector: str, trial: Trial) -> Wanted:
    """The column that the study names, or else one such as "Acme minutes" if there is one."""
    if trial.minutes:
        return Wanted(f"minutes {detector}", (trial.minutes,))
    usual = tuple(f"{trial.column or detector} {words}" for words in MINUTES_HEADINGS)
    return Incidental(f"minutes {detector}", usual, required=False)


def _descriptions(trials: Sequence[Trial], outcomes: Sequence[Wanted]) -> list[Wanted]:
    """The columns that say what each attack was."""
    named = named_columns(trials, ("category", "incident"), str(trials[0].file))
    vendors = tuple(column.names[0] for column in outcomes)
    taken = {folded(column.names[0]) for column in (*outcomes, *named)}
    technique = named_columns(trials, ("technique",), str(trials[0].file))
    return [
        *named,
        Wanted("name", tuple(h for h in NAME_HEADINGS if folded(h) not in taken), required=False),
        *(technique or [Wanted("technique", TECHNIQUE_HEADINGS, required=False)]),
        FirstColumn("first", vendors, required=False),
    ]


def attacks_among(
    frame: pl.DataFrame,
    columns: Sequence[Wanted],
    outcomes: Sequence[Wanted],
    words: OutcomeWords,
    set_aside: Callable[[pl.DataFrame, pl.Expr, str], pl.DataFrame],
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that are attacks, with every column, and with "" for an empty cell.

    Then the number and the words of each row that is a subheading or a total.
    """
    label = pl.col("name" if "name" in frame else "first")
    frame = frame.select(
        ROW,
        *(
            pl.col(key).str.strip_chars(PADDING + "\xa0").fill_null("")
            if key in frame
            else pl.lit("").alias(key)
            for key in dict.fromkeys([*(c.key for c in columns), "category", "incident"])
        ),
    )
    cells = pl.col(column.key for column in outcomes)
    is_heading = pl.all_horizontal(
        pl.col(c.key).str.contains(f"(?i)^{pl.escape_regex(c.names[0])}$") for c in outcomes
    )
    frame = set_aside(frame, is_heading, "repeated headings")
    has_no_outcome = pl.all_horizontal(cells == "")
    frame = set_aside(frame, has_no_outcome & ~label.str.contains(r"\w"), "empty")
    frame = set_aside(frame, has_no_outcome & label.str.contains(_NOTE), "note")
    are_figures = pl.all_horizontal(cells.str.contains(_FIGURE))
    says_total = pl.any_horizontal(pl.col("name", "first", "category").str.contains(_SUMMARY))
    sums_up = (
        (label == "")
        & (pl.col(ROW) == pl.col(ROW).max())
        & pl.any_horizontal(~cells.str.contains(r"^([01]([.,]0*)?)?$"))
    )
    is_total = are_figures & (says_total | sums_up)
    is_subheading = has_no_outcome & (
        label.str.contains(_SUBHEADING) | _is_unlike_an_attack(frame, label, cells, words)
    )
    frame = frame.with_columns(is_total=is_total, is_subheading=is_subheading)
    named = frame.filter(pl.col("is_total") | pl.col("is_subheading"))
    texts = named.select(pl.when(label == "").then("first").otherwise(label)).to_series()
    frame = set_aside(frame, pl.col("is_total"), "totals")
    frame = set_aside(frame, pl.col("is_subheading"), "subheading")
    shown = pl.Series([(text or "")[:40] for text in spelt_alike(texts)], dtype=pl.String)
    return frame, pl.DataFrame({ROW: named[ROW], "words": shown})


def _is_unlike_an_attack(
    frame: pl.DataFrame, label: pl.Expr, cells: pl.Expr, words: OutcomeWords
) -> pl.Expr:
    """Whether a row with no outcome is no attack, rather than one that everybody missed."""
    details = pl.col("category", "incident", "technique")
    is_described = pl.any_horizontal((details != "") & (details != label))
    answered = frame.filter(pl.any_horizontal(cells != ""))
    if answered.height and answered.select(is_described.all()).item():
        return ~is_described
    # Where misses are left empty, or there is one detector, an empty row may well be a miss.
    outcomes = answered.select(cells)
    used = {outcome_key(cell) for column in outcomes for cell in column.unique() if cell}
    spells_misses = any(words.meanings.get(key) is AttackOutcome.MISSED for key in used)
    return ~is_described & pl.lit(spells_misses and outcomes.width > 1)


def _not_run(
    frame: pl.DataFrame, table: TableReader, detector: str, trial: Trial, unknown: set[str]
) -> int:
    """How many attacks this detector's column sets aside. Complains once of each unknown word."""
    words, key, count = OutcomeWords(trial), f"outcome {detector}", 0
    for cell, rows in frame.group_by(key, maintain_order=True).len().iter_rows():
        try:
            if words.meaning(cell) is AttackOutcome.IGNORED:
                count += rows
        except ValueError as error:
            if outcome_key(cell) not in unknown:
                table.complain_of_text(frame, key, cell, str(error))
            unknown.add(outcome_key(cell))
    return count


def _minutes(frame: pl.DataFrame, table: TableReader, key: str, trial: Trial) -> pl.Series:
    """A column of minutes as numbers. Complains of each text that is not clearly a time."""
    texts, found = frame[key].unique(maintain_order=True).to_list(), {}
    marks = {decimal_mark_shown(text) for text in texts} - {None}
    if table.request.path.suffix.lower() in SHEET_ENDINGS:
        marks.add(".")  # That is how a sheet's true numbers arrive.
    decimal = trial.decimal or (marks.pop() if len(marks) == 1 else None)
    for text in texts:
        try:
            found[text] = minutes_in(text, decimal)
        except ValueError as error:
            table.complain_of_text(frame, key, text, str(error))
    return pl.Series(key, map(found.get, frame[key]), pl.Float64)
