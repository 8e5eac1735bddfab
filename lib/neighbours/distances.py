"""Distances between rows: exactly from differences, or quickly from dot products and bits."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, reduce
from itertools import product
from math import ceil
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial.distance import cdist
from threadpoolctl import ThreadpoolController

from lib._checks import Floats, Indices, in_blocks, listed, magnitude, unit_for
from lib.neighbours.table import LARGEST, Matrix, TableLike, as_frame, as_table

TIE = 1e-12  # Distances that agree this closely differ only by rounding, and count as tied.
TINY = 1e-140  # The square of a smaller number is near the end of a float's range.
EXACT = 2**53  # Beyond this, a float cannot tell one integer from the next.
FILLED = 10  # A sparse table with one cell in so many filled is searched faster as a dense one.
BLOCK = 2**20  # Distances that a thread holds at once.
CACHED = 2**16  # So many floats stay in the processor's cache.
BLAS = ThreadpoolController().select(user_api="blas")


class Space:
    """The n rows of X, then any queries, set out so that a Minkowski distance ranks them.

    Under cosine the rows are scaled to length 1. Order p = 0 counts the columns that differ.
    """

    def __init__(self, X: TableLike, metric: str, p: Any, queries: TableLike = None) -> None:
        if metric not in ("euclidean", "cosine", "hamming"):
            raise ValueError(f"metric must be 'euclidean', 'cosine' or 'hamming', not {metric!r}")
        if not (isinstance(p, Real) and float(p) > 0):
            raise ValueError(f"p must be a number above 0, or np.inf, not {p!r}")
        if p != 2 and metric != "euclidean":
            raise ValueError(f"p goes only with metric='euclidean'; leave it out for {metric!r}")
        self.metric, self.p = metric, 0.0 if metric == "hamming" else float(p)
        self.table = as_table(X)
        self.n = self.table.shape[0]
        if queries is not None:
            self.table = _with_queries(self.table, X, queries)
        # The size of a sparse table is the number of cells that it stores.
        self.sparse = np.prod(self.table.shape) > FILLED * self.table.size
        self.table = self.table if self.sparse else dense(self.table)
        self.cells = max(self.table.size // self.table.shape[0], 1)  # Stored in a typical row.
        # Rows to compare with all of X at once. A product of wide rows is fast only on many.
        self.block = max(BLOCK // max(self.n, self.cells), min(self.cells // 2, 256), 1)
        # Scaling rounds the rows, which can leave two of the same direction this far apart.
        self.blur = 1e-14 if metric == "cosine" else 0.0
        if metric == "cosine":
            lengths = _lengths(self.table, 2)
            if lengths.min() < 1 / LARGEST:
                row = lengths.argmin()
                where = f"{row} of X" if row < self.n else f"{row - self.n} of queries"
                raise ValueError(f"row {where} is all zeros, so it has no cosine; drop it")
            self.table = _scale_rows(self.table, 1 / lengths)
        elif not sparse.issparse(X) and not self.sparse and magnitude(self.table) >= EXACT:
            # Python's own integers lose no digits, so times in nanoseconds keep their differences.
            given = [X] if queries is None else [X, queries]
            exact = np.vstack([as_frame(dense(part)).astype(object) for part in given])
            # Floats subtract exactly too, in a column that is no wider than it is far from 0.
            origin = np.where(np.ptp(exact, axis=0) <= abs(exact).min(axis=0), exact[0], 0)
            self.table = (exact - origin).astype(np.float64)

    def reported(self, distances: Floats) -> Floats:
        """Distances in the reader's metric. For rows of length 1, 1 - cosine is |x - y|^2 / 2."""
        return distances**2 / 2 if self.metric == "cosine" else distances

    def tied(self, distances: Floats) -> Floats:
        """The largest distance that ties with each of these."""
        return distances * (1 + TIE) + self.blur

    def between(self, i: Indices, j: Indices) -> Floats:
        """The distances from rows i to rows j, which broadcast, from direct differences."""

        def measure(i: Indices, j: Indices) -> Floats:
            gaps = self.table[i] if self.sparse else self.table.take(i, axis=0)
            gaps -= self.table[j] if self.sparse else self.table.take(j, axis=0)
            return _lengths(gaps, self.p)

        distances = in_blocks(measure, i, j, size=CACHED // self.cells + 1)
        return np.where(distances > self.blur, distances, 0)

    def to_all(self, rows: Indices) -> NDArray[Any]:
        """The distances from `rows` to every row of X."""
        if self.p == 0 and not self.sparse:
            counts = np.zeros((len(rows), self.n), np.min_scalar_type(self.cells + 1))
            step = CACHED // self.n + 1
            for start, word in product(range(0, len(rows), step), self.bits):
                piece = slice(start, start + step)
                changes = (digit[rows[piece], None] ^ digit[: self.n] for digit in word)
                counts[piece] += np.bitwise_count(reduce(np.bitwise_or, changes))
            return counts
        if self.p in (1, np.inf) and not self.sparse:
            return np.asarray(cdist(self.table[rows], self.table[: self.n], "minkowski", p=self.p))
        return self.between(rows[:, None], np.arange(self.n))

    @cached_property
    def bits(self) -> NDArray[np.uint64]:
        """The table with its values numbered in binary. The axes are the word, digit and row.

        A word holds the same digit of 64 columns, so that one operation compares them all.
        """
        # Read as integers, floats are numbered faster. Adding 0 turns -0.0 into 0.0.
        codes, values = pd.factorize((self.table + 0.0).view(np.int64).ravel())
        codes = codes.astype(np.min_scalar_type(len(values))).reshape(self.table.shape)
        codes = np.pad(codes, [(0, 0), (0, -codes.shape[1] % 64)])
        digits = range(max(len(values) - 1, 1).bit_length())
        words = np.stack([np.packbits(codes & (1 << digit), axis=1) for digit in digits])
        return np.ascontiguousarray(words.view(np.uint64).transpose(2, 0, 1))


class Products:
    """Squared Euclidean distances as |x|^2 + |y|^2 - 2 x.y, with lengths counted in `unit`s.

    That formula is fast, but its rounding error grows with the lengths. Centring shortens them.
    """

    def __init__(self, space: Space, precision: type) -> None:
        X, n = space.table, space.n
        if space.sparse:  # Its empty columns add nothing.
            X = X[:, np.flatnonzero(np.bincount(np.append(X.indices, [0])))]
        # A few rows give a good enough centre. In a sparse table it is mostly zeros.
        centre = np.median(dense(X[:: n // 9 + 1]), axis=0, keepdims=True)
        Z = X - (sparse.csr_array(centre)[np.zeros(X.shape[0], int)] if space.sparse else centre)
        self.unit = unit_for(Z)
        Z *= 1 / self.unit
        self.rows = Z.astype(precision, copy=False)
        self.columns = self.rows[:n].T.tocsr() if space.sparse else self.rows[:n].T
        self.norms: NDArray[Any] = _power_sums(Z, 2).astype(precision)
        self.terms = np.diff(Z.indptr).max() if space.sparse else Z.shape[1]
        self.blur = space.blur / self.unit / self.unit

    def squares(self, rows: Indices) -> NDArray[Any]:
        """From `rows` to every row of X."""
        squares: NDArray[Any] = dense((-2 * self.rows[rows]) @ self.columns)
        squares += self.norms[: squares.shape[1]]
        squares += self.norms[rows, None]
        return squares

    def doubt(self, rows: Indices, squares: Floats) -> Floats:
        """The most that rounding could add to one such square and take off another."""
        floats = np.finfo(self.rows.dtype)
        # Each step of the formula can err by a share eps of |x|^2 + |y|^2.
        share = (self.terms + 8) * floats.eps + TIE
        # By the triangle inequality, that sum is at most a few times |x|^2 + |x - y|^2.
        size = self.norms[rows] + abs(squares) + floats.tiny / floats.eps
        return np.asarray(4 * share * size + self.blur)


def _with_queries(table: Matrix, X: TableLike, queries: TableLike) -> Matrix:
    more = as_table(queries, "queries")
    if more.shape[1] != table.shape[1]:
        raise ValueError(f"queries must have X's {table.shape[1]} columns, not {more.shape[1]}")
    if hasattr(X, "columns") and hasattr(queries, "columns"):
        ours, theirs = as_frame(X).columns, as_frame(queries).columns
        if not ours.equals(theirs):
            raise ValueError(
                "queries must have X's columns in X's order, but differ in column "
                f"{listed(theirs[theirs != ours])}; pass queries[X.columns]"
            )
    if sparse.issparse(table) or sparse.issparse(more):
        return sparse.vstack([sparse.csr_array(table), sparse.csr_array(more)])
    return np.vstack([table, more])


def _lengths(X: Matrix, p: float) -> Floats:
    """Each row's Minkowski length, however huge or tiny its cells."""
    if p == 0:
        return np.asarray((X != 0).sum(axis=1), dtype=np.float64)
    if p == np.inf:
        return np.ravel(dense(abs(X).max(axis=1)))
    with np.errstate(over="ignore", under="ignore"):
        sums = _power_sums(X, p)
        lengths = sums ** (1 / p)
        # Where the powers left the range of a float, measure in units of the largest cell.
        lost = np.flatnonzero((sums < TINY**2) | (sums == np.inf))
        if lost.size and magnitude(X[lost]):
            unit = _lengths(X[lost], np.inf)
            shares = _scale_rows(X[lost], 1 / np.maximum(unit, 1 / LARGEST))
            lengths[lost] = unit * np.maximum(_power_sums(shares, p), 1) ** (1 / p)
    if np.isinf(lengths).any():
        raise ValueError(f"distances of order p = {p:g} overflow; raise p, or scale X down")
    return lengths


def _power_sums(X: Matrix, p: float) -> Floats:
    if p == 2 and not sparse.issparse(X):
        return np.asarray(np.einsum("ij,ij->i", X, X))
    return np.asarray((abs(X) ** p).sum(axis=1))


def _scale_rows(X: Matrix, by: Floats) -> Matrix:
    return X.multiply(by[:, None]).tocsr() if sparse.issparse(X) else X * by[:, None]


def dense(X: Matrix) -> Any:
    """A table, or a piece of one, as an ordinary array."""
    return X.toarray() if sparse.issparse(X) else X


def in_threads(work: Callable[[Indices], Any], rows: Indices, size: int) -> list[Any]:
    """The results of `work` on at most `size` rows at a time, which bounds its memory."""
    if len(rows) <= size:
        return [work(rows)]
    # Each thread holds a block of distances, so there are at most 8.
    threads = min([8, *(library.num_threads for library in BLAS.lib_controllers)])
    blocks = np.array_split(rows, min(threads * ceil(len(rows) / threads / size), len(rows)))
    # These threads take the place of BLAS's own, which would speed up only the products.
    with BLAS.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, blocks))
