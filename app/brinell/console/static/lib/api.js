// Calling the service.

/** @import { Json, Series } from "./types.js" */
import { askForKey } from "../components/key.js";
import { h } from "./dom.js";
import { plainWords } from "./words.js";

export class ServiceError extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @typedef {object} Options
 * @property {Json | FormData} [body]
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 */

/**
 * A key is kept only once the service has taken it, so a mistyped one never replaces a working one.
 * @param {string} method @param {string} path @param {Options} options
 */
export async function request(method, path, { body, headers, signal } = {}) {
  const content = body === undefined || body instanceof FormData ? body : JSON.stringify(body);
  let key = sessionStorage.getItem("key");
  for (let isNew = false; ; isNew = true) {
    const all = { ...headers, ...(key && { Authorization: `Bearer ${key}` }) };
    const response = await fetch(path, {
      method,
      body: content,
      headers: all,
      signal: isNew ? null : signal,
      cache: "no-store",
    }).catch(() => {
      throw new ServiceError(signal?.aborted ? "The service does not answer." : "The service cannot be reached.", 0);
    });
    const isRefused = response.status === 401 || (response.status === 403 && key);
    if (!isRefused && key && isNew) sessionStorage.setItem("key", key);
    if (response.ok) return response;
    const { detail } = await response.json().catch(() => ({ detail: `the service answered ${response.status}` }));
    const stored = sessionStorage.getItem("key");
    if (isRefused && !isNew && stored !== key)
      key = stored; // One was entered while this was under way.
    else key = isRefused ? await askForKey(key && plainWords(detail), /needs the role (\w+)/.exec(detail)?.[1]) : null;
    if (!key) throw new ServiceError(plainWords(detail), response.status);
  }
}

/** @param {string} method @param {string} path @param {Json | FormData} [body] @returns {Promise<any>} */
export async function send(method, path, body) {
  const response = await request(method, path, { body });
  return response.status === 204 ? null : response.json();
}

/** @param {string} path @param {AbortSignal} [signal] @returns {Promise<any>} */
export const get = async (path, signal) => (await request("GET", path, { signal })).json();

/** @param {Response} response @returns {Promise<Series>} */
export const seriesOf = async (response) => ({
  values: new Float32Array(await response.arrayBuffer()),
  step: Number(response.headers.get("X-Step")),
});

/** @param {Response} response @param {string} name */
export async function save(response, name) {
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Json} fields */
export function multipart(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value != null) data.append(name, value);
  return data;
}

/** Empty values are left out, and a list is repeated. @param {Json} fields */
export function query(fields) {
  const pairs = Object.entries(fields).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== ""));
}
