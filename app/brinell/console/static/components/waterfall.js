// The spectra of a point's stored captures, one behind the other.

/** @import { Json, Source } from "../lib/types.js" */
import { fill, h } from "../lib/dom.js";
import { endOf, visible } from "../lib/series.js";
import { number, when } from "../lib/words.js";
import { note, row } from "./basics.js";
import { inputs, valuesOf } from "./fields.js";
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
  const form = h(
    "form",
    { onsubmit: (/** @type {Event} */ event) => event.preventDefault() },
    inputs(
      { name: "kind", label: "Waterfall of", choices: KINDS, required: true },
      { name: "of_channel", label: "Channel number", is_number: true, default: 1, attributes: { min: 1, step: 1 } },
      { name: "top_hz", label: "Up to (Hz)", is_number: true, attributes: { min: 1 } },
    ),
  );

  async function draw() {
    const { kind, ...wanted } = valuesOf(form);
    const oldestFirst = captures().toReversed();
    const results = await Promise.allSettled(oldestFirst.map((capture) => sourceOf(capture.id)(kind, wanted)));
    const rows = results.flatMap((each, n) =>
      each.status === "fulfilled"
        ? [{ capture: oldestFirst[n], ...visible(each.value, 0, Number(wanted.top_hz ?? endOf(each.value)), 600) }]
        : [],
    );
    if (!rows.length)
      throw results.find((each) => each.status === "rejected")?.reason ?? new Error("No capture is stored yet.");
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
      plot("Waterfall", { kind: "tallest" }).show(traces, { xaxis: axis("Frequency (Hz)"), yaxis: axis("", ticks) }),
      note(
        `All share one scale, on which the tallest peak is ${number(tallest)}. The healthy reference is blue.`,
        rows.length < results.length && ` ${results.length - rows.length} could not be drawn.`,
      ),
    );
  }

  return h("div", {}, form, row(button("Draw waterfall", draw)), view);
}
