"""sidesxl new: write a study to fill in."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sidesxl.errors import InputError
from sidesxl.files import write_files

_EXAMPLE_HELP = (
    "starter (a bank's three trials; the default), hospital (three threats), paper (Imoize et "
    "al.), training-size (Mishra et al.), tender (synthetic vendors), blank-tender (a workbook to "
    "fill in), monthly (a synthetic year to audit) or siem (synthetic attack tests and a SIEM's "
    "export)."
)


def new(
    file: Annotated[
        Path, Argument(help="Ends in .xlsx (plain formulas), .xlsm (xlwings) or .toml.")
    ],
    sources: Annotated[
        list[Path] | None,
        Argument(metavar="FILE", help="After --from: your exports, logs and tables of attacks."),
    ] = None,
    from_files: Annotated[
        bool, Option("--from", help="Write the study for the files that follow.")
    ] = False,
    example: Annotated[str | None, Option(metavar="NAME", help=_EXAMPLE_HELP)] = None,
    detectors: Annotated[
        int | None,
        Option(metavar="N", min=1, max=20, help="Room in a blank workbook, if 10 is too few."),
    ] = None,
) -> None:
    """Write a study to fill in.

    Example: sidesxl new study.toml --from attack-tests.csv incidents.csv
    """
    if file.suffix.lower() not in (".xlsx", ".xlsm", ".toml"):
        raise InputError(f"{file.name}: a study must end in .xlsx, .xlsm or .toml.")
    if file.exists():
        raise InputError(f"{file} exists already. Choose another name.")
    if from_files != bool(sources):
        raise InputError("Give your files after --from, as: sidesxl new study.toml --from a.csv")
    if sources and example:
        raise InputError("Give either --from or --example, but not both.")
    if sources:
        _from_files(file, sources)
    else:
        _from_example(file, example or "starter", detectors or 0)


def _from_files(file: Path, sources: list[Path]) -> None:
    from sidesxl.cli.new_toml import as_toml, open_keys
    from sidesxl.readers.proposal import propose_study

    proposal = propose_study(sources, file.parent)
    if file.suffix.lower() == ".toml":
        content, names = as_toml(proposal), [key.rpartition(".")[2] for key in open_keys(proposal)]
    else:
        from sidesxl.cli.new_workbook import as_workbook, place_of
        from sidesxl.examples.shipped import built

        blank = built("starter", with_macros=file.suffix.lower() == ".xlsm", room=20)
        content = as_workbook(proposal, blank, file.name)
        names = [place_of(key) for key in open_keys(proposal)]
    write_files({file: content})
    print(*proposal.remarks, f"Wrote {file}. Fill in: {', '.join(dict.fromkeys(names))}.", sep="\n")
    print(f'Next: sidesxl report "{file}" -o out')


def _from_example(file: Path, example: str, room: int) -> None:
    from sidesxl.examples.shipped import example_files

    files = example_files(example, file, room)
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists already. Choose another folder.")
    write_files(files)
    step = f'report "{file}" -o out'
    if example.lower() == "monthly":
        step = f'audit "{file}" --archive archive --period 2026-01..2026-12'
    evidence = " and its synthetic evidence" if len(files) > 1 else ""
    print(f"Wrote {file}{evidence}\nNext: sidesxl {step}")
