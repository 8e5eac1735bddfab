"""The error of nearest-neighbour regression at the origin, exactly and by simulation.

The N inputs are uniform in the cube [-1, 1]^d. The two targets are those of Hastie, Tibshirani and
Friedman's *Elements of Statistical Learning*: the bump ``exp(-8 |x|^2)`` of their figure 2.7, and
the cubic ``(x_1 + 1)^3 / 2`` of figure 2.8.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lib import _checks, _cube
from lib._checks import Floats, Seed, count, generator, in_blocks, number, one_count, one_number

_MOST_DIMENSIONS = 30
_MOST_POINTS = 1e12
_MOST_NOISE = 1e150


class Error(NamedTuple):
    """How an estimate varies from one training set to the next."""

    mean: Floats
    """The mean of the estimate."""
    bias: Floats
    """The mean minus the true value."""
    variance: Floats
    """The variance of the estimate."""
    mse: Floats
    """The mean squared error, ``bias**2 + variance``."""


def htf_error(d: ArrayLike, N: ArrayLike, k: ArrayLike = 1, sigma: ArrayLike = 0) -> Error:
    """Exact error of the k-nearest-neighbour estimate of the bump at the origin, where it is 1.

    The responses carry independent noise of standard deviation sigma. This adds ``sigma**2 / k``
    to the variance and the MSE; the noise of a new response at the origin is not included.
    The range is d up to 30, N up to 1e12 and k up to N. All four arguments broadcast.

    >>> error = htf_error(d=5, N=1000)
    >>> print(f"{error.bias:.3f} {error.variance:.3f} {error.mse:.3f}")
    -0.572 0.026 0.353
    """
    d, N = count("d", d, most=_MOST_DIMENSIONS), count("N", N, most=_MOST_POINTS)
    k, sigma = _neighbours(k, N), number("sigma", sigma, most=_MOST_NOISE)
    mean, bias, variance = in_blocks(_bump_error, d, N, k, size=64)
    variance = variance + sigma**2 / k
    zero = np.zeros_like(variance)
    return Error(mean + zero, bias + zero, variance, bias**2 + variance)


def cubic_error(d: ArrayLike, N: ArrayLike) -> Error:
    """Exact error of the nearest-neighbour estimate of the cubic at the origin, where it is 1/2.

    There is no noise. The range is d up to 200 and N up to 1e12. Both arguments broadcast.

    >>> error = cubic_error(d=10, N=1000)
    >>> print(f"{error.bias**2:.3f} {error.variance:.3f}")
    0.013 0.218
    """
    m2, m4, m6 = _nearest_coordinate_moments(d, N)
    # The error is (3x + 3x^2 + x^3) / 2, and the odd moments of x vanish.
    bias, mse = 1.5 * m2, (9 * m2 + 15 * m4 + m6) / 4
    return Error(0.5 + bias, bias, mse - bias**2, mse)


def nearest_squared_distance_mean(d: ArrayLike, N: ArrayLike) -> Floats:
    """Mean squared distance from the origin to the nearest of N uniform points in [-1, 1]^d.

    The range is d up to 200 and N up to 1e12. Both arguments broadcast.

    >>> nearest_squared_distance_mean(d=10, N=1000).round(3)
    np.float64(0.765)
    """
    mean: Floats = _nearest_coordinate_moments(d, N)[0] * count("d", d)
    return mean


def simulate_htf(
    d: ArrayLike, N: int, k: int = 1, sigma: float = 0, *, trials: int, rng: Seed
) -> Floats:
    """The estimates that `htf_error` describes, from training sets that are really drawn.

    The result has shape ``(*shape(d), trials)``, and the noise is normal. Trials are independent.
    Within a trial the dimensions are not: each uses the first d coordinates of the same points.
    The range is d up to 1000, N up to 1e9 and k up to N; only d may be an array. Working memory
    grows with k, but not with N or the number of trials. Time grows with all of them, so with the
    largest d, ``trials * N * d`` is at most 1e10 and ``trials * k * d`` at most 2e8.

    >>> simulate_htf([1, 5, 10], N=1000, trials=1000, rng=0).mean(axis=-1).round(1)
    array([1. , 0.4, 0. ])
    """
    sigma, rng = one_number("sigma", sigma, most=_MOST_NOISE), generator(rng)
    estimates = _simulate(lambda t, _: np.exp(-8 * t), d, N, k, trials, rng)
    if sigma:
        estimates += rng.normal(0, sigma / np.sqrt(k), estimates.shape)
    return estimates


def simulate_cubic(d: ArrayLike, N: int, *, trials: int, rng: Seed) -> Floats:
    """The estimates that `cubic_error` describes, from training sets that are really drawn.

    The shape, the range and the dependence between dimensions are those of `simulate_htf`.

    >>> simulate_cubic([1, 10], N=1000, trials=2000, rng=0).mean(axis=-1).round(1)
    array([0.5, 0.6])
    """
    return _simulate(lambda _, x: (x + 1) ** 3 / 2, d, N, 1, trials, generator(rng))


def _neighbours(k: ArrayLike, N: ArrayLike) -> Floats:
    k = count("k", k)
    if (excess := k > np.asarray(N)).any():
        k, N = (np.broadcast_to(array, excess.shape)[excess][0] for array in (k, N))
        raise ValueError(f"k must be a whole number from 1 to N = {N:.15g}, not {k:.15g}")
    return k


# The exact errors rest on one fact. Given the squared distance t of neighbour k + 1, the k nearest
# points are independent and uniform on the part of the cube where |x|^2 < t. So the moments of one
# such point are tabulated against t, and then averaged over the law of t.

_PANELS = np.array([-7, -4.5, -2.5, -1, 0.3, 1.5, 2.8, 4.2, 7])
_POINTS, _WEIGHTS = _cube.gauss_rule(15)


def _next_neighbour(d: Floats, N: Floats, k: Floats) -> tuple[Floats, Floats]:
    """Values of t, with their probabilities. Each column serves one entry of the arguments."""
    # F(t) is Beta(a, b). Its log odds are centre + s, where s has about the spread below.
    a, b = k + 1, np.maximum(N - k, 1)
    # With k = N there is no next neighbour, and the ball takes in the whole cube.
    centre = np.where(k < N, np.log(a / b), 100)
    spread = np.sqrt(1 / a + 1 / b)

    # Integrate in z, where s = 2 spread sinh(z/2) reaches far into the exponential tails.
    # The kinks at t = 1 and 2 start new panels, and squaring the points smooths them out.
    kinks = _cube.log_odds(d, np.sqrt([[1.0], [2.0]]))
    kinks = np.clip(2 * np.arcsinh((kinks - centre) / (2 * spread)), _PANELS[0], _PANELS[-1])
    edges = np.sort(np.vstack([_PANELS[:, None] + 0 * d, kinks]), axis=0)
    start, width = edges[:-1, None], np.diff(edges, axis=0)[:, None]
    z = np.concatenate(start + width * _POINTS[:, None] ** 2)
    dz = np.concatenate(width * (_POINTS * _WEIGHTS)[:, None])
    s = 2 * spread * np.sinh(z / 2)

    # The density is symmetric under swapping a with b and s with -s; the smaller cancels less.
    fewer, shift = np.minimum(a, b), np.where(a < b, s, -s)
    log_density = fewer * shift - (a + b) * np.log1p(fewer / (a + b) * np.expm1(shift))
    weights = np.exp(log_density) * np.cosh(z / 2) * dz
    return _cube.radius_at(d, centre + s) ** 2, weights / weights.sum(axis=0)


@cache
def _bump_table(d: int) -> Floats:
    """Log odds of the mean, and log variance, of the bump at one point with |x|^2 < t."""

    def slopes(t: Floats) -> Floats:
        bump, drop = np.exp(-8 * t), -np.expm1(-8 * t)
        return np.stack([8 * bump, 16 * bump**2, 16 * bump * drop])

    t = _cube.nodes(d)
    bump, drop = np.exp(-8 * t), -np.expm1(-8 * t)
    first, second, second_drop = _cube.mean_shortfall(d, slopes)
    mean, mean_drop = bump + first, drop - first
    # Near 1 the bump's moments cancel, and those of 1 - bump do not.
    variance = np.where(
        mean < 0.5, bump**2 + second - mean**2, drop**2 - second_drop - mean_drop**2
    )
    # The powers of t leave functions that are smooth at 0.
    return _cube.tabulate(np.log([mean / mean_drop * t, variance / t**2]))


def _bump_error(d: Floats, N: Floats, k: Floats) -> Floats:
    t, weights = _next_neighbour(d, N, k)
    odds, variance = np.exp(_cube.reader(_bump_table, d)(t))
    heights, drops = odds / (odds + t), t / (odds + t)
    mean, drop = (weights * heights).sum(axis=0), (weights * drops).sum(axis=0)
    # The law of total variance has no cancelling terms, even when k is 1e12.
    deviations = np.where(mean < 0.5, heights - mean, drops - drop)
    variance = (weights * (variance * t**2 / k + deviations**2)).sum(axis=0)
    return np.stack([np.where(mean < 0.5, mean, 1 - drop), -drop, variance])


@cache
def _coordinate_table(d: int) -> Floats:
    t = _cube.nodes(d)
    return _cube.tabulate(np.log(_cube.coordinate_moments(d, (2, 4, 6)) / [t, t**2, t**3]))


def _nearest_coordinate_moments(d: ArrayLike, N: ArrayLike) -> Floats:
    """Moments 2, 4 and 6 of one coordinate of the nearest point."""

    def moments(d: Floats, N: Floats) -> Floats:
        t, weights = _next_neighbour(d, N, np.ones_like(N))
        given_t = np.exp(_cube.reader(_coordinate_table, d)(t)) * [t, t**2, t**3]
        averages: Floats = (weights * given_t).sum(axis=1)
        return averages

    d, N = count("d", d, most=_cube.MOST_DIMENSIONS), count("N", N, most=_MOST_POINTS)
    return in_blocks(moments, d, N, size=64)


def _simulate(
    target: Callable[[Floats, Floats], Floats],
    d: ArrayLike,
    N: int,
    k: int,
    trials: int,
    rng: np.random.Generator,
) -> Floats:
    """The mean of target(|x|^2, x_1) over the k nearest points of each training set."""
    d, N = count("d", d, most=1000), one_count("N", N, most=1e9)
    k, trials = one_count("k", _neighbours(k, N)), one_count("trials", trials)
    _checks.limit_work("trials * N * d", d.max(initial=0) * trials * N, 1e10)
    _checks.limit_work("trials * k * d", d.max(initial=0) * trials * k, 2e8)
    dimensions = np.unique(d).astype(int)
    estimates = np.empty((len(dimensions), trials))
    if d.size:
        # Batches of about two million coordinates bound the memory, and stay in the cache.
        batch = min(2**18, 2**21 // dimensions[-1])
        points = min(N, max(batch, k))
        sets = max(1, batch // max(points, 8 * k))
        for start in range(0, trials, sets):
            size = min(sets, trials - start)
            t, x = np.empty((2, len(dimensions), size, 0))
            for drawn in range(0, N, points):
                new_t, new_x = _contenders(dimensions, size, min(points, N - drawn), k, rng)
                t, x = np.dstack([t, new_t]), np.dstack([x, new_x])
                best = t.argmin(-1, keepdims=True) if k == 1 else t.argpartition(k - 1)[..., :k]
                t, x = np.take_along_axis(t, best, -1), np.take_along_axis(x, best, -1)
            estimates[:, start : start + size] = target(t, x).mean(axis=-1)
    return estimates[np.searchsorted(dimensions, d)]


def _contenders(
    dimensions: NDArray[np.int_], sets: int, N: int, k: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Draw sets of N points, and return |x|^2 and x_1 of those that may be among the k nearest.

    Each coordinate is |x_i| = (byte + fraction) / 256. The bytes alone rule out most points, so
    only the others need their fractions, and the law is that of drawing everything.
    The axes are the dimension, the set and the point. Spare places hold an infinite |x|^2.
    """
    top = dimensions[-1]
    eight_bytes = rng.integers(2**64, size=(top, (sets * N + 7) // 8), dtype=np.uint64)
    coarse = eight_bytes.view(np.uint8)[:, : sets * N]
    chosen = np.flatnonzero(_within_reach(coarse.reshape(top, sets, N), dimensions, min(k, N)))
    coordinates = (coarse.take(chosen, axis=1) + rng.random((top, len(chosen)))) / 256
    signed = np.copysign(coordinates[0], rng.random(len(chosen)) - 0.5)
    squares = coordinates**2
    for d in range(1, top):
        squares[d] += squares[d - 1]

    sizes = np.bincount(chosen // N)  # The chosen points come set by set.
    t = _checks.padded(squares[dimensions - 1], sizes, np.inf)
    return t, np.broadcast_to(_checks.padded(signed, sizes, 0.0), t.shape)


def _within_reach(coarse: NDArray[np.uint8], dimensions: NDArray[np.int_], k: int) -> ArrayLike:
    """Which points may be among their set's k nearest in any of the dimensions, by their bytes."""
    # A byte's square fills 16 bits. Counted in this unit, the squares of all the bytes fit in 16.
    unit = 2 ** (len(coarse) - 1).bit_length()
    sums = np.zeros(coarse.shape[1:], np.uint16)
    within = np.zeros(sums.shape, bool)
    for d, column in enumerate(coarse, start=1):
        sums += np.square(column, dtype=np.uint16) // unit
        if d in dimensions:
            # NumPy partitions 32-bit numbers much faster than 16-bit ones.
            kth = sums.min(axis=1) if k == 1 else np.partition(sums.astype("i4"), k - 1)[:, k - 1]
            # How far out can the k best points truly be? Each of d squares was rounded down by
            # less than 1, and d fractions below 1 lengthen a point by less than sqrt(d / unit).
            reach = np.sqrt(kth + np.float64(d)) + np.sqrt(d / unit)
            # No sum is too large, so a point whose sum is beyond that reach cannot beat them.
            within |= sums <= np.minimum(reach**2, 2**16 - 1).astype(np.uint16)[:, None]
    return within
