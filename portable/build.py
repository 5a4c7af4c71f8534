"""Builds the zip of a folder that runs sidesxl on 64-bit Windows, with nothing installed.

It runs on Linux, and needs micromamba and pip. Python, Pango and the fonts come from conda-forge.
"""

import argparse
import io
import json
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterable
from email import message_from_bytes
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
PROJECT = HERE.parent
PYTHON = "3.11"
CONDA_PACKAGES = [f"python={PYTHON}", "pip", "font-ttf-dejavu-sans-mono"]
PROGRAMS = {
    "Add to Excel": "sidesxl.cli.desktop:add_to_excel",
    "Drop a workbook here": "sidesxl.cli.desktop:report_on_dropped_files",
    "Remove from Excel": "sidesxl.cli.desktop:remove_from_excel",
    "sidesxl": "sidesxl.cli:main",
}
# Of conda's files these are taken, and the DLLs that they need. WeasyPrint opens the last ones.
TAKEN = """
    python.exe pythonw.exe python3.dll ucrtbase.dll vcruntime140*.dll msvcp140*.dll DLLs/*.pyd Lib/*
    fonts/DejaVu* Library/bin/*pango-1* Library/bin/*pangoft2-1* Library/bin/*gobject-2*
    Library/bin/*fontconfig* Library/bin/harfbuzz.dll Library/bin/harfbuzz-subset.dll
"""
UNUSED = """
    */__pycache__/* *.pyi *.pxd *.pyx *.h *.c *.cpp *.a *.lib *.pdb *.chm *.whl Library/bin/*.exe
    DLLs/_test* DLLs/_ctypes_test* DLLs/_tkinter* DLLs/xxlimited* DLLs/_msi*
"""
UNUSED_MODULES = """
    test idlelib tkinter turtledemo ensurepip venv lib2to3 distutils pydoc_data msilib
    ctypes.test unittest.test bin share adodbapi isapi pythonwin win32comext win32.Demos win32.test
    win32.scripts win32com.demos win32com.test win32com.HTML numpy.distutils
    scipy.cluster scipy.datasets scipy.differentiate scipy.fftpack scipy.integrate
    scipy.interpolate scipy.io scipy.ndimage scipy.odr scipy.signal scipy.stats
    matplotlib.mpl-data.sample_data pyopenvba.apps xlwings.addin xlwings.pro
"""
UNUSED_IN_WHEELS = """
    */tests/* *.dist-info/RECORD *.dist-info/direct_url.json PIL/_avif*
    pyphen/dictionaries/hyph_[!e]* xlwings/xlwingslib*
"""
"""xlwings.pro and xlwingslib are also under a licence that forbids commercial use."""
Files = dict[str, Path | bytes]


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _is_unused(name: str, top: str = "", more: str = "") -> bool:
    modules = tuple(f"{top}{module.replace('.', '/')}/" for module in UNUSED_MODULES.split())
    return name.startswith(modules) or _matches(name, (UNUSED + more).split())


def _files_in(folder: Path) -> dict[str, Path]:
    paths = sorted(filter(Path.is_file, folder.rglob("*")))
    return {path.relative_to(folder).as_posix(): path for path in paths}


def _from_conda(conda: Path) -> dict[str, Path]:
    files = {name: path for name, path in _files_in(conda).items() if not _is_unused(name, "Lib/")}
    waiting = [
        name
        for name in files
        if _matches(name, TAKEN.split()) and not name.startswith("Lib/site-packages/")
    ]
    # Windows 10 has the api-ms files. Of two with one name, it would load the one beside Python.
    dlls = {
        files[name].name.lower().encode(): name
        for name in sorted(files, key=len, reverse=True)
        if re.fullmatch(r"(Library/bin/)?(?!api-ms)[^/]*\.dll", name)
    }
    taken = {}
    while waiting:
        if (name := waiting.pop()) not in taken:
            taken[name] = files[name]
            if name.endswith((".exe", ".dll", ".pyd")):
                content = files[name].read_bytes().lower()
                waiting += [found for dll, found in dlls.items() if dll in content]
    return taken


def _from_wheels(wheels: Path) -> dict[str, Path]:
    return {
        # The add-in looks for xlwings' DLLs beside Python.
        name if fnmatchcase(name, "xlwings??-*.dll") else f"Lib/site-packages/{name}": path
        for name, path in _files_in(wheels).items()
        if not _is_unused(name, more=UNUSED_IN_WHEELS)
    }


