"""Numbers and links, in a small book with parts: on the site, on paper, and less a chapter."""

import re
import shutil

import pytest
from bs4 import BeautifulSoup

from tests.book.building import build, copy_set_up

CONTENTS = """
format: jb-book
root: book/front
parts:
  - caption: First
    numbered: true
    chapters:
      - file: book/near
      - file: book/spare
  - caption: Second
    numbered: true
    chapters:
      - file: book/far
"""
FRONT = """# Front

Read [the near chapter](near.md), [the spare chapter](spare.md) and
[its section](spare.md#second-section). See {prf:ref}`thm-spare-first`, {eq}`eq-spare-first` and
{ref}`this exercise <ex-spare-first>`. Then see {prf:ref}`thm-far-second` and {eq}`eq-far-second`.
"""
SECTION = """
## PLACE section

:::{prf:theorem} NAME
:label: thm-NAME
$$
a = b
$$ (eq-NAME)
:::

:::{exercise} NAME
:label: ex-NAME
Prove it.
:::

:::{solution} ex-NAME
:class: dropdown
By {prf:ref}`thm-NAME`,

$$
b = a
$$ (eq-solved-NAME)
:::
"""
CHAPTERS = ["near", "spare", "far"]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    book = copy_set_up(tmp_path_factory.mktemp("whole"))
    (book / "_toc.yml").write_text(CONTENTS)
    (book / "book/front.md").write_text(FRONT)
    for chapter in CHAPTERS:
        sections = [
            SECTION.replace("PLACE", place).replace("NAME", f"{chapter}-{place}")
            for place in ["first", "second"]
        ]
        (book / f"book/{chapter}.md").write_text(f"# {chapter}\n" + "".join(sections))
    # A stray copy is not in the contents either, but the links to its labels must stay.
    shutil.copy(book / "book/far.md", book / "book/far-copy.md")
    build(book)
    return book


@pytest.fixture(scope="module")
def tex(whole, tmp_path_factory):
    book = shutil.copytree(whole, tmp_path_factory.mktemp("paper") / "book")
    build(book, "--builder", "latex")
    return next(book.glob("_build/latex/*.tex")).read_text(encoding="utf-8")


def article(book, page):
    html = (book / f"_build/html/book/{page}.html").read_text(encoding="utf-8")
    return BeautifulSoup(html, "html.parser").article


def on_site(book, selector):
    return [tag for chapter in CHAPTERS for tag in article(book, chapter).select(selector)]


def links(book):
    return {a.text: a["href"] for a in article(book, "front").p.select("a")}


@pytest.mark.parametrize("kind", ["Exercise", "Theorem"])
def test_a_box_has_the_same_number_on_paper_as_on_the_site(whole, tex, kind):
    pattern = rf"{kind} ([\d.]+)\W+(\w+)-(\w+)"
    titles = " ".join(title.text for title in on_site(whole, ".admonition-title"))
    site = re.findall(pattern, titles)
    assert [number for number, *_ in site] == ["1.1", "1.2", "2.1", "2.2", "3.1", "3.2"]
    assert re.findall(pattern, tex.replace(r"\sphinxhyphen{}", "-")) == site


def test_an_equation_keeps_its_number_on_paper_even_in_a_solution_at_the_back(whole, tex):
    site = {tag.parent["id"]: tag.text.strip("()#") for tag in on_site(whole, ".eqno")}
    paper = re.findall(r"\\theequation}{([\d.]+)}\\begin{equation}\\label{.*:(.*)}", tex)
    assert len(site) == 12
    assert {f"equation-{label}": number for number, label in paper} == site


def test_every_link_on_paper_has_its_target_even_from_a_solution_at_the_back(tex):
    plain = re.sub(r"\\detokenize{(.*?)}", r"\1", tex)
    targets = re.findall(r"\\(?:hyperref\[|eqref{|pageref{)(.*?)[]}]", plain)
    assert "book/near:thm-near-first" in targets
    assert set(targets) <= set(re.findall(r"\\label{(.*?)}", plain))


def test_links_to_a_chapter_left_out_become_text_and_return_with_it(whole, tmp_path):
    book = shutil.copytree(whole, tmp_path / "book")
    (book / "_toc.yml").write_text(CONTENTS.replace("      - file: book/spare\n", ""))
    build(book)
    assert " ".join(article(book, "front").p.text.split()) == (
        "Read the near chapter, the spare chapter and its section. See (left out), (left out) and "
        "this exercise. Then see Theorem 2.2 and (2.3)."
    )
    assert links(book) == {
        "the near chapter": "near.html",
        "Theorem 2.2": "far.html#thm-far-second",
        "(2.3)": "far.html#equation-eq-far-second",
    }

    (book / "_toc.yml").write_text(CONTENTS)
    build(book)
    assert links(book) == links(whole) and len(links(whole)) == 8
