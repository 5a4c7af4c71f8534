import ctypes
import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest

FOLDER = Path(os.environ.get("SIDESXL_FOLDER", ""))
"""The unzipped Windows folder."""
PROGRAM = FOLDER / "sidesxl.exe"
BY_PIP = Path(sysconfig.get_path("scripts"), "sidesxl.exe")
"""The program in the Python that runs the tests, which has no Pango."""


def pytest_configure():
    if sys.platform != "win32" or not hasattr(ctypes.windll.ntdll, "wine_get_version"):
        raise pytest.UsageError("These tests change the registry. Run 'make test-windows'.")
    # Wine starts its desktop on first use. Started by a command, it would hold its pipes open.
    ctypes.windll.user32.GetDesktopWindow()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder. Its name troubles cmd.exe, globs and code page 1252."""
    path = tmp_path / "OneDrive - Müller & Søn" / "Łódź 名 [Q4] (final) #1 100%"
    path.mkdir(parents=True)
    monkeypatch.chdir(path)
    monkeypatch.setenv("APPDATA", str(path / "Roaming"))
    return path


@pytest.fixture
def sidesxl_exe(folder, monkeypatch):
    """The folder's program, with its output redirected, and so in code page 1252."""
    monkeypatch.setenv("SIDESXL_DEBUG", "1")

    def run(*arguments, program=PROGRAM):
        done = subprocess.run([program, *arguments], capture_output=True, encoding="cp1252")
        said = done.stdout + done.stderr
        if "Traceback" in said:
            pytest.fail(said, pytrace=False)
        return SimpleNamespace(status=done.returncode, said=said)

    return run
