// A small plot of a drive against time, with its marks and a cursor. Drawing is in steps across and in units up.

function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

class TimePlot {
  /** Each of `lines` has a name, a colour, and points of a step and a value. A null value is a gap in the line. */
  constructor(drive, { title, unit, digits, lines, range }, seek) {
    const values = lines.flatMap(({ points }) => points.map(([, value]) => value ?? 0));
    const [low, high] = range ?? [Math.floor(Math.min(0, ...values)), 5 * Math.ceil(Math.max(1, ...values) / 5)];
    const { start, end } = drive;
    const height = (high - low) * 1.08;
    const top = -(high + low + height) / 2;
    const upright = (step, className) => shape("line", { x1: step, x2: step, y1: top, y2: top + height, class: className });
    const svg = shape("svg", { viewBox: `${start} ${top} ${end - start} ${height}`, preserveAspectRatio: "none" });
    for (const mark of drive.marks) {
      const x = mark.time * drive.rate;
      if (mark.end !== null) svg.append(shape("rect", { x, y: top, height, width: Math.max(mark.end * drive.rate - x, 0), class: mark.kind }));
      svg.append(upright(x, mark.kind));
    }
    svg.append(shape("line", { x1: start, x2: end, class: "zero" }));
    for (const { points, shade } of lines) {
      const pen = (index) => (index && points[index - 1][1] !== null ? "L" : "M");
      const d = points.map(([step, value], index) => (value === null ? "" : `${pen(index)}${step},${-value}`)).join("");
      svg.append(shape("path", { d, stroke: colour(shade) }));
    }
    this.cursor = svg.appendChild(upright(0, "cursor"));
    svg.addEventListener("click", ({ clientX }) => {
      const { left, width } = svg.getBoundingClientRect();
      seek(Math.round(start + ((clientX - left) / width) * (end - start)));
    });
    this.readings = lines.map(({ name, points, shade }) => {
      const label = element("span");
      label.style.setProperty("--swatch", colour(shade));
      const read = (step) => points.findLast(([at]) => at <= step)?.[1] ?? null;
      const words = (value) => (value === null ? "–" : `${(Number(value.toFixed(digits)) || 0).toFixed(digits)} ${unit}`);
      return { label, text: (step) => `${name} ${words(read(step))}`.trim() };
    });
    const key = holding("h4", "key", title, ...this.readings.map(({ label }) => label));
    this.root = holding("div", `time-plot ${title.toLowerCase()}`, key, holding("div", "scale", element("span", high), element("span", low)), svg);
  }

  show(step) {
    this.cursor.setAttribute("transform", `translate(${step})`);
    for (const { label, text } of this.readings) label.textContent = text(step);
  }
}
