"""Plays Excel's part for the ribbon: runs the built add-in's buttons in pyOpenVBA's interpreter.

`create` stands for CreateObject. It gives stand-ins, or under wine the real COM objects.
"""

import inspect
import shutil
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

from lxml import etree
from pyopenvba import ExcelFile
from pyopenvba.interpreter import EMPTY, NOTHING, VBAObject, VBARuntimeError
from pyopenvba.interpreter._inventory import member_exists

from vba_host import Book, Excel, to_vba


class Exposed(VBAObject):
    """Any object, as VBA sees it. A stand-in for one of Excel's may use only Excel's own names."""

    def __init__(self, inner):
        self.inner = inner

    def check(self, name):
        if (kind := type(self.inner)).__module__ == __name__:
            assert member_exists(kind.__name__, name, "excel"), name

    def vba_get(self, name, args=(), named=None):
        self.check(name)
        given = [each.inner if isinstance(each, Exposed) else each for each in args]
        try:
            found = getattr(self.inner, name)
            found = found(*given, **(named or {})) if inspect.isroutine(found) else found
        except AttributeError:
            raise
        except Exception as error:
            raise VBARuntimeError(1004, str(error)) from error
        if found is None:
            return NOTHING if name == "ActiveWorkbook" else EMPTY
        return to_vba(found) if isinstance(found, str | int | list) else Exposed(found)

    def vba_set(self, name, value, *_, **__):
        self.check(name)
        setattr(self.inner, name, value)


class Workbook:
    def __init__(self, file, name=None, **properties):
        self.file, self.FullName, self.saves = file, name or str(file), 0
        self.Path, self.ReadOnly, self.Saved, self.FileFormat = "a folder", False, False, 51
        vars(self).update(properties)

    def Save(self):
        self.saves += 1

    def SaveCopyAs(self, target):
        shutil.copy(self.file, target)

    def Worksheets(self, name):
        return Worksheet(name)


class Worksheet:
    def __init__(self, name):
        self.name = name

    def Range(self, cell):
        return SimpleNamespace(address=f"{self.name}!{cell}")


class Application:
    def __init__(self, addin, create):
        self.ActiveWorkbook, self.StatusBar = None, False
        self.chosen, self.saved_as, self.selected = False, None, None
        self.timers, self.statuses = [], []
        self.machine = Book(Excel(None), addin).machine
        self.machine.host.objects["application"] = Exposed(self)
        self.machine.host.create = lambda name: Exposed(create(name))
        self.machine.frozen_now = datetime(2027, 1, 1)
        with ExcelFile(addin) as file:
            self.machine.add_module(file.get_module("sidesxl_buttons"))
        with ZipFile(addin) as package:
            ribbon = etree.fromstring(package.read("customUI/customUI.xml"))
        self.buttons = {button.get("label"): button for button in ribbon.iter("{*}button")}

    def GetOpenFilename(self, Title, MultiSelect):
        return self.chosen

    def Dialogs(self, number):
        assert number == 5

        def show():
            if self.saved_as:
                book = self.ActiveWorkbook
                book.FullName, book.Path = str(self.saved_as), str(Path(self.saved_as).parent)
            return bool(self.saved_as)

        return SimpleNamespace(Show=show)

    def OnTime(self, moment, macro):
        self.timers.append(macro.removeprefix("'sidesxl.xlam'!"))
        self.statuses.append(self.StatusBar)

    def Goto(self, cell):
        self.selected = cell.address

    def click(self, label):
        button = self.buttons[label]
        self.machine.run(button.get("onAction"), [Exposed(SimpleNamespace(Id=button.get("id")))])

    def tick(self):
        self.machine.run(self.timers.pop(0))

    def messages(self):
        return [text for _, text, _, _ in self.machine.dialogs]
