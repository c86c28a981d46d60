// Written by `autopilot hooks install`, which replaces it. `autopilot hooks uninstall` removes it.
//
// Passes opencode's events to `autopilot hook`, one at a time and in order, and Autopilot's answers back.
// It also takes your messages and stops from Autopilot, at a socket that only you can reach.
// Nothing here may fail aloud, and only a call about to run is ever kept waiting.

import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";

/** @type {string[]} */
const COMMAND = [];

/** How long a call waits to hear whether a rule denies it, and opencode's exit for the last events. */
const PATIENCE_MS = 3000;
/** How long a call lets earlier events go first. A backlog must not carry it past the rules. */
const SCREENING_LAG_MS = 1000;
/** How long later events wait behind a request, whose hook goes on until there is an answer. */
const REQUEST_LEAD_MS = 300;
/** When any other hook is taken to hang. */
const HOOK_TIMEOUT_MS = 10000;
/** How often the lines of a reply are passed on while it is written. */
const TEXT_INTERVAL_MS = 250;
/** The most characters in a line for the inbox. */
const LINE_LIMIT = 4 * 1024 * 1024;
/** Events that pass as they are. */
const PLAIN_EVENTS = new Set([
  "session.created",
  "session.error",
  "session.compacted",
  "permission.replied",
  "question.replied",
  "question.rejected",
]);
/** The same for the parts of a message. */
const PLAIN_PARTS = new Set(["text", "reasoning", "step-finish"]);

/**
 * @typedef {{type: string, properties: Record<string, any>, call?: Call}} BusEvent
 * @typedef {{tool: string, args: unknown}} Call
 * @typedef {{reply?: string, message?: string, answers?: string[][]}} Answer What the hook prints.
 * @typedef {{version: number, session: string, action: string, text?: string}} Errand What the inbox takes.
 * @typedef {(request: {path: object, body?: object}) => Promise<{error?: unknown}>} SessionMethod
 * @typedef {object} Client
 * @property {{promptAsync: SessionMethod, abort: SessionMethod}} session
 * @property {{post: (request: {url: string, body: unknown, headers: object}) => Promise<{error?: unknown}>}} _client
 * @property {(request: {path: object, body: object}) => Promise<unknown>} postSessionIdPermissionsPermissionId
 */

/**
 * Gives what `promise` does, or nothing once `milliseconds` have passed.
 * @template T
 * @param {Promise<T>} promise
 * @param {number} milliseconds
 * @returns {Promise<T | undefined>}
 */
function within(promise, milliseconds) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(undefined), milliseconds);
    promise.then(resolve).finally(() => clearTimeout(timer));
  });
}

/**
 * Runs the hook, and gives its answer if it has one. It never rejects.
 * @param {string} payload
 * @param {number | undefined} timeout
 * @param {string | undefined} inbox
 * @returns {Promise<Answer | undefined>}
 */
function runHook(payload, timeout, inbox) {
  const env = { ...process.env, AUTOPILOT_INBOX: inbox ?? "" };
  /** @type {Promise<string>} */
  const output = new Promise((resolve, reject) => {
    const [program, ...words] = COMMAND;
    const hook = spawn(program, words, { stdio: ["pipe", "pipe", "ignore"], env, timeout, windowsHide: true });
    let printed = "";
    hook.on("error", reject);
    hook.on("close", () => resolve(printed));
    hook.stdout.setEncoding("utf8").on("data", (text) => (printed += text));
    hook.stdin.on("error", reject).end(payload);
  });
  return output.then((printed) => JSON.parse(printed)).catch(() => undefined);
}

/**
 * Listens in a new private folder. Each connection brings one errand, and is told why it failed, or an empty line.
 * @param {(errand: Errand) => Promise<void>} run
 * @returns {{path: string, close: () => void} | undefined}
 */
function openInbox(run) {
  if (process.platform === "win32") return undefined;
  try {
    const folder = mkdtempSync(`${process.env.XDG_RUNTIME_DIR || tmpdir()}/autopilot-`);
    const path = `${folder}/inbox`;
    const server = createServer((socket) => {
      let line = "";
      socket.on("error", () => {});
      socket.setEncoding("utf8").on("data", async (text) => {
        if (line.endsWith("\n")) return;
        line += text;
        if (line.length > LINE_LIMIT) return socket.destroy();
        if (!line.endsWith("\n")) return;
        try {
          await run(JSON.parse(line));
          socket.end("\n");
        } catch (error) {
          socket.end(`${error instanceof Error ? error.message : error}\n`);
        }
      });
    });
    server.on("error", () => {}).listen(path).unref();
    const close = () => {
      server.close();
      rmSync(folder, { recursive: true, force: true });
    };
    return { path, close };
  } catch {
    return undefined;
  }
}

