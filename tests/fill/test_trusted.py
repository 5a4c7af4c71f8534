"""The proof of the trusted list."""

import random
import re
from datetime import date

import pytest
from business_formulas import add_ledger, business_formulas
from differential import Refused, by_fill, compared

from sidesxl.fill.kinds import ValueKind
from sidesxl.fill.sheet_xml import ErrorValue
from sidesxl.fill.trusted import TRUSTED

from books import needs_libreoffice
from studies import ROOT

ODD = ["Pool!A1", "Pool!A2", "Pool!A3", "Pool!A4", "Pool!A5"]
"""An empty cell, a word, a number as text, #N/A, and empty text."""
NUMBERS = [*map(str, (0, 1, 2, 3, 12, -1, -7.25, 0.05, 0.3, 0.5, 0.975, 1.005, 2.5, 40, 1234.567))]
NUMBERS += ["-1000", "250000"]
TEXTS = ['"Acme  Ltd "', '"a"', '"e"', '"é-Ü x"', '"o\'neil 2nd"', '""', "12.5", '"m"', '"0.0"']
DAYS = ["46023", "46081", "45351", "46112.75", "46387", "36585", "46053", "45657", "46265"]
COLUMNS = [f"Pool!{letter}1:{letter}6" for letter in "BBCCDDEEFG"]
SAMPLES = {
    ValueKind.NUMBER: NUMBERS,
    ValueKind.WHOLE: ["0", "1", "1", "2", "2", "3", "4", "12", "-1", "2.9", "31"],
    ValueKind.DATE: DAYS,
    ValueKind.DATE_OR_EMPTY: DAYS,
    ValueKind.TEXT: TEXTS,
    ValueKind.LOGICAL: ["TRUE", "FALSE", "0", "2"],
    ValueKind.VALUE: ["3", "8", "2.5", '"b"', '"C*"', "46023"],
    ValueKind.VALUE_OR_ERROR: ["3", '">2"', '"<>b"', '"c*"', '"<=2.5"', '"<>"'],
    ValueKind.RANGE: COLUMNS,
    ValueKind.NUMBERS: COLUMNS,
    ValueKind.LOGICALS: ["TRUE", "FALSE", "1>2", "0", "Pool!B1:B6", "Pool!E1:E6", "Pool!F1:F6"],
    ValueKind.DATES: ["Pool!H1:H7"],
    ValueKind.SERIES: COLUMNS,
}
USUAL = {
    "DATE": [["2026", "2024", "1999"]],
    "DATEDIF": [DAYS, DAYS, ['"d"', '"M"', '"y"', '"ym"']],
    "DATEVALUE": [['"2026-03-31"', '"2026-02-30"']],
    "CHAR": [["10", "65", "34"]],
    "UNICHAR": [["10", "233", "8364"]],
    "TEXT": [NUMBERS + DAYS, ['"0"', '"#,##0.0#"', '"0.0%"', '"0.00E+00"', '"d mmm yy h:mm"']],
    "VALUE": [['"12"', '" 1.5 "', '"1e3"', '"5%"', "7"]],
    "VLOOKUP": [None, ["Pool!B1:E6", "Pool!F1:G6", "Pool!E1:F6"]],
    "HLOOKUP": [None, ["Pool!B1:C6", "Pool!B3:C6"]],
    "MMULT": [["Pool!B1:C1", "Pool!E1:F1"], ["Pool!B1:B2", "Pool!B1:B3"]],
    "MATCH": [None, None, ["0", "1", "-1"]],
    "FREQUENCY": [None, ["Pool!B1:B6"]],
    "RATE": [["12", "60", "360"], ["-200", "-1000", "-55"], ["10000", "2500"], ["0", "-500"]],
    "IRR": [["Pool!D1:D6"], ["0.1", "0.3"]],
    "XIRR": [["Pool!D1:D6"], ["Pool!H1:H6"]],
    "XNPV": [None, COLUMNS, ["Pool!H1:H6"]],
}
RATES, CHANCES = ["0", "0.004", "0.05", "0.3"], ["0.001", "0.3", "0.5", "0.975"]
USUAL |= {name: [RATES, ["1", "12", "40"], None, None, ["0", "1"]] for name in ("FV", "PMT", "PV")}
USUAL |= {name: [RATES, ["1", "3"], ["3", "12"]] for name in ("IPMT", "PPMT")}
USUAL |= {name: [CHANCES] for name in TRUSTED if name.endswith("INV")}
USUAL |= {"NPER": [RATES, ["-200", "-55"], ["1000", "2500"], ["0", "-100"], ["0", "1"]]}
USUAL |= {"BINOM.DIST": [None, ["12", "40", "900"], CHANCES]}
NOT_IN_LIBREOFFICE = {"FILTER", "SEQUENCE", "SORT", "SORTBY", "UNIQUE", "XLOOKUP", "XMATCH"}
CLOCKS = {"NOW", "TODAY"}