def _program(launcher: bytes, entry: str) -> bytes:
    """An .exe as pip makes them. A batch file would obey an & in a dropped file's name."""
    module, function = entry.split(":")
    with zipfile.ZipFile(script := io.BytesIO(), "w") as archive:
        source = f"from {module} import {function}\nif __name__ == '__main__':\n    {function}()\n"
        archive.writestr(zipfile.ZipInfo("__main__.py"), source)
    return launcher + b"#!<launcher_dir>\\python\\python.exe -I\n" + script.getvalue()


def _licences(conda: Path, taken: Iterable[str], wheels: Path) -> Files:
    files: Files = {}
    lines = ["Each part, its version, its source and its licence."]
    for record in sorted(conda.glob("conda-meta/*.json")):
        package = json.loads(record.read_bytes())
        name = package["name"]
        if name == "pip" or set(package["files"]).intersection(taken):  # The .exe files are pip's.
            version = f"{package['version']} {package['build']}"
            lines.append(f"{name} {version}, conda-forge: {package['license']}")
            texts = _files_in(Path(package["extracted_package_dir"], "info", "licenses"))
            files |= {f"{name}/{file}": path for file, path in texts.items()}
    for info in sorted(wheels.glob("*.dist-info")):
        about = message_from_bytes((info / "METADATA").read_bytes())
        where = rf"python\Lib\site-packages\{info.name}"
        lines.append(f"{about['Name']} {about['Version']}, a Python wheel: see {where}")
    return files | {"Contents.txt": "\r\n".join(lines).encode()}


def folder_files(conda: Path, wheels: Path) -> Files:
    """The folder's files by name, from a conda environment and a folder of installed wheels."""
    taken = _from_conda(conda)
    launcher = next(conda.rglob("distlib/t64.exe")).read_bytes()
    python: Files = {**taken, **_from_wheels(wheels)}
    python["fonts.conf"] = HERE / "fonts.conf"
    python["Lib/sitecustomize.py"] = HERE / "sitecustomize.py"
    # With this file Python ignores the registry and the variables of any other Python on the PC.
    paths = b"DLLs\nLib\nLib\\site-packages\nimport site\n"
    python[f"python{PYTHON.replace('.', '')}._pth"] = paths
    folders = {
        "python": python,
        "Licences": _licences(conda, taken, wheels),
        "Workbooks": _files_in(PROJECT / "workbooks"),
        "Manual": _files_in(PROJECT / "docs"),
    }
    files = {f"{top}/{name}": inside[name] for top, inside in folders.items() for name in inside}
    files |= {f"{name}.exe": _program(launcher, entry) for name, entry in PROGRAMS.items()}
    return files | {"Read me.txt": HERE / "Read me.txt"}


def _download(scratch: Path, packages: list[str]) -> None:
    def run(*command: object) -> None:
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{done.stderr}A download failed, so no zip was written.")

    channel = ("--override-channels", "-c", "conda-forge", "--platform", "win-64")
    run("micromamba", "create", "-y", "-r", scratch, "-p", scratch / "conda", *channel, *packages)
    pip = (sys.executable, "-m", "pip", "-q")
    run(*pip, "wheel", "--no-deps", "-w", scratch, PROJECT)
    windows = ("--platform", "win_amd64", "--python-version", PYTHON, "--only-binary", ":all:")
    # pip reads "only on Windows" by the system that it runs on, so those packages are named here.
    wanted = (f"{next(scratch.glob('*.whl'))}[fetch,sign]", "pywin32", "colorama")
    options = ("--no-compile", "-c", PROJECT / "constraints.txt", "--target", scratch / "wheels")
    run(*pip, "install", *windows, *options, *wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip", type=Path)
    parser.add_argument("--without-pango", action="store_true", help="for tests: it writes no PDF")
    asked = parser.parse_args()
    if not shutil.which("micromamba"):
        sys.exit("Install micromamba first.")
    asked.zip.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        _download(scratch, CONDA_PACKAGES + ([] if asked.without_pango else ["pango"]))
        files = folder_files(scratch / "conda", scratch / "wheels")
        # WeasyPrint needs this part of Pango, which some builds lack.
        if not (asked.without_pango or any("/pangoft2-1" in name for name in files)):
            sys.exit("conda-forge's Pango has no pangoft2 DLL, so no zip was written.")
        draft = asked.zip.with_suffix(".part")
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, file in sorted(files.items()):
                archive.writestr(name, file if isinstance(file, bytes) else file.read_bytes())
            unpacked = sum(part.file_size for part in archive.infolist())
        draft.replace(asked.zip)
    size = asked.zip.stat().st_size
    print(f"Wrote {asked.zip}: {size / 1e6:.0f} MB; {len(files)} files, {unpacked / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
