"""The readings of a table, each of which removes one suspect: a column, or a grouping of rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lib._checks import Indices, listed
from lib.diagnosis import suspects
from lib.diagnosis.prepare import Table, numbered
from lib.diagnosis.scoring import Sample
from lib.neighbours import Neighbours


class Plan(NamedTuple):
    """One reading, what it means if its score falls, and the argument that settles the matter."""

    name: str
    sample: Sample
    groups: Any
    cause: str = ""
    step: str = ""
    series: bool = False  # Whether its groups are pieces of one series.


def without_columns(sample: Sample, counters: Any, answers: Any) -> Iterator[Plan]:
    """The table as given, and then without its suspect columns."""
    table = sample.table
    if table.groups is None:
        yield Plan("As given", sample, None)
    else:
        cuts = np.diff(table.groups) != 0
        is_cut = table.y is not None and bool(0 < cuts.mean() < 1)
        series = is_cut and suspects.cuts_a_series(sample, cuts)
        yield Plan("By the groups given", sample, table.groups, series=series)
    counter = (
        "The score rests on {0}, which looks like a count of the rows.",
        "If {0} just numbers the rows, drop it. If it is a rank, or a measurement by which the "
        "table was sorted, pass keep=[{0}].",
    )
    answer = (
        "The answer can be read from {0}.",
        "Drop {0}, unless it is known before y is. If it is, pass keep=[{0}].",
    )
    for kind, columns, texts in [("counter", counters, counter), ("give-away", answers, answer)]:
        # A suspect column stays out of all later readings, so that it cannot hide a second leak.
        if columns.any() and (sample.scalings[1] * table.spread)[~columns].any():
            sample = sample._replace(scalings=sample.scalings * ~columns)
            cause, step = (text.format(listed(table.names_of(columns))) for text in texts)
            yield Plan(f"Without a {kind}", sample, table.groups, cause, step)


def held_out(sample: Sample, close: Neighbours, copies: Indices) -> list[Plan]:
    """The readings that hold rows out together, and still leave k rows to learn from."""
    table = sample.table
    alone = f"pass groups=range({table.shape[0]})."
    plans = [_by_value(sample, name, alone) for name in suspects.named_sources(table)]

    largest = listed(table.rows[copies == np.bincount(copies).argmax()])
    cause = f"Rows are predicted by their own copies or near copies, such as rows {largest}."
    step = "If those share a source, keep one of each set in report.faults.copies, or pass the "
    step += f"sources as groups=. If they are separate cases, {alone}"
    plans.append(Plan("Copies held out", sample, copies, cause, step))

    # If the table is merely sorted, a stretch is a range of values: hard to predict, but no leak.
    series = suspects.is_series(sample)
    if series or not suspects.is_sorted(sample):
        cause = "The row order matters: rows are predicted by those next to them, as in a time "
        cause += "series, repeated measurements, or a table that comes in blocks."
        step = "Pass groups= with each row's subject, site or period. If new rows will be mixed in "
        step += f"among these, {alone}"
        stretches = _stretches(table.rows, table.strata)
        plans.append(Plan("Adjacent rows held out", sample, stretches, cause, step, series))

    for name in suspects.other_sources(sample, close):
        dates = _dates(table, name)
        if dates is None:
            plans.append(_by_value(sample, name, alone))
        elif suspects.is_series(sample, dates.to_numpy().argsort(kind="stable")):
            plans.append(_by_period(sample, dates, alone))
    most = len(table.rows) - sample.k
    return [plan for plan in plans if 1 < np.bincount(plan.groups).max() <= most]


def _by_value(sample: Sample, name: object, alone: str) -> Plan:
    """Hold out the rows that share a value of this column."""
    cause = f"Rows are predicted by others with the same {name!r}."
    step = "If it marks a source, such as a patient, and new rows will come from new sources, "
    step += f"pass groups={name!r}. If not, {alone}"
    return Plan(f"By {name!r}", sample, numbered(sample.table.frame[name]), cause, step)


def _by_period(sample: Sample, dates: pd.Series, alone: str) -> Plan:
    """Hold out the rows of one period."""
    name, periods = dates.name, _stretches(dates, np.zeros(len(dates)))
    cause = f"Rows are predicted by others that are close to them in {name!r}."
    step = f"If new rows will come later, sort the table by {name!r}, and pass groups= with each "
    step += f"row's period. If not, {alone}"
    return Plan(f"By periods of {name!r}", sample, periods, cause, step, series=True)


def _dates(table: Table, name: object) -> pd.Series | None:
    """The rank of each row's date, if the column holds dates such as 2024-12-31."""
    column = table.frame[name]
    dates = pd.to_datetime(column.astype(str), format="ISO8601", errors="coerce", utc=True)
    return dates.rank() if name not in table.names and dates.count() > column.count() / 2 else None


def _stretches(times: Any, strata: Any) -> Indices:
    """Cut each stratum into a few runs of rows, in the order of their times."""
    runs = pd.Series(times).groupby(strata)
    return numbered((runs.rank("min") - 1) * suspects.STRETCHES // runs.transform("count"))