def add_pool(book):
    sheet = book.add_worksheet("Pool")
    sheet.write_column("A2", ["word", "3", "=NA()", '=""'])
    sheet.write_column("B1", [1, 2.5, 3, 8, 13, 40])
    sheet.write_column("C1", [7, 3, -2, 3, 0, 2.5])
    sheet.write_column("D1", [-100, 20, 30, 45, 25, 10])
    sheet.write_column("E1", [3, None, "n/a", 8, 0, "b"])
    sheet.write_column("F1", ["a", "B", "b", "cat", "Cow", "d"])
    sheet.write_column("G1", [1, "=NA()", 3, 4, None, 6])
    sheet.write_column("H1", [46023, 46082, 46115, 46381, 46400, 47000])


def calls(name, count, chance):
    """Calls with each kind's samples, and now and then a cell that holds something else."""
    function, found = TRUSTED[name], set()
    counts = [n for n in range(7) if function.kinds(n) is not None]
    for _ in range(count):
        arguments = []
        for place, kind in enumerate(function.kinds(chance.choice(counts))):
            usual = dict(enumerate(USUAL.get(name, []))).get(place) or SAMPLES[kind]
            arguments.append(chance.choice(usual))
        if arguments and chance.random() < 0.3:
            arguments[chance.randrange(len(arguments))] = chance.choice(ODD)
        found.add(f"{name}({','.join(arguments)})")
    return sorted(found)


DEPARTURES = {
    r"POWER\((0|Pool!A1),(0|Pool!A1)\)": "0^0 is #NUM!",
    r"RANK.*": "a number that is not in the list has the rank #N/A",
    r"\w+IFS?\(.*,Pool!A4.*": "an error value is a criterion like any other",
    r"\w+IFS?\(.*Pool!A3,(3|Pool!A3).*": "the criterion 3 matches the text 3",
    r"(YEAR|MONTH|DAY)\(Pool!A1\)": "day 0 is 0 January 1900",
    r"WEEKNUM\((45657|46387).*": "the last days of December are in week 53",
    r"(DAYS|TIME)\(.*\.\d.*": "fractions are cut off",
    r"(HOUR|MINUTE|SECOND|LOGNORM.DIST)\((-|0,|Pool!A1,).*": "these are #NUM!",
    r".*\(.*Pool!A3.*": "text that spells a number is one, but is neither TRUE nor FALSE",
    r"(ISEVEN|ISODD)\(Pool!A1\)": "an empty cell is 0",
    r"SUMPRODUCT\(.*Pool!G1.*": "an error counts even beside text",
    r"FIXED\(1.005.*": "the digits that are shown are rounded",
    r"BETA.INV\(Pool!A1.*": "a probability of 0 is #NUM!",
    r"YEARFRAC\(.*,Pool!A5\)": "empty text is no number",
    r".*FREQUENCY\(Pool![AF].*": "with no numbers to count, each count is 0",
    r"TRANSPOSE\(Pool!A4\)": "an error stays one",
}
"""Where LibreOffice is not Excel. DOCUMENTED holds Excel's answer to each."""


