"""The section "ATT&CK techniques": a matrix of what was caught, missed and never tested."""

from collections.abc import Collection, Mapping, Sequence

from sidesxl.model.result import Result
from sidesxl.model.technique_results import (
    LAYER_FILE,
    TacticResult,
    TechniqueResult,
    TechniqueResults,
)
from sidesxl.model.techniques import ATTACK_VERSION, CREDIT, TACTICS, Technique, techniques_under
from sidesxl.present.cells import shows_nothing
from sidesxl.present.document import (
    Band,
    Matrix,
    Paragraph,
    Section,
    Shade,
    SmallPrint,
    Span,
    Tile,
    blocks,
    joined,
)
from sidesxl.text.figures import counted, listed

MOST_COLUMNS = 6
"""The most detectors that stand side by side in one matrix or table."""
SHADES = {
    Shade.GOOD: "Every test caught",
    Shade.MIXED: "Some caught",
    Shade.BAD: "Every test missed",
    Shade.EMPTY: "Not tested",
}
_KEY = tuple(Tile(words, shade=shade) for shade, words in SHADES.items())
_TILES_ACROSS = 5
_LABEL_WIDTH = 0.17
_NO_TACTIC = "Tactic not known"


def techniques(result: Result) -> Section | None:
    """The section, or None if no test names its technique."""
    if not (named := [detector for detector in result.ranked if detector.techniques]):
        return None
    found = mapped_detectors(result)
    noisy = [detector.name for detector in named if detector.name not in found]
    lucky = [
        d.name for d in named if d.name in found and d.attacks and d.attacks.expected_by_chance >= 1
    ]
    caveats = joined(
        f"No matrix is given for {listed(noisy)}: with so many false alarms, luck could "
        "explain every attack that was caught."
        if noisy
        else None,
        f"{listed(lucky)} probably caught some attacks by luck, and the matrix counts those too."
        if lucky
        else None,
    )
    content = blocks(
        Paragraph(joined(_coverage([d.techniques for d in named if d.techniques]), caveats)),
        *(_matrices(found) if found else ()),
        SmallPrint(
            "“2 of 3” means that two of three tests were caught. A technique that serves several "
            "tactics is shown under each, so these counts overlap. Elsewhere in this report, each "
            "test counts once. "
            f"ATT&CK Navigator opens {LAYER_FILE}, which has the same results."
        )
        if found
        else None,
        SmallPrint(
            f"Names and tactics are from MITRE ATT&CK® {ATTACK_VERSION} Enterprise. {CREDIT}"
        ),
    )
    return Section("techniques", "ATT&CK techniques", content)


def _coverage(found: Collection[TechniqueResults]) -> str:
    """Sentences on how much of ATT&CK the tests cover."""
    tested = {result.technique for each in found for result in each.each}
    current = techniques_under()
    reached = len(current & {technique.parent_id for technique in tested})
    untested = [name for name in TACTICS if not any(name in t.tactics for t in tested)]
    tactics = len(TACTICS) - len(untested) if untested else "all"
    outside = sum(technique.parent_id not in current for technique in tested)
    unnamed = max(each.tests_without_technique for each in found)
    return joined(
        f"ATT&CK is MITRE's catalogue of what attackers do. The tests reach {reached} of its "
        f"{len(current)} techniques, and {tactics} of its "
        f"{len(TACTICS)} tactics.",
        f"They also name {counted(outside, 'retired or unknown technique')}." if outside else None,
        f"No test covers {listed(untested, len(TACTICS))}." if untested else None,
        f"The matrix leaves out {counted(unnamed, 'test')} with no technique." if unnamed else None,
        "There are many ways to carry out a technique, so catching a test does not show that all "
        "of them would be caught.",
    )


def mapped_detectors(result: Result) -> dict[str, TechniqueResults]:
    """Each detector's results by technique, best first, but for logs whose hits may all be luck."""
    return {
        detector.name: detector.techniques
        for detector in result.ranked
        if detector.techniques and not shows_nothing(detector)
    }


