// Starts the Rust module, and gives the platform its handlers.

import * as rust from "./dist/module/autopilot_worker.js";
import module from "./dist/module/autopilot_worker_bg.wasm";

rust.initSync({ module });

/**
 * After a panic the module starts afresh. Each object is then made again from its storage, as after hibernation.
 * @param {typeof rust.Lobby | typeof rust.Room} RustObject
 */
function outlivingPanics(RustObject) {
  return class {
    /** @type {() => rust.Lobby | rust.Room} */
    #current;

    /**
     * @param {unknown} state
     * @param {unknown} env
     */
    constructor(state, env) {
      let made = { object: new RustObject(state, env), instanceId: rust.__worker_init_state().instanceId };
      this.#current = () => {
        const { instanceId } = rust.__worker_init_state();
        if (instanceId !== made.instanceId) made = { object: new RustObject(state, env), instanceId };
        return made.object;
      };
    }

    /** @type {rust.Room["fetch"]} */
    fetch(request) {
      return this.#current().fetch(request);
    }

    /** @type {rust.Room["alarm"]} */
    alarm() {
      return this.#current().alarm();
    }

    /** @type {rust.Room["webSocketMessage"]} */
    webSocketMessage(socket, message) {
      return this.#current().webSocketMessage(socket, message);
    }

    /** @type {rust.Room["webSocketClose"]} */
    webSocketClose(socket, code, reason, wasClean) {
      return this.#current().webSocketClose(socket, code, reason, wasClean);
    }

    /** @type {rust.Room["webSocketError"]} */
    webSocketError(socket, error) {
      return this.#current().webSocketError(socket, error);
    }
  };
}

export const Lobby = outlivingPanics(rust.Lobby);
export const Room = outlivingPanics(rust.Room);
export default { fetch: rust.fetch, scheduled: rust.scheduled };
