"""Every page, for every reader: light, accessible, and fit for a phone, a folder and paper.

Loading a page and scanning it are the costly steps, so one visit makes all the checks.
"""

import gzip
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
# The rules whose verdict can change when a narrow screen hides, shows or scrolls something.
LAYOUT_RULES = ["scrollable-region-focusable", "button-name", "link-name", "aria-hidden-focus"]
PHONE = {"width": 375, "height": 700}
# A4 less the browser's margins, in CSS pixels.
PAPER = {"width": 718, "height": 1046}
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def violations(page, rules):
    """Run axe on all but the insides of pictures and formulas, which are most of the elements."""
    page.evaluate(NEXT_FRAME)
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    return page.evaluate(
        """async (runOnly) => {
        // axe's own reload of the style sheets follows an @import to the wrong folder.
        const options = { runOnly, resultTypes: ["violations"], preload: { assets: ["media"] } };
        const { violations } = await axe.run({ exclude: ["svg.frame > *", "math > *"] }, options);
        return violations.flatMap(({ id, nodes }) =>
          nodes.map((node) => `${id}: ${node.html.slice(0, 150)} ${node.failureSummary}`));
        }""",
        rules,
    )


def keep_one_token_of_each_kind(page):
    """Turn the other tokens of each block of code into plain text.

    Tokens are most of a chapter's elements. Those of one kind in one block share their colour and
    their ground, and so axe's verdict. It passes over mere punctuation, so the wordiest is kept.
    """
    page.evaluate(
        """() => document.querySelectorAll("article pre").forEach((block) => {
        const letters = (token) => token.textContent.replace(/\\W/g, "").length;
        const tokens = [...block.querySelectorAll(":scope > span:not(:has(*))")];
        const kinds = new Set();
        for (const token of tokens.sort((a, b) => letters(b) - letters(a))) {
          if (kinds.has(token.className)) token.replaceWith(token.textContent);
          kinds.add(token.className);
        }
        block.normalize();
        })"""
    )


def shared_fold_names(page):
    names = Counter(page.locator("article summary").all_text_contents())
    return [name for name, count in names.items() if count > 1]


def unseen_focus(page):
    page.keyboard.press("Tab")  # From here on the browser treats any focus as the keyboard's.
    return page.evaluate(
        """() => [...document.querySelectorAll("a, button, input, select, summary, [tabindex]")]
        .filter((e) => {
          e.focus({ preventScroll: true });
          if (e.tabIndex < 0 || e !== document.activeElement) return false;
          const { outlineStyle, outlineWidth } = getComputedStyle(e);
          const shows = e.checkVisibility({ opacityProperty: true });
          return !shows || outlineStyle === "none" || parseFloat(outlineWidth) < 2;
        }).map((e) => e.outerHTML.slice(0, 120))"""
    )


def missing_glyphs(page):
    """Find characters that the cut fonts lack: another font draws them, or they are blank."""
    return page.evaluate(
        """() => {
        const draw = (text, font) => {
          const pen = new OffscreenCanvas(40, 40).getContext("2d", { willReadFrequently: true });
          Object.assign(pen, { font }).fillText(text, 10, 28);
          return pen.getImageData(0, 0, 40, 40).data.join();
        };
        const wanted = new Map();
        for (const e of document.querySelectorAll("[class*='fa-'], mi, mo, mn")) {
          const isIcon = e instanceof HTMLElement;
          const { content, fontWeight, fontFamily } = getComputedStyle(e, isIcon ? "::before" : "");
          const text = isIcon ? content.slice(1, -1) : e.textContent.replace(/[\\p{C}\\s]/gu, "");
          if (text) wanted.set(text, [`${fontWeight} 24px`, fontFamily.split(",")[0], e.outerHTML]);
        }
        return [...wanted].flatMap(([text, [size, family, html]]) => {
          const font = `${size} ${family}, serif`, noCharacter = "\\u{10fff0}";
          const standIns = [draw(text, `${size} serif`), draw(noCharacter, font)];
          return standIns.includes(draw(text, font)) ? [html] : [];
        });
        }"""
    )


