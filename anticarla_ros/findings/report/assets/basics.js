// What every part of the page shares. All of a campaign's text reaches the page through `element` or `plain`.

const DATA = JSON.parse(document.getElementById("data").textContent);
const STYLE = getComputedStyle(document.documentElement);
const MODE_COLOURS = 8;

function colour(name) {
  return STYLE.getPropertyValue(`--${name}`).trim();
}

function modeColour(number) {
  return colour(`mode-${(number - 1) % MODE_COLOURS}`);
}

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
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

function plot(target, traces, layout, config = {}) {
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
  return Plotly.react(target, traces, { ...defaults, ...layout }, settings);
}
