// The body of `brinell diagnose --report`.
"use strict";

document.getElementById("report").append(
  card(table(["File", "Condition", "Faults"], entries.map(({ file, condition = "failed", faults = [] }, index) =>
    [h("a", { href: `#file-${index}` }, file), badge(condition), faults.map(words).join(", ")]))),
  ...entries.map((entry, index) => h("section", { id: `file-${index}` },
    h("h2", { class: "file" }, entry.file), entry.error ? problem(entry.error) : diagnosisView(entry))),
);
