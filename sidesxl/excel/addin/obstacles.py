"""What on a Windows PC stops Excel from reaching a Python that is itself in order."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

_DEFENDER_RULES = {
    "d4f940ab-401b-4efc-aadc-ad5f3c50688a": (
        "Block all Office applications from creating child processes"
    ),
    "92e97fa1-2edf-4476-bdd6-9dd0b4dddc7b": "Block Win32 API calls from Office macros",
}
_DEFENDER_MODES = {"1": "is on", "6": "is set to warn, so it blocks until you allow it"}
_DEFENDER, _RULES = r"Microsoft\Windows Defender", r"Windows Defender Exploit Guard\ASR\Rules"
_EXCEL_SECURITY = r"Microsoft\Office\16.0\Excel\Security"
_MACRO_SETTINGS = {"3": "only signed macros, and sidesxl's are not signed", "4": "no macros"}
_STORE_EXCEL = "Microsoft.Office.Desktop.Excel_8wekyb3d8bbwe"


def registry_values(hive: str, key: str) -> dict[str, str]:
    """A registry key's values by lower-case name. An absent or unreadable key has none."""
    values: dict[str, str] = {}
    if sys.platform == "win32":
        import winreg

        access = winreg.KEY_READ | winreg.KEY_WOW64_64KEY
        with suppress(OSError), winreg.OpenKey(getattr(winreg, hive), key, 0, access) as opened:
            for index in count():
                name, value, _ = winreg.EnumValue(opened, index)
                values[name.lower()] = str(value)
    return values


def registry_keys(hive: str, key: str) -> list[str]:
    """The names of the keys inside a registry key."""
    names: list[str] = []
    if sys.platform == "win32":
        import winreg

        with suppress(OSError), winreg.OpenKey(getattr(winreg, hive), key) as opened:
            for index in count():
                names.append(winreg.EnumKey(opened, index))
    return names


def defender_rules() -> Iterator[str]:
    """A sentence for each of Defender's rules that stops Excel from starting Python."""

    def values(key: str) -> dict[str, str]:
        return registry_values("HKEY_LOCAL_MACHINE", rf"SOFTWARE\{key}")

    intune = values(rf"Policies\{_DEFENDER}\Policy Manager").get("asrrules", "").lower()
    # Group Policy outranks Intune, which outranks what was set on this PC.
    modes = values(rf"{_DEFENDER}\{_RULES}")
    modes |= dict(re.findall(r"([0-9a-f-]{36})\s*=\s*(\d)", intune))
    modes |= values(rf"Policies\{_DEFENDER}\{_RULES}")
    for rule, name in _DEFENDER_RULES.items():
        if mode := _DEFENDER_MODES.get(modes.get(rule, "")):
            yield f"The rule '{name}' {mode}. Your IT department can make an exception."


def macro_settings() -> Iterator[str]:
    """A sentence if Excel is set not to run unsigned macros."""
    settings = registry_values("HKEY_CURRENT_USER", rf"Software\{_EXCEL_SECURITY}")
    settings |= registry_values("HKEY_CURRENT_USER", rf"Software\Policies\{_EXCEL_SECURITY}")
    if allowed := _MACRO_SETTINGS.get(settings.get("vbawarnings", "")):
        yield f"Outside its Trusted Locations, Excel runs {allowed}."


def store_apps() -> Iterator[str]:
    """A sentence each if Excel or Python came from the Microsoft Store."""
    profile = os.environ.get("LOCALAPPDATA")
    if profile and Path(profile, "Packages", _STORE_EXCEL).exists():
        yield "Excel from the Store cannot reach Python. Reinstall it from your Microsoft account."
    if "WindowsApps" in sys.base_prefix:
        yield "Excel cannot reach Python from the Store. Use the sidesxl folder for Windows."


def marks_of_the_web(files: Iterable[Path]) -> Iterator[str]:
    """A sentence for each file whose macros are blocked because it was downloaded."""
    for path in files:
        with suppress(OSError):
            # Zones 3 and 4 are the internet and restricted sites.
            if re.search(rb"(?i)ZoneId\s*=\s*[34]", Path(f"{path}:Zone.Identifier").read_bytes()):
                yield (
                    f"{path} came by mail or download, so Excel blocks its macros. If you trust "
                    "it, right-click it, choose Properties and tick Unblock."
                )
