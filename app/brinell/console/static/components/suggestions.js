// The names that the service knows, as suggestions for a text.

/** @import { Json } from "../lib/types.js" */
import { get } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { control } from "./fields.js";

/**
 * They are a help, and the form works without them.
 * @param {ParentNode} form
 * @param {...string} names Of the fields, where the form has them. Each is listed at `v1/<name>s`.
 */
export function suggest(form, ...names) {
  for (const name of names) {
    const box = control(form, name);
    if (!box) continue;
    if (!box.list) box.setAttribute("list", box.parentNode.appendChild(h("datalist", { id: `${box.id}-list` })).id);
    get(`v1/${name}s`).then(
      (all) =>
        update(
          box.parentNode.querySelector("datalist"),
          all.map((/** @type {Json} */ each) => h("option", { value: each.id ?? each.name })),
        ),
      () => {},
    );
  }
}
