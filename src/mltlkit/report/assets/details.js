// The words of the page: counts, tooltips and explanations.

function countsText({ counts: [held, violated, undecided], contract }) {
  const named = contract
    ? [[contract[0], "inactive"], [contract[1], "invalid"], [contract[2], "verified"]]
    : [[held, "true"], [violated, "false"]];
  if (undecided) named.push([undecided, "undecided"]);
  return named.map(([count, name]) => `${number(count)} ${name}`).join(", ");
}

function firstViolationText({ violations }) {
  return `first at step ${stepText(violations[0].first)}`;
}

function verdictAt(item, step) {
  const violation = markAt(item.violations, step);
  if (violation?.holes) return "in a partly violated stretch";
  if (violation) return item.contract ? "invalid" : "violated";
  if (step >= item.decided) return "undecided";
  if (!item.contract) return "holds";
  const verified = markAt(item.verified, step);
  return verified?.holes ? "verified or inactive" : verified ? "verified" : "inactive";
}

function readingAt(series, step) {
  const { low, high, odd } = series.points;
  const index = pointAt(series.points, step);
  const extremes = low[index] === null ? [] : [...new Set([low[index], high[index]])];
  const parts = [extremes.map((value) => valueText(series, value)).join(" to "), odd.has(index) && "not finite"];
  return `${low[index] === high[index] ? "" : "around here "}${parts.filter(Boolean).join(", or ")}`;
}

function markText({ first, last, holes }) {
  if (first === last) return `Violated at step ${stepText(first)}`;
  const steps = `${stepText(first)} to ${stepText(last)}`;
  return holes ? `Violated on ${number(last - first + 1 - holes)} of the steps ${steps}` : `Violated on steps ${steps}`;
}

function timesText(ends) {
  const times = ends.map((step) => report.times[step]);
  return times.length && times.every(Boolean) ? ` (${times.join(" to ")})` : "";
}

function outlineLine([depth, verdict, where, text, details, ends]) {
  const line = element(
    "li",
    {},
    element("span", { className: `verdict ${verdict}` }, verdict),
    element("span", { className: "where" }, verdict && ` ${where}${timesText(ends)}: `),
    text,
    ...details.map((detail) => element("span", { className: "detail" }, detail)),
  );
  line.style.setProperty("--depth", Math.min(depth, 20));
  line.setAttribute("aria-level", depth + 1);
  return line;
}

// `step` is the one that was clicked, which need not be the first of its mark.
function explanationOf(item, mark, step) {
  const heading = element("h3", {}, markText(mark));
  const aside = (...children) => element("p", { className: "aside" }, ...children);
  if (!report.command) return [heading, aside("Explanations need the specification's text, not its bytecode.")];
  const command = element("code", {}, `${report.command} ${item.argument} --step ${step}`);
  const lines = item.explanations[mark.first]?.lines;
  if (!lines) return [heading, aside("The page has no room to explain every violation. For this one, run ", command)];
  const outline = element("ul", { className: "outline" }, ...lines.map(outlineLine));
  outline.setAttribute("aria-label", `Why step ${mark.first} is violated`);
  return [heading, outline, aside(step === mark.first ? "" : `For step ${step}, run `, command)];
}

function causeText(marks) {
  if (!marks) return "";
  const [first, last] = [marks[0].first, marks.at(-1).last];
  if (first === last) return `cause at step ${stepText(first)}`;
  return `cause in steps ${first} to ${last}${timesText([first, last])}`;
}
