// Loads the client. Until its first frame, and after any failure, the page says what is going on.

import { openStorage } from "./storage.js";

/**
 * @typedef {object} Client
 * @property {() => Promise<unknown>} default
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

try {
  const storage = openStorage();
  const address = "./autopilot_web.js";
  const client = /** @type {Client} */ (await import(address));
  await client.default();
  const { stored, store } = await storage;
  const [title, remedy] = await client.start(element("autopilot"), stored, store);
  fail(title, remedy);
} catch (error) {
  fail("Autopilot could not load", `Check that the hub is still running, and reload. The browser said: ${error}`);
}
