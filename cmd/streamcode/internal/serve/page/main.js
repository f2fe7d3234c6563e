// The page's state, how it is shown, and what the controls do to it.

/** @import { ExampleView, LiveView, State, Stroke } from "./api.js" */
import { examplePath, getExample, getPicture, getState, nextFrame, request } from "./api.js";
import { Brush } from "./brush.js";
import { button, canvas, element, fill, find, input, report, say } from "./dom.js";
import { drawFrame, UNKNOWN_COLOUR } from "./draw.js";
import { addShares, clearShares, STEP } from "./shares.js";

const ERASER = "";
const sources = find("#sources", HTMLSelectElement);

/** @type {State} */
let state = await getState();
let connected = true;
/** @type {{view: LiveView, picture: ImageBitmap} | undefined} */
let live;
/** @type {{id: string, view: ExampleView, picture: ImageBitmap} | undefined} */
let frozen;
/** @type {Stroke[]} Painted on the frozen frame, and on their way to the server. */
let unsent = [];
/** @type {string[]} Classes that were named here, painted or not. */
let named = [];
/** @type {string | undefined} The class that the brush paints. */
let chosen = state.classes[0]?.name;
let sliding = false;

const brush = new Brush(canvas("#picture"), {
  view: () => frozen?.view,
  size: () => input("#size").valueAsNumber,
  moved: drawStage,
  lifted(blocks) {
    const known = chosen === ERASER || brushes().some(({ name }) => name === chosen);
    if (known) return paint([{ class: chosen ?? ERASER, blocks }]);
    report(brushes().length > 0 ? "Choose a class first." : "Name a class first.");
    input("#name").focus();
  },
});

// Showing

function brushes() {
  const unpainted = named.filter((name) => !state.classes.some((c) => c.name === name));
  return [...state.classes, ...unpainted.map((name) => ({ name, blocks: 0 }))].map((c, i) => ({
    ...c,
    colour: state.palette[i] ?? UNKNOWN_COLOUR,
  }));
}

function layers() {
  return { palette: state.palette, overlay: input("#overlay").checked, unsure: input("#unsure").checked };
}

function drawLive() {
  if (!live) return;
  drawFrame(canvas(frozen ? "#live" : "#picture"), live, layers());
  if (!frozen) say("#verdict", `${live.view.label} · ${Math.round(100 * live.view.confidence)}% sure`);
}

function drawStage() {
  if (!frozen) return;
  const painted = [...frozen.view.painted];
  for (const stroke of [...unsent, { class: chosen ?? ERASER, blocks: brush.stroke }]) {
    for (const block of stroke.blocks) painted[block] = stroke.class;
  }
  const colours = new Map(brushes().map(({ name, colour }) => [name, colour]));
  const paint = painted.map((name) => colours.get(name));
  drawFrame(canvas("#picture"), frozen, { ...layers(), paint, cursor: brush.cursor });
  say("#verdict", "Frozen");
}

function showSource() {
  sources.length = state.sources.length;
  state.sources.forEach(({ name }, i) => {
    if (sources.options[i]?.textContent !== name) say(`option:nth-child(${i + 1})`, name, sources);
  });
  const source = connected ? state.sources[sources.selectedIndex] : undefined;
  const isLive = source?.state === "live";
  const trouble = connected ? source?.error : "The server does not answer. Trying again…";
  say("#status", connected ? (source?.state ?? "waiting") : "offline");
  element("#status").className = `status ${trouble ? "bad" : source?.state}`;
  say("#rate", source?.frames_per_second ? source.frames_per_second.toFixed(1) : "–");
  say("#latency", isLive ? `${Math.round(1000 * source.latency)} ms` : "–");
  say("#latency99", isLive ? `${Math.round(1000 * source.latency_p99)} ms` : "–");
  say("#dropped", source?.dropped.toLocaleString() ?? "–");
  say("#trouble", trouble ?? "Waiting for the first frame…");
  element("#trouble").hidden = Boolean(frozen || (live && !trouble));
  element("#verdict").hidden = !element("#trouble").hidden;
  element("#inset").hidden = !frozen; // it stays through an outage, or the brushes would jump under the pointer
  element("#inset").classList.toggle("stale", Boolean(trouble));
  say("#inset figcaption", trouble ? "No picture" : "Live");
}

