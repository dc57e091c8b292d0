// The list of machines, and one machine with its points.

/** @import { Json, Page } from "../lib/types.js" */
import { badge, card, empty, heading, link, note, table } from "../components/basics.js";
import { deleteButton } from "../components/deletion.js";
import { control, inputs } from "../components/fields.js";
import { button } from "../components/messages.js";
import { machineLink, pointsTable } from "../components/points-table.js";
import { creator, editSettings } from "../components/settings.js";
import { get, query } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { follow } from "../lib/follow.js";

const ROWS = 200;

/** @returns {Page} */
export function machinesPage() {
  const list = h("div");
  const search = inputs({
    name: "search",
    label: "Search",
    attributes: { type: "search", oninput: () => show(known) },
  });
  /** @type {Json[]} */
  let known = [];

  /** @param {Json[]} machines */
  function show(machines) {
    known = machines;
    const wanted = control(search, "search").value.trim().toLowerCase();
    const found = machines.filter((each) =>
      [each.id, each.area, each.description].join(" ").toLowerCase().includes(wanted),
    );
    update(
      list,
      !found.length
        ? empty(
            wanted
              ? "No machine matches."
              : "There are no machines yet. A machine groups points, which inherit its speed and limits.",
          )
        : [
            table(
              found.slice(0, ROWS),
              {
                Machine: (each) => [machineLink(each.id), h("div", { class: "muted" }, each.description)],
                Area: (each) => each.area,
                State: (each) => badge(each.state),
                Why: (each) => each.reason,
                "Need attention": (each) => `${each.attention_count} of ${each.point_count}`,
              },
              (each) => each.id,
            ),
            note(`The worst ${Math.min(found.length, ROWS)} of ${found.length}.`),
          ],
    );
  }

  const { notice, refresh } = follow((signal) => get("v1/machines", signal), show, 5000);
  const title = heading([link("#fleet", "Plant"), " / Machines"], button("Add machine", creator("machine", refresh)));
  return { element: h("div", {}, notice, title, card(search, list)), onShow: refresh };
}

/** @param {string} id @returns {Page} */
export function machinePage(id) {
  const view = h("div");
  /** @param {AbortSignal} signal */
  const load = (signal) =>
    Promise.all([get(`v1/machines/${id}`, signal), get(`v1/points?${query({ machine: id })}`, signal)]);
  const { notice, refresh } = follow(
    load,
    ([machine, points]) =>
      update(
        view,
        h(
          "section",
          { class: "card verdict" },
          h("h2", {}, badge(machine.state), " ", machine.reason),
          h("p", {}, [machine.description, machine.area].filter(Boolean).join(", ")),
          machine.source &&
            h("p", {}, "The likeliest source is ", link(`#fleet/${machine.source}`, machine.source), "."),
        ),
        card(
          points.length ? pointsTable(points) : empty("It has no points. Give a point this machine in its settings."),
        ),
      ),
    3000,
  );
  const title = heading(
    [link("#machines", "Machines"), ` / ${id}`],
    button("Settings", () => editSettings("machine", id, refresh)),
    deleteButton(`machine ${id}`, `v1/machines/${id}`, () => location.assign("#machines")),
  );
  return { element: h("div", {}, notice, title, view), onShow: refresh };
}
