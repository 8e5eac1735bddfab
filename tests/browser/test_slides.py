"""The lectures: their times and numbers, their build, and their use in a hall and on paper."""

import importlib
import json
import re
from types import SimpleNamespace

import nbformat
import pytest
from docutils import nodes
from playwright.sync_api import expect

from scripts.contents import ROOT

LECTURES = sorted(ROOT.glob("book/slides/*.md"))
TEACHING = (ROOT / "book/teaching.md").read_text(encoding="utf-8")
HALL = {"viewport": {"width": 1280, "height": 720}}
each_lecture = pytest.mark.parametrize("lecture", LECTURES, ids=lambda path: path.stem)


def chapters(lecture):
    """The text of a lecture's slides, by chapter."""
    _, *parts = re.split("<!-- chapter: (.*) -->", lecture.read_text(encoding="utf-8"))
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return {name: text for name, text in pairs if name != "none"}


def minutes(text):
    return sum(map(int, re.findall(r"Notes \((\d+) min\)", text)))


def numbers(text):
    return set(re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d)(,|\{,\}|_)(?=\d{3})", "", text)))


@each_lecture
def test_a_lecture_leaves_slack_in_90_minutes_and_the_teaching_page_has_its_times(lecture):
    total = minutes(lecture.read_text(encoding="utf-8"))
    assert 70 <= total <= 80
    row = re.search(rf"slides/{lecture.stem}\.html.*", TEACHING)[0]
    listed = {name: int(time) for name, time in re.findall(r"\(([\w-]+)\.ipynb\) (\d+)", row)}
    assert listed == {name: minutes(text) for name, text in chapters(lecture).items()}
    assert row.endswith(f"| {total} |")


def test_the_lab_takes_90_minutes_and_the_teaching_page_has_its_times():
    listed = re.findall(r"^\| (\d+) \|", TEACHING, re.MULTILINE)
    lab = (ROOT / "book/11-lab.ipynb").read_text(encoding="utf-8")
    assert listed == re.findall(r"\*(\d+) minutes\.\*", lab)
    assert sum(map(int, listed)) == 90


