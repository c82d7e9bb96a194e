// Everything that is painted on a canvas. Kinds of verdict differ in height and pattern, not only in colour.

const rootStyle = getComputedStyle(document.documentElement);
const colours = Object.fromEntries(
  ["ink", "faint", "rule", "holds", "violated", "undecided", "signal"].map((name) => [
    name,
    rootStyle.getPropertyValue(`--${name}`),
  ]),
);
const NARROWEST_MARK = 3;

function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  const x = (step) => Math.max(-9, Math.min(width + 9, ((step - view.from) / (view.to - view.from)) * width));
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
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, 5, 5);
  pen.fillStyle = colour;
  for (let row = 0; row < 5; row++) for (const shift of [-5, 0]) pen.fillRect(4 - row + shift, row, 3, 1);
  return pen.createPattern(tile, "repeat");
}

const KINDS = {
  holds: { fill: colours.holds, share: 0.28 },
  violated: { fill: colours.violated, share: 0.86 },
  "partly violated": { fill: stripes(colours.violated), share: 0.86 },
  "partly verified": { fill: stripes(colours.holds), share: 0.28 },
  undecided: { fill: "#fff", share: 0.55, outline: colours.undecided },
  inactive: { fill: colours.faint, share: 0.04 },
};

function bar({ pen, height }, kind, left, across) {
  const { fill, share, outline } = KINDS[kind];
  const tall = Math.max(1, Math.round(height * share));
  const top = Math.round((height - tall) / 2);
  pen.fillStyle = fill;
  pen.fillRect(left, top, across, tall);
  if (outline) {
    pen.strokeStyle = outline;
    pen.setLineDash([3, 2]);
    pen.strokeRect(left + 0.5, top + 0.5, across - 1, tall - 1);
    pen.setLineDash([]);
  }
}

function* visible(marks) {
  for (let index = firstMarkFrom(marks, Math.floor(view.from)); marks[index]?.first < view.to; index++) {
    yield marks[index];
  }
}

function drawMarks(sheet, marks, whole, partial) {
  let [painted, paintedKind] = [-Infinity, null];
  for (const { first, last, holes } of visible(marks)) {
    const [left, across] = extent(sheet, first, last);
    const kind = holes ? partial : whole;
    if (left + across > painted || kind !== paintedKind) bar(sheet, kind, left, across);
    [painted, paintedKind] = [left + across, kind];
  }
}

function drawTimeline(canvas, item, selected) {
  const sheet = surface(canvas);
  const stretch = (kind, first, last) =>
    drawMarks(sheet, first <= last ? [{ first, last, holes: 0 }] : [], kind, kind);
  stretch(item.contract ? "inactive" : "holds", 0, item.decided - 1);
  drawMarks(sheet, item.verified, "holds", "partly verified");
  stretch("undecided", item.decided, report.steps - 1);
  drawMarks(sheet, item.violations, "violated", "partly violated");
  for (const { first, last } of visible(selected ? [selected] : [])) {
    const [left, across] = extent(sheet, first, last);
    sheet.pen.strokeStyle = colours.ink;
    sheet.pen.lineWidth = 2;
    sheet.pen.strokeRect(left - 2, 1, across + 4, sheet.height - 2);
  }
}

function drawAxis(canvas) {
  const { pen, width, height, x } = surface(canvas);
  const widest = pen.measureText(report.times[0] ?? "").width + 30;
  const rough = Math.max(1, ((view.to - view.from) * Math.max(90, widest)) / width);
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

function caption({ pen, width, height }, text, side, y, colour) {
  const across = pen.measureText(text).width + 6;
  const left = side === "left" ? 1 : width - across - 1;
  const top = Math.max(1, Math.min(height - 14, y));
  pen.fillStyle = "#ffffffc8";
  pen.fillRect(left, top, across, 13);
  pen.fillStyle = colour;
  pen.fillText(text, left + 3, top + 10);
}

function drawPlot(canvas, item, series, thresholds) {
  const sheet = surface(canvas);
  const { pen, width, height, x } = sheet;
  const { starts, low, high, odd } = series.points;
  const [begin, end] = [pointAt(series.points, view.from), pointAt(series.points, Math.ceil(view.to) - 1)];
  const levels = series.type === "bool" ? [0, 1] : Object.values(thresholds);
  let [least, most] = [Math.min(...levels), Math.max(...levels)];
  for (let index = begin; index <= end; index++) {
    if (low[index] !== null) [least, most] = [Math.min(least, low[index]), Math.max(most, high[index])];
  }
  // Halved, as the difference of two doubles can overflow.
  const share = (value) => (least < most ? (value / 2 - least / 2) / (most / 2 - least / 2) : 0.5);
  const y = (value) => height - 7 - (height - 14) * share(value);

  pen.fillStyle = "#fbe3e0";
  for (const { first, last } of visible(item.violations)) {
    const [left, across] = extent(sheet, first, last);
    pen.fillRect(left, 0, across, height);
  }
  for (let index = begin; index <= end; index++) {
    const [left, right] = [x(starts[index]), x(starts[index + 1] ?? report.steps)];
    pen.fillStyle = colours.signal;
    if (low[index] !== null) {
      const [top, bottom] = [y(high[index]), y(low[index])];
      if (index > begin && low[index - 1] !== null) {
        const [from, to] = [Math.min(bottom, y(low[index - 1])), Math.max(top, y(high[index - 1]))];
        if (from < to) pen.fillRect(left - 0.6, from, 1.2, to - from);
      }
      // A wide stretch that only has its extremes must not pass for a line.
      pen.globalAlpha = right - left > 3 && low[index] < high[index] ? 0.3 : 1;
      pen.fillRect(left, top - 0.75, Math.max(1, right - left), bottom - top + 1.5);
      pen.globalAlpha = 1;
    }
    if (odd.has(index)) {
      pen.fillStyle = colours.undecided;
      pen.fillText("\u00d7", (left + right) / 2 - 4, height / 2 + 4);
    }
  }
  drawThresholds(sheet, thresholds, y);
  if (least <= most) {
    const label = (value) => valueText(series, series.type === "float" ? Number(value.toPrecision(6)) : value);
    for (const value of new Set([least, most])) caption(sheet, label(value), "left", y(value) - 7, colours.faint);
  }
}

function drawThresholds(sheet, thresholds, y) {
  const { pen, width } = sheet;
  const sorted = Object.entries(thresholds).sort((a, b) => b[1] - a[1]);
  pen.strokeStyle = colours.ink;
  pen.setLineDash([5, 4]);
  for (const [, level] of sorted) {
    pen.moveTo(0, Math.round(y(level)) + 0.5);
    pen.lineTo(width, Math.round(y(level)) + 0.5);
  }
  pen.stroke();
  // Captions that would overlap share a line.
  const lines = [];
  for (const [text, level] of sorted) {
    if (y(level) - lines.at(-1)?.y < 13) lines.at(-1).text += `,  ${text}`;
    else lines.push({ text, y: y(level) });
  }
  for (const line of lines) caption(sheet, line.text, "right", line.y - 7, colours.ink);
}
