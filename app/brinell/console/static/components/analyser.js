// A capture's spectra and waveform, with what an analyst does to them.

/** @import { Field, Json, Series, Source } from "../lib/types.js" */
import { fill, h, newestOnly, update } from "../lib/dom.js";
import { endOf } from "../lib/series.js";
import { number } from "../lib/words.js";
import { card, note, problem, table, titled } from "./basics.js";
import { cursorLines, cursorShapes, defectShapes, levelAt } from "./cursors.js";
import { curve } from "./curve.js";
import { control, inputs, valuesOf } from "./fields.js";

/** @param {string} name @param {string} label @param {[string, string][]} choices @returns {Field[]} None if there is no choice. */
const pick = (name, label, choices) => (choices.length > 1 ? [{ name, label, choices, required: true }] : []);

/** Asks for each curve once. @param {Source} source @returns {Source} */
function remembered(source) {
  /** @type {Map<string, Series>} */
  const known = new Map();
  return async (kind, view) => {
    const key = JSON.stringify([kind, kind === "envelope" ? view : view.of_channel]);
    const series = known.get(key) ?? (await source(kind, view));
    known.set(key, series);
    return series;
  };
}

/**
 * With no source, as in a report, it has only the curves that came with the diagnosis.
 * @param {Json} diagnosis
 * @param {{ source?: Source, reference?: Source, referenceRpm?: number }} sources
 */
