// Choosing what to draw of a curve that has more values than a screen has pixels.

/** @import { Series } from "./types.js" */

const STRETCHES = 1500;

/** @param {Series} series @param {number} index */
export const placeOf = (series, index) => series.at?.[index] ?? index * series.step;

/** The first and the last index of a span, with one to spare at each end. @param {Series} series @param {number} from @param {number} to */
function indicesOf(series, from, to) {
  const spare = series.at ? 3 : 1;
  const last = series.values.length - 1;
  return [Math.max(Math.floor(from / series.step) - spare, 0), Math.min(Math.ceil(to / series.step) + spare, last)];
}

/**
 * Every value of a span; or of a long one, each stretch's lowest and highest, in their own places.
 * @param {Series} series @param {number} from @param {number} to
 */
export function visible(series, from, to, stretches = STRETCHES) {
  const [first, last] = indicesOf(series, from, to);
  const { values } = series;
  const width = Math.ceil((last - first + 1) / stretches);
  /** @type {number[]} */
  const kept = [];
  for (let start = first; start <= last; start += width) {
    let [low, high] = [start, start];
    for (let index = start + 1; index <= Math.min(start + width - 1, last); index++) {
      if (values[index] < values[low]) low = index;
      if (values[index] > values[high]) high = index;
    }
    kept.push(...(low === high ? [low] : [Math.min(low, high), Math.max(low, high)]));
  }
  return { x: kept.map((index) => placeOf(series, index)), y: kept.map((index) => values[index]) };
}

/** The highest value within reach of a place. @param {Series} series @param {number} place @param {number} reach */
export function peakNear(series, place, reach) {
  const [first, last] = indicesOf(series, place - reach, place + reach);
  let best = Math.min(first, last);
  for (let index = first; index <= last; index++) if (series.values[index] > series.values[best]) best = index;
  return { place: placeOf(series, best), value: series.values[best] };
}

/** @param {Series} series */
export const endOf = (series) => placeOf(series, series.values.length - 1);
