// Wording, which comes from the service, and numbers and times as people read them.

/** @import { Json } from "./types.js" */

/** As GET /v1/vocabulary gives it, before any page is built. @type {Json} */
export const vocabulary = {};

/** @param {string} name */
export const words = (name) =>
  (Object.hasOwn(vocabulary.kinds, name) && vocabulary.kinds[name].title) ||
  (/^[a-z_]+$/.test(name) ? name.replaceAll("_", " ") : name);

/** A setting's label. @param {string} name @returns {string | undefined} */
export const labelOf = (name) =>
  Object.values(vocabulary.forms ?? {}).find((fields) => Object.hasOwn(fields, name))?.[name].label;

/** The service's message without the API's own words. What it quotes is the user's, and stays. @param {string} text */
export function plainWords(text) {
  let plain = text;
  for (const [phrase, other] of Object.entries(vocabulary.phrases ?? {})) plain = plain.replaceAll(phrase, other);
  plain = plain.replace(/(?<!\w)'[^']*'|\b[a-z]+(?:_[a-z]+)+\b|^rpm(?=:)/g, (name) => {
    const label = labelOf(name);
    if (label) return label[0].toLowerCase() + label.slice(1);
    return vocabulary.qualities?.includes(name) ? words(name) : name;
  });
  return plain.replace(/^[a-z]/, (first) => first.toUpperCase()).replace(/(?<![.?])$/, ".");
}

/** To so many figures, but never with a whole part that is rounded. @param {number | null | undefined} value */
export function number(value, figures = 3) {
  if (value == null) return "–";
  return String(Math.abs(value) >= 10 ** figures ? Math.round(value) : Number(value.toPrecision(figures)));
}

/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @param {string | null} time */
export const when = (time) =>
  time ? new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "–";

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A setting as it would be typed. A bearing may be a list, or have parts. @param {any} value @returns {string} */
export function typed(value) {
  if (Array.isArray(value)) return value.map(typed).join(" + ");
  if (value === null || typeof value !== "object") return String(value ?? "");
  if ("outer_ring_turns" in value)
    return typed(value.name ?? value.orders) + (value.outer_ring_turns ? " (outer ring turns)" : "");
  return Object.entries(value)
    .map((pair) => pair.join("="))
    .join(" ");
}
