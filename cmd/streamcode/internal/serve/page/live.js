// Following the frames of the source on view.

/** @import { Preview } from "./api.js" */
import { decodeBase64, requestJSON, sleep } from "./api.js";
import { PATIENCE } from "./link.js";
import { store, update } from "./store.js";

/**
 * Returns the path of an action on the source on view, or undefined if there is none.
 * @param {string} action
 * @param {number | undefined} picture
 */
export function sourcePath(action, picture) {
  const index = store.state?.sources.findIndex(({ id }) => id === store.source) ?? -1;
  return index < 0 ? undefined : `sources/${index}/${action}?picture=${picture ?? ""}`;
}

/** Waits a moment for a frame that has not been seen, and shows it. It reports whether to ask again at once. */
async function nextFrame() {
  const { source, picture: number } = store;
  const path = sourcePath("view", number);
  if (!path || store.link !== "online") return false;
  /** @type {Preview | undefined} */
  const preview = await requestJSON("GET", `${path}&seen=${store.live?.origin.serial ?? ""}`, { seconds: PATIENCE });
  if (!preview) return true;
  const { view, jpeg, ...origin } = preview;
  if (origin.source !== source) return false; // a restart has changed the sources' numbers
  const picture = jpeg ? await createImageBitmap(new Blob([decodeBase64(jpeg)])) : undefined;
  if (source === store.source && number === store.picture) {
    const old = store.live?.picture;
    update({ live: { origin, view, picture } });
    old?.close();
  }
  return true;
}

export async function followFrames() {
  for (;;) {
    await new Promise(requestAnimationFrame); // a hidden tab asks for nothing
    const goOn = await nextFrame().catch(() => false); // followState tells of the cause
    if (!goOn) await sleep(200);
  }
}