@each_lecture
def test_every_number_on_a_slide_occurs_in_its_chapter(lecture):
    for name, text in chapters(lecture).items():
        cells = nbformat.read(ROOT / f"book/{name}.ipynb", as_version=4).cells
        # The build checks the settings of the figures.
        words = re.sub(r"!\[\].*|Notes \(\d+ min\)", "", text)
        assert not numbers(words) - numbers("\n".join(cell.source for cell in cells)), name


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Build one lecture, in a book with the chapter `kept` and the left-out chapter `gone`."""
    monkeypatch.syspath_prepend(ROOT / "book/_ext")
    (tmp_path / "book/slides").mkdir(parents=True)
    (tmp_path / "book/gone.ipynb").touch()
    data = json.dumps({"controls": [{"name": "d", "keys": ["2", "100"]}]})
    markup = f'<svg aria-label="A cube."></svg><script type="application/json">{data}</script>'
    env = SimpleNamespace(
        found_docs={"book/kept"},
        titles={"book/kept": nodes.title("", "Kept")},
        metadata={"book/kept": {"figures": [("book/kept", 1, "peel", markup)]}},
    )
    app = SimpleNamespace(
        env=env,
        srcdir=tmp_path,
        outdir=tmp_path / "html",
        builder=SimpleNamespace(format="html"),
        config=SimpleNamespace(html_title="Near & <far>"),
    )

    def build(text, name="talk"):
        (tmp_path / "book/slides/talk.md").unlink(missing_ok=True)
        (tmp_path / f"book/slides/{name}.md").write_text(f"# Talk\nNotes (1 min): Hello.\n{text}")
        importlib.import_module("book_slides")._write(app, None)
        return (tmp_path / f"html/slides/{name}.html").read_text(encoding="utf-8")

    return build


def slide(body, chapter="kept"):
    return f"<!-- chapter: {chapter} -->\n## On {chapter}\n{body}\n\nNotes (2 min): Ask.\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (slide("![](pele)"), "slide \"On kept\": no figure 'pele'"),
        (slide("![](peel?N=2)"), "slide \"On kept\": no control 'N'"),
        (slide("![](peel?d=3)"), "slide \"On kept\": no value '3'.*'2', '100'"),
        (slide("![](peel?d)"), "slide \"On kept\": no value ''"),
        (slide(r"$\nonsense$"), 'slide "On kept": cannot typeset'),
        ("## Silent\n", 'slide "Silent": .*Notes'),
        (slide("Words.", chapter="typo"), "no chapter book/typo.ipynb"),
    ],
)
def test_a_mistake_in_a_slide_stops_the_build_and_is_named(build, text, message):
    with pytest.raises(SystemExit, match=f"talk.md.*{message}"):
        build(text)


def test_a_left_out_chapter_loses_its_slides_and_the_title_is_the_books(build):
    html = build(slide("![](any?d=1)", chapter="gone") + slide("![](peel?d=100)"))
    assert re.findall("<h[12]>(.*)</h", html) == ["Talk", "On kept"]
    assert 'data-src="../figures/kept/peel.html?bare&amp;light&amp;peel.d=100"' in html
    assert "<title>Talk: Near &amp; &lt;far&gt;</title>" in html


def test_a_renamed_lecture_leaves_no_old_page(build, tmp_path):
    build("")
    build("", name="speech")
    assert [page.name for page in tmp_path.glob("html/slides/*.html")] == ["speech.html"]


@pytest.fixture
def present(visit, site):
    """Open a lecture from a folder, where its figures belong to another origin."""

    def present(address):
        page = visit(f"slides/{address}", home=f"{site.as_uri()}/", **HALL)
        page.wait_for_function("Reveal.isReady()")
        return page

    return present


@each_lecture
def test_every_slide_fits_and_can_be_read_from_the_back(present, lecture):
    page = present(f"{lecture.stem}.html")
    assert page.locator("iframe[src]").count() <= 1 < page.locator("iframe").count()
    faults = page.locator(".slide").evaluate_all(
        """(slides) => slides.filter((slide) => {
          slide.parentElement.style.display = "block";
          const sizes = [...slide.querySelectorAll("p, li, td")].map(
            (text) => parseFloat(getComputedStyle(text).fontSize));
          return Math.min(...sizes) < 28 || slide.querySelector("iframe")?.offsetHeight < 480
            || slide.scrollHeight > slide.clientHeight || slide.scrollWidth > slide.clientWidth;
        }).map((slide) => slide.querySelector("h1, h2").textContent)"""
    )
    assert not faults


def test_the_clicker_goes_on_after_a_slider_was_moved(present):
    page = present("1-distances.html#/2")
    figure = page.frame_locator("section.present iframe")
    for key, number in [("PageDown", "4"), ("PageUp", "3")]:
        expect(figure.get_by_role("slider")).to_be_enabled()
        before = figure.locator("output").inner_text()
        figure.get_by_role("slider").click()
        expect(figure.locator("output")).not_to_have_text(before)
        page.keyboard.press(key)
        expect(page.locator("section.present .number")).to_have_text(number)
    # The arrows belong to the slides again.
    page.keyboard.press("ArrowLeft")
    expect(page.locator("section.present .number")).to_have_text("2")


def test_the_speakers_view_follows_the_slides_from_a_folder(present):
    page = present("1-distances.html#/1")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    notes = opened.value.locator(".speaker-controls-notes .value")
    shown = opened.value.frame_locator("#current-slide iframe").locator("section.present .number")
    expect(shown).to_have_text("2")
    expect(notes).to_contain_text("Drag the query")
    page.keyboard.press("PageDown")
    expect(shown).to_have_text("3")
    expect(notes).to_contain_text("press Play")


def test_a_lecture_prints_one_slide_a_page_with_every_figure_at_its_setting(present):
    # The page is no place to count them: reveal.js takes them all out while it sets them for print.
    source = (ROOT / "book/slides/3-real-data.md").read_text(encoding="utf-8")
    slides = len(re.findall("^##? ", source, re.MULTILINE))
    page = present("3-real-data.html?print-pdf")
    expect(page.locator(".pdf-page .slide")).to_have_count(slides)
    expect(page.locator(".pdf-page iframe")).to_have_count(source.count("![]("))
    for frame in page.locator("iframe").all():
        expect(frame.content_frame.locator("svg.frame")).to_be_visible(timeout=30_000)
        # The controls are enabled once the figure has taken its setting.
        expect(frame.content_frame.locator(":disabled")).to_have_count(0)
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == slides
