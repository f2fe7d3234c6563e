// Turning the pointer's moves into blocks.

/** @import { View } from "./api.js" */
import { columns } from "./draw.js";

export class Brush {
  /** @type {number[]} The blocks under the pointer. */
  cursor = [];
  /** @type {Set<number>} The blocks of the stroke under way. */
  stroke = new Set();
  /** @type {{x: number, y: number} | undefined} Where the pointer last was while down, in blocks. */
  #last;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {object} owner
   * @param {() => View | undefined} owner.view what can be painted on
   * @param {() => number} owner.size in blocks
   * @param {() => void} owner.moved
   * @param {(blocks: number[]) => void} owner.lifted
   */
  constructor(canvas, { view, size, moved, lifted }) {
    /** @param {PointerEvent} event */
    const move = (event) => {
      const on = view();
      if (!on || !event.isPrimary) return;
      const to = locate(canvas, on, event);
      if (event.type === "pointerdown" && event.button === 0) {
        canvas.setPointerCapture(event.pointerId);
        this.#last = to;
      }
      const from = this.#last;
      if (from) {
        const steps = Math.ceil(2 * Math.hypot(to.x - from.x, to.y - from.y)) + 1;
        for (let i = 1; i <= steps; i++) {
          const point = { x: from.x + ((to.x - from.x) * i) / steps, y: from.y + ((to.y - from.y) * i) / steps };
          for (const block of under(on, point, size())) this.stroke.add(block);
        }
        this.#last = to;
      }
      this.cursor = under(on, to, size());
      moved();
    };
    /** @param {PointerEvent} event */
    const end = (event) => {
      if (!event.isPrimary) return;
      const blocks = [...this.stroke];
      [this.cursor, this.stroke, this.#last] = [[], new Set(), undefined];
      if (event.type === "pointerup" && blocks.length > 0) lifted(blocks);
      moved();
    };
    canvas.onpointerdown = canvas.onpointermove = move;
    canvas.onpointerup = canvas.onpointercancel = canvas.onpointerleave = end;
  }
}

/**
 * Returns the pointer's place in blocks. The picture is centred in the canvas, and may not fill it.
 * @param {HTMLCanvasElement} canvas
 * @param {View} view
 * @param {PointerEvent} event
 */
function locate(canvas, view, event) {
  const box = canvas.getBoundingClientRect();
  const scale = Math.min(box.width / view.width, box.height / view.height);
  return {
    x: ((event.clientX - box.left - box.width / 2) / scale + view.width / 2) / view.block,
    y: ((event.clientY - box.top - box.height / 2) / scale + view.height / 2) / view.block,
  };
}

/**
 * Returns the blocks of a square around a point.
 * @param {View} view
 * @param {{x: number, y: number}} point
 * @param {number} size
 */
function under(view, point, size) {
  const [cols, left, top] = [columns(view), Math.round(point.x - size / 2), Math.round(point.y - size / 2)];
  const blocks = [];
  for (let y = Math.max(top, 0); y < Math.min(top + size, view.labels.length / cols); y++) {
    for (let x = Math.max(left, 0); x < Math.min(left + size, cols); x++) blocks.push(y * cols + x);
  }
  return blocks;
}
