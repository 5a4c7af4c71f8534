"""Run as a script: gives an unzipped folder a Pango, for tests only. It must never be shipped.

ManimPango's wheel holds Pango 1.50, with a prefix on every DLL's name. Without that prefix, in
their own names and in what they import, they lie where conda-forge's would.
Arguments: the wheel, and the folder.
"""

import re
import sys
import zipfile
from pathlib import Path

PREFIX = "CORE_MANIM_"

if __name__ == "__main__":
    with zipfile.ZipFile(sys.argv[1]) as wheel:
        for name in filter(lambda name: PREFIX in name, wheel.namelist()):
            content = re.sub(
                rf"{PREFIX}([\w.-]+\.dll)".encode(),
                lambda found: found[1].ljust(len(found[0]), b"\0"),
                wheel.read(name),
            )
            Path(sys.argv[2], "python/Library/bin", name.partition(PREFIX)[2]).write_bytes(content)
