"""A diagnosis as named fields, as text and as HTML."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from textwrap import TextWrapper
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lib._checks import Floats


class Finding(NamedTuple):
    """One paragraph of the report."""

    topic: str  #: The question, or the name of the fault.
    verdict: str  #: The answer, in a word or two.
    text: str  #: The evidence for it.
    next_step: str = ""  #: What to do about it, if anything.


class Compared(NamedTuple):
    """A figure beside its baseline."""

    value: float  #: The figure in the data.
    baseline: float  #: The figure with shuffled columns or, for y, that of a constant guess.


class Reading(NamedTuple):
    """How well y is predicted under one reading of the table."""

    raw: float  #: The accuracy, or for numbers R², with the columns as given.
    standardised: float  #: The same with standardised columns.
    score: float  #: How well k neighbours match y at the better scaling, from 0 (chance) to 1.


@dataclass(frozen=True)
class Measures:
    """The figures for one scaling of a table. Those that do not apply are None."""

    contrast: Compared  #: As `relative_contrast`.
    dimension: Compared | None  #: As `intrinsic_dimension`.
    hubness: Compared  #: As `hubness`.
    #: Each row's distance to neighbour k, in the data and with shuffled columns.
    radii: tuple[Floats, Floats] = field(repr=False, compare=False)
    accuracy: Compared | None = None  #: Of the nearest neighbour's class, in the first reading.
    balanced_accuracy: Compared | None = None  #: The same, with each class counting equally.
    r_squared: Compared | None = None  #: Of the mean y of k neighbours, in the first reading.


@dataclass(frozen=True)
class Faults:
    """What is suspect in a table. Columns go by name, and rows by position, from 0."""

    id_columns: tuple[object, ...]  #: Named like IDs. They are not measured.
    counter_columns: tuple[object, ...]  #: Sorted strictly or with y, or numbering the rows.
    target_columns: tuple[object, ...]  #: Fixed by y.
    dominant_columns: tuple[object, ...]  #: On a far larger scale than the rest, largest first.
    duplicate_rows: int  #: How many rows repeat an earlier one, apart from IDs and counters.
    #: The sets of rows that are identical, or far closer than usual.
    copies: tuple[tuple[int, ...], ...] = field(repr=False)
    variance_share: pd.Series = field(repr=False, compare=False)  #: Of each measured column.

    @property
    def constant_columns(self) -> tuple[object, ...]:
        """Never changing."""
        return tuple(self.variance_share.index[self.variance_share == 0].tolist())

    @property
    def dominant_share(self) -> float:
        """The dominant columns' share of the variance."""
        return float(self.variance_share.loc[list(self.dominant_columns)].sum())


