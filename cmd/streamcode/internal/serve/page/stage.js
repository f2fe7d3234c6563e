// The large picture, live or frozen, with the brush and the zoom. A frozen one has the live one beside it.

/** @import { Point } from "./api.js" */
import { button, canvas, element, input, prepare, say, tell } from "./dom.js";
import { drawCursor, Painter } from "./draw.js";
import { paint } from "./frozen.js";
import { listenForGestures } from "./gestures.js";
import { store, subscribe } from "./store.js";
import { Viewport } from "./viewport.js";

const picture = canvas("#picture");
const viewport = new Viewport(picture);
const inset = canvas("#live");
const insetViewport = new Viewport(inset);
const livePainter = new Painter();
const frozenPainter = new Painter();

/** @type {Point[]} The stroke under way. */
let path = [];
/** @type {Point | undefined} The pointer's place in the window. */
let pointer;
/** @type {string | undefined} The frozen frame that the viewport is set for. */
let fitted;

const diameter = () => Math.round(2 ** input("#size").valueAsNumber);
const switches = () => ({ overlay: input("#overlay").checked, unsure: input("#unsure").checked });

function drawLive() {
  const [target, port] = store.frozen ? [inset, insetViewport] : [picture, viewport];
  const context = prepare(target);
  const { view, picture: image } = store.live ?? {};
  if (!view || !image) return;
  port.fit(view);
  port.apply(context);
  livePainter.drawFrame(context, view, image, { ...switches(), faint: false });
}

function drawFrozen() {
  const { frozen } = store;
  if (frozen && frozen.id !== fitted) viewport.fit(frozen.view);
  fitted = frozen?.id;
  if (!frozen) return;
  const context = prepare(picture);
  viewport.apply(context);
  context.beginPath();
  context.rect(0, 0, frozen.view.width, frozen.view.height);
  context.clip();
  context.imageSmoothingEnabled = viewport.scale < 4;
  frozenPainter.drawFrame(context, frozen.view, frozen.picture, { ...switches(), faint: true });

  const radius = diameter() / 2;
  const unsent = store.unsent.filter(({ frame }) => frame.id === frozen.id).map(({ stroke }) => stroke);
  frozenPainter.drawPaint(context, frozen.view, [...unsent, ...store.unnamed, { class: store.chosen, path, radius }]);
  if (pointer) drawCursor(context, viewport.locate(pointer), radius);
  say("#zoom-fit", `${Math.round(100 * viewport.scale)}%`);
}

function draw() {
  element("#stage").classList.toggle("frozen", Boolean(store.frozen));
  element("#zoom").hidden = element("#inset").hidden = !store.frozen;
  say("#size-value", `${diameter()} px`);
  drawFrozen();
  drawLive();
}

/** @param {boolean} keep */
function finishStroke(keep) {
  const stroke = { path, radius: diameter() / 2 };
  path = [];
  if (keep && store.frozen) paint(stroke);
  else if (keep && stroke.path.length > 1) tell("Press Freeze and teach to paint on this picture.");
  drawFrozen();
}

/** @type {(factor: number, from: Point, to: Point) => boolean} */
function move(factor, from, to) {
  if (!store.frozen) return false;
  viewport.move(factor, from, to);
  drawFrozen();
  return true;
}

/** @param {number} factor */
function zoom(factor) {
  const box = picture.getBoundingClientRect();
  /** @type {Point} */
  const middle = [box.left + box.width / 2, box.top + box.height / 2];
  move(factor, middle, middle);
}

export function startStage() {
  listenForGestures(picture, {
    hover(place) {
      pointer = place;
      drawFrozen();
    },
    extend(place) {
      path.push(viewport.locate(place));
      drawFrozen();
    },
    finish: finishStroke,
    move,
  });
  button("#zoom-in").onclick = () => zoom(2);
  button("#zoom-out").onclick = () => zoom(0.5);
  button("#zoom-fit").onclick = () => zoom(1 / viewport.zoom);
  input("#overlay").onchange = input("#unsure").onchange = input("#size").oninput = draw;
  new ResizeObserver(draw).observe(picture);
  subscribe(["frozen", "unsent", "unnamed"], draw);
  subscribe(["live"], () => {
    const view = store.frozen?.view ?? store.live?.view;
    if (view) element("#stage").style.setProperty("--shape", String(view.width / view.height));
    drawLive();
  });
}