def departs(formula, ours, theirs):
    is_other_error = isinstance(ours, ErrorValue) and isinstance(theirs, ErrorValue)
    if is_other_error and re.search("Pool!(A4|G1)", formula):
        return True  # The programs differ on which of two faults they name.
    if isinstance(ours, float) and isinstance(theirs, float) and "RANK" in formula:
        return False
    is_refusal = isinstance(ours, ErrorValue) or isinstance(theirs, ErrorValue)
    return any(
        re.fullmatch(pattern, formula) and (is_refusal or "TRUE nor FALSE" not in why)
        for pattern, why in DEPARTURES.items()
    )


@needs_libreoffice
def test_every_trusted_function_agrees_with_libreoffice_on_every_kind_of_argument():
    chance, names = random.Random(1), sorted(TRUSTED.keys() - NOT_IN_LIBREOFFICE - CLOCKS)
    formulas = [call for name in names for call in calls(name, 70, chance)]
    # An array is compared whole, as one text.
    formulas = [
        f'{{TEXTJOIN(" ",0,{call})}}' if re.match("FREQUENCY|MMULT", call) else call
        for call in formulas
    ]
    tally = compared([(formula, formula) for formula in formulas], add_pool)
    assert [case for case in tally.wrong if not departs(*case)] == []
    proved = {
        name
        for formula, value in tally.agreed
        if not isinstance(value, ErrorValue)
        for name in re.findall(r"([\w.]+)\(", formula)
    }
    assert {*names} - proved == {"NA"}
    assert [case for case in tally.refused if "fault of" in case[1]] == []


@needs_libreoffice
def test_no_business_formula_is_silently_wrong():
    tally = compared(business_formulas(5000), add_ledger)
    assert tally.wrong == []
    assert len(tally.agreed) > 4800


def test_a_formula_that_is_copied_down_gives_what_it_gives_alone():
    """The engine takes a column of copies together. The last rows lie below the ledger."""
    cell, rows = re.compile(r"(Data![A-H])\d+(?![\d:])"), range(2, 42)
    formulas = [text for text, _ in business_formulas(80, seed=7) if cell.search(text)]
    copies = [cell.sub(rf"\g<1>{row}", text) for text in formulas for row in rows]
    apart = by_fill([text for copy in copies for text in (copy, "0")], add_ledger)[::2]
    assert by_fill(copies, add_ledger) == apart
    assert 0 < sum(isinstance(value, Refused) for value in apart) < len(apart) / 4


