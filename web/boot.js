// Loads the client. Until its first frame, and after any failure, the page says what is going on.

import { attach, followTaps, keepCopy, subscribe } from "./device.js";
import { openStorage } from "./storage.js";

/**
 * @typedef {object} Client
 * @property {(source: { module_or_path: Promise<Response> }) => Promise<unknown>} default
 * @property {(container: HTMLElement, stored: [string, string][], store: import("./storage.js").Store, timeZone: string) => Promise<string[]>} start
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
  /** @type {(query: string) => void} */
  autopilotSignIn: (query) => location.assign(`/api/auth/github${query}${location.hash}`),
});

/** The module with only WebGPU, and the one with WebGL2 as well. */
const [SMALL, FULL] = ["./autopilot_webgpu", "./autopilot_web"];

/** After WebGPU has failed in this tab, its address ends with this. */
const FALLBACK = "?webgl";

/**
 * @param {string} address
 * @param {AbortSignal} [signal]
 * @returns {Promise<Client>}
 */
async function load(address, signal) {
  const module = fetch(new URL(`${address}_bg.wasm`, import.meta.url), { signal });
  const [client] = await Promise.all([/** @type {Promise<Client>} */ (import(`${address}.js`)), module]);
  await client.default({ module_or_path: module });
  return client;
}

/**
 * The smaller module, which has no WebGL2, if it will do. It loads while the browser looks for an adapter.
 * @returns {Promise<Client | undefined>}
 */
async function loadSmall() {
  const { gpu } = /** @type {{ gpu?: { requestAdapter(options: object): Promise<object | null> } }} */ (navigator);
  if (!gpu || location.search === FALLBACK) return undefined;
  const needless = new AbortController();
  const adapter = gpu.requestAdapter({ powerPreference: "low-power" }).catch(() => null);
  adapter.then((found) => found || needless.abort());
  const client = await load(SMALL, needless.signal).catch(() => undefined);
  return (await adapter) ? client : undefined;
}

try {
  followTaps();
  const storage = openStorage();
  const loading = loadSmall();
  // The first use of `Intl` takes longer than a frame, so it is made while the module is on its way.
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const small = await loading;
  const client = small ?? (await load(FULL));
  const module = small ? SMALL : FULL;
  attach(module).catch(console.warn);
  Object.assign(globalThis, {
    /** @type {(publicKey: string) => Promise<string>} */
    autopilotSubscribe: async (publicKey) => {
      const subscription = await subscribe(publicKey);
      keepCopy(module).catch(console.warn);
      return subscription;
    },
  });
  const { stored, store } = await storage;
  const [title, remedy, cause] = await client.start(element("autopilot"), stored, store, timeZone);
  element("sign-in").hidden = cause !== "sign-in";
  if (small && cause === "graphics") location.search = FALLBACK;
  else fail(title, remedy);
} catch (error) {
  fail("Autopilot could not load", `Check that the hub is still running, and reload. The browser said: ${error}`);
}
