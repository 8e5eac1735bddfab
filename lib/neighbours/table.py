"""Turn whatever table the reader has into finite floats, or say which column stands in the way."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lib._checks import Floats, listed, magnitude

#: An array, a list of rows, a SciPy sparse matrix, or a pandas, Polars or Arrow table.
type TableLike = Any
#: A checked table: a float64 array or CSR array. It may be the caller's own, so is never written.
type Matrix = Any

LARGEST = 1e307  # Beyond this, the difference of two cells can overflow.
NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty")


def as_frame(X: TableLike, name: str = "X") -> pd.DataFrame:
    """Any dense table as a DataFrame, with its cells as they are. A refusal calls it `name`."""
    if hasattr(type(X), "schema"):  # Polars or Arrow, whose names np.asarray would lose.
        arrays = {c: np.asarray(X[c]) for c in getattr(X, "column_names", X.columns)}
        X = pd.DataFrame({c: a if a.ndim == 1 else list(a) for c, a in arrays.items()})
    try:
        cells = X if isinstance(X, pd.DataFrame) else np.asanyarray(X)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths; make them equal") from None
    _check_shape(cells, name)
    # In an array, one column of text has turned all the numbers into text.
    is_text = isinstance(cells, np.ndarray) and cells.dtype.kind == "U"
    return pd.DataFrame(X if is_text else cells, copy=False)


def as_table(X: TableLike, name: str = "X") -> Matrix:
    """X as finite floats. A sparse table stays sparse.

    >>> as_table(pd.DataFrame({"age": [30, 40], "smokes": [True, False]}))
    array([[30.,  1.],
           [40.,  0.]])
    """
    X = X if sparse.issparse(X) or type(X) is np.ndarray else as_frame(X, name)
    _check_shape(X, name)
    names = getattr(X, "columns", np.arange(X.shape[1]))
    if sparse.issparse(X):
        if X.dtype.kind == "c":
            raise ValueError(f"{name} has complex numbers; split it into real and imaginary parts")
        table = sparse.csr_array(X, dtype=np.float64, copy=True)
        table.sum_duplicates()
    else:
        table = np.ascontiguousarray(_numbers(X, name), dtype=np.float64)
    if not magnitude(table) <= LARGEST:
        bad, cause = table != table, "missing values in column {}; fill them in, or use dropna"
        if not bad.sum():
            bad, cause = abs(table) > LARGEST, "infinite values (or beyond 1e307) in column {}"
        raise ValueError(f"{name} has " + cause.format(listed(names[np.unique(bad.nonzero()[1])])))
    return table


def _check_shape(X: TableLike, name: str) -> None:
    if 0 in X.shape:
        raise ValueError(f"{name} has too few rows or columns: its shape is {X.shape}")
    if X.ndim != 2:
        raise ValueError(
            f"{name} must be a table of rows and columns, not of shape {X.shape}; "
            f"np.stack({name}) makes one of a column of vectors, [{name}] of a single row, and "
            f"np.reshape({name}, (len({name}), -1)) of numbers or images"
        )


def _numbers(X: TableLike, name: str) -> Matrix:
    if isinstance(X, np.ndarray) and X.dtype.kind in "biuf":
        return X
    frame = pd.DataFrame(X)
    others = frame.loc[:, [dtype.kind not in "biuf" for dtype in frame.dtypes]]
    unusable = [c for c, cells in others.items() if pd.api.types.infer_dtype(cells) not in NUMBERS]
    if unusable:
        raise ValueError(
            f"{name} has text, dates, vectors or other things than real numbers in column "
            f"{listed(unusable)}; drop it, or use pd.to_numeric, pd.get_dummies or np.stack"
        )
    frame = frame.convert_dtypes() if others.size else frame  # None and pd.NA become gaps.
    return frame.to_numpy(dtype=np.float64, na_value=np.nan)


def as_column(values: Any, X: TableLike, name: str = "y", *, gaps: bool = False) -> pd.Series:
    """One value for each row of X. None may be missing, unless `gaps` are allowed.

    >>> as_column(["a", "b"], [[0], [1]], "groups").tolist()
    ['a', 'b']
    """
    n = X.shape[0] if hasattr(X, "shape") else len(X)
    if np.shape(values) not in ((n,), (n, 1)):
        raise ValueError(
            f"{name} must have one value for each of the {n} rows of X, not shape "
            f"{np.shape(values)}; pass one column, taken from the same rows as X"
        )
    if isinstance(X, pd.DataFrame) and isinstance(values, pd.Series | pd.DataFrame):
        same_rows = X.index.is_unique and X.index.isin(values.index).all()
        if same_rows and not X.index.equals(values.index):
            raise ValueError(
                f"X and {name} have the same index in a different order; pass {name}.loc[X.index] "
                f"to match rows by index, or {name}.to_numpy() to match them by position"
            )
    cells = values if hasattr(values, "iloc") else np.ma.asarray(values, dtype=object)
    column = pd.DataFrame(cells).iloc[:, 0].reset_index(drop=True)
    if not isinstance(column.dtype, np.dtype | pd.CategoricalDtype):  # Nullable, or Arrow's.
        column = column.astype(object)
    column = column.infer_objects()
    if not gaps and (missing := column.isna() | column.isin([np.inf, -np.inf])).any():
        raise ValueError(
            f"{name} has missing or infinite values, first in row {missing.argmax()}; "
            f"drop those rows from both X and {name}"
        )
    return column


def fingerprints(X: Matrix) -> Floats:
    """A random weighted sum of each row of `as_table(X)`. Identical rows have equal sums.

    >>> len(set(fingerprints(as_table([[1, 2], [2, 1], [1, 2]]))))
    2
    """
    weights = np.random.default_rng(0).normal(size=X.shape[1]) / X.shape[1]
    # Unlike a dense matrix product, einsum adds up every row in the same order.
    return np.asarray(X @ weights if sparse.issparse(X) else np.einsum("ij,j->i", X, weights))