def figure(value: float) -> str:
    """A number to as many digits as a report needs."""
    if abs(value) >= 1000:
        return "infinite" if value == np.inf else f"{value:.1e}"
    return f"{value:z.{2 if abs(value) < 10 else 1}f}"


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """What `diagnose` found. A notebook shows it as a report, and `print` gives it as text."""

    shape: tuple[int, int]  #: The numbers of rows and columns in the table as given.
    rows_used: int  #: How many rows were measured.
    k: int  #: How many neighbours were looked at.
    metric: str  #: The name of the distance.
    faults: Faults  #: The suspect columns and rows.
    raw: Measures  #: The figures for the columns as given.
    standardised: Measures  #: The figures with each column divided by its standard deviation.
    readings: dict[str, Reading]  #: The scores for y, by the name of the reading.
    #: Are the neighbours useful for y? "yes", "weakly", "depends", "no evidence" or "not tested".
    useful: Finding
    near: Finding  #: Are the neighbours near? "yes", "somewhat" or "barely".
    structure: Finding  #: Do the columns share structure? "yes", "weakly" or "no evidence".
    warnings: tuple[Finding, ...]  #: The faults in words.
    notes: tuple[Finding, ...]  #: How the table was read, and which rows to look at.

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Every finding, in the order of the report."""
        return (self.useful, *self.warnings, self.near, self.structure, *self.notes)

    def draw(self, ax: Any) -> None:
        """Plot on a Matplotlib Axes how near the rows' neighbours are, beside shuffled columns."""
        for colour, name in [("C0", "raw"), ("C1", "standardised")]:
            data, shuffled = getattr(self, name).radii
            unit = np.median(shuffled) or 1
            ax.ecdf(data / unit, color=colour, label=name)
            ax.ecdf(shuffled / unit, color=colour, linestyle="--", label=f"{name}, shuffled")
        xlabel = f"distance to neighbour {self.k} / its shuffled median"
        ax.set(xlabel=xlabel, ylabel="share of rows at or below", xlim=(0, 2))

    def _blocks(self) -> Iterator[Finding | list[list[str]]]:
        """The report in order: paragraphs, and tables as lists of rows."""
        n, d = self.shape
        used = "" if self.rows_used == n else f", on {self.rows_used:,} of its rows"
        text = f"A {n:,} by {d:,} table{used}, with {self.metric} and k = {self.k}."
        yield from (Finding("Diagnosis", "note", text), self.useful)
        if self.readings:
            head = ["Accuracy" if self.raw.accuracy else "R²", "Raw", "Standardised", "Score"]
            yield [head, *([name, *map(figure, row)] for name, row in self.readings.items())]
        yield from (*self.warnings, self.near, self.structure)
        rows = [["Data (shuffled)", "Raw", "Standardised"]]
        for name in ["contrast", "dimension", "hubness"]:
            pairs = getattr(self.raw, name), getattr(self.standardised, name)
            if all(pairs):
                rows.append([name.capitalize(), *(f"{figure(a)} ({figure(b)})" for a, b in pairs)])
        yield rows
        yield from self.notes

    def __repr__(self) -> str:
        return "\n\n".join(map(_as_text, self._blocks()))

    def _repr_html_(self) -> str:
        # JupyterLab would typeset what lies between two dollar signs in one run of text.
        body = "".join(map(_as_html, self._blocks())).replace("$", "<span>$</span>")
        return f'<div class="diagnosis tex2jax_ignore mathjax_ignore" style="{_FRAME}">{body}</div>'


_FRAME = "max-width: 44em; overflow-wrap: anywhere; border-block: 2px solid gray; padding: 0.6em 0"
_TABLE = "margin: 0 0 1em; table-layout: auto; color: inherit; font-size: 0.85em"
_LABEL = "padding: 0.2em 0.3em; text-align: left; overflow-wrap: break-word"
_NUMBER = "padding: 0.2em 0.3em; text-align: right; white-space: nowrap"


def _lines(finding: Finding) -> list[str]:
    """The title, the text, and any next step."""
    topic, verdict, text, step = finding
    if verdict != "note":
        topic += f" {verdict.capitalize()}." if topic.endswith("?") else f" ({verdict})"
    return [topic, text, f"Next: {step}"] if step else [topic, text]


def _as_text(block: Finding | list[list[str]]) -> str:
    if isinstance(block, list):
        return "\n".join(f"  {row[0]:26}" + "".join(f"{c:>17}" for c in row[1:]) for row in block)
    title, *lines = _lines(block)
    return "\n".join([title, *map(TextWrapper(80, "  ", "  ", break_on_hyphens=False).fill, lines)])


def _as_html(block: Finding | list[list[str]]) -> str:
    if isinstance(block, Finding):
        title, *lines = map(escape, _lines(block))
        return f"<p><strong>{title}</strong><br/>{'<br/>'.join(lines)}</p>"
    rows = ""
    for i, (label, *numbers) in enumerate(block):
        scope, start, end = ("row", "td", "td") if i else ("col", 'th scope="col"', "th")
        cells = "".join(f'<{start} style="{_NUMBER}">{number}</{end}>' for number in numbers)
        rows += f'<tr><th scope="{scope}" style="{_LABEL}">{escape(label)}</th>{cells}</tr>'
    return f'<table style="{_TABLE}">{rows}</table>'
