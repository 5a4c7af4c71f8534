"""Calculating a workbook without Excel, so that each value is right or is refused.

The engine, formualizer, departs from Excel in many small ways. So it never sees a user's formula
as it was written:

1. `book` and `sheet_xml` read the file, and `inputs` puts in what was set.
2. `references` cuts each formula into an outline and its `operands`. Names and `table_parts`
   become plain areas, from which `graph` learns what reads what.
3. `calculation` decides which of Excel's stored values stand, and gives the rest to a `run`.
4. `translation`, `expressions` and `terms` rewrite each outline. Wherever the engine could depart
   from Excel, the new formula calls Python, through `callbacks`.
5. `trusted` lists the functions and the `kinds` of argument that have been proved. `mends`,
   `matching` and `formats` hold those that Python calculates.
6. Anything else raises a `DoubtError`, which fails its cell and every cell that reads it.

`fill` writes the outcome into a copy, and `formula_cells` gives it to the readers of studies.
"""
