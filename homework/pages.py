"""Lay out the sheets and the key as HTML pages that need no other file."""

import re
from collections.abc import Iterator
from functools import cache
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from homework.fonts import font_rules
from homework.problem import FIGURES, MARK, Part, Version
from scripts.mathml import mathml

STYLE = Path(__file__).with_name("sheet.css").read_text(encoding="utf-8")
INSTRUCTIONS = (
    "You may use a pocket calculator. Show your steps, and give your reasons in one or two "
    "sentences. Round only your final answers, to three significant figures. If asked for the "
    "smallest number that will do, give it exactly. All logarithms are natural. If you need more "
    "room, use the back of the page."
)
SCHEME = (
    f"Each {MARK} is one mark, for the step before it. Numbers are rounded to {FIGURES} "
    "significant figures, but computed without rounding. Accept small differences from rounding, "
    "and any other correct argument. Take off a mark for an error only once."
)

_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "typographer": True})
    .enable("smartquotes")
    .use(dollarmath_plugin, renderer=lambda tex, _: mathml(tex))
)


@cache
def _html(markdown: str) -> str:
    html = _MARKDOWN.renderInline(markdown.strip())
    # A line could otherwise break between a formula and the full stop after it.
    return re.sub(r"</span>([.,:?])", r"\1</span>", html)


def _part(part: Part, key: bool) -> str:
    below = '<div class="room"></div>'
    if key:
        answer = _html(part.answer).replace(f" {MARK}", f"&nbsp;{MARK}")
        below = f'<p class="answer">{answer.replace(MARK, f"<b>{MARK}</b>")}</p>'
    marks = f'<span class="marks">[{part.marks} marks]</span>'
    return f"<li><p>{marks}{_html(part.question)}</p>{below}</li>"


def _problems(number: int, sheet: list[Version], key: bool) -> str:
    # Each heading names its sheet, so that a loose page can be put back.
    return "\n".join(
        f"<section><h2>{i}. {_html(version.title)} <small>{f'{version.name} · ' if key else ''}"
        f"Sheet {number} · {version.marks} marks</small></h2><p>{_html(version.setting)}</p>"
        f"<ol>{''.join(_part(part, key) for part in version.parts)}</ol></section>"
        for i, version in enumerate(sheet, start=1)
    )


def _sheet(title: str, number: int, sheet: list[Version]) -> str:
    """The seed is left off, because anyone who knows it can make the key."""
    total = sum(version.marks for version in sheet)
    return (
        f"<article><h1>{escape(title)} <small>Sheet {number}</small></h1>"
        '<p class="name">Name <span class="blank"></span> '
        f"Marks ______ / {total}</p><p>{INSTRUCTIONS}</p>"
        f"{_problems(number, sheet, key=False)}</article>"
    )


def _key(title: str, number: int, sheet: list[Version], seed: int) -> str:
    total = sum(version.marks for version in sheet)
    return (
        f'<article class="key"><h1>Key to sheet {number} <small>{total} marks</small></h1>'
        f"<p>{escape(title)} (seed {seed})</p><p>{SCHEME}</p>"
        f"{_problems(number, sheet, key=True)}</article>"
    )


def _page(title: str, articles: list[str]) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{font_rules()}{STYLE}</style></head>\n"
        f"<body><main>{''.join(articles)}</main></body></html>\n"
    )


def pages(title: str, sheets: list[list[Version]], seed: int) -> Iterator[tuple[str, str]]:
    """The name and the text of each file."""
    numbered = list(enumerate(sheets, start=1))
    articles = [_sheet(title, number, sheet) for number, sheet in numbered]
    for number, article in enumerate(articles, start=1):
        yield f"sheet-{number:03}.html", _page(f"{title}, sheet {number}", [article])
    yield "all-sheets.html", _page(title, articles)
    keys = [_key(title, number, sheet, seed) for number, sheet in numbered]
    yield "key.html", _page(f"{title}, key", keys)
