// Typed access to the page. Names from users only ever become textContent.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [parent]
 * @returns {T}
 */
export function find(selector, type, parent = document) {
  const element = parent.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page lacks ${selector}`);
  return element;
}

/** @type {(selector: string, parent?: ParentNode) => HTMLElement} */
export const element = (selector, parent) => find(selector, HTMLElement, parent);
/** @type {(selector: string, parent?: ParentNode) => HTMLButtonElement} */
export const button = (selector, parent) => find(selector, HTMLButtonElement, parent);
/** @type {(selector: string) => HTMLInputElement} */
export const input = (selector) => find(selector, HTMLInputElement);
/** @type {(selector: string) => HTMLCanvasElement} */
export const canvas = (selector) => find(selector, HTMLCanvasElement);

/**
 * Sets an element's text if it differs, so that screen readers hear only of changes.
 * @param {string} selector
 * @param {string} text
 * @param {ParentNode} [parent]
 */
export function say(selector, text, parent) {
  const target = element(selector, parent);
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Points an image at a path of the API, unless it shows that already.
 * @param {HTMLElement} image
 * @param {string} path
 */
export function showImage(image, path) {
  if (image.getAttribute("src") !== `api/${path}`) image.setAttribute("src", `api/${path}`);
}

/**
 * Gives a list a row for each item. An item keeps its row, so that a click never passes to another.
 * @template T
 * @param {string} list
 * @param {string} template
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 * @param {(row: HTMLElement, item: T) => void} show
 */
export function fill(list, template, items, keyOf, show) {
  const parent = element(list);
  const keys = new Set(items.map(keyOf));
  /** @type {Map<string, HTMLElement>} */
  const rows = new Map();
  for (const row of parent.querySelectorAll("li")) {
    const key = row.dataset.key ?? "";
    if (keys.has(key)) rows.set(key, row);
    else row.remove();
  }
  const blank = element("li", find(template, HTMLTemplateElement).content);
  items.forEach((item, i) => {
    const row = rows.get(keyOf(item)) ?? document.importNode(blank, true);
    row.dataset.key = keyOf(item);
    if (parent.children[i] !== row) parent.insertBefore(row, parent.children[i] ?? null);
    show(row, item);
  });
}

/**
 * Sizes a canvas, and returns its context, cleared.
 * @param {HTMLCanvasElement} canvas
 * @param {number} [width] by default, its pixels on the screen
 * @param {number} [height]
 */
export function prepare(
  canvas,
  width = Math.ceil(canvas.clientWidth * devicePixelRatio),
  height = Math.ceil(canvas.clientHeight * devicePixelRatio),
) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  context.reset();
  return context;
}

/** @type {(text: string) => string} */
export const capitalise = (text) => text.charAt(0).toUpperCase() + text.slice(1);

let toastTimer = 0;

/**
 * Shows a message for a few seconds.
 * @param {string} text
 * @param {boolean} [isError]
 */
export function tell(text, isError = false) {
  const toast = element("#toast");
  toast.textContent = capitalise(text);
  toast.classList.toggle("bad", isError);
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.toggleAttribute("hidden", true), 6000);
}

/** @type {(error: unknown) => void} */
export const report = (error) => tell(error instanceof Error ? error.message : String(error), true);
