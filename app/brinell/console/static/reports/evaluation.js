// The report of `brinell evaluate --plot`.

/** @import { Json } from "../lib/types.js" */
import { note, titled } from "../components/basics.js";
import { axis, GREYS, plot } from "../components/plot.js";
import { h } from "../lib/dom.js";
import { entries, report } from "./page.js";

/** @param {string} protocol @param {Json[]} results */
function protocolView(protocol, results) {
  const traces = ["acc", "ari", "f", "nmi"].map((name, index) => {
    const spreads = results.map((result) => result.metrics[name]);
    return {
      type: "bar",
      name: name.toUpperCase(),
      marker: { color: GREYS[index] },
      x: results.map((result) => `${result.recipe}<br>${result.optimizer}`),
      y: spreads.map((each) => each.mean),
      error_y: {
        array: spreads.map((each) => each.max - each.mean),
        arrayminus: spreads.map((each) => each.mean - each.min),
        color: "#000",
        thickness: 1,
      },
    };
  });
  const { leak, runs, windows } = results[0];
  return titled(
    `Protocol: ${protocol}`,
    h("p", {}, leak ? [h("span", { class: "badge warn" }, "▲ leaks"), ` ${leak}.`] : "No bearing is on both sides."),
    plot(protocol, { kind: "tall" }).show(traces, {
      xaxis: axis("Recipe and optimiser"),
      yaxis: axis("Score (1 is perfect)", { range: [0, 1.05] }),
      showlegend: true,
    }),
    note(`${windows} windows in each of ${runs} runs. Whiskers span the runs.`),
  );
}

report.append(
  h(
    "div",
    { class: "columns" },
    [...Map.groupBy(entries, (each) => each.protocol)].map(([name, results]) => protocolView(name, results)),
  ),
);
