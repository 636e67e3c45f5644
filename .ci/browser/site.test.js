import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { SITE, TARGET, colors, newPage, play, screenshot, shows, tickOf } from "./site.js";

/** For each game: a key, a text that only then appears, and the length of a headless run. */
const GAMES = {
  shooter: ["Space", "WAVE 1", 3600],
  colony: ["Enter", "Day 1/5", 7200],
  boids: ["p", "PAUSED", 300],
  life: ["c", "ALIVE 0", 300],
  pong: ["1", "COMPUTER", 3600],
};

const native = (...words) => execFileSync(join(TARGET, "release/ecs-examples"), words, { encoding: "utf8" });

test("the whole site is under 5 MB", (t) => {
  const bytes = readdirSync(SITE).reduce((sum, name) => sum + statSync(join(SITE, name)).size, 0);
  t.diagnostic(`${bytes} bytes`);
  assert.ok(bytes < 5_000_000);
});

test("the list leads to each game", async (t) => {
  const page = await newPage(t);
  await page.goto("index.html");
  await screenshot(page, "list");
  const links = await page.locator("nav a").evaluateAll((all) => all.map((it) => it.getAttribute("href")));
  assert.deepEqual(links, Object.keys(GAMES).map((name) => `play.html?game=${name}`));
});

for (const [name, [key, answer, ticks]] of Object.entries(GAMES)) {
  test(`${name} draws and takes keys`, async (t) => {
    const page = await newPage(t);
    await play(page, `game=${name}`);
    assert.ok(Object.keys(await colors(page)).length > 50, "the canvas is blank");
    assert.ok(!(await page.evaluate(() => game.texts().join())).includes(answer));
    await screenshot(page, `${name}-start`);
    await page.keyboard.press(key);
    await shows(page, answer);
    await screenshot(page, name);
  });

  test(`${name} gives the native checksum`, async (t) => {
    const page = await newPage(t);
    await page.goto(`play.html?game=${name}&seed=7&ticks=${ticks}`);
    const shown = await page.getByText("checksum=").textContent();
    assert.equal(shown.split("That took")[0], native(name, "--seed", "7", "--ticks", `${ticks}`));
  });
}

test("a quick-save survives a reload, and the game rewinds", async (t) => {
  const page = await newPage(t);
  await play(page, "game=life");
  await page.keyboard.press("F9");
  await shows(page, "Nothing is saved yet");
  await page.waitForFunction(() => game.tick() > 60n);
  await page.keyboard.press("p");
  await shows(page, "PAUSED");
  const saved = await page.evaluate(() => game.texts()[0]);
  await page.keyboard.press("F5");
  await shows(page, "Saved to");

  await play(page, "game=life&seed=2");
  await page.keyboard.press("p");
  await shows(page, "PAUSED");
  await page.getByText("Rewind").hover();
  await page.mouse.down();
  await shows(page, "No further back");
  await page.mouse.up();
  assert.equal(await tickOf(page), 0);

  await page.getByText("Load", { exact: true }).click();
  await shows(page, saved);
});

test("full storage and a damaged save are reported, and the game goes on", async (t) => {
  const page = await newPage(t);
  await play(page, "game=pong");
  await page.evaluate(() => {
    localStorage.setItem("ecs/pong.quicksave", "rubbish");
    Storage.prototype.setItem = () => {
      throw new DOMException("it is full", "QuotaExceededError");
    };
  });
  await page.keyboard.press("F5");
  await shows(page, "cannot save: QuotaExceededError");
  await page.keyboard.press("F9");
  await shows(page, "cannot load the save");
  await page.keyboard.press("1");
  await shows(page, "COMPUTER");
});

test("the inspector opens, and times systems", async (t) => {
  const page = await newPage(t, { width: 1400, height: 720 });
  await play(page, "game=pong&autopilot");
  const panel = async () => (await colors(page))["#151827"] ?? 0;
  const before = await panel();
  await page.keyboard.press("F1");
  await page.waitForFunction((tick) => game.tick() > tick + 30, await tickOf(page));
  assert.ok((await panel()) > before + 100_000);
  await screenshot(page, "inspector");
  assert.equal(await page.evaluate(() => game.isTiming()), false);
  // The tab "Systems".
  await page.mouse.click(944, 84);
  await page.waitForFunction(() => game.isTiming());
  await page.waitForFunction((tick) => game.tick() > tick + 20, await tickOf(page));
  await screenshot(page, "inspector-systems");
});

