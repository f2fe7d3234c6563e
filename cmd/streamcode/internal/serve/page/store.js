// What the page knows. Modules change it with update, and show it through subscribe.

/** @import { ExampleView, Origin, State, Stroke, View } from "./api.js" */

/**
 * @typedef {object} Frozen A frame that is being painted.
 * @property {string} id
 * @property {ExampleView} view
 * @property {ImageBitmap} picture
 * @property {Blob} file for a server that has lost the frame
 *
 * @typedef {object} Store
 * @property {"connecting" | "online" | "offline" | "refused"} link
 * @property {State} [state] the server's latest
 * @property {string} [source] the ID of the one on view
 * @property {number} [picture] which of its files; the latest good one if unset
 * @property {{origin: Origin, view?: View, picture?: ImageBitmap}} [live]
 * @property {Frozen} [frozen]
 * @property {{frame: Frozen, stroke: Stroke}[]} unsent strokes that the server has yet to save
 * @property {Omit<Stroke, "class">[]} unnamed strokes that wait for a class
 * @property {string[]} named classes that were named here, painted or not
 * @property {string} [chosen] the class that the brush paints
 */

/** @type {Store} */
const values = { link: "connecting", unsent: [], unnamed: [], named: [] };

/** @type {Readonly<Store>} */
export const store = values;

/** @type {{keys: (keyof Store)[], listener: () => void}[]} */
const subscriptions = [];

/** @param {Partial<Store>} changes */
export function update(changes) {
  Object.assign(values, changes);
  for (const { keys, listener } of subscriptions) {
    if (keys.some((key) => key in changes)) listener();
  }
}

/**
 * Calls a listener now, and after each update of one of the keys.
 * @param {(keyof Store)[]} keys
 * @param {() => void} listener
 */
export function subscribe(keys, listener) {
  subscriptions.push({ keys, listener });
  listener();
}

/** Returns the status of the source on view. */
export const currentSource = () => store.state?.sources.find(({ id }) => id === store.source);

/** @param {string} name of a class that is painted or named */
export function colourOf(name) {
  const colours = store.state?.colours ?? {};
  return (Object.hasOwn(colours, name) && colours[name]) || "#ffffff";
}
