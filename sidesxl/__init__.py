"""Judge intrusion detectors by capability (C_ID) and expected cost."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Loaded on first use, so that a worksheet function never pays for the readers.
_HOMES = {
    "InputError": "errors",
    "action": "stats.point",
    "annual_cost": "stats.point",
    "annual_loss": "stats.losses",
    "cid": "stats.point",
    "cost_weighted_capability": "stats.point",
    "expected_cost": "stats.point",
    "npv": "stats.point",
    "ppv": "stats.point",
    "metrics": "stats.metrics",
    "roc": "stats.roc",
    "load_study": "pipeline",
    "evaluate": "pipeline",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sidesxl' has no attribute '{name}'")
    globals()[name] = getattr(import_module(f"sidesxl.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
