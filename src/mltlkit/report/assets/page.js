// Builds the page, and answers the mouse and the keyboard.

const FEWEST_STEPS = 8;
const CLICK_PIXELS = 6;
const STATUS_SIGNS = { violated: "\u2717", holds: "\u2713", "no verdict": "?" };

// Only canvases near the screen are painted, so a thousand requirements zoom as smoothly as ten.
const painters = new Map();
const onScreen = new Set();
const watcher = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) {
      if (isIntersecting) painters.get(target)();
      onScreen[isIntersecting ? "add" : "delete"](target);
    }
  },
  { rootMargin: "600px" },
);

function keepPainted(canvas, paint) {
  painters.set(canvas, paint);
  watcher.observe(canvas);
  return canvas;
}

function repaint() {
  const range = `steps ${Math.floor(view.from)} to ${Math.ceil(view.to) - 1}`;
  byId("range").textContent = report.steps ? range : "no steps";
  for (const canvas of onScreen) painters.get(canvas)();
}

function show(from, span) {
  const whole = Math.max(report.steps, 1);
  const width = Math.min(whole, Math.max(FEWEST_STEPS, span));
  view.from = Math.max(0, Math.min(whole - width, from - (width - Math.min(span, width)) / 2));
  view.to = Math.min(whole, view.from + width);
  repaint();
}

const viewSpan = () => view.to - view.from;
const pan = (share) => show(view.from + share * viewSpan(), viewSpan());
const showAll = () => show(0, report.steps);

// The latest selection, which zooming by button or key keeps in sight.
let focusStep = null;

function zoom(factor, around) {
  const inSight = focusStep !== null && focusStep >= view.from && focusStep < view.to;
  const centre = around ?? (inSight ? focusStep + 0.5 : view.from + viewSpan() / 2);
  const span = Math.max(FEWEST_STEPS, viewSpan() * factor);
  show(centre - span * (around === undefined ? 0.5 : (around - view.from) / viewSpan()), span);
}

// Gives a canvas a tooltip, drag and wheel zoom, and clicks.
function track(canvas, describe, onClick) {
  const [band, tip] = [byId("band"), byId("tip")];
  const stepAt = (clientX) => {
    const { left, width } = canvas.getBoundingClientRect();
    return view.from + Math.max(0, Math.min(1, (clientX - left) / width)) * viewSpan();
  };
  const wholeStepAt = (clientX) => Math.min(Math.floor(stepAt(clientX)), report.steps - 1);
  let pressed = null;
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    pressed = event.clientX;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = ({ clientX, clientY }) => {
    if (!report.steps) return;
    const step = wholeStepAt(clientX);
    tip.textContent = `step ${stepText(step)}: ${describe(step)}`;
    tip.hidden = false;
    tip.style.left = `${Math.min(clientX + 12, document.body.clientWidth - tip.offsetWidth)}px`;
    tip.style.top = `${clientY + 16}px`;
    band.hidden = pressed === null || Math.abs(clientX - pressed) < CLICK_PIXELS;
    band.style.left = `${Math.min(clientX, pressed)}px`;
    band.style.width = `${Math.abs(clientX - pressed)}px`;
  };
  canvas.onpointerleave = canvas.onpointercancel = () => {
    tip.hidden = band.hidden = true;
    pressed = null;
  };
  canvas.onpointerup = ({ clientX }) => {
    if (pressed === null) return;
    const [from, to] = [stepAt(Math.min(pressed, clientX)), stepAt(Math.max(pressed, clientX))];
    if (Math.abs(clientX - pressed) >= CLICK_PIXELS) show(from, to - from);
    else onClick(wholeStepAt(clientX), (CLICK_PIXELS * viewSpan()) / canvas.clientWidth);
    canvas.onpointerleave();
  };
  canvas.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(event.deltaY > 0 ? 1.25 : 0.8, stepAt(event.clientX));
  };
}

class Row {
  constructor(item) {
    this.item = item;
    this.selected = -1;
    this.toggle = element(
      "button",
      { className: "toggle", ariaExpanded: "false", onclick: () => this.open(this.details?.hidden ?? true) },
      element("span", { className: "name" }, item.name),
      element("span", { className: `status ${item.status}` }, `${STATUS_SIGNS[item.status]} ${item.status}`),
    );
    const counts = element("p", { className: "counts" }, countsText(item));
    const label = element("div", {}, element("h2", {}, this.toggle), counts);
    this.section = element(
      "section",
      { className: "item" },
      element("div", { className: "lane" }, label, this.timeline()),
      ...item.warnings.map(warning),
    );
  }

