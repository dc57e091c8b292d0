// Models, data sets and trainings.

/** @import { Json, Page } from "../lib/types.js" */
import { badge, empty, heading, link, table, titled } from "../components/basics.js";
import { deleteButton } from "../components/deletion.js";
import { button } from "../components/messages.js";
import { importer, trainer, uploader } from "../components/model-dialogs.js";
import { get, send } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { follow } from "../lib/follow.js";
import { number, percent, plainWords, vocabulary, when, words } from "../lib/words.js";

const TRAININGS_SHOWN = 10;

/** What a model is for, and where it does not apply. @param {Json} model @returns {[string, string]} */
export function purposeOf({ name, versions }) {
  const isShipped = versions.find((/** @type {Json} */ each) => each.active).source === "shipped";
  return vocabulary.models[isShipped ? name : ""];
}

/** @returns {Page} */
export function modelsPage() {
  const [modelsView, datasetsView, trainingsView] = [h("div"), h("div"), h("div")];

  /** @param {Json[]} models */
  const modelsTable = (models) =>
    table(
      models.map((model) => ({ ...model.versions.find((/** @type {Json} */ each) => each.active), ...model })),
      {
        Model: (model) => link(`#models/${model.name}`, model.name),
        "It is for": (model) => purposeOf(model)[0],
        "It is not for": (model) => purposeOf(model)[1],
        Version: (model) => [
          model.version,
          model.versions.at(-1).version > model.version &&
            h("div", { class: "muted" }, `${model.versions.at(-1).version} is not active`),
        ],
        "Speeds (rpm)": (model) => model.speeds.join(", "),
        [vocabulary.scores.acc[0]]: (model) => percent(model.score),
      },
      (model) => model.name,
    );

  /** @param {Json[]} datasets */
  const datasetsTable = (datasets) =>
    table(
      datasets,
      {
        "Data set": (each) => link(`#datasets/${each.name}`, each.name),
        Recordings: (each) => `${each.recordings}, ${number(each.seconds)} s`,
        Labels: (each) => each.labels.map(words).join(", "),
        "Speeds (rpm)": (each) =>
          each.speeds.length > 8 ? `${each.speeds[0]} to ${each.speeds.at(-1)}` : each.speeds.join(", "),
        "": (each) =>
          deleteButton(
            `data set ${each.name}`,
            `v1/datasets/${each.name}`,
            refresh,
            "Its recordings go with it. Trained models stay.",
          ),
      },
      (each) => each.name,
    );

  /** @param {Json} training */
  function outcome({ id, model, version, error, finished_at: finished }) {
    if (!finished) return button("Cancel", () => send("POST", `v1/trainings/${id}/cancel`).then(refresh));
    return version ? link(`#models/${model}/${version}`, `Report on version ${version}`) : error && plainWords(error);
  }

  /** @param {Json[]} trainings */
  const trainingsTable = (trainings) =>
    table(
      trainings.filter((each, n) => n < TRAININGS_SHOWN || !each.finished_at),
      {
        Requested: (each) => when(each.created_at),
        Model: (each) => each.model,
        "Data set": (each) => each.dataset,
        Status: (each) => [
          badge(each.status),
          !each.finished_at && [" ", h("progress", { value: each.progress, "aria-label": "Progress" })],
        ],
        "": outcome,
      },
      (each) => each.id,
    );

  /** @param {AbortSignal} signal */
  const load = (signal) => Promise.all(["models", "datasets", "trainings"].map((name) => get(`v1/${name}`, signal)));
  /** @param {Json[][]} loaded */
  function show([models, datasets, trainings]) {
    update(modelsView, modelsTable(models));
    update(
      datasetsView,
      datasets.length
        ? datasetsTable(datasets)
        : empty("There are no recordings yet. Upload some of each condition, or add a point's stored captures."),
    );
    update(trainingsView, trainings.length ? trainingsTable(trainings) : empty("Nothing has been trained here yet."));
  }

  const { notice, refresh } = follow(load, show, 1500);
  const title = heading(
    "Models",
    button("Upload recordings", uploader(refresh)),
    button("Train a model", trainer(refresh)),
    button("Import a model", importer(refresh)),
  );
  return {
    element: h(
      "div",
      {},
      notice,
      title,
      titled("Trainings", trainingsView),
      titled("Models", modelsView),
      titled("Data sets", datasetsView),
    ),
    onShow: refresh,
  };
}
