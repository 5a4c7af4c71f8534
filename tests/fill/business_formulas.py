"""Seeded formulas of the kind that offices write, over a synthetic ledger of bids.

The patterns are common idioms, whether or not `fill` trusts them. In a pattern, <n>, <t>, <b> and
<d> stand for any number, text, condition and date, and the other words in angle brackets for a
column or a choice. After " ~ " comes the same question for LibreOffice 7.4, where that lacks the
function or is known to differ from Excel.
"""

import random
import re

ROWS = 30
COLUMNS = ["Vendor", "Region", "Price", "Qty", "Rate", "Due", "Code", "Score"]
VENDORS = ["Acme", "Bolt Ltd", "Cirrus", "Dörr GmbH", "Ember & Co", "Fathom", "acme"]
REGIONS = ["North", "South", "East", "West"]

NUMBERS = """
<n>+<n2> | <n>-<n2> | <n>*<n2> | <n>/<n2> | (<n>-<n2>)/<n2> | <n>*(1+<rate>) | -<n> | <n>*15%
<n>*(1+<rate>)^<k> | ROUND(<n>,<places>) | ROUND(<n>*<rate>,2) | ROUNDUP(<n>,<places>)
ROUNDDOWN(<n>,<places>) | INT(<n>) | ABS(<n>) | SQRT(ABS(<n>)) | MOD(<qty>,<k>) | TRUNC(<n>,1)
CEILING(<price>,50) | FLOOR(<price>,0.05) | MROUND(<price>,5) | MAX(0,<n>-<n2>) | MIN(<n>,<n2>)
LN(<price>) | EXP(-<rate>*<k>) | POWER(<price>/100,1/<k>)-1 | LOG10(<price>) | SIGN(<n>)
IF(<b>,<n>,<n2>) | IF(<b>,<n>,IF(<b2>,<n2>,0)) | IFERROR(<n>/<n2>,0) | IFERROR(<n>,0)
IFS(<b>,<n>,<b2>,<n2>,TRUE,0) ~ IF(<b>,<n>,IF(<b2>,<n2>,0)) | CHOOSE(<k>,<n>,<n2>,3,4,5)
SWITCH(<region>,"North",1.1,"South",<rate>,0) | SUM(<Amount>) | SUM(<Amount>)/COUNT(<Amount>)
SUM(<price>,<score>,<n>) | AVERAGE(<Amount>) | MEDIAN(<Amount>) | MAX(<Amount>)-MIN(<Amount>)
COUNT(<Amount>) | COUNTA(<Vendor>) | COUNTBLANK(Data!H2:H31) | STDEV.S(<Amount>) | VAR.P(<Amount>)
LARGE(<Amount>,<k>) | SMALL(<Amount>,<k>) | PERCENTILE(<Amount>,0.9) | QUARTILE(<Amount>,3)
RANK(<price>,<Price>) | RANK.EQ(<price>,<Price>,1) | <price>/SUM(<Price>) | SUM(Jan:Mar!B<k>)
AVERAGE(Jan:Mar!B1:B5) | SUBTOTAL(9,<Amount>) ~ SUM(<Amount>)
SUBTOTAL(109,<Amount>) | SUBTOTAL(101,<Amount>)
SUBTOTAL(103,<Vendor>) | SUMIF(<Region>,<region>,<Amount>) | SUMIF(<Price>,<limit>)
SUMIF(<Vendor>,<pattern>,<Amount>) | COUNTIF(<Region>,<region>) | COUNTIF(<Amount>,<limit>)
COUNTIF(<Vendor>,<pattern>) | COUNTIF(<Rate>,"<4.5%") | COUNTIF(<Price>,">"&<qty>*100)
COUNTIFS(<Region>,<region>,<Amount>,<limit>) | AVERAGEIF(<Region>,<region>,<Amount>)
SUMIFS(<Amount>,<Region>,<region>,<Due>,">="&<d>) | SUMIFS(<Price>,<Vendor>,"<>"&<vendor>)
SUMIFS(<Price>,<Due>,">="&<d>,<Due>,"<="&EOMONTH(<d>,1)) | MAXIFS(<Price>,<Region>,<region>)
MINIFS(<Amount>,<Region>,<region>,<Qty>,">0") | AVERAGEIFS(<Price>,<Qty>,<limit>)
SUM(COUNTIF(<Region>,{"North","East"})) ~ COUNTIF(<Region>,"North")+COUNTIF(<Region>,"East")
SUMPRODUCT(<Price>,<Qty>) | SUMPRODUCT(<Price>,<Qty>)/SUM(<Qty>) | SUMPRODUCT(--(<Price>><n>))
SUMPRODUCT((<Region>=<region>)*<Price>) | SUMPRODUCT((<Region>=<region>)*(<Qty>>5),<Price>)
SUMPRODUCT((MONTH(<Due>)=<k>)*<Price>) | SUMPRODUCT(--ISNUMBER(SEARCH("e",<Vendor>)))
SUMPRODUCT(1/COUNTIF(<Region>,<Region>)) | SUMPRODUCT(LEN(<Code>)) | SUMPRODUCT(ROUND(<Price>,0))
SUMPRODUCT(--(LEFT(<Code>,1)="B")) | SUMPRODUCT(--(MOD(ROW(<Price>),2)=0),<Price>)
VLOOKUP(<vendor>,Data!$A$2:$H$31,3,FALSE) | IFERROR(VLOOKUP(<t>,Bids[],4,0),0)
VLOOKUP(<price>,Bands,2) | IFNA(VLOOKUP(<vendor>,Data!A:D,4,FALSE),-1) | MATCH(<price>,Floors,1)
HLOOKUP("Price",Data!$A$1:$H$31,<k>+1,FALSE) | INDEX(<Price>,MATCH(<vendor>,<Vendor>,0))
INDEX(Data!$A$2:$H$31,<k>,MATCH("Qty",Data!$A$1:$H$1,0)) | MATCH(MAX(<Price>),<Price>,0)
LOOKUP(<price>,Floors,Discounts) | SUM(INDEX(Data!$A$2:$H$31,0,3))
XLOOKUP(<vendor>,<Vendor>,<Price>,0) ~ IFNA(INDEX(<Price>,MATCH(<vendor>,<Vendor>,0)),0)
XLOOKUP(<price>,Floors,Discounts,,-1) ~ LOOKUP(<price>,Floors,Discounts)
XMATCH(<region>,<Region>) ~ MATCH(<region>,<Region>,0)
SUM(FILTER(<Price>,<Region>=<region>,0)) ~ SUMIF(<Region>,<region>,<Price>)
COUNTA(UNIQUE(Bids[Region])) ~ SUMPRODUCT(1/COUNTIF(Bids[Region],Bids[Region]))
INDEX(SORT(Bids[Price],1,-1),<k>) ~ LARGE(Bids[Price],<k>)
LET(_xlpm.x,<n>,_xlpm.x*_xlpm.x+1) ~ (<n>*<n>+1) | SUM(Data!$C$2:INDEX(Data!$C$2:$C$31,<k>))
SUM(OFFSET(Data!$C$2,<k>,0,3,1)) | SUM(Growing) | AGGREGATE(4,6,<Price>)
SUM(INDIRECT("Data!C2:C"&<k>+2)) | INDIRECT("Jan!B"&<k>) | MODE(<Qty>) | TRIMMEAN(<Price>,0.2)
LEN(<t>) | FIND("-",<code>) | VALUE(RIGHT(<code>,3)) | MID(<code>,3,3)*1 | <d>-<d2> | YEAR(<d>)
MONTH(<d>) | DAY(<d>) | WEEKDAY(<d>,2)
WEEKNUM(<d>) ~ (INT((<d>-DATE(YEAR(<d>),1,1)+WEEKDAY(DATE(YEAR(<d>),1,1))-1)/7)+1)
DAYS360(<d>,<d>+<qty>*9) | ISOWEEKNUM(<d>) | ROUNDUP(MONTH(<d>)/3,0)
NETWORKDAYS(<d>,<d2>) | NETWORKDAYS(<d>,<d2>,Holidays) | DATEDIF(<d>,<d>+<qty>*40,"m")
YEARFRAC(<d>,<d2>) | DAYS(<d>,<d2>) | HOUR(<d>+<rate>*9)
PMT(<rate>/12,<k>*12,-<price>) | PV(<rate>,<k>,-<price>) | FV(<rate>,<k>,-<price>,0,1)
NPV(<rate>,<Price>) | NPV(<rate>,Flows)-<price> | IRR(Flows) | XNPV(<rate>,Flows,Paydays)
XIRR(Flows,Paydays) | NPER(<rate>/12,-<price>,<price>*10) | RATE(<k>*12,-<price>,<price>*10)
IPMT(<rate>,1,<k>,<price>) | SLN(<price>,100,<k>) | CORREL(Bids[Price],Bids[Rate])
FORECAST(<k>,Bids[Price],Bids[Rate]) | NORM.DIST(<price>,2000,900,TRUE) | NORM.S.INV(<rate>)
"""
ARRAY_NUMBERS = """
MAX(IF(<Region>=<region>,<Price>)) | MEDIAN(IF(<Qty>>3,<Price>)) | SUM(<Price>*<Qty>)
SUM(IF(<Region>=<region>,<Price>*<Rate>,0)) | AVERAGE(IF(<Price>><n>,<Price>))
INDEX(<Price>,MATCH(1,(<Region>=<region>)*(<Qty>>2),0)) | MIN(ABS(<Price>-<price>))
SMALL(IF(<Region>=<region>,ROW(<Region>)),<k>) | SUM(IFERROR(<Price>/<Qty>,0))
SUM(LARGE(<Price>,{1,2,3})) | MATCH(TRUE,<Price>><price>,0) | PRODUCT(1+<Rate>)-1
"""
TEXTS = """
<t>&" "&<t2> | <t>&": "&<qty> | "Total "&ROUND(<n>,2) | "x"&<rate>*3 | CONCATENATE(<t>,"-",<qty>)
CONCAT(<t>,<t2>) | TEXTJOIN(", ",TRUE,Data!B2:B6) | UPPER(<t>) | LOWER(<t>) | PROPER(<t>)
TRIM(" "&<t>&"  x ") | LEFT(<t>,<k>) | RIGHT(<t>,<k>) | MID(<t>,2,<k>) | SUBSTITUTE(<t>," ","_")
LEFT(<code>,FIND("-",<code>)-1) | REPLACE(<t>,1,2,"**") | REPT("*",<k>) | <t>&CHAR(10)&<t2>
TEXT(<n>,<format>) | TEXT(<rate>,"0.0%") | TEXT(<d>,<calendar>) | "Q"&ROUNDUP(MONTH(<d>)/3,0)
FIXED(<price>,1) | DOLLAR(<price>,0) | IF(<b>,<t>,<t2>) | IF(<b>,"OK","check") | IF(<b>,<t>,"")
IFERROR(<t>,"") | INDEX(<Vendor>,MATCH(MIN(<Price>),<Price>,0)) | VLOOKUP(<price>,Bands,3,TRUE)
CHOOSE(WEEKDAY(<d>),"Su","Mo","Tu","We","Th","Fr","Sa") | IF(<n>>=1000,"High","Low")
LOOKUP(2,1/(all_qty>3),all_code) ~ INDEX(Data!G1:G31,SUMPRODUCT(MAX((all_qty>3)*ROW(all_qty))))
"""
CONDITIONS = """
<n>><n2> | <n><=<n2> | <n>=<n2> | <n><>0 | <t>=<t2> | <t><>"" | <region>="north" | <d>>=<d2>
AND(<b>,<b2>) | OR(<b>,<b2>) | NOT(<b>) | ISBLANK(<score>) | ISNUMBER(<score>) | ISTEXT(<score>)
ISERROR(<n>/<qty>) | ISNA(MATCH(<t>,<Vendor>,0)) | ISNUMBER(SEARCH("ltd",<t>)) | <score>>=3
COUNTIF(<Vendor>,<vendor>)>1 | ABS(<n>-<n2>)<0.01 | EXACT(<t>,<t2>) | ISEVEN(<qty>) | <score>=""
SUM(0.7,0.2,<rate>*0+0.1)=1 | ROUND(<n>,2)=<n>
"""
DATES = """
<d>+<qty> | EDATE(<d>,<k>) | EOMONTH(<d>,0) | EOMONTH(<d>,-1)+1 | DATE(YEAR(<d>),MONTH(<d>)+<k>,1)
WORKDAY(<d>,<qty>) | WORKDAY(<d>,-<k>,Holidays) | <d>-WEEKDAY(<d>,3) | MAX(<Due>) | MIN(<d>,<d2>)
DATE(2026,<k>,31) | DATEVALUE("2026-03-31")
"""
CHOICES = {
    "k": "1|2|3|4|5",
    "places": "0|1|2|2|-1|-2",
    "limit": '">1000"|"<=5"|">=2500.5"|"<>0"|">0"|7|"<>"|">1,000"',
    "pattern": '"A*"|"*Ltd"|"*r*"|"<>Acme"|"?olt*"|"dörr gmbh"',
    "format": '"0"|"0.00"|"#,##0"|"#,##0.00"|"$#,##0"|"0.00E+00"|"000000"|"#,##0;(#,##0)"|"0.0,"'
    '|"0.0""x"""|"# ?/?"',
    "calendar": '"yyyy-mm-dd"|"d mmm yyyy"|"mmmm yyyy"|"dd/mm/yy"|"dddd"|"mmm-yy"|"hh:mm"',
}
_CELLS = {name.lower(): "ABCDEFGH"[place] for place, name in enumerate(COLUMNS)}
_HOLE = re.compile(r"<([A-Za-z]+)2?>")


