"""Draws chart specifications with matplotlib. `draw` is the way in."""
