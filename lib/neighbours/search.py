"""Exact nearest neighbours: a fast method draws up a shortlist, and direct differences decide.

Ties go by a seating plan. The rows sit round a circle in random order, and each prefers the tied
row that comes soonest after it. So no row is favoured, and all methods give the same answer.
"""

from functools import partial
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from lib._checks import Floats, Indices, Seed, count, generator, one_count, padded, unit_for
from lib.neighbours.distances import TIE, TINY, Products, Space, in_threads
from lib.neighbours.table import TableLike, as_column, fingerprints

LISTED = 2**13  # Candidates that a thread lists at once. With more, a small job gets one thread.
PADDED = 2**17  # The most places in a scan's padded lists, which bounds their memory.
LONG_SUM = 5000  # Single precision is twice as fast, but too rough for sums of more terms.
DEARER = 16  # A candidate from a tree costs about as much as scanning so many rows.


class Neighbours(NamedTuple):
    """Each row's neighbours, nearest first."""

    distances: Floats
    """How far away they are, with shape ``(n, k)``."""
    indices: Indices
    """Their row numbers, with the same shape."""


def nearest(
    X: TableLike,
    k: int = 1,
    *,
    queries: TableLike = None,
    groups: ArrayLike | None = None,
    rows: ArrayLike | None = None,
    metric: str = "euclidean",
    p: float = 2,
    rng: Seed = 0,
) -> Neighbours:
    """Each row's k nearest neighbours among the other rows.

    The result has the fields `distances` and `indices`, each of shape (n, k), nearest first.
    With `queries`, a table with the columns of X, it holds the neighbours in X of each query.
    With `groups`, one label a row, a row's neighbours come from the other groups.
    With `rows`, a list of row numbers, only the neighbours of those rows are found.

    The `metric` is "euclidean", "cosine" (1 minus the cosine) or "hamming" (the count of
    differing columns). With the first, `p` makes it Minkowski's distance of that order: 1 for
    city blocks, 2 for Euclid's, ``np.inf`` for the largest gap, or any other positive number.

    Distances come from direct differences, so they stay right for data that are huge, tiny or
    far from the origin, and a copy of a row is at distance exactly 0. Distances that agree to
    twelve digits are tied. Ties are broken at random, favouring no row, and in the same way for
    the same `rng`. A sparse table is slow to search under Hamming or a `p` other than 2.

    >>> distances, indices = nearest([[1e9], [1e9 + 1], [1e9 + 3]])
    >>> distances.ravel(), indices.ravel()
    (array([1., 1., 2.]), array([1, 0, 1]))
    >>> nearest([[1, 0], [9, 9]], queries=[[1, 1]], metric="cosine").indices
    array([[1]])
    """
    if np.ndim(k) == 2:
        raise ValueError("the second argument is k; pass a table as nearest(X, k, queries=Q)")
    if queries is not None and (groups is not None or rows is not None):
        raise ValueError("queries are not rows of X; pass either queries or groups and rows")
    if np.asarray(rows).dtype == bool:
        raise ValueError("rows must hold row numbers; np.flatnonzero gives those of a mask")
    space = Space(X, metric, p, queries)
    labels = None if groups is None else pd.factorize(as_column(groups, X, "groups"))[0]
    chosen = None if rows is None else count("rows", rows, 0, space.n - 1).astype(np.intp).ravel()
    distances, indices = Search(space, k, labels, rng).run(chosen)
    return Neighbours(space.reported(distances), indices)


