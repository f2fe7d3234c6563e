// Following the server's state, and changing it.

/** @import { State } from "./api.js" */
import { hasStatus, OFFLINE_MESSAGE, REFUSED_MESSAGE, requestJSON, sleep } from "./api.js";
import { report, tell } from "./dom.js";
import { store, update } from "./store.js";

/** The seconds of silence after which the server counts as offline. */
export const PATIENCE = 4;

let changes = 0;
let turn = Promise.resolve();

/** @param {State} state */
function accept(state) {
  if (state.error && state.error !== store.state?.error) report(state.error);
  if (state.notice) tell(state.notice);
  update({ state, link: "online" });
}

/** Asks for the state for as long as the page is open. No action can hold it up. */
export async function followState() {
  for (;;) {
    const before = changes;
    /** @type {State | undefined} */
    const state = await requestJSON("GET", "state", { seconds: PATIENCE }).catch((error) => {
      update({ link: hasStatus(error, 401) ? "refused" : "offline" });
    });
    if (state && changes === before) accept(state); // the answer to a change may be newer
    await sleep(state?.training ? 150 : 400);
  }
}

/**
 * Sends a change, and takes the state that it leads to.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @returns {Promise<State>}
 */
export async function change(method, path, body) {
  const state = await requestJSON(method, path, { body });
  changes++;
  accept(state);
  return state;
}

/**
 * Runs an action after all earlier ones, so that strokes and steps keep their order.
 * @param {() => Promise<unknown>} action
 */
export function act(action) {
  if (store.link === "offline" || store.link === "refused") {
    report(store.link === "offline" ? OFFLINE_MESSAGE : REFUSED_MESSAGE);
    return Promise.resolve();
  }
  turn = turn.then(action).then(() => {}, report);
  return turn;
}

/**
 * Makes a button act once, even if it is double-clicked or its action is slow.
 * @param {HTMLButtonElement} button
 * @param {() => Promise<unknown>} action
 */
export function actOnce(button, action) {
  button.onclick = async (event) => {
    if (event.detail > 1 || button.ariaBusy === "true") return;
    button.ariaBusy = "true";
    await act(action);
    button.ariaBusy = "false";
  };
}
