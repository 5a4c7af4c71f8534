"""Calculating a workbook without Excel, so that each value is right or is refused.

The engine, formualizer, departs from Excel in many small ways. So it never sees a user's formula
as it was written:

1. `fill` has `book` and `sheet_xml` read the file, sets the inputs, and at last writes the copy.
2. `references` cuts each formula into an outline and `operands`. `graph` learns what reads what.
3. `calculation` decides which of Excel's stored values stand, and gives the rest to a `run`.
4. `translation` rewrites each outline as `terms`. Wherever the `engine` could depart from Excel,
   the new formula calls Python, through `callbacks`.
5. `trusted` lists the functions and the `kinds` of argument that have been tested. `mends` and
   `matching` hold those that Python calculates.
6. Anything else raises a `DoubtError`, which fails its cell and every cell that reads it.
"""
