// Freezing a frame, and getting its strokes to the server even through an outage.

/** @import { Stroke } from "./api.js" */
/** @import { Frozen } from "./store.js" */
import { examplePath, hasStatus, request, requestJSON } from "./api.js";
import { input, report, tell } from "./dom.js";
import { act, change } from "./link.js";
import { sourcePath } from "./live.js";
import { store, subscribe, update } from "./store.js";

/** @param {string} id */
export async function openExample(id) {
  if (id === store.frozen?.id) return;
  const [view, file] = await Promise.all([
    requestJSON("GET", examplePath(id)),
    request("GET", examplePath(id, "/picture")),
  ]);
  update({ frozen: { id, view, file, picture: await createImageBitmap(file) }, unnamed: [] });
}

export async function freezeOrThaw() {
  if (store.frozen) return update({ frozen: undefined, unnamed: [] });
  const path = sourcePath("freeze", store.live?.origin.picture);
  if (path) await openExample((await requestJSON("POST", path)).id);
}

/**
 * Sends a request about a frame. A server that was restarted has lost an unpainted one, and gets it again.
 * @template T
 * @param {Frozen} frame
 * @param {() => Promise<T>} send
 */
export async function withFrame(frame, send) {
  try {
    return await send();
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    await request("PUT", examplePath(frame.id, "/picture"), { body: frame.file });
    return send();
  }
}

/** @type {number | undefined} The server's revision that the frozen frame shows. */
let shownRevision;

/** Fetches the frozen frame's paint and labels, if they may have changed. */
async function refresh() {
  const frame = store.frozen;
  const revision = store.state?.revision;
  if (!frame || revision === shownRevision) return;
  const view = await withFrame(frame, () => requestJSON("GET", examplePath(frame.id)));
  shownRevision = revision;
  update({ frozen: { ...frame, view } });
}

/** Sends the unsent strokes, each as a step of its own. Those that get no answer are kept for later. */
async function flush() {
  for (const { frame, stroke } of store.unsent) {
    try {
      await withFrame(frame, () => change("POST", examplePath(frame.id, "/paint"), [stroke]));
      await refresh();
    } catch (error) {
      if (hasStatus(error, 0, 401)) return;
      report(error);
    }
    update({ unsent: store.unsent.slice(1) });
  }
}

let catchingUp = false;

function catchUp() {
  const behind = store.unsent.length > 0 || (store.frozen && store.state?.revision !== shownRevision);
  if (!behind || catchingUp || store.link !== "online") return;
  catchingUp = true;
  act(() => flush().then(refresh)).finally(() => {
    catchingUp = false;
  });
}

/**
 * Paints the chosen class on the frozen frame. Without one, the stroke waits for the next to be chosen.
 * @param {Omit<Stroke, "class">} shape
 */
export function paint(shape) {
  const { frozen: frame, chosen } = store;
  if (!frame) return;
  if (chosen === undefined) {
    update({ unnamed: [...store.unnamed, shape] });
    tell("Name or choose a class for this stroke.");
    input("#name").focus();
    return;
  }
  update({ unsent: [...store.unsent, { frame, stroke: { ...shape, class: chosen } }] });
  if (store.link === "online") act(flush);
  else tell("The server cannot be reached. Keep this page open, and your strokes are saved when it is back.", true);
}

export function startFrozen() {
  subscribe(["state"], catchUp);
  window.onbeforeunload = (event) => {
    if (store.unsent.length > 0) event.preventDefault();
  };
}
