/**
 * The shapes that modules hand to each other. The API's own records are described at /docs.
 *
 * @typedef {Record<string, any>} Json
 * @typedef {Node | string | number | boolean | null | undefined | any[]} Child
 *
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string | null} [help]
 * @property {boolean} [is_number]
 * @property {(string | [string, string])[] | null} [choices] Values, or values with their words.
 * @property {string} [none] The words for no choice.
 * @property {unknown} [default]
 * @property {boolean} [required]
 * @property {Json} [attributes]
 *
 * @typedef {object} Page
 * @property {HTMLElement} element
 * @property {() => void} [onShow]
 *
 * @typedef {object} Series Values that are evenly spaced from 0, unless `at` gives their places.
 * @property {ArrayLike<number>} values
 * @property {number} step
 * @property {number[] | null} [at]
 *
 * @typedef {(kind: string, view: Json) => Promise<Series>} Source Gives a capture's full curves.
 */
export {};