def _patterns(text):
    return [pattern for line in text.strip().splitlines() for pattern in line.split(" | ")]


_KINDS = dict(zip("ntbd", map(_patterns, (NUMBERS, TEXTS, CONDITIONS, DATES)), strict=True))


def add_ledger(book, seed=0):
    chance = random.Random(seed)
    rows = [
        [
            chance.choice(VENDORS),
            REGIONS[row % 4] if row < 8 else chance.choice(REGIONS),
            round(chance.uniform(20, 5000), 2),
            chance.choice([0, *range(1, 13)]),
            chance.randrange(5, 95) / 1000,
            46023 + chance.randrange(400),
            f"{chance.choice('ABC')}-{chance.randrange(1000):03}",
            chance.choice([None, None, "n/a", 1, 2, 3, 3.5, 4, 5]),
        ]
        for row in range(ROWS)
    ]
    sheet = book.add_worksheet("Data")
    headings = [{"header": name} for name in COLUMNS]
    sheet.add_table(0, 0, ROWS, 7, {"name": "Bids", "columns": headings, "data": rows})
    for row in (4, 11):
        sheet.set_row(row, options={"hidden": True})
    for month in ("Jan", "Feb", "Mar"):
        book.add_worksheet(month).write_column("B1", [chance.randrange(900) for _ in range(5)])
    terms = book.add_worksheet("Our terms")
    terms.write_column("A1", [0, 500, 1500, 4000])
    terms.write_column("B1", [0, 0.02, 0.05, 0.1])
    terms.write_column("C1", ["Small", "Medium", "Large", "Key"])
    terms.write_column("D1", [-9000, 2500, 3100, 2800, 3300])
    terms.write_column("E1", [46023, 46150, 46400, 46780, 47100])
    terms.write_column("F1", [46023, 46115, 46118, 46381])
    places = {"Bands": "$A$1:$C$4", "Floors": "$A$1:$A$4", "Discounts": "$B$1:$B$4"}
    places |= {"Flows": "$D$1:$D$5", "Paydays": "$E$1:$E$5", "Holidays": "$F$1:$F$4"}
    for name, place in places.items():
        book.define_name(name, f"='Our terms'!{place}")
    for name, letter in _CELLS.items():
        book.define_name(f"all_{name}", f"=Data!${letter}$2:${letter}${ROWS + 1}")
    book.define_name("Growing", "=OFFSET(Data!$C$2,0,0,COUNTA(Data!$A:$A)-1,1)")


