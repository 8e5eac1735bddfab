"""Every figure of the site, in every state that its controls can reach."""

import pytest

from tests.browser.figures import LAPTOP, PHONE, ready, shapes

# Draws each frame whose labels are new, and reports what would spoil it on a phone.
INSPECT = """() => sliderFigures.flatMap((figure) => {
  const { name, picture, pieces = [picture.innerHTML], frames = [[0]] } = figure;
  const faults = new Map(), sizes = new Set(), seen = new Set();
  const matters = pieces.map((piece) => /viewBox=|class="label"/.test(piece));
  frames.forEach((frame, state) => {
    const key = String(frame.filter((piece) => matters[piece]));
    if (seen.has(key)) return;
    seen.add(key);
    const fault = (why) => faults.has(why) || faults.set(why, `${name}, frame ${state}: ${why}`);
    picture.innerHTML = frame.map((piece) => pieces[piece]).join("");
    const svg = picture.firstElementChild, edge = svg.getBoundingClientRect();
    sizes.add(svg.getAttribute("viewBox"));
    const labels = [...svg.querySelectorAll(".label")];
    const boxes = labels.map((label) => label.getBoundingClientRect());
    const where = (b) => `(${Math.round(b.left - edge.left)}, ${Math.round(b.top - edge.top)})`;
    boxes.forEach((a, i) => {
      const scale = labels[i].getScreenCTM();
      if (1000 * Math.hypot(scale.a, scale.b) < 10) fault("text under 10 px");
      const margins = [a.left - edge.left, edge.right - a.right, a.top - edge.top,
                       edge.bottom - a.bottom];
      if (Math.min(...margins) < -1) fault(`label at ${where(a)} leaves the picture`);
      for (const b of boxes.slice(0, i))
        if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
          fault(`labels at ${where(a)} and ${where(b)} overlap`);
    });
  });
  if (sizes.size > 1) faults.set("size", `${name}: its size changes between frames`);
  return [...faults.values()];
})"""
# The figures whose tools take a second row, or spill out of the first.
UNTIDY_TOOLS = """() => sliderFigures.filter(({ element }) => {
  const tools = element.querySelector(".tools"), row = tools.getBoundingClientRect();
  const first = tools.firstElementChild.getBoundingClientRect();
  return row.height > 45 || first.left < row.left - 1;
}).map(({ name }) => name)"""


def test_every_figure_fits_a_laptop_and_every_control_changes_it(visit, chapter):
    page = ready(visit(chapter, **LAPTOP))
    header = page.locator(".bd-header-article").bounding_box()["height"]
    for figure in page.locator("figure.explore:visible").all():
        assert figure.bounding_box()["height"] <= 657 - header, figure.get_attribute("id")
    controls = page.locator("figure.explore .control :is(input, select):visible").all()
    assert controls
    for control in controls:
        figure = control.locator("xpath=ancestor::figure")
        toggle = control.get_attribute("type") == "checkbox"
        seen = []
        for key in ["Space", "Space"] if toggle else ["Home", "End"]:
            control.press(key)
            seen.append((shapes(figure), figure.inner_text()))
        assert (seen[0][0] != seen[1][0]) is True, control.get_attribute("id")
        if control.get_attribute("type") == "range":
            assert seen[0][1] != seen[1][1]
        figure.get_by_role("button", name="Reset").dispatch_event("click")
    ids = page.eval_on_selector_all("figure.explore, svg.frame [id]", "a => a.map((e) => e.id)")
    assert len(ids) == len(set(ids))


def test_on_a_phone_every_frame_is_legible_and_the_tools_keep_to_one_row(visit, chapter):
    page = ready(visit(chapter, **PHONE))
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    targets = page.locator("figure.explore :is(input, select, button):visible")
    heights = targets.evaluate_all("all => all.map((e) => e.getBoundingClientRect().height)")
    assert min(heights) == pytest.approx(44, abs=0.1)
    stray_stops = page.locator(".output[tabindex='0'] figure.explore")
    assert stray_stops.count() == 0, "the Tab key stops at the box around a figure"
    faults = page.evaluate(INSPECT)
    assert not faults, "\n".join(faults)
    for width in [375, 320]:
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(UNTIDY_TOOLS) == [], width


def test_figures_are_described_and_show_without_javascript(visit, chapter):
    page = visit(chapter, java_script_enabled=False)
    assert page.locator(".cell_output img").count() == 0, "a plot bypasses explore"
    frames = page.locator("svg.frame:not(details *)").all()
    assert frames
    for frame in frames:
        assert frame.is_visible()
        assert len(frame.get_attribute("aria-label").split()) >= 10
    assert page.locator("figure.explore :is(input, select):enabled").count() == 0
