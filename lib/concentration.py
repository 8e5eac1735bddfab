"""Concentration of distances: Beyer's probability, its bounds, and measures of ultrametricity.

In the functions named after Beyer, the N points have independent standard normal coordinates and
the query is the origin. D is a *squared* distance, so it is chi-square with d degrees of freedom.
The event is ``Dmax <= (1 + eps) Dmin``.
"""

from typing import Any

import numpy as np
from numpy.polynomial import chebyshev, polynomial
from numpy.typing import ArrayLike
from scipy import special
from scipy.cluster import hierarchy

from lib import _checks
from lib._checks import Floats, Seed, generator, in_blocks, limit_work, number, one_count

_MOST_DIMENSIONS = 1e6
_MOST_POINTS = 1e18
_BATCH = 2**16  # Random draws held at once, which bounds the memory.


def beyer_probability(d: ArrayLike, N: ArrayLike, eps: ArrayLike) -> Floats:
    """Exact chance that the largest of N squared distances is within 1 + eps of the smallest.

    It is the integral of ``N f(x) (F((1 + eps) x) - F(x))**(N - 1)``, where f and F are the
    chi-square density and distribution function. The range is d up to 1e6, N up to 1e18 and
    eps >= 0. All three arguments broadcast.

    >>> beyer_probability(d=[1000, 8154], N=100, eps=0.1).round(2)
    array([0.  , 0.95])
    """
    return in_blocks(_beyer_integral, *_beyer_arguments(d, N, eps), size=256)


def beyer_chebyshev_bound(d: ArrayLike, N: ArrayLike, eps: ArrayLike) -> Floats:
    """Chebyshev's lower bound on `beyer_probability`.

    The event holds if every D/d is within ``delta = eps / (2 + eps)`` of 1, so the bound is
    ``max(0, 1 - 2 / (d delta**2))**N``. The range is d and N up to 1e18, and eps >= 0.

    >>> beyer_chebyshev_bound(d=172_394, N=10, eps=0.1).round(4)
    np.float64(0.95)
    """
    d, N, eps = _beyer_arguments(d, N, eps, most_dimensions=1e18)
    delta = eps / (2 + eps)
    return _none_of(N, 2 / np.maximum(d * delta**2, 2))


def beyer_chernoff_bound(d: ArrayLike, N: ArrayLike, eps: ArrayLike) -> Floats:
    """Chernoff's lower bound on `beyer_probability`.

    It is ``max(0, 1 - h(delta) - h(-delta))**N``, where ``delta = eps / (2 + eps)`` and
    ``h(x) = ((1 + x) exp(-x))**(d/2)``. The range is d and N up to 1e18, and eps >= 0.

    >>> beyer_chernoff_bound(d=10_549, N=10, eps=0.1).round(4)
    np.float64(0.95)
    """
    d, N, eps = _beyer_arguments(d, N, eps, most_dimensions=1e18)
    # These are log(1 + delta) and log(1 - delta), although delta itself may round to 1.
    above, below = np.log1p(eps / (2 + eps)), -np.log1p(eps / 2)
    return _none_of(N, np.exp(-d / 2 * _rate(above)) + np.exp(-d / 2 * _rate(below)))


