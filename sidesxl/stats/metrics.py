"""The usual figures from a confusion matrix. They describe the test's own mix of events."""

import numpy as np
from numpy.typing import ArrayLike

from sidesxl.stats.formulas import Values, share
from sidesxl.stats.ranges import COUNT

METRICS = ("accuracy", "precision", "tpr", "fpr", "f1", "f2", "mcc", "nullity_rate")


def confusion_metrics(
    tp: Values, fn: Values, fp: Values, tn: Values, unclassified: Values
) -> dict[str, Values]:
    """The figures of `metrics`, branch-free and with no check of the counts."""
    judged = tp + fn + fp + tn
    return {
        "accuracy": share(tp + tn, judged),
        "precision": share(tp, tp + fp),
        "tpr": share(tp, tp + fn),
        "fpr": share(fp, fp + tn),
        "f1": share(2 * tp, 2 * tp + fn + fp),
        "f2": share(5 * tp, 5 * tp + 4 * fn + fp),
        "mcc": share(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        "nullity_rate": share(unclassified, judged + unclassified),
    }


def metrics(
    *, tp: ArrayLike, fn: ArrayLike, fp: ArrayLike, tn: ArrayLike, unclassified: ArrayLike = 0
) -> dict[str, Values]:
    """Accuracy, precision, TPR, FPR, F1, F2, MCC and nullity rate; NaN where one is undefined.

    The nullity rate is the share of events given no verdict (Mishra et al., Table 1).
    """
    counts = {"tp": tp, "fn": fn, "fp": fp, "tn": tn, "unclassified": unclassified}
    figures = confusion_metrics(**{name: COUNT.check(name, n) for name, n in counts.items()})
    return {name: value[()] for name, value in figures.items()}
