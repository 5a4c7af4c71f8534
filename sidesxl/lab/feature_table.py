"""A labelled table with every column, for the lab."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from sidesxl.errors import InputError
from sidesxl.lab.kdd import CATEGORY_OF, layout_of
from sidesxl.model.evidence import RowAccount
from sidesxl.model.labels import ATTACK_WORDS, NORMAL_WORDS, LabelRule, Meaning, plain_label
from sidesxl.model.table_keys import TableFile
from sidesxl.progress import Progress
from sidesxl.readers.table import PARQUET_ENDINGS, ROW, SHEET_ENDINGS, TableReader, Wanted
from sidesxl.readers.table.columns import PADDING
from sidesxl.readers.table.numbers import NO_VALUE
from sidesxl.readers.table.stream import format_suffix, opening_text
from sidesxl.text.names import folded

LABELS = ("label", "class", "labels", "target", "attack", "outcome", "is_attack")
MAX_CELLS, MAX_COLUMNS = 250_000_000, 1000
NORMAL, ATTACK = "normal", "attack"
_NOT_TEXT = SHEET_ENDINGS + PARQUET_ENDINGS
_NUMBER = r"(?i)^[-+−]?(\d[\d,.'’\s]*|[.,]\d+|inf|infinity)(e[-+]?\d+)?%?$"


@dataclass(frozen=True)
class FeatureTable:
    """A file's features and labels, with how they were read."""

    features: pl.DataFrame
    """Float64 or String."""
    kinds: pl.Series
    """`NORMAL`, or the kind of attack."""
    rule: LabelRule
    account: RowAccount


@dataclass(frozen=True)
class _Label(Wanted):
    """The label's column. It notes the row of headings in which it was found."""

    headings: list[str] = field(default_factory=list, compare=False)

    def positions(self, headings: Sequence[str]) -> list[int]:
        if (found := super().positions(headings)) and not self.headings and len(headings) > 1:
            self.headings.extend(headings)
        return found


@dataclass(frozen=True)
class _At(Wanted):
    """A column that is known by its place, since headings may repeat or be blank."""

    place: int = 0
    width: int = 0

    def positions(self, headings: Sequence[str]) -> list[int]:
        return [self.place] if len(headings) == self.width else []


def read_features(
    path: Path,
    label: str | None,
    normal: Sequence[str],
    progress: Progress,
    like: FeatureTable | None = None,
) -> FeatureTable:
    """Reads a labelled table. A test file takes the columns and labels of the one it is `like`."""
    layout = None if format_suffix(path) in _NOT_TEXT else layout_of(opening_text(path), path.name)

    def table(*columns: Wanted) -> TableReader:
        return TableReader(path, columns, TableFile(), progress, layout.read if layout else None)

    labels = _Label("label", (label,) if label else LABELS)
    next(iter(table(labels)), None)
    names = _names(labels.headings, labels.positions(labels.headings), path.name)

    def columns(is_numeric: Mapping[str, bool]) -> list[Wanted]:
        return [
            _At(
                f"at {place}",
                (name,),
                "number" if is_numeric.get(name) else "text",
                place=place,
                width=len(labels.headings),
            )
            for place, name in names.items()
        ]

    if like:
        wanted = {folded(name): name for name in like.features.columns}
        names = {
            place: wanted[folded(name)] for place, name in names.items() if folded(name) in wanted
        }
        if missing := [name for name in like.features.columns if name not in names.values()]:
            raise InputError(
                f"{path.name}: has no column '{missing[0]}', which the training file has."
            )
        is_numeric = {name: kind.is_numeric() for name, kind in like.features.schema.items()}
    else:
        sample = next(iter(table(labels, *columns({})))).head(5000)
        is_numeric = {
            name: not (layout and name in layout.nominal) and _holds_numbers(sample[f"at {place}"])
            for place, name in names.items()
        }

    whole, frames = table(labels, *columns(is_numeric)), []
    for frame in whole:
        frames.append(frame)
        if sum(each.height for each in frames) * len(names) > MAX_CELLS:
            raise InputError(f"{path.name}: has more than {MAX_CELLS:,} cells. Take a sample.")
    rows = pl.concat(frames, rechunk=False)
    rule = like.rule if like else _rule(rows["label"], normal, path.name)
    text = pl.col(pl.String).str.strip_chars(PADDING).str.to_lowercase()
    features = rows.select(pl.col(f"at {place}").alias(name) for place, name in names.items())
    return FeatureTable(
        features.with_columns(pl.when(text != "").then(text)),
        _kinds(rows, rule, whole),
        rule,
        whole.account,
    )


def _names(headings: Sequence[str], label: list[int], file: str) -> dict[int, str]:
    if not 1 < len(headings) <= MAX_COLUMNS:
        raise InputError(
            f"{file}: must have a label and from 1 to {MAX_COLUMNS - 1} other columns."
        )
    names, seen = {}, Counter[str]()
    for place, heading in enumerate(headings):
        name = heading.strip() or f"column {place + 1}"
        seen[folded(name)] += 1
        if place not in label:
            names[place] = f"{name} ({seen[folded(name)]})" if seen[folded(name)] > 1 else name
    return names


def _holds_numbers(cells: pl.Series) -> bool:
    """Whether nine in ten cells are numbers. A slip is then reported, not taken for a name."""
    texts = cells.drop_nulls().str.strip_chars(PADDING)
    texts = texts.filter(~texts.str.to_lowercase().is_in(NO_VALUE))
    looks_like_address = texts.str.contains(r"^\d+\.\d{1,2}\.\d+\.\d+$|^\d+\.\d+\.\d{1,2}\.\d+$")
    return (texts.str.contains(_NUMBER) & ~looks_like_address).sum() >= 0.9 * len(texts)


def _rule(labels: pl.Series, normal: Sequence[str], file: str) -> LabelRule:
    found = labels.drop_nulls().unique(maintain_order=True).to_list()
    if not (normal := normal or [text for text in found if plain_label(text) in NORMAL_WORDS]):
        raise InputError(
            f"{file}: no label means normal (it has {', '.join(found[:5]) or 'none'}). "
            "Name it with --normal."
        )
    return LabelRule.of((), tuple(normal), ())


def _kinds(rows: pl.DataFrame, rule: LabelRule, table: TableReader) -> pl.Series:
    kinds, spellings = {}, dict[str, str]()
    for text, row in (
        rows.group_by(pl.col("label").fill_null(""), maintain_order=True).agg(pl.first(ROW)).rows()
    ):
        plain = plain_label(text)
        try:
            is_normal = (
                plain in NORMAL_WORDS
                and plain not in rule.attack
                and rule.normal <= set(NORMAL_WORDS)
            )
            if is_normal or rule.meaning(text) == Meaning.NORMAL:
                kinds[text] = NORMAL
            else:
                # CICIDS2017 has a dash that every export garbles in its own way.
                name = " ".join(
                    text.replace("ï¿½", "-").replace("\ufffd", "-").strip(' ."').split()
                )
                kinds[text] = (
                    ATTACK
                    if plain in (*ATTACK_WORDS, NORMAL)
                    else CATEGORY_OF.get(plain) or spellings.setdefault(plain, name)
                )
        except ValueError as error:
            table.complain(
                row,
                "label",
                str(error).replace(
                    "list it under attack, normal or ignore", "name it with --normal"
                ),
            )
    table.problems.raise_any()
    return rows["label"].fill_null("").replace_strict(kinds, return_dtype=pl.String)
