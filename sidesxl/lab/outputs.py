"""An experiment's files: its result, pages, scores, and a study for `sidesxl report`."""

from pathlib import Path

import polars as pl

from sidesxl.files import refuse_overwriting, require_folder, sha256
from sidesxl.lab import tables
from sidesxl.lab.data import Data
from sidesxl.lab.experiments import Experiment
from sidesxl.lab.forest import Setup
from sidesxl.lab.results import DataAccount, LabResult
from sidesxl.model.strict_json import as_json
from sidesxl.text.names import folded

STUDY = "study.toml"
TITLES = {
    "features": "Which features a detector needs",
    "sizes": "How much training data a detector needs",
}


def check_folder(folder: Path, inputs: list[Path]) -> None:
    """Refuses, before minutes of work, a folder that is a file or where an input would be lost."""
    require_folder(folder)
    refuse_overwriting([folder / f"scores-{trial}.csv" for trial in tables.TRIALS], inputs)


def check_word_template(folder: Path, template: Path) -> None:
    """Refuses, before minutes of work, a template that is damaged or would be overwritten."""
    from sidesxl.report.word.template import empty_file

    refuse_overwriting([folder / "report.docx"], [template])
    empty_file(template, updates_fields=False)


def result_of(experiment: Experiment, data: Data, setup: Setup) -> LabResult:
    """The experiment with its assumptions and its data."""
    files = {path.name: sha256(path) for path in data.files}
    return LabResult(
        setup.stakes.base_rate,
        setup.stakes.cost_ratio,
        float(setup.stakes.blind_cost),
        setup.seed,
        setup.trees,
        DataAccount(
            files, data.accounts, data.quality, data.set_aside, data.whole.features.columns
        ),
        experiment.comparison,
    )


def data_files(name: str, found: LabResult, experiment: Experiment, data: Data) -> dict[str, bytes]:
    """The JSON, the scores and the study, by file name."""
    files = {f"{name}.json": as_json(found.to_dict())}
    for trial, scores in experiment.scores.items():
        rows = data.trials[trial].judged
        # A spreadsheet would run a kind that starts like a formula.
        kinds = rows.kinds.str.replace(r"^([=+\-@])", "'$1")
        columns = {"label": rows.is_attack.astype(int), "category": kinds, "twins": rows.twins}
        columns |= {_heading(detector): values for detector, values in scores.items()}
        files[f"scores-{trial}.csv"] = pl.DataFrame(columns).write_csv().encode()
    trial = list(data.trials)[-1]
    lines = [
        "# Put in your own base rate and costs, add vendors, then run: sidesxl report",
        f'title = "{TITLES[name]}, on the {trial}"\n\n[environment]',
        f"base_rate = {found.base_rate!r}\ncost_ratio = {found.cost_ratio!r}",
    ]
    twins = ', incident = "twins"' if data.quality[trial].repeated_rows else ""
    lines += [
        f'\n[[detector]]\nname = "{detector}"\nscores = {{ file = "scores-{trial}.csv", '
        f'column = "{_heading(detector)}", category = "category"{twins} }}'
        for detector in experiment.scores[trial]
    ]
    return files | {STUDY: "\n".join([*lines, ""]).encode()}


def _heading(detector: str) -> str:
    return folded(detector.replace(",", ""))
