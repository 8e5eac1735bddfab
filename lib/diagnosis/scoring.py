"""One score, of neighbours from other groups only, and a test of whether it is luck."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import rankdata, zscore
from sklearn.metrics import r2_score

from lib._checks import Floats, Indices
from lib.diagnosis.prepare import Table, numbered
from lib.diagnosis.report import Compared, Reading
from lib.neighbours import Neighbours, nearest

FALL = 0.1  # Independent rows lose a few hundredths of score when a fifth are held out.
ERRORS = 3  # Standard errors by which a fall must exceed 0. Luck does so about once in 700.
SHUFFLES = 999  # Luck beats them all once in 1,000, for each of the two scalings.
DRAWS = 20  # So many may draw with the real score. Ten groups in two classes give about 8.


def weighted(X: Any, weights: Floats) -> Any:
    """X with each column multiplied by its weight. A weight of 0 removes a column."""
    return X.multiply(weights).tocsr() if sparse.issparse(X) else X * weights


class Sample(NamedTuple):
    """The rows that are scored. Their neighbours come from the whole table, which hides no leak."""

    table: Table
    rows: Indices
    k: int
    scalings: Floats  # The weights of the raw and of the standardised columns.
    options: dict[str, Any]  # For `nearest`.

    def search(self, weights: Floats, k: int, groups: Indices | None = None) -> Neighbours:
        """The k nearest from other groups, with the columns so weighted."""
        X = weighted(self.table.X, weights)
        if self.options["metric"] == "cosine" and (zeros := abs(X).sum(axis=1) == 0).any():
            row = f"row {self.table.rows[zeros.argmax()]} is all zeros"
            raise ValueError(f"{row}, constant and suspect columns apart, so it has no cosine")
        return nearest(X, k, groups=groups, rows=self.rows, **self.options)


class Scored(NamedTuple):
    """The outcome of one reading."""

    reading: Reading
    figures: list[dict[str, Compared]]  # With raw and with standardised columns.
    scaling: str  # The one that does better, to which the next two fields belong.
    found: Indices
    credits: Floats

    def falls_below(self, first: "Scored", strata: Indices, series: bool = False) -> bool:
        """Whether the score has lost `FALL`, or half of a weak score, and not by luck."""
        loss = first.credits - self.credits
        # Each class has a fixed share of the score, so only the scatter within classes is luck.
        scatter = loss - pd.Series(loss).groupby(strata).transform("mean").to_numpy()
        # Independent rows can lose by luck. In a series a loss is what we expect.
        luck = 0 if series else ERRORS * scatter.std() / np.sqrt(len(loss))
        return bool(loss.mean() > max(min(FALL, first.credits.mean() / 2), luck))


def score(sample: Sample, groups: Indices | None) -> Scored:
    """Score the neighbours from other groups."""
    y = comparable(sample.table)
    both = [sample.search(weights, sample.k, groups).indices for weights in sample.scalings]
    credits = np.array([_credits(y, sample.rows, found) for found in both])
    best, figures = credits.mean(axis=1).argmax(), [_predict(sample, found) for found in both]
    raw, standardised = (f["accuracy" if sample.table.classes else "r_squared"] for f in figures)
    reading = Reading(raw.value, standardised.value, float(credits[best].mean()))
    return Scored(reading, figures, ["raw", "standardised"][best], both[best], credits[best])


def _predict(sample: Sample, found: Indices) -> dict[str, Compared]:
    """The accuracy of the nearest neighbour's class, or the R² of the neighbours' mean."""
    y, classes = sample.table.y, sample.table.classes
    if not classes:
        y = y / abs(y).max()  # In this unit no square overflows.
        return {"r_squared": Compared(float(r2_score(y[sample.rows], y[found].mean(axis=1))), 0.0)}
    right = pd.Series(y[found[:, 0]] == y[sample.rows])
    by_class = right.groupby(y[sample.rows]).mean()
    return {
        "accuracy": Compared(float(right.mean()), max(classes.values()) / len(y)),
        "balanced_accuracy": Compared(float(by_class.mean()), 1 / len(by_class)),
    }


def comparable(table: Table) -> Any:
    """y as class numbers, or as standardised ranks, so that a few huge numbers cannot decide."""
    return table.y if table.classes else zscore(rankdata(table.y))


def _credits(y: Any, rows: Indices, neighbours: Indices) -> Floats:
    """How well each row's neighbours match it. The mean is 0 by chance, and 1 at best.

    The j-th neighbour has weight 1/j. Classes, which are integers, all count equally however
    rare they are.
    """
    weights = 1 / np.arange(1, neighbours.shape[1] + 1)
    weights /= weights.sum()
    own = y[rows]
    if y.dtype.kind == "f":
        return np.asarray(1 - (own - y[neighbours] @ weights) ** 2 / (1 + weights @ weights))
    sizes = np.bincount(y)
    chance = (sizes - 1) / len(y)
    matches = (y[neighbours] == own[:, None]) @ weights
    lead = (matches - chance[own]) / (1 - chance[sizes > 0].mean())
    # A class of one row has no match to find.
    importance = (sizes[own] > 1) / np.bincount(own)[own]
    return np.asarray(lead * importance / (importance.mean() or 1))


def beats_chance(sample: Sample, found: Indices, slide: bool, rng: np.random.Generator) -> bool:
    """A permutation test: does the score beat a constant guess, and every shuffle of y?

    Where groups cut a series, the rows on both sides of a cut predict each other, whatever y is.
    Trades break that link, so with `slide` y is also slid along the table, which keeps it.
    """
    # Only the rows that take part need shuffling, however long the table is.
    table, used = sample.table, np.union1d(sample.rows, found)
    y, n = comparable(table)[used], len(used)
    rows, neighbours = used.searchsorted(sample.rows), used.searchsorted(found)
    trades = _trades(numbered(used if table.groups is None else table.groups[used]), rng)
    # The slides read y forwards and then backwards, so that its end does not jump to its start.
    loop = np.r_[np.arange(n), np.arange(n)[::-1]]
    slides = (np.roll(loop, shift)[:n] for shift in range(1, 2 * n, 1 + 2 * n // SHUFFLES))
    orders = chain(trades, slides) if slide else trades
    real = _credits(y, rows, neighbours).mean()
    shuffled = np.array([_credits(y[order], rows, neighbours).mean() for order in orders])
    # A few groups have few ways to trade their classes, so some trades give the real y back.
    draws = np.isclose(shuffled, real)
    return bool(real > shuffled[~draws].max(initial=0) and draws.sum() <= DRAWS)


def _trades(groups: Indices, rng: np.random.Generator) -> Iterator[Indices]:
    """Shuffles in which each group takes its y from the rows of one other, chosen at random.

    It reads them in order, from a random start, which keeps the drift of a series.
    """
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)
    starts = sizes.cumsum() - sizes
    place = (order.argsort() - starts[groups]) / sizes[groups]
    for _ in range(SHUFFLES):
        donor = rng.permutation(len(sizes))[groups]
        if len(sizes) < len(groups):
            shifted = (place + rng.random(len(sizes))[groups]) % 1
            donor = starts[donor] + (shifted * sizes[donor]).astype(np.intp)
        yield order[donor]
