"""Nearest neighbours within a table, and four numbers that describe them.

Every function takes a table `X` with one row a point: an array of numbers or booleans, a list of
rows, a SciPy sparse matrix or a DataFrame. None of them changes it.
"""

from lib.neighbours.measures import (
    Description,
    describe,
    hubness,
    intrinsic_dimension,
    loo_accuracy,
    recall,
    relative_contrast,
)
from lib.neighbours.search import Neighbours, nearest
from lib.neighbours.table import as_column, as_frame, as_table, fingerprints

__all__ = [
    "Description",
    "Neighbours",
    "as_column",
    "as_frame",
    "as_table",
    "describe",
    "hubness",
    "fingerprints",
    "intrinsic_dimension",
    "loo_accuracy",
    "nearest",
    "recall",
    "relative_contrast",
]
