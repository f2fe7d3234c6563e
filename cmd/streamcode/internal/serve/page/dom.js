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
 * Gives a list a row for each item. Rows are reused, so focus and clicks survive.
 * @template T
 * @param {string} list
 * @param {string} template
 * @param {T[]} items
 * @param {(row: Element, item: T) => void} update
 */
export function fill(list, template, items, update) {
  const parent = element(list);
  while (parent.children.length > items.length) parent.lastElementChild?.remove();
  items.forEach((item, i) => {
    const blank = element("li", find(template, HTMLTemplateElement).content);
    update(parent.children[i] ?? parent.appendChild(document.importNode(blank, true)), item);
  });
}

let toastTimer = 0;

/** @param {unknown} error */
export function report(error) {
  const toast = element("#toast");
  const text = error instanceof Error ? error.message : String(error);
  toast.textContent = text.charAt(0).toUpperCase() + text.slice(1);
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.toggleAttribute("hidden", true), 6000);
}
