"""The reader's hand: dragging, Play, New sample, and sliders under a finger or the Tab key."""

import pytest
from playwright.sync_api import expect

from tests.browser.figures import LAPTOP, PHONE, at_rest, ready, setting, shapes, swipe

FRONT, BEYER = "book/00-welcome.html", "book/02-beyer.html"


def at(figure, across, down):
    box = figure.locator("svg").bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def query(figure):
    """Where the classifier draws its query: the last shape before the title."""
    box = figure.locator("path:not(.label, defs *)").last.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.mark.parametrize("place", [FRONT, "figures/00-welcome/classifier.html"])
def test_the_query_follows_the_mouse_until_it_lets_go(visit, place):
    page = ready(visit(place, **LAPTOP))
    figure = page.locator("#fig-classifier")
    figure.scroll_into_view_if_needed()
    half_a_step = figure.locator("svg").bounding_box()["width"] / 45
    page.mouse.move(*query(figure))
    page.mouse.down()
    for spot in [at(figure, 0.2, 0.3), at(figure, 0.8, 0.85)]:
        page.mouse.move(*spot, steps=3)
        assert query(figure) == pytest.approx(spot, abs=half_a_step)
    page.mouse.move(0, 0)
    page.mouse.up()
    page.mouse.move(*at(figure, 0.5, 0.5))
    assert setting(figure) == {"k": "5", "x": "0.4", "y": "5.1"}
    page.wait_for_url("**?classifier.k=5&classifier.x=0.4&classifier.y=5.1#fig-classifier")


def test_the_query_follows_a_finger_and_the_page_stands_still(visit):
    page = ready(visit(FRONT + "#fig-classifier", **PHONE))
    figure = page.locator("#fig-classifier")
    figure.scroll_into_view_if_needed()
    end = at(figure, 0.3, 0.3)
    swipe(page, at(figure, 0.35, 0.9), end)
    page.wait_for_url("**classifier.x=*")
    assert query(figure) == pytest.approx(end, abs=9)


def test_the_arrow_keys_move_the_query_their_own_way(visit):
    figure = ready(visit(FRONT)).locator("#fig-classifier")
    for key in ["ArrowUp", "ArrowUp", "ArrowLeft"]:
        figure.locator(".picture").press(key)
    assert setting(figure) == {"k": "5", "x": "4.8", "y": "2.7"}


def test_a_finger_on_a_slider_scrolls_up_and_slides_sideways(visit):
    page = ready(visit(FRONT, **PHONE))
    figure = page.locator("#fig-lonely-query")
    slider = figure.get_by_role("slider")

    def on_slider(share):
        slider.evaluate("e => e.scrollIntoView({block: 'center', behavior: 'instant'})")
        box = slider.bounding_box()
        return box["x"] + share * box["width"], box["y"] + box["height"] / 2

    x, y = on_slider(0.9)
    before = page.evaluate("scrollY")
    swipe(page, (x, y), (x, y - 150))
    page.wait_for_function(f"scrollY > {before} + 50")
    assert setting(figure) == {"d": "20"} and "?" not in page.url
    at_rest(page)  # The page glides on.
    swipe(page, on_slider(0.3), on_slider(1))
    page.wait_for_url("**d=10000#*")
    page.touchscreen.tap(*on_slider(0.02))
    page.wait_for_url("**d=2#*")


@pytest.mark.parametrize("touch", ["mouse", "key", "button"])
def test_play_sweeps_a_slider_until_any_touch(visit, touch):
    page = ready(visit(FRONT))
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)
    figure = page.locator("#fig-lonely-query")
    assert setting(figure) == {"d": "20"}, "it moved by itself"
    figure.get_by_role("button", name="Play").dispatch_event("click")
    page.clock.run_for(600)
    assert setting(figure) == {"d": "40"}
    if touch == "mouse":
        page.mouse.click(640, 300)
    elif touch == "key":
        page.keyboard.press("Shift")
    else:
        figure.get_by_role("button", name="Pause").press("Enter")
    page.clock.run_for(2000)
    assert setting(figure) == {"d": "40"}
    figure.get_by_role("button", name="Play").dispatch_event("click")
    page.clock.run_for(20_000)
    assert setting(figure) == {"d": "10000"}
    figure.get_by_role("button", name="Play").dispatch_event("click")
    assert setting(figure) == {"d": "2"}


def test_new_sample_goes_round_its_seeds(visit):
    figure, seen = ready(visit(BEYER)).locator("#fig-near-ties"), []
    for _ in range(4):
        seen.append(str(shapes(figure)))
        figure.get_by_role("button", name="New sample").click()
    assert len(set(seen)) == 3 and seen[0] == seen[3]


@pytest.mark.parametrize("key", ["Tab", "Shift+Tab"])
def test_tabbing_to_a_slider_shows_its_whole_figure(visit, key):
    page = ready(visit(BEYER, **LAPTOP))
    figure = page.locator("#fig-proof")
    neighbour = figure.get_by_role("slider").nth(1)
    neighbour.evaluate("e => e.focus({preventScroll: true})")
    page.evaluate(f"scrollTo({{top: {0 if key == 'Tab' else 1e6}, behavior: 'instant'}})")
    page.keyboard.press(key)
    expect(figure).to_be_in_viewport(ratio=0.995)
    at_rest(page)
    header = page.locator(".bd-header-article").bounding_box()
    assert figure.bounding_box()["y"] >= header["y"] + header["height"] - 1
    expect(figure).to_be_in_viewport(ratio=0.995)
