// What an action came to, at the foot of the screen wherever the page is scrolled to.

/** @import { Child } from "../lib/types.js" */
import { fill, h } from "../lib/dom.js";
import { problem } from "./basics.js";

const SHOWN_MS = 8000;
const area = () => /** @type {HTMLElement} */ (document.getElementById("messages"));

export const clearMessage = () => fill(area());

/** @param {Child} content @param {boolean} stays */
function show(content, stays) {
  const message = h(
    "div",
    { class: "message" },
    content,
    h("button", { "aria-label": "Dismiss", onclick: clearMessage }, "✕"),
  );
  fill(area(), message);
  if (!stays) setTimeout(() => message.remove(), SHOWN_MS);
}

/** More than a sentence stays until it is dismissed. @param {Child} content */
export const tell = (content) => show(h("div", { role: "status" }, content), typeof content !== "string");

/**
 * Runs an action once at a time, and shows what it returns or why it failed.
 * @param {Element} control
 * @param {() => Child | void | Promise<Child | void>} action
 * @param {(cause: string) => void} onFailure
 */
export async function attempt(control, action, onFailure = (cause) => show(problem(cause), true)) {
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  clearMessage();
  try {
    const result = await action();
    if (result) tell(result);
  } catch (/** @type {any} */ error) {
    onFailure(error.message);
  } finally {
    control.ariaBusy = null;
  }
}

/** @param {Child} text @param {() => any} action @param {Record<string, any>} attributes */
export function button(text, action, attributes = {}) {
  /** @param {any} event */
  const onclick = (event) => event.detail < 2 && attempt(event.currentTarget, action);
  return h("button", { type: "button", onclick, ...attributes }, text);
}
