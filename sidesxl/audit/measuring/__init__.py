"""A period's raw files, reduced to the figures that the archive may keep."""
