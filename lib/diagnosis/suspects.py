"""Crude tests that name suspect columns and rows. A reading then shows whether they matter."""

import re
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from lib._checks import Floats, Indices
from lib.diagnosis.prepare import FEW, Table, numbered
from lib.diagnosis.scoring import Sample, comparable, weighted
from lib.neighbours import Neighbours, fingerprints

STRETCHES = 5  # As in five-fold validation, four fifths of the rows are left to learn from.
LOOKOUT = 20  # The most near copies that a row can have. More are a cluster.
CLOSE = 0.5  # A copy is at most this share of the way to the next row, and to a chance neighbour.
USUAL = 0.25  # A chance neighbour is as near as the lower quartile of those in shuffled columns.
SERIAL = 0.6  # A series' squared steps are under this share of those between distant rows.
PERSON = re.compile(r"(?i)(subject|patient|participant)[\W_]?(id|no|number)?")


def _moves(X: Any, steps: Any = slice(None)) -> tuple[Indices, Indices]:
    """How often each column rises, and how often it falls, at these steps from row to row."""
    return (X[1:] > X[:-1])[steps].sum(axis=0), (X[1:] < X[:-1])[steps].sum(axis=0)


def identical_rows(table: Table, weights: Floats) -> Indices:
    """A number for each row, which rows that agree in the weighted columns share."""
    return numbered(fingerprints(weighted(table.X, weights)))


def counters(table: Table) -> Any:
    """Which columns rise or fall strictly, or number the rows in any order, repeated rows apart."""
    X = table.X[np.unique(identical_rows(table, table.weights), return_index=True)[1]]
    n = X.shape[0]
    found = np.maximum(*_moves(X)) == n - 1
    # The numbers 1 to n have a spread of 0.29 n, or somewhat more if rows have been dropped.
    maybe = np.flatnonzero((table.spread > n / 4) & (table.spread < n / 2))
    steps = np.diff(np.sort(sparse.csc_array(X[:, maybe]).toarray(), axis=0), axis=0)
    found[maybe] |= ((steps > 0) & (steps % 1 == 0)).all(axis=0)
    if _sorted_by_y(table):  # Then a day or a batch gives y away as well, although it repeats.
        found |= _sorted_in_classes(table) & (np.minimum(*_moves(X)) == 0)
    return found & table.doubted


def give_aways(table: Table) -> Any:
    """Which columns are fixed by the class, or only rise or only fall with a numerical y."""

    def follow_y(X: Any, y: Any) -> Any:
        order = np.argsort(y, kind="stable")
        X, y_moves = X[order], np.diff(y[order]) != 0
        rises, falls = _moves(X)
        fixed = (sum(_moves(X, ~y_moves)) == 0) & (rises + falls > 0)
        # By luck, the only row with some value may be the one with the largest y.
        in_step = (np.minimum(rises, falls) == 0) & (rises + falls >= min(2, y_moves.sum()))
        return fixed if table.classes else fixed & in_step

    found = follow_y(table.X, table.y)
    # Filled cells would hide a give-away. The gaps themselves can be one too.
    for name, known in table.frame.loc[:, table.frame.isna().any()].notna().items():
        rows, own = known.to_numpy(), table.names == name
        enough = rows.sum() >= FEW  # A handful of cells can follow y by luck.
        found[own] = enough and follow_y(table.X[np.ix_(rows, own)], table.y[rows])
        found[own] |= follow_y(rows[:, None], table.y)
    return found & table.doubted


def named_sources(table: Table) -> list[object]:
    """The columns whose names say that they tell where a row comes from."""
    people = [name for name in table.frame if PERSON.fullmatch(str(name))]
    return [name for name in dict.fromkeys([*table.ids, *people]) if name not in table.keep]


def other_sources(sample: Sample, close: Neighbours) -> list[object]:
    """The other columns that may tell so: any that is not measured, and a hidden ID."""
    table, hidden = sample.table, _hidden_id(sample, close)
    rest = table.frame.columns.difference([*named_sources(table), *table.keep], sort=False)
    found = [name for name in rest if name not in table.names or name in hidden]
    return [name for name in found if not _names_the_classes(table, table.frame[name])]


