// Uploading recordings, training, and importing a model.

/** @import { Json } from "../lib/types.js" */
import { multipart, request, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, plainWords, vocabulary } from "../lib/words.js";
import { note } from "./basics.js";
import { formDialog } from "./dialog.js";
import { control, fieldsOf, fileField, inputs, nameField, setValues } from "./fields.js";
import { suggest } from "./suggestions.js";

/** @param {ReturnType<typeof formDialog>} dialog @returns {() => void} */
const opener =
  ({ form, open }) =>
  () => {
    open();
    suggest(form, "dataset", "model");
  };

/** A bad file spoils no other, and each one's fate is told. @param {() => void} onDone */
export function uploader(onDone) {
  /** @param {Json} values */
  async function upload({ dataset, ...fields }) {
    const fates = [];
    let stored = 0;
    for (const file of control(dialog.form, "file").files) {
      try {
        const response = await request("POST", `v1/datasets/${dataset}/recordings`, {
          body: multipart({ ...fields, file }),
        });
        const { notes } = await response.json();
        stored += Number(response.status === 201);
        fates.push([
          file.name,
          [response.status === 201 ? "Stored." : "It was there already.", ...notes.map(plainWords)].join(" "),
        ]);
      } catch (/** @type {any} */ error) {
        if (error.status === 401 || error.status === 403) throw error;
        fates.push([file.name, `Not stored. ${error.message}`]);
      }
    }
    setValues(dialog.form, { rpm: "" });
    onDone();
    return [
      h("strong", {}, `Stored ${stored} of ${counted(fates.length, "file")} as ${fields.label}.`),
      h(
        "ul",
        {},
        fates.map((fate) => h("li", {}, fate.join(": "))),
      ),
    ];
  }
  const own = { required: false, default: null, none: "As the file says" };
  /** @type {ReturnType<typeof formDialog>} */
  const dialog = formDialog(
    "Upload recordings",
    "Upload",
    upload,
    inputs(
      fileField("Recordings of one condition", {
        multiple: true,
        onchange: () => setValues(dialog.form, { channel: "", sample_rate_hz: "", unit: "", scale: "" }),
      }),
      nameField("dataset", "Data set"),
      { name: "label", label: "Label", required: true, default: "such as normal" },
      { name: "bearing_id", label: "Bearing id", help: "One physical bearing." },
      { name: "channel", label: "Channel", help: "A name, a number, or all." },
      ...fieldsOf("diagnosis", "rpm sample_rate_hz unit scale bearing", {
        rpm: { required: true, help: null },
        sample_rate_hz: own,
        unit: own,
      }),
    ),
  );
  return opener(dialog);
}

/** @param {() => void} onDone */
export function trainer(onDone) {
  /** @param {Json} values */
  async function train({ healthy_labels: healthy, ...values }) {
    const labels = healthy?.split(",").filter((/** @type {string} */ label) => label.trim());
    await send("POST", "v1/trainings", { ...values, healthy_labels: labels });
    onDone();
    return `${values.model} is being trained.`;
  }
  const recipe = {
    required: true,
    choices: Object.entries(vocabulary.recipes).map(([name, summary]) => [name, `${name}: ${summary}`]),
  };
  const activate = { name: "activate", label: "Serve it", none: "When I activate it", choices: [["true", "At once"]] };
  return opener(
    formDialog(
      "Train a model",
      "Train",
      train,
      note(
        "It needs two labels at each speed, one of them healthy. A new name makes a new model, and a known one a new version.",
      ),
      inputs(
        nameField("model", "Model"),
        nameField("dataset", "Data set"),
        ...fieldsOf("training", "rpm recipe activate", { recipe, activate }),
      ),
      h(
        "details",
        {},
        h("summary", {}, "More options"),
        inputs(
          ...fieldsOf("training", "healthy_labels modes optimizer seed sample_rate_hz bearing", {
            optimizer: { none: "The recipe's own" },
          }),
        ),
      ),
    ),
  );
}

/** @param {() => void} onDone */
export function importer(onDone) {
  /** @param {Json} values */
  async function add({ model, file }) {
    const { version, active } = await send("POST", `v1/models/${model}/versions`, multipart({ file }));
    onDone();
    return `Imported as version ${version} of ${model}${active ? "" : ", which is not active yet"}.`;
  }
  return opener(
    formDialog("Import a model", "Import", add, inputs(fileField("An exported model"), nameField("model", "Model"))),
  );
}