NA, VALUE, NUM, DIV, REF = map(ErrorValue, ("#N/A", "#VALUE!", "#NUM!", "#DIV/0!", "#REF!"))
DOCUMENTED = {
    # Where LibreOffice departs.
    "POWER(0,0)": NUM,
    "0^-1": DIV,
    "RANK(5,Pool!B1:B6)": NA,
    "COUNTIF(Pool!G1:G6,Pool!A4)": 1,
    "COUNTIF(Pool!A1:A5,3)": 1,
    'YEAR(Pool!A1)&"-"&MONTH(Pool!A1)&"-"&DAY(Pool!A1)': "1900-1-0",
    "WEEKNUM(DATE(2024,12,31))": 53,
    "DAYS(46112.75,46110)": 2,
    "TIME(1,2.9,0)*1440": 62,
    "HOUR(-1)": NUM,
    "LOGNORM.DIST(-1,0,1,TRUE)": NUM,
    "NOT(Pool!A3)": VALUE,
    "SMALL(Pool!B1:B6,Pool!A3)": 3,
    "ISEVEN(Pool!A1)": True,
    "TRANSPOSE(Pool!A4)": NA,
    "SUMPRODUCT(Pool!F1:F6,Pool!G1:G6)": NA,
    "FIXED(1.005)": "1.01",
    "BETA.INV(0,1,2)": NUM,
    "YEARFRAC(46023,46265,Pool!A5)": VALUE,
    "SUM(FREQUENCY(Pool!A1,Pool!B1:B6))": 0,
    # TRUE is not a number in Excel, as it is in LibreOffice.
    '(1<2)&""': "TRUE",
    "(1<2)=1": False,
    "ISNUMBER(1<2)": False,
    "SUM(1<2,2)": 3,
    "SUMPRODUCT(Pool!B1:B6>2)": 0,
    "{MIN(IF(Pool!B1:B6>2,Pool!B1:B6))}": 2.5,
    "{COUNT(Pool!B1:B6>2)}": 0,
    "{SUM(Pool!B1:B6>2)}": 0,
    '"a">9': True,
    'TRUE>"z"': True,
    # Fifteen digits.
    "0.1+0.2=0.3": True,
    "0.1+0.2>0.3": False,
    "(0.1+0.2<=0.3)&(0.3>=0.1+0.2)&(0.3<0.1+0.2)&(0.7+0.1<0.8)": "TRUETRUEFALSEFALSE",
    "(1>1)&(1>=1)&(1.00000000000001>1)&(0.999999999999999<1)": "FALSETRUETRUETRUE",
    "SUMPRODUCT(--(Pool!B1:B6*0.1=0.6/2))&SUMPRODUCT(--(0.6/2<Pool!B1:B6*0.1))": "13",
    'SUMPRODUCT(--(Pool!E1:E6>5))&SUMPRODUCT(--(Pool!E1:E6<>4*2))&SUMPRODUCT(--({"é"}="É"))': "351",
    "0.1+0.2-0.3": 0,
    "1.333+1.225-1.333-1.225": 0,
    "(0.1+0.2)-(0.3)": 0,
    "(0.1+0.2-0.3)": 2**-54,
    "SUM(0.1,0.2,-0.3)=0": True,
    "1E-13=2E-13": False,
    "MATCH(1E-13,{2E-13,1E-13},0)": 2,
    "INT((0.1+0.7)*10)": 8,
    "ROUND(1.005,2)": 1.01,
    '1/3&""': "0.333333333333333",
    # Text, empty cells and errors.
    '"é"="É"': True,
    '"1,000"+"5%"': 1000.05,
    '"2026-01-01"+1': 46024,
    'SUM("3",Pool!A3)': 3,
    'COUNT("3",1/0,Pool!A3,Pool!A4,"x",7)': 2,
    "COUNTA(1/0,Pool!A1,Pool!A5)": 2,
    "IFNA(ROUND(STDEV(Pool!G1:G6),1),7)": 7,
    'IF("true",1,2)': 1,
    "IF(FALSE,1,)": 0,
    'IF(TRUE,,1)&"x"': "x",
    'TRIM(" a  b"&UNICHAR(160)&CHAR(10))': "a b\xa0\n",
    "MATCH(4,Pool!B1:B6,0.5)": 3,
    "{SUM(IF(Pool!B1:B6>0,Pool!E1:E6))}": 11,
    "AGGREGATE(1,6,Pool!G1:G6)": 3.5,
    'SUMIF(Pool!B1:B6,">0",Pool!G1:G6)': NA,
    "PRODUCT(Pool!F1:F6)&SUMSQ(Pool!F1:F6)&MEDIAN(Pool!F1:F6,4)": "004",
    "MEDIAN(Pool!F1:F6)": NUM,
    "STDEV.P(Pool!F1:F6)": DIV,
    "INDEX(Pool!B1:B6,7)": REF,
    "COUNT(INDEX(Pool!B1:B6,7))&COUNTA(INDEX(Pool!B1:B6,7),INDEX(Pool!E1:E6,2))": "01",
    "COUNTA(Pool!E1:INDEX(Pool!E1:E6,3))&MAX(INDEX(Pool!A1:A3,3))": "20",
    "INDEX(Pool!B:B,500)": 0,
    "ROWS(Pool!B:B)": 1_048_576,
    "-2^2": 4,
    "2-(3-4)-5": -2,
    "8/(4/2)*-3": -12,
    # Functions that LibreOffice 7.4 lacks.
    'XLOOKUP("B",Pool!F1:F6,Pool!B1:B6)': 2.5,
    'XLOOKUP("b",Pool!F1:F6,Pool!B1:B6,,0,-1)': 3,
    'XLOOKUP("c*",Pool!F1:F6,Pool!B1:B6,"none")': "none",
    'XLOOKUP("c*",Pool!F1:F6,Pool!B1:B6,,2)': 8,
    "XLOOKUP(4,Pool!C1:C6,Pool!F1:F6,,-1)": "B",
    "XLOOKUP(4,Pool!C1:C6,Pool!F1:F6,,1)": "a",
    "XLOOKUP(-5,Pool!C1:C6,Pool!F1:F6,,-1)": NA,
    "SUM(XLOOKUP(8,Pool!B1:B6,Pool!C1:D6))": 48,
    "XMATCH(3,Pool!C1:C6,0,-1)": 4,
    'TEXTJOIN(" ",0,FILTER(Pool!F1:F6,Pool!C1:C6=3))': "B cat",
    'IFERROR(ROWS(FILTER(Pool!F1:F6,Pool!C1:C6=9)),"none")': "none",
    'TEXTJOIN(" ",0,UNIQUE(Pool!F1:F6))': "a B cat Cow d",
    'TEXTJOIN(" ",0,SORT(Pool!C1:C6,,-1))': "7 3 3 2.5 0 -2",
    'TEXTJOIN(" ",0,SORTBY(Pool!F1:F6,Pool!C1:C6))': "b Cow d B cat a",
    'TEXTJOIN(" ",0,SEQUENCE(2,2,10,5))': "10 15 20 25",
    "LET(_xlpm.a,2,_xlpm.b,_xlpm.a*3,_xlpm.a+_xlpm.b)": 8,
    "_xlfn.LAMBDA(_xlpm.a,_xlpm.a*2)(4)": 8,
    'HYPERLINK("#A1","Top")&COLUMN(Pool!C1)&COLUMN()': "Top31",
    "AGGREGATE(14,6,Pool!B1:B6/(Pool!C1:C6=3),1)": 8,
}
FORMS = """INDEX(Pool!B1:B6,_) INDEX(_,1,1) INDEX({1,2},_) OFFSET(Pool!B1,_,0) CHOOSE(_,1,2)
IF(_,1,2) SUM(OFFSET(Pool!B1,0,0,_)) SUM(Pool!B1:INDEX(Pool!B1:B6,_)) SUM(_) SUM(_,1/0) -_ _% _*2
_&"" _=0 _^2 IFS(_=1,1) SWITCH(_,1,2) SUBTOTAL(1,Pool!F1:F6) ROWS(INDEX(Pool!B1:C6,0,_))
SUMPRODUCT(--(Pool!B1:B6>_)) SUMPRODUCT(Pool!B1:B6*_) MAX(INDEX(Pool!B1:B6,_))
SUM(INDEX(Pool!B1:B6,_))
MAX(Pool!B1:INDEX(Pool!B1:B6,_)) SUM(TRANSPOSE(INDEX(Pool!B1:C6,_,0))) OR(OFFSET(Pool!B1,_,0))
INDEX(Pool!B1:INDEX(Pool!B1:B6,_),1) INDEX(INDEX(Pool!B1:C6,_,0),1)
COUNTA(IF(1,INDEX(Pool!B1:B6,_)))
MIN(IF(1,INDEX(Pool!B1:B6,_))) IF(INDEX(Pool!B1:B6,_),1) INDEX(Pool!B1:B6,_)*2"""
UNSURE = [
    '"1/2/2026"+0',
    '"$5"*2',
    'COUNTIF(Pool!B1:B6,">1,5")',
    '"a-b"<"ab"',
    "MATCH(2,Pool!C1:C6)",
    "MOD(1.1,0.1)",
    "(-8)^(1/3)",
    'TEXT(0.5,"# ?/?")',
    '1E+21&""',
    "IRR({-100,230,-132})",
    "COUNTBLANK(Pool!B:B)",
    'COUNTIF(Pool!F:F,"<>a")',
    'SUMPRODUCT(--(Pool!B:B=""))',
    "SUM(Pool!B1:B6*2)",
    "SUMPRODUCT(IF(Pool!B1:B6>2,1,0))",
    "{SUM(Pool!B1:B6*Pool!C1:C5)}",
    'SUMIF(Pool!B1:B6,">2",Pool!C1)',
    "INDEX(Pool!B1:B6,Pool!C5)",
    "EDATE(Pool!A1,1)",
    'LEN("😀")',
    "RAND()",
    # Excel counts an empty cell that a function has handed on, where LibreOffice may skip it.
    "{AVERAGE(IF(Pool!B1:B6>0,Pool!E1:E6))}",
    "{AND(IF(Pool!B1:B6<3,Pool!E1:E6,1))}",
    "{COUNTA(IF(Pool!B1:B6>0,Pool!E1:E6))}",
    "{COUNTA(UNIQUE(Pool!E1:E6))}",
    "COUNTIF(Pool!B1:B6,0.1*3*10)",
    '"Straße"="STRASSE"',
    'XMATCH("strasse",{"Straße"})',
    'COUNTIF(Pool!F1:F6,"a~~")',
    "EDATE(46000,TRUE)",
    "NETWORKDAYS(46023,46030,Pool!A2)",
    "EDATE(46022.999999,0)",
    "DATE(2026,1,-0.5)",
    "DATE(2000,1,40000)",
    "VLOOKUP(3,Pool!B1:C6,Pool!A4,FALSE)",
]


