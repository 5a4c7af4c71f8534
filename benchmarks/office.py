"""Seconds for a running LibreOffice to load and recalculate a workbook, or to follow an edit.

Run with a Python that has uno, as: office.py load|edit BOOK
"""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import uno
from com.sun.star.connection import NoConnectException


def desktop_of(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    for _ in range(300):
        with suppress(NoConnectException):
            office = resolver.resolve(f"uno:{pipe}StarOffice.ComponentContext")
            return office.ServiceManager.createInstance("com.sun.star.frame.Desktop")
        sleep(0.1)
    sys.exit("LibreOffice did not start.")


def opened(desktop):
    return desktop.loadComponentFromURL(Path(sys.argv[2]).as_uri(), "_blank", 0, ())


def loaded(desktop):
    started = perf_counter()
    book = opened(desktop)
    book.calculateAll()
    seconds = perf_counter() - started
    book.close(True)
    return seconds


def recalculated(book, factor):
    def cell(name):
        return book.NamedRanges.getByName(name).ReferredCells.getCellByPosition(0, 0)

    attacks = cell("base_rate") if cell("base_rate").Value else cell("attacks_per_year")
    before, started = cell("used_base_rate").Value, perf_counter()
    attacks.Value *= factor
    book.calculate()
    if cell("used_base_rate").Value == before or not cell("verdict").String:
        sys.exit("The workbook did not follow the change.")
    return perf_counter() - started


with TemporaryDirectory() as profile:
    pipe = f"pipe,name={Path(profile).name};urp;"
    own = f"-env:UserInstallation={Path(profile).as_uri()}"
    with subprocess.Popen(["soffice", own, "--headless", f"--accept={pipe}"]):
        desktop = desktop_of(pipe)
        try:
            if sys.argv[1] == "load":
                seconds = min(loaded(desktop) for _ in range(6))
            else:
                book = opened(desktop)
                seconds = min(recalculated(book, factor) for factor in (0.2, 20, 0.15))
        finally:
            desktop.terminate()
print(json.dumps({"seconds": seconds, "answer": []}))
