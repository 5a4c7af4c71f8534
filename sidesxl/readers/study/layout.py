"""Where a study's keys stand in a workbook. The reader and the builder both follow this.

What each key is called, and what it may hold, is on its field: see `model.inputs`.
"""

from dataclasses import replace

from sidesxl.model.environment import Ranges
from sidesxl.model.inputs import Input, inputs
from sidesxl.model.tender import MAX_EVALUATORS
from sidesxl.readers.trials.names import TECHNIQUE_HEADINGS

START, ATTACKS, DAYS, DETECTORS = "Start", "Attacks", "Days", "Detectors"
ENVIRONMENT, EVIDENCE, POINTS, FILES = "Environment", "Evidence", "Points", "Files"
POLICY = "Policy"
TENDER, RULES, CRITERIA, MARKS = "Tender", "Rules", "Criteria", "Marks"
CLARIFICATIONS = "Clarifications"
INPUT_SHEETS = (
    *(START, ATTACKS, DAYS, DETECTORS, ENVIRONMENT, EVIDENCE, POINTS, FILES, POLICY),
    *(RULES, CRITERIA, MARKS, CLARIFICATIONS),
)
SHEETS = (
    *(START, "Result", "Risk"),
    *(TENDER, RULES, CRITERIA, MARKS, CLARIFICATIONS),
    *(ATTACKS, DAYS, DETECTORS, ENVIRONMENT, POLICY, EVIDENCE, POINTS, FILES),
    *("Detection", "Trace", "Curves", "Calculator", "Sweeps", "Map"),
    *("Report", "Guide", "Functions", "Checks"),
    *("Basis", "Given", "Listed", "Scored", "Pairs", "Settings", "Search", "Optima", "Ranking"),
    *("Margins", "Verdict", "Cases", "Scoring", "Drawn", "Printed", "RiskSteps", "Stored"),
    "Comparison",
)
"""Every sheet of ours, in the order of the tabs. Only 0.2.0 had the last."""
LIST_SEPARATOR = ";"
ONE_A_LINE = ("policy.exception", "policy.outage")
"""Lists whose entries stand on lines of their own, with | between their values."""


def _keys(group: str, names: str = "") -> tuple[str, ...]:
    """The named keys of a group, or all of them."""
    named = tuple(f"{group}.{name}" for name in names.split())
    return named or tuple(key for key in inputs() if key.startswith(f"{group}."))


LOSS_RANGE = "environment.loss_range"
QUESTION_HEADINGS = ("Question", "Your answer")
QUESTIONS = {
    "environment.attacks_per_year": "How many serious attacks reach you in a year?",
    "environment.miss_cost": "What does a missed attack cost, on average?",
    LOSS_RANGE: "Or, if unsure: nine in ten of them cost between",
    "environment.minutes_per_alert": "How many minutes does an analyst spend on an alert?",
    "environment.analyst_hourly_cost": "What does an hour of an analyst cost?",
    "environment.analyst_hours_per_day": "How many hours a day can the team spend on alerts?",
    "environment.currency": "Which currency are your figures in?",
}
"""The questions on Start, by key. The range of losses takes the answer's cell and the next."""

THREAT_COLUMNS = {
    "threat.name": "Threat",
    "threat.tests": "Kinds of test that stand for it",
    "threat.attacks_per_year": "Its attacks a year",
    "threat.miss_cost": "Its cost if missed",
    "threat.loss_range.0": "Or nine in ten cost from",
    "threat.loss_range.1": "Up to",
}
"""The headings of the table of threats, which stands above the settings on Environment."""

