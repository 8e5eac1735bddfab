"""`explore` with the code that students really write."""

import asyncio
import re
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from lib.sliders import explore, frame
from lib.sliders.figure import DrawingError
from lib.sliders.live import LiveView

TABLE = pd.DataFrame({"a": [1.0, 2, 2, 5], "b": [300, 100, 400, 1000]})


def picture(draw):
    return frame.svg(draw, alt="A test.", prefix="f")


@pytest.mark.parametrize(
    ("usual", "explicit"),
    [
        (
            lambda ax: (plt.plot([1, 3], label="a"), plt.title("T"), plt.show()),
            lambda ax: (ax.plot([1, 3], label="a"), ax.set_title("T")),
        ),
        (lambda ax: (plt.plot([1, 3]), plt.close()), lambda ax: ax.plot([1, 3])),
        (
            lambda ax: (plt.imshow(np.eye(3)), plt.colorbar()),
            lambda ax: ax.figure.colorbar(ax.imshow(np.eye(3))),
        ),
        (
            lambda ax: plt.colorbar(ax.imshow(np.eye(3)), ax=ax),
            lambda ax: ax.figure.colorbar(ax.imshow(np.eye(3))),
        ),
        (lambda ax: TABLE.a.hist(ax=ax), lambda ax: (ax.hist(TABLE.a), ax.grid())),
        (lambda ax: TABLE.a.hist(), lambda ax: (ax.hist(TABLE.a), ax.grid())),
        (lambda ax: pd.Series([1, 3]).plot(), lambda ax: ax.plot([1, 3])),
        (
            lambda ax: plt.subplot(1, 2, 2).plot([1, 3]),
            lambda ax: (ax.remove(), plt.subplot(1, 2, 2).plot([1, 3])),
        ),
    ],
)
def test_pyplot_and_pandas_draw_what_the_explicit_calls_draw(usual, explicit):
    assert picture(usual) == picture(explicit) != picture(lambda ax: None)
    assert not plt.get_fignums()


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: (plt.figure(figsize=(8, 4)), plt.plot([1, 2])),
        lambda ax: plt.close(plt.subplots()[0]),
        lambda ax: TABLE.plot(),
        lambda ax: (plt.plot([1, 2]), plt.show(), plt.plot([2, 1])),
    ],
)
def test_a_second_figure_is_refused_with_what_to_change(draw):
    with pytest.raises(DrawingError, match="second figure.*give pandas ax=ax"):
        explore(draw, alt="A line.")
    assert not plt.get_fignums()


def test_the_readers_own_open_figure_is_left_alone():
    own = plt.figure()
    picture(lambda ax: (plt.plot([1, 2]), plt.show(), plt.close("all")))
    assert plt.gcf() is own and not own.axes
    plt.close(own)


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: ax.twinx().set(ylim=(0, 100_000), ylabel="count"),
        lambda ax: ax.barh(["a very long name of a class", "b"], [1, 2]),
        lambda ax: TABLE.rename(index=lambda i: f"a long name {i}").b.plot.bar(ax=ax),
        lambda ax: (ax.plot([1, 2], label="line"), ax.legend(loc=(1.05, 0.5))),
        lambda ax: ax.set_title("a long title " * 8 + "\nin\nthree lines"),
    ],
)
def test_the_picture_takes_in_all_that_matplotlib_would_draw(draw):
    box = ElementTree.fromstring(picture(draw)).get("viewBox")
    left, top, width, height = map(float, box.split())
    with plt.rc_context(frame.STYLE):
        figure = frame.compose(draw, 1, None)
        needed = figure.get_tightbbox().transformed(figure.dpi_scale_trans)
    assert (width, height) != (360, 238)
    # Matplotlib measures hinted fonts and we do not, which moves an end by a few per cent.
    slack = 0.03 * width
    assert left - slack <= needed.x0 and needed.x1 <= left + width + slack
    assert top - slack <= 237.6 - needed.y1 and 237.6 - needed.y0 <= top + height + slack


def test_a_legend_of_the_readers_own_is_not_repeated():
    def draw(ax):
        lines = ax.plot([1, 2], label="left") + ax.twinx().plot([2, 1], label="right")
        ax.legend(handles=lines)

    assert frame.add_legend(frame.compose(draw, 1, None), 0) == (None, 0)


