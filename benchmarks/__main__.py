"""Run the benchmarks. Name a part, and then words that pick its cases: `search nearest`."""

import argparse

from benchmarks import book, figures, formulas, helpers, pages, scaling, search
from benchmarks.timing import print_row, race

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument(
    "part",
    nargs="?",
    choices=["formulas", "search", "helpers", "scaling", "figures", "pages", "book"],
)
parser.add_argument("words", nargs="*", help="run only cases, or chapters, with one in their name")
arguments = parser.parse_args()


def wanted(name: str) -> bool:
    return not arguments.words or any(word in name for word in arguments.words)


races = {"formulas": formulas.cases, "search": search.cases, "helpers": helpers.cases}
for part, cases in races.items():
    if arguments.part in (None, part):
        print("\n| Case | Ours | Baseline | Its time | Ratio | Target |\n" + "|---" * 6 + "|")
        for case in cases():
            if wanted(case.name):
                ours, theirs = race(case)
                print_row(case.name, ours, case.baseline_name, theirs, case.target)
for part, report in {
    "scaling": scaling.report,
    "figures": figures.report,
    "pages": pages.report,
    "book": book.report,
}.items():
    if arguments.part in (None, part):
        report(wanted)
