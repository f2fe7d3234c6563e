// The words over the picture: PASS or FAIL, the label, or why there is no picture to trust.

import { OFFLINE_MESSAGE, REFUSED_MESSAGE } from "./api.js";
import { button, capitalise, element, say } from "./dom.js";
import { currentSource, store, subscribe } from "./store.js";

/** Returns why the live picture does not show the present, or "" if it does. */
export function trouble() {
  if (store.link === "refused") return `${REFUSED_MESSAGE} The server now has another one.`;
  if (store.link === "offline") return `${OFFLINE_MESSAGE} Trying again…`;
  if (store.state?.sources.length === 0) return "Waiting for a picture, such as one posted to /api/label…";
  const source = currentSource();
  const error = store.live?.origin.error ?? (source?.pictures ? undefined : source?.error);
  if (error) return capitalise(error);
  return store.live && source?.state !== "waiting" ? "" : "Waiting for the first frame…";
}

/** Returns the badge's text and style. */
function badge() {
  const view = store.live?.view;
  if (store.frozen) {
    const previewsOther = !store.state?.taught && store.state?.classes.length;
    return { text: previewsOther ? "Frozen · labels of the taught model, which is not in use" : "Frozen", tone: "" };
  }
  if (!view || trouble()) return { text: "", tone: "" };
  if (!view.verdict) return { text: `${view.label} · ${Math.round(100 * view.confidence)}% sure`, tone: "" };
  // A live source holds a failure for a moment, so that one in a single frame can be seen.
  const source = currentSource();
  const verdict = source?.state === "live" && source.verdict === "fail" ? "fail" : view.verdict;
  return { text: verdict.toUpperCase(), tone: verdict };
}

function show() {
  const cause = trouble();
  const { text, tone } = badge();
  say("#verdict", text);
  element("#verdict").hidden = text === "";
  element("#stage").dataset.verdict = tone;
  say("#trouble p", cause);
  element("#trouble").hidden = cause === "" || Boolean(store.frozen);
  button("#sign-in").hidden = store.link !== "refused";
  element("#inset").classList.toggle("stale", cause !== "");
  say("#inset figcaption", cause ? "No picture" : "Live");
}

export function startVerdict() {
  button("#sign-in").onclick = () => location.reload();
  subscribe(["link", "state", "live", "frozen"], show);
}
