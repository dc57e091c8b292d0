// What a report's page holds for the module that draws it.

/** @import { Json } from "../lib/types.js" */
import { vocabulary } from "../lib/words.js";

const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
Object.assign(vocabulary, data.vocabulary);

/** @type {Json[]} */
export const entries = data.entries;
export const report = /** @type {HTMLElement} */ (document.getElementById("report"));
