"""Turn a table as `pd.read_csv` gives it into numbers, and keep a record of each change."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from lib._checks import Floats, Indices, listed, unit_for
from lib.neighbours import as_column, as_frame, as_table

FEW = 20  # Up to so many values are categories. More are usually names, dates or amounts.
STRAYS = 3  # Numbers with more kinds of text than this among them are codes, such as tickets.
#: Such as id, patient_id or userId, or the row labels that `to_csv` saves by default.
ID_NAME = re.compile(r"(?i:(^|[\W_])(uu)?id($|[\W_]))|[a-z]I[dD]$|^Unnamed: 0$")
#: A number that pandas cannot read, such as 1,268.10 or 4,5 or $12 or 7%.
DRESSED_NUMBER = r"[-−+$€£ ]*\d+([,.'\s]\d{3})*([,.]\d+)?[%$€£ ]*"


class Table(NamedTuple):
    """A table that is ready to search. Groups and classes are numbered from 0."""

    X: Any  # Finite floats, dense or sparse.
    shape: tuple[int, int]  # Of the table as given, without y and groups.
    names: pd.Index  # For each column of X, the column that it came from.
    rows: Indices  # For each row of X, its number in the table as given.
    spread: Floats  # Each column's standard deviation.
    y: Any  # Class numbers, floats or None.
    classes: dict[object, int]  # The size of each class. It is empty if y holds numbers.
    groups: Indices | None
    frame: pd.DataFrame  # The reader's columns, before any was coded, filled or left out.
    ids: list[object]  # The columns named like IDs, which are not in X.
    keep: Collection[object]  # The columns that the reader trusts.
    changes: list[str]

    @property
    def weights(self) -> Floats:
        """The factors that standardise the columns. A constant column gets 0."""
        return 1 / np.where(self.spread > 0, self.spread, np.inf)

    @property
    def doubted(self) -> Any:
        """Which columns of X may be suspected: those that vary, unless the reader trusts them."""
        return (self.spread > 0) & ~self.names.isin(self.keep)

    @property
    def strata(self) -> Indices:
        """Each row's class. If y holds numbers, all the rows count as one."""
        return np.asarray(self.y if self.classes else np.zeros(len(self.rows), int))

    def names_of(self, columns: Any) -> tuple[object, ...]:
        """The names behind some columns of X."""
        return tuple(self.names[columns].unique().tolist())


def prepare(
    X: Any, y: Any, groups: Any, target: str, keep: Collection[object], least: int
) -> Table:
    """Read the arguments of `diagnose`. One refusal lists all the cells that are in the way."""
    if target not in ("auto", "classes", "numbers"):
        raise ValueError(f"target must be 'auto', 'classes' or 'numbers', not {target!r}")
    # A sparse table holds only numbers, so it needs a frame only for the sake of y and groups.
    frame = pd.DataFrame(index=range(X.shape[0])) if sparse.issparse(X) else as_frame(X)
    names = pd.RangeIndex(X.shape[1]) if sparse.issparse(X) else frame.columns
    if names.has_duplicates:
        raise ValueError(f"X has more than one column named {listed(names[names.duplicated()])}")
    if isinstance(keep, str) or not set(keep) <= set(names):
        raise ValueError(f"keep must be a list of columns of X, not {keep!r}")
    named = [name for name in (y, groups) if np.isscalar(name)]
    y, groups = _column(y, "y", frame, X), _column(groups, "groups", frame, X)
    frame = frame.drop(columns=named).reset_index(drop=True)
    shape = len(frame), len(names.difference(named))
    ids = [name for name in frame if ID_NAME.search(str(name)) and name not in keep]

    changes, problems = list[str](), list[str]()
    if y is not None and target != "classes":
        y = _read_text(y, "y", problems)
    for name in frame.drop(columns=ids).select_dtypes(exclude=[np.integer, np.floating, bool]):
        frame[name] = _read_text(frame[name], f"column {name!r}", problems)
    if problems:
        raise ValueError("\n".join(problems))

    empty = (frame.isna().all(axis=1) & (frame.shape[1] > 0)) | (y is not None and y.isna())
    rows, gone = np.flatnonzero(~empty), np.flatnonzero(empty)
    if len(gone):
        changes.append(f"Rows that are empty or lack y are left out ({len(gone)}): {listed(gone)}.")
        frame = frame.iloc[rows]
    if len(rows) < least:
        cause = f"X has too few rows: {len(rows)}; give it at least {least}."
        raise ValueError(" ".join([cause, *changes]))

    if sparse.issparse(X):
        X = as_table(X)[rows]
    else:
        X, names = _encode(frame.drop(columns=ids), changes)
    y, classes = (None, {}) if y is None else _read_y(as_column(y[rows], rows), target)
    groups = None if groups is None else numbered(as_column(groups[rows], rows, "groups"))
    return Table(X, shape, names, rows, _spread(X), y, classes, groups, frame, ids, keep, changes)


def numbered(labels: Any) -> Indices:
    """Number the labels from 0. A row with no label gets a number of its own."""
    codes = pd.factorize(labels)[0]
    return np.asarray(pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0])


