// The server's API, and the shapes of its answers.

/**
 * @typedef {object} Source
 * @property {string} name
 * @property {string} state
 * @property {string} [error]
 * @property {number} dropped
 * @property {number} frames_per_second
 * @property {number} latency
 * @property {number} latency_p99
 *
 * @typedef {object} State
 * @property {Source[]} sources
 * @property {string[]} palette
 * @property {string} loaded
 * @property {boolean} taught
 * @property {number} threshold
 * @property {boolean} training
 * @property {string} [error]
 * @property {string} folder
 * @property {{name: string, blocks: number}[]} classes
 * @property {string[]} examples
 * @property {boolean} can_undo
 *
 * @typedef {object} View A labelled frame.
 * @property {number} width
 * @property {number} height
 * @property {number} block
 * @property {string[]} classes
 * @property {string} label
 * @property {number} confidence
 * @property {number[]} labels an index into classes for each block, or one of the two below
 * @property {number[]} unsure
 * @property {[number, number, number, number][]} regions
 *
 * @typedef {View & {serial: number, jpeg: string}} LiveView
 * @typedef {View & {painted: string[]}} ExampleView
 * @typedef {{class: string, blocks: number[]}} Stroke
 */

export const UNKNOWN = -1;
export const EMPTY = -2;

/**
 * Sends a request, and throws the server's message if it is refused.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 */
export async function request(method, path, body) {
  // The page's own address may hold a password, which fetch refuses.
  const url = new URL(`api/${path}`, location.origin + location.pathname);
  const response = await fetch(url, { method, body: JSON.stringify(body) });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/** @returns {Promise<State>} */
export async function getState() {
  return (await request("GET", "state")).json();
}

/**
 * Waits a moment for a frame after the one that was seen.
 * @param {number} source
 * @param {number} seen
 * @returns {Promise<{view: LiveView, picture: ImageBitmap} | undefined>}
 */
export async function nextFrame(source, seen) {
  const response = await request("GET", `sources/${source}/view?seen=${seen}`);
  if (response.status === 204) return undefined;
  /** @type {LiveView} */
  const view = await response.json();
  const text = atob(view.jpeg);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return { view, picture: await createImageBitmap(new Blob([bytes])) };
}

/**
 * @param {string} id
 * @param {string} [rest]
 */
export function examplePath(id, rest = "") {
  return `examples/${encodeURIComponent(id)}${rest}`;
}

/**
 * @param {string} id
 * @returns {Promise<ExampleView>}
 */
export async function getExample(id) {
  return (await request("GET", examplePath(id))).json();
}

/** @param {string} id */
export async function getPicture(id) {
  return createImageBitmap(await (await request("GET", examplePath(id, "/picture"))).blob());
}
