// Infractions on a town's map. Marks that would hide each other become one, with their count.

const MAP_MARGIN = 25; // m
const MARK_PIXELS = 22;
const MOST_HOVERED = 6;

function gather(spots, radius) {
  const heaps = [];
  for (const spot of spots) {
    const near = heaps.find(([first]) => Math.hypot(first.x - spot.x, first.y - spot.y) < radius);
    if (near) near.push(spot);
    else heaps.push([spot]);
  }
  return heaps;
}

/** Plotly draws a legend's entry like its trace's first mark, so hollow marks have traces of their own. */
function heapTraces(heaps) {
  const byName = new Map();
  for (const heap of heaps) {
    const kind = heap.every((spot) => spot.kind === heap[0].kind) ? heap[0].kind : null;
    const atFault = heap.some((spot) => spot.atFault);
    const name = `${kind ?? "several kinds"}${atFault ? "" : ", not at fault"}`;
    if (!byName.has(name)) byName.set(name, { kind, atFault, heaps: [] });
    byName.get(name).heaps.push(heap);
  }
  const describe = (heap) => [
    ...heap.slice(0, MOST_HOVERED).map((spot) => plain(`test ${spot.test}: ${spot.what}${spot.atFault ? "" : ", not at fault"}`)),
    ...(heap.length > MOST_HOVERED ? [`and ${heap.length - MOST_HOVERED} more`] : []),
  ];
  return [...byName].map(([name, { kind, atFault, heaps: own }]) => {
    const shade = colour(kind ? `kind-${DATA.kinds.indexOf(kind) % COLOURS}` : "muted");
    return {
      name: plain(name),
      mode: "markers+text",
      x: own.map(([spot]) => spot.x),
      y: own.map(([spot]) => spot.y),
      text: own.map((heap) => (heap.length > 1 ? String(heap.length) : "")),
      textfont: { color: atFault ? "white" : shade, size: 10 },
      hovertext: own.map((heap) => describe(heap).join("<br>")),
      hoverinfo: "text",
      customdata: own.map((heap) => [...new Set(heap.map((spot) => spot.test))].join()),
      marker: {
        size: own.map((heap) => (heap.length > 1 ? MARK_PIXELS - 2 : 11)),
        opacity: 1,
        color: shade,
        symbol: atFault ? "circle" : "circle-open",
        line: { color: atFault ? "white" : shade, width: 1.5 },
      },
    };
  });
}

async function drawMap(target, { town, routes, spots }) {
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
  const pick = (joined) => {
    const tests = joined.split(",");
    if (tests.length === 1) openTest(tests[0]);
    else target.nextElementSibling.replaceChildren("Tests there:", ...tests.flatMap((test) => [" ", testLink(test)]));
  };
  const traces = ({ xaxis: { range } }) => heapTraces(gather(spots, (MARK_PIXELS * (range[1] - range[0])) / (target.clientWidth - 64)));
  const layout = { xaxis: axis("x (m)", extent("x")), yaxis: axis("y (m)", { ...extent("y"), scaleanchor: "x" }) };
  await plot(target, traces(layout), { ...layout, shapes, showlegend: true }, pick, { doubleClick: "reset" });
  const regather = () => Plotly.react(target, traces(target.layout), target.layout);
  target.on("plotly_relayout", regather);
  await regather(); // Equal scales may have widened the x axis.
}
