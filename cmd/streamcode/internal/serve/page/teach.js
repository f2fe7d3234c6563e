// The controls for teaching: freezing, classes, undo and the saved frames.

import { ERASER, examplePath } from "./api.js";
import { button, element, fill, input, say, showImage } from "./dom.js";
import { freezeOrThaw, openExample, paint, withFrame } from "./frozen.js";
import { act, actOnce, change } from "./link.js";
import { colourOf, store, subscribe, update } from "./store.js";

const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Returns the painted classes, and then those that have only been named. */
function brushes() {
  const painted = store.state?.classes ?? [];
  const unpainted = store.named.filter((name) => !painted.some((c) => c.name === name));
  return [...painted, ...unpainted.map((name) => ({ name, pixels: 0 }))];
}

/** @param {string} name */
function choose(name) {
  const waiting = name === ERASER ? [] : store.unnamed;
  update({ chosen: name, unnamed: [] });
  waiting.forEach(paint);
}

/** @param {string} name */
async function addClass(name) {
  await change("POST", "classes", { class: name });
  input("#name").value = "";
  update({ named: [...new Set([...store.named, name])] });
  choose(name);
}

/** @param {string} name */
async function forget(name) {
  await change("POST", "forget", { class: name });
  const named = store.named.filter((other) => other !== name);
  update({ named, chosen: store.chosen === name ? undefined : store.chosen });
}

/**
 * Takes a step back or forward, and brings the frame that it changed into view.
 * @param {"undo" | "redo"} direction
 */
async function retrace(direction) {
  const { example } = await change("POST", direction);
  if (example) await openExample(example);
}

/**
 * Changes the frozen frame as a whole.
 * @param {string} action
 * @param {unknown} [body]
 */
async function changeFrame(action, body) {
  const frame = store.frozen;
  if (frame) await withFrame(frame, () => change("POST", examplePath(frame.id, `/${action}`), body));
}

function progress() {
  const saved = store.state?.examples.length ?? 0;
  if (store.unsent.length > 0 && store.link !== "online") return `${counted(store.unsent.length, "stroke")} not saved`;
  if (store.unsent.length > 0 || store.state?.training) return "learning…";
  return saved > 0 ? `${counted(saved, "frame")} saved` : "";
}

function showControls() {
  const { state, frozen } = store;
  const begun = Boolean(frozen) || brushes().length > 0;
  element("#teach").hidden = Boolean(state?.detector) && !frozen;
  element("#steps").hidden = begun;
  element("#naming").hidden = !begun;
  element("#tools").hidden = !frozen;
  element("#judging").hidden = !frozen || !state?.detector;
  element("#hint").hidden = !frozen || brushes().length > 0 || Boolean(state?.detector);
  button("#keep").hidden = element("#unsure-switch").hidden = Boolean(state?.detector);
  say("#freeze", frozen ? "Back to live" : "Freeze and teach");
  button("#freeze").disabled = !frozen && !store.live?.view;
  button("#undo").disabled = !state?.can_undo;
  button("#redo").disabled = !state?.can_redo;
  button("#erase").ariaPressed = String(store.chosen === ERASER);
  say("#learning", progress());
  element("#learning").title = `in ${state?.folder}`;
}

function showLists() {
  const nameOf = (/** @type {{name: string, pixels: number}} */ brush) => brush.name;
  fill("#brushes", "#brush-row", brushes(), nameOf, (row, { name, pixels }) => {
    element(".swatch", row).style.background = colourOf(name);
    say(".name", name, row);
    say(".note", `${compact.format(pixels)} px`, row);
    button(".brush", row).ariaPressed = String(name === store.chosen);
    button(".brush", row).onclick = () => choose(name);
    button(".remove", row).title = `Forget ${name}`;
    actOnce(button(".remove", row), () => forget(name));
  });
  fill("#examples", "#example-row", store.state?.examples ?? [], String, (row, id) => {
    showImage(element("img", row), examplePath(id, "/picture?thumbnail"));
    button("button", row).ariaPressed = String(id === store.frozen?.id);
    button("button", row).onclick = () => act(() => openExample(id));
  });
}

/** @param {KeyboardEvent} event */
function pressShortcut(event) {
  if (!(event.ctrlKey || event.metaKey) || (event.target === input("#name") && input("#name").value !== "")) return;
  const key = event.key.toLowerCase();
  if (key !== "z" && key !== "y") return;
  event.preventDefault();
  button(key === "y" || event.shiftKey ? "#redo" : "#undo").click();
}

export function startTeaching() {
  actOnce(button("#freeze"), freezeOrThaw);
  actOnce(button("#keep"), () => changeFrame("keep"));
  actOnce(button("#clear"), () => changeFrame("clear"));
  actOnce(button("#frame-fine"), () => changeFrame("review", { review: "fine" }));
  actOnce(button("#frame-defect"), () => changeFrame("review", { review: "defect" }));
  button("#undo").onclick = () => act(() => retrace("undo"));
  button("#redo").onclick = () => act(() => retrace("redo"));
  button("#erase").onclick = () => choose(ERASER);
  element("#naming").onsubmit = (event) => {
    event.preventDefault();
    const name = input("#name").value.trim();
    if (name !== "") act(() => addClass(name));
  };
  document.onkeydown = pressShortcut;
  subscribe(["state", "link", "live", "frozen", "named", "chosen", "unsent"], showControls);
  subscribe(["state", "frozen", "named", "chosen"], showLists);
}
