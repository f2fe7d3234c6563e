// The counts of an inspection, and the past defects with their reviews.

/** @import { Defect } from "./api.js" */
import { requestJSON } from "./api.js";
import { button, element, fill, find, say, showImage } from "./dom.js";
import { actOnce, change } from "./link.js";
import { store, subscribe } from "./store.js";

const PAGE = 20;
/** For so many milliseconds after the pointer moves over it, the list holds still. */
const HOLD = 1500;

const dialog = find("#closer", HTMLDialogElement);
const clock = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  second: "2-digit",
});

/** @type {Defect[]} */
let defects = [];
/** @type {string[]} For each page that was turned, the last defect on it. */
let turned = [];
/** What the list was fetched for. */
let fetched = "";
let heldUntil = 0;

/** @type {(defect: Defect, rest: string) => string} */
const pathOf = (defect, rest) => `defects/${encodeURIComponent(defect.id)}/${rest}`;

/** @type {(defect: Defect) => string} Keeps the browser from showing a picture that a later one has replaced. */
const versionOf = (defect) => `frame=${defect.later?.frame ?? "first"}`;

/** @param {Defect} defect */
function enlarge(defect) {
  say("h2", `${clock.format(new Date(defect.at))} · ${defect.source}`, dialog);
  showImage(element("#marked"), pathOf(defect, "marked"));
  showImage(element("#untouched"), pathOf(defect, `picture?display&${versionOf(defect)}`));
  element("#later").hidden = !defect.later;
  dialog.showModal();
}

/**
 * @param {HTMLElement} row
 * @param {Defect} defect
 */
function showDefect(row, defect) {
  showImage(element("img", row), pathOf(defect, `thumbnail?${versionOf(defect)}`));
  button(".look", row).onclick = () => enlarge(defect);
  say("time", clock.format(new Date(defect.at)), row);
  say(".score", defect.score.toFixed(2), row);
  say(".name", defect.source, row);
  for (const review of /** @type {const} */ (["fine", "defect"])) {
    const choice = button(`.${review}`, row);
    choice.ariaPressed = String(defect.review === review);
    actOnce(choice, async () => {
      await change("POST", pathOf(defect, "review"), { review });
      defect.review = review;
      showList();
    });
  }
}

function showList() {
  fill("#defects", "#defect-row", defects.slice(0, PAGE), (defect) => defect.id, showDefect);
  element("#no-defects").hidden = defects.length > 0;
  button("#newer").hidden = turned.length === 0;
  button("#older").hidden = defects.length <= PAGE;
}

async function fetchList() {
  const before = turned.at(-1) ?? "";
  const wanted = [store.state?.revision, store.state?.defects.newest, store.state?.defects.bytes, before].join();
  if (wanted === fetched || element("#inspection").hidden || Date.now() < heldUntil) return;
  fetched = wanted;
  try {
    const answer = await requestJSON("GET", `defects?limit=${PAGE + 1}&before=${encodeURIComponent(before)}`);
    if (fetched === wanted) defects = answer.defects;
    showList();
  } catch {
    fetched = ""; // the next state asks again
  }
}

/** @param {string[]} pages */
function turnTo(pages) {
  turned = pages;
  heldUntil = 0;
  element("#history").scrollTop = 0;
  fetchList();
}

function show() {
  const { state } = store;
  if (!state) return;
  /** @param {"passed" | "failed"} key */
  const total = (key) => state.sources.reduce((sum, source) => sum + source[key], 0).toLocaleString();
  element("#inspection").hidden = Boolean(store.frozen) || !state.detector;
  say("#passed", total("passed"));
  say("#failed", total("failed"));
  say("#kept", state.defects.kept.toLocaleString());
  say("#unkept", `Defects are not being kept: ${state.defects.error}`);
  element("#unkept").hidden = !state.defects.error;
  fetchList();
}

export function startDefects() {
  button("#older").onclick = () => turnTo([...turned, defects[PAGE - 1]?.id ?? ""]);
  button("#newer").onclick = () => turnTo(turned.slice(0, -1));
  element("#defects").onpointermove = () => {
    heldUntil = Date.now() + HOLD;
  };
  dialog.onclick = () => dialog.close();
  subscribe(["state", "frozen"], show);
}
