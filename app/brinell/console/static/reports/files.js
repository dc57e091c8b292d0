// The report on one or more recordings.

import { badge, card, link, problem, table } from "../components/basics.js";
import { diagnosisView } from "../components/diagnosis.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/words.js";
import { entries, report } from "./page.js";

if (entries.length > 1) {
  report.append(
    card(
      table(entries, {
        File: (entry) => link(`#file-${entries.indexOf(entry)}`, entry.title),
        Condition: (entry) => badge(entry.diagnosis?.condition ?? "failed"),
        Faults: (entry) => entry.diagnosis?.faults.map(words).join(", "),
      }),
    ),
  );
}
for (const [index, { title, diagnosis, error }] of entries.entries()) {
  report.append(
    h(
      "section",
      { id: `file-${index}` },
      h("h2", { class: "file" }, title),
      diagnosis ? diagnosisView(diagnosis) : problem(error),
    ),
  );
}
