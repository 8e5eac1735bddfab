"""Try the sliders where `make test` does not: at Binder's and Colab's versions, and in Firefox.

The first two rebuild a Python environment under `_build/elsewhere`. Neither service is contacted.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.browser import chromium, jupyterlab, move_first_slider
from scripts.chapters import CHAPTERS, ROOT
from scripts.firefox import firefox_tab

HOME = ROOT / "_build" / "elsewhere"
COLAB = {"numpy": "2.1.3", "scipy": "1.16.3", "matplotlib": "3.10.0", "ipywidgets": "7.7.1"}
# Colab's own front end is not published. JupyterLab 3 stands in, as it shows ipywidgets 7.
COLAB_REST = ["pandas==2.2.2", "scikit-learn==1.6.1", "ipython==7.34.0", "ipykernel==6.17.1"]
FRONT_END = ["jupyterlab==3.6.8", "jupyterlab-widgets<2", "setuptools<81"]

_READY = """document.readyState === "complete" && !!document.querySelector("figure.explore .tools")
  && !document.querySelector("figure.explore :disabled")"""
_MOVABLE = """[...document.querySelectorAll("figure.explore [type=range], [data-drag]")]
  .filter((part) => part.checkVisibility())"""
# Scrolls to a slider or a picture, and gives a place near each of its ends.
_BRING = """(part) => {
  part.scrollIntoView({ block: "center", behavior: "instant" });
  const { left, right, top, bottom } = part.getBoundingClientRect();
  return { left: left + 4, right: right - 4, y: (top + bottom) / 2 };
}"""


def _run(*command: object) -> str:
    words = list(map(str, command))
    return subprocess.run(words, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def _program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"{name} must be on PATH for this check")


def _in_jupyterlab(python: Path) -> None:
    """Run a chapter in that Python's own JupyterLab, and move a slider."""
    # A kernel is started as plain `python`.
    os.environ["PATH"] = f"{python.parent}{os.pathsep}{os.environ['PATH']}"
    with TemporaryDirectory() as folder, chromium() as browser:
        notebook = Path(shutil.copy(ROOT / "book/02-beyer.ipynb", folder))
        with jupyterlab(browser, notebook, python=str(python)) as page:
            if move_first_slider(page) < 3:
                sys.exit("The slider did not change the picture.")
    print("The chapter ran to its end, and its slider moves.")


def binder() -> None:
    """Binder's base, from repo2docker's lock file, with `binder/` on top."""
    version = (ROOT / "binder/runtime.txt").read_text().strip().removeprefix("python-")
    lock = files("repo2docker") / f"buildpacks/conda/environment.py-{version}-linux-64.lock"
    # Binder may run another version of repo2docker than the one that is installed.
    chosen = os.environ.get("BINDER_LOCK", lock)
    python = HOME / "binder/bin/python"
    _run(_program("micromamba"), "create", "--yes", "--prefix", HOME / "binder", "--file", chosen)
    _run(python, "-m", "pip", "install", "--requirement", "binder/requirements.txt")
    _run("env", f"PATH={python.parent}:{os.environ['PATH']}", "bash", "binder/postBuild")
    _in_jupyterlab(python)


def colab() -> None:
    """Colab's versions, with the package installed over them as a reader would."""
    python = HOME / "colab/bin/python"
    _run(sys.executable, "-m", "uv", "venv", "--seed", "--quiet", "--python=3.12", HOME / "colab")
    pins = [f"{name}=={version}" for name, version in COLAB.items()]
    _run(python, "-m", "pip", "install", *pins, *COLAB_REST, *FRONT_END)
    before = json.loads(_run(python, "-m", "pip", "list", "--format=json"))
    _run(python, "-m", "pip", "install", ".")
    after = json.loads(_run(python, "-m", "pip", "list", "--format=json"))
    if replaced := [package["name"] for package in before if package not in after]:
        sys.exit(f"Installing the package replaced {', '.join(replaced)}.")
    print("Installing the package replaced nothing.")
    _in_jupyterlab(python)
    for chapter in CHAPTERS:
        _run(python, "-m", "jupyter", "execute", chapter)
    print(f"All {len(CHAPTERS)} chapters run.")


def firefox() -> None:
    """The built site, offline in the Firefox on PATH: sliders move, and points can be dragged."""
    program = shutil.which("firefox-esr") or _program("firefox")
    moved = 0
    with firefox_tab(program) as tab:
        for chapter in CHAPTERS:
            page = ROOT / f"_build/html/book/{chapter.stem}.html"
            tab.open(page.as_uri(), ready=_READY)
            for i in range(tab.run(f"{_MOVABLE}.length")):
                part = f"{_MOVABLE}[{i}]"
                place = tab.run(f"({_BRING})({part})")
                picture = f"{part}.closest('figure').querySelector('svg').innerHTML"
                seen = set()
                for x in place["left"], place["right"]:
                    tab.click(x, place["y"])
                    seen.add(tab.run(picture))
                if len(seen) < 2:
                    sys.exit(f"{chapter.name}: control {i + 1} does not change its picture.")
                moved += 1
    print(f"{moved} sliders and dragged points move in Firefox.")


if __name__ == "__main__":
    places = {"binder": binder, "colab": colab, "firefox": firefox}
    parser = argparse.ArgumentParser(prog="make try ON=", description=__doc__)
    parser.add_argument("place", choices=places)
    place = parser.parse_args().place
    shutil.rmtree(HOME / place, ignore_errors=True)
    places[place]()
