// The plant: what needs attention, by area and machine.

/** @import { Json, Page } from "../lib/types.js" */
import { badge, card, empty, heading, note, row, table } from "../components/basics.js";
import { confirmed, formDialog } from "../components/dialog.js";
import { control, fileField, inputs, setChoices, setValues, valuesOf } from "../components/fields.js";
import { button } from "../components/messages.js";
import { pointsTable } from "../components/points-table.js";
import { creator } from "../components/settings.js";
import { get, multipart, query, request, save, send } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { follow } from "../lib/follow.js";
import { counted, vocabulary } from "../lib/words.js";

const PAGE_ROWS = 100;
const AREA = { name: "area", label: "Area", choices: [], none: "All" };

/** Each count of a roll-up, with its words and the filter that lists its points. @returns {Record<string, [string, Json]>} */
const selections = () => ({
  attention: ["Need attention", { attention: 1 }],
  alarm: ["Alarm", { state: "alarm" }],
  warning: ["Warning", { state: "warning" }],
  unjudged: [
    "Cannot be judged",
    { quality: vocabulary.qualities.filter((/** @type {string} */ each) => vocabulary.tones[each]) },
  ],
  shelved: ["Shelved", { shelved: 1 }],
  point: ["All points", {}],
});

/** @param {() => void} onDone */
function tableImporter(onDone) {
  /** @param {Json} values */
  async function run(values) {
    const { relearning } = await send("POST", "v1/fleet?trial=true", multipart(values));
    const consequence = `It changes the unit or scale of ${counted(relearning.length, "point")}: ${relearning.slice(0, 20).join(", ")}.`;
    if (relearning.length && !(await confirmed("Learn baselines again?", consequence, "Import it"))) {
      throw new Error("Nothing was imported.");
    }
    const {
      created,
      updated,
      unchanged,
      machines,
      erased,
      ignored_columns: ignored,
    } = await send("POST", "v1/fleet", multipart(values));
    onDone();
    return [
      `Imported: ${created} new, ${updated} changed and ${unchanged} unchanged; ${counted(machines, "machine")} new or changed.`,
      ignored.length > 0 && ` Ignored columns: ${ignored.join(", ")}.`,
      erased.length > 0 && [
        " Empty cells have erased:",
        h(
          "ul",
          {},
          erased.map((/** @type {string} */ each) => h("li", {}, each)),
        ),
      ],
    ];
  }
  return formDialog(
    "Import points",
    "Import",
    run,
    note(
      "A CSV or xlsx table with the columns Name and Sample rate (Hz), and any other settings. An export shows them all.",
    ),
    inputs(fileField("Table of points")),
  ).open;
}

/** @returns {Page} */
export function plantPage() {
  const [tiles, list, areasView] = [h("div", { class: "tiles" }), h("div"), h("div")];
  /** Until one is chosen it is what needs attention; or all, for a search or if nothing does. */
  let chosen = "";
  let limit = PAGE_ROWS;
  const filters = h(
    "form",
    {
      class: "filters",
      role: "search",
      oninput: (/** @type {any} */ { target }) => {
        if (target.name !== "area") chosen = "";
        narrow();
      },
      onsubmit: (/** @type {Event} */ event) => event.preventDefault(),
    },
    inputs(
      {
        name: "search",
        label: "Search",
        attributes: { type: "search", placeholder: "Name, description, machine or area" },
      },
      AREA,
      { name: "state", label: "State", choices: vocabulary.states, none: "All" },
      { name: "quality", label: "Data", choices: vocabulary.qualities, none: "All" },
    ),
  );

  function narrow() {
    limit = PAGE_ROWS;
    refresh();
  }

  /** @param {AbortSignal} signal */
  async function load(signal) {
    const [plant, areas] = await Promise.all([get("v1/plant", signal), get("v1/areas", signal)]);
    const { area, ...typed } = valuesOf(filters);
    const selection = chosen || (plant.attention_count && !Object.keys(typed).length ? "attention" : "point");
    const response = await request(
      "GET",
      `v1/points?${query({ ...selections()[selection][1], ...typed, area, limit })}`,
      { signal },
    );
    return {
      plant,
      areas,
      selection,
      points: await response.json(),
      total: Number(response.headers.get("X-Total-Count")),
    };
  }

  /** @param {Json} loaded */
  function show({ plant, areas, selection, points, total }) {
    setChoices(filters, {
      ...AREA,
      choices: areas
        .map((/** @type {Json} */ each) => each.id)
        .sort()
        .map((/** @type {string} */ id) => [id, id]),
    });
    const counts = areas.find((/** @type {Json} */ each) => each.id === control(filters, "area").value) ?? plant;
    update(
      tiles,
      Object.entries(selections()).map(([name, [title]]) => {
        const count = counts[`${name}_count`];
        const tone = count ? (vocabulary.tones[name] ?? (name === "unjudged" ? "blind" : "")) : "";
        const choose = () => {
          chosen = name;
          setValues(filters, { state: "", quality: "" });
          narrow();
        };
        return h(
          "button",
          { class: tone, "aria-pressed": String(name === selection), onclick: choose },
          h("strong", {}, count),
          " ",
          title,
        );
      }),
    );
    update(
      list,
      plant.point_count
        ? pointsView(points, total)
        : empty(
            "There are no measuring points yet. Add or import some, or see a simulated plant with ",
            h("code", {}, `brinell simulate --url ${location.origin}`),
            ".",
          ),
    );
    update(areasView, areas.length > 0 && card(h("h2", {}, "Areas"), areasTable(areas)));
  }

  /** @param {Json[]} points @param {number} total */
  function pointsView(points, total) {
    const more = () => {
      limit += 2 * PAGE_ROWS;
      return refresh();
    };
    if (!points.length) return empty("No point matches.");
    return [
      pointsTable(points),
      row(note(`The worst ${points.length} of ${total}.`), total > points.length && button("Show more", more)),
    ];
  }

  /** @param {Json[]} areas */
  function areasTable(areas) {
    /** @param {string} id */
    function choose(id) {
      control(filters, "area").value = id;
      scrollTo(0, 0);
      narrow();
    }
    const counts = Object.entries(selections()).map(([name, [title]]) => [
      title,
      (/** @type {Json} */ area) => area[`${name}_count`],
    ]);
    return table(
      areas,
      {
        Area: (area) => h("button", { class: "plain", onclick: () => choose(area.id) }, area.id),
        State: (area) => badge(area.state),
        ...Object.fromEntries(counts),
      },
      (area) => area.id,
    );
  }

  const { notice, refresh } = follow(load, show, 3000);
  const controls = [
    button("Add point", creator("point", refresh)),
    h("a", { class: "button", href: "#machines" }, "Machines"),
    button("Import", tableImporter(refresh)),
    button("Export", async () => save(await request("GET", "v1/fleet"), "fleet.csv")),
  ];
  return {
    element: h("div", {}, notice, heading("Plant", controls), tiles, card(filters, list), areasView),
    onShow: refresh,
  };
}
