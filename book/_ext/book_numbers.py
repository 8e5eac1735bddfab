"""Give the exercises, theorems and equations of the PDF the numbers that they have on the site."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.math import wrap_displaymath


def _count_by_chapter(app: Sphinx) -> None:
    """For the PDF of a book with parts, Jupyter Book would start counting anew in each section."""
    app.config.numfig_secnum_depth = 1


def _number_equations(app: Sphinx, doctree: nodes.document, _: str) -> None:
    """LaTeX would count by itself, and differently once a solution has moved to the back."""
    if app.builder.format != "latex":
        return
    for equation in doctree.findall(nodes.math_block):
        if equation.get("label"):
            page, label = equation["docname"], equation["label"]
            anchor = nodes.make_id(f"equation-{label}")
            number = ".".join(map(str, app.env.toc_fignumbers[page]["displaymath"][anchor]))
            tex = wrap_displaymath(equation.astext(), f"equation:{page}:{label}", numbering=False)
            equation[:] = [nodes.Text(rf"\renewcommand{{\theequation}}{{{number}}}{tex}")]
            # The TeX is complete, and Sphinx must add nothing to it.
            equation["nowrap"], equation["label"] = True, None


def setup(app: Sphinx) -> None:
    # After Jupyter Book has changed the setting.
    app.connect("builder-inited", _count_by_chapter, priority=900)
    app.connect("doctree-resolved", _number_equations)
