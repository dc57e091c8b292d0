// A measuring point: its state, trends, events and stored captures.

/** @import { Json, Page } from "../lib/types.js" */
import { badge, empty, heading, link, row, table, titled } from "../components/basics.js";
import { deleteButton } from "../components/deletion.js";
import { eventsTable } from "../components/events.js";
import { button } from "../components/messages.js";
import { act, uploadCapture } from "../components/point-actions.js";
import { handling, machineLink, stateView } from "../components/points-table.js";
import { editSettings } from "../components/settings.js";
import { MOST_ROWS, trends } from "../components/trends.js";
import { waterfall } from "../components/waterfall.js";
import { get, send } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { follow } from "../lib/follow.js";
import { plainWords, vocabulary, when } from "../lib/words.js";
import { storedCurves } from "./capture.js";

const FIRST_ROWS = 10;

/** @param {string} id @returns {Page} */
export function pointPage(id) {
  const path = `v1/points/${id}`;
  const [verdict, eventsView, capturesView] = [h("section", { class: "card verdict" }), h("div"), h("div")];
  const trendsView = trends();
  /** As last loaded. @type {Json} */
  let known = { captures: [] };

  /** The history is loaded again only when the point has changed. @param {AbortSignal} signal @returns {Promise<Json>} */
  async function load(signal) {
    const point = await get(path, signal);
    if (JSON.stringify(point) === JSON.stringify(known.point))
      return { ...known, events: await get(`${path}/events`, signal) };
    const [trend, events, captures] = await Promise.all(
      [`trend?limit=${MOST_ROWS}`, "events", "captures"].map((part) => get(`${path}/${part}`, signal)),
    );
    captures.sort(
      (/** @type {Json} */ a, /** @type {Json} */ b) =>
        Date.parse(b.measured_at) - Date.parse(a.measured_at) || b.id - a.id,
    );
    return { point, trend, events, captures };
  }

  /** @param {Json} loaded */
  function show(loaded) {
    const { trend, events, captures } = loaded;
    if (trend !== known.trend) trendsView.show(trend, events);
    known = loaded;
    update(verdict, verdictView(loaded));
    update(
      eventsView,
      events.length ? folded(events, (some) => eventsTable(id, some)) : empty("Nothing has happened yet."),
    );
    update(capturesView, captures.length ? folded(captures, capturesTable) : empty("None is stored yet."));
  }

  /** @param {Json[]} rows @param {(some: Json[]) => HTMLElement} render */
  const folded = (rows, render) => [
    render(rows.slice(0, FIRST_ROWS)),
    rows.length > FIRST_ROWS &&
      h("details", {}, h("summary", {}, `${rows.length - FIRST_ROWS} older`), render(rows.slice(FIRST_ROWS))),
  ];

  /** @param {Json[]} captures */
  const capturesTable = (captures) =>
    table(
      captures,
      {
        Measured: (each) => link(`#fleet/${id}/${each.id}`, when(each.measured_at)),
        "Kept as": (each) =>
          [each.is_reference && "the healthy reference", each.changed_state && "the evidence of a change"]
            .filter(Boolean)
            .join(", "),
      },
      (each) => each.id,
    );

  /** @param {Json} loaded */
  function verdictView({ point, events, captures }) {
    const raising =
      point.reason &&
      events.find(
        (/** @type {Json} */ event) =>
          event.raised.length ||
          event.worsened.length ||
          (event.kind === "state" && event.previous_state !== event.state),
      );
    const doubt =
      point.quality === "unconfirmed" && events.find((/** @type {Json} */ event) => event.quality === point.quality);
    /** @type {Json} */
    const isOffered = { acknowledge: point.reason && !point.acknowledged, accept: point.state === "warning" || doubt };
    const unshelve = () => send("DELETE", `${path}/shelve`).then(refresh);
    return [
      h(
        "h2",
        {},
        stateView(point),
        " ",
        point.reason,
        handling(point) && h("span", { class: "muted" }, ` (${handling(point)})`),
      ),
      h(
        "p",
        {},
        point.description && `${point.description}. `,
        point.machine && ["On ", machineLink(point.machine), point.area && `, ${point.area}`, ". "],
        "Data: ",
        badge(point.quality),
        ` Last measured: ${when(point.measured_at)}.`,
      ),
      doubt && h("p", {}, plainWords(doubt.message)),
      row(
        captures.length > 0 && link(`#fleet/${id}/${captures[0].id}`, "Show the latest capture"),
        raising?.capture &&
          link(`#fleet/${id}/${raising.capture}`, `Show the capture that raised it, ${when(raising.at)}`),
      ),
      row(
        Object.entries(vocabulary.actions).map(([action, [verb]]) =>
          button(verb, () => act(id, action, refresh), {
            "data-key": action,
            disabled: action in isOffered && !isOffered[action],
          }),
        ),
        point.shelved_until && button("End shelving", unshelve),
      ),
    ];
  }

  const { notice, refresh } = follow(load, show, 3000);
  const title = heading(
    [link("#fleet", "Plant"), ` / ${id}`],
    button("Upload a capture", () => uploadCapture(id, refresh)),
    button("Settings", () => editSettings("point", id, refresh)),
    deleteButton(`point ${id}`, path, () => location.assign("#fleet"), "All its history goes with it."),
  );
  const history = waterfall(
    () => known.captures,
    (capture) => storedCurves(id, capture),
  );
  return {
    element: h(
      "div",
      {},
      notice,
      title,
      verdict,
      trendsView.element,
      titled("Events", eventsView),
      titled("Stored captures", capturesView),
      titled("Waterfall", history),
    ),
    onShow: refresh,
  };
}
