"""sidesxl lab: experiments on features and training sizes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from sidesxl.cli.console import print_table, progress
from sidesxl.cli.options import WordTemplate, chosen_formats, typed_numbers, word_template_for
from sidesxl.errors import InputError, MachineError, did_you_mean

if TYPE_CHECKING:
    from sidesxl.lab.data import Data
    from sidesxl.lab.experiments import Experiment
    from sidesxl.lab.forest import Setup
    from sidesxl.lab.results import LabResult
    from sidesxl.progress import Progress

app = Typer(help="Build detectors from a labelled table, and judge them.", no_args_is_help=True)

Train = Annotated[Path, Argument(metavar="TRAIN", help="A labelled table, KDD file or ARFF file.")]
Output = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write to.")]
Test = Annotated[Path | None, Option(metavar="FILE", help="A separate file to test on.")]
Label = Annotated[str | None, Option(metavar="COLUMN", help="The label's column.")]
Normal = Annotated[str, Option(metavar="LABELS", help="The labels that mean normal.")]
Drop = Annotated[str, Option(metavar="COLUMNS", help="Columns to leave out, with commas between.")]
Keep = Annotated[str, Option(metavar="COLUMNS", help="Columns to use though they seem to leak.")]
BaseRate = Annotated[str, Option(metavar="B", help="The share of real events that are attacks.")]
CostRatio = Annotated[str, Option(metavar="C", help="The cost of a miss, in false alarms.")]
Seed = Annotated[int, Option(min=0, max=2**31, metavar="N", help="Fixes every random choice.")]
Trees = Annotated[int, Option(min=1, max=2000, metavar="N", help="Trees in a forest.")]
Formats = Annotated[str, Option(metavar="LIST", help="Any of pdf, docx and html, beside the JSON.")]
_BASE_RATE, _COST_RATIO = "6.52e-5", "1000"


@app.command()
def features(
    train: Train,
    output: Output,
    test: Test = None,
    label: Label = None,
    normal: Normal = "",
    drop: Drop = "",
    keep: Keep = "",
    methods: Annotated[
        str,
        Option(
            metavar="KEYS",
            help="Any of cfs, gain_ratio, information_gain, pca, gini, olsp_qpso, all.",
        ),
    ] = "",
    count: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Features to keep. Default: the paper's counts."),
    ] = None,
    base_rate: BaseRate = _BASE_RATE,
    cost_ratio: CostRatio = _COST_RATIO,
    seed: Seed = 0,
    trees: Trees = 100,
    formats: Formats = "pdf,json",
    word_template: WordTemplate = None,
) -> None:
    """Compare six ways of choosing features.

    Example: sidesxl lab features KDDTrain+.txt --test KDDTest+.txt -o lab
    """
    _require_scikit_learn()
    from sidesxl.lab.experiments import compare_features
    from sidesxl.lab.papers import NAMES
    from sidesxl.text.names import folded

    keys = list(dict.fromkeys(map(folded, _listed(methods)))) or list(NAMES)
    if unknown := [key for key in keys if key not in NAMES]:
        raise InputError(
            f"--methods: '{unknown[0]}' is not known. {did_you_mean(unknown[0], NAMES)}"
        )
    job = _Job(train, test, label, normal, drop, keep, base_rate, cost_ratio, seed, trees)
    compare = partial(compare_features, methods=keys, count=count)
    _run("features", job, compare, output, formats, word_template)


@app.command()
def sizes(
    train: Train,
    output: Output,
    test: Test = None,
    label: Label = None,
    normal: Normal = "",
    drop: Drop = "",
    keep: Keep = "",
    sizes: Annotated[
        str, Option(metavar="LIST", help="Rows to train on. Default: the paper's ten sizes.")
    ] = "",
    repeats: Annotated[int, Option(min=2, max=100, metavar="N", help="Samples of each size.")] = 5,
    base_rate: BaseRate = _BASE_RATE,
    cost_ratio: CostRatio = _COST_RATIO,
    seed: Seed = 0,
    trees: Trees = 100,
    formats: Formats = "pdf,json",
    word_template: WordTemplate = None,
) -> None:
    """Train on growing samples, to see when more data stops lowering the cost.

    Example: sidesxl lab sizes KDDTrain+.txt --test KDDTest+.txt -o lab
    """
    _require_scikit_learn()
    from sidesxl.lab.experiments import compare_sizes
    from sidesxl.lab.papers import SIZES

    if len(texts := _listed(sizes)) > 20 or not all(
        text.isdecimal() and text[0] != "0" and int(text) >= 10 for text in texts
    ):
        raise InputError("--sizes must be at most 20 whole numbers from 10 up, as 1000,2000,4000.")
    job = _Job(train, test, label, normal, drop, keep, base_rate, cost_ratio, seed, trees)
    compare = partial(compare_sizes, sizes=[*map(int, texts)] or SIZES, repeats=repeats)
    _run("sizes", job, compare, output, formats, word_template)


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


@dataclass(frozen=True)
class _Job:
    """What the two commands share, as it was typed."""

    train: Path
    test: Path | None
    label: str | None
    normal: str
    drop: str
    keep: str
    base_rate: str
    cost_ratio: str
    seed: int
    trees: int


def _run(
    name: str,
    job: _Job,
    compare: "Callable[[Data, Setup, Progress], Experiment]",
    folder: Path,
    formats: str,
    template: Path | None,
) -> None:
    from sidesxl.files import write_files
    from sidesxl.lab import outputs
    from sidesxl.lab.data import Reading, load_data
    from sidesxl.lab.forest import Setup
    from sidesxl.lab.outline import lab_document
    from sidesxl.stats import ranges
    from sidesxl.stats.optima import Stakes

    if {"xlsx", "xlsm"} & set(endings := chosen_formats(formats)):
        raise InputError("--formats: for a workbook, run 'sidesxl report' on the lab's study.toml.")
    stakes = typed_numbers(
        base_rate=(job.base_rate, ranges.BASE_RATE), cost_ratio=(job.cost_ratio, ranges.POSITIVE)
    )
    setup = Setup(Stakes(**stakes), job.seed, job.trees)
    how = Reading(job.label, _listed(job.normal), _listed(job.drop), _listed(job.keep))
    outputs.check_folder(folder, [path for path in (job.train, job.test) if path])
    if word_template_for(endings, template) and template:
        outputs.check_word_template(folder, template)
    with progress() as advance:
        data = load_data(job.train, job.test, how, setup.seed, advance)
        experiment = compare(data, setup, advance)
    found = outputs.result_of(experiment, data, setup)
    files, failure = outputs.data_files(name, found, experiment, data), None
    try:
        document = lab_document(outputs.TITLES[name], found)
        if {"pdf", "html"} & set(endings):
            from sidesxl.cli.outputs import page_files
            from sidesxl.report.html import document_html

            pages, failure = page_files(document_html(document), endings, folder)
            files |= {f"report.{ending}": content for ending, content in pages.items()}
        if "docx" in endings:
            from sidesxl.report.word import document_docx

            files["report.docx"] = document_docx(document, template)
    finally:
        # Minutes of work outlive any failure to make the pages.
        write_files({folder / file: content for file, content in files.items()}, "lab")
    _print_findings(found)
    print(f"Wrote {', '.join(files)} in {folder}")
    print(f'Next: sidesxl report "{folder / outputs.STUDY}" -o "{folder / "ranking"}"')
    if failure:
        raise failure


def _print_findings(found: "LabResult") -> None:
    from sidesxl.lab import tables
    from sidesxl.lab.outline import assumptions, conclusions

    print(*conclusions(found), sep="\n")
    print_table(tables.rates(found.comparison))
    print_table(tables.worth(found))
    print(assumptions(found), "Give your own figures with --base-rate and --cost-ratio.")


def _require_scikit_learn() -> None:
    if not find_spec("sklearn"):
        raise MachineError(
            'The lab needs scikit-learn. In the sidesxl folder, run: pip install ".[lab]"'
        )
