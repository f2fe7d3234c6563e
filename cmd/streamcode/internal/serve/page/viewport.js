// Where a picture lies in a canvas, as it is zoomed and moved.

/** @import { Point } from "./api.js" */

/** The most CSS pixels that a pixel of the picture can take. */
const MAX_SCALE = 24;

export class Viewport {
  /** 1 shows the whole picture. */
  zoom = 1;
  /** @type {Point} The picture's point in the middle of the canvas. */
  #centre = [0, 0];
  #width = 1;
  #height = 1;
  #canvas;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /**
   * Shows the whole of a picture.
   * @param {{width: number, height: number}} size
   */
  fit({ width, height }) {
    this.#width = width;
    this.#height = height;
    this.zoom = 1;
    this.#centre = [width / 2, height / 2];
  }

  /** The CSS pixels that a pixel of the picture takes. */
  get scale() {
    return this.zoom * Math.min(this.#canvas.clientWidth / this.#width, this.#canvas.clientHeight / this.#height);
  }

  /**
   * Returns the picture's point at a place in the window.
   * @param {Point} place
   * @returns {Point}
   */
  locate([x, y]) {
    const box = this.#canvas.getBoundingClientRect();
    return [
      this.#centre[0] + (x - box.left - box.width / 2) / this.scale,
      this.#centre[1] + (y - box.top - box.height / 2) / this.scale,
    ];
  }

  /**
   * Zooms by a factor, and brings what was at one place in the window to another.
   * @param {number} factor
   * @param {Point} from
   * @param {Point} to
   */
  move(factor, from, to) {
    const held = this.locate(from);
    this.zoom = Math.max(1, this.zoom * Math.min(factor, MAX_SCALE / this.scale));
    const now = this.locate(to);
    this.#centre = [
      keepInView(this.#centre[0] + held[0] - now[0], this.#width, this.#canvas.clientWidth / this.scale),
      keepInView(this.#centre[1] + held[1] - now[1], this.#height, this.#canvas.clientHeight / this.scale),
    ];
  }

  /**
   * Makes a context draw in the picture's pixels.
   * @param {CanvasRenderingContext2D} context
   */
  apply(context) {
    const scale = this.scale * devicePixelRatio;
    const [x, y] = this.#centre;
    context.setTransform(
      scale,
      0,
      0,
      scale,
      context.canvas.width / 2 - x * scale,
      context.canvas.height / 2 - y * scale,
    );
  }
}

/**
 * Limits a centre so that the visible stretch of a side stays within the picture, if it fits.
 * @param {number} centre
 * @param {number} side
 * @param {number} visible
 */
function keepInView(centre, side, visible) {
  const margin = Math.min(visible, side) / 2;
  return Math.min(Math.max(centre, margin), side - margin);
}