def too_wide(page):
    return page.evaluate(
        """() => [document.body, ...document.querySelectorAll("article :is(math, table)")]
        .flatMap((e) => {
          const box = e.getBoundingClientRect();
          const width = e === document.body ? document.documentElement.scrollWidth : box.width;
          const room = e.parentElement.closest("p, li, div, summary, html").getBoundingClientRect();
          const spills = width > room.width + 1 || box.right > innerWidth + 1;
          const text = e.textContent.trim().slice(0, 80);
          return spills ? [`${Math.round(width)} px in ${Math.round(room.width)}: ${text}`] : [];
        })"""
    )


def floating_over_text(page):
    """Scroll up from the end, which is when a theme offers "Back to top", and see what floats."""
    for height in ["document.body.scrollHeight", "scrollY / 2"]:
        page.evaluate(f"scrollTo({{ top: {height}, behavior: 'instant' }})")
        page.evaluate(NEXT_FRAME)
    return page.evaluate(
        """() => [...document.querySelectorAll("a, button")].filter((e) => {
          const { top, left, right } = e.getBoundingClientRect();
          const floats = getComputedStyle(e).position === "fixed" && e.checkVisibility();
          return floats && top > 0 && right > 0 && left < innerWidth;
        }).map((e) => e.textContent)"""
    )


def unfit_for_paper(page):
    page.set_viewport_size(PAPER)
    page.evaluate("document.querySelectorAll('article details').forEach((d) => (d.open = false))")
    # The steps by which a browser prints.
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    return page.evaluate(
        """() => {
        const all = (selector) => [...document.querySelectorAll(`article ${selector}`)];
        const ink = (e) => getComputedStyle(e).color.match(/[\\d.]+/g).slice(0, 3).map(Number);
        const brightness = ([r, g, b]) => (0.299 * r + 0.587 * g + 0.114 * b) / 255;
        const faults = {
          folded: all("details:not([open])"),
          cut: all(":is(pre, div.math)").filter((e) => e.scrollWidth > e.clientWidth + 1),
          pale: all(":is(p, a, pre span, td, math)").filter((e) => brightness(ink(e)) > 0.5),
          "not black": all(":is(h1, svg.frame)").filter((e) => Math.max(...ink(e)) > 0),
          "not white": [document.body].filter(
            (e) => getComputedStyle(e).backgroundColor !== "rgb(255, 255, 255)"),
        };
        return Object.entries(faults).flatMap(([fault, elements]) =>
          elements.slice(0, 3).map((e) => `${fault}: ${e.outerHTML.slice(0, 120)}`));
        }"""
    )


def over_one_megabyte(page, requests):
    """Weigh the page with all that it loads, once every figure has been in view."""
    for figure in page.locator("figure.explore:visible").all():
        figure.evaluate("(figure) => figure.scrollIntoView({ behavior: 'instant' })")
        expect(figure.locator("input:disabled, select:disabled")).to_have_count(0)
    addresses = {urlsplit(request.url) for request in requests}
    files = {Path(url2pathname(a.path)) for a in addresses if a.scheme == "file"}
    assert {".html", ".css", ".js"} <= {file.suffix for file in files}
    weight = sum(len(gzip.compress(file.read_bytes(), 6)) for file in files)
    return [f"{weight:,} bytes gzipped"] if weight >= 1_000_000 else []


def test_page_is_under_1_mb_accessible_and_fit_for_a_phone_a_folder_and_paper(visit, site, address):
    requests = []
    page = visit(address, home=site.as_uri() + "/", on_request=requests.append, has_touch=True)
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    expect(page.locator(".search-button-field")).to_be_in_viewport(ratio=0.9)
    assert page.locator(".admonition.dropdown:not(details), .math:not(:has(math))").count() == 0
    page.add_style_tag(content="* { transition: none !important }")
    page.evaluate("document.querySelectorAll('article details').forEach((d) => (d.open = true))")
    keep_one_token_of_each_kind(page)

    faults = {
        "weight": over_one_megabyte(page, requests),
        "fonts": missing_glyphs(page),
        "fold names": shared_fold_names(page),
        "light": violations(page, WCAG),
        "focus": unseen_focus(page),
    }
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    faults["dark"] = violations(page, COLOUR_RULES)

    page.set_viewport_size(PHONE)
    expect(page.locator(".bd-header-article .search-button")).to_be_in_viewport()
    faults["phone"] = violations(page, LAYOUT_RULES) + too_wide(page) + floating_over_text(page)
    faults["paper"] = unfit_for_paper(page)

    found = [f"{check}: {fault}" for check, listed in faults.items() for fault in listed]
    assert not found, "\n".join(found)
