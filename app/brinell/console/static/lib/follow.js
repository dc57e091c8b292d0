// Keeping a page up to date, and saying so when it is not.

import { problem } from "../components/basics.js";
import { h, newestOnly, update } from "./dom.js";
import { when } from "./words.js";

const PATIENCE_MS = 6000;

/**
 * Loads and shows again and again, for as long as the page is on screen.
 * @template Data
 * @param {(signal: AbortSignal) => Promise<Data>} load
 * @param {(data: Data) => void} show
 * @param {number} everyMs
 * @returns {{ notice: HTMLElement, refresh: () => Promise<void> }} The notice belongs in that page.
 */
export function follow(load, show, everyMs) {
  const notice = h("div", { class: "notice" });
  const ask = newestOnly();
  let timer = 0;
  let shownAt = "";

  /** @param {string} cause @param {boolean} [isForGood] */
  function complain(cause, isForGood) {
    const age = shownAt && ` What is shown is from ${when(shownAt)}, and may be out of date.`;
    update(notice, problem(cause, age, isForGood && [" ", h("button", { onclick: refresh }, "Try again")]));
  }

  async function refresh() {
    clearTimeout(timer);
    const isNewest = ask();
    const slow = setTimeout(() => isNewest() && complain("The service is slow to answer."), PATIENCE_MS);
    try {
      const data = await load(AbortSignal.timeout(5 * PATIENCE_MS));
      if (!isNewest()) return;
      show(data);
      shownAt = new Date().toISOString();
      update(notice);
    } catch (/** @type {any} */ error) {
      if (!isNewest()) return;
      // Asking again unbidden would reopen the dialog that has just been cancelled.
      const wantsKey = error.status === 401 || error.status === 403;
      // The style sheet hides the page of what is no longer there.
      if (error.status === 404) update(notice, h("div", { class: "gone" }, problem(error.message)));
      else complain(error.message, wantsKey);
      if (wantsKey) return;
    } finally {
      clearTimeout(slow);
    }
    timer = setTimeout(() => notice.checkVisibility() && refresh(), everyMs);
  }

  return { notice, refresh };
}
