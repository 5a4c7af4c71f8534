"""Seconds for LibreOffice to follow a new base rate. Run with a Python that has uno."""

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


def recalculated(book, base_rate):
    def cell(name):
        return book.NamedRanges.getByName(name).ReferredCells.getCellByPosition(0, 0)

    before, started = cell("blind_cost").Value, perf_counter()
    cell("base_rate").Value = base_rate
    book.calculate()
    if cell("blind_cost").Value == before or not cell("verdict").String:
        sys.exit("The workbook did not follow the change.")
    return perf_counter() - started


with TemporaryDirectory() as profile:
    pipe = f"pipe,name={Path(profile).name};urp;"
    own = f"-env:UserInstallation={Path(profile).as_uri()}"
    with subprocess.Popen(["soffice", own, "--headless", f"--accept={pipe}"]):
        desktop = desktop_of(pipe)
        try:
            book = desktop.loadComponentFromURL(Path(sys.argv[1]).as_uri(), "_blank", 0, ())
            seconds = min(recalculated(book, rate) for rate in (1e-5, 2e-4, 3e-5))
        finally:
            desktop.terminate()
print(json.dumps({"seconds": seconds, "answer": []}))
