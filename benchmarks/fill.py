"""How many business formulas `fill` calculates, and how long it takes beside LibreOffice.

Usage: python benchmarks/fill.py [SEED]
"""

import resource
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path += [str(TESTS), str(TESTS / "fill")]


def coverage(seed):
    from business_formulas import add_ledger, business_formulas
    from differential import compared

    tally = compared(business_formulas(5000, seed), lambda book: add_ledger(book, seed))
    print(f"{len(tally.agreed)} right, {len(tally.refused)} refused, {len(tally.wrong)} wrong")
    for reason, count in Counter(reason for _, reason in tally.refused).most_common(8):
        print(f"  {count:4} {reason}")
    for case in tally.wrong:
        print("  wrong:", *case)
    return not tally.wrong


def processor_seconds(job):
    """Of the programs that it starts. Unlike the clock's, they hold on a busy computer."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    job()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def speed(folder):
    from books import edited, example_book, libreoffice

    (book := folder / "template.xlsx").write_bytes(example_book())
    # LibreOffice calculates only the formulas that have no stored value.
    (bare := folder / "bare.xlsx").write_bytes(edited(example_book(), {}))
    command = [sys.executable, "-m", "sidesxl", "fill", book, "-o", folder / "filled.xlsx"]
    command += ["--set", "attacks_per_year=3"]
    jobs = {
        "fill --set": lambda: subprocess.run(command, check=True, capture_output=True),
        "LibreOffice": lambda: libreoffice("xlsx", folder / "office", bare),
    }
    for name, job in jobs.items():
        print(f"{name}: {min(processor_seconds(job) for _ in range(2)):.1f} s of processor time")


if __name__ == "__main__":
    is_right = coverage(int(sys.argv[1]) if sys.argv[1:] else 0)
    with TemporaryDirectory() as scratch:
        speed(Path(scratch))
    sys.exit(0 if is_right else 1)
