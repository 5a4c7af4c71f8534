"""The detectors against each other: their costs, their differences and the verdict."""
