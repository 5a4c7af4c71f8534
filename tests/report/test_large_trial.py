"""A trial that is too large for a workbook still gets its other files."""

import sidesxl
from sidesxl.cli.outputs import Outputs

from studies import BANK, write_study


def test_the_workbook_is_refused_at_once_and_the_rest_is_written(tmp_path):
    trial = {"outcomes": ["caught"] * 2001, "false_alarms": 14, "days": 14}
    study = sidesxl.load_study(write_study(tmp_path, {"A": {"trial": trial}}, BANK))
    with Outputs(tmp_path / "out", ["xlsx", "json"]) as outputs:
        written = outputs.write(sidesxl.evaluate(study), lambda *_: None)
    assert [path.name for path in written] == ["report.json"]
    assert "the trials have 2,001 rows" in str(outputs.failure)
