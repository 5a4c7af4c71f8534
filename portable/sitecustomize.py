"""Python runs this as it starts. The folder may be read-only, so compiled code is kept by user."""

import os
import sys

if _profile := os.environ.get("LOCALAPPDATA"):
    sys.pycache_prefix = rf"{_profile}\sidesxl\cache"
# Another program's settings for Fontconfig may hide every font.
os.environ["FONTCONFIG_FILE"] = rf"{sys.prefix}\fonts.conf"
