"""Links, reset, download, embedding and full screen, as a lecturer uses them."""

import json
import re
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from scripts.chapters import ROOT
from tests.browser.figures import at_rest, ready, setting, shapes

BEYER = "book/02-beyer.html"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.mark.parametrize("from_folder", [False, True])
def test_address_holds_the_whole_setting_and_reset_clears_it(visit, site, home, from_folder):
    home = site.as_uri() + "/" if from_folder else home
    page = ready(visit(BEYER, home=home))
    picture = page.locator("#fig-proof .picture")
    start = shapes(picture)
    page.locator("#fig-proof").get_by_role("slider", name="points N").press("End")
    page.wait_for_url("**/02-beyer.html?proof.d=500&proof.N=500&proof.eps=0.2#fig-proof")
    again = ready(visit(page.url.removeprefix(home), home=home)).locator("#fig-proof .picture")
    assert shapes(again) == shapes(picture) != start
    expect(again).to_be_in_viewport()

    page.locator("#fig-proof").get_by_role("button", name="Reset").press("Enter")
    page.wait_for_url("**/02-beyer.html#fig-proof")
    assert shapes(picture) == start


def test_the_figure_follows_the_address_back_and_forward(visit):
    page = ready(visit(BEYER + "?proof.N=100#fig-proof"))
    figure = page.locator("#fig-proof")
    page.locator(".page-toc a").first.click()
    figure.get_by_role("button", name="Reset").click()
    page.go_back()
    expect(figure.locator("output").nth(1)).to_have_text("100")
    page.go_forward()
    expect(figure.locator("output").nth(1)).to_have_text("10")


@pytest.mark.parametrize(
    ("asked", "shown"), [("<b>7", "10"), ("", "10"), ("90", "100"), ("1e99", "500")]
)
def test_a_number_goes_to_the_nearest_listed_and_nonsense_leaves_the_start(visit, asked, shown):
    page = ready(visit(f"{BEYER}?proof.N={asked}&proof.eps=.50"))
    assert setting(page.locator("#fig-proof")) == {"d": "500", "N": shown, "eps": "0.5"}


def test_every_released_page_and_figure_is_still_there(site):
    for page, figures in json.loads((ROOT / "tests/released-addresses.json").read_text()).items():
        html = (site / f"book/{page}.html").read_text(encoding="utf-8")
        assert set(figures) <= set(re.findall(r'id="fig-([\w-]+)"', html)), page


def test_an_address_opens_a_figure_inside_a_fold(visit, site):
    html = (site / BEYER).read_text(encoding="utf-8")
    figure = re.search(r'<figure [^>]*id="fig-proof".*?</figure>', html, re.DOTALL)[0]
    folded = html.replace(figure, f"<details><summary>A fold</summary>{figure}</details>")
    page = visit("book/notation.html")
    page.route(
        "**/02-beyer.html*", lambda route: route.fulfill(body=folded, content_type="text/html")
    )
    page.goto(page.url.replace("notation.html", "02-beyer.html?proof.N=100#fig-proof"))
    expect(ready(page).locator("details #fig-proof svg")).to_be_in_viewport()
    assert setting(page.locator("#fig-proof"))["N"] == "100"


def saved(page, name):
    with page.expect_download() as download:
        page.locator(f"#fig-{name}").get_by_role("button", name="Download SVG").press("Enter")
    return download.value.suggested_filename, ElementTree.parse(download.value.path()).getroot()


def test_download_is_the_current_frame_in_black_on_white_with_its_settings(visit):
    page = ready(visit(BEYER + "?correlation.c=0.2", color_scheme="dark"))
    name, svg = saved(page, "correlation")
    assert name == "correlation_c-0.2.svg"
    ground = [svg[0].get(key) for key in ["x", "y", "width", "height"]]
    assert (svg[0].get("fill"), ground) == ("white", svg.get("viewBox").split())
    assert b"currentColor" not in ElementTree.tostring(svg)
    assert [text.text for text in svg.iter(f"{SVG}text")] == ["correlation c: 0.2"]
    shown = page.locator("#fig-correlation path").evaluate_all(
        "a => a.map(e => e.getAttribute('d'))"
    )
    assert shown and [path.get("d") for path in svg.iter(f"{SVG}path")] == shown


