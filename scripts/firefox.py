"""Drive a stock Firefox by WebDriver BiDi. Playwright needs a build of its own."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from websocket import create_connection


class Tab:
    """The first tab of the Firefox that listens on this loopback port."""

    def __init__(self, port: int) -> None:
        address = f"ws://127.0.0.1:{port}/session"
        self.socket = create_connection(address, timeout=120, suppress_origin=True)
        self._ask("session.new", capabilities={})
        self.context = self._ask("browsingContext.create", type="tab")["context"]

    def _ask(self, method: str, **params: Any) -> Any:
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self.socket.recv())
        if reply["type"] != "success" or reply["result"].get("type") == "exception":
            raise RuntimeError(f"{method}: {reply}")
        return reply["result"]

    def send(self, method: str, **params: Any) -> Any:
        """Give this tab a command."""
        return self._ask(method, context=self.context, **params)

    def run(self, script: str) -> Any:
        """The value of a JavaScript expression or promise."""
        expression = f"Promise.resolve({script}).then(JSON.stringify)"
        target = {"context": self.context}
        reply = self._ask(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        return json.loads(reply["result"]["value"])

    def open(self, address: str, ready: str) -> None:
        """Go to a page, and wait until the JavaScript expression `ready` holds there."""
        self.send("browsingContext.navigate", url=address, wait="complete")
        # Firefox can reply before the new page has taken the place of the old.
        deadline = time.monotonic() + 60
        while not self.run(f"location.href === {json.dumps(address)} && {ready}"):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{address} did not get ready in a minute")
            time.sleep(0.05)

    def click(self, x: float, y: float) -> None:
        """Click with the mouse at a place in the window."""
        steps: list[dict[str, Any]] = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        steps += [{"type": kind, "button": 0} for kind in ["pointerDown", "pointerUp"]]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self.send("input.performActions", actions=[mouse])


@contextmanager
def firefox_tab(program: str) -> Iterator[Tab]:
    """A tab in a headless Firefox that is offline, and has a fresh profile."""
    with TemporaryDirectory() as profile:
        options = ["--headless", "--offline", "--remote-debugging-port=0", "--profile", profile]
        quiet = subprocess.DEVNULL
        browser = subprocess.Popen([program, *options], stdout=quiet, stderr=quiet)
        try:
            notice = Path(profile, "WebDriverBiDiServer.json")
            while not (notice.exists() and notice.read_text()):
                if browser.poll() is not None:
                    raise RuntimeError("Firefox did not start")
                time.sleep(0.1)
            yield Tab(json.loads(notice.read_text())["ws_port"])
        finally:
            browser.terminate()
            browser.wait()
