"""The two papers that the lab repeats, and their figures. Neither prints a DOI.

Jyothsna and Rama Prasad (2014), "A Comparative Study on Performance Evaluation of Intrusion
Detection System through Feature Reduction for High Speed Networks".

Mishra, Bhadula, Garg, Kholiya and Kala, "Impact of Dataset Size and Performance Analysis of IDS
using Random Forest Algorithm in 'R' Language".
"""

from typing import NamedTuple


class Published(NamedTuple):
    """A method's published figures. `false_positives` are in the order of `KINDS`."""

    name: str
    features: int
    detection: float
    false_positives: tuple[float, ...]


KINDS = ("DoS", "R2L", "U2R", "Probe")
# Jyothsna and Rama Prasad, Tables 1 to 3.
METHODS = {
    "cfs": Published("CFS", 10, 0.9778, (0.003, 0.002, 0.001, 0.015)),
    "gain_ratio": Published("Gain ratio", 14, 0.9656, (0.004, 0.004, 0.005, 0.036)),
    "information_gain": Published("Information gain", 20, 0.963, (0.002, 0.01, 0.006, 0.028)),
    "pca": Published("PCA", 12, 0.972, (0.001, 0.003, 0.002, 0.013)),
    "gini": Published("Gini index", 18, 0.9642, (0.002, 0.008, 0.004, 0.024)),
    "olsp_qpso": Published("OLSP-QPSO", 8, 0.9833, (0.002, 0.001, 0.003, 0.01)),
}
NAMES = {key: method.name for key, method in METHODS.items()} | {"all": "All features"}
# Mishra et al., Table 1.
SIZES = (1818, 2981, 3827, 5221, 7133, 9249, 11995, 18721, 23982, 32323)
