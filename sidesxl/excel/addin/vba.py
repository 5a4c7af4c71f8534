"""The VBA text: the functions, the buttons, and xlwings' own module tied to one interpreter."""

import re

from sidesxl.errors import MachineError
from sidesxl.excel.addin.server import SERVER_ARGUMENTS, UDF_MODULE
from sidesxl.files import TEMPLATES
from sidesxl.functions.catalogue import FUNCTIONS
from sidesxl.functions.cells import ERROR_NUMBERS

ADDIN_NAME = "sidesxl.xlam"
REINSTALL = (
    "Close Excel, then double-click 'Add to Excel' in the sidesxl folder or run "
    "'sidesxl addin install'."
)
_STATUS_FUNCTION = "IDS_STATUS"


def literal(text: str) -> str:
    """A VBA string. Source code is not Unicode, so other characters are spelt by number."""
    units = memoryview(text.encode("utf-16-le")).cast("H")
    spelt = "".join(
        chr(u).replace('"', '""') if 32 <= u < 127 else f'" & ChrW({u}) & "' for u in units
    )
    return f'"{spelt}"'


def _render(name: str, **context: object) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    jinja = Environment(
        loader=FileSystemLoader(TEMPLATES / "vba"),
        undefined=StrictUndefined,
        trim_blocks=True,
        newline_sequence="\r\n",
        keep_trailing_newline=True,
    )
    jinja.filters["literal"] = literal
    return jinja.get_template(name).render(context, reinstall=REINSTALL)


def wrappers(is_addin: bool = True) -> str:
    """The module of worksheet functions, for the add-in or for an .xlsm."""
    return _render(
        "functions.bas",
        functions=FUNCTIONS,
        errors=ERROR_NUMBERS,
        module=UDF_MODULE,
        status=_STATUS_FUNCTION,
        addin=ADDIN_NAME,
        is_addin=is_addin,
    )


def buttons() -> str:
    """The module behind the ribbon's buttons."""
    return _render("buttons.bas")


def opener() -> str:
    """The VBA that runs when the workbook or the add-in opens."""
    return _render("open.bas")


def pinned(xlwings_module: str, interpreter: str | None, likely: str | None = None) -> str:
    """xlwings' VBA module, changed so that no open workbook can choose its interpreter.

    With no `interpreter`, it looks for one where it runs, trying the VBA expression `likely`.
    """
    xlwings_module = re.sub(r"\r?\n", "\r\n", xlwings_module)
    for name in ("GetConfig", "XLPyCommand"):
        xlwings_module, found = re.subn(
            rf"(?ms)^Function {name}\(.*?^End Function\r\n", "", xlwings_module
        )
        if found != 1:
            raise MachineError(
                "The installed xlwings has VBA that sidesxl does not know. Reinstall sidesxl."
            )
    return xlwings_module + _render(
        "pinned.bas", interpreter=interpreter, likely=likely, arguments=SERVER_ARGUMENTS
    )
