// Inputs, from the service's description of each setting.

/** @import { Field, Json } from "../lib/types.js" */
import { h, update } from "../lib/dom.js";
import { typed, vocabulary, words } from "../lib/words.js";

let made = 0;

/** @param {Field} field */
const optionsOf = ({ choices, none, required, default: usual }) => [
  !required && h("option", { value: "" }, none ?? (usual ? `${usual} (default)` : "Not stated")),
  choices?.map((each) =>
    Array.isArray(each) ? h("option", { value: each[0] }, each[1]) : h("option", { value: each }, words(each)),
  ),
];

/** @param {Field} field @returns {HTMLElement} */
export function input(field) {
  const { name, label, help, required, attributes } = field;
  const id = `field-${++made}`;
  const common = { id, name, required, "aria-describedby": help && `${id}-help`, ...attributes };
  const kind = field.is_number ? { type: "number", step: "any" } : {};
  const control = field.choices
    ? h("select", common, optionsOf(field))
    : h("input", { placeholder: [field.default ?? []].flat().join(", "), ...kind, ...common });
  const isWide = ["bearing", "description", "note", "recipe"].includes(name) || attributes?.type === "file";
  return h(
    "div",
    { class: `field ${isWide ? "wide" : ""}` },
    h("label", { for: id }, label),
    control,
    help && h("small", { id: `${id}-help` }, help),
  );
}

/** @param {...Field} fields */
export const inputs = (...fields) => h("div", { class: "fields" }, fields.map(input));

/** @param {string} form One of the vocabulary's. @param {string} names Split by spaces. @param {Json} changes By name. @returns {Field[]} */
export const fieldsOf = (form, names, changes = {}) =>
  names.split(" ").map((name) => ({ ...vocabulary.forms[form][name], ...changes[name] }));

/** @param {string} name @param {string} label @returns {Field} */
export const nameField = (name, label) => ({
  name,
  label,
  required: true,
  attributes: { maxlength: 64, pattern: "[A-Za-z0-9][A-Za-z0-9_.\\-]*", title: "Letters, digits, _ . and -" },
});

/** @param {string} label @param {Json} attributes @returns {Field} */
export const fileField = (label, attributes = {}) => ({
  name: "file",
  label,
  required: true,
  attributes: { type: "file", ...attributes },
});

/** @param {ParentNode} parent @param {string} name @returns {any} */
export const control = (parent, name) => parent.querySelector(`[name=${name}]`);

/** Gives a list new choices, and keeps the chosen one. @param {ParentNode} parent @param {Field} field */
export function setChoices(parent, field) {
  const select = control(parent, field.name);
  const chosen = select.value;
  update(select, optionsOf(field));
  if ([...select.options].some((option) => option.value === chosen)) select.value = chosen;
}

/** The fields that are filled in. @param {HTMLFormElement} form @returns {Json} */
export function valuesOf(form) {
  const entries = [...new FormData(form)].filter(([, value]) =>
    typeof value === "string" ? value.trim() : value.name,
  );
  return Object.fromEntries(entries);
}

/** @param {ParentNode} parent @param {Json} values */
export function setValues(parent, values) {
  for (const [name, value] of Object.entries(values)) {
    const box = control(parent, name);
    if (box) box.value = typed(value);
  }
}
