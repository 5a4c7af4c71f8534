"""The shipped examples as files. Run as a module, it rebuilds workbooks/."""

from pathlib import Path
from tempfile import TemporaryDirectory

from sidesxl.errors import InputError, did_you_mean
from sidesxl.files import TEMPLATES, WORKBOOKS, write_files

EXAMPLES = {path.stem: path for path in sorted((TEMPLATES / "examples").glob("*.toml"))}
READY_MADE = {
    name: WORKBOOKS / f"{'template' if name == 'starter' else name}.xlsx"
    for name in EXAMPLES
    if name not in ("monthly", "siem")
}


def example_files(name: str, target: Path) -> dict[Path, bytes]:
    """The study in the form that the target's ending asks for, and any evidence beside it."""
    if (key := name.lower().replace("_", "-")) not in EXAMPLES:
        raise InputError(f"--example: '{name}' is not known. {did_you_mean(name, EXAMPLES)}")
    if (ending := target.suffix.lower()) == ".toml":
        study = EXAMPLES[key].read_bytes()
    elif key not in READY_MADE:
        raise InputError(f"--example {key} comes only as .toml.")
    else:
        # The macros depend on this computer's Python and xlwings.
        study = built(key, with_macros=True) if ending == ".xlsm" else READY_MADE[key].read_bytes()
    return {target: study} | {target.parent / n: content for n, content in _evidence(key).items()}


def _evidence(name: str) -> dict[str, bytes]:
    if name == "siem":
        from sidesxl.examples.siem import siem

        return siem()
    if name not in ("tender", "monthly"):
        return {}
    from sidesxl.examples import monthly as synthetic_audit
    from sidesxl.examples import trials as synthetic

    return synthetic.tender() if name == "tender" else synthetic_audit.monthly()


def built(name: str, with_macros: bool = False) -> bytes:
    from sidesxl import evaluate, load_study
    from sidesxl.excel.workbook.build import build_workbook

    files = {f"{name}.toml": EXAMPLES[name].read_bytes(), **_evidence(name)}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_files({folder / file: content for file, content in files.items()})
        result = evaluate(load_study(folder / f"{name}.toml"))
        is_template = name == "starter"
        first_shown = "Start" if is_template else "Result"
        return build_workbook(result, folder, with_macros, first_shown, is_blank=is_template)


if __name__ == "__main__":
    # Git holds the earlier ones.
    write_files({path: built(name) for name, path in READY_MADE.items()}, is_spare=Path.exists)
