"""`explore` without a browser: its checks, its static view and its live view."""

import asyncio
import gc
import itertools
import json
import re
import weakref
from html import unescape
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest

from lib import sliders
from lib.sliders import explore, frame, static
from lib.sliders.controls import Control
from lib.sliders.figure import DrawingError
from lib.sliders.live import LiveView


def draw_power(ax, d=1, word="a", flag=False):
    if d == 13:
        raise ZeroDivisionError("<b>unlucky</b>")
    ax.plot(np.linspace(0, 1, 9) ** d, "o" if flag else "-", label="$x^d$")
    ax.set_title(word, parse_math=False)


def stored(html):
    return json.loads(re.search(r'json">(.*?)</script>', html)[1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"d": []}, "list for d is empty"),
        ({"d": np.array([])}, "list for d is empty"),
        ({"d": 3}, "d needs a list"),
        ({"word": "abc"}, "word needs a list"),
        ({"d": (1, 100, 5)}, "d needs a list of every value"),
        ({"d": {1, 2}}, "d needs a list"),
        ({"d": [1, 2], "start": 2}, "start must be a dict"),
        ({"d": [1, 2], "height": [2, 3]}, "height must be a single"),
        ({"d": [1, 1]}, "list for d repeats"),
        ({"d": range(10**12)}, "list for d has 1,000,000,000,000 values"),
        ({"d": [1, 2], "drag": ("d", "d")}, "drag must name two of the sliders"),
        ({"d": [1, 2], "word": ["a", "b"], "drag": ("d", "word")}, r"sliders \['d'\]"),
        ({"x": [1, 2], "y": [1, 2], "drag": "xy"}, "drag must name"),
        ({"d": [1, 2], "caption": ["a", "b"]}, "caption"),
        ({"d": [1, 2], "start": {"d": 3}}, "d=3, which is not in the list"),
        ({"d": [1, 2], "start": {"N": 3}}, "start names N"),
        ({"d": [1, 2], "labels": {"N": "points"}}, "labels names N"),
        ({"d": [1, 2], "alt": " "}, "alt must"),
        ({"d": [1, 2], "panels": 0}, "panels must"),
        ({"d": [1, 2], "height": 300}, "height must"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_drawn(options, message):
    with pytest.raises(ValueError, match=message):
        explore(lambda ax, **_: pytest.fail("drew a frame"), **{"alt": "A curve."} | options)


def test_a_failing_state_is_named():
    with pytest.raises(DrawingError, match="'power' failed at d=13, flag=False: ZeroDivision"):
        explore(draw_power, d=[1, 13], flag=[False, True], alt="A curve.")


@pytest.mark.parametrize(
    ("values", "kind", "texts"),
    [
        (np.array([1, 5000]), "slider", ["1", "5,000"]),
        ([10**6, 2 * 10**6, 1e300], "slider", ["10⁶", "2,000,000", "10³⁰⁰"]),
        ([0.1 + 0.2, -2, np.inf], "slider", ["0.3", "-2", "∞"]),
        ([True, False], "toggle", ["on", "off"]),
        (["noise", None], "menu", ["noise", "None"]),
    ],
)
def test_values_choose_their_control_and_wording(values, kind, texts):
    control = Control.of("x", values, "x", None)
    assert (control.kind, control.texts) == (kind, texts)


def test_start_finds_a_rounded_value():
    assert Control.of("x", np.linspace(0, 1, 11), "x", 0.3).start == 3


def test_stored_pieces_rebuild_every_frame(figure_of):
    figure = figure_of(draw_power, d=[1, 2, 3], flag=[False, True], start={"d": 2})
    html = static.html(figure)
    data = stored(html)
    frames = ["".join(data["pieces"][i] for i in recipe) for recipe in data["frames"]]
    prefix = re.search(r'<clipPath id="(f\d+)-', html)[1]
    assert frames == [figure.svg(state, prefix) for state in itertools.product(range(3), range(2))]
    assert len(set(frames)) == 6
    assert frames[2] in html
    assert sum(map(len, data["pieces"])) < sum(map(len, frames)) / 3


def test_two_figures_of_one_function_share_no_id(figure_of):
    first, second = (
        set(re.findall(' id="(.*?)"', static.html(figure_of(draw_power, d=[1, 2])))) for _ in "ab"
    )
    assert first and not first & second


def test_text_written_into_the_page_stays_text(figure_of):
    text = '</script><!--<script>--><img src=x>"&'
    html = static.html(
        figure_of(draw_power, word=[text, "b"], labels={"word": text}, alt=text, caption=text)
    )
    outside, script = html.split('<script type="application/json">')
    assert "<img" not in outside + script.split("</script>")[1] and "<script" not in outside
    assert script.count("</script") == 1 and "<!--" not in script
    assert stored(html)["controls"][0]["texts"][0] == text
    assert unescape(re.search('aria-label="(.*?)"', html)[1]) == text


def test_frame_is_well_formed_self_contained_and_takes_the_pages_ink():
    def draw(ax):
        draw_power(ax)
        ax.imshow(np.eye(3))
        ax.text(1, 1, "clipped", clip_on=True)

    before = dict(mpl.rcParams)
    svg = frame.svg(draw, alt="A curve.")
    ids = [element.get("id") for element in ElementTree.fromstring(svg).iter() if element.get("id")]
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#([^")]+)', svg)) <= set(ids)
    assert "currentColor" in svg and "#000000" not in svg and "<style" not in svg
    assert dict(mpl.rcParams) == before


def test_live_view_draws_ahead_and_never_twice(figure_of, monkeypatch):
    drawn = []
    monkeypatch.setattr("lib.sliders.live.snapshot", lambda draw: draw)  # It would copy `drawn`.

    async def session():
        view = LiveView(figure_of(lambda ax, d: drawn.append(d), d=range(9), start={"d": 4}))
        assert drawn == [4]
        view.inputs[0].index = 3
        while len(drawn) < 3:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.2)
        assert drawn == [4, 3, 2]
        view.inputs[0].index = 2
        view.inputs[0].index = 3
        assert drawn == [4, 3, 2]

    asyncio.run(asyncio.wait_for(session(), 60))


