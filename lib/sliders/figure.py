"""A drawing function together with its controls: the part that every view of a figure shares."""

import gc
import linecache
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from lib.sliders import frame
from lib.sliders.controls import Control

State = tuple[int, ...]


class DrawingError(RuntimeError):
    """A drawing function failed. The message gives the reader's line and the slider values."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through the library."""
        return str(self).splitlines()


def _readers_line(error: Exception) -> str:
    """The last line to run in the notebook or file that holds the drawing function."""
    steps = [
        (step.f_globals, linecache.getline(step.f_code.co_filename, number).strip())
        for step, number in traceback.walk_tb(error.__traceback__)
        if not step.f_globals.get("__name__", "").startswith("lib.sliders")
    ]
    lines = [line for variables, line in steps if variables is steps[0][0]]
    return f"{lines[-1]}\n" if lines and lines[-1] else ""


@dataclass(frozen=True)
class SliderFigure:
    """A state of the figure holds one position for each control."""

    draw: Callable[..., object]
    controls: list[Control]
    dragged: list[Control]
    name: str
    alt: str
    caption: str
    panels: int
    height: float | None

    @property
    def start(self) -> State:
        """The state in which the reader finds the figure."""
        return tuple(control.start for control in self.controls)

    def arguments(self, state: State) -> dict[str, Any]:
        """The drawing function's keyword arguments in this state."""
        return {c.name: c.values[i] for c, i in zip(self.controls, state, strict=True)}

    def svg(self, state: State, prefix: str) -> str:
        """Draw this state for a screen."""
        # A figure that outlives one garbage collection waits for a full one, which stalls a slider.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return frame.svg(
                partial(self.draw, **self.arguments(state)),
                alt=self.alt,
                prefix=prefix,
                panels=self.panels,
                height=self.height,
                drag=[control.values for control in self.dragged],
            )
        except Exception as error:
            pairs = zip(self.controls, state, strict=True)
            where = ", ".join(f"{control.name}={control.keys[i]!r}" for control, i in pairs)
            raise DrawingError(
                f"{_readers_line(error)}figure {self.name!r} failed{where and ' at '}{where}: "
                f"{type(error).__name__}: {error}"
            ) from error
        finally:
            gc.collect(0)
            if was_collecting:
                gc.enable()

    def pdf(self) -> bytes:
        """Draw the starting state for paper, with its slider values beneath."""
        shown = [c for c in self.controls if c.name != "seed" and c not in self.dragged]
        settings = ";  ".join(f"{c.label}: {c.texts[c.start]}" for c in shown)
        return frame.pdf(
            partial(self.draw, **self.arguments(self.start)),
            settings=settings and f"Shown at {settings}",
            panels=self.panels,
            height=self.height,
        )
