"""The approved test plan, read from its file."""

from sidesxl.audit.measuring.attack_tests import MOST_LISTED, described
from sidesxl.audit.record import PlannedTest
from sidesxl.errors import InputError
from sidesxl.model.evidence import Attack
from sidesxl.model.study import Study
from sidesxl.model.table_keys import TableFile
from sidesxl.model.techniques import tactic_of
from sidesxl.progress import silently
from sidesxl.readers.table import ROW, TableReader, Wanted
from sidesxl.readers.trials.names import TECHNIQUE_HEADINGS, spelt_alike

_COLUMNS = (
    Wanted("name", ("name", "test name", "test", "attack", "test case", "variant")),
    Wanted("technique", TECHNIQUE_HEADINGS, "text", False),
    Wanted("category", ("category", "kind", "tactic", "phase"), "text", False),
)


def read_plan(study: Study) -> dict[PlannedTest, str]:
    """Each test of the policy's plan, with its name. Empty if there is no plan."""
    if not (study.policy and study.policy.test_plan):
        return {}
    if not (path := study.path(study.policy.test_plan)).is_file():
        raise InputError(
            f"{study.policy.test_plan}: no such file. Paths are relative to {study.source.name}."
        )
    table, plan = TableReader(path, _COLUMNS, TableFile(), silently), dict[PlannedTest, str]()
    for frame in table:
        for row in frame.iter_rows(named=True):
            name, technique, category = spelt_alike(row.get(column.key) for column in _COLUMNS)
            if not name:
                table.complain(row[ROW], "name", "is empty. Fill it in or delete the row.")
                continue
            attack = Attack(name, category, technique=technique)
            test = described(attack)
            assert test.name
            kind = test.category if category else None
            plan[PlannedTest(test.label, test.name, test.technique, kind, tactic_of(attack))] = name
            if len(plan) > MOST_LISTED:
                raise InputError(
                    f"{path.name}: a test plan may hold {MOST_LISTED:,} tests at most."
                )
    if not plan:
        raise InputError(f"{path.name}: has no tests below its headings.")
    return dict(sorted(plan.items(), key=lambda entry: entry[0].label))
