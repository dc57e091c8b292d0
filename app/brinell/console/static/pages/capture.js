// One stored capture of a point.

/** @import { Json, Page, Source } from "../lib/types.js" */
import { heading, link, note, problem } from "../components/basics.js";
import { diagnosisView } from "../components/diagnosis.js";
import { formDialog } from "../components/dialog.js";
import { inputs, nameField } from "../components/fields.js";
import { button } from "../components/messages.js";
import { reportButton } from "../components/report-button.js";
import { get, query, request, save, send, seriesOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { when } from "../lib/words.js";

/** @param {string} id @param {number | string} capture @returns {Source} */
export const storedCurves = (id, capture) => async (kind, view) =>
  seriesOf(await request("GET", `v1/points/${id}/captures/${capture}/curves/${kind}?${query(view)}`));

/** @param {string} id @param {string} serial @returns {Page} */
export function capturePage(id, serial) {
  const path = `v1/points/${id}/captures/${serial}`;
  const [view, time] = [h("div", { id: "result" }, note("Loading…")), h("span")];
  let shown = "";

  /** @param {Json} values */
  const label = async (values) =>
    `It is recording ${(await send("POST", `${path}/label`, values)).id} of ${values.dataset}.`;
  const labeller = formDialog(
    "Add this capture to a data set",
    "Add",
    label,
    inputs(
      nameField("dataset", "Data set"),
      { name: "label", label: "Label", required: true },
      { name: "bearing_id", label: "Bearing id" },
    ),
  );

  /** A number may mean another capture once its point has been deleted and made again. */
  async function onShow() {
    try {
      const [capture, all] = await Promise.all([get(path), get(`v1/points/${id}/captures`)]);
      if (capture.measured_at === shown) return;
      shown = capture.measured_at;
      const healthy = all.find((/** @type {Json} */ each) => each.is_reference && each.id !== capture.id);
      const referenceRpm = healthy && (await get(`v1/points/${id}/captures/${healthy.id}`)).diagnosis.speed?.rpm;
      const actions = [
        reportButton(`${id}, ${capture.measured_at}`, capture.diagnosis),
        button("Download samples", async () =>
          save(await request("GET", `${path}/samples?format=csv`), `${id}-${serial}.csv`),
        ),
        button("Add to a data set", labeller.open),
      ];
      time.textContent = when(capture.measured_at);
      fill(
        view,
        diagnosisView(capture.diagnosis, {
          source: storedCurves(id, serial),
          reference: healthy && storedCurves(id, healthy.id),
          referenceRpm,
          actions,
        }),
      );
    } catch (/** @type {any} */ error) {
      shown = "";
      fill(view, problem(error.message, " ", button("Try again", onShow)));
    }
  }

  return {
    element: h("div", {}, heading([link("#fleet", "Plant"), " / ", link(`#fleet/${id}`, id), " / ", time]), view),
    onShow,
  };
}
