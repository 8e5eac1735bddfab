"""Folds, formulas, citations and rebuilds, on the few pages of sample/ with the real set-up."""

import re
import shutil
from pathlib import Path
from urllib.parse import urlencode

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from tests.book.building import build, copy_set_up
from tests.browser.figures import at_rest

TITLE = "Far & <Wide>"
CONTENTS = "format: jb-book\nroot: book/boxes\nchapters:\n- file: book/references\n"
# Flushing sends each piece by itself, as a slow call between two prints would.
PRINTS = 'print("one", end=" ", flush=True)\nprint("row", flush=True)\nprint("\\nlast")'


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    book = tmp_path_factory.mktemp("sample")
    shutil.copytree(Path(__file__).with_name("sample"), book / "book")
    copy_set_up(book)
    config = (book / "_config.yml").read_text(encoding="utf-8")
    (book / "_config.yml").write_text(re.sub("(?m)^title: .*", f"title: {TITLE}", config))
    (book / "_toc.yml").write_text(CONTENTS + "- file: book/prints\n")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    cells = [new_markdown_cell("# Prints"), new_code_cell(PRINTS)]
    nbformat.write(new_notebook(cells=cells, metadata=kernel), book / "book/prints.ipynb")
    build(book)
    return book


@pytest.fixture
def book(sample, tmp_path):
    """A built copy to edit."""
    return shutil.copytree(sample, tmp_path / "book")


@pytest.fixture
def read(visit, sample):
    home = (sample / "_build/html").as_uri() + "/"
    return lambda address, **options: visit(address, home=home, **options)


def open_folds(page):
    return page.locator("details[open] > summary").all_text_contents()


def is_clear_of_the_header(page, element):
    expect(element).to_be_in_viewport()
    at_rest(page)
    header = page.locator(".bd-header-article").bounding_box()
    return element.bounding_box()["y"] >= header["y"] + header["height"]


def test_folds_have_names_of_their_own_and_open_without_javascript(read):
    page = read("book/boxes.html", java_script_enabled=False)
    assert page.locator("article summary").all_text_contents()[1:] == [
        "A. The nearest point for Check yourself: which point votes?",
        "B. The farthest point for Check yourself: which point votes?",
        "Optional: a detour",
        "Hint for Optional: a detour",
        "Hint for Exercise 1",
        "Solution for Exercise 1",
        "Proof",
    ]
    expect(page.get_by_text("Start with one.")).to_be_hidden()
    page.locator(".exercise summary").press("Enter")
    expect(page.get_by_text("Start with one.")).to_be_visible()


def test_focus_ring_is_drawn_inside_a_fold_where_nothing_clips_it(read):
    page = read("book/boxes.html")
    page.keyboard.press("Tab")
    for summary in page.locator("article summary:visible").all():
        before = summary.screenshot()
        summary.focus()
        assert summary.screenshot() != before


def test_right_and_wrong_choices_look_alike_until_opened(read):
    right, wrong = (
        read("book/boxes.html")
        .locator(".choice")
        .evaluate_all(
            """all => all.map((choice) => [choice, choice.firstElementChild].map((e) => {
          const style = getComputedStyle(e);
          return [style.color, style.background, style.border, style.font, style.height];
        }))"""
        )
    )
    assert right == wrong


def test_link_opens_the_folds_around_its_target_on_load_on_a_click_and_again(read):
    page = read("book/boxes.html#equation-eq-deep")
    for _ in range(2):
        assert is_clear_of_the_header(page, page.locator("#equation-eq-deep"))
        assert open_folds(page) == ["Optional: a detour", "Hint for Optional: a detour"]
        page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = false))")
        page.get_by_role("link", name="(1)").click()
    page.evaluate("location.hash = document.querySelector('.choice p').id")
    expect(page.get_by_text("It alone votes.")).to_be_in_viewport()


def test_printing_opens_the_folds_in_the_light_theme_and_then_puts_all_back(read):
    page = read("book/boxes.html", color_scheme="dark")
    page.locator(".predict summary").click()
    state = "[document.documentElement.dataset.theme, document.querySelectorAll('[open]').length]"
    page.evaluate(f"addEventListener('beforeprint', () => (window.printed = {state}))")
    page.pdf()
    assert page.evaluate("printed") == ["light", page.locator("details").count()]
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert page.evaluate(state) == ["dark", 1]


