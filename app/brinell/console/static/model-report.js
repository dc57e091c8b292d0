// A version's report, one speed at a time.
"use strict";

function reportView(name, version) {
  const { speeds } = version.report;
  const plots = h("div", {}, speedView(speeds[0]));
  const picker = choice("Speed", "speed", speeds.map((speed, index) => [index, `${speed.rpm} rpm`]));
  picker.lastChild.addEventListener("change", ({ target }) => refill(plots, speedView(speeds[target.value])));
  return titled(`Report on ${name}, version ${version.version}${version.simulated ? " (simulated data)" : ""}`,
    note("Scored on the last third of each recording, which tuning never saw."),
    table(["rpm", "Trained", "Recipe", "K", "C", "Gamma", "ACC", "ARI", "F", "NMI", "Kept as familiar", "ACC on unseen bearings"],
      speeds.map(({ held_out: scores, unseen_bearings: unseen, ...speed }) => [
        speed.rpm, speed.carried_from ? `in version ${speed.carried_from}` : "in this version", speed.recipe, speed.modes, number(speed.c), number(speed.gamma), percent(scores.acc),
        ...[scores.ari, scores.f, scores.nmi].map((value) => value.toFixed(3)),
        percent(scores.familiar), unseen.scores ? percent(unseen.scores.acc) : "not measured",
      ])),
    h("div", { class: "fields" }, picker), plots);
}

function speedView(speed) {
  const { unseen_bearings: unseen, comparison } = speed;
  const candidates = Object.entries(speed.candidates).sort((a, b) => b[1] - a[1]);
  return [
    h("p", {}, "Unseen bearings. ", unseen.note, unseen.scores && ` ${percent(unseen.scores.wrong)} of their windows passed the familiarity check with a wrong label.`),
    comparison && h("p", {}, comparison.new && `Accuracy ${percent(comparison.new.acc)}, against version ${comparison.version}'s ${percent(comparison.active.acc)}. `, comparison.note),
    h("div", { class: "columns" },
      h("div", {}, h("h3", {}, "Confusion matrix (windows)"), confusionPlot(speed)),
      h("div", {}, h("h3", {}, `Convergence of ${speed.optimizer}`), plot("Convergence",
        [trace({ start: 1, step: 1, values: speed.convergence.map((value) => 100 * value) }, { line: { color: INK, width: 2, shape: "hv" } })],
        { xaxis: axis("Iteration"), yaxis: axis("Cross-validated accuracy (%)", { range: [100 * speed.convergence[0] - 2, 100.2] }) }, "tall")),
      Object.keys(speed.center_frequencies).length > 0 && h("div", {}, h("h3", {}, `Centre frequencies: K = ${speed.modes} was chosen`), centersPlot(speed)),
      candidates.length > 0 && h("div", {}, h("h3", {}, "Candidates"), table(["Recipe", "Cross-validated accuracy"], candidates.map(([name, share]) => [name, percent(share)])))),
  ];
}

function confusionPlot({ labels, confusion_matrix: counts }) {
  const ticks = { tickvals: labels.map((_, index) => index), ticktext: labels.map((label) => plain(words(label))), showgrid: false };
  return plot("Confusion matrix",
    [{ type: "heatmap", z: counts, texttemplate: "%{z}", hoverinfo: "z", showscale: false, xgap: 2, ygap: 2, colorscale: [[0, "#f2f4f6"], [1, INK]] }],
    { xaxis: axis("Predicted label", ticks), yaxis: axis("True label", { ...ticks, autorange: "reversed" }) }, "tall");
}

function centersPlot({ center_frequencies: centers, modes }) {
  const traces = Object.entries(centers).map(([count, hz]) => ({
    x: hz, y: hz.map(() => Number(count)), mode: "markers", hoverinfo: "x",
    marker: { size: 10, color: INK, symbol: Number(count) === modes ? "circle" : "circle-open" },
  }));
  return plot("Centre frequencies", traces, { xaxis: axis("Centre frequency (Hz)"), yaxis: axis("Modes (K)", { dtick: 1 }) }, "tall");
}
