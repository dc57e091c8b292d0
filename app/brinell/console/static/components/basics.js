// Small parts of every page and report.

/** @import { Child, Json } from "../lib/types.js" */
import { h } from "../lib/dom.js";
import { vocabulary, words } from "../lib/words.js";

/** @type {Record<string, string>} */
const SHAPES = { alarm: "■", warn: "▲", blind: "◆" };

/** @param {...Child} children */
export const card = (...children) => h("section", { class: "card" }, children);
/** @param {Child} title @param {...Child} children */
export const titled = (title, ...children) => card(h("h2", {}, title), children);
/** @param {...Child} children */
export const row = (...children) => h("div", { class: "row" }, children);
/** @param {...Child} text */
export const empty = (...text) => h("p", { class: "empty" }, text);
/** @param {...Child} text */
export const note = (...text) => h("p", { class: "muted" }, text);
/** @param {...Child} text */
export const problem = (...text) => h("p", { class: "problem alarm", role: "alert" }, "✕ ", text);
/** @param {string} href @param {...Child} text */
export const link = (href, ...text) => h("a", { href }, text);
/** A page's title, with its controls beside it. @param {Child} title @param {...Child} controls */
export const heading = (title, ...controls) => h("div", { class: "heading" }, h("h1", {}, title), row(controls));

/** Colour is kept for trouble, and always comes with a shape and a word. @param {string} value */
export function badge(value) {
  const tone = Object.hasOwn(vocabulary.tones, value) ? vocabulary.tones[value] : "";
  return h(
    "span",
    { class: `badge ${tone}` },
    tone && h("span", { "aria-hidden": "true" }, `${SHAPES[tone]} `),
    words(value),
  );
}

/** @param {([Child, Child] | false | null | undefined)[]} pairs */
export const facts = (pairs) =>
  h(
    "dl",
    {},
    pairs.map((pair) => pair && [h("dt", {}, pair[0]), h("dd", {}, pair[1])]),
  );

/**
 * On a phone each row becomes a block, with the headings beside the cells.
 * @template {Json} Item
 * @param {Item[]} items
 * @param {Record<string, (item: Item) => Child>} columns By their headings.
 * @param {(item: Item) => string | number} [keyOf]
 */
export function table(items, columns, keyOf) {
  /** @param {Item} item */
  const cells = (item) =>
    Object.entries(columns).map(([title, cell]) => h("td", { "data-label": title }, h("div", {}, cell(item))));
  return h(
    "table",
    { class: Object.keys(columns).length > 4 ? "stacks" : "" },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        Object.keys(columns).map((title) => h("th", { scope: "col" }, title)),
      ),
    ),
    h(
      "tbody",
      {},
      items.map((item) => h("tr", { "data-key": keyOf?.(item) }, cells(item))),
    ),
  );
}
