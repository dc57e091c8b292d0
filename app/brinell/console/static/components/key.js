// Asking for a key.

import { h } from "../lib/dom.js";
import { note, problem } from "./basics.js";
import { formDialog } from "./dialog.js";
import { inputs } from "./fields.js";

/** Requests that are refused together share one question. @type {Promise<string | null> | null} */
let question = null;

/** @param {string | null} cause Why the last key was refused. @param {string} role */
export function askForKey(cause, role = "read") {
  question ??= new Promise((resolve) => {
    const attributes = { type: "password", autocomplete: "off", pattern: "\\s*[!-~]+\\s*" };
    const { element, open } = formDialog(
      "This needs a key",
      "Use key",
      ({ key }) => resolve(key.trim()),
      cause && problem(cause),
      note(
        "An administrator makes one with ",
        h("code", {}, `brinell keys create --role ${role}`),
        ". It is kept until this tab closes.",
      ),
      inputs({ name: "key", label: "Key", required: true, attributes }),
    );
    element.addEventListener("close", () => resolve(null));
    open();
  }).finally(() => {
    question = null;
  });
  return question;
}
