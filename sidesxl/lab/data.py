"""The lab's rows: the training file, its seeded split, and the test file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sidesxl.errors import InputError, did_you_mean
from sidesxl.lab.feature_table import NORMAL, FeatureTable, read_features
from sidesxl.lab.giveaways import giveaways
from sidesxl.model.evidence import RowAccount
from sidesxl.progress import Progress
from sidesxl.text.names import folded

Array = NDArray[Any]
HOLDOUT_SHARE, FEWEST_OF_A_CLASS = 0.3, 10
_FLOAT32 = 1e30


@dataclass(frozen=True, eq=False)
class Rows:
    """Labelled rows. `kinds` holds `NORMAL` or the kind of attack."""

    features: pl.DataFrame
    kinds: pl.Series
    twins: Array
    """Rows with the same features have the same number here."""

    @classmethod
    def of(cls, table: FeatureTable) -> Self:
        # Numbered by first appearance, so that no result depends on the hash function.
        hashes = table.features.hash_rows().to_frame("hash").with_row_index("row")
        return cls(
            table.features,
            table.kinds,
            hashes.select(pl.first("row").over("hash"))["row"].to_numpy(),
        )

    def __len__(self) -> int:
        return len(self.twins)

    @cached_property
    def is_attack(self) -> Array:
        return (self.kinds != NORMAL).to_numpy()

    def take(self, places: Array) -> "Rows":
        return Rows(self.features[places], self.kinds[places], self.twins[places])

    def split(self, share: float, random: np.random.Generator) -> tuple["Rows", "Rows"]:
        """Holds back this share of each kind's distinct rows. Gives the rest, then those."""
        _, firsts = np.unique(self.twins, return_index=True)
        kinds, held = self.kinds[firsts], []
        for kind in kinds.unique(maintain_order=True):
            own = self.twins[firsts[(kinds == kind).to_numpy()]]
            held.append(random.permutation(own)[: round(share * len(own))])
        is_held = np.isin(self.twins, np.concatenate(held))
        return self.take(np.flatnonzero(~is_held)), self.take(np.flatnonzero(is_held))


class Encoder:
    """Turns rows into numbers, using only what the training rows show."""

    def __init__(self, training: Rows) -> None:
        self.names = training.features.columns
        self.levels: dict[str, list[str]] = {}
        self._numbers = []
        for column in training.features:
            cells = pl.nth(self.names.index(column.name))
            if column.dtype == pl.String:
                counts = column.fill_null("").rename("level").value_counts()
                levels = counts.sort(["count", "level"], descending=True)["level"].to_list()
                self.levels[column.name] = levels
                # An unseen name stands beside the rarest.
                cells = cells.fill_null("").replace_strict(
                    levels, range(len(levels)), default=len(levels)
                )
            else:
                finite = column.filter(column.is_finite()).clip(-_FLOAT32, _FLOAT32).to_numpy()
                cells = cells.clip(finite.min(), finite.max()) if finite.size else cells.clip(0, 0)
            self._numbers.append(cells.cast(pl.Float64))

    def __call__(self, rows: Rows) -> Array:
        return rows.features.select(self._numbers).to_numpy(order="fortran")

    def unseen(self, rows: Rows) -> int:
        return sum(
            int((~rows.features[name].is_in(levels)).sum()) for name, levels in self.levels.items()
        )


@dataclass(frozen=True, eq=False)
class Split:
    """Rows to learn from, and rows to be judged on."""

    training: Rows
    judged: Rows


@dataclass(frozen=True)
class Quality:
    """What a part of the data holds."""

    rows: int
    attacks: int
    repeated_rows: int
    empty_cells: int
    infinite_cells: int


@dataclass(frozen=True)
class TrialQuality(Quality):
    """What a trial's judged rows hold, and how they differ from its training rows."""

    unseen_categories: int
    also_in_training: int


@dataclass(frozen=True, eq=False)
class Data:
    """The whole training file, and the trials that forests are judged in."""

    whole: Rows
    trials: dict[str, Split]
    """holdout, and test where there is a test file."""
    files: list[Path]
    accounts: list[RowAccount]
    set_aside: dict[str, str]

    @cached_property
    def quality(self) -> dict[str, Quality]:
        parts = {"training_file": _quality(self.whole)}
        for name, trial in self.trials.items():
            known = trial.training.features.hash_rows().implode()
            parts[name] = TrialQuality(
                **asdict(_quality(trial.judged)),
                unseen_categories=Encoder(trial.training).unseen(trial.judged),
                also_in_training=int(trial.judged.features.hash_rows().is_in(known).sum()),
            )
        return parts


def _quality(rows: Rows) -> Quality:
    return Quality(
        rows=len(rows),
        attacks=int(rows.is_attack.sum()),
        repeated_rows=len(rows) - len(np.unique(rows.twins)),
        empty_cells=sum(column.null_count() for column in rows.features),
        infinite_cells=sum(int(c.is_infinite().sum()) for c in rows.features if c.dtype.is_float()),
    )


@dataclass(frozen=True)
class Reading:
    """What the user says of the table: its label, what is normal, and what to drop or keep."""

    label: str | None = None
    normal: Sequence[str] = ()
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()


def load_data(train: Path, test: Path | None, how: Reading, seed: int, progress: Progress) -> Data:
    """Reads the files, leaves out the columns that give the label away, and draws the holdout."""
    table = read_features(train, how.label, how.normal, progress)
    is_attack = table.kinds != NORMAL
    _require_both_classes(is_attack.to_numpy(), train.name, FEWEST_OF_A_CLASS)
    kept = _columns(how.keep, "--keep", table)
    set_aside = {
        name: why for name, why in giveaways(table.features, is_attack).items() if name not in kept
    }
    set_aside |= dict.fromkeys(_columns(how.drop, "--drop", table), "dropped on request")
    if not (features := [column for column in table.features if column.name not in set_aside]):
        reasons = "; ".join(f"{name}: {why}" for name, why in set_aside.items())
        raise InputError(
            f"{train.name}: no feature is left ({reasons}). Use --keep for a true feature."
        )
    table = replace(table, features=pl.DataFrame(features))
    whole, accounts = Rows.of(table), [table.account]
    trials = {"holdout": Split(*whole.split(HOLDOUT_SHARE, np.random.default_rng(seed)))}
    for part in (trials["holdout"].training, trials["holdout"].judged):
        _require_both_classes(part.is_attack, f"{train.name}, once its distinct rows are split", 1)
    if test:
        table = read_features(test, how.label, how.normal, progress, table)
        trials["test"] = Split(
            whole, Rows.of(replace(table, features=table.features[whole.features.columns]))
        )
        _require_both_classes(trials["test"].judged.is_attack, test.name, 1)
        accounts.append(table.account)
    return Data(whole, trials, [train, test] if test else [train], accounts, set_aside)


def _columns(names: Sequence[str], option: str, table: FeatureTable) -> list[str]:
    known = {folded(name): name for name in table.features.columns}
    for name in names:
        if folded(name) not in known:
            raise InputError(
                f"{option}: there is no column '{name}'. {did_you_mean(name, known.values())}"
            )
    return [known[folded(name)] for name in names]


def _require_both_classes(is_attack: Array, where: str, least: int) -> None:
    attacks, clean = int(is_attack.sum()), int((~is_attack).sum())
    if min(attacks, clean) < least:
        raise InputError(
            f"{where}: has {attacks:,} attack and {clean:,} normal rows, but needs at least "
            f"{least} of each."
        )
