// Starting the console, and showing the page that the address names. Pages that were left stay as they were.

/** @import { Page } from "./lib/types.js" */
import { problem } from "./components/basics.js";
import { clearMessage } from "./components/messages.js";
import { get } from "./lib/api.js";
import { fill } from "./lib/dom.js";
import { vocabulary } from "./lib/words.js";
import { capturePage } from "./pages/capture.js";
import { datasetPage } from "./pages/dataset.js";
import { diagnosePage } from "./pages/diagnose.js";
import { machinePage, machinesPage } from "./pages/machines.js";
import { modelPage } from "./pages/model.js";
import { modelsPage } from "./pages/models.js";
import { plantPage } from "./pages/plant.js";
import { pointPage } from "./pages/point.js";

const KEPT_PAGES = 8;
/** By the address's first part: its tab, and its pages by the number of further parts. @type {Map<string, [string, ((...parts: string[]) => Page)[]]>} */
const ROUTES = new Map([
  ["fleet", ["#fleet", [plantPage, pointPage, capturePage]]],
  ["machines", ["#fleet", [machinesPage, machinePage]]],
  ["diagnose", ["#diagnose", [diagnosePage]]],
  ["models", ["#models", [modelsPage, modelPage, modelPage]]],
  ["datasets", ["#models", [modelsPage, datasetPage]]],
]);

const main = /** @type {HTMLElement} */ (document.getElementById("page"));
/** The one that was shown longest ago comes first. @type {Map<string, Page & { scroll?: number }>} */
const pages = new Map();

function route() {
  const address = location.hash.slice(1);
  const [name, ...parts] = address.split("/");
  const [tab, builders] = ROUTES.get(name) ?? ["", []];
  if (!builders[parts.length] || !parts.every((part) => /^\w[\w.-]*$/.test(part))) return location.replace("#fleet");
  for (const page of pages.values()) {
    if (!page.element.hidden) Object.assign(page, { scroll: scrollY }).element.hidden = true;
  }
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  clearMessage();
  /** @type {Page & { scroll?: number }} */
  const page = pages.get(address) ?? builders[parts.length](...parts);
  pages.delete(address);
  pages.set(address, page);
  for (const old of [...pages.keys()].filter((each) => each.includes("/")).slice(0, -KEPT_PAGES)) {
    pages.get(old)?.element.remove();
    pages.delete(old);
  }
  if (!page.element.isConnected) main.append(page.element);
  page.element.hidden = false;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === tab ? "page" : null;
    if (link.ariaCurrent) document.title = `${parts[0] ?? link.textContent} · Brinell`;
  }
  scrollTo(0, page.scroll ?? 0);
  main.focus({ preventScroll: true });
  page.onShow?.();
}

/** It opens on the plant, if there is one. */
async function start() {
  try {
    Object.assign(vocabulary, await get("v1/vocabulary", AbortSignal.timeout(10_000)));
  } catch (/** @type {any} */ error) {
    fill(main, problem(error.message, " Trying again…"));
    setTimeout(start, 2000);
    return;
  }
  if (!location.hash) {
    const { point_count: points } = await get("v1/plant", AbortSignal.timeout(5000)).catch(() => ({ point_count: 1 }));
    if (!location.hash) history.replaceState(null, "", points ? "#fleet" : "#diagnose");
  }
  fill(main);
  addEventListener("hashchange", route);
  route();
}

start();
