// Plots, each with a title on both axes.
"use strict";

const INK = "#46525f";
const TROUBLE = "#b3201a";
const GREYS = ["#1d242c", "#4f5b68", "#76828f", "#98a2ad"];
const DASHES = ["solid", "dash", "dot", "dashdot"];

// Plotly reads a little HTML in its labels.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const axis = (title, more) => ({ title: { text: title, standoff: 8 }, gridcolor: "#eceff2", zeroline: false, automargin: true, ...more });
const trace = (curve, more) => ({ x0: curve.start, dx: curve.step, y: curve.values, mode: "lines", line: { color: INK, width: 1 }, hoverinfo: "x+y", ...more });

// Drawn once it has a size and is nearly in view, which keeps a long report quick to open.
const whenVisible = new IntersectionObserver((seen) => {
  for (const { target } of seen.filter((entry) => entry.isIntersecting)) {
    whenVisible.unobserve(target);
    target.draw();
  }
}, { rootMargin: "1500px" });

function plot(description, traces, layout, kind = "") {
  const element = h("div", { class: `plot ${kind}`, role: "figure", "aria-label": description });
  const base = { margin: { l: 55, r: 15, t: 20, b: 40 }, font: { family: "system-ui, sans-serif", size: 12, color: "#39434e" }, showlegend: false };
  const config = { responsive: true, displaylogo: false, showSendToCloud: false, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]] };
  element.draw = () => Plotly.newPlot(element, traces, { ...base, ...layout }, config);
  whenVisible.observe(element);
  return element;
}

// Replaces what an element holds, and frees the plots in it.
function refill(element, ...children) {
  for (const old of element.querySelectorAll(".plot")) {
    whenVisible.unobserve(old);
    Plotly.purge(old);
  }
  return fill(element, children);
}
