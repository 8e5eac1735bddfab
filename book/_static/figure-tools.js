// The buttons of a figure: Play, New sample, Reset, Download SVG, Embed and Full screen.
// `figure` is a SliderFigure of figures.js.

function addTools(figure) {
  const tools = document.createElement("div");
  tools.className = "tools";
  figure.element.querySelector("figcaption").before(tools);
  const seed = figure.index("seed");
  if (seed >= 0) {
    const next = () => (figure.state[seed] + 1) % figure.controls[seed].keys.length;
    addButton(tools, "New sample", () => figure.move(figure.state.with(seed, next()))).className = "sample";
  }
  if (figure.controls.length) addButton(tools, "Reset", () => figure.reset());
  addPlay(figure);
  // These need the frames, and are enabled with the controls.
  for (const button of figure.element.querySelectorAll("button")) button.disabled = true;
  const save = addButton(tools, "", () => download(figure));
  // A phone has room only for an arrow in place of the verb.
  save.innerHTML = `<span class="verb">Download</span><span class="arrow">↓</span>&nbsp;SVG`;
  save.ariaLabel = "Download SVG";
  addEmbed(figure, tools);
  if (document.fullscreenEnabled) addFullScreen(figure, tools);

  // The browser would bring only the focused control into view.
  figure.element.addEventListener("focusin", ({ target }) => {
    if (!target.matches(":focus-visible") || figure.element.matches(".large")) return;
    requestAnimationFrame(() => {
      for (const part of [figure.element, target]) part.scrollIntoView({ block: "nearest", behavior: "instant" });
    });
  });
}

function addButton(parent, text, onclick) {
  const button = document.createElement("button");
  return parent.appendChild(Object.assign(button, { type: "button", textContent: text, onclick }));
}

// Play sweeps the first slider that neither places a point nor picks a sample.
function addPlay(figure) {
  const i = figure.controls.findIndex(
    ({ name }, i) => figure.inputs[i].type === "range" && name !== "seed" && !figure.drag.includes(name),
  );
  if (i < 0) return;
  const last = figure.controls[i].keys.length - 1;
  // A sweep takes about six seconds, but no frame waits so long that it looks finished.
  const milliseconds = Math.min(6000 / last, 900);
  let timer = null;

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(advance, milliseconds) : null;
    button.ariaLabel = button.title = `${playing ? "Pause" : "Play"} ${figure.inputs[i].labels[0].textContent}`;
    button.className = playing ? "play playing" : "play";
  }

  function advance() {
    figure.step(i, 1);
    if (figure.state[i] === last) setPlaying(false);
  }

  const button = addButton(figure.inputs[i].parentElement, "", () => {
    if (!timer && figure.state[i] === last) figure.step(i, -last);
    setPlaying(!timer);
  });
  setPlaying(false);
  for (const type of ["pointerdown", "keydown", "input", "popstate"]) {
    addEventListener(type, (event) => {
      const pressesButton = event.target === button && [undefined, " ", "Enter"].includes(event.key);
      if (timer && !pressesButton) setPlaying(false);
    });
  }
}

// The saved picture stands alone: black ink on a white ground, with its settings beneath it.
function download(figure) {
  const svg = figure.picture.querySelector("svg").cloneNode(true);
  const add = (tag, attributes, before) => {
    const part = svg.insertBefore(document.createElementNS(svg.namespaceURI, tag), before);
    for (const [name, value] of Object.entries(attributes)) part.setAttribute(name, value);
    return part;
  };
  let { x, y, width, height } = svg.viewBox.baseVal;
  figure.controls.forEach(({ texts }, i) => {
    height += 12;
    const place = { x: x + width / 2, y: y + height - 3, "text-anchor": "middle" };
    const line = add("text", { ...place, "font-size": 9, "font-family": "sans-serif" }, null);
    line.textContent = `${figure.inputs[i].labels[0].textContent}: ${texts[figure.state[i]]}`;
  });
  add("rect", { x, y, width, height, fill: "white" }, svg.firstChild);
  svg.setAttribute("viewBox", [x, y, width, height].join(" "));
  svg.setAttribute("width", `${width}pt`);
  svg.setAttribute("height", `${height}pt`);
  svg.setAttribute("style", "color: black; background: white");
  const text = new XMLSerializer().serializeToString(svg).replaceAll("currentColor", "#000000");
  const settings = figure.controls.map(({ name, keys }, i) => `_${name}-${keys[figure.state[i]]}`);
  const link = document.createElement("a");
  link.download = `${figure.name}${settings.join("")}.svg`;
  link.href = `data:image/svg+xml,${encodeURIComponent(text)}`;
  link.click();
}

function addEmbed(figure, tools) {
  const panel = document.createElement("div");
  panel.className = "embed";
  panel.hidden = true;
  panel.innerHTML = `<input readonly aria-label="Code that embeds this figure">
    <a target="_blank">Open its own page</a>`;
  tools.after(panel);
  const [field, link] = panel.children;

  function update() {
    link.href = figure.withSetting(`${figure.element.dataset.path}.html`);
    const iframe = Object.assign(document.createElement("iframe"), {
      src: link.href,
      title: figure.picture.firstElementChild.ariaLabel,
      width: "100%",
      height: 640,
      allowFullscreen: true,
    });
    iframe.style.border = 0;
    field.value = iframe.outerHTML;
    copy.textContent = "Copy the code";
  }

  const copy = addButton(panel, "", async () => {
    // Where the browser withholds the clipboard, the code is at least selected.
    field.select();
    const copied = await navigator.clipboard?.writeText(field.value).then(() => true, () => false);
    copy.textContent = copied ? "Copied" : "Selected: now copy it";
  });
  const toggle = addButton(tools, "Embed", () => {
    update();
    panel.hidden = !panel.hidden;
    toggle.ariaExpanded = String(!panel.hidden);
  });
  toggle.ariaExpanded = "false";
  new MutationObserver(() => panel.hidden || update()).observe(figure.picture, { childList: true });
}

function addFullScreen(figure, tools) {
  const { element } = figure;
  const isFull = () => document.fullscreenElement === element;
  const isAlone = element.matches(".large");
  const first = figure.inputs.findIndex((input) => input.type === "range");
  let scrolled;
  const button = addButton(tools, "Full screen", () => {
    if (isFull()) return document.exitFullscreen();
    // The figure leaves the page's flow, so its place is held open.
    element.parentElement.style.minHeight = `${element.parentElement.offsetHeight}px`;
    scrolled = scrollY;
    element.requestFullscreen();
  });
  element.onfullscreenchange = () => {
    element.classList.toggle("large", isFull() || isAlone);
    button.textContent = isFull() ? "Leave full screen" : "Full screen";
    ((isFull() && figure.inputs[0]) || button).focus({ preventScroll: true });
    if (isFull()) return;
    element.parentElement.style.minHeight = "";
    // After the scrolling that the change of focus has queued.
    requestAnimationFrame(() => scrollTo({ top: scrolled, behavior: "instant" }));
  };
  element.addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && isFull()) document.exitFullscreen();
    // A lecturer who has just pressed a button still expects the arrows to move the slider.
    const by = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[key];
    if (by && first >= 0 && target.matches(".large button")) figure.step(first, by);
  });
}
