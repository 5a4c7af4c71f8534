"""The mathematics: numpy and scipy, and no files.

"The paper" is Imoize, Oyedare, Otuokere and Shetty (2018), Software Intrusion Detection Evaluation
System, https://doi.org/10.4236/cn.2018.104017. A "branch-free" function has no `if` on its
arguments, so it runs on numbers, on arrays, and on workbook cells, where it writes a formula.
"""
