"""Turn a Matplotlib figure into compact SVG that can sit inline in a light or a dark page.

A browser's time goes with the number of elements. Matplotlib writes one for each letter and each
marker; here a whole label is one path, and so is a whole set of markers.
"""

import cmath
import math
import re
from functools import lru_cache
from io import StringIO
from itertools import product
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import IdentityTransform, Transform

_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_RASTER_DPI = 150
_COLOUR_MAPPED = "colour-mapped"
_EM = 1000  # Letters are drawn in whole numbers, with this many to the font size.
_COMMANDS = {Path.LINETO: "l", Path.CURVE3: "q", Path.CURVE4: "c", Path.CLOSEPOLY: "z"}

# Labels are remembered from frame to frame: typesetting them anew is half of a frame's cost.
_measure = lru_cache(maxsize=4096)(text_to_path.get_text_width_height_descent)


@lru_cache(maxsize=4096)
def _contour(points: bytes, codes: bytes) -> str:
    """Path data for one contour of a letter, relative to its start, and so the same anywhere."""
    path = Path(np.frombuffer(points).reshape(-1, 2), list(codes))
    words, pen = [], np.zeros(2)
    for vertices, code in list(path.iter_segments(simplify=False))[1:]:
        steps = [] if code == Path.CLOSEPOLY else (vertices.reshape(-1, 2) - pen).flat
        words.append(_COMMANDS[code] + " ".join(f"{step:z.0f}" for step in steps))
        pen = vertices[-2:]
    return "".join(words).replace(" -", "-")


@lru_cache(maxsize=4096)
def _outline(text: str, font: FontProperties, ismath: Any) -> str:
    """Path data for `text` at the origin."""
    vertices, kinds = text_to_path.get_text_path(font, text, ismath)
    points = np.reshape(vertices, (-1, 2)) * [1, -1] * _EM / text_to_path.FONT_SCALE
    codes = np.asarray(kinds, dtype=np.uint8)
    starts = np.flatnonzero(codes == Path.MOVETO)
    contours = []
    for start, end in zip(starts, [*starts[1:], len(codes)], strict=False):
        shape = np.rint(points[start:end] - points[start])
        shape[codes[start:end] == Path.CLOSEPOLY] = 0
        move = "M{:.0f} {:.0f}".format(*points[start])
        contours.append(move + _contour(shape.tobytes(), codes[start:end].tobytes()))
    return "".join(contours)


class Renderer(RendererSVG):
    """Draws a figure, and notes its `corners` and those of its labels, which may stick out."""

    def __init__(self, figure: Figure) -> None:
        self.document = StringIO()
        width, height = figure.bbox.size
        super().__init__(width, height, self.document, image_dpi=_RASTER_DPI, metadata=_NO_METADATA)
        self.corners = [(0.0, 0.0), (width, height)]
        self.markers = 0
        self.gids: list[str | None] = []
        self.cut = True
        for ax in figure.axes:
            artists: list[Any] = [*ax.collections, *ax.images]
            mapped = [a for a in artists if np.ndim(a.get_array()) in (1, 2)]
            # Text on a heat map lies on the map's own colours, whatever the page's are.
            grids = [a.get_window_extent(self) for a in mapped if np.ndim(a.get_array()) == 2]
            for grid, text in product(grids, ax.texts):
                if grid.contains(*text.get_window_extent(self).corners().mean(axis=0)):
                    mapped.append(text)
            for artist in mapped:
                artist.set_gid(_COLOUR_MAPPED)
        mixed: Any = MixedModeRenderer(figure, width / 72, height / 72, _RASTER_DPI, self)
        figure.draw(mixed)

    def open_group(self, s: str, gid: str | None = None) -> None:
        """Write only the groups in which black is a value on a scale, and so must stay black."""
        self.gids.append(gid)
        if gid == _COLOUR_MAPPED:
            self.writer.start("g", color="black", fill="black")

    def close_group(self, s: str) -> None:
        if self.gids.pop() == _COLOUR_MAPPED:
            self.writer.end("g")

    def draw_path(self, gc: Any, path: Path, transform: Transform, rgbFace: Any = None) -> None:
        # Matplotlib cuts all lines at the figure's edge, but a legend may lie beyond it.
        self.cut = gc.get_clip_rectangle() is not None
        super().draw_path(gc, path, transform, rgbFace)

    def _convert_path(self, *arguments: Any, **options: Any) -> Any:
        return super()._convert_path(*arguments, **options | ({} if self.cut else {"clip": None}))

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        return _measure(s, prop.copy(), ismath)

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        if gc.get_clip_rectangle() is not None:
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        width, height, descent = _measure(s, prop.copy(), ismath)
        turn = cmath.rect(1, -math.radians(angle))
        for along, down in product([0, width], [descent, descent - height]):
            corner = complex(x, y) + turn * complex(along, down)
            self.corners.append((corner.real, corner.imag))
        colour, scale = gc.get_rgb(), prop.get_size_in_points() / _EM
        attributes = {
            "class": "label",
            "transform": f"translate({x:.2f} {y:.2f}) rotate({-angle:g}) scale({scale:g})",
            "style": f"fill: {to_hex(colour)}; opacity: {colour[3]:g}",
            "d": _outline(s, prop.copy(), ismath),
        }
        self.writer.element("path", attrib=attributes)

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        if len(path) < 4:
            RendererBase.draw_markers(self, gc, marker_path, marker_trans, path, trans, rgbFace)
            return
        shape, carrier = self.new_gc(), self.new_gc()
        shape.copy_properties(gc)
        shape.set_clip_rectangle(None)
        shape.set_clip_path(None)
        carrier.copy_properties(gc)
        carrier.set_linewidth(0)
        carrier.set_alpha(1)

        self.markers += 1
        name = f"m{self.markers}"
        place = {"refY": f"{self.height:g}", "markerUnits": "userSpaceOnUse"}
        self.writer.start("marker", id=name, overflow="visible", attrib=place)
        self.draw_path(shape, marker_path, marker_trans, rgbFace)
        self.writer.end("marker")

        # An invisible line carries it on every vertex but the two ends, which are spares.
        points = trans.transform(path.vertices)
        points = points[((points >= 0) & (points <= [self.width, self.height])).all(axis=1)]
        line = Path(np.vstack([[0, 0], points, [0, 0]]))
        line.should_simplify = False
        self.writer.start("g", attrib={"marker-mid": f"url(#{name})"})
        self.draw_path(carrier, line, IdentityTransform())
        self.writer.end("g")

    def markup(self, prefix: str) -> str:
        """The contents of an `<svg>` element, with every id starting with `prefix`."""
        self.finalize()
        # The prologue has a style sheet, which would leak into the page.
        markup = self.document.getvalue().partition("</defs>")[2].removesuffix("</svg>\n")
        markup = re.sub(r"<!--.*?-->", "", markup, flags=re.DOTALL)
        markup = " ".join(markup.split()).replace("> <", "><")
        # Two decimals of a point are invisible, except inside a transform, which magnifies them.
        markup = re.sub(r'(transform="[^"]*"|\.\d\d)\d*', r"\1", markup)
        for reference in (' id="', 'href="#', "url(#"):
            markup = markup.replace(reference, f"{reference}{prefix}-")
        return markup.replace("#000000", "currentColor")


def text_width(text: str) -> float:
    """Width in points of a label in the current font."""
    return float(_measure(text, FontProperties(), text.count("$") > 1)[0])
