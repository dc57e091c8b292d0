// A version's report, and two versions side by side.

/** @import { Child, Json } from "../lib/types.js" */
import { fill, h } from "../lib/dom.js";
import { number, percent, plainWords, vocabulary, words } from "../lib/words.js";
import { note, table } from "./basics.js";
import { control, inputs } from "./fields.js";
import { axis, INK, line, plain, plot } from "./plot.js";

const INDICES = ["ari", "f", "nmi"];

/** @param {Json} speed A report. @param {string} name One of the vocabulary's scores. */
function score(speed, name) {
  if (name === "unseen")
    return speed.unseen_bearings.scores ? percent(speed.unseen_bearings.scores.acc) : "not measured";
  return INDICES.includes(name) ? speed.held_out[name].toFixed(3) : percent(speed.held_out[name]);
}

/** @returns {Record<string, (speed: Json) => Child>} */
const scoreColumns = () =>
  Object.fromEntries(
    Object.entries(vocabulary.scores).map(([name, [title]]) => [
      title,
      (/** @type {Json} */ speed) => score(speed, name),
    ]),
  );

const glossary = () =>
  h(
    "details",
    {},
    h("summary", {}, "What the scores mean"),
    h(
      "ul",
      {},
      Object.values(vocabulary.scores).map(([title, meaning]) => h("li", {}, h("strong", {}, `${title}. `), meaning)),
    ),
  );

/** @param {Json} version */
export function reportView({ report: { speeds } }) {
  const picker = inputs({
    name: "speed",
    label: "Speed",
    required: true,
    choices: speeds.map((/** @type {Json} */ speed, /** @type {number} */ n) => [String(n), `${speed.rpm} rpm`]),
  });
  const plots = h("div", {}, speedView(speeds[0]));
  picker.onchange = () => fill(plots, speedView(speeds[control(picker, "speed").value]));
  return [
    note("Scored on the last third of each recording, which tuning never saw."),
    table(speeds, {
      rpm: (speed) => speed.rpm,
      Trained: (speed) =>
        speed.retrained === false
          ? `carried over${speed.carried_from ? ` from version ${speed.carried_from}` : ""}`
          : "in this version",
      Recipe: (speed) => `${speed.recipe}, K = ${speed.modes}`,
      C: (speed) => number(speed.c),
      Gamma: (speed) => number(speed.gamma),
      ...scoreColumns(),
    }),
    glossary(),
    picker,
    plots,
  ];
}

/** @param {Json[]} versions */
export function comparisonView(versions) {
  const rows = versions.flatMap(({ version, report }) =>
    report.speeds.map((/** @type {Json} */ speed) => ({ ...speed, version })),
  );
  return [
    note("Each was scored on its own recordings. Only a report's comparison puts two versions on the same windows."),
    table(
      rows.sort((a, b) => a.rpm - b.rpm),
      {
        rpm: (speed) => speed.rpm,
        Version: (speed) => speed.version,
        Labels: (speed) => speed.labels.map(words).join(", "),
        ...scoreColumns(),
      },
    ),
    glossary(),
  ];
}

/** @param {Json} speed */
function speedView(speed) {
  const { unseen_bearings: unseen, comparison, convergence } = speed;
  const candidates = Object.entries(speed.candidates)
    .map(([name, share]) => ({ name, share }))
    .sort((a, b) => b.share - a.share);
  /** @param {string} title @param {Child} content */
  const part = (title, content) => h("div", {}, h("h3", {}, title), content);
  return [
    speed.notes.map((/** @type {string} */ text) => h("p", {}, text)),
    h(
      "p",
      {},
      "Unseen bearings. ",
      plainWords(unseen.note),
      unseen.scores &&
        ` ${percent(unseen.scores.wrong)} of their windows passed the familiarity check with a wrong label.`,
    ),
    comparison &&
      h(
        "p",
        {},
        comparison.new && `${percent(comparison.new.acc)} right, against ${percent(comparison.active.acc)}. `,
        comparison.note,
      ),
    h(
      "div",
      { class: "columns" },
      part("Confusion matrix (windows)", confusionPlot(speed)),
      part(
        `Convergence of ${speed.optimizer}`,
        plot("Convergence", { kind: "tall" }).show(
          [
            line(
              { x0: 1, y: convergence.map((/** @type {number} */ value) => 100 * value) },
              { width: 2, shape: "hv" },
            ),
          ],
          {
            xaxis: axis("Iteration"),
            yaxis: axis("Cross-validated accuracy (%)", { range: [100 * convergence[0] - 2, 100.2] }),
          },
        ),
      ),
      Object.keys(speed.center_frequencies).length > 0 &&
        part(`Centre frequencies: K = ${speed.modes} was chosen`, centersPlot(speed)),
      candidates.length > 0 &&
        part(
          "Candidates",
          table(candidates, { Recipe: (each) => each.name, "Cross-validated accuracy": (each) => percent(each.share) }),
        ),
    ),
  ];
}

/** @param {Json} speed */
function confusionPlot({ labels, confusion_matrix: counts }) {
  const ticks = { tickvals: [...labels.keys()], ticktext: labels.map(words).map(plain), showgrid: false };
  return plot("Confusion matrix", { kind: "tall" }).show(
    [
      {
        type: "heatmap",
        z: counts,
        texttemplate: "%{z}",
        hoverinfo: "z",
        showscale: false,
        xgap: 2,
        ygap: 2,
        colorscale: [
          [0, "#f2f4f6"],
          [1, INK],
        ],
      },
    ],
    { xaxis: axis("Predicted label", ticks), yaxis: axis("True label", { ...ticks, autorange: "reversed" }) },
  );
}

/** @param {Json} speed */
function centersPlot({ center_frequencies: centers, modes }) {
  const traces = Object.entries(centers).map(([count, hz]) => ({
    x: hz,
    y: hz.map(() => Number(count)),
    mode: "markers",
    hoverinfo: "x",
    marker: { size: 10, color: INK, symbol: Number(count) === modes ? "circle" : "circle-open" },
  }));
  return plot("Centre frequencies", { kind: "tall" }).show(traces, {
    xaxis: axis("Centre frequency (Hz)"),
    yaxis: axis("Modes (K)", { dtick: 1 }),
  });
}