WORD_LISTS = _keys(
    "detector.trial", "caught_words blocked_words late_words missed_words ignored_words"
)
TENDER_WORDS = tuple(key.replace("detector.trial", "tender") for key in WORD_LISTS)
"""A tender's own words are typed in the same cells."""
RANGES = tuple(f"ranges.{name}" for name in Ranges.model_fields)
SETTING_HEADINGS = ("Setting", "Value", "Lowest believable", "Highest believable")
LIMITS = _keys(
    "policy",
    "min_detection min_category_detection max_false_alarms_per_day max_annual_cost "
    "min_ppv min_cid max_expected_cost max_seconds_to_detect",
)
FORMS = {
    ENVIRONMENT: {
        "Contract and clean-up": _keys("environment", "contract_years discount_rate caught_cost"),
        "Late alerts and false blocks": _keys(
            "environment", "in_time_minutes late_saves false_block_cost"
        ),
        "How sure are you? A clear winner must win throughout your ranges": RANGES,
        "The paper's terms, for evidence that counts events": _keys(
            "environment",
            "events_per_day unit base_rate cost_ratio false_alarm_cost max_alerts_per_day",
        ),
        "Your red team's own words, for Attacks, with semicolons between them": WORD_LISTS,
        "The report": ("title", *_keys("report", "organisation classification assumed_on")),
        "Only for the PDF and the Word file": (
            *_keys("report", "paper logo templates word_template"),
            "environment.partial_auc_alpha",
        ),
    },
    POLICY: {
        "Limits. A detector that breaks one cannot win": LIMITS,
        "Only for sidesxl audit. File names may then hold {period}": tuple(
            key for key in _keys("policy") if key not in LIMITS
        ),
        "Only to mail each audit's report, or post its status": _keys("delivery"),
    },
    RULES: {
        "Price": _keys("tender", "price_weight price_formula optional_years"),
        "Gates. A bid that fails one is excluded": _keys(
            "tender", "min_detection max_false_alarms_per_day max_price"
        ),
        "The test. Put semicolons between the kinds of attack": _keys(
            "tender",
            "categories test_attacks test_days detect_within_seconds group_seconds "
            "clean_events_per_day",
        ),
        "For the pack": _keys("tender", "name buyer deadline contact"),
        "For the award and the letters. Put semicolons between the evaluators": _keys(
            "tender", "published panel standstill_ends"
        ),
    },
}
"""The keys of the sheets that have a row for each key, by sheet and section."""

NAME = "detector.name"
TABLES = {
    START: (
        NAME,
        "detector.annual_price",
        *_keys("detector.trial", "caught tried false_alarms days"),
    ),
    DETECTORS: (
        *_keys("detector", "name setup_cost price_escalation incumbent stays"),
        *_keys("detector.trial", "blocked late false_blocks"),
        *_keys("detector.claimed", "detection false_alarms_per_day alpha gamma"),
        *_keys("detector", "threshold tested_on bid response legal_name address fingerprint"),
    ),
    EVIDENCE: (
        NAME,
        *_keys("detector.rates", "alpha detection gamma"),
        *_keys("detector.counts"),
        *_keys("detector.curve"),
    ),
}
"""The columns of the sheets that have a row for each detector. Start lists the detectors."""
POINT_COLUMNS = (NAME, *_keys("detector.points", "alpha detection threshold"))
CRITERION_COLUMNS, REQUIREMENTS = _keys("tender.criterion"), "tender.requirements"
ITEM_COLUMNS, ITEMS = _keys("tender.item"), "tender.item"
"""The keys of the three lists that stand side by side on Criteria."""
CLARIFICATION_COLUMNS = _keys("detector.clarification", "about date was answer excludes reason")
MARK_KEYS = _keys("detector", "meets marks moderated unit_prices reasons")
FURTHER_MARKS = {f"mark_{n}": f"Evaluator {n}" for n in range(2, MAX_EVALUATORS + 1)}
MARK_HEADINGS = {
    NAME: "Detector",
    "item": "Criterion or requirement",
    "value": "Mark, or yes or no",
    **FURTHER_MARKS,
    "moderated": "Moderated mark",
    "unit_price": "Unit price",
    "reason": "Reason",
}
"""The headings of Marks, which has a row for each bid and item."""

