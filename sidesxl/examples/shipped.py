"""The shipped examples as files. Run as a module, it rebuilds workbooks/."""

from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from sidesxl.errors import InputError, did_you_mean
from sidesxl.files import TEMPLATES, WORKBOOKS, write_files
from sidesxl.pipeline import evaluate, load_study

EXAMPLES = {path.stem: path for path in sorted((TEMPLATES / "examples").glob("*.toml"))}
BLANK_TENDER = "blank-tender"
_ONLY_AS_TOML = ("monthly", "siem")
READY_MADE = {
    name: WORKBOOKS / f"{'template' if name == 'starter' else name}.xlsx"
    for name in (*EXAMPLES, BLANK_TENDER)
    if name not in ("hospital", *_ONLY_AS_TOML)
}


def example_files(name: str, target: Path, room: int = 0) -> dict[Path, bytes]:
    """The study in the form that the target's ending asks for, and any evidence beside it.

    `room` is the detectors that a blank workbook must have rows for.
    """
    known, ending = [*EXAMPLES, BLANK_TENDER], target.suffix.lower()
    if (key := name.lower().replace("_", "-")) not in known:
        raise InputError(f"--example: '{name}' is not known. {did_you_mean(name, known)}")
    if ending == ".toml" and key == BLANK_TENDER:
        raise InputError(f"--example {key} comes only as a workbook. For .toml, use tender.")
    if ending == ".toml":
        study = EXAMPLES[key].read_bytes()
    elif key in _ONLY_AS_TOML:
        raise InputError(f"--example {key} comes only as .toml.")
    elif ending == ".xlsm" or room or key not in READY_MADE:
        # The macros depend on this computer's Python and xlwings.
        study = built(key, ending == ".xlsm", room)
    else:
        study = READY_MADE[key].read_bytes()
    return {target: study} | {target.parent / n: content for n, content in _evidence(key).items()}


def _evidence(name: str) -> dict[str, bytes]:
    """The files beside an example, which the module of its name makes, by their paths."""
    has_files = name in ("hospital", "tender", "monthly", "siem")
    return import_module(f"sidesxl.examples.{name}").evidence() if has_files else {}


def built(name: str, with_macros: bool = False, room: int = 0) -> bytes:
    """An example's workbook, built afresh. That of the starter is the blank template."""
    from sidesxl.excel.workbook.build import build_workbook
    from sidesxl.excel.workbook.study_values import USUAL_ROOM, Blank

    blank = None
    if name in ("starter", BLANK_TENDER):
        name, blank = "starter", Blank(max(room, USUAL_ROOM), name == BLANK_TENDER)
    files = {f"{name}.toml": EXAMPLES[name].read_bytes(), **_evidence(name)}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_files({folder / file: content for file, content in files.items()})
        result = evaluate(load_study(folder / f"{name}.toml"))
        return build_workbook(
            result, folder, with_macros, "Start" if blank else "Result", blank=blank
        )


if __name__ == "__main__":
    # Git holds the earlier ones.
    write_files({path: built(name) for name, path in READY_MADE.items()}, is_spare=Path.exists)
