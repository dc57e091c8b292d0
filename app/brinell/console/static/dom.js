// Building blocks. Text always goes in as text nodes, so no name or label can become markup.
// These are plain scripts, not modules, so that the HTML report can hold them inline.
"use strict";

function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((c) => c != null && c !== false));
  return element;
}

const card = (...children) => h("section", { class: "card" }, children);
const titled = (title, ...children) => card(h("h2", {}, title), children);
const empty = (...text) => h("p", { class: "empty" }, text);
const note = (...text) => h("p", { class: "muted" }, text);
const problem = (text) => h("p", { class: "problem alarm", role: "alert" }, "✕ ", text);
const words = (name) => (/^[a-z_]+$/.test(name) ? name.replaceAll("_", " ") : name);
const number = (value, digits = 3) => (value == null ? "–" : String(Number(value.toPrecision(digits))));
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const when = (time) => (time ? new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "–");

const TONES = {
  alarm: ["■", "alarm", "fault", "failed"],
  warn: ["▲", "warning", "abnormal"],
  blind: ["◆", "stale", "sensor_fault", "clock_fault", "unconfirmed", "unusable"],
};

function badge(value) {
  const [tone, [shape]] = Object.entries(TONES).find(([, all]) => all.includes(value)) ?? ["", [""]];
  return h("span", { class: `badge ${tone}` }, shape && h("span", { "aria-hidden": "true" }, `${shape} `), words(value));
}

function table(headings, rows) {
  return h("div", { class: "scroll" }, h("table", {},
    h("thead", {}, h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading)))),
    h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)))))));
}

const facts = (pairs) => h("dl", {}, pairs.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
const field = (label, name, attributes = {}) => h("label", {}, label, h("input", { name, ...attributes }));
const numberField = (label, name, more) => field(label, name, { type: "number", step: "any", min: 0, ...more });
const options = (pairs) => pairs.map(([value, text]) => h("option", { value }, text ?? value));
const choice = (label, name, pairs) => h("label", {}, label, h("select", { name }, options(pairs)));
