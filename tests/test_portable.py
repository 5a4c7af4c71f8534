"""Which files go into the Windows folder. on_windows runs the real one."""

import io
import json
import re
from pkgutil import resolve_name
from zipfile import ZipFile

import pytest

from portable import build
from studies import ROOT

CONDA = {
    "python.exe": b"python311.dll api-ms-win-core-l1.dll",
    "python311.dll": b"ZLIB.dll",
    "zlib.dll": b"",
    "DLLs/_ssl.pyd": b"libssl-3-x64.dll",
    "Lib/os.py": b"",
    "fonts/DejaVuSans.ttf": b"",
    "Library/bin/libssl-3-x64.dll": b"",
    "Library/bin/pangoft2-1.0-0.dll": b"freetype.dll zlib.dll",
    "Library/bin/freetype.dll": b"libpng16.dll",
    "Library/bin/libpng16.dll": b"",
}
SPARE = """
    python.pdb api-ms-win-core-l1.dll DLLs/_tkinter.pyd Lib/tkinter/ttk.py Lib/__pycache__/os.pyc
    Lib/site-packages/pip/_vendor/distlib/t64.exe fonts/Ubuntu-R.ttf Library/bin/zlib.dll
    Library/bin/icudt78.dll Library/bin/pangocairo-1.0-0.dll Library/bin/pango-view.exe
"""
WHEELS = {
    "scipy/special/a.pyd": b"",
    "scipy-1.dist-info/METADATA": b"Name: scipy\nVersion: 1",
}
SPARE_IN_WHEELS = """
    scipy/stats/a.py scipy/special/tests/a.py scipy-1.dist-info/direct_url.json xlwings/pro/a.py
    xlwings/xlwingslib.pyd bin/sidesxl
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    top = tmp_path_factory.mktemp("downloads")

    def record(name, file):
        about = {"name": name, "version": "1", "build": "0", "license": "MIT", "files": [file]}
        return json.dumps(about | {"extracted_package_dir": str(top / "package")}).encode()

    records = {
        "conda-meta/freetype.json": record("freetype", "Library/bin/freetype.dll"),
        "conda-meta/icu.json": record("icu", "Library/bin/icudt78.dll"),
    }
    folders = {
        "conda": CONDA | records | dict.fromkeys(SPARE.split(), b"MZ"),
        "wheels": WHEELS | dict.fromkeys([*SPARE_IN_WHEELS.split(), "xlwings64-1.dll"], b""),
        "package": {"info/licenses/COPYING": b""},
    }
    for folder, contents in folders.items():
        for name, content in contents.items():
            (top / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (top / folder / name).write_bytes(content)
    return build.folder_files(top / "conda", top / "wheels")


def inside(files, folder):
    return {name.removeprefix(folder) for name in files if name.startswith(folder)}


def test_it_holds_what_is_needed_with_its_licences_and_no_more(files):
    ours = {"fonts.conf", "Lib/sitecustomize.py", "python311._pth", "xlwings64-1.dll"}
    assert inside(files, "python/") == {*CONDA, *ours, *(f"Lib/site-packages/{n}" for n in WHEELS)}
    assert inside(files, "Licences/") == {"Contents.txt", "freetype/COPYING"}
    assert re.findall(rb"\n(\w+) 1", files["Licences/Contents.txt"]) == [b"freetype", b"scipy"]
    assert {"Workbooks/template.xlsx", "Manual/excel.md"} < set(files)


def test_each_program_calls_a_function_and_is_explained(files):
    for name, entry in build.PROGRAMS.items():
        script = ZipFile(io.BytesIO(files[f"{name}.exe"])).read("__main__.py").decode()
        assert script.endswith(f" {resolve_name(entry).__name__}()\n")
        assert f"\n{name}  " in files["Read me.txt"].read_text()


def test_the_product_imports_nothing_that_is_left_out():
    source = "".join(path.read_text() for path in ROOT.glob("sidesxl/**/*.py"))
    imported = set(re.findall(r"(?m)^ *(?:from|import) ([\w.]+)", source))
    imported |= {f"scipy.{name}" for name in re.findall(r"from scipy import (\w+)", source)}
    unused = tuple(f"{module}." for module in build.UNUSED_MODULES.split())
    assert [name for name in imported if f"{name}.".startswith(unused)] == []
