"""Write each chapter's exercise sheet, and the lab, without solutions, into `_build/handouts`."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from scripts.contents import ROOT, Book, read_book
from scripts.plain import names_in, plain


def is_solution(cell: Any) -> bool:
    """Whether a cell holds the text or the code of a solution."""
    return "solution" in cell.metadata.get("tags", []) or "{solution}" in cell.source


def _quoted(exercises: str, chapter: str) -> list[str]:
    """The chapter's theorems and equations to which the exercises refer, however indirectly."""
    blocks = {
        match["label"]: match[0]
        for pattern in [
            r"^(:{3,})\{prf:\w+\}[^\n]*\n:label: (?P<label>\S+)\n.*?^\1$",
            r"^\$\$\n(?:(?!\$\$).)*\$\$ \((?P<label>[^)]+)\)",
        ]
        for match in re.finditer(pattern, chapter, flags=re.MULTILINE | re.DOTALL)
        if match[0] not in exercises
    }
    wanted: list[str] = []
    while new := [
        block
        for label, block in blocks.items()
        if block not in wanted and f"`{label}`" in exercises + "".join(wanted)
    ]:
        wanted += new
    outermost = [a for a in wanted if not any(a != b and a in b for b in wanted)]
    return sorted(outermost, key=chapter.index)


def _sheet(cells: list[Any]) -> list[Any]:
    """The exercises, each with cells to answer in, after the chapter's code."""
    prose = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    imports, *code = [cell.source for cell in cells if cell.cell_type == "code"]
    exercises = [cell for cell in cells if "{exercise}" in cell.source]
    title = prose.splitlines()[0].removeprefix("# ")
    sheet = [
        new_markdown_cell(
            f"# Exercises: {title}\n\nRun the first two code cells. They hold the chapter's code, "
            "so that you can use its functions and data. You need not read them."
        ),
        new_code_cell(imports),
        new_code_cell(
            "\n\n".join(["%%capture", *code]),
            # The first collapses the cell in Jupyter and VS Code, and the second in Colab.
            metadata={"jupyter": {"source_hidden": True}, "cellView": "form"},
        ),
    ]
    for exercise in exercises:
        answer = new_markdown_cell("*Your answer: double-click here and write.*")
        sheet += [exercise, answer, new_code_cell("# Your code, if the answer needs any.")]
    if quoted := _quoted("".join(cell.source for cell in exercises), prose):
        sheet.append(new_markdown_cell("\n\n".join(["## Results from the chapter", *quoted])))
    return sheet


def _installation(book: Book) -> Any:
    source = f"git+{book.repository}" if book.repository else "path/to/the/book"
    where = "" if book.repository else ", with the path of your copy of the book's folder"
    return new_markdown_cell(
        f"This notebook comes from *{book.title}*, and needs that book's helper package. Unless "
        f"`import lib.sliders` works already, run this line in a new cell{where}. Then restart "
        f"the kernel.\n\n```\n%pip install {source}\n```"
    )


def _digest(notebook: Any) -> str:
    content = [
        (cell.source, cell.get("outputs"), cell.get("attachments")) for cell in notebook.cells
    ]
    return hashlib.sha256(repr(content).encode()).hexdigest()


def handouts(book: Book) -> Iterator[tuple[str, Any]]:
    """The file name and the notebook of each handout."""
    for place, path in enumerate(book.chapters):  # The front page is number 0.
        chapter = nbformat.read(path, as_version=4)
        if any(is_solution(cell) and "{exercise}" in cell.source for cell in chapter.cells):
            raise ValueError(f"{path.name} has an exercise and a solution in one cell: split it")
        # New cells leave behind any outputs with which the chapter was saved.
        cells = [
            new_code_cell(cell.source)
            if cell.cell_type == "code"
            else new_markdown_cell(cell.source)
            for cell in chapter.cells
            if not is_solution(cell)
        ]
        if not any("{exercise}" in cell.source for cell in cells):
            continue
        is_lab = path.stem.endswith("-lab")
        cells = cells if is_lab else _sheet(cells)
        cells.insert(1, _installation(book))
        prose = [cell for cell in cells if cell.cell_type == "markdown"]
        names = names_in("\n\n".join(cell.source for cell in prose), place)
        for cell in prose:
            cell.source = plain(cell.source, names)
        for number, cell in enumerate(cells):
            cell.id = f"cell-{number}"
        notebook = new_notebook(cells=cells, metadata={"kernelspec": chapter.metadata.kernelspec})
        notebook.metadata.handout_digest = _digest(notebook)
        yield path.name if is_lab else f"{path.stem}-exercises.ipynb", notebook


def _is_untouched(path: Path) -> bool:
    """Whether a file is a handout just as we wrote it, so that replacing it loses nothing."""
    try:
        notebook = nbformat.read(path, as_version=4)
    except ValueError:
        return False
    return bool(notebook.metadata.get("handout_digest") == _digest(notebook))


def write_handouts(book: Book, folder: Path) -> dict[Path, bool]:
    """Write the handouts into `folder`, but never over anyone's work. Say which were written."""
    folder.mkdir(parents=True, exist_ok=True)
    written = {}
    for name, notebook in list(handouts(book)):
        path = folder / name
        written[path] = not path.exists() or _is_untouched(path)
        if written[path]:
            nbformat.write(notebook, path)
    return written


if __name__ == "__main__":
    for path, is_new in write_handouts(read_book(), ROOT / "_build" / "handouts").items():
        kept = "" if is_new else ": kept, as it may hold your work. Move it to get a fresh one"
        print(f"{path.relative_to(ROOT)}{kept}")