  timeline() {
    const { item } = this;
    const canvas = element("canvas", { className: "timeline", tabIndex: 0, role: "application" });
    canvas.ariaLabel = `Timeline of ${item.name}: ${counted(item.intervals, "violation")}`;
    canvas.setAttribute("aria-describedby", "keys");
    const keys = {
      n: () => this.move(1),
      p: () => this.move(-1),
      "+": () => zoom(0.5),
      "=": () => zoom(0.5),
      "-": () => zoom(2),
      0: showAll,
      arrowleft: () => pan(-0.25),
      arrowright: () => pan(0.25),
    };
    canvas.onkeydown = (event) => {
      const action = keys[event.key.toLowerCase()];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    track(canvas, (step) => verdictAt(item, step), this.click.bind(this));
    return keepPainted(canvas, () => {
      drawTimeline(canvas, item, this.details?.hidden ? null : item.violations[this.selected]);
    });
  }

  plot([index, thresholds]) {
    const series = report.series[index];
    const canvas = element("canvas", { className: `plot ${series.type}`, role: "img" });
    canvas.ariaLabel = [`Plot of ${series.name}`, ...Object.keys(thresholds)].join(", threshold ");
    track(canvas, (step) => readingAt(series, step), this.click.bind(this));
    keepPainted(canvas, () => drawPlot(canvas, this.item, series, thresholds));
    return element("div", { className: "lane" }, element("code", { className: "plot-name" }, series.name), canvas);
  }

  buildDetails() {
    const { text, violations, plots, unplotted } = this.item;
    const about = element("div", {}, element("code", {}, text));
    this.explanation = element("div", { className: "explanation", ariaLive: "polite" }, "No step is violated.");
    if (violations.length) {
      const button = (label, onclick) => element("button", { onclick }, label);
      this.position = element("p", { className: "aside" });
      const buttons = [button("Previous", () => this.move(-1)), button("Next", () => this.move(1))];
      buttons.push(button("Zoom to it", () => this.zoomToSelected()));
      about.append(element("div", { className: "stepper" }, ...buttons), this.position);
    }
    this.details = element(
      "div",
      { className: "details" },
      ...plots.map((plot) => this.plot(plot)),
      unplotted ? element("p", { className: "aside" }, `${number(unplotted)} more are not plotted.`) : "",
    );
    this.details.prepend(element("div", { className: "lane why" }, about, this.explanation));
    this.section.append(this.details);
  }

  open(opened) {
    if (!this.details) this.buildDetails();
    this.details.hidden = !opened;
    this.section.classList.toggle("open", opened);
    this.toggle.ariaExpanded = opened;
    if (opened && this.selected < 0 && this.item.violations.length) this.select(0);
    repaint();
  }

  select(index, step = this.item.violations[index].first) {
    const { violations } = this.item;
    this.selected = index;
    focusStep = step;
    this.open(true);
    this.position.textContent = `${number(index + 1)} of ${number(violations.length)}`;
    this.explanation.replaceChildren(...explanationOf(this.item, violations[index], step));
  }

  // Takes the violation nearest to `step`, if one is within `slack` steps.
  click(step, slack) {
    const { violations } = this.item;
    const nearest = (index) => Math.max(violations[index].first, Math.min(violations[index].last, step));
    const distance = (index) => (violations[index] ? Math.abs(nearest(index) - step) : Infinity);
    const after = firstMarkFrom(violations, step);
    const index = distance(after - 1) < distance(after) ? after - 1 : after;
    if (distance(index) <= slack) this.select(index, violations[index].holes ? undefined : nearest(index));
    else this.open(true);
  }

  move(by) {
    const { violations } = this.item;
    if (!violations.length) return;
    this.select(Math.max(0, Math.min(violations.length - 1, this.selected + by)));
    if (focusStep < view.from || focusStep >= view.to) show(focusStep - viewSpan() / 2, viewSpan());
  }

  zoomToSelected() {
    const { first, last } = this.item.violations[this.selected];
    const margin = Math.max(10, (last - first) / 2);
    show(first - margin, last + 1 - first + 2 * margin);
  }
}

function warning(text) {
  return element("p", { className: "warning" }, `\u26a0 ${text}`);
}

function buildLegend() {
  const somewhere = (test) => report.items.some(test);
  const shown = {
    holds: true,
    violated: true,
    "partly violated": somewhere((item) => item.violations.some((mark) => mark.holes)),
    "partly verified": somewhere((item) => item.verified.some((mark) => mark.holes)),
    undecided: true,
    inactive: somewhere((item) => item.contract),
  };
  for (const kind of Object.keys(shown).filter((each) => shown[each])) {
    const canvas = element("canvas", { ariaHidden: "true" });
    keepPainted(canvas, () => bar(surface(canvas), kind, 0, canvas.clientWidth));
    const name = kind === "holds" && shown.inactive ? "holds or verified" : kind;
    byId("legend").append(element("li", {}, canvas, name));
  }
}

document.title = `${report.trace}: ${report.summary}`;
byId("summary").textContent = report.summary;
byId("subject").append(
  element("code", {}, report.trace),
  `, ${report.size}${report.finished ? " (declared complete)" : ""}, checked against `,
  element("code", {}, report.spec),
);
byId("warnings").append(...report.warnings.map(warning));
buildLegend();
byId("axis").classList.toggle("timed", Object.keys(report.times).length > 0);
keepPainted(byId("axis"), () => drawAxis(byId("axis")));

const rows = report.items.map((item) => new Row(item));
for (const row of rows) byId("items").append(row.section);
byId("zoom-in").onclick = () => zoom(0.5);
byId("zoom-out").onclick = () => zoom(2);
byId("zoom-all").onclick = showAll;
byId("only-violated").onchange = ({ target }) => {
  for (const row of rows) row.section.hidden = target.checked && !row.item.violations.length;
};
addEventListener("resize", repaint);
repaint();
