"""Attack tests: what was run, when and against what, and which detector caught it."""
