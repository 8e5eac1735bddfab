"""Typeset formulas at build time, as MathML. A page that holds any needs _static/math.css."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

from scripts.mathml import mathml

# Chromium hangs a radical from the top of what it covers, so over a short letter it would sink
# below the line. This invisible prop is as tall as the letter d.
_STRUT = '<mspace height="0.7em"></mspace>'


def _typeset(writer: HTML5Translator, node: nodes.Element, display: bool) -> str:
    try:
        return mathml(node.astext(), display).replace("<msqrt>", f"<msqrt>{_STRUT}")
    except ValueError as error:
        # After a mere warning the page would count as built, and the next build would pass.
        raise SystemExit(f"{node.source or writer.builder.current_docname}: {error}") from None


def _write_inline(writer: HTML5Translator, node: nodes.math) -> None:
    start = writer.starttag(node, "span", "", CLASS="math")
    writer.body.append(f"{start}{_typeset(writer, node, display=False)}</span>")
    raise nodes.SkipNode


def _write_block(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body.append(writer.starttag(node, "div", CLASS="math"))
    writer.body.append(_typeset(writer, node, display=True))
    if node.get("number"):
        writer.body.append(f'<span class="eqno">({get_node_equation_number(writer, node)})')
        writer.add_permalink_ref(node, "Link to this equation")
        writer.body.append("</span>")
    writer.body.append("</div>\n")
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_write_inline, None), (_write_block, None))
