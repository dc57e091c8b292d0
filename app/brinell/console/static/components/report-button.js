// Saving a diagnosis as the HTML report.

/** @import { Json } from "../lib/types.js" */
import { request, save } from "../lib/api.js";
import { button } from "./messages.js";

/** @param {string} title @param {Json} diagnosis */
export const reportButton = (title, diagnosis) =>
  button("Save as report", async () =>
    save(await request("POST", "v1/reports", { body: { title, diagnosis } }), `${title}.html`),
  );
