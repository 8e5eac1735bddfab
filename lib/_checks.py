"""Handling of arguments. A check refuses with a ValueError that names the argument and range."""

import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Seed = int | np.random.SeedSequence | np.random.Generator | None


def number(
    name: str, value: ArrayLike, least: float = 0, most: float = np.inf, *, whole: bool = False
) -> Floats:
    """Return `value` as floats, once every entry is finite and between `least` and `most`."""

    def refusal(found: str) -> ValueError:
        limits = f" from {least:g} to {most:g}"
        if most == np.inf:
            limits = "" if least == -np.inf else f" of at least {least:g}"
        kind = "whole" if whole else "finite"
        return ValueError(f"{name} must be a {kind} number{limits}, not {found}")

    try:
        given = np.asarray(value)
        # NumPy would read "3" as a number, drop an imaginary part, and uncover masked entries.
        if value is None or np.ma.is_masked(value) or given.dtype.kind not in "biufO":
            raise TypeError
        floats = given.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise refusal(reprlib.repr(value)) from None
    valid = np.isfinite(floats) & (floats >= least) & (floats <= most)
    if whole:
        valid &= floats == np.floor(floats)
    if not valid.all():
        raise refusal(repr(float(floats[~valid].flat[0])).removesuffix(".0"))
    return floats


def count(name: str, value: ArrayLike, least: float = 1, most: float = np.inf) -> Floats:
    """Return whole numbers as floats, which hold a count as large as N = 1e300."""
    return number(name, value, least, most, whole=True)


def one_number(
    name: str, value: ArrayLike, least: float = 0, most: float = np.inf, *, whole: bool = False
) -> float:
    """Return a single number, for an argument that does not broadcast."""
    floats = number(name, value, least, most, whole=whole)
    if floats.ndim:
        raise ValueError(f"{name} must be a single number, not an array of shape {floats.shape}")
    return float(floats)


def one_count(name: str, value: ArrayLike, least: float = 1, most: float = np.inf) -> int:
    """Return a single whole number, for an argument that sets the shape of an array."""
    return int(one_number(name, value, least, most, whole=True))


def points(X: Any, least_rows: int) -> Any:
    """Return a table of finite numbers as an array of floats, or a CSR array if it is sparse."""
    cells = X.tocoo().data if sparse.issparse(X) else X
    cells = number("X must be a table of numbers: each cell", cells, least=-np.inf)
    X = sparse.csr_array(X, dtype=np.float64) if sparse.issparse(X) else cells
    if X.ndim != 2 or X.shape[0] < least_rows or X.shape[1] == 0:
        raise ValueError(f"X must be a table of at least {least_rows} rows, not of shape {X.shape}")
    return X


def magnitude(X: Any) -> float:
    """The largest absolute value in a dense or sparse table."""
    return float(max(X.max(), -X.min()))


def unit_for(X: Any) -> float:
    """A power of two near the largest cell. Dividing by it is exact, and keeps squares in range."""
    return float(2.0 ** (np.frexp(max(magnitude(X), 1e-300))[1] - 1))


def padded(items: NDArray[Any], sizes: Indices, spare: float) -> NDArray[Any]:
    """Deal the last axis of `items` into rows of these sizes, and fill them out with `spare`.

    >>> padded(np.array([7, 8, 9]), np.array([1, 2]), 0).tolist()
    [[7, 0], [8, 9]]
    """
    is_used = np.arange(sizes.max()) < sizes[:, None]
    table = np.full(items.shape[:-1] + is_used.shape, spare)
    table[..., is_used] = items
    return table


def listed(items: Any, most: int = 5) -> str:
    """The first few items, as text.

    >>> listed(["age", 2]), listed(range(9))
    ("'age', 2", '0, 1, 2, 3, 4 and 4 more')
    """
    words = ", ".join(repr(item) if isinstance(item, str) else str(item) for item in items[:most])
    return words + (f" and {len(items) - most:,} more" if len(items) > most else "")


def limit_work(product: str, amount: float, most: float) -> None:
    """Refuse at once a simulation that would run for minutes."""
    if amount > most:
        raise ValueError(f"{product} must be at most {most:g}, not {amount:g}; lower one of them")


def generator(rng: Seed) -> np.random.Generator:
    """A random generator from a seed, or the generator given."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(f"rng must be a seed of 0 or more, or a Generator, not {rng!r}") from None


def in_blocks(formula: Callable[..., Floats], *arguments: NDArray[Any], size: int) -> Floats:
    """Broadcast the arguments and pass them to `formula` in flat blocks, to bound its memory.

    The formula's last axis runs over the block. In the result it takes the broadcast shape.
    """
    arrays = np.broadcast_arrays(*arguments)
    starts = range(0, max(arrays[0].size, 1), size)
    blocks = [formula(*(array.flat[start : start + size] for array in arrays)) for start in starts]
    result: Floats = np.concatenate(blocks, axis=-1)
    shape: tuple[int, ...] = result.shape[:-1] + arrays[0].shape
    return result.reshape(shape)[()]