class Search:
    """One search, with groups numbered from 0. A method fills in what rows it can."""

    def __init__(self, space: Space, k: int, groups: Indices | None = None, rng: Seed = 0) -> None:
        n, total, k, rng = space.n, space.table.shape[0], one_count("k", k), generator(rng)
        if total > n and k > n:
            raise ValueError(f"k must be at most the {n} rows of X, not {k}")
        if total == n and k >= n:
            raise ValueError(f"too few rows: k must be below the {n} rows of X, not {k}")
        if groups is not None and k > (outside := n - np.bincount(groups).max()):
            raise ValueError(f"k is {k}, but groups leaves only {outside} rows outside its largest")
        self.space, self.n, self.k, self.grouped = space, n, k, groups is not None
        # Without groups each row is its own, which keeps it from being its own neighbour.
        self.group = (np.arange(total) if groups is None else groups).astype(np.int32)
        self.seat = np.concatenate([rng.permutation(n), rng.integers(n, size=total - n)])
        self.distances, self.indices = np.zeros((total, k)), np.zeros((total, k), dtype=np.intp)

    def run(self, rows: Indices | None = None) -> Neighbours:
        """The neighbours of these rows, or else of the queries, or else of all the rows."""
        space = self.space
        if rows is None:
            rows = np.arange(self.n if len(self.group) > self.n else 0, len(self.group))
        left = self.among_copies(rows)
        if _tree_pays(space, self.k):
            left = self.by_trees(left)
        if left.size:
            precision = np.float32 if space.cells < LONG_SUM else np.float64
            products = Products(space, precision) if space.p == 2 else None
            in_threads(partial(self.by_scan, products), left, space.block)
        return Neighbours(self.distances.take(rows, axis=0), self.indices.take(rows, axis=0))

    def keep_best(self, rows: Indices, listed: Indices, distances: Floats) -> Floats:
        """Keep the best k of each row's shortlist. Return how far a tie with the last reaches."""
        k, tied = self.k, self.space.tied
        distances[self.group[listed] == self.group[rows, None]] = np.inf
        order = distances.argsort(axis=1, kind="stable")
        distances, listed = _pick(distances, order), _pick(listed, order)
        reach = tied(distances[:, k - 1])
        rises = distances[:, 1:] > tied(distances[:, :-1])
        if not rises[:, :k].all():
            # Where there are ties, number each run of them, and sort it by the seating plan.
            some = np.flatnonzero(~rises[:, :k].all(axis=1))
            run = np.zeros(listed[some].shape, np.intp)
            run[:, 1:] = (rises[some] | (distances[some, 1:] > reach[some, None])).cumsum(axis=1)
            turn = (self.seat[listed[some]] - self.seat[rows[some], None]) % self.n
            listed[some] = _pick(listed[some], np.argsort(run * self.n + turn, axis=1))
        self.distances[rows], self.indices[rows] = distances[:, :k], listed[:, :k]
        return reach

    def among_copies(self, rows: Indices) -> Indices:
        """A row with very many copies need only look at those that sit next after it."""
        prints, width = fingerprints(self.space.table), 2 * self.k + DEARER
        ranked = np.sort(prints)
        if not (ranked[width:] == ranked[:-width]).any():  # No row has so many.
            return rows
        kind = pd.factorize(prints)[0]
        sizes = np.bincount(kind[: self.n], minlength=len(kind))
        has_many = sizes[kind[rows]] >= width
        # Line the rows of X up kind by kind, each kind in the order of its seats.
        rank = kind * self.n + self.seat
        line = np.argsort(rank[: self.n])
        place, starts = np.searchsorted(rank[line], rank), sizes.cumsum() - sizes

        def unsettled(block: Indices) -> Indices:
            start, size = starts[kind[block], None], sizes[kind[block], None]
            # Walk on from each row's own place, and go round at the end of its kind.
            listed = line[start + (place[block, None] - start + np.arange(width)) % size]
            reach = self.keep_best(block, listed, self.space.between(block[:, None], listed))
            return block[reach > 0]

        left = in_threads(unsettled, rows[has_many], LISTED // width + 1)
        return np.concatenate([rows[~has_many], *left])

    def by_trees(self, rows: Indices) -> Indices:
        """List by a k-d tree, and return the rows for which even a long list was too short."""
        space, unit = self.space, unit_for(self.space.table)
        points = space.table / unit
        # The tree works in the closest order that it is quick at and that never overestimates.
        p = 1 if space.p <= 1 else 2 if space.p <= 2 else np.inf
        # It squares the gaps, which loses tiny ones, and it knows nothing of a blur.
        tiny = space.table[abs(points) < TINY / TIE].any()
        exact = p == space.p and not tiny and not space.blur

        def unsettled(tree: Any, pool: Indices, width: int, block: Indices) -> Indices:
            bounds, found = tree.query(points.take(block, axis=0), width, p=p)
            distances = bounds * unit if exact else space.between(block[:, None], pool[found])
            reach = self.keep_best(block, pool[found], distances)
            # The list is long enough if it ends clearly beyond every tie.
            return np.asarray(block[space.tied(reach) >= (bounds[:, -1] - TINY) * unit])

        # In this order, one query finds in the cache much of what the last left there.
        rows = rows[np.argsort(points[rows, 0])]
        # A large group would fill its own lists, so it gets a tree without it. The rest share one.
        is_large = np.bincount(self.group) > 2 * isqrt(self.n)
        barred = np.where(is_large[self.group[rows]], self.group[rows], -1)
        left = [rows[:0]]
        for group in pd.unique(barred):
            pool, own = np.flatnonzero(self.group[: self.n] != group), rows[barred == group]
            tree = cKDTree(points.take(pool, axis=0), 32, compact_nodes=False, balanced_tree=False)
            width = self.k + 1 + (len(self.group) == self.n)  # A row of X also finds itself.
            while own.size and width <= len(pool) / DEARER:
                work = partial(unsettled, tree, pool, width)
                own, width = np.concatenate(in_threads(work, own, LISTED // width + 1)), 4 * width
            left.append(own)
        return np.concatenate(left)

    def by_scan(self, products: Products | None, rows: Indices) -> None:
        """Pass over all of X, and list every row that could be among the k nearest."""
        space = self.space
        values = products.squares(rows) if products else space.to_all(rows)
        if self.grouped:
            values[self.group[rows, None] == self.group[: self.n]] = values.max() + 1
        kth = _bound(values, self.k + 1)  # The row itself may be one of these.
        limit = kth + products.doubt(rows, kth) if products else space.tied(space.tied(kth))
        places = np.flatnonzero(values <= limit.astype(values.dtype)[:, None])
        # Lists are padded to one length, so a list with very many ties is cut out and goes alone.
        edges = places.searchsorted(self.n * np.arange(len(rows) + 1))
        long = np.flatnonzero(np.diff(edges) > PADDED / len(rows))
        for piece in filter(len, np.split(places, np.union1d(edges[long], edges[long + 1]))):
            i, j = np.divmod(piece, self.n)
            found = space.between(rows[i], j) if products else values[i, j]
            own, sizes = rows[i[0] : i[-1] + 1], np.bincount(i - i[0])
            self.keep_best(own, padded(j, sizes, 0), padded(found, sizes, np.inf))


def _tree_pays(space: Space, k: int) -> bool:
    """Whether a k-d tree would skip enough rows to beat a scan. The limits were measured."""
    n, d = space.n, space.cells
    if space.sparse or space.p == 0 or d > 20:
        return False
    if d <= 3 or n < 1000:
        return d <= 3
    # A tree looks at about those rows that lie within twice the radius of the leaves it needs.
    points = space.table[:n] / unit_for(space.table)
    probes = cdist(points[:: n // 8], points)
    radius = _bound(probes, k + 16)[:, None]
    return bool(np.mean(probes <= 2 * radius) < (min(0.25, 7 / d**2) if space.p == 2 else 0.5))


def _bound(values: NDArray[Any], k: int) -> NDArray[Any]:
    """For each row, a value that at least k of its values do not exceed, and not many more."""
    # Deal the row into piles. Their minima are far cheaper to find than a partition of it all.
    k = min(k, values.shape[1])
    depth = isqrt(values.shape[1] // k)
    piles = values.shape[1] // depth
    minima = values[:, : depth * piles].reshape(-1, depth, piles).min(axis=1)
    minima = minima.astype(np.result_type(minima, np.float32))  # Bytes are slow to partition.
    return np.asarray(np.partition(minima, k - 1)[:, k - 1])


def _pick(values: NDArray[Any], columns: Indices) -> NDArray[Any]:
    """`np.take_along_axis(values, columns, axis=1)`, three times faster."""
    return np.asarray(values.take(columns + values.shape[1] * np.arange(len(values))[:, None]))
