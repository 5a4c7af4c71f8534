"""Which warnings are serious enough for page 1."""

from sidesxl.model.codes import NoteCode
from sidesxl.model.result import DetectorResult, Note, Result
from sidesxl.present.sentences import first_choice
from sidesxl.present.unjudged import unjudged_lines
from sidesxl.text.figures import counted

MOST_CAVEATS = 7
"""Page 1 has room for so many, but gives at least one warning of each kind."""

_BY_SERIOUSNESS = list(NoteCode)


def _down_to(last: NoteCode) -> set[NoteCode]:
    return set(_BY_SERIOUSNESS[: _BY_SERIOUSNESS.index(last) + 1])


_COUNTED_APART = {NoteCode.SHARED_ALERTS, NoteCode.TESTS_NOT_RUN, NoteCode.ROWS_SET_ASIDE}
"""Page 1 counts these for all detectors in one line, which is never cut."""
_OF_ANY_DETECTOR = _down_to(NoteCode.UNGROUPED) - {NoteCode.OVER_CAPACITY} | {NoteCode.FEW_DAYS}
"""These go on page 1, whichever detector they are about."""
_OF_THE_LEADER = _down_to(NoteCode.SEPARATE_TESTS) - _COUNTED_APART
"""These go on page 1 if they are about the study or its first choice."""
_SPOILS_A_SCORE = {
    NoteCode.OUTSIDE_PERIOD,
    NoteCode.TIME_SHIFT,
    NoteCode.EMPTY_LOG,
    NoteCode.MOSTLY_UNRELATED,
    NoteCode.LIMIT_UNCHECKED,
    NoteCode.FLOOD,
    NoteCode.SHORT_LOG,
    NoteCode.SHOWS_NOTHING,
    NoteCode.UNGROUPED,
    NoteCode.BLANK_OUTCOMES,
    NoteCode.SEPARATE_TESTS,
}
"""In a tender, these go on page 1 whichever bid they are about."""
_ALWAYS = (
    "The attacks and the costs are assumptions, and real attacks may be harder to catch than "
    "those in a test."
)


def caveats(result: Result) -> list[str]:
    """What page 1 must say, the most serious first. There is always one."""
    first = first_choice(result)
    notes = [n for n in (*result.warnings, *first.warnings) if n.code in _OF_THE_LEADER]
    others = [other for other in result.ranked if other is not first]
    # Of the rivals that more analysts would help, only the strongest could change the answer.
    # Without money the key is NaN, and min keeps the first in rank.
    short_of_staff = min(
        (other for other in others if other.standing.capacity_cost > 0),
        key=lambda other: other.standing.money.total - other.standing.annual_capacity_cost,
        default=None,
    )
    for other in others:
        wanted = _OF_ANY_DETECTOR | ({NoteCode.OVER_CAPACITY} if other is short_of_staff else set())
        notes += [note for note in other.warnings if note.code in wanted]
    return _most_serious(notes, result)


def _most_serious(notes: list[Note], result: Result) -> list[str]:
    notes.sort(key=lambda note: _BY_SERIOUSNESS.index(note.code))
    unjudged = unjudged_lines({d.name: d.unjudged for d in result.detectors})
    room = MOST_CAVEATS - len(unjudged)
    # A note about the attack tests is the same for every detector, and is given once.
    codes = {note.message: note.code for note in notes}
    if len(codes) <= room:
        return [*codes, *unjudged] or [_ALWAYS]
    firsts = {code: line for line, code in reversed(codes.items())}.values()
    spare = max(room - 1 - len(firsts), 0)
    left_out = [line for line in codes if line not in firsts][spare:]
    lines = [line for line in codes if line not in left_out]
    more = f"“Each detector” has {counted(len(left_out), 'more warning')} like these."
    return [*lines, *unjudged, more] if left_out else [*lines, *unjudged]


def tender_caveats(result: Result, winner: DetectorResult | None) -> list[str]:
    """What an award's page 1 must say of the tests. There is always one."""
    # Only the published gates can exclude a bid, and never the policy's limits.
    about_it = _OF_THE_LEADER - {NoteCode.PRICE_MISSING, NoteCode.BREAKS_LIMIT}
    notes = [note for note in result.warnings if note.code in _SPOILS_A_SCORE]
    for detector in result.detectors:
        wanted = about_it if detector is winner else _SPOILS_A_SCORE
        notes += [note for note in detector.warnings if note.code in wanted]
    return _most_serious(notes, result)