def test_live_error_shows_as_text_in_place_of_the_picture_and_clears(figure_of):
    async def session():
        view = LiveView(figure_of(draw_power, d=[1, 13, 2], flag=[True, False]))
        first = view.picture.value
        view.inputs[0].index = 1
        assert "d=13, flag=True" in view.error.value and "&lt;b&gt;unlucky" in view.error.value
        assert view.picture.layout.visibility == "hidden"
        view.inputs[0].index = 2
        assert view.error.value == "" and view.picture.value != first
        assert view.picture.layout.visibility is None

    asyncio.run(session())


def test_on_paper_the_settings_stand_clear_of_the_legend(figure_of, monkeypatch):
    compose, gaps = frame.compose, []

    def measure(event):
        legend, caption = event.canvas.figure.legends[0], event.canvas.figure.texts[0]
        below, above = (part.get_window_extent(event.renderer) for part in (caption, legend))
        gaps.append(above.y0 - below.y1)

    def watched(*arguments):
        figure = compose(*arguments)
        figure.canvas.mpl_connect("draw_event", measure)
        return figure

    monkeypatch.setattr(frame, "compose", watched)
    figure_of(draw_power, d=[1, 2]).pdf()
    assert gaps[-1] > 0


def test_a_figure_too_slow_for_the_site_is_refused_after_a_few_frames():
    drawn = []
    with pytest.raises(ValueError, match=r"1,000,000 states \(1000 of d × 1000 of N\).* s to draw"):
        explore(lambda ax, d, N: drawn.append(d), d=range(1000), N=range(1000), alt="Nothing.")
    assert len(drawn) < 30


def test_a_figure_too_heavy_for_the_site_is_refused():
    def draw(ax, d):
        ax.imshow(np.random.default_rng(d).random((200, 200, 3)))

    with pytest.raises(ValueError, match="weigh over 500 kB"):
        explore(draw, d=range(8), alt="Noise.")


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_a_dragged_point_is_listed_where_it_is_drawn(figure_of, scale):
    def draw(ax, x, y):
        ax.text(x, y, "x")
        ax.set(xscale=scale, xlim=(0.5, 200), ylim=(4, 0), aspect="equal", xticks=[], yticks=[])

    figure = figure_of(draw, y=[1, 2, 3], x=[1, 10, 100], drag=("x", "y"))
    for j, i in itertools.product(range(3), repeat=2):
        svg = ElementTree.fromstring(figure.svg((j, i), "f"))
        across, down = json.loads(svg.get("data-drag"))
        place = re.match(
            r"translate\((\S+) (\S+)\)", svg.find(".//*[@class='label']").get("transform")
        )
        assert [across[i], down[j]] == pytest.approx(list(map(float, place.groups())), abs=0.1)


@pytest.mark.parametrize(("first", "last"), [(1, 1), (2, 5000), (7, 10**9)])
def test_stops_run_from_first_to_last_without_a_jump(first, last):
    found = np.array(sliders.stops(first, last))
    assert (found[0], found[-1]) == (first, last)
    assert ((found[1:] > found[:-1]) & (found[1:] <= 1.5 * found[:-1])).all()


def test_a_function_that_forgets_the_axes_is_told_what_to_take():
    with pytest.raises(ValueError, match=r"draw must take \(ax, d\)"):
        explore(lambda d: None, d=[1, 2], alt="Nothing.")


def test_the_keys_of_a_dict_are_a_list_of_values():
    assert Control.of("data", {"b": 1, "a": 2}.keys(), "data", None).values == ["b", "a"]


def test_a_drawn_figure_is_freed_at_once_and_so_never_waits_for_a_full_collection(figure_of):
    drawn = []
    figure_of(lambda ax: drawn.append(weakref.ref(ax.figure))).svg((), "f")
    assert drawn[0]() is None and gc.isenabled()


def test_drawing_leaves_garbage_collection_off_for_a_reader_who_turned_it_off(figure_of):
    gc.disable()
    try:
        figure_of(draw_power).svg((), "f")
        assert not gc.isenabled()
    finally:
        gc.enable()
