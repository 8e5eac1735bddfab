// Code, output and tables that scroll sideways must be reachable from the keyboard. Which ones do
// changes with the window and as solutions unfold, so they are watched.
const scrollers = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
  }
});
document
  .querySelectorAll("article :is(pre, div.math, .pst-scrollable-table-container)")
  .forEach((element) => scrollers.observe(element));

// Voice control needs a button's name to be the words that it shows. The theme's label has fewer.
document.querySelector(".search-button-field")?.removeAttribute("aria-label");

// Browsers would break a line between a formula and what touches it: a bracket, a comma, "-th".
for (const formula of document.querySelectorAll("span.math")) {
  const { previousSibling: before, nextSibling: after } = formula;
  const opening = before instanceof Text && before.data.match(/[(“]+$/);
  if (opening) formula.prepend(before.splitText(opening.index));
  const ending = after instanceof Text && after.data.match(/^\S+/);
  if (ending) {
    after.splitText(ending[0].length);
    formula.append(after);
  }
}

// A link opens the folds around its target, and a search result has its words marked.
function revealTarget() {
  const target = document.querySelector(":target");
  const closed = [...document.querySelectorAll("details:not([open])")].filter(
    // A fold's title is in sight already, and opening it might give an answer away.
    (fold) => fold.contains(target) && !fold.querySelector("summary").contains(target),
  );
  for (const fold of closed) fold.open = true;
  if (closed.length) target.scrollIntoView();
}
addEventListener("hashchange", revealTarget);
addEventListener("load", revealTarget);
document.addEventListener("click", (event) => {
  // A link to the address that is already shown changes no hash.
  if (event.target.closest("a[href]")?.href === location.href) revealTarget();
});
{
  const query = new URLSearchParams(location.search).get("mark");
  const passage = query && document.getElementById(location.hash.slice(1));
  if (passage) searchWords.mark(passage, searchWords.patterns(query));
}

// Paper gets the light theme, and every fold open.
{
  const { dataset } = document.documentElement;
  let onScreen = null;
  function setPrinting(printing) {
    if (printing && !onScreen) {
      onScreen = { theme: dataset.theme, closed: document.querySelectorAll("article details:not([open])") };
      dataset.theme = "light";
      for (const fold of onScreen.closed) fold.open = true;
    } else if (!printing && onScreen) {
      dataset.theme = onScreen.theme;
      for (const fold of onScreen.closed) fold.open = false;
      onScreen = null;
    }
  }
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
}

// On a phone the two lists of contents are drawers, which must close once a link is chosen.
for (const drawer of document.querySelectorAll("dialog[id$='sidebar-modal']")) {
  drawer.addEventListener("click", (event) => {
    if (event.target.closest("a[href]")) drawer.close();
  });
}

// A link to one of the site's notebooks or sources saves it. See book/_ext/book_downloads.py.
{
  const root = new URL(document.documentElement.dataset.content_root, location.href).href;
  const links = [...document.querySelectorAll("a[href$='.ipynb'], a[href$='.md']")];
  for (const link of links.filter((link) => link.href.startsWith(root))) {
    link.download = decodeURIComponent(link.href.split("/").pop());
    if (location.protocol !== "file:") continue;
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const twin = document.head.appendChild(document.createElement("script"));
      twin.onload = () => {
        const href = URL.createObjectURL(new Blob([twin.fileText], { type: "application/octet-stream" }));
        Object.assign(document.createElement("a"), { href, download: link.download }).click();
      };
      twin.src = `${root}_static/downloads/${link.href.slice(root.length)}.js`;
    });
  }
}
