"""The readings of a table, each of which removes one suspect: a column, or a grouping of rows.

If the score survives, the suspect was harmless, so the tests that name suspects can be crude.
"""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from lib._checks import Floats, Indices, listed
from lib.diagnosis.prepare import Table, numbered
from lib.diagnosis.scoring import Sample, comparable, weighted
from lib.neighbours import Neighbours, fingerprints

STRETCHES = 5  # As in five-fold validation, four fifths of the rows are left to learn from.
LOOKOUT = 20  # The most near copies that a row can have. More are a cluster.
CLOSE = 0.5  # A copy is at most this share of the way to the next row, and to a chance neighbour.
USUAL = 0.25  # A chance neighbour is as near as the lower quartile of those in shuffled columns.
SERIAL = 0.6  # A series' squared steps are under this share of those between distant rows.


class Plan(NamedTuple):
    """One reading, what it means if its score falls, and the argument that settles the matter."""

    name: str
    sample: Sample
    groups: Any
    cause: str = ""
    step: str = ""
    series: bool = False  # Whether its groups are pieces of one series.


def suspect_columns(table: Table, keep: Collection[object]) -> tuple[Any, Any]:
    """Which columns look like counters, and which give y away."""
    doubted = (table.spread > 0) & ~table.names.isin(keep)
    return doubted & _counters(table), doubted & (table.y is not None and _give_aways(table))


def without_columns(sample: Sample, counters: Any, answers: Any) -> Iterator[Plan]:
    """The table as given, and then without its suspect columns."""
    table = sample.table
    if table.groups is None:
        yield Plan("As given", sample, None)
    else:
        cuts = np.diff(table.groups) != 0
        series = table.y is not None and bool(0 < cuts.mean() < 1) and _runs_on(sample, cuts)
        yield Plan("By the groups given", sample, table.groups, series=series)
    counter = (
        "The score rests on {0}, which looks like a count of the rows.",
        "If {0} just numbers the rows, drop it. If it is a rank, or a measurement by which the "
        "table was sorted, pass keep=[{0}].",
    )
    answer = (
        "The answer can be read from {0}.",
        "Drop {0}, unless it is known before y is. If it is, pass keep=[{0}].",
    )
    for kind, columns, texts in [("counter", counters, counter), ("give-away", answers, answer)]:
        # A suspect column stays out of all later readings, so that it cannot hide a second leak.
        if columns.any() and (sample.scalings[1] * table.spread)[~columns].any():
            sample = sample._replace(scalings=sample.scalings * ~columns)
            cause, step = (text.format(listed(table.names_of(columns))) for text in texts)
            yield Plan(f"Without a {kind}", sample, table.groups, cause, step)


def held_out(sample: Sample, copies: Indices) -> list[Plan]:
    """The readings that hold rows out together, and still leave k rows to learn from."""
    table, plans = sample.table, []
    alone = f"pass groups=range({table.shape[0]})."
    for name, ids in table.ids.items():
        cause = f"Rows are predicted by others with the same {name!r}."
        step = f"If new rows will have new IDs, pass groups={name!r}. If not, {alone}"
        plans.append(Plan(f"By {name!r}", sample, ids, cause, step))

    largest = listed(table.rows[copies == np.bincount(copies).argmax()])
    cause = f"Rows are predicted by their own copies or near copies, such as rows {largest}."
    step = "If those share a source, keep one of each set in report.faults.copies, or pass the "
    step += f"sources as groups=. If they are separate cases, {alone}"
    plans.append(Plan("Copies held out", sample, copies, cause, step))

    # If the table is merely sorted, a stretch is a range of values: hard to predict, but no leak.
    series = _runs_on(sample, slice(None))
    if series or not _is_sorted(sample):
        cause = "The row order matters: rows are predicted by those next to them, as in a time "
        cause += "series or repeated measurements."
        step = "Pass groups= with each row's subject, site or period. If new rows will be mixed in "
        step += f"among these, {alone}"
        plans.append(Plan("Adjacent rows held out", sample, _stretches(table), cause, step, series))
    most = len(table.rows) - sample.k
    return [plan for plan in plans if 1 < np.bincount(plan.groups).max() <= most]


def identical_rows(table: Table, weights: Floats) -> Indices:
    """A number for each row, which rows that agree in the weighted columns share."""
    return numbered(fingerprints(weighted(table.X, weights)))


