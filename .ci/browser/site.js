// The built site, served on loopback and opened in Chromium.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

export const TARGET = process.env.TARGET;
export const SITE = join(TARGET, "site");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".jpg": "image/jpeg" };

const server = createServer(async (request, response) => {
  const name = basename(new URL(request.url, origin).pathname);
  const body = await readFile(join(SITE, name)).catch(() => null);
  response.statusCode = body ? 200 : 404;
  response.setHeader("Content-Type", TYPES[extname(name)] ?? "application/octet-stream");
  response.end(body);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${server.address().port}`;

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  // WebGL in software, for a machine with no graphics card.
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
});
after(async () => {
  await browser.close();
  server.close();
});

/** A page with empty storage. The test fails if it logs an error. */
export async function newPage(test, viewport = { width: 1280, height: 720 }) {
  const page = await browser.newPage({ viewport, baseURL: origin });
  page.setDefaultTimeout(60_000);
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  test.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  return page;
}

export async function play(page, query) {
  await page.goto(`play.html?${query}`);
  await page.waitForFunction(() => globalThis.game?.tick() > 0n);
}

export const tickOf = (page) => page.evaluate(() => Number(game.tick()));

/** Waits until a text on the playfield, or the notice over it, has `part` in it. */
export const shows = (page, part) =>
  page.waitForFunction((part) => game.texts().some((text) => text.includes(part)), part);

export const screenshot = (page, name) => page.screenshot({ path: join(TARGET, "screenshots", `${name}.png`) });

/** The number of pixels of each colour, such as "#00ff00", in the left `share` of the canvas. */
export async function colors(page, share = 1) {
  const box = await page.locator("canvas").boundingBox();
  // The help line at the bottom is there even if the game draws nothing.
  const picture = await page.screenshot({ clip: { ...box, width: box.width * share, height: box.height * 0.85 } });
  return page.evaluate(async (base64) => {
    const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${base64}`)).blob());
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const pixels = new DataView(context.getImageData(0, 0, image.width, image.height).data.buffer);
    const counts = new Map();
    for (let at = 0; at < pixels.byteLength; at += 4) {
      const color = pixels.getUint32(at) >>> 8;
      counts.set(color, (counts.get(color) ?? 0) + 1);
    }
    return Object.fromEntries([...counts].map(([color, n]) => [`#${color.toString(16).padStart(6, "0")}`, n]));
  }, picture.toString("base64"));
}
