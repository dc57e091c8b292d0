// Forms in a dialog, which opens in view and keeps its errors beside its button.

/** @import { Child, Json } from "../lib/types.js" */
import { fill, h } from "../lib/dom.js";
import { note, problem, row } from "./basics.js";
import { valuesOf } from "./fields.js";
import { attempt } from "./messages.js";

/**
 * It closes once its action has succeeded. What was typed stays for the next time.
 * @param {string} title
 * @param {string} verb
 * @param {(values: Json) => any} action
 * @param {...Child} children
 */
export function formDialog(title, verb, action, ...children) {
  const [status, submit] = [h("div"), h("button", { class: "primary" }, verb)];
  const cancel = h("button", { type: "button", onclick: () => element.close() }, "Cancel");
  const form = h(
    "form",
    { onsubmit, oninput: () => fill(status) },
    h("h2", {}, title),
    children,
    h("footer", {}, status, row(submit, cancel)),
  );
  /** @type {HTMLDialogElement} */
  const element = h("dialog", { "aria-label": title, onclose: () => element.open || element.remove() }, form);

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const run = async () => {
      const result = await action(valuesOf(form));
      element.close("done");
      return result;
    };
    attempt(submit, run, (cause) => fill(status, problem(cause)));
  }

  function open() {
    fill(status);
    element.returnValue = "";
    document.body.appendChild(element).showModal();
  }

  return { element, form, open };
}

/** @param {string} question @param {string} consequence @param {string} verb @returns {Promise<boolean>} */
export function confirmed(question, consequence, verb) {
  const { element, open } = formDialog(question, verb, () => {}, note(consequence));
  open();
  return new Promise((resolve) => element.addEventListener("close", () => resolve(element.returnValue === "done")));
}
