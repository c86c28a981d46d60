// Shows the hub's notifications while no page is open, and starts the page while the hub cannot be reached.

/**
 * @typedef {{ type: "show", tag: string, title: string, body: string, address: string }} Show
 * @typedef {{ type: "withdraw", tag: string }} Withdraw
 */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

/** `device.js` fills this cache. */
const CACHE = "autopilot-page-1";
/** A VPN that is down gives no answer at all. */
const PATIENCE_MS = 5000;
/** What a proxy answers when the hub behind it is down. */
const GATEWAY_ERRORS = [502, 503, 504];

/**
 * The pages that came from the copy. Their files must too, since the hub may have another release by now.
 * @type {Set<string>}
 */
const copiedPages = new Set();

worker.addEventListener("install", () => worker.skipWaiting());

worker.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (event.request.mode === "navigate" && pathname === "/") {
    event.respondWith(openPage(event));
  } else if (copiedPages.has(event.clientId) && event.request.cache !== "no-cache" && pathname.startsWith("/assets/")) {
    event.respondWith(copyOf(pathname).then((copy) => copy ?? fetch(event.request)));
  }
});

worker.addEventListener("push", (event) => {
  /** @type {Show | Withdraw | undefined} */
  const message = event.data?.json();
  if (message?.type === "show") event.waitUntil(show(message));
  if (message?.type === "withdraw") event.waitUntil(withdraw(message));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openAddress(event.notification.data ?? "/inbox"));
});

/**
 * @param {string} path
 * @returns {Promise<Response | undefined>}
 */
function copyOf(path) {
  return caches.match(path, { cacheName: CACHE, ignoreVary: true });
}

/**
 * @param {FetchEvent} event
 * @returns {Promise<Response>}
 */
async function openPage(event) {
  const copy = await copyOf("/");
  if (!copy) return fetch(event.request);
  /** @type {Promise<undefined>} */
  const timeout = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fetch(event.request).catch(() => undefined), timeout]);
  if (response && !GATEWAY_ERRORS.includes(response.status)) return response;
  copiedPages.add(event.resultingClientId);
  return copy;
}

/**
 * It has no buttons, since whoever holds a locked phone must not be able to approve.
 * @param {Show} message
 * @returns {Promise<void>}
 */
function show({ tag, title, body, address }) {
  return worker.registration.showNotification(title, { tag, body, data: address, icon: "/assets/icon.png" });
}

/**
 * Safari ends a subscription whose messages show nothing, so there a silent notification first takes the old one's place.
 * @param {Withdraw} message
 * @returns {Promise<void>}
 */
async function withdraw({ tag }) {
  const isSafari = navigator.userAgent.includes("AppleWebKit/") && !navigator.userAgent.includes("Chrome/");
  if (isSafari) await worker.registration.showNotification("This no longer needs you", { tag, silent: true });
  for (const notification of await worker.registration.getNotifications({ tag })) notification.close();
}

/**
 * @param {string} address
 * @returns {Promise<unknown>}
 */
async function openAddress(address) {
  const [page] = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  const focused = await page?.focus().catch(() => undefined);
  return focused ? focused.postMessage(address) : worker.clients.openWindow(`/#${address}`);
}