def _column(values: Any, role: str, frame: pd.DataFrame, X: Any) -> Any:
    """y or groups, by name or by value, with any missing cells still in place."""
    if np.isscalar(values):
        if values not in frame.columns:
            raise ValueError(
                f"{role}={values!r} names no column. The columns that were read are "
                f"{listed(frame.columns, FEW)}. If they look wrong, give pd.read_csv the "
                "separator (sep=), or the number of title rows above the header (skiprows=)"
            )
        values = frame[values]
    return None if values is None else as_column(values, X, role, gaps=True)


def _read_text(column: pd.Series, name: str, problems: list[str]) -> pd.Series:
    """The column as numbers, or else as trimmed text. Numbers spoilt by text are a problem."""
    if column.dtype.kind in "biufmM" or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    if column.dtype.kind == "c" or not column.map(pd.api.types.is_scalar).all():
        problems.append(f"{name} holds vectors or complex numbers; np.stack unpacks vectors")
        return column
    text = column.dropna().astype(str).str.strip().str.normalize("NFC")
    text = text[text != ""]
    numbers = pd.to_numeric(text, errors="coerce").astype(float)
    unread = text[numbers.isna()]
    if unread.empty:
        return numbers.reindex(column.index)
    strays = unread[~unread.str.fullmatch(DRESSED_NUMBER)]
    if len(strays) < len(text) / 2 and strays.nunique() <= STRAYS:
        problems.append(
            f"{name} holds numbers, but row {unread.index[0]} has {unread.iloc[0]!r}; correct "
            "such cells, or tell pd.read_csv about them (na_values=, thousands= or decimal=). "
            "If the values are categories, say so with astype('category')"
        )
    return text.reindex(column.index)


def _encode(frame: pd.DataFrame, changes: list[str]) -> tuple[Any, pd.Index]:
    """The frame as a matrix, and the name behind each of its columns."""
    missing = frame.isna().sum()
    text = frame.loc[:, [dtype.kind not in "biuf" for dtype in frame.dtypes]]
    few = text.nunique().between(1, min(FEW, len(frame) // 2))
    empty = missing.index[missing == len(frame)]
    coded, unused = text.columns[few], text.columns[~few].difference(empty, sort=False)
    numbers = frame.drop(columns=[*text.columns, *empty])
    for columns, change in [
        (empty, "Empty columns are left out"),
        (unused, "Columns of dates or of varied text are left out"),
        (coded, "Columns of text with few values are one-hot coded"),
    ]:
        if len(columns):
            cells = frame[columns[0]].dropna().astype(str).str[:30].tolist()
            example = f" The first holds {cells[0]!r}, for example." if cells else ""
            changes.append(f"{change} ({len(columns)}): {listed(columns)}.{example}")
    gaps = missing[(missing > 0) & ~missing.index.isin([*empty, *unused])]
    if len(gaps):
        changes.append(
            f"Missing cells ({gaps.sum():,}) get the median, or for text no category. They are in "
            f"{listed(gaps.index)}, starting at row {frame[gaps.index[0]].isna().idxmax()}."
        )
        numbers = numbers.astype(float).fillna(numbers.astype(float).median())
    dummies = [pd.get_dummies(frame[name].astype(object)) for name in coded]
    table = pd.concat([numbers, *dummies], axis=1) if dummies else numbers
    if table.empty:
        raise ValueError(" ".join(["X has nothing to measure, apart from any IDs.", *changes]))
    sources = coded.repeat([part.shape[1] for part in dummies])
    matrix = as_table(table)
    square = matrix.shape[0] == matrix.shape[1] and not matrix.diagonal().any()
    if square and np.allclose(matrix, matrix.T, atol=0) and np.mean(matrix > 0) > 1 / 2:
        raise ValueError("X is a matrix of distances; pass the table that they were measured on")
    return matrix, pd.Index([*numbers.columns, *sources], dtype=object)


def _spread(X: Any) -> Floats:
    """Each column's standard deviation, or 0 where only rounding tells its values apart."""
    unit = unit_for(X)  # In this unit no square overflows.
    scaler = StandardScaler(with_mean=False).fit(X / unit)
    varies = scaler.scale_ == np.sqrt(scaler.var_)
    if not varies.any():
        raise ValueError("X has only constant columns; give it a column that varies")
    return np.asarray(np.where(varies, scaler.scale_ * unit, 0))


def _read_y(column: pd.Series, target: str) -> tuple[Any, dict[object, int]]:
    """y as numbers, or as class numbers along with the size of each class."""
    if column.dtype.kind in "mM":
        raise ValueError("y holds dates or times; convert it with pd.to_numeric")
    codes, kinds = pd.factorize(column)
    sizes = np.bincount(codes)
    if len(sizes) < 2:
        raise ValueError("y has one value in every row; give a y that varies, or none")
    if column.dtype.kind in "biuf" and target != "classes":
        numbers = column.to_numpy(float)
        # Many classes are told from counts or ages by being shared out evenly.
        even = sizes.min() > max(1, sizes.max() / 2)
        few = len(sizes) <= min(FEW, len(column) // 4)
        if target == "numbers" or (len(sizes) > 2 and ((numbers % 1).any() or not (few or even))):
            return numbers, {}
    if target == "numbers":
        raise ValueError("y does not hold numbers; use pd.to_numeric, or target='classes'")
    if np.sum(sizes > 1) < 2:
        raise ValueError(f"y needs two classes of two or more rows, but holds {listed(kinds)}")
    return codes, dict(zip(kinds.tolist(), sizes.tolist(), strict=True))
