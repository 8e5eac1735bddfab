"""Search, the measures built on it and `diagnose`, beside scikit-learn and SciPy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse, stats
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from benchmarks.timing import Case
from lib import neighbours
from lib.datasets import load
from lib.diagnosis import diagnose

SMALL_D, LARGE_D, COSINE, HAMMING = 2, 1, 1.5, 8  # The wanted ratios.


def cases() -> Iterator[Case]:
    for group in (_metrics, _awkward, _groups, _measures, _diagnose):
        yield from group(np.random.default_rng(0))


def _search(X: Any, k: int = 10, queries: Any = None, **options: Any) -> Any:
    return NearestNeighbors(n_neighbors=k, **options).fit(X).kneighbors(queries)


def _nearest(name: str, X: Any, k: int, target: float | None, **options: Any) -> Case:
    ours, theirs = (partial(search, X, k, **options) for search in (neighbours.nearest, _search))
    return Case(f"nearest, {name}, k = {k}", ours, "scikit-learn's search", theirs, target)


def _metrics(rng: np.random.Generator) -> Iterator[Case]:
    """Each table is searched for its own rows, and for half as many queries."""

    def normal(n: int, d: int) -> Any:
        return rng.normal(size=(n, d))

    tables: list[tuple[str, Callable[[int, int], Any], float, list[tuple[int, int, int]]]] = [
        ("euclidean", normal, SMALL_D, [(1500, 2, 5), (100_000, 2, 1), (40_000, 3, 10)]),
        ("euclidean", normal, SMALL_D, [(10_000, 6, 5), (5000, 10, 10)]),
        ("euclidean", normal, LARGE_D, [(400, 40, 5), (7000, 16, 10), (10_000, 48, 1)]),
        ("euclidean", normal, LARGE_D, [(4000, 300, 10), (800, 3000, 5)]),
        ("cosine", normal, COSINE, [(500, 50, 5), (5000, 384, 10)]),
        ("hamming", lambda n, d: normal(n, d) > 0, HAMMING, [(500, 64, 5), (3000, 256, 10)]),
        ("hamming", lambda n, d: rng.integers(5, size=(n, d)), HAMMING, [(4000, 40, 10)]),
    ]
    for metric, draw, target, sizes in tables:
        for n, d, k in sizes:
            X, Q = draw(n, d), draw(n // 2, d)
            name = f"{metric}, {n:,} x {d:,}" + f" of {X.dtype}" * (metric == "hamming")
            options = {} if metric == "euclidean" else {"metric": metric}
            yield _nearest(name, X, k, target, **options)
            yield _nearest(f"{name}, {len(Q):,} queries", X, k, target, queries=Q, **options)


def _awkward(rng: np.random.Generator) -> Iterator[Case]:
    unequal = rng.lognormal(size=(30_000, 12)) * 0.5 ** np.arange(12)
    yield _nearest("30,000 x 12 of unequal scales", unequal, 5, SMALL_D)
    digits = load("digits").X
    yield _nearest("digits", digits, 10, LARGE_D)
    yield _nearest("MNIST", load("MNIST").X, 10, LARGE_D)
    yield _nearest("digits, p = 1", digits, 10, None, p=1)
    words = sparse.random_array((4000, 20_000), density=0.002, format="csr", rng=rng)
    yield _nearest("sparse", words, 10, LARGE_D)
    yield _nearest("sparse, cosine", words, 10, COSINE, metric="cosine")
    # On these scikit-learn does less: it is wrong, or breaks ties by row order.
    groups = rng.normal(size=(2000, 100)) + 1e8 * rng.integers(3, size=(2000, 1))
    yield _nearest("far-apart groups", groups, 10, None)
    yield _nearest("tied bits", rng.integers(2, size=(4000, 24)).astype(float), 10, None)
    yield _nearest("tied grid", rng.integers(100, size=(20_000, 2)).astype(float), 10, None)
    yield _nearest("four rows, repeated", rng.integers(2, size=(20_000, 2)), 10, None)


def _held_out(X: Any, groups: Any) -> Any:
    return [_search(X[groups != group], 10, X[groups == group]) for group in np.unique(groups)]


def _groups(rng: np.random.Generator) -> Iterator[Case]:
    for n, d in (500, 3), (20_000, 3), (4000, 100):
        X, name = rng.normal(size=(n, d)).cumsum(axis=0), f"nearest, walk of {n:,} x {d}"
        few, many = np.arange(n) * 5 // n, np.arange(n) // 5
        ours = partial(neighbours.nearest, X, 10, groups=few)
        yield Case(f"{name}, 5 groups", ours, "a search a group", partial(_held_out, X, few), None)
        ours = partial(neighbours.nearest, X, 10, groups=many)
        yield Case(f"{name}, groups of 5", ours, "a search for 14", partial(_search, X, 14), None)


def _dimension(X: Any, **options: Any) -> Any:
    distances = _search(X, **options)[0]
    return 1 / np.log(distances[:, -1:] / distances[:, :-1]).mean()


def _hubness(X: Any, **options: Any) -> Any:
    return stats.skew(np.bincount(_search(X, **options)[1].ravel(), minlength=len(X)))


def _contrast(X: Any, **options: Any) -> Any:
    distances = pairwise_distances(X, **options)
    return np.median(distances.sum(axis=1) / (len(X) - 1) / np.partition(distances, 10)[:, 10])


def _all_three(X: Any, **options: Any) -> Any:
    return [measure(X, **options) for measure in (_contrast, _dimension, _hubness)]


def _accuracy(X: Any, y: Any, **options: Any) -> Any:
    return np.mean(KNeighborsClassifier(1, **options).fit(X, y).predict(None) == y)


def _measures(_: np.random.Generator) -> Iterator[Case]:
    for name, metric in ("digits", "cosine"), ("digits", "hamming"), ("MNIST", "euclidean"):
        X, y = load(name)
        pairs: list[tuple[Callable[..., object], Callable[..., object], tuple[Any, ...]]] = [
            (neighbours.intrinsic_dimension, _dimension, (X,)),
            (neighbours.hubness, _hubness, (X,)),
            (neighbours.relative_contrast, _contrast, (X,)),
            (neighbours.describe, _all_three, (X,)),
            (neighbours.loo_accuracy, _accuracy, (X, y)),
        ]
        for function, plain, data in pairs:
            ours, theirs = (partial(f, *data, metric=metric) for f in (function, plain))
            title = f"{function.__name__}, {name}, {metric}"
            yield Case(title, ours, "the formula on scikit-learn", theirs, None)
    X, y = load("digits")
    few = np.arange(len(X)) % 5
    grouped = partial(neighbours.loo_accuracy, X, y, k=10, groups=few)
    each = partial(_held_out, X, few)
    yield Case("loo_accuracy, digits, 5 groups", grouped, "a search a group", each, None)


def _diagnose(_: np.random.Generator) -> Iterator[Case]:
    for name, target in ("digits", None), ("MNIST", 1 / 5):
        X, y = load(name)
        one = partial(_search, X)
        yield Case(f"diagnose, {name}", partial(diagnose, X, y), "one search", one, target)
