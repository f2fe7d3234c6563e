// Drawing a frame with its labels, and the paint on it. Contexts draw in the frame's pixels.

/** @import { Box, ExampleView, Point, Stroke, View } from "./api.js" */
import { ERASER, HEAT_LEVELS } from "./api.js";
import { prepare } from "./dom.js";
import { ink, Layer } from "./layers.js";
import { colourOf } from "./store.js";

const UNKNOWN = -1;
const DARK = "#101218";
const RED = "#ff3030";

/** A Painter draws the frames of one canvas. */
export class Painter {
  #labels = new Layer();
  #heat = new Layer();
  #paint = new Layer();
  #sheet = document.createElement("canvas");

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {View} view
   * @param {CanvasImageSource} picture
   * @param {{overlay: boolean, unsure: boolean, faint: boolean}} options
   */
  drawFrame(context, view, picture, { overlay, unsure, faint }) {
    context.drawImage(picture, 0, 0, view.width, view.height);
    if (overlay) {
      context.globalAlpha = faint ? 0.5 : 1;
      if (view.heat) context.drawImage(this.#heat.of(view.heat, heatInk), 0, 0, view.width, view.height);
      const labels = this.#labels.of(view.mask, (label) => inkOf(view, label));
      context.drawImage(labels, 0, 0, view.width, view.height);
      drawBoxes(context, view.regions, RED, 5);
      context.globalAlpha = 1;
    }
    if (unsure) drawBoxes(context, view.unsure, "#fff", 0);
  }

  /**
   * Draws the saved paint, and strokes over it.
   * @param {CanvasRenderingContext2D} context
   * @param {ExampleView} view
   * @param {(Omit<Stroke, "class"> & {class?: string})[]} strokes
   */
  drawPaint(context, { paint, names }, strokes) {
    const sheet = prepare(this.#sheet, context.canvas.width, context.canvas.height);
    sheet.setTransform(context.getTransform());
    sheet.imageSmoothingEnabled = context.imageSmoothingEnabled;
    const saved = this.#paint.of(paint, (label) => {
      const name = names[label];
      return name === undefined ? undefined : ink(colourOf(name), 1, 1);
    });
    sheet.drawImage(saved, 0, 0);
    sheet.lineCap = sheet.lineJoin = "round";
    for (const stroke of strokes) {
      sheet.globalCompositeOperation = stroke.class === ERASER ? "destination-out" : "source-over";
      sheet.strokeStyle = colourOf(stroke.class ?? "");
      sheet.lineWidth = 2 * stroke.radius;
      sheet.beginPath();
      for (const [x, y] of stroke.path) sheet.lineTo(x, y);
      for (const [x, y] of stroke.path.slice(-1)) sheet.lineTo(x + 0.01, y); // or a dot would not show
      sheet.stroke();
    }
    context.save();
    context.resetTransform();
    context.globalAlpha = 0.6;
    context.drawImage(this.#sheet, 0, 0);
    context.restore();
  }
}

/**
 * A detector leaves the picture clear, and outlines defects. Other models tint each class, and dim the rest.
 * @param {View} view
 * @param {number} label
 */
function inkOf(view, label) {
  if (view.verdict) return label === UNKNOWN ? ink(RED, 0, 1) : undefined;
  const colour = view.colours[label];
  return colour ? ink(colour, 0.32, 1) : ink(DARK, 0.62, 0.62);
}

/**
 * Goes from clear, through yellow, to red.
 * @param {number} level
 */
function heatInk(level) {
  const warmth = level / HEAT_LEVELS;
  return ink(`#ff${Math.round(230 - 180 * warmth).toString(16)}20`, 0.25 * warmth, 0.25 * warmth);
}

/** @type {(context: CanvasRenderingContext2D) => number} The frame's pixels in a CSS pixel. */
const hairline = (context) => devicePixelRatio / context.getTransform().a;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box[]} boxes
 * @param {string} colour
 * @param {number} margin in CSS pixels
 */
function drawBoxes(context, boxes, colour, margin) {
  const gap = margin * hairline(context);
  context.strokeStyle = colour;
  context.lineWidth = 1.5 * hairline(context);
  for (const [x, y, width, height] of boxes) context.strokeRect(x - gap, y - gap, width + 2 * gap, height + 2 * gap);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point} centre
 * @param {number} radius
 */
export function drawCursor(context, [x, y], radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.strokeStyle = DARK;
  context.lineWidth = 3 * hairline(context);
  context.stroke();
  context.strokeStyle = "#fff";
  context.lineWidth = hairline(context);
  context.stroke();
}
