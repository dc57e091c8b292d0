// Creating a point or a machine, and editing its settings without undoing anyone else's.

/** @import { Json } from "../lib/types.js" */
import { get, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { labelOf, typed, vocabulary } from "../lib/words.js";
import { confirmed, formDialog } from "./dialog.js";
import { fieldsOf, inputs, nameField, setValues } from "./fields.js";
import { suggest } from "./suggestions.js";

/** @typedef {"point" | "machine"} Kind */

/** @type {Record<Kind, string>} The settings that come first. Any others are folded away. */
const USUAL = {
  point: "description machine sample_rate_hz unit scale rpm model bearing",
  machine: "description area rpm power_kw mounting",
};
const SUGGESTED = ["machine", "model", "bearing", "area"];

/** @param {Kind} kind */
function allInputs(kind) {
  const others = Object.keys(vocabulary.forms[kind]).filter((name) => !USUAL[kind].split(" ").includes(name));
  return [
    inputs(...fieldsOf(kind, USUAL[kind])),
    h("details", {}, h("summary", {}, "More settings"), inputs(...fieldsOf(kind, others.join(" ")))),
  ];
}

/** @param {Kind} kind @param {() => void} onDone @returns {() => void} Opens the dialog. */
export function creator(kind, onDone) {
  /** @param {Json} values */
  async function create({ id, ...body }) {
    await request("PUT", `v1/${kind}s/${id}`, { body, headers: { "If-None-Match": "*" } });
    form.reset();
    onDone();
    return `Added ${id}.`;
  }
  const { form, open } = formDialog(
    `Add a ${kind}`,
    `Add ${kind}`,
    create,
    inputs(nameField("id", "Name")),
    allInputs(kind),
  );
  return () => {
    open();
    suggest(form, ...SUGGESTED);
  };
}

/**
 * Only what was edited is sent, over the settings as they are by then.
 * @param {Kind} kind @param {string} id @param {() => void} onDone
 */
export async function editSettings(kind, id, onDone) {
  const path = `v1/${kind}s/${id}`;
  const seen = await get(`${path}/settings`);

  /** @param {Json} values */
  async function store(values) {
    const edited = Object.keys(seen).filter((name) => (values[name] ?? "") !== typed(seen[name]));
    const restarts = edited.some((name) => vocabulary.restarts_baseline.includes(name));
    if (
      restarts &&
      !(await confirmed(
        "Learn the baseline again?",
        "After a change of unit or scale the point is learning again, and what was accepted counts again.",
        "Change it",
      ))
    ) {
      throw new Error("Nothing was saved.");
    }
    const response = await request("GET", `${path}/settings`);
    const body = await response.json();
    const theirs = edited.filter((name) => ![typed(seen[name]), values[name] ?? ""].includes(typed(body[name])));
    for (const name of theirs) seen[name] = body[name];
    if (theirs.length) {
      const changes = theirs.map((name) => `${labelOf(name)} to ${typed(body[name]) || "nothing"}`);
      throw new Error(`Someone else has meanwhile set ${changes.join(", and ")}. Save again to replace that.`);
    }
    for (const name of edited) body[name] = values[name];
    await request("PUT", path, { body, headers: { "If-Match": response.headers.get("ETag") ?? "" } });
    onDone();
    return "Saved.";
  }

  const { form, open } = formDialog(`Settings of ${id}`, "Save settings", store, allInputs(kind));
  setValues(form, seen);
  open();
  suggest(form, ...SUGGESTED);
}
