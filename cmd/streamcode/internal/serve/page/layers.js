// Turning masks into transparent pictures.

/** @import { Mask } from "./api.js" */
import { prepare } from "./dom.js";

/** @typedef {{inside: number, outline: number}} Ink Two pixels, as pixelOf makes them. */

/**
 * Returns a colour as a pixel of an ImageData.
 * @param {string} colour such as #ff9f1c
 * @param {number} opacity
 */
function pixelOf(colour, opacity) {
  const rgb = Number.parseInt(colour.slice(1), 16);
  const bytes = Uint8Array.of(rgb >> 16, rgb >> 8, rgb, Math.round(255 * opacity));
  return new Uint32Array(bytes.buffer)[0] ?? 0;
}

/** @type {(colour: string, inside: number, outline: number) => Ink} */
export const ink = (colour, inside, outline) => ({
  inside: pixelOf(colour, inside),
  outline: pixelOf(colour, outline),
});

/** A Layer is a canvas off the screen, which is drawn again only for another mask. */
export class Layer {
  #canvas = document.createElement("canvas");
  #pixels = new ImageData(1, 1);
  #labels = new Int16Array(1);
  /** @type {Mask | undefined} */
  #mask;

  /**
   * Tints each patch of a mask, and outlines it. A label without ink stays clear.
   * @param {Mask} mask
   * @param {(label: number) => Ink | undefined} inkOf
   */
  of(mask, inkOf) {
    if (mask === this.#mask) return this.#canvas;
    this.#mask = mask;
    if (this.#pixels.width !== mask.width || this.#pixels.height !== mask.height) {
      this.#pixels = new ImageData(mask.width, mask.height);
      this.#labels = new Int16Array(mask.width * mask.height);
    }
    drawRuns(new Uint32Array(this.#pixels.data.buffer), this.#labels, mask, inkOf);
    prepare(this.#canvas, mask.width, mask.height).putImageData(this.#pixels, 0, 0);
    return this.#canvas;
  }
}

/**
 * @param {Uint32Array} pixels
 * @param {Int16Array} labels room for the label of each pixel
 * @param {Mask} mask
 * @param {(label: number) => Ink | undefined} inkOf
 */
function drawRuns(pixels, labels, { width, runs }, inkOf) {
  /** @type {Map<number, Ink>} */
  const inks = new Map();
  /** @param {number} i */
  const outline = (i) => {
    pixels[i] = inks.get(labels[i] ?? 0)?.outline ?? 0;
  };
  for (let run = 0, start = 0; run < runs.length; run += 2) {
    const label = runs[run] ?? 0;
    const end = start + (runs[run + 1] ?? 0);
    if (!inks.has(label)) inks.set(label, inkOf(label) ?? { inside: 0, outline: 0 });
    labels.fill(label, start, end);
    pixels.fill(inks.get(label)?.inside ?? 0, start, end);
    if (start % width > 0) {
      outline(start - 1);
      outline(start);
    }
    for (let i = Math.max(start, width); i < end; i++) {
      if (labels[i - width] === label) continue;
      outline(i - width);
      outline(i);
    }
    start = end;
  }
}
