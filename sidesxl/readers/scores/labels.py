"""The columns that say what an event was: its label, weight, category and incident."""

from collections.abc import Sequence

import polars as pl

from sidesxl.errors import InputError, NoEvidenceError
from sidesxl.model.evidence import NO_CATEGORY, OUTSIDE_THE_PERIOD
from sidesxl.model.labels import LabelRule, Meaning
from sidesxl.model.table_keys import Labelled
from sidesxl.readers.table import TableReader
from sidesxl.readers.table.columns import PADDING
from sidesxl.stats.optima import Indices
from sidesxl.text.names import folded

IS_ATTACK = "is_attack"


class Labeller:
    """Reads the labels of one set of files, and checks at the end that they made sense."""

    def __init__(self, spec: Labelled, file: str) -> None:
        self._spec, self._file = spec, file
        self._rule = LabelRule.of(spec.attack, spec.normal, spec.ignore)
        self._meanings: dict[str, Meaning] = {}

    def labelled(self, frame: pl.DataFrame, table: TableReader) -> pl.DataFrame:
        """The rows that count, with the column IS_ATTACK. Complains of unknown labels."""

        def marked(meaning: Meaning) -> pl.Expr:
            texts = [text for text, known in self._meanings.items() if known == meaning]
            if len(texts) > 3:
                return pl.col("label").is_in(texts)
            return pl.any_horizontal(pl.lit(False), *(pl.col("label") == text for text in texts))

        is_known = pl.any_horizontal(map(marked, Meaning))
        new = frame.select(pl.col("label").filter(~is_known).unique(maintain_order=True))
        for text in new["label"]:
            try:
                self._meanings[text] = self._rule.meaning(text or "")
            except ValueError as error:
                if text is not None:
                    table.complain_of_text(frame, "label", text, str(error))
        if self._spec.ignore:
            frame = table.set_aside(frame, marked(Meaning.IGNORED), "label ignored")
        table.require(frame, "label")
        is_attack = marked(Meaning.ATTACK).fill_null(False)
        return table.weighed(frame).with_columns(is_attack.alias(IS_ATTACK))

    def finish(self, tables: Sequence[TableReader]) -> None:
        """Refuses files with no rows to use, or with no row of a label that the study lists."""
        if not sum(table.account.used for table in tables):
            is_cut = any(OUTSIDE_THE_PERIOD in table.account.set_aside for table in tables)
            where = "in the period" if is_cut else "below its headings"
            raise NoEvidenceError(f"{self._file}: has no rows to use {where}.")
        for meaning, words in {
            Meaning.ATTACK: self._spec.attack,
            Meaning.NORMAL: self._spec.normal,
        }.items():
            if words and meaning not in self._meanings.values() and len(self._meanings) > 1:
                raise InputError(
                    f"{self._file}: no row has the {meaning.name.lower()} label '{words[0]}'. "
                    f"The labels are: {', '.join(list(self._meanings)[:10])}."
                )


def category_numbers(texts: pl.Series) -> tuple[Indices, tuple[str, ...]]:
    """Each text's number, and the categories' names. Case and spacing make no new category."""
    texts = (
        texts.str.strip_chars(PADDING).replace("", NO_CATEGORY).fill_null(NO_CATEGORY).alias("text")
    )
    spellings = texts.value_counts().sort("count", "text", descending=[True, False])["text"]
    names: dict[str, str] = {}
    for spelling in spellings:
        names.setdefault(folded(spelling), " ".join(spelling.split())[:100])
    order = {key: index for index, key in enumerate(sorted(names))}
    codes = texts.replace_strict({s: order[folded(s)] for s in spellings}, return_dtype=pl.Int64)
    return codes.cast(pl.Int64).to_numpy(), tuple(names[key] for key in order)


def incident_numbers(texts: pl.Series) -> Indices:
    """Each attack's incident, numbered from 0. One with no id is an incident of its own."""
    names = texts.str.strip_chars(PADDING).str.to_lowercase().replace("", None)
    alone = names.is_null().cum_sum().cast(pl.Int64) + names.drop_nulls().n_unique()
    return names.rank("dense").cast(pl.Int64).fill_null(alone).to_numpy() - 1
