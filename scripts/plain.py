"""Turn a chapter's MyST into the Markdown that plain Jupyter, VS Code and Colab all render."""

import re

_BOX = re.compile(
    r"^(?P<fence>:{3,})\{(?:prf:)?(?P<kind>[\w-]+)\} *(?P<title>[^\n]*)\n"
    r"(?P<options>(?::\w+: [^\n]*\n)*)(?P<body>.*?)^(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)
_EQUATION_END = re.compile(r"^\$\$ \(([\w-]+)\)$", re.MULTILINE)


def names_in(text: str, chapter: int) -> dict[str, str]:
    """What to call each label of a text: "Exercise 8.1" as in the book, "Theorem 1" or "(2)"."""
    names = {label: f"({n})" for n, label in enumerate(_EQUATION_END.findall(text), start=1)}
    kinds = []
    for box in _BOX.finditer(text):
        if label := re.search(r":label: (\S+)", box["options"]):
            kinds.append(box["kind"])
            prefix = f"{chapter}." if box["kind"] == "exercise" else ""
            names[label[1]] = f"{box['kind'].capitalize()} {prefix}{kinds.count(box['kind'])}"
    return names


def _box(box: re.Match[str], names: dict[str, str]) -> str:
    title, body = box["title"], _BOX.sub(lambda inner: _box(inner, names), box["body"]).strip()
    if box["kind"] != "admonition":
        label = re.search(r":label: (\S+)", box["options"])
        name = names[label[1]] if label else box["kind"].capitalize()
        title = f"{name}: {title}" if title else name
    if "dropdown" not in box["options"]:
        return f"### {title}\n\n{body}" if box["kind"] == "exercise" else f"**{title}**\n\n{body}"
    if title == "Hint":
        return f"<details><summary>Hint</summary>\n\n{body}\n\n</details>"
    # The title stands outside the fold, because a <summary> shows no formulas.
    return f"**{title}**\n\n<details><summary>Show</summary>\n\n{body}\n\n</details>"


def plain(text: str, names: dict[str, str]) -> str:
    """Boxes become headings and folds. Links to the rest of the book become their text."""
    text = _BOX.sub(lambda box: _box(box, names), text)
    text = _EQUATION_END.sub(lambda end: f"\\tag{{{names[end[1]].strip('()')}}}\n$$", text)
    text = re.sub(r"\{[\w:]+\}`([^`<]*?) *<[\w-]+>`", r"\1", text)
    text = re.sub(r"\{(?:eq|ref|prf:ref)\}`([\w-]+)`", lambda role: names[role[1]], text)
    text = re.sub(r"^\([\w-]+\)=\n", "", text, flags=re.MULTILINE)
    return re.sub(r"\[([^][]+)\]\([\w-]+\.(?:ipynb|md)\S*?\)", r"\1", text)
