"""`lib` away from the checkout: installed from a wheel or a git URL, and on Binder."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import nbformat
import pytest
from nbclient import execute
from nbformat.v4 import new_code_cell

from scripts.chapters import ROOT


def call(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def pins(path):
    return set(re.findall(r"^([\w-]+)==(\S+)", (ROOT / path).read_text(), flags=re.MULTILINE))


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_lib_runs_a_chapter_in_an_empty_folder(route, tmp_path, monkeypatch):
    source, target, empty = (tmp_path / name for name in ["source", "target", "empty"])
    shutil.copytree(ROOT / "lib", source / "lib")
    for name in ["pyproject.toml", "README.md", ".gitignore"]:
        shutil.copy(ROOT / name, source)
    pip, offline = (
        [sys.executable, "-m", "pip"],
        ["--no-deps", "--no-index", "--no-build-isolation"],
    )
    if route == "wheel":
        call(*pip, "wheel", *offline, ".", cwd=source)
        (package,) = source.glob("*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in ["init", "add .", "commit --no-gpg-sign -m test"]:
            call(*git, *step.split(), cwd=source)
        package = f"git+{source.as_uri()}"
    call(*pip, "install", *offline, "--target", target, package, cwd=tmp_path)

    empty.mkdir()
    monkeypatch.setenv("PYTHONPATH", str(target), prepend=os.pathsep)
    notebook = nbformat.read(ROOT / "book/02-beyer.ipynb", as_version=4)
    notebook.cells.append(new_code_cell("import lib; print(lib.__file__)"))
    execute(notebook, cwd=str(empty), timeout=300)
    assert notebook.cells[-1].outputs[0].text.startswith(str(target))


def test_binder_pins_every_dependency_at_a_version_that_the_book_pins():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = {re.match(r"[\w-]+", line)[0] for line in project["dependencies"]}
    binder = pins("binder/requirements.txt")
    assert needed | {"jupyterlab-myst"} <= dict(binder).keys()
    assert binder <= pins("requirements.txt")


def test_repo2docker_uses_the_binder_folder_and_keeps_lib_editable(tmp_path):
    # Binder sees only what git holds, and repo2docker refuses the links in .venv.
    ignored = [line.strip("/") for line in (ROOT / ".gitignore").read_text().split()]
    clone = shutil.copytree(
        ROOT, tmp_path / "clone", ignore=shutil.ignore_patterns(".git", *ignored)
    )
    user = ["--user-id", "1000", "--user-name", "jovyan"]
    recipe = call(sys.executable, "-m", "repo2docker", "--no-build", *user, ".", cwd=clone)
    # The recipe escapes the name of its environment file, py-3.14.
    assert "py-2d3-2e14" in recipe and "binder/requirements.txt" in recipe
    assert "binder/postBuild" in recipe
    assert not re.search(r"pip install --no-cache-dir \.", recipe)