def business_formulas(count, seed=0):
    """Pairs of a formula and its twin for LibreOffice."""
    chance = random.Random(seed)
    pairs = []
    for _ in range(count):
        if chance.random() < 0.05:
            pair = _filled(chance.choice(_patterns(ARRAY_NUMBERS)), 0, chance, in_array=True)
            pairs.append(tuple(f"{{{text}}}" for text in pair))
        else:
            (kind,) = chance.choices("ntbd", [65, 20, 8, 7])
            pairs.append(_filled(chance.choice(_KINDS[kind]), chance.choice([0, 1, 1, 2]), chance))
    return pairs


def _filled(pattern, depth, chance, in_array=False):
    # LibreOffice takes minutes over the million rows of a whole column.
    is_slow = in_array or "SUMPRODUCT" in pattern or "FILTER" in pattern or "NPV" in pattern
    style = chance.choice(["address", "table", "name"] + ([] if is_slow else ["column"]))
    holes = {match[0]: match[1] for match in _HOLE.finditer(pattern)}
    parts = {hole: _part(word, depth, style, chance) for hole, word in holes.items()}
    own, _, twin = pattern.partition(" ~ ")
    return tuple(
        _HOLE.sub(lambda match, side=side: parts[match[0]][side], text)
        for side, text in enumerate([own, twin or own])
    )


def _part(word, depth, style, chance):
    if word in _KINDS and (word == "b" or (depth and chance.random() < 0.7)):
        patterns = _KINDS[word] if depth else [p for p in _KINDS[word] if "<b>" not in p]
        pair = _filled(chance.choice(patterns), max(depth - 1, 0), chance)
        return tuple(f"({text})" for text in pair)
    leaves = {"n": "price price qty rate score", "t": "vendor region code", "d": "due"}
    word = chance.choice(leaves.get(word, word).split())
    word = chance.choice(["Price", "Qty", "Score"]) if word == "Amount" else word
    if word in CHOICES:
        text = chance.choice(CHOICES[word].split("|"))
    elif word.islower():
        text = f"Data!{_CELLS[word]}{chance.randrange(2, ROWS + 2)}"
    else:
        letter = _CELLS[word.lower()]
        text = {
            "address": f"Data!${letter}$2:${letter}${ROWS + 1}",
            "table": f"Bids[{word}]",
            "name": f"all_{word.lower()}",
            "column": f"Data!{letter}:{letter}",
        }[style]
    return text, text
