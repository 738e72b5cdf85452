// What every part of the page shares. All of a campaign's text reaches the page through `element` or `plain`.

const DATA = {}; // start.js fills it
const STYLE = getComputedStyle(document.documentElement);
const COLOURS = 8; // of modes, and of kinds of infraction

/** Null where the page has no such part. */
async function unpack(name) {
  const text = document.getElementById(`packed-${name}`)?.textContent;
  if (!text) return null;
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function colour(name) {
  return STYLE.getPropertyValue(`--${name}`).trim();
}

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function holding(tag, className, ...children) {
  const holder = element(tag, "", className);
  holder.append(...children);
  return holder;
}

function link(text, href, className = "") {
  return Object.assign(element("a", text, className), { href });
}

function testLink(test, text = test) {
  return link(text, `#test-${test}`, "test");
}

function openTest(test) {
  location.hash = `test-${test}`;
}

function findingOf(row) {
  return DATA.findings.find((finding) => finding.key === row.finding);
}

/** Short enough for a menu or a legend. */
function findingName({ number, headline }, longest = 40) {
  const name = number ? `Mode ${number}: ${headline}` : headline;
  return name.length > longest ? `${name.slice(0, longest - 1)}…` : name.replace(/\.$/, "");
}

/** Gives a menu these pairs of a text and a value. One that leaves no choice is hidden. */
function fillMenu(menu, options, chosen = options[0]?.[1]) {
  menu.replaceChildren(...options.map(([text, value]) => new Option(text, value)));
  menu.value = chosen;
  menu.closest("label").hidden = options.length < 2;
}

/** Plotly reads tags and entities in every label, so these are escaped. */
function plain(text) {
  return String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function format(value) {
  if (typeof value !== "number") return value ?? "";
  return String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));
}

function heading({ name, unit }) {
  return unit ? `${name} (${unit})` : name;
}

function axis(title, settings = {}) {
  const line = colour("line");
  return { title: { text: plain(title), standoff: 8 }, gridcolor: line, zeroline: false, fixedrange: true, ...settings };
}

/** `onPick` is given the `customdata` of a point that is clicked. */
async function plot(target, traces, layout, onPick, config = {}) {
  const defaults = {
    font: { family: STYLE.fontFamily, size: 12, color: colour("muted") },
    margin: { l: 52, r: 12, t: 8, b: 44 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    hovermode: "closest",
    hoverlabel: { align: "left" },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemsizing: "constant" },
  };
  const settings = { displayModeBar: false, responsive: true, scrollZoom: false, showTips: false, ...config };
  await Plotly.react(target, traces, { ...defaults, ...layout }, settings);
  target.removeAllListeners("plotly_click");
  target.on("plotly_click", ({ points: [{ customdata }] }) => customdata && onPick(customdata));
}
