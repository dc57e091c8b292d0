// Diagnosing a file or a simulated example.

/** @import { Json, Page } from "../lib/types.js" */
import { card, empty, heading, note, problem, row } from "../components/basics.js";
import { diagnosisView } from "../components/diagnosis.js";
import { control, fieldsOf, fileField, input, inputs, setChoices, setValues, valuesOf } from "../components/fields.js";
import { attempt, button } from "../components/messages.js";
import { reportButton } from "../components/report-button.js";
import { suggest } from "../components/suggestions.js";
import { get, multipart, request, send, seriesOf } from "../lib/api.js";
import { fill, h, newestOnly } from "../lib/dom.js";
import { vocabulary, words } from "../lib/words.js";

const CHANNEL = { name: "channel", label: "Channel", choices: [], required: true };
const MODEL = {
  name: "model",
  label: "Model",
  choices: [],
  none: "None of your own",
  help: "Your own is used only when it is chosen.",
};

/** @returns {Page} */
export function diagnosePage() {
  const result = h("div", { id: "result" }, card(empty("Drop a recording above, or try a simulated example.")));
  const [status, submit] = [h("div"), h("button", { class: "primary" }, "Diagnose")];
  const [askForChannels, askForResult] = [newestOnly(), newestOnly()];
  /** @type {Json[]} */
  let channels = [];
  let hadFile = false;

  /** @param {string} cause */
  function complain(cause) {
    fill(status, problem(cause));
    status.scrollIntoView({ block: "nearest" });
  }

  /** How the last file was taken says nothing of the next. */
  async function onFile() {
    const isNewest = askForChannels();
    askForResult();
    if (hadFile) setValues(form, { rpm: "" });
    [channels, hadFile] = [[], true];
    fill(status);
    fill(result);
    setValues(form, { sample_rate_hz: "", unit: "", scale: "" });
    setChoices(form, CHANNEL);
    showWhatIsStated();
    const [file] = control(form, "file").files;
    try {
      const found = file ? await send("POST", "v1/channels", multipart({ file })) : [];
      if (!isNewest()) return;
      channels = found;
      /** @type {[string, string][]} */
      const named = channels.map(({ number, name }) => [
        String(number),
        name ? `${number}: ${name}` : `channel ${number}`,
      ]);
      setChoices(form, {
        ...CHANNEL,
        choices: named.length > 1 ? [["", "Choose…"], ...named, ["all", "All together"]] : named,
      });
      showWhatIsStated();
    } catch (/** @type {any} */ error) {
      if (isNewest()) complain(error.message);
    }
  }

  function showWhatIsStated() {
    const chosen = channels.find((each) => String(each.number) === control(form, "channel").value) ?? channels[0];
    if (!chosen) {
      Object.assign(control(form, "sample_rate_hz"), { placeholder: "", required: false });
      control(form, "unit").options[0].text = changes.unit.none;
      return;
    }
    Object.assign(control(form, "sample_rate_hz"), {
      placeholder: chosen.sample_rate_hz ?? "not in the file",
      required: !chosen.sample_rate_hz,
    });
    control(form, "unit").options[0].text = chosen.unit ? `${chosen.unit}, as the file says` : "Not in the file";
  }

  /** @param {string} title @param {(more: Json) => Json | FormData} bodyWith */
  async function diagnose(title, bodyWith) {
    const isNewest = askForResult();
    fill(status);
    fill(result);
    try {
      const diagnosis = await send("POST", "v1/diagnose", bodyWith({ details: true }));
      if (!isNewest()) return;
      const source = async (/** @type {string} */ kind, /** @type {Json} */ view) =>
        seriesOf(await request("POST", `v1/curves/${kind}`, { body: bodyWith(view) }));
      fill(result, h("h2", {}, title), diagnosisView(diagnosis, { source, actions: reportButton(title, diagnosis) }));
      result.querySelector(".verdict").scrollIntoView({ block: "nearest" });
    } catch (/** @type {any} */ error) {
      if (isNewest()) complain(error.message);
    }
  }

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const values = valuesOf(form);
    attempt(submit, () => diagnose(values.file.name, (more) => multipart({ ...values, ...more })));
  }

  /** @param {string} condition */
  async function diagnoseExample(condition) {
    const capture = await get(`v1/examples/${condition}`);
    await diagnose(`Simulated example: ${words(condition)}`, (more) => ({ ...capture, ...more }));
  }

  /** @param {DragEvent} event */
  function onDrag(event) {
    event.preventDefault();
    drop.classList.toggle("over", event.type === "dragover");
    if (event.type !== "drop") return;
    control(form, "file").files = event.dataTransfer?.files;
    onFile();
  }

  const drop = h(
    "div",
    { class: "drop", ondragover: onDrag, ondragleave: onDrag, ondrop: onDrag },
    input(fileField(`Drop a recording here: ${vocabulary.formats}`, { onchange: onFile })),
  );
  const changes = {
    sample_rate_hz: { required: false },
    unit: { none: "As the file says" },
    rpm: { help: "Left empty, it is sought." },
  };
  const form = h(
    "form",
    { onsubmit },
    drop,
    inputs(
      { ...CHANNEL, attributes: { onchange: showWhatIsStated } },
      ...fieldsOf("diagnosis", "rpm sample_rate_hz unit scale", changes),
      MODEL,
      ...fieldsOf("diagnosis", "bearing"),
    ),
    h(
      "details",
      {},
      h("summary", {}, "The machine"),
      inputs(...fieldsOf("diagnosis", "rpm_min rpm_max power_kw mounting velocity_warning_mm_s velocity_alarm_mm_s")),
    ),
    row(
      submit,
      h(
        "div",
        { class: "row aside" },
        note("Or a simulated example:"),
        vocabulary.examples.map((/** @type {string} */ each) => button(words(each), () => diagnoseExample(each))),
      ),
    ),
    status,
  );

  function onShow() {
    get("v1/models").then(
      (all) => setChoices(form, { ...MODEL, choices: all.map((/** @type {Json} */ { name }) => [name, name]) }),
      () => {},
    );
    suggest(form, "bearing");
  }

  return { element: h("div", {}, heading("Diagnose a recording"), card(form), result), onShow };
}
