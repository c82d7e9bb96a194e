// The report's data, unpacked, and the small helpers that the other scripts share.

const report = JSON.parse(byId("data").textContent);

const stepText = (step) => (report.times[step] ? `${step} (${report.times[step]})` : `${step}`);

// The index of the first of `count` things that passes a test which all later ones pass too.
function firstWhere(count, test) {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

// A mark with `holes` stands for several stretches, too close together to be kept apart.
function unpackMarks(packed) {
  const marks = [];
  for (let index = 0, first = 0; index < packed.length; index += 3) {
    first += packed[index];
    marks.push({ first, last: first + packed[index + 1], holes: packed[index + 2] });
  }
  return marks;
}

const firstMarkFrom = (marks, step) => firstWhere(marks.length, (index) => marks[index].last >= step);

function markAt(marks, step) {
  const mark = marks[firstMarkFrom(marks, step)];
  return mark?.first <= step ? mark : null;
}

// The index of the mark nearest to `step`, and its step nearest to it; null if none is within `slack` steps.
function nearestMark(marks, step, slack) {
  const nearest = (index) => Math.max(marks[index].first, Math.min(marks[index].last, step));
  const distance = (index) => (marks[index] ? Math.abs(nearest(index) - step) : Infinity);
  const after = firstMarkFrom(marks, step);
  const index = distance(after - 1) < distance(after) ? after - 1 : after;
  return distance(index) <= slack ? { index, step: nearest(index) } : null;
}

const pointAt = ({ starts }, step) => firstWhere(starts.length, (index) => starts[index] > step) - 1;

// Integers too large for a double are stored as their distance from the series' `origin`.
function valueText({ type, members, origin }, value) {
  if (type === "bool") return value ? "true" : "false";
  if (origin) return `${Number.isSafeInteger(value) ? "" : "about "}${BigInt(origin) + BigInt(value)}`;
  return members.find((member) => member[1] === value)?.[0] ?? `${value}`;
}

for (const item of report.items) {
  item.violations = unpackMarks(item.violations);
  item.verified = unpackMarks(item.verified);
  item.undecided = item.decided < report.steps ? [{ first: item.decided, last: report.steps - 1, holes: 0 }] : [];
  for (const explanation of Object.values(item.explanations)) {
    explanation.causes = new Map(explanation.causes.map(([series, packed]) => [series, unpackMarks(packed)]));
  }
}
for (const { points } of report.series) {
  let step = 0;
  points.starts = points.starts.map((advance) => (step += advance));
  points.odd = new Set(points.odd);
  if (!points.high.length) points.high = points.low;
}

// Step t is drawn from t to t + 1.
const view = { from: 0, to: Math.max(report.steps, 1) };
const viewSpan = () => view.to - view.from;
