// The tests in a scenario's search space, on two or three axes.

const MANY_POINTS = 1000;
const MOST_POINTS = 4000; // of each outcome
const SYMBOLS = ["circle", "diamond", "square", "x"]; // for findings whose colours repeat
const EVERY_SCENARIO = { name: "", parameters: [] };

/** Whatever an axis can show: each parameter of the scenario, the test's number, and each result. */
function dimensions(scenario) {
  return [
    ...scenario.parameters.map((column, index) => ({ ...column, of: (row) => row.values[index] })),
    { name: "test", of: (row) => row.test },
    ...DATA.table.figures.map((column, index) => ({ ...column, of: (row) => row.figures[index] })),
  ];
}

class Scatter {
  constructor(card) {
    this.card = card;
    this.isSolid = Boolean(document.createElement("canvas").getContext("webgl"));
    this.menus = card.querySelector("form").elements;
    const failures = DATA.table.scenarios.map(() => 0);
    for (const row of DATA.table.rows) failures[row.scenario] += row.status === "failed";
    const scenarios = DATA.table.scenarios.map(({ name }, place) => [name, place]);
    const sampled = scenarios.filter(([, place]) => DATA.table.scenarios[place].parameters.length);
    sampled.sort(([, a], [, b]) => failures[b] - failures[a]);
    fillMenu(this.menus.scenario, scenarios.length > 1 ? [["every scenario", ""], ...sampled] : sampled);
    card.addEventListener("change", ({ target }) => (target.name === "scenario" ? this.offerAxes() : this.draw()));
    this.drawn = this.offerAxes();
  }

  get scenario() {
    return DATA.table.scenarios[this.menus.scenario.value] ?? EVERY_SCENARIO;
  }

  /** Only a parameter that is known to matter takes an axis unasked. */
  offerAxes() {
    const { name, parameters } = this.scenario;
    const needed = DATA.findings.filter((finding) => finding.scenario === name).flatMap((finding) => finding.needs);
    const known = [...needed, ...(Object.hasOwn(DATA.important, name) ? DATA.important[name] : [])];
    const sampled = [...new Set(known)].flatMap((each) => parameters.filter((parameter) => parameter.name === each));
    const telling = sampled.sort((a, b) => Boolean(a.options) - Boolean(b.options)).map((parameter) => parameter.name);
    const names = dimensions(this.scenario).map((dimension) => dimension.name);
    const options = names.map((each) => [each, each]);
    const { isSolid } = this;
    fillMenu(this.menus.x, options, telling[0] ?? "test");
    fillMenu(this.menus.y, options, telling[1] ?? (names.includes("margin") ? "margin" : names[0]));
    fillMenu(this.menus.z, [["none", ""], ...(isSolid ? options : [])], (isSolid && telling[2]) || "");
    return this.draw();
  }

  draw() {
    const all = dimensions(this.scenario);
    const chosen = [..."xyz"].map((name) => all.find((each) => each.name === this.menus[name].value)).filter(Boolean);
    const rows = DATA.table.rows.filter((row) => [EVERY_SCENARIO, DATA.table.scenarios[row.scenario]].includes(this.scenario));
    const size = (chosen[2] ? 1 : 1.8) * (rows.length > MANY_POINTS ? 0.55 : 1);
    const passes = rows.filter((row) => row.status === "passed");
    const traces = [
      this.trace(passes, chosen, "passed", { size: 3.5 * size, color: colour("sample"), opacity: 0.6 }),
      ...DATA.findings.map((finding, place) => {
        const failures = rows.filter((row) => row.finding === finding.key);
        const symbol = SYMBOLS[Math.floor(place / COLOURS) % SYMBOLS.length];
        return this.trace(failures, chosen, findingName(finding), { size: 5 * size, color: colour(finding.colour), symbol });
      }),
    ].filter((trace) => trace.x.length);
    const explained = chosen.filter((each) => each.meaning).map((each) => `${each.name}: ${each.meaning}`);
    this.card.querySelector(".meanings").textContent = explained.map((text) => text[0].toUpperCase() + text.slice(1)).join(" ");
    const target = this.card.querySelector(".chart");
    const [xaxis, yaxis, zaxis] = chosen.map((dimension) => this.axis(dimension));
    const distance = 1.45 * Math.max(1, (1.15 * target.clientHeight) / target.clientWidth);
    const camera = { eye: { x: distance, y: -distance, z: 0.55 * distance }, center: { x: 0, y: 0, z: -0.15 } };
    const solid = { scene: { xaxis, yaxis, zaxis, camera, aspectmode: "cube" }, margin: { l: 0, r: 0, t: 8, b: 0 } };
    return plot(target, traces, { showlegend: target.clientWidth > 500 || traces.length <= 5, ...(zaxis ? solid : { xaxis, yaxis }) }, openTest);
  }

  axis(dimension) {
    const ticks = dimension.options && {
      tickvals: dimension.options.map((_, position) => position),
      ticktext: dimension.options.map(plain),
      range: [-0.5, dimension.options.length - 0.5],
    };
    const look = { fixedrange: false, automargin: true, showspikes: false, nticks: 6, gridcolor: colour("grid") };
    return axis(heading(dimension), { ...look, ...ticks });
  }

  trace(all, chosen, name, marker) {
    const stride = Math.ceil(all.length / MOST_POINTS);
    const rows = all.filter((_, index) => index % stride === 0);
    const [x, y, z] = chosen.map(({ options, of }) => rows.map((row) => (options ? options.indexOf(of(row)) : of(row))));
    const lines = (row) => [`test ${row.test}`, row.what, ...chosen.map((by) => `${by.name}: ${format(by.of(row))}`)];
    const text = rows.map((row) => lines(row).filter(Boolean).map(plain).join("<br>"));
    const customdata = rows.map((row) => row.test);
    const type = z ? "scatter3d" : "scatter";
    return { type, mode: "markers", x, y, z, name: plain(name), text, customdata, hoverinfo: "text", marker };
  }
}