def test_what_a_drawing_function_prints_is_dropped(capsys):
    picture(lambda ax: print("drawn ahead"))
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("start", ["two", 2])
def test_a_dict_shows_its_keys_and_passes_its_values(figure_of, start):
    options = {"array": np.ones(3), "one": 1, "two": 2}
    figure = figure_of(lambda ax, k: None, k=options, start={"k": start})
    assert figure.controls[0].texts == list(options)
    assert figure.arguments(figure.start) == {"k": 2}
    assert figure.arguments((0,))["k"] is options["array"]


@pytest.mark.parametrize("name", ["height", "start", "panels", "labels", "caption", "drag"])
def test_a_control_with_a_reserved_name_is_told_so(name):
    with pytest.raises(ValueError, match=f"{name} is reserved"):
        explore(eval(f"lambda ax, {name}: None"), alt="Nothing.", **{name: [1, 2]})


def test_a_typo_is_reported_with_the_readers_line_first():
    def helper(ax):
        ax.plot([1, 2], colour="red")

    with pytest.raises(DrawingError) as caught:
        explore(lambda ax, d: helper(ax), d=[1], alt="A line.")
    line, message = caught.value._render_traceback_()
    assert line == 'ax.plot([1, 2], colour="red")'
    assert re.search("failed at d=1: AttributeError.*colour", message)


NOTEBOOK = """
from functools import cache, partial
import numpy as np
import pandas as pd
X, limit = np.array([0.0, 1, 4]), 1
table = pd.DataFrame({"a": [0.0, 1, 4]})
def direct(ax, d): ax.plot(X**d)
def given(data, ax, d): ax.plot(data**d)
def default(ax, d, data=X): ax.plot(data**d)
def closure(data): return lambda ax, d: ax.plot(data**d)
@cache
def powers(d): return X**d
def cached(ax, d): ax.plot(powers(d))
helpers = {"powers": lambda d: X**d}
def looked_up(ax, d): ax.plot(helpers["powers"](d))
def queried(ax, d): ax.plot(table.query("a < 5 * @limit").a.to_numpy() ** d)
class Model:
    def draw(self, ax, d): ax.plot(X**d)
"""
DRAWERS = "direct partial(direct) partial(given,X) default closure(X) cached looked_up queried"


@pytest.mark.parametrize(
    "change", ["X = X + 7; limit = 0.5", "X[0] = 9; table.loc[0] = 3", "del X"]
)
@pytest.mark.parametrize("drawer", [*DRAWERS.split(), "Model().draw"])
def test_a_live_figure_keeps_one_data_set_whatever_later_cells_do(figure_of, drawer, change):
    notebook = {"__name__": "__main__"}
    exec(NOTEBOOK, notebook)

    async def session():
        view = LiveView(figure_of(eval(drawer, notebook), d=[1, 2]))
        exec(change, notebook)
        if "X" in notebook:
            notebook["powers"](2)
        changed = dict(notebook)
        view.inputs[0].index = 1
        assert all(notebook[name] is value for name, value in changed.items())
        return re.sub("f[0-9a-f]{8}-", "f-", view.picture.value)

    expected = frame.svg(lambda ax: ax.plot([0, 1, 16]), alt="A curve.", prefix="f")
    assert (asyncio.run(session()) == expected) is True


@pytest.mark.parametrize("heat_map", ["imshow", "pcolormesh"])
def test_text_on_a_heat_map_stays_black_and_text_beside_it_takes_the_pages_ink(heat_map):
    def draw(ax):
        getattr(ax, heat_map)(np.eye(3))
        ax.text(1, 1, "on")
        ax.annotate("on", (2, 2), (-5, 5), textcoords="offset points")
        ax.text(5, 1, "beside")
        ax.set(xlim=(0, 8), xticks=[], yticks=[])

    svg = ElementTree.fromstring(picture(draw))
    assert len(svg.findall(".//*[@class='label']")) == 3
    assert len(svg.findall(".//*[@color='black']/*[@class='label']")) == 2
