// The text box whose aspect files drive the running game.

import { find } from "./dom.js";
import { AspectFile } from "./games.js";
import { Slot } from "./storage.js";

/** How long the typing must rest before the game hears of it, in milliseconds. */
const REST = 250;

/** @typedef {{ name: string, original: string, text: string, draft: Slot }} File */

const box = find("textarea", HTMLTextAreaElement);
const picker = find("#editor select", HTMLSelectElement);
const lines = find("#lines", HTMLElement);
const verdict = find("#verdict", HTMLElement);

export class Editor {
  /** @type {import("./games.js").Mistake[]} */
  mistakes = [];
  keepsDrafts = true;
  timer = 0;

  /**
   * @param {string} name The game's.
   * @param {AspectFile[]} builtIn
   * @param {import("./games.js").Playing} game
   */
  constructor(name, builtIn, game) {
    this.game = game;
    /** @type {File[]} */
    this.files = builtIn.map((file) => {
      const draft = new Slot(`${name}/${file.name}`);
      // A text box has only line feeds, whatever the checkout had.
      const original = file.text.replaceAll("\r\n", "\n");
      return { name: file.name, original, text: this.store(() => draft.read()) ?? original, draft };
    });
    picker.append(...this.files.map((file) => new Option(file.name)));
    picker.onchange = () => this.open();
    box.oninput = () => this.typed();
    box.onscroll = () => (lines.style.marginTop = `${-box.scrollTop}px`);
    find("#reset", HTMLElement).onclick = () => {
      box.focus();
      box.select();
      // Unlike setting the value, this can be undone.
      document.execCommand("insertText", false, this.file.original);
      this.goTo(1);
    };
    this.open();
    this.apply();
  }

  get file() {
    return this.files[picker.selectedIndex];
  }

  open() {
    box.value = this.file.text;
    box.scrollTo(0, 0);
    this.markLines();
  }

  typed() {
    const file = this.file;
    file.text = box.value;
    this.store(() => file.draft.write(file.text === file.original ? null : file.text));
    this.markLines();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.apply(), REST);
  }

  /**
   * Editing goes on without the browser's storage.
   * @template T
   * @param {() => T} access
   */
  store(access) {
    try {
      return access();
    } catch {
      this.keepsDrafts = false;
    }
  }

  apply() {
    this.mistakes = this.game.editAspects(this.files.map((file) => new AspectFile(file.name, file.text)));
    this.markLines();
    const links = this.mistakes.map(({ file, line, message }) => {
      const link = document.createElement("button");
      link.textContent = link.title = `${file}:${line}: ${message}`;
      link.onclick = () => {
        if (file !== this.file.name) {
          picker.value = file;
          this.open();
        }
        this.goTo(line);
      };
      return link;
    });
    verdict.replaceChildren(
      links.length > 0 ? "The game keeps the last good version." : "Type here, and the game follows.",
      this.keepsDrafts ? "" : " The browser stores nothing, so a reload loses your edits.",
      ...links,
    );
  }

  markLines() {
    const rows = box.value.split("\n").map(() => document.createElement("div"));
    for (const { file, line, message } of this.mistakes) {
      if (file !== this.file.name) continue;
      const row = rows[Math.min(line, rows.length) - 1];
      if (row.className) continue;
      row.className = "mistaken";
      row.appendChild(document.createElement("p")).textContent = message;
    }
    lines.replaceChildren();
    for (const row of rows) lines.append(row);
  }

  /** @param {number} line From 1. */
  goTo(line) {
    const before = box.value.split("\n").slice(0, line - 1);
    const start = before.reduce((sum, text) => sum + text.length + 1, 0);
    box.focus();
    box.setSelectionRange(start, start);
    box.scrollTo(0, before.length * parseFloat(getComputedStyle(box).lineHeight) - box.clientHeight / 3);
  }
}
