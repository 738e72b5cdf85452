// An OpenSCENARIO variation as a grid over two of its parameters.

const GRID_BANDS = 6; // for a parameter that is a range

/** The bands of one parameter that have tests, each with a label and a test of whether a row is in it. */
function bandsOf(scenario, index, rows) {
  if (index === "") return [{ label: "", has: () => true }];
  const value = (row) => row.values[index];
  const seen = new Set(rows.map(value));
  const options = scenario.parameters[index].options ?? (seen.size <= GRID_BANDS && [...seen].sort((a, b) => a - b));
  if (options) {
    const tested = [...new Set(options)].filter((option) => seen.has(option));
    return tested.map((option) => ({ label: format(option), has: (row) => value(row) === option }));
  }
  const sorted = [...seen].sort((a, b) => a - b);
  const [low, width] = [sorted[0], (sorted.at(-1) - sorted[0]) / GRID_BANDS];
  return Array.from({ length: GRID_BANDS }, (_, band) => ({
    label: `${format(low + band * width)} to ${format(low + (band + 1) * width)}`,
    has: (row) => Math.min(Math.floor((value(row) - low) / width), GRID_BANDS - 1) === band,
  }));
}

class Grid {
  constructor(section) {
    this.table = section.querySelector("table");
    this.menus = section.querySelector("form").elements;
    this.impact = DATA.table.figures.findIndex((figure) => figure.name === "impact speed");
    const varied = [...DATA.table.scenarios.entries()].filter(([, each]) => each.isVariation && each.parameters.length);
    fillMenu(this.menus.scenario, varied.map(([place, { name }]) => [name, place]));
    section.addEventListener("change", ({ target }) => (target.name === "scenario" ? this.offerAxes() : this.draw()));
    this.offerAxes();
  }

  get scenario() {
    return DATA.table.scenarios[this.menus.scenario.value];
  }

  get rows() {
    return DATA.table.rows.filter((row) => DATA.table.scenarios[row.scenario] === this.scenario);
  }

  /** Parameters of one value set vary together, so the pair that tells most tests apart comes first. */
  offerAxes() {
    const { rows } = this;
    const options = this.scenario.parameters.map(({ name }, index) => [name, index]);
    const cells = (pair) => new Set(rows.map((row) => JSON.stringify(pair.map((index) => row.values[index])))).size;
    const pairs = options.flatMap(([, a]) => [[a], ...options.slice(0, a).map(([, b]) => [b, a])]);
    const [{ pair }] = pairs.map((each) => ({ pair: each, cells: cells(each) })).sort((a, b) => b.cells - a.cells || a.pair.length - b.pair.length);
    const [across, down = ""] = pair.sort((a, b) => cells([b]) - cells([a]));
    fillMenu(this.menus.across, options, across);
    fillMenu(this.menus.down, [["none", ""], ...options], down);
    this.draw();
  }

  draw() {
    const { rows, scenario } = this;
    const chosen = [this.menus.across.value, this.menus.down.value];
    const [across, down] = chosen.map((index) => bandsOf(scenario, index, rows));
    const [acrossName, downName] = chosen.map((index) => (index === "" ? "" : heading(scenario.parameters[index])));
    const top = Object.assign(element("th", acrossName), { colSpan: across.length });
    const line = (band) => across.map((column) => this.cell(rows.filter((row) => band.has(row) && column.has(row))));
    this.table.replaceChildren(
      holding("tr", "", element("th"), top),
      holding("tr", "", element("th", downName), ...across.map(({ label }) => element("th", label))),
      ...down.map((band) => holding("tr", "", element("th", band.label), ...line(band))),
    );
  }

  cell(rows) {
    if (!rows.length) return element("td");
    const speed = (row) => row.figures[this.impact] ?? null;
    const rank = (row) => ["passed", "error", "failed"].indexOf(row.status);
    const [worst] = rows.sort((a, b) => rank(b) - rank(a) || (speed(b) ?? -1) - (speed(a) ?? -1));
    const hit = speed(worst) === null ? null : Math.round(speed(worst));
    const text = { failed: hit ?? "✗", passed: hit === null ? "✓" : `(${hit})`, error: "!" }[worst.status];
    const cell = holding("td", worst.status, testLink(worst.test, text));
    const failures = rows.filter((row) => row.status === "failed").length;
    if (rows.length > 1) cell.append(element("small", `${failures} of ${rows.length} failed`));
    return Object.assign(cell, { title: `test ${worst.test}: ${worst.what || worst.status}` });
  }
}
