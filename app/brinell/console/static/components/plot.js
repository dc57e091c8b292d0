// A Plotly plot that is drawn once it is nearly in view, and redrawn in place.

/** @import { Json } from "../lib/types.js" */
import { h } from "../lib/dom.js";

export const INK = "#46525f";
export const TROUBLE = "#b3201a";
export const WARNING = "#b87400";
export const ACCENT = "#1a5fb4";
export const GREYS = ["#1d242c", "#4f5b68", "#76828f", "#98a2ad"];
export const DASHES = ["solid", "dash", "dot", "dashdot"];
export const LEGEND = { showlegend: true, legend: { orientation: "h", y: 1.02, yanchor: "bottom" } };
const SMALL = matchMedia("(pointer: coarse), (max-width: 640px)");
const world = /** @type {any} */ (globalThis);

/** @type {Promise<void> | null} */
let loading = null;

/** Five megabytes, which a page with no plot should not wait for. A report holds it already. */
function loadPlotly() {
  loading ??= new Promise((onload, reject) => {
    const onerror = () => {
      loading = null;
      reject(new Error("The plots could not be loaded."));
    };
    if (world.Plotly) onload();
    else document.head.append(h("script", { src: "assets/plotly.js", onload, onerror }));
  });
  return loading;
}

/** Plotly reads a little HTML in its labels. @param {string} text */
export const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** @param {string} title @param {Json} more */
export const axis = (title, more = {}) => ({
  title: { text: plain(title), standoff: 8 },
  gridcolor: "#eceff2",
  zeroline: false,
  automargin: true,
  ...more,
});

/** @param {Json} data @param {Json} style */
export const line = (data, style = {}) => ({
  mode: "lines",
  hoverinfo: "x+y",
  line: { color: INK, width: 1, ...style },
  ...data,
});

/** @param {number | string} x @param {Json} style @param {Json} more */
export const upright = (x, style, more = {}) => ({
  type: "line",
  x0: x,
  x1: x,
  yref: "paper",
  y0: 0,
  y1: 1,
  layer: "below",
  line: { width: 1, ...style },
  ...more,
});

/** @type {WeakMap<Element, (isNear: boolean) => void>} */
const watchers = new WeakMap();
const nearness = new IntersectionObserver(
  (entries) => {
    for (const entry of entries) watchers.get(entry.target)?.(entry.isIntersecting);
  },
  { rootMargin: "1500px" },
);
addEventListener("resize", () => {
  for (const element of document.querySelectorAll(".js-plotly-plot"))
    if (element.checkVisibility()) world.Plotly.Plots.resize(element);
});

/** @param {string} description @param {{ kind?: string, on?: Record<string, (event: any) => void> }} options */
export function plot(description, { kind = "", on = {} } = {}) {
  const element = h("div", { class: `plot ${kind}`, role: "figure", "aria-label": description });
  /** @type {[Json[], Json] | null} */
  let figure = null;
  let [isNear, isBound] = [false, false];

  async function draw() {
    if (!figure || !isNear) return;
    await loadPlotly();
    // On a phone a swipe must scroll the page, so there the boxes below a plot zoom it.
    const base = {
      margin: { l: 55, r: 15, t: 20, b: 40 },
      font: { family: "system-ui, sans-serif", size: 12, color: "#39434e" },
      showlegend: false,
      dragmode: !SMALL.matches && "zoom",
    };
    const config = {
      displaylogo: false,
      showSendToCloud: false,
      doubleClick: "autosize",
      displayModeBar: !SMALL.matches && "hover",
      modeBarButtons: [["zoom2d", "pan2d", "autoScale2d", "toImage"]],
    };
    await world.Plotly.react(element, figure[0], { ...base, ...figure[1] }, config);
    if (!isBound) for (const [name, handler] of Object.entries(on)) element.on(name, handler);
    isBound = true;
  }

  watchers.set(element, (near) => {
    isNear = near;
    draw();
  });
  nearness.observe(element);

  /** @param {Json[]} traces @param {Json} layout */
  function show(traces, layout) {
    figure = [traces, layout];
    draw();
    return element;
  }
  return { element, show };
}
