"""Shape the PDF: a cover, and at the back all that the site keeps folded from the reader."""

from collections import Counter
from pathlib import Path

import numpy as np
from book_figures import chapter_number
from docutils import nodes
from matplotlib.figure import Figure
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx_exercise.nodes import is_exercise_node, solution_node

_KINDS = {"predict": "Prediction", "check": "Question", "solution": "Solution to Exercise"}
_COVER = r"""
\makeatletter
\begin{titlepage}
\hypersetup{pageanchor=false}\raggedright\sffamily\vspace*{1.5cm}
{\fontsize{40}{46}\bfseries\selectfont\@title\par}\vspace{0.6cm}
{\LARGE A course on the curse of dimensionality\\ and nearest neighbours\par}\vfill
{\centering\includegraphics[height=0.52\textheight]{cover-picture.png}\par}\vfill
{\large By \@author\par}\medskip
Text and figures under CC BY 4.0, code under the MIT licence.\par
The figures are stills. On the website and in the notebooks, you can move them.
\end{titlepage}
\makeatother
"""


def _draw_cover(app: Sphinx) -> None:
    """Gaussian points in 200 dimensions, each at its true distance from a query."""
    if app.builder.format != "latex":
        return
    app.builder.context["maketitle"] = _COVER  # type: ignore[attr-defined]
    rng = np.random.default_rng(7)
    spots = np.sqrt(rng.chisquare(200, 900)) * np.exp(2j * np.pi * rng.random(900))
    nearest = spots[abs(spots).argmin()]
    figure = Figure(figsize=(6.5, 6))
    ax = figure.add_axes((0, 0, 1, 1), aspect="equal")
    ax.set_axis_off()
    ax.plot(spots.real, spots.imag, "o", color="#2a85d9", alpha=0.7, markeredgewidth=0)
    ax.plot([0, nearest.real], [0, nearest.imag], "-o", color="#dd5f14", linewidth=2.5, ms=10)
    figure.savefig(Path(app.outdir, "cover-picture.png"), dpi=300)


def _tex(code: str) -> nodes.raw:
    return nodes.raw("", code, format="latex")


def _pointer(words: str, label: str) -> nodes.paragraph:
    return nodes.paragraph("", "", _tex(rf"\emph{{{words} on page \pageref{{{label}}}.}}"))


def _take_solution(solution: nodes.Element, name: str, label: str) -> list[nodes.Node]:
    solution[0] = nodes.title("", name)
    taken: list[nodes.Node] = [solution]
    for cell in solution.parent[solution.parent.index(solution) + 1 :]:
        if "solution" not in cell.get("cell_metadata", {}).get("tags", []):
            break
        taken.append(cell)
    solution.parent.insert(solution.parent.index(solution), _pointer("The solution is", label))
    for node in taken:
        node.parent.remove(node)
    return taken


def _take_answer(box: nodes.Element, name: str, label: str) -> list[nodes.Node]:
    """Leave a prediction or a question with only its title and its choices."""
    title, *answer = box.children
    box[:] = [title]
    opening = title.children[0].astext().removeprefix("Predict first: ")
    if isinstance(title.children[0], nodes.Text):
        title[0] = nodes.Text(opening[:1].upper() + opening[1:])
    heading = nodes.paragraph("", "", nodes.strong("", f"{name}. "), *title.deepcopy().children)
    title.insert(0, nodes.Text(f"{name}. "))
    taken: list[nodes.Node] = [heading]
    for part in answer:
        if isinstance(part, nodes.Element) and "choice" in part["classes"]:
            choice, first, *rest = part.children
            box += nodes.paragraph("", "", *choice.children)
            first.insert(0, nodes.Text(f"{choice.astext().split()[0]} "))
            taken += [first, *rest]
        elif "check" in box["classes"]:
            box += part
        else:
            taken.append(part)
    box += _pointer("The answer is", label)
    return taken


def _move_answers(app: Sphinx, doctree: nodes.document, _: str) -> None:
    if app.builder.format != "latex":
        return
    back = nodes.container()
    counts: Counter[tuple[int, str]] = Counter()
    page = app.config.root_doc
    for number, box in enumerate(list(doctree.findall(nodes.Element))):
        if isinstance(box, addnodes.start_of_file):
            page = box["docname"]
        kind = next((name for name in box["classes"] if name in _KINDS), None)
        if kind is None or not isinstance(box, nodes.Admonition):
            continue
        chapter, label = chapter_number(app.env, page), f"answer-{number}"
        if not any(seen == chapter for seen, _ in counts):
            back += _tex(rf"\section*{{Chapter {chapter}}}")
        counts[chapter, kind] += 1
        back += _tex(rf"\par\medskip\phantomsection\label{{{label}}}")
        if isinstance(box, solution_node):
            exercise = app.env.toc_fignumbers[page]["exercise"][box["target_label"]]
            taken = _take_solution(box, f"{_KINDS[kind]} {'.'.join(map(str, exercise))}", label)
        else:
            taken = _take_answer(box, f"{_KINDS[kind]} {chapter}.{counts[chapter, kind]}", label)
        # Its links and labels still belong to the page that it came from.
        back += addnodes.start_of_file("", *taken, docname=page)
    title = "Answers and solutions"
    doctree += _tex(
        rf"\chapter*{{{title}}}\markboth{{{title}}}{{{title}}}"
        rf"\addcontentsline{{toc}}{{chapter}}{{{title}}}"
    )
    doctree += back.children


def _label_exercises(app: Sphinx, doctree: nodes.document, _: str) -> None:
    """Give each exercise the label that links from other pages expect and sphinx-exercise omits."""
    if app.builder.format != "latex":
        return
    for box in list(doctree.findall(is_exercise_node)):
        label = _tex(rf"\phantomsection\label{{{box['docname']}:{box['label']}}}")
        box.parent.insert(box.parent.index(box), label)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", _draw_cover)
    app.connect("doctree-resolved", _label_exercises)
    app.connect("doctree-resolved", _move_answers, priority=900)
