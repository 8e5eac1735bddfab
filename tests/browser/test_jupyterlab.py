"""A real chapter in a real JupyterLab."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from nbclient import execute
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from scripts.browser import jupyterlab, move_first_slider
from scripts.chapters import ROOT


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    notebook = tmp_path_factory.mktemp("lab") / "02-beyer.ipynb"
    shutil.copy(ROOT / "book" / notebook.name, notebook)
    with jupyterlab(browser, notebook) as page:
        yield page


def test_slider_changes_the_picture_from_the_keyboard(lab):
    assert move_first_slider(lab) == 3
    figure = lab.locator(".explore-live").first
    expect(figure.locator(".widget-readout").first).to_have_text("1,000")
    expect(lab.locator(".explore-still").first).to_be_hidden()
    assert lab.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0


def test_run_all_leaves_the_output_of_a_solution_folded(lab):
    lab.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(999)")
    fold = lab.locator(".jp-CodeCell").last.locator("details")
    output = fold.get_by_text("same neighbour")
    expect(output).to_be_attached(timeout=120_000)
    expect(lab.locator(".jp-CodeCell").last.get_by_text("d = 1000")).to_be_hidden()
    fold.get_by_text("Output of the solution").click()
    expect(output).to_be_visible()


def test_theorems_and_exercises_render_and_solutions_are_folded(lab):
    expect(lab.locator("details", has_text="Solution").first).to_be_attached()
    text = "\n".join(lab.locator(".jp-MarkdownCell .myst").all_text_contents())
    assert "Theorem" in text and "Exercise" in text
    assert ":::" not in text and "Unknown Directive" not in text and "⚠" not in text
    solution = lab.locator("details", has_text="Solution").first
    solution.scroll_into_view_if_needed()
    answer = solution.locator("p").first
    expect(answer).to_be_hidden()
    solution.locator("summary").first.click(position={"x": 8, "y": 8})
    expect(answer).to_be_visible()


def test_a_choice_gives_its_verdict_only_when_it_is_opened(lab):
    choice = lab.locator("details", has_text="Right.").first
    choice.scroll_into_view_if_needed()
    expect(choice.get_by_text("Right.")).to_be_hidden()
    choice.locator("summary").click(position={"x": 8, "y": 8})
    expect(choice.get_by_text("Right.")).to_be_visible()


SAVED = """from lib.sliders import explore
explore(lambda ax, d: ax.plot([0, d]), d=[1, 2], alt="A line.", labels={"d": "a long label " * 4})
explore(lambda ax: ax.plot([1, 0]), alt="Another line.")"""


@pytest.mark.parametrize("trusted", [False, True])
def test_a_saved_notebook_shows_stills_until_it_is_run(browser, tmp_path, trusted):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    notebook = new_notebook(cells=[new_code_cell(SAVED)], metadata=kernel)
    # Playwright holds this thread's event loop. JupyterLab saves no state of widgets.
    with ThreadPoolExecutor() as pool:
        pool.submit(execute, notebook, store_widget_state=False).result()
    nbformat.write(notebook, tmp_path / "saved.ipynb")
    with jupyterlab(browser, tmp_path / "saved.ipynb", run=False, trust=trusted) as page:
        for alt in ["A line.", "Another line."]:
            still = page.get_by_alt_text(alt, exact=True)
            expect(still).to_be_visible()
            expect(still).not_to_have_js_property("naturalHeight", 0)
        assert not re.search("widget|VBox", page.locator(".jp-OutputArea").first.inner_text())

        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        label = page.locator(".widget-label", has_text="a long label")
        expect(label).to_be_visible()
        assert label.evaluate(
            "e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight"
        )
        expect(page.get_by_alt_text("A line.", exact=True)).to_be_hidden()
