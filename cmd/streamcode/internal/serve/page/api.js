// Requests to the server, and the shapes of its answers.

/**
 * @typedef {object} Source
 * @property {string} id the same after a restart
 * @property {string} name
 * @property {string} state
 * @property {string} [error]
 * @property {"pass" | "fail"} [verdict]
 * @property {number} [pictures] how many files it has given
 * @property {number} passed
 * @property {number} failed
 * @property {number} dropped
 * @property {number} frames_per_second
 * @property {number} latency
 * @property {number} latency_p99
 *
 * @typedef {object} State
 * @property {Source[]} sources
 * @property {number} revision differs after every change of the paint or the models
 * @property {string} loaded
 * @property {boolean} taught
 * @property {boolean} corrects
 * @property {boolean} detector
 * @property {number} threshold
 * @property {boolean} training
 * @property {string} [error]
 * @property {string} folder
 * @property {{name: string, pixels: number}[]} classes
 * @property {Record<string, string>} colours
 * @property {string[]} examples
 * @property {boolean} can_undo
 * @property {boolean} can_redo
 * @property {{kept: number, bytes: number, newest?: string, error?: string}} defects
 * @property {string} [notice] what the request did
 * @property {string} [example] the frame that it changed
 *
 * @typedef {object} Mask
 * @property {number} width
 * @property {number} height
 * @property {number[]} runs pairs of a label and a length, row after row
 *
 * @typedef {[number, number, number, number]} Box x, y, width and height
 * @typedef {{name: string, colour: string, share: number}} Share
 *
 * @typedef {object} View A labelled frame.
 * @property {number} width
 * @property {number} height
 * @property {string} label
 * @property {number} confidence
 * @property {"pass" | "fail"} [verdict]
 * @property {string[]} colours of the mask's labels
 * @property {Mask} mask
 * @property {Mask} [heat] a detector's scores, from 0 for a quiet surface to HEAT_LEVELS at the limit
 * @property {Share[]} shares
 * @property {Box[]} unsure
 * @property {Box[]} regions
 *
 * @typedef {object} Origin Where a frame comes from.
 * @property {string} source
 * @property {string} name
 * @property {number} [picture] which of the source's files it is
 * @property {string} serial
 * @property {string} [error] why a file cannot be shown; it then has no view
 *
 * @typedef {Origin & {view?: View, jpeg?: string}} Preview
 * @typedef {View & {paint: Mask, names: string[]}} ExampleView
 * @typedef {[number, number]} Point
 * @typedef {{class: string, path: Point[], radius: number}} Stroke
 *
 * @typedef {object} Defect
 * @property {string} id
 * @property {string} source
 * @property {string} at
 * @property {number} score
 * @property {{frame: number}} [later] a frame that shows more of it than its first
 * @property {"fine" | "defect"} [review]
 */

/** The class of a stroke that erases. */
export const ERASER = "";

export const HEAT_LEVELS = 10;

export const OFFLINE_MESSAGE = "The server does not answer.";
export const REFUSED_MESSAGE = "Token refused.";

/** A request failed. Its status is 0 if no answer came. */
export class RequestError extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @type {(error: unknown, ...statuses: number[]) => boolean} */
export const hasStatus = (error, ...statuses) => error instanceof RequestError && statuses.includes(error.status);

/**
 * Sends a request, and returns the whole answer.
 * @param {string} method
 * @param {string} path
 * @param {{body?: unknown, seconds?: number}} [options]
 * @returns {Promise<Blob>}
 */
export async function request(method, path, { body, seconds = 60 } = {}) {
  let response;
  let answer;
  try {
    // The page's own address may hold a password, which fetch refuses.
    response = await fetch(new URL(`api/${path}`, location.origin + location.pathname), {
      method,
      body: body instanceof Blob ? body : JSON.stringify(body),
      headers: { "X-Requested-With": "streamcode" }, // so that a refusal opens no prompt
      signal: AbortSignal.timeout(1000 * seconds),
    });
    answer = await response.blob();
  } catch {
    throw new RequestError(OFFLINE_MESSAGE, 0);
  }
  if (response.ok) return answer;
  if (response.status === 401) throw new RequestError(REFUSED_MESSAGE, 401);
  // Anything else comes from a proxy that cannot reach the server.
  if (answer.type !== "application/json") throw new RequestError(OFFLINE_MESSAGE, 0);
  throw new RequestError(JSON.parse(await answer.text()).error, response.status);
}

/**
 * Is like request, for an answer in JSON. An empty answer gives undefined.
 * @param {Parameters<typeof request>} parameters
 */
export async function requestJSON(...parameters) {
  const text = await (await request(...parameters)).text();
  return text ? JSON.parse(text) : undefined;
}

/** @type {(id: string, rest?: string) => string} */
export const examplePath = (id, rest = "") => `examples/${encodeURIComponent(id)}${rest}`;

/** @param {string} base64 */
export function decodeBase64(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @type {(milliseconds: number) => Promise<void>} */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
