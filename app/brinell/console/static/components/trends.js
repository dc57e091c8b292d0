// A point's trends, which keep their zoom as captures arrive.

/** @import { Json } from "../lib/types.js" */
import { h, update } from "../lib/dom.js";
import { vocabulary, when, words } from "../lib/words.js";
import { card, empty, note } from "./basics.js";
import { control, inputs, setChoices } from "./fields.js";
import { axis, line, plot, TROUBLE, upright, WARNING } from "./plot.js";

export const MOST_ROWS = 50_000;
const ALWAYS_SHOWN = 4;
const IDLE = ["stopped", "sensor_fault"];

/** @param {string} name */
const titleOf = (name) =>
  vocabulary.trends[name] ??
  name
    .replace(/^(level|score)_(.*)/, (_, what, kind) => `${what === "level" ? "Level" : "Score"}: ${words(kind)}`)
    .replace(/^velocity_(\d+)_mm_s$/, "Velocity of channel $1 (mm/s)");

/** Plotly knows no time zones. @param {string} time */
function local(time) {
  const date = new Date(time);
  return new Date(date.getTime() - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, -1);
}

export function trends() {
  const usual = Object.keys(vocabulary.trends).slice(0, ALWAYS_SHOWN);
  const other = { name: "other", label: "Also show", choices: [], none: "Nothing more" };
  const picker = inputs(other);
  const [remarks, grid] = [h("div"), h("div", { class: "columns" })];
  /** @type {Map<string, { figure: ReturnType<typeof plot>, box: HTMLElement }>} */
  const plots = new Map();

  /** @param {Json} trend @param {Json[]} events */
  function show(trend, events) {
    picker.onchange = () => show(trend, events);
    const x = trend.measured_at.map(local);
    const known = Object.keys(trend.values).filter((name) =>
      trend.values[name].some((/** @type {unknown} */ value) => value != null),
    );
    setChoices(picker, {
      ...other,
      choices: known.filter((name) => !usual.includes(name)).map((name) => [name, titleOf(name)]),
    });
    const shown = [...usual, control(picker, "other").value].filter((name) => known.includes(name));
    const shapes = events
      .filter(
        (event) =>
          event.kind === "state" &&
          event.state !== event.previous_state &&
          vocabulary.tones[event.state] &&
          local(event.at) >= x[0] &&
          local(event.at) <= x.at(-1),
      )
      .map((event) =>
        upright(
          local(event.at),
          { color: event.state === "alarm" ? TROUBLE : WARNING, dash: "dash" },
          {
            label: {
              text: event.state,
              textposition: "end",
              textangle: 0,
              yanchor: event.state === "alarm" ? "bottom" : "top",
              font: { size: 11 },
            },
          },
        ),
      );
    for (const name of shown.filter((each) => !plots.has(each))) {
      const figure = plot(titleOf(name));
      plots.set(name, { figure, box: grid.appendChild(card(figure.element)) });
    }
    for (const [name, { figure, box }] of plots) {
      box.hidden = !shown.includes(name);
      if (box.hidden) continue;
      const y = trend.values[name].map((/** @type {number} */ value, /** @type {number} */ n) =>
        IDLE.includes(trend.quality[n]) ? null : value,
      );
      const mode = x.length > 500 ? "lines" : "lines+markers";
      figure.show([line({ x, y, mode, marker: { size: 4 } }, { width: 1.5 })], {
        uirevision: name,
        xaxis: axis("Measured at (local time)", { type: "date" }),
        yaxis: axis(titleOf(name), { rangemode: "tozero" }),
        shapes,
      });
    }
    picker.hidden = !x.length;
    update(
      remarks,
      !x.length && card(empty("No captures have arrived yet. Trends appear with the first one.")),
      x.length >= MOST_ROWS &&
        note(`Only the newest ${MOST_ROWS} captures are shown, from ${when(trend.measured_at[0])} on.`),
      trend.quality.some((/** @type {string} */ each) => IDLE.includes(each)) &&
        note("Gaps are where the machine stood or the sensor was at fault."),
    );
  }

  return { element: h("div", {}, grid, h("div", { class: "below" }, picker, remarks)), show };
}
