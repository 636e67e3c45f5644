// Plays the game that the address names, as in `play.html?game=boids&seed=7`.

import { find } from "./dom.js";
import { Editor } from "./editor.js";
import { Prepared } from "./games.js";
import { load } from "./load.js";
import { Slot } from "./storage.js";

const GAMES = ["shooter", "colony", "boids", "life", "pong"];
const LARGEST = 2n ** 64n - 1n;
/** The games' keys that a browser would take for help, for reloading and for its address bar. */
const FUNCTION_KEYS = ["F1", "F5", "F6", "F9"];

const settings = new URLSearchParams(location.search);
const stage = find("#stage", HTMLElement);
const canvas = find("canvas", HTMLCanvasElement);
const cover = find("#cover", HTMLElement);
const message = find("#message", HTMLElement);
const progress = find("progress", HTMLProgressElement);

/** @param {string} text */
function show(text) {
  message.textContent = text;
  cover.hidden = false;
  progress.hidden = true;
}

/** @param {string} text */
function showFailure(text) {
  // The first is the cause of any others.
  if (message.className) return;
  message.className = "problem";
  show(text);
}

/**
 * @param {string} name
 * @param {bigint} least
 * @param {bigint} most
 */
function wholeNumber(name, least, most) {
  const text = settings.get(name);
  if (text === null) return undefined;
  if (/^\d+$/.test(text) && least <= BigInt(text) && BigInt(text) <= most) return BigInt(text);
  throw new Error(`In the address, "${name}" must be a whole number from ${least} to ${most}.`);
}

function hasWebGl() {
  const trial = document.createElement("canvas");
  return Boolean(trial.getContext("webgl2") ?? trial.getContext("webgl"));
}

function connectKeys() {
  /** @param {KeyboardEvent} event */
  const keep = (event) => {
    const isPlaying = !(event.target instanceof Element && event.target.closest("#editor"));
    if (isPlaying && FUNCTION_KEYS.includes(event.key) && !event.ctrlKey) event.preventDefault();
  };
  addEventListener("keydown", keep, { capture: true });

  for (const button of document.querySelectorAll("button")) {
    const key = button.dataset.key;
    if (!key) continue;
    /** @param {string} type */
    const send = (type) => canvas.dispatchEvent(new KeyboardEvent(type, { key, code: key }));
    const press = () => {
      canvas.focus();
      send("keydown");
    };
    button.onpointerdown = (event) => {
      button.setPointerCapture(event.pointerId);
      press();
    };
    button.onlostpointercapture = () => send("keyup");
    // The canvas keeps the focus.
    button.onmousedown = (event) => event.preventDefault();
    button.onclick = (event) => {
      const isFromKeyboard = event.detail === 0;
      if (!isFromKeyboard) return;
      press();
      send("keyup");
    };
  }
  find("#buttons", HTMLElement).hidden = false;
}

function offerEditor() {
  const [toggle, editor] = [find("#toggle", HTMLElement), find("#editor", HTMLElement)];
  /** @param {boolean} isOpen */
  const set = (isOpen) => {
    editor.hidden = !isOpen;
    toggle.ariaPressed = String(isOpen);
  };
  toggle.hidden = false;
  toggle.onclick = () => {
    set(Boolean(editor.hidden));
    canvas.focus();
  };
  set(Math.max(stage.clientWidth, stage.clientHeight) >= 700);
}

async function start() {
  const name = settings.get("game") ?? "";
  if (!GAMES.includes(name)) throw new Error(`In the address, "game" must be one of ${GAMES.join(", ")}.`);
  document.title = find("h1", HTMLElement).textContent = name[0].toUpperCase() + name.slice(1);
  const seed = wholeNumber("seed", 0n, LARGEST) ?? 1n;
  const count = wholeNumber("count", 1n, 100_000n);
  const ticks = wholeNumber("ticks", 0n, LARGEST);
  if (ticks === undefined && !hasWebGl()) {
    throw new Error(
      "The games need WebGL, which is off or missing. Switch on graphics acceleration in the browser's settings, or try another browser.",
    );
  }

  await load((received, total) => {
    message.textContent = `Loading, ${(received / 1e6).toFixed(1)} MB so far`;
    if (total > 0) progress.value = received / total;
  });
  const prepared = new Prepared(name, seed, count === undefined ? count : Number(count));

  if (ticks !== undefined) {
    show(`Running ${ticks} ticks`);
    // Lets that be painted.
    await new Promise((resolve) => setTimeout(resolve, 50));
    const began = performance.now();
    const lines = prepared.runHeadless(ticks);
    return show(`${lines}\nThat took ${Math.round(performance.now() - began)} ms.`);
  }

  const files = prepared.aspectFiles();
  if (files.length > 0) offerEditor();
  const game = await prepared.play(canvas, settings.has("autopilot"), new Slot(`${name}.quicksave`), {
    showFailure: (/** @type {string} */ cause) => showFailure(`The game has stopped: ${cause}\nReload to start again.`),
  });
  cover.hidden = !message.className;
  connectKeys();
  canvas.focus();
  // For the browser's console.
  Object.assign(globalThis, { game });
  if (files.length > 0) new Editor(name, files, game);
}

addEventListener("error", (event) => showFailure(`The game has crashed: ${event.message}\nReload to start again.`));
canvas.addEventListener("webglcontextlost", () => showFailure("The browser took WebGL away. Reload to start again."));
start().catch((error) => showFailure(error instanceof Error ? error.message : String(error)));