@pytest.mark.parametrize(
    ("query", "marked"),
    [("quokkas erdos", ["quokka", "Erdős"]), ("(A.7)", ["A.7"]), ("<b>bold</b>", ["b>bold</b"])],
)
def test_search_leads_to_the_marked_passage_inside_two_folds(read, query, marked):
    page = read(f"search.html?{urlencode({'q': query})}")
    expect(page.get_by_role("status")).to_have_text(f"1 section matches “{query}”.")
    assert page.locator("article b").count() == 0
    page.locator("#search-results a").click()
    expect(page.locator("mark")).to_have_text(marked)
    assert is_clear_of_the_header(page, page.locator("mark").first)


@pytest.mark.parametrize("query", ["okka", "[a-z]+ \\", "?!", "quokka hamming"])
def test_search_says_so_when_nothing_matches(read, query):
    page = read(f"search.html?{urlencode({'q': query})}")
    expect(page.get_by_role("status")).to_have_text(f"No section matches “{query}”.")


@pytest.mark.parametrize("name", ["Beyer and others", "Gumbel"])
def test_citation_lands_on_its_entry_and_highlights_it(read, name):
    page = read("book/boxes.html")
    page.get_by_role("link", name=name).click()
    entry = page.locator(":target")
    expect(entry).to_contain_text(name)
    assert is_clear_of_the_header(page, entry)
    expect(entry).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    expect(page.locator("#ref-hamming-1950")).to_have_css("background-color", "rgba(0, 0, 0, 0)")


def test_formulas_keep_their_lines_and_stretch_their_brackets(read):
    page = read("book/boxes.html")
    page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
    assert page.locator(".solution math > mtable > mtr").count() == 2
    brackets = page.locator("#equation-eq-deep mo").filter(has_text=re.compile("[()]")).all()
    heights = [bracket.bounding_box()["height"] for bracket in brackets]
    plain, _, left, right, big_left, big_right = heights
    assert left == right > 2 * plain
    assert big_left == big_right > 1.5 * plain


def test_the_root_of_a_short_letter_sinks_no_lower_than_that_of_a_tall_one(read):
    roots = read("book/boxes.html").locator("p", has_text="Roots stand level").locator("msqrt")
    short, tall = (root.bounding_box() for root in roots.all())
    assert short["y"] + short["height"] == pytest.approx(tall["y"] + tall["height"], abs=0.5)


def test_no_line_breaks_between_a_formula_and_its_brackets_or_its_ending(read):
    words = read("book/boxes.html").locator("p", has_text="Nothing parts")
    one_line = words.bounding_box()["height"]
    words.evaluate("(p) => (p.style.width = 0)")
    assert round(words.bounding_box()["height"] / one_line) == 3


def test_what_a_cell_prints_in_pieces_shows_as_it_would_in_a_terminal(read):
    assert read("book/prints.html").locator(".output").all_inner_texts() == ["one row\n\nlast\n"]


def test_search_ranks_prose_above_code(read):
    links = read("search.html?q=one").locator("#search-results a")
    assert links.all_inner_texts() == [TITLE, "Prints"]


def test_title_setting_alone_retitles_the_logo_the_footer_and_the_pdf(read, book):
    page = read("book/boxes.html")
    expect(page.locator(".logo__title")).to_have_text(TITLE)
    expect(page.locator(".extra_footer em").first).to_have_text(TITLE)
    build(book, "--builder", "latex")
    tex = (book / "_build/latex/far-wide.tex").read_text(encoding="utf-8")
    assert r"\title{Far \& " in tex and r"\author{the contributors to Far \& " in tex


def test_page_removed_from_the_contents_leaves_no_trace_and_other_files_stay(book):
    site = book / "_build/html"
    (site / "other.html").write_text("Not written by Sphinx.")
    (book / "_toc.yml").write_text(CONTENTS)
    build(book)
    assert not list(site.rglob("prints.*"))
    for file in ["book/boxes.html", "book/references.html", "search.html", "searchindex.js"]:
        assert "prints.html" not in (site / file).read_text(encoding="utf-8")
    assert (site / "other.html").exists() and (site / "_sources/book/boxes.md").exists()


def test_an_edit_to_a_style_sheet_alone_reaches_the_site(book):
    (book / "book/_static/book.css").write_text("p { color: teal }")
    build(book)
    assert (book / "_build/html/_static/book.css").read_text() == "p { color: teal }"


def test_unknown_tex_command_fails_every_build_with_the_page_and_the_formula(book):
    with (book / "book/references.md").open("a") as page:
        page.write("\nA slip: $1 + \\alpah$.\n")
    for _ in range(2):
        with pytest.raises(RuntimeError, match=r"references.*cannot typeset \$1 \+ \\alpah\$"):
            build(book)
