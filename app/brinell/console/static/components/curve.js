// One curve whose detail follows the zoom.

/** @import { Json, Series } from "../lib/types.js" */
import { h } from "../lib/dom.js";
import { endOf, peakNear, visible } from "../lib/series.js";
import { control, inputs } from "./fields.js";
import { ACCENT, axis, LEGEND, line, plot } from "./plot.js";

const RANGE_DB = 100;

/**
 * @typedef {object} Drawing
 * @property {Series} series
 * @property {Series | null} [reference]
 * @property {string} xTitle
 * @property {string} yTitle
 * @property {number} [perUnit] The seconds or Hz in one unit of the axis.
 * @property {boolean} [inDb]
 * @property {Json[]} [shapes]
 */

/** @param {string} description @param {(place: number) => void} [onPick] Gets the peak nearest to a click. */
export function curve(description, onPick) {
  /** @type {Drawing | null} */
  let drawing = null;
  /** In seconds or Hz. @type {[number, number] | null} */
  let span = null;
  const figure = plot(description, { on: { plotly_relayout: onZoom, plotly_click: onClick } });
  const boxes = inputs({ name: "from", label: "From", is_number: true }, { name: "to", label: "To", is_number: true });
  boxes.classList.add("range");
  boxes.onchange = () => zoomTo(control(boxes, "from").value || 0, control(boxes, "to").value || null);

  /** @param {number} from @param {number | null} to In the axis's unit; null for the end. */
  function zoomTo(from, to) {
    if (!drawing) return;
    const { series, perUnit = 1 } = drawing;
    const wanted = [from * perUnit, to === null ? endOf(series) : to * perUnit];
    span = wanted[0] < wanted[1] && (Number(from) || to !== null) ? [wanted[0], wanted[1]] : null;
    show(drawing);
  }

  /** @param {Json} event */
  function onZoom(event) {
    if (event["xaxis.autorange"]) zoomTo(0, null);
    else if ("xaxis.range[0]" in event) zoomTo(event["xaxis.range[0]"], event["xaxis.range[1]"]);
  }

  /** @param {Json} event */
  function onClick({ points: [point] }) {
    if (!drawing) return;
    const [from, to] = span ?? [0, endOf(drawing.series)];
    onPick?.(peakNear(drawing.series, point.x * (drawing.perUnit ?? 1), (to - from) / 250).place);
  }

  /** @param {Drawing} next */
  function show(next) {
    drawing = next;
    const { series, reference, xTitle, yTitle, perUnit = 1, inDb, shapes } = next;
    const [from, to] = span ?? [0, endOf(series)];
    /** @param {Series} each */
    function points(each) {
      const { x, y } = visible(each, from, to);
      const floor = Math.max(...y) / 10 ** (RANGE_DB / 20);
      return {
        x: x.map((place) => place / perUnit),
        y: inDb ? y.map((value) => 20 * Math.log10(Math.max(value, floor))) : y,
      };
    }
    const traces = [line({ ...points(series), showlegend: false })];
    if (reference)
      traces.push(line({ ...points(reference), name: "Healthy reference", opacity: 0.6 }, { color: ACCENT }));
    figure.show(traces, {
      xaxis: axis(xTitle, { range: [from / perUnit, to / perUnit] }),
      yaxis: axis(yTitle),
      shapes,
      ...LEGEND,
    });
    for (const [name, value] of Object.entries({ from, to }))
      control(boxes, name).value = value && value !== endOf(series) ? Number((value / perUnit).toPrecision(6)) : "";
  }

  return { element: h("div", {}, figure.element, boxes), show };
}
