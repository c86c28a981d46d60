// Loads the client. Until its first frame, and after any failure, the page says what is going on.

import { openStorage } from "./storage.js";

/**
 * @typedef {object} Client
 * @property {(source: { module_or_path: Promise<Response> }) => Promise<unknown>} default
 * @property {(container: HTMLElement, stored: [string, string][], store: import("./storage.js").Store) => Promise<string[]>} start
 */

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} title
 * @param {string} remedy
 * @returns {void}
 */
function fail(title, remedy) {
  if (element("notice").role === "alert") return;
  element("notice").role = "alert";
  element("notice-title").textContent = title;
  element("notice-text").textContent = remedy;
}

Object.assign(globalThis, {
  /** @type {(message: string) => void} */
  autopilotCrashed: (message) => fail("Autopilot hit a bug", `Reload the page. If you report it, include this: ${message}`),
});

/** After WebGPU has failed in this tab, its address ends with this. */
const FALLBACK = "?webgl";

/**
 * Whether the smaller module, which has no WebGL2, will do.
 * @returns {Promise<boolean>}
 */
async function hasWebGpu() {
  const { gpu } = /** @type {{ gpu?: { requestAdapter(options: object): Promise<object | null> } }} */ (navigator);
  if (!gpu || location.search === FALLBACK) return false;
  return Boolean(await gpu.requestAdapter({ powerPreference: "low-power" }).catch(() => null));
}

try {
  const storage = openStorage();
  const isSmall = await hasWebGpu();
  const address = isSmall ? "./autopilot_webgpu" : "./autopilot_web";
  const module = fetch(new URL(`${address}_bg.wasm`, import.meta.url));
  const client = /** @type {Client} */ (await import(`${address}.js`));
  await client.default({ module_or_path: module });
  const { stored, store } = await storage;
  const [title, remedy, cause] = await client.start(element("autopilot"), stored, store);
  if (isSmall && cause === "graphics") location.search = FALLBACK;
  else fail(title, remedy);
} catch (error) {
  fail("Autopilot could not load", `Check that the hub is still running, and reload. The browser said: ${error}`);
}
