// One model: its versions, a version's report, and two versions side by side.

/** @import { Json, Page } from "../lib/types.js" */
import { badge, card, heading, link, row, table, titled } from "../components/basics.js";
import { deleteButton } from "../components/deletion.js";
import { control, inputs, setChoices } from "../components/fields.js";
import { button } from "../components/messages.js";
import { comparisonView, reportView } from "../components/model-report.js";
import { get, request, save, send } from "../lib/api.js";
import { fill, h, update } from "../lib/dom.js";
import { follow } from "../lib/follow.js";
import { percent, vocabulary, when } from "../lib/words.js";
import { purposeOf } from "./models.js";

const SHOWN = { name: "shown", label: "Version", choices: [], required: true };
const OTHER = { name: "other", label: "Compare with", choices: [], none: "No other" };

/** @param {string} name @param {string} [first] The version whose report is shown first. @returns {Page} */
export function modelPage(name, first) {
  const path = `v1/models/${name}`;
  const [about, remover, report] = [h("div"), h("div"), h("div", { id: "report" })];
  const pickers = inputs(SHOWN, OTHER);
  let drawn = "";

  /** @param {Json} model */
  function show(model) {
    const [isFor, isNotFor] = purposeOf(model);
    update(
      about,
      h("p", {}, h("strong", {}, "It is for: "), isFor),
      h("p", {}, h("strong", {}, "It is not for: "), isNotFor),
      versionsTable(model),
    );
    update(
      remover,
      model.versions[0].source !== "shipped" &&
        deleteButton(`model ${name}`, path, () => location.assign("#models"), "All its versions go with it."),
    );
    const choices = model.versions.map((/** @type {Json} */ each) => String(each.version));
    for (const field of [SHOWN, OTHER]) setChoices(pickers, { ...field, choices });
    if (!drawn) control(pickers, "shown").value = choices.includes(first) ? first : model.active_version;
    pickers.onchange = () => show(model);
    const chosen = ["shown", "other"].flatMap((each) =>
      model.versions.filter((/** @type {Json} */ one) => String(one.version) === control(pickers, each).value),
    );
    const wanted = chosen.map((each) => each.version).join();
    if (wanted !== drawn) fill(report, chosen.length > 1 ? comparisonView(chosen) : reportView(chosen[0]));
    drawn = wanted;
  }

  /** @param {Json} model */
  function versionsTable(model) {
    /** @param {Json} version */
    function actions({ version, active, source }) {
      const own = `${path}/versions/${version}`;
      const verb = version < model.active_version ? "Roll back" : "Activate";
      const activate = () =>
        send("POST", `${own}/activate`)
          .then(refresh)
          .then(() => `Version ${version} is active.`);
      return row(
        button("Export", async () => save(await request("GET", `${own}/export`), `${name}-${version}.safetensors`), {
          "aria-label": `Export version ${version}`,
        }),
        !active && button(verb, activate, { "aria-label": `${verb}: version ${version}` }),
        !active && source !== "shipped" && deleteButton(`version ${version}`, own, refresh),
      );
    }
    return table(
      model.versions.toReversed(),
      {
        Version: (each) => [each.version, each.active && [" ", badge("active")]],
        Made: (each) => [
          each.source,
          each.simulated && ", simulated",
          each.created_at && h("div", { class: "muted" }, when(each.created_at)),
        ],
        "Data set": (each) => [
          each.dataset,
          each.based_on && h("div", { class: "muted" }, `on version ${each.based_on}`),
        ],
        Recipe: (each) => each.recipe,
        "Speeds (rpm)": (each) => each.speeds.join(", "),
        [vocabulary.scores.acc[0]]: (each) => percent(each.score),
        "": actions,
      },
      (each) => each.version,
    );
  }

  const { notice, refresh } = follow((signal) => get(path, signal), show, 5000);
  return {
    element: h(
      "div",
      {},
      notice,
      heading([link("#models", "Models"), ` / ${name}`], remover),
      card(about),
      titled("Report", pickers, report),
    ),
    onShow: refresh,
  };
}