def test_it_gives_excels_documented_answers():
    answers = by_fill(list(DOCUMENTED), add_pool)
    assert [
        (formula, ours)
        for (formula, right), ours in zip(DOCUMENTED.items(), answers, strict=True)
        if ours
        != (pytest.approx(right, rel=1e-12, abs=0) if type(right) in (int, float) else right)
        or isinstance(ours, bool) != isinstance(right, bool)
    ] == []


def test_every_error_value_can_be_tested_for():
    """Some of the engine's errors would end the whole formula instead."""
    chance = random.Random(2)
    formulas = [
        call for name in TRUSTED if TRUSTED[name].in_place for call in calls(name, 60, chance)
    ]
    formulas += [
        form.replace("_", bad) for form in FORMS.split() for bad in (*ODD, "1/0", "-9", "99")
    ]
    tests = [f"ISERROR({f})&ISNA({f})&ISERROR(IFNA({f},0))" for f in formulas]
    answers = zip(formulas, by_fill(formulas, add_pool), by_fill(tests, add_pool), strict=True)
    untested = []
    for formula, value, tested in answers:
        is_error, is_na = isinstance(value, ErrorValue), value == NA
        right = f"{is_error}{is_na}{is_error and not is_na}".upper()
        if tested != right and not isinstance(value, Refused):
            untested.append(formula)
    assert untested == []


