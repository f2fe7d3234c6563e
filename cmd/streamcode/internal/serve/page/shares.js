// The legend, and the chart of shares over time.

/** @import { View } from "./api.js" */
import { EMPTY, UNKNOWN } from "./api.js";
import { canvas, element, fill, say } from "./dom.js";
import { prepare, UNKNOWN_COLOUR } from "./draw.js";

/** @typedef {{name: string, colour: string, share: number}} Share */

/** Milliseconds between the chart's columns. */
export const STEP = 250;
const COLUMNS = 60_000 / STEP;

/** @type {Share[][]} */
let history = [];
let classes = "";

export function clearShares() {
  history = [];
}

/**
 * @param {View} view
 * @param {string[]} palette
 * @returns {Share[]} in the order of the classes, with unknown last
 */
function sharesOf(view, palette) {
  const labels = view.labels.filter((label) => label !== EMPTY);
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
  return [...view.classes.keys(), UNKNOWN]
    .map((label) => ({
      name: view.classes[label] ?? "unknown",
      colour: palette[label] ?? UNKNOWN_COLOUR,
      share: (counts.get(label) ?? 0) / labels.length,
    }))
    .filter(({ share }) => share > 0 || view.classes.length <= 12); // a short legend holds still
}

/**
 * Adds a column to the chart: a view's shares, or a gap.
 * @param {View | undefined} view
 * @param {string[]} palette
 */
export function addShares(view, palette) {
  if (view && String(view.classes) !== classes) {
    classes = String(view.classes);
    clearShares(); // its colours meant other classes
  }
  const latest = view ? sharesOf(view, palette) : [];
  history = [...history.slice(1 - COLUMNS), latest];
  fill("#legend", "#legend-row", latest, (row, { name, colour, share }) => {
    element(".swatch", row).style.background = colour;
    say(".name", name, row);
    say("b", `${Math.round(100 * share)}%`, row);
  });

  const chart = canvas("#chart");
  const context = prepare(chart, chart.clientWidth, chart.clientHeight);
  context.clearRect(0, 0, chart.width, chart.height);
  context.globalAlpha = 0.85;
  /** @param {number} i */
  const edge = (i) => Math.round(((COLUMNS - history.length + i) * chart.width) / COLUMNS);
  history.forEach((shares, i) => {
    let [sum, bottom] = [0, chart.height];
    for (const { colour, share } of shares) {
      sum += share;
      const top = Math.round((1 - sum) * chart.height);
      context.fillStyle = colour;
      context.fillRect(edge(i), top, edge(i + 1) - edge(i), bottom - top);
      bottom = top;
    }
  });
}