function showTeaching() {
  element("#stage").classList.toggle("frozen", Boolean(frozen));
  element("#tools").hidden = !frozen;
  const begun = Boolean(frozen) || brushes().length > 0;
  element("#steps").hidden = begun;
  element("#naming").hidden = !begun;
  element("#hint").hidden = !frozen || state.classes.length > 0;
  say("#freeze", frozen ? "Back to live" : "Freeze and teach");
  button("#freeze").disabled = !frozen && !live;
  button("#undo").disabled = !state.can_undo;
  button("#erase").ariaPressed = String(chosen === ERASER);
  say("#size-value", `${input("#size").value}×${input("#size").value}`);
  const count = state.examples.length;
  say("#learning", state.training ? "learning…" : count ? `${count} ${count > 1 ? "frames" : "frame"} saved` : "");
  element("#learning").title = `in ${state.folder}`;
  fill("#brushes", "#brush-row", brushes(), (row, { name, blocks, colour }) => {
    element(".swatch", row).style.background = colour;
    say(".name", name, row);
    say(".note", `${blocks} ${blocks === 1 ? "block" : "blocks"}`, row);
    button(".brush", row).ariaPressed = String(name === chosen);
    button(".brush", row).onclick = () => choose(name);
    button(".remove", row).title = `Forget ${name}`;
    button(".remove", row).onclick = () => forget(name);
  });
  fill("#examples", "#example-row", state.examples, (row, id) => {
    const [image, path] = [element("img", row), `api/${examplePath(id, "/picture?thumbnail")}`];
    if (image.getAttribute("src") !== path) image.setAttribute("src", path);
    button("button", row).ariaPressed = String(id === frozen?.id);
    button("button", row).onclick = () => act(() => open(id));
  });
}

function showModel() {
  const loaded = state.loaded || "the built-in model";
  say("#use-loaded", state.loaded || "Built in");
  button("#use-loaded").ariaPressed = String(!state.taught);
  button("#use-taught").ariaPressed = String(state.taught);
  button("#use-taught").disabled = state.classes.length === 0;
  button("#save").disabled = state.training;
  say(
    "#about",
    state.taught
      ? `This model knows only what you painted. You can switch back to ${loaded}.`
      : `Painting starts a new model that knows only what you paint, and leaves ${loaded} as it is.`,
  );
  if (!sliding) input("#threshold").valueAsNumber = Math.log2(state.threshold);
  const threshold = sliding ? 2 ** input("#threshold").valueAsNumber : state.threshold;
  say("#threshold-value", threshold > 1e6 ? "never" : threshold.toFixed(2));
}

function show() {
  showSource();
  showTeaching();
  showModel();
}

function redraw() {
  show();
  drawStage();
  drawLive();
}

// Acting

let turn = Promise.resolve();

/**
 * Runs an action after all earlier ones, so that strokes and answers keep their order.
 * @param {() => Promise<unknown>} action
 */
function act(action) {
  turn = turn.then(action).then(show, (error) => {
    report(error);
    redraw();
  });
  return turn;
}

/**
 * Takes a new state, and labels the frozen frame again if the model or the paint may have changed.
 * @param {State} next
 * @param {boolean} edited
 */
async function update(next, edited) {
  const [before, after] = [state, next].map((s) => JSON.stringify({ ...s, sources: [] }));
  if (next.error && next.error !== state.error) report(next.error);
  state = next;
  if (frozen && (edited || before !== after)) {
    frozen.view = await getExample(frozen.id);
    drawStage();
  }
}

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 */
async function change(method, path, body) {
  await update(await (await request(method, path, body)).json(), true);
}

/** @param {string} id */
async function open(id) {
  const [view, picture] = await Promise.all([getExample(id), getPicture(id)]);
  frozen?.picture.close();
  frozen = { id, view, picture };
  redraw();
}