def test_downloaded_images_are_linked_as_older_programs_need(visit):
    images = list(
        saved(ready(visit("book/08-real-data.html")), "neighbours")[1].iter(f"{SVG}image")
    )
    assert images
    assert all(i.get("{http://www.w3.org/1999/xlink}href").startswith("data:") for i in images)


def test_the_copied_code_embeds_the_figure_alone_at_its_setting(visit):
    permissions = ["clipboard-read", "clipboard-write"]
    page = ready(visit(BEYER + "?proof.N=100", permissions=permissions))
    figure = page.locator("#fig-proof")
    figure.get_by_role("button", name="Embed").click()
    figure.get_by_role("button", name="Copy the code").click()
    expect(figure.get_by_role("button", name="Copied")).to_be_visible()
    code, picture = (
        page.evaluate("navigator.clipboard.readText()"),
        figure.locator("svg").inner_html(),
    )
    page.set_content(f"<h1>A course</h1>{code}")
    embedded = page.frame_locator("iframe").locator("figure")
    expect(embedded.locator("output").nth(1)).to_have_text("100")
    assert embedded.locator("svg").inner_html() == picture
    assert embedded.evaluate("document.documentElement.scrollHeight <= innerHeight")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_figures_own_page_is_accessible_and_leads_to_the_book(visit, site, theme):
    page = visit("figures/00-welcome/classifier.html", home=site.as_uri() + "/", color_scheme=theme)
    ready(page).get_by_role("button", name="Embed").click()
    rules = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "preload": False}
    assert not Axe().run(page, options=rules).response["violations"]
    page.locator("figcaption a").click()
    expect(page.locator("article #fig-classifier")).to_be_in_viewport()


def test_the_gallery_leads_to_every_figure_in_the_book_and_alone(visit, site):
    links = visit("book/gallery.html").locator("ul.gallery a")
    found = links.evaluate_all("all => all.map((a) => a.getAttribute('href'))")
    expected = []
    for page in sorted(site.glob("book/*.html")):
        html = page.read_text(encoding="utf-8")
        names = re.findall(r'<figure [^>]*id="fig-([\w-]+)"', html)
        numbers = re.findall(r"<b>Figure \d+\.(\d+)\.</b>", html)
        assert list(map(int, numbers)) == list(range(1, len(names) + 1))
        for name in names:
            expected += [f"{page.name}#fig-{name}", f"../figures/{page.stem}/{name}.html"]
            assert (site / "book" / expected[-1]).exists()
            ElementTree.parse(site / f"figures/{page.stem}/{name}.svg")
    assert found == expected != []


@pytest.mark.parametrize("size", [(1920, 1080), (1024, 768)])
def test_full_screen_is_large_works_from_the_keyboard_and_returns_to_its_place(visit, site, size):
    screen = dict(zip(["width", "height"], size, strict=True))
    page = ready(visit(BEYER, home=site.as_uri() + "/", viewport=screen, screen=screen))
    figure = page.locator("#fig-proof")
    figure.get_by_role("button", name="Full screen").focus()
    at_rest(page)
    place = figure.bounding_box()
    page.keyboard.press("Enter")
    expect(figure.get_by_role("slider", name="dimension d")).to_be_focused()
    for _ in range(2):
        page.keyboard.press("ArrowRight")
        expect(figure.locator("output").first).to_have_text("600")
        figure.get_by_role("button", name="Reset").click()
    assert 11 * figure.locator("svg").evaluate("svg => svg.getScreenCTM().a") >= 20
    for part in figure.locator(":is(svg, input, button):visible").all():
        expect(part).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("Escape")
    page.wait_for_function("!document.fullscreenElement")
    at_rest(page)
    assert figure.bounding_box() == pytest.approx(place, abs=1)


def test_teaching_links_open_their_figures_at_the_settings_they_name(visit):
    links = visit("book/teaching.html").locator("article a[href*='#fig-']").all()
    assert links
    for link in [link.get_attribute("href") for link in links]:
        page, address = ready(visit(f"book/{link}")), urlsplit(link)
        asked = {key.split(".")[1]: value for key, value in parse_qsl(address.query)}
        assert asked.items() <= setting(page.locator(f"#{address.fragment}")).items(), link
        page.close()
