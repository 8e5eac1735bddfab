"""The build's promises, on a one-page book with the real configuration and extensions."""

import re
import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from scripts.contents import ROOT, web_address
from tests.book import building

CODE = """
from lib.extra import power
from lib.sliders import explore
explore(lambda ax, d: ax.plot([0, power(d), 1]), d=[1, 2], alt="A bent line.")
"""


@pytest.fixture
def book(tmp_path, monkeypatch):
    # Python could take an edit of the same length, within a second, for no edit.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    building.copy_set_up(tmp_path)
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: book/page\n")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    page = new_notebook(cells=[new_markdown_cell("# Page"), new_code_cell(CODE)], metadata=kernel)
    nbformat.write(page, tmp_path / "book/page.ipynb")
    return tmp_path


def build(book, power="0.5**d"):
    (book / "lib/extra.py").write_text(f"import warnings\npower = lambda d: {power}\n")
    log = building.build(book)
    return (book / "_build/html/book/page.html").read_text(), log


def test_an_edit_to_lib_redraws_the_figure_and_nothing_else_does(book):
    def figure(html):
        return re.search("<figure.*</figure>", html, re.DOTALL)[0]

    first, log = build(book)
    assert "Using cached notebook" in log, "MyST-NB ran the notebook a second time"
    assert "executed page.ipynb" not in build(book)[1]
    second, log = build(book, "0.9**d")
    assert "executed page.ipynb" in log
    assert figure(first) != figure(second)


@pytest.mark.parametrize(
    ("power", "message"),
    [("1 / (d - 2)", "failed at d=2: ZeroDivisionError"), ("warnings.warn('odd') or d", "stderr")],
)
def test_trouble_in_any_state_fails_the_build(book, power, message):
    with pytest.raises(RuntimeError, match=message):
        build(book, power)


def test_binder_button_follows_the_setting_then_the_remote_and_is_otherwise_absent(book):
    html, _ = build(book)
    assert "mybinder" not in html and "github.com" not in html

    subprocess.run(["git", "init", "-q"], cwd=book, check=True)
    remote = "https://user:secret@github.com/fork/course.git"
    subprocess.run(["git", "remote", "add", "origin", remote], cwd=book, check=True)
    html, _ = build(book)
    assert "mybinder.org/v2/gh/fork/course/HEAD?urlpath=lab/tree/book/page.ipynb" in html
    assert "secret" not in html

    config = book / "_config.yml"
    config.write_text(config.read_text().replace(' url: ""', " url: https://github.com/set/here"))
    assert "mybinder.org/v2/gh/set/here/HEAD" in build(book)[0]


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("git@github.com:a/b.git\n", "https://github.com/a/b"),
        ("git@github.com:42/b.c", "https://github.com/42/b.c"),
        ("ssh://git@gitlab.com:22/a/b.git", "https://gitlab.com/a/b"),
        ("https://github.com/a/b/", "https://github.com/a/b"),
        ("/srv/github.com/a/b", ""),
        ("https://git.example/a/b.git", ""),
        ("", ""),
    ],
)
def test_only_a_public_remote_gives_an_address(remote, address):
    assert web_address(remote) == address


def test_clean_removes_the_build_and_keeps_the_handouts(tmp_path):
    for name in ["html/index.html", ".doctrees/a", "handouts/11-lab.ipynb"]:
        (tmp_path / "_build" / name).parent.mkdir(parents=True)
        (tmp_path / "_build" / name).write_text("work")
    subprocess.run(["make", "-f", ROOT / "Makefile", "clean"], cwd=tmp_path, check=True)
    assert [path.name for path in (tmp_path / "_build").rglob("*")] == ["handouts", "11-lab.ipynb"]
