"""The handouts hold no answers, travel on their own, and never replace a student's work."""

import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbclient import execute
from nbformat.v4 import new_output

from scripts.chapters import CHAPTERS, ROOT, cells
from scripts.contents import read_book
from scripts.handouts import is_solution, write_handouts
from scripts.plain import names_in, plain


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handouts")
    write_handouts(read_book(), folder)
    return folder


@pytest.fixture
def copy(tmp_path):
    """A book of one chapter, beside a stray copy of it."""
    (tmp_path / "book").mkdir()
    for name in ["02-beyer.ipynb", "02-beyer-Copy1.ipynb"]:
        shutil.copy(ROOT / "book/02-beyer.ipynb", tmp_path / "book" / name)
    shutil.copy(ROOT / "_config.yml", tmp_path)
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: book/02-beyer\n")
    return read_book(tmp_path)


@pytest.mark.parametrize("path", CHAPTERS[1:], ids=lambda path: path.stem)
def test_handout_is_plain_markdown_with_a_place_for_each_answer_and_no_solution(path, folder):
    (handout,) = folder.glob(f"{path.stem}*")
    source, found = cells(path), cells(handout)
    text = "\n".join(cell.source for cell in found if cell.cell_type == "markdown")
    assert not re.search(r":::|^:\w+:|\{[\w:]+\}`|\)=$|\$\$ \(|\]\([\w-]+\.(md|ipynb)", text, re.M)
    assert "%pip install" in text
    exercises = [i for i, cell in enumerate(found) if "### Exercise" in cell.source]
    assert len(exercises) == sum("{exercise}" in cell.source for cell in source)
    titles = re.findall(r"^### Exercise (\S+):", text, re.M)
    assert titles == [f"{int(path.stem[:2])}.{n + 1}" for n in range(len(exercises))]
    for after in (found[i + 1].source for i in exercises):
        assert re.match(r"\*Your ", after) or "..." in after, after
    everything = "\n".join(cell.source for cell in found)
    for cell in filter(is_solution, source):
        assert max(cell.source.splitlines(), key=len) not in text and cell.source not in everything


def test_no_handout_uses_a_name_that_only_a_solution_defines(folder, tmp_path):
    for handout in folder.iterdir():
        code = "\n".join(cell.source for cell in cells(handout) if cell.cell_type == "code")
        (tmp_path / f"{handout.stem}.py").write_text(code.replace("%%capture", ""), "utf-8")
    ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821", tmp_path]
    assert subprocess.run(ruff).returncode == 0


@pytest.mark.parametrize("name", ["02-beyer-exercises.ipynb", "11-lab.ipynb"])
def test_a_sheet_and_the_lab_run_away_from_the_book(folder, name):
    notebook = nbformat.read(folder / name, as_version=4)
    # %%capture swallows an exception, so the code runs bare here.
    for cell in notebook.cells:
        cell.source = cell.source.removeprefix("%%capture\n")
    assert execute(notebook, cwd=str(folder), timeout=300).cells[2].execution_count == 1


@pytest.mark.parametrize("work", ["answer", "released", "damaged"])
def test_a_handout_that_may_hold_work_is_never_replaced(copy, tmp_path, work):
    (path,) = write_handouts(copy, tmp_path / "out")
    notebook = nbformat.read(path, as_version=4)
    if work == "answer":
        notebook.cells[5].source = "My answer."
    else:
        del notebook.metadata["handout_digest"]
    text = "{ half a file" if work == "damaged" else nbformat.writes(notebook)
    path.write_text(text, encoding="utf-8")
    assert write_handouts(copy, path.parent) == {path: False}
    assert path.read_text(encoding="utf-8") == text


def test_an_untouched_handout_follows_its_chapter_but_takes_no_outputs(copy, tmp_path):
    copy = copy._replace(chapters=[copy.chapters[0].rename(tmp_path / "book/02-lab.ipynb")])
    (path,) = write_handouts(copy, tmp_path / "out")
    chapter = nbformat.read(copy.chapters[0], as_version=4)
    chapter.cells[0].source = "# A new title"
    chapter.cells[1].outputs = [new_output("stream", text="spoiler")]
    chapter.metadata.widgets = {"state": "spoiler"}
    nbformat.write(chapter, copy.chapters[0])
    assert write_handouts(copy, path.parent) == {path: True}
    assert "A new title" in path.read_text("utf-8") and "spoiler" not in path.read_text("utf-8")


def test_references_become_the_names_that_the_handout_shows():
    text = (
        ":::{prf:theorem} Mine\n:label: thm-a\n$$\nx\n$$ (eq-a)\n:::\n\n"
        "By {prf:ref}`thm-a`, {eq}`eq-a`, {ref}`that <thm-a>` and [them](references.md#ref-b)."
    )
    assert plain(text, names_in(text, 8)) == (
        "**Theorem 1: Mine**\n\n$$\nx\n\\tag{1}\n$$\n\nBy Theorem 1, (1), that and them."
    )