def simulate_beyer(d: ArrayLike, N: ArrayLike, eps: ArrayLike, *, trials: int, rng: Seed) -> Floats:
    """Share of simulated samples in which ``Dmax <= (1 + eps) Dmin``.

    Each trial draws the smallest and the largest of the N squared distances from their exact joint
    law, so the cost depends on neither d nor N. The range and the broadcasting are those of
    `beyer_probability`, and every entry has its own independent trials, up to 2e7 in all.

    >>> simulate_beyer(d=100, N=10, eps=0.5, trials=10_000, rng=0).round(1)
    np.float64(0.4)
    """
    arguments = _beyer_arguments(d, N, eps)
    trials, rng = one_count("trials", trials), generator(rng)
    limit_work("trials * entries", float(trials) * np.broadcast(*arguments).size, 2e7)

    def share(d: Floats, N: Floats, eps: Floats) -> Floats:
        successes = np.zeros_like(d)
        for start in range(0, trials, _BATCH):
            first, second = rng.exponential(size=(2, min(_BATCH, trials - start), len(d)))
            # Given the smallest of N uniforms, the others are uniform above it.
            # The chi-square quantile function turns the uniforms into squared distances.
            below_smallest = -np.expm1(-first / N)
            log_above_largest = -first / N + np.log(-np.expm1(-second / np.maximum(N - 1, 1)))
            smallest = np.log(special.gammaincinv(d / 2, below_smallest) / (d / 2))
            within = log_above_largest >= _log_survival(d / 2, smallest + np.log1p(eps))
            successes += (within | (N == 1)).sum(axis=0)
        return successes / trials

    return in_blocks(share, *arguments, size=max(1, _BATCH // trials))


def rho(distances: ArrayLike) -> np.float64:
    """The intrinsic dimension ``mean**2 / (2 variance)`` of two or more distances.

    The variance divides by the number of distances. If they are all equal and positive, rho is
    infinite. Pass each pair once, as ``scipy.spatial.distance.pdist`` gives them: the zeros on
    the diagonal of a square matrix would count as distances.

    >>> rho([2, 4])
    np.float64(4.5)
    """
    distances = number("distances", distances)
    if distances.size < 2 or not distances.any():
        raise ValueError("distances must hold at least 2 numbers, not all of them 0")
    scaled = distances / distances.max()
    with np.errstate(divide="ignore"):
        return np.float64(scaled.mean() ** 2 / (2 * scaled.var()))


def triangle_sides(X: Any, *, count: int, rng: Seed) -> Floats:
    """Euclidean side lengths of random triangles whose corners are three different rows of X.

    The result has shape ``(count, 3)``, with the shortest side first and the longest last.
    The triangles are drawn independently, so one may appear twice. X is a table, as for
    `sampling.shuffle_columns`. The count is at most 1e8, and count times columns at most 1e10.

    >>> triangle_sides([[0, 0], [3, 0], [0, 4]], count=1, rng=0)
    array([[3., 4., 5.]])
    """
    X, count = _checks.points(X, least_rows=3), one_count("count", count, most=1e8)
    n, rng = X.shape[0], generator(rng)
    cells = X.size / n  # A sparse table counts only those that it stores.
    limit_work("count * cells in a row", count * cells, 1e10)
    unit = _checks.unit_for(X)
    X, sides, block = X / unit, np.empty((count, 3)), _BATCH // int(cells + 1) + 1

    def lengths(i: Any, j: Any) -> Any:
        return unit * np.sqrt(((X[i] - X[j]) ** 2).sum(axis=1))

    for batch in np.split(sides, range(_BATCH, count, _BATCH)):
        # Each later corner is drawn from fewer rows, and steps over those already taken.
        a, b, c = rng.integers([[n], [n - 1], [n - 2]], size=(3, len(batch)))
        b += b >= a
        c += c >= np.minimum(a, b)
        c += c >= np.maximum(a, b)
        measured = in_blocks(lengths, np.stack([a, b, c]), np.stack([b, c, a]), size=block)
        batch[:] = np.sort(measured.T)
    return sides


def subdominant_ultrametric(distances: ArrayLike) -> Floats:
    """The largest ultrametric that nowhere exceeds the given distances.

    For each pair it is the height at which single linkage joins them. The argument and the result
    list each pair once, as ``scipy.spatial.distance.pdist`` does.

    >>> subdominant_ultrametric([3, 4, 5])
    array([3., 4., 4.])
    """
    distances = number("distances", distances)
    points = (1 + np.sqrt(1 + 8 * distances.size)) / 2
    if distances.ndim != 1 or points < 2 or points % 1:
        raise ValueError(
            "distances must list the n(n - 1)/2 pairs of 2 or more points, as pdist does, "
            f"not be an array of shape {distances.shape}"
        )
    heights: Floats = hierarchy.cophenet(hierarchy.linkage(distances, "single"))
    return heights


def rammal_index(distances: ArrayLike) -> np.float64:
    """Share of the total distance that is lost in passing to the `subdominant_ultrametric`.

    It lies from 0 to 1, and is 0 exactly when the distances are already an ultrametric.

    >>> rammal_index([3, 4, 5]).round(3)
    np.float64(0.083)
    """
    distances = number("distances", distances)
    lost = (distances - subdominant_ultrametric(distances)).sum()
    return np.float64(lost / distances.sum() if lost else 0)


def _beyer_arguments(
    d: ArrayLike, N: ArrayLike, eps: ArrayLike, most_dimensions: float = _MOST_DIMENSIONS
) -> tuple[Floats, Floats, Floats]:
    d = _checks.count("d", d, most=most_dimensions)
    return d, _checks.count("N", N, most=_MOST_POINTS), number("eps", eps)


def _none_of(N: Floats, chance: Floats) -> Floats:
    """max(0, 1 - chance)**N, even when 1 - chance rounds to 1."""
    return np.exp(special.xlog1py(N, -np.minimum(chance, 1)))  # type: ignore[no-any-return]


# Below, a = d/2 and y = log(D/d). The density of y is proportional to exp(-a _rate(y)).


def _rate(y: Floats) -> Floats:
    """exp(y) - 1 - y, by its series where those terms cancel."""
    series = y**2 * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y / 120)))
    return np.where(np.abs(y) < 2e-3, series, np.expm1(y) - y)


def _log_density(a: Floats, y: Floats) -> Floats:
    stirling = np.log(a / (2 * np.pi)) / 2 - 1 / (12 * a)
    log_peak: Floats = np.where(a > 1000, stirling, a * np.log(a) - a - special.gammaln(a))
    return log_peak - a * _rate(y)


