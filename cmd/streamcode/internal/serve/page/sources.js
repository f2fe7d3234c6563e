// Every source with its health, and the choice of one of them or of its files.

/** @import { Source } from "./api.js" */
import { button, element, fill, input, say } from "./dom.js";
import { currentSource, store, subscribe, update } from "./store.js";

/**
 * Chooses what to watch, and keeps that in the address, where it outlasts a reload.
 * @param {string | undefined} source
 * @param {number} [picture]
 */
function watch(source, picture) {
  const choice = new URLSearchParams(source === undefined ? {} : { source });
  if (picture !== undefined) choice.set("picture", String(picture + 1));
  location.replace(`#${choice}`);
  update({ source, picture, live: source === store.source ? store.live : undefined });
}

/** Shows what the address asks for, or the first source if the server does not have that. */
function checkChoice() {
  if (!store.state) return;
  const wanted = new URLSearchParams(location.hash.slice(1));
  const chosen = store.state.sources.find(({ id }) => id === wanted.get("source"));
  const source = (chosen ?? store.state.sources[0])?.id;
  if (source !== store.source) return update({ source, picture: undefined, live: undefined });

  const number = Number(wanted.get("picture"));
  const exists = Number.isInteger(number) && number >= 1 && number <= (chosen?.pictures ?? 0);
  const picture = exists ? number - 1 : undefined;
  if (picture !== store.picture) update({ picture });
}

/** @param {Source} source */
function healthOf(source) {
  if (store.link !== "online") return { text: "offline", tone: "bad" };
  if (source.pictures) return { text: "file", tone: "" }; // each of which has its own error
  if (source.error) return { text: source.state, tone: "bad" };
  return { text: source.state, tone: source.state === "live" ? "good" : "" };
}

function showSources() {
  const keyOf = (/** @type {Source} */ source) => source.id;
  fill("#sources", "#source-row", store.state?.sources ?? [], keyOf, (row, source) => {
    const { text, tone } = healthOf(source);
    say(".name", source.id, row);
    say(".status", text, row);
    element(".status", row).dataset.tone = tone;
    element(".failing", row).hidden = tone === "bad" || source.verdict !== "fail";
    button("button", row).title = source.error ?? source.name;
    button("button", row).ariaPressed = String(source.id === store.source);
    button("button", row).onclick = () => watch(source.id);
  });
}

function showFigures() {
  const source = store.link === "online" ? currentSource() : undefined;
  const health = source ? healthOf(source) : { text: "waiting", tone: "" };
  const linkText = { connecting: "connecting", offline: "offline", refused: "token refused", online: health.text };
  say("#status", linkText[store.link]);
  element("#status").dataset.tone = store.link === "offline" || store.link === "refused" ? "bad" : health.tone;

  element("#figures").hidden = source?.state === "file" && !source.frames_per_second;
  const isLive = source?.state === "live";
  say("#rate", source?.frames_per_second ? source.frames_per_second.toFixed(1) : "–");
  say("#latency", isLive ? `${Math.round(1000 * source.latency)} ms` : "–");
  say("#latency99", isLive ? `${Math.round(1000 * source.latency_p99)} ms` : "–");
  say("#dropped", isLive ? source.dropped.toLocaleString() : "–");
}

const number = input("#number");
const numPictures = () => currentSource()?.pictures ?? 0;
const shownPicture = () => store.picture ?? store.live?.origin.picture ?? 0;

function showPager() {
  element("#pager").hidden = numPictures() === 0 || Boolean(store.frozen);
  if (document.activeElement !== number) number.valueAsNumber = shownPicture() + 1;
  number.max = String(numPictures());
  say("#total", `of ${numPictures().toLocaleString()}`);
  say("#file", store.live?.origin.name ?? "");
  button("#previous").disabled = shownPicture() <= 0;
  button("#next").disabled = shownPicture() >= numPictures() - 1;
}

/** @param {number} picture */
function turnTo(picture) {
  if (Number.isInteger(picture)) watch(store.source, Math.min(Math.max(picture, 0), numPictures() - 1));
}

export function startSources() {
  button("#previous").onclick = () => turnTo(shownPicture() - 1);
  button("#next").onclick = () => turnTo(shownPicture() + 1);
  number.onchange = () => turnTo(number.valueAsNumber - 1);
  subscribe(["state", "source"], checkChoice);
  subscribe(["state", "link", "source"], showSources);
  subscribe(["state", "link", "source"], showFigures);
  subscribe(["state", "live", "picture", "frozen"], showPager);
}