export function analyser({ details, speed, inputs: read }, { source, reference, referenceRpm }) {
  const shaftHz = speed && speed.rpm / 60;
  const isCalibrated = details.unit === "g";
  const [lowHz, highHz] = details.envelope_band_hz.map(Math.round);
  /** @type {Record<string, Series>} */
  const given = { envelope: details.envelope_spectrum, acceleration: details.spectrum, waveform: details.waveform };
  const [own, healthy] = [source && remembered(source), reference && remembered(reference)];
  /** @type {[string, string][]} */
  const channels = (read?.channels ?? []).map((/** @type {string} */ name, /** @type {number} */ n) => [
    String(n + 1),
    name,
  ]);

  const form = h(
    "form",
    { onchange: refresh, onsubmit: (/** @type {Event} */ event) => event.preventDefault() },
    inputs(
      ...pick("of_channel", "Shown channel", source ? channels : []),
      ...pick(
        "kind",
        "Spectrum of",
        source && isCalibrated
          ? [
              ["acceleration", "Acceleration"],
              ["velocity", "Velocity"],
            ]
          : [],
      ),
      ...pick(
        "axis",
        "Frequency in",
        shaftHz
          ? [
              ["hz", "Hz"],
              ["orders", "Orders"],
            ]
          : [],
      ),
      ...pick("levels", "Levels", [
        ["linear", "Linear"],
        ["db", "dB"],
      ]),
      ...pick(
        "overlay",
        "Healthy reference",
        reference
          ? [
              ["on", "Overlaid"],
              ["off", "Hidden"],
            ]
          : [],
      ),
      { name: "cursor", label: "Cursor (Hz)", is_number: true, attributes: { min: 0, placeholder: "or click a peak" } },
      {
        name: "spacing",
        label: "Sidebands (Hz)",
        is_number: true,
        attributes: { min: 0, placeholder: shaftHz && `shaft: ${number(shaftHz, 4)}` },
      },
      ...(source
        ? [
            { name: "low_hz", label: "Envelope from (Hz)", is_number: true, default: lowHz },
            { name: "high_hz", label: "Envelope to (Hz)", is_number: true, default: highHz },
          ]
        : []),
    ),
  );
  if (control(form, "of_channel")) control(form, "of_channel").value = details.channel;

  /** @param {number} hz */
  function moveCursor(hz) {
    control(form, "cursor").value = Number(hz.toFixed(2));
    refresh();
  }

  const [envelope, spectrum, waveform] = [
    curve("Envelope spectrum", moveCursor),
    curve("Spectrum", moveCursor),
    curve("Waveform"),
  ];
  const [status, readout, envelopeTitle] = [h("div"), h("div"), h("span")];
  const ask = newestOnly();

  async function refresh() {
    const isNewest = ask();
    /** @type {Json} */
    const chosen = {
      kind: "acceleration",
      of_channel: details.channel,
      low_hz: lowHz,
      high_hz: highHz,
      ...valuesOf(form),
    };
    const view = {
      of_channel: Number(chosen.of_channel),
      low_hz: Number(chosen.low_hz),
      high_hz: Number(chosen.high_hz),
      top_hz: endOf(given.envelope),
    };
    const isAsGiven = view.of_channel === details.channel && view.low_hz === lowHz && view.high_hz === highHz;
    const kinds = ["envelope", chosen.kind, "waveform"];
    /** @param {string} kind */
    const load = (kind) => (!own || (isAsGiven && given[kind] && !given[kind].at) ? given[kind] : own(kind, view));
    try {
      const series = await Promise.all(kinds.map(load));
      // The reference may lack this channel, or this band.
      const references = await Promise.all(
        kinds.slice(0, 2).map((kind) => (chosen.overlay === "on" && healthy?.(kind, view).catch(() => null)) || null),
      );
      if (!isNewest()) return;
      fill(
        status,
        chosen.overlay === "on" && references.includes(null) && note("The healthy reference has no such curve."),
      );
      draw(chosen, series, references);
    } catch (/** @type {any} */ error) {
      if (isNewest()) fill(status, problem(error.message, " The plots are as they were."));
    }
  }

  /** @param {Json} chosen @param {Series[]} series @param {(Series | null)[]} loaded */
  function draw(chosen, series, loaded) {
    const [inOrders, inDb] = [chosen.axis === "orders", chosen.levels === "db"];
    // In orders the reference goes by its own speed, and cannot be shown if that is not known.
    const stretch = inOrders ? referenceRpm && speed.rpm / referenceRpm : 1;
    const references = loaded.map((each) => (each && stretch ? { ...each, step: each.step * stretch } : null));
    const perUnit = inOrders ? shaftHz : 1;
    const unit = chosen.kind === "velocity" ? "mm/s" : details.unit;
    const lines = cursorLines(Number(chosen.cursor ?? 0), Number(chosen.spacing ?? 0));
    const common = { xTitle: inOrders ? "Orders of the shaft" : "Frequency (Hz)", perUnit, inDb };
    const yTitle = (/** @type {string} */ name) => `Peak amplitude (${inDb ? `dB re 1 ${name}` : name})`;
    const cursors = cursorShapes(lines, perUnit);
    envelopeTitle.textContent = `Envelope spectrum of ${chosen.low_hz} to ${chosen.high_hz} Hz`;
    envelope.show({
      ...common,
      series: series[0],
      reference: references[0],
      yTitle: yTitle(details.unit),
      shapes: [...defectShapes(details.marks, perUnit), ...cursors],
    });
    spectrum.show({ ...common, series: series[1], reference: references[1], yTitle: yTitle(unit), shapes: cursors });
    waveform.show({ series: series[2], xTitle: "Time (s)", yTitle: `Acceleration (${details.unit})` });
    update(
      readout,
      lines.length > 0 &&
        h(
          "details",
          {},
          h("summary", {}, "Levels at the cursors"),
          table(lines, {
            Line: (each) => each.name,
            [inOrders ? "Order" : "Hz"]: (each) => number(each.hz / perUnit, 5),
            [`Envelope (${details.unit})`]: (each) => number(levelAt(series[0], each.hz)),
            [`Spectrum (${unit})`]: (each) => number(levelAt(series[1], each.hz)),
          }),
        ),
    );
  }

  draw({ low_hz: lowHz, high_hz: highHz }, Object.values(given), []);
  if (source) refresh();
  return [
    card(form, status, readout),
    titled(
      envelopeTitle,
      envelope.element,
      !details.marks.length && note("Give the bearing and the speed to see its defect lines marked."),
    ),
    h("div", { class: "columns" }, titled("Spectrum", spectrum.element), titled("Waveform", waveform.element)),
  ];
}
