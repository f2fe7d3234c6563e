// Drawing a frame with its blocks.

/** @import { View } from "./api.js" */
import { EMPTY, UNKNOWN } from "./api.js";

export const UNKNOWN_COLOUR = "#484c56";
const DARK = "#101218";

/**
 * @typedef {object} Layers
 * @property {string[]} palette
 * @property {boolean} overlay
 * @property {boolean} [unsure]
 * @property {(string | undefined)[]} [paint] the colour of each block that is painted
 * @property {number[]} [cursor] the blocks under the brush
 */

/** @param {View} view */
export const columns = (view) => Math.ceil(view.width / view.block);

/**
 * Sizes a canvas to its pixels on the screen, and returns its context.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width in CSS pixels
 * @param {number} height
 */
export function prepare(canvas, width, height) {
  const [w, h] = [Math.ceil(width * devicePixelRatio), Math.ceil(height * devicePixelRatio)];
  if (canvas.width !== w || canvas.height !== h) Object.assign(canvas, { width: w, height: h });
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{view: View, picture: ImageBitmap}} frame
 * @param {Layers} layers
 */
export function drawFrame(canvas, { view, picture }, { palette, overlay, unsure, paint, cursor }) {
  const context = prepare(canvas, canvas.clientWidth, (canvas.clientWidth * view.height) / view.width);
  context.globalAlpha = 1;
  context.drawImage(picture, 0, 0, canvas.width, canvas.height);

  const scale = canvas.width / view.width;
  const line = Math.max(1, Math.round(Math.min(2 * devicePixelRatio, (view.block * scale) / 10)));
  const grid = { context, cols: columns(view), side: view.block * scale, line };
  /** @param {number[]} blocks */
  const marked = (blocks) => {
    const set = new Set(blocks);
    return view.labels.map((_, i) => (set.has(i) ? "#fff" : undefined));
  };
  if (overlay) {
    const colours = view.labels.map((label) => (label < 0 ? undefined : (palette[label] ?? UNKNOWN_COLOUR)));
    const dimmed = view.labels.map((label) => (label === UNKNOWN || label === EMPTY ? DARK : undefined));
    drawPatches(grid, colours, paint ? 0.15 : 0.32, paint ? 0.35 : 1);
    drawPatches(grid, dimmed, paint ? 0.35 : 0.62, 0);
  }
  if (paint) drawPatches(grid, paint, 0.55, 1);
  if (unsure) drawPatches(grid, marked(view.unsure), 0.35, 1);
  if (cursor) drawPatches(grid, marked(cursor), 0.15, 1);
  if (overlay && !paint) {
    Object.assign(context, { globalAlpha: 1, strokeStyle: "#ff3030", lineWidth: line + 1 });
    for (const [x, y, w, h] of view.regions) context.strokeRect(x * scale, y * scale, w * scale, h * scale);
  }
}

/**
 * Tints each block that has a colour, and outlines each patch of one colour.
 * @param {{context: CanvasRenderingContext2D, cols: number, side: number, line: number}} grid
 * @param {(string | undefined)[]} colours
 * @param {number} tint opacity
 * @param {number} outline opacity
 */
function drawPatches({ context, cols, side, line }, colours, tint, outline) {
  /** @type {(x: number, y: number) => string | undefined} */
  const at = (x, y) => (x >= 0 && x < cols ? colours[y * cols + x] : undefined);
  colours.forEach((colour, i) => {
    if (!colour) return;
    const [x, y] = [i % cols, Math.floor(i / cols)];
    const [left, top] = [Math.round(x * side), Math.round(y * side)];
    const width = Math.min(Math.round((x + 1) * side), context.canvas.width) - left;
    const height = Math.min(Math.round((y + 1) * side), context.canvas.height) - top;
    context.fillStyle = colour;
    context.globalAlpha = tint;
    context.fillRect(left, top, width, height);
    context.globalAlpha = outline;
    if (at(x - 1, y) !== colour) context.fillRect(left, top, line, height);
    if (at(x + 1, y) !== colour) context.fillRect(left + width - line, top, line, height);
    if (at(x, y - 1) !== colour) context.fillRect(left, top, width, line);
    if (at(x, y + 1) !== colour) context.fillRect(left, top + height - line, width, line);
  });
}
