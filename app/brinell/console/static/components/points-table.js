// Points as rows, and how a point's or a roll-up's state is shown.

/** @import { Json } from "../lib/types.js" */
import { h } from "../lib/dom.js";
import { number, when } from "../lib/words.js";
import { badge, link, table } from "./basics.js";

/** @param {Json} tags */
export const stateView = (tags) => [
  badge(tags.state),
  tags.state === "learning" &&
    tags.baseline_progress != null &&
    h("span", { class: "muted" }, ` ${Math.floor(100 * tags.baseline_progress)}%`),
];

/** @param {Json} point */
export const handling = (point) =>
  [point.acknowledged && "acknowledged", point.shelved_until && `shelved until ${when(point.shelved_until)}`]
    .filter(Boolean)
    .join(", ");

/** @param {string} id */
export const machineLink = (id) => link(`#machines/${id}`, id);

/** Each area's and each machine's points stay together, in the order of their worst. @param {Json[]} points Worst first. */
export function pointsTable(points) {
  const byMachine = (/** @type {Json[]} */ some) => [...Map.groupBy(some, (point) => point.machine).values()].flat();
  const grouped = [...Map.groupBy(points, (point) => point.area).values()].flatMap(byMachine);
  return table(
    grouped,
    {
      Point: (point) => [link(`#fleet/${point.id}`, point.id), h("div", { class: "muted" }, point.description)],
      Machine: (point) => [
        point.machine && machineLink(point.machine),
        point.area && h("div", { class: "muted" }, point.area),
      ],
      State: stateView,
      Data: (point) => badge(point.quality),
      Why: (point) => [point.reason, handling(point) && h("div", { class: "muted" }, handling(point))],
      "mm/s": (point) => [number(point.velocity_rms_mm_s), point.zone && ` (${point.zone})`],
      Measured: (point) => when(point.measured_at),
    },
    (point) => point.id,
  );
}
