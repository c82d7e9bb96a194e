// Paints a signal or a compared expression, with its thresholds, the violations and the steps that caused one.

function caption({ pen, width, height }, text, side, y, colour) {
  const across = pen.measureText(text).width + 6;
  const left = side === "left" ? 1 : width - across - 1;
  const top = Math.max(1, Math.min(height - 14, y));
  pen.fillStyle = colours.paper;
  pen.globalAlpha = 0.8;
  pen.fillRect(left, top, across, 13);
  pen.globalAlpha = 1;
  pen.fillStyle = colour;
  pen.fillText(text, left + 3, top + 10);
}

// The points in view. Those that start within one pixel become one stretch, from their least to their greatest.
function stretchesInView({ x }, points) {
  const { starts, low, high, odd } = points;
  const stretches = [];
  const end = pointAt(points, Math.ceil(view.to) - 1);
  for (let index = pointAt(points, view.from); index <= end; index++) {
    const [left, right] = [x(starts[index]), x(starts[index + 1] ?? report.steps)];
    if (!stretches.length || right - stretches.at(-1).left > 1) {
      stretches.push({ left, low: Infinity, high: -Infinity, odd: false });
    }
    const stretch = stretches.at(-1);
    stretch.right = right;
    stretch.odd ||= odd.has(index);
    if (low[index] === null) continue;
    stretch.low = Math.min(stretch.low, low[index]);
    stretch.high = Math.max(stretch.high, high[index]);
  }
  return stretches;
}

function drawLine({ pen, height }, stretches, y) {
  let before = null;
  for (const { left, right, low, high, odd } of stretches) {
    const drawn = low <= high ? { top: y(high), bottom: y(low) } : null;
    pen.fillStyle = colours.signal;
    if (drawn && before) {
      const [from, to] = [Math.min(drawn.bottom, before.bottom), Math.max(drawn.top, before.top)];
      if (from < to) pen.fillRect(left - 0.6, from, 1.2, to - from);
    }
    if (drawn) {
      // A wide stretch that only has its extremes must not pass for a line.
      pen.globalAlpha = right - left > 3 && low < high ? 0.3 : 1;
      pen.fillRect(left, drawn.top - 0.75, Math.max(1, right - left), drawn.bottom - drawn.top + 1.5);
      pen.globalAlpha = 1;
    }
    if (odd) {
      pen.fillStyle = colours.undecided;
      pen.fillText("\u00d7", (left + right) / 2 - 4, height / 2 + 4);
    }
    before = drawn;
  }
}

function drawThresholds(sheet, thresholds, y) {
  const { pen, width } = sheet;
  const sorted = Object.entries(thresholds).sort((a, b) => b[1] - a[1]);
  pen.strokeStyle = colours.ink;
  pen.lineWidth = 1;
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

// With the fewest digits that place `value` within a thousandth of the scale, on its own side of each threshold.
function scaleText(series, value, range, levels) {
  for (let digits = 6; digits < 17 && !Number.isInteger(value); digits++) {
    const rounded = Number(value.toPrecision(digits));
    const sameSide = levels.every((level) => Math.sign(rounded - level) === Math.sign(value - level));
    if (sameSide && Math.abs(rounded - value) <= range / 1000) return `${rounded}`;
  }
  return valueText(series, value);
}

// `causes` are the marks on which the explanation that is shown cites this series.
function drawPlot(canvas, item, series, thresholds, causes) {
  const sheet = surface(canvas);
  const { pen, height } = sheet;
  const stretches = stretchesInView(sheet, series.points);
  const levels = series.type === "bool" ? [0, 1] : Object.values(thresholds);
  const least = Math.min(...levels, ...stretches.map(({ low }) => low));
  const most = Math.max(...levels, ...stretches.map(({ high }) => high));
  // Halved, as the difference of two doubles can overflow.
  const share = (value) => (least < most ? (value / 2 - least / 2) / (most / 2 - least / 2) : 0.5);
  const y = (value) => height - 7 - (height - 14) * share(value);

  pen.fillStyle = colours.shade;
  for (const { left, across } of visible(sheet, item.violations)) pen.fillRect(left, 0, across, height);
  drawLine(sheet, stretches, y);
  drawThresholds(sheet, thresholds, y);
  for (const value of new Set(least <= most ? [least, most] : [])) {
    caption(sheet, scaleText(series, value, most - least, levels), "left", y(value) - 7, colours.faint);
  }
  pen.setLineDash([]);
  pen.strokeStyle = colours.violated;
  pen.lineWidth = 2;
  for (const { left, across } of visible(sheet, causes)) pen.strokeRect(left - 2, 1, across + 4, height - 2);
}
