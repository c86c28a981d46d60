// The client's stored values, in IndexedDB. Where that is refused, the client runs without them.

/** @typedef {(key: string, value: string | undefined, failed: (cause: string) => void) => void} Store */

const VERSION = 1;
const VALUES = "values";
/** Some browsers never answer in private windows. */
const PATIENCE_MS = 2000;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function result(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    setTimeout(() => reject(new Error("IndexedDB did not answer")), PATIENCE_MS);
  });
}

/** @returns {Promise<{stored: [string, string][], store: Store}>} */
export async function openStorage() {
  try {
    const opening = indexedDB.open("autopilot", VERSION);
    opening.onupgradeneeded = () => opening.result.createObjectStore(VALUES);
    const database = await result(opening);
    const reader = database.transaction(VALUES).objectStore(VALUES);
    const [keys, values] = await Promise.all([result(reader.getAllKeys()), result(reader.getAll())]);
    /** @type {IDBTransaction | undefined} */
    let open;
    return {
      stored: keys.map((key, index) => [String(key), values[index]]),
      store(key, value, failed) {
        try {
          // The changes of one update stand or fall together, so an old draft goes only if its successor is stored.
          if (!open) {
            const transaction = (open = database.transaction(VALUES, "readwrite"));
            transaction.onabort = () => failed(describe(transaction.error));
            // Without the commit, a reload right after a keystroke can drop the write.
            queueMicrotask(() => {
              open = undefined;
              transaction.commit();
            });
          }
          const writer = open.objectStore(VALUES);
          if (value === undefined) writer.delete(key);
          else writer.put(value, key);
        } catch (error) {
          failed(describe(error));
        }
      },
    };
  } catch (error) {
    return { stored: [], store: (_key, _value, failed) => failed(describe(error)) };
  }
}

/**
 * @param {unknown} error
 * @returns {string}
 */
function describe(error) {
  const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
  return isFull ? "the browser's storage is full" : "the browser refuses storage";
}