def shade_of(result: TechniqueResult | TacticResult | None) -> Shade:
    """The shade of a technique or tactic, by whether all, some or none of its tests were caught."""
    if not result or not result.tests:
        return Shade.EMPTY
    if result.caught == result.tests:
        return Shade.GOOD
    return Shade.MIXED if result.caught else Shade.BAD


def _matrices(found: Mapping[str, TechniqueResults]) -> tuple[Matrix, ...]:
    """One detector gets a tile for each technique. Several get a column each, a few to a matrix."""
    names = list(found)
    if len(names) == 1:
        return (_of_one(names[0], found[names[0]]),)
    parts = -(-len(names) // MOST_COLUMNS)
    size = -(-len(names) // parts)
    groups = (names[start : start + size] for start in range(0, len(names), size))
    return tuple(_of_several({name: found[name] for name in group}) for group in groups)


def _of_one(name: str, found: TechniqueResults) -> Matrix:
    def band(tactic: TacticResult) -> Band:
        tiles = [
            Tile((Span(r.technique.id), f" · {_count(r)}"), r.technique.title, shade_of(r))
            for r in found.each
            if _is_under(r.technique, tactic.name)
        ]
        if untested := tactic.techniques - tactic.techniques_tested:
            others = counted(untested, "other technique" if tiles else "technique")
            tiles.append(Tile(others, "not tested", Shade.EMPTY))
        rows = (tiles[at : at + _TILES_ACROSS] for at in range(0, len(tiles), _TILES_ACROSS))
        caught = f"{_count(tactic)} caught" if tactic.tests else ""
        return Band(Tile(tactic.name or _NO_TACTIC, caught), tuple(map(tuple, rows)))

    widths = (_LABEL_WIDTH, *[(1 - _LABEL_WIDTH) / _TILES_ACROSS] * _TILES_ACROSS)
    return Matrix(
        f"Tests that {name} caught, by technique", widths, (), tuple(map(band, found.tactics)), _KEY
    )


def _of_several(found: Mapping[str, TechniqueResults]) -> Matrix:
    results = [{r.technique: r for r in each.each} for each in found.values()]
    totals = [{tactic.name: tactic for tactic in each.tactics} for each in found.values()]
    tested = sorted({technique for own in results for technique in own}, key=lambda t: t.id)

    def band(tactic: str | None) -> Band:
        own = [technique for technique in tested if _is_under(technique, tactic)]
        rows = [
            _row(Tile((Span(t.id), f" {t.title}")), [each.get(t) for each in results]) for t in own
        ]
        if len(own) > 1:
            rows.append(_row(Tile((Span("All tests"),)), [each.get(tactic) for each in totals]))
        untested = techniques_under(tactic) - {t.parent_id for t in own} if tactic else ()
        if untested:
            others = counted(len(untested), "other technique" if own else "technique")
            rows.append(_row(Tile(others), [None] * len(found)))
        return Band(Tile(tactic or _NO_TACTIC), tuple(rows))

    width = min(0.16, 0.57 / len(found))
    return Matrix(
        "Tests caught, by technique",
        (0.15, 0.85 - width * len(found), *[width] * len(found)),
        ("Tactic", "Technique", *found),
        tuple(map(band, dict.fromkeys(name for each in totals for name in each))),
        _KEY,
    )


def _row(label: Tile, results: Sequence[TechniqueResult | TacticResult | None]) -> tuple[Tile, ...]:
    return label, *(
        Tile(_count(r) if r and r.tests else "not tested", shade=shade_of(r)) for r in results
    )


def _is_under(technique: Technique, tactic: str | None) -> bool:
    return tactic in (technique.tactics or (None,))


def _count(result: TechniqueResult | TacticResult) -> str:
    return f"{result.caught:,} of {result.tests:,}"
