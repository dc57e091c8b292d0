"use strict";

const RECIPES = [
  ["vmd-arcmde", "VMD, ARCMDE"], ["auto", "Choose automatically"], ["vmd-rcmde", "VMD, RCMDE"],
  ["vmd-de", "VMD, dispersion entropy"], ["vmd-fe", "VMD, fuzzy entropy"], ["mvmd-ee", "MVMD, energy entropy"], ["raw", "Raw samples"],
  ["mvmd-rcmde-shape", "MVMD, RCMDE, shape"], ["vmd-rcmde-bands", "VMD, RCMDE, bands"], ["bands", "Band levels"],
];

function modelsPage() {
  const status = statusArea();
  const report = h("div", { id: "report", tabindex: -1 });
  const [models, datasets, trainings] = [titled("Models"), titled("Data sets"), titled("Trainings")];
  const names = h("datalist", { id: "datasets" });

  async function showReport(name, number) {
    const { versions } = await api("GET", `v1/models/${name}`);
    const version = versions.find((each) => each.version === number);
    if (!version) throw new Error("That version has been deleted.");
    refill(report, reportView(name, version));
    report.focus();
  }

  function versionRow(model, version) {
    const path = `v1/models/${model.name}/versions/${version.version}`;
    const action = (text, run) => button(text, status, run, `${text}: ${model.name} version ${version.version}`);
    const change = (method, target, question) => async () => {
      if (!question || confirm(question)) await api(method, target).then(refreshModels);
    };
    return [
      model.name,
      [version.version, version.active && [" ", badge("active")]],
      version.simulated ? `${version.source}, simulated` : version.source,
      version.speeds.join(", "),
      h("div", { class: "row" },
        action("Report", () => showReport(model.name, version.version)),
        action("Export", () => download(`${path}/export`, `${model.name}-${version.version}.safetensors`)),
        !version.active && action(version.version < model.active_version ? "Roll back" : "Activate", change("POST", `${path}/activate`)),
        !version.active && version.source !== "shipped" && action("Delete", change("DELETE", path, "Delete this version for good?"))),
    ];
  }

  const refreshModels = follow(models, () => api("GET", "v1/models"), (all) =>
    table(["Model", "Version", "Source", "Speeds (rpm)", ""], all.flatMap((m) => m.versions.toReversed().map((v) => versionRow(m, v)))), 2000);

  const refreshDatasets = follow(datasets, () => api("GET", "v1/datasets"), (all) => {
    fill(names, options(all.map((each) => [each.name])));
    if (!all.length) return empty("There are none yet. Upload a few seconds of each condition, the healthy one included.");
    return table(["Name", "Recordings", "Labels", "Speeds (rpm)"], all.map((d) => [d.name, d.recordings, d.labels.join(", "), d.speeds.join(", ")]));
  }, 5000);

  function trainingRow({ id, model, status: stage, progress, version, error, created_at: time }) {
    const cancel = () => api("POST", `v1/trainings/${id}/cancel`).then(refreshTrainings);
    const running = h("div", { class: "row" }, h("progress", { value: progress, "aria-label": "Progress" }),
      `${Math.floor(100 * progress)}%`, button("Cancel", status, cancel, `Cancel the training of ${model}`));
    const done = version ? button(`Report on version ${version}`, status, () => showReport(model, version)) : error;
    return [model, when(time), badge(stage), ["queued", "running"].includes(stage) ? running : done];
  }

  const refreshTrainings = follow(trainings, () => api("GET", "v1/trainings"), (all) =>
    (all.length ? table(["Model", "Started", "Status", ""], all.slice(0, 8).map(trainingRow)) : empty("Nothing has been trained here yet.")), 1000);

  async function upload({ dataset, file: _, ...fields }) {
    const files = [...uploader.elements.file.files];
    for (const file of files) {
      await api("POST", `v1/datasets/${dataset}/recordings`, multipart({ ...fields, file }))
        .catch((error) => { throw new Error(`${file.name}: ${error.message}`); })
        .finally(refreshDatasets);
    }
    return `Stored ${files.length} recording${files.length > 1 ? "s" : ""} as ${fields.label}.`;
  }

  async function train({ healthy_labels: healthy = "", ...fields }) {
    await api("POST", "v1/trainings", { ...fields, healthy_labels: healthy.split(",").filter((each) => each.trim()) });
    refreshTrainings();
  }

  const datasetField = () => nameField("Data set", "dataset", { list: "datasets" });
  const uploader = form("Upload", upload, h("div", { class: "fields" },
    h("div", { class: "wide" }, field("Recordings of one condition", "file", { type: "file", multiple: true, required: true })),
    datasetField(),
    field("Label", "label", { required: true, placeholder: "such as normal" }),
    field("Bearing id", "bearing_id", { placeholder: "optional" }),
    numberField("Speed (rpm)", "rpm", { required: true }),
    numberField("Sample rate (Hz)", "sample_rate_hz", { placeholder: "as the file says" }),
    field("Channel", "channel", { placeholder: "name, number or all" }),
    choice("Unit", "unit", [["", "As the file says"], ...UNITS]),
    numberField("Scale", "scale", { placeholder: 1 })));
  const trainer = form("Train", train, note("A new version serves requests only once you activate it, unless it is the model's first."),
    h("div", { class: "fields" },
      nameField("Model", "model"),
      datasetField(),
      choice("Recipe", "recipe", RECIPES),
      choice("Modes (K)", "modes", [["", "The recipe's own"], ["auto", "Watch the centres"], [3], [4], [5], [6]]),
      field("Healthy labels", "healthy_labels", { value: "normal, healthy" }),
      numberField("Only this speed (rpm)", "rpm", { placeholder: "all speeds" })));
  return [
    h("h1", {}, "Models"), models, status, report,
    h("div", { class: "columns" }, titled("Upload recordings", uploader), titled("Train", trainer), datasets, trainings), names,
  ];
}
