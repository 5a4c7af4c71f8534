"""Every worksheet function, in the order in which users are shown them."""

from sidesxl.functions import cell_formulas, python_only

FUNCTIONS = (
    cell_formulas.IDS_ANNUALCOST,
    cell_formulas.IDS_LOSS,
    cell_formulas.IDS_INTERVAL,
    python_only.IDS_SAMPLESIZE,
    cell_formulas.CID,
    cell_formulas.EXPCOST,
    cell_formulas.IDS_PPV,
    cell_formulas.IDS_NPV,
    cell_formulas.IDS_ACTION,
    cell_formulas.IDS_BREAKEVEN,
    cell_formulas.IDS_METRICS,
    cell_formulas.IDS_CURVE,
    python_only.IDS_LIMITS,
    python_only.IDS_AUC,
    python_only.IDS_ROC,
    python_only.IDS_OPTIMUM,
    python_only.IDS_STATUS,
)
