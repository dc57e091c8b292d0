"use strict";

const FLEET_ROWS = 300;

function stateView(point) {
  const learning = point.state === "learning" && h("span", { class: "muted" }, ` ${Math.floor(100 * point.baseline_progress)}%`);
  return h("span", { style: "white-space: nowrap" }, badge(point.state), learning);
}

function fleetTable({ points, total, filtered }) {
  if (!total && !filtered) {
    return empty("There are no measuring points yet. Add or import some below, or see a simulated plant with ",
      h("code", {}, `brinell simulate --url ${location.origin}`), ".");
  }
  if (!points.length) return empty("No point matches the filter.");
  return [
    table(["Point", "State", "Data", "Why", "RMS (g)", "Velocity (mm/s)", "Measured"], points.map((point) => [
      [h("a", { href: `#fleet/${point.id}` }, point.id), point.description && h("div", { class: "muted" }, point.description)],
      stateView(point),
      badge(point.quality),
      point.reason,
      number(point.acceleration_rms_g),
      [number(point.velocity_rms_mm_s), point.zone && ` (zone ${point.zone})`],
      when(point.measured_at),
    ])),
    note(`${points.length} of ${total} points, worst first.`, !filtered && total > points.length && " Filter to find the others."),
  ];
}

function fleetPage() {
  const list = card();
  const filter = field("Filter by name", "filter", { type: "search", oninput: () => refresh() });
  const refresh = follow(list, async () => {
    const contains = filter.lastChild.value.trim();
    const response = await request("GET", `v1/points?${new URLSearchParams({ limit: FLEET_ROWS, contains })}`);
    return { points: await response.json(), total: Number(response.headers.get("X-Total-Count")), filtered: Boolean(contains) };
  }, fleetTable, 2000);

  async function add({ id, ...settings }) {
    const alike = await api("GET", `v1/points?${new URLSearchParams({ contains: id })}`);
    if (alike.some((point) => point.id === id)) throw new Error(`There is a point ${id} already. Open it to change its settings.`);
    await api("PUT", `v1/points/${id}`, settings);
    refresh();
    return `Added ${id}. Its gateway can now post captures to /v1/points/${id}/captures.`;
  }

  async function importTable(fields) {
    const { created, updated, erased, ignored_columns: ignored } = await api("POST", "v1/fleet", multipart(fields));
    refresh();
    return `Imported: ${created} new, ${updated} updated.${erased.length ? ` Erased: ${erased.join("; ")}.` : ""}${ignored.length ? ` Ignored columns: ${ignored.join(", ")}.` : ""}`;
  }

  const status = statusArea();
  const importer = form("Import", importTable,
    note("A CSV or xlsx table with the columns id and sample_rate_hz, and any of the other settings. An export shows them all."),
    field("Table of points", "file", { type: "file", required: true }));
  importer.querySelector(".row").append(button("Export CSV", status, () => download("v1/fleet", "fleet.csv")));
  return [
    h("h1", {}, "Fleet"), h("div", { class: "fields", style: "margin-bottom: .8rem" }, filter), list,
    h("div", { class: "columns" },
      titled("Add a point", form("Add point", add, h("div", { class: "fields" }, nameField("Name", "id"), pointFields()))),
      titled("Import and export", importer, status)),
  ];
}

function pointFields() {
  return [
    field("Description", "description", { maxlength: 200 }),
    numberField("Speed (rpm)", "rpm", { placeholder: "optional" }),
    numberField("Sample rate (Hz)", "sample_rate_hz", { required: true }),
    choice("Unit", "unit", UNITS),
    numberField("Scale", "scale", { placeholder: 1 }),
    bearingField(),
    field("Model", "model", { placeholder: "none" }),
    numberField("Power (kW)", "power_kw"),
    choice("Mounting", "mounting", [["", "Not stated"], ["rigid"], ["flexible"]]),
  ];
}
