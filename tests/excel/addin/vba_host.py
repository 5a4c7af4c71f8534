"""Plays Excel's part: runs the VBA of a built add-in or .xlsm in pyOpenVBA's interpreter.

The interpreter cannot call a DLL, so the two calls that xlwings declares go to a `pc`: a stand-in,
or under wine the real thing. Arguments are values, where Excel would pass Range objects.
"""

import io
import re

from pyopenvba import ExcelFile
from pyopenvba.interpreter import (
    EMPTY,
    MISSING,
    NOTHING,
    HostBridge,
    Interpreter,
    VBAArray,
    VBAErrorValue,
    VBAObject,
    VBARuntimeError,
    member,
    method,
    setter,
)
from xlsxwriter import Workbook

from sidesxl.errors import MachineError
from sidesxl.excel.addin.project import workbook_project
from sidesxl.functions.cells import ERROR_NUMBERS

LEFT_OUT = -2147352572
ERROR_TEXTS = {number: text for text, number in ERROR_NUMBERS.items()}
DECLARED = """
Function LoadLibrary(ByVal path As String) As Long
    LoadLibrary = Outside.LoadLibrary(path)
End Function
Function XLPyDLLActivateAuto(ByRef reply, ByVal command As String, ByVal mode As Long) As Long
    XLPyDLLActivateAuto = Outside.Activate(command)
    If XLPyDLLActivateAuto = 0 Then Set reply = Outside.Reply Else reply = Outside.Reply
End Function
Function Environ(ByVal key As String) As String
    Environ = Outside.Environ(key)
End Function
Function GetAttr(ByVal path As String) As Long
    If Not Outside.IsFile(path) Then Err.Raise 53
End Function
"""


def write_xlsm(path):
    """An empty workbook with the macros that every .xlsm from sidesxl has."""
    with Workbook(path) as book:
        book.add_worksheet()
        book.add_vba_project(io.BytesIO(workbook_project(1)), is_stream=True)
    return path


class RealError(str):
    """An error value in a cell, which a mere text of the same letters is not."""


def to_cells(value):
    if isinstance(value, VBAErrorValue):
        return RealError(ERROR_TEXTS[value.number])
    if not isinstance(value, VBAArray):
        assert value not in ERROR_NUMBERS, "an error came back as text"
        return value
    cells = [to_cells(item) for item in value.items]
    rows = value.bounds[0][1] + 1
    return cells if value.dimensions == 1 else [cells[row::rows] for row in range(rows)]


def to_vba(value):
    if not isinstance(value, list | tuple):
        return EMPTY if value is None else value
    if not isinstance(value[0], list | tuple):
        return VBAArray([(0, len(value) - 1)], items=list(map(to_vba, value)))
    by_column = [to_vba(cell) for column in zip(*value, strict=True) for cell in column]
    return VBAArray([(0, len(value) - 1), (0, len(value[0]) - 1)], items=by_column)


def to_com(value):
    if value is MISSING:
        return LEFT_OUT
    if not isinstance(value, VBAArray):
        return None if value is EMPTY else value
    rows = value.bounds[0][1] + 1
    return tuple(tuple(map(to_com, value.items[row::rows])) for row in range(rows))


class Server(VBAObject):
    def __init__(self, com):
        self.com = com

    @method
    def CallUDF(self, module, name, arguments, workbook, caller):
        given = tuple(map(to_com, arguments.items))
        return to_vba(self.com.CallUDF(module, name, given, None, None))


class Outside(VBAObject):
    def __init__(self, pc):
        self.pc = pc

    @method
    def LoadLibrary(self, path):
        return int(self.pc.load_library(path))

    @method
    def Activate(self, command):
        try:
            self.reply = Server(self.pc.activate(command))
        except MachineError as error:
            self.reply = str(error)
            return -1
        return 0

    @member
    def Reply(self):
        return self.reply

    @method
    def Environ(self, key):
        return self.pc.environment.get(key, "")

    @method
    def IsFile(self, path):
        return self.pc.is_file(path)


class Excel(VBAObject):
    """The Application object, with the files that are open in it."""

    def __init__(self, pc, folder=r"C:\Program Files\Microsoft Office\root\Office16"):
        self.pc, self.folder, self.books, self.helps = pc, folder, {}, {}

    def open(self, path):
        self.books[path.name] = Book(self, path)
        return self.books[path.name]

    @member
    def Path(self):
        return self.folder

    @member
    def UserControl(self):
        return True

    @member
    def Caller(self):
        return NOTHING

    @method
    def Workbooks(self, name):
        if name not in self.books:
            raise VBARuntimeError(9, "Subscript out of range")
        return self.books[name]

    @method
    def Run(self, macro):
        book, name = macro.split("!")
        return self.books[book].machine.run(name)

    @method
    def MacroOptions(self, Macro, Category, Description, ArgumentDescriptions=MISSING):
        self.helps[Macro] = Description


class Book(VBAObject):
    def __init__(self, excel, path):
        self.path = path
        self.machine = Interpreter(
            Globals(application=excel, thisworkbook=self, outside=Outside(excel.pc))
        )
        with ExcelFile(path) as file:
            runtime = re.sub(r"(?m)^ *(Private )?Declare .*", "", file.get_module("xlwings"))
            # The interpreter takes no comment after a directive.
            runtime = re.sub(r"(?m)^( *#.*?) '.*", r"\1", runtime)
            self.machine.add_module(runtime, name="xlwings")
            self.machine.add_module(file.get_module("sidesxl_functions"))
        self.machine.add_module(DECLARED, name="Declared")

    @member
    def Name(self):
        return self.path.name

    @member
    def IsAddin(self):
        return False

    @member
    def Saved(self):
        return True

    @setter("Saved")
    def set_saved(self, value):
        assert value is True

    def formula(self, name, *arguments):
        """What the cells of =name(arguments) would hold."""
        return to_cells(self.machine.run(name, list(map(to_vba, arguments))))

    def messages(self):
        return [text for _, text, _, _ in self.machine.dialogs]


class Globals(HostBridge):
    def __init__(self, **objects):
        self.objects = objects

    def global_object(self, name):
        return self.objects.get(name.lower()) or super().global_object(name)
