// What a page needs in order to outlive its tab: a service worker, a copy of its files, and a push subscription.

/** `service_worker.js` reads this cache. */
const CACHE = "autopilot-page-1";
const PAGE_FILES = ["app.webmanifest", "boot.js", "device.js", "icon.png", "icon.svg", "storage.js", "style.css"];

/**
 * Lets the page start offline. The files are replaced all at once or not at all, so they are of one release.
 * @param {string} module The address of the client that was loaded, without its ending.
 * @returns {Promise<void>}
 */
export async function keepCopy(module) {
  await navigator.serviceWorker.register("/service_worker.js");
  const files = [...PAGE_FILES, `${module}.js`, `${module}_bg.wasm`].map((name) => new URL(name, import.meta.url));
  const cache = await caches.open(CACHE);
  // The service worker leaves such requests to the hub.
  await cache.addAll(["/", ...files].map((address) => new Request(address, { cache: "no-cache" })));
  // The module that was not loaded this time may be of an earlier release.
  const kept = [new URL("/", location.href), ...files].map(String);
  for (const request of await cache.keys()) if (!kept.includes(request.url)) await cache.delete(request);
}

/**
 * Goes to the address of each notification that is tapped.
 * @returns {void}
 */
export function followTaps() {
  if ("serviceWorker" in navigator) navigator.serviceWorker.onmessage = (event) => (location.hash = event.data);
}

/**
 * Only a page that is installed or gets notifications has a service worker, so an ordinary tab pays for none.
 * @param {string} module
 * @returns {Promise<void>}
 */
export async function attach(module) {
  if (!("serviceWorker" in navigator)) return;
  addEventListener("appinstalled", () => keepCopy(module).catch(console.warn));
  const isInstalled = matchMedia("(display-mode: standalone)").matches;
  if (isInstalled || (await navigator.serviceWorker.getRegistration())) await keepCopy(module);
}

/**
 * Gives a new subscription as JSON, or fails with a sentence for the user.
 * @param {string} publicKey
 * @returns {Promise<string>}
 */
export async function subscribe(publicKey) {
  if (!isSecureContext) throw "A browser takes notifications only over HTTPS or from localhost. Reach the hub through a TLS proxy.";
  if (!("PushManager" in globalThis)) throw "This browser has no Web Push here. On an iPhone or iPad, add the page to the home screen first.";
  if ((await Notification.requestPermission()) !== "granted") throw "This browser blocks the page's notifications. Allow them in its settings for this site.";
  try {
    await navigator.serviceWorker.register("/service_worker.js");
    const { pushManager } = await navigator.serviceWorker.ready;
    // An earlier one may have ended, or be tied to a key that the hub no longer has.
    await (await pushManager.getSubscription())?.unsubscribe();
    return JSON.stringify(await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey }));
  } catch (error) {
    throw `This browser could not subscribe. It said: ${error}`;
  }
}
