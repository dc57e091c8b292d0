// What has happened to a point.

/** @import { Json } from "../lib/types.js" */
import { h } from "../lib/dom.js";
import { labelOf, plainWords, typed, when } from "../lib/words.js";
import { badge, link, table } from "./basics.js";

/** @param {Json} event */
function happening(event) {
  if (event.kind === "settings" && Object.keys(event.changes).length) {
    return Object.entries(event.changes).map(([name, change]) =>
      h("div", {}, `${labelOf(name)}: ${typed(change.old) || "none"} → ${typed(change.new) || "none"}`),
    );
  }
  return [event.note ?? plainWords(event.message), event.note && event.until && ` (until ${when(event.until)})`];
}

/** What a person did is called by its name, and not by the state in which they found the point. @param {Json} event */
const kindOf = (event) => badge(event.kind === "state" ? event.state : (event.quality ?? event.kind));

/** @param {string} point @param {Json[]} events */
export const eventsTable = (point, events) =>
  table(
    events,
    {
      When: (event) => when(event.at),
      Event: kindOf,
      "What happened": happening,
      By: (event) => event.actor,
      Evidence: (event) => event.capture && link(`#fleet/${point}/${event.capture}`, "Show capture"),
    },
    (event) => event.id,
  );