def test_what_is_unsure_is_refused_even_inside_iferror():
    formulas = [f"IFERROR({f},0)" if f[0] != "{" else f"{{IFERROR({f[1:-1]},0)}}" for f in UNSURE]
    answers = zip(UNSURE, by_fill(formulas, add_pool), strict=True)
    assert [(f, value) for f, value in answers if not isinstance(value, Refused)] == []


@pytest.mark.parametrize(("is_1904", "day_zero"), [(False, (1899, 12, 30)), (True, (1904, 1, 1))])
def test_dates_count_from_the_workbooks_own_day_zero(is_1904, day_zero):
    day, first = ((each - date(*day_zero)).days for each in (date(2026, 3, 9), date.today()))
    formulas = [f"YEAR({day})", "DATE(2026,3,9)", f'TEXT({day},"ddd d mmm yyyy")']
    formulas += [f"EOMONTH({day},0)", f"WEEKDAY({day},2)", '"2026-03-09"+0', "TODAY()", "NOW()"]
    *answers, today, now = by_fill(formulas, add_pool, date_1904=is_1904)
    assert answers == [2026, day, "Mon 9 Mar 2026", day + 22, 1, day]
    assert first <= today <= now < first + 2


def test_the_manual_lists_every_trusted_function():
    manual = (ROOT / "docs" / "fill.md").read_text(encoding="utf-8")
    assert TRUSTED.keys() - {*re.findall(r"[A-Z][A-Z0-9.]*", manual)} == set()
