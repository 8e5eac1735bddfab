"""Numbers that describe a table's neighbours. `metric`, `p` and `groups` are as in `nearest`."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lib._checks import Floats, Indices, count, one_count
from lib.neighbours.distances import TIE, Products, Space, in_threads
from lib.neighbours.search import Neighbours, Search, nearest
from lib.neighbours.table import TableLike, as_column

LOOKOUT = 20  # The largest group of near copies. A larger one is taken for a real cluster.
FEW, FEW_GAP, MANY_GAP = 10, 4, 100  # More than a few near copies must show a wider gap.
LUCK = 0.2  # A gap that a share s of the rows show counts if its chance is below LUCK * s^2.
SPREAD = 3  # Near copies lie up to so many times their usual distance apart.


class Description(NamedTuple):
    """A table's neighbours, and three measures of them."""

    neighbours: Neighbours
    """As from `nearest`."""
    contrast: float
    """As from `relative_contrast`."""
    dimension: float
    """As from `intrinsic_dimension`, or NaN with fewer than 3 distinct rows."""
    hubness: float
    """As from `hubness`."""


def describe(X: TableLike, *, k: int = 10, metric: str = "euclidean", p: float = 2) -> Description:
    """The k nearest neighbours, the contrast, the dimension and the hubness, from one search.

    >>> describe(np.eye(30)).hubness
    0.0
    """
    space, k = Space(X, metric, p), one_count("k", k, least=2)
    wide = Search(space, max(k, _lookout(space.n))).run()
    found = Neighbours(space.reported(wide.distances[:, :k]), wide.indices[:, :k])
    contrast = _contrast(space, wide.distances[:, k - 1])
    return Description(found, contrast, _dimension(space, wide, k), _skew(found))


def relative_contrast(
    X: TableLike, *, k: int = 10, metric: str = "euclidean", p: float = 2
) -> float:
    """How many times farther a typical row is than the k-th neighbour.

    For each row, its mean distance to the other rows is divided by its distance to its k-th
    neighbour, and the result is the median of these ratios. Near 1, the neighbours are hardly
    nearer than anything else. It grows with the number of rows, and is infinite if most rows
    have k exact copies.

    >>> round(relative_contrast([[0], [1], [3]], k=1), 6)
    1.5
    """
    space = Space(X, metric, p)
    return _contrast(space, Search(space, k).run().distances[:, -1])


def _contrast(space: Space, radii: Floats) -> float:
    products = Products(space, np.float64) if space.p == 2 else None

    def means(rows: Indices) -> Floats:
        D = np.sqrt(abs(products.squares(rows))) * products.unit if products else space.to_all(rows)
        return np.asarray((space.reported(D) / (space.n - 1)).sum(axis=1))

    mean = np.concatenate(in_threads(means, np.arange(space.n), space.block))
    kth = space.reported(radii)
    with np.errstate(over="ignore"):
        among_copies = np.where(mean > space.blur**2, np.inf, 1.0)
        ratios = np.divide(mean, kth, out=among_copies, where=kth > 0)
    return float(np.median(ratios))


def intrinsic_dimension(
    X: TableLike, *, k: int = 10, metric: str = "euclidean", p: float = 2
) -> float:
    """The dimension that the data appear to have, at the scale of k neighbours.

    This is Levina and Bickel's estimate, pooled as MacKay and Ghahramani suggest. With ``T[j]``
    a row's distance to its j-th neighbour, it is 1 over the mean of ``log(T[k] / T[j])``, taken
    over all rows and all j < k. A small k sees the noise and a large k the overall shape. High
    dimensions are underestimated: 50 reads about 30. Cosine distance is the square of a length,
    so its root is used.

    Repeats would drag the estimate towards 0, so each set of copies counts as one row. So does
    each group of near copies: up to 10 rows that are four times closer to each other than to
    the next row, or up to 20 that are a hundred times closer, provided that chance does not
    explain the gap. If k rows or fewer are left, k is lowered to fit.

    Ties would push it towards infinity, so where ``T[k]`` equals ``T[k - 1]`` for most rows, it
    is capped at the dimension that so many rows and columns can span.

    >>> square = np.random.default_rng(0).random((500, 2))
    >>> round(intrinsic_dimension(square)), round(intrinsic_dimension(square.repeat(3, axis=0)))
    (2, 2)
    """
    space, k = Space(X, metric, p), one_count("k", k, least=2)
    dimension = _dimension(space, Search(space, max(k, _lookout(space.n))).run(), k)
    if np.isnan(dimension):
        raise ValueError("X has too few distinct rows; give it at least 3")
    return dimension


