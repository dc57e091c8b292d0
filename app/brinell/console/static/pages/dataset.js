// The recordings of one data set.

/** @import { Json, Page } from "../lib/types.js" */
import { card, heading, link, row, table } from "../components/basics.js";
import { deleteButton } from "../components/deletion.js";
import { formDialog } from "../components/dialog.js";
import { fieldsOf, inputs, setValues } from "../components/fields.js";
import { button } from "../components/messages.js";
import { get, send } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { follow } from "../lib/follow.js";
import { number, when } from "../lib/words.js";

const PAGE_ROWS = 200;

/** @param {string} name @returns {Page} */
export function datasetPage(name) {
  const path = `v1/datasets/${name}/recordings`;
  const view = card();
  let limit = PAGE_ROWS;

  /** @param {Json} recording */
  function relabel({ id, label, bearing_id, bearing }) {
    /** @param {Json} values */
    async function store(values) {
      await send("PATCH", `${path}/${id}`, { bearing_id: null, bearing: null, ...values });
      refresh();
      return "Saved. Train again for a model to learn it.";
    }
    const { form, open } = formDialog(
      `Relabel recording ${id}`,
      "Save",
      store,
      inputs(
        { name: "label", label: "Label", required: true },
        { name: "bearing_id", label: "Bearing id" },
        ...fieldsOf("diagnosis", "bearing"),
      ),
    );
    setValues(form, { label, bearing_id, bearing });
    open();
  }

  /** @param {Json[]} recordings */
  function show(recordings) {
    const more = () => {
      limit += PAGE_ROWS;
      show(recordings);
    };
    const afterDeleting = recordings.length > 1 ? refresh : () => location.assign("#models");
    update(
      view,
      table(
        recordings.slice(0, limit),
        {
          Recording: (each) => [each.id, h("div", { class: "muted" }, when(each.created_at))],
          Label: (each) => each.label,
          Bearing: (each) => [each.bearing_id, each.bearing].filter(Boolean).join(", "),
          rpm: (each) => each.rpm,
          Samples: (each) =>
            `${number(each.length / each.sample_rate_hz)} s at ${each.sample_rate_hz} Hz${each.channels > 1 ? `, ${each.channels} channels` : ""}${each.calibrated ? "" : ", unit unknown"}`,
          "": (each) =>
            row(
              button("Relabel", () => relabel(each), { "aria-label": `Relabel recording ${each.id}` }),
              deleteButton(`recording ${each.id}`, `${path}/${each.id}`, afterDeleting),
            ),
        },
        (each) => each.id,
      ),
      recordings.length > limit && row(button(`Show more of ${recordings.length}`, more)),
    );
  }

  const { notice, refresh } = follow((signal) => get(path, signal), show, 5000);
  return {
    element: h("div", {}, notice, heading([link("#models", "Models"), ` / Data set ${name}`]), view),
    onShow: refresh,
  };
}