/** @param {Stroke[]} strokes */
function paint(strokes) {
  const id = frozen?.id;
  if (!id) return;
  unsent.push(...strokes);
  act(() =>
    change("POST", examplePath(id, "/paint"), strokes).finally(() => {
      unsent = unsent.slice(strokes.length);
    }),
  );
}

/** @param {string} name */
function choose(name) {
  chosen = name;
  show();
}

/** @param {string} name */
function forget(name) {
  named = named.filter((other) => other !== name);
  act(() => change("POST", "forget", { class: name }));
}

button("#freeze").onclick = () =>
  act(async () => {
    if (!frozen) return open((await (await request("POST", `sources/${sources.selectedIndex}/freeze`)).json()).id);
    frozen.picture.close();
    frozen = undefined;
    redraw();
  });

element("#naming").onsubmit = (event) => {
  event.preventDefault();
  const name = input("#name").value.trim();
  if (name === "") return;
  if (name.toLowerCase() === "unknown") return report("“unknown” is the label for what was not taught.");
  named = [...new Set([...named, name])];
  input("#name").value = "";
  choose(name);
};

button("#keep").onclick = () => {
  if (!frozen) return;
  const { classes, labels, painted } = frozen.view;
  const free = [...labels.keys()].filter((i) => !painted[i]);
  const strokes = classes.map((name, label) => ({ class: name, blocks: free.filter((i) => labels[i] === label) }));
  paint(strokes.filter(({ blocks }) => blocks.length > 0));
};
button("#clear").onclick = () => paint([{ class: ERASER, blocks: [...(frozen?.view.labels.keys() ?? [])] }]);
button("#erase").onclick = () => choose(ERASER);
button("#undo").onclick = () => act(() => change("POST", "undo"));
button("#use-loaded").onclick = () => act(() => change("PUT", "model", { taught: false }));
button("#use-taught").onclick = () => act(() => change("PUT", "model", { taught: true }));

input("#threshold").oninput = () => {
  sliding = true;
  show();
};
input("#threshold").onchange = () => {
  const threshold = 2 ** input("#threshold").valueAsNumber;
  act(() =>
    change("PUT", "threshold", { threshold }).finally(() => {
      sliding = false;
    }),
  );
};

button("#measure").onclick = async () => {
  const { textContent } = button("#measure");
  Object.assign(button("#measure"), { disabled: true, textContent: "Watching…" });
  await act(() => change("POST", "threshold/measure", {}));
  Object.assign(button("#measure"), { disabled: false, textContent });
};

button("#save").onclick = () =>
  act(async () => {
    const href = URL.createObjectURL(await (await request("GET", "model")).blob());
    Object.assign(document.createElement("a"), { href, download: "streamcode.model" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });

sources.onchange = () => {
  live = undefined;
  if (!frozen) canvas("#picture").getContext("2d")?.reset();
  clearShares();
  show();
};
input("#size").oninput = show;
input("#overlay").onchange = input("#unsure").onchange = window.onresize = redraw;
document.onkeydown = (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "z" && event.target !== input("#name")) button("#undo").click();
};

// Following the server

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function followState() {
  for (;;) {
    await act(async () => {
      const next = await getState().catch(() => undefined);
      connected = next !== undefined;
      if (next) await update(next, false);
    });
    await sleep(state.training ? 100 : 500);
  }
}

async function followFrames() {
  for (;;) {
    await new Promise(requestAnimationFrame); // a hidden tab asks for nothing
    const source = sources.selectedIndex;
    const frame = source < 0 ? null : await nextFrame(source, live?.view.serial ?? 0).catch(() => null);
    if (frame === null) await sleep(300);
    if (frame && source === sources.selectedIndex) {
      const first = !live;
      live?.picture.close();
      live = frame;
      if (first) show();
      drawLive();
    }
  }
}

setInterval(() => {
  if (document.hidden) return clearShares(); // no frames came, so there is nothing true to draw
  addShares(connected && !state.sources[sources.selectedIndex]?.error ? live?.view : undefined, state.palette);
}, STEP);
show();
followState();
followFrames();
