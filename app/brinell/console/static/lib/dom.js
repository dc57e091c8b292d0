// Building and updating elements. Text always goes in as text nodes, so it never becomes markup.

/** @import { Child, Json } from "./types.js" */

/**
 * @param {string} tag
 * @param {Json} attributes Those that begin with "on" are handlers.
 * @param {...Child} children
 * @returns {any} The element of that tag.
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) Object.assign(element, { [name]: value });
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodesOf(children));
  return element;
}

/** @param {Child[]} children @returns {Node[]} */
function nodesOf(children) {
  return children
    .flat(Number.POSITIVE_INFINITY)
    .filter((child) => child != null && child !== false && child !== "")
    .map((child) => (child instanceof Node ? child : document.createTextNode(String(child))));
}

/** Replace what an element holds. @param {Element} element @param {...Child} children */
export function fill(element, ...children) {
  element.replaceChildren(...nodesOf(children));
}

/**
 * Make an element hold the like of `children`, and keep every node that can stay, so that a click,
 * the focus and a selection survive. Nodes with a `data-key` keep to their key. It is not for forms or plots.
 * @param {Element} element
 * @param {...Child} children
 */
export function update(element, ...children) {
  /** @type {Map<string, Node[]>} */
  const spare = new Map();
  for (const node of element.childNodes) spare.set(keyOf(node), [...(spare.get(keyOf(node)) ?? []), node]);
  const nodes = nodesOf(children).map((node) => {
    const old = spare.get(keyOf(node))?.shift();
    return old ? patch(old, node) : node;
  });
  for (const node of [...spare.values()].flat()) element.removeChild(node);
  for (const [place, node] of nodes.entries()) {
    if (element.childNodes[place] !== node) element.insertBefore(node, element.childNodes[place] ?? null);
  }
}

/** @param {Node} node */
const keyOf = (node) => `${node.nodeName} ${node instanceof HTMLElement ? node.dataset.key : ""}`;

/** @param {Node} old @param {Node} fresh */
function patch(old, fresh) {
  if (old instanceof HTMLElement && fresh instanceof HTMLElement) {
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || name === "aria-busy" || value === old.getAttribute(name)) continue;
      if (value === null) old.removeAttribute(name);
      else old.setAttribute(name, value);
    }
    old.onclick = fresh.onclick;
    update(old, ...fresh.childNodes);
  } else if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  return old;
}

/** Of several answers that are under way, only the one that was asked for last counts. */
export function newestOnly() {
  let asked = 0;
  return () => {
    const own = ++asked;
    return () => own === asked;
  };
}