def _lookout(n: int) -> int:
    """How many neighbours to inspect for copies. Among few rows, more would span clusters."""
    return min(LOOKOUT, n // 4)


def _dimension(space: Space, found: Neighbours, k: int) -> float:
    T = found.distances
    # Exact copies go first, as they hide the gaps that give near copies away.
    radius = 0 if (T == 0).any() else _copy_radius(T[:, : _lookout(space.n)])
    repeat = ((radius >= T) & (found.indices < np.arange(space.n)[:, None])).any(axis=1)
    if repeat.any():
        if np.count_nonzero(~repeat) < 3:
            return np.nan
        rest = Space(space.table[~repeat], space.metric, space.p or 2)
        return _dimension(rest, Search(rest, min(T.shape[1], rest.n - 1)).run(), k)
    log_ratios = np.log(T[:, :k][:, -1:]) - np.log(T[:, :k][:, :-1])
    inverse = log_ratios.mean()
    if np.median(log_ratios[:, -1]) <= TIE:
        inverse = max(inverse, 1 / min(space.table.shape[1], space.n - 1))
    return float(1 / inverse)


def _copy_radius(T: Floats) -> Floats | float:
    """Each row's distance to its last near copy, or 0, from the distances T to its neighbours."""
    n, K = T.shape
    if K < 2:
        return 0
    # The outer neighbours are seldom copies, so they give a rough dimension m, of at least 1.
    growth = np.median(np.log(T[:, -1]) - np.log(T[:, K // 2 - 1]))
    m = max(np.log(K / (K // 2)) / max(growth, TIE), 1)
    j, ratio = np.arange(1, K), T[:, :-1] / T[:, 1:]
    gap = ratio < 1 / np.where(j < FEW, FEW_GAP, MANY_GAP)
    # In smooth data, T[j] / T[j + 1] falls below c with probability c^(j m).
    chance = np.where(gap, ratio ** (j * m), 1)
    # By luck, a share s of the rows have gaps with a chance below s. Copies must do far better.
    ranked, share = np.sort(chance.min(axis=1)), np.arange(1, n + 1) / n
    limit = ranked[ranked <= LUCK * share**2].max(initial=0)
    radius = (T[:, :-1] * (chance <= limit)).max(axis=1, keepdims=True)
    # The copies found tell how close copies lie, which finds those that show no clear gap.
    usual = np.median(radius[radius > 0]) if radius.any() else 0
    return np.asarray(np.maximum(radius, np.minimum(SPREAD * usual, T[:, -1:] / SPREAD)))


def hubness(X: TableLike, *, k: int = 10, metric: str = "euclidean", p: float = 2) -> float:
    """How unevenly the rows are chosen as neighbours.

    Count how often each row is among the k nearest neighbours of another; the result is the
    skewness of these counts. Near 0 there are no hubs. Above 2 or so, a few rows turn up in
    very many lists. It varies a good deal from sample to sample.

    >>> hubness(np.eye(50))
    0.0
    """
    return _skew(nearest(X, k, metric=metric, p=p))


def _skew(found: Neighbours) -> float:
    n, k = found.indices.shape
    excess = np.bincount(found.indices.ravel(), minlength=n) - float(k)
    return float(np.mean(excess**3) / np.mean(excess**2) ** 1.5) if excess.any() else 0.0


def loo_accuracy(
    X: TableLike,
    y: ArrayLike,
    *,
    k: int = 1,
    groups: ArrayLike | None = None,
    metric: str = "euclidean",
    p: float = 2,
) -> float:
    """The share of rows whose class `y` wins the vote of their k nearest other rows.

    This is leave-one-out accuracy, or with `groups` leave-one-group-out. A tied vote goes to the
    class with the nearest voter. Copies of a row vote too, and so flatter the result; `diagnose`
    looks out for that.

    >>> loo_accuracy([[0], [1], [5], [7]], ["a", "a", "b", "a"])
    0.5
    """
    column = as_column(y, X)
    labels, classes = pd.factorize(column)
    if column.dtype.kind == "f" and (column % 1).any() and 2 * len(classes) > len(column):
        raise ValueError("y holds measurements, not classes; `diagnose` can score those")
    votes = labels[nearest(X, k, groups=groups, metric=metric, p=p).indices]
    # Number each pair of a row and a class, so that one count tallies all the rows' votes.
    rows = np.arange(len(votes))
    pairs = pd.factorize((rows[:, None] * len(classes) + votes).ravel())[0]
    tally = np.bincount(pairs)[pairs].reshape(votes.shape)
    return float(np.mean(votes[rows, tally.argmax(axis=1)] == labels))


def recall(found: ArrayLike, truth: ArrayLike) -> float:
    """The share of the true neighbours that were found, in any order.

    Both hold row numbers, as `Neighbours.indices` does, with one row for each query. `found` may
    list more or fewer than `truth`, with -1 for a place left empty.

    >>> recall([[1, 2], [0, 3]], truth=[[2, 1], [0, 2]])
    0.75
    """
    if isinstance(found, Neighbours) or isinstance(truth, Neighbours):
        raise ValueError("recall compares row numbers; pass the `indices` of each search")
    found, truth = count("found", found, least=-1), count("truth", truth, least=0)
    if found.ndim != 2 or truth.ndim != 2 or len(found) != len(truth) or not truth.size:
        shapes = f"{found.shape} and {truth.shape}"
        raise ValueError(f"found and truth must each have one row a query, not shapes {shapes}")
    # Moving each query's row numbers to a range of their own lets one call look them all up.
    offsets = np.arange(len(truth))[:, None] * (max(found.max(initial=0), truth.max()) + 2)
    return float(np.isin(truth + offsets, found + offsets).mean())