def _log_survival(a: Floats, y: Floats) -> Floats:
    """Log of the chance of exceeding y, worked out from whichever tail is the smaller."""
    a, y = np.broadcast_arrays(a, np.minimum(y, 10))
    tail, large, low = np.empty(y.shape), a > 2000, y < 0
    for here, function in (~large & low, special.gammainc), (~large & ~low, special.gammaincc):
        tail[here] = function(a[here], a[here] * np.exp(y[here]))
    # For large a, SciPy is slow and loses digits. Temme's expansion corrects the normal tail.
    a, sign = a[large], np.where(low[large], -1, 1)
    eta = sign * np.minimum(np.sqrt(2 * _rate(y[large])), 1)
    terms = polynomial.polyval(eta, [-1 / 3, 1 / 12, -2 / 135, 1 / 864, 1 / 2835, -139 / 777600])
    terms += polynomial.polyval(eta, [-1 / 540, -1 / 288, 1 / 378]) / a
    normal = special.erfcx(np.abs(eta) * np.sqrt(a / 2)) / 2
    tail[large] = np.exp(-a * eta**2 / 2) * (normal + sign * terms / np.sqrt(2 * np.pi * a))
    return np.where(low, np.log1p(-tail), np.log(np.maximum(tail, 1e-300)))


def _log_chances(a: Floats, width: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Log chances that a point lies above y, and that it then lies below y + width."""
    above = _log_survival(a, y)
    beyond = np.minimum(_log_survival(a, y + width) - above, -1e-300)
    within = np.where(
        beyond < -1, np.log1p(-np.exp(np.minimum(beyond, -1))), np.log(-np.expm1(beyond))
    )
    # The two tails of a narrow band cancel, and Simpson's rule takes over.
    narrow = width * np.sqrt(a) < 0.003
    if narrow.any():
        a, width, y = a[narrow], width[narrow], y[:, narrow]
        f0, f1, f2 = (np.exp(_log_density(a, y + width * step)) for step in (0, 0.5, 1))
        band = np.log(width) + np.log((f0 + 4 * f1 + f2) / 6)
        within[:, narrow] = np.minimum(band - above[:, narrow], 0)
    return above, within


# The Clenshaw-Curtis rule on [-1, 1]. The last terms of the series estimate its error.
_POINTS = chebyshev.chebpts2(21)
_SERIES = np.linalg.inv(chebyshev.chebvander(_POINTS, 20))
_WEIGHTS = 2 / (1 - np.arange(0, 21, 2) ** 2) @ _SERIES[::2]
_UNDERFLOW = 1e-321  # An error this small is the rounding of the smallest floats.


def _beyer_integral(d: Floats, N: Floats, eps: Floats) -> Floats:
    """Integrate over the smallest y, halving each panel until the integrand is resolved on it."""
    a, width = d / 2, np.log1p(np.where(eps > 0, eps, 1))
    # Outside these limits the smallest y has a chance below exp(-45).
    left, right = (45 + np.log(N)) / a, 45 / a
    left, right = -left - np.sqrt(2 * left), np.log1p(right + np.sqrt(2 * right))
    # The band holds most when the density is equal at its two ends. Starting a panel there
    # ensures that a narrow peak is seen.
    best = np.maximum(-np.log(special.exprel(np.minimum(width, 700))), left)
    edges = np.sort(np.vstack([np.linspace(left, right, 5), best]), axis=0)
    start, end = edges[:-1].ravel(), edges[1:].ravel()
    entry = np.tile(np.arange(len(d)), len(edges) - 1)  # Whose integral each panel belongs to.

    success, failure = np.zeros((2, len(d)))
    while entry.size:
        middle, half, others = (start + end) / 2, (end - start) / 2, N[entry] - 1
        y = middle + half * _POINTS[:, None]
        above, within = _log_chances(a[entry], width[entry], y)
        log_smallest = np.log(N[entry]) + _log_density(a[entry], y) + others * above
        passes = half * np.exp(log_smallest + others * within)
        fails = half * np.exp(log_smallest) * -np.expm1(others * within)

        passed, failed = _WEIGHTS @ passes, _WEIGHTS @ fails
        total = success + np.bincount(entry, passed, len(d))
        rough = np.abs(_SERIES[-3:] @ passes).sum(axis=0) > 1e-8 * total[entry] + _UNDERFLOW
        success += np.bincount(entry, passed * ~rough, len(d))
        failure += np.bincount(entry, failed * ~rough, len(d))
        entry = np.tile(entry[rough], 2)
        start, end = np.append(start[rough], middle[rough]), np.append(middle[rough], end[rough])

    # Near 1, the chance of failure is known to more decimal places.
    return np.where(eps > 0, np.where(success > 0.999, 1 - failure, success), N == 1)