/** Selects the first `old` in the text box, and types over it. Gives its line. */
async function retype(page, old, typed) {
  const line = await page.locator("textarea").evaluate((box, old) => {
    const start = box.value.indexOf(old);
    const line = box.value.slice(0, start).split("\n").length;
    box.focus();
    box.setSelectionRange(start, start + old.length);
    box.scrollTop = (line - 5) * 18;
    return line;
  }, old);
  await page.keyboard.insertText(typed);
  return line;
}

const markedLine = (page) => page.locator(".mistaken").evaluate((it) => [...it.parentNode.children].indexOf(it) + 1);

for (const [name, file, old] of [
  ["shooter", "shooter.toml", "#4de8ff"],
  ["colony", "creatures.toml", "#ffd35c"],
]) {
  test(`typing changes the running ${name}, and outlasts a reload`, async (t) => {
    const page = await newPage(t);
    const green = async () => Object.keys(await colors(page)).some((it) => /^#[01].[ef].[01].$/.test(it));
    await play(page, `game=${name}`);
    await page.keyboard.press(GAMES[name][0]);
    await shows(page, GAMES[name][1]);
    assert.ok(!(await green()));
    await page.locator("select").selectOption(file);
    await retype(page, old, "#00ff00");
    await shows(page, "Aspects reloaded");
    assert.ok(await green());

    const line = 1 + (await retype(page, "\ninclude =", "\ninclde ="));
    assert.equal(await markedLine(page), line);
    await page.waitForFunction((tick) => game.tick() > tick + 10, await tickOf(page));
    await screenshot(page, `${name}-mistake`);

    await play(page, `game=${name}`);
    await page.locator("#verdict button").first().click();
    assert.equal(await markedLine(page), line);
    await page.getByText("Reset").click();
    await page.getByText("Type here, and the game follows").waitFor();
  });
}

test("a name that only the game checks is marked at its line, as text", async (t) => {
  const page = await newPage(t);
  await play(page, "game=shooter");
  const line = await retype(page, '"bolt"', '"<b>bolt</b>"');
  assert.equal(await markedLine(page), line);
  assert.match(await page.locator(".mistaken p").textContent(), /<b>bolt<\/b>/);
});

for (const [width, height] of [[360, 640], [640, 360]]) {
  test(`everything fits ${width} by ${height}`, async (t) => {
    const page = await newPage(t, { width, height });
    const size = () => page.evaluate(() => [document.body.scrollWidth, document.body.scrollHeight]);
    await page.goto("index.html");
    assert.equal((await size())[0], width);
    await play(page, "game=colony");
    for (const button of ["Aspects", "Inspect"]) {
      await page.getByText(button, { exact: true }).click();
      await page.waitForFunction((tick) => game.tick() > tick + 20, await tickOf(page));
      await screenshot(page, `small-${width}-${button.toLowerCase()}`);
      assert.deepEqual(await size(), [width, height]);
      await page.getByText(button, { exact: true }).click();
    }
  });
}

test("a slow download shows its progress", async (t) => {
  const page = await newPage(t);
  const session = await page.context().newCDPSession(page);
  const conditions = { offline: false, latency: 0, downloadThroughput: 400_000, uploadThroughput: -1 };
  await session.send("Network.emulateNetworkConditions", conditions);
  await page.goto("play.html?game=pong");
  await page.waitForFunction(() => {
    const bar = document.querySelector("progress");
    return !bar.hidden && bar.value > 0.2 && bar.value < 0.9;
  });
  await screenshot(page, "loading");
});

test("missing WebGL and a bad address are explained", async (t) => {
  const page = await newPage(t);
  await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await page.goto("play.html?game=pong");
  await page.getByText("The games need WebGL").waitFor();
  await screenshot(page, "no-webgl");
  await page.goto("play.html?game=boids&count=-1");
  await page.getByText('"count" must be a whole number').waitFor();
});
