// The colour key, and the chart of shares over time.

/** @import { Share } from "./api.js" */
import { canvas, element, fill, prepare, say } from "./dom.js";
import { store, subscribe } from "./store.js";
import { trouble } from "./verdict.js";

/** Milliseconds between the chart's columns. */
const STEP = 250;
const COLUMNS = 60_000 / STEP;

/** @type {Share[][]} */
let history = [];

/** Returns the shares of the present frame, or none. */
const present = () => (trouble() ? [] : (store.live?.view?.shares ?? []));

function showKey() {
  const shares = store.frozen?.view.shares ?? present();
  const holdsStill = shares.length <= 8; // a longer key lists only what is in the picture
  const listed = shares.filter(({ share }) => holdsStill || share >= 0.005);
  const nameOf = (/** @type {Share} */ share) => share.name;
  fill("#legend", "#legend-row", listed, nameOf, (row, { name, colour, share }) => {
    element(".swatch", row).style.background = colour;
    say(".name", name, row);
    say("b", `${Math.round(100 * share)}%`, row);
  });
}

function drawChart() {
  const context = prepare(canvas("#chart"));
  const { width, height } = context.canvas;
  context.globalAlpha = 0.85;
  /** @param {number} i */
  const edge = (i) => Math.round(((COLUMNS - history.length + i) * width) / COLUMNS);
  history.forEach((shares, i) => {
    let sum = 0;
    let bottom = height;
    for (const { colour, share } of shares) {
      sum += share;
      const top = Math.round((1 - sum) * height);
      context.fillStyle = colour;
      context.fillRect(edge(i), top, edge(i + 1) - edge(i), bottom - top);
      bottom = top;
    }
  });
}

/** Adds a column to the chart. It is a gap while no frames come, as in a hidden tab. */
function addColumn() {
  history = document.hidden ? [] : [...history.slice(1 - COLUMNS), present()];
  drawChart();
}

export function startShares() {
  subscribe(["link", "state", "live", "frozen"], showKey);
  subscribe(["source"], () => {
    history = [];
  });
  setInterval(addColumn, STEP);
}
