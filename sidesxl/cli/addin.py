"""sidesxl addin: build, install and remove the Excel add-in."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from sidesxl.errors import InputError
from sidesxl.files import write_files

app = Typer(help="The Excel add-in, for the sidesxl tab and the functions.", no_args_is_help=True)


@app.command()
def build(file: Annotated[Path, Argument(help="Ends in .xlam.")] = Path("sidesxl.xlam")) -> None:
    """Write the add-in to a file. It will use this Python."""
    from sidesxl.excel.addin.project import build_addin

    if file.suffix.lower() != ".xlam":
        raise InputError(f"{file.name}: an add-in must end in .xlam.")
    write_files({file: build_addin()}, "add-in")
    print(f"Wrote {file}")


@app.command()
def install() -> None:
    """Put the add-in where your Excel loads it from. Needs no administrator rights."""
    from sidesxl.excel.addin.install import install_addin

    print(f"Wrote {install_addin()}\nRestart Excel, and look for the sidesxl tab.")


@app.command()
def remove() -> None:
    """Take the add-in out again."""
    from sidesxl.excel.addin.install import remove_addin

    removed = remove_addin()
    print(f"Removed {removed}" if removed else "The add-in is not installed.")
