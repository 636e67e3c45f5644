import init from "./games.js";

/** The smallest module with a SIMD instruction: a function that gives `i8x16.splat 0`. */
const WITH_SIMD = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11,
];

/**
 * Downloads the games, and makes what `games.js` exports ready for use.
 * @param {(received: number, total: number) => void} onProgress The total is 0 if it is unknown.
 */
export async function load(onProgress) {
  if (!globalThis.WebAssembly?.validate(new Uint8Array(WITH_SIMD)) || !globalThis.DecompressionStream) {
    throw new Error("The games need WebAssembly with SIMD, which is off or missing. Try a current browser.");
  }
  const response = await fetch("games_bg.wasm.gzip");
  if (!response.ok || !response.body) {
    throw new Error(`The server answered ${response.status} for ${response.url}. Upload the whole site.`);
  }
  const total = Number(response.headers.get("Content-Length"));
  let received = 0;
  const counter = new TransformStream({
    transform(chunk, output) {
      onProgress((received += chunk.length), total);
      output.enqueue(chunk);
    },
  });
  const unpacked = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  await init({ module_or_path: new Response(unpacked, { headers: { "Content-Type": "application/wasm" } }) });
}
