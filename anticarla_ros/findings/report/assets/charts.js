// Failures against tests, the scatter of the search space, and the maps of infractions.

const MANY_POINTS = 1000;
const MAP_MARGIN = 25; // m

function drawCurve(target) {
  const curve = {
    x: DATA.curve.map(([test]) => test),
    y: DATA.curve.map(([, failures]) => failures),
    mode: "lines",
    line: { shape: "hv", color: colour("failed"), width: 2 },
    fill: "tozeroy",
    fillcolor: colour("failed-wash"),
    hovertemplate: "%{y} failed by test %{x}<extra></extra>",
  };
  const firsts = DATA.firstFailures;
  const discoveries = {
    x: firsts.map((first) => first.test),
    y: firsts.map((first) => first.failures),
    text: firsts.map((first) => String(first.mode)),
    mode: "markers+text",
    marker: { size: 20, color: firsts.map((first) => modeColour(first.mode)) },
    textfont: { color: "white" },
    cliponaxis: false,
    hovertemplate: "mode %{text} first seen in test %{x}<extra></extra>",
  };
  const [tests, failures] = DATA.curve.at(-1);
  const counting = (most) => ({ range: [0, Math.max(most, 1) * 1.06], dtick: most < 8 ? 1 : undefined });
  plot(target, [curve, discoveries], {
    showlegend: false,
    xaxis: axis("tests", counting(tests)),
    yaxis: axis("failures so far", counting(failures)),
  });
}

/** Whatever an axis of the scatter can show: each parameter, and then each result. */
function dimensions() {
  const { parameters, figures } = DATA.table;
  return [
    ...parameters.map((column, index) => ({ ...column, of: (row) => row.values[index] })),
    { name: "test", of: (row) => row.test },
    ...figures.map((column, index) => ({ ...column, of: (row) => row.figures[index] })),
  ];
}

function scatterAxis(dimension) {
  const ticks = dimension.options && {
    tickvals: dimension.options.map((_, position) => position),
    ticktext: dimension.options.map(plain),
    range: [-0.5, dimension.options.length - 0.5],
  };
  const look = { fixedrange: false, automargin: true, showspikes: false, nticks: 6, gridcolor: colour("grid") };
  return axis(heading(dimension), { ...look, ...ticks });
}

function scatterTrace(rows, chosen, name, marker) {
  const [x, y, z] = chosen.map(({ options, of }) => rows.map((row) => (options ? options.indexOf(of(row)) : of(row))));
  const lines = (row) => [`test ${row.test}`, row.what, ...chosen.map((by) => `${by.name}: ${format(by.of(row))}`)];
  const text = rows.map((row) => lines(row).filter(Boolean).map(plain).join("<br>"));
  const size = marker.size * (z ? 1 : 1.8) * (DATA.table.rows.length > MANY_POINTS ? 0.55 : 1);
  const type = z ? "scatter3d" : "scatter";
  return { type, mode: "markers", x, y, z, name, text, hoverinfo: "text", marker: { ...marker, size } };
}

function drawScatter(target, chosen) {
  const having = (condition) => DATA.table.rows.filter(condition);
  const passes = having((row) => row.status === "passed");
  const traces = [
    scatterTrace(passes, chosen, "passed", { size: 3.5, color: colour("sample"), opacity: 0.6 }),
    ...DATA.firstFailures.map(({ mode }) => {
      const failures = having((row) => row.mode === mode);
      return scatterTrace(failures, chosen, `mode ${mode}`, { size: 5, color: modeColour(mode) });
    }),
  ];
  const [xaxis, yaxis, zaxis] = chosen.map(scatterAxis);
  const distance = 1.45 * Math.max(1, (1.15 * target.clientHeight) / target.clientWidth);
  const camera = { eye: { x: distance, y: -distance, z: 0.55 * distance }, center: { x: 0, y: 0, z: -0.15 } };
  const solid = { scene: { xaxis, yaxis, zaxis, camera, aspectmode: "cube" }, margin: { l: 0, r: 0, t: 8, b: 0 } };
  plot(target, traces, { showlegend: true, ...(zaxis ? solid : { xaxis, yaxis }) });
}

function offerScatter(section) {
  const all = dimensions();
  const menus = [...section.querySelectorAll("select")];
  const solid = Boolean(document.createElement("canvas").getContext("webgl"));
  const telling = [...DATA.ranking.map((name) => all.findIndex((found) => found.name === name)), ...all.keys()];
  const preferred = [...new Set(telling)];
  const chosen = () => menus.filter((menu) => menu.value).map((menu) => all[menu.value]);
  const draw = () => drawScatter(section.querySelector(".chart"), chosen());
  menus.forEach((menu, position) => {
    menu.append(...all.map((dimension, index) => new Option(dimension.name, index)));
    menu.value = preferred[position];
    menu.addEventListener("change", draw);
  });
  if (!solid) Object.assign(menus.at(-1), { value: "", disabled: true, title: "A third axis needs WebGL." });
  draw();
}

function spotsTrace(spots, kind, position) {
  const describe = (spot) => [`test ${spot.test}: ${kind} at ${spot.time.toFixed(1)} s`, spot.detail].filter(Boolean);
  return {
    name: plain(kind),
    mode: "markers",
    x: spots.map((spot) => spot.x),
    y: spots.map((spot) => spot.y),
    text: spots.map((spot) => describe(spot).map(plain).join("<br>")),
    hoverinfo: "text",
    marker: {
      size: 11,
      opacity: 0.85,
      color: colour(`kind-${position % MODE_COLOURS}`),
      symbol: spots.map((spot) => (spot.at_fault ? "circle" : "circle-open")),
      line: { color: "white", width: 1.5 },
    },
  };
}

function drawMap(target, { town, routes, spots }) {
  const traces = DATA.kinds.map((kind, position) => spotsTrace(spots.filter((s) => s.kind === kind), kind, position));
  const shape = (path, style) => ({ type: "path", path, layer: "below", line: { width: 0 }, ...style });
  const shapes = [
    shape(DATA.towns[town].roads, { fillcolor: colour("map-road"), fillrule: "nonzero" }),
    shape(routes, { line: { color: colour("ego"), width: 1.5 }, opacity: 0.6 }),
  ];
  const points = [...routes.matchAll(/(-?[\d.]+),(-?[\d.]+)/g)].map(([, x, y]) => ({ x: Number(x), y: Number(y) }));
  const extent = (name) => {
    const all = [...points, ...spots].map((point) => point[name]).sort((a, b) => a - b);
    return { range: [all[0] - MAP_MARGIN, all.at(-1) + MAP_MARGIN], showgrid: false, fixedrange: false };
  };
  const layout = { xaxis: axis("x (m)", extent("x")), yaxis: axis("y (m)", { ...extent("y"), scaleanchor: "x" }) };
  plot(target, traces, { ...layout, shapes, showlegend: true }, { doubleClick: "reset" });
}
