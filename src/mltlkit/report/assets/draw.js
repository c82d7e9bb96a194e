// Paints timelines and the axis. Kinds of verdict differ in height and pattern, not only in colour.

const colours = {};

// The style sheet picks the theme. An element resolves each colour, as a high-contrast one has only a name.
function readColours() {
  const probe = byId("colour-probe");
  for (const name of ["paper", "ink", "faint", "holds", "violated", "shade", "undecided", "signal"]) {
    probe.style.color = `var(--${name})`;
    colours[name] = getComputedStyle(probe).color;
  }
  colours.violatedStripes = stripes(colours.violated);
  colours.holdsStripes = stripes(colours.holds);
}

const NARROWEST_MARK = 3;

function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  const x = (step) => Math.max(-9, Math.min(width + 9, ((step - view.from) / viewSpan()) * width));
  return { pen, width, height, x };
}

// However far the view is zoomed out, one step stays wide enough to see.
function extent({ x, width }, first, last) {
  const left = Math.floor(x(first));
  const across = Math.max(NARROWEST_MARK, Math.ceil(x(last + 1)) - left);
  return [Math.min(left, width - NARROWEST_MARK), across];
}

function stripes(colour) {
  const tile = element("canvas", { width: 5, height: 5 });
  const pen = tile.getContext("2d");
  pen.fillStyle = colours.paper;
  pen.fillRect(0, 0, 5, 5);
  pen.fillStyle = colour;
  for (let row = 0; row < 5; row++) for (const shift of [-5, 0]) pen.fillRect(4 - row + shift, row, 3, 1);
  return pen.createPattern(tile, "repeat");
}

const KINDS = {
  holds: { fill: "holds", share: 0.28 },
  violated: { fill: "violated", share: 0.86 },
  "partly violated": { fill: "violatedStripes", share: 0.86 },
  "partly verified": { fill: "holdsStripes", share: 0.28 },
  undecided: { fill: "paper", share: 0.55, outline: "undecided" },
  inactive: { fill: "faint", share: 0.04 },
};

function bar({ pen, height }, kind, left, across) {
  const { fill, share, outline } = KINDS[kind];
  const tall = Math.max(1, Math.round(height * share));
  const top = Math.round((height - tall) / 2);
  pen.fillStyle = colours[fill];
  pen.fillRect(left, top, across, tall);
  if (outline) {
    pen.strokeStyle = colours[outline];
    pen.setLineDash([3, 2]);
    pen.strokeRect(left + 0.5, top + 0.5, across - 1, tall - 1);
    pen.setLineDash([]);
  }
}

// The marks in view, less those that end in pixels already covered: the work follows the canvas's width.
function* visible(sheet, marks) {
  let index = firstMarkFrom(marks, Math.floor(view.from));
  while (marks[index]?.first < view.to) {
    const [left, across] = extent(sheet, marks[index].first, marks[index].last);
    yield { left, across, holes: marks[index].holes };
    const uncovered = view.from + ((left + across) / sheet.width) * viewSpan();
    index = Math.max(index + 1, firstMarkFrom(marks, Math.floor(uncovered)));
  }
}

function drawMarks(sheet, marks, whole, partial) {
  for (const { left, across, holes } of visible(sheet, marks)) bar(sheet, holes ? partial : whole, left, across);
}

function drawTimeline(canvas, item, selected) {
  const sheet = surface(canvas);
  if (item.decided) drawMarks(sheet, [{ first: 0, last: item.decided - 1 }], item.contract ? "inactive" : "holds");
  drawMarks(sheet, item.verified, "holds", "partly verified");
  drawMarks(sheet, item.undecided, "undecided");
  drawMarks(sheet, item.violations, "violated", "partly violated");
  for (const { left, across } of visible(sheet, selected ? [selected] : [])) {
    sheet.pen.strokeStyle = colours.ink;
    sheet.pen.lineWidth = 2;
    sheet.pen.strokeRect(left - 2, 1, across + 4, sheet.height - 2);
  }
}

function drawAxis(canvas) {
  const { pen, width, height, x } = surface(canvas);
  const widest = pen.measureText(report.times[0] ?? "").width + 30;
  const rough = Math.max(1, (viewSpan() * Math.max(90, widest)) / width);
  const decade = 10 ** Math.floor(Math.log10(rough));
  const pitch = decade * [1, 2, 5, 10].find((multiple) => multiple * decade >= rough);
  pen.fillStyle = colours.faint;
  for (let tick = Math.ceil(view.from / pitch); tick * pitch < view.to; tick++) {
    const step = tick * pitch;
    const left = Math.round(x(step));
    pen.fillRect(left, height - 14, 1, 14);
    for (const [text, raised] of [[`${step}`, 5], [report.times[step] ?? "", 19]]) {
      if (left + 4 + pen.measureText(text).width <= width) pen.fillText(text, left + 4, height - raised);
    }
  }
}
