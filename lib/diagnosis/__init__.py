"""Does "nearest" mean anything in my data? `diagnose` gives three answers, with their baselines."""

from collections.abc import Collection
from typing import Any, Literal

import numpy as np

from lib._checks import Floats, Seed, generator, one_count
from lib.diagnosis import findings, readings, suspects
from lib.diagnosis.prepare import prepare
from lib.diagnosis.report import Compared, Diagnosis, Faults, Finding, Measures, Reading
from lib.diagnosis.scoring import Sample, beats_chance, score, weighted
from lib.neighbours import Description, describe, nearest
from lib.sampling import shuffle_columns

__all__ = ["Compared", "Diagnosis", "Faults", "Finding", "Measures", "Reading", "diagnose"]


def diagnose(
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    metric: str = "euclidean",
    p: float = 2,
    k: int = 10,
    target: Literal["auto", "classes", "numbers"] = "auto",
    keep: Collection[object] = (),
    max_rows: int = 2000,
    rng: Seed = 0,
) -> Diagnosis:
    """Report whether nearest neighbours mean anything in a table.

    There are three separate answers: are the neighbours useful for `y`, are they near, and do
    the columns share structure? The first is scored under several readings of the table: as
    given, without a counter or a column that gives y away, and with a row's copies, its
    adjacent rows, or the rows of its subject or period held out. If one falls well below the
    first, the verdict is "depends", and the report names the cause and the argument that settles
    it.

    :param X: an array, a list of rows, a sparse matrix, or a pandas, Polars or Arrow table. Text
        of few values is one-hot coded, other text is left out, and missing cells are filled. The
        report states each change, and X itself is never changed.
    :param y: a class or a number for each row, or the name of the column that holds them.
    :param groups: a label for each row, such as its patient, or the name of a column. A row is
        then predicted from other groups only, and no other grouping is tried.
    :param metric: ``"euclidean"``, ``"cosine"`` or ``"hamming"``, as in `nearest`.
    :param p: the order of the distance, as in `nearest`.
    :param k: how many neighbours to look at. X needs 2k rows, and at least 20.
    :param target: what `y` holds. ``"auto"`` takes text, booleans, and whole numbers that are few
        or evenly shared out as ``"classes"``, and the rest as ``"numbers"``.
    :param keep: the names or numbers of columns to trust, even if they look like IDs, subjects or
        counters, or give y away.
    :param max_rows: a longer table is measured on a random sample. For `y`, the sample's
        neighbours still come from the whole table.
    :param rng: the seed of all shuffles and samples, and of ties in predicting `y`.

    >>> from lib.datasets import load
    >>> report = diagnose(*load("wine"))
    >>> report.faults.dominant_columns, report.useful.verdict
    ((12,), 'yes')
    >>> round(report.raw.accuracy.value, 2), round(report.standardised.accuracy.value, 2)
    (0.77, 0.96)
    """
    k, rng = one_count("k", k, least=2), generator(rng)
    least_rows = max(20, 2 * k)
    max_rows = one_count("max_rows", max_rows, least_rows)

    table = prepare(X, y, groups, target, keep, least_rows)
    n, ones = len(table.rows), np.ones(len(table.names))
    rows = np.sort(rng.choice(n, min(n, max_rows), replace=False))
    scalings = np.stack([ones, ones if metric == "hamming" else table.weights])  # Counts have none.
    # One seed for all the searches settles each tie in the same way every time.
    options: dict[str, Any] = {"metric": metric, "p": p, "rng": rng.integers(2**32)}
    sample = Sample(table, rows, k, scalings, options)

    counters = suspects.counters(table)
    answers = np.zeros_like(counters) if y is None else suspects.give_aways(table)
    plans = list(readings.without_columns(sample, counters, answers))
    trusted = plans[-1].sample
    close = trusted.search(trusted.scalings[1], min(max(k, suspects.LOOKOUT + 1), n - 1))
    described = [_describe(sample, weights, rng) for weights in scalings]
    by_chance = nearest(_and_shuffled(trusted, trusted.scalings[1], rng)[1], **options).distances
    copies = suspects.copies(trusted, close, by_chance)
    faults = findings.faults(table, counters, answers, copies)

    scores, useful = [], Finding(findings.USEFUL, "not tested", "No y was given.")
    if y is not None:
        plans += readings.held_out(trusted, close, copies) if groups is None else []
        scores = [(plan, score(plan.sample, plan.groups)) for plan in plans]
        real = beats_chance(sample, scores[0][1].found, plans[0].series, rng)
        useful = findings.useful(table, scores, real)
    of_y = scores[0][1].figures if scores else [{}, {}]
    raw, standardised = map(_measures, described, of_y)

    return Diagnosis(
        shape=table.shape,
        rows_used=len(rows),
        k=k,
        metric=f"{metric.capitalize()} distance" if p == 2 else f"Minkowski distance (p = {p:g})",
        faults=faults,
        raw=raw,
        standardised=standardised,
        readings={plan.name: scored.reading for plan, scored in scores},
        useful=useful,
        near=findings.near(raw, standardised, faults, k),
        structure=findings.structure(standardised),
        warnings=tuple(findings.warnings(table, faults)),
        notes=tuple(findings.notes(trusted, close)),
    )


def _and_shuffled(sample: Sample, weights: Floats, rng: np.random.Generator) -> list[Any]:
    """The sample as it is, and with each of the reader's columns shuffled on its own."""
    X, names = weighted(sample.table.X[sample.rows], weights), sample.table.names
    shuffled = shuffle_columns(X, rng=rng)
    for name in names[names.duplicated()].unique():  # The codes of one text move together.
        shuffled[:, names == name] = rng.permutation(X[:, names == name])
    if sample.options["metric"] == "cosine":  # A row of zeros has no direction.
        shuffled = shuffled[np.flatnonzero(abs(shuffled).sum(axis=1))]
    return [X, shuffled]


def _describe(sample: Sample, weights: Floats, rng: np.random.Generator) -> list[Description]:
    k, metric, p = sample.k, sample.options["metric"], sample.options["p"]
    return [describe(X, k=k, metric=metric, p=p) for X in _and_shuffled(sample, weights, rng)]


def _measures(described: list[Description], of_y: dict[str, Compared]) -> Measures:
    data, shuffled = described
    dimension = Compared(data.dimension, shuffled.dimension)
    return Measures(
        contrast=Compared(data.contrast, shuffled.contrast),
        dimension=None if np.isnan(dimension).any() else dimension,
        hubness=Compared(data.hubness, shuffled.hubness),
        radii=(data.neighbours.distances[:, -1], shuffled.neighbours.distances[:, -1]),
        **of_y,
    )