def _names_the_classes(table: Table, column: pd.Series) -> bool:
    """Holding out such a column's values would leave no row a neighbour of its own class."""
    known = column.notna().to_numpy()
    return bool(table.classes) and np.array_equal(numbered(column[known]), numbered(table.y[known]))


def _hidden_id(sample: Sample, close: Neighbours) -> tuple[object, ...]:
    """The measured column that acts most like a subject's number, if any does."""
    table, own = sample.table, sample.table.X[sample.rows]
    # It has many values, and yet rows often share theirs with their nearest neighbour.
    strangers = own[np.random.default_rng(0).permutation(len(sample.rows))]
    varied = ((own != strangers).mean(axis=0) > 1 - 1 / FEW) & (sample.scalings[1] > 0)
    shared = varied * (1 - (own != table.X[close.indices[:, 0]]).mean(axis=0))
    if not shared.any():
        return ()
    # So may an age. But sorting by subject also lines up rows that are alike in another column.
    is_it = np.arange(len(shared)) == shared.argmax()
    order = np.argsort(table.X @ is_it, kind="stable")
    _, alike = _runs_on(table.X[order], sample.scalings[1] * ~is_it)
    return table.names_of(is_it & alike)


def copies(sample: Sample, found: Neighbours, by_chance: Floats) -> Indices:
    """Group the rows that are far closer to each other than to the rest, and than `by_chance`.

    This is looser than the rule of `intrinsic_dimension`, where a false copy would bias the result.
    """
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


def is_sorted(sample: Sample) -> bool:
    """Whether the table is sorted by a numerical y, or it or each class by a column."""
    table, end = sample.table, len(sample.table.rows) // 10
    # A word that only the first rows use also never rises, but it sorts nothing.
    moves_midway = sum(_moves(table.X, slice(end, -end))) > 0
    by_column = ((np.minimum(*_moves(table.X)) == 0) & moves_midway) | _sorted_in_classes(table)
    by_y = not table.classes and _sorted_by_y(table)
    return bool(by_y or by_column[sample.scalings[1] > 0].any())


def _sorted_by_y(table: Table) -> bool:
    return table.y is not None and min(_moves(table.y)) == 0


def _sorted_in_classes(table: Table) -> Any:
    """Which columns go one way within the classes, often enough to set the stretches apart."""
    order = np.argsort(table.strata, kind="stable")
    rises, falls = _moves(table.X[order], np.diff(table.strata[order]) == 0)
    return (np.minimum(rises, falls) == 0) & (rises + falls >= STRETCHES)


def is_series(sample: Sample, order: Any = slice(None)) -> bool:
    """Whether the columns or y move as a series does, with the rows in this order."""
    columns, _ = _runs_on(sample.table.X[order], sample.scalings[1])
    y, _ = _runs_on(comparable(sample.table)[order, None], np.ones(1))
    return columns or y


def cuts_a_series(sample: Sample, cuts: Any) -> bool:
    """Whether the columns or y run on as a series does, at these steps between groups."""
    X = sample.table.X
    columns, one_column = _runs_on(X, sample.scalings[1], cuts)
    y, _ = _runs_on(comparable(sample.table)[:, None], np.ones(1), cuts)
    # Where a clock starts again in each group, y may just be a curve that ends as it begins.
    restarts = ((_moves(X, cuts)[1] == cuts.sum()) & (_moves(X, ~cuts)[1] == 0)).any()
    return columns or (y and (one_column or not restarts))


def _runs_on(X: Any, weights: Any, steps: Any = slice(None)) -> tuple[bool, bool]:
    """Whether the unsorted columns together take the small steps of a series, and any one does."""
    Z, unsorted = weighted(X, weights), np.minimum(*_moves(X)) > 0
    # A twentieth of the table is far along a series, but a small step in a sorted column.
    lag = max(X.shape[0] // 20, 2)
    adjacent = ((Z[1:] - Z[:-1]) ** 2)[steps].mean(axis=0)
    limit = SERIAL * ((Z[lag:] - Z[:-lag]) ** 2).mean(axis=0)
    return bool(adjacent @ unsorted < limit @ unsorted), bool((adjacent < limit).any())
