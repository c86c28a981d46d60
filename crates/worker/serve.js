// Runs the built Worker in workerd on loopback, as wrangler.jsonc describes it. `scripts/worker serve` calls this.

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

import { Miniflare, convertV4MiniflareOptions } from "miniflare";
import { unstable_getMiniflareWorkerOptions, unstable_splitSqlQuery } from "wrangler";

const HERE = import.meta.dirname;
const BUNDLE = join(HERE, "dist/bundle");
/** A variable of the environment with this prefix becomes one of the Worker's. */
const PREFIX = "AUTOPILOT_WORKER_";
const LINK_SECONDS = 3600;

/**
 * The owner key stays with the store, so that a restart signs nobody out.
 * @param {string} store
 * @returns {Record<string, string>}
 */
function variables(store) {
  const file = join(store, "owner-key");
  if (!existsSync(file)) writeFileSync(file, `apk_${randomBytes(16).toString("hex")}`, { mode: 0o600 });
  const given = Object.entries(process.env).filter(([name]) => name.startsWith(PREFIX));
  return {
    OWNER_KEY: readFileSync(file, "utf8"),
    // Any page that the user visits can call localhost.
    HOST_NAMES: "127.0.0.1,localhost",
    ...Object.fromEntries(given.map(([name, value]) => [name.slice(PREFIX.length), value ?? ""])),
  };
}

/**
 * Applies the migrations that the store lacks, as `wrangler d1 migrations apply` would.
 * @param {Miniflare} miniflare
 * @returns {Promise<void>}
 */
async function migrate(miniflare) {
  const database = await miniflare.getD1Database("DIRECTORY");
  await database.exec("CREATE TABLE IF NOT EXISTS d1_migrations (name TEXT UNIQUE)");
  for (const name of readdirSync(join(HERE, "migrations")).sort()) {
    if (await database.prepare("SELECT 1 FROM d1_migrations WHERE name = ?").bind(name).first()) continue;
    const statements = unstable_splitSqlQuery(readFileSync(join(HERE, "migrations", name), "utf8"));
    const noted = database.prepare("INSERT INTO d1_migrations VALUES (?)").bind(name);
    await database.batch([...statements.map((sql) => database.prepare(sql)), noted]);
  }
}

/**
 * Ends workerd and removes `folder` once this process has ended, even by `kill -9`.
 * @param {string} folder
 * @returns {void}
 */
function cleanUpAfterwards(folder) {
  const script = `until workerd=$(pgrep -P "$1" workerd) || ! kill -0 "$1"; do sleep 0.1; done
    read -r _; kill -9 $workerd; rm -rf "$0"`;
  spawn("sh", ["-c", script, folder, `${process.pid}`], { stdio: ["pipe", "ignore", "ignore"], detached: true });
}

/** @returns {Promise<void>} */
async function serve() {
  const { values } = parseArgs({
    options: { port: { type: "string", default: "8787" }, json: { type: "boolean" }, store: { type: "string" } },
  });
  if (!/^\d+$/.test(values.port) || Number(values.port) > 65535) throw new Error("--port must be from 0 to 65535");
  if (!existsSync(BUNDLE)) throw new Error("the Worker is not built. Run scripts/worker build");
  const temporary = mkdtempSync(join(tmpdir(), "autopilot-worker-"));
  cleanUpAfterwards(temporary);
  process.env.TMPDIR = temporary;
  const store = resolve(values.store ?? temporary);
  mkdirSync(store, { recursive: true, mode: 0o700 });

  const { workerOptions } = unstable_getMiniflareWorkerOptions(join(HERE, "wrangler.jsonc"));
  const wasm = readdirSync(BUNDLE).filter((name) => name.endsWith(".wasm"));
  const bindings = variables(store);
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      ...workerOptions,
      modulesRules: undefined,
      modulesRoot: BUNDLE,
      modules: [
        { type: "ESModule", path: join(BUNDLE, "entry.js") },
        ...wasm.map((name) => ({ type: /** @type {const} */ ("CompiledWasm"), path: join(BUNDLE, name) })),
      ],
      bindings,
      host: "127.0.0.1",
      port: Number(values.port),
      cf: false,
      resourcePersistencePath: store,
      unsafeTriggerHandlers: true,
      handleStructuredLogs: ({ message }) => console.error(message),
    }),
  );
  const url = (await miniflare.ready).origin;
  await migrate(miniflare);

  const key = bindings.OWNER_KEY;
  const request = { method: "POST", headers: { authorization: `Bearer ${key}` }, body: `{"expires_in_s":${LINK_SECONDS}}` };
  const link = /** @type {{ url?: string, error?: string }} */ (await (await fetch(`${url}/api/auth/share`, request)).json());
  if (!link.url) throw new Error(link.error);
  if (!values.json) console.error("Open this link in a browser. It signs one browser in as the team hub's owner.");
  console.log(values.json ? JSON.stringify({ url, key, open: link.url }) : link.url);
}

try {
  await serve();
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}
