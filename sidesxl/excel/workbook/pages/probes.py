"""A small sum for each form of formula that the workings rest on, with its known answer.

A test derives the forms from the built workbook, and fails if one of them is not tried here.
"""

from sidesxl.excel.formula.cell import Cell
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.formula.sheet import Sheet

_LEFT = 28
_GIVEN = {
    "n": (3, 1, 2, None, None),
    "words": ("b", " A-c ", "a", None, None),
    "truths": (False, True, True, None, None),
}
"""What the probes read. {n} is its three values, {n_padded} has the empty cells too, {n1} is its
first, and {both} is the first two columns."""

# The known values of the distributions are from 50-digit arithmetic.
_PLAIN = {
    "Lower limit of 18 in 20": ("_xlfn.BETA.INV(0.025,18,3)", 0.6830172859809),
    "Upper limit of 0 in 2,000": ("_xlfn.BETA.INV(0.95,1,2000)", 0.001496744895188),
    "Upper limit of 0 in a million": ("ROUND(_xlfn.BETA.INV(0.95,1,1E6)*1E6,4)", 2.9957),
    "Upper limit of a count of 10": ("_xlfn.GAMMA.INV(0.975,11,1)", 18.39035604201778),
    "Student's t for 14 days": ("_xlfn.T.INV(0.975,13)", 2.160368656462793),
    "Binormal curve (2, 0.8) at α 0.001": (
        "_xlfn.NORM.S.DIST(2+0.8*_xlfn.NORM.S.INV(0.001),TRUE)",
        0.3183970711955,
    ),
    "Weibull curve of IDS1 at α 0.0003": (
        "0.6909*(1-EXP(-65625.64*0.0003^1.19))",
        0.6806987810683,
    ),
    "Arithmetic": ("ABS(-2)+INT(-0.5)+MOD(7,4)+SQRT(9)+LN(EXP(2))+LOG10(100)", 11),
    "Rounding": ("ROUND(1250,-2)+MIN(1,2)+MAX(1,2)+LEN(FIXED(1234,0))", 1308),
    "Logic": ("IF(AND(OR({n1}>5,TRUE),NOT(ISNUMBER({words1}))),CHOOSE(2,7,8),0)+N({words1})", 8),
    "Errors and types": ("IFERROR(1/0,4)+ISLOGICAL({truths1})+({words1}>1E300)", 6),
    "Text": ('FIND("c",MID(SUBSTITUTE(LOWER(TRIM(" A-C")),"-",REPT(CHAR(10),2)),2,9))', 3),
    "Text in any letter case": ('1*("a"&RIGHT("abc",1)="AC")', 1),
    "Counts of a range": ("COUNT({n_padded})+COUNTA({words_padded})+COUNTIF({truths},TRUE)", 8),
    "Sums of a range": ("SUM({n})+SUMSQ({n})+MIN({n})+MAX({n})+SUMPRODUCT({n},{n})", 38),
    "Places": ("ROWS({n})+ROW({n1})-ROW({n1})", 3),
    "Finding in a range": ("INDEX({n},MATCH(TRUE,{truths},0))", 1),
    "A whole row, INDEX(range,n,0)": (
        "COUNTA(INDEX({both},2,0))+MAX(INDEX({both},0,1))+MIN(INDEX({both},0,1))"
        "+COUNT(INDEX({both},0,1))+SUM(INDEX({both},0,1))+SUMSQ(INDEX({both},0,1))",
        29,
    ),
    "A range between two cells, INDEX():INDEX()": (
        "COUNTA(INDEX({n_padded},2):INDEX({n_padded},5))",
        2,
    ),
    "SUMPRODUCT of conditions": ('SUMPRODUCT(({n}>1)*({words}&""<>"a")*{n}^2)', 9),
    "SUMPRODUCT(MIN(…))": ("SUMPRODUCT(MIN({n}+9*({n}=1)))+SUMPRODUCT(MAX(-{n}/2))", 1.5),
    "SUMPRODUCT(MATCH(1,1*(…),0))": ("SUMPRODUCT(MATCH(1,1*({n}<3),0))", 2),
}
_OF_ARRAYS = {
    "IF over a range": ("MIN(IF({n}>1,{n},9))+MAX(IF({n}<3,{n}))+SUM(IF({truths},{n}^2,0))", 9),
    "IF that gives a range": ("SUM(IF({n1}>1,{n},0))", 6),
    "Ranges in an array formula": (
        "MAX({n})+MIN({n})+SUM({n})+SUMSQ({n})+COUNT({n})+COUNTA({n})+ROWS({n})+INDEX({n},1)"
        "+SUMPRODUCT({n},{n})+MATCH(2,{n},0)+COUNTIF({n},2)",
        54,
    ),
    "Sums of an array": (
        "SUMPRODUCT(2*{n})+SUMSQ({n}-1)+COUNT(IF({n}>1,1))+MATCH(1,1*({n}<3),0)+INDEX(2*{n},2)",
        23,
    ),
    "MMULT with TRANSPOSE": (
        "SUM(MMULT(TRANSPOSE({n}),{n}))+SUM(MMULT(1*({n}>TRANSPOSE(1*{n})),{n}))",
        18,
    ),
    "TRANSPOSE(INDEX():INDEX())": (
        "SUM(1+TRANSPOSE(TRANSPOSE(INDEX({n_padded},2):INDEX({n_padded},4))))",
        6,
    ),
    "Empty cells, turned and compared": (
        'SUM(IF(TRANSPOSE(INDEX({n_padded},3):INDEX({n_padded},5))&""="",1,0))',
        2,
    ),
    "A whole column in an array formula": (
        "SUM(2*INDEX({both},0,1))+COUNTA(INDEX({both},2,0))+COUNT(INDEX({both},0,1))",
        17,
    ),
    "Counting for each cell": (
        'SUM({n}*COUNTIFS({n},{n},{n},">1")+COUNTIFS({n},{n},{n},"<>2"))',
        7,
    ),
    "AND of each cell": ("AND({n}>0)+AND({n}>1)", 1),
    "Functions of each cell": (
        "SUM(LN({n})+LOG10({n})*0+INT({n}/2)-LN(1*{n})+SQRT({n})^2+0*EXP({n}))",
        8,
    ),
    "Functions of each value": (
        "SUM(SQRT(EXP(2*LN({n})))+INT(LOG10(10*{n}))+_xlfn.NORM.S.DIST(0*{n},TRUE))",
        10.5,
    ),
    "Text in each cell": (
        'SUM(LEN(TRIM({words}))+LEN({words})+LEN(SUBSTITUTE({words},"-",""))+LEN(LOWER({words})))',
        25,
    ),
    "Text in each value": (
        'SUM(IFERROR(FIND("c",MID(SUBSTITUTE(LOWER(TRIM({words}&"")),"-","  "),2,9)),0))',
        3,
    ),
    "Looking up each cell": (
        "SUM(VLOOKUP({n},{both},1,FALSE))+SUM(LEN(MID({words},1,2)))",
        10,
    ),
    "Looking up each value": (
        "SUM(IFERROR(MATCH({n}+1,{n},0),0))+SUM(IFERROR(VLOOKUP({n}+1,{both},1,FALSE),0))",
        9,
    ),
}


def put_probes(sheet: Sheet, top: int) -> Grid:
    """Write a table of the probes, with the columns Known and Here."""
    given = Grid(sheet, top, len(_GIVEN["n"]), _LEFT)
    places: dict[str, Cell] = {}
    for name, values in _GIVEN.items():
        column = given.values(name.capitalize(), values)
        places |= {name: column.rows(0, 2), f"{name}_padded": column.all, f"{name}1": column.at(0)}
    places["both"] = sheet.ref(top, _LEFT, top + 2, _LEFT + 1)
    probes = _PLAIN | _OF_ARRAYS
    table = Grid(sheet, top, len(probes))
    table.values("Form", list(probes), "left")
    table.values("Known", [known for _, known in probes.values()])
    here = table.values("Here", [])
    for row, (label, (formula, _)) in enumerate(probes.items(), top):
        text = Cell(formula.format(**{name: cell.text for name, cell in places.items()}))
        sheet.put(row, here.number, text, array=label in _OF_ARRAYS)
    return table
