// Telling strokes from pinches, drags and the wheel. Places are in the window's pixels.

/** @import { Point } from "./api.js" */

/**
 * @typedef {object} Listener
 * @property {(place: Point | undefined) => void} hover
 * @property {(place: Point) => void} extend begins a stroke, or adds to it
 * @property {(keep: boolean) => void} finish
 * @property {(factor: number, from: Point, to: Point) => boolean} move reports whether the picture can be moved
 */

/** @type {(event: MouseEvent) => Point} */
const placeOf = (event) => [event.clientX, event.clientY];

/**
 * Returns the middle of the first two places, and the distance between them.
 * @param {Iterable<Point>} places
 * @returns {{middle: Point, span: number}}
 */
function grip([a = [0, 0], b = a]) {
  return { middle: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], span: Math.hypot(a[0] - b[0], a[1] - b[1]) || 1 };
}

/**
 * One finger, a pen or the left button paints. Two fingers, another button or Shift moves the picture.
 * @param {HTMLElement} target
 * @param {Listener} listener
 */
export function listenForGestures(target, listener) {
  /** @type {Map<number, Point>} The pointers that are down. */
  const down = new Map();
  let painting = false;

  /** @param {boolean} keep */
  const finish = (keep) => {
    if (painting) listener.finish(keep);
    painting = false;
  };

  target.onpointerdown = (event) => {
    target.setPointerCapture(event.pointerId);
    down.set(event.pointerId, placeOf(event));
    finish(false); // the first finger of a pinch
    painting = down.size === 1 && event.button === 0 && !event.shiftKey;
    if (painting) listener.extend(placeOf(event));
  };
  target.onpointermove = (event) => {
    if (event.pointerType !== "touch") listener.hover(placeOf(event));
    if (!down.has(event.pointerId)) return;
    const before = grip(down.values());
    down.set(event.pointerId, placeOf(event));
    const after = grip(down.values());
    if (painting) listener.extend(placeOf(event));
    else listener.move(after.span / before.span, before.middle, after.middle);
  };
  target.onpointerup = target.onpointercancel = (event) => {
    down.delete(event.pointerId);
    finish(event.type === "pointerup");
  };
  target.onpointerleave = () => listener.hover(undefined);
  target.oncontextmenu = (event) => event.preventDefault();
  target.onwheel = (event) => {
    const pixelsPerDoubling = event.ctrlKey ? 70 : 300; // a touchpad's pinch comes as a wheel with Ctrl
    const moved = listener.move(2 ** (-event.deltaY / pixelsPerDoubling), placeOf(event), placeOf(event));
    if (moved) event.preventDefault();
  };
}
