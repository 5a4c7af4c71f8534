"""Starts Python through xlwings' DLL and calls it, by the steps that the VBA takes in Excel."""

import ctypes
import re
import struct
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sidesxl.errors import MachineError

UDF_MODULE = "sidesxl.udfs"
# -P keeps the current folder off Python's path, and -E ignores PYTHONPATH.
_SWITCHES = ("-E", "-P", "-c")
# Importing first makes a broken set-up a failure to start, which the VBA remembers.
_IMPORTS = f"import {UDF_MODULE}, xlwings.com_server"
SERVER_ARGUMENTS = f"{' '.join(_SWITCHES)} \"{_IMPORTS}; xlwings.serve('$(CLSID)')\""
_START, _STOP = 1, -1


class _Variant(ctypes.Structure):
    _fields_ = (
        ("header", ctypes.c_uint64),
        ("pointer", ctypes.c_void_p),
        ("unused", ctypes.c_void_p),
    )


def this_python() -> str:
    """The Python that is running, as python.exe even where a button started pythonw.exe."""
    return re.sub(r"(?i)pythonw\.exe$", "python.exe", sys.executable)


def find_dll(python: Path) -> Path | None:
    """The path of xlwings' DLL, where the VBA looks: beside Python, or in the folder above."""
    name = f"xlwings{struct.calcsize('P') * 8}-{version('xlwings')}.dll"
    return next((path for folder in python.parents[:2] if (path := folder / name).exists()), None)


def survives_vba(text: str) -> bool:
    """Whether the text fits the system's code page, in which VBA hands it to a DLL."""
    return text.encode("mbcs", "replace").decode("mbcs") == text


def activate(dll: Path, command: str, mode: int) -> Any:
    """The DLL's one entry: the COM server that `command` starts, or None after stopping it."""
    if sys.platform != "win32":
        raise MachineError("xlwings' DLL needs Windows.")
    import pythoncom
    from win32com.client.dynamic import Dispatch

    pythoncom.CoInitialize()
    reply = _Variant()
    text = command.encode("mbcs", "replace")
    if ctypes.WinDLL(str(dll)).XLPyDLLActivateAuto(ctypes.byref(reply), text, mode):
        raise MachineError(ctypes.wstring_at(reply.pointer))
    if mode == _STOP:
        return None
    return Dispatch(pythoncom.ObjectFromAddress(reply.pointer, pythoncom.IID_IDispatch))


def _last_words(python: Path) -> str:
    """Why Python stops as it starts, if it does. The DLL keeps none of its output."""
    run = subprocess.run(
        [python, *_SWITCHES, _IMPORTS], capture_output=True, text=True, errors="replace"
    )
    return run.stderr.strip().rpartition("\n")[2] if run.returncode else ""


def call_once(dll: Path, python: Path, function: str, *arguments: float) -> Any:
    """One worksheet function's answer from a server of its own. Raises MachineError if none."""
    command = f'"{python}" {SERVER_ARGUMENTS}'
    try:
        server = activate(dll, command, _START)
        try:
            return server.CallUDF(UDF_MODULE, function, arguments, None, None)
        finally:
            activate(dll, command, _STOP)
    except MachineError as error:
        raise MachineError(_last_words(python) or str(error).splitlines()[0]) from error
    except Exception as error:  # pywin32 may be too broken to name its own errors.
        raise MachineError(str(error)) from error