/** The events of one folder on their way to Autopilot. */
class Reporter {
  /** @type {Promise<unknown>} Settles once all that was sent so far is with Autopilot. */
  #queue = Promise.resolve();
  /** @type {Map<string, string>} The session that the user started, by the id of a subagent's. */
  #roots = new Map();
  /** @type {Set<string>} The sessions that the user started. */
  #sessions = new Set();
  /** @type {Map<string, Call>} By id. A request does not hold the arguments of its call. */
  #calls = new Map();
  /** @type {Map<string, string>} What was last said of each thing, since opencode often repeats itself. */
  #said = new Map();
  /** @type {BusEvent | undefined} The text that has come since some was last sent. */
  #text;
  #textSentAt = 0;
  /** @type {Map<string, object>} The agent and model of each session's last prompt, which the next one keeps. */
  #settings = new Map();
  /** @type {Map<string, BusEvent>} The requests whose dialogs are open, by id. */
  #requests = new Map();
  #inbox = openInbox((errand) => this.#run(errand));
  #client;
  #directory;

  /**
   * @param {Client} client
   * @param {string} directory
   */
  constructor(client, directory) {
    this.#client = client;
    this.#directory = directory;
  }

  /** @param {BusEvent} event */
  onEvent(event) {
    const { type, properties } = event;
    if (!properties.sessionID) return;
    const parent = type.startsWith("session.") && properties.info?.parentID;
    if (parent) this.#adopt(properties.sessionID, parent);
    // A subagent that is resumed is not created again, so only its call names it.
    const subagent = properties.part?.tool === "task" && properties.part.state.metadata?.sessionId;
    if (subagent) this.#adopt(subagent, properties.sessionID);

    if (type === "message.updated" && properties.info.role === "user" && !this.#said.has(properties.info.id)) {
      const { agent, model, variant } = properties.info;
      this.#settings.set(properties.sessionID, { agent, model, variant: variant ?? model?.variant });
    }
    this.#requests.delete(properties.requestID);
    if (type === "permission.asked" || type === "question.asked") {
      this.#requests.set(properties.id, event);
      this.#ask({ ...event, call: this.#calls.get(properties.tool?.callID) }).catch(() => {});
    } else if (type === "message.part.delta") {
      this.#addText(event);
    } else if (this.#isNews(event)) {
      this.#send(event);
    }
  }

  /**
   * The reason why a rule denies a call that is about to run, if one does.
   * @param {{tool: string, sessionID: string, callID: string}} call
   * @param {unknown} args
   */
  async screen(call, args) {
    this.#calls.set(call.callID, { tool: call.tool, args });
    const answer = this.#send({ type: "tool.execute.before", properties: { ...call, args } });
    return (await within(answer, SCREENING_LAG_MS + PATIENCE_MS))?.message;
  }