def _moves(X: Any) -> tuple[Indices, Indices]:
    """How often each column rises, and how often it falls, from one row to the next."""
    return (X[1:] > X[:-1]).sum(axis=0), (X[1:] < X[:-1]).sum(axis=0)


def _counters(table: Table) -> Any:
    """Which columns rise or fall strictly, or number the rows in any order, repeated rows apart."""
    X = table.X[np.unique(identical_rows(table, table.weights), return_index=True)[1]]
    n = X.shape[0]
    found = np.maximum(*_moves(X)) == n - 1
    # The numbers 1 to n have a spread of 0.29 n, or somewhat more if rows have been dropped.
    maybe = np.flatnonzero((table.spread > n / 4) & (table.spread < n / 2))
    steps = np.diff(np.sort(sparse.csc_array(X[:, maybe]).toarray(), axis=0), axis=0)
    found[maybe] |= ((steps > 0) & (steps % 1 == 0)).all(axis=0)
    return found


def _give_aways(table: Table) -> Any:
    """Which columns are fixed by the class, or rise and fall exactly as a numerical y does."""
    order = np.argsort(table.y, kind="stable")
    X, steps = table.X[order], np.diff(table.y[order]) != 0
    rises, falls = _moves(X)
    with_y = steps.astype(np.float32) @ (X[1:] != X[:-1])
    fixed = (with_y == rises + falls) & (with_y > 0)
    return fixed if table.classes else fixed & (np.maximum(rises, falls) == steps.sum())


def copies(sample: Sample, found: Neighbours, by_chance: Floats) -> Indices:
    """Group the rows that are far closer to each other than to the rest, and than `by_chance`."""
    table, usual = sample.table, np.quantile(by_chance, USUAL)
    n = len(table.rows)
    T = found.distances[:, : min(LOOKOUT, n // 10) + 1]  # More than a tenth is a cluster too.
    if sample.options["metric"] == "cosine":  # That distance is the square of a length.
        T, usual = np.sqrt(T), np.sqrt(usual)
    before_gap = T[:, :-1] * (T[:, :-1] < CLOSE * np.minimum(T[:, 1:], usual))
    i, place = np.nonzero(before_gap.max(axis=1, keepdims=True) >= T)
    # A graph of the sets of identical rows, in which near copies are linked.
    same = identical_rows(table, sample.scalings[1])
    ends = same[sample.rows[i]], same[found.indices[i, place]]
    groups = connected_components(sparse.coo_array((np.ones(len(i)), ends), (n, n)))[1][same]
    # Where shuffled columns give identical rows too, they are separate observations.
    innocent = np.full(n, usual == 0)
    if table.classes:  # So are rows that make up most of a tight class.
        cells = pd.DataFrame({"y": table.y, "group": groups})
        share = cells.groupby(["y", "group"]).transform("size") / np.bincount(cells.y)[cells.y]
        innocent |= share.to_numpy() > 1 / 2
    return numbered(np.where(innocent, np.nan, groups))


def _stretches(table: Table) -> Indices:
    """Cut the table, or each class, into a few runs of rows."""
    strata = pd.Series(table.y if table.classes else np.zeros(len(table.rows), int))
    runs = strata.groupby(strata)
    return np.asarray(runs.cumcount() * STRETCHES // runs.transform("size"))


def _is_sorted(sample: Sample) -> bool:
    """Whether the table is sorted by a column, or by a numerical y."""
    table = sample.table
    ordered = (np.minimum(*_moves(table.X)) == 0) & (sample.scalings[1] > 0)
    return bool(ordered.any() or (not table.classes and min(_moves(table.y)) == 0))


def _runs_on(sample: Sample, steps: Any) -> bool:
    """Whether y or the unsorted columns move as a series does, at these steps from row to row."""
    table = sample.table
    # A twentieth of the table is far along a series, but a small step in a sorted column.
    lag = max(len(table.rows) // 20, 2)
    for X, weights in (comparable(table)[:, None], np.ones(1)), (table.X, sample.scalings[1]):
        Z = weighted(X, weights * (np.minimum(*_moves(X)) > 0))
        adjacent, apart = (((Z[step:] - Z[:-step]) ** 2).sum(axis=1) for step in (1, lag))
        if adjacent[steps].mean() < SERIAL * apart.mean():
            return True
    return False
