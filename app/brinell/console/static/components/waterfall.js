// The spectra of a point's stored captures, one behind the other.

/** @import { Json, Source } from "../lib/types.js" */
import { fill, h } from "../lib/dom.js";
import { endOf, visible } from "../lib/series.js";
import { number, when } from "../lib/words.js";
import { note, row } from "./basics.js";
import { inputs, setValues, valuesOf } from "./fields.js";
import { button } from "./messages.js";
import { ACCENT, axis, INK, line, plot } from "./plot.js";

/** The tallest peak spans so many rows. */
const OVERLAP = 4;
const KINDS = /** @type {[string, string][]} */ ([
  ["envelope", "Envelope"],
  ["acceleration", "Acceleration"],
  ["velocity", "Velocity"],
]);

/** @param {() => Json[]} captures Newest first. @param {(capture: number) => Source} sourceOf */
export function waterfall(captures, sourceOf) {
  const view = h("div");
  const figure = plot("Waterfall", { kind: "tallest", on: { plotly_relayout: onZoom } });
  /** @type {Json[]} */
  let loaded = [];
  let lacking = 0;
  const form = h(
    "form",
    { onsubmit: (/** @type {Event} */ event) => event.preventDefault() },
    inputs(
      { name: "kind", label: "Waterfall of", choices: KINDS, required: true },
      { name: "of_channel", label: "Channel number", is_number: true, default: 1, attributes: { min: 1, step: 1 } },
      { name: "from", label: "From (Hz)", is_number: true },
      { name: "to", label: "To (Hz)", is_number: true, attributes: { min: 1 } },
    ),
  );

  async function draw() {
    const { kind, of_channel, to } = valuesOf(form);
    const oldestFirst = captures().toReversed();
    const results = await Promise.allSettled(
      oldestFirst.map((capture) => sourceOf(capture.id)(kind, { of_channel, top_hz: to })),
    );
    loaded = results.flatMap((each, n) =>
      each.status === "fulfilled" ? [{ capture: oldestFirst[n], series: each.value }] : [],
    );
    lacking = results.length - loaded.length;
    if (!loaded.length)
      throw results.find((each) => each.status === "rejected")?.reason ?? new Error("No capture is stored yet.");
    show();
  }

  /** @param {Json} event */
  function onZoom(event) {
    if (!event["xaxis.autorange"] && !("xaxis.range[0]" in event)) return;
    setValues(form, { from: event["xaxis.range[0]"]?.toFixed(1), to: event["xaxis.range[1]"]?.toFixed(1) });
    show();
  }

  function show() {
    const span = valuesOf(form);
    const [from, to] = [
      Number(span.from ?? 0),
      Number(span.to ?? Math.max(...loaded.map(({ series }) => endOf(series)))),
    ];
    const rows = loaded.map(({ capture, series }) => ({ capture, ...visible(series, from, to, 600) }));
    const tallest = Math.max(...rows.map(({ y }) => Math.max(...y))) || 1;
    const traces = rows.map(({ capture, x, y }, n) =>
      line(
        {
          x,
          y: y.map((value) => n + (OVERLAP * value) / tallest),
          customdata: y,
          hovertemplate: "%{x} Hz: %{customdata:.3g}<extra></extra>",
        },
        { color: capture.is_reference ? ACCENT : INK },
      ),
    );
    const ticks = {
      tickvals: rows.map((_, n) => n),
      ticktext: rows.map(({ capture }) => when(capture.measured_at)),
      tickfont: { size: 10 },
    };
    fill(
      view,
      figure.show(traces, { xaxis: axis("Frequency (Hz)", { range: [from, to] }), yaxis: axis("", ticks) }),
      note(
        `All share one scale, on which the tallest peak is ${number(tallest)}. The healthy reference is blue.`,
        lacking > 0 && ` ${lacking} could not be drawn.`,
      ),
    );
  }

  return h("div", {}, form, row(button("Draw waterfall", draw)), view);
}
