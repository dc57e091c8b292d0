// One diagnosis: the verdict, each detector, and the curves behind them.

/** @import { Child, Json, Source } from "../lib/types.js" */
import { h } from "../lib/dom.js";
import { labelOf, number, percent, plainWords, typed, vocabulary, words } from "../lib/words.js";
import { analyser } from "./analyser.js";
import { badge, facts, note, row, table, titled } from "./basics.js";
import { axis, DASHES, GREYS, LEGEND, line, plot } from "./plot.js";

/** How to show each detector's section. @type {Record<string, (section: Json) => Child>} */
const SECTIONS = {
  fingerprint(found) {
    const source = note(
      `Model “${found.model}”, version ${found.version}, at ${found.rpm} rpm.`,
      found.simulated && " It knows only simulated data.",
    );
    if (!found.familiar) return [h("p", {}, "Unfamiliar, so it gives no label."), source];
    const likeliest = Object.entries(found.probabilities)
      .sort((a, b) => b[1] - a[1])
      .slice(0, 4);
    return [facts(likeliest.map(([label, share]) => [words(label), percent(share)])), source];
  },
  kinematic: (found) => [
    facts(
      Object.entries(found.scores).map(([part, score]) => [
        words(part),
        [found.faults.includes(part) && [badge("fault"), " "], score.toFixed(2)],
      ]),
    ),
    note(found.conclusive ? "A part is named from 0.5." : `Ruling out a defect takes ${found.needed_seconds} s.`),
  ],
  rotor: (found) => [
    table(found.channels, {
      Channel: (each) => each.name,
      "mm/s": (each) => number(each.velocity_rms_mm_s),
      "1×": (each) => number(each.velocity_1x_mm_s),
      "2×": (each) => number(each.velocity_2x_mm_s),
    }),
    note(found.zone && `Zone ${found.zone}. `, `The limit is ${found.limit_mm_s} mm/s.`),
  ],
  baseline: (found) => [
    facts([
      ["Changed", found.changed ? "yes" : "no"],
      [vocabulary.trends.baseline_deviation, number(found.deviation)],
      ["Level over baseline", `× ${number(found.level_ratio)}`],
    ]),
    note(`Greatest rise: ${found.feature}.`),
  ],
};

/** @param {Json} diagnosis @param {{ source?: Source, reference?: Source, referenceRpm?: number, actions?: Child }} options */
export function diagnosisView(diagnosis, { actions, ...sources } = {}) {
  const { condition, faults, summary, kinematic, details, needs } = diagnosis;
  const detectors = Object.entries(vocabulary.detectors).filter(([name]) => diagnosis[name] || needs[name]);
  return h(
    "div",
    {},
    h(
      "section",
      { class: "card verdict" },
      h("h2", {}, badge(condition), " ", faults.map(words).join(" and ")),
      h("p", {}, plainWords(summary)),
      actions && row(actions),
    ),
    h(
      "div",
      { class: "columns narrow" },
      detectors.map(([name, title]) =>
        titled(title, diagnosis[name] ? SECTIONS[name](diagnosis[name]) : note(plainWords(needs[name]))),
      ),
      titled("Signal", signalView(diagnosis)),
      diagnosis.inputs && titled("Inputs", inputsView(diagnosis.inputs)),
    ),
    details && [
      analyser(diagnosis, sources),
      h(
        "div",
        { class: "columns" },
        titled("VMD modes of the first window", modesPlot(details)),
        titled("Entropy of each mode", entropyPlot(details.modes)),
      ),
    ],
    kinematic && Object.keys(kinematic.evidence).length > 0 && evidenceView(kinematic.evidence, diagnosis.inputs),
  );
}

/** @param {Json} diagnosis */
function signalView({ indicators, quality, speed }) {
  const levels = Object.keys(indicators).filter((name) => vocabulary.trends[name]);
  return facts([
    ["Speed", speed ? `${speed.rpm} rpm, ${speed.source}` : "not known"],
    ...levels.map((name) => /** @type {[string, string]} */ ([vocabulary.trends[name], number(indicators[name])])),
    ["Quality", quality.flags.map(words).join(", ") || "good"],
  ]);
}

/** @param {Json} inputs */
function inputsView({ sample_rate_hz, unit, scale, bearing, settings, channels, seconds }) {
  const given = Object.entries({ sample_rate_hz, unit, scale, bearing, ...settings }).filter(
    ([, value]) => value != null,
  );
  return facts([
    ...given.map(([name, value]) => /** @type {[string, string]} */ ([labelOf(name), typed(value)])),
    ["Channels", channels.join(", ")],
    ["Length (s)", number(seconds)],
  ]);
}

/** @param {Json} details */
function modesPlot({ modes, unit }) {
  /** @type {Json} */
  const layout = { grid: { rows: modes.length, columns: 1, pattern: "coupled" }, xaxis: axis("Time (s)") };
  const traces = modes.map((/** @type {Json} */ { center_hz: hz, waveform }, /** @type {number} */ index) => {
    layout[`yaxis${index ? index + 1 : ""}`] = axis(`${Math.round(hz)} Hz`, { nticks: 3 });
    return line({ dx: waveform.step, y: waveform.values, yaxis: `y${index + 1}` });
  });
  return [plot("VMD modes", { kind: "tall" }).show(traces, layout), note(`Each by its centre frequency, in ${unit}.`)];
}

/** @param {Json[]} modes */
function entropyPlot(modes) {
  const traces = modes.map((mode, index) =>
    line(
      { x0: 1, y: mode.arcmde, name: `${Math.round(mode.center_hz)} Hz` },
      { color: GREYS[index % 4], dash: DASHES[index % 4], width: 2 },
    ),
  );
  return plot("Entropy curves", { kind: "tall" }).show(traces, {
    xaxis: axis("Scale (samples)"),
    yaxis: axis("ARCMDE (nats)"),
    ...LEGEND,
  });
}

/** @param {Record<string, Json>} evidence @param {Json | null} inputs */
function evidenceView(evidence, inputs) {
  const parts = Object.entries(evidence).map(([part, { channel, band_hz: band, lines }]) =>
    h(
      "div",
      {},
      h("h3", {}, words(part)),
      note(`Channel ${inputs?.channels[channel - 1] ?? channel}, ${band[0]} to ${band[1]} Hz`),
      table(lines, {
        Line: (each) => each.name,
        "Expected Hz": (each) => each.expected_hz.toFixed(1),
        "Found Hz": (each) => each.found_hz?.toFixed(1) ?? "–",
        dB: (each) => each.prominence_db.toFixed(0),
      }),
    ),
  );
  return titled("Expected and found lines", h("div", { class: "columns narrow" }, parts));
}
