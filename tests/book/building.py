"""Build a small book with the real configuration and extensions."""

import os
import shutil
import subprocess
import sys

from scripts.contents import ROOT


def copy_set_up(book):
    """Give the folder all that a book needs but its pages and its contents."""
    for folder in ["lib", "book/_ext", "book/_static"]:
        shutil.copytree(ROOT / folder, book / folder)
    shutil.copy(ROOT / "_config.yml", book)
    return book


def build(book, *options):
    """Return the log of a build as strict as `make book`, or raise with its errors."""
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    result = subprocess.run(
        [*command, "build", ".", "--warningiserror", "--keep-going", *options],
        cwd=book,
        env=os.environ | {"PYTHONPATH": str(book)},
        capture_output=True,
        text=True,
    )
    if result.returncode:
        raise RuntimeError(result.stderr)
    return result.stdout
