// The lines on a spectrum: where each part would strike, and the analyst's own harmonics and sidebands.

/** @import { Json, Series } from "../lib/types.js" */
import { endOf, peakNear } from "../lib/series.js";
import { words } from "../lib/words.js";
import { ACCENT, DASHES, GREYS, TROUBLE, upright } from "./plot.js";

const HARMONICS = [1, 2, 3, 4, 5, 6, 7, 8];
const SIDEBANDS = [-2, -1, 1, 2];

/** @param {Json[]} marks As a diagnosis's details list them. @param {number} perUnit */
export const defectShapes = (marks, perUnit) =>
  marks.flatMap((mark, index) =>
    HARMONICS.slice(0, mark.is_named ? 5 : 2).map((harmonic) =>
      upright(
        (harmonic * mark.hz) / perUnit,
        { color: mark.is_named ? TROUBLE : GREYS[3], dash: DASHES[index + 1] },
        { showlegend: harmonic === 1, name: `${mark.line} (${words(mark.kind)})` },
      ),
    ),
  );

/** @param {number} hz The cursor, or 0. @param {number} spacingHz That of its sidebands, or 0. */
export function cursorLines(hz, spacingHz) {
  if (!hz) return [];
  const sidebands = spacingHz
    ? SIDEBANDS.map((n) => ({
        name: `${n > 0 ? "+" : "−"}${Math.abs(n)} sideband`,
        hz: hz + n * spacingHz,
        dash: "dot",
      }))
    : [];
  return [
    ...HARMONICS.map((n) => ({ name: `${n}×`, hz: n * hz, dash: "solid" })),
    ...sidebands.filter((each) => each.hz > 0),
  ];
}

/** @param {Json[]} lines @param {number} perUnit */
export const cursorShapes = (lines, perUnit) =>
  lines.map(({ hz, dash }) => upright(hz / perUnit, { color: ACCENT, dash }, { opacity: 0.55 }));

/** @param {Series} series @param {number} hz */
export const levelAt = (series, hz) => (hz > endOf(series) ? null : peakNear(series, hz, series.step).value);