  /** Says that each session has ended, and waits a little for all to be delivered. */
  async close() {
    for (const sessionID of [...this.#sessions]) {
      this.#send({ type: "server.instance.disposed", properties: { sessionID } });
    }
    this.#sessions.clear();
    this.#inbox?.close();
    await within(this.#queue, PATIENCE_MS);
  }

  /** @param {Errand} errand */
  async #run({ version, session, action, text }) {
    if (version !== 1) throw new Error("its plugin is of another release");
    if (!this.#sessions.has(session)) throw new Error("it no longer has this session");
    const path = { id: session };
    const body = { ...this.#settings.get(session), parts: [{ type: "text", text }] };
    const { error } = await (action === "stop"
      ? this.#client.session.abort({ path })
      : this.#client.session.promptAsync({ path, body }));
    if (error) throw new Error(JSON.stringify(error));
    if (action === "stop") await this.#closeDialogs(session);
  }

  /**
   * An abort leaves them open, with nothing behind them.
   * @param {string} session
   */
  async #closeDialogs(session) {
    for (const [id, { type, properties }] of [...this.#requests]) {
      if ((this.#roots.get(properties.sessionID) ?? properties.sessionID) !== session) continue;
      this.#requests.delete(id);
      const url = type === "question.asked" ? `/question/${id}/reject` : `/permission/${id}/reply`;
      await this.#post(url, { reply: "reject" });
    }
  }

  /**
   * @param {string} subagent
   * @param {string} parent
   */
  #adopt(subagent, parent) {
    this.#roots.set(subagent, this.#roots.get(parent) ?? parent);
  }

  /** @param {BusEvent} event */
  #isNews({ type, properties: { sessionID, info, status, part } }) {
    switch (type) {
      // Renaming or deleting a past session is no sign of an agent.
      case "session.deleted":
        return this.#sessions.has(sessionID);
      case "session.updated":
        return this.#sessions.has(sessionID) && this.#hasChanged(`title ${sessionID}`, info.title);
      case "session.status":
        return this.#hasChanged(`status ${sessionID}`, JSON.stringify(status));
      case "message.updated":
        return this.#hasChanged(info.id, "created");
      case "message.part.updated":
        return part.type === "tool" ? this.#isNewsOfCall(part) : PLAIN_PARTS.has(part.type);
      default:
        return PLAIN_EVENTS.has(type);
    }
  }

  /** @param {Record<string, any>} part */
  #isNewsOfCall({ callID, state }) {
    if (state.status === "pending") return false;
    // It is repeated for each piece of output. Only the session of a subagent is news then.
    if (state.status === "running") return this.#hasChanged(callID, state.metadata?.sessionId ?? "running");
    this.#calls.delete(callID);
    this.#said.delete(callID);
    return true;
  }

  /**
   * @param {string} subject
   * @param {string} value
   */
  #hasChanged(subject, value) {
    const before = this.#said.get(subject);
    this.#said.set(subject, value);
    return before !== value;
  }

  /**
   * Text goes in whole lines, so that no secret is cut in two before it can be masked.
   * @param {BusEvent} event
   */
  #addText({ type, properties }) {
    if (this.#roots.has(properties.sessionID)) return;
    if (this.#text?.properties.partID !== properties.partID) this.#sendText();
    const text = (this.#text?.properties.delta ?? "") + properties.delta;
    const end = Date.now() - this.#textSentAt < TEXT_INTERVAL_MS ? 0 : text.lastIndexOf("\n") + 1;
    if (end > 0) {
      this.#text = { type, properties: { ...properties, delta: text.slice(0, end) } };
      this.#sendText();
    }
    this.#text = { type, properties: { ...properties, delta: text.slice(end) } };
  }

  #sendText() {
    const text = this.#text;
    this.#text = undefined;
    if (!text?.properties.delta) return;
    this.#textSentAt = Date.now();
    this.#send(text);
  }

  /**
   * @param {BusEvent} event
   * @param {boolean} isRequest
   */
  #send(event, isRequest = false) {
    const { sessionID } = event.properties;
    // A title can come in the middle of a word.
    if (event.type !== "session.updated") this.#sendText();
    const root = this.#roots.get(sessionID);
    this.#sessions.add(root ?? sessionID);
    const payload = JSON.stringify({ ...event, root, directory: this.#directory });
    const turn = this.#queue;
    const start = event.type === "tool.execute.before" ? within(turn, SCREENING_LAG_MS) : turn;
    const answer = start.then(() => runHook(payload, isRequest ? undefined : HOOK_TIMEOUT_MS, this.#inbox?.path));
    this.#queue = turn.then(() => within(answer, isRequest ? REQUEST_LEAD_MS : HOOK_TIMEOUT_MS));
    return answer;
  }

  /**
   * opencode shows its own dialog meanwhile, and the first answer wins.
   * @param {BusEvent} event
   */
  async #ask(event) {
    const answer = await this.#send(event, true);
    if (!answer) return;
    const { id, sessionID } = event.properties;
    if (event.type === "question.asked") {
      await this.#post(`/question/${id}/${answer.answers ? "reply" : "reject"}`, answer);
    } else if (!(await this.#post(`/permission/${id}/reply`, answer))) {
      const path = { id: sessionID, permissionID: id };
      await this.#client.postSessionIdPermissionsPermissionId({ path, body: { response: answer.reply } });
    }
  }

  /**
   * Says whether it worked. The client has no methods for these routes, and only they take reasons and answers.
   * @param {string} url
   * @param {Answer} body
   */
  async #post(url, body) {
    const headers = { "Content-Type": "application/json" };
    try {
      return !(await this.#client._client.post({ url, body, headers })).error;
    } catch {
      return false;
    }
  }
}

/** @param {{client: Client, directory: string}} context */
export const Autopilot = async ({ client, directory }) => {
  // Autopilot itself runs this opencode, and hears all of it over ACP.
  if (process.env.AUTOPILOT_ACP !== undefined) return {};
  const reporter = new Reporter(client, directory);
  return {
    /** @param {{event: BusEvent}} input */
    event: async ({ event }) => {
      try {
        reporter.onEvent(event);
      } catch {
        // An event of a shape that this release does not know is passed over.
      }
    },
    /**
     * @param {{tool: string, sessionID: string, callID: string}} call
     * @param {{args: unknown}} output
     */
    "tool.execute.before": async (call, { args }) => {
      const denial = await reporter.screen(call, args).catch(() => undefined);
      if (denial) throw new Error(denial);
    },
    dispose: () => reporter.close(),
  };
};
