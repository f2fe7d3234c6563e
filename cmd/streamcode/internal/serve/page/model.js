// The model in use, and its threshold.

/** @import { State } from "./api.js" */
import { request } from "./api.js";
import { button, input, say } from "./dom.js";
import { act, actOnce, change } from "./link.js";
import { store, subscribe } from "./store.js";

const slider = input("#threshold");
let sliding = false;

/** @param {State} state */
function explain({ loaded, taught, corrects, classes }) {
  const name = loaded || "the built-in model";
  const knows = corrects ? `is ${name} with your corrections` : "knows only what you painted";
  if (taught) return `This model ${knows}.`;
  if (classes.length > 0) return `The line runs on ${name} until you press Taught, which ${knows}.`;
  return `Painting starts a new model, and leaves ${name} as it is.`;
}

function show() {
  const { state } = store;
  if (!state) return;
  say("#use-loaded", state.loaded || "Built in");
  button("#use-loaded").ariaPressed = String(!state.taught);
  button("#use-taught").ariaPressed = String(state.taught);
  button("#use-taught").disabled = state.classes.length === 0;
  button("#save").disabled = state.training;
  say("#about", explain(state));
  say("#threshold-name", state.detector ? "Fail above" : "Unknown above");
  if (!sliding) slider.valueAsNumber = Math.log2(state.threshold);
  const threshold = sliding ? 2 ** slider.valueAsNumber : state.threshold;
  say("#threshold-value", threshold > 1e6 ? "never" : threshold.toFixed(2));
}

async function save() {
  const href = URL.createObjectURL(await request("GET", "model"));
  Object.assign(document.createElement("a"), { href, download: "streamcode.model" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function startModel() {
  actOnce(button("#use-loaded"), () => change("PUT", "model", { taught: false }));
  actOnce(button("#use-taught"), () => change("PUT", "model", { taught: true }));
  actOnce(button("#measure"), () => change("POST", "threshold/measure", { picture: store.picture }));
  actOnce(button("#save"), save);
  slider.oninput = () => {
    sliding = true;
    show();
  };
  slider.onchange = async () => {
    const threshold = 2 ** slider.valueAsNumber;
    await act(() => change("PUT", "threshold", { threshold }));
    sliding = false;
    show();
  };
  subscribe(["state"], show);
}
