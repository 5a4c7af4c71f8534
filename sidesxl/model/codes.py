"""The fixed words of a result, which programs may rely on."""

from enum import StrEnum, auto


class Status(StrEnum):
    """The verdict in one word."""

    CLEAR = auto()
    TOO_CLOSE = auto()
    UNVERIFIED = auto()
    NONE_PAYS = auto()


class Reason(StrEnum):
    """Why a verdict is too close."""

    SAMPLING = auto()
    ASSUMPTIONS = auto()
    TIE = auto()


class Outcome(StrEnum):
    """The verdict in finer detail than its status. `rules.outcomes` says when each applies."""

    NONE_QUALIFIES = auto()
    DETECTION_ALONE = auto()
    NOTHING_ADDS = auto()
    NONE_PAYS = auto()
    PRICES_IGNORED = auto()
    INCOMPLETE = auto()
    WINNER_BUT_FOR_A_CLAIM = auto()
    CLAIM_IS_CHEAPER = auto()
    THREAT_UNTESTED = auto()
    SHOWS_NOTHING = auto()
    PROBABLY_BEST = auto()
    TOO_FEW_ATTACKS = auto()
    TIE = auto()
    ASSUMPTIONS = auto()
    UNSETTLED = auto()
    SAMPLING = auto()
    CLAIMS_ONLY = auto()
    CLEAR = auto()


class Remark(StrEnum):
    """What the verdict says of one option."""

    NOT_MEASURABLE = auto()
    BREAKS_A_LIMIT = auto()
    WORSE_THAN_CHANCE = auto()
    CHEAPEST = auto()
    CHOOSE_NOW = auto()
    SHOWS_NOTHING = auto()
    CONTENDER = auto()
    UNTESTED = auto()
    DOES_NOT_PAY = auto()
    NONE = auto()


class NoteCode(StrEnum):
    """What a warning is about, the most serious first."""

    NO_EVIDENCE = auto()
    OUTSIDE_PERIOD = auto()
    TIME_SHIFT = auto()
    EMPTY_LOG = auto()
    MOSTLY_UNRELATED = auto()
    UNUSED_COLUMN = auto()
    IDLE_KEY = auto()
    TESTS_OUTSIDE_PERIOD = auto()
    TESTS_UNSEEN = auto()
    ALPHA_OR_SHARE = auto()
    PRICE_IGNORED = auto()
    DISCOUNTING_DISAGREES = auto()
    BLOCKS_UNJUDGED = auto()
    UNLIKELY_INPUT = auto()
    MANY_ATTACKS = auto()
    HIGH_BASE_RATE = auto()
    THREAT_UNTESTED = auto()
    UNKNOWN_KIND = auto()
    TESTS_OF_NO_THREAT = auto()
    ONE_CLASS = auto()
    BREAKS_LIMIT = auto()
    LIMIT_UNCHECKED = auto()
    FLOOD = auto()
    SHORT_LOG = auto()
    SHOWS_NOTHING = auto()
    CLAIM_CONTRADICTED = auto()
    SLOW_BLOCKS = auto()
    FALSE_BLOCKS_UNCOUNTED = auto()
    FALSE_BLOCKS_UNCOSTED = auto()
    ROUNDS_DIFFER = auto()
    WEAK_CATEGORY = auto()
    WORSE_THAN_CHANCE = auto()
    PRICE_MISSING = auto()
    SEVERITY_CHOSEN = auto()
    OVER_CAPACITY = auto()
    BUSY_DAYS = auto()
    UNGROUPED = auto()
    LIMIT_NOT_SHOWN = auto()
    HITS_BY_CHANCE = auto()
    SHARED_ALERTS = auto()
    BLANK_OUTCOMES = auto()
    ROWS_SET_ASIDE = auto()
    OPEN_TICKETS = auto()
    DAMAGED_LINES = auto()
    TESTS_NOT_RUN = auto()
    FEW_ATTACKS = auto()
    UNEVEN_THREATS = auto()
    VARIANTS = auto()
    FEW_DAYS = auto()
    ONE_TOTAL = auto()
    PART_WEEKS = auto()
    CAPACITY_NOT_SHOWN = auto()
    NO_FALSE_ALARM_SEEN = auto()
    NO_SAMPLE_SIZE = auto()
    SEPARATE_TESTS = auto()
    OPTIMISM = auto()
    DOES_NOT_PAY = auto()
    CAPACITY_BINDS = auto()
    BEYOND_THE_TEST = auto()
    MEASURES_DISAGREE = auto()
    RECORDED_OUTCOMES = auto()
    REAL_INCIDENTS = auto()
    UNRELATED_ALERTS = auto()
    TICKET_SHARE = auto()
    UNDETERMINED_TICKETS = auto()
    UNCLASSIFIED = auto()
    TIE = auto()
    FALLING_POINTS = auto()
    OUTSIDE_MEASURED_RANGE = auto()
