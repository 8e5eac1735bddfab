"""What the tests of figures share."""

LAPTOP = {"viewport": {"width": 1366, "height": 657}}
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}


def ready(page):
    """Wait until every figure on the page has its frames."""
    page.wait_for_function("!document.querySelector('figure.explore :disabled')")
    return page


def at_rest(page):
    """Wait until any smooth scrolling has ended: the page stands still for ten frames in a row."""
    page.evaluate(
        """async () => {
        for (let still = 0; still < 10; ) {
          const before = scrollY;
          await new Promise(requestAnimationFrame);
          still = scrollY === before ? still + 1 : 0;
        }
        }"""
    )


def shapes(figure):
    """The outlines, colours and images in a figure's picture."""
    return figure.locator("svg *").evaluate_all(
        "all => all.map((e) => ['d', 'style', 'xlink:href'].map((name) => e.getAttribute(name)))"
    )


def setting(figure):
    """The value that each control of a figure has on the screen, by name."""
    return figure.evaluate(
        """(figure) => Object.fromEntries(
        JSON.parse(figure.querySelector("script").textContent).controls.map(({ name, keys }) => {
          const input = figure.querySelector(`[data-name="${name}"] :is(input, select)`);
          if (input.type === "checkbox") return [name, input.checked ? "True" : "False"];
          return [name, keys[input.selectedIndex ?? input.value]];
        }))"""
    )


def swipe(page, start, end):
    """Move a finger from one point to another, in small steps."""
    session = page.context.new_cdp_session(page)
    (x0, y0), (x1, y1) = start, end
    path = [(x0 + (x1 - x0) * i / 10, y0 + (y1 - y0) * i / 10) for i in range(11)]
    for i, (x, y) in enumerate(path):
        touch = {"type": "touchMove" if i else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", touch)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
