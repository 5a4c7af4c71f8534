"""One random forest, trained and judged. It alarms when most of its trees say attack."""

from dataclasses import asdict, dataclass
from time import perf_counter

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestClassifier

from sidesxl.lab.data import Array, Rows
from sidesxl.lab.feature_table import ATTACK, NORMAL
from sidesxl.lab.results import ForestVotes, Judgement, KindResult, Limits
from sidesxl.stats import formulas
from sidesxl.stats.intervals import Rate, cid_interval, cost_interval, independent_trials
from sidesxl.stats.metrics import metrics
from sidesxl.stats.optima import Stakes

MOST_KINDS = 20


@dataclass(frozen=True)
class Setup:
    """What every forest of one experiment shares."""

    stakes: Stakes
    seed: int = 0
    trees: int = 100


@dataclass(frozen=True, eq=False)
class Votes:
    """How a forest's trees voted on each row."""

    scores: Array
    """The share of the trees that say attack."""
    named: Array
    """The kind of attack with the most votes."""
    scoring_seconds: float


class Forest:
    """A forest trained to tell normal rows from the commonest kinds of attack.

    The method is that of Breiman (2001), doi:10.1023/A:1010933404324.
    """

    def __init__(self, numbers: Array, kinds: pl.Series, trees: int, seed: int) -> None:
        counts = kinds.filter(kinds != NORMAL).rename("kind").value_counts()
        common = counts.sort(["count", "kind"], descending=True)["kind"].head(MOST_KINDS).to_list()
        self.kinds = np.array([NORMAL, *common, ATTACK])
        classes = kinds.replace_strict(
            [NORMAL, *common], range(len(common) + 1), default=len(common) + 1
        )
        started = perf_counter()
        self._trees = RandomForestClassifier(trees, n_jobs=-1, random_state=seed).fit(
            numbers, classes.to_numpy()
        )
        self.training_seconds = perf_counter() - started

    def votes(self, numbers: Array) -> Votes:
        started, shares = perf_counter(), np.zeros((len(numbers), len(self.kinds)))
        # Threads add in any order; rounding keeps a seeded run the same.
        shares[:, self._trees.classes_] = self._trees.predict_proba(numbers).round(6)
        named = self.kinds[1:][shares[:, 1:].argmax(1)]
        return Votes((1 - shares[:, 0]).round(6), named, perf_counter() - started)


def _rate(is_error: Array, twins: Array) -> Rate:
    """The share of errors with its interval, in which the repeats of a row are one trial."""
    repeats = np.unique(twins, return_counts=True)[1].astype(float)
    return Rate.seen(float(is_error.mean()), independent_trials(repeats))


def judged(forest: Forest, votes: Votes, rows: Rows, stakes: Stakes) -> Judgement:
    """A forest's counts, rates and cost on these rows.

    A tied vote is the "nullity" of Mishra et al. In detection and cost it counts as no alert.
    """
    attack, alarm, silence = rows.is_attack, votes.scores > 0.5, votes.scores < 0.5
    alpha = _rate(alarm[~attack], rows.twins[~attack])
    gamma = _rate(~alarm[attack], rows.twins[attack])
    counts = ForestVotes(
        tp=int((attack & alarm).sum()),
        tn=int((~attack & silence).sum()),
        fp=int((~attack & alarm).sum()),
        fn=int((attack & silence).sum()),
        unclassified=int((~alarm & ~silence).sum()),
    )
    categories = {}
    for kind in sorted(set(rows.kinds.unique()) - {NORMAL}):
        own = alarm[(rows.kinds == kind).to_numpy()]
        false_alarms = float((votes.named[~attack & alarm] == kind).sum() / (~attack).sum())
        categories[kind] = KindResult(
            len(own), float(own.mean()), false_alarms if kind in forest.kinds else np.nan
        )
    return Judgement(
        detection=1 - gamma.value,
        alpha=alpha.value,
        cid=float(formulas.cid(stakes.base_rate, alpha.value, gamma.value)),
        expected_cost=float(stakes.cost(alpha.value, gamma.value)),
        intervals=Limits(
            detection=(1 - gamma.high, 1 - gamma.low),
            alpha=(alpha.low, alpha.high),
            cid=cid_interval(stakes.base_rate, alpha, gamma),
            expected_cost=cost_interval(stakes, alpha, gamma),
        ),
        counts=counts,
        metrics={name: float(value) for name, value in metrics(**asdict(counts)).items()},
        categories=categories if set(categories) != {ATTACK} else {},
        training_seconds=forest.training_seconds,
        scoring_seconds=votes.scoring_seconds,
    )
