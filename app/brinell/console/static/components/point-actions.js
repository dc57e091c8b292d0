// What a person does to a point.

/** @import { Field, Json } from "../lib/types.js" */
import { multipart, send } from "../lib/api.js";
import { plainWords, vocabulary } from "../lib/words.js";
import { note } from "./basics.js";
import { formDialog } from "./dialog.js";
import { fieldsOf, fileField, inputs, setValues } from "./fields.js";

/** @param {string} name @param {string} label @param {Partial<Field>} more @returns {Field} */
const timeField = (name, label, more) => ({ name, label, attributes: { type: "datetime-local" }, ...more });

/** @type {Record<string, Field[]>} */
const TIMES = {
  shelve: [timeField("until", "Until", { required: true })],
  repair: [timeField("repaired_at", "Repaired at", { help: "Left empty, now." })],
};

/** The browser gives local times, with no zone. @param {Json} values */
function inUtc(values) {
  const isTime = (/** @type {string} */ name) => name === "until" || name.endsWith("_at");
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, isTime(name) ? new Date(value).toISOString() : value]),
  );
}

/** @param {string} id @param {string} action One of the vocabulary's. @param {() => void} onDone */
export function act(id, action, onDone) {
  const [verb, meaning] = vocabulary.actions[action];
  /** @param {Json} values */
  async function run(values) {
    await send("POST", `v1/points/${id}/${action}`, inUtc(values));
    localStorage.setItem("by", values.by ?? "");
    onDone();
    return "Recorded.";
  }
  const limit = { attributes: { maxlength: 200 } };
  const { form, open } = formDialog(
    `${verb}: ${id}`,
    verb,
    run,
    note(meaning),
    inputs({ name: "note", label: "Note", ...limit }, ...(TIMES[action] ?? []), {
      name: "by",
      label: "Your name",
      ...limit,
    }),
  );
  setValues(form, { by: localStorage.getItem("by") });
  open();
}

/** @param {string} id @param {() => void} onDone */
export function uploadCapture(id, onDone) {
  /** @param {Json} values */
  async function run(values) {
    const { outcome, diagnosis } = await send("POST", `v1/points/${id}/captures`, multipart(inUtc(values)));
    onDone();
    /** @type {Json} */
    const said = {
      stored: "Stored.",
      late: "Stored, but it is older than the newest capture.",
      duplicate: "It was stored already.",
    };
    return [said[outcome], " ", plainWords(diagnosis.summary)];
  }
  const own = { required: false, default: null, none: "The file's, or the point's" };
  formDialog(
    `Upload a capture to ${id}`,
    "Upload",
    run,
    inputs(
      fileField("Capture"),
      timeField("measured_at", "Measured at", { help: "Left empty, now." }),
      { name: "channel", label: "Channel", help: "A name, a number, or all." },
      ...fieldsOf("point", "rpm sample_rate_hz unit scale", {
        rpm: { help: "0 if it stood." },
        sample_rate_hz: own,
        unit: own,
        scale: own,
      }),
    ),
    note("What is left empty is taken from the file, or else from the point."),
  ).open();
}
