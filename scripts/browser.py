"""Chromium and loopback servers for the tests and benchmarks. Run it to install a browser."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, ConsoleMessage, Page, Route, sync_playwright

_NOTEBOOK = "jupyterapp.shell.currentWidget.content"
_CELLS = f"{_NOTEBOOK}.widgets.map((cell) => cell.model.toJSON())"
_ALL_RUN = f"{_CELLS}.every((cell) => cell.execution_count !== null)"
_DRAWS = "(cell) => cell.source.includes('explore(')"


def _on_path() -> str | None:
    # The headless shell opens a page in half the time of the full browser.
    names = ["chromium-headless-shell", "chromium", "chromium-browser"]
    return next(filter(None, map(shutil.which, names)), None)


def install() -> None:
    """Unless Chromium is on PATH, take Debian's package as root, and Playwright's otherwise."""
    if _on_path():
        return
    release = Path("/etc/os-release")
    if release.exists() and "\nID=debian" in release.read_text() and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-y", "-qq", "chromium-headless-shell"], check=True)
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


@contextmanager
def chromium() -> Iterator[Browser]:
    """A headless Chromium."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=_on_path(), args=["--disable-quic"])
        yield browser
        browser.close()


@contextmanager
def offline_page(browser: Browser, home: str, **options: Any) -> Iterator[tuple[Page, list[str]]]:
    """A page that may load only addresses under `home`, and a list of all that went wrong in it."""
    problems: list[str] = []

    def refuse(route: Route) -> None:
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    def listen(message: ConsoleMessage) -> None:
        if message.type == "error":
            problems.append(f"{message.text} {message.location}")

    with browser.new_context(**options) as context:
        context.route(lambda url: not url.startswith(home), refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(f"script error: {error}"))
        page.on("console", listen)
        yield page, problems


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        """Keep the requests out of the test output."""


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """Serve `folder` on loopback under a sub-path, as GitHub Pages would. Yield its address."""
    handler = partial(_QuietHandler, directory=str(folder.parent))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        finally:
            server.shutdown()


@contextmanager
def jupyterlab(
    browser: Browser,
    notebook: Path,
    *,
    python: str = sys.executable,
    run: bool = True,
    trust: bool = False,
) -> Iterator[Page]:
    """Open `notebook` in a JupyterLab of its own, with fresh settings, and run all its cells."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    home, token = f"http://127.0.0.1:{port}/", secrets.token_hex()
    config = {
        "ServerApp": {"ip": "127.0.0.1", "port": port, "port_retries": 0, "allow_root": True},
        "IdentityProvider": {"token": token},
        "LabApp": {
            "open_browser": False,
            "expose_app_in_browser": True,
            # These would have the server itself reach out to the network.
            "news_url": None,
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        },
    }
    with TemporaryDirectory() as settings:
        folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"]
        env = os.environ | dict.fromkeys(folders, settings)
        Path(settings, "jupyter_lab_config.json").write_text(json.dumps(config))
        # So would the list of extensions.
        disabled = {"disabledExtensions": {"@jupyterlab/extensionmanager-extension": True}}
        Path(settings, "labconfig").mkdir()
        Path(settings, "labconfig/page_config.json").write_text(json.dumps(disabled))
        command = [python, "-m", "jupyterlab"]
        if trust:
            subprocess.run([python, "-m", "jupyter", "trust", notebook], env=env, check=True)
        log = Path(settings, "log")
        with log.open("w") as stream:
            server = subprocess.Popen(command, cwd=notebook.parent, env=env, stderr=stream)
        try:
            while not list(Path(settings).glob("jpserver-*.json")):
                if server.poll() is not None:
                    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")
                time.sleep(0.1)
            with offline_page(browser, home, viewport={"width": 1280, "height": 900}) as (page, _):
                page.set_default_timeout(120_000)
                page.goto(f"{home}lab/tree/{notebook.name}?token={token}")
                page.wait_for_function(
                    "window.jupyterapp?.shell.currentWidget?.sessionContext"
                    "?.session?.kernel?.status === 'idle'"
                )
                if run:
                    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
                yield page
        finally:
            server.terminate()
            server.wait()


def move_first_slider(page: Page) -> int:
    """Once all cells have run, step the first slider and send it to its end. Count the pictures."""
    page.wait_for_function(_ALL_RUN)
    figure = page.locator(".explore-live").first
    # JupyterLab 4 hides the cells that are out of view, so it has to do the scrolling itself.
    page.evaluate(f"{_NOTEBOOK}.scrollToItem?.({_CELLS}.findIndex({_DRAWS}))")
    figure.scroll_into_view_if_needed()
    seen = {figure.locator("svg.frame").inner_html()}
    for key in ["ArrowRight", "End"]:
        old = figure.locator("svg.frame").element_handle()
        figure.locator("[role=slider], .ui-slider-handle").first.press(key)
        page.wait_for_function("svg => !svg.isConnected", arg=old)
        seen.add(figure.locator("svg.frame").inner_html())
    return len(seen)


if __name__ == "__main__":
    install()
