"""Turn figures into verdicts, and verdicts into plain words with a next step."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from lib._checks import Indices, listed
from lib.diagnosis.prepare import FEW, Table
from lib.diagnosis.readings import Plan
from lib.diagnosis.report import Faults, Finding, Measures, figure
from lib.diagnosis.scoring import Sample, Scored
from lib.diagnosis.suspects import identical_rows
from lib.neighbours import Neighbours

USEFUL = "Are the neighbours useful for y?"
WEAK = 0.2  # Below this score, under 6 neighbours in 10 are right about two even classes.
SOMEWHAT_NEAR, NEAR = 1.25, 1.5  # The contrasts of 1,000 rows of noise in about 50 and 20 columns.
CLEAR = 1.1  # Shuffling moves the neighbours out by more than this in digits, MNIST and wine.
LUCK = 1e-4  # Neighbours share distances, which makes a rank test's p-value too small.
MOST = 0.9  # Columns with this share of the variance all but decide who is nearest.
FAR = 10  # So many times the usual spread or distance makes a column dominant, or a row outlying.
AMOUNTS = "If the classes are really amounts or ratings, pass target='numbers'."
UNCHECKED = (
    "The verdict is for new rows drawn like these. A table cannot show that its columns were "
    "chosen by looking at y, that rows were made up from others, or that scattered rows share a "
    "source."
)


def useful(table: Table, scores: list[tuple[Plan, Scored]], real: bool) -> Finding:
    """The answer for y, given the score under each reading and whether the first beats chance."""
    first, both = scores[0][1], "{:z.2f} raw and {:z.2f} standardised".format
    if table.classes:
        text = f"The nearest row's class is right with accuracy {both(*first.reading)}, against "
        text += f"{np.bincount(table.y).max() / len(table.y):.2f} for always guessing the "
        text += "commonest class. "
    else:
        text = f"The neighbours' mean predicts y with R² of {both(*first.reading)}, against 0 for "
        text += "always guessing the mean. "
    text += "Counting each class equally, " if table.classes else "Going by the ranks of y, "
    text += f"the score of all k neighbours is {first.reading.score:z.2f}, where 0 is chance and 1 "
    text += "is best. "
    if not real:
        text += "A constant guess or a shuffled y can do as well."
        if table.groups is not None:
            text += " With few groups, or periods of one series, even a high score can be luck."
        step = "Another distance, fewer columns or more data may do better."
        return Finding(USEFUL, "no evidence", text, AMOUNTS if _may_be_amounts(table) else step)
    for plan, scored in scores:
        if scored.falls_below(first, table.strata[plan.sample.rows], plan.series):
            text += f'But under the reading "{plan.name}" it falls to {scored.reading.score:z.2f}, '
            text += f"with {'accuracy' if table.classes else 'R²'} {both(*scored.reading)}. "
            return Finding(USEFUL, "depends", text + plan.cause, plan.step)
    text += "It beats shuffled y, and no reading below shows a fall that is large and beyond luck."
    hardest = min((scored for _, scored in scores), key=lambda scored: scored.reading.score)
    step = f"Going by the score, use the {hardest.scaling} columns, and choose k by "
    step += "cross-validation." if table.groups is None else "grouped cross-validation."
    return Finding(USEFUL, "yes" if first.reading.score >= WEAK else "weakly", text, step)


def _may_be_amounts(table: Table) -> bool:
    return len(table.classes) > 2 and pd.Index(list(table.classes)).dtype.kind in "iuf"


def near(raw: Measures, standardised: Measures, faults: Faults, k: int) -> Finding:
    """Are the neighbours near? This reads the contrast itself, not its lead over the baseline."""
    # One wide column makes any table a line, on which neighbours are always near.
    scaling, measures = ("standardised", standardised) if faults.dominant_columns else ("raw", raw)
    contrast = measures.contrast.value
    verdict = "yes" if contrast >= NEAR else "somewhat" if contrast >= SOMEWHAT_NEAR else "barely"
    text = f"With {scaling} columns the contrast is {figure(contrast)}: a row's mean distance to "
    text += f"the others, over its distance to neighbour {k}. Near does not mean useful."
    return Finding("Are the neighbours near?", verdict, text)


def structure(standardised: Measures) -> Finding:
    """Do the columns share structure? They do if shuffling each one pushes neighbours away."""
    topic, (data, shuffled) = "Do the columns share structure?", standardised.radii
    if not mannwhitneyu(data, shuffled, alternative="less").pvalue < LUCK:
        text = "Shuffling each column on its own does not clearly push the neighbours away. "
        return Finding(topic, "no evidence", text + "Independent columns can still be useful.")
    ratio = shuffled.mean() / data.mean() if data.any() else np.inf
    text = f"Shuffling each column on its own puts the neighbours {figure(ratio)} times as far "
    text += "away, after standardising. So the columns depend on each other, or rows repeat."
    return Finding(topic, "yes" if ratio > CLEAR else "weakly", text)


def faults(table: Table, counters: Any, answers: Any, copies: Indices) -> Faults:
    """The suspects by their names and row numbers, along with the columns of odd scale."""
    spread = table.spread
    share = (spread / spread.max()) ** 2
    share /= share.sum()
    # The widest columns dominate if they hold nearly all the variance, and dwarf the typical rest.
    order = np.argsort(-spread, kind="stable")[: np.count_nonzero(spread)]
    wide, rest = np.split(order, [np.searchsorted(share[order].cumsum(), MOST) + 1])
    dominant = len(rest) and spread[wide[-1]] > FAR * np.median(spread[rest])
    repeated = np.bincount(copies)[copies] > 1
    sets = pd.Series(table.rows[repeated]).groupby(copies[repeated])
    same = identical_rows(table, table.weights * ~counters)
    return Faults(
        id_columns=tuple(table.ids),
        counter_columns=table.names_of(counters),
        target_columns=table.names_of(answers),
        dominant_columns=table.names_of(wide) if dominant else (),
        duplicate_rows=0 if counters[spread > 0].all() else len(same) - len(set(same)),
        copies=tuple(tuple(rows.tolist()) for _, rows in sets),
        variance_share=pd.Series(share, table.names).groupby(level=0, sort=False).sum(),
    )


def warnings(table: Table, faults: Faults) -> Iterator[Finding]:
    """What is suspect. The advice is left to the answer for y, so that none conflicts with it."""
    for columns, topic, text in [
        (faults.counter_columns, "Counter", "The values in {} only rise, only fall, or count."),
        (faults.target_columns, "y among the columns", "The values in {} follow from y."),
        (faults.dominant_columns, "Dominant column", "Raw distances measure little but {}."),
    ]:
        if columns:
            noun = "column" if len(columns) == 1 else "columns"
            yield Finding(topic, "left in", text.format(f"{noun} {listed(columns)}"))
    if faults.id_columns:
        text = f"An ID is not a measurement: {listed(faults.id_columns)}. To use it, pass keep=."
        yield Finding("ID-like column", "not measured", text)
    if faults.duplicate_rows and faults.copies:
        text = f"Rows that repeat an earlier one: {faults.duplicate_rows:,}. The largest set of "
        text += f"copies or near copies is rows {listed(max(faults.copies, key=len))}."
        yield Finding("Duplicate rows", "left in", text)
    classes = pd.Index(list(table.classes), dtype=object)
    plain = classes.astype(str).str.normalize("NFKC").str.casefold().str.strip(" .")
    if len(alike := classes[plain.duplicated(keep=False)]):
        text = f"The classes {listed(alike)} may be spellings of the same word."
        yield Finding("Classes spelled alike", "kept apart", text)


def notes(sample: Sample, close: Neighbours) -> Iterator[Finding]:
    """How the table was read, which rows to look at, and what a table cannot show."""
    table, read = sample.table, list(sample.table.changes)
    if table.classes:
        sizes = [f"{name!r} ({size:,})" for name, size in table.classes.items()]
        more = " and others" if len(sizes) > FEW else ""
        read.append(f"y is read as {len(sizes):,} classes: {', '.join(sizes[:FEW])}{more}.")
        if _may_be_amounts(table):
            read.append(AMOUNTS)
    elif table.y is not None:
        read.append("y is read as numbers. If they stand for classes, pass target='classes'.")
    if read:
        yield Finding("How the table was read", "note", " ".join(read))
    yield Finding("Rows to look at", "note", _notable_rows(sample, close))
    if table.y is not None:
        yield Finding("What was not checked", "note", UNCHECKED)


def _notable_rows(sample: Sample, close: Neighbours) -> str:
    as_given, gaps = sample.table.rows, close.distances[:, 0]
    rows, found = as_given[sample.rows], as_given[close.indices[:, : sample.k]]
    pairs = np.sort([rows, found[:, 0]], axis=0).T[np.argsort(gaps, kind="stable")].tolist()
    closest = list(dict.fromkeys(map(tuple, pairs)))[:3]
    hubs = pd.Series(found.ravel()).value_counts().head(3)
    text = f"Counting from 0, and after standardising, the closest pairs are {listed(closest)}. "
    text += f"The biggest hubs are rows {listed(hubs.index)}, in {listed(hubs.tolist())} lists."
    far = rows[gaps > FAR * (np.median(close.distances[:, sample.k - 1]) or np.inf)]
    return text + (
        f" Outlying rows, which inflate the contrast: {listed(far)}." if len(far) else ""
    )