ATTACK_HEADINGS = {
    "detector.trial.attacks": (
        *("Attack", "Attack name", "Test", "Test name", "Test case", "Name", "Scenario"),
        *("Procedure", "Technique"),
    ),
    "detector.trial.categories": (
        *("Category", "Threat", "Threat type"),
        *("Tactic", "Kind", "Phase", "Attack type"),
    ),
    "detector.trial.techniques": TECHNIQUE_HEADINGS,
    "detector.trial.incidents": ("Campaign", "Incident", "Attack chain"),
}
"""On Attacks, the first of these that is there is read. A detector's name heads its outcomes."""
MINUTES = "minutes"
"""After a detector's name, it heads the minutes that the detector took to alert."""
OUTCOMES, BY_DAY, DELAYS = _keys("detector.trial", "outcomes by_day delays")
TOTAL_ROWS = ("Total", "Totals", "Sum", "Grand total")
TOTAL_ROW = "a total would count as one more day. Delete its row."
MISSING_DAY = "a day has no count. Start in the first row, and give 0 for a quiet day."
UNKNOWN_OUTCOME = (
    "is not a known outcome such as detected, missed or not run. "
    f"Correct it, or add it to your red team's words on {ENVIRONMENT}."
)

FORM_KEYS = (*QUESTIONS, *(k for form in FORMS.values() for keys in form.values() for k in keys))
_PLACED = {
    *FORM_KEYS,
    *(key for keys in TABLES.values() for key in keys),
    *(*POINT_COLUMNS, *ATTACK_HEADINGS, OUTCOMES, BY_DAY, DELAYS),
}
FILE_HEADINGS = ("Detector", "Key", "Value")
FILE_KEYS = {
    key.removeprefix("detector."): key
    for group in ("trial", "points", "scores", "alerts", "tickets", "fetch")
    for key in sorted(_keys(f"detector.{group}"), key=lambda key: not key.endswith(".file"))
    if key not in _PLACED
} | {key: key for key in _keys("truth")}
"""The keys that a row on Files may give, by the names that they have in a TOML study."""

OWN_HEADINGS = ("Check", "What it means", "Example", "Rank", "Option", "Cost a year", "Finding")
"""Columns that the workbook fills."""
ON_PAGES = (
    *("risk_appetite", "risk_appetite_years", "detector_to_show"),
    *("detector_to_trace", "detectors_to_draw"),
    *(f"calculator_{key}" for key in ("base_rate", "alpha", "gamma", "cost_ratio")),
)
"""The defined names of the yellow cells on the pages of results. They are no keys of a study."""


def input_of(key: str) -> Input:
    """A key's label, hint and allowed values. A range takes those of the figure within it."""
    if key not in RANGES:
        return inputs()[key]
    figure = inputs()[key.replace("ranges", "environment")]
    label = f"Range: {figure.label[0].lower()}{figure.label[1:]}"
    place = f"on {START}" if figure.key in QUESTIONS else "below"
    hint = f"Give both ends, or neither. The figure itself is {place}."
    return replace(figure, key=key, label=label, hint=hint, is_list=True)


def label_of(key: str) -> str:
    """The text that stands beside or above a key's cells."""
    return QUESTIONS.get(key) or ("Detector" if key == NAME else input_of(key).label)


def sheet_of(key: str) -> str:
    """The sheet on which a key is typed."""
    places = {
        START: QUESTIONS,
        POINTS: POINT_COLUMNS[1:],
        ATTACKS: (*ATTACK_HEADINGS, OUTCOMES, DELAYS),
        DAYS: (BY_DAY,),
        ENVIRONMENT: (*_keys("threat"), *TENDER_WORDS),
        CRITERIA: (*CRITERION_COLUMNS, REQUIREMENTS, *ITEM_COLUMNS),
        CLARIFICATIONS: CLARIFICATION_COLUMNS,
        MARKS: MARK_KEYS,
    }
    forms = ((sheet, keys) for sheet, form in FORMS.items() for keys in form.values())
    return next(
        (sheet for sheet, keys in (*places.items(), *TABLES.items(), *forms) if key in keys), FILES
    )


def form_cells(key: str) -> dict[str, str]:
    """The defined name of each cell of a form's input. `key.0` and `key.1` are a range's ends."""
    name = cell_name(key)
    if key == LOSS_RANGE or key in RANGES:
        return {f"{key}.0": f"{name}_low", f"{key}.1": f"{name}_high"}
    return {key: name}


def cell_name(key: str) -> str:
    """The defined name of a form's cell. The two ends of a range add _low and _high."""
    group, _, name = key.rpartition(".")
    return f"{group}_{name}" if group in ("policy", "delivery", "tender") else name
